//! What only the book of a space's pools does: holders, free values, offers and cursors.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use stint_abi::{
    Holds, ObjectKey, PoolHolds, Request, Source, SpaceFacts, Stage, Stock, Write, pool_resource,
};
use stint_index::{Cursors, Pools};
use stint_types::{Ranges, Span};

use super::contents::{BookKind, HoldProgress, Tracked};
use super::reserve::NAMED_SOURCES;
use super::state::Book;
use crate::positions::Positions;
use crate::{Hold, Id, Moment, Position};

impl Book {
    /// Follows the space's pools, which are now these.
    pub(crate) fn set_pools(&mut self, pools: &[Arc<Stock>]) {
        let BookKind::Space(_, holders) = &mut self.contents.kind else { return };
        holders.index(pools);
        self.pool_names = pools.iter().map(|pool| pool.name.clone()).collect();
        self.work.notify(1);
    }

    /// `cursors`, without those of pools that are known to be gone.
    pub(super) fn live_cursors(&self, cursors: &Cursors, positions: &Positions, now: Moment) -> Cursors {
        let mut cursors = cursors.clone();
        let BookKind::Space(space, _) = &self.contents.kind else { return cursors };
        let resource = pool_resource(*space);
        let knows_the_pools = positions.read(|watches| {
            let watch = watches.of(&resource);
            matches!(watch.position(), Position::At(_)) && !watch.is_stale(now)
        });
        if knows_the_pools {
            cursors.retain(|cursor, _| cursor_pool(cursor).is_none_or(|pool| self.pool_names.contains(pool)));
        }
        cursors
    }

    /// Puts holders and free values in `facts`, for review `id`.
    pub(crate) fn pool_facts(&self, facts: &mut SpaceFacts, pools: &Pools, id: Id, request: &Request) {
        let Some(requested) = request.requested.iter().find(|it| it.space == facts.space) else { return };
        let BookKind::Space(_, holders) = &self.contents.kind else { return };
        let offered = self.offered(id, &request.key, request.write);
        pools.add_holders(facts, requested, holders, &self.cursors, &offered);
    }

    /// What is held of `pool` for other names than `key`, if anything. `explain` names the sources.
    pub(crate) fn pool_holds(
        &self,
        pool: &Stock,
        key: &ObjectKey,
        source: &Source,
        explain: bool,
    ) -> Option<PoolHolds> {
        let (mut holds, free) = self.holds_among(&pool.values, pool.block, pool.size(), key, source);
        if explain {
            let named = self.held_values(&pool.values, |hold| !hold.source.is_empty());
            holds.sources = named.into_iter().take(NAMED_SOURCES).collect();
        }
        (holds != Holds::default()).then(|| PoolHolds {
            space: pool.space,
            pool: pool.name.clone(),
            holds,
            free,
        })
    }

    /// What `source`'s namespace holds of the [unpooled](Pools::unpooled) values for other names than `key`, if anything.
    pub(crate) fn unpooled_holds(
        &self,
        pools: &Pools,
        key: &ObjectKey,
        source: &Source,
    ) -> Option<PoolHolds> {
        let BookKind::Space(space, _) = self.contents.kind else { return None };
        // Few reviews get past this, and so few pay for going through every pool.
        let mut holds = self.contents.holds().values().map(|it| &it.hold);
        if !holds.any(|hold| hold.write.is_some() && hold.object.namespace == key.namespace) {
            return None;
        }
        let values: Ranges = pools.unpooled(space).iter().flat_map(|(_, values)| values.iter()).collect();
        let (holds, free) = self.holds_among(&values, 1, values.count(), key, source);
        (holds.namespace > 0).then(|| PoolHolds { space, pool: PoolHolds::UNPOOLED.into(), holds, free })
    }

    /// What `source` and its namespace hold of `values` for other names than `key`, and
    /// [how many are free](PoolHolds::free). The values come in `size` blocks, of `block` each.
    fn holds_among(
        &self,
        values: &Ranges,
        block: u128,
        size: u128,
        key: &ObjectKey,
        source: &Source,
    ) -> (Holds<u32>, u128) {
        let mut holds = Holds::<u32>::default();
        let BookKind::Space(_, holders) = &self.contents.kind else { return (holds, 0) };
        for (other, count) in self.held_values(values, |hold| hold.write.is_some() && hold.object != *key) {
            holds.namespace += if other.namespace == source.namespace { count } else { 0 };
            holds.source += if other == *source { count } else { 0 };
        }
        if holds.namespace == 0 || !key.is_namespaced() {
            return (holds, 0);
        }
        let offered: u32 = self.held_values(values, |hold| hold.write.is_none()).values().sum();
        let taken = holders.taken().blocks_taken(values, block);
        (holds, size.saturating_add(offered.into()).saturating_sub(taken))
    }

    /// How many of `values` that no stored object has are kept by the holds that `counts`
    /// accepts, by source.
    pub(crate) fn held_values(
        &self,
        values: &Ranges,
        counts: impl Fn(&Hold) -> bool,
    ) -> BTreeMap<Source, u32> {
        let mut by_source = BTreeMap::new();
        let mut seen = BTreeSet::new();
        let BookKind::Space(_, holders) = &self.contents.kind else { return by_source };
        for hold in self.contents.holds().values().map(|it| &it.hold).filter(|hold| counts(hold)) {
            for span in hold.claims.iter().map(|claim| claim.span).filter(|&span| values.contains(span)) {
                if holders.of(span).all(|holding| holding.stage != Stage::Stored) && seen.insert(span) {
                    *by_source.entry(hold.source()).or_default() += 1;
                }
            }
        }
        by_source
    }

    /// Takes back the oldest offer of a value that `is_wanted`, if its write seems never to have
    /// reached the validating webhook. Returns whether there was one. Should that write come after
    /// all, it is checked like any that names a value, so nothing gets two holders.
    pub(crate) fn drop_abandoned_offer(&mut self, is_wanted: impl Fn(Span) -> bool, now: Moment) -> bool {
        let abandoned = self.contents.holds().iter().filter(|(_, it)| {
            let is_stored_offer = it.progress == HoldProgress::Stored && it.hold.write.is_none();
            is_stored_offer && !it.is_active(now) && it.hold.claims.iter().any(|it| is_wanted(it.span))
        });
        let oldest = abandoned.min_by_key(|(_, it)| it.since).map(|(id, _)| *id);
        oldest.map(|id| self.withdraw(id)).is_some()
    }

    /// The values that review `id`, or an earlier attempt at the same write, was given. Filling in
    /// the same ones again keeps a client that retries from draining the pool.
    fn offered(&self, id: Id, key: &ObjectKey, write: Option<Write>) -> Vec<Span> {
        let creating = matches!(write, Some(Write::Create { .. }));
        let BookKind::Space(space, holders) = &self.contents.kind else { return Vec::new() };
        let earlier = |(other, tracked): &(Id, &Tracked)| match tracked.hold.write {
            _ if key.name.is_empty() => *other == id,
            None => true,
            Some(Write::Create { .. }) => creating,
            // Of the updates from one version, only one can land.
            update => update == write,
        };
        let held = self.contents.holds_of(key).filter(earlier).flat_map(|(_, tracked)| &tracked.hold.claims);
        // A create under a name that exists must fail for that reason, and not for its values.
        let reusable = creating && !space.is_allocated_by_api_server();
        let stored = self
            .contents
            .objects
            .get(key)
            .filter(|_| reusable)
            .into_iter()
            .flat_map(|it| it.footprint.held(*space));
        let free = |span: &Span| {
            holders.of(*span).all(|it| it.holder == *key && (reusable || it.stage != Stage::Stored))
        };
        held.chain(stored).map(|claim| claim.span).filter(free).collect()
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
            key.may_take_up(&offer.object) && offer.claims.iter().all(|claim| values.contains(&claim.span))
        };
        let stored = self
            .contents
            .holds()
            .iter()
            .filter(|(_, it)| it.progress == HoldProgress::Stored && it.hold.write.is_none());
        stored.map(|(id, tracked)| (*id, &tracked.hold)).filter(move |(_, offer)| suits(offer))
    }
}

/// The pool that a cursor belongs to. It is named `POOL` or `POOL/FAMILY`, or `/BAND` for the
/// values outside the pools.
fn cursor_pool(cursor: &str) -> Option<&str> {
    cursor.split('/').next().filter(|pool| !pool.is_empty())
}
