//! As much of the cluster as one request needs.

use std::sync::Arc;

use stint_api::{Ask, ObjectKey, Phase, Policy, Quota, Resource, Space, Text, Verdict, Want, pool_resource};
use stint_facts::{Snapshot, Tally};

use super::Error;
use super::query::{Kind, Query};
use super::settings::Rules;
use crate::Chain;

pub(super) struct Cluster {
    books: Snapshot,
    rules_in_cluster: bool,
    /// The kind of the object under review.
    kind: Kind,
    audit: bool,
    /// What has been read already.
    done: Vec<Query>,
    /// Objects that were read live, which no cached copy may replace.
    confirmed: Vec<ObjectKey>,
}

impl Cluster {
    pub(super) fn new(Rules { books, in_cluster }: Rules, kind: Kind, audit: bool) -> Self {
        Self { books, rules_in_cluster: in_cluster, kind, audit, done: Vec::new(), confirmed: Vec::new() }
    }

    /// Runs one phase. A refusal that rests on a cached object stands only once that is read live.
    pub(super) fn review(&mut self, phase: Phase, review: &str) -> Result<Verdict, Error> {
        let ask = Chain.assess(phase, review.as_bytes())?;
        loop {
            self.gather(&ask)?;
            if self.audit {
                self.books.remove(&ask.key);
            }
            let mut facts = self.books.facts(&ask);
            if self.audit {
                // Their usage includes the object, and the API server enforces them.
                facts.local_quotas.clear();
            }
            let verdict = Chain.decide(&ask, &facts)?;
            match verdict.doubts.iter().find(|key| !self.confirmed.contains(key)) {
                Some(key) => self.confirm(key)?,
                None => return Ok(verdict),
            }
        }
    }

    fn gather(&mut self, ask: &Ask) -> Result<(), Error> {
        let mut takes = ask.grows && self.gather_usage(&ask.key)?;
        for want in &ask.wants {
            takes |= self.gather_holders(ask, want)?;
        }
        if takes && ask.phase == Phase::Validate && ask.key.is_namespaced() && !self.audit {
            self.read(Query::all(&Resource::RESOURCE_QUOTAS).within(&ask.key.namespace))?;
        }
        Ok(())
    }

    /// Reads the objects that share a quota with `key`. Returns whether it has a quota.
    fn gather_usage(&mut self, key: &ObjectKey) -> Result<bool, Error> {
        self.read_rules(&Resource::CLUSTER_QUOTAS)?;
        let counts = |tally: &&Tally| tally.quota().counts(&key.resource);
        if self.books.quotas().any(|tally| counts(&tally)) {
            self.read_namespace(key)?;
        }
        let applies = |tally: &&Tally| counts(tally) && tally.has(&key.namespace);
        let quotas: Vec<Arc<Quota>> =
            self.books.quotas().filter(applies).map(Tally::quota).cloned().collect();
        for quota in &quotas {
            self.read(Query::all(&Resource::NAMESPACES).labelled(quota.selector.required_labels()))?;
        }
        let namespaces = self.books.quotas().filter(applies).flat_map(|tally| tally.namespaces().keys());
        for namespace in namespaces.cloned().collect::<Vec<Text>>() {
            self.read(Query::peers(&key.resource, &self.kind).within(&namespace))?;
        }
        Ok(!quotas.is_empty())
    }

    /// Reads the pools of a space, and who holds its values. Returns whether the write may take any.
    fn gather_holders(&mut self, ask: &Ask, want: &Want) -> Result<bool, Error> {
        self.read_rules(&pool_resource(want.space))?;
        if self.books.pools().of(want.space).is_empty() {
            return Ok(false);
        }
        self.read_namespace(&ask.key)?;
        // Only node ports are handed out and held where no pool is concerned.
        let facts = self.books.pools().facts(ask, want, self.books.namespace(&ask.key.namespace));
        let concerned = want.space == Space::Ports || facts.is_some_and(|facts| !facts.pools.is_empty());
        let holders: &[Resource] = match want.space {
            _ if !want.holders || !concerned => &[],
            Space::Ports => &[Resource::SERVICES],
            Space::Uids => &[Resource::NAMESPACES],
            Space::Addresses => &[Resource::SERVICES, Resource::NODES, Resource::ADDRESS_CLAIMS],
        };
        holders.iter().try_for_each(|resource| self.read(Query::all(resource)))?;
        Ok(!holders.is_empty())
    }

    fn read_rules(&mut self, resource: &Resource) -> Result<(), Error> {
        if self.rules_in_cluster { self.read(Query::all(resource)) } else { Ok(()) }
    }

    /// By name, because a list may not show a new namespace yet.
    fn read_namespace(&mut self, key: &ObjectKey) -> Result<(), Error> {
        if !key.is_namespaced() {
            return Ok(());
        }
        self.read(Query::all(&Resource::NAMESPACES).named(&key.namespace, false))
    }

    fn read(&mut self, query: Query) -> Result<(), Error> {
        if self.done.contains(&query) {
            return Ok(());
        }
        for record in query.run()? {
            let newer = self.books.get(&record.key).is_none_or(|known| known.version < record.version);
            if newer && !self.confirmed.contains(&record.key) {
                self.books.store(record);
            }
        }
        self.done.push(query);
        Ok(())
    }

    fn confirm(&mut self, key: &ObjectKey) -> Result<(), Error> {
        let query = Query::all(&key.resource).named(&key.name, true);
        match if key.is_namespaced() { query.within(&key.namespace) } else { query }.run() {
            Ok(records) => records.into_iter().for_each(|record| self.books.store(record)),
            // Without its Namespace, a request would fall under no rule.
            Err(error) if error.is_not_found() && !self.is_home(key) => _ = self.books.remove(key),
            Err(error) => return Err(error),
        }
        self.confirmed.push(key.clone());
        Ok(())
    }

    /// Whether `key` is the Namespace that the object under review lies in.
    fn is_home(&self, key: &ObjectKey) -> bool {
        key.resource == Resource::NAMESPACES
            && self.done.contains(&Query::all(&key.resource).named(&key.name, false))
    }
}
