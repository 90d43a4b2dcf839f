//! The reads and writes that a book needs, and what it makes of their results.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use futures::channel::oneshot;
use stint_api::{Key, ObjectKey, Resource, Uid, Usage, Version};

use super::{Book, Sighting, Stage, Sums, holders};
use crate::config::PATIENCE;
use crate::positions::Positions;
use crate::{ApiError, Entries, Id, Ledger, Moment, Position};

/// How long a mark may be out of reach, or an owner's record out of date, before that is looked into.
const SUSPICION: Duration = Duration::from_secs(3);

/// What the keeper should do next.
pub(crate) enum Job {
    /// Nothing until this moment, or until there is news.
    Rest(Option<Moment>),
    /// The owner is gone.
    Retire,
    /// Read the ledger, which was last seen at this version.
    Read(Version),
    Create,
    /// Open this blank ledger at once if it is the owner's first.
    Vouch(Arc<Ledger>),
    /// Open this lost ledger, with marks from live lists of these resources.
    Rebuild(Arc<Ledger>, BTreeSet<Resource>),
    Write(Arc<Ledger>, Arc<Entries>),
    /// Note this ledger on its owners.
    Record(Uid),
    /// Check that the cluster has reached this mark. If not, the ledger is from another history.
    Doubt(Arc<Ledger>, Resource, Version),
}

/// A write or a read that is under way.
pub(super) struct Flight {
    /// What is being written. Empty for a read.
    pub(super) entries: Arc<Entries>,
    sent: Moment,
    waiting: Vec<oneshot::Sender<()>>,
    /// The newest state that the watch has shown meanwhile.
    pub(super) overheard: Option<Sighting>,
}

#[derive(Default)]
pub(super) struct Upkeep {
    retired: bool,
    /// Whether a write has failed that may have landed, or may still.
    pub(super) unconfirmed: bool,
    /// A blank ledger that is known not to be its owner's first.
    successor: Option<Uid>,
    /// Since when something has been amiss that usually mends itself.
    suspected: Option<Moment>,
}

impl Book {
    pub(crate) fn retire(&mut self) {
        self.upkeep.retired = true;
        self.void();
        self.announce();
    }

    pub(crate) fn is_retired(&self) -> bool {
        self.upkeep.retired
    }

    /// Returns this replica's grants for good. Returns whether the ledger still lists one.
    pub(crate) fn close(&mut self) -> bool {
        self.grants.abstain(Moment::MAX);
        self.work.notify(1);
        self.grants.outstanding() || self.flight.is_some()
    }

    /// Whether the ledger, which is not sealed, may stand in for one that admitted something.
    pub(super) fn is_lost(&self) -> bool {
        self.ledger.as_ref().is_some_and(|ledger| {
            ledger.generation > 1
                || ledger.entries.seal.is_some()
                || self.upkeep.successor == Some(ledger.uid)
        })
    }

    pub(crate) fn set_successor(&mut self, ledger: Uid) {
        self.upkeep.successor = Some(ledger);
        self.announce();
    }

    pub(crate) fn next_job(&mut self, now: Moment, positions: &Positions, new_id: impl FnMut() -> Id) -> Job {
        if self.upkeep.retired {
            return Job::Retire;
        }
        let ledger = match self.ledger.clone() {
            _ if self.stale => return self.read(now),
            None => return Job::Create,
            Some(ledger) if ledger.is_sealed() => ledger,
            Some(ledger) if !self.is_lost() => return Job::Vouch(ledger),
            Some(ledger) => {
                self.waiting.clear();
                let safe = self.adopted + self.config.aftermath();
                // What cannot be listed now will be listed afresh before anything is decided on it.
                let mut resources = self.resources();
                resources.retain(|resource| !matches!(positions.get(resource), Position::Uncountable(_)));
                return if now < safe { Job::Rest(Some(safe)) } else { Job::Rebuild(ledger, resources) };
            }
        };

        let due = self.write_due(&ledger);
        if due.is_some_and(|due| due <= now) {
            let entries = Arc::new(self.draft(&ledger, now, positions, new_id));
            self.take_off(entries.clone(), now);
            return Job::Write(ledger, entries);
        }
        if !self.waiting.is_empty() {
            return self.read(now);
        }
        let Some(suspicion) = self.suspicion(&ledger, positions) else {
            self.upkeep.suspected = None;
            return Job::Rest(due);
        };
        let ripe = *self.upkeep.suspected.get_or_insert(now) + SUSPICION;
        if now < ripe {
            return Job::Rest(Some(due.map_or(ripe, |due| due.min(ripe))));
        }
        self.upkeep.suspected = None;
        suspicion
    }

    fn read(&mut self, now: Moment) -> Job {
        self.take_off(Arc::default(), now);
        Job::Read(self.version)
    }

    fn take_off(&mut self, entries: Arc<Entries>, sent: Moment) {
        self.flight =
            Some(Flight { entries, sent, waiting: std::mem::take(&mut self.waiting), overheard: None });
    }

    /// The resources that decisions on this book read.
    pub(crate) fn resources(&self) -> BTreeSet<Resource> {
        match &self.count.sums {
            Sums::Pools(space, _) => holders(*space).iter().cloned().collect(),
            Sums::Quota { tally, .. } => tally
                .quota()
                .limits
                .iter()
                .map(|limit| limit.resource.clone())
                .chain([Resource::NAMESPACES])
                .collect(),
        }
    }

    fn write_due(&self, ledger: &Ledger) -> Option<Moment> {
        let unwritten = |stage| stage == Stage::Queued || stage == Stage::Spent && !self.grants.outstanding();
        if self.urgent && !self.ended.is_empty() || self.count.holds().values().any(|it| unwritten(it.stage))
        {
            return Some(Moment::ZERO);
        }
        // Every replica disregards the holds that it has seen settle, so dropping them can wait for
        // a write that is coming anyway.
        let lull = if ledger.entries.grants.is_empty() { PATIENCE } else { self.config.term };
        let tidy = (!self.ended.is_empty()).then(|| self.adopted + lull);
        tidy.into_iter().chain(self.grants.due()).min()
    }

    fn suspicion(&self, ledger: &Arc<Ledger>, positions: &Positions) -> Option<Job> {
        if self.recorded.iter().any(|recorded| *recorded != Some(ledger.uid)) {
            return Some(Job::Record(ledger.uid));
        }
        let mut marks = ledger.entries.marks.iter();
        let (resource, mark) =
            marks.find(|(it, mark)| matches!(positions.get(it), Position::At(at) if at < **mark))?;
        Some(Job::Doubt(ledger.clone(), resource.clone(), *mark))
    }

    /// All that this replica knows, as the ledger's next state.
    fn draft(
        &mut self,
        base: &Ledger,
        now: Moment,
        positions: &Positions,
        new_id: impl FnMut() -> Id,
    ) -> Entries {
        let mut holds = BTreeMap::new();
        holds.extend(self.count.holds().iter().map(|(id, tracked)| (*id, tracked.hold.clone())));
        // An offer ends with the write that stores the hold which takes it up, and not before.
        let queued =
            self.count.holds().values().filter(|it| it.stage == Stage::Queued && !it.hold.claims.is_empty());
        for hold in queued.map(|tracked| &tracked.hold) {
            let values: Vec<_> = hold.claims.iter().map(|claim| claim.span).collect();
            self.offers(&hold.object, &values).for_each(|(id, _)| drop(holds.remove(&id)));
        }
        self.count
            .stages()
            .filter(|(_, stage)| **stage == Stage::Queued)
            .for_each(|(_, stage)| *stage = Stage::Sending);

        let mut judged = self.resources();
        judged.retain(|resource| self.obstacle(resource, positions).is_none());
        let sums = &self.count.sums;
        let free = |resource: &Resource, granted: &Usage| {
            judged.contains(resource).then(|| room(sums, resource, granted))
        };
        let mut marks = base.entries.marks.clone();
        marks.extend(self.raised.clone());
        self.urgent = false;
        Entries {
            seal: base.next_seal(),
            spec_generation: base.entries.spec_generation.max(self.generation),
            marks,
            holds,
            grants: self.grants.draft(now, new_id, free),
            cursors: self.cursors.clone(),
        }
    }

    /// Takes in the result of [`Job::Write`]. Returns how long the write took, if it landed while
    /// other replicas are writing too.
    pub(crate) fn written(&mut self, result: Result<Ledger, ApiError>, now: Moment) -> Option<Duration> {
        let Flight { sent, waiting, overheard, .. } = self.flight.take()?;
        let landed = result.is_ok();
        match result {
            Ok(ledger) if ledger.is_sealed() => {
                let ledger = Arc::new(ledger);
                self.adopt((ledger.version, Some(ledger.clone())), now);
                if ledger.entries.spec_generation == self.generation {
                    self.grants.fund(&ledger.entries.grants, sent);
                }
                waiting.into_iter().for_each(|review| _ = review.send(()));
            }
            failure => {
                self.void();
                self.stale = true;
                self.upkeep.unconfirmed |= failure != Err(ApiError::Conflict);
                self.urgent |= !self.ended.is_empty();
                self.announce();
            }
        }
        overheard.into_iter().for_each(|sighting| self.sight(sighting, now));
        self.contended.filter(|at| landed && now < *at + PATIENCE).map(|_| now - sent)
    }

    /// Takes in the result of [`Job::Read`]. A read is believed even if it shows an older version,
    /// as it does after etcd has been restored.
    pub(crate) fn was_read(
        &mut self,
        result: Result<Option<Ledger>, ApiError>,
        before: Version,
        now: Moment,
    ) {
        let Some(Flight { overheard, .. }) = self.flight.take() else { return };
        match result {
            Ok(Some(ledger)) if ledger.version == before && self.ledger.is_some() => self.stale = false,
            Ok(ledger) => {
                self.supersede((ledger.as_ref().map_or(before, |it| it.version), ledger.map(Arc::new)), now)
            }
            Err(_) => {}
        }
        overheard.into_iter().for_each(|sighting| self.sight(sighting, now));
        self.announce();
    }

    /// Takes in the result of a write that creates, opens or unseals the ledger.
    pub(crate) fn reshaped(&mut self, result: Result<Ledger, ApiError>, now: Moment) {
        match result {
            Ok(ledger) => self.sight((ledger.version, Some(Arc::new(ledger))), now),
            Err(_) => self.stale = true,
        }
    }

    /// The holds whose writes can no longer land, and when the next one will be such. Offers need
    /// no proof, and end here.
    pub(crate) fn expired(&mut self, now: Moment) -> (Vec<(Id, ObjectKey)>, Moment) {
        let ends = self.count.holds().iter().map(|(id, it)| (*id, &it.hold, it.since + self.config.expiry));
        let next = ends.clone().map(|(.., end)| end).filter(|end| now < *end).min();
        let (writes, offers): (Vec<_>, Vec<_>) =
            ends.filter(|(.., end)| *end <= now).partition(|(_, hold, _)| hold.write.is_some());
        let writes = writes.into_iter().map(|(id, hold, _)| (id, hold.object.clone())).collect();
        offers
            .into_iter()
            .map(|(id, ..)| id)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|id| self.expire(id, None));
        (writes, next.unwrap_or(now + self.config.expiry))
    }

    /// Ends an expired hold, whose object a live read has shown at `version` or not at all.
    pub(crate) fn expire(&mut self, id: Id, version: Option<Version>) {
        self.end(id, version.unwrap_or_default());
        self.urgent = true;
        self.work.notify(1);
    }

    /// Other replicas' grants, each with the moment from which nothing spent from it can land.
    pub(crate) fn grant_ends(&self) -> Vec<(Id, Resource, Moment)> {
        self.grants
            .ages()
            .map(|(id, resource, since)| (id, resource.clone(), since + self.config.aftermath()))
            .collect()
    }

    /// Ends a dead replica's grant. `marks` are from lists that were made after it had run out.
    pub(crate) fn reclaim(&mut self, id: Id, marks: &BTreeMap<Resource, Version>) {
        if self.grants.reclaim(id) {
            marks.iter().for_each(|(resource, version)| self.raise(resource, *version));
            self.ended.insert(id);
            self.urgent = true;
            self.announce();
        }
    }
}

/// What is left for objects of `resource`, with other replicas' grants counted as used.
fn room(sums: &Sums, resource: &Resource, granted: &Usage) -> Usage {
    let Sums::Quota { tally, held, .. } = sums else { return Usage::default() };
    let quota = tally.quota();
    let tightest =
        |key: &Key| quota.limits.iter().filter(|limit| limit.key == *key).map(|limit| limit.hard).min();
    let hard: Usage =
        quota.limits_on(resource).filter_map(|it| Some((it.key.clone(), tightest(&it.key)?))).collect();
    hard.beyond(tally.total()).beyond(held).beyond(granted)
}
