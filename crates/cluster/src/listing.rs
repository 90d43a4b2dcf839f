//! A list on its way into the books, which take it whole or not at all.

use std::collections::HashSet;
use std::sync::Arc;

use stint_api::{Footprint, Record};
use stint_ledger::Stored;

/// Records that share their footprints, as they will in the books. A footprint is most of a
/// record, and the pods of one workload all have the same.
#[derive(Default)]
pub(crate) struct Listing {
    /// Each is freed once the books have taken it in, so no object is in memory twice.
    pages: Vec<Vec<Stored>>,
    footprints: HashSet<Arc<Footprint>>,
}

impl Listing {
    pub(crate) fn len(&self) -> usize {
        self.pages.iter().map(Vec::len).sum()
    }

    pub(crate) fn into_records(self) -> impl Iterator<Item = Record> {
        self.pages.into_iter().flatten().map(|stored| stored.to_record())
    }

    fn share(&mut self, Record { key, uid, version, footprint, lapses_at, detail }: Record) -> Stored {
        let footprint = self.footprints.get(&footprint).cloned().unwrap_or_else(|| {
            let new = Arc::new(footprint);
            self.footprints.insert(new.clone());
            new
        });
        Stored { key, uid, version, footprint, lapses_at, detail }
    }
}

impl Extend<Record> for Listing {
    fn extend<I: IntoIterator<Item = Record>>(&mut self, records: I) {
        let mut page: Vec<_> = records.into_iter().map(|record| self.share(record)).collect();
        page.shrink_to_fit();
        self.pages.push(page);
    }
}
