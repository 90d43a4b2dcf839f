//! Keeps the webhook rules in step with the quotas and pools.
//!
//! Whoever installs stint applies one configuration, the *anchor*, which checks specs. The leader
//! derives two more from it, so applying the anchor again never undoes them, and deleting it turns
//! everything off.

mod needs;
mod rules;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use stint_api::{API_VERSION, PROBE_REPLY, Resource, Uid, Version};
use stint_ledger::Replica;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

pub(crate) use self::needs::Needs;
pub use self::rules::anchor;
pub(crate) use self::rules::exempt_namespaces;
use self::rules::{ANCHOR, DERIVED, PROBE_LABEL, Side};
use crate::api::{Api, Collection, Error, Identified, Sink, follow, own_path};
use crate::clock::Backoff;
use crate::{Live, roster};

/// How long new rules may take to reach the API server's admission chain before that is a fault.
const PROPAGATION: Duration = Duration::from_secs(10);
const RETRY: Backoff = Backoff::up_to(Duration::from_secs(2));

/// What the API server is known to send to stint.
#[derive(Clone, Debug)]
pub(crate) enum Enforced {
    /// This leader has not found out yet, or is changing the rules.
    Unknown,
    /// Nothing can be relied on, for this reason.
    Broken(String),
    /// All that is needed for this.
    Proven(Arc<Needs>),
}

/// The configurations of one side that are labelled as stint's, by name, once they are listed.
#[derive(Clone)]
struct Configurations(Side, Arc<watch::Sender<Option<BTreeMap<String, Value>>>>);

impl Configurations {
    fn get(&self, name: &str) -> Option<Value> {
        self.1.borrow().as_ref()?.get(name).cloned()
    }

    fn update(&self, change: impl FnOnce(&mut BTreeMap<String, Value>)) {
        self.1.send_modify(|all| change(all.get_or_insert_default()));
    }
}

impl Sink for Configurations {
    type Item = (String, Value);
    type List = Vec<Self::Item>;

    async fn locate(&self, _: &Api) -> Result<Collection, Error> {
        Ok(Collection::labelled(self.0.path()))
    }

    fn read(&self, json: &str) -> Option<Self::Item> {
        let configuration: Value = serde_json::from_str(json).ok()?;
        Some((configuration["metadata"]["name"].as_str()?.into(), configuration))
    }

    fn listed(&self, configurations: Vec<Self::Item>, _: Version) {
        self.update(|all| *all = configurations.into_iter().collect());
    }

    fn changed(&self, (name, configuration): Self::Item) {
        self.update(|all| drop(all.insert(name, configuration)));
    }

    fn deleted(&self, (name, _): Self::Item) {
        self.update(|all| drop(all.remove(&name)));
    }
}

/// One derived configuration, and what this leader knows of it.
struct Derived {
    seen: Configurations,
    /// The digest that was last written, and the uid and generation that the object then had.
    written: Option<(String, Uid, u64)>,
    proven: bool,
}

/// Keeps the derived configurations until it is dropped, and says in `enforced` what they cover.
pub(crate) async fn keep(replica: &Replica<Live>, enforced: &watch::Sender<Enforced>) {
    let mut watches = JoinSet::new();
    let mut sides = [Side::Validating, Side::Mutating].map(|side| {
        let seen = Configurations(side, Arc::default());
        watches.spawn(follow(replica.env().api.clone(), seen.clone()));
        Derived { seen, written: None, proven: false }
    });
    let [mut validating, mut mutating] = sides.each_ref().map(|derived| derived.seen.1.subscribe());
    for listed in [&mut validating, &mut mutating] {
        drop(listed.wait_for(Option::is_some).await);
    }

    let (mut backoff, mut failing_since) = (RETRY, None);
    loop {
        let changed = replica.specs_changed();
        validating.mark_unchanged();
        mutating.mark_unchanged();
        let pause = match reconcile(replica, &mut sides, enforced).await {
            Ok(state) => {
                (backoff, failing_since) = (RETRY, None);
                enforced.send_replace(state);
                Duration::MAX
            }
            Err(cause) => {
                let lasting = failing_since.get_or_insert_with(Instant::now).elapsed() > PROPAGATION;
                if lasting
                    && !matches!(enforced.send_replace(Enforced::Broken(cause.clone())), Enforced::Broken(_))
                {
                    tracing::warn!(cause, "the webhook rules are not in effect");
                }
                backoff.next()
            }
        };
        tokio::select! {
            () = changed => {}
            _ = validating.changed() => {}
            _ = mutating.changed() => {}
            () = sleep(pause) => {}
        }
    }
}

async fn reconcile(
    replica: &Replica<Live>,
    sides: &mut [Derived; 2],
    enforced: &watch::Sender<Enforced>,
) -> Result<Enforced, String> {
    let api = &replica.env().api;
    let Some(anchor) = sides[0].seen.get(ANCHOR) else {
        for derived in sides.iter().filter(|derived| derived.seen.get(DERIVED).is_some()) {
            api.delete(&format!("{}/{DERIVED}", derived.seen.0.path()), None)
                .await
                .map_err(|error| error.to_string())?;
            tracing::warn!("the ValidatingWebhookConfiguration {ANCHOR} is gone, so nothing is enforced");
        }
        return Ok(Enforced::Broken(format!("the ValidatingWebhookConfiguration {ANCHOR} does not exist")));
    };
    if !replica.is_deciding() {
        return Err("the leader has not listed the quotas and pools".into());
    }

    let mut needs = Needs::of_all(replica);
    if sides.iter().any(|derived| derived.is_outdated(&anchor, &needs)) {
        // The next rules may lack something that the last ones were proven to cover.
        if matches!(*enforced.borrow(), Enforced::Proven(_)) {
            enforced.send_replace(Enforced::Unknown);
        }
        // A leader whose watch lags must not take away the rules of a quota that it has not seen.
        roster::catch_up(replica).await.map_err(|error| error.to_string())?;
        needs = Needs::of_all(replica);
    }
    for derived in sides.iter_mut().filter(|derived| derived.is_outdated(&anchor, &needs)) {
        derived
            .write(api, &anchor, &needs)
            .await
            .map_err(|error| format!("cannot write the webhook rules: {error}"))?;
    }
    for derived in sides.iter_mut().filter(|derived| !derived.proven) {
        derived.probe(api).await?;
    }
    Ok(Enforced::Proven(needs.into()))
}

impl Derived {
    /// The configuration that should exist, and its digest.
    fn wanted(&self, anchor: &Value, needs: &Needs) -> (Value, String) {
        rules::derive(self.seen.0, anchor, self.seen.get(DERIVED).as_ref(), needs)
    }

    fn is_outdated(&self, anchor: &Value, needs: &Needs) -> bool {
        let stored = self.seen.get(DERIVED).and_then(|it| serde_json::from_value::<Identified>(it).ok());
        let state = stored
            .map(|Identified { metadata }| (self.wanted(anchor, needs).1, metadata.uid, metadata.generation));
        state.is_none() || state != self.written
    }

    async fn write(&mut self, api: &Api, anchor: &Value, needs: &Needs) -> Result<(), Error> {
        let ((mut wanted, digest), path) = (self.wanted(anchor, needs), self.seen.0.path());
        self.proven = false;
        let own = format!("{path}/{DERIVED}");
        let written = match api.get::<Identified>(&own).await? {
            None => api.create(&path, &wanted).await?,
            Some(Identified { metadata }) => {
                wanted["metadata"]["resourceVersion"] = json!(metadata.resource_version);
                api.replace(&own, &wanted).await?
            }
        };
        let Identified { metadata } = serde_json::from_slice(&written)?;
        self.written = Some((digest, metadata.uid, metadata.generation));
        self.seen.changed((DERIVED.into(), serde_json::from_slice(&written)?));
        Ok(())
    }

    /// Sends a dry run that only this very configuration passes to stint. Its refusal proves that
    /// the rules are in effect, and that the API server reaches and trusts stint.
    async fn probe(&mut self, api: &Api) -> Result<(), String> {
        let digest = self.written.as_ref().map(|(digest, ..)| digest);
        let metadata = json!({ "name": "probe", "labels": { PROBE_LABEL: digest } });
        let ledger = json!({ "apiVersion": API_VERSION, "kind": "Ledger", "metadata": metadata });
        match api.create(&format!("{}?dryRun=All", own_path(&Resource::LEDGERS)), &ledger).await {
            Ok(_) => return Err("the API server has not taken up the webhook rules".into()),
            Err(error) if !error.to_string().contains(PROBE_REPLY) => return Err(error.to_string()),
            Err(_) => self.proven = true,
        }
        Ok(())
    }
}
