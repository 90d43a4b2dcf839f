//! Pod creates a second through a real API server.
//!
//! Each side has a control plane of its own, so that none pays for another's watch or webhook.

use std::time::Duration;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use stint_testbed::{Certificates, ControlPlane, PATIENCE, Protocol, Replica, eventually};

use crate::objects::{hard, namespace_name};
use crate::planes::{Tenant, pod};
use crate::report::{Chart, Figures, Row, Side, Target, grouped};
use crate::stats::{interleave, median, ratio};
use crate::{Bench, yes};

const NAMESPACES: usize = 20;

/// How many clients there are, and how many pods they create in one turn.
const LOADS: [(usize, usize); 3] = [(1, 400), (8, 640), (64, 960)];

/// Lets the last side's watches and controller finish before the next side starts.
const REST: Duration = Duration::from_millis(100);

pub(super) async fn run(bench: &Bench) -> Result<Figures> {
    let ((with_stint, _stint), with_quotas, (with_yes, yes)) =
        tokio::try_join!(Tenant::under_stint(bench, NAMESPACES), under_built_in_quotas(), under_yes())?;
    let (mut tenants, probes) = ([with_stint, with_quotas, with_yes], yes::reviews(&yes).await?);

    let (mut against_quotas, mut against_yes, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    for (clients, pods) in LOADS {
        let rates @ [stint, quotas, yes] = &interleave(bench.size(7, 1), async |side| {
            tokio::time::sleep(REST).await;
            tenants[side].create_pods(bench.size(pods, clients.max(10)), clients).await
        })
        .await?;
        let medians = rates.each_ref().map(|rates| median(rates.iter().copied()));
        let load = format!("{clients} client{}", if clients == 1 { "" } else { "s" });
        let row = |name, target, other: &[f64], rate| {
            Row::new(format!("Pod creates a second at {load}, against {name}"), ratio(stint, other), "×")
                .target(target)
                .detail(format!("{} against {}", grouped(medians[0]), grouped(rate)))
        };
        let target = (clients < 64).then_some(Target::AtLeast(1.5));
        against_quotas.push(row("the built-in quota", target, quotas, medians[1]));
        against_yes.push(row("the yes-only webhook", Some(Target::AtLeast(0.9)), yes, medians[2]));
        groups.push((load, [Side::Stint, Side::BuiltIn, Side::Yes].into_iter().zip(medians).collect()));
    }

    let [with_stint, with_quotas, with_yes] = &tenants;
    with_stint.counted_by_stint().await?;
    counted_by_built_in_quotas(with_quotas).await?;
    let reviews = yes::reviews(&yes).await? - probes;
    ensure!(reviews == with_yes.pods, "the yes-only webhook saw {reviews} of {} pods", with_yes.pods);

    let chart = Chart { title: "Pod creates a second through an API server".into(), groups };
    Ok(Figures { rows: [against_quotas, against_yes].concat(), chart: Some(chart) })
}

async fn under_built_in_quotas() -> Result<Tenant> {
    let plane = ControlPlane::builder().controllers(["resourcequota"]).start().await?;
    let tenant = Tenant::new(plane, NAMESPACES).await?;
    for index in 0..NAMESPACES {
        let metadata = json!({"name": "own", "namespace": namespace_name(index)});
        let quota = json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": hard()}});
        tenant.plane.cluster().create(&quota).await?;
    }
    counted_by_built_in_quotas(&tenant).await?;
    Ok(tenant)
}

async fn counted_by_built_in_quotas(tenant: &Tenant) -> Result<()> {
    eventually(PATIENCE, async || {
        for index in 0..NAMESPACES {
            let key = format!("{}/own", namespace_name(index));
            let quota = tenant.plane.cluster().get("ResourceQuota", &key).await?;
            Tenant::check_usage(&quota["status"]["used"], tenant.pods_in(index))?;
        }
        Ok(())
    })
    .await
}

async fn under_yes() -> Result<(Tenant, Replica)> {
    let (tenant, certificates) =
        (Tenant::new(ControlPlane::start().await?, NAMESPACES).await?, Certificates::generate()?);
    let (yes, cluster) = (yes::start(&certificates).await?, tenant.plane.cluster());
    let client = json!({
        "url": format!("{}/validate", Protocol::Http1.url(yes.address())),
        "caBundle": BASE64_STANDARD.encode(std::fs::read(certificates.ca())?),
    });
    let configuration = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "yes"},
        "webhooks": [{
            "name": "yes.bench.stint.dev",
            "clientConfig": client,
            "rules": [{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"]}],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }],
    });
    cluster.create(&configuration).await?;

    let mut probe = pod(0);
    probe["metadata"]["namespace"] = json!(namespace_name(0));
    eventually(PATIENCE, async || {
        cluster.dry_run(&probe).await?;
        ensure!(yes::reviews(&yes).await? > 0, "the API server does not call the yes-only webhook");
        Ok(())
    })
    .await?;
    Ok((tenant, yes))
}
