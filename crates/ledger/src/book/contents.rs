//! Stored objects and holds, added up so that nothing is counted twice.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use stint_abi::{
    AccountIndex, Accounts, NamespaceWrite, ObjectKey, Request, Source, Statement, Version, Write,
};
use stint_index::{ByKey, Holders, InFlight, Totals, Viewpoint};
use stint_types::{Key, Quantity, Resource, Space, Text, Usage};

use super::deleted::Deleted;
use super::held::{Extra, Held, in_namespace};
use crate::config::SHORT_WAIT;
use crate::{Hold, Id, Moment};

/// What a book adds up: the accounts of one spec, or the holders of the values of one space.
pub(crate) enum BookKind {
    Accounts { totals: Totals, held: Held },
    Space(Space, Holders),
}

impl BookKind {
    pub(crate) fn accounts(totals: Totals) -> Self {
        Self::Accounts { totals, held: Held::default() }
    }
}

/// How far a hold is on its way into the ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HoldProgress {
    /// Its review waits for the next write.
    Queued,
    /// Its review waits for the write under way.
    Sending,
    /// It was admitted from a grant, which covers it until it is written.
    Spent,
    Stored,
}

/// A hold, with what this replica knows of its progress.
pub(crate) struct Tracked {
    pub(crate) hold: Hold,
    pub(crate) progress: HoldProgress,
    /// When this replica first knew of it, which is after its request began.
    pub(crate) since: Moment,
    /// For an offer, when its source last had a write admitted, for as long as those follow closely.
    pub(crate) source_active: Moment,
}

impl Tracked {
    pub(super) fn new(hold: Hold, progress: HoldProgress, now: Moment) -> Self {
        Self { hold, progress, since: now, source_active: now }
    }

    /// Whether its write may still be on its way.
    pub(crate) fn is_active(&self, now: Moment) -> bool {
        now < self.source_active + SHORT_WAIT
    }
}

pub(crate) struct BookContents {
    pub(crate) kind: BookKind,
    /// The resources that the plan says to count.
    pub(crate) resources: Vec<Resource>,
    pub(super) objects: HashSet<ByKey>,
    /// The objects on which the policy has failed, so that what they take is not known.
    pub(crate) unmeasured: BTreeSet<ObjectKey>,
    /// The objects that were measured without all of the plan's extractors.
    pub(crate) unread: BTreeSet<ObjectKey>,
    pub(super) deleted: Deleted,
    holds: BTreeMap<Id, Tracked>,
    by_object: BTreeMap<ObjectKey, Vec<Id>>,
    size: usize,
}

impl BookContents {
    pub(crate) fn new(kind: BookKind, counts: &[Resource]) -> Self {
        Self {
            kind,
            resources: counts.into(),
            objects: HashSet::new(),
            unmeasured: BTreeSet::new(),
            unread: BTreeSet::new(),
            deleted: Deleted::default(),
            holds: BTreeMap::new(),
            by_object: BTreeMap::new(),
            size: 0,
        }
    }

    pub(crate) fn totals(&self) -> Option<&Totals> {
        if let BookKind::Accounts { totals, .. } = &self.kind { Some(totals) } else { None }
    }

    /// The resources whose watches a decision on a write to `resource` rests on.
    pub(crate) fn bearing_on<'a>(&'a self, resource: &'a Resource) -> impl Iterator<Item = &'a Resource> {
        static NAMESPACES: Resource = Resource::NAMESPACES;
        let of_accounts =
            self.totals().map(|it| [resource, &NAMESPACES].into_iter().chain(it.accounts().beside(resource)));
        let of_space = self.resources.iter().filter(|_| self.totals().is_none());
        of_accounts.into_iter().flatten().chain(of_space)
    }

    /// Whether objects of `resource` are counted here.
    pub(crate) fn counts(&self, resource: &Resource) -> bool {
        self.resources.contains(resource)
    }

    /// What is used and held in the column `id`, if this book has accounts.
    pub(crate) fn taken(&self, id: &Key) -> Quantity {
        let BookKind::Accounts { totals, held } = &self.kind else { return Quantity::ZERO };
        totals.sums().get(Accounts::ROOT, id) + held.sums.get(Accounts::ROOT, id)
    }

    /// Starts again with no objects, under another generation of the spec.
    pub(crate) fn restart(&mut self, kind: BookKind, counts: &[Resource]) {
        self.kind = kind;
        self.resources = counts.into();
        self.objects.clear();
        self.unmeasured.clear();
        self.unread.clear();
        // The hold of a Namespace counts before any namespace is selected.
        let held: Vec<_> = self.by_object.keys().cloned().collect();
        for key in &held {
            self.recount(key);
        }
    }

    /// Counts a namespace in `account`, or no longer. Its objects are put in or taken out separately.
    pub(crate) fn set_account(&mut self, namespace: &str, account: Option<AccountIndex>) {
        let BookKind::Accounts { totals, .. } = &mut self.kind else { return };
        totals.set_account(namespace, account);
        let held: Vec<_> = self.by_object.keys().filter(|key| key.namespace == namespace).cloned().collect();
        for key in &held {
            self.recount(key);
        }
    }

    /// Replaces the stored object at `key`.
    pub(crate) fn put(&mut self, key: &ObjectKey, new: Option<&ByKey>) {
        let is_unmeasured = new.is_some_and(|new| new.is_unmeasured());
        let is_read = new
            .zip(self.totals())
            .is_none_or(|(new, it)| it.accounts().has_read(&key.resource, &new.footprint.cost));
        for (set, is_in) in
            [(&mut self.unmeasured, is_unmeasured), (&mut self.unread, !is_read && !is_unmeasured)]
        {
            if is_in {
                set.insert(key.clone())
            } else {
                set.remove(key)
            };
        }
        let old = match new {
            Some(new) => self.objects.replace(new.clone()),
            None => self.objects.take(key),
        };
        let old = old.as_deref();
        let new = new.map(|new| &**new);
        let old_footprint = old.map(|record| &*record.footprint);
        let new_footprint = new.map(|record| &*record.footprint);
        let is_same = old_footprint == new_footprint;
        match &mut self.kind {
            BookKind::Accounts { totals, .. } => totals.replace(key, old, new),
            BookKind::Space(..) if is_same => {}
            BookKind::Space(space, holders) => holders.replace(*space, key, old_footprint, new_footprint),
        }
        if !is_same {
            self.recount(key);
        }
    }

    /// If the watch has shown that `hold`'s write has landed or never can: the version that another
    /// replica must have seen to know so too. If the object is gone, any version will do.
    pub(crate) fn proof(&self, hold: &Hold) -> Option<Version> {
        self.proof_of(&hold.object, hold.write?)
    }

    /// [`BookContents::proof`], for a `write` to `key`.
    pub(crate) fn proof_of(&self, key: &ObjectKey, write: Write) -> Option<Version> {
        match (write, self.objects.get(key)) {
            (Write::Create { uid }, Some(seen)) if seen.uid == uid => Some(seen.version),
            (Write::Update { from, .. }, Some(seen)) if seen.version > from => Some(seen.version),
            (Write::Create { uid } | Write::Update { uid, .. }, _) => {
                self.deleted.contains(uid).then(Version::default)
            }
        }
    }

    pub(crate) fn holds(&self) -> &BTreeMap<Id, Tracked> {
        &self.holds
    }

    pub(crate) fn holds_of(&self, key: &ObjectKey) -> impl Iterator<Item = (Id, &Tracked)> {
        self.by_object.get(key).into_iter().flatten().filter_map(|id| Some((*id, self.holds.get(id)?)))
    }

    /// The size of all holds in the ledger.
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn progress(&mut self) -> impl Iterator<Item = (Id, &mut HoldProgress)> {
        self.holds.iter_mut().map(|(id, tracked)| (*id, &mut tracked.progress))
    }

    pub(crate) fn track(&mut self, id: Id, tracked: Tracked) {
        self.untrack(id);
        let Hold { object, claims, .. } = &tracked.hold;
        if let BookKind::Space(_, holders) = &mut self.kind {
            holders.add(object, claims.iter(), tracked.hold.stage());
            let source = tracked.hold.write.map(|_| tracked.hold.source());
            let active = self.holds.values_mut().filter(|other| other.is_active(tracked.since));
            let alike = active.filter(|other| Some(other.hold.source()) == source);
            for other in alike {
                other.source_active = tracked.since;
            }
        }
        let object = object.clone();
        self.size += tracked.hold.size();
        self.by_object.entry(object.clone()).or_default().push(id);
        self.holds.insert(id, tracked);
        self.recount(&object);
    }

    pub(crate) fn untrack(&mut self, id: Id) -> Option<Tracked> {
        let tracked = self.holds.remove(&id)?;
        let Hold { object, claims, .. } = &tracked.hold;
        if let BookKind::Space(_, holders) = &mut self.kind {
            holders.remove(object, claims.iter(), tracked.hold.stage());
        }
        self.size -= tracked.hold.size();
        if let Some(ids) = self.by_object.get_mut(object) {
            ids.retain(|other| *other != id);
            if ids.is_empty() {
                self.by_object.remove(object);
            }
        }
        self.recount(object);
        Some(tracked)
    }

    /// A name counts for the most that its stored object or any of its holds takes.
    ///
    /// A hold in a namespace that is not selected does not count. The namespace cannot be one that
    /// is yet to be seen joining, because whoever wrote the hold also marked the namespace.
    /// The hold of a Namespace is for its joining, and counts in the account that it names.
    fn recount(&mut self, key: &ObjectKey) {
        let BookKind::Accounts { totals, held } = &mut self.kind else { return };
        let accounts = totals.accounts();
        let Some(ids) = self.by_object.get(key) else { return held.set(accounts, key, None) };
        let home = totals.account_of(&key.namespace);
        let holds = ids.iter().filter_map(|id| self.holds.get(id)).map(|tracked| &tracked.hold);

        let mut extra = Extra::new();
        for hold in holds.clone() {
            let account = if key.is_namespaced() { home } else { Some(accounts.find(&hold.account)) };
            let Some(account) = account else { continue };
            match extra.iter_mut().find(|(known, _)| *known == account) {
                Some((_, most)) => most.raise_to(&hold.usage),
                None => extra.push((account, hold.usage.clone())),
            }
        }
        extra.retain_mut(|(account, most)| {
            if let Some(seen) = self.objects.get(key)
                && home == Some(*account)
            {
                *most = most.beyond(&accounts.charge(&key.resource, &seen.footprint.cost));
            }
            !most.is_empty()
        });
        held.set(accounts, key, holds.map(Hold::source).next().map(|source| (source, extra)));
    }

    /// The sums as `namespace` finds them, if it pays into this book.
    pub(crate) fn seen_from(&self, namespace: &Text) -> Option<Viewpoint<'_>> {
        let BookKind::Accounts { totals, held } = &self.kind else { return None };
        let in_namespace = in_namespace(&held.by_source, namespace);
        totals.seen_from(namespace, InFlight { held: Cow::Borrowed(&held.sums), in_namespace })
    }

    /// The statement for `request`, which is counted as `key`, if it pays into this book.
    pub(crate) fn statement(&self, request: &Request, key: &ObjectKey, source: &Source) -> Option<Statement> {
        let BookKind::Accounts { totals, held } = &self.kind else { return None };
        let accounts = totals.accounts();
        let holds = held.beside(key, source);
        let mut in_flight =
            InFlight { held: Cow::Borrowed(&held.sums), in_namespace: holds.namespace.clone() };
        let mut own = Usage::default();

        let viewpoint = if let Some(NamespaceWrite { new, old }) = &request.namespace {
            for (account, extra) in held.of_name(key) {
                in_flight.held.to_mut().subtract(accounts, *account, extra);
            }
            totals.seen_on_entering(&key.name, accounts.entered(new, old.as_ref())?, in_flight)
        } else {
            if let Some(stored) = self.objects.get(key) {
                own = accounts.charge(&key.resource, &stored.footprint.cost);
            }
            for (_, extra) in held.of_name(key) {
                own += extra;
                in_flight.in_namespace += extra;
            }
            totals.seen_from(&key.namespace, in_flight)?
        };
        Some(Statement { holds, ..viewpoint.statement(&key.resource, &own) })
    }
}
