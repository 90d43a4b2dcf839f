//! What the books keep of a stored object.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stint_json::from_json;

use crate::{Cost, JsonError, ObjectKey, Pairs, QuotaFacts, Resource, Space, Span, Spec, Text, Uid, Version};

/// One state of a stored object, as the policy measured it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// Where it is stored.
    pub key: ObjectKey,
    /// Which object of that name it is.
    pub uid: Uid,
    /// Which state of it this is.
    pub version: Version,
    /// What it takes.
    pub footprint: Footprint,
    /// The Unix time after which a pod that is stuck in deletion costs only its count.
    pub lapses_at: Option<i64>,
    /// What decisions about other objects need to know of it.
    pub detail: Detail,
}

/// What an object takes from quotas and pools.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Footprint {
    /// From quotas.
    pub cost: Cost,
    /// From pools.
    pub claims: Vec<Claim>,
    /// Attempts at a claim that cannot be read.
    pub malformed: Vec<Malformed>,
}

/// A port, block or address that an object has.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Claim {
    /// What sort of value it is.
    pub space: Space,
    /// The value.
    pub span: Span,
    /// How the object came by it.
    pub role: Role,
    /// The load balancer's sharing key, which lets Services of one namespace have one address.
    pub share: Option<Text>,
}

/// How an object came by a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    /// Its author asked for it.
    Asked,
    /// A controller or the API server assigned it, so it may lie outside every pool.
    Reported,
    /// It is a host port, which many pods can have.
    HostPort,
}

/// A field that should hold a value of a space, and does not.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Malformed {
    /// What sort of value was expected.
    pub space: Space,
    /// The field, and what is wrong with it.
    pub message: String,
}

/// What decisions about other objects need to know of an object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Detail {
    /// Nothing.
    #[default]
    None,
    /// It is a Namespace.
    Namespace(Arc<Namespace>),
    /// It is a built-in ResourceQuota.
    LocalQuota(Arc<QuotaFacts>),
    /// It is one of stint's quotas or pools.
    Spec(Arc<Spec>),
    /// It could not be measured, for this reason, and is only counted.
    Unreadable(Arc<String>),
}

/// What selectors and pools read of a Namespace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Namespace {
    /// Its labels.
    pub labels: Pairs,
    /// Its annotations.
    pub annotations: Pairs,
}

impl Claim {
    /// A value that the object's author asked for, and does not share.
    pub fn asked(space: Space, span: Span) -> Self {
        Self { space, span, role: Role::Asked, share: None }
    }
}

impl Footprint {
    /// The claims in `space` that make the object a holder.
    pub fn held(&self, space: Space) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(move |claim| claim.space == space && claim.role != Role::HostPort)
    }
}

impl Record {
    /// Stands in for an object that could not be measured because of `cause`.
    pub fn unreadable(resource: &Resource, object: &str, cause: String) -> Result<Self, JsonError> {
        #[derive(Deserialize)]
        struct Object {
            metadata: Identity,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Identity {
            name: Text,
            #[serde(default)]
            namespace: Text,
            uid: Uid,
            resource_version: Version,
        }

        let Identity { name, namespace, uid, resource_version } = from_json::<Object>(object)?.metadata;
        Ok(Self {
            key: ObjectKey::new(resource.clone(), &namespace, &name),
            uid,
            version: resource_version,
            footprint: Footprint { cost: Cost::of_object(resource), ..Footprint::default() },
            lapses_at: None,
            detail: Detail::Unreadable(cause.into()),
        })
    }

    /// Applies [`Record::lapses_at`], if the Unix time `now` is past it.
    pub fn age(&mut self, now: i64) {
        if self.lapses_at.take_if(|at| now > *at).is_some() {
            self.footprint.cost = self.footprint.cost.lapsed();
        }
    }
}
