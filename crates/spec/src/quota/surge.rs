//! A ClusterQuota's `surge`: checking it, and working out how much a rollout needs.

use stint_abi::Violation;
use stint_k8s::ResourceList;
use stint_types::{Cost, Key, Quantity, Resource};

use super::counted::Counted;
use crate::{Quota, QuotaFacts, Tenure};

impl Quota {
    /// How far a rollout may pass each bound on the key `id`, if at all.
    pub fn surge(&self, id: &Key) -> Option<Quantity> {
        self.keys.iter().find(|key| key.id == *id)?.surge
    }

    /// Whether any key has a `surge`.
    pub fn has_surge(&self) -> bool {
        self.keys.iter().any(|key| key.surge.is_some())
    }

    /// Gives each key its entry of `surge`. The quota must have all its keys by now.
    pub(super) fn allow_surge(
        &mut self,
        surge: ResourceList,
        counted: &Counted,
        faults: &mut Vec<Violation>,
    ) {
        let mut seen = Vec::new();
        for (name, amount) in surge {
            let cause = match counted.limited_key(&name, amount) {
                Ok(None) => continue,
                Err(cause) => cause,
                Ok(Some(new)) if new.resource != Resource::PODS => "only what pods cost can surge".into(),
                Ok(Some(new)) if seen.contains(&new.id) => {
                    format!("{} is given twice, in two spellings", new.id)
                }
                Ok(Some(new)) if self.keys.iter().all(|key| key.id != new.id) => {
                    "the quota has no limit or cap on this key, so there is nothing to pass".into()
                }
                Ok(Some(new)) if self.lendable(&new).is_positive() => {
                    "a share lends this key, and would take the surge in place of its floor".into()
                }
                Ok(Some(new)) => {
                    for key in self.keys.iter_mut().filter(|key| key.id == new.id) {
                        key.surge = new.hard.filter(|surge| surge.is_positive());
                    }
                    seen.push(new.id);
                    continue;
                }
            };
            faults.push(Violation::new(format!("spec.surge[{name:.320}]"), cause));
        }
    }
}

impl QuotaFacts {
    /// The `surge` with which so many more `pods` of this `cost` would fit, as it is written in a spec. It has only
    /// the keys that must be added or raised, and is `None` if there are none or no surge would help.
    pub fn surge_for(&self, cost: &Cost, pods: u32) -> Option<String> {
        let mut entries = Vec::new();
        for (at, balance) in self.balances.iter().enumerate() {
            let key = &balance.key;
            // A quota may limit one amount in two spellings, and its surge has only one of them.
            if self.balances[..at].iter().any(|earlier| earlier.key.id == key.id) {
                continue;
            }
            let same = self.balances.iter().filter(|other| other.key.id == key.id);
            let Some(free) = same.filter_map(|it| it.room(|sum| sum.limit - sum.taken())).min() else {
                continue;
            };
            let needs = key.charge(cost).times(pods);
            if needs.is_positive() && needs - free > key.surge.unwrap_or_default() {
                // A key that is lent can have none.
                if balance.tenure != Tenure::Unlent {
                    return None;
                }
                entries.push(format!("{}: {}", key.name, needs - free));
            }
        }
        (!entries.is_empty()).then(|| format!("surge: {{{}}}", entries.join(", ")))
    }
}
