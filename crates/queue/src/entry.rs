//! One place in the queue.

use stint_types::Text;

use crate::lanes::{Amounts, Track, as_borrower};
use crate::mark::EntryId;

/// A pod that waits, or a borrower.
#[derive(Clone, Copy)]
pub(crate) struct AgendaPod {
    /// Its index in [`Agenda::alike`](stint_abi::Agenda::alike).
    pub(crate) alike: usize,
    /// Its turn among those that are alike.
    pub(crate) nth: u32,
    pub(crate) since: i64,
    /// Its place in the agenda, which tells the older of two that were made in one second.
    pub(crate) turn: usize,
}

/// Whether the pods of an entry may borrow. A group goes by the least of its members.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Consent {
    No,
    /// Not as they are, but their author could let them.
    Unasked,
    Yes,
}

/// What an entry may do with its quotas' surge.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Surge {
    /// Nothing.
    None,
    /// It may use it in its turn. It is of a rollout that will take more than its workload has.
    Grows,
    /// It may use it whoever saves room, since it only replaces another pod.
    Replaces,
}

/// Pods of one namespace that start together, or else a row of pods that are alike and start one by one.
#[derive(Clone)]
pub(crate) struct Entry {
    /// An index into the agenda's namespaces.
    pub(crate) namespace: usize,
    /// The workload or the group, for people.
    pub(crate) name: Text,
    pub(crate) pods: Vec<AgendaPod>,
    /// How many of them have been released in this round, or have claimed their floor.
    pub(crate) served: usize,
    pub(crate) is_whole: bool,
    /// What the next release takes.
    pub(crate) needs: Amounts,
    /// How much of that is not kept for it already.
    pub(crate) lacks: Amounts,
    pub(crate) priority: i32,
    pub(crate) is_service: bool,
    /// Whether its group has started, and is not whole without it.
    pub(crate) is_missed: bool,
    /// Whether it was the first not to fit, and so keeps its place.
    pub(crate) is_saver: bool,
    /// Whether it was that before it turned to borrowing. A place among the borrowers is none among the others.
    pub(crate) saves_firm_room: bool,
    /// Whether the last round released it as a saver, to no effect. Those that have become savers since come after it.
    pub(crate) has_unmade_release: bool,
    pub(crate) surge: Surge,
    pub(crate) consent: Consent,
    /// Whether it is now served as a borrower, and so needs nothing of the firm sums.
    pub(crate) borrows: bool,
}

impl Entry {
    pub(crate) fn turn_to_borrowing(&mut self, tracks: &[Track<'_>]) {
        self.borrows = true;
        self.saves_firm_room = self.is_saver;
        self.needs = as_borrower(tracks, &self.needs);
        self.lacks.clone_from(&self.needs);
    }

    pub(crate) fn may_surge(&self) -> bool {
        self.surge != Surge::None
    }

    /// The pods that still wait.
    pub(crate) fn waiting(&self) -> &[AgendaPod] {
        &self.pods[self.served..]
    }

    /// Those that its next release is of.
    pub(crate) fn next(&self) -> &[AgendaPod] {
        let waiting = self.waiting();
        if self.is_whole { waiting } else { &waiting[..waiting.len().min(1)] }
    }

    /// When the first of those was made.
    pub(crate) fn since(&self) -> i64 {
        self.next().iter().map(|pod| pod.since).min().unwrap_or_default()
    }

    pub(crate) fn id(&self) -> EntryId {
        EntryId { name: self.name.clone(), since: self.since() }
    }

    /// How many of the pods that wait were made in the same second as the next. Rounds cannot tell those apart.
    pub(crate) fn peers(&self) -> usize {
        let since = self.since();
        self.waiting().iter().filter(|pod| pod.since == since).count()
    }
}
