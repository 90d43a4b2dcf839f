//! The cluster's pools, and the facts that a decision needs about them.

use std::collections::BTreeMap;
use std::sync::Arc;

use stint_api::{
    Ask, Candidate, Enforcement, GROUP_RANGES, Namespace, NodePortRange, Pool, PoolFacts, Source, Space,
    Span, Text, UID_RANGE, Vacancies, Want,
};
use stint_pool::{Family, Ranges};

use crate::Register;

/// The last value that was allocated from each source of a space.
pub type Cursors = BTreeMap<Text, Span>;

/// Bounds the facts when a block that was never checked overlaps a whole pool.
const MAX_HOLDERS_OF_A_VALUE: usize = 1024;

/// Every pool.
#[derive(Clone, Debug, Default)]
pub struct Pools {
    /// By space, then in name order.
    pools: [Vec<Arc<Pool>>; 3],
    node_ports: NodePortRange,
}

impl Pools {
    /// No pools, in a cluster with these node ports.
    pub fn new(node_ports: NodePortRange) -> Self {
        Self { pools: Default::default(), node_ports }
    }

    /// The cluster's node ports.
    pub fn node_ports(&self) -> NodePortRange {
        self.node_ports
    }

    /// The pools of `space`, in name order.
    pub fn of(&self, space: Space) -> &[Arc<Pool>] {
        &self.pools[space as usize]
    }

    /// Adds, replaces or removes the pool `name`.
    pub fn set(&mut self, space: Space, name: &str, pool: Option<Arc<Pool>>) {
        let pools = &mut self.pools[space as usize];
        pools.retain(|other| other.name != name);
        if let Some(pool) = pool {
            pools.insert(pools.partition_point(|other| other.name < pool.name), pool);
        }
    }

    /// The pools that bear on `want`, without holders. `namespace` is the one that the object lies
    /// in. Returns `None` if the space has no pool.
    pub fn facts(&self, ask: &Ask, want: &Want, namespace: Option<&Namespace>) -> Option<PoolFacts> {
        let all = Some(self.of(want.space)).filter(|all| !all.is_empty())?;
        let (namespace, before) = match &ask.namespace {
            Some((new, old)) => (Some(new), old.as_ref()),
            None => (namespace, None),
        };
        let candidate = |pool: &Arc<Pool>| {
            let matches =
                |namespace: Option<&Namespace>| namespace.is_some_and(|it| pool.selector.matches(it));
            let (selects, selected) = (matches(namespace), matches(before));
            let owns =
                want.values.iter().any(|&span| pool.values.overlaps(span) || pool.host_ports.overlaps(span));
            let named = matches!(&want.source, Source::Named(name, _) if *name == pool.name);
            (selects || selected || owns || named).then(|| Candidate {
                pool: pool.clone(),
                selects,
                selected,
            })
        };
        let denies = all.iter().any(|pool| pool.enforcement == Enforcement::Deny);
        let annotation = |key| namespace.filter(|_| want.space == Space::Uids)?.annotations.get(key).cloned();
        Some(PoolFacts {
            space: want.space,
            pools: all.iter().filter_map(candidate).collect(),
            enforcement: if denies { Enforcement::Deny } else { Enforcement::Warn },
            holdings: Vec::new(),
            offered: Vec::new(),
            vacancies: Vec::new(),
            blocks: [annotation(UID_RANGE), annotation(GROUP_RANGES)],
        })
    }

    /// Adds to `facts` the holders and the free values that `want` asks for. `offered` are values
    /// that were given to an earlier attempt at the same write.
    pub fn add_holders(
        &self,
        facts: &mut PoolFacts,
        want: &Want,
        register: &Register,
        cursors: &Cursors,
        offered: &[Span],
    ) {
        for &span in &want.values {
            facts.holdings.extend(register.holders(span).take(MAX_HOLDERS_OF_A_VALUE).cloned());
        }
        if want.vacancies == 0 {
            return;
        }
        let mut missing = want.vacancies as usize;
        for (cursor, ranges, block) in self.sources(facts, &want.source) {
            facts
                .offered
                .extend(offered.iter().filter(|span| ranges.contains(**span) && span.count() == block));
            let from = cursors.get(&cursor).map_or(0, |last| last.last().wrapping_add(1));
            let free: Vec<_> = register.taken().vacancies(&ranges, block, from).take(missing).collect();
            missing -= free.len();
            facts.vacancies.push(Vacancies { cursor, free });
        }
    }

    /// Where free values come from, in order: a cursor's name, the values, and the size of a block.
    fn sources(&self, facts: &PoolFacts, source: &Source) -> Vec<(Text, Ranges, u128)> {
        let selected =
            facts.pools.iter().filter(|it| it.selects && !it.pool.values.is_empty()).map(|it| &it.pool);
        let mut sources = Vec::new();
        match source {
            Source::Named(name, wanted) => {
                for pool in selected.filter(|pool| pool.name == *name) {
                    let families = [Family::V4, Family::V6].into_iter();
                    for family in families.filter(|family| wanted.is_none_or(|wanted| wanted == *family)) {
                        sources.push((format!("{name}/{family}").into(), family.of(&pool.values), 1));
                    }
                }
            }
            Source::Selected => {
                sources.extend(selected.map(|pool| (pool.name.clone(), pool.values.clone(), pool.block)));
                if sources.is_empty() && facts.space == Space::Ports {
                    for (band, name) in self.node_ports.bands().zip(["/dynamic", "/static"]) {
                        let mut unpooled = Ranges::from_iter([band]);
                        let pooled = self.of(Space::Ports).iter().flat_map(|pool| pool.values.iter());
                        pooled.for_each(|span| unpooled.remove(span));
                        sources.push((name.into(), unpooled, 1));
                    }
                }
            }
        }
        sources
    }
}
