//! Scopes: which pods and volume claims a quota counts.

use serde::{Deserialize, Serialize};
use stint_object::{Operator, Pod, Resources, ScopeSelector, Text, VolumeClaim};

/// The properties of an object that scopes test.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Traits {
    /// An object that no scope matches.
    #[default]
    None,
    /// A pod.
    Pod {
        /// It has an active deadline.
        terminating: bool,
        /// Its QoS class is BestEffort.
        best_effort: bool,
        /// An affinity term looks at other namespaces.
        cross_namespace: bool,
        /// Its priority class.
        priority_class: Option<Text>,
    },
    /// A volume claim, with its wanted, current and target attribute classes.
    VolumeClaim(Vec<Text>),
}

impl Traits {
    pub(crate) fn of_pod(pod: &Pod) -> Self {
        let spec = &pod.spec;
        let affinities = [&spec.affinity.pod_affinity, &spec.affinity.pod_anti_affinity];
        let mut terms = affinities.into_iter().flat_map(|affinity| {
            affinity.required.iter().chain(affinity.preferred.iter().map(|term| &term.pod_affinity_term))
        });
        Self::Pod {
            terminating: spec.active_deadline_seconds.is_some_and(|seconds| seconds >= 0),
            best_effort: is_best_effort(pod),
            cross_namespace: terms
                .any(|term| !term.namespaces.is_empty() || term.namespace_selector.is_some()),
            priority_class: Some(spec.priority_class_name.clone()).filter(|name| !name.is_empty()),
        }
    }

    pub(crate) fn of_volume_claim(claim: &VolumeClaim) -> Self {
        let classes = [
            &claim.spec.volume_attributes_class_name,
            &claim.status.current_volume_attributes_class_name,
            &claim.status.modify_volume_status.target_volume_attributes_class_name,
        ];
        Self::VolumeClaim(classes.into_iter().flatten().filter(|name| !name.is_empty()).cloned().collect())
    }
}

fn is_best_effort(pod: &Pod) -> bool {
    let asks = |resources: &Resources| {
        let mut all = resources.requests.iter().chain(resources.limits.iter());
        all.any(|(name, amount)| matches!(name, "cpu" | "memory") && amount.is_positive())
    };
    match (pod.status.qos_class.as_deref(), &pod.spec.resources) {
        (Some(class), _) if !class.is_empty() => class == "BestEffort",
        (_, Some(resources)) => !asks(resources),
        (_, None) => !pod.spec.containers.iter().chain(&pod.spec.init_containers).any(|c| asks(&c.resources)),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Scope {
    Terminating,
    NotTerminating,
    BestEffort,
    NotBestEffort,
    PriorityClass,
    CrossNamespacePodAffinity,
    VolumeAttributesClass,
}

impl Scope {
    fn parse(name: &str) -> Result<Self, ScopeError> {
        Ok(match name {
            "Terminating" => Self::Terminating,
            "NotTerminating" => Self::NotTerminating,
            "BestEffort" => Self::BestEffort,
            "NotBestEffort" => Self::NotBestEffort,
            "PriorityClass" => Self::PriorityClass,
            "CrossNamespacePodAffinity" => Self::CrossNamespacePodAffinity,
            "VolumeAttributesClass" => Self::VolumeAttributesClass,
            _ => return Err(ScopeError::Unsupported(name.into())),
        })
    }

    fn allows(self, name: &str) -> bool {
        let unprefixed = name.strip_prefix("requests.").or(name.strip_prefix("limits.")).unwrap_or(name);
        match self {
            _ if name.contains('/') => true,
            Self::BestEffort => name == "pods",
            Self::VolumeAttributesClass => matches!(name, "persistentvolumeclaims" | "requests.storage"),
            _ => name == "pods" || matches!(unprefixed, "cpu" | "memory"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Requirement {
    scope: Scope,
    operator: Operator,
    values: Vec<Text>,
}

impl Requirement {
    fn matches(&self, traits: &Traits) -> bool {
        let accepts = |value| self.operator.accepts(&self.values, value);
        match traits {
            Traits::None => false,
            Traits::VolumeClaim(_) if self.scope != Scope::VolumeAttributesClass => false,
            Traits::VolumeClaim(classes) if classes.is_empty() => accepts(None),
            Traits::VolumeClaim(classes) => classes.iter().map(Some).any(accepts),
            Traits::Pod { terminating, best_effort, cross_namespace, priority_class } => match self.scope {
                Scope::Terminating => *terminating,
                Scope::NotTerminating => !terminating,
                Scope::BestEffort => *best_effort,
                Scope::NotBestEffort => !best_effort,
                Scope::CrossNamespacePodAffinity => *cross_namespace,
                Scope::PriorityClass => accepts(priority_class.as_ref()),
                Scope::VolumeAttributesClass => false,
            },
        }
    }
}

/// Why a quota's scopes cannot work.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ScopeError {
    /// There is no such scope.
    #[error("unsupported scope \"{0}\"")]
    Unsupported(String),
    /// The operator does not suit the scope or the values.
    #[error("scope {0}: {1}")]
    Operator(String, &'static str),
    /// One list holds a scope and its opposite.
    #[error("conflicting scopes")]
    Conflicting,
    /// A scope cannot narrow this key.
    #[error("unsupported scope applied to resource {0}")]
    Key(String),
}

/// A quota's `scopes` and `scopeSelector`. An object must match all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scopes(Vec<Requirement>);

impl Scopes {
    /// Reads both lists, with the built-in quota's validation.
    pub fn new(scopes: &[Text], selector: &ScopeSelector) -> Result<Self, ScopeError> {
        let mut all = Vec::new();
        for name in scopes {
            all.push(Requirement {
                scope: Scope::parse(name)?,
                operator: Operator::Exists,
                values: Vec::new(),
            });
        }
        for expression in &selector.match_expressions {
            let (scope, operator) = (Scope::parse(&expression.scope_name)?, expression.operator);
            let named = matches!(scope, Scope::PriorityClass | Scope::VolumeAttributesClass);
            let only_exists =
                (!named && operator != Operator::Exists).then_some("the operator must be Exists");
            if let Some(misuse) = only_exists.or(operator.misuse(&expression.values)) {
                return Err(ScopeError::Operator(expression.scope_name.to_string(), misuse));
            }
            all.push(Requirement { scope, operator, values: expression.values.clone() });
        }
        let conflicts = |list: &[Requirement]| {
            let has = |scope| list.iter().any(|requirement| requirement.scope == scope);
            has(Scope::Terminating) && has(Scope::NotTerminating)
                || has(Scope::BestEffort) && has(Scope::NotBestEffort)
        };
        let (listed, selected) = all.split_at(scopes.len());
        if conflicts(listed) || conflicts(selected) { Err(ScopeError::Conflicting) } else { Ok(Self(all)) }
    }

    /// Checks that a quota with these scopes may limit `name`.
    pub fn check_key(&self, name: &str) -> Result<(), ScopeError> {
        let allowed = self.0.iter().all(|requirement| requirement.scope.allows(name));
        if allowed { Ok(()) } else { Err(ScopeError::Key(name.into())) }
    }

    /// Whether an object with these traits is counted.
    pub fn matches(&self, traits: &Traits) -> bool {
        self.0.iter().all(|requirement| requirement.matches(traits))
    }
}
