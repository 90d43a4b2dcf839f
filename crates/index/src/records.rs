//! How the records of watched objects are kept in little memory.

use std::borrow::Borrow;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use serde::Serialize;
use stint_abi::{Background, Footprint, ObjectKey, Record, wire};

/// The largest part that is shared, in bytes of a message. An ordinary pod's footprint has about 200.
const LARGEST_SHARED: usize = 1024;

/// A record as a member of a set, where it is known by its key.
#[derive(Clone, Debug)]
pub struct ByKey(pub Arc<Record>);

impl Deref for ByKey {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.0
    }
}

impl Borrow<ObjectKey> for ByKey {
    fn borrow(&self) -> &ObjectKey {
        &self.key
    }
}

impl PartialEq for ByKey {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for ByKey {}

impl Hash for ByKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

/// Keeps one copy of what the objects of a workload all have alike, which is most of a record.
#[derive(Default)]
pub struct Interner {
    footprints: Distinct<Footprint>,
    backgrounds: Distinct<Background>,
}

impl Interner {
    /// Makes `record` share those parts with every other that has the same.
    pub fn intern(&mut self, record: &mut Record) {
        self.footprints.intern(&mut record.footprint);
        if let Some(background) = &mut record.background {
            self.backgrounds.intern(background);
        }
    }
}

struct Distinct<T> {
    shared: HashSet<Arc<T>>,
    /// How many were in use at the last sweep.
    swept: usize,
}

impl<T> Default for Distinct<T> {
    fn default() -> Self {
        Self { shared: HashSet::new(), swept: 0 }
    }
}

impl<T: Clone + Eq + Hash + Serialize> Distinct<T> {
    /// A shared part outlives its records until the next sweep, and sweeps go by count. A large one can take
    /// megabytes, so it is not shared, and is freed with its record.
    fn intern(&mut self, part: &mut Arc<T>) {
        if let Some(shared) = self.shared.get(part) {
            *part = shared.clone();
            return;
        }
        if !wire::encode(&**part).is_ok_and(|message| message.len() <= LARGEST_SHARED) {
            return;
        }
        if self.shared.len() > 2 * self.swept + 64 {
            self.shared.retain(|shared| Arc::strong_count(shared) > 1);
            self.swept = self.shared.len();
        }
        // The copy has no spare capacity.
        *part = Arc::new(T::clone(part));
        self.shared.insert(part.clone());
    }
}

#[cfg(test)]
mod tests {
    use stint_abi::{Memo, Uid, Version};
    use stint_types::{Key, Quantity, Resource};

    use super::*;

    fn interned(interner: &mut Interner, amounts: usize) -> Record {
        let mut footprint = Footprint::default();
        for nth in 0..amounts {
            footprint.cost.charge(Key::named(&format!("requests.example.com/r{nth}")), Quantity::ONE);
        }
        let key = ObjectKey::new(Resource::PODS, "a", "web");
        let mut record = Record::new(key, Uid::default(), Version(1));
        record.footprint = footprint.into();
        record.background = Some(Background { duty: "queue".into(), memo: Memo::of(&"web") }.into());
        interner.intern(&mut record);
        record
    }

    #[test]
    fn the_parts_of_an_ordinary_record_are_shared() {
        let mut interner = Interner::default();
        let first = interned(&mut interner, 10);
        let second = interned(&mut interner, 10);
        assert!(Arc::ptr_eq(&first.footprint, &second.footprint));
        assert!(Arc::ptr_eq(&first.background.unwrap(), &second.background.unwrap()));
    }

    #[test]
    fn a_large_footprint_is_freed_with_its_record() {
        let mut interner = Interner::default();
        let record = interned(&mut interner, 2000);
        let footprint = Arc::downgrade(&record.footprint);
        drop(record);
        assert!(footprint.upgrade().is_none());
    }
}
