//! What a review asks for, and so which facts its decision needs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stint_types::{Space, Span, Text};

use crate::{Extractor, Memo, Namespace, ObjectKey, Uid, Version};

/// Which webhook was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// Fills blanks, and refuses only when it cannot.
    Mutate,
    /// Enforces everything.
    Validate,
    /// Only warns, of what would become of the pods that an object stands for. It holds nothing.
    Forecast,
}

/// What a host needs to know of a review.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// `request.uid`, for the reply.
    pub id: String,
    /// Which webhook was called.
    pub phase: Phase,
    /// The object.
    pub key: ObjectKey,
    /// What would be done to it, or `None` if that is nothing that stint checks.
    pub write: Option<Write>,
    /// Whether nothing will be stored.
    pub dry_run: bool,
    /// Whether the write may take more from some quota, or move a Namespace. If not, no quota can
    /// refuse it.
    pub grows: bool,
    /// Whether quotas judge the write. If it [needs costs](Self::needs_costs), the host gives them and goes by those.
    pub costed: bool,
    /// The ids of the extractors that the policy has applied by itself, as it read the review.
    pub extracted: Vec<Text>,
    /// What it needs to know about pools, at most once for each space.
    pub requested: Vec<RequestedValues>,
    /// Given if the object is a Namespace.
    pub namespace: Option<NamespaceWrite>,
    /// The policy's notes to itself.
    pub memo: Memo,
    /// What makes the write, such as `ReplicaSet web-5d9`. Empty if the review does not say.
    pub source: Text,
    /// The JSON of `request.userInfo`, if the verdict may have a [question](crate::Question) about it.
    pub user: String,
    /// For a forecast, what it has to [see](crate::ForecastInputs::objects). A key with no name stands for all
    /// the objects of its resource in its namespace.
    pub reads: Vec<ObjectKey>,
}

/// A Namespace, after a write and before it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamespaceWrite {
    /// What it will be.
    pub new: Namespace,
    /// What it was, if the write is an update.
    pub old: Option<Namespace>,
}

/// A write, and what will show that it has landed or never can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum Write {
    /// Seeing the uid settles it.
    Create {
        /// The new object's.
        uid: Uid,
    },
    /// Seeing a version after `from` settles it.
    Update {
        /// The object's.
        uid: Uid,
        /// The version that it replaces.
        from: Version,
    },
}

/// The pool values that a review names or needs, in one space.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestedValues {
    /// The space.
    pub space: Space,
    /// The values whose pools are wanted.
    pub values: Vec<Span>,
    /// Whether their holders are wanted too, since the write may take some of them.
    pub holders: bool,
    /// How many free values are wanted.
    pub free: u32,
    /// Where free values should come from.
    pub from: FreeFrom,
}

/// Where free values come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FreeFrom {
    /// The pools that select the namespace. If there are none, what no pool has of the space's
    /// [open bands](Space::open_bands).
    Selected,
    /// Each [lot](crate::Stock::lots) of one pool. The pool is among the facts whether or not it selects
    /// the namespace.
    Named(Text),
    /// The same, with the holders of those of its values that are [shared](crate::Claim::sharing) under this key.
    Shared(Text, Text),
}

impl Request {
    /// Whether the object must be measured with `extractor` before the write is judged.
    pub fn needs(&self, extractor: &Extractor) -> bool {
        extractor.resource == self.key.resource && !self.extracted.contains(&extractor.id)
    }

    /// Whether the host must give the write's [costs](crate::Facts::costs), where quotas have these `extractors`.
    pub fn needs_costs(&self, extractors: &[Arc<Extractor>]) -> bool {
        let is_update = matches!(self.write, Some(Write::Update { .. }));
        self.costed && (is_update || extractors.iter().any(|extractor| self.needs(extractor)))
    }
}

impl FreeFrom {
    /// The pool, if one is named.
    pub fn pool(&self) -> Option<&Text> {
        match self {
            Self::Selected => None,
            Self::Named(pool) | Self::Shared(pool, _) => Some(pool),
        }
    }
}

impl RequestedValues {
    /// Asks for the namespace's pools, and those that own `values`.
    pub fn owners(space: Space, values: Vec<Span>) -> Self {
        Self { space, values, holders: false, free: 0, from: FreeFrom::Selected }
    }

    /// Asks for the holders of `values` too.
    pub fn holders(space: Space, values: Vec<Span>) -> Self {
        Self { holders: true, ..Self::owners(space, values) }
    }
}
