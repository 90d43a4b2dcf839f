//! One round of the queue: who is released, promoted or evicted, and what the others wait for.

mod claims;

use stint_abi::{Agenda, Answer, Memo};
use stint_types::Quantity;

use crate::borrow::BORROW;
use crate::deeds::Deeds;
use crate::entry::{Consent, Entry};
use crate::home::Home;
use crate::lanes::Lanes;
use crate::lineup::Lineup;
use crate::loan::{Fate, Loan, oldest_first, promote};
use crate::mark::{Memory, PodMark, Saver, Victim};
use crate::notes::Notes;
use crate::obstacles::Candidate;
use crate::order::{Order, View};
use crate::reclaim::Reclaimer;
use crate::wait::Wait;

/// A round ends after this many releases, which are more than a host makes at once.
const MOST_RELEASES: usize = 256;

pub(crate) struct Round<'r, 'a> {
    agenda: &'a Agenda,
    homes: &'r [Home<'a>],
    /// For each home: what the last round left, and what this one will.
    before: &'r [Memory],
    after: Vec<Memory>,
    lanes: Lanes,
    reclaimer: Reclaimer<'r, 'a>,
    notes: Notes,
    deeds: Deeds<'a>,
    releases: usize,
    /// For each home: whether some of its pods have been released in this round, or have claimed their floor.
    has_served: Vec<bool>,
    has_promoted: bool,
}

/// What has become of an entry in its turn.
enum Served {
    /// Some of its pods have been released, or have claimed their floor. Any others get another turn.
    InPart,
    Waits,
    /// It gets a turn among the borrowers.
    Later,
}

impl<'r, 'a> Round<'r, 'a> {
    pub(crate) fn play(
        agenda: &'a Agenda,
        marks: &'a [PodMark],
        homes: &'r [Home<'a>],
        before: &'r [Memory],
        mut lanes: Lanes,
        mut lineups: Vec<Lineup<'a>>,
    ) -> Answer {
        let loans = oldest_first(lineups.iter_mut().flat_map(|lineup| lineup.loans.drain(..)).collect());
        let mut round = Self {
            agenda,
            homes,
            before,
            after: homes.iter().map(|_| Memory::default()).collect(),
            reclaimer: Reclaimer::new(homes, loans, &mut lanes),
            lanes,
            notes: Notes::new(agenda.now, homes.len()),
            deeds: Deeds::new(agenda, marks),
            releases: 0,
            has_served: vec![false; homes.len()],
            has_promoted: false,
        };
        round.give_kept_room(&mut lineups);
        let mut entries = round.queued(&mut lineups);

        // Borrowers come last, so that none gets room which has been freed for its owner.
        let (mut borrowers, firm): (Vec<_>, _) =
            (0..entries.len()).partition(|index| entries[*index].borrows);
        borrowers.extend(round.serve_in_order(&mut entries, firm));
        round.promote_the_rest();
        round.reclaimer.spare_the_needless(&mut round.lanes);
        round.keep_floors_of_paused_owners(&lineups);
        round.serve_in_order(&mut entries, borrowers);

        for (entry, wait) in lineups.iter().flat_map(|lineup| &lineup.outside) {
            round.tell(entry, wait, false, None);
        }
        round.finish(lineups, &entries)
    }

    /// Serves those whose room is theirs whatever else waits, and keeps the room of those to come.
    fn give_kept_room(&mut self, lineups: &mut [Lineup<'a>]) {
        for entry in lineups.iter_mut().flat_map(|lineup| &mut lineup.first) {
            match self.candidate(entry).shortage(&self.lanes) {
                Some(wait) if self.claim_floor(entry, &wait) => continue,
                Some(wait) => self.tell(entry, &wait, true, None),
                None => self.deeds.release(entry),
            }
            self.take(entry, &entry.needs);
        }
        promote(&mut self.reclaimer.loans, self.homes, &mut self.lanes, &|loan| loan.has_a_place);
        for (home, lineup) in self.homes.iter().zip(lineups) {
            for kept in &lineup.kept {
                self.lanes.take(&home.tracks, &kept.each, kept.count, kept.is_service);
            }
        }
    }

    /// The entries that take their turn. One that saved room or claimed its floor in the last round keeps its place.
    fn queued(&self, lineups: &mut [Lineup<'a>]) -> Vec<Entry> {
        let mut entries = Vec::new();
        for mut entry in lineups.iter_mut().flat_map(|lineup| lineup.queued.drain(..)) {
            self.restore_place(&mut entry);
            entry.is_saver |= self.claim_of(&entry).is_some();
            entries.push(entry);
        }
        entries
    }

    /// Gives `entry` the place that it had as a saver in the last round, if any.
    fn restore_place(&self, entry: &mut Entry) {
        let id = entry.id();
        let saver = self.before[entry.namespace].savers.iter().find(|saver| {
            saver.entry == id
                && saver.borrows == entry.borrows
                && saver.peers_at_release.is_none_or(|peers| peers <= entry.peers())
        });
        entry.is_saver = saver.is_some();
        entry.has_unmade_release = saver.is_some_and(|saver| saver.peers_at_release.is_some());
    }

    /// Leaves the next round the places that `entry` has as a saver.
    fn remember_places(&mut self, entry: &Entry, peers_at_release: Option<usize>) {
        let place = |borrows| Saver { entry: entry.id(), borrows, peers_at_release };
        let savers = &mut self.after[entry.namespace].savers;
        if entry.is_saver {
            savers.push(place(entry.borrows));
        }
        if entry.saves_firm_room {
            savers.push(place(false));
        }
    }

    /// Serves the entries with these `indexes`. Returns those that have turned to borrowing.
    fn serve_in_order(&mut self, entries: &mut [Entry], indexes: Vec<usize>) -> Vec<usize> {
        let homes = self.homes;
        let now = self.agenda.now;
        let mut order = Order::new(&View { now, entries, homes, lanes: &self.lanes }, indexes);
        let mut later = Vec::new();
        while self.releases < MOST_RELEASES
            && let Some(index) = order.pop(&View { now, entries, homes, lanes: &self.lanes })
        {
            if order.is_past_the_savers {
                self.promote_the_rest();
            }
            match self.serve(entries, index) {
                Served::InPart => {
                    self.has_served[entries[index].namespace] = true;
                    order.note_release(index, &View { now, entries, homes, lanes: &self.lanes })
                }
                Served::Waits => {}
                Served::Later => later.push(index),
            }
        }
        later
    }

    fn serve(&mut self, entries: &mut [Entry], index: usize) -> Served {
        // An unmade release earns one early turn, and none for the rest of its row.
        entries[index].has_unmade_release = false;
        let candidate = self.candidate(&entries[index]);
        let behind = candidate.behind(&self.lanes);
        if behind.is_none()
            && let Some(wait) = candidate.shortage(&self.lanes)
            && self.claim_floor(&mut entries[index], &wait)
        {
            entries[index].is_saver = false;
            return Served::InPart;
        }

        let entry = &entries[index];
        let candidate = self.candidate(entry);
        let hopeless = candidate.hopeless(&self.lanes);
        let keeps_its_place = behind.is_none() && !self.would_pass_an_owner(entry);
        if entry.consent == Consent::Yes && !entry.borrows && candidate.is_short_of_firm_room(&self.lanes) {
            if hopeless.is_none() {
                candidate.save(&mut self.lanes, index, true);
                entries[index].is_saver |= keeps_its_place;
            }
            entries[index].turn_to_borrowing(&self.homes[entries[index].namespace].tracks);
            self.restore_place(&mut entries[index]);
            return Served::Later;
        }
        if let Some(wait) = hopeless {
            self.tell(entry, &wait, false, None);
            entries[index].is_saver = false;
        } else if let Some(wait) = candidate.shortage(&self.lanes) {
            candidate.save(&mut self.lanes, index, false);
            self.tell(entry, &wait, true, behind.as_ref().map(|(saver, _)| &entries[*saver]));
            entries[index].is_saver |= keeps_its_place;
        } else if let Some((saver, wait)) = behind {
            self.tell(entry, &wait, true, Some(&entries[saver]));
        } else {
            self.deeds.release(entry);
            self.take(entry, &entry.lacks);
            self.releases += 1;
            if entry.is_saver || entry.saves_firm_room {
                self.remember_places(entry, Some(entry.peers()));
            }
            entries[index].served += entries[index].next().len();
            entries[index].is_saver = false;
            entries[index].saves_firm_room = false;
            return Served::InPart;
        }
        Served::Waits
    }

    /// Promotes the borrowers that fit, once in a round.
    fn promote_the_rest(&mut self) {
        if !std::mem::replace(&mut self.has_promoted, true) {
            promote(&mut self.reclaimer.loans, self.homes, &mut self.lanes, &|_| true);
        }
    }

    fn candidate<'e>(&self, entry: &'e Entry) -> Candidate<'e, 'a>
    where
        'r: 'e,
    {
        Candidate { entry, tracks: &self.homes[entry.namespace].tracks }
    }

    fn take(&mut self, entry: &Entry, amounts: &[Quantity]) {
        let tracks = &self.homes[entry.namespace].tracks;
        self.lanes.take(tracks, amounts, 1, entry.is_service);
        if entry.borrows {
            self.lanes.lend(tracks, amounts, 1);
        }
    }

    /// Says what the pods of `entry` wait for, to them and in the reports.
    fn tell(&mut self, entry: &Entry, wait: &Wait<'_>, has_a_turn: bool, behind: Option<&Entry>) {
        let mut words = wait.to_string();
        if entry.consent == Consent::Unasked && self.candidate(entry).could_borrow(wait, &self.lanes) {
            words += &format!("; it could borrow idle room with the annotation {BORROW}: \"true\"");
            if entry.name.starts_with("Job/") {
                words += ", or if its Job's podFailurePolicy ignored DisruptionTarget";
            }
        }
        let behind = behind.map(|saver| (&self.homes[saver.namespace].namespace.name, &saver.name));
        let home = &self.homes[entry.namespace];
        if let Some(position) = self.notes.add_entry(home, entry, wait, &words, has_a_turn, behind) {
            words += &format!(" (number {position} in the queue)");
        }
        self.deeds.tell(entry.waiting(), wait.reason(), &words);
    }

    fn finish(mut self, lineups: Vec<Lineup<'a>>, entries: &[Entry]) -> Answer {
        for ((home, lineup), memory) in self.homes.iter().zip(lineups).zip(&mut self.after) {
            self.notes.add_namespace(home, &self.lanes, lineup.pinned, &lineup.slow);
            memory.families = lineup.remembered;
            memory.victims = lineup.victims;
        }
        for entry in entries {
            self.remember_places(entry, None);
        }
        for loan in &self.reclaimer.loans {
            self.deeds.settle(loan);
            let victims = &mut self.after[loan.namespace].victims;
            if let Loan { group: Some(key), fate: Fate::Evicted(eviction), pods, .. } = loan
                && victims.iter().all(|victim| victim.key != *key)
            {
                victims.push(Victim {
                    key: key.clone(),
                    pods: pods.len() as u32,
                    eviction: eviction.clone(),
                });
            }
        }
        Answer {
            actions: self.deeds.actions,
            memories: self.after.iter().map(Memo::of).collect(),
            notes: self.notes.finish(),
        }
    }
}
