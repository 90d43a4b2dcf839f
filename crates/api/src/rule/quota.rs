//! A checked ClusterQuota.

use serde::{Deserialize, Serialize};
use stint_usage::Scopes;

use crate::spec::ClusterQuotaSpec;
use crate::{Cost, Enforcement, Key, Pairs, Quantity, Resource, Selector, Text, Usage, Violation};

/// Limits over all the namespaces of a tenant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quota {
    /// The object's name.
    pub name: Text,
    /// The tenant.
    pub selector: Selector,
    /// What happens past a limit.
    pub enforcement: Enforcement,
    /// Which objects count.
    pub scopes: Scopes,
    /// In the order of their names.
    pub limits: Vec<Limit>,
}

/// One entry of `hard`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limit {
    /// The name as the quota spells it.
    pub name: Text,
    /// The amount that is limited.
    pub key: Key,
    /// The objects that take it.
    pub resource: Resource,
    /// The most that may be taken.
    pub hard: Quantity,
}

impl Quota {
    pub(crate) fn new(name: &str, spec: ClusterQuotaSpec, faults: &mut Vec<Violation>) -> Self {
        let selector = Selector::new(spec.namespace_selector, spec.namespace_annotations, faults);
        let scopes = Scopes::new(&spec.scopes, &spec.scope_selector).unwrap_or_else(|error| {
            let in_list = Scopes::new(&spec.scopes, &Default::default()).is_err();
            faults.push(Violation::new(if in_list { "spec.scopes" } else { "spec.scopeSelector" }, error));
            Scopes::default()
        });
        let mut limits = Vec::new();
        for (name, hard) in spec.hard {
            match Limit::new(&name, hard, &scopes) {
                Ok(limit) => limits.push(limit),
                Err(cause) => faults.push(Violation::new(format!("spec.hard[{name:.320}]"), cause)),
            }
        }
        Self { name: name.into(), selector, enforcement: spec.enforcement, scopes, limits }
    }

    /// The limits on objects of `resource`.
    pub fn limits_on<'a>(&'a self, resource: &'a Resource) -> impl Iterator<Item = &'a Limit> {
        self.limits.iter().filter(move |limit| limit.resource == *resource)
    }

    /// Whether objects of `resource` are limited.
    pub fn counts(&self, resource: &Resource) -> bool {
        self.limits_on(resource).next().is_some()
    }

    /// The part of `cost` that this quota counts.
    pub fn charge(&self, cost: &Cost) -> Usage {
        if !self.scopes.matches(&cost.traits) {
            return Usage::default();
        }
        let limited = cost.usage.iter().filter(|(key, _)| self.limits.iter().any(|limit| limit.key == **key));
        limited.map(|(key, amount)| (key.clone(), amount)).collect()
    }

    /// `hard`, as the quota spells it.
    pub fn hard(&self) -> Pairs<Quantity> {
        self.limits.iter().map(|limit| (limit.name.clone(), limit.hard)).collect()
    }

    /// `usage` under every name of `hard`, zeros included.
    pub fn spell(&self, usage: &Usage) -> Pairs<Quantity> {
        self.limits.iter().map(|limit| (limit.name.clone(), usage.get(&limit.key))).collect()
    }
}

impl Limit {
    fn new(name: &str, hard: Quantity, scopes: &Scopes) -> Result<Self, String> {
        let (key, resource) = Key::parse(name).map_err(|error| error.to_string())?;
        scopes.check_key(name).map_err(|error| error.to_string())?;
        if hard.is_negative() {
            Err(format!("{hard} is negative"))
        } else if hard >= Quantity::SUMMABLE {
            Err(format!("must be below {}", Quantity::SUMMABLE))
        } else if key.is_count() && !hard.is_whole() {
            Err(format!("{hard} is not a whole number"))
        } else {
            Ok(Self { name: name.into(), key, resource, hard: hard.round_up_to_milli() })
        }
    }
}
