//! How far each watch has come.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, PoisonError, RwLock, RwLockWriteGuard};

use event_listener::Event;
use stint_abi::{ObjectKey, Version};
use stint_types::Resource;

use crate::Moment;
use crate::aside::Aside;

/// The state of the watch of one resource.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Position {
    /// Its first list has not arrived.
    #[default]
    Listing,
    /// The books have every change up to this version, but for those that are
    /// [set aside](crate::Replica::set_aside).
    At(Version),
    /// It cannot be listed, for this reason.
    Uncountable(Arc<str>),
}

#[derive(Default)]
pub(crate) struct WatchState {
    position: Position,
    /// How many suspensions are in force. During one, the position says nothing about the books.
    suspended: usize,
    /// When what it has shown becomes too old to decide from, if ever.
    stale_at: Option<Moment>,
    /// The changes up to its position that the books do not have yet.
    pub(crate) aside: Aside,
}

impl WatchState {
    pub(crate) fn position(&self) -> Position {
        if self.suspended == 0 { self.position.clone() } else { Position::Listing }
    }

    pub(crate) fn is_stale(&self, now: Moment) -> bool {
        self.stale_at.is_some_and(|moment| now >= moment)
    }

    fn advance(&mut self, version: Version) {
        if let Position::At(at) = &mut self.position {
            *at = version.max(*at);
        }
    }
}

/// Every watch that has been started.
#[derive(Default)]
pub(crate) struct Watches(BTreeMap<Resource, WatchState>);

impl Watches {
    pub(crate) fn of(&self, resource: &Resource) -> &WatchState {
        static UNSTARTED: LazyLock<WatchState> = LazyLock::new(WatchState::default);
        self.0.get(resource).unwrap_or_else(|| &UNSTARTED)
    }

    pub(crate) fn stale(&self, now: Moment) -> impl Iterator<Item = &Resource> {
        self.0.iter().filter(move |(_, watch)| watch.is_stale(now)).map(|(resource, _)| resource)
    }
}

/// A position moves only after every book has the change, so a book that is locked is never behind
/// a position that is read. Likewise, a change is set aside before the position passes it, and stays
/// so until every book has it.
#[derive(Default)]
pub(crate) struct Positions {
    watches: RwLock<Watches>,
    pub(crate) moved: Event,
}

impl Positions {
    /// Looks at any number of watches for the price of one lock. `read` must take no lock: to take this one again
    /// deadlocks if a writer waits.
    pub(crate) fn read<T>(&self, read: impl FnOnce(&Watches) -> T) -> T {
        read(&self.watches.read().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn get(&self, resource: &Resource) -> Position {
        self.read(|watches| watches.of(resource).position())
    }

    pub(crate) fn is_stale(&self, resource: &Resource, now: Moment) -> bool {
        self.read(|watches| watches.of(resource).is_stale(now))
    }

    pub(crate) fn set(&self, resource: &Resource, position: Position) {
        self.change(resource, |watch| watch.position = position);
        self.moved.notify(usize::MAX);
    }

    pub(crate) fn set_stale_at(&self, resource: &Resource, moment: Option<Moment>) {
        self.change(resource, |watch| watch.stale_at = moment);
        self.moved.notify(usize::MAX);
    }

    /// Changes what is set aside. Reviews that wait hear of it when the watch next moves.
    pub(crate) fn change_aside(&self, resource: &Resource, change: impl FnOnce(&mut Aside)) {
        self.change_if_started(resource, |watch| change(&mut watch.aside));
    }

    /// Makes a watch count as not listed, until the matching [`Positions::resume`].
    pub(crate) fn suspend(&self, resource: &Resource) {
        self.change(resource, |watch| watch.suspended += 1);
    }

    pub(crate) fn resume(&self, resource: &Resource) {
        self.change(resource, |watch| watch.suspended -= 1);
        self.moved.notify(usize::MAX);
    }

    /// Moves a watch that has been listed forwards.
    pub(crate) fn advance(&self, resource: &Resource, version: Version) {
        self.change_if_started(resource, |watch| watch.advance(version));
        self.moved.notify(usize::MAX);
    }

    /// Moves a watch past a change of `key` that the books have, which overtakes any that is set aside.
    pub(crate) fn pass_counted(&self, key: &ObjectKey, version: Version) {
        self.change_if_started(&key.resource, |watch| {
            watch.aside.remove(key);
            watch.advance(version);
        });
        self.moved.notify(usize::MAX);
    }

    fn change(&self, resource: &Resource, change: impl FnOnce(&mut WatchState)) {
        change(self.write().0.entry(resource.clone()).or_default());
    }

    fn change_if_started(&self, resource: &Resource, change: impl FnOnce(&mut WatchState)) {
        if let Some(watch) = self.write().0.get_mut(resource) {
            change(watch);
        }
    }

    fn write(&self) -> RwLockWriteGuard<'_, Watches> {
        self.watches.write().unwrap_or_else(PoisonError::into_inner)
    }
}
