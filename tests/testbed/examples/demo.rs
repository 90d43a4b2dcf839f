//! `make demo`: a control plane with stint and the example tenant, to try with kubectl.

use std::path::Path;

use anyhow::{Context, Result};
use stint_testbed::{ControlPlane, PATIENCE, Stint, eventually, repository, tool};
use tokio::signal::unix::{SignalKind, signal};

#[tokio::main]
async fn main() -> Result<()> {
    let binary = std::env::args_os().nth(1);
    let binary = binary.context("usage: demo PATH-TO-STINT")?;
    let binary = std::path::absolute(binary)?;
    stint_testbed::quiet();

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    tokio::select! {
        result = run(&binary) => result?,
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
        _ = hangup.recv() => {}
    }
    println!("\nStopped, and removed the cluster.");
    Ok(())
}

/// Runs until it fails. Dropping it stops everything.
async fn run(binary: &Path) -> Result<()> {
    println!("Starting etcd, kube-apiserver and kube-controller-manager...");
    let plane = ControlPlane::builder().controllers(["*"]).start().await?;
    println!("Starting stint...");
    let stint = Stint::start(binary, &plane).await?;

    println!("Applying examples/tenant...");
    let examples = repository().join("examples");
    // A pod is refused until its namespace has a default ServiceAccount.
    eventually(PATIENCE, async || {
        let apply = plane.kubectl(["apply", "-f"])?;
        apply.arg(examples.join("tenant")).stdout().await
    })
    .await?;
    plane.cluster().wait_ready("ClusterQuota", "acme").await?;

    let replica = stint.replicas.first().context("no replica")?;
    let kubectl = tool("kubectl")?;
    let folder = |program: &Path| program.parent().unwrap_or(program).display().to_string();
    println!(
        r#"
Ready. In another terminal:

  export KUBECONFIG="{kubeconfig}"
  export PATH="{stint_folder}:{kubectl_folder}:$PATH"

  # The tenant acme has two namespaces, and room for two more pods.
  kubectl get clusterquotas
  stint status

  # Ask for five. Two are created, and the events say why the others are not.
  kubectl apply -f "{examples}/workers.yaml"
  kubectl -n acme-dev get deployment,pods
  kubectl -n acme-dev events --types=Warning

  # Make room in the other namespace. The Deployment takes it on its next try.
  kubectl -n acme-prod delete pod shop

  # Pools of node ports, UIDs and addresses.
  kubectl apply -f "{examples}/pools"

The cluster has no nodes, so pods stay Pending.
stint's log is {log}, and its metrics are at http://{admin}/metrics.
Ctrl-C stops everything."#,
        kubeconfig = plane.kubeconfig().display(),
        stint_folder = folder(binary),
        kubectl_folder = folder(&kubectl),
        examples = examples.display(),
        log = replica.log_path().display(),
        admin = replica.admin_address(),
    );
    std::future::pending().await
}
