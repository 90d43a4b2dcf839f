//! Grants: the room that this replica spends in memory, and the room that others may.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use stint_api::{Resource, Text, Usage};

use crate::config::PATIENCE;
use crate::{Grant, Id, Moment};

/// A grant that is not drawn on for this long is returned.
const IDLE: Duration = Duration::from_secs(2);

/// A grant is taken only if it covers this many writes like the last one.
const WORTHWHILE: u32 = 8;

pub(crate) struct Grants {
    /// This book's name in the grants that it takes.
    holder: Text,
    term: Duration,
    /// What is left of this replica's grants. Empty while any write is under way.
    purses: BTreeMap<Resource, Usage>,
    /// When the write that took them was sent.
    taken: Moment,
    /// When each resource was last admitted, and what that took.
    demand: BTreeMap<Resource, (Moment, Usage)>,
    /// Whether the ledger lists a grant of this replica's.
    outstanding: bool,
    /// No grant is taken before this, because some replica needs exact figures.
    calm: Moment,
    foreign: BTreeMap<Id, Foreign>,
    /// The sum of `foreign`.
    granted: Usage,
}

struct Foreign {
    grant: Grant,
    /// When this replica first saw it, which is after its term began.
    since: Moment,
    /// When this replica first saw it recalled.
    recalled: Option<Moment>,
    wanted: bool,
}

impl Grants {
    pub(crate) fn new(holder: Text, term: Duration) -> Self {
        let (purses, demand, foreign, granted, taken, calm) = Default::default();
        Self { holder, term, purses, taken, demand, outstanding: false, calm, foreign, granted }
    }

    /// What other replicas may have admitted without telling.
    pub(crate) fn granted(&self) -> &Usage {
        &self.granted
    }

    pub(crate) fn outstanding(&self) -> bool {
        self.outstanding
    }

    /// How many grants other replicas have.
    pub(crate) fn foreign(&self) -> usize {
        self.foreign.len()
    }

    /// Takes `growth` out of this replica's grant, if it is good for that.
    pub(crate) fn spend(&mut self, resource: &Resource, growth: Usage, now: Moment) -> bool {
        let purse = self
            .purses
            .get_mut(resource)
            .filter(|purse| now < self.taken + self.term && growth.fits_in(purse));
        let spent = purse.map(|purse| *purse -= &growth).is_some();
        self.demand.insert(resource.clone(), (now, growth));
        spent
    }

    /// Stops spending. What the ledger lists is then due to be returned.
    pub(crate) fn freeze(&mut self) {
        self.purses.clear();
    }

    /// Stops spending, and takes no grant before `until`.
    pub(crate) fn abstain(&mut self, until: Moment) {
        self.freeze();
        self.calm = self.calm.max(until);
    }

    /// Starts spending what a write that was sent at `sent` took.
    pub(crate) fn fund(&mut self, written: &BTreeMap<Id, Grant>, sent: Moment) {
        let own = written.values().filter(|grant| grant.holder == self.holder && self.calm <= sent);
        self.purses = own.map(|grant| (grant.resource.clone(), grant.room.clone())).collect();
        self.taken = sent;
    }

    /// Whether `grants` has one of this replica's for `resource`.
    pub(crate) fn has_own(&self, grants: &BTreeMap<Id, Grant>, resource: &Resource) -> bool {
        grants.values().any(|grant| grant.holder == self.holder && grant.resource == *resource)
    }

    /// Takes in the ledger's grants, but for those that this replica has reclaimed.
    pub(crate) fn adopt(&mut self, grants: &BTreeMap<Id, Grant>, ended: &BTreeSet<Id>, now: Moment) {
        let mut known = std::mem::take(&mut self.foreign);
        self.outstanding = false;
        for (id, grant) in grants.iter().filter(|(id, _)| !ended.contains(id)) {
            if grant.holder == self.holder {
                self.outstanding = true;
                if grant.recalled {
                    self.abstain(now + self.term);
                }
                continue;
            }
            let new = || Foreign { grant: grant.clone(), since: now, recalled: None, wanted: false };
            let mut foreign = known.remove(id).unwrap_or_else(new);
            if grant.recalled && foreign.recalled.is_none() {
                foreign.recalled = Some(now);
                self.abstain(now + self.term);
            }
            self.foreign.insert(*id, foreign);
        }
        if !self.outstanding {
            self.freeze();
        }
        self.resum();
    }

    /// Asks for the others' grants for `resource`. Returns until when to wait for them, or `None`
    /// if their holders have had their chance.
    pub(crate) fn recall(&mut self, resource: &Resource, now: Moment) -> Option<Moment> {
        let wanted = self.foreign.values_mut().filter(|foreign| foreign.grant.resource == *resource);
        let ends = wanted.map(|foreign| {
            foreign.wanted = true;
            foreign.recalled.unwrap_or(now) + PATIENCE
        });
        ends.max().filter(|end| now < *end)
    }

    /// When the grants next need a write.
    pub(crate) fn due(&self) -> Option<Moment> {
        let recalling = self.foreign.values().any(|foreign| foreign.wanted && foreign.recalled.is_none());
        if recalling || self.outstanding && self.purses.is_empty() {
            return Some(Moment::ZERO);
        }
        let idle =
            self.purses.keys().filter_map(|resource| self.demand.get(resource)).map(|(last, _)| *last + IDLE);
        idle.min().map(|idle| idle.min(self.taken + self.term))
    }

    /// The grants for the next write: the others', and new ones in place of this replica's.
    /// `free` is the room left for a resource, if this replica is fit to judge that.
    pub(crate) fn draft(
        &mut self,
        now: Moment,
        mut new_id: impl FnMut() -> Id,
        free: impl Fn(&Resource, &Usage) -> Option<Usage>,
    ) -> BTreeMap<Id, Grant> {
        self.freeze();
        self.demand.retain(|_, (last, _)| now < *last + IDLE);
        let recalled =
            |it: &Foreign| Grant { recalled: it.wanted || it.recalled.is_some(), ..it.grant.clone() };
        let mut grants: BTreeMap<_, _> =
            self.foreign.iter().map(|(id, foreign)| (*id, recalled(foreign))).collect();
        let recalling = self.foreign.values().any(|foreign| foreign.wanted && foreign.recalled.is_none());
        if recalling || now < self.calm || self.term.is_zero() {
            return grants;
        }
        for (resource, (_, growth)) in &self.demand {
            let Some(free) = free(resource, &self.granted) else { continue };
            // A quarter is the most that a dead replica can tie up.
            let room: Usage = free.iter().map(|(key, amount)| (key.clone(), amount.quarter())).collect();
            if growth.iter().all(|(key, amount)| amount.times(WORTHWHILE) <= room.get(key)) {
                let (holder, resource) = (self.holder.clone(), resource.clone());
                grants.insert(new_id(), Grant { holder, resource, room, recalled: false });
            }
        }
        grants
    }

    /// The others' grants, each with when it was first seen.
    pub(crate) fn ages(&self) -> impl Iterator<Item = (Id, &Resource, Moment)> {
        self.foreign.iter().map(|(id, foreign)| (*id, &foreign.grant.resource, foreign.since))
    }

    /// Stops counting another replica's grant. Returns whether it was still there.
    pub(crate) fn reclaim(&mut self, id: Id) -> bool {
        let found = self.foreign.remove(&id).is_some();
        self.resum();
        found
    }

    fn resum(&mut self) {
        self.granted = Usage::default();
        self.foreign.values().for_each(|foreign| self.granted += &foreign.grant.room);
    }
}
