//! Verdicts that other writes are about to overturn, and so are worth a short wait.

use stint_api::{Enforcement, Facts, Resource, Usage, Verdict, pool_resource};

use super::round::{Locked, Round};
use super::{Review, Undecided};
use crate::book::Book;
use crate::{Environment, Moment, Owner};

impl<E: Environment> Review<'_, E> {
    /// What to wait for before `verdict` stands, if anything.
    pub(super) fn hesitate(
        &mut self,
        verdict: &Verdict,
        facts: &Facts,
        books: &mut [Locked<'_>],
        now: Moment,
    ) -> Option<Round> {
        let refuses = verdict.refusal.is_some();
        if let Some(wait) = refuses.then(|| self.recall(verdict, books, now)).flatten() {
            return Some(wait);
        }
        let unsettled = |(slot, book): &Locked<'_>| {
            verdict.premature && book.young(self.id, now).next().is_some()
                || refuses && self.is_crowded_out(verdict, facts, &slot.owner, book, now)
        };
        if self.patience <= now || !books.iter().any(unsettled) {
            return None;
        }
        // The write that it waits for may in turn be waiting for the room that this one holds.
        if refuses {
            let holding = books.iter_mut().filter(|(_, book)| book.count.holds().contains_key(&self.id));
            holding.for_each(|(_, book)| _ = book.withdraw(self.id));
        }
        Some(Round::Wait(books.iter().map(|(_, book)| book.changed.listen()).collect(), self.patience))
    }

    /// Whether `book` has no room for the write only because of young holds. One of their writes may
    /// yet be refused by another book.
    fn is_crowded_out(
        &self,
        verdict: &Verdict,
        facts: &Facts,
        owner: &Owner,
        book: &Book,
        now: Moment,
    ) -> bool {
        let denials = verdict.findings.iter().filter(|finding| finding.enforcement == Enforcement::Deny);
        let mut exhausted = denials.filter_map(|finding| finding.exhausted.as_ref());
        match owner {
            Owner::Quota { name, .. } => {
                let charge = verdict.charges.iter().find(|charge| charge.quota == *name);
                let Some((charge, tally)) = charge.zip(book.count.tally()) else { return false };
                if !exhausted.any(|(resource, it)| *resource == Resource::CLUSTER_QUOTAS && it == name) {
                    return false;
                }
                let mut young = Usage::default();
                book.young(self.id, now).for_each(|hold| young += &hold.usage);
                let mut growing = charge.lines.iter().filter(|line| line.change.is_positive());
                !young.is_empty()
                    && growing.all(|line| {
                        let mut limits = tally.quota().limits.iter().filter(|limit| limit.key == line.key);
                        limits.all(|limit| line.total - young.get(&line.key) <= limit.hard)
                    })
            }
            Owner::Pools(space) => {
                let pools =
                    || facts.space(*space).into_iter().flat_map(|facts| &facts.pools).filter(|it| it.selects);
                let mut claims = book.young(self.id, now).flat_map(|hold| &hold.claims);
                exhausted.any(|(resource, _)| *resource == pool_resource(*space))
                    && claims.any(|claim| pools().any(|it| it.pool.values.overlaps(claim.span)))
            }
        }
    }

    /// Before refusing for want of room that other replicas were granted, asks for it back.
    fn recall(&mut self, verdict: &Verdict, books: &mut [Locked<'_>], now: Moment) -> Option<Round> {
        let (_, contested) = verdict.findings.iter().find(|finding| finding.contested)?.exhausted.as_ref()?;
        let is_contested = |(slot, _): &&mut Locked<'_>| matches!(&slot.owner, Owner::Quota { name, .. } if name == contested);
        let (slot, book) = books.iter_mut().find(is_contested)?;
        let limit = book.recall(&self.key.resource, now)?;
        self.waiting_for =
            Undecided::Unready(slot.owner.clone(), "other replicas have not returned their grants".into());
        Some(Round::Wait(vec![book.changed.listen()], limit))
    }
}
