//! Which of the objects that a watch has set aside a book must wait for.

use stint_types::Resource;

use super::state::Book;
use crate::Moment;
use crate::aside::Aside;

impl Book {
    /// Whether a decision needs an object of `resource` that is set aside. It does if the object's hold
    /// may have been dropped, so that this replica has neither the hold nor the object.
    pub(super) fn waits_for_aside(&self, resource: &Resource, aside: &Aside, now: Moment) -> bool {
        let counts = |namespace: &str| self.contents.totals().is_none_or(|totals| totals.has(namespace));
        let mut oldest = aside.oldest();
        let is_marked = oldest
            .any(|(namespace, changes)| counts(namespace) && changes.first <= self.unheld_until(resource));
        is_marked || self.has_stale_aside(aside, now)
    }

    /// Whether an object in one of this book's namespaces has been set aside for too long.
    pub(crate) fn has_stale_aside(&self, aside: &Aside, now: Moment) -> bool {
        let Some(totals) = self.contents.totals() else { return false };
        aside.oldest().any(|(namespace, changes)| now >= changes.stale_at && totals.has(namespace))
    }
}
