//! A pod that is stuck in deletion stops costing at a moment that no watch event marks.

use std::sync::Arc;
use std::time::Duration;

use futures::future::{BoxFuture, FutureExt, ready};
use stint_ledger::{Replica, Stored};

use crate::chain::{Handler, HandlerError};
use crate::{Live, clock};

/// A timer is set again after this long, in case the wall clock has been changed.
const LONGEST_WAIT: u64 = 600;

pub(crate) struct StuckPods(pub(crate) Arc<Replica<Live>>);

impl Handler for StuckPods {
    fn name(&self) -> &'static str {
        "stuck-pods"
    }

    fn concerns(&self, pod: &Stored) -> bool {
        pod.lapses_at.is_some()
    }

    fn handle<'a>(&'a self, pod: &'a Stored) -> BoxFuture<'a, Result<Option<Duration>, HandlerError>> {
        let left = pod.lapses_at.and_then(|at| u64::try_from(at.saturating_sub(clock::unix_time())).ok());
        if left.is_none() {
            self.0.age(&pod.key);
        }
        ready(Ok(left.map(|seconds| Duration::from_secs(seconds.min(LONGEST_WAIT) + 1)))).boxed()
    }
}
