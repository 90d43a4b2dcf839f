//! Where a resource is served.

use std::sync::PoisonError;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList};
use stint_api::{ObjectKey, Resource};

use super::{Api, Error, escape};

#[derive(Clone)]
pub(crate) struct Served {
    /// Such as `/apis/apps/v1`.
    prefix: String,
    plural: String,
    pub(crate) namespaced: bool,
}

impl Served {
    /// The path of the objects in all namespaces.
    pub(crate) fn collection(&self) -> String {
        format!("{}/{}", self.prefix, self.plural)
    }

    pub(crate) fn object(&self, key: &ObjectKey) -> String {
        let namespace =
            if self.namespaced { format!("/namespaces/{}", escape(&key.namespace)) } else { String::new() };
        format!("{}{namespace}/{}/{}", self.prefix, self.plural, escape(&key.name))
    }
}

impl Api {
    /// Where `resource` was last found. One that is not served is a 404.
    pub(crate) async fn served(&self, resource: &Resource) -> Result<Served, Error> {
        let known = self.served.lock().unwrap_or_else(PoisonError::into_inner).get(resource).cloned();
        match known {
            Some(served) => Ok(served),
            None => self.discover(resource).await,
        }
    }

    /// Looks for `resource` afresh, in the preferred version of its group first.
    pub(crate) async fn discover(&self, resource: &Resource) -> Result<Served, Error> {
        for prefix in self.versions(resource.group()).await? {
            let listed = self.get::<APIResourceList>(&prefix).await?.unwrap_or_default();
            if let Some(found) = listed.resources.into_iter().find(|found| found.name == resource.plural()) {
                let served = Served { prefix, plural: found.name, namespaced: found.namespaced };
                self.served
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .insert(resource.clone(), served.clone());
                return Ok(served);
            }
        }
        Err(Error::Refused { code: 404, message: format!("the cluster has no resource named {resource}") })
    }

    async fn versions(&self, group: &str) -> Result<Vec<String>, Error> {
        if group.is_empty() {
            return Ok(vec!["/api/v1".into()]);
        }
        let group = self.get::<APIGroup>(&format!("/apis/{}", escape(group))).await?.unwrap_or_default();
        let versions = group.preferred_version.into_iter().chain(group.versions);
        Ok(versions.map(|version| format!("/apis/{}", version.group_version)).collect())
    }
}
