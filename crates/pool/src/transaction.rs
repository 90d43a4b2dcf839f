//! What one request takes from one space.

use crate::Span;

/// The values that one request takes. It sees its own allocations, and changes nothing else: the
/// caller stores [`Transaction::commit`]'s result, or drops it to roll everything back.
#[derive(Debug, Default)]
pub struct Transaction {
    named: Vec<Span>,
    allocated: Vec<Span>,
}

impl Transaction {
    /// Starts with the values that the request names itself, so that no blank is filled with one.
    pub fn new(named: impl IntoIterator<Item = Span>) -> Self {
        Self { named: named.into_iter().collect(), allocated: Vec::new() }
    }

    /// Takes the first of `candidates` that this request does not have yet.
    pub fn allocate(&mut self, candidates: impl IntoIterator<Item = Span>) -> Option<Span> {
        let has =
            |candidate: Span| self.named.iter().chain(&self.allocated).any(|own| own.overlaps(candidate));
        let span = candidates.into_iter().find(|&candidate| !has(candidate))?;
        self.allocated.push(span);
        Some(span)
    }

    /// The allocated values, in the order in which they were taken.
    pub fn commit(self) -> Vec<Span> {
        self.allocated
    }
}
