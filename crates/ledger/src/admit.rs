//! One review, from its ask to its verdict.
//!
//! A review decides on the books as they stand and puts its holds to them one at a time. Whenever
//! something that it relied on turns out to have changed, it decides again.

mod local;
mod patience;
mod refusal;
mod round;

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::future::select_all;
use stint_api::{Ask, Facts, ObjectKey, Phase, Policy, PolicyError, Text, Verdict, Write};

use self::round::Round;
use crate::catalog::Route;
use crate::config::PATIENCE;
use crate::env::until;
use crate::slot::Slot;
use crate::{ApiError, Environment, Id, Moment, Owner, Replica};

/// Why a review has no verdict. It must not be admitted, and is worth trying again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undecided {
    /// Too many of the tenant's reviews are waiting already.
    #[error("too many writes of this tenant are waiting for a decision")]
    Crowded,
    /// A ledger has reached its size bound.
    #[error("too many writes are in flight under {0}")]
    LedgerFull(Owner),
    /// A book cannot be decided on in time.
    #[error("cannot check {0}: {1}")]
    Unready(Owner, String),
    /// This replica has not synced yet, or has lost touch with the API server.
    #[error("this replica is not in touch with the cluster")]
    OutOfTouch,
    /// The object's namespace does not exist.
    #[error("namespace \"{0}\" was not found")]
    NoNamespace(Text),
    /// A read that the decision needs has failed.
    #[error("cannot read {0}: {1}")]
    Unreadable(ObjectKey, ApiError),
    /// The policy gave no answer.
    #[error(transparent)]
    Policy(#[from] PolicyError),
}

impl Undecided {
    /// Whether the cause is load, and not a fault.
    pub fn is_overload(&self) -> bool {
        matches!(self, Self::Crowded | Self::LedgerFull(_))
    }
}

impl<E: Environment> Replica<E> {
    /// Decides `ask` by `deadline`. A verdict that admits is returned only once the books cover
    /// the write. If this fails or is dropped, whatever it held is taken back.
    pub async fn admit(self: &Arc<Self>, ask: &Ask, deadline: Moment) -> Result<Verdict, Undecided> {
        if !ask.grows && ask.wants.is_empty() {
            return Ok(self.env().policy().decide(ask, &Facts::default())?);
        }
        let now = self.env().now();
        let mut review = Review {
            replica: self,
            ask,
            key: counted_as(ask),
            id: Id(self.env().random()),
            deadline,
            patience: now + PATIENCE.min(deadline.saturating_sub(now) / 2),
            holding: Vec::new(),
            seat: None,
            synced: false,
            checked: Vec::new(),
            near_local_limit: false,
            local_read: Moment::ZERO,
            waiting_for: Undecided::OutOfTouch,
        };
        let outcome = until(self.env(), deadline, review.run()).await;
        outcome.unwrap_or_else(|| Err(review.waiting_for.clone()))
    }
}

/// The API server names an object before it validates it. Objects without a name must still not be
/// taken for one another.
fn counted_as(ask: &Ask) -> Cow<'_, ObjectKey> {
    match ask.write {
        Some(Write::Create { uid }) if ask.key.name.is_empty() && ask.phase == Phase::Validate => {
            Cow::Owned(ObjectKey { name: uid.to_string().into(), ..ask.key.clone() })
        }
        _ => Cow::Borrowed(&ask.key),
    }
}

struct Review<'a, E: Environment> {
    replica: &'a Arc<Replica<E>>,
    ask: &'a Ask,
    key: Cow<'a, ObjectKey>,
    /// Names this review's hold in every book.
    id: Id,
    deadline: Moment,
    /// Until when it waits for other writes to land.
    patience: Moment,
    /// The books that may have a hold of this review's.
    holding: Vec<Arc<Slot>>,
    /// The tenant's count of reviews, once this one is in it.
    seat: Option<Arc<AtomicUsize>>,
    /// Whether the ledgers have been read afresh for a refusal.
    synced: bool,
    /// The objects that have been read live.
    checked: Vec<ObjectKey>,
    /// Whether a burst could fill one of the namespace's own ResourceQuotas.
    near_local_limit: bool,
    /// When it last began to read those live.
    local_read: Moment,
    /// The error if time runs out now.
    waiting_for: Undecided,
}

impl<E: Environment> Review<'_, E> {
    async fn run(&mut self) -> Result<Verdict, Undecided> {
        loop {
            self.in_touch().await;
            let route = self.route().await?;
            let verdict = match self.round(route.as_deref())? {
                Round::Wait(news, limit) => {
                    until(self.replica.env(), limit, select_all(news)).await;
                    continue;
                }
                Round::Storing(ticket, last) => match (ticket.await, last) {
                    (Ok(()), Some(verdict)) => verdict,
                    _ => continue,
                },
                Round::Reread(quotas) => {
                    self.reread(&quotas).await;
                    continue;
                }
                Round::Admit(verdict) => verdict,
                Round::Refuse(verdict, slots) if self.reconsider(&verdict, &slots).await => continue,
                Round::Refuse(verdict, slots) => {
                    self.give_back(&slots).await;
                    return Ok(verdict);
                }
            };
            let held = std::mem::take(&mut self.holding);
            if !verdict.takes.is_empty() {
                self.disown_if_overtaken(held).await;
            }
            return Ok(verdict);
        }
    }

    async fn in_touch(&mut self) {
        while !self.replica.is_deciding() {
            let moved = self.replica.positions.moved.listen();
            if !self.replica.is_deciding() {
                self.waiting_for = Undecided::OutOfTouch;
                moved.await;
            }
        }
    }

    /// What applies to the object's namespace, if it lies in one.
    async fn route(&mut self) -> Result<Option<Arc<Route>>, Undecided> {
        if !self.key.is_namespaced() {
            return Ok(None);
        }
        let (replica, name) = (self.replica, &self.ask.key.namespace);
        let known = || replica.routes.namespaces.get(name).map(|route| route.clone());
        let route = match known() {
            Some(route) => route,
            None => {
                let key = ObjectKey::of_namespace(name);
                replica.refresh(&key).await.map_err(|error| Undecided::Unreadable(key, error))?;
                known().ok_or_else(|| Undecided::NoNamespace(name.clone()))?
            }
        };
        if self.seat.is_none() {
            let ahead = self.seat.insert(route.reviews.clone()).fetch_add(1, Ordering::Relaxed);
            if ahead >= replica.config.reviews_per_tenant {
                return Err(Undecided::Crowded);
            }
        }
        Ok(Some(route))
    }
}

impl<E: Environment> Drop for Review<'_, E> {
    fn drop(&mut self) {
        for slot in &self.holding {
            slot.lock().withdraw(self.id);
        }
        if let Some(seat) = &self.seat {
            seat.fetch_sub(1, Ordering::Relaxed);
        }
    }
}
