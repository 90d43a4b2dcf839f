//! A write must fit every quota that selects its namespace.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use stint_api::{Charge, Cost, Enforcement, Line, ObjectKey, Quantity, QuotaFacts, Resource, Row};
use stint_object::sorted;
use stint_usage::Unspecified;

use crate::reason::Reason;
use crate::review::Change;
use crate::ruling::Ruling;

/// What an object costs before and after a write.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Demand {
    new: Cost,
    old: Option<Cost>,
    lapses_at: Option<i64>,
    unspecified: Vec<Unspecified>,
}

impl Demand {
    pub(crate) fn read(Change { new, old }: &Change, resource: &Resource) -> Self {
        Self {
            new: new.cost(resource),
            old: old.as_ref().map(|old| old.cost(resource)),
            lapses_at: new.pod().and_then(stint_usage::lapses_at),
            unspecified: new.pod().map(stint_usage::unspecified).unwrap_or_default(),
        }
    }

    /// A create always grows, even if an object of that name is known: the books may be stale.
    pub(crate) fn grows(&self) -> bool {
        let shrinks_or_stays =
            |old: &Cost| old.traits == self.new.traits && self.new.usage.fits_in(&old.usage);
        !self.old.as_ref().is_some_and(shrinks_or_stays)
            || self.new.usage.iter().any(|(_, it)| it.is_negative())
    }

    pub(crate) fn run(&self, ruling: &mut Ruling<'_>) {
        let facts = ruling.facts;
        let demand = self.at(facts.now);
        let charges = facts.quotas.iter().map(|quota| demand.charge(quota));
        ruling.verdict.charges.extend(charges.filter(|charge| !charge.lines.is_empty()));
        demand.check(ruling, facts.quotas.iter(), |row, cost, _| extra(row, cost));

        // The API server checks the namespace's own quotas after every webhook. Nothing should be
        // held for a write that it is about to refuse.
        let mut lines = ruling.verdict.charges.iter().flat_map(|charge| &charge.lines);
        let holds = !ruling.verdict.takes.is_empty() || lines.any(|line| line.change.is_positive());
        if holds && !facts.local_quotas.is_empty() && !ruling.refuses() {
            ruling.enter("local-quota");
            demand.check_local(ruling);
        }
    }

    fn at(&self, now: Option<i64>) -> Cow<'_, Self> {
        if self.lapses_at.zip(now).is_none_or(|(at, now)| now <= at) {
            return Cow::Borrowed(self);
        }
        Cow::Owned(Self { new: self.new.lapsed(), old: self.old.as_ref().map(Cost::lapsed), ..self.clone() })
    }

    /// Each limit of `quota`, with what the object takes of it after the write, and how much more
    /// that is than before.
    fn against<'q>(&self, quota: &'q QuotaFacts) -> impl Iterator<Item = (&'q Row, Quantity, Quantity)> {
        let [new, old] = [Some(&self.new), self.old.as_ref()]
            .map(|cost| cost.filter(|it| quota.scopes.matches(&it.traits)));
        quota.rows.iter().map(move |row| {
            let [new, old] = [new, old].map(|cost| cost.map(|it| it.usage.get(&row.key)).unwrap_or_default());
            (row, new, new - old)
        })
    }

    fn charge(&self, quota: &QuotaFacts) -> Charge {
        let mut lines: Vec<Line> = Vec::with_capacity(quota.rows.len());
        for (row, cost, change) in self.against(quota) {
            if !(cost.is_zero() && change.is_zero()) && lines.iter().all(|line| line.key != row.key) {
                let extra = if change.is_positive() { extra(row, cost) } else { change };
                let (total, in_namespace) = (row.used + row.held + extra, row.in_namespace + extra);
                lines.push(Line { key: row.key.clone(), cost, change, total, in_namespace });
            }
        }
        Charge { quota: quota.name.clone(), lines }
    }

    /// Reports the first quota that refuses, as the built-in quota does, and every one that warns.
    /// Returns the one that refuses. `adds` tells from the cost and its change what a total grows by.
    fn check<'q>(
        &self,
        ruling: &mut Ruling<'_>,
        quotas: impl Iterator<Item = &'q QuotaFacts> + Clone,
        adds: fn(&Row, Quantity, Quantity) -> Quantity,
    ) -> Option<&'q QuotaFacts> {
        for quota in quotas.clone() {
            if let Some(reason) = self.unmeasurable(quota) {
                ruling.report(quota.enforcement, "", reason);
                if quota.enforcement == Enforcement::Deny {
                    return Some(quota);
                }
            }
        }
        for quota in quotas {
            let over = |granted: fn(&Row) -> Quantity| {
                let growing = self.against(quota).filter(|(.., change)| change.is_positive());
                let over = growing.filter(|&(row, cost, change)| {
                    row.used + row.held + granted(row) + adds(row, cost, change) > row.hard
                });
                over.map(|(row, _, change)| (row, change)).collect::<Vec<_>>()
            };
            // What other replicas were granted may be unspent, so it is no ground for a warning.
            let denies = quota.enforcement == Enforcement::Deny;
            let certain = over(|_| Quantity::ZERO);
            let contested = certain.is_empty();
            let rows = if contested && denies { over(|row| row.granted) } else { certain };
            if rows.is_empty() {
                continue;
            }
            let reason = Reason::Exceeded { quota: &quota.name, rows, contested };
            let finding = ruling.report(quota.enforcement, "", reason);
            finding.contested = contested;
            finding.exhausted = Some((Resource::CLUSTER_QUOTAS, quota.name.clone()));
            if denies {
                return Some(quota);
            }
        }
        None
    }

    fn check_local(&self, ruling: &mut Ruling<'_>) {
        let facts = ruling.facts;
        let quotas = facts.local_quotas.iter().map(|quota| &**quota);
        // Their usage is not known by name, so they are charged as the API server charges them.
        if let Some(quota) = self.check(ruling, quotas, |_, _, change| change) {
            ruling.doubt(&ObjectKey::new(Resource::RESOURCE_QUOTAS, &ruling.ask.key.namespace, &quota.name));
            ruling.verdict.findings.last_mut().into_iter().for_each(|finding| finding.exhausted = None);
            return;
        }
        // Writes in flight have yet to pass those quotas. If they are like this one, will it fit?
        let mut rows = facts.local_quotas.iter().flat_map(|quota| self.against(quota));
        let writes = facts.in_flight.saturating_add(1);
        ruling.verdict.premature |=
            rows.any(|(row, _, change)| change.is_positive() && row.used + change.times(writes) > row.hard);
    }

    /// Why `quota` cannot tell what the write takes, if it cannot.
    fn unmeasurable<'a>(&'a self, quota: &'a QuotaFacts) -> Option<Reason<'a>> {
        let negative = self.against(quota).filter(|(_, cost, _)| cost.is_negative());
        let negative: Vec<_> = negative.map(|(row, ..)| row.name()).collect();
        if !negative.is_empty() {
            return Some(Reason::Negative(negative));
        }
        let matches = |cost: &Cost| quota.scopes.matches(&cost.traits);
        let takes_more = || {
            !self.old.as_ref().is_some_and(matches)
                || self.against(quota).any(|(.., change)| change.is_positive())
        };
        if self.unspecified.is_empty() || !matches(&self.new) || !takes_more() {
            return None;
        }
        let missing = quota.rows.iter().filter_map(|row| {
            let lacking = self.unspecified.iter().find(|lacking| lacking.key == row.key)?;
            Some((row.name(), sorted(lacking.containers.iter().map(|name| name.as_str()).collect())))
        });
        let missing: Vec<_> = missing.collect();
        (!missing.is_empty()).then_some(Reason::MustSpecify { quota: &quota.name, missing })
    }
}

/// A name is counted at the most that anything under it takes, so a retry or a duplicate is free.
fn extra(row: &Row, cost: Quantity) -> Quantity {
    (cost - row.own).max(Quantity::ZERO)
}
