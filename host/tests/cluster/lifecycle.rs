//! A replica's start and its end.

use std::ffi::OsString;

use anyhow::{Result, ensure};
use serde_json::json;
use stint_testbed::{Certificates, ControlPlane, PATIENCE, Protocol, Replica, Run, eventually};

use crate::support::{STINT, Tenant, forbidden, ledger, object, size};

/// Every other test applies the manifests first.
#[tokio::test]
async fn a_replica_waits_for_its_manifests_and_leaves_cleanly() -> Result<()> {
    let plane = ControlPlane::start().await?;
    let cluster = &plane.cluster();
    let certificates = Certificates::generate()?;
    let args: [OsString; 7] = [
        "--tls-cert".into(),
        certificates.cert().into(),
        "--tls-key".into(),
        certificates.key().into(),
        "--kubeconfig".into(),
        plane.kubeconfig().into(),
        "--shutdown-delay=5s".into(),
    ];
    let mut replica = Replica::new(STINT, args)?;
    replica.spawn()?;
    wait_unready(&replica, "no resource named clusterquotas.stint.dev").await?;
    replica.admin("/healthz").await?;

    let url = Protocol::Http1.url(replica.address());
    let manifests = Run::new(STINT).args(["manifests", "--url", &url, "--ca-file"]).arg(certificates.ca());
    let manifests = manifests.stdout().await?;
    plane.apply_manifests(&manifests).await?;
    replica.wait_ready().await?;
    let tenant = Tenant::new(cluster, "a", 1, json!({"pods": 10_000, "secrets": 0})).await?;

    // Applying them again undoes none of the rules.
    plane.apply_manifests(&manifests).await?;
    let secret = object("v1", "Secret", "a-0", "key", json!(null));
    assert!(forbidden(cluster.create(&secret).await)?.contains("exceeded quota: a,"));

    let mut pods = 0..;
    let mut admit = async || cluster.create(&tenant.pod(pods.next().unwrap_or_default())).await;
    let grants = async || anyhow::Ok(size(&ledger(cluster, "a").await?["spec"]["grants"]));
    eventually(PATIENCE, async || {
        admit().await?;
        ensure!(grants().await? == 1, "no grant was taken");
        Ok(())
    })
    .await?;

    // Unready, it goes on admitting until the Service has let go of it.
    replica.terminate()?;
    wait_unready(&replica, "stopping").await?;
    admit().await?;
    // Its grant is in use to the last.
    while admit().await.is_ok() {}

    assert_eq!(replica.exited().await?.code(), Some(0));
    assert_eq!(grants().await?, 0);
    assert_eq!(cluster.list("Lease", Some("stint-system")).await?, [json!(null); 0]);

    // A new replica is not ready before it has counted.
    replica.restart().await?;
    let counted = replica.metrics().await?.sum("stint_quota_used", &[("key", "pods")]);
    assert_eq!(counted, Some(tenant.stored_pods().await? as f64));
    Ok(())
}

async fn wait_unready(replica: &Replica, reason: &str) -> Result<()> {
    eventually(PATIENCE, async || {
        let answer = replica.admin("/readyz").await.unwrap_or_else(|error| error.to_string());
        ensure!(answer.contains("503") && answer.contains(reason), answer);
        Ok(())
    })
    .await
}
