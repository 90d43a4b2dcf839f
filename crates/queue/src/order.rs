//! Which entry is served next.

use stint_spec::Level;

use crate::entry::Entry;
use crate::home::Home;
use crate::lanes::{Lanes, Track};
use crate::names::Names;

/// A share that runs nothing but services gets a turn once its next entry has waited this many seconds.
const OVERDUE: i64 = 600;

/// Lower comes first. Its parts are compared in turn.
type Rank = [i64; 5];

/// Why a share or an entry is served, the strongest reason first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Floor,
    UnmadeRelease,
    Saver,
    Overdue,
    Turn,
}

impl Place {
    /// The place of `entry` within its share.
    fn of(entry: &Entry) -> Self {
        if entry.has_unmade_release {
            Self::UnmadeRelease
        } else if entry.is_saver {
            Self::Saver
        } else {
            Self::Turn
        }
    }
}

/// The entries that have yet to be served in a round, by share. Namespaces that are in none are one share.
pub(crate) struct Order {
    /// Each share's entries, the next one last.
    shares: Vec<Vec<(Rank, usize)>>,
    /// The share that the last entry was from.
    last: usize,
    /// Whether that entry came neither for its floor nor for a saver.
    pub(crate) is_past_the_savers: bool,
}

/// What the order is worked out from.
pub(crate) struct View<'r, 'a> {
    pub(crate) now: i64,
    pub(crate) entries: &'r [Entry],
    pub(crate) homes: &'r [Home<'a>],
    pub(crate) lanes: &'r Lanes,
}

impl Order {
    /// The order of the entries with these `indexes`.
    pub(crate) fn new(view: &View<'_, '_>, indexes: Vec<usize>) -> Self {
        let mut names = Names::default();
        let mut shares: Vec<Vec<_>> = Vec::new();
        for index in indexes {
            let name = match view.homes[view.entries[index].namespace].ordering {
                Some(quota) => format!("{} {}", quota.name, quota.share.as_deref().unwrap_or_default()),
                None => String::new(),
            };
            let share = names.index(&name, &mut shares);
            shares[share].push((Rank::default(), index));
        }
        for share in &mut shares {
            view.sort(share);
        }
        Self { shares, last: 0, is_past_the_savers: false }
    }

    /// Takes the next entry out of the order.
    pub(crate) fn pop(&mut self, view: &View<'_, '_>) -> Option<usize> {
        let mut best: Option<(Rank, usize)> = None;
        for (index, share) in self.shares.iter().enumerate() {
            if let Some(rank) = view.rank_of_share(share)
                && best.is_none_or(|(best, _)| rank < best)
            {
                best = Some((rank, index));
            }
        }
        let ([place, ..], share) = best?;
        self.last = share;
        self.is_past_the_savers = place > Place::Saver as i64;
        self.shares[self.last].pop().map(|(_, entry)| entry)
    }

    /// Works the order out again, after a release from `entry`, which was the last to be taken out.
    pub(crate) fn note_release(&mut self, entry: usize, view: &View<'_, '_>) {
        let share = &mut self.shares[self.last];
        if !view.entries[entry].waiting().is_empty() {
            share.push((Rank::default(), entry));
        }
        view.sort(share);
    }
}

impl View<'_, '_> {
    /// Within a share: the higher priority, a saver whose release is still to be made, any other saver, the namespace
    /// that uses least, the older.
    fn sort(&self, share: &mut Vec<(Rank, usize)>) {
        let mut usage = vec![None; self.homes.len()];
        for (rank, index) in share.iter_mut() {
            let entry = &self.entries[*index];
            let used = *usage[entry.namespace].get_or_insert_with(|| self.usage(entry, Level::Namespace));
            let turn = entry.next().first().map_or(0, |pod| pod.turn as i64);
            *rank = [-i64::from(entry.priority), Place::of(entry) as i64, used, entry.since(), turn];
        }
        *share = stint_types::sorted(std::mem::take(share));
        share.reverse();
    }

    /// Among shares: one whose next entry fits its floor, one with a saver whose release is still to be made, one with
    /// any other saver, one that is overdue, the least above its floor, the older.
    fn rank_of_share(&self, share: &[(Rank, usize)]) -> Option<Rank> {
        let &([.., since, turn], next) = share.last()?;
        let next = &self.entries[next];
        let place = if self.fits_its_floor(next) {
            Place::Floor
        } else {
            match share.iter().map(|(_, entry)| Place::of(&self.entries[*entry])).min()? {
                Place::Turn if self.is_overdue(next) => Place::Overdue,
                best => best,
            }
        };
        Some([place as i64, self.usage(next, Level::Share), since, turn, 0])
    }

    /// A share whose pods never end never comes to use less, so another's backlog could go before it for ever.
    fn is_overdue(&self, entry: &Entry) -> bool {
        let home = &self.homes[entry.namespace];
        let mut tracks = home.tracks.iter().filter(|track| is_ordering(home, track));
        self.now - OVERDUE >= entry.since() && tracks.all(|track| self.lanes.share_has_only_services(track))
    }

    /// Whether it needs some key on which its share has a floor, and fits each such floor.
    fn fits_its_floor(&self, entry: &Entry) -> bool {
        let mut fits = false;
        let home = &self.homes[entry.namespace];
        for (track, lacks) in home.tracks.iter().zip(&entry.lacks) {
            if is_ordering(home, track) && lacks.is_positive() && track.balance.floor.is_positive() {
                if *lacks > self.lanes.floor_left(track) {
                    return false;
                }
                fits = true;
            }
        }
        fits
    }

    /// The largest part of any limit that the entry's namespace has, or that its share has above its floor for
    /// each unit of weight. It is in billionths.
    fn usage(&self, entry: &Entry, level: Level) -> i64 {
        let home = &self.homes[entry.namespace];
        let mut largest = i64::MIN;
        for track in home.tracks.iter().filter(|track| is_ordering(home, track)) {
            let mut used = self.lanes.used(track, level).to_f64();
            if level == Level::Share {
                used = (used - track.balance.reserved.to_f64()) / f64::from(track.quota.weight);
            }
            largest = largest.max(track.part(used));
        }
        largest
    }
}

fn is_ordering(home: &Home<'_>, track: &Track<'_>) -> bool {
    home.ordering.is_some_and(|quota| quota.name == track.quota.name)
}
