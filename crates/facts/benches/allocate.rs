//! Allocation where a search for a free value would be slowest: assess, facts and decide.
#![allow(clippy::unwrap_used, missing_docs)]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use serde_json::{Value, json};
use stint_api::{Phase, Policy, Resource, UID_RANGE};
use stint_facts::Snapshot;
use stint_policy::Chain;

const HOLDERS: u32 = 100_000;

fn store(cluster: &mut Snapshot, resource: &Resource, object: &Value) {
    cluster.store(Chain.measure(resource, object.to_string().as_bytes()).unwrap());
}

/// Times the mutating phase of creating `object`, which must be given the value `expected`.
fn allocate(
    criterion: &mut Criterion,
    name: &str,
    cluster: &Snapshot,
    (resource, object): (&str, Value),
    expected: &str,
) {
    let request =
        json!({"uid": "1", "operation": "CREATE", "resource": {"resource": resource}, "object": object});
    let review = json!({"request": request}).to_string();
    let decide = || {
        let ask = Chain.assess(Phase::Mutate, black_box(review.as_bytes())).unwrap();
        Chain.decide(&ask, &cluster.facts(&ask)).unwrap()
    };
    let patch = decide().patch.unwrap();
    assert!(patch.contains(&format!("\"{expected}\"")), "{patch}");
    criterion.bench_function(name, |bencher| bencher.iter(decide));
}

/// Only the last of 100,000 blocks is free. If namespaces hold less than their whole block, as
/// restored ones may, the taken IDs do not form one stretch.
fn blocks(criterion: &mut Criterion) {
    for (name, size) in [("last UID block", 10_000), ("last UID block, others half taken", 5_000)] {
        let mut cluster = Snapshot::default();
        let spec = json!({"namespaceSelector": {}, "range": "1000000000-1999999999/10000"});
        store(&mut cluster, &Resource::UID_POOLS, &json!({"metadata": {"name": "all"}, "spec": spec}));
        for nth in 0..HOLDERS - 1 {
            let block = format!("{}/{size}", 1_000_000_000 + nth * 10_000);
            let metadata = json!({"name": format!("n{nth}"), "annotations": {UID_RANGE: block}});
            store(&mut cluster, &Resource::NAMESPACES, &json!({"metadata": metadata}));
        }
        let namespace = json!({"metadata": {"name": "new"}});
        allocate(criterion, name, &cluster, ("namespaces", namespace), "1999990000/10000");
    }
}

/// The first 100,000 addresses of a /64 are taken.
fn addresses(criterion: &mut Criterion) {
    let mut cluster = Snapshot::default();
    let spec = json!({"namespaceSelector": {}, "cidrs": ["2001:db8::/64"]});
    store(&mut cluster, &Resource::ADDRESS_POOLS, &json!({"metadata": {"name": "edge"}, "spec": spec}));
    store(&mut cluster, &Resource::NAMESPACES, &json!({"metadata": {"name": "a"}}));
    for nth in 1..=HOLDERS {
        let spec =
            json!({"pool": "edge", "address": format!("2001:db8::{:x}:{:x}", nth >> 16, nth & 0xffff)});
        let claim = json!({"metadata": {"namespace": "a", "name": format!("c{nth}")}, "spec": spec});
        store(&mut cluster, &Resource::ADDRESS_CLAIMS, &claim);
    }
    let metadata =
        json!({"namespace": "a", "name": "web", "annotations": {"stint.dev/address-pool": "edge"}});
    let service = json!({"metadata": metadata, "spec": {"type": "LoadBalancer"}});
    allocate(criterion, "address from a /64", &cluster, ("services", service), "2001:db8::1:86a1");
}

criterion_group!(benches, blocks, addresses);
criterion_main!(benches);
