//! The namespace's own ResourceQuotas, which the API server checks after every webhook. A write
//! that they refuse would keep its hold until that expires, so near their limit writes take turns.

use futures::future::join_all;
use stint_api::{Facts, ObjectKey, Policy, Resource, Verdict};

use super::round::{Locked, Round};
use super::{Review, Undecided};
use crate::catalog::Route;
use crate::config::PATIENCE;
use crate::env::until;
use crate::{Environment, Hold, Moment};

/// How many of a namespace's writes other replicas are taken to have in flight on their grants.
const UNSEEN: u32 = 32;

impl<E: Environment> Review<'_, E> {
    /// Decides, with the writes that the ResourceQuotas' status may not show yet.
    pub(super) fn decide_under_local_quotas(
        &mut self,
        facts: &mut Facts,
        route: &Route,
        books: &[Locked<'_>],
        now: Moment,
    ) -> Result<Verdict, Undecided> {
        let alike = |hold: &&Hold| {
            (&hold.object.namespace, &hold.object.resource) == (&self.key.namespace, &self.key.resource)
                && hold.write.is_some()
        };
        let held = books.iter().map(|(_, book)| book.young(self.id, now).filter(alike).count()).max();
        let in_flight = (held.unwrap_or_default() + self.arrivals(route, now)) as u32;
        facts.local_quotas.clone_from(&route.local_quotas);

        let policy = self.replica.env().policy();
        if !self.near_local_limit {
            facts.in_flight = in_flight + UNSEEN;
            let verdict = policy.decide(self.ask, facts)?;
            if !verdict.premature {
                return Ok(verdict);
            }
            self.near_local_limit = true;
        }
        facts.in_flight = in_flight;
        Ok(policy.decide(self.ask, facts)?)
    }

    /// The ResourceQuotas to read live, if objects that have just arrived may have filled one.
    pub(super) fn doubt_local_quotas(&self, verdict: &Verdict, route: &Route, now: Moment) -> Option<Round> {
        (verdict.premature && now < self.patience && self.arrivals(route, now) > 0).then(|| {
            let key = |name: &str| ObjectKey::new(Resource::RESOURCE_QUOTAS, &self.key.namespace, name);
            Round::Reread(route.local_quotas.iter().map(|quota| key(&quota.name)).collect())
        })
    }

    /// If a read fails, the review goes on with what the watch has shown.
    pub(super) async fn reread(&mut self, quotas: &[ObjectKey]) {
        let replica = self.replica;
        self.local_read = replica.env().now();
        until(replica.env(), self.patience, join_all(quotas.iter().map(|key| replica.refresh(key)))).await;
    }

    fn arrivals(&self, route: &Route, now: Moment) -> usize {
        route.arrivals.since(&self.key.resource, self.local_read.max(now.saturating_sub(PATIENCE)))
    }
}
