//! What a review does with a book.

use std::fmt;
use std::sync::Arc;

use futures::channel::oneshot;
use stint_api::{
    Ask, Holding, ObjectKey, PoolFacts, QuotaFacts, Resource, Span, Tenure, Text, Usage, Version, Want,
};
use stint_facts::Pools;

use super::{Book, Stage, Sums, Ticket, Tracked, holders};
use crate::config::PATIENCE;
use crate::positions::Positions;
use crate::{Hold, Id, Moment, Position};

/// The pools' ledgers serve every tenant, so one namespace may fill only this part of one.
const NAMESPACE_SHARE: usize = 4;

/// Whether a book can be decided on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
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
    Uncountable(Resource, Arc<str>),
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
            Self::Uncountable(resource, cause) => write!(f, "{resource} cannot be counted: {cause}"),
        }
    }
}

/// What became of a hold that was put to a book.
pub(crate) enum Entered {
    /// The ledger or a grant covers it.
    Covered,
    /// It goes into the next write.
    Queued(Ticket),
    /// A write is under way that may bring a grant. Ask again when it has ended.
    Later,
    /// The ledger has no room for it.
    Full,
}

impl Book {
    pub(crate) fn standing(&self) -> Standing {
        match &self.ledger {
            Some(ledger) if ledger.is_sealed() => Standing::Open,
            Some(_) if self.is_lost() => Standing::Lost(self.adopted + self.config.aftermath()),
            _ => Standing::Opening,
        }
    }

    /// What keeps this replica from deciding on a write to `resource`, if anything.
    pub(crate) fn obstacle(&self, resource: &Resource, positions: &Positions) -> Option<Obstacle> {
        let quota = [resource.clone(), Resource::NAMESPACES];
        let read = if let Sums::Pools(space, _) = self.count.sums { holders(space) } else { &quota };
        let lagging = read.iter().find_map(|resource| match positions.get(resource) {
            Position::At(version) if version >= self.mark(resource) => None,
            Position::At(_) | Position::Listing => Some(Obstacle::Behind(resource.clone())),
            Position::Uncountable(cause) => Some(Obstacle::Uncountable(resource.clone(), cause)),
        });
        match (self.standing(), self.sealed()) {
            (Standing::Lost(until), _) => Some(Obstacle::Lost(until)),
            _ if lagging.is_some() => lagging,
            (_, Some(ledger)) if !self.stale => {
                (self.generation < ledger.entries.spec_generation).then_some(Obstacle::OldSpec)
            }
            _ => Some(Obstacle::Opening),
        }
    }

    pub(crate) fn quota_facts(&self, key: &ObjectKey) -> Option<QuotaFacts> {
        self.count.quota_facts(key, self.grants.granted())
    }

    /// Adds holders and free values to `facts`, for review `id`.
    pub(crate) fn pool_facts(&self, facts: &mut PoolFacts, pools: &Pools, id: Id, ask: &Ask, want: &Want) {
        let Sums::Pools(_, register) = &self.count.sums else { return };
        let offered = self.count.offered(id, &ask.key, ask.write);
        pools.add_holders(facts, want, register, &self.cursors, &offered);
    }

    /// The holds of others than review `id` that are so young that they should be about to settle.
    pub(crate) fn young(&self, id: Id, now: Moment) -> impl Iterator<Item = &Hold> {
        let young =
            self.count.holds().iter().filter(move |(other, it)| **other != id && now < it.since + PATIENCE);
        young.map(|(_, tracked)| &tracked.hold)
    }

    /// Whether a refusal could rest on holds or grants that have ended since the ledger was seen.
    pub(crate) fn may_be_freer(&self) -> bool {
        !self.count.holds().is_empty() || self.grants.foreign() > 0
    }

    /// Puts review `id`'s hold to the book. `growth` is what it takes beyond its old object, if a
    /// grant may cover that, and `namespace` is the version of the namespace that it was routed by.
    pub(crate) fn enter(
        &mut self,
        id: Id,
        hold: Hold,
        growth: Option<Usage>,
        cursors: &[(Text, Span)],
        namespace: Version,
        now: Moment,
    ) -> Entered {
        let resource = hold.object.resource.clone();
        if self.covers(id, &hold) {
            return Entered::Covered;
        }
        // The write is doomed, or has landed already.
        if self.count.proof(&hold).is_some() {
            return Entered::Covered;
        }
        if !self.has_room_for(&hold) {
            return Entered::Full;
        }
        let mut stage = Stage::Queued;
        if self.count.tally().is_some() {
            let renewing =
                self.flight.as_ref().is_some_and(|it| self.grants.has_own(&it.entries.grants, &resource));
            match growth.map(|growth| self.grants.spend(&resource, growth, now)) {
                Some(true) => stage = Stage::Spent,
                Some(false) if renewing => return Entered::Later,
                _ => {}
            }
            // A replica that has not seen the namespace would not count what lands in it.
            self.raise(&Resource::NAMESPACES, namespace);
        }
        self.ended.remove(&id);
        self.cursors.extend(cursors.iter().cloned());
        self.count.track(id, Tracked { hold, stage, since: now });
        self.revision += 1;
        if stage == Stage::Spent { Entered::Covered } else { Entered::Queued(self.sync()) }
    }

    /// Whether review `id` has this very hold already.
    pub(crate) fn covers(&self, id: Id, hold: &Hold) -> bool {
        let tracked = self.count.holds().get(&id);
        tracked.is_some_and(|it| it.hold == *hold && matches!(it.stage, Stage::Spent | Stage::Stored))
    }

    fn has_room_for(&self, hold: &Hold) -> bool {
        let limit = self.config.ledger_size;
        let weight = self.count.weight() + hold.weight();
        let share = || {
            let holds = self.count.holds().values().map(|tracked| &tracked.hold);
            holds
                .filter(|other| other.object.namespace == hold.object.namespace)
                .map(Hold::weight)
                .sum::<usize>()
        };
        weight <= limit && (self.count.tally().is_some() || share() <= limit / NAMESPACE_SHARE)
    }

    /// Waits for a write or a read of the ledger that starts after now.
    pub(crate) fn sync(&mut self) -> Ticket {
        let (sender, ticket) = oneshot::channel();
        self.waiting.push(sender);
        self.work.notify(1);
        ticket
    }

    /// See [`Grants::recall`](super::Grants::recall).
    pub(crate) fn recall(&mut self, resource: &Resource, now: Moment) -> Option<Moment> {
        self.work.notify(1);
        self.grants.recall(resource, now)
    }

    /// Takes back the hold of a review that will not be admitted. Returns whether the ledger may
    /// list it.
    pub(crate) fn withdraw(&mut self, id: Id) -> bool {
        self.end(id, Version::default());
        // A write whose reply was lost may yet turn out to hold it.
        if self.upkeep.unconfirmed {
            self.ended.insert(id);
        }
        let listed = self.ended.contains(&id);
        self.urgent |= listed;
        self.work.notify(1);
        listed
    }

    /// Takes back what the mutating webhook offered to a write that is being refused. Returns
    /// whether there was anything.
    pub(crate) fn release(&mut self, key: &ObjectKey, values: &[Span]) -> bool {
        let own = |offer: &Hold| offer.object.name.is_empty() || offer.object.name == key.name;
        let offers: Vec<_> =
            self.offers(key, values).filter(|(_, offer)| own(offer)).map(|(id, _)| id).collect();
        offers.into_iter().fold(false, |any, id| self.withdraw(id) | any)
    }

    /// The stored offers that a write of `values` to `key` takes up. One with other values too was
    /// made to another write, which still needs those.
    pub(super) fn offers<'a>(
        &'a self,
        key: &'a ObjectKey,
        values: &'a [Span],
    ) -> impl Iterator<Item = (Id, &'a Hold)> {
        let suits = move |offer: &Hold| {
            let holding =
                |span| Holding { span, holder: offer.object.clone(), share: None, tenure: Tenure::Offered };
            offer
                .claims
                .iter()
                .all(|claim| values.contains(&claim.span) && holding(claim.span).admits(key, None))
        };
        let stored =
            self.count.holds().iter().filter(|(_, it)| it.stage == Stage::Stored && it.hold.write.is_none());
        stored.map(|(id, tracked)| (*id, &tracked.hold)).filter(move |(_, offer)| suits(offer))
    }
}
