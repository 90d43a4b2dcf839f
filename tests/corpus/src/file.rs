//! A case as its file spells it. The README describes the fields.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Place, UsageDiff};

/// Objects by their titles, such as `Pod a-dev/web`.
pub(crate) type Objects = BTreeMap<String, Body>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CaseFile {
    pub(crate) story: String,
    #[serde(default)]
    pub(crate) except: BTreeMap<Place, String>,
    #[serde(default)]
    pub(crate) given: Objects,
    pub(crate) steps: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Body {
    pub(crate) api_version: Option<String>,
    pub(crate) metadata: Option<Value>,
    pub(crate) spec: Option<Value>,
    pub(crate) status: Option<Value>,
}

pub(crate) enum StepFile {
    Write(Box<WriteFile>),
    Duty(DutyFile),
    Forecast(Box<ForecastFile>),
}

impl StepFile {
    /// The sort of step is told first, so that an error can name the field that is wrong.
    pub(crate) fn read(step: Value) -> Result<Self, String> {
        let step = if step.get("duty").is_some() {
            serde_json::from_value(step).map(Self::Duty)
        } else if step.get("forecast").is_some() {
            serde_json::from_value(step).map(Self::Forecast)
        } else {
            serde_json::from_value(step).map(Self::Write)
        };
        step.map_err(|error| error.to_string())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct WriteFile {
    pub(crate) create: Option<String>,
    pub(crate) update: Option<String>,
    pub(crate) delete: Option<String>,
    pub(crate) subresource: Option<String>,
    pub(crate) dry_run: bool,
    #[serde(flatten)]
    pub(crate) body: Body,

    pub(crate) admitted: bool,
    pub(crate) refused: Option<String>,
    pub(crate) warnings: Vec<String>,
    pub(crate) fills: Option<Value>,
    pub(crate) usage: Option<UsageDiff>,
    pub(crate) problems: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DutyFile {
    pub(crate) duty: String,
    #[serde(default)]
    pub(crate) at: i64,
    pub(crate) paused: Option<String>,
    #[serde(default)]
    pub(crate) follower: bool,
    pub(crate) actions: Vec<ActionFile>,
    pub(crate) problems: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(
    expecting = "an action is one of release, lend, promote, evict or delete with message, refill with fills, tell with reason and message, lapse, and postpone with until"
)]
pub(crate) enum ActionFile {
    Release {
        release: String,
        #[serde(default)]
        surge: bool,
    },
    Lend {
        lend: String,
        #[serde(default)]
        surge: bool,
    },
    Promote {
        promote: String,
    },
    Evict {
        evict: String,
        grace: Option<u32>,
        message: String,
    },
    Delete {
        delete: String,
        message: String,
    },
    Refill {
        refill: String,
        fills: Value,
    },
    Tell {
        tell: String,
        reason: String,
        message: String,
    },
    Lapse {
        lapse: String,
    },
    Postpone {
        postpone: String,
        until: i64,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ForecastFile {
    pub(crate) forecast: String,
    #[serde(default)]
    pub(crate) survey: bool,
    pub(crate) subresource: Option<String>,
    #[serde(flatten)]
    pub(crate) body: Body,
    pub(crate) warnings: Vec<String>,
}

/// Reads the one YAML document in `text`.
pub(crate) fn read<T: DeserializeOwned>(name: &str, text: &str) -> Result<T, String> {
    let documents = stint_manifest::parse(name, text.as_bytes()).map_err(|error| error.to_string())?;
    let [document] = <[_; 1]>::try_from(documents).map_err(|_| "expected one YAML document")?;
    serde_json::from_value(document.value).map_err(|error| error.to_string())
}
