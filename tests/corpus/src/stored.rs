//! Follows a case from step to step, to spell out the objects of each.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use stint_abi::ObjectKey;

use crate::file::{ActionFile, Body, DutyFile, ForecastFile, StepFile, WriteFile};
use crate::object::{complete, identify, key_of, overlay, stated};
use crate::step::Effect;
use crate::{DutyStep, Expected, ForecastStep, NOW, Operation, Step, Write, WriteStep};

/// The gate of a pod that waits.
const GATE: &str = "stint.dev/quota";
/// The annotation with the time of its release.
const RELEASED: &str = "stint.dev/released";
/// The label of a borrower.
const BORROWED: &str = "stint.dev/borrowed";
/// The same, on a pod that may use the surge.
const SURGE: &str = "stint.dev/surge";
/// The label of a pod that waits.
const QUEUED: &str = "stint.dev/queued";

/// The stored objects, as they are when every step gets the right answer.
#[derive(Default)]
pub(crate) struct StoredObjects {
    objects: BTreeMap<ObjectKey, Value>,
    /// The source of uids and versions.
    serial: u32,
}

impl StoredObjects {
    pub(crate) fn state(&self) -> Vec<Value> {
        self.objects.values().cloned().collect()
    }

    pub(crate) fn store(&mut self, mut object: Value) {
        identify(&mut object, self.serial);
        self.serial += 1;
        object["metadata"]["resourceVersion"] = self.serial.to_string().into();
        self.objects.insert(key_of(&object), object);
    }

    /// Reads a step as its file spells it, and stores what it must leave.
    pub(crate) fn play(&mut self, step: Value) -> Result<Step, String> {
        match StepFile::read(step)? {
            StepFile::Write(step) => Ok(Step::Write(self.write(*step)?.into())),
            StepFile::Duty(step) => Ok(Step::Duty(self.duty(step)?)),
            StepFile::Forecast(step) => Ok(Step::Forecast(self.forecast(*step)?)),
        }
    }

    fn write(&mut self, step: WriteFile) -> Result<WriteStep, String> {
        let WriteFile { subresource, dry_run, refused: refusal, warnings, usage, problems, .. } = step;
        let (operation, title) = match (step.create, step.update, step.delete) {
            (Some(title), None, None) => (Operation::Create, title),
            (None, Some(title), None) => (Operation::Update, title),
            (None, None, Some(title)) => (Operation::Delete, title),
            _ => return Err("needs exactly one of create, update and delete".into()),
        };
        if step.admitted == refusal.is_some() {
            return Err("needs either `admitted: true` or `refused`".into());
        }
        if !step.admitted && (step.fills.is_some() || usage.is_some()) {
            return Err("a refused write has no fills and no usage".into());
        }

        let stated = stated(&title, step.body)?;
        let key = key_of(&stated);
        let old = self.objects.get(&key).filter(|_| operation != Operation::Create).cloned();
        let object = match old.clone() {
            Some(mut object) => {
                json_patch::merge(&mut object, &stated);
                object
            }
            None if operation == Operation::Create => complete(stated),
            None => return Err(format!("{title} does not exist")),
        };
        let mut filled = object.clone();
        if let Some(fills) = &step.fills {
            overlay(&mut filled, fills);
        }

        let state = self.state();
        self.serial += 1;
        let write = Write { operation, subresource, dry_run, object, old, serial: self.serial };
        match operation {
            _ if !step.admitted || dry_run => {}
            Operation::Delete => drop(self.objects.remove(&key)),
            // The API server finds out that the name is taken only after admission.
            Operation::Create if self.objects.contains_key(&key) => {}
            Operation::Create | Operation::Update => self.store(filled.clone()),
        }
        let expected = Expected { refusal, warnings, object: filled, usage, problems };
        Ok(WriteStep { state, write, expected, stored: self.objects.get(&key).cloned() })
    }

    fn duty(&mut self, file: DutyFile) -> Result<DutyStep, String> {
        let DutyFile { duty, at, paused, follower, actions, problems } = file;
        let expected =
            actions.into_iter().map(|action| self.effect(action, NOW + at)).collect::<Result<_, _>>()?;
        Ok(DutyStep { duty, at, paused, follower, expected, problems })
    }

    fn effect(&mut self, action: ActionFile, now: i64) -> Result<Effect, String> {
        match action {
            ActionFile::Release { release, surge } => {
                self.edit(&release, |pod| ungate(pod, now, None, surge))
            }
            ActionFile::Lend { lend, surge } => self.edit(&lend, |pod| ungate(pod, now, Some("true"), surge)),
            ActionFile::Promote { promote } => self.edit(&promote, |pod| {
                json_patch::merge(pod, &json!({"metadata": {"labels": {BORROWED: null}}}))
            }),
            ActionFile::Evict { evict, grace, message } => {
                Ok(Effect::Evicted { object: key_of(self.get(&evict)?), grace, message })
            }
            ActionFile::Delete { delete, message } => {
                Ok(Effect::Deleted { object: key_of(self.get(&delete)?), message })
            }
            ActionFile::Refill { refill, fills } => self.edit(&refill, |object| overlay(object, &fills)),
            ActionFile::Tell { tell, reason, message } => {
                Ok(Effect::Told { object: key_of(self.get(&tell)?), reason, message })
            }
            ActionFile::Lapse { lapse } => Ok(Effect::Lapsed { object: key_of(self.get(&lapse)?) }),
            ActionFile::Postpone { postpone, until } => {
                Ok(Effect::Postponed { object: key_of(self.get(&postpone)?), until })
            }
        }
    }

    fn edit(&mut self, title: &str, edit: impl FnOnce(&mut Value)) -> Result<Effect, String> {
        let object = self.get(title)?;
        let old = object.clone();
        edit(object);
        Ok(Effect::Edited { object: key_of(&old), change: json_patch::diff(&old, object) })
    }

    fn get(&mut self, title: &str) -> Result<&mut Value, String> {
        let key = key_of(&stated(title, Body::default())?);
        self.objects.get_mut(&key).ok_or(format!("{title} does not exist"))
    }

    fn forecast(&self, step: ForecastFile) -> Result<ForecastStep, String> {
        let ForecastFile { forecast: title, survey, subresource, body, warnings } = step;
        let stated = stated(&title, body)?;
        let old = self.objects.get(&key_of(&stated)).cloned();
        let mut object = old.clone().unwrap_or_default();
        json_patch::merge(&mut object, &stated);
        let operation = if old.is_some() { Operation::Update } else { Operation::Create };
        let write = Write { operation, subresource, dry_run: false, object, old, serial: self.serial };
        let mut review = write.forecast_review();
        if survey {
            review["request"]["uid"] = stint_abi::Survey::REVIEW_UID.into();
        }
        Ok(ForecastStep { review, warnings })
    }
}

fn ungate(pod: &mut Value, now: i64, borrowed: Option<&str>, surge: bool) {
    let mut gates = pod["spec"]["schedulingGates"].as_array().cloned().unwrap_or_default();
    gates.retain(|gate| gate["name"] != GATE);
    let ungated = json!({
        "metadata": {"labels": {QUEUED: null, BORROWED: borrowed}, "annotations": {RELEASED: now.to_string()}},
        "spec": {"schedulingGates": (!gates.is_empty()).then_some(gates)},
    });
    json_patch::merge(pod, &ungated);
    if surge {
        pod["metadata"]["annotations"][SURGE] = now.to_string().into();
    }
}
