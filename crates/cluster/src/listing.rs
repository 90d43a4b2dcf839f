//! A list on its way into the books, which take it whole or not at all.

use std::collections::HashSet;
use std::sync::Arc;

use stint_api::{Footprint, Record};
use stint_ledger::Stored;

/// Records that share their footprints, as they will in the books. A footprint is most of a
/// record, and the pods of one workload all have the same.
#[derive(Default)]
pub(crate) struct Listing {
    objects: Vec<Stored>,
    footprints: HashSet<Arc<Footprint>>,
}

impl Listing {
    pub(crate) fn len(&self) -> usize {
        self.objects.len()
    }

    pub(crate) fn into_records(self) -> impl Iterator<Item = Record> {
        self.objects.into_iter().map(|stored| stored.to_record())
    }
}

impl Extend<Record> for Listing {
    fn extend<I: IntoIterator<Item = Record>>(&mut self, records: I) {
        for Record { key, uid, version, footprint, lapses_at, detail } in records {
            let footprint = self.footprints.get(&footprint).cloned().unwrap_or_else(|| {
                let new = Arc::new(footprint);
                self.footprints.insert(new.clone());
                new
            });
            self.objects.push(Stored { key, uid, version, footprint, lapses_at, detail });
        }
    }
}
