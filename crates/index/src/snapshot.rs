//! A cluster in memory, with no ledger.

use std::collections::BTreeMap;
use std::sync::Arc;

use stint_abi::{
    Agenda, Answer, Costs, Duty, Facts, MeasureContext, Memo, Move, Namespace, NamespaceWrite, Note,
    ObjectKey, Phase, Plan, Platform, Policy, PolicyError, Question, Record, Request, ReviewObjects,
    Selector, Standing, Statement, Verdict,
};
use stint_types::{NodePortRange, Resource, Space, Text, Usage};

use crate::{
    Batch, ByKey, Cursors, Holders, InFlight, Index, IndexChange, NamespaceStatements, Pools, Totals,
    needs_holders, payer_key,
};

/// Stored objects, and the books that follow from them. A spec that cannot work is not enforced.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    now: Option<i64>,
    /// The cluster. Set it before any object is measured.
    pub platform: Arc<Platform>,
    /// Whether its owner releases what waits, and evicts.
    pub releases: bool,
    index: Index,
    totals: BTreeMap<Text, Totals>,
    /// The [memories](Answer::memories) that were kept last, by namespace.
    memories: Vec<(Text, Memo)>,
    notes: Vec<Note>,
    /// For each [`Space`].
    spaces: [SpaceBook; 3],
}

/// Answers a question beside the books of a [`Snapshot`], if it can.
type Answerer<'a> = dyn Fn(&Question, &Snapshot) -> Result<Option<bool>, PolicyError> + 'a;

/// Who holds the values of one space, and where allocation goes on.
#[derive(Clone, Debug, Default)]
struct SpaceBook {
    holders: Holders,
    cursors: Cursors,
}

impl Snapshot {
    /// An empty cluster. `now` is the Unix time; without it a pod stuck in deletion never lapses.
    pub fn new(node_ports: NodePortRange, now: Option<i64>) -> Self {
        Self { now, index: Index::new(node_ports), ..Self::default() }
    }

    /// Stores an object, as [`Policy::measure`] gave it, in place of any with the same key.
    pub fn store(&mut self, mut record: Record) {
        if let Some(now) = self.now {
            record.age(now);
        }
        let record = ByKey(record.into());
        self.put(&record.key, Some(&record));
    }

    /// Deletes an object. Returns whether there was one.
    pub fn remove(&mut self, key: &ObjectKey) -> bool {
        self.put(key, None).is_some()
    }

    /// The stored objects.
    pub fn index(&self) -> &Index {
        &self.index
    }

    /// What to measure the objects of `resource` in `namespace` under.
    pub fn measure_context(&self, resource: &Resource, namespace: &str) -> MeasureContext {
        let mut extractors = self.index.extractors(namespace);
        extractors.retain(|extractor| extractor.resource == *resource);
        MeasureContext { platform: self.platform.clone(), extractors }
    }

    /// The objects that must be measured and stored again, as a spec or a namespace has changed since.
    pub fn unread(&self) -> Vec<ObjectKey> {
        let mut unread = Vec::new();
        for totals in self.totals().filter(|totals| !totals.accounts().extractors.is_empty()) {
            for record in totals.namespaces().keys().flat_map(|name| self.index.objects_in(name)) {
                if !totals.accounts().has_read(&record.key.resource, &record.footprint.cost) {
                    unread.push(record.key.clone());
                }
            }
        }
        unread
    }

    /// The stored object at `key`.
    pub fn get(&self, key: &ObjectKey) -> Option<&Record> {
        self.index.get(key).map(|record| &**record)
    }

    /// The stored Namespace `name`.
    pub fn namespace(&self, name: &str) -> Option<&Namespace> {
        self.index.namespace(name).map(Arc::as_ref)
    }

    /// The stored Namespaces that `selector` selects.
    pub fn selected(&self, selector: &Selector) -> Vec<Text> {
        self.index.namespaces(|namespace| selector.matches(namespace))
    }

    /// The plans of the specs.
    pub fn plans(&self) -> impl Iterator<Item = &Arc<Plan>> {
        self.index.plans()
    }

    /// The totals of each plan that has accounts, in name order.
    pub fn totals(&self) -> impl Iterator<Item = &Totals> {
        self.totals.values()
    }

    /// The same, for the plans that count `namespace`.
    pub fn totals_over(&self, namespace: &str) -> impl Iterator<Item = &Totals> {
        self.index.counted_by(namespace).filter_map(|name| self.totals.get(name))
    }

    /// The pools.
    pub fn pools(&self) -> &Pools {
        self.index.pools()
    }

    /// What is pending for `duty`.
    pub fn batches(&self, duty: &Duty) -> Vec<Batch> {
        let memories: BTreeMap<_, _> = self.memories.iter().filter(|_| duty.keeps_notes).cloned().collect();
        let statements = |namespace: &Text| {
            let mut found = NamespaceStatements {
                specs: self.index.specs_over(namespace, duty),
                memory: memories.get(namespace).cloned().unwrap_or_default(),
                ..NamespaceStatements::default()
            };
            for totals in self
                .totals_over(namespace)
                .filter(|totals| NamespaceStatements::are_read(duty, totals.accounts()))
            {
                found.add(duty, totals.accounts(), &totals.seen_from(namespace, InFlight::default())?);
            }
            Some(found)
        };
        let namespaces = self.index.namespaces_for(duty);
        let objects =
            [self.index.pending(duty, &namespaces), self.index.background(duty, &namespaces)].concat();
        let standing =
            |record: &Record| if self.index.is_lacking(record) { Standing::Lacking } else { Standing::Ready };
        let blank = Agenda {
            duty: duty.name.clone(),
            now: self.now.unwrap_or_default(),
            releases: self.releases,
            evicts: self.releases,
            ..Agenda::default()
        };
        Batch::split(&blank, &objects, statements, standing)
    }

    /// Keeps the memories and the notes in the `answers` to all the [batches](Snapshot::batches) of a duty that
    /// [keeps notes](Duty::keeps_notes), in place of the last ones.
    pub fn keep_notes(&mut self, answers: &[(Batch, Answer)]) {
        self.memories.clear();
        self.notes.clear();
        for (batch, answer) in answers {
            let names = batch.agenda.namespaces.iter().map(|namespace| namespace.name.clone());
            self.memories.extend(names.zip(answer.memories.iter().cloned()));
            self.notes.extend_from_slice(&answer.notes);
        }
    }

    /// The note on the spec `name`, if one was kept.
    pub fn note(&self, name: &str) -> Option<&Note> {
        self.notes.iter().find(|note| note.spec == name)
    }

    /// Decides an `AdmissionReview`. The object is not stored: do that after both phases admit it.
    pub fn review(
        &mut self,
        policy: &dyn Policy,
        phase: Phase,
        review: &[u8],
    ) -> Result<Verdict, PolicyError> {
        self.review_asking(policy, phase, review, &|_, _| Ok(None))
    }

    /// The same, where `ask` answers the questions that the books cannot, if it can.
    pub fn review_asking(
        &mut self,
        policy: &dyn Policy,
        phase: Phase,
        review: &[u8],
        ask: &Answerer<'_>,
    ) -> Result<Verdict, PolicyError> {
        let request = policy.assess(phase, review)?;
        let mut facts = self.facts_with_costs(policy, &request, review)?;
        let mut verdict = policy.decide(&request, &facts)?;
        for (question, _) in &verdict.questions {
            let answer = match self.index.answer(question, &request.key.namespace) {
                None => ask(question, self)?,
                known => known,
            };
            facts.answers.extend(answer.map(|yes| (question.clone(), yes)));
        }
        if !facts.answers.is_empty() {
            verdict = policy.decide(&request, &facts)?;
        }
        if !request.dry_run {
            for allocation in &verdict.allocations {
                self.spaces[allocation.space as usize].cursors.extend(allocation.cursors.iter().cloned());
            }
        }
        Ok(verdict)
    }

    /// [`Snapshot::facts`], with the costs of the objects in `review` where a host must give those.
    pub fn facts_with_costs(
        &self,
        policy: &dyn Policy,
        request: &Request,
        review: &[u8],
    ) -> Result<Facts, PolicyError> {
        let mut facts = self.facts(request);
        let key = &request.key;
        let context = self.measure_context(&key.resource, &key.namespace);
        if request.needs_costs(&context.extractors) {
            let objects = ReviewObjects::of(review)?;
            if !(objects.is_scale && context.extractors.is_empty()) {
                let Costs { mut new, mut old } = objects.costs(policy, &key.resource, &context)?;
                for cost in old.iter_mut().chain([&mut new]) {
                    if let Some(payer) = payer_key(key, cost) {
                        cost.charge_unpaid(self.get(&payer).map(|pod| &pod.footprint.cost));
                    }
                }
                facts.costs = Some(Costs { new, old });
            }
        }
        Ok(facts)
    }

    /// The facts for deciding `request`.
    pub fn facts(&self, request: &Request) -> Facts {
        let pools = self.pools();
        let mut facts = Facts {
            now: self.now,
            node_ports: pools.node_ports(),
            releases: self.releases,
            ..Facts::default()
        };
        if let Some(scope) = self.index.scope(&request.key.namespace) {
            facts.summaries = scope.summaries;
            let notes = self.index.counted_by(&request.key.namespace).filter_map(|name| self.note(name));
            facts.notes = notes.map(|note| (note.spec.clone(), note.for_reviews.clone())).collect();
            facts.context = scope.context;
        }
        if let Some(NamespaceWrite { new, old }) = &request.namespace {
            facts.statements = self.statements_on_entering(&request.key.name, new, old.as_ref());
            let caring = self.plans().filter(|plan| plan.moves);
            facts.moves = caring.filter_map(|plan| Move::of(plan, new, old.as_ref())).collect();
        } else {
            facts.statements = self.statements(&request.key);
        }
        for requested in &request.requested {
            let Some(mut space) = pools.facts(request, requested, self.namespace(&request.key.namespace))
            else {
                continue;
            };
            if needs_holders(requested, &space) {
                let SpaceBook { holders, cursors } = &self.spaces[requested.space as usize];
                pools.add_holders(&mut space, requested, holders, cursors, &[]);
            }
            facts.spaces.push(space);
        }
        facts
    }

    /// The statements for a write to `key`.
    fn statements(&self, key: &ObjectKey) -> Vec<Statement> {
        let statement = |totals: &Totals| {
            let own =
                self.get(key).map(|stored| totals.accounts().charge(&key.resource, &stored.footprint.cost));
            let viewpoint = totals.seen_from(&key.namespace, InFlight::default())?;
            Some(viewpoint.statement(&key.resource, &own.unwrap_or_default()))
        };
        let counting =
            self.totals_over(&key.namespace).filter(|totals| totals.accounts().counts(&key.resource));
        counting.filter_map(statement).collect()
    }

    /// The statements for a write that takes the Namespace `name` from `old` to `new`.
    fn statements_on_entering(&self, name: &str, new: &Namespace, old: Option<&Namespace>) -> Vec<Statement> {
        let statement = |totals: &Totals| {
            let viewpoint =
                totals.seen_on_entering(name, totals.accounts().entered(new, old)?, InFlight::default());
            Some(viewpoint.statement(&Resource::NAMESPACES, &Usage::default()))
        };
        self.totals()
            .filter(|totals| totals.accounts().counts(&Resource::NAMESPACES))
            .filter_map(statement)
            .collect()
    }

    /// Puts `new` at `key`, and brings the books in line. Returns what was there.
    fn put(&mut self, key: &ObjectKey, new: Option<&ByKey>) -> Option<ByKey> {
        let (old, change) = self.index.put(key, new);
        let old_record = old.as_deref();
        let new_record = new.map(|new| &**new);
        for (space, SpaceBook { holders, .. }) in Space::ALL.into_iter().zip(&mut self.spaces) {
            holders.replace(
                space,
                key,
                old_record.map(|it| &*it.footprint),
                new_record.map(|it| &*it.footprint),
            );
        }
        match change {
            IndexChange::Spec { old_plan, namespaces } => {
                self.replan(old_plan.as_deref(), new_record.and_then(Record::plan), &namespaces);
            }
            IndexChange::Namespace { was_counted_by } => {
                for name in was_counted_by.iter().chain(self.index.counted_by(&key.name)) {
                    if let Some(totals) = self.totals.get_mut(name) {
                        count_afresh(totals, &key.name, &self.index);
                    }
                }
            }
            IndexChange::Context | IndexChange::None => {
                for name in self.index.counted_by(&key.namespace) {
                    if let Some(totals) = self.totals.get_mut(name) {
                        totals.replace(key, old_record, new_record);
                    }
                }
            }
        }
        old
    }

    fn replan(&mut self, old: Option<&Plan>, new: Option<&Arc<Plan>>, namespaces: &[Text]) {
        if let Some(accounts) = old.and_then(Plan::accounts) {
            self.totals.remove(&accounts.name);
        }
        if let Some(accounts) = new.and_then(|plan| plan.accounts()) {
            let mut totals = Totals::new(accounts.clone());
            for namespace in namespaces {
                count_afresh(&mut totals, namespace, &self.index);
            }
            self.totals.insert(accounts.name.clone(), totals);
        }
        if let Some(stock) = new.and_then(|plan| plan.stock()).or(old.and_then(Plan::stock)) {
            self.spaces[stock.space as usize].holders.index(self.index.pools().of(stock.space));
        }
    }
}

/// Counts the namespace `name` afresh if `totals` select it, and not at all otherwise.
fn count_afresh(totals: &mut Totals, name: &str, index: &Index) {
    totals.set_account(name, None);
    if let Some(account) = index.namespace(name).and_then(|namespace| totals.accounts().account_of(namespace))
    {
        totals.set_account(name, Some(account));
        for record in index.objects_in(name) {
            totals.replace(&record.key, None, Some(record));
        }
    }
}
