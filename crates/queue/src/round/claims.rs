//! The turn of an entry that takes its share's floor back.

use super::Round;
use crate::entry::Entry;
use crate::lineup::Lineup;
use crate::mark::{Claimed, Eviction};
use crate::wait::{Obstacle, Wait};

impl<'r, 'a> Round<'r, 'a> {
    /// Whether `entry`, as a saver in the next round, would go before pods of its namespace that have been served and may
    /// still wait then. It could keep them for ever from a floor for which borrowers have been evicted.
    pub(super) fn would_pass_an_owner(&self, entry: &Entry) -> bool {
        self.has_served[entry.namespace]
            && self.homes[entry.namespace].quotas.iter().any(|quota| quota.lends())
    }

    /// Has as many pods of `entry` as have the right take their share's floor back. The room is theirs from now on.
    /// Returns whether any has. They are told of their `shortage` unless borrowers are leaving.
    pub(super) fn claim_floor(&mut self, entry: &mut Entry, shortage: &Wait<'a>) -> bool {
        let home = &self.homes[entry.namespace];
        let first = entry.served;
        let mut reclaimed = None;
        while !entry.waiting().is_empty()
            && let Some(right) = self.reclaimer.promote_own_or_claim(entry, &mut self.lanes)
        {
            let floor = right.floor();
            let quota = floor.quota;
            let from = self.claim_of(entry).map_or(self.agenda.now, |claim| claim.from);
            let due = from + i64::from(quota.reclaim_within);
            let eviction =
                Eviction { quota: quota.name.clone(), share: quota.share.clone().unwrap_or_default(), due };
            self.reclaimer.choose_victims(entry, &right, &eviction, &mut self.lanes);
            self.take(entry, &entry.lacks);
            if self.lanes.leaving(floor).is_positive() {
                let claims = &mut self.after[home.index].claims;
                if claims.last().is_none_or(|last| last.entry != entry.id()) {
                    claims.push(Claimed { entry: entry.id(), from });
                    self.notes.add_reclaim(home, quota, due);
                }
                reclaimed = Some((floor, due));
            }
            entry.served += entry.next().len();
        }
        if entry.served == first {
            return false;
        }

        let claimants = Entry { pods: entry.pods[first..entry.served].into(), served: 0, ..entry.clone() };
        match reclaimed {
            Some((floor, due)) => {
                let obstacle = if self.agenda.evicts {
                    self.reclaimer.is_held_up(floor).then_some(Obstacle::Refusal)
                } else {
                    Some(Obstacle::NoPermission)
                };
                let wait =
                    Wait::Borrowers { quota: &floor.quota.name, key: &floor.balance.key.name, due, obstacle };
                self.tell(&claimants, &wait, true, None);
            }
            None => self.tell(&claimants, shortage, true, None),
        }
        true
    }

    /// Keeps borrowers out of the floor that a pod has a right to while its release keeps failing. They would be
    /// evicted at each new try.
    pub(super) fn keep_floors_of_paused_owners(&mut self, lineups: &[Lineup<'a>]) {
        for (home, lineup) in self.homes.iter().zip(lineups) {
            for paused in &lineup.paused {
                for _ in 0..paused.count {
                    if !self.lanes.fits_a_lent_floor(&home.tracks, &paused.each) {
                        break;
                    }
                    self.lanes.take(&home.tracks, &paused.each, 1, paused.is_service);
                }
            }
        }
    }

    /// The claim that the next release of `entry` had in the last round.
    pub(super) fn claim_of(&self, entry: &Entry) -> Option<&'r Claimed> {
        let id = entry.id();
        self.before[entry.namespace].claims.iter().find(|claim| claim.entry == id)
    }
}
