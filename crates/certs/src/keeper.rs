//! Carries out the rotation's steps on a cluster.

use std::pin::pin;
use std::time::{Duration, SystemTime};

use futures::StreamExt;
use k8s_openapi::ByteString;
use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhookConfiguration as Mutating, ValidatingWebhookConfiguration as Validating,
    WebhookClientConfig,
};
use k8s_openapi::api::core::v1::Secret;
use kube::api::{ListParams, ObjectMeta, Patch, PatchParams, PostParams, WatchParams};
use kube::{Api, Client, ResourceExt};
use serde_json::json;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};

use crate::Config;
use crate::contents::Contents;
use crate::pki::{Bundle, Pair};
use crate::rotation::{self, Published, Step};

const ANCHOR: &str = "stint";
const LABEL: (&str, &str) = ("app.kubernetes.io/name", "stint");
const FIELD_MANAGER: &str = "stint-certs";

/// More than a recovery takes, so it is reached only in a fight with another writer.
const STEPS_AT_ONCE: usize = 8;
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const RETRY: Duration = Duration::from_secs(1);

/// Keeps the certificates in the Secret valid and the anchor's `caBundle` current, until the
/// future is dropped. Every replica runs it; none leads.
///
/// `on_pair` gets the certificate and the key, in PEM, whenever there is a new pair to serve.
/// Errors are logged and retried.
pub async fn keep(client: Client, config: Config, on_pair: impl Fn(&[u8], &[u8])) {
    let validating = Api::all(client.clone());
    let keeper = Keeper {
        secrets: Api::namespaced(client.clone(), &config.namespace),
        validating: validating.clone(),
        mutating: Api::all(client),
        config,
        on_pair,
        serving: None,
    };
    let anchor_changed = Notify::new();
    tokio::join!(keeper.run(&anchor_changed), watch_anchor(validating, &anchor_changed));
}

/// Only hastens the next look, so a missed event costs one poll period and an error is left for
/// that look to report.
async fn watch_anchor(api: Api<Validating>, changed: &Notify) {
    let params = WatchParams::default().fields(&format!("metadata.name={ANCHOR}"));
    loop {
        if let Ok(events) = api.watch(&params, "0").await {
            let mut events = pin!(events);
            while let Some(Ok(_)) = events.next().await {
                changed.notify_one();
            }
        }
        sleep(RETRY).await;
    }
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("cannot {0}: {1}")]
    Api(&'static str, Box<kube::Error>),
    #[error("cannot issue a certificate: {0}")]
    Issue(#[from] rcgen::Error),
    #[error("the API server did not answer in time")]
    Timeout,
    #[error("something else keeps changing the Secret or the caBundle")]
    Contended,
}

struct Keeper<F> {
    secrets: Api<Secret>,
    validating: Api<Validating>,
    mutating: Api<Mutating>,
    config: Config,
    on_pair: F,
    serving: Option<Pair>,
}

impl<F: Fn(&[u8], &[u8])> Keeper<F> {
    async fn run(mut self, anchor_changed: &Notify) {
        let (period, patience) = (self.config.poll_period(), self.config.settle_time());
        let secret = format!("{}/{}", self.config.namespace, self.config.secret);
        let mut waiting_since = None;
        let mut reported = None;
        loop {
            let result = timeout(patience.max(5 * RETRY), self.catch_up()).await;
            let result = result.unwrap_or(Err(Error::Timeout));
            let hurry = result.is_err() || self.serving.is_none();
            let trouble = match result {
                Ok(Some(behind)) => {
                    let waited = waiting_since.get_or_insert_with(Instant::now).elapsed();
                    (waited > patience).then(|| format!("{behind} lacks the next authority"))
                }
                Ok(None) => {
                    waiting_since = None;
                    None
                }
                Err(error) => Some(error.to_string()),
            };
            if let Some(error) = trouble.as_ref().filter(|_| trouble != reported) {
                tracing::warn!(secret, error, "cannot keep the certificate current");
            }
            reported = trouble;

            let pause = if hurry { period.min(RETRY) } else { period };
            let _ = tokio::join!(timeout(pause, anchor_changed.notified()), sleep(SHORTEST_PAUSE));
        }
    }

    /// Takes every step that is due. Returns the configuration that holds up the next, if any.
    async fn catch_up(&mut self) -> Result<Option<String>, Error> {
        for _ in 0..STEPS_AT_ONCE {
            // The anchor is read before the Secret and written only if it is unchanged, so a slow
            // replica cannot replace a newer bundle with an older one.
            let webhooks = read_webhooks(&self.validating, &self.mutating).await;
            let webhooks = webhooks.map_err(failed("read the webhook configurations"));
            let secret = self.secrets.get_opt(&self.config.secret).await;
            let mut secret =
                secret.map_err(failed("read the Secret"))?.unwrap_or_else(|| new_secret(&self.config.secret));
            let data = secret.data.get_or_insert_default();
            let (contents, now) = (Contents::read(data), SystemTime::now());
            if let Some(pair) = contents.serving(now)
                && self.serving.as_ref() != Some(pair)
            {
                (self.on_pair)(&pair.cert_pem, &pair.key_pem);
                self.serving = Some(pair.clone());
            }

            let (anchor, published) = webhooks?;
            let (written, done) = match rotation::decide(&self.config, &contents, &published, now) {
                Step::Rest => return Ok(None),
                Step::WaitFor(configuration) => return Ok(Some(configuration)),
                Step::Publish => {
                    let written = publish(&self.validating, anchor, &contents.trusted).await;
                    (written.map_err(failed("set the caBundle")), "set the caBundle")
                }
                Step::Store(change) => {
                    change.apply(&self.config, contents, now)?.write(data);
                    let written = store(&self.secrets, &secret).await;
                    (written.map_err(failed("write the Secret")), change.describe())
                }
            };
            match written {
                Ok(()) => tracing::info!(secret = self.config.secret, "{done}"),
                Err(Error::Api(_, error)) if lost_a_race(&error) => {}
                Err(error) => return Err(error),
            }
        }
        Err(Error::Contended)
    }
}

fn failed(action: &'static str) -> impl Fn(kube::Error) -> Error {
    move |error| Error::Api(action, Box::new(error))
}

fn lost_a_race(error: &kube::Error) -> bool {
    matches!(error, kube::Error::Api(status) if status.code == 409)
}

/// The anchor, empty if there is none, and the bundle of each of stint's webhooks.
async fn read_webhooks(
    validating: &Api<Validating>,
    mutating: &Api<Mutating>,
) -> kube::Result<(Validating, Vec<Published>)> {
    let labelled = ListParams::default().labels(&format!("{}={}", LABEL.0, LABEL.1));
    let (anchor, validating, mutating) =
        tokio::try_join!(validating.get_opt(ANCHOR), validating.list(&labelled), mutating.list(&labelled),)?;

    let mut published = Vec::new();
    let mut add = |kind: &str, name: String, is_anchor, client: &WebhookClientConfig| {
        published.push(Published {
            configuration: format!("{kind}WebhookConfiguration {name}"),
            is_anchor,
            bundle: Bundle::parse(client.ca_bundle.as_ref().map_or(&[], |pem| &pem.0)),
        });
    };
    let derived = validating.iter().filter(|found| found.name_any() != ANCHOR);
    for configuration in anchor.iter().chain(derived) {
        let name = configuration.name_any();
        for webhook in configuration.webhooks.iter().flatten() {
            add("Validating", name.clone(), name == ANCHOR, &webhook.client_config);
        }
    }
    for configuration in &mutating {
        for webhook in configuration.webhooks.iter().flatten() {
            add("Mutating", configuration.name_any(), false, &webhook.client_config);
        }
    }
    Ok((anchor.unwrap_or_default(), published))
}

async fn publish(api: &Api<Validating>, anchor: Validating, bundle: &Bundle) -> kube::Result<()> {
    let client = json!({"caBundle": ByteString(bundle.to_pem())});
    let webhooks = anchor.webhooks.iter().flatten();
    let webhooks = webhooks.map(|webhook| json!({"name": webhook.name, "clientConfig": client}));
    let patch = Patch::Strategic(json!({
        "metadata": {"resourceVersion": anchor.metadata.resource_version},
        "webhooks": webhooks.collect::<Vec<_>>(),
    }));
    let params = PatchParams { field_manager: Some(FIELD_MANAGER.into()), ..PatchParams::default() };
    api.patch(ANCHOR, &params, &patch).await.map(drop)
}

/// Fails with a conflict if another replica has written since `secret` was read.
async fn store(api: &Api<Secret>, secret: &Secret) -> kube::Result<()> {
    let params = PostParams { field_manager: Some(FIELD_MANAGER.into()), ..PostParams::default() };
    match secret.metadata.resource_version {
        None => api.create(&params, secret).await.map(drop),
        Some(_) => api.replace(&secret.name_any(), &params, secret).await.map(drop),
    }
}

fn new_secret(name: &str) -> Secret {
    Secret {
        metadata: ObjectMeta {
            name: Some(name.into()),
            labels: Some([(LABEL.0.into(), LABEL.1.into())].into()),
            ..ObjectMeta::default()
        },
        type_: Some("kubernetes.io/tls".into()),
        ..Secret::default()
    }
}
