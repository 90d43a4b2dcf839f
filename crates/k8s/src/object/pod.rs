//! Pods.

use serde::Deserialize;
use serde::de::IgnoredAny;
use stint_types::Text;

use crate::{Object, ResourceList, or_default};

pub type Pod = Object<PodSpec, PodStatus, Option<Box<PodMarks>>>;

/// All that is read of a pod's labels and of its annotations.
#[derive(Debug, Default, Deserialize)]
pub struct PodMarks {
    #[serde(rename = "kubernetes.io/config.mirror")]
    pub mirror: Option<IgnoredAny>,
    #[serde(rename = "stint.dev/group")]
    pub group: Option<Text>,
    #[serde(rename = "stint.dev/group-size")]
    pub group_size: Option<Text>,
    #[serde(rename = "stint.dev/released")]
    pub released: Option<Text>,
    #[serde(rename = "stint.dev/borrow")]
    pub borrow: Option<Text>,
    #[serde(rename = "stint.dev/borrowed")]
    pub borrowed: Option<Text>,
    #[serde(rename = "stint.dev/surge")]
    pub surge: Option<Text>,
    #[serde(rename = "pod-template-hash")]
    pub template_hash: Option<Text>,
    #[serde(rename = "controller-revision-hash")]
    pub revision_hash: Option<Text>,
    #[serde(rename = "batch.kubernetes.io/job-completion-index")]
    pub job_index: Option<IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    #[serde(deserialize_with = "or_default")]
    pub containers: Vec<Container>,
    #[serde(deserialize_with = "or_default")]
    pub init_containers: Vec<Container>,
    #[serde(deserialize_with = "or_default")]
    pub ephemeral_containers: Vec<Container>,
    pub resources: Option<Resources>,
    #[serde(deserialize_with = "or_default")]
    pub overhead: ResourceList,
    pub active_deadline_seconds: Option<i64>,
    #[serde(deserialize_with = "or_default")]
    pub priority_class_name: Text,
    #[serde(deserialize_with = "or_default")]
    pub affinity: Affinity,
    #[serde(deserialize_with = "or_default")]
    pub host_network: bool,
    pub host_users: Option<bool>,
    pub os: Option<Named>,
    pub security_context: Option<SecurityContext>,
    #[serde(deserialize_with = "or_default")]
    pub node_name: Text,
    pub priority: Option<i32>,
    #[serde(deserialize_with = "or_default")]
    pub scheduling_gates: Vec<Named>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Named {
    pub name: Text,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    pub name: Text,
    #[serde(deserialize_with = "or_default")]
    pub resources: Resources,
    pub restart_policy: Option<Text>,
    #[serde(deserialize_with = "or_default")]
    pub ports: Vec<ContainerPort>,
    pub security_context: Option<SecurityContext>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Resources {
    #[serde(deserialize_with = "or_default")]
    pub requests: ResourceList,
    #[serde(deserialize_with = "or_default")]
    pub limits: ResourceList,
    /// Whether the object has this field at all, which a patch must know.
    #[serde(skip, default = "present")]
    pub is_present: bool,
}

fn present() -> bool {
    true
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerPort {
    pub container_port: Option<u16>,
    pub host_port: Option<u16>,
}

/// A pod's or a container's. Only a pod's has the last two fields.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SecurityContext {
    pub run_as_user: Option<i64>,
    pub run_as_group: Option<i64>,
    pub fs_group: Option<i64>,
    #[serde(deserialize_with = "or_default")]
    pub supplemental_groups: Vec<i64>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Affinity {
    #[serde(deserialize_with = "or_default")]
    pub pod_affinity: PodAffinity,
    #[serde(deserialize_with = "or_default")]
    pub pod_anti_affinity: PodAffinity,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct PodAffinity {
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    #[serde(deserialize_with = "or_default")]
    pub required: Vec<AffinityTerm>,
    #[serde(rename = "preferredDuringSchedulingIgnoredDuringExecution")]
    #[serde(deserialize_with = "or_default")]
    pub preferred: Vec<WeightedAffinityTerm>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WeightedAffinityTerm {
    pub pod_affinity_term: AffinityTerm,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AffinityTerm {
    #[serde(deserialize_with = "or_default")]
    pub namespaces: Vec<Text>,
    pub namespace_selector: Option<IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodStatus {
    pub phase: Option<Text>,
    pub qos_class: Option<Text>,
    #[serde(deserialize_with = "or_default")]
    pub container_statuses: Vec<ContainerStatus>,
    #[serde(deserialize_with = "or_default")]
    pub init_container_statuses: Vec<ContainerStatus>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: Text,
    pub resources: Option<Resources>,
    #[serde(deserialize_with = "or_default")]
    pub allocated_resources: ResourceList,
}
