//! Passes each change of a watched object on to the books that count it.

mod specs;

use std::collections::BTreeMap;
use std::sync::Arc;

use stint_abi::{ObjectKey, Record, Spec, Uid, Version};
use stint_index::{ByKey, Index, IndexChange, Interner};
use stint_types::{Resource, Text};

use crate::book::{Seen, SharedBook};
use crate::positions::Positions;
use crate::routes::{ReviewCounts, Route, Routes};
use crate::{Config, Ledger, Moment};

pub(crate) struct Catalog {
    config: Arc<Config>,
    routes: Arc<Routes>,
    positions: Arc<Positions>,
    pub(crate) index: Index,
    interner: Interner,
    review_counts: ReviewCounts,
    /// The book of each plan that has accounts, by the plan's name.
    pub(crate) account_books: BTreeMap<Text, Arc<SharedBook>>,
    /// Every book, by the name of its ledger.
    pub(crate) books: BTreeMap<String, Arc<SharedBook>>,
    /// Ledgers that were seen before their owners.
    orphans: BTreeMap<String, Seen>,
    /// Books that have no keeper yet.
    pub(crate) unkept: Vec<Arc<SharedBook>>,
    /// Tells this catalog's books apart in the grants that they take.
    tokens: std::ops::RangeFrom<u64>,
    /// Goes up whenever a report on the pools could differ.
    pub(crate) pools_revision: u64,
    /// Goes up whenever a spec comes, goes or changes.
    pub(crate) specs_revision: u64,
}

impl Catalog {
    pub(crate) fn new(
        config: Arc<Config>,
        routes: Arc<Routes>,
        positions: Arc<Positions>,
        token: u32,
    ) -> Self {
        Self {
            index: Index::new(config.node_ports),
            config,
            routes,
            positions,
            interner: Interner::default(),
            review_counts: ReviewCounts::default(),
            account_books: BTreeMap::new(),
            books: BTreeMap::new(),
            orphans: BTreeMap::new(),
            unkept: Vec::new(),
            tokens: token.into()..,
            pools_revision: 0,
            specs_revision: 0,
        }
    }

    pub(crate) fn get(&self, key: &ObjectKey) -> Option<&ByKey> {
        self.index.get(key)
    }

    /// The stored objects of `resource`.
    pub(crate) fn all<'a>(&'a self, resource: &'a Resource) -> impl Iterator<Item = &'a ByKey> {
        self.index.all(resource)
    }

    /// Stores an object in place of whatever had its key.
    pub(crate) fn store(&mut self, record: Record, now: Moment) -> Arc<Record> {
        self.replace(self.get(&record.key).cloned(), record, now)
    }

    /// [`Catalog::store`], for a caller who has just found `old` under that key.
    pub(crate) fn replace(&mut self, old: Option<ByKey>, mut record: Record, now: Moment) -> Arc<Record> {
        // Nothing is decided on such an object, but the figures go on showing what it took.
        if record.is_unmeasured()
            && let Some(old) = &old
        {
            record.footprint = old.footprint.clone();
        }
        self.interner.intern(&mut record);
        let new = ByKey(record.into());
        if old.as_ref().is_none_or(|old| old.uid != new.uid || old.footprint != new.footprint)
            && let Some(route) = self.routes.namespaces.get(&new.key.namespace)
            && !route.scope.context.is_empty()
        {
            route.arrivals.note(&new.key.resource, now);
        }
        let replaced = old.filter(|old| old.uid != new.uid && old.version < new.version);
        self.put(&new.key, Some(&new), replaced.map(|old| old.uid), now);
        new.0
    }

    /// Notes that the object `uid` is gone, whether or not it is the one that is stored at `key`.
    pub(crate) fn delete(&mut self, key: &ObjectKey, uid: Uid, now: Moment) {
        let other = self.get(key).filter(|stored| stored.uid != uid).cloned();
        self.put(key, other.as_ref(), Some(uid), now);
    }

    /// Drops what is stored at `key`. `deleted` is an object that is known to be gone.
    pub(crate) fn remove(&mut self, key: &ObjectKey, deleted: Option<Uid>, now: Moment) {
        self.put(key, None, deleted, now);
    }

    pub(crate) fn observe_ledger(&mut self, name: &str, seen: Seen, now: Moment) {
        match self.books.get(name) {
            Some(shared) => shared.lock().observe_ledger(seen, now),
            None if seen.ledger.is_some() => drop(self.orphans.insert(name.into(), seen)),
            None => drop(self.orphans.remove(name)),
        }
    }

    /// A book may know of a ledger that the watch never showed, so every book that is left out is told.
    pub(crate) fn ledgers_listed(&mut self, listed: BTreeMap<String, Ledger>, version: Version, now: Moment) {
        self.orphans.clear();
        let missing = self.books.iter().filter(|(name, _)| !listed.contains_key(*name));
        for (_, shared) in missing {
            shared.lock().observe_ledger(Seen { version, ledger: None }, now);
        }
        for (name, ledger) in listed {
            self.observe_ledger(&name, Seen { version: ledger.version, ledger: Some(ledger.into()) }, now);
        }
    }

    /// Puts `new` at `key`, and passes that on to all that depends on it.
    fn put(&mut self, key: &ObjectKey, new: Option<&ByKey>, deleted: Option<Uid>, now: Moment) {
        // Any book could depend on a spec or a namespace, so all wait for one that is not measured.
        let is_spec = Spec::RESOURCES.contains(&key.resource);
        let stops_all = |it: &ByKey| it.is_unmeasured() && (is_spec || key.resource == Resource::NAMESPACES);
        if new.is_some_and(stops_all) {
            self.positions.suspend(&key.resource);
        }
        if !is_spec {
            self.count(key, new, deleted.map(|uid| (uid, now)));
        }

        let (old, change) = self.index.put(key, new);
        match change {
            IndexChange::None => {}
            IndexChange::Context => self.publish(&key.namespace),
            IndexChange::Namespace { was_counted_by } => self.reselect(&key.namespace, &was_counted_by),
            IndexChange::Spec { old_plan, namespaces } => {
                self.respec(key, old_plan.as_deref(), &namespaces, now)
            }
        }
        if is_spec {
            self.note_recorded_ledgers(key);
        }
        let [old_claims, new_claims] =
            [old.as_ref(), new].map(|entry| entry.map(|it| &it.footprint).filter(|it| it.concerns_pools()));
        if old_claims != new_claims {
            self.pools_revision += 1;
        }
        if old.as_ref().is_some_and(stops_all) {
            self.positions.resume(&key.resource);
        }
    }

    /// Shows an object to the books of the pools, and to those that its namespace pays into.
    fn count(&self, key: &ObjectKey, new: Option<&ByKey>, deleted: Option<(Uid, Moment)>) {
        let pools = self.routes.pools.load();
        for shared in self.books_over(&key.namespace).chain(pools.books.iter().flatten()) {
            shared.lock().observe(key, new, deleted);
        }
    }

    /// The books that `namespace` pays into, in the order of their owners.
    fn books_over(&self, namespace: &str) -> impl Iterator<Item = &Arc<SharedBook>> {
        self.index.counted_by(namespace).filter_map(|name| self.account_books.get(name))
    }

    /// Gives a namespace its account in the books that select it, and takes it out of those that did.
    fn reselect(&mut self, name: &Text, was_counted_by: &[Text]) {
        let before = was_counted_by.iter().filter_map(|name| self.account_books.get(name));
        for shared in before.chain(self.books_over(name)) {
            shared.lock().place(name, &self.index);
        }
        self.pools_revision += 1;
        self.publish(name);
    }

    /// Lets reviews see the present state of a namespace.
    fn publish(&mut self, name: &Text) {
        let Some(scope) = self.index.scope(name) else {
            self.routes.namespaces.remove(name);
            return;
        };
        let books: Vec<_> = self.books_over(name).cloned().collect();
        let route = Route {
            scope,
            arrivals: self.routes.namespaces.get(name).map(|old| old.arrivals.clone()).unwrap_or_default(),
            reviews: self.review_counts.reviews(books.iter().map(|shared| shared.owner.clone()).collect()),
            books,
        };
        self.routes.namespaces.insert(name.clone(), Arc::new(route));
    }
}
