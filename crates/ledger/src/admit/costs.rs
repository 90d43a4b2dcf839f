//! The costs of a review's objects, where the policy cannot tell them from the review alone.

use std::sync::Arc;

use stint_abi::{Costs, Extractor, ReviewObjects};
use stint_index::payer_key;

use super::review::{ActiveReview, Undecided};
use crate::book::Book;
use crate::routes::Route;
use crate::{ApiError, Environment};

impl<E: Environment> ActiveReview<'_, E> {
    /// Whether the objects have to be measured, and have not been under all of `route`'s extractors.
    pub(super) fn lacks_costs(&self, route: &Route) -> bool {
        let extractors = &route.scope.extractors;
        self.request.needs_costs(extractors) && (self.costs.is_none() || !self.has_costs_from(extractors))
    }

    pub(super) async fn measure(&mut self) -> Result<(), Undecided> {
        let env = self.replica.env();
        let key = &self.request.key;
        let mut objects = ReviewObjects::of(self.body).map_err(|error| Undecided::Policy(error.into()))?;
        self.waiting_for = Undecided::Unreadable(key.clone(), ApiError::Failed("no answer in time".into()));
        env.as_watched(key, &mut objects).await.map_err(|error| Undecided::Unreadable(key.clone(), error))?;
        let context = self.replica.measure_context(&key.resource, &key.namespace);
        let mut costs = objects.costs(env.policy(), &key.resource, &context)?;
        if !context.extractors.iter().all(|extractor| extractor.is_in(&costs.new)) {
            return Err(Undecided::Policy(stint_abi::PolicyError::Failed("it left out an extractor".into())));
        }
        for cost in costs.old.iter_mut().chain([&mut costs.new]) {
            let Some(payer) = payer_key(key, cost) else { continue };
            // Read live, as the payer may be newer than this replica's watch.
            let stored =
                env.get(&payer, &self.replica.measure_context(&payer.resource, &payer.namespace)).await;
            let stored = stored.map_err(|error| Undecided::Unreadable(payer, error))?;
            cost.charge_unpaid(stored.as_ref().map(|payer| &payer.footprint.cost));
        }
        self.costs = Some(costs);
        Ok(())
    }

    /// Whether the write may take more from some account.
    pub(super) fn grows(&self) -> bool {
        self.request.grows
            || self
                .costs
                .as_ref()
                .is_some_and(|Costs { new, old }| old.as_ref().is_none_or(|old| new.may_exceed(old)))
    }

    /// Whether the costs have all that `book` reads. They may not if its spec has just changed.
    pub(super) fn is_read_for(&self, book: &Book) -> bool {
        book.contents.totals().is_none_or(|totals| self.has_costs_from(&totals.accounts().extractors))
    }

    fn has_costs_from(&self, extractors: &[Arc<Extractor>]) -> bool {
        let mut needed = extractors.iter().filter(|extractor| self.request.needs(extractor));
        needed.all(|extractor| self.costs.as_ref().is_some_and(|costs| extractor.is_in(&costs.new)))
    }
}
