//! Every stored object, and which plans apply to it.

mod duties;

use std::collections::BTreeMap;
use std::sync::Arc;

use stint_abi::{Extractor, Memo, Namespace, ObjectKey, Plan, Question, Record, Spec, Version};
use stint_types::{NodePortRange, Resource, Text};

use crate::changes::Changes;
use crate::objects::Objects;
use crate::pending::PendingObjects;
use crate::tags::IndexedTags;
use crate::{ByKey, Pools};

/// Every stored object, and which plans apply to it.
///
/// Objects may come in any order. One in a namespace that is not stored is under no plan.
#[derive(Clone, Debug, Default)]
pub struct Index {
    /// By namespace. Cluster-scoped objects are under the empty name.
    namespaces: BTreeMap<Text, Members>,
    specs: BTreeMap<ObjectKey, StoredSpec>,
    pools: Pools,
    pending: PendingObjects,
    changes: Changes,
    /// Goes up whenever a plan may have come to select other namespaces.
    selection_revision: u64,
}

/// What lies in one namespace.
#[derive(Clone, Debug, Default)]
struct Members {
    objects: Objects,
    /// Those of them that are [context](stint_abi::Detail::Context) for the others.
    context: Objects,
    /// The plans whose accounts it pays into, by name.
    counted_by: BTreeMap<Text, Arc<Plan>>,
    /// The [revision](Index::revision) at which its [background](stint_abi::Background) last changed.
    background_changed: u64,
    tags: IndexedTags,
}

/// One spec.
#[derive(Clone, Debug)]
pub struct StoredSpec {
    /// The last state of it that could be read.
    pub record: Arc<Record>,
    /// The version at which its present generation and plan were first seen.
    pub since: Version,
}

/// What storing or removing an object has changed, beside that object.
#[derive(Debug)]
pub enum IndexChange {
    /// Nothing.
    None,
    /// The [scope](Index::scope) of the object's namespace has other context.
    Context,
    /// A Namespace has come or gone, or has other labels or annotations.
    Namespace {
        /// The plans whose accounts it paid into until now.
        was_counted_by: Vec<Text>,
    },
    /// A spec has come or gone, or has another generation or plan.
    Spec {
        /// The plan that it had.
        old_plan: Option<Arc<Plan>>,
        /// The namespaces that paid into its accounts, or do now.
        namespaces: Vec<Text>,
    },
}

/// What a review in one namespace needs to know, beside the sums.
#[derive(Clone, Debug)]
pub struct Scope {
    /// Its labels and annotations.
    pub namespace: Arc<Namespace>,
    /// The version of the Namespace.
    pub version: Version,
    /// See [`Facts::summaries`](stint_abi::Facts::summaries).
    pub summaries: Vec<Memo>,
    /// See [`Index::extractors`].
    pub extractors: Vec<Arc<Extractor>>,
    /// See [`Facts::context`](stint_abi::Facts::context).
    pub context: Vec<Memo>,
}

impl Index {
    /// No objects, in a cluster with these node ports.
    pub fn new(node_ports: NodePortRange) -> Self {
        Self { pools: Pools::new(node_ports), ..Self::default() }
    }

    /// The object at `key`.
    pub fn get(&self, key: &ObjectKey) -> Option<&ByKey> {
        self.namespaces.get(&key.namespace)?.objects.get(key)
    }

    /// The objects of `resource`.
    pub fn all<'a>(&'a self, resource: &'a Resource) -> impl Iterator<Item = &'a ByKey> {
        self.namespaces.keys().flat_map(move |namespace| self.all_in(resource, namespace))
    }

    /// The objects of `resource` in `namespace`.
    pub fn all_in<'a>(
        &'a self,
        resource: &'a Resource,
        namespace: &str,
    ) -> impl Iterator<Item = &'a ByKey> + use<'a> {
        self.namespaces.get(namespace).into_iter().flat_map(|members| members.objects.of(resource))
    }

    /// All the objects in `namespace`, the Namespace too.
    pub fn objects_in(&self, namespace: &str) -> impl Iterator<Item = &ByKey> + use<'_> {
        self.namespaces.get(namespace).into_iter().flat_map(|members| members.objects.iter())
    }

    /// The objects that have or try to have a pool's value, each with the Namespace that it lies in.
    pub fn claimants(&self) -> impl Iterator<Item = (&ByKey, Option<&Arc<Namespace>>)> {
        let objects = self.namespaces.values().flat_map(|members| members.objects.iter());
        let claiming = objects.filter(|record| record.footprint.concerns_pools());
        claiming.map(|record| (record, self.namespace(&record.key.namespace)))
    }

    /// The labels and annotations of the Namespace `name`.
    pub fn namespace(&self, name: &str) -> Option<&Arc<Namespace>> {
        self.get(&ObjectKey::of_namespace(name))?.namespace()
    }

    /// The names of the stored Namespaces that `selects` accepts.
    pub fn namespaces(&self, selects: impl Fn(&Namespace) -> bool) -> Vec<Text> {
        let is_selected = |name: &&Text| self.namespace(name).is_some_and(|namespace| selects(namespace));
        self.namespaces.keys().filter(is_selected).cloned().collect()
    }

    /// The specs.
    pub fn specs(&self) -> &BTreeMap<ObjectKey, StoredSpec> {
        &self.specs
    }

    /// The plans of those that can work.
    pub fn plans(&self) -> impl Iterator<Item = &Arc<Plan>> {
        self.specs.values().filter_map(|spec| spec.record.plan())
    }

    /// The stocks of those plans.
    pub fn pools(&self) -> &Pools {
        &self.pools
    }

    /// The names of the plans whose accounts `namespace` pays into, in order.
    pub fn counted_by(&self, namespace: &str) -> impl Iterator<Item = &Text> + use<'_> {
        self.namespaces.get(namespace).into_iter().flat_map(|members| members.counted_by.keys())
    }

    /// What those plans need read from its objects, each once.
    pub fn extractors(&self, namespace: &str) -> Vec<Arc<Extractor>> {
        let plans =
            self.namespaces.get(namespace).into_iter().flat_map(|members| members.counted_by.values());
        let mut all = Vec::new();
        for extractor in plans.filter_map(|plan| plan.accounts()).flat_map(|accounts| &accounts.extractors) {
            if !all.contains(extractor) {
                all.push(extractor.clone());
            }
        }
        all
    }

    /// The answer to `question` about a write in `namespace`, if it is one about stored objects.
    pub fn answer(&self, question: &Question, namespace: &str) -> Option<bool> {
        let Question::HasOtherValue { tag, value } = question else { return None };
        Some(self.namespaces.get(namespace).is_some_and(|members| members.tags.has_other_value(tag, value)))
    }

    /// The scope of the namespace `name`, if it is stored.
    pub fn scope(&self, name: &str) -> Option<Scope> {
        let members = self.namespaces.get(name)?;
        let record = members.objects.get(&ObjectKey::of_namespace(name))?;
        Some(Scope {
            namespace: record.namespace()?.clone(),
            version: record.version,
            summaries: members.counted_by.values().map(|plan| plan.summary.clone()).collect(),
            extractors: self.extractors(name),
            context: members.context.iter().filter_map(|record| record.context().cloned()).collect(),
        })
    }

    /// Puts `new` at `key`, or nothing. Returns what was there, and what else has changed.
    pub fn put(&mut self, key: &ObjectKey, new: Option<&ByKey>) -> (Option<ByKey>, IndexChange) {
        let members = self.namespaces.entry(key.namespace.clone()).or_default();
        let old = members.objects.put(key, new);
        members.tags.replace(old.as_deref(), new.map(|new| &**new));
        let old_context = members.context.put(key, new.filter(|new| new.context().is_some()));
        self.pending.replace(old.as_ref(), new);
        self.note_for_duties(&key.namespace, old.as_ref(), new);

        let change = if Spec::RESOURCES.contains(&key.resource) {
            self.respec(key, new)
        } else if old.as_ref().and_then(|old| old.namespace()) != new.and_then(|new| new.namespace()) {
            self.reselect(&key.namespace)
        } else if old_context.as_ref().and_then(|old| old.context()) != new.and_then(|new| new.context()) {
            IndexChange::Context
        } else {
            IndexChange::None
        };
        if matches!(change, IndexChange::Namespace { .. } | IndexChange::Spec { .. }) {
            self.selection_revision += 1;
        }
        if new.is_none() && self.namespaces.get(&key.namespace).is_some_and(|it| it.objects.is_empty()) {
            self.namespaces.remove(&key.namespace);
            self.changes.forget(&key.namespace);
        }
        (old, change)
    }

    /// Finds the plans that count the namespace `name` afresh.
    fn reselect(&mut self, name: &Text) -> IndexChange {
        let mut counted_by = BTreeMap::new();
        if let Some(namespace) = self.namespace(name) {
            for plan in self.plans() {
                if let Some(accounts) =
                    plan.accounts().filter(|accounts| accounts.selector.matches(namespace))
                {
                    counted_by.insert(accounts.name.clone(), plan.clone());
                }
            }
        }
        let members = self.namespaces.entry(name.clone()).or_default();
        let before = std::mem::replace(&mut members.counted_by, counted_by);
        self.changes.note(name);
        IndexChange::Namespace { was_counted_by: before.into_keys().collect() }
    }

    fn respec(&mut self, key: &ObjectKey, new: Option<&ByKey>) -> IndexChange {
        // One that cannot be read for the moment stays as it was.
        if new.is_some_and(|new| new.spec().is_none()) {
            return IndexChange::None;
        }
        let old = self.specs.remove(key);
        if let Some(new) = new {
            let unchanged = old.as_ref().filter(|old| is_same_spec(&old.record, new));
            let since = unchanged.map_or(new.version, |old| old.since);
            self.specs.insert(key.clone(), StoredSpec { record: new.0.clone(), since });
            if unchanged.is_some() {
                return IndexChange::None;
            }
        }

        let old_plan = old.and_then(|old| old.record.plan().cloned());
        let new_plan = new.and_then(|new| new.plan());
        if let Some(stock) = old_plan.as_ref().and_then(|plan| plan.stock()) {
            self.pools.set(stock.space, &stock.name, None);
        }
        if let Some(stock) = new_plan.and_then(|plan| plan.stock()) {
            self.pools.set(stock.space, &stock.name, Some(stock.clone()));
        }
        let has_accounts = old_plan.iter().chain(new_plan).any(|plan| plan.accounts().is_some());
        let namespaces = if has_accounts { self.relink(&key.name, new_plan) } else { Vec::new() };
        IndexChange::Spec { old_plan, namespaces }
    }

    /// Has the namespaces that `plan` selects pay into it, in place of any earlier plan of that name.
    /// Returns them, and those that paid into the earlier one.
    fn relink(&mut self, plan_name: &Text, plan: Option<&Arc<Plan>>) -> Vec<Text> {
        let mut concerned = Vec::new();
        for (name, members) in &mut self.namespaces {
            let namespace = members.objects.get(&ObjectKey::of_namespace(name)).and_then(|it| it.namespace());
            let selecting = plan.filter(|plan| namespace.is_some_and(|it| plan.selector().matches(it)));
            let before = match selecting {
                Some(plan) => members.counted_by.insert(plan_name.clone(), plan.clone()),
                None => members.counted_by.remove(plan_name),
            };
            if selecting.is_some() || before.is_some() {
                concerned.push(name.clone());
            }
        }
        concerned
    }
}

/// A spec can get another plan in the same generation, when the platform changes.
fn is_same_spec(old: &Record, new: &Record) -> bool {
    let generation = |record: &Record| record.spec().map(|spec| spec.generation);
    old.uid == new.uid && generation(old) == generation(new) && old.plan() == new.plan()
}
