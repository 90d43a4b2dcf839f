//! How watches and live reads feed a replica's books.
//!
//! The events of one resource must be passed in the order of its watch, after a
//! [list](Replica::listed). Different resources are independent. A change may be
//! [set aside](Replica::set_aside) in its turn, and counted later.

use std::collections::BTreeMap;
use std::sync::Arc;

use stint_abi::{ObjectKey, Record, Uid, Version};
use stint_types::Resource;

use crate::aside::Aside;
use crate::book::{Seen, lock};
use crate::catalog::Catalog;
use crate::keeper::Keeper;
use crate::{ApiError, Clock, Environment, Ledger, Moment, Position, Replica};

impl<E: Environment> Replica<E> {
    /// Takes in a whole list, in place of all that was known of `resource`.
    pub fn listed(
        self: &Arc<Self>,
        resource: &Resource,
        records: impl IntoIterator<Item = Record>,
        version: Version,
    ) {
        self.update(|catalog, now| {
            let mut missing: BTreeMap<_, _> =
                catalog.all(resource).map(|it| (it.key.clone(), it.clone())).collect();
            for mut record in records {
                let old = missing.remove(&record.key);
                record.age(self.env().clock().unix_time());
                if old.is_none_or(|old| *old != record) {
                    catalog.store(record, now);
                }
            }
            // One that was read live may be younger than the list, and not gone at all.
            for (key, old) in missing {
                catalog.remove(&key, (old.version <= version).then_some(old.uid), now);
            }
            self.positions.change_aside(resource, |aside| *aside = Aside::default());
            self.positions.set(resource, Position::At(version));
            // Only now can a keeper tell that a mark is out of reach.
            for shared in catalog.books.values() {
                shared.lock().work.notify(1);
            }
        });
    }

    /// Takes in an object that was added or changed. Returns the newest state of it that is known.
    pub fn observe(self: &Arc<Self>, record: Record) -> Arc<Record> {
        self.update(|catalog, now| {
            let version = record.version;
            let stored = self.store_if_newer(catalog, record, now);
            self.positions.pass_counted(&stored.key, version);
            stored
        })
    }

    /// Takes in that a namespaced object was added or changed at `version`, without what it costs.
    ///
    /// Until it is [counted](Replica::observe_aside), a book that it pays into waits if it has a mark of
    /// `version` or more, and from `stale_at` on whatever its marks. A space's book keeps its holds instead.
    pub fn set_aside(&self, key: &ObjectKey, version: Version, stale_at: Moment) {
        self.positions.change_aside(&key.resource, |aside| aside.add(key, version, stale_at));
        self.positions.advance(&key.resource, version);
    }

    /// Whether a change of the object at `key` is still set aside.
    pub fn is_set_aside(&self, key: &ObjectKey) -> bool {
        self.awaits(key, Version(u64::MAX))
    }

    /// Takes in a state of an object that was set aside, unless the watch has overtaken it. Any later
    /// change that is set aside gets until `stale_at`. Returns the newest state that is known.
    pub fn observe_aside(self: &Arc<Self>, record: Record, stale_at: Moment) -> Option<Arc<Record>> {
        self.update(|catalog, now| {
            self.awaits(&record.key, record.version).then(|| self.store_aside(catalog, record, stale_at, now))
        })
    }

    /// Takes in that an object was deleted at `version`.
    pub fn observe_deletion(self: &Arc<Self>, key: &ObjectKey, uid: Uid, version: Version) {
        self.update(|catalog, now| {
            catalog.delete(key, uid, now);
            self.positions.pass_counted(key, version);
        });
    }

    /// Takes in a bookmark.
    pub fn advance(&self, resource: &Resource, version: Version) {
        self.positions.advance(resource, version);
    }

    /// Lets this replica decide from its watch of `resource` until `moment`, and no longer. A watch
    /// for which this is never called is always trusted.
    pub fn trust_until(&self, resource: &Resource, moment: Moment) {
        self.positions.set_stale_at(resource, Some(moment));
    }

    /// Takes in all the ledgers that there were at `version`, by name.
    pub fn ledgers_listed(&self, ledgers: BTreeMap<String, Ledger>, version: Version) {
        lock(&self.catalog).ledgers_listed(ledgers, version, self.env().now());
    }

    /// Takes in a state of the ledger `name`, or with `None` that it was deleted at `version`.
    pub fn observe_ledger(&self, name: &str, version: Version, ledger: Option<Ledger>) {
        lock(&self.catalog).observe_ledger(
            name,
            Seen { version, ledger: ledger.map(Arc::new) },
            self.env().now(),
        );
    }

    /// Drops all that is known of `resource`: it is no longer watched, or cannot be, for `cause`.
    pub fn forget(self: &Arc<Self>, resource: &Resource, cause: Option<&str>) {
        self.update(|catalog, now| {
            self.positions
                .set(resource, cause.map_or(Position::Listing, |cause| Position::Uncountable(cause.into())));
            self.positions.set_stale_at(resource, None);
            self.positions.change_aside(resource, |aside| *aside = Aside::default());
            let keys: Vec<_> = catalog.all(resource).map(|entry| entry.key.clone()).collect();
            for key in &keys {
                catalog.remove(key, None, now);
            }
        });
    }

    /// Applies an object's [lapse](Record::lapse), if its time has come.
    pub fn age(self: &Arc<Self>, key: &ObjectKey) {
        self.update(|catalog, now| {
            let Some(stored) = catalog.get(key).filter(|it| it.lapse.is_some()) else { return };
            let mut record = Record::clone(stored);
            record.age(self.env().clock().unix_time());
            // Storing it unchanged would wake the duty that has asked, which would ask again.
            if record.lapse.is_none() {
                catalog.store(record, now);
            }
        });
    }

    /// Reads an object live, ahead of the watch.
    pub async fn refresh(self: &Arc<Self>, key: &ObjectKey) -> Result<(), ApiError> {
        let before = self.stored(key).map(|stored| stored.uid);
        let live = self.env().get(key, &self.measure_context(&key.resource, &key.namespace)).await?;
        self.update(|catalog, now| match (live, before) {
            (Some(record), _) if self.awaits(key, record.version) => {
                self.store_aside(catalog, record, now, now);
            }
            (Some(record), _) => {
                // The watch has yet to show this version, so it will also show whatever follows it.
                let ahead =
                    matches!(self.positions.get(&key.resource), Position::At(at) if record.version > at);
                if ahead || catalog.get(key).is_some_and(|known| known.is_unmeasured()) {
                    self.store_if_newer(catalog, record, now);
                }
            }
            (None, Some(uid)) => catalog.delete(key, uid, now),
            (None, None) => {}
        });
        Ok(())
    }

    /// Takes in an object that was [unread](Replica::unread), and has been read live and measured again.
    pub fn measured_again(self: &Arc<Self>, mut record: Record) {
        self.update(|catalog, now| {
            if catalog.get(&record.key).is_some_and(|known| known.version <= record.version) {
                record.age(self.env().clock().unix_time());
                catalog.store(record, now);
            }
        });
        self.positions.moved.notify(usize::MAX);
    }

    fn awaits(&self, key: &ObjectKey, version: Version) -> bool {
        self.positions.read(|watches| watches.of(&key.resource).aside.awaits(key, version))
    }

    fn store_aside(
        &self,
        catalog: &mut Catalog,
        record: Record,
        stale_at: Moment,
        now: Moment,
    ) -> Arc<Record> {
        let stored = self.store_if_newer(catalog, record, now);
        let Record { key, version, .. } = &*stored;
        self.positions.change_aside(&key.resource, |aside| aside.counted(key, *version, stale_at));
        self.positions.moved.notify(usize::MAX);
        stored
    }

    fn store_if_newer(&self, catalog: &mut Catalog, mut record: Record, now: Moment) -> Arc<Record> {
        let age = |record: &Record| (record.version, !record.is_unmeasured());
        match catalog.get(&record.key).cloned() {
            Some(known) if age(&known) >= age(&record) => known.0,
            old => {
                record.age(self.env().clock().unix_time());
                catalog.replace(old, record, now)
            }
        }
    }

    fn update<T>(self: &Arc<Self>, change: impl FnOnce(&mut Catalog, Moment) -> T) -> T {
        let mut catalog = lock(&self.catalog);
        let specs = catalog.specs_revision;
        let revision = catalog.index.revision();
        let result = change(&mut catalog, self.env().now());
        for book in catalog.unkept.drain(..) {
            self.env().clock().spawn(Keeper { replica: self.clone(), book }.run());
        }
        if catalog.specs_revision != specs {
            self.respecced.notify(usize::MAX);
        }
        if catalog.index.revision() != revision {
            self.revised.notify(usize::MAX);
        }
        result
    }
}
