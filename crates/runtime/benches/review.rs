//! One ordinary pod through the module, beside the same code built natively.
//!
//! The module's figures include restoring its memory after every call. Set `STINT_POLICY` to the
//! path of another build of the module to measure that one.
#![allow(clippy::unwrap_used, missing_docs)]

use std::hint::black_box;
use std::{env, fs};

use criterion::{Criterion, criterion_group, criterion_main};
use stint_api::{Phase, Policy, Resource, Verdict};
use stint_facts::Snapshot;
use stint_policy::Chain;
use stint_runtime::{Limits, Runtime};

/// The creation of a pod, with the defaults and the `managedFields` that the API server adds.
const REVIEW: &[u8] = include_bytes!("../../../tests/bench/fixtures/review.json");
/// The same pod once a kubelet runs it.
const RUNNING_POD: &[u8] = include_bytes!("../../../tests/bench/fixtures/running-pod.json");

const NAMESPACE: &str = r#"{"metadata": {"name": "a-dev", "labels": {"tenant": "a"}}}"#;
const QUOTA: &str = r#"{"metadata": {"name": "tenant-a"}, "spec": {
    "namespaceSelector": {"matchLabels": {"tenant": "a"}},
    "hard": {"pods": 100, "requests.cpu": 20, "requests.memory": "64Gi", "limits.memory": "128Gi"}}}"#;

fn cluster() -> Snapshot {
    let mut cluster = Snapshot::default();
    for (resource, object) in [(Resource::NAMESPACES, NAMESPACE), (Resource::CLUSTER_QUOTAS, QUOTA)] {
        cluster.store(Chain.measure(&resource, object.as_bytes()).unwrap());
    }
    cluster
}

fn review(policy: &impl Policy, cluster: &Snapshot) -> Verdict {
    let ask = policy.assess(Phase::Validate, black_box(REVIEW)).unwrap();
    policy.decide(&ask, &cluster.facts(&ask)).unwrap()
}

fn pod(criterion: &mut Criterion) {
    let module = env::var_os("STINT_POLICY").map(|path| fs::read(path).unwrap());
    let module = Runtime::load(module.as_deref().unwrap_or(stint_module::POLICY), Limits::default()).unwrap();
    let cluster = cluster();

    let verdict = review(&module, &cluster);
    assert_eq!((&verdict.refusal, verdict.charges[0].lines.len()), (&None, 4));
    assert_eq!(verdict, review(&Chain, &cluster));
    let mut group = criterion.benchmark_group("review");
    group.bench_function("module", |bencher| bencher.iter(|| review(&module, &cluster)));
    group.bench_function("native", |bencher| bencher.iter(|| review(&Chain, &cluster)));
    group.finish();

    let measure = |policy: &dyn Policy| policy.measure(&Resource::PODS, black_box(RUNNING_POD)).unwrap();
    assert_eq!(measure(&module), measure(&Chain));
    let mut group = criterion.benchmark_group("measure");
    group.bench_function("module", |bencher| bencher.iter(|| measure(&module)));
    group.bench_function("native", |bencher| bencher.iter(|| measure(&Chain)));
    group.finish();

    assert_eq!(module.instances_made(), 1, "a call grew the module's memory");
}

criterion_group!(benches, pod);
criterion_main!(benches);
