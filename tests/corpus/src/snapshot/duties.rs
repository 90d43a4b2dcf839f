//! The host's part in a duty: it shows the policy each agenda, and does the actions that come back.

use serde_json::Value;
use stint_abi::{Answer, Deed, Edit, Notice, ObjectKey, Policy, Purpose, Record, Standing};
use stint_index::Batch;
use stint_spec::QueueReport;

use super::InMemory;
use crate::answer::differ;
use crate::step::Effect;
use crate::{DutyStep, NOW, Operation, Write};

impl<P: Policy> InMemory<'_, P> {
    /// Does one round of a duty, for one agenda after another.
    pub(crate) fn perform(&mut self, step: &DutyStep) -> Result<Vec<Effect>, String> {
        let duties = self.policy.baseline().map_err(|error| error.to_string())?.duties;
        let duty = duties.iter().find(|duty| duty.name == step.duty);
        let duty = duty.ok_or(format!("the policy has no duty named {}", step.duty))?;
        let now = NOW + step.at;

        let mut effects = Vec::new();
        let mut answers = Vec::new();
        for mut batch in self.books.batches(duty) {
            batch.agenda.now = now;
            for alike in &mut batch.agenda.alike {
                if step.paused.as_deref() == Some(&batch.agenda.namespaces[alike.namespace].name) {
                    alike.standing = Standing::Paused(Purpose::default());
                }
            }
            let answer = self.policy.act(&batch.agenda).map_err(|error| error.to_string())?;
            answers.push((batch, answer));
        }
        if let Some(expected) = &step.problems
            && let Some(fault) = differ("problems", expected, &queue_problems(&answers)?)
        {
            return Err(fault);
        }
        if duty.keeps_notes {
            self.books.keep_notes(&answers);
        }
        if step.follower {
            return Ok(Vec::new());
        }
        for (batch, answer) in &answers {
            for (record, deed) in batch.deeds(&answer.actions) {
                let object = record.key.clone();
                match deed {
                    Deed::Edit { edit, .. } => effects.extend(self.edit(object, edit)?),
                    Deed::Tell(notice) => effects.push(told(&object, notice)),
                    Deed::Lapse => {
                        let mut record = Record::clone(record);
                        record.age(now);
                        self.books.store(record);
                        effects.push(Effect::Lapsed { object });
                    }
                    Deed::AskAgainAt(time) => effects.push(Effect::Postponed { object, until: time - NOW }),
                }
            }
        }
        Ok(effects)
    }

    /// An edit is an update like any other. It is a fault of the policy to ask for one that it then refuses.
    fn edit(&mut self, key: ObjectKey, edit: &Edit) -> Result<Vec<Effect>, String> {
        let old = parse(&self.objects[&key])?;
        let mut object = old.clone();
        let if_unchanged = match edit {
            Edit::Patch(patch) => {
                json_patch::merge(&mut object, &parse(patch)?);
                None
            }
            Edit::Refill { if_unfilled } => Some(if_unfilled),
            Edit::Evict { grace_seconds, notice } => {
                return Ok(vec![Effect::Evicted {
                    object: key,
                    grace: *grace_seconds,
                    message: notice.message.clone(),
                }]);
            }
            Edit::Delete { notice, .. } => {
                return Ok(vec![Effect::Deleted { object: key, message: notice.message.clone() }]);
            }
        };
        let write = Write {
            operation: Operation::Update,
            subresource: None,
            dry_run: false,
            object,
            old: Some(old.clone()),
            serial: 0,
        };
        let (answer, charges) = self.admit(&write)?;
        if let Some(refusal) = answer.refusal {
            return Err(format!("an edit was refused: {refusal}"));
        }
        if let Some(notices) = if_unchanged
            && answer.object == old
        {
            return Ok(notices.iter().map(|notice| told(&key, notice)).collect());
        }
        self.store(&answer.object)?;
        self.confirm(&charges)?;
        Ok(vec![Effect::Edited { object: key, change: json_patch::diff(&old, &answer.object) }])
    }
}

fn queue_problems(answers: &[(Batch, Answer)]) -> Result<Vec<String>, String> {
    let mut problems = Vec::new();
    for note in answers.iter().flat_map(|(_, answer)| &answer.notes) {
        let report: QueueReport = note.for_reports.read().map_err(|error| error.to_string())?;
        problems.extend(report.problems.into_iter().map(|problem| problem.message));
    }
    Ok(problems)
}

fn told(object: &ObjectKey, Notice { regarding, reason, message }: &Notice) -> Effect {
    let object = regarding.as_ref().unwrap_or(object).clone();
    Effect::Told { object, reason: reason.to_string(), message: message.clone() }
}

fn parse(json: &str) -> Result<Value, String> {
    serde_json::from_str(json).map_err(|error| format!("cannot read {json}: {error}"))
}
