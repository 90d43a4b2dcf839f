//! The runner itself: a case that is wrong must fail, and say how.

use stint_corpus::{Case, InMemory};
use stint_policy::Chain;

const GIVEN: &str = "
story: A tenant with room for one Service, and two ports.
given:
  ClusterQuota a: {spec: {namespaceSelector: {}, hard: {services: 1}}}
  PortPool a: {spec: {namespaceSelector: {}, nodePorts: [30100-30101]}}
steps:
  - ";

fn fault(step: &str) -> String {
    let run = |case: Case| {
        let mut cluster = InMemory::new(&Chain, &case.given)?;
        case.verify(|step| cluster.answer(step))
    };
    Case::parse("wrong.yaml", &format!("{GIVEN}{{{step}}}")).and_then(run).unwrap_err()
}

#[test]
fn each_kind_of_expectation_can_fail() {
    for (expectation, cause) in [
        ("refused: full", "step 1: refusal"),
        ("admitted: true, warnings: [odd]", "step 1: warnings"),
        ("admitted: true, spec: {type: NodePort, ports: [{port: 80}]}", "step 1: fills"),
        ("admitted: true, fills: {spec: {type: NodePort}}", "step 1: fills"),
        ("admitted: true, usage: {}", "step 1: usage"),
        ("admitted: true, usage: {a: {count/services: 2}}", "step 1: usage"),
        (
            "admitted: true, usage: {a: {count/services: {change: 1, total: 1, namespace: 0}}}",
            "step 1: usage",
        ),
        ("admitted: true, problems: [odd]", "step 1: problems"),
    ] {
        let fault = fault(&format!("create: Service lone/web, {expectation}"));
        assert!(fault.starts_with(cause), "{expectation}: {fault}");
    }
}

#[test]
fn a_step_that_would_check_less_than_it_seems_to_is_an_error() {
    for (step, cause) in [
        ("create: Pod lone/web", "needs either `admitted: true` or `refused`"),
        ("create: Pod lone/web, admitted: true, useage: {}", "unknown field `useage`"),
        ("create: Pod lone/web, refused: full, usage: {}", "a refused write has no fills and no usage"),
        ("update: Pod lone/web, admitted: true", "Pod lone/web does not exist"),
    ] {
        let fault = fault(step);
        assert!(fault.contains(cause), "{step}: {fault}");
    }
}
