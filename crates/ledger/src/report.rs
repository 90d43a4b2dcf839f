//! The books as they stand, for status and metrics.

use std::collections::BTreeMap;
use std::sync::Arc;

use stint_abi::{BookPlan, Namespace, Plan, Record, Source, Spec, Stock, Version};
use stint_index::{Pools, StoredSpec, Sums, Totals};
use stint_types::{Resource, Space, Text, Usage};

use crate::book::{Book, BookKind, Obstacle, lock};
use crate::{Environment, LedgerState, Owner, Position, Replica};

/// One spec.
#[derive(Clone, Debug)]
pub struct SpecReport {
    /// The object.
    pub stored: Arc<Record>,
    /// Its spec.
    pub spec: Arc<Spec>,
    /// A replica whose watch has reached this version knows this generation.
    pub since: Version,
    /// The book that enforces it, unless the spec cannot work.
    pub book: Option<BookReport>,
}

/// One book.
#[derive(Clone, Debug)]
pub struct BookReport {
    /// Whose it is.
    pub owner: Owner,
    /// Whether its ledger is in order.
    pub state: LedgerState,
    /// The resources that it reads and that are not being counted.
    pub uncounted: Vec<(Resource, Position)>,
    /// How many holds and offers have not ended.
    pub holds: usize,
    /// Differs whenever its figures may.
    pub revision: u64,
}

/// A copy of the sums in one book.
#[derive(Clone, Debug)]
pub struct Figures {
    /// What stored objects take.
    pub totals: Totals,
    /// What writes in flight take on top of that.
    pub held: Sums,
    /// The same, by source.
    pub by_source: BTreeMap<Source, Usage>,
}

/// The pools, and the objects that have or try to have values of one space.
#[derive(Clone, Debug)]
pub struct Claimants {
    /// See [`Replica::pools_revision`].
    pub revision: u64,
    /// The pools of the space.
    pub stocks: Vec<Arc<Stock>>,
    /// Each object, with the Namespace that it lies in.
    pub objects: Vec<(Arc<Record>, Option<Arc<Namespace>>)>,
}

impl SpecReport {
    /// Its plan, unless the spec cannot work.
    pub fn plan(&self) -> Option<&Arc<Plan>> {
        self.stored.plan()
    }
}

impl<E: Environment> Replica<E> {
    /// Every spec.
    pub fn specs(&self) -> Vec<SpecReport> {
        let catalog = lock(&self.catalog);
        let pools = self.routes.pools.load();
        let report = |StoredSpec { record, since }: &StoredSpec| {
            let stored = record.clone();
            let spec = stored.spec()?.clone();
            let shared = match stored.plan().map(|plan| &plan.book) {
                Some(BookPlan::Accounts(accounts)) => catalog.account_books.get(&accounts.name),
                Some(BookPlan::Values(stock)) => pools.books[stock.space as usize].as_ref(),
                None => None,
            };
            let book = shared.map(|shared| {
                let book = shared.lock();
                let positions = book.resources().into_iter().map(|it| (it.clone(), self.counted(&book, &it)));
                let unmeasured = book.contents.unmeasured.first().map(|key| {
                    let cause = Obstacle::Unmeasured(key.clone()).to_string();
                    (key.resource.clone(), Position::Uncountable(cause.into()))
                });
                let audited =
                    if matches!(shared.owner, Owner::Space(_)) { catalog.pools_revision } else { 0 };
                BookReport {
                    owner: shared.owner.clone(),
                    state: book.state(),
                    uncounted: positions
                        .filter(|(_, position)| !matches!(position, Position::At(_)))
                        .chain(unmeasured)
                        .chain(
                            book.contents.unread.first().map(|key| (key.resource.clone(), Position::Listing)),
                        )
                        .collect(),
                    holds: book.contents.holds().len(),
                    revision: book.revision + audited,
                }
            });
            Some(SpecReport { stored, spec, since: *since, book })
        };
        catalog.index.specs().values().filter_map(report).collect()
    }

    /// The position of `resource` for `book`. One that is too old to decide from counts as none.
    fn counted(&self, book: &Book, resource: &Resource) -> Position {
        let now = self.env().now();
        self.positions.read(|watches| {
            let watch = watches.of(resource);
            match watch.position() {
                Position::At(_) if watch.is_stale(now) || book.has_stale_aside(&watch.aside, now) => {
                    Position::Listing
                }
                position => position,
            }
        })
    }

    /// The sums of the plan `name`, if it has accounts.
    pub fn figures(&self, name: &str) -> Option<Figures> {
        let shared = lock(&self.catalog).account_books.get(name)?.clone();
        let book = shared.lock();
        let BookKind::Accounts { totals, held } = &book.contents.kind else { return None };
        Some(Figures { totals: totals.clone(), held: held.sums.clone(), by_source: held.by_source.clone() })
    }

    /// The pools.
    pub fn pools(&self) -> Pools {
        self.routes.pools.load().pools.clone()
    }

    /// Differs whenever the [claimants](Replica::claimants) of a space may.
    pub fn pools_revision(&self) -> u64 {
        lock(&self.catalog).pools_revision
    }

    /// The claimants of `space`. This looks at every watched object.
    pub fn claimants(&self, space: Space) -> Claimants {
        let catalog = lock(&self.catalog);
        let claimants = catalog.index.claimants().filter(|(record, _)| {
            let footprint = &record.footprint;
            footprint.claims.iter().any(|claim| claim.space == space)
                || footprint.malformed.iter().any(|malformed| malformed.space == space)
        });
        Claimants {
            revision: catalog.pools_revision,
            stocks: catalog.index.pools().of(space).into(),
            objects: claimants.map(|(record, namespace)| (record.0.clone(), namespace.cloned())).collect(),
        }
    }

    /// How many values of `stock` that no stored object has are kept for writes in flight, by source.
    pub fn held_values(&self, stock: &Stock) -> BTreeMap<Source, u32> {
        let shared = self.routes.pools.load().books[stock.space as usize].clone();
        shared.map(|shared| shared.lock().held_values(&stock.values, |_| true)).unwrap_or_default()
    }

    /// The namespaces that `plan` selects.
    pub fn selected(&self, plan: &Plan) -> Vec<Text> {
        let Some(accounts) = plan.accounts() else {
            return self.namespaces(|it| plan.selector().matches(it));
        };
        let shared = lock(&self.catalog).account_books.get(&accounts.name).cloned();
        shared
            .and_then(|it| Some(it.lock().contents.totals()?.namespaces().keys().cloned().collect()))
            .unwrap_or_default()
    }

    /// The highest version among the watched objects of `resource` in `namespace`.
    pub fn newest_stored(&self, resource: &Resource, namespace: &Text) -> Version {
        let catalog = lock(&self.catalog);
        catalog.index.all_in(resource, namespace).map(|object| object.version).max().unwrap_or_default()
    }

    /// The namespaces that `selects` accepts.
    pub fn namespaces(&self, selects: impl Fn(&Namespace) -> bool) -> Vec<Text> {
        let routes = self.routes.namespaces.iter();
        let mut names: Vec<_> =
            routes.filter(|route| selects(&route.scope.namespace)).map(|it| it.key().clone()).collect();
        names.sort_unstable();
        names
    }
}
