//! The chain of handlers that a watched object goes through once it is in the books.
//!
//! The queue holds keys, and a handler gets the object as it is when its turn comes. So handlers
//! are level-driven, and never see an object that has been deleted.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::future::{BoxFuture, join_all};
use stint_api::{ObjectKey, Resource};
use stint_ledger::Stored;
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::Metrics;
use crate::clock::Backoff;

const RETRY: Backoff = Backoff::up_to(Duration::from_secs(60));
const KEYS_AT_ONCE: usize = 16;

pub(crate) type HandlerError = Box<dyn std::error::Error + Send + Sync>;

pub(crate) trait Handler: Send + Sync {
    /// For logs and metrics. A resource has one handler of each name.
    fn name(&self) -> &'static str;

    /// Whether there is anything to do about `object`. If not, it is "not mine".
    fn concerns(&self, object: &Stored) -> bool;

    /// Must be safe to repeat. What it changes, it puts in the books, for the next handler to get.
    /// Returns when to look at the object again, if no event will say so.
    fn handle<'a>(&'a self, object: &'a Stored) -> BoxFuture<'a, Result<Option<Duration>, HandlerError>>;
}

pub(crate) struct Chain {
    state: Mutex<State>,
    wake: Notify,
    metrics: Metrics,
}

#[derive(Default)]
struct State {
    handlers: BTreeMap<Resource, Vec<Arc<dyn Handler>>>,
    queue: BTreeMap<ObjectKey, (Instant, Backoff)>,
}

impl Chain {
    pub(crate) fn new(metrics: Metrics) -> Self {
        Self { state: Mutex::default(), wake: Notify::new(), metrics }
    }

    /// Adds a handler to the end of a resource's chain, in place of any of the same name.
    pub(crate) fn register(&self, resource: &Resource, handler: Arc<dyn Handler>) {
        self.remove(resource, handler.name());
        self.state().handlers.entry(resource.clone()).or_default().push(handler);
    }

    pub(crate) fn remove(&self, resource: &Resource, name: &str) {
        if let Some(handlers) = self.state().handlers.get_mut(resource) {
            handlers.retain(|handler| handler.name() != name);
        }
    }

    /// Removes all of a resource's handlers.
    pub(crate) fn clear(&self, resource: &Resource) {
        self.state().handlers.remove(resource);
    }

    /// Queues an object, if it is some handler's.
    pub(crate) fn notice(&self, object: &Stored) {
        let mut state = self.state();
        if state
            .handlers
            .get(&object.key.resource)
            .into_iter()
            .flatten()
            .any(|handler| handler.concerns(object))
        {
            state.queue.insert(object.key.clone(), (Instant::now(), RETRY));
            self.wake.notify_one();
        }
    }

    /// Works the queue for ever. `find` looks an object up in the books.
    pub(crate) async fn run(&self, find: impl Fn(&ObjectKey) -> Option<Arc<Stored>>) {
        loop {
            let now = Instant::now();
            let due: Vec<_> =
                self.state().queue.extract_if(.., |_, (at, _)| *at <= now).take(KEYS_AT_ONCE).collect();
            if due.is_empty() {
                let next = self.state().queue.values().map(|(at, _)| *at).min();
                let _ = tokio::time::timeout_at(
                    next.unwrap_or(now + Duration::from_secs(3600)),
                    self.wake.notified(),
                )
                .await;
            }
            join_all(due.into_iter().map(|(key, (_, backoff))| self.pass(key, backoff, &find))).await;
        }
    }

    /// Takes one object through its chain. One handler's error does not stop the others.
    async fn pass(
        &self,
        key: ObjectKey,
        mut backoff: Backoff,
        find: &impl Fn(&ObjectKey) -> Option<Arc<Stored>>,
    ) {
        let handlers = self.state().handlers.get(&key.resource).cloned().unwrap_or_default();
        let (mut errors, mut again) = (Vec::new(), Vec::new());
        for handler in handlers {
            let Some(object) = find(&key) else { return };
            let outcome = if handler.concerns(&object) {
                match handler.handle(&object).await {
                    Ok(later) => {
                        again.extend(later);
                        "done"
                    }
                    Err(error) => {
                        errors.push(format!("{}: {error}", handler.name()));
                        "error"
                    }
                }
            } else {
                "not_mine"
            };
            self.metrics.handler_run(handler.name(), outcome);
        }
        if !errors.is_empty() {
            tracing::warn!(object = %key, errors = errors.join("; "), "handlers failed; trying again");
            again.push(backoff.next());
        }
        if let Some(pause) = again.into_iter().min() {
            self.state().queue.entry(key).or_insert((Instant::now() + pause, backoff));
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use stint_api::{Detail, Uid, Version};
    use tokio::sync::mpsc;

    use super::*;

    type Books = Arc<Mutex<Option<Arc<Stored>>>>;

    fn pod(version: u64) -> Arc<Stored> {
        let (key, uid) = (ObjectKey::new(Resource::PODS, "a", "web"), Uid::default());
        let (version, footprint) = (Version(version), Arc::default());
        Arc::new(Stored { key, uid, version, footprint, lapses_at: None, detail: Detail::None })
    }

    /// Takes objects up to a version, stores the next version, and may then fail.
    struct Bump {
        name: &'static str,
        up_to: u64,
        fails: bool,
        books: Books,
        seen: mpsc::UnboundedSender<(&'static str, u64)>,
    }

    impl Handler for Bump {
        fn name(&self) -> &'static str {
            self.name
        }

        fn concerns(&self, object: &Stored) -> bool {
            object.version.0 <= self.up_to
        }

        fn handle<'a>(&'a self, object: &'a Stored) -> BoxFuture<'a, Result<Option<Duration>, HandlerError>> {
            self.seen.send((self.name, object.version.0)).unwrap();
            *self.books.lock().unwrap() = Some(pod(object.version.0 + 1));
            async { if self.fails { Err("broken".into()) } else { Ok(None) } }.boxed()
        }
    }

    #[tokio::test]
    async fn each_handler_gets_what_the_last_stored_and_errors_are_retried() {
        let (books, (seen, mut calls)) = (Books::new(Some(pod(1)).into()), mpsc::unbounded_channel());
        let metrics = Metrics::default();
        let chain = Chain::new(metrics.clone());
        for (name, up_to, fails) in [("removed", 9, false), ("first", 1, true), ("second", 3, false)] {
            let (books, seen) = (books.clone(), seen.clone());
            chain.register(&Resource::PODS, Arc::new(Bump { name, up_to, fails, books, seen }));
        }
        chain.remove(&Resource::PODS, "removed");
        chain.notice(&pod(1));

        let three_calls =
            async { [calls.recv().await, calls.recv().await, calls.recv().await].map(Option::unwrap) };
        tokio::select! {
            () = chain.run(|_| books.lock().unwrap().clone()) => unreachable!(),
            calls = three_calls => assert_eq!(calls, [("first", 1), ("second", 2), ("second", 3)]),
        }
        let text = metrics.counters();
        for line in [r#"handler="first",outcome="error"} 1"#, r#"handler="first",outcome="not_mine"} 1"#] {
            assert!(text.contains(line), "{text}");
        }
    }

    #[tokio::test]
    async fn a_deleted_object_is_not_handled() {
        let (seen, mut calls) = mpsc::unbounded_channel();
        let chain = Chain::new(Metrics::default());
        chain.register(
            &Resource::PODS,
            Arc::new(Bump { name: "any", up_to: 9, fails: false, books: Books::default(), seen }),
        );
        chain.pass(pod(1).key.clone(), RETRY, &|_| None).await;
        assert!(calls.try_recv().is_err());
        chain.pass(pod(1).key.clone(), RETRY, &|_| Some(pod(1))).await;
        assert_eq!(calls.try_recv(), Ok(("any", 1)));
    }
}
