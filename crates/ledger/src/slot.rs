//! A book, shared between the reviews, the watches and its keeper.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Owner;
use crate::book::Book;

pub(crate) struct Slot {
    pub(crate) owner: Owner,
    book: Mutex<Book>,
}

impl Slot {
    pub(crate) fn new(owner: Owner, book: Book) -> Arc<Self> {
        Arc::new(Self { owner, book: Mutex::new(book) })
    }

    /// Whoever locks several slots does so in the order of their owners, and after the catalog.
    pub(crate) fn lock(&self) -> MutexGuard<'_, Book> {
        lock(&self.book)
    }
}

/// The binary aborts on a panic, so a poisoned lock is only ever met while a test is failing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
