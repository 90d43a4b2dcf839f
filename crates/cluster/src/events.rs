//! Kubernetes Events. They are a courtesy: repeats and floods are dropped, and nothing waits for one.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::json;
use stint_api::{API_VERSION, ObjectKey, Resource, Space, Text, pool_kind, pool_resource};
use stint_ledger::Replica;
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::{Live, clock};

/// How long an Event stands for all that are like it.
const QUIET: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(100);
const QUEUE: usize = 256;
/// The API's limit on a note, in bytes.
const LONGEST_NOTE: usize = 1024;

pub(crate) struct Warning {
    /// A quota, a pool or a namespace.
    regarding: ObjectKey,
    reason: &'static str,
    /// Tells apart warnings with one reason on one object.
    topic: Text,
    note: String,
}

#[derive(Clone)]
pub(crate) struct Events(mpsc::Sender<Warning>);

impl Events {
    pub(crate) fn new() -> (Self, mpsc::Receiver<Warning>) {
        let (sender, queue) = mpsc::channel(QUEUE);
        (Self(sender), queue)
    }

    pub(crate) fn warn(&self, regarding: &ObjectKey, reason: &'static str, topic: &str, note: String) {
        let _ = self.0.try_send(Warning { regarding: regarding.clone(), reason, topic: topic.into(), note });
    }

    /// Reports that the quota or pool `name` had no room.
    pub(crate) fn exhausted(&self, resource: &Resource, name: &str, note: String) {
        let reason = if *resource == Resource::CLUSTER_QUOTAS { "QuotaExceeded" } else { "PoolFull" };
        self.warn(&ObjectKey::new(resource.clone(), "", name), reason, "", note);
    }
}

pub(crate) async fn publish(replica: &Replica<Live>, mut queue: mpsc::Receiver<Warning>) {
    let mut recent = HashMap::new();
    while let Some(Warning { regarding, reason, topic, mut note }) = queue.recv().await {
        recent.retain(|_, at: &mut Instant| at.elapsed() < QUIET);
        let likeness = (regarding.clone(), reason, topic);
        let Some(object) = replica.stored(&regarding).filter(|_| !recent.contains_key(&likeness)) else {
            continue;
        };
        recent.insert(likeness, Instant::now());

        let pool = Space::ALL.into_iter().find(|&space| pool_resource(space) == regarding.resource);
        let (api_version, kind) = match pool {
            Some(space) => (API_VERSION, pool_kind(space)),
            None if regarding.resource == Resource::NAMESPACES => ("v1", "Namespace"),
            None => (API_VERSION, "ClusterQuota"),
        };
        note.truncate(note.floor_char_boundary(LONGEST_NOTE));
        let event = json!({
            "apiVersion": "events.k8s.io/v1",
            "kind": "Event",
            "metadata": { "generateName": "stint-" },
            "type": "Warning",
            "reason": reason,
            "action": "Check",
            "note": note,
            "eventTime": clock::micro_time(),
            "regarding": { "apiVersion": api_version, "kind": kind, "name": regarding.name, "uid": object.uid },
            "reportingController": "stint.dev/stint",
            "reportingInstance": replica.config().replica,
        });
        // Events about cluster-scoped objects belong in `default`.
        if let Err(error) =
            replica.env().api.create("/apis/events.k8s.io/v1/namespaces/default/events", &event).await
        {
            tracing::warn!(%error, reason, "cannot record an Event");
        }
        tokio::time::sleep(PAUSE).await;
    }
}
