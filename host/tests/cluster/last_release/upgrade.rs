//! An upgrade and a rollback under load, on the same quotas, pools and ledgers.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt};
use kube::api::{WatchEvent, WatchParams};
use serde_json::{Value, json};
use stint_testbed::{Cluster, ControlPlane, PATIENCE, Webhook, eventually, last_release, refusal, status_of};

use super::fleet::Fleet;
use super::rush::Rush;
use super::versions::ensure_none_is_backdated;
use crate::churn::Churn;
use crate::pools::refused;
use crate::support::{STINT, Tenant, enforce, key, object, quota, text};

/// Holds outlast the test, so that each replica inherits those of all the replicas before it.
const ARGS: &[&str] = &["--expiry-margin=1h"];
const CHURN_LIMIT: usize = 10;

#[tokio::test]
#[ignore = "`make test-release` runs it"]
async fn old_and_new_replicas_keep_the_same_books() -> Result<()> {
    let old = &last_release("stint")?;
    let new = Path::new(STINT);
    let mut plane = ControlPlane::start().await?;
    let cluster = &plane.cluster();
    let mut fleet = Fleet::start(&plane, old, ARGS).await?;
    let veto = Webhook::start(&fleet.certificates, |request| match request["name"].as_str() {
        Some("vetoed") => Err("vetoed".into()),
        _ => Ok(()),
    })
    .await?;
    veto.register(cluster, "veto", &["persistentvolumeclaims"]).await?;

    let busy = Tenant::new(cluster, "busy", 2, json!({"count/pods": CHURN_LIMIT})).await?;
    let mut load = Load {
        cluster,
        rush: Rush::new(cluster).await?,
        churn: Churn::new(cluster, &busy).await?,
        busy: &busy,
        leaky: Tenant::new(cluster, "leaky", 8, json!({"requests.storage": 100})).await?,
        leaked: 0,
    };
    load.round(&fleet).await.context("old alone")?;
    ensure_none_is_backdated(cluster).await?;
    let queued = Tenant::unlimited(cluster, "queued", 1).await?;
    all_share_and_queue(cluster, &fleet, &queued).await.context("old alone")?;
    let first_round = last_write(cluster).await?;

    load.during(fleet.add(new, ARGS)).await?;
    load.round(&fleet).await.context("old beside new, with the old CRDs")?;
    fleet.install(&plane, new).await?;
    load.round(&fleet).await.context("old beside new, with the new CRDs")?;
    all_share_and_queue(cluster, &fleet, &queued).await.context("old beside new")?;

    load.during(fleet.retire(0)).await?;
    load.round(&fleet).await.context("new alone")?;

    // A rolling rollback, which is called off. As with Helm, the CRDs stay as they are.
    load.during(fleet.add(old, ARGS)).await?;
    load.round(&fleet).await.context("new beside old")?;
    load.during(fleet.retire(1)).await?;
    load.round(&fleet).await.context("new alone again")?;

    // A rollback in which the old replica finds only what new ones have written.
    fleet.retire(0).await?;
    fleet.add(old, ARGS).await?;
    load.round(&fleet).await.context("old again")?;

    plane.uncover_history().await?;
    assert_eq!(load.churn.peak().await?, CHURN_LIMIT, "the most pods that the busy tenant ever had");
    let writes = ledger_writes(cluster).await?;
    for ledger in &writes {
        // The old replica opens a ledger in format 1, and goes back to it if it misreads a new one's Lease.
        ensure!(
            version(ledger)? <= first_round || ledger["spec"]["format"] == 2,
            "not in format 2: {ledger}"
        );
    }
    none_was_lost(&writes)
}

/// Each replica must accept a spec that uses the last release's newest fields, and give a new pod the gate.
async fn all_share_and_queue(cluster: &Cluster, fleet: &Fleet, tenant: &Tenant) -> Result<()> {
    let mut queued = quota(&tenant.name, &tenant.name, json!({"pods": 1, "namespaces": 1}));
    queued["spec"]["shares"] = json!([{"name": "all", "namespaceSelector": {}}]);
    queued["spec"]["enforcement"] = json!("Queue");
    enforce(cluster, &queued).await?;

    let mut before = Vec::new();
    for phase in ["mutate", "validate"] {
        before.push((phase, fleet.read("stint_decisions_total", &[("phase", phase)]).await?));
    }
    let mut fresh = queued.clone();
    fresh["metadata"]["name"] = json!("fresh");
    // Calls that come one at a time all reach one replica, as the API server takes the connection that it
    // used last. The inner result is of what may never fail.
    eventually(PATIENCE, async || {
        fleet.spread_calls().await?;
        let attempts = (0..16).map(async |index| {
            cluster.dry_run(&fresh).await?;
            let pod = cluster.dry_run(&tenant.pod(index)).await?;
            ensure!(pod["spec"]["schedulingGates"] == json!([{"name": "stint.dev/quota"}]), "no gate: {pod}");
            Ok(())
        });
        if let Err(error) = try_join_all(attempts).await {
            return Ok(Err(error));
        }
        for (phase, before) in &before {
            let after = fleet.read("stint_decisions_total", &[("phase", phase)]).await?;
            ensure!(
                before.iter().zip(&after).all(|(a, b)| a < b),
                "a replica was idle: {before:?}, {after:?}"
            );
        }
        Ok(Ok(()))
    })
    .await?
}

/// What the tenants do.
struct Load<'a> {
    cluster: &'a Cluster,
    rush: Rush<'a>,
    /// The pods of `busy`, which come and go while replicas do.
    churn: Churn<'a>,
    busy: &'a Tenant,
    /// Another webhook refuses one of its volume claims in each round, which leaves a hold of one byte.
    leaky: Tenant,
    leaked: usize,
}

impl Load<'_> {
    /// Makes a change to the fleet while the busy tenant keeps running into its limit.
    async fn during(&self, change: impl Future<Output = Result<()>>) -> Result<()> {
        let change = async {
            self.churn.progress(CHURN_LIMIT).await?;
            change.await?;
            self.churn.progress(CHURN_LIMIT).await
        };
        for failure in self.churn.during(6, change).await?.1 {
            // The API server may pick an idle connection just as a replica that is leaving closes it.
            let cut_off = status_of(&failure.error).is_some_and(|it| it.message.contains("failed calling"));
            ensure!(cut_off, "{failure:?}");
        }
        for namespace in &self.busy.namespaces {
            for pod in self.cluster.list("Pod", Some(namespace)).await? {
                self.cluster.delete("Pod", &key(&pod)).await?;
            }
        }
        Ok(())
    }

    /// Has every replica take part in a rush. Then leaks one more hold, and checks that all of them count.
    async fn round(&mut self, fleet: &Fleet) -> Result<()> {
        let admitted = async || fleet.read("stint_decisions_total", &[("outcome", "allowed")]).await;
        fleet.spread_calls().await?;
        self.rush.widen().await?;
        let before = admitted().await?;
        self.rush.fill().await?;
        let after = admitted().await?;
        ensure!(before.iter().zip(&after).all(|(a, b)| a < b), "a replica was idle: {before:?}, {after:?}");

        self.leaked += 1;
        let vetoed = refusal(self.cluster.create(&self.claim("vetoed", self.leaked, 1)).await)?;
        ensure!(vetoed.message.ends_with("vetoed"), vetoed);
        eventually(PATIENCE, async || {
            let held = fleet.read("stint_quota_held", &[("quota", "leaky")]).await?;
            ensure!(held.iter().all(|&held| held == self.leaked as f64), "{held:?} of {} holds", self.leaked);
            Ok(())
        })
        .await?;
        let too_large = self.claim("too-large", 0, 101 - self.leaked);
        refused(self.cluster.create(&too_large).await, "exceeded quota: leaky")
    }

    fn claim(&self, name: &str, namespace: usize, bytes: usize) -> Value {
        let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": bytes}}});
        object("v1", "PersistentVolumeClaim", self.leaky.namespace(namespace), name, spec)
    }
}

fn version(object: &Value) -> Result<u64> {
    Ok(text(&object["metadata"]["resourceVersion"]).parse()?)
}

/// The version of the last write of any ledger.
async fn last_write(cluster: &Cluster) -> Result<u64> {
    cluster.list("Ledger", None).await?.iter().try_fold(0, |last, ledger| Ok(version(ledger)?.max(last)))
}

/// Every state that any ledger ever had, in order. None may have been deleted.
async fn ledger_writes(cluster: &Cluster) -> Result<Vec<Value>> {
    let end = eventually(PATIENCE, async || last_write(cluster).await).await?;
    let api = cluster.api("Ledger", None).await?;
    let mut history = api.watch(&WatchParams::default(), "1").await?.boxed();
    let mut writes = Vec::new();
    while writes.last().map(version).transpose()? < Some(end) {
        match history.try_next().await?.context("the ledgers' history ended early")? {
            WatchEvent::Added(ledger) | WatchEvent::Modified(ledger) => writes.push(json!(ledger)),
            WatchEvent::Bookmark(_) => {}
            WatchEvent::Deleted(ledger) => bail!("a ledger was deleted: {ledger:?}"),
            WatchEvent::Error(status) => bail!("cannot read the ledgers' history: {status:?}"),
        }
    }
    Ok(writes)
}

/// Once a ledger is sealed, every later write must seal it too.
fn none_was_lost(writes: &[Value]) -> Result<()> {
    let mut sealed = BTreeMap::new();
    for ledger in writes {
        let metadata = &ledger["metadata"];
        let seal = &ledger["spec"]["seal"];
        let is_sealed = seal["uid"] == metadata["uid"] && seal["generation"] == metadata["generation"];
        let was_sealed = sealed.insert(text(&metadata["name"]), is_sealed) == Some(true);
        ensure!(is_sealed || !was_sealed, "a ledger was lost: {ledger}");
    }
    ensure!(
        sealed.values().filter(|&&is_sealed| is_sealed).count() == 7,
        "four quotas and three pools: {sealed:?}"
    );
    Ok(())
}
