//! Books come and go with the quotas and pools.

use std::sync::Arc;

use stint_api::{Detail, ObjectKey, Pool, Quota, Resource, Rule, Space, Spec, pool_resource};
use stint_facts::{Register, Tally};

use super::{Catalog, Entry, PoolBooks};
use crate::book::{Book, Sums, holders};
use crate::slot::Slot;
use crate::{Moment, Owner, Stored};

impl Stored {
    /// The spec, if this is a quota or a pool.
    pub fn spec(&self) -> Option<&Arc<Spec>> {
        if let Detail::Spec(spec) = &self.detail { Some(spec) } else { None }
    }
}

impl Catalog {
    pub(super) fn respec(&mut self, key: &ObjectKey, old: Option<&Entry>, new: Option<&Entry>, now: Moment) {
        // One that cannot be read for the moment stays as it was.
        if new.is_some_and(|new| new.spec().is_none()) {
            return;
        }
        let identity = |entry: Option<&Entry>| Some((entry?.uid, entry?.spec()?.generation));
        let spec = new.and_then(|new| new.spec());
        let space = Space::ALL.into_iter().find(|&space| pool_resource(space) == key.resource);
        if identity(old) != identity(new) || new.is_none() {
            match new {
                Some(new) => self.specs.insert(key.clone(), new.version),
                None => self.specs.remove(key),
            };
            self.specs_revision += 1;
            match (space, spec.and_then(|spec| spec.rule.clone().ok())) {
                (Some(space), Some(Rule::Pool(pool))) => self.set_pool(space, &key.name, Some(pool), now),
                (Some(space), _) => self.set_pool(space, &key.name, None, now),
                (None, Some(Rule::Quota(quota))) => {
                    identity(new).into_iter().for_each(|(uid, generation)| {
                        self.set_quota(Owner::Quota { name: key.name.clone(), uid }, &quota, generation, now);
                    })
                }
                (None, _) => self.drop_quota(&key.name),
            }
        }

        let (slot, recorded) = match space {
            None => (self.quotas.get(&key.name).cloned(), spec.map(|spec| spec.ledger).into_iter().collect()),
            Some(space) => {
                let pools = self
                    .shelves
                    .get("")
                    .into_iter()
                    .flat_map(|shelf| shelf.all(&key.resource, &key.namespace));
                let recorded = pools.filter_map(|pool| Some(pool.spec()?.ledger)).collect();
                (self.routes.pools.load().books[space as usize].clone(), recorded)
            }
        };
        if let Some(slot) = slot {
            slot.lock().set_recorded(recorded);
        }
    }

    fn set_quota(&mut self, owner: Owner, quota: &Arc<Quota>, generation: u64, now: Moment) {
        let slot = match self.quotas.get(&quota.name).filter(|slot| slot.owner == owner) {
            Some(slot) => slot.clone(),
            None => {
                self.drop_quota(&quota.name);
                self.open(owner, Sums::quota(Tally::new(quota.clone())), now)
            }
        };
        self.quotas.insert(quota.name.clone(), slot.clone());

        // The book stays locked until it is whole again.
        let mut moved = Vec::new();
        let mut book = slot.lock();
        book.respec(Tally::new(quota.clone()), generation);
        for (name, shelf) in &mut self.shelves {
            let route = self.routes.namespaces.get(name);
            let selected = route.is_some_and(|route| quota.selector.matches(&route.namespace));
            if selected {
                book.select(name, true, shelf.objects.iter());
            }
            if shelf.link(&slot, selected) {
                moved.push(name.clone());
            }
        }
        drop(book);
        moved.iter().for_each(|name| self.publish(name));
    }

    fn drop_quota(&mut self, name: &str) {
        let Some(slot) = self.quotas.remove(name) else { return };
        let left = self
            .shelves
            .iter_mut()
            .filter_map(|(name, shelf)| shelf.link(&slot, false).then(|| name.clone()));
        left.collect::<Vec<_>>().iter().for_each(|name| self.publish(name));
        self.shut(&slot);
    }

    fn set_pool(&mut self, space: Space, name: &str, pool: Option<Arc<Pool>>, now: Moment) {
        let mut next = PoolBooks::clone(&self.routes.pools.load());
        next.pools.set(space, name, pool);
        let book = &mut next.books[space as usize];
        let unused = book.take_if(|_| next.pools.of(space).is_empty());
        if book.is_none() && !next.pools.of(space).is_empty() {
            let slot = self.open(Owner::Pools(space), Sums::Pools(space, Register::default()), now);
            for entry in holders(space).iter().flat_map(|resource: &Resource| self.all(resource)) {
                slot.lock().observe(&entry.key, Some(entry), None);
            }
            *book = Some(slot);
        }
        self.routes.pools.store(Arc::new(next));
        self.pools_revision += 1;
        unused.iter().for_each(|slot| self.shut(slot));
    }

    fn open(&mut self, owner: Owner, sums: Sums, now: Moment) -> Arc<Slot> {
        let name = owner.ledger_name();
        let mut book = Book::new(self.config.clone(), sums, self.tokens.next().unwrap_or_default());
        self.orphans.remove(&name).into_iter().for_each(|sighting| book.sight(sighting, now));
        let slot = Slot::new(owner, book);
        self.books.insert(name, slot.clone());
        self.unkept.push(slot.clone());
        slot
    }

    fn shut(&mut self, slot: &Slot) {
        self.books.remove(&slot.owner.ledger_name());
        slot.lock().retire();
    }
}
