//! What the queue writes down of an object, and of a namespace from one round to the next.

use serde::{Deserialize, Serialize};
use stint_abi::Purpose;
use stint_types::{Cost, Text};

/// The duty's name.
pub const DUTY: &str = "queue";

// What the queue edits a pod for.
pub(crate) const TO_RELEASE: Purpose = Purpose(0);
pub(crate) const TO_LEND: Purpose = Purpose(1);
pub(crate) const TO_PROMOTE: Purpose = Purpose(2);
pub(crate) const TO_EVICT: Purpose = Purpose(3);
pub(crate) const TO_DELETE: Purpose = Purpose(4);

/// What a pod belongs to.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ties {
    /// Such as `Deployment/web`. It is empty for a pod with no controller.
    pub(crate) workload: Text,
    /// Whether that workload replaces its pods for ever.
    pub(crate) is_service: bool,
    /// The hash of the pod's template, if its workload is a Deployment or a DaemonSet.
    pub(crate) revision: Text,
    pub(crate) group: Option<Group>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Group {
    /// By the pod's label and annotation.
    Declared { name: Text, size: u32 },
    /// The pod has an index in this Job, which may be a group.
    Job { uid: Text },
}

/// A pod that has the gate, or is a borrower.
#[derive(Serialize, Deserialize)]
pub(crate) struct PodMark {
    pub(crate) ties: Ties,
    pub(crate) priority: i32,
    /// Whether some claim has yet to be made from its templates.
    pub(crate) lacks_claims: bool,
    /// The gates that go after stint's.
    pub(crate) later_gates: Vec<Text>,
    /// What its annotation says of borrowing.
    pub(crate) wish: Option<bool>,
    pub(crate) borrower: Option<Borrower>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Borrower {
    pub(crate) stage: Stage,
    /// If it is terminating, when it gives back its room at the latest.
    pub(crate) lapses_at: Option<i64>,
    /// The grace period that it is in, or else the one that it asks for.
    pub(crate) grace_seconds: i64,
}

/// An object that does not wait, and bears on those that do.
#[derive(Serialize, Deserialize)]
pub(crate) enum Context {
    /// A pod that has no gate and is no borrower.
    Pod {
        ties: Ties,
        stage: Stage,
        /// When it was released. It is left out where it does not matter, so that more pods are alike.
        released: Option<i64>,
    },
    Service {
        /// As in [`Ties::workload`].
        name: Text,
        /// How many pods it wants.
        wants: u32,
        /// Whether its pods name their node, and so cannot wait.
        is_pinned: bool,
    },
    /// One that is Indexed, or whose pods may borrow.
    Job {
        /// As in [`Ties::workload`].
        name: Text,
        survives_eviction: bool,
        uid: Text,
        /// Its completions, or 0 if it is no group.
        size: u32,
        /// How many indexes will not run again.
        done: u32,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Starting,
    Running,
    /// It has its room until it is gone.
    Terminating,
    Succeeded,
}

/// What one round leaves for the next, in one namespace.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Memory {
    pub(crate) families: Vec<Remembered>,
    /// The entries that save room.
    pub(crate) savers: Vec<Saver>,
    /// Those that are taking their floor back.
    pub(crate) claims: Vec<Claimed>,
    /// The groups that are being evicted.
    pub(crate) victims: Vec<Victim>,
}

/// What the next round knows an entry by, within its namespace.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct EntryId {
    pub(crate) name: Text,
    /// When the oldest pod of its next release was made.
    pub(crate) since: i64,
}

/// The place of an entry that saves room.
#[derive(Serialize, Deserialize)]
pub(crate) struct Saver {
    pub(crate) entry: EntryId,
    /// Whether the place is among the borrowers.
    pub(crate) borrows: bool,
    /// If the round has released it, how many [peers](crate::entry::Entry::peers) it had. If it has no fewer in the next
    /// round, the release has not been made, as while no replica leads.
    pub(crate) peers_at_release: Option<usize>,
}

/// One release that waits for borrowers to go.
#[derive(Serialize, Deserialize)]
pub(crate) struct Claimed {
    pub(crate) entry: EntryId,
    /// When it first had the right to evict.
    pub(crate) from: i64,
}

/// For whom borrowers are evicted.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Eviction {
    pub(crate) quota: Text,
    pub(crate) share: Text,
    /// After this Unix time they are deleted.
    pub(crate) due: i64,
}

/// A group that is being evicted. Once one member has gone, the others follow, needed or not.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Victim {
    pub(crate) key: Text,
    /// How many members it had.
    pub(crate) pods: u32,
    pub(crate) eviction: Eviction,
}

/// What a service or a group had.
#[derive(Serialize, Deserialize)]
pub(crate) struct Remembered {
    pub(crate) key: Text,
    /// The cost of each pod that it had room for, with their number.
    pub(crate) places: Vec<(Cost, u32)>,
    /// How many members have succeeded. Their pods may be gone.
    pub(crate) done: u32,
    pub(crate) unplaced: Unplaced,
}

/// The pods of a StatefulSet or a DaemonSet that waited, and got no place.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Unplaced {
    pub(crate) pods: u32,
    /// When the newest was made.
    pub(crate) since: i64,
}
