//! One process's books.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use dashmap::DashMap;
use event_listener::Event;
use stint_abi::{Facts, Needs, Note, ObjectKey, Plan, Record, Spec, SpecVersion, Version, Watch};
use stint_types::{Resource, Text};

use crate::book::lock;
use crate::catalog::Catalog;
use crate::env::until;
use crate::lists::Lists;
use crate::positions::{Positions, Watches};
use crate::routes::Routes;
use crate::{Clock, Config, Environment, Moment, Position};

/// One process's books. Any number of replicas can admit at once.
pub struct Replica<E: Environment> {
    env: E,
    pub(crate) config: Arc<Config>,
    pub(crate) catalog: Mutex<Catalog>,
    pub(crate) routes: Arc<Routes>,
    pub(crate) positions: Arc<Positions>,
    /// In nanoseconds on the monotonic clock.
    deciding_until: AtomicU64,
    /// The [`SpecVersion`] that every replica knows.
    common_version: AtomicU32,
    releases: AtomicBool,
    /// By the name of their spec.
    pub(crate) notes: DashMap<Text, Note>,
    /// See [`Environment::newest`].
    pub(crate) newest: Lists,
    /// See [`Environment::list_version`].
    pub(crate) versions: Lists,
    pub(crate) respecced: Event,
    pub(crate) revised: Event,
}

impl<E: Environment> Replica<E> {
    /// A replica that has seen nothing, and [does not decide](Replica::decide_until) yet.
    pub fn new(env: E, config: Config) -> Arc<Self> {
        let routes = Arc::new(Routes::new(config.node_ports));
        let config = Arc::new(config);
        let positions = Arc::<Positions>::default();
        let token = env.clock().random() as u32;
        Arc::new(Self {
            catalog: Mutex::new(Catalog::new(config.clone(), routes.clone(), positions.clone(), token)),
            env,
            config,
            routes,
            positions,
            deciding_until: AtomicU64::new(0),
            common_version: SpecVersion::UNSTATED.0.into(),
            releases: false.into(),
            notes: DashMap::new(),
            newest: Lists::default(),
            versions: Lists::default(),
            respecced: Event::new(),
            revised: Event::new(),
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
    /// or a spec could be called ready that it has not heard of.
    pub fn decide_until(&self, moment: Moment) {
        self.deciding_until.store(moment.as_nanos().try_into().unwrap_or(u64::MAX), Ordering::SeqCst);
        self.positions.moved.notify(usize::MAX);
    }

    /// Whether this replica knows the namespaces and the specs, and may decide.
    pub fn is_deciding(&self) -> bool {
        let now = self.env.now();
        if now.as_nanos() >= self.deciding_until.load(Ordering::SeqCst).into() {
            return false;
        }
        self.positions.read(|watches| {
            let listed = |resource: &Resource| matches!(watches.of(resource).position(), Position::At(_));
            Spec::RESOURCES.iter().chain([&Resource::NAMESPACES]).all(listed)
                && self.stale_basics_in(watches, now).is_none()
        })
    }

    /// Whether the watch of `resource` is no longer [trusted](Replica::trust_until).
    pub fn is_stale(&self, resource: &Resource) -> bool {
        self.positions.is_stale(resource, self.env.now())
    }

    /// A stale watch among those that any decision may rest on, whatever the kind of its object.
    pub fn stale_basics(&self) -> Option<Resource> {
        let now = self.env.now();
        self.positions.read(|watches| self.stale_basics_in(watches, now))
    }

    fn stale_basics_in(&self, watches: &Watches, now: Moment) -> Option<Resource> {
        let is_basic = |resource: &&Resource| {
            Spec::RESOURCES.contains(resource)
                || [Resource::NAMESPACES, Resource::LEDGERS].contains(resource)
                || self.env.context_resources().contains(resource)
        };
        watches.stale(now).find(is_basic).cloned()
    }

    /// Says which version of the specs every replica knows. Until it is told, a replica takes the others to
    /// know [`SpecVersion::UNSTATED`].
    pub fn set_common_version(&self, version: SpecVersion) {
        self.common_version.store(version.0, Ordering::SeqCst);
    }

    /// Says whether a leader would be able to release what waits.
    pub fn set_releases(&self, releases: bool) {
        self.releases.store(releases, Ordering::SeqCst);
    }

    /// Whether a leader would be able to release what waits, as last [set](Replica::set_releases).
    pub fn releases(&self) -> bool {
        self.releases.load(Ordering::SeqCst)
    }

    /// The facts that are the same for every request.
    pub(crate) fn own_facts(&self) -> Facts {
        let common_version = SpecVersion(self.common_version.load(Ordering::SeqCst));
        Facts { common_version: Some(common_version), releases: self.releases(), ..Facts::default() }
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
    pub fn stored(&self, key: &ObjectKey) -> Option<Arc<Record>> {
        lock(&self.catalog).get(key).map(|entry| entry.0.clone())
    }

    /// The watched objects of `resource`.
    pub fn all_stored(&self, resource: &Resource) -> Vec<Arc<Record>> {
        lock(&self.catalog).all(resource).map(|entry| entry.0.clone()).collect()
    }

    /// Returns this replica's grants, so that its exit ties up no room. Gives up at `deadline`.
    pub async fn close(&self, deadline: Moment) {
        let books: Vec<_> = lock(&self.catalog).books.values().cloned().collect();
        for shared in &books {
            shared.lock().close();
        }
        for shared in books {
            let pending =
                || Some(shared.lock()).and_then(|mut book| book.close().then(|| book.changed.listen()));
            while let Some(changed) = pending() {
                if until(&self.env, deadline, changed).await.is_none() {
                    return;
                }
            }
        }
    }

    /// The plans of the specs that can work.
    pub fn plans(&self) -> Vec<Arc<Plan>> {
        lock(&self.catalog).index.plans().cloned().collect()
    }

    /// What those plans need watched, with what `baseline` does.
    pub fn watches(&self, baseline: &Needs) -> BTreeMap<Resource, Watch> {
        Needs::watches(self.plans().iter().map(|plan| &plan.needs).chain([baseline]))
    }

    /// Differs whenever a spec has come, gone or changed.
    pub fn specs_revision(&self) -> u64 {
        lock(&self.catalog).specs_revision
    }

    /// Resolves when a spec next comes, goes or changes.
    pub fn specs_changed(&self) -> impl Future<Output = ()> + Send + use<E> {
        self.respecced.listen()
    }

    /// Resolves when the [revision](stint_index::Index::revision) of the index next goes up.
    pub fn index_revised(&self) -> impl Future<Output = ()> + Send + use<E> {
        self.revised.listen()
    }
}
