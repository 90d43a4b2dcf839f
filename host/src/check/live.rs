//! Reads the state for a check from a live cluster, with discovery and paged lists alone.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Context;
use kube::Client;
use kube::api::{ApiResource, ListParams};
use kube::core::{GroupVersion, ListMeta, Request};
use serde::Deserialize;
use stint_api::{Resource, Spec};
use stint_check::{Depth, Kinds, Options};
use stint_manifest::Document;

const PAGE: u32 = 500;

/// Lists what a check of `manifests` needs. Gives `options` the context's namespace, and the kinds
/// that the cluster serves.
pub(super) fn read(
    kubeconfig: &Path,
    manifests: &[Document],
    options: &mut Options,
) -> anyhow::Result<Vec<Document>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let client = crate::kubeconfig::connect(Some(kubeconfig), None).await?;
        options.namespace = client.default_namespace().to_owned();
        let mut reader = Reader::new(client, &mut options.kinds).await.context("cannot reach the cluster")?;

        let mut state = Vec::new();
        for resource in &Spec::RESOURCES {
            state.extend(reader.list(resource, Depth::Whole).await?);
        }
        for (resource, depth) in stint_check::needs(&state, manifests) {
            state.extend(reader.list(&resource, depth).await?);
        }
        // Only discovery can tell whether a custom kind among the manifests is namespaced.
        for version in manifests.iter().filter_map(|manifest| manifest.api_version().ok()) {
            reader.discover(version.split_once('/').map_or("", |(group, _)| group)).await?;
        }
        Ok(state)
    })
}

struct Reader<'a> {
    client: Client,
    /// The versions of each group that has not been looked into yet, the preferred one first.
    undiscovered: BTreeMap<String, Vec<String>>,
    served: BTreeMap<Resource, ApiResource>,
    kinds: &'a mut Kinds,
}

#[derive(Deserialize)]
struct Page {
    metadata: ListMeta,
}

impl<'a> Reader<'a> {
    async fn new(client: Client, kinds: &'a mut Kinds) -> anyhow::Result<Self> {
        let mut undiscovered = BTreeMap::from([(String::new(), vec!["v1".to_owned()])]);
        for group in client.list_api_groups().await?.groups {
            undiscovered.insert(group.name, group.versions.into_iter().map(|it| it.version).collect());
        }
        Ok(Self { client, undiscovered, served: BTreeMap::new(), kinds })
    }

    async fn discover(&mut self, group: &str) -> anyhow::Result<()> {
        for version in self.undiscovered.remove(group).unwrap_or_default() {
            let version = GroupVersion::gv(group, &version);
            let api_version = version.api_version();
            let list = match group {
                "" => self.client.list_core_api_resources(&api_version).await,
                _ => self.client.list_api_group_resources(&api_version).await,
            };
            let list = list.with_context(|| format!("cannot discover {api_version}"))?;
            for found in list.resources.iter().filter(|it| it.verbs.iter().any(|verb| verb == "list")) {
                let resource = Resource::new(group, &found.name);
                self.kinds.learn(&found.kind, resource.clone(), found.namespaced);
                let kind = version.clone().with_kind(&found.kind);
                self.served.entry(resource).or_insert(ApiResource::from_gvk_with_plural(&kind, &found.name));
            }
        }
        Ok(())
    }

    /// The objects of all namespaces. A resource that the cluster does not serve has none.
    async fn list(&mut self, resource: &Resource, depth: Depth) -> anyhow::Result<Vec<Document>> {
        self.discover(resource.group()).await?;
        let Some(api) = self.served.get(resource) else { return Ok(Vec::new()) };
        let root = if api.group.is_empty() { "api" } else { "apis" };
        let request = Request::new(format!("/{root}/{}/{}", api.api_version, api.plural));

        let mut documents = Vec::new();
        let mut params = ListParams::default().limit(PAGE);
        loop {
            let request = match depth {
                Depth::Whole => request.list(&params)?,
                Depth::Metadata => request.list_metadata(&params)?,
            };
            let page =
                self.client.request_text(request).await.with_context(|| format!("cannot list {resource}"))?;
            for mut document in stint_manifest::parse(&format!("<cluster {resource}>"), page.as_bytes())? {
                document.value["apiVersion"] = api.api_version.as_str().into();
                document.value["kind"] = api.kind.as_str().into();
                // Often half of an object, and of no use here.
                document.value.pointer_mut("/metadata/managedFields").map(serde_json::Value::take);
                documents.push(document);
            }
            params.continue_token =
                serde_json::from_str::<Page>(&page)?.metadata.continue_.filter(|it| !it.is_empty());
            if params.continue_token.is_none() {
                return Ok(documents);
            }
        }
    }
}
