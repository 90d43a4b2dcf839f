//! The state of one key, as one namespace finds it.

use serde::{Deserialize, Serialize};
use stint_abi::{ColumnSums, Enforcement, Holds};
use stint_types::{Quantity, Text, Usage};

use crate::{LimitedKey, Tenure};

/// The state of one quota.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuotaFacts {
    /// The quota.
    pub name: Text,
    /// What happens past a limit.
    pub enforcement: Enforcement,
    /// The namespace's share, if it is in one.
    pub share: Option<Text>,
    /// Whether new pods wait for room.
    pub queues: bool,
    /// See [`Quota::reclaim_within`](crate::Quota::reclaim_within).
    pub reclaim_within: u32,
    /// The [weight](crate::ShareBounds::weight) of the namespace's share.
    pub weight: u32,
    /// Its keys for the request's resource, if they bound the namespace.
    pub balances: Vec<Balance>,
    /// Whose writes are in flight.
    pub holds: Holds<Usage>,
    /// How many other replicas have a grant for the request's resource.
    pub grants: u32,
    /// How many namespaces it selects.
    pub namespaces: u32,
}

impl QuotaFacts {
    /// A quota with these `balances`, and no share, holds or grants.
    pub fn new(name: Text, enforcement: Enforcement, balances: Vec<Balance>) -> Self {
        Self {
            name,
            enforcement,
            share: None,
            queues: false,
            reclaim_within: 0,
            weight: 1,
            balances,
            holds: Holds::default(),
            grants: 0,
            namespaces: 0,
        }
    }

    /// Whether some share lends one of these keys.
    pub fn lends(&self) -> bool {
        self.balances.iter().any(Balance::is_firm)
    }

    /// The quota as a borrower finds it, which is without the firm sums.
    #[must_use]
    pub fn for_borrowers(&self) -> Self {
        let mut quota = self.clone();
        quota.balances.retain(|balance| !balance.is_firm());
        quota
    }
}

/// The state of one key, as one namespace finds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Balance {
    /// The key, with its limit.
    pub key: LimitedKey,
    /// Which pods its sums have. A key that is lent has two balances, under one name.
    pub tenure: Tenure,
    /// What stored objects take.
    pub used: Quantity,
    /// What writes in flight take on top of that.
    pub held: Quantity,
    /// What other replicas may have admitted without telling yet. That may be in any namespace, so it
    /// counts in full against every bound.
    pub granted: Quantity,
    /// How much of `used` and `held` is for an object of the request's name.
    pub own: Quantity,
    /// How much of `used` is in the request's namespace.
    pub in_namespace: Quantity,
    /// How much is in that namespace's share.
    pub in_share: Quantity,
    /// The bounds on that namespace, beside the one on the total.
    pub parts: Vec<Bounded>,
    /// The first [few](Self::NAMED_SHARES) of the other shares that have not used up their floors.
    pub reserved_for: Vec<Text>,
    /// What the namespace's own share has reserved.
    pub reserved: Quantity,
    /// What these sums keep for it. That is all of `reserved`, or nothing if borrowers may have it.
    pub floor: Quantity,
    /// What the share has yet to take of that.
    pub floor_left: Quantity,
    /// Whether the share has a floor, and has taken no more than that.
    pub is_within_floor: bool,
    /// What these sums keep for the other shares.
    pub other_floors: Quantity,
}

/// One bound, and the sum that it is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Bounded {
    pub bound: Bound,
    pub limit: Quantity,
    pub used: Quantity,
    pub held: Quantity,
}

/// What a bound is. A write that meets several is told of the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Bound {
    /// `hard`.
    Total,
    /// `perNamespace`.
    NamespaceCap,
    /// The `hard` of the namespace's share.
    ShareCap,
    /// `hard`, less what other shares have reserved and do not take.
    Unreserved,
    /// The `reserved` of the namespace's share. Within it, [`Bound::Unreserved`] does not apply.
    Floor,
}

/// The namespaces whose sum a bound is on, the narrowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// One namespace.
    Namespace,
    /// Those of one share.
    Share,
    /// All that the quota selects.
    Quota,
}

impl Bound {
    /// Whose sum it is on.
    pub fn level(self) -> Level {
        match self {
            Self::NamespaceCap => Level::Namespace,
            Self::ShareCap | Self::Floor => Level::Share,
            Self::Total | Self::Unreserved => Level::Quota,
        }
    }

    /// Whether it is a fixed limit on a part of the quota.
    pub fn is_cap(self) -> bool {
        match self {
            Self::NamespaceCap | Self::ShareCap => true,
            Self::Total | Self::Unreserved | Self::Floor => false,
        }
    }
}

impl Bounded {
    /// What is used or held.
    pub fn taken(&self) -> Quantity {
        self.used + self.held
    }

    /// What stored objects leave.
    pub fn unused(&self) -> Quantity {
        self.limit - self.used
    }
}

impl Balance {
    /// How many shares a balance names. A refusal says "and others" for the last.
    pub const NAMED_SHARES: usize = ColumnSums::NAMED;

    /// A key of which only the total is known.
    pub fn new(key: LimitedKey, used: Quantity) -> Self {
        Self {
            key,
            tenure: Tenure::Unlent,
            used,
            held: Quantity::ZERO,
            granted: Quantity::ZERO,
            own: Quantity::ZERO,
            in_namespace: Quantity::ZERO,
            in_share: Quantity::ZERO,
            parts: Vec::new(),
            reserved_for: Vec::new(),
            reserved: Quantity::ZERO,
            floor: Quantity::ZERO,
            floor_left: Quantity::ZERO,
            is_within_floor: false,
            other_floors: Quantity::ZERO,
        }
    }

    /// Whether its sums leave out borrowers.
    pub fn is_firm(&self) -> bool {
        self.tenure == Tenure::Firm
    }

    /// Every bound on the namespace, in the order of [`Bound`].
    pub fn bounds(&self) -> impl Iterator<Item = Bounded> {
        let Self { used, held, .. } = *self;
        let total = self.key.hard.map(|limit| Bounded { bound: Bound::Total, limit, used, held });
        total.into_iter().chain(self.parts.iter().copied())
    }

    /// What `sum` leaves under its bound, with grants counted as taken.
    pub fn left(&self, sum: &Bounded) -> Quantity {
        sum.limit - sum.taken() - self.granted
    }

    /// Each bound that can refuse a write, with how much it admits. `left` tells what a sum leaves.
    pub fn rooms(&self, left: impl Fn(&Bounded) -> Quantity) -> impl Iterator<Item = (Bounded, Quantity)> {
        let floor = self.parts.iter().find(|sum| sum.bound == Bound::Floor).map(&left);
        self.bounds().filter_map(move |sum| match (sum.bound, floor) {
            (Bound::Floor, _) => None,
            (Bound::Unreserved, Some(floor)) => Some((sum, left(&sum).max(floor))),
            _ => Some((sum, left(&sum))),
        })
    }

    /// The least of [`Balance::rooms`], unless nothing bounds the namespace.
    pub fn room(&self, left: impl Fn(&Bounded) -> Quantity) -> Option<Quantity> {
        self.rooms(left).map(|(_, room)| room).min()
    }

    /// What a `bound` that leaves `left` admits, with the key's surge. A rollout may pass every bound. Any other
    /// write may pass only the total, and only to take the `floor_left` of its share.
    pub fn with_surge(
        &self,
        bound: Bound,
        left: Quantity,
        is_rollout: bool,
        floor_left: Quantity,
    ) -> Quantity {
        match (self.key.surge, bound) {
            // A floor stays as it is, or the rollouts of two shares could together take a third's.
            (None, _) | (_, Bound::Floor) => left,
            (Some(surge), _) if is_rollout => left + surge,
            (Some(surge), Bound::Total) if self.is_within_floor => left.max(floor_left.min(left + surge)),
            (Some(_), _) => left,
        }
    }

    /// The limit of each cap on the namespace.
    pub fn caps(&self) -> impl Iterator<Item = Quantity> {
        self.parts.iter().filter(|sum| sum.bound.is_cap()).map(|sum| sum.limit)
    }

    /// The most that the namespace could take if nothing else took anything.
    pub fn most(&self) -> Option<Quantity> {
        self.caps().chain(self.key.hard.map(|hard| hard - self.other_floors)).min()
    }

    /// What the namespace can still take, for a report.
    pub fn free(&self) -> Option<Quantity> {
        let room = self.room(|sum| self.with_surge(sum.bound, self.left(sum), false, self.floor_left));
        room.map(|room| room.max(Quantity::ZERO))
    }
}
