//! What is kept of a watched object: its cost, not its body.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use stint_api::{Detail, Footprint, ObjectKey, Record, Uid, Version};

/// A [`Record`] whose footprint is shared with every object that has the same one.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Stored {
    pub key: ObjectKey,
    pub uid: Uid,
    pub version: Version,
    pub footprint: Arc<Footprint>,
    pub lapses_at: Option<i64>,
    pub detail: Detail,
}

impl Stored {
    /// A copy that shares nothing.
    pub fn to_record(&self) -> Record {
        let Self { key, uid, version, footprint, lapses_at, detail } = self;
        let (key, footprint, detail) = (key.clone(), Footprint::clone(footprint), detail.clone());
        Record { key, uid: *uid, version: *version, footprint, lapses_at: *lapses_at, detail }
    }
}

/// A stored object as a member of a set, where it is known by its key.
#[derive(Clone, Debug)]
pub(crate) struct Entry(pub(crate) Arc<Stored>);

impl Deref for Entry {
    type Target = Stored;

    fn deref(&self) -> &Stored {
        &self.0
    }
}

impl Borrow<ObjectKey> for Entry {
    fn borrow(&self) -> &ObjectKey {
        &self.key
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Entry {}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key.cmp(&other.key)
    }
}

impl Hash for Entry {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

/// The distinct footprints. The pods of one workload all have the same.
#[derive(Default)]
pub(crate) struct Footprints {
    shared: HashSet<Arc<Footprint>>,
    /// How many were in use at the last sweep.
    swept: usize,
}

impl Footprints {
    pub(crate) fn entry(&mut self, record: Record) -> Entry {
        let Record { key, uid, version, footprint, lapses_at, detail } = record;
        Entry(Arc::new(Stored { key, uid, version, footprint: self.share(footprint), lapses_at, detail }))
    }

    fn share(&mut self, footprint: Footprint) -> Arc<Footprint> {
        if let Some(shared) = self.shared.get(&footprint) {
            return shared.clone();
        }
        if self.shared.len() > 2 * self.swept + 64 {
            self.shared.retain(|footprint| Arc::strong_count(footprint) > 1);
            self.swept = self.shared.len();
        }
        // The copy has no spare capacity.
        let shared = Arc::new(footprint.clone());
        self.shared.insert(shared.clone());
        shared
    }
}
