//! Filling a quota's defaults into a pod's containers.

use serde::{Deserialize, Serialize};
use stint_k8s::cost::{self, Unspecified};
use stint_k8s::{Container, Pod, ResourceList, Resources};
use stint_types::{Cost, Key, Quantity, Text};

use crate::Defaults;

/// The containers of a pod that can be given defaults, with what each states.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Blanks {
    init_containers: Vec<Stated>,
    containers: Vec<Stated>,
    overhead: ResourceList,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Stated {
    name: Text,
    restart_policy: Option<Text>,
    has_resources: bool,
    requests: ResourceList,
    limits: ResourceList,
}

/// Tells whether something else gives a default for a name, such as `cpu`, in `requests` or in `limits`.
type IsGiven<'a> = &'a mut dyn FnMut(&str, &str) -> bool;

impl Blanks {
    /// Those of `pod`, unless it has values in `spec.resources`. Its containers then need none of their own.
    pub fn of(pod: &Pod) -> Option<Self> {
        let spec = &pod.spec;
        if spec.resources.as_ref().is_some_and(|it| !it.requests.is_empty() || !it.limits.is_empty()) {
            return None;
        }
        let stated = |containers: &[Container]| containers.iter().map(Stated::of).collect();
        Some(Self {
            init_containers: stated(&spec.init_containers),
            containers: stated(&spec.containers),
            overhead: spec.overhead.clone(),
        })
    }

    /// The JSON Pointer and the JSON of each field that `defaults` add. For each value, the first that has it wins.
    pub fn fills(&self, defaults: &[&Defaults], is_given: IsGiven<'_>) -> Vec<(String, String)> {
        let mut fills = Vec::new();
        for (list, containers) in
            [("initContainers", &self.init_containers), ("containers", &self.containers)]
        {
            for (index, stated) in containers.iter().enumerate() {
                let pointer = format!("/spec/{list}/{index}/resources");
                stated.patch(&pointer, &stated.lacking(defaults, is_given), &mut fills);
            }
        }
        fills
    }

    /// Makes `cost` what the pod would take with `defaults`. Returns what it would still leave out.
    pub fn price(&self, defaults: &[&Defaults], cost: &mut Cost) -> Vec<Unspecified> {
        let filled = |containers: &[Stated]| containers.iter().map(|it| it.filled(defaults)).collect();
        let mut pod = Pod::default();
        pod.spec.init_containers = filled(&self.init_containers);
        pod.spec.containers = filled(&self.containers);
        pod.spec.overhead = self.overhead.clone();
        // The version of Kubernetes matters only to a pod that has a status.
        let new = cost::of_pod(&pod, 0);

        for name in Defaults::NAMES {
            for key in [Key::request(name), Key::limit(name)].into_iter().flatten() {
                cost.usage.set(key.clone(), new.usage.get(&key));
            }
        }
        let is_class = |tag: &Text| tag.ends_with("BestEffort");
        cost.tags.retain(|(tag, _)| !is_class(tag));
        cost.tags.extend(new.tags.into_iter().filter(|(tag, _)| is_class(tag)));
        cost::unspecified(&pod)
    }
}

/// The requests that a container is given, and the limits.
type Lacking = [Vec<(Text, Quantity)>; 2];

impl Stated {
    fn of(Container { name, resources, restart_policy, .. }: &Container) -> Self {
        Self {
            name: name.clone(),
            restart_policy: restart_policy.clone(),
            has_resources: resources.is_present,
            requests: resources.requests.clone(),
            limits: resources.limits.clone(),
        }
    }

    fn lacking(&self, defaults: &[&Defaults], is_given: IsGiven<'_>) -> Lacking {
        let mut requests = Vec::new();
        let mut limits = Vec::new();
        for name in Defaults::NAMES {
            let request = self.requests.get(name).copied();
            let limit = self.limits.get(name).copied();

            let new_limit = defaults.iter().find_map(|it| it.limits.get(name)).copied();
            let new_limit = new_limit.filter(|_| limit.is_none() && !is_given("limits", name));
            // The API server would make a limit the request too, where there is no other.
            let new_request = defaults.iter().find_map(|it| it.requests.get(name)).copied().or(new_limit);
            let new_request = new_request.filter(|_| request.is_none() && !is_given("requests", name));

            // No request may be above its limit.
            if let Some(amount) = new_request {
                requests.push((name.into(), limit.map_or(amount, |limit| amount.min(limit))));
            }
            if let Some(amount) = new_limit {
                limits.push((name.into(), request.or(new_request).map_or(amount, |it| amount.max(it))));
            }
        }
        [requests, limits]
    }

    /// A patch can add a field only to a parent that exists.
    fn patch(&self, pointer: &str, [requests, limits]: &Lacking, fills: &mut Vec<(String, String)>) {
        let mut lists = Vec::new();
        for (list, stated, new) in [("requests", &self.requests, requests), ("limits", &self.limits, limits)]
        {
            let mut members = Vec::new();
            for (name, amount) in new {
                if stated.is_empty() {
                    members.push(format!(r#""{name}":"{amount}""#));
                } else {
                    fills.push((format!("{pointer}/{list}/{name}"), format!(r#""{amount}""#)));
                }
            }
            if members.is_empty() {
                continue;
            }
            let json = format!("{{{}}}", members.join(","));
            if self.has_resources {
                fills.push((format!("{pointer}/{list}"), json));
            } else {
                lists.push(format!(r#""{list}":{json}"#));
            }
        }
        if !lists.is_empty() {
            fills.push((pointer.into(), format!("{{{}}}", lists.join(","))));
        }
    }

    fn filled(&self, defaults: &[&Defaults]) -> Container {
        let [requests, limits] = self.lacking(defaults, &mut |_, _| false);
        let with = |stated: &ResourceList, new| stated.clone().into_iter().chain(new).collect();
        let resources = Resources {
            requests: with(&self.requests, requests),
            limits: with(&self.limits, limits),
            is_present: true,
        };
        Container {
            name: self.name.clone(),
            restart_policy: self.restart_policy.clone(),
            resources,
            ..Container::default()
        }
    }
}
