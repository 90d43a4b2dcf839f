//! Amounts while they are being added up.

use std::collections::BTreeMap;

use stint_types::{Key, Quantity};

/// Amounts by key. A key that is absent is zero.
///
/// A [`Usage`](stint_types::Usage) is smaller, but moves its other keys to make room for a new one. One pod
/// can name a hundred thousand resources.
#[derive(Default)]
pub(crate) struct Tally(BTreeMap<Key, Quantity>);

impl Tally {
    pub(crate) fn get(&self, key: &Key) -> Quantity {
        self.0.get(key).copied().unwrap_or_default()
    }

    pub(crate) fn set(&mut self, key: Key, amount: Quantity) {
        *self.slot(key) = amount;
    }

    pub(crate) fn add(&mut self, key: Key, amount: Quantity) {
        *self.slot(key) += amount;
    }

    /// Raises the amount under `key` to `amount`, if that is larger.
    pub(crate) fn raise(&mut self, key: Key, amount: Quantity) {
        let own = self.slot(key);
        *own = amount.max(*own);
    }

    pub(crate) fn add_all(&mut self, other: Self) {
        // Most pods have one container.
        if self.0.is_empty() {
            *self = other;
            return;
        }
        for (key, amount) in other.into_amounts() {
            self.add(key, amount);
        }
    }

    pub(crate) fn raise_all(&mut self, other: Self) {
        for (key, amount) in other.into_amounts() {
            self.raise(key, amount);
        }
    }

    /// The amounts that are not zero, in key order.
    pub(crate) fn into_amounts(self) -> impl Iterator<Item = (Key, Quantity)> {
        self.0.into_iter().filter(|(_, amount)| !amount.is_zero())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.values().all(|amount| amount.is_zero())
    }

    fn slot(&mut self, key: Key) -> &mut Quantity {
        self.0.entry(key).or_default()
    }
}
