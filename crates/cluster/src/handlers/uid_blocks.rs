//! Gives a block to each selected namespace that lacks one. It never changes a block that is there.

use std::sync::Arc;
use std::time::Duration;

use futures::future::{BoxFuture, FutureExt};
use serde_json::{Value, json};
use stint_api::{Detail, GROUP_RANGES, Phase, Policy, Pool, Resource, Space, UID_RANGE, Verdict};
use stint_ledger::{Environment, Replica, Stored};

use crate::Live;
use crate::api::escape;
use crate::chain::{Chain, Handler, HandlerError};
use crate::events::Events;
use crate::webhooks::exempt_namespaces;

const NAME: &str = "uid-blocks";
const REVIEW_TIMEOUT: Duration = Duration::from_secs(10);

/// Keeps the handler registered for the present pools, until it is dropped.
pub(crate) async fn repair(
    replica: &Arc<Replica<Live>>,
    chain: &Chain,
    events: &Events,
    own_namespace: &str,
) {
    struct Registration<'a>(&'a Chain);

    impl Drop for Registration<'_> {
        fn drop(&mut self) {
            self.0.remove(&Resource::NAMESPACES, NAME);
        }
    }

    let mut current = (Vec::new(), None);
    loop {
        let changed = replica.specs_changed();
        let pools = replica.pools().of(Space::Uids).to_vec();
        if pools != current.0 {
            drop(current.1.take());
            current = (pools.clone(), (!pools.is_empty()).then(|| Registration(chain)));
            if current.1.is_some() {
                let (exempt, events) = (exempt_namespaces(own_namespace), events.clone());
                chain.register(
                    &Resource::NAMESPACES,
                    Arc::new(UidBlocks { replica: replica.clone(), pools, exempt, events }),
                );
                replica
                    .all_stored(&Resource::NAMESPACES)
                    .iter()
                    .for_each(|namespace| chain.notice(namespace));
            }
        }
        changed.await;
    }
}

struct UidBlocks {
    replica: Arc<Replica<Live>>,
    pools: Vec<Arc<Pool>>,
    exempt: Vec<String>,
    events: Events,
}

impl Handler for UidBlocks {
    fn name(&self) -> &'static str {
        NAME
    }

    fn concerns(&self, object: &Stored) -> bool {
        let Detail::Namespace(namespace) = &object.detail else { return false };
        namespace.annotations.get(UID_RANGE).is_none()
            && self.pools.iter().any(|pool| pool.selector.matches(namespace))
            && !self.exempt.iter().any(|exempt| object.key.name == exempt)
    }

    fn handle<'a>(&'a self, object: &'a Stored) -> BoxFuture<'a, Result<Option<Duration>, HandlerError>> {
        self.give_block(object).map(|result| result.map(|()| None)).boxed()
    }
}

impl UidBlocks {
    /// Takes an update through both phases here, as the API server would. The block is then held
    /// whether or not the webhooks cover this namespace.
    async fn give_block(&self, object: &Stored) -> Result<(), HandlerError> {
        let (api, path) =
            (&self.replica.env().api, format!("/api/v1/namespaces/{}", escape(&object.key.name)));
        let Some(old) = api.get::<Value>(&path).await? else { return Ok(()) };
        let metadata = &old["metadata"];
        if !metadata["deletionTimestamp"].is_null() || !metadata["annotations"][UID_RANGE].is_null() {
            return Ok(());
        }

        let Some(patch) = self.review(Phase::Mutate, &old, &old).await?.patch else {
            let note = format!("namespace {} is waiting for a block; widen spec.range", object.key.name);
            let selects = |pool: &&Arc<Pool>| matches!(&object.detail, Detail::Namespace(it) if pool.selector.matches(it));
            for pool in self.pools.iter().filter(selects) {
                self.events.exhausted(&Resource::UID_POOLS, &pool.name, note.clone());
            }
            return Err("no pool has a free block".into());
        };
        let mut new = old.clone();
        json_patch::patch(&mut new, &serde_json::from_str::<json_patch::Patch>(&patch)?)?;
        self.review(Phase::Validate, &new, &old).await?;

        let annotations = &new["metadata"]["annotations"];
        let change = json!({ "metadata": {
            "resourceVersion": metadata["resourceVersion"],
            "annotations": { UID_RANGE: annotations[UID_RANGE], GROUP_RANGES: annotations[GROUP_RANGES] },
        }});
        api.merge(&path, &change).await?;
        tracing::info!(namespace = %object.key.name, block = annotations[UID_RANGE].as_str(), "gave a namespace its block");
        Ok(self.replica.refresh(&object.key).await?)
    }

    async fn review(&self, phase: Phase, new: &Value, old: &Value) -> Result<Verdict, HandlerError> {
        let env = self.replica.env();
        let review = json!({ "request": {
            "uid": NAME, "operation": "UPDATE", "resource": { "resource": "namespaces" }, "object": new, "oldObject": old,
        }});
        let ask = env.policy().assess(phase, review.to_string().as_bytes())?;
        let mut verdict = self.replica.admit(&ask, env.now() + REVIEW_TIMEOUT).await?;
        verdict.refusal.take().map_or(Ok(verdict), |refusal| Err(refusal.into()))
    }
}
