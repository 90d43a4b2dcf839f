//! One decision, made with the review's books locked.

use std::sync::{Arc, MutexGuard};

use event_listener::EventListener;
use stint_api::{
    Enforcement, Facts, ObjectKey, Phase, Policy, Space, Span, Text, Usage, Verdict, Version, Write,
};

use super::{Review, Undecided};
use crate::book::{Book, Entered, Obstacle, Ticket};
use crate::catalog::{PoolBooks, Route};
use crate::slot::Slot;
use crate::{Environment, Hold, Moment, Owner};

/// How a round ended.
pub(super) enum Round {
    /// Decide again on any of these events, or at this moment.
    Wait(Vec<EventListener>, Moment),
    /// A hold is on its way to a ledger. If it is the last one, this verdict then stands.
    Storing(Ticket, Option<Verdict>),
    /// Read the namespace's ResourceQuotas live, and decide again.
    Reread(Vec<ObjectKey>),
    Admit(Verdict),
    /// With the books that the verdict rests on.
    Refuse(Verdict, Vec<Arc<Slot>>),
}

pub(super) type Locked<'a> = (&'a Arc<Slot>, MutexGuard<'a, Book>);

/// What a verdict takes from one book.
struct Need<'a> {
    hold: Hold,
    growth: Usage,
    cursors: &'a [(Text, Span)],
}

impl<E: Environment> Review<'_, E> {
    pub(super) fn round(&mut self, route: Option<&Route>) -> Result<Round, Undecided> {
        let (env, pools) = (self.replica.env(), self.replica.routes.pools.load());
        let mut facts =
            Facts { now: Some(env.unix_time()), node_ports: pools.pools.node_ports(), ..Facts::default() };
        let namespace = route.map(|route| &*route.namespace);
        facts
            .pools
            .extend(self.ask.wants.iter().filter_map(|want| pools.pools.facts(self.ask, want, namespace)));

        let mut books = Vec::new();
        for slot in self.slots(route, &pools, &facts) {
            let book = slot.lock();
            if book
                .count
                .tally()
                .is_some_and(|it| !it.has(&self.key.namespace) || !book.count.covers(&self.key.resource))
            {
                continue;
            }
            if book.is_retired() {
                return Ok(Round::Wait(vec![book.changed.listen()], Moment::ZERO));
            }
            if let Some(obstacle) = book.obstacle(&self.key.resource, &self.replica.positions) {
                match self.wait_out(slot, &book, &obstacle, &mut facts)? {
                    Some(wait) => return Ok(wait),
                    None => continue,
                }
            }
            books.push((slot, book));
        }

        let now = env.now();
        self.gather(&mut facts, &books, &pools);
        let local = route.filter(|route| !route.local_quotas.is_empty() && !books.is_empty());
        let verdict = match local {
            Some(route) => self.decide_under_local_quotas(&mut facts, route, &books, now)?,
            None => env.policy().decide(self.ask, &facts)?,
        };

        if let Some(wait) = self.hesitate(&verdict, &facts, &mut books, now) {
            return Ok(wait);
        }
        if verdict.refusal.is_some() {
            return Ok(Round::Refuse(verdict, books.iter().map(|(it, _)| Arc::clone(it)).collect()));
        }
        if let Some(reread) = local.and_then(|route| self.doubt_local_quotas(&verdict, route, now)) {
            return Ok(reread);
        }
        if self.ask.dry_run {
            return Ok(Round::Admit(verdict));
        }
        self.hold(verdict, &mut books, route.map(|route| route.version).unwrap_or_default(), now)
    }

    /// The books that may bear on the write, in the order of their owners.
    fn slots<'s>(&self, route: Option<&'s Route>, pools: &'s PoolBooks, facts: &Facts) -> Vec<&'s Arc<Slot>> {
        let quotas = route.filter(|_| self.ask.grows).into_iter().flat_map(|route| &route.quotas);
        let read = |space: &Space| {
            // Node ports outside every pool are handed out too. Other such values have no holder.
            let pooled =
                facts.space(*space).is_some_and(|facts| *space == Space::Ports || !facts.pools.is_empty());
            pooled && self.ask.wants.iter().any(|want| want.space == *space && want.holders)
        };
        quotas
            .chain(
                Space::ALL.into_iter().filter(read).filter_map(|space| pools.books[space as usize].as_ref()),
            )
            .collect()
    }

    /// Waits for `obstacle` to pass, if it can in time. If not, a book that only warns is left out.
    fn wait_out(
        &mut self,
        slot: &Slot,
        book: &Book,
        obstacle: &Obstacle,
        facts: &mut Facts,
    ) -> Result<Option<Round>, Undecided> {
        self.waiting_for = Undecided::Unready(slot.owner.clone(), obstacle.to_string());
        let enforcement = match slot.owner {
            Owner::Pools(space) => facts.space(space).map(|facts| facts.enforcement),
            Owner::Quota { .. } => book.count.tally().map(|tally| tally.quota().enforcement),
        };
        let optional = enforcement == Some(Enforcement::Warn);
        let limit = if optional { self.patience } else { self.deadline };
        let hopeless = match obstacle {
            Obstacle::Lost(until) => *until > limit,
            Obstacle::Uncountable(..) => true,
            _ => optional && self.replica.env().now() >= limit,
        };
        if !hopeless {
            let news = vec![book.changed.listen(), self.replica.positions.moved.listen()];
            // A watch may have moved just before anyone listened.
            let passed = book.obstacle(&self.key.resource, &self.replica.positions).is_none();
            return Ok(Some(Round::Wait(news, if passed { Moment::ZERO } else { limit })));
        }
        facts.pools.retain(|facts| slot.owner != Owner::Pools(facts.space));
        if optional { Ok(None) } else { Err(self.waiting_for.clone()) }
    }

    fn gather(&self, facts: &mut Facts, books: &[Locked<'_>], pools: &PoolBooks) {
        for (slot, book) in books {
            facts.quotas.extend(book.quota_facts(&self.key));
            let wants = self.ask.wants.iter().filter(|want| slot.owner == Owner::Pools(want.space));
            for want in wants {
                if let Some(facts) = facts.pools.iter_mut().find(|facts| facts.space == want.space) {
                    book.pool_facts(facts, &pools.pools, self.id, self.ask, want);
                }
            }
        }
    }

    /// Puts the verdict's holds to the books, up to the first that needs a write. If two reviews
    /// took their ledgers in different orders, each could be refused for the other's hold.
    fn hold(
        &mut self,
        verdict: Verdict,
        books: &mut [Locked<'_>],
        namespace: Version,
        now: Moment,
    ) -> Result<Round, Undecided> {
        let mut needs = books
            .iter_mut()
            .filter_map(|(slot, book)| Some((self.need(&verdict, &slot.owner)?, *slot, book)))
            .collect::<Vec<_>>()
            .into_iter();
        while let Some((Need { hold, growth, cursors }, slot, book)) = needs.next() {
            // An update that has been overtaken cannot land, and may never come to take up an offer.
            if let (Phase::Mutate, Some(write @ Write::Update { .. })) = (self.ask.phase, self.ask.write)
                && book.count.proof_of(&self.key, write).is_some()
            {
                continue;
            }
            if !self.holding.iter().any(|held| Arc::ptr_eq(held, slot)) {
                self.holding.push(slot.clone());
            }
            // Other replicas cannot see what is spent from a grant, so they could not wait for it.
            let growth = Some(growth).filter(|_| !self.near_local_limit);
            let round = match book.enter(self.id, hold, growth, cursors, namespace, now) {
                Entered::Covered => continue,
                Entered::Full => return Err(Undecided::LedgerFull(slot.owner.clone())),
                Entered::Later => Round::Wait(vec![book.changed.listen()], self.deadline),
                Entered::Queued(ticket) => {
                    let last = needs.all(|(need, _, book)| book.covers(self.id, &need.hold));
                    Round::Storing(ticket, last.then(|| verdict.clone()))
                }
            };
            self.waiting_for =
                Undecided::Unready(slot.owner.clone(), "its ledger could not be written in time".into());
            return Ok(round);
        }
        Ok(Round::Admit(verdict))
    }

    fn need<'v>(&self, verdict: &'v Verdict, owner: &Owner) -> Option<Need<'v>> {
        let (usage, growth, claims, cursors) = match owner {
            Owner::Quota { name, .. } => {
                let charge = verdict.charges.iter().find(|charge| charge.quota == *name)?;
                (
                    charge.cost(),
                    Some(charge.growth()).filter(|growth| !growth.is_empty())?,
                    Vec::new(),
                    &[][..],
                )
            }
            Owner::Pools(space) => {
                let take = verdict.takes.iter().find(|take| take.space == *space)?;
                (Usage::default(), Usage::default(), take.claims.clone(), &*take.cursors)
            }
        };
        let write = self.ask.write.filter(|_| self.ask.phase == Phase::Validate);
        Some(Need {
            hold: Hold { object: self.key.clone().into_owned(), write, usage, claims },
            growth,
            cursors,
        })
    }
}
