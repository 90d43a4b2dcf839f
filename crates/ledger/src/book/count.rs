//! Stored objects and holds, added up so that nothing is counted twice.

use std::collections::{BTreeMap, HashSet};

use stint_api::{ObjectKey, QuotaFacts, Resource, Space, Span, Tenure, Uid, Usage, Version, Write};
use stint_facts::{Register, Tally};

use super::graveyard::Graveyard;
use crate::catalog::Entry;
use crate::{Hold, Id, Moment};

/// The running totals of one book.
pub(crate) enum Sums {
    Quota {
        tally: Tally,
        /// For each name with holds, how much more they take than its stored object.
        excess: BTreeMap<ObjectKey, Usage>,
        /// The sum of `excess`.
        held: Usage,
    },
    Pools(Space, Register),
}

impl Sums {
    pub(crate) fn quota(tally: Tally) -> Self {
        Self::Quota { tally, excess: BTreeMap::new(), held: Usage::default() }
    }
}

/// How far a hold is on its way into the ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Its review waits for the next write.
    Queued,
    /// Its review waits for the write under way.
    Sending,
    /// It was admitted from a grant, which covers it until it is written.
    Spent,
    Stored,
}

pub(crate) struct Tracked {
    pub(crate) hold: Hold,
    pub(crate) stage: Stage,
    /// When this replica first knew of it, which is after its request began.
    pub(crate) since: Moment,
}

pub(crate) struct Count {
    pub(crate) sums: Sums,
    objects: HashSet<Entry>,
    graveyard: Graveyard,
    holds: BTreeMap<Id, Tracked>,
    by_object: BTreeMap<ObjectKey, Vec<Id>>,
    weight: usize,
}

impl Count {
    pub(crate) fn new(sums: Sums) -> Self {
        let (objects, graveyard, holds, by_object) = Default::default();
        Self { sums, objects, graveyard, holds, by_object, weight: 0 }
    }

    pub(crate) fn tally(&self) -> Option<&Tally> {
        if let Sums::Quota { tally, .. } = &self.sums { Some(tally) } else { None }
    }

    /// Whether objects of `resource` are counted here.
    pub(crate) fn covers(&self, resource: &Resource) -> bool {
        match &self.sums {
            Sums::Quota { tally, .. } => tally.quota().counts(resource),
            Sums::Pools(space, _) => holders(*space).contains(resource),
        }
    }

    /// Starts again with no objects, under another generation of the quota.
    pub(crate) fn restart(&mut self, tally: Tally) {
        self.sums = Sums::quota(tally);
        self.objects.clear();
    }

    /// Starts or stops counting a namespace. Its objects are put in or taken out separately.
    pub(crate) fn select(&mut self, namespace: &str, selected: bool) {
        let Sums::Quota { tally, .. } = &mut self.sums else { return };
        if selected {
            tally.join(namespace)
        } else {
            tally.leave(namespace)
        }
        let held: Vec<_> = self.by_object.keys().filter(|key| key.namespace == namespace).cloned().collect();
        held.iter().for_each(|key| self.resum(key));
    }

    /// Replaces the stored object at `key`.
    pub(crate) fn put(&mut self, key: &ObjectKey, new: Option<&Entry>) {
        let old = match new {
            Some(new) => self.objects.replace(new.clone()),
            None => self.objects.take(key),
        };
        let [old, new] = [old.as_ref(), new].map(|entry| entry.map(|entry| &*entry.footprint));
        match &mut self.sums {
            _ if old == new => return,
            Sums::Quota { tally, .. } => {
                tally.replace(&key.namespace, old.map(|it| &it.cost), new.map(|it| &it.cost))
            }
            Sums::Pools(space, register) => {
                register.remove(key, old.into_iter().flat_map(|it| it.held(*space)), Tenure::Stored);
                register.add(key, new.into_iter().flat_map(|it| it.held(*space)), Tenure::Stored);
            }
        }
        self.resum(key);
    }

    pub(crate) fn bury(&mut self, uid: Uid, now: Moment) {
        self.graveyard.bury(uid, now);
    }

    /// If the watch has shown that `hold`'s write has landed or never can: the version that another
    /// replica must have seen to know so too. An object that is gone needs no seeing.
    pub(crate) fn proof(&self, hold: &Hold) -> Option<Version> {
        self.proof_of(&hold.object, hold.write?)
    }

    /// [`Count::proof`], for a `write` to `key`.
    pub(crate) fn proof_of(&self, key: &ObjectKey, write: Write) -> Option<Version> {
        match (write, self.objects.get(key)) {
            (Write::Create { uid }, Some(seen)) if seen.uid == uid => Some(seen.version),
            (Write::Update { from, .. }, Some(seen)) if seen.version > from => Some(seen.version),
            (Write::Create { uid } | Write::Update { uid, .. }, _) => {
                self.graveyard.has(uid).then(Version::default)
            }
        }
    }

    pub(crate) fn holds(&self) -> &BTreeMap<Id, Tracked> {
        &self.holds
    }

    pub(crate) fn holds_of(&self, key: &ObjectKey) -> impl Iterator<Item = (Id, &Tracked)> {
        self.by_object.get(key).into_iter().flatten().filter_map(|id| Some((*id, self.holds.get(id)?)))
    }

    /// The weight of all holds.
    pub(crate) fn weight(&self) -> usize {
        self.weight
    }

    pub(crate) fn stages(&mut self) -> impl Iterator<Item = (Id, &mut Stage)> {
        self.holds.iter_mut().map(|(id, tracked)| (*id, &mut tracked.stage))
    }

    pub(crate) fn track(&mut self, id: Id, tracked: Tracked) {
        self.untrack(id);
        let Hold { object, claims, .. } = &tracked.hold;
        if let Sums::Pools(_, register) = &mut self.sums {
            register.add(object, claims.iter(), tracked.hold.tenure());
        }
        let object = object.clone();
        self.weight += tracked.hold.weight();
        self.by_object.entry(object.clone()).or_default().push(id);
        self.holds.insert(id, tracked);
        self.resum(&object);
    }

    pub(crate) fn untrack(&mut self, id: Id) -> Option<Tracked> {
        let tracked = self.holds.remove(&id)?;
        let Hold { object, claims, .. } = &tracked.hold;
        if let Sums::Pools(_, register) = &mut self.sums {
            register.remove(object, claims.iter(), tracked.hold.tenure());
        }
        self.weight -= tracked.hold.weight();
        if let Some(ids) = self.by_object.get_mut(object) {
            ids.retain(|other| *other != id);
            if ids.is_empty() {
                self.by_object.remove(object);
            }
        }
        self.resum(object);
        Some(tracked)
    }

    /// A name counts for the most that its stored object or any of its holds takes.
    ///
    /// A hold in a namespace that is not selected does not count. The namespace cannot be one that
    /// is yet to be seen joining, because whoever wrote the hold also marked the namespace.
    fn resum(&mut self, key: &ObjectKey) {
        let Sums::Quota { tally, excess, held } = &mut self.sums else { return };
        if let Some(old) = excess.remove(key) {
            *held -= &old;
        }
        let Some(ids) = self.by_object.get(key).filter(|_| tally.has(&key.namespace)) else { return };
        let mut most = Usage::default();
        ids.iter().filter_map(|id| self.holds.get(id)).for_each(|tracked| most.raise_to(&tracked.hold.usage));
        if let Some(seen) = self.objects.get(key) {
            most = most.beyond(&tally.quota().charge(&seen.footprint.cost));
        }
        *held += &most;
        excess.insert(key.clone(), most);
    }

    /// The facts for a write to `key`, if this is a quota's count.
    pub(crate) fn quota_facts(&self, key: &ObjectKey, granted: &Usage) -> Option<QuotaFacts> {
        let Sums::Quota { tally, excess, held } = &self.sums else { return None };
        let mut own =
            self.objects.get(key).map(|seen| tally.quota().charge(&seen.footprint.cost)).unwrap_or_default();
        excess.get(key).into_iter().for_each(|excess| own += excess);
        let mut facts = tally.facts(key, &own);
        for row in &mut facts.rows {
            (row.held, row.granted) = (held.get(&row.key), granted.get(&row.key));
        }
        Some(facts)
    }

    /// The values that review `id`, or an earlier attempt at the same write, was given. Filling in
    /// the same ones again keeps a client that retries from draining the pool.
    pub(crate) fn offered(&self, id: Id, key: &ObjectKey, write: Option<Write>) -> Vec<Span> {
        let creating = matches!(write, Some(Write::Create { .. }));
        let Sums::Pools(space, register) = &self.sums else { return Vec::new() };
        let earlier = |(other, tracked): &(Id, &Tracked)| match tracked.hold.write {
            _ if key.name.is_empty() => *other == id,
            None => true,
            Some(Write::Create { .. }) => creating,
            // Of the updates from one version, only one can land.
            update => update == write,
        };
        let held = self.holds_of(key).filter(earlier).flat_map(|(_, tracked)| &tracked.hold.claims);
        // The API server checks node ports before names, so a duplicate must not get the original's.
        let reusable = creating && *space != Space::Ports;
        let stored =
            self.objects.get(key).filter(|_| reusable).into_iter().flat_map(|it| it.footprint.held(*space));
        let free = |span: &Span| {
            register.holders(*span).all(|it| it.holder == *key && (reusable || it.tenure != Tenure::Stored))
        };
        held.chain(stored).map(|claim| claim.span).filter(free).collect()
    }
}

/// The resources whose objects can hold the values of `space`.
pub(crate) fn holders(space: Space) -> &'static [Resource] {
    static PORTS: [Resource; 1] = [Resource::SERVICES];
    static UIDS: [Resource; 1] = [Resource::NAMESPACES];
    static ADDRESSES: [Resource; 3] = [Resource::SERVICES, Resource::ADDRESS_CLAIMS, Resource::NODES];
    match space {
        Space::Ports => &PORTS,
        Space::Uids => &UIDS,
        Space::Addresses => &ADDRESSES,
    }
}
