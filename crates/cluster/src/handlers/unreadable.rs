//! An object that the policy cannot read is counted as one object, and reported.

use std::time::Duration;

use futures::future::{BoxFuture, FutureExt, ready};
use stint_api::{Detail, ObjectKey};
use stint_ledger::Stored;

use crate::chain::{Handler, HandlerError};
use crate::events::Events;

pub(crate) struct Unreadable(pub(crate) Events);

impl Handler for Unreadable {
    fn name(&self) -> &'static str {
        "unreadable"
    }

    fn concerns(&self, object: &Stored) -> bool {
        matches!(object.detail, Detail::Unreadable(_))
    }

    fn handle<'a>(&'a self, object: &'a Stored) -> BoxFuture<'a, Result<Option<Duration>, HandlerError>> {
        if let Detail::Unreadable(cause) = &object.detail {
            tracing::warn!(object = %object.key, %cause, "cannot measure an object, so it is only counted");
            let note = format!("{} is counted as one object and nothing more: {cause}", object.key);
            self.0.warn(
                &ObjectKey::of_namespace(&object.key.namespace),
                "Unreadable",
                &object.key.name,
                note,
            );
        }
        ready(Ok(None)).boxed()
    }
}
