//! Kinds that come and go, and objects that cannot be read.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use stint_testbed::{Cluster, PATIENCE, eventually, refusal};

use crate::support::{Tenant, forbidden, key, object, quota, requesting, text};

pub(crate) async fn a_newly_named_kind_is_counted_and_checked(cluster: &Cluster) -> Result<()> {
    let tenant = Tenant::new(cluster, "named", 2, json!({"pods": 9})).await?;
    let account =
        |index| object("v1", "ServiceAccount", tenant.namespace(index), &format!("a{index}"), Value::Null);
    cluster.create(&account(0)).await?;
    assert!(!is_sent_to_stint(cluster, "serviceaccounts").await?);

    tenant.limit(json!({"pods": 9, "count/serviceaccounts": 2})).await?;
    assert!(is_sent_to_stint(cluster, "serviceaccounts").await?);
    cluster.create(&account(1)).await?;
    assert!(forbidden(cluster.create(&account(2)).await)?.contains("used: count/serviceaccounts=2,"));
    tenant.wait_used(json!({"pods": "0", "count/serviceaccounts": "2"})).await?;

    tenant.limit(json!({"pods": 9})).await?;
    cluster.create(&account(2)).await?;
    eventually(PATIENCE, async || {
        ensure!(!is_sent_to_stint(cluster, "serviceaccounts").await?, "the rule has stayed");
        Ok(())
    })
    .await?;
    tenant.wait_used(json!({"pods": "0"})).await.map(drop)
}

pub(crate) async fn a_custom_kind_comes_and_goes(cluster: &Cluster) -> Result<()> {
    let tenant = Tenant::unlimited(cluster, "custom", 2).await?;
    let widget = |index| {
        object("example.com/v1", "Widget", tenant.namespace(index), &format!("w{index}"), Value::Null)
    };
    cluster.apply(&quota("custom", "custom", json!({"pods": 2, "count/widgets.example.com": 1}))).await?;

    for round in 0..2 {
        eventually(PATIENCE, async || {
            let ready = cluster.get("ClusterQuota", "custom").await?["status"]["conditions"][0].clone();
            ensure!(ready["status"] == "False" && ready["reason"] == "CannotCount", "{ready}");
            ensure!(text(&ready["message"]).contains("no resource named widgets.example.com"), "{ready}");
            Ok(())
        })
        .await?;
        // The quota's other keys are still served.
        cluster.create(&tenant.pod(round)).await?;

        cluster.create(&widgets()).await?;
        cluster.wait_ready("ClusterQuota", "custom").await?;
        cluster.create(&widget(0)).await?;
        let message = forbidden(cluster.create(&widget(1)).await)?;
        assert!(
            message.starts_with("widgets.example.com \"w1\" is forbidden: exceeded quota: custom,"),
            "{message}"
        );
        tenant.wait_used(json!({"pods": (round + 1).to_string(), "count/widgets.example.com": "1"})).await?;
        cluster.delete("CustomResourceDefinition", "widgets.example.com").await?;
    }
    assert!(forbidden(cluster.create(&tenant.pod(2)).await)?.contains("used: pods=2, limited: pods=2"));
    Ok(())
}

pub(crate) async fn an_unreadable_object_is_reported_and_stops_nothing(cluster: &Cluster) -> Result<()> {
    let tenant =
        Tenant::new(cluster, "garbled", 1, json!({"count/pods": 3, "requests.memory": "2Gi"})).await?;
    let absurd = json!({"memory": "7".repeat(2000)});
    let status = refusal(cluster.create(&requesting(tenant.pod(0), absurd.clone())).await)?;
    assert!(status.message.contains("cannot read the object"), "{status:?}");

    // No webhook sees a pod's status.
    let pod = cluster.create(&requesting(tenant.pod(0), json!({"memory": "1Gi"}))).await?;
    let status =
        json!({"status": {"containerStatuses": [{"name": "app", "resources": {"requests": absurd}}]}});
    cluster.patch_subresource("Pod", &key(&pod), "status", &status).await?;
    let note = eventually(PATIENCE, async || {
        let events = cluster.list("Event", Some("default")).await?;
        let mut events = events.into_iter().filter(|event| event["involvedObject"]["name"] == "garbled-0");
        Ok(events.find(|event| event["reason"] == "Unreadable").context("no Event")?["message"].take())
    })
    .await?;
    assert!(text(&note).contains("garbled-0/pod-0") && text(&note).contains("requests.memory"), "{note}");

    cluster.create(&requesting(tenant.pod(1), json!({"memory": "1Gi"}))).await?;
    let message = forbidden(cluster.create(&requesting(tenant.pod(2), json!({"memory": "2Gi"}))).await)?;
    assert!(message.contains("exceeded quota: garbled, requested: requests.memory=2Gi,"), "{message}");
    cluster.wait_ready("ClusterQuota", "garbled").await?;
    cluster.delete("Pod", &key(&pod)).await?;
    tenant.wait_used(json!({"count/pods": "1", "requests.memory": "1Gi"})).await.map(drop)
}

async fn is_sent_to_stint(cluster: &Cluster, resource: &str) -> Result<bool> {
    let rules = cluster.get("ValidatingWebhookConfiguration", "stint-rules").await?;
    Ok(rules["webhooks"].to_string().contains(&format!("\"{resource}\"")))
}

fn widgets() -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object"}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    })
}
