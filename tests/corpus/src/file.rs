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
    pub(crate) steps: Vec<StepFile>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Body {
    pub(crate) api_version: Option<String>,
    pub(crate) metadata: Option<Value>,
    pub(crate) spec: Option<Value>,
    pub(crate) status: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct StepFile {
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

/// Reads the one YAML document in `text`.
pub(crate) fn read<T: DeserializeOwned>(name: &str, text: &str) -> Result<T, String> {
    let documents = stint_manifest::parse(name, text.as_bytes()).map_err(|error| error.to_string())?;
    let [document] = <[_; 1]>::try_from(documents).map_err(|_| "expected one YAML document")?;
    serde_json::from_value(document.value).map_err(|error| error.to_string())
}
