//! What the books know that bears on one decision. Its size does not grow with the cluster's.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stint_usage::Scopes;

use crate::{Enforcement, Key, NodePortRange, ObjectKey, Pool, Quantity, Space, Span, Text};

/// The facts for one [`Ask`](crate::Ask).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts {
    /// The Unix time, where there is a clock.
    pub now: Option<i64>,
    /// The cluster's node ports.
    pub node_ports: NodePortRange,
    /// The quotas that select the namespace and limit the resource, in name order.
    pub quotas: Vec<QuotaFacts>,
    /// The namespace's own ResourceQuotas, in name order. The API server checks them last.
    pub local_quotas: Vec<Arc<QuotaFacts>>,
    /// How many of the namespace's writes were admitted a moment ago and have not landed yet.
    pub in_flight: u32,
    /// One entry for each wanted space that has a pool.
    pub pools: Vec<PoolFacts>,
}

impl Facts {
    /// What is known of `space`, or `None` if it has no pool and so no rules.
    pub fn space(&self, space: Space) -> Option<&PoolFacts> {
        self.pools.iter().find(|facts| facts.space == space)
    }
}

/// The state of one quota.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuotaFacts {
    /// The quota.
    pub name: Text,
    /// What happens past a limit.
    pub enforcement: Enforcement,
    /// Which objects count.
    pub scopes: Scopes,
    /// Its limits, in the order of their names.
    pub rows: Vec<Row>,
}

/// The state of one limit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// The amount that is limited.
    pub key: Key,
    /// The quota's spelling of the key, if it has another.
    pub alias: Option<Text>,
    /// The limit.
    pub hard: Quantity,
    /// What stored objects take.
    pub used: Quantity,
    /// What writes in flight take on top of that.
    pub held: Quantity,
    /// What other replicas may have admitted without telling yet.
    pub granted: Quantity,
    /// How much of `used` and `held` is for an object of the asking one's name.
    pub own: Quantity,
    /// How much of `used` is in the asking namespace.
    pub in_namespace: Quantity,
}

impl Row {
    /// A limit with nothing known but the total.
    pub fn new(name: &str, key: Key, hard: Quantity, used: Quantity) -> Self {
        let (alias, zero) = ((name != key.as_str()).then(|| name.into()), Quantity::ZERO);
        Self { key, alias, hard, used, held: zero, granted: zero, own: zero, in_namespace: zero }
    }

    /// The key as the quota spells it.
    pub fn name(&self) -> &str {
        self.alias.as_deref().unwrap_or(self.key.as_str())
    }
}

/// The answer to a [`Want`](crate::Want).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PoolFacts {
    /// The space.
    pub space: Space,
    /// The pools that select the namespace, own a wanted value or were named, in name order.
    pub pools: Vec<Candidate>,
    /// `Warn` if every pool of the space only warns. It governs rules that are no one pool's.
    pub enforcement: Enforcement,
    /// The holders of the wanted values.
    pub holdings: Vec<Holding>,
    /// Values that an earlier attempt at this write was given. They are used again first.
    pub offered: Vec<Span>,
    /// Free values, in the order in which to use them.
    pub vacancies: Vec<Vacancies>,
    /// The namespace's block annotations: user IDs, then group IDs.
    pub blocks: [Option<Text>; 2],
}

/// A pool that bears on a decision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    /// The pool.
    pub pool: Arc<Pool>,
    /// Whether it selects the namespace.
    pub selects: bool,
    /// Whether it did before this update of the Namespace.
    pub selected: bool,
}

/// The next free values from one source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vacancies {
    /// The name of the source's cursor.
    pub cursor: Text,
    /// The values.
    pub free: Vec<Span>,
}

/// A value, and who has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holding {
    /// The value.
    pub span: Span,
    /// Who has it.
    pub holder: ObjectKey,
    /// The holder's sharing key.
    pub share: Option<Text>,
    /// How firmly.
    pub tenure: Tenure,
}

/// How firmly a value is had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tenure {
    /// A stored object has it.
    Stored,
    /// An admitted write has it, and may yet land.
    Held,
    /// The mutating webhook filled it in, and the validating one has not seen that write yet.
    Offered,
}

impl Holding {
    /// Whether `other`, with the sharing key `share`, may have the value too.
    pub fn admits(&self, other: &ObjectKey, share: Option<&Text>) -> bool {
        let Self { holder, tenure, .. } = self;
        if *tenure == Tenure::Offered {
            // A Namespace that has yet to be named lies in no namespace.
            return holder.namespace == other.namespace || holder.namespace.is_empty();
        }
        // An AddressClaim is there to be used by a Service.
        let shared = holder.resource != other.resource || share.is_some() && share == self.share.as_ref();
        holder == other || holder.is_namespaced() && holder.namespace == other.namespace && shared
    }
}
