//! Workloads, and the objects that their controllers make.

mod controller;
mod nodes;
mod rollout;
mod template;

use serde::Deserialize;
use serde_json::Value;
use stint_api::Resource;

use crate::Problem;
use crate::fields::{items, read, text};

pub(crate) use controller::Controller;

/// The built-in kinds that run pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Deployment,
    StatefulSet,
    DaemonSet,
    ReplicaSet,
    ReplicationController,
    Job,
    CronJob,
}

impl Kind {
    pub(crate) const ALL: [Self; 7] = [
        Self::Deployment,
        Self::StatefulSet,
        Self::DaemonSet,
        Self::ReplicaSet,
        Self::ReplicationController,
        Self::Job,
        Self::CronJob,
    ];

    pub(crate) fn of(resource: &Resource) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.group_and_plural() == (resource.group(), resource.plural()))
    }

    pub(crate) fn resource(self) -> Resource {
        let (group, plural) = self.group_and_plural();
        Resource::new(group, plural)
    }

    fn group_and_plural(self) -> (&'static str, &'static str) {
        match self {
            Self::Deployment => ("apps", "deployments"),
            Self::StatefulSet => ("apps", "statefulsets"),
            Self::DaemonSet => ("apps", "daemonsets"),
            Self::ReplicaSet => ("apps", "replicasets"),
            Self::ReplicationController => ("", "replicationcontrollers"),
            Self::Job => ("batch", "jobs"),
            Self::CronJob => ("batch", "cronjobs"),
        }
    }

    pub(crate) fn intermediate_resource(self) -> Option<Resource> {
        self.intermediate().map(|(version, kind)| Resource::of_kind(version, kind))
    }

    /// The `apiVersion` and `kind` of what the controller makes for each template or run.
    fn intermediate(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Deployment => Some(("apps/v1", "ReplicaSet")),
            Self::StatefulSet | Self::DaemonSet => Some(("apps/v1", "ControllerRevision")),
            Self::CronJob => Some(("batch/v1", "Job")),
            Self::ReplicaSet | Self::ReplicationController | Self::Job => None,
        }
    }

    /// Where the spec that holds the pod template lies.
    pub(crate) fn spec_path(self) -> &'static str {
        if self == Self::CronJob { "spec.jobTemplate.spec" } else { "spec" }
    }

    fn is_batch(self) -> bool {
        matches!(self, Self::Job | Self::CronJob)
    }
}

/// What a workload asks of its controller.
pub(crate) struct Workload<'a> {
    pub(crate) kind: Kind,
    pub(crate) template: &'a Value,
    pub(crate) claim_templates: &'a [Value],
    object: &'a Value,
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    replicas: Option<u32>,
    parallelism: Option<u32>,
    completions: Option<u32>,
    suspend: Option<bool>,
    revision_history_limit: Option<u32>,
    #[serde(alias = "updateStrategy")]
    strategy: Option<Strategy>,
    ordinals: Option<Ordinals>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Strategy {
    r#type: Option<String>,
    rolling_update: Option<RollingUpdate>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RollingUpdate {
    max_surge: Option<Share>,
    max_unavailable: Option<Share>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Ordinals {
    start: u32,
}

/// Some of a workload's pods.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
enum Share {
    Pods(u32),
    Percent(u32),
}

impl TryFrom<Value> for Share {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let percent = text(&value).strip_suffix('%').and_then(|digits| digits.parse().ok());
        let pods = value.as_u64().and_then(|pods| pods.try_into().ok());
        let share = percent.map(Self::Percent).or(pods.map(Self::Pods));
        share.ok_or_else(|| format!("{value} is neither a number of pods nor a percentage such as 25%"))
    }
}

impl Share {
    /// This share of `pods`, in hundredths of a pod.
    fn hundredths(self, pods: u32) -> u64 {
        match self {
            Self::Pods(count) => u64::from(count) * 100,
            Self::Percent(percent) => u64::from(percent) * u64::from(pods),
        }
    }
}

/// How far a rolling update may stray from the number of replicas.
#[derive(Clone, Copy, Default)]
struct Leeway {
    surge: u32,
    may_shrink: bool,
}

impl<'a> Workload<'a> {
    /// Nothing if the object has no spec, and so is only there to be counted.
    pub(crate) fn read(kind: Kind, object: &'a Value) -> Result<Option<Self>, Problem> {
        if object["spec"].is_null() {
            return Ok(None);
        }
        let spec = kind.spec_path().split('.').fold(object, |value, key| &value[key]);
        let claims = &spec["volumeClaimTemplates"];
        read::<Option<Vec<serde::de::IgnoredAny>>>(claims, "spec.volumeClaimTemplates")?;
        Ok(Some(Self {
            kind,
            template: &spec["template"],
            claim_templates: if kind == Kind::StatefulSet { items(claims) } else { &[] },
            object,
            spec: read::<Option<Spec>>(spec, kind.spec_path())?.unwrap_or_default(),
        }))
    }

    pub(crate) fn is_suspended(&self) -> bool {
        self.kind.is_batch() && (self.spec.suspend == Some(true) || self.object["spec"]["suspend"] == true)
    }

    /// The pods that run at once, unless that depends on the nodes.
    fn size(&self) -> Option<u32> {
        match self.kind {
            Kind::DaemonSet => None,
            _ if self.is_suspended() => Some(0),
            Kind::Job | Kind::CronJob => {
                Some(self.spec.parallelism.unwrap_or(1).min(self.spec.completions.unwrap_or(u32::MAX)))
            }
            _ => Some(self.spec.replicas.unwrap_or(1)),
        }
    }

    /// The pods that the status reports, if the object was read from a cluster.
    fn reported_size(&self) -> Option<u32> {
        let meta = &self.object["metadata"];
        let status = self.object.get("status").filter(|_| meta["creationTimestamp"].is_string())?;
        let pods = match self.kind {
            Kind::DaemonSet => status["currentNumberScheduled"].as_u64(),
            Kind::Job => status["active"].as_u64(),
            Kind::CronJob => Some(items(&status["active"]).len() as u64 * u64::from(self.size()?)),
            _ => status["replicas"].as_u64(),
        };
        Some(pods.unwrap_or(0).try_into().unwrap_or(u32::MAX))
    }

    /// Whether the status shows pods that still have an earlier template.
    fn is_rolling(&self) -> bool {
        let (all, updated) = match self.kind {
            Kind::Deployment | Kind::StatefulSet => ("replicas", "updatedReplicas"),
            Kind::DaemonSet => ("currentNumberScheduled", "updatedNumberScheduled"),
            _ => return false,
        };
        let count = |field| self.object["status"][field].as_u64().unwrap_or(0);
        count("observedGeneration") > 0 && count(updated) < count(all)
    }

    fn leeway(&self, pods: u32) -> Leeway {
        let (surge, unavailable) = match self.kind {
            Kind::Deployment => (Share::Percent(25), Share::Percent(25)),
            Kind::DaemonSet => (Share::Pods(0), Share::Pods(1)),
            _ => return Leeway::default(),
        };
        let strategy = self.spec.strategy.as_ref();
        if strategy.and_then(|strategy| strategy.r#type.as_ref()).is_some_and(|kind| kind != "RollingUpdate")
        {
            return Leeway::default();
        }
        let rolling = strategy.and_then(|strategy| strategy.rolling_update).unwrap_or_default();
        let surge = rolling.max_surge.unwrap_or(surge).hundredths(pods).div_ceil(100);
        Leeway {
            surge: surge.try_into().unwrap_or(pods).min(pods),
            may_shrink: rolling.max_unavailable.unwrap_or(unavailable).hundredths(pods) >= 100,
        }
    }
}
