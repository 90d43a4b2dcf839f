//! A stored object, as the books keep it.

use std::sync::Arc;

use stint_api::{
    Claim, Detail, Enforcement, Footprint, JsonError, Key, Malformed, ObjectKey, QuotaFacts, Record,
    Resource, Row, Space, Spec, Uid, Version,
};
use stint_object::{Identity, ResourceQuota};
use stint_usage::Scopes;

use crate::claims;
use crate::subject::Subject;

pub(crate) fn measure(resource: &Resource, json: &str) -> Result<Record, JsonError> {
    if Spec::RESOURCES.contains(resource) {
        let (meta, spec) = Spec::parse(resource, json)?;
        let key = ObjectKey::new(resource.clone(), "", &meta.name);
        return Ok(Record { detail: Detail::Spec(spec.into()), ..bare(key, meta.identity()) });
    }
    let subject = Subject::parse(resource, json)?;
    let identity = subject.identity();
    let detail = match &subject {
        Subject::ResourceQuota(quota) => local_quota(quota).map(Arc::new).map(Detail::LocalQuota),
        _ => subject.namespace().map(Arc::new).map(Detail::Namespace),
    };
    Ok(Record {
        footprint: footprint(resource, &subject),
        lapses_at: subject.pod().and_then(stint_usage::lapses_at),
        detail: detail.unwrap_or_default(),
        ..bare(ObjectKey::new(resource.clone(), identity.namespace, identity.name), identity)
    })
}

fn bare(key: ObjectKey, identity: Identity<'_>) -> Record {
    Record {
        key,
        uid: identity.uid.map(Uid::of).unwrap_or_default(),
        version: identity.resource_version.and_then(Version::parse).unwrap_or_default(),
        footprint: Footprint::default(),
        lapses_at: None,
        detail: Detail::None,
    }
}

fn footprint(resource: &Resource, subject: &Subject) -> Footprint {
    let mut footprint = Footprint { cost: subject.cost(resource), ..Footprint::default() };
    let share = subject.service().and_then(|service| claims::sharing_key(&service.metadata));
    for space in Space::ALL {
        let share = share.clone().filter(|_| space == Space::Addresses);
        for found in claims::find(space, subject) {
            match found.value {
                Ok(span) => {
                    footprint.claims.push(Claim { space, span, role: found.role, share: share.clone() })
                }
                Err(cause) => footprint
                    .malformed
                    .push(Malformed { space, message: format!("{}: {cause}", found.field) }),
            }
        }
    }
    footprint.claims.dedup();
    footprint
}

/// The API server reads a ResourceQuota's limits from its status. One with scopes that are unknown
/// here is left to the API server alone.
fn local_quota(quota: &ResourceQuota) -> Option<QuotaFacts> {
    let rows = quota.status.hard.iter().filter_map(|(name, &hard)| {
        let used = quota.status.used.get(name).copied().unwrap_or_default();
        Some(Row::new(name, Key::parse(name).ok()?.0, hard, used))
    });
    Some(QuotaFacts {
        name: quota.metadata.name.clone(),
        enforcement: Enforcement::Deny,
        scopes: Scopes::new(&quota.spec.scopes, &quota.spec.scope_selector).ok()?,
        rows: rows.collect(),
    })
}
