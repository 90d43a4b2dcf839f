//! What a review does with a book: read its facts, and reserve room in it.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use futures::channel::oneshot;
use stint_abi::{ObjectKey, Request, Source, Statement, Version};
use stint_types::{Resource, Span, Text, Usage};

use super::contents::{BookKind, HoldProgress, Tracked};
use super::grants::Spending;
use super::state::{Book, Ticket};
use crate::config::SHORT_WAIT;
use crate::positions::{Positions, WatchState};
use crate::{Hold, Id, Moment, Position};

/// The pools' ledgers serve every tenant, so one namespace may fill only one in this many parts of each.
const NAMESPACE_PARTS: usize = 4;

/// How many sources the facts name at most.
pub(super) const NAMED_SOURCES: usize = 16;

/// Whether a book can be decided on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LedgerState {
    /// Its ledger is being created or read.
    Opening,
    /// Its ledger is in order.
    Open,
    /// Its ledger was deleted or changed by someone else, and is rebuilt at this moment.
    Lost(Moment),
}

/// Why a book cannot be decided on yet.
#[derive(Clone, Debug)]
pub(crate) enum Obstacle {
    Opening,
    Lost(Moment),
    /// Another replica has seen a newer spec.
    OldSpec,
    /// The watch has not reached the mark.
    Behind(Resource),
    /// The watch has set aside an object that is needed.
    Counting(Resource),
    Uncountable(Resource, Arc<str>),
    Unmeasured(ObjectKey),
    Unread(ObjectKey),
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Opening => f.write_str("its ledger has not been read"),
            Self::Lost(_) => {
                f.write_str("its ledger was lost, and is rebuilt once the writes in flight have ended")
            }
            Self::OldSpec => f.write_str("this replica has not seen its newest spec"),
            Self::Behind(resource) => write!(f, "this replica's watch of {resource} is behind"),
            Self::Counting(resource) => write!(f, "this replica is still counting large or busy {resource}"),
            Self::Uncountable(resource, cause) => write!(f, "{resource} cannot be counted: {cause}"),
            Self::Unread(key) => {
                write!(f, "the {} of namespace {} are being counted again", key.resource, key.namespace)
            }
            Self::Unmeasured(key) => write!(f, "the policy has failed to measure {key}"),
        }
    }
}

/// What became of a hold that was put to a book.
pub(crate) enum Reservation {
    /// The ledger or a grant covers it.
    Covered,
    /// It goes into the next write.
    Queued(Ticket),
    /// A write is under way that may bring a grant.
    RetryAfterWrite,
    /// The ledger has no room for it.
    Full,
}

impl Book {
    pub(crate) fn state(&self) -> LedgerState {
        match &self.ledger {
            Some(ledger) if ledger.is_sealed() => LedgerState::Open,
            Some(_) if self.is_lost() => LedgerState::Lost(self.adopted + self.config.reclaim_delay()),
            _ => LedgerState::Opening,
        }
    }

    /// What keeps this replica from deciding on a write to `resource`, if anything.
    pub(crate) fn obstacle(
        &self,
        resource: &Resource,
        positions: &Positions,
        now: Moment,
    ) -> Option<Obstacle> {
        let read = || self.contents.bearing_on(resource);
        let lagging = positions
            .read(|watches| read().find_map(|resource| self.lag(resource, watches.of(resource), now)));
        let among = |keys: &BTreeSet<ObjectKey>| {
            keys.iter().find(|key| read().any(|it| *it == key.resource)).cloned()
        };
        let lagging = lagging.or_else(|| among(&self.contents.unmeasured).map(Obstacle::Unmeasured));
        let lagging = lagging.or_else(|| among(&self.contents.unread).map(Obstacle::Unread));
        match (self.state(), self.sealed()) {
            (LedgerState::Lost(until), _) => Some(Obstacle::Lost(until)),
            _ if lagging.is_some() => lagging,
            (_, Some(ledger)) if !self.stale => {
                (self.generation < ledger.entries.spec_generation).then_some(Obstacle::OldSpec)
            }
            _ => Some(Obstacle::Opening),
        }
    }

    /// How the `watch` of `resource` keeps this book from being decided on, if it does.
    fn lag(&self, resource: &Resource, watch: &WatchState, now: Moment) -> Option<Obstacle> {
        match watch.position() {
            Position::At(version) if version >= self.mark(resource) && !watch.is_stale(now) => self
                .waits_for_aside(resource, &watch.aside, now)
                .then(|| Obstacle::Counting(resource.clone())),
            Position::At(_) | Position::Listing => Some(Obstacle::Behind(resource.clone())),
            Position::Uncountable(cause) => Some(Obstacle::Uncountable(resource.clone(), cause)),
        }
    }

    /// [`BookContents::statement`](super::contents::BookContents::statement), with the others' grants. `explain`
    /// names the sources that hold.
    pub(crate) fn statement(
        &self,
        request: &Request,
        key: &ObjectKey,
        source: &Source,
        explain: bool,
    ) -> Option<Statement> {
        let mut statement = self.contents.statement(request, key, source)?;
        for column in &mut statement.columns {
            column.granted = self.grants.granted().get(&column.id);
        }
        statement.grants =
            self.grants.ages().filter(|(_, resource, _)| **resource == key.resource).count() as u32;
        if explain && let BookKind::Accounts { held, .. } = &self.contents.kind {
            let counted = |usage: &Usage| statement.columns.iter().any(|it| usage.get(&it.id).is_positive());
            let sources =
                held.by_source.iter().filter(|(source, usage)| !source.name.is_empty() && counted(usage));
            statement.holds.sources =
                sources.take(NAMED_SOURCES).map(|(it, held)| (it.clone(), held.clone())).collect();
        }
        Some(statement)
    }

    /// The holds, other than review `except`'s, that are so recent that their writes may be about to land.
    pub(crate) fn recent_holds(&self, except: Id, now: Moment) -> impl Iterator<Item = &Hold> {
        let recent = self
            .contents
            .holds()
            .iter()
            .filter(move |(other, it)| **other != except && now < it.since + SHORT_WAIT);
        recent.map(|(_, tracked)| &tracked.hold)
    }

    /// Whether a refusal could rest on holds or grants that have ended since the ledger was seen.
    pub(crate) fn may_be_freer(&self) -> bool {
        !self.contents.holds().is_empty() || self.grants.foreign() > 0
    }

    /// Puts review `id`'s hold to the book. `spending` is given if a grant may cover it,
    /// and `namespace` is the version of the namespace that it was routed by.
    pub(crate) fn reserve(
        &mut self,
        id: Id,
        hold: Hold,
        spending: Option<Spending>,
        cursors: &[(Text, Span)],
        namespace: Version,
        now: Moment,
    ) -> Reservation {
        let resource = hold.object.resource.clone();
        if self.covers(id, &hold) {
            return Reservation::Covered;
        }
        // The watch already shows how this write ended, so it needs no hold.
        if self.contents.proof(&hold).is_some() {
            return Reservation::Covered;
        }
        if !self.has_room_for(&hold) {
            return Reservation::Full;
        }
        let mut progress = HoldProgress::Queued;
        if self.contents.totals().is_some() {
            let renewing =
                self.call.as_ref().is_some_and(|it| self.grants.has_own(&it.entries.grants, &resource));
            match spending.map(|write| self.grants.spend(&resource, write, |id| self.contents.taken(id), now))
            {
                Some(true) => progress = HoldProgress::Spent,
                Some(false) if renewing => return Reservation::RetryAfterWrite,
                _ => {}
            }
            // A replica that has not seen the namespace would not count what lands in it.
            self.raise(&Resource::NAMESPACES, namespace);
        }
        self.ended.remove(&id);
        self.cursors.extend(cursors.iter().cloned());
        self.contents.track(id, Tracked::new(hold, progress, now));
        self.revision += 1;
        if progress == HoldProgress::Spent { Reservation::Covered } else { Reservation::Queued(self.sync()) }
    }

    /// Whether review `id` has this very hold already.
    pub(crate) fn covers(&self, id: Id, hold: &Hold) -> bool {
        let tracked = self.contents.holds().get(&id);
        tracked.is_some_and(|it| {
            it.hold == *hold && matches!(it.progress, HoldProgress::Spent | HoldProgress::Stored)
        })
    }

    fn has_room_for(&self, hold: &Hold) -> bool {
        let limit = self.config.ledger_size;
        let size = self.contents.size() + hold.size();
        let of_namespace = || {
            let holds = self.contents.holds().values().map(|tracked| &tracked.hold);
            holds
                .filter(|other| other.object.namespace == hold.object.namespace)
                .map(Hold::size)
                .sum::<usize>()
        };
        size <= limit && (self.contents.totals().is_some() || of_namespace() <= limit / NAMESPACE_PARTS)
    }

    /// Waits for a write or a read of the ledger that starts after now.
    pub(crate) fn sync(&mut self) -> Ticket {
        let (sender, ticket) = oneshot::channel();
        self.waiting.push(sender);
        self.work.notify(1);
        ticket
    }

    /// See [`Grants::recall`](super::grants::Grants::recall).
    pub(crate) fn recall(&mut self, resource: &Resource, now: Moment) -> Option<Moment> {
        self.work.notify(1);
        self.grants.recall(|granted| self.contents.bearing_on(resource).any(|it| it == granted), now)
    }

    /// Takes back the hold of a review that will not be admitted. Returns whether the ledger may
    /// list it.
    pub(crate) fn withdraw(&mut self, id: Id) -> bool {
        self.end(id, Version::default());
        // A write whose reply was lost may yet turn out to hold it.
        if self.unconfirmed {
            self.ended.insert(id);
        }
        let listed = self.ended.contains(&id);
        self.urgent |= listed;
        self.work.notify(1);
        listed
    }
}
