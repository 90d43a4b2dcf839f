//! The whole of `stint check` on 10,000 manifests: starting, compiling the module, reading YAML,
//! deciding and printing.
#![allow(missing_docs, clippy::unwrap_used)]

use std::fs;
use std::process::{Command, Stdio};

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};

const TENANTS: usize = 100;
const OBJECTS: usize = 10_000;

fn tenant(index: usize) -> String {
    let (first, last) = (30_100 + index * 25, 30_124 + index * 25);
    format!(
        "---
apiVersion: v1
kind: Namespace
metadata: {{name: t{index}, labels: {{tenant: t{index}}}}}
---
apiVersion: stint.dev/v1alpha1
kind: ClusterQuota
metadata: {{name: t{index}}}
spec:
  namespaceSelector: {{matchLabels: {{tenant: t{index}}}}}
  hard: {{pods: 500, requests.cpu: 100, limits.memory: 1Ti, services: 50, configmaps: 50}}
---
apiVersion: stint.dev/v1alpha1
kind: PortPool
metadata: {{name: t{index}}}
spec:
  namespaceSelector: {{matchLabels: {{tenant: t{index}}}}}
  nodePorts: [{first}-{last}]
"
    )
}

/// In turn for each tenant: a Pod, a Deployment of two replicas, a NodePort Service, a ConfigMap.
fn manifest(index: usize) -> String {
    let pod = "containers:
      - name: app
        image: example.com/app:1.0
        ports:
        - containerPort: 8080
        resources:
          requests: {cpu: 100m, memory: 128Mi}
          limits: {memory: 256Mi}";
    let (api_version, kind, body) = match index / TENANTS % 4 {
        0 => ("v1", "Pod", format!("spec:\n      {pod}")),
        1 => ("apps/v1", "Deployment", format!("spec:\n  replicas: 2\n  template:\n    spec:\n      {pod}")),
        2 => ("v1", "Service", "spec:\n  type: NodePort\n  ports:\n  - port: 80".into()),
        _ => ("v1", "ConfigMap", "data:\n  level: info".into()),
    };
    let tenant = index % TENANTS;
    format!(
        "---
apiVersion: {api_version}
kind: {kind}
metadata:
  name: app{index}
  namespace: t{tenant}
  labels: {{app: app{index}}}
{body}
"
    )
}

fn check(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("state.yaml"), (0..TENANTS).map(tenant).collect::<String>()).unwrap();
    fs::write(folder.path().join("app.yaml"), (0..OBJECTS).map(manifest).collect::<String>()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_stint"));
    command
        .args(["check", "-f", "app.yaml", "--state", "state.yaml"])
        .current_dir(&folder)
        .stdout(Stdio::null());

    let mut group = criterion.benchmark_group("check");
    group.sample_size(10).sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(OBJECTS as u64));
    group.bench_function("10000 manifests", |bencher| {
        bencher.iter(|| assert!(command.status().unwrap().success()))
    });
    group.finish();
}

criterion_group!(benches, check);
criterion_main!(benches);
