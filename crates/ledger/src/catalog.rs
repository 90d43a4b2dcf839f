//! Every watched object, and the books that each one feeds.

mod routes;
mod specs;
mod stored;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use stint_api::{Detail, ObjectKey, Record, Resource, Spec, Text, Uid, Version};

use self::routes::Tenants;
pub(crate) use self::routes::{PoolBooks, Route, Routes};
pub(crate) use self::stored::Entry;
use self::stored::Footprints;
pub use self::stored::Stored;
use crate::book::Sighting;
use crate::slot::Slot;
use crate::{Config, Moment, Owner};

pub(crate) struct Catalog {
    config: Arc<Config>,
    routes: Arc<Routes>,
    /// By namespace. Cluster-scoped objects are under the empty name.
    pub(crate) shelves: BTreeMap<Text, Shelf>,
    footprints: Footprints,
    tenants: Tenants,
    /// The book of each quota that can work, by the quota's name.
    pub(crate) quotas: BTreeMap<Text, Arc<Slot>>,
    /// The version at which each quota's or pool's present generation was first seen.
    pub(crate) specs: BTreeMap<ObjectKey, Version>,
    /// Every book, by the name of its ledger.
    pub(crate) books: BTreeMap<String, Arc<Slot>>,
    /// Ledgers that were seen before their owners.
    orphans: BTreeMap<String, Sighting>,
    /// Books that have no keeper yet.
    pub(crate) unkept: Vec<Arc<Slot>>,
    /// Tells this catalog's books apart in the grants that they take.
    tokens: std::ops::RangeFrom<u64>,
    /// Goes up whenever a report on the pools could differ.
    pub(crate) pools_revision: u64,
    /// Goes up whenever a quota or a pool comes, goes or changes.
    pub(crate) specs_revision: u64,
}

/// One namespace, which need not have been seen itself.
#[derive(Default)]
pub(crate) struct Shelf {
    pub(crate) objects: BTreeSet<Entry>,
    /// The books that count it.
    quotas: BTreeMap<Owner, Arc<Slot>>,
}

impl Catalog {
    pub(crate) fn new(config: Arc<Config>, routes: Arc<Routes>, token: u32) -> Self {
        Self {
            config,
            routes,
            shelves: BTreeMap::new(),
            footprints: Footprints::default(),
            tenants: Tenants::default(),
            quotas: BTreeMap::new(),
            specs: BTreeMap::new(),
            books: BTreeMap::new(),
            orphans: BTreeMap::new(),
            unkept: Vec::new(),
            tokens: token.into()..,
            pools_revision: 0,
            specs_revision: 0,
        }
    }

    pub(crate) fn get(&self, key: &ObjectKey) -> Option<&Entry> {
        self.shelves.get(&key.namespace)?.objects.get(key)
    }

    /// The stored objects of `resource`.
    pub(crate) fn all<'a>(&'a self, resource: &'a Resource) -> impl Iterator<Item = &'a Entry> {
        self.shelves.iter().flat_map(move |(namespace, shelf)| shelf.all(resource, namespace))
    }

    /// Stores an object in place of whatever had its key.
    pub(crate) fn store(&mut self, record: Record, now: Moment) -> Entry {
        let new = self.footprints.entry(record);
        let old = self.shelves.entry(new.key.namespace.clone()).or_default().objects.replace(new.clone());
        if old.as_ref().is_none_or(|old| old.uid != new.uid || old.footprint != new.footprint)
            && let Some(route) = self.routes.namespaces.get(&new.key.namespace)
            && !route.local_quotas.is_empty()
        {
            route.arrivals.note(&new.key.resource, now);
        }
        let replaced = old.as_ref().filter(|old| old.uid != new.uid && old.version < new.version);
        self.spread(&new.key, old.as_ref(), Some(&new), replaced.map(|old| old.uid), now);
        new
    }

    /// Notes that the object `uid` is gone, if it is the one at `key` or not.
    pub(crate) fn delete(&mut self, key: &ObjectKey, uid: Uid, now: Moment) {
        match self.get(key).cloned() {
            Some(other) if other.uid != uid => self.spread(key, Some(&other), Some(&other), Some(uid), now),
            _ => self.remove(key, Some(uid), now),
        }
    }

    /// Drops what is stored at `key`. `deleted` is an object that is known to be gone.
    pub(crate) fn remove(&mut self, key: &ObjectKey, deleted: Option<Uid>, now: Moment) {
        let old = self.shelves.get_mut(&key.namespace).and_then(|shelf| shelf.objects.take(key));
        self.spread(key, old.as_ref(), None, deleted, now);
        if self.shelves.get(&key.namespace).is_some_and(|shelf| shelf.objects.is_empty()) {
            self.shelves.remove(&key.namespace);
        }
    }

    pub(crate) fn sight_ledger(&mut self, name: &str, sighting: Sighting, now: Moment) {
        match self.books.get(name) {
            Some(slot) => slot.lock().sight(sighting, now),
            None if sighting.1.is_some() => drop(self.orphans.insert(name.into(), sighting)),
            None => drop(self.orphans.remove(name)),
        }
    }

    /// Passes the change of one object on to all that depends on it.
    fn spread(
        &mut self,
        key: &ObjectKey,
        old: Option<&Entry>,
        new: Option<&Entry>,
        deleted: Option<Uid>,
        now: Moment,
    ) {
        if Spec::RESOURCES.contains(&key.resource) {
            return self.respec(key, old, new, now);
        }
        let pools = self.routes.pools.load();
        let quotas = self.shelves.get(&key.namespace).into_iter().flat_map(|shelf| shelf.quotas.values());
        for slot in quotas.chain(pools.books.iter().flatten()) {
            slot.lock().observe(key, new, deleted.map(|uid| (uid, now)));
        }

        let [old_claims, new_claims] = [old, new].map(|entry| {
            let footprint = &entry?.footprint;
            (!footprint.claims.is_empty() || !footprint.malformed.is_empty()).then_some(footprint)
        });
        let described = old.map(|it| &it.detail) != new.map(|it| &it.detail);
        let relabelled = described && key.resource == Resource::NAMESPACES;
        if relabelled || old_claims != new_claims {
            self.pools_revision += 1;
        }
        if relabelled {
            self.reselect(&key.namespace);
        }
        if relabelled || described && key.resource == Resource::RESOURCE_QUOTAS {
            self.publish(&key.namespace);
        }
    }

    /// Moves a namespace into the books of the quotas that select it, and out of the others.
    fn reselect(&mut self, name: &Text) {
        let Some(shelf) = self.shelves.get_mut(name) else { return };
        let namespace = shelf.namespace(name).map(|(namespace, _)| namespace.clone());
        for slot in self.quotas.values() {
            let mut book = slot.lock();
            let Some(tally) = book.count.tally() else { continue };
            let selected =
                namespace.as_ref().is_some_and(|namespace| tally.quota().selector.matches(namespace));
            if shelf.link(slot, selected) {
                book.select(name, selected, shelf.objects.iter());
            }
        }
    }

    /// Lets reviews see the present state of a namespace.
    fn publish(&mut self, name: &Text) {
        let Some((shelf, (namespace, version))) =
            self.shelves.get(name).and_then(|it| Some((it, it.namespace(name)?)))
        else {
            self.routes.namespaces.remove(name);
            return;
        };
        let local = |entry: &Entry| {
            if let Detail::LocalQuota(quota) = &entry.detail { Some(quota.clone()) } else { None }
        };
        let route = Route {
            namespace: namespace.clone(),
            version,
            quotas: shelf.quotas.values().cloned().collect(),
            local_quotas: shelf.all(&Resource::RESOURCE_QUOTAS, name).filter_map(local).collect(),
            arrivals: self.routes.namespaces.get(name).map(|old| old.arrivals.clone()).unwrap_or_default(),
            reviews: self.tenants.reviews(shelf.quotas.keys().cloned().collect()),
        };
        self.routes.namespaces.insert(name.clone(), Arc::new(route));
    }
}

impl Shelf {
    pub(crate) fn namespace(&self, name: &str) -> Option<(&Arc<stint_api::Namespace>, Version)> {
        let entry = self.objects.get(&ObjectKey::of_namespace(name))?;
        if let Detail::Namespace(namespace) = &entry.detail { Some((namespace, entry.version)) } else { None }
    }

    fn all<'a>(
        &'a self,
        resource: &'a Resource,
        namespace: &Text,
    ) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let first =
            ObjectKey { resource: resource.clone(), namespace: namespace.clone(), name: Text::default() };
        self.objects.range(first..).take_while(move |entry| entry.key.resource == *resource)
    }

    /// Notes whether `slot` counts this namespace. Returns whether that is a change.
    fn link(&mut self, slot: &Arc<Slot>, selected: bool) -> bool {
        if selected {
            self.quotas.insert(slot.owner.clone(), slot.clone()).is_none()
        } else {
            self.quotas.remove(&slot.owner).is_some()
        }
    }
}
