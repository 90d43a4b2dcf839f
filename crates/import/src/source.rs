//! One object of the input, and the quotas of OpenShift and KubeSphere.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use stint_api::Quantity;
use stint_json::from_json;
use stint_manifest::Document;
use stint_object::{ScopeSelector, or_default};

use crate::output::{Draft, Output};
use crate::selector::{Labels, Selector};
use crate::{Error, Note, Remark, capsule};

/// The built-in `ResourceQuotaSpec`, which every peer embeds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Limits {
    /// Only a Capsule rule's quota has one.
    pub(crate) name: Option<String>,
    #[serde(deserialize_with = "amounts")]
    pub(crate) hard: BTreeMap<String, Quantity>,
    #[serde(deserialize_with = "or_default")]
    pub(crate) scopes: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub(crate) scope_selector: ScopeSelector,
}

fn amounts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, Quantity>, D::Error> {
    let written: BTreeMap<String, Amount> = or_default(deserializer)?;
    Ok(written.into_iter().map(|(name, amount)| (name, amount.0)).collect())
}

/// Never blank, which would be zero to a built-in quota and no limit at all to a custom resource.
#[derive(Deserialize)]
#[serde(try_from = "Option<Quantity>")]
struct Amount(Quantity);

impl TryFrom<Option<Quantity>> for Amount {
    type Error = &'static str;

    fn try_from(amount: Option<Quantity>) -> Result<Self, Self::Error> {
        amount.map(Self).ok_or("a limit has no value; write 0, or remove it")
    }
}

/// The spec of OpenShift's and KubeSphere's kinds.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "S: DeserializeOwned + Default")]
struct Spec<S> {
    #[serde(deserialize_with = "or_default")]
    selector: S,
    #[serde(deserialize_with = "or_default")]
    quota: Limits,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ProjectSelector {
    #[serde(deserialize_with = "or_default")]
    labels: Selector,
    #[serde(deserialize_with = "or_default")]
    annotations: Labels,
}

pub(crate) struct Source<'a> {
    pub(crate) document: &'a Document,
    api_version: &'a str,
    kind: &'a str,
}

impl<'a> Source<'a> {
    pub(crate) fn new(document: &'a Document) -> Result<Self, Error> {
        Ok(Self { document, kind: document.kind()?, api_version: document.api_version()? })
    }

    pub(crate) fn convert(&self, output: &mut Output) -> Result<(), Error> {
        let (group, version) = self.api_version.split_once('/').unwrap_or_default();
        match (group, version, self.kind) {
            // The applied kind is how a project's members see the same quota.
            ("quota.openshift.io", "v1", "ClusterResourceQuota" | "AppliedClusterResourceQuota") => {
                self.openshift(output)?;
            }
            ("quota.kubesphere.io", "v1alpha2", "ResourceQuota") => self.kubesphere(output)?,
            (capsule::GROUP, "v1beta2", "GlobalResourceQuota") => capsule::global_quota(self, output)?,
            (capsule::GROUP, "v1beta1" | "v1beta2", "Tenant") => return capsule::tenant(self, output),
            ("quota.openshift.io" | "quota.kubesphere.io", ..) | (_, _, "ClusterResourceQuota") => {
                self.no_equivalent(output);
            }
            (capsule::GROUP, _, kind)
                if kind == "Tenant" || kind.contains("Quota") || kind.contains("Pool") =>
            {
                self.no_equivalent(output);
            }
            _ => output.note(self.note("", Remark::NotAQuota)),
        }
        Ok(())
    }

    fn openshift(&self, output: &mut Output) -> Result<(), Error> {
        let Spec { selector: ProjectSelector { labels, annotations }, quota } = self.spec()?;
        if labels.is_empty() && annotations.is_empty() {
            output.note(self.note("spec.selector", Remark::Unrestricted));
            return Ok(());
        }
        let draft = self.draft(labels, quota, output)?;
        output.add(self, Draft { annotations, ..draft });
        Ok(())
    }

    fn kubesphere(&self, output: &mut Output) -> Result<(), Error> {
        let Spec::<Labels> { selector, quota } = self.spec()?;
        if selector.is_empty() {
            output.note(self.note("spec.selector", Remark::SelectsNothing));
            return Ok(());
        }
        let draft = self.draft(Selector::of_labels(selector), quota, output)?;
        output.add(self, draft);
        Ok(())
    }

    fn no_equivalent(&self, output: &mut Output) {
        output.note(self.note("", Remark::NoEquivalent(self.api_version.into())));
    }

    /// The quota for an object that is one quota, at `spec.quota`.
    pub(crate) fn draft(
        &self,
        selector: Selector,
        limits: Limits,
        output: &mut Output,
    ) -> Result<Draft, Error> {
        let metadata = &self.document.value["metadata"];
        let marks = ["labels", "annotations"].into_iter().filter_map(|field| metadata[field].as_object());
        let keys =
            marks.flat_map(|marks| marks.keys()).filter(|key| !key.starts_with("kubectl.kubernetes.io/"));
        let keys: Vec<_> = keys.cloned().collect();
        if !keys.is_empty() {
            output.note(self.note("metadata", Remark::Metadata(keys)));
        }
        let name = self.document.name()?.into();
        Ok(Draft { name, selector, annotations: Labels::new(), limits, path: "spec.quota".into() })
    }

    pub(crate) fn spec<T: DeserializeOwned + Default>(&self) -> Result<T, Error> {
        self.read(&self.document.value["spec"], "spec")
    }

    /// Reads `value`, which lies at `path` in the object.
    pub(crate) fn read<T: DeserializeOwned + Default>(&self, value: &Value, path: &str) -> Result<T, Error> {
        from_json(&value.to_string()).map(Option::unwrap_or_default).map_err(|error| {
            let cause = error.under(path);
            Error::Invalid { origin: self.document.locate(&cause.path), object: self.title(), cause }
        })
    }

    pub(crate) fn note(&self, path: &str, remark: Remark) -> Note {
        Note { origin: self.document.locate(path), object: self.title(), remark }
    }

    fn title(&self) -> String {
        self.document.name().map_or_else(|_| self.kind.into(), |name| format!("{} {name}", self.kind))
    }
}
