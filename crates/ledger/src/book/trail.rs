//! How a pools' book does without the objects that a watch has set aside.
//!
//! Every tenant uses that book, so it must not wait for one tenant's objects. It need not, since each
//! value that was admitted has been in a hold. The book follows every generation of its ledger, and
//! keeps a hold that is dropped for as long as it has not counted the hold's object.

use std::sync::Arc;

use stint_abi::{Stage, Version};
use stint_types::Resource;

use super::contents::BookKind;
use super::state::Book;
use crate::positions::Positions;
use crate::{Hold, Ledger, Position};

impl Book {
    /// Takes in a state of the ledger from its watch, which shows them all unless it has had to list.
    pub(super) fn follow_watched(&mut self, ledger: Option<&Arc<Ledger>>) {
        if self.contents.totals().is_some() {
            return;
        }
        let was_behind = self.is_trail_behind();
        if !self.extend_trail(ledger) {
            self.trail.last = ledger.filter(|ledger| ledger.is_sealed()).cloned();
            self.trail.first_marks = ledger.map(|first| first.entries.marks.clone()).unwrap_or_default();
        }
        if was_behind {
            self.changed.notify(usize::MAX);
        }
    }

    /// Takes in a state of the ledger, unless that would leave a gap. Returns whether the trail includes it.
    pub(super) fn extend_trail(&mut self, ledger: Option<&Arc<Ledger>>) -> bool {
        let (Some(last), Some(next)) = (self.trail.last.clone(), ledger) else { return false };
        if next.uid != last.uid || next.generation > last.generation + 1 || !next.is_sealed() {
            return false;
        }
        if next.generation > last.generation {
            for (id, hold) in &last.entries.holds {
                if !next.entries.holds.contains_key(id) {
                    let mark = next.entries.marks.get(&hold.object.resource);
                    self.keep_until_counted(hold, mark.copied().unwrap_or_default());
                }
            }
            self.trail.last = Some(next.clone());
        }
        true
    }

    /// Keeps the values of a hold that has ended, whose write had landed by `version` if it ever did.
    pub(super) fn keep_until_counted(&mut self, hold: &Hold, version: Version) {
        if hold.write.is_none() || version == Version::default() || self.contents.proof(hold).is_some() {
            return;
        }
        if let BookKind::Space(_, holders) = &mut self.contents.kind {
            holders.add(&hold.object, hold.claims.iter(), Stage::Held);
            self.trail.kept.push((hold.clone(), version));
            self.revision += 1;
        }
    }

    /// Lets go of the kept holds whose objects have been counted.
    pub(crate) fn release_counted(&mut self, positions: &Positions) {
        let BookKind::Space(_, holders) = &mut self.contents.kind else { return };
        let is_counted = |(Hold { object, .. }, version): &mut (Hold, Version)| {
            positions.read(|watches| {
                let watch = watches.of(&object.resource);
                matches!(watch.position(), Position::At(at) if at >= *version)
                    && !watch.aside.awaits(object, *version)
            })
        };
        for (hold, _) in self.trail.kept.extract_if(.., is_counted) {
            holders.remove(&hold.object, hold.claims.iter(), Stage::Held);
            self.revision += 1;
        }
    }

    /// Up to which version a change of `resource` may have had a hold that this book no longer has.
    pub(super) fn unheld_until(&self, resource: &Resource) -> Version {
        if self.contents.totals().is_some() || self.is_trail_behind() {
            return self.mark(resource);
        }
        self.trail.first_marks.get(resource).copied().unwrap_or_default()
    }

    /// Whether decisions rest on a state of the ledger that the trail has not reached.
    fn is_trail_behind(&self) -> bool {
        match (&self.trail.last, &self.ledger) {
            (Some(last), Some(ledger)) => last.uid != ledger.uid || last.generation < ledger.generation,
            _ => true,
        }
    }
}
