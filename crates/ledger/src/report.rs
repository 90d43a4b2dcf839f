//! The books as they stand, for status and metrics.

use std::sync::Arc;

use stint_api::{Pool, Resource, Space, Spec, Tenure, Text, Usage, Version};
use stint_facts::{PoolReport, Pools, Tally, audit};

use crate::book::{Book, Sums};
use crate::slot::lock;
use crate::{Environment, Owner, Position, Replica, Standing, Stored};

/// A quota or a pool.
#[derive(Clone, Debug)]
pub struct SpecReport {
    /// The object.
    pub stored: Arc<Stored>,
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
    pub standing: Standing,
    /// The resources that it reads and that are not being counted.
    pub uncounted: Vec<(Resource, Position)>,
    /// How many holds and offers have not ended.
    pub holds: usize,
    /// Differs whenever its figures may.
    pub revision: u64,
}

/// The figures of one quota.
#[derive(Clone, Debug)]
pub struct QuotaReport {
    /// What stored objects take.
    pub tally: Tally,
    /// What writes in flight take on top of that.
    pub held: Usage,
}

/// The figures of the pools of one space, in name order. With each is how many more of its values
/// are kept for writes in flight.
pub type PoolsReport = Vec<(Arc<PoolReport>, u128)>;

/// The reports on the pools of one space, and the catalog's revision that they are true of.
pub(crate) struct Audit {
    revision: u64,
    reports: Vec<Arc<PoolReport>>,
}

impl<E: Environment> Replica<E> {
    /// Every quota and pool.
    pub fn specs(&self) -> Vec<SpecReport> {
        let (catalog, pools) = (lock(&self.catalog), self.routes.pools.load());
        let report = |(key, since): (_, &Version)| {
            let stored = catalog.get(key)?.0.clone();
            let spec = stored.spec()?.clone();
            let slot = match &spec.rule {
                Ok(stint_api::Rule::Quota(quota)) => catalog.quotas.get(&quota.name),
                Ok(stint_api::Rule::Pool(pool)) => pools.books[pool.space as usize].as_ref(),
                Err(_) => None,
            };
            let book = slot.map(|slot| {
                let book = slot.lock();
                let positions = book.resources().into_iter().map(|it| (it.clone(), self.positions.get(&it)));
                let audited = if matches!(slot.owner, Owner::Pools(_)) { catalog.pools_revision } else { 0 };
                BookReport {
                    owner: slot.owner.clone(),
                    standing: book.standing(),
                    uncounted: positions
                        .filter(|(_, position)| !matches!(position, Position::At(_)))
                        .collect(),
                    holds: book.count.holds().len(),
                    revision: book.revision + audited,
                }
            });
            Some(SpecReport { stored, spec, since: *since, book })
        };
        catalog.specs.iter().filter_map(report).collect()
    }

    /// The figures of the quota `name`.
    pub fn quota_report(&self, name: &str) -> Option<QuotaReport> {
        self.with_quota(name, |tally, held| QuotaReport { tally: tally.clone(), held: held.clone() })
    }

    /// Looks at the figures of the quota `name` without copying them. Reviews wait meanwhile.
    pub fn with_quota<T>(&self, name: &str, look: impl FnOnce(&Tally, &Usage) -> T) -> Option<T> {
        let slot = lock(&self.catalog).quotas.get(name)?.clone();
        let book = slot.lock();
        if let Sums::Quota { tally, held, .. } = &book.count.sums { Some(look(tally, held)) } else { None }
    }

    /// The pools.
    pub fn pools(&self) -> Pools {
        self.routes.pools.load().pools.clone()
    }

    /// The figures of the pools of `space`.
    pub fn pools_report(&self, space: Space) -> PoolsReport {
        let Some(slot) = self.routes.pools.load().books[space as usize].clone() else { return Vec::new() };
        let (reports, book) = (self.audit(space), slot.lock());
        reports.iter().map(|report| (report.clone(), held(&book, &report.pool))).collect()
    }

    /// Looks at every watched object, unless no claim and no pool has changed since the last time.
    fn audit(&self, space: Space) -> Vec<Arc<PoolReport>> {
        let (mut last, catalog) = (lock(&self.audits[space as usize]), lock(&self.catalog));
        let (revision, pools) = (catalog.pools_revision, self.routes.pools.load_full());
        if let Some(last) = last.as_ref().filter(|last| last.revision == revision) {
            return last.reports.clone();
        }
        let mut claiming: Vec<(_, Option<_>)> = Vec::new();
        for (name, shelf) in &catalog.shelves {
            let concerned = shelf.objects.iter().filter(|entry| {
                let mut spaces = entry.footprint.claims.iter().map(|claim| claim.space);
                spaces.any(|it| it == space) || entry.footprint.malformed.iter().any(|it| it.space == space)
            });
            claiming.extend(
                concerned.map(|entry| (entry.clone(), shelf.namespace(name).map(|(it, _)| it.clone()))),
            );
        }
        drop(catalog);
        let objects =
            claiming.iter().map(|(entry, namespace)| (&entry.key, &*entry.footprint, namespace.as_deref()));
        let reports = audit(pools.pools.of(space), objects).into_iter().map(Arc::new).collect();
        last.insert(Audit { revision, reports }).reports.clone()
    }

    /// The namespaces that `selects` accepts.
    pub fn namespaces(&self, selects: impl Fn(&stint_api::Namespace) -> bool) -> Vec<Text> {
        let routes = self.routes.namespaces.iter();
        let mut names: Vec<_> =
            routes.filter(|route| selects(&route.namespace)).map(|it| it.key().clone()).collect();
        names.sort_unstable();
        names
    }
}

/// How many of `pool`'s values only holds and offers have.
fn held(book: &Book, pool: &Pool) -> u128 {
    let Sums::Pools(_, register) = &book.count.sums else { return 0 };
    let claims = book.count.holds().values().flat_map(|tracked| &tracked.hold.claims);
    let spans = claims.map(|claim| claim.span).filter(|&span| pool.values.contains(span));
    let unstored =
        spans.filter(|&span| register.holders(span).all(|holding| holding.tenure != Tenure::Stored));
    unstored.collect::<std::collections::BTreeSet<_>>().len() as u128
}
