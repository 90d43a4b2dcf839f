//! A quota's bounds, on their way into a host's accounts and back.
//!
//! The root account is the whole quota, and each share is a child of it whose minimum is its floor. Limits and
//! caps go into memos, so the host never learns of them. A key that is [lent](crate::lending) has a second column.

use serde::{Deserialize, Serialize};
use stint_abi::{Account, Accounts, Column, ColumnSums, Memo, PolicyError, Statement, Sum};
use stint_types::{Key, Quantity, Usage};

use crate::{Balance, Bound, Bounded, LimitedKey, Quota, QuotaFacts, ShareBounds, Tenure};

/// The bounds on one key that are the same for every namespace. This is the memo of a column.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeyBounds {
    /// The key, with its limit.
    pub key: LimitedKey,
    /// Which pods the column has.
    pub tenure: Tenure,
    /// The cap on each namespace.
    pub per_namespace: Option<Quantity>,
    /// The sum of the floors that the column keeps.
    pub floors: Quantity,
}

/// The memo of the root account.
#[derive(Serialize, Deserialize)]
struct Terms {
    queues: bool,
    reclaim_within: u32,
}

impl KeyBounds {
    /// What `share` has reserved of the key.
    fn reserved(&self, share: &ShareBounds) -> Option<Quantity> {
        share.reserved.get(self.id_in_the_spec())
    }

    /// What the column keeps for `share`.
    fn floor(&self, share: &ShareBounds) -> Option<Quantity> {
        self.reserved(share).filter(|_| !(share.lends && self.tenure == Tenure::All))
    }

    /// No lent key is a meter's, so its id is that of the amount which it adds up.
    fn id_in_the_spec(&self) -> &Key {
        if self.tenure == Tenure::Firm { &self.key.cost_key } else { &self.key.id }
    }
}

impl Quota {
    /// What a host must add up for this quota.
    pub fn book(&self) -> Accounts {
        let keys = self.key_bounds();
        let terms = Terms { queues: self.queues, reclaim_within: self.reclaim_within };
        let mut tree = vec![Account { memo: Memo::of(&terms), ..Account::default() }];
        for share in &self.shares {
            let mut minimum = Usage::default();
            for bounds in &keys {
                minimum.set(bounds.key.id.clone(), bounds.floor(&share.bounds).unwrap_or_default());
            }
            tree.push(Account {
                id: share.name.clone(),
                parent: Some(Accounts::ROOT),
                selector: share.selector.clone(),
                minimum,
                memo: Memo::of(&share.bounds),
            });
        }
        let column = |bounds: KeyBounds| Column {
            memo: Memo::of(&bounds),
            resources: bounds.key.resources().cloned().collect(),
            id: bounds.key.id,
            filter: bounds.key.filter,
            key: bounds.key.cost_key,
        };
        Accounts {
            name: self.name.clone(),
            enforcement: self.enforcement,
            selector: self.selector.clone(),
            tree,
            columns: keys.into_iter().map(column).collect(),
            extractors: self.extractions.iter().map(|extraction| extraction.extractor().into()).collect(),
            memo: Memo::of(self),
        }
    }

    /// The bounds on each column: first those of the keys, and then the firm ones.
    pub fn key_bounds(&self) -> Vec<KeyBounds> {
        let mut columns = Vec::new();
        let mut firm = Vec::new();
        for key in &self.keys {
            let floors = self.floors(&key.id);
            let lendable = self.lendable(key);
            let mut tenure = Tenure::Unlent;
            if lendable.is_positive() {
                tenure = Tenure::All;
                firm.push(KeyBounds { key: key.firm(), tenure: Tenure::Firm, per_namespace: None, floors });
            }
            let per_namespace = self.per_namespace.get(&key.id);
            columns.push(KeyBounds { key: key.clone(), tenure, per_namespace, floors: floors - lendable });
        }
        columns.append(&mut firm);
        columns
    }
}

impl QuotaFacts {
    /// Reads a statement from the [book](Quota::book) of a quota.
    pub fn read(statement: &Statement) -> Result<Self, PolicyError> {
        let (share, root): (Option<ShareBounds>, _) = match statement.account_memos.as_slice() {
            [root] => (None, root),
            [share, root] => (Some(share.read()?), root),
            // `Balance::of` would leave out the bounds of the accounts in between.
            _ => return Err(PolicyError::Failed("accounts are nested too deep".into())),
        };
        let Terms { queues, reclaim_within } = root.read()?;
        let mut balances = Vec::with_capacity(statement.columns.len());
        for sums in &statement.columns {
            balances.extend(Balance::of(sums.memo.read()?, share.as_ref(), sums));
        }
        Ok(Self {
            name: statement.name.clone(),
            enforcement: statement.enforcement,
            queues,
            reclaim_within,
            weight: share.as_ref().and_then(|share| share.weight).unwrap_or(1),
            share: share.map(|_| statement.account.clone()),
            balances,
            holds: statement.holds.clone(),
            grants: statement.grants,
            namespaces: statement.namespaces,
        })
    }
}

impl Balance {
    /// Sets the `sums` of one key against its bounds, if it has any where the sums are from.
    pub fn of(bounds: KeyBounds, share: Option<&ShareBounds>, sums: &ColumnSums) -> Option<Self> {
        let reserved = share.and_then(|share| bounds.reserved(share));
        let floor = share.and_then(|share| bounds.floor(share));
        let KeyBounds { key, tenure, per_namespace, floors } = bounds;
        let total = *sums.accounts.last()?;
        let in_share = *sums.accounts.first()?;
        let cap = share.and_then(|share| share.hard.get(&key.id));

        let mut parts = Vec::new();
        let mut add =
            |bound, limit, sum: Sum| parts.push(Bounded { bound, limit, used: sum.used, held: sum.held });
        if let (Some(cap), Some(in_namespace)) = (per_namespace, sums.namespace) {
            add(Bound::NamespaceCap, cap, in_namespace);
        }
        if let Some(cap) = cap {
            add(Bound::ShareCap, cap, in_share);
        }
        if let Some(hard) = key.hard
            && total.kept.is_positive()
        {
            add(Bound::Unreserved, hard - total.kept, total);
            if let Some(floor) = floor {
                add(Bound::Floor, floor, in_share);
            }
        }
        if key.hard.is_none() && parts.is_empty() {
            return None;
        }

        let floor = floor.unwrap_or_default();
        Some(Self {
            key,
            tenure,
            used: total.used,
            held: total.held,
            granted: sums.granted,
            own: sums.own,
            in_namespace: sums.namespace.unwrap_or_default().used,
            in_share: in_share.used,
            parts,
            reserved_for: sums.kept_for.clone(),
            reserved: reserved.unwrap_or_default(),
            floor,
            floor_left: (floor - in_share.taken()).max(Quantity::ZERO),
            is_within_floor: floor.is_positive() && in_share.taken() <= floor,
            other_floors: floors - floor,
        })
    }
}

#[cfg(test)]
mod tests {
    use stint_abi::{Enforcement, Holds};

    use super::*;

    #[test]
    fn a_statement_from_below_a_share_is_an_error() {
        let read = |depth| {
            QuotaFacts::read(&Statement {
                name: "org".into(),
                enforcement: Enforcement::Deny,
                account: "web".into(),
                account_memos: vec![Memo::of(&ShareBounds::default()); depth],
                columns: Vec::new(),
                holds: Holds::default(),
                grants: 0,
                namespaces: 1,
            })
        };
        assert_eq!(read(2).unwrap().share, Some("web".into()));
        assert_eq!(read(3), Err(PolicyError::Failed("accounts are nested too deep".into())));
    }
}
