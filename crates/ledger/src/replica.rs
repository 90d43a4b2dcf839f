//! One process's books, and how the watches feed them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use event_listener::Event;
use stint_api::{ObjectKey, Record, Resource, Spec, Uid, Version};

use crate::catalog::{Catalog, Entry, Routes};
use crate::env::until;
use crate::keeper::Keeper;
use crate::positions::Positions;
use crate::report::Audit;
use crate::slot::lock;
use crate::{ApiError, Config, Environment, Ledger, Moment, Position, Stored};

/// One process's books. Any number of replicas can admit at once.
///
/// The events of one resource must be passed in the order of its watch, after a
/// [list](Replica::listed). Different resources are independent.
pub struct Replica<E: Environment> {
    env: E,
    pub(crate) config: Arc<Config>,
    pub(crate) catalog: Mutex<Catalog>,
    pub(crate) routes: Arc<Routes>,
    pub(crate) positions: Positions,
    /// In nanoseconds on the monotonic clock.
    deciding_until: AtomicU64,
    /// When each resource's last live list began, and its newest object.
    listings: futures::lock::Mutex<BTreeMap<Resource, (Moment, Version)>>,
    pub(crate) respecced: Event,
    pub(crate) audits: [Mutex<Option<Audit>>; 3],
}

impl<E: Environment> Replica<E> {
    /// A replica that has seen nothing, and [does not decide](Replica::decide_until) yet.
    pub fn new(env: E, config: Config) -> Arc<Self> {
        let (routes, config) = (Arc::new(Routes::new(config.node_ports)), Arc::new(config));
        Arc::new(Self {
            catalog: Mutex::new(Catalog::new(config.clone(), routes.clone(), env.random() as u32)),
            env,
            config,
            routes,
            positions: Positions::default(),
            deciding_until: AtomicU64::new(0),
            listings: Default::default(),
            respecced: Event::new(),
            audits: Default::default(),
        })
    }

    /// The environment.
    pub fn env(&self) -> &E {
        &self.env
    }

    /// The settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Lets this replica decide until `moment`. The others must count it as alive for that long,
    /// or a quota could be called ready that it has not heard of.
    pub fn decide_until(&self, moment: Moment) {
        self.deciding_until.store(moment.as_nanos().try_into().unwrap_or(u64::MAX), Ordering::SeqCst);
        self.positions.moved.notify(usize::MAX);
    }

    /// Whether this replica knows the namespaces, quotas and pools, and may decide.
    pub fn is_deciding(&self) -> bool {
        let listed = |resource: &Resource| matches!(self.positions.get(resource), Position::At(_));
        self.env.now().as_nanos() < self.deciding_until.load(Ordering::SeqCst).into()
            && Spec::RESOURCES.iter().chain([&Resource::NAMESPACES]).all(listed)
    }

    /// How far the watch of `resource` has come.
    pub fn position(&self, resource: &Resource) -> Position {
        self.positions.get(resource)
    }

    /// Waits until the watch of `resource` has reached `version`.
    pub async fn reach(&self, resource: &Resource, version: Version) {
        loop {
            let moved = self.positions.moved.listen();
            if matches!(self.positions.get(resource), Position::At(at) if at >= version) {
                return;
            }
            moved.await;
        }
    }

    /// The watched object at `key`.
    pub fn stored(&self, key: &ObjectKey) -> Option<Arc<Stored>> {
        lock(&self.catalog).get(key).map(|entry| entry.0.clone())
    }

    /// The watched objects of `resource`.
    pub fn all_stored(&self, resource: &Resource) -> Vec<Arc<Stored>> {
        lock(&self.catalog).all(resource).map(|entry| entry.0.clone()).collect()
    }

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
                if old.is_none_or(|old| (old.uid, old.version) != (record.uid, record.version)) {
                    record.age(self.env.unix_time());
                    catalog.store(record, now);
                }
            }
            // One that was read live may be younger than the list, and not gone at all.
            for (key, old) in missing {
                catalog.remove(&key, (old.version <= version).then_some(old.uid), now);
            }
            self.positions.set(resource, Position::At(version));
            // Only now can a keeper tell that a mark is out of reach.
            catalog.books.values().for_each(|slot| _ = slot.lock().work.notify(1));
        });
    }

    /// Takes in an object that was added or changed. Returns the newest state of it that is known.
    pub fn observe(self: &Arc<Self>, record: Record) -> Arc<Stored> {
        self.update(|catalog, now| {
            let (resource, version) = (record.key.resource.clone(), record.version);
            let stored = self.store_if_newer(catalog, record, now);
            self.positions.advance(&resource, version);
            stored.0
        })
    }

    /// Takes in that an object was deleted at `version`.
    pub fn observe_deletion(self: &Arc<Self>, key: &ObjectKey, uid: Uid, version: Version) {
        self.update(|catalog, now| {
            catalog.delete(key, uid, now);
            self.positions.advance(&key.resource, version);
        });
    }

    /// Takes in a bookmark.
    pub fn advance(&self, resource: &Resource, version: Version) {
        self.positions.advance(resource, version);
    }

    /// Takes in a state of the ledger `name`, or with `None` that it was deleted at `version`.
    pub fn observe_ledger(&self, name: &str, version: Version, ledger: Option<Ledger>) {
        lock(&self.catalog).sight_ledger(name, (version, ledger.map(Arc::new)), self.env.now());
    }

    /// Drops all that is known of `resource`: it is no longer watched, or cannot be, for `cause`.
    pub fn forget(self: &Arc<Self>, resource: &Resource, cause: Option<&str>) {
        self.update(|catalog, now| {
            self.positions
                .set(resource, cause.map_or(Position::Listing, |cause| Position::Uncountable(cause.into())));
            let keys: Vec<_> = catalog.all(resource).map(|entry| entry.key.clone()).collect();
            keys.iter().for_each(|key| catalog.remove(key, None, now));
        });
    }

    /// Stops charging a pod whose time to [lapse](Record::lapses_at) has passed. No event marks it.
    pub fn age(self: &Arc<Self>, key: &ObjectKey) {
        self.update(|catalog, now| {
            if let Some(mut record) =
                catalog.get(key).filter(|it| it.lapses_at.is_some()).map(|it| it.to_record())
            {
                record.age(self.env.unix_time());
                catalog.store(record, now);
            }
        });
    }

    /// Reads an object live, ahead of the watch.
    pub async fn refresh(self: &Arc<Self>, key: &ObjectKey) -> Result<(), ApiError> {
        let before = self.stored(key).map(|stored| stored.uid);
        let live = self.env.get(key).await?;
        self.update(|catalog, now| match (live, self.positions.get(&key.resource), before) {
            // The watch has yet to show this version, so it will also show whatever follows it.
            (Some(record), Position::At(at), _) if record.version > at => {
                self.store_if_newer(catalog, record, now);
            }
            (None, _, Some(uid)) => catalog.delete(key, uid, now),
            _ => {}
        });
        Ok(())
    }

    /// The newest object in a live list of `resource` that began no earlier than `after`. A dead
    /// replica leaves grants in many books at once, and they share one list.
    pub(crate) async fn newest(&self, resource: &Resource, after: Moment) -> Result<Version, ApiError> {
        let mut listings = self.listings.lock().await;
        if let Some((_, newest)) = listings.get(resource).filter(|(began, _)| *began >= after) {
            return Ok(*newest);
        }
        let began = self.env.now();
        let newest = self.env.newest(resource).await?;
        listings.insert(resource.clone(), (began, newest));
        Ok(newest)
    }

    /// Returns this replica's grants, so that its exit ties up no room. Gives up at `deadline`.
    pub async fn close(&self, deadline: Moment) {
        let slots: Vec<_> = lock(&self.catalog).books.values().cloned().collect();
        slots.iter().for_each(|slot| _ = slot.lock().close());
        for slot in slots {
            let pending =
                || Some(slot.lock()).and_then(|mut book| book.close().then(|| book.changed.listen()));
            while let Some(changed) = pending() {
                if until(&self.env, deadline, changed).await.is_none() {
                    return;
                }
            }
        }
    }

    /// The resources that the quotas and pools need watched, beside namespaces, their own kinds
    /// and the ledgers.
    pub fn watched(&self) -> BTreeSet<Resource> {
        let catalog = lock(&self.catalog);
        let mut resources: BTreeSet<_> =
            catalog.books.values().flat_map(|slot| slot.lock().resources()).collect();
        if !catalog.books.is_empty() {
            resources.insert(Resource::RESOURCE_QUOTAS);
        }
        // Only to report the pods that break the rules.
        let pools = self.routes.pools.load();
        if pools.pools.of(stint_api::Space::Ports).iter().any(|pool| !pool.host_ports.is_empty()) {
            resources.insert(Resource::PODS);
        }
        resources.remove(&Resource::NAMESPACES);
        resources
    }

    /// Resolves when a quota or a pool next comes, goes or changes its spec.
    pub fn specs_changed(&self) -> impl Future<Output = ()> + Send + use<E> {
        self.respecced.listen()
    }

    fn store_if_newer(&self, catalog: &mut Catalog, mut record: Record, now: Moment) -> Entry {
        if let Some(known) = catalog.get(&record.key).filter(|known| known.version >= record.version) {
            return known.clone();
        }
        record.age(self.env.unix_time());
        catalog.store(record, now)
    }

    fn update<T>(self: &Arc<Self>, change: impl FnOnce(&mut Catalog, Moment) -> T) -> T {
        let mut catalog = lock(&self.catalog);
        let specs = catalog.specs_revision;
        let result = change(&mut catalog, self.env.now());
        for slot in catalog.unkept.drain(..) {
            self.env.spawn(Keeper { replica: self.clone(), slot }.run());
        }
        if catalog.specs_revision != specs {
            self.respecced.notify(usize::MAX);
        }
        result
    }
}
