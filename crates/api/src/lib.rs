//! The custom resources, and the messages between host and policy.
//!
//! - [`spec`] and [`status`] are the custom resources as users write and read them.
//! - [`Quota`] and [`Pool`] are specs that have been checked.
//! - A [`Policy`] turns a review into an [`Ask`], an ask and [`Facts`] into a [`Verdict`], and a
//!   stored object into a [`Record`]. [`abi`] carries those calls into a WebAssembly module.

pub mod abi;
mod ask;
mod facts;
mod id;
mod policy;
mod record;
mod rule;
mod selector;
pub mod spec;
pub mod status;
mod verdict;

pub use ask::{Ask, Memo, Phase, Source, Want, Write};
pub use facts::{Candidate, Facts, Holding, PoolFacts, QuotaFacts, Row, Tenure, Vacancies};
pub use id::{ObjectKey, Uid, Version};
pub use policy::{Policy, PolicyError};
pub use record::{Claim, Detail, Footprint, Malformed, Namespace, Record, Role};
pub use rule::{Enforcement, Limit, Pool, Quota, Rule, Spec, Violation, pool_kind, pool_resource};
pub use selector::Selector;
pub use stint_json::JsonError;
pub use stint_object::{Pairs, Text};
pub use stint_pool::{NodePortRange, Space, Span};
pub use stint_quantity::Quantity;
pub use stint_usage::{Cost, Key, Resource, Usage};
pub use verdict::{Charge, Finding, Line, Take, Verdict};

/// The `apiVersion` of stint's kinds.
pub const API_VERSION: &str = "stint.dev/v1alpha1";

/// The namespace that stint runs in, unless it is told another.
pub const DEFAULT_NAMESPACE: &str = "stint-system";

/// The namespaces, beside stint's own, whose writes are counted but never sent to stint.
pub const EXEMPT_NAMESPACES: [&str; 2] = ["kube-system", "kube-node-lease"];

/// The annotation that holds a namespace's block of user IDs.
pub const UID_RANGE: &str = "openshift.io/sa.scc.uid-range";

/// The annotation that holds a namespace's blocks of group IDs.
pub const GROUP_RANGES: &str = "openshift.io/sa.scc.supplemental-groups";

/// The refusal of a Ledger, which is only ever sent to stint to find out whether the API server
/// calls it.
pub const PROBE_REPLY: &str = "stint heard the probe";
