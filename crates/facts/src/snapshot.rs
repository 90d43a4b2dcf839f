//! A cluster in memory, with no ledger.

use std::collections::BTreeMap;

use stint_api::{
    Ask, Detail, Facts, Namespace, NodePortRange, ObjectKey, Phase, Policy, PolicyError, Record, Resource,
    Rule, Space, Tenure, Text, Verdict, pool_resource,
};

use crate::{Cursors, PoolReport, Pools, Register, Tally, audit};

/// Stored objects, and the books that follow from them.
///
/// Objects may be stored in any order. One in a namespace that is not stored counts for nothing,
/// and a quota or pool whose spec cannot work is not enforced.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    now: Option<i64>,
    /// By namespace. Cluster-scoped objects are under the empty name.
    objects: BTreeMap<Text, BTreeMap<ObjectKey, Record>>,
    tallies: BTreeMap<Text, Tally>,
    pools: Pools,
    registers: [(Register, Cursors); 3],
}

impl Snapshot {
    /// An empty cluster. `now` is the Unix time; without it a pod stuck in deletion never lapses.
    pub fn new(node_ports: NodePortRange, now: Option<i64>) -> Self {
        Self { now, pools: Pools::new(node_ports), ..Self::default() }
    }

    /// Stores an object, as [`Policy::measure`] gave it, in place of any with the same key.
    pub fn store(&mut self, mut record: Record) {
        if let Some(now) = self.now {
            record.age(now);
        }
        let key = record.key.clone();
        let old = self.objects.entry(key.namespace.clone()).or_default().insert(key.clone(), record);
        self.recount(&key, old);
    }

    /// Deletes an object. Returns whether there was one.
    pub fn remove(&mut self, key: &ObjectKey) -> bool {
        let old = self.objects.get_mut(&key.namespace).and_then(|objects| objects.remove(key));
        let found = old.is_some();
        self.recount(key, old);
        found
    }

    /// The stored object at `key`.
    pub fn get(&self, key: &ObjectKey) -> Option<&Record> {
        self.objects.get(&key.namespace)?.get(key)
    }

    /// The stored Namespace `name`.
    pub fn namespace(&self, name: &str) -> Option<&Namespace> {
        match &self.get(&ObjectKey::of_namespace(name))?.detail {
            Detail::Namespace(namespace) => Some(namespace),
            _ => None,
        }
    }

    /// The usage of each quota, in name order.
    pub fn quotas(&self) -> impl Iterator<Item = &Tally> {
        self.tallies.values()
    }

    /// The pools.
    pub fn pools(&self) -> &Pools {
        &self.pools
    }

    /// The holders and problems of each pool, by space and then by name.
    pub fn pool_reports(&self) -> Vec<PoolReport> {
        let objects = || {
            let records = self.objects.values().flat_map(BTreeMap::values);
            let claiming =
                records.filter(|it| !it.footprint.claims.is_empty() || !it.footprint.malformed.is_empty());
            claiming.map(|record| (&record.key, &record.footprint, self.namespace(&record.key.namespace)))
        };
        Space::ALL.into_iter().flat_map(|space| audit(self.pools.of(space), objects())).collect()
    }

    /// Decides an `AdmissionReview`. The object is not stored: do that after both phases admit it.
    pub fn review(
        &mut self,
        policy: &impl Policy,
        phase: Phase,
        review: &[u8],
    ) -> Result<Verdict, PolicyError> {
        let ask = policy.assess(phase, review)?;
        let verdict = policy.decide(&ask, &self.facts(&ask))?;
        for take in verdict.takes.iter().filter(|_| !ask.dry_run) {
            self.registers[take.space as usize].1.extend(take.cursors.iter().cloned());
        }
        Ok(verdict)
    }

    /// The facts for deciding `ask`.
    pub fn facts(&self, ask: &Ask) -> Facts {
        let mut facts = Facts { now: self.now, node_ports: self.pools.node_ports(), ..Facts::default() };
        let (key, stored) = (&ask.key, self.get(&ask.key));
        for tally in self.quotas().filter(|it| it.has(&key.namespace) && it.quota().counts(&key.resource)) {
            let own = stored.map(|record| tally.quota().charge(&record.footprint.cost)).unwrap_or_default();
            facts.quotas.push(tally.facts(key, &own));
        }
        let first = ObjectKey::new(Resource::RESOURCE_QUOTAS, &key.namespace, "");
        let from_first =
            self.objects.get(&key.namespace).into_iter().flat_map(|objects| objects.range(&first..));
        let local = from_first.take_while(|(key, _)| key.resource == first.resource);
        facts.local_quotas.extend(local.filter_map(|(_, record)| match &record.detail {
            Detail::LocalQuota(quota) => Some(quota.clone()),
            _ => None,
        }));
        for want in &ask.wants {
            let Some(mut pools) = self.pools.facts(ask, want, self.namespace(&key.namespace)) else {
                continue;
            };
            if want.holders {
                let (register, cursors) = &self.registers[want.space as usize];
                self.pools.add_holders(&mut pools, want, register, cursors, &[]);
            }
            facts.pools.push(pools);
        }
        facts
    }

    /// Brings the books in line with the change of the object at `key` from `old`.
    fn recount(&mut self, key: &ObjectKey, old: Option<Record>) {
        let objects = &self.objects;
        let new = objects.get(&key.namespace).and_then(|objects| objects.get(key));
        let [old, footprint] = [old.as_ref(), new].map(|record| record.map(|record| &record.footprint));
        for (space, (register, _)) in Space::ALL.into_iter().zip(&mut self.registers) {
            register.remove(key, old.into_iter().flat_map(|it| it.held(space)), Tenure::Stored);
            register.add(key, footprint.into_iter().flat_map(|it| it.held(space)), Tenure::Stored);
        }
        let rule = match new.map(|record| &record.detail) {
            Some(Detail::Spec(spec)) => spec.rule.clone().ok(),
            _ => None,
        };
        if key.resource == Resource::NAMESPACES {
            self.tallies.values_mut().for_each(|tally| count_namespace(tally, &key.name, objects));
        } else if key.resource == Resource::CLUSTER_QUOTAS {
            self.tallies.remove(&key.name);
            if let Some(Rule::Quota(quota)) = rule {
                let mut tally = Tally::new(quota);
                objects.keys().for_each(|namespace| count_namespace(&mut tally, namespace, objects));
                self.tallies.insert(key.name.clone(), tally);
            }
        } else if let Some(space) = Space::ALL.into_iter().find(|&space| pool_resource(space) == key.resource)
        {
            let pool = if let Some(Rule::Pool(pool)) = rule { Some(pool) } else { None };
            self.pools.set(space, &key.name, pool);
        } else {
            for tally in self.tallies.values_mut() {
                tally.replace(&key.namespace, old.map(|it| &it.cost), footprint.map(|it| &it.cost));
            }
        }
    }
}

/// Counts `name` afresh if the quota selects it, and not at all otherwise.
fn count_namespace(tally: &mut Tally, name: &str, objects: &BTreeMap<Text, BTreeMap<ObjectKey, Record>>) {
    tally.leave(name);
    let Some(objects) = objects.get(name) else { return };
    if let Some(Detail::Namespace(namespace)) =
        objects.get(&ObjectKey::of_namespace(name)).map(|it| &it.detail)
        && tally.quota().selector.matches(namespace)
    {
        tally.join(name);
        objects.values().for_each(|record| tally.replace(name, None, Some(&record.footprint.cost)));
    }
}
