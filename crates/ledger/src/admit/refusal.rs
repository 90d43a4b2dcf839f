//! What is done before a refusal is final, and after.

use std::sync::Arc;

use futures::future::join_all;
use stint_api::{Phase, Verdict, Write};

use super::Review;
use crate::config::PATIENCE;
use crate::env::until;
use crate::slot::Slot;
use crate::{Environment, Owner};

/// The most objects that one review reads live.
const MOST_CHECKED: usize = 32;

impl<E: Environment> Review<'_, E> {
    /// Checks what the refusal rests on against the API server, once. Returns whether to decide again.
    pub(super) async fn reconsider(&mut self, verdict: &Verdict, slots: &[Arc<Slot>]) -> bool {
        let (replica, limit) = (self.replica, self.afterthought());
        if !std::mem::replace(&mut self.synced, true) {
            // An offer for this very write may have been stored a moment ago by another replica.
            let doubtful =
                |slot: &&Arc<Slot>| matches!(slot.owner, Owner::Pools(_)) || slot.lock().may_be_freer();
            let tickets: Vec<_> = slots.iter().filter(doubtful).map(|slot| slot.lock().sync()).collect();
            if !tickets.is_empty() {
                until(replica.env(), limit, join_all(tickets)).await;
                return true;
            }
        }
        let unchecked = verdict.doubts.iter().filter(|key| !self.checked.contains(key));
        let unchecked: Vec<_> =
            unchecked.take(MOST_CHECKED.saturating_sub(self.checked.len())).cloned().collect();
        let reads =
            until(replica.env(), limit, join_all(unchecked.iter().map(|key| replica.refresh(key)))).await;
        self.checked.extend(unchecked);
        // The watch may have caught up before the read began, so even no news can change the verdict.
        reads.is_some_and(|reads| !reads.is_empty())
    }

    /// Takes back this review's holds and the offers made to its write, and lets the ledgers show
    /// that, so that the client's next request finds the room free at any replica.
    pub(super) async fn give_back(&mut self, slots: &[Arc<Slot>]) {
        let mut tickets = Vec::new();
        for slot in std::mem::take(&mut self.holding) {
            let mut book = slot.lock();
            tickets.extend(book.withdraw(self.id).then(|| book.sync()));
        }
        let validating = self.ask.phase == Phase::Validate && !self.ask.dry_run;
        for want in self.ask.wants.iter().filter(|_| validating) {
            for slot in slots.iter().filter(|slot| slot.owner == Owner::Pools(want.space)) {
                let mut book = slot.lock();
                tickets.extend(book.release(&self.key, &want.values).then(|| book.sync()));
            }
        }
        until(self.replica.env(), self.afterthought(), join_all(tickets)).await;
    }

    /// An update whose object has changed meanwhile cannot land. It is admitted, for the API server
    /// to try again or to refuse, but no hold takes up the offers that were made to it.
    pub(super) async fn disown_if_overtaken(&mut self, mut slots: Vec<Arc<Slot>>) {
        let (Some(write @ Write::Update { .. }), Phase::Validate) = (self.ask.write, self.ask.phase) else {
            return;
        };
        slots.retain(|slot| {
            matches!(slot.owner, Owner::Pools(_)) && slot.lock().count.proof_of(&self.key, write).is_some()
        });
        let tickets: Vec<_> = slots.iter().map(|slot| slot.lock().sync()).collect();
        until(self.replica.env(), self.afterthought(), join_all(tickets)).await;
        self.give_back(&slots).await;
    }

    /// A verdict that is in hand is not to be lost to the deadline.
    fn afterthought(&self) -> crate::Moment {
        let now = self.replica.env().now();
        now + (self.deadline.saturating_sub(now) / 2).min(2 * PATIENCE)
    }
}
