//! Records that lie in one namespace.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::collections::BTreeSet;

use stint_abi::ObjectKey;
use stint_types::Resource;

use crate::ByKey;

/// Records in the order of their keys, which all have the same namespace. Each resource has a set of its own, so that a
/// search compares nothing but names. The sets are in a list, since most namespaces have too few to fill a map's node.
#[derive(Clone, Debug, Default)]
pub(crate) struct Objects(Vec<(Resource, BTreeSet<ByName>)>);

impl Objects {
    pub(crate) fn get(&self, key: &ObjectKey) -> Option<&ByKey> {
        let ByName(record) = self.set_of(&key.resource)?.get(key.name.as_str())?;
        Some(record)
    }

    /// Puts `new` at `key`, or nothing. Returns what was there.
    pub(crate) fn put(&mut self, key: &ObjectKey, new: Option<&ByKey>) -> Option<ByKey> {
        let Some(new) = new else { return self.take(key) };
        let at = self.find(&key.resource).unwrap_or_else(|at| {
            self.0.insert(at, (key.resource.clone(), BTreeSet::new()));
            at
        });
        let (_, set) = &mut self.0[at];
        set.replace(ByName(new.clone())).map(|ByName(old)| old)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &ByKey> {
        self.0.iter().flat_map(|(_, set)| set).map(|ByName(record)| record)
    }

    pub(crate) fn of(&self, resource: &Resource) -> impl Iterator<Item = &ByKey> + use<'_> {
        self.set_of(resource).into_iter().flatten().map(|ByName(record)| record)
    }

    fn take(&mut self, key: &ObjectKey) -> Option<ByKey> {
        let at = self.find(&key.resource).ok()?;
        let (_, set) = &mut self.0[at];
        let ByName(old) = set.take(key.name.as_str())?;
        if set.is_empty() {
            self.0.remove(at);
        }
        Some(old)
    }

    fn set_of(&self, resource: &Resource) -> Option<&BTreeSet<ByName>> {
        let (_, set) = &self.0[self.find(resource).ok()?];
        Some(set)
    }

    fn find(&self, resource: &Resource) -> Result<usize, usize> {
        self.0.binary_search_by(|(other, _)| other.cmp(resource))
    }
}

/// A record among others of its resource and its namespace.
#[derive(Clone, Debug, PartialEq, Eq)]
struct ByName(ByKey);

impl Borrow<str> for ByName {
    fn borrow(&self) -> &str {
        &self.0.key.name
    }
}

impl PartialOrd for ByName {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for ByName {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.key.name.cmp(&other.0.key.name)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use stint_abi::{Record, Uid, Version};

    use super::*;

    const RESOURCES: [Resource; 3] = [Resource::SERVICES, Resource::PODS, Resource::VOLUME_CLAIMS];

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn they_are_a_map_by_key(steps in prop::collection::vec((0..3_usize, "[a-c]", any::<bool>()), 0..40)) {
            let mut objects = Objects::default();
            let mut model = BTreeMap::new();
            for (version, (resource, name, stores)) in (1..).map(Version).zip(steps) {
                let key = ObjectKey::new(RESOURCES[resource].clone(), "a", &name);
                let new = stores.then(|| ByKey(Record::new(key.clone(), Uid::default(), version).into()));
                let old = if stores { model.insert(key.clone(), version) } else { model.remove(&key) };

                prop_assert_eq!(objects.put(&key, new.as_ref()).map(|it| it.version), old);
                prop_assert_eq!(objects.get(&key).map(|it| it.version), model.get(&key).copied());
                prop_assert_eq!(objects.is_empty(), model.is_empty());
                prop_assert!(objects.iter().map(|it| (&it.key, &it.version)).eq(&model));
                let alike = model.keys().filter(|other| other.resource == key.resource);
                prop_assert!(objects.of(&key.resource).map(|it| &it.key).eq(alike));
            }
        }
    }
}
