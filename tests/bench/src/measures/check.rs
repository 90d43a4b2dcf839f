//! The whole of `stint check` on 10,000 manifests: starting, compiling the module, reading YAML,
//! deciding and printing.

use std::fs;
use std::time::Instant;

use anyhow::Result;
use stint_testbed::Run;

use crate::Bench;
use crate::report::{Figures, Row, Target};
use crate::stats::{interleave, median};

const TENANTS: usize = 100;

pub(super) async fn run(bench: &Bench) -> Result<Figures> {
    let (folder, sizes) = (tempfile::tempdir()?, [bench.size(10_000, 400), 1]);
    fs::write(folder.path().join("state.yaml"), (0..TENANTS).map(tenant).collect::<String>())?;
    for size in sizes {
        fs::write(folder.path().join(format!("{size}.yaml")), (0..size).map(manifest).collect::<String>())?;
    }
    let times = interleave(bench.size(5, 1), async |side| {
        let (manifests, began) = (format!("{}.yaml", sizes[side]), Instant::now());
        let command = Run::new(&bench.stint).args(["check", "-f", &manifests, "--state", "state.yaml"]);
        // It succeeds only if every object is admitted.
        command.folder(&folder).stdout().await?;
        Ok(began.elapsed().as_secs_f64())
    });
    let [all, one] = times.await?.map(median);
    Ok([Row::new("`stint check` of 10,000 objects", all, " s")
        .target(Target::Under(2.0))
        .detail(format!("{one:.2} s for one"))]
    .into())
}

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
