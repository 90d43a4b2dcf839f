//! The real module, which must serve ordinary objects without growing its memory.

use stint_api::{Facts, Phase, Policy, Resource};
use stint_runtime::{Limits, Runtime};

const REVIEW: &str = include_str!("../../../../tests/bench/fixtures/review.json");
const RUNNING_POD: &str = include_str!("../../../../tests/bench/fixtures/running-pod.json");

/// The running pod, with `bytes` more in its containers' arguments.
fn pod(bytes: usize) -> String {
    RUNNING_POD.replacen(r#""image":"#, &format!(r#""args":["{}"],"image":"#, "x".repeat(bytes)), 1)
}

#[test]
fn only_a_large_object_costs_a_new_instance() {
    let runtime = Runtime::load(stint_module::POLICY, Limits::default()).unwrap();
    let measure = |pod: &str| runtime.measure(&Resource::PODS, pod.as_bytes()).unwrap();

    let ask = runtime.assess(Phase::Validate, REVIEW.as_bytes()).unwrap();
    assert_eq!(runtime.decide(&ask, &Facts::default()).unwrap().refusal, None);
    let record = measure(&pod(32 << 10));
    assert_eq!(measure(RUNNING_POD), record);
    assert_eq!(runtime.instances_made(), 1);

    assert_eq!(measure(&pod(1 << 20)), record);
    assert_eq!(measure(RUNNING_POD), record);
    assert_eq!(runtime.instances_made(), 2);
}
