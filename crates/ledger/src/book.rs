//! One replica's state of one ledger, and of the objects that it covers.
//!
//! A book is synchronous and is told the time. Reviews [decide](decide) on it, watches feed it,
//! and its keeper asks it for the next [job](jobs) and brings back the result.

mod count;
mod decide;
mod grants;
mod graveyard;
mod jobs;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use event_listener::Event;
use futures::channel::oneshot;
use stint_api::{ObjectKey, Resource, Uid, Version};
use stint_facts::{Cursors, Tally};

use self::count::{Count, Stage, Tracked};
pub(crate) use self::count::{Sums, holders};
pub use self::decide::Standing;
pub(crate) use self::decide::{Entered, Obstacle};
use self::grants::Grants;
pub(crate) use self::jobs::Job;
use crate::catalog::Entry;
use crate::{Config, Entries, Id, Ledger, Moment};

/// Resolves when a write has been stored. It is cancelled if it may not have been.
pub(crate) type Ticket = oneshot::Receiver<()>;

/// What was seen of a ledger at a version: its state, or that it had been deleted.
pub(crate) type Sighting = (Version, Option<Arc<Ledger>>);

pub(crate) struct Book {
    config: Arc<Config>,
    pub(crate) count: Count,
    grants: Grants,
    /// The generation of the quota's spec that `count` follows.
    generation: u64,
    /// The ledgers that the owners record having had.
    recorded: BTreeSet<Option<Uid>>,

    /// The newest state of the ledger that is known, on which decisions rest.
    ledger: Option<Arc<Ledger>>,
    version: Version,
    /// When `ledger`'s entries were first seen.
    adopted: Moment,
    /// Whether `ledger` may be out of date in a way that the watch need not mend.
    stale: bool,
    /// When another replica was last seen to write.
    contended: Option<Moment>,

    /// Holds and grants that have ended here, and that the ledger may still list.
    ended: BTreeSet<Id>,
    /// Whether other replicas need to hear of that at once.
    urgent: bool,
    /// Marks that are ahead of the ledger's. They go in with the write that drops what raised them.
    raised: BTreeMap<Resource, Version>,
    cursors: Cursors,
    /// Reviews that wait for the next write or read.
    waiting: Vec<oneshot::Sender<()>>,
    flight: Option<jobs::Flight>,
    upkeep: jobs::Upkeep,

    /// Goes up whenever a report on the book could differ.
    pub(crate) revision: u64,
    /// For reviews: the ledger or the holds have changed.
    pub(crate) changed: Event,
    /// For the keeper: there may be a job.
    pub(crate) work: Event,
}

impl Book {
    /// `token` tells this book's grants from those of any book before it.
    pub(crate) fn new(config: Arc<Config>, sums: Sums, token: u64) -> Self {
        Self {
            count: Count::new(sums),
            grants: Grants::new(format!("{}-{:08x}", config.replica, token as u32).into(), config.term),
            config,
            generation: 0,
            recorded: BTreeSet::new(),
            ledger: None,
            version: Version::default(),
            adopted: Moment::ZERO,
            stale: true,
            contended: None,
            ended: BTreeSet::new(),
            urgent: false,
            raised: BTreeMap::new(),
            cursors: Cursors::new(),
            waiting: Vec::new(),
            flight: None,
            upkeep: jobs::Upkeep::default(),
            revision: 0,
            changed: Event::new(),
            work: Event::new(),
        }
    }

    /// Follows another generation of the quota. The caller then selects its namespaces again.
    pub(crate) fn respec(&mut self, tally: Tally, generation: u64) {
        self.count.restart(tally);
        self.generation = generation;
        self.grants.freeze();
        self.announce();
    }

    pub(crate) fn generation(&self) -> u64 {
        self.generation
    }

    pub(crate) fn set_recorded(&mut self, recorded: BTreeSet<Option<Uid>>) {
        self.recorded = recorded;
        self.work.notify(1);
    }

    /// Starts or stops counting a namespace and its objects.
    pub(crate) fn select<'a>(
        &mut self,
        namespace: &str,
        selected: bool,
        objects: impl Iterator<Item = &'a Entry>,
    ) {
        self.count.select(namespace, selected);
        for entry in objects {
            self.observe(&entry.key, selected.then_some(entry), None);
        }
        self.revision += 1;
    }

    /// Takes in the new state of an object. `deleted` is the uid of one that is gone, and the time.
    pub(crate) fn observe(&mut self, key: &ObjectKey, new: Option<&Entry>, deleted: Option<(Uid, Moment)>) {
        if !self.count.covers(&key.resource) {
            return;
        }
        if let Some((uid, now)) = deleted {
            self.count.bury(uid, now);
        }
        self.count.put(key, new);
        self.revision += 1;
        let proofs = self.count.holds_of(key).filter_map(|(id, it)| Some((id, self.count.proof(&it.hold)?)));
        for (id, version) in proofs.collect::<Vec<_>>() {
            self.end(id, version);
        }
    }

    /// Ends a hold. Without the mark, a replica whose watch has not reached `version` would see
    /// neither the hold nor the object.
    fn end(&mut self, id: Id, version: Version) {
        let Some(Tracked { hold, stage, .. }) = self.count.untrack(id) else { return };
        self.raise(&hold.object.resource, version);
        // One that was spent from a grant may be in a write whose outcome is not known yet.
        let listed = stage == Stage::Stored || self.flight.is_some() || self.upkeep.unconfirmed;
        if listed && self.ended.insert(id) && self.ended.len() == 1 {
            self.work.notify(1);
        }
        self.revision += 1;
        self.changed.notify(usize::MAX);
    }

    fn raise(&mut self, resource: &Resource, version: Version) {
        if version > self.mark(resource) {
            self.raised.insert(resource.clone(), version);
        }
    }

    fn mark(&self, resource: &Resource) -> Version {
        let written = self.sealed().and_then(|ledger| ledger.entries.marks.get(resource));
        written.max(self.raised.get(resource)).copied().unwrap_or_default()
    }

    fn sealed(&self) -> Option<&Arc<Ledger>> {
        self.ledger.as_ref().filter(|ledger| ledger.is_sealed())
    }

    /// Takes in what the watch or a read showed of the ledger, if it is news.
    pub(crate) fn sight(&mut self, sighting: Sighting, now: Moment) {
        match &mut self.flight {
            _ if sighting.0 <= self.version => {}
            // It may be the very write that is under way.
            Some(flight) => {
                flight.overheard = flight.overheard.take().filter(|it| it.0 > sighting.0).or(Some(sighting))
            }
            None => self.supersede(sighting, now),
        }
    }

    /// Takes in a state of the ledger that this replica did not expect.
    fn supersede(&mut self, sighting: Sighting, now: Moment) {
        self.void();
        self.contended = Some(now);
        self.adopt(sighting, now);
    }

    /// Forgets the holds that were decided on a ledger that has been superseded. Their reviews
    /// decide again.
    fn void(&mut self) {
        let waiting =
            self.count.stages().filter(|(_, stage)| matches!(stage, Stage::Queued | Stage::Sending));
        for id in waiting.map(|(id, _)| id).collect::<Vec<_>>() {
            self.count.untrack(id);
        }
        self.waiting.clear();
    }

    fn adopt(&mut self, (version, ledger): Sighting, now: Moment) {
        let identity = |ledger: &Option<Arc<Ledger>>| ledger.as_ref().map(|it| (it.uid, it.generation));
        if identity(&ledger) != identity(&self.ledger) {
            self.adopted = now;
        }
        (self.version, self.ledger, self.stale, self.upkeep.unconfirmed) = (version, ledger, false, false);

        // A lost ledger is opened again only when all that it covered has ended.
        let (sealed, nothing) = (self.sealed().cloned(), Entries::default());
        let entries = sealed.as_ref().map_or(&nothing, |ledger| &ledger.entries);
        self.raised.retain(|resource, raised| sealed.is_some() && entries.marks.get(resource) < Some(raised));
        self.ended.retain(|id| entries.holds.contains_key(id) || entries.grants.contains_key(id));
        self.grants.adopt(&entries.grants, &self.ended, now);
        if self.waiting.is_empty() {
            self.cursors.clone_from(&entries.cursors);
        }

        let mut dropped = Vec::new();
        for (id, stage) in self.count.stages() {
            match (*stage, entries.holds.contains_key(&id)) {
                (Stage::Queued, _) => {}
                (_, true) => *stage = Stage::Stored,
                (Stage::Spent, false) if sealed.is_some() => {}
                (_, false) => dropped.push(id),
            }
        }
        dropped.into_iter().for_each(|id| drop(self.count.untrack(id)));
        for (id, hold) in &entries.holds {
            let known =
                self.count.holds().get(id).is_some_and(|it| it.hold == *hold || it.stage == Stage::Queued);
            if !known && !self.ended.contains(id) {
                self.count.track(*id, Tracked { hold: hold.clone(), stage: Stage::Stored, since: now });
                if let Some(version) = self.count.proof(hold) {
                    self.end(*id, version);
                }
            }
        }
        self.announce();
    }

    fn announce(&mut self) {
        self.revision += 1;
        self.changed.notify(usize::MAX);
        self.work.notify(1);
    }
}
