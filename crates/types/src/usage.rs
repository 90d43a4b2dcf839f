//! Amounts by key.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{AddAssign, SubAssign};

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Key, Quantity};

/// Up to this many keys, a scan is faster than a binary search.
const FEW: usize = 8;

/// Amounts by key, in key order. A key that is absent is zero, and zero is never stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Usage(Vec<(Key, Quantity)>);

impl Usage {
    /// The amount under `key`.
    pub fn get(&self, key: &Key) -> Quantity {
        self.find(key).map_or(Quantity::ZERO, |at| self.0[at].1)
    }

    /// Replaces the amount under `key`.
    pub fn set(&mut self, key: Key, amount: Quantity) {
        self.update(&key, |_| amount);
    }

    /// Replaces the amount under `key` with a function of it, in one search.
    pub(crate) fn update(&mut self, key: &Key, change: impl FnOnce(Quantity) -> Quantity) {
        let found = self.find(key);
        self.put(found, key, change(found.map_or(Quantity::ZERO, |at| self.0[at].1)));
    }

    fn put(&mut self, found: Result<usize, usize>, key: &Key, amount: Quantity) {
        match (found, amount.is_zero()) {
            (Ok(at), true) => drop(self.0.remove(at)),
            (Ok(at), false) => self.0[at].1 = amount,
            (Err(_), true) => {}
            (Err(at), false) => {
                // A pod has six amounts.
                self.0.reserve(if self.0.is_empty() { 6 } else { 1 });
                self.0.insert(at, (key.clone(), amount));
            }
        }
    }

    /// The keys that are not zero, with their amounts.
    pub fn iter(&self) -> impl Iterator<Item = (&Key, Quantity)> {
        self.0.iter().map(|(key, amount)| (key, *amount))
    }

    /// Whether every amount is zero.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Raises each amount to that of `other`, where that is larger.
    pub fn raise_to(&mut self, other: &Self) {
        for (key, amount) in other.iter() {
            self.update(key, |own| if amount > own { amount } else { own });
        }
    }

    /// By how much each amount exceeds that of `other`.
    #[must_use]
    pub fn beyond(&self, other: &Self) -> Self {
        let excess = self.iter().map(|(key, amount)| (key.clone(), amount - other.get(key)));
        Self(excess.filter(|(_, amount)| amount.is_positive()).collect())
    }

    /// Whether no amount exceeds that of `room`.
    pub fn fits_in(&self, room: &Self) -> bool {
        self.iter().all(|(key, amount)| amount <= room.get(key))
    }

    fn find(&self, key: &Key) -> Result<usize, usize> {
        if self.0.len() > FEW {
            return self.0.binary_search_by(|(other, _)| other.cmp(key));
        }
        for (at, (other, _)) in self.0.iter().enumerate() {
            match other.cmp(key) {
                Ordering::Less => {}
                Ordering::Equal => return Ok(at),
                Ordering::Greater => return Err(at),
            }
        }
        Err(self.0.len())
    }
}

impl AddAssign<&Usage> for Usage {
    fn add_assign(&mut self, other: &Usage) {
        if self.is_empty() {
            return self.0.clone_from(&other.0);
        }
        for (key, amount) in other.iter() {
            self.update(key, |own| own + amount);
        }
    }
}

impl SubAssign<&Usage> for Usage {
    fn sub_assign(&mut self, other: &Usage) {
        for (key, amount) in other.iter() {
            self.update(key, |own| own - amount);
        }
    }
}

/// The last amount of a repeated key wins.
impl FromIterator<(Key, Quantity)> for Usage {
    fn from_iter<I: IntoIterator<Item = (Key, Quantity)>>(amounts: I) -> Self {
        let mut usage = Self::default();
        for (key, amount) in amounts {
            // Amounts mostly come in key order, and then need no search.
            if usage.0.last().is_none_or(|(last, _)| *last < key) {
                let missing_at_the_end = Err(usage.0.len());
                usage.put(missing_at_the_end, &key, amount);
            } else {
                usage.set(key, amount);
            }
        }
        usage
    }
}

impl Serialize for Usage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Usage {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct UsageVisitor;

        impl<'de> Visitor<'de> for UsageVisitor {
            type Value = Usage;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a map")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Usage, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect()
            }
        }

        deserializer.deserialize_map(UsageVisitor)
    }
}
