//! The three sorts of step, with every object spelled out.

use std::fmt;

use serde_json::Value;
use stint_abi::ObjectKey;

use crate::answer::differ;
use crate::{Expected, Write};

/// One thing that happens in a case, and what must come of it.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Step {
    Write(Box<WriteStep>),
    Duty(DutyStep),
    Forecast(ForecastStep),
}

/// One write, and the answer that it must get.
#[derive(Clone, Debug)]
pub struct WriteStep {
    /// The objects that exist before the write, for places that keep no state of their own.
    pub state: Vec<Value>,
    /// What is asked.
    pub write: Write,
    /// What the answer must be.
    pub expected: Expected,
    /// What is stored under the write's key afterwards, if the answer is right.
    pub stored: Option<Value>,
}

/// One round of a duty.
#[derive(Clone, Debug)]
pub struct DutyStep {
    /// The duty's name.
    pub(crate) duty: String,
    /// How many seconds after [`NOW`](crate::NOW) it happens.
    pub(crate) at: i64,
    /// A namespace in which the duty's first sort of edit keeps failing.
    pub(crate) paused: Option<String>,
    /// Whether the replica does not lead, and so does none of the actions.
    pub(crate) follower: bool,
    pub(crate) expected: Vec<Effect>,
    /// All that the queue must report, if the case says.
    pub(crate) problems: Option<Vec<String>>,
}

impl DutyStep {
    pub(crate) fn faults(&self, effects: &[Effect]) -> Vec<String> {
        if self.expected == effects {
            return Vec::new();
        }
        let list = |effects: &[Effect]| effects.iter().map(|it| format!("\n    {it}")).collect::<String>();
        vec![format!("actions\n  expected{}\n  got{}", list(&self.expected), list(effects))]
    }
}

/// What an action does to one object.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Effect {
    Edited {
        object: ObjectKey,
        change: json_patch::Patch,
    },
    Evicted {
        object: ObjectKey,
        /// The grace period that it gets in place of its own.
        grace: Option<u32>,
        message: String,
    },
    Deleted {
        object: ObjectKey,
        message: String,
    },
    Told {
        object: ObjectKey,
        reason: String,
        message: String,
    },
    Lapsed {
        object: ObjectKey,
    },
    /// It is left alone until this many seconds after [`NOW`](crate::NOW).
    Postponed {
        object: ObjectKey,
        until: i64,
    },
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Edited { object, change } => write!(f, "edit {object}: {change}"),
            Self::Evicted { object, grace, message } => {
                write!(f, "evict {object}, grace {grace:?}: {message}")
            }
            Self::Deleted { object, message } => write!(f, "delete {object}: {message}"),
            Self::Told { object, reason, message } => write!(f, "tell {object}: {reason}: {message}"),
            Self::Lapsed { object } => write!(f, "lapse {object}"),
            Self::Postponed { object, until } => write!(f, "postpone {object} until {until}"),
        }
    }
}

/// One forecast.
#[derive(Clone, Debug)]
pub struct ForecastStep {
    /// The `AdmissionReview`.
    pub(crate) review: Value,
    pub(crate) warnings: Vec<String>,
}

impl ForecastStep {
    pub(crate) fn faults(&self, warnings: &[String]) -> Vec<String> {
        Vec::from_iter(differ("warnings", &self.warnings.as_slice(), &warnings))
    }
}
