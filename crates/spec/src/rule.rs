//! Quotas and pools whose specs have been checked.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stint_abi::{BookPlan, Enforcement, Plan, PolicyError, Selector, Violation, pool_resource};
use stint_json::from_json;
use stint_types::{Resource, Text};

use crate::{Membership, Pool, Quota};

/// A quota or a pool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rule {
    /// A ClusterQuota.
    Quota(Arc<Quota>),
    /// A PortPool, UIDPool or AddressPool.
    Pool(Arc<Pool>),
}

impl Rule {
    /// The rule that `plan` was made from.
    pub fn of(plan: &Plan) -> Result<Self, PolicyError> {
        match &plan.book {
            BookPlan::Accounts(accounts) => accounts.memo.read().map(Self::Quota),
            BookPlan::Values(stock) => stock.memo.read().map(Self::Pool),
        }
    }

    /// The namespaces that the rule applies to.
    pub fn selector(&self) -> &Selector {
        match self {
            Self::Quota(quota) => &quota.selector,
            Self::Pool(pool) => &pool.selector,
        }
    }

    /// The resource and the name of its object.
    pub fn object(&self) -> (Resource, &Text) {
        match self {
            Self::Quota(quota) => (Resource::CLUSTER_QUOTAS, &quota.name),
            Self::Pool(pool) => (pool_resource(pool.space), &pool.name),
        }
    }

    /// What happens to a write that breaks it.
    pub fn enforcement(&self) -> Enforcement {
        match self {
            Self::Quota(quota) => quota.enforcement,
            Self::Pool(pool) => pool.enforcement,
        }
    }

    /// Who may bring namespaces in and out.
    pub fn membership(&self) -> Membership {
        match self {
            Self::Quota(quota) => quota.membership,
            Self::Pool(pool) => pool.membership,
        }
    }

    /// Checks the JSON of the `spec` of one of [`Spec::RESOURCES`].
    pub fn parse(resource: &Resource, name: &str, spec: &str) -> Result<Self, Vec<Violation>> {
        fn read<'a, T: Deserialize<'a>>(spec: &'a str) -> Result<T, Vec<Violation>> {
            from_json(spec)
                .map_err(|error| error.under("spec"))
                .map_err(|e| vec![Violation::new(e.path, e.cause)])
        }

        let mut faults = Vec::new();
        let rule = if *resource == Resource::PORT_POOLS {
            Rule::Pool(Pool::of_ports(name, read(spec)?, &mut faults).into())
        } else if *resource == Resource::UID_POOLS {
            Rule::Pool(Pool::of_uids(name, read(spec)?, &mut faults).into())
        } else if *resource == Resource::ADDRESS_POOLS {
            Rule::Pool(Pool::of_addresses(name, read(spec)?, &mut faults).into())
        } else {
            Rule::Quota(Quota::new(name, read(spec)?, &mut faults).into())
        };
        if faults.is_empty() { Ok(rule) } else { Err(faults) }
    }
}
