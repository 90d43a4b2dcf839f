//! The requests and limits that a quota gives to containers that leave them out.

use serde::{Deserialize, Serialize};
use stint_abi::{Question, Violation};
use stint_json::Raw;
use stint_k8s::ResourceList;
use stint_k8s::fields::{at, items_at, text_at};
use stint_types::{Cost, INDEXED_TAG, Quantity, Text};

use crate::resources::DefaultsSpec;

/// A quota's checked `defaults`, by the names that a container has for them, such as `cpu`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Defaults {
    /// Default requests.
    pub requests: ResourceList,
    /// Default limits.
    pub limits: ResourceList,
}

impl Defaults {
    /// What can have a default. Of any other resource, a container that names none needs none.
    pub const NAMES: [&str; 3] = ["cpu", "ephemeral-storage", "memory"];

    pub(crate) fn new(DefaultsSpec { requests, limits }: DefaultsSpec, faults: &mut Vec<Violation>) -> Self {
        for (field, list) in [("requests", &requests), ("limits", &limits)] {
            for (name, amount) in list.iter() {
                let cause = match limits.get(name) {
                    _ if !Self::NAMES.contains(&name) => "must be cpu, memory or ephemeral-storage".into(),
                    _ if amount.is_negative() => format!("{amount} is negative"),
                    _ if *amount >= Quantity::SUMMABLE => format!("must be below {}", Quantity::SUMMABLE),
                    Some(limit) if amount > limit => {
                        format!("{amount} is above the default limit of {limit}")
                    }
                    _ => continue,
                };
                faults.push(Violation::new(format!("spec.defaults.{field}[{name:.320}]"), cause));
            }
        }
        Self { requests, limits }
    }

    /// Whether there is nothing to fill in.
    pub fn is_empty(&self) -> bool {
        self.requests.is_empty() && self.limits.is_empty()
    }

    /// Tags the `cost` of a LimitRange with each value that it has a default for.
    pub fn tag_limit_range(json: &str, cost: &mut Cost) {
        let mut limits = items_at(json, &["spec", "limits"]);
        limits.retain(|Raw(limit)| text_at(limit, &["type"]).is_some_and(|it| it == "Container"));
        for (list, field) in [("requests", "defaultRequest"), ("limits", "default")] {
            for name in Self::NAMES {
                if limits.iter().any(|Raw(limit)| at(limit, &[field, name]).is_some()) {
                    cost.tags.push((tag(list, name), Some("set".into())));
                }
            }
        }
    }

    /// Whether a LimitRange of the namespace has a default for `name` in `list`, which is `requests` or `limits`.
    pub fn is_in_a_limit_range(list: &str, name: &str) -> Question {
        Question::HasOtherValue { tag: tag(list, name), value: Text::default() }
    }
}

fn tag(list: &str, name: &str) -> Text {
    format!("{INDEXED_TAG}default {list}.{name}").into()
}
