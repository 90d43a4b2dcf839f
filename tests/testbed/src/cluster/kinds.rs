//! Finds the resource behind a kind.

use std::time::Duration;

use anyhow::{Context, Result};
use kube::Client;
use kube::discovery::{ApiResource, Discovery};
use tokio::sync::Mutex;

use crate::wait::Attempts;

/// How long the kind of a new CustomResourceDefinition may take to be served.
const TIME_TO_APPEAR: Duration = Duration::from_secs(60);

/// What discovery last reported: the core group first, and preferred versions before others.
#[derive(Default)]
pub(super) struct Kinds {
    known: Mutex<Vec<ApiResource>>,
}

impl Kinds {
    pub(super) async fn find(
        &self,
        client: &Client,
        api_version: Option<&str>,
        kind: &str,
    ) -> Result<ApiResource> {
        let find_in = |known: &[ApiResource]| {
            let mut named = known.iter().filter(|resource| resource.kind == kind);
            named.find(|resource| api_version.is_none_or(|version| version == resource.api_version)).cloned()
        };
        let mut attempts = Attempts::within(TIME_TO_APPEAR);
        loop {
            let attempt = async {
                let mut known = self.known.lock().await;
                if let Some(resource) = find_in(&known) {
                    return Ok(resource);
                }
                *known = discover(client).await?;
                find_in(&known).with_context(|| format!("the API server has no kind {kind}"))
            };
            if let Some(resource) = attempts.judge(attempt).await? {
                return Ok(resource);
            }
        }
    }
}

async fn discover(client: &Client) -> Result<Vec<ApiResource>> {
    let discovery = Discovery::new(client.clone()).run_aggregated().await?;
    let mut resources = Vec::new();
    for group in discovery.groups_alphabetical() {
        for version in group.versions() {
            let served = group.versioned_resources(version).into_iter();
            resources.extend(served.map(|(resource, _)| resource));
        }
    }
    Ok(resources)
}
