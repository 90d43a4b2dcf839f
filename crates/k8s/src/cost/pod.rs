//! What a pod costs.
//!
//! A tenant chooses how many containers and resources a pod has, so the work for one container must
//! not depend on how many there are of either in the rest of the pod.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stint_types::{Cost, Key, Quantity, Resource, Text};

use super::tally::Tally;
use crate::scope::pod_tags;
use crate::{Container, ContainerStatus, Pod, ResourceList, Resources};

/// How many seconds a pod without finalizers goes on costing after its time in deletion is up. The
/// API server deletes in two writes, and the first can end that time at once. Room that was freed
/// between the two would let a tenant have one pod more than its limit.
pub const LINGER: i64 = 10;

/// The cost of a pod in Kubernetes 1.`minor`, until it [lapses](lapses_at).
pub fn of_pod(pod: &Pod, minor: u16) -> Cost {
    let mut cost = Cost { tags: pod_tags(pod), ..Cost::of_object(&Resource::PODS) };
    if !matches!(pod.status.phase.as_deref(), Some("Succeeded" | "Failed")) {
        cost.charge(Key::PODS, Quantity::ONE);
        for (key, amount) in effective(pod, minor).into_amounts() {
            cost.charge(key, amount);
        }
    }
    cost
}

/// What is left of a pod's cost while it waits for room.
#[must_use]
pub fn while_waiting(full: &Cost) -> Cost {
    Cost { tags: full.tags.clone(), ..Cost::of_object(&Resource::PODS) }
}

/// What is left of a pod's cost once it has [lapsed](lapses_at).
#[must_use]
pub fn once_lapsed(full: &Cost) -> Cost {
    let mut cost = while_waiting(full);
    for (key, it) in full.usage.iter().filter(|(key, _)| key.meter().is_some()) {
        cost.charge(key.clone(), it);
    }
    cost
}

/// The Unix time after which a pod that is stuck in deletion stops costing more than its count.
///
/// The deletion timestamp already includes the grace period. Kubernetes adds it once more.
pub fn lapses_at(pod: &Pod) -> Option<i64> {
    let meta = &pod.metadata;
    let linger = if meta.finalizers.is_empty() { LINGER } else { 0 };
    Some(meta.deletion_timestamp?.saturating_add(meta.deletion_grace_period_seconds?).saturating_add(linger))
}

/// The requests and limits of a whole pod.
///
/// Kubernetes leaves out the spec while a resize is `Infeasible`. That is not done here: the kubelet can
/// carry out the spec at any time, without another write that could be refused.
fn effective(pod: &Pod, minor: u16) -> Tally {
    let statuses = statuses(pod);
    let mut total = if minor >= 37 && !pod.status.container_statuses.is_empty() {
        largest_total(pod, &statuses)
    } else {
        containers(pod, &|container, runs| {
            with_status(container, statuses.get(container.name.as_str()).copied().filter(|_| runs))
        })
    };

    if let Some(resources) = &pod.spec.resources {
        for (_, key, amount) in entries(resources).filter(|(name, ..)| is_pod_level(name)) {
            total.set(key, amount);
        }
    }
    for (_, key, overhead) in amounts(pod.spec.overhead.iter(), Key::request) {
        total.add(key, overhead);
    }
    // A pod without a limit stays without one.
    for (_, key, overhead) in amounts(pod.spec.overhead.iter(), Key::limit) {
        if !total.get(&key).is_zero() {
            total.add(key, overhead);
        }
    }
    // Never let a negative amount hide behind a positive one.
    for Container { resources, .. } in pod.spec.containers.iter().chain(&pod.spec.init_containers) {
        keep_negative(&mut total, &resources.limits, Key::limit);
        keep_negative(&mut total, &resources.requests, Key::request);
    }
    keep_negative(&mut total, &pod.spec.overhead, Key::request);
    total
}

fn keep_negative(total: &mut Tally, list: &ResourceList, key: fn(&str) -> Option<Key>) {
    for (_, key, amount) in amounts(list.iter().filter(|(_, amount)| amount.is_negative()), key) {
        total.set(key, amount);
    }
}

/// The most that a pod's containers take at once. `each` is told whether one runs for the pod's whole life.
fn containers(pod: &Pod, each: &dyn Fn(&Container, bool) -> Tally) -> Tally {
    let mut running = Tally::default();
    let mut init_peak = Tally::default();
    for container in &pod.spec.init_containers {
        if container.restart_policy.as_deref() == Some("Always") {
            running.add_all(each(container, true));
            continue;
        }
        // Of any other resource, the sidecars so far take no more than they will in the end.
        for (key, amount) in each(container, false).into_amounts() {
            let with_sidecars = amount + running.get(&key);
            init_peak.raise(key, with_sidecars);
        }
    }
    for container in &pod.spec.containers {
        running.add_all(each(container, true));
    }
    running.raise_all(init_peak);
    running
}

/// From Kubernetes 1.37, a pod in a resize costs the largest of what it asks for, what it was allocated and
/// what it has. So moving an amount from one container to another costs nothing.
fn largest_total(pod: &Pod, statuses: &Statuses<'_>) -> Tally {
    let reported = |of: fn(&ContainerStatus) -> Option<Tally>| {
        containers(pod, &|container, _| {
            let status = statuses.get(container.name.as_str()).copied();
            status.and_then(of).unwrap_or_else(|| keyed(&container.resources))
        })
    };
    let mut total = containers(pod, &|container, _| keyed(&container.resources));
    total.raise_all(reported(|status| Some(allocated(status)).filter(|it| !it.is_empty())));
    total.raise_all(reported(|status| status.resources.as_ref().map(keyed)));
    total
}

/// The status of each container, by its name.
type Statuses<'a> = BTreeMap<&'a str, &'a ContainerStatus>;

/// Of two statuses with one name, the last counts.
fn statuses(pod: &Pod) -> Statuses<'_> {
    let mut by_name = Statuses::new();
    for status in pod.status.container_statuses.iter().chain(&pod.status.init_container_statuses) {
        by_name.insert(status.name.as_str(), status);
    }
    by_name
}

/// During a resize a container costs the most of what it asks for and what it still has.
fn with_status(container: &Container, status: Option<&ContainerStatus>) -> Tally {
    let mut tally = keyed(&container.resources);
    if let Some(status @ ContainerStatus { resources: Some(actual), .. }) = status {
        tally.raise_all(keyed(actual));
        tally.raise_all(allocated(status));
    }
    tally
}

fn allocated(status: &ContainerStatus) -> Tally {
    let mut tally = Tally::default();
    for (_, key, amount) in amounts(status.allocated_resources.iter(), Key::request) {
        tally.set(key, amount);
    }
    tally
}

fn keyed(resources: &Resources) -> Tally {
    let mut tally = Tally::default();
    for (_, key, amount) in entries(resources) {
        tally.set(key, amount);
    }
    tally
}

fn entries(resources: &Resources) -> impl Iterator<Item = (&str, Key, Quantity)> {
    amounts(resources.limits.iter(), Key::limit).chain(amounts(resources.requests.iter(), Key::request))
}

/// The entries of `list` that quotas charge, rounded as the API server stores them.
fn amounts<'a>(
    list: impl Iterator<Item = (&'a str, &'a Quantity)>,
    key: fn(&str) -> Option<Key>,
) -> impl Iterator<Item = (&'a str, Key, Quantity)> {
    list.filter_map(move |(name, amount)| Some((name, key(name)?, amount.round_up_to_milli())))
}

fn is_pod_level(name: &str) -> bool {
    matches!(name, "cpu" | "memory") || name.starts_with("hugepages-")
}

/// A value that containers leave out, and must state if a quota limits it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unspecified {
    /// The request or limit.
    pub key: Key,
    /// The containers that lack it.
    pub containers: Vec<Text>,
}

/// The CPU and memory values that some container of `pod` leaves out.
pub fn unspecified(pod: &Pod) -> Vec<Unspecified> {
    let mut pod_level =
        pod.spec.resources.iter().flat_map(|set| set.requests.iter().chain(set.limits.iter()));
    if pod_level.any(|(name, _)| is_pod_level(name)) {
        return Vec::new();
    }
    let lacking = |key: Option<Key>, states: &dyn Fn(&Resources) -> bool| {
        let all = pod.spec.containers.iter().chain(&pod.spec.init_containers);
        let containers: Vec<_> = all.filter(|c| !states(&c.resources)).map(|c| c.name.clone()).collect();
        (!containers.is_empty()).then_some(Unspecified { key: key?, containers })
    };
    let both = ["cpu", "memory"].into_iter().flat_map(|name| {
        [
            lacking(Key::request(name), &|resources| resources.requests.get(name).is_some()),
            lacking(Key::limit(name), &|resources| resources.limits.get(name).is_some()),
        ]
    });
    both.flatten().collect()
}
