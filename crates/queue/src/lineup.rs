//! From the pods and workloads of one namespace to its entries in the queue, and its loans.

mod borrowers;
mod intake;
mod places;

use stint_abi::Agenda;
use stint_types::{Cost, Quantity, Text};

use self::borrowers::Borrowers;
use crate::entry::{AgendaPod, Consent, Entry, Surge};
use crate::family::{Bond, Families, Kin};
use crate::home::Home;
use crate::lanes::{Amounts, Lanes, amounts, as_borrower};
use crate::loan::Loan;
use crate::mark::{Group, Memory, PodMark, Remembered, Victim};
use crate::wait::Wait;

/// Room for pods that have yet to come, or to fit.
pub(crate) struct Kept {
    pub(crate) each: Amounts,
    pub(crate) count: u32,
    pub(crate) is_service: bool,
}

/// What one namespace brings to a round.
#[derive(Default)]
pub(crate) struct Lineup<'a> {
    /// Successors, and the rest of groups that have started. Their room is theirs whatever else waits.
    pub(crate) first: Vec<Entry>,
    /// Those that take their turn.
    pub(crate) queued: Vec<Entry>,
    /// Those that are not in the queue yet, and why.
    pub(crate) outside: Vec<(Entry, Wait<'a>)>,
    /// Room that is kept beside that of `first`.
    pub(crate) kept: Vec<Kept>,
    /// The room that pods would take whose release keeps failing.
    pub(crate) paused: Vec<Kept>,
    /// The services whose successors cannot wait, each with the cost of a place that is kept.
    pub(crate) pinned: Vec<(Text, Cost)>,
    /// The workloads that have room for pods which do not start, each with their number.
    pub(crate) slow: Vec<(Text, u32)>,
    pub(crate) remembered: Vec<Remembered>,
    pub(crate) loans: Vec<Loan>,
    /// The groups whose eviction has begun.
    pub(crate) victims: Vec<Victim>,
}

/// Makes the [`Lineup`] of one namespace.
pub(crate) struct Usher<'r, 'a> {
    agenda: &'a Agenda,
    /// For each of the agenda's `alike`.
    marks: &'a [PodMark],
    home: &'r Home<'a>,
    families: Families<'a>,
    borrowers: Borrowers<'r, 'a>,
    /// The pods that start one by one.
    singles: Vec<AgendaPod>,
    lineup: Lineup<'a>,
}

impl<'r, 'a> Usher<'r, 'a> {
    pub(crate) fn new(
        agenda: &'a Agenda,
        marks: &'a [PodMark],
        home: &'r Home<'a>,
        memory: &'a Memory,
    ) -> Self {
        let mut families = Families::default();
        for remembered in &memory.families {
            let family = families.get(&remembered.key);
            family.had = &remembered.places;
            family.done = remembered.done;
            family.unplaced = remembered.unplaced;
        }
        let borrowers = Borrowers::new(agenda, marks, home, &memory.victims);
        Self { agenda, marks, home, families, borrowers, singles: Vec::new(), lineup: Lineup::default() }
    }

    pub(crate) fn finish(mut self, lanes: &Lanes) -> Lineup<'a> {
        let count = self.families.all.len();
        for family in 0..count {
            self.loosen_if_too_large(family);
            self.fill_vacancies(family, lanes);
        }
        // A service's other pods may be members of a group.
        for family in 0..count {
            let first = self.families.all[family].waiting.first().copied();
            if first.is_some_and(|pod| self.kin(&pod).service == Some(family)) {
                for pod in std::mem::take(&mut self.families.all[family].waiting) {
                    match self.kin(&pod).group {
                        Some(group) => self.families.all[group].waiting.push(pod),
                        None => self.singles.push(pod),
                    }
                }
            }
        }
        (self.lineup.loans, self.lineup.victims) = self.borrowers.loans(&self.families);
        for family in 0..count {
            self.gather_group(family);
        }
        let singles = std::mem::take(&mut self.singles);
        for row in singles.chunk_by(|a, b| a.alike == b.alike) {
            let mut entry = self.entry(row.into(), false);
            entry.surge = self.surge_of(&entry);
            self.lineup.queued.push(entry);
        }
        self.lineup
    }

    fn kin(&mut self, pod: &AgendaPod) -> Kin {
        self.families.of(&self.marks[pod.alike].ties, None)
    }

    /// What `entry` may do with the surge as part of a rollout.
    fn surge_of(&mut self, entry: &Entry) -> Surge {
        let pod = &entry.pods[0];
        // Where no quota queues, a review would not honour it.
        if !self.home.has_surge() || self.home.ordering.is_none() {
            return Surge::None;
        }
        let Some(service) = self.kin(pod).service else { return Surge::None };
        let revision = &self.marks[pod.alike].ties.revision;
        let tracks = &self.home.tracks;
        let family = &self.families.all[service];
        let each = if entry.consent == Consent::Yes {
            as_borrower(tracks, &entry.needs)
        } else {
            entry.needs.clone()
        };
        family.surge_of(revision, tracks, &each, &self.borrowers.loan(&family.borrowers).amounts)
    }

    /// Whether `pod` may borrow, going by itself and its workload.
    fn consent(&mut self, pod: &AgendaPod) -> Consent {
        let PodMark { ties, wish, .. } = &self.marks[pod.alike];
        if !self.borrowers.may_be_more() {
            return Consent::No;
        }
        match wish {
            Some(false) => Consent::No,
            Some(true) => Consent::Yes,
            None if ties.is_service || self.families.get(&ties.workload).survives_eviction => Consent::Yes,
            None => Consent::Unasked,
        }
    }

    /// An Indexed Job is a group only if all its pods could ever fit, as borrowers if they may be.
    fn loosen_if_too_large(&mut self, index: usize) {
        let family = &self.families.all[index];
        let (Bond::Job(size), Some(cost)) = (family.bond, family.sample) else { return };
        let next = family.waiting.first().copied();
        let borrows = family.borrows() || next.is_some_and(|pod| self.consent(&pod) == Consent::Yes);
        let balances = self.home.quotas.iter().flat_map(|quota| &quota.balances);
        if balances
            .filter(|balance| !(borrows && balance.is_firm()))
            .any(|balance| balance.most().is_some_and(|most| balance.key.charge(cost).times(size) > most))
        {
            self.families.all[index].bond = Bond::Loose;
        }
    }

    /// Makes entries of the members of a group that have no place kept for them.
    fn gather_group(&mut self, index: usize) {
        let family = &mut self.families.all[index];
        let mut waiting = std::mem::take(&mut family.waiting);
        if waiting.is_empty() {
            return;
        }
        if self.lineup.victims.iter().any(|victim| victim.key == family.key) {
            return self.keep_outside(waiting, Wait::GroupEvicted);
        }
        let size = match family.bond {
            Bond::Declared(size) | Bond::Job(size) => size,
            Bond::Disputed(one, other) => return self.keep_outside(waiting, Wait::Disputed { one, other }),
            Bond::Unknown => return self.keep_outside(waiting, Wait::UnseenJob),
            Bond::Service(_) | Bond::Loose => return self.singles.extend(waiting),
        };
        let present = family.live + family.being_released + family.successors;
        let mut missing = family.wants().saturating_sub(present) as usize;

        let Some(started) = family.started else {
            if missing == 0 {
                self.singles.extend(waiting);
            } else if waiting.len() < missing {
                let present = size - (missing - waiting.len()) as u32;
                self.keep_outside(waiting, Wait::Members { present, size });
            } else {
                // Any others wait until these have started.
                waiting.truncate(missing);
                let entry = self.entry(waiting, true);
                self.lineup.queued.push(entry);
            }
            return;
        };
        // What replaces a member that is terminating gets that member's place, and no more.
        missing = missing.saturating_sub(family.terminating as usize);
        for pod in waiting {
            if missing > 0 && pod.since <= started {
                missing -= 1;
                let entry = self.entry(vec![pod], true);
                self.lineup.first.push(entry);
            } else {
                self.singles.push(pod);
            }
        }
    }

    fn keep_outside(&mut self, pods: Vec<AgendaPod>, wait: Wait<'a>) {
        let entry = self.entry(pods, true);
        self.lineup.outside.push((entry, wait));
    }

    /// `pods` is never empty.
    fn entry(&mut self, pods: Vec<AgendaPod>, is_whole: bool) -> Entry {
        let tracks = &self.home.tracks;
        let PodMark { ties, wish, .. } = &self.marks[pods[0].alike];
        let name = match &ties.group {
            Some(Group::Declared { name, .. }) => format!("group {name}").into(),
            _ if ties.workload.is_empty() => "Pod".into(),
            _ => ties.workload.clone(),
        };
        let mut needs = vec![Quantity::ZERO; tracks.len()];
        let mut priority = i32::MIN;
        let mut consent = Consent::Yes;
        let together = if is_whole { &pods[..] } else { &pods[..1] };
        for row in together.chunk_by(|a, b| a.alike == b.alike) {
            let alike = row[0].alike;
            priority = priority.max(self.marks[alike].priority);
            consent = consent.min(self.consent(&row[0]));
            for (need, each) in needs.iter_mut().zip(amounts(tracks, &self.agenda.alike[alike].full_cost)) {
                *need += each.times(row.len() as u32);
            }
        }
        // A later member borrows if its group does, unless it refuses to.
        let group = self.kin(&pods[0]).group.map(|group| &self.families.all[group]);
        let started = group.filter(|group| group.is_group() && group.started.is_some());
        let mut entry = Entry {
            namespace: self.home.index,
            name,
            pods,
            served: 0,
            is_whole,
            lacks: needs.clone(),
            needs,
            priority,
            is_service: ties.is_service,
            is_missed: started.is_some_and(|group| group.live < group.wants()),
            is_saver: false,
            saves_firm_room: false,
            has_unmade_release: false,
            surge: Surge::None,
            consent: if started.is_some() { Consent::No } else { consent },
            borrows: false,
        };
        if started.is_some_and(|group| group.borrows()) && self.agenda.evicts && *wish != Some(false) {
            entry.turn_to_borrowing(tracks);
        }
        entry
    }
}
