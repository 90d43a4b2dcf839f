use anyhow::{Result, ensure};
use serde_json::json;
use stint_testbed::{Certificates, Cluster, ControlPlane, PATIENCE, Webhook, eventually, refusal, status_of};

use crate::pod;

#[tokio::test]
async fn stores_objects_enforces_rbac_and_survives_a_restart() -> Result<()> {
    let mut plane = ControlPlane::start().await?;
    let cluster = plane.cluster();
    let namespace = cluster.create_namespace("a", &[("tenant", "a")]).await?;
    assert_eq!(namespace["metadata"]["labels"]["tenant"], "a");

    let web = cluster.create(&pod("a", "web")).await?;
    let again = refusal(cluster.create(&pod("a", "web")).await)?;
    assert_eq!((again.code, again.reason.as_str()), (409, "AlreadyExists"));
    cluster.dry_run(&pod("a", "dry")).await?;
    assert_eq!(cluster.list("Pod", Some("a")).await?.len(), 1);

    let done = json!({"status": {"phase": "Succeeded"}});
    cluster.patch_subresource("Pod", "a/web", "status", &done).await?;
    assert_eq!(refusal(cluster.replace(&web).await)?.reason, "Conflict");

    let account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: bot, namespace: a}}";
    plane.apply_manifests(format!("---\n{account}")).await?;
    let bot = Cluster::connect(&plane.service_account_kubeconfig("a", "bot").await?).await?;
    let forbidden = refusal(bot.get("Pod", "a/web").await)?;
    assert_eq!(forbidden.code, 403);
    assert!(forbidden.message.contains("system:serviceaccount:a:bot"));

    plane.kill_api_server();
    let unanswered = cluster.get("Pod", "a/web").await.unwrap_err();
    assert!(status_of(&unanswered).is_none(), "{unanswered:#}");
    plane.restart_api_server().await?;
    let stored = cluster.get("Pod", "a/web").await?;
    assert_eq!(stored["status"]["phase"], "Succeeded");

    cluster.delete("Pod", "a/web").await?;
    assert_eq!(refusal(cluster.get("Pod", "a/web").await)?.code, 404);
    Ok(())
}

#[tokio::test]
async fn controllers_run_and_a_webhook_can_refuse_them() -> Result<()> {
    let builder = ControlPlane::builder().controllers(["deployment", "replicaset"]);
    let plane = builder.start().await?;
    let cluster = plane.cluster();
    let webhook = Webhook::start(&Certificates::generate()?, |request| match request["namespace"].as_str() {
        Some("closed") => Err("no pods here".into()),
        _ => Ok(()),
    })
    .await?;
    webhook.register(&cluster, "other", &["pods"]).await?;

    for namespace in ["open", "closed"] {
        cluster.create_namespace(namespace, &[]).await?;
        let create = ["create", "deployment", "web", "--image=web", "--replicas=3"];
        let kubectl = plane.kubectl(create)?.args(["-n", namespace]);
        kubectl.stdout().await?;
    }
    eventually(PATIENCE, async || {
        let pods = cluster.list("Pod", None).await?.len();
        ensure!(pods == 3, "{pods} pods");
        let status = cluster.get("Deployment", "closed/web").await?["status"].to_string();
        ensure!(status.contains("denied the request: no pods here"), status);
        Ok(())
    })
    .await
}
