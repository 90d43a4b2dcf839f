//! List, then watch, for ever.
//!
//! kube's own watcher hides bookmarks and the versions of lists, and a replica's position is made
//! of them.

use std::time::Duration;

use http::Request;
use http::header::ACCEPT;
use http_body_util::BodyExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use stint_api::Version;
use tokio::time::{Instant, sleep, timeout};

use super::{Api, Collection, Error};
use crate::clock::Backoff;

/// The API server sends a bookmark about once a minute, so a longer silence is a dead connection.
/// Some resources have no bookmarks, and their watches are merely resumed this often.
const SILENCE: Duration = Duration::from_secs(90);

const RETRY: Backoff = Backoff::up_to(Duration::from_secs(1));
const RETRY_WHEN_FORBIDDEN: Duration = Duration::from_secs(3);

/// What follows a collection.
pub(crate) trait Sink: Send + Sync {
    type Item: Send;

    /// Where the objects are. Asked before every list.
    fn locate(&self, api: &Api) -> impl Future<Output = Result<Collection, Error>> + Send;

    /// Reads an object, or reports why it cannot.
    fn read(&self, json: &str) -> Option<Self::Item>;

    /// These are all the objects, so any other is gone.
    fn listed(&self, items: Vec<Self::Item>, version: Version);

    fn changed(&self, item: Self::Item);

    fn deleted(&self, item: Self::Item);

    /// Nothing is missing up to `version`. `added` is an object that was created at that version.
    fn reached(&self, _version: Version, _added: Option<&str>) {}

    /// A list or a watch has failed, as has every attempt for the last `outage`.
    fn failed(&self, _error: &Error, _outage: Duration) {}
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

#[derive(Deserialize)]
struct Versioned {
    metadata: VersionOnly,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct VersionOnly {
    resource_version: Version,
}

/// Keeps `sink` up to date until it is dropped.
pub(crate) async fn follow(api: Api, sink: impl Sink) {
    let (mut place, mut backoff, mut failing_since) = (None, RETRY, None);
    loop {
        let began = Instant::now();
        let error = match &mut place {
            None => list(&api, &sink).await.map(|listed| place = Some(listed)).err(),
            Some((collection, version)) => watch(&api, &sink, collection, version).await.err(),
        };
        // A server that ends every watch at once must not be asked again at once.
        if began.elapsed() > Duration::from_secs(1)
            && !matches!(error, Some(Error::Refused { code: 403 | 404, .. }))
        {
            backoff = RETRY;
        }
        let Some(error) = error else {
            failing_since = None;
            continue;
        };
        // Only a broken connection leaves the version good. After a 410 Gone it certainly is not.
        if !matches!(error, Error::Unreachable(_)) {
            place = None;
        }
        sink.failed(&error, failing_since.get_or_insert_with(Instant::now).elapsed());
        sleep(if error.is(403) { RETRY_WHEN_FORBIDDEN } else { backoff.next() }).await;
    }
}

async fn list(api: &Api, sink: &impl Sink) -> Result<(Collection, Version), Error> {
    let collection = sink.locate(api).await?;
    let mut items = Vec::new();
    let version = api.list(&collection, |json| items.extend(sink.read(json))).await?;
    sink.listed(items, version);
    Ok((collection, version))
}

/// Runs one watch from `version`, which it keeps up to date.
async fn watch(
    api: &Api,
    sink: &impl Sink,
    collection: &Collection,
    version: &mut Version,
) -> Result<(), Error> {
    let Collection { path, selector, depth } = collection;
    let uri = format!("{path}?{selector}watch=true&allowWatchBookmarks=true&resourceVersion={version}");
    let opening = api.send(Request::get(uri).header(ACCEPT, depth.accept(false)), Vec::new());
    let opened =
        timeout(super::CALL_TIMEOUT, opening).await.map_err(|elapsed| Error::unreachable(&elapsed))?;
    let (mut body, mut pending, began) = (opened?.into_body(), Vec::new(), Instant::now());

    while let Ok(Some(frame)) = timeout(SILENCE, body.frame()).await {
        let Ok(data) = frame.map_err(|error| Error::unreachable(&error))?.into_data() else { continue };
        for piece in data.split_inclusive(|&byte| byte == b'\n') {
            pending.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                *version = deliver(sink, &pending)?;
                pending.clear();
                tokio::task::consume_budget().await;
            }
        }
    }
    if began.elapsed() < Duration::from_secs(1) {
        Err(Error::Unreachable("the watch ended at once".into()))
    } else {
        Ok(())
    }
}

fn deliver(sink: &impl Sink, line: &[u8]) -> Result<Version, Error> {
    let Event { kind, object } = serde_json::from_slice(line)?;
    let json = object.get();
    if kind == "ERROR" {
        return Err(Error::refusal(410, json.as_bytes()));
    }
    let version = serde_json::from_str::<Versioned>(json)?.metadata.resource_version;
    match kind {
        "ADDED" | "MODIFIED" => sink.read(json).into_iter().for_each(|item| sink.changed(item)),
        "DELETED" => sink.read(json).into_iter().for_each(|item| sink.deleted(item)),
        _ => {}
    }
    sink.reached(version, (kind == "ADDED").then_some(json));
    Ok(version)
}
