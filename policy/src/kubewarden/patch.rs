//! Applies the chain's patches to JSON text.
//!
//! Kubewarden wants the whole object back, and treats every difference as a change. The new values
//! are therefore spliced in, and the rest of the text stays as it was, byte for byte.

use serde::Deserialize;
use serde_json::value::RawValue;
use stint_object::{Pairs, from_json};

use super::Error;
use crate::to_json;

/// The only operation that the chain uses. Its target is always a field, never a list's item.
#[derive(Deserialize)]
struct Add<'a> {
    path: String,
    #[serde(borrow)]
    value: &'a RawValue,
}

/// Applies `patch` to the value that lies at the JSON Pointer `root` in `json`.
pub(super) fn apply(json: &str, root: &str, patch: &str) -> Result<String, Error> {
    let mut json = json.to_owned();
    for Add { path, value } in from_json::<Vec<Add>>(patch)? {
        json = add(&json, &format!("{root}{path}"), value.get()).ok_or(Error::Patch(path))?;
    }
    Ok(json)
}

fn add(json: &str, pointer: &str, value: &str) -> Option<String> {
    let unescape = |step: &str| step.replace("~1", "/").replace("~0", "~");
    let (parent, field) = pointer.rsplit_once('/')?;
    let parent = parent.split('/').skip(1).try_fold(json, |json, step| child(json, &unescape(step)))?;
    let (field, fields) = (unescape(field), fields(parent)?);
    let (old, new) = match fields.get(&field) {
        Some(old) => (old.get(), value.to_owned()),
        None => {
            let comma = if fields.is_empty() { "" } else { "," };
            (parent.get(..1)?, format!("{{{}:{value}{comma}", to_json(&field.as_str())))
        }
    };
    // `old` is a slice of `json`.
    let start = old.as_ptr().addr() - json.as_ptr().addr();
    Some([json.get(..start)?, &new, json.get(start + old.len()..)?].concat())
}

fn child<'a>(json: &'a str, step: &str) -> Option<&'a str> {
    if json.starts_with('[') {
        from_json::<Vec<&RawValue>>(json).ok()?.get(step.parse::<usize>().ok()?).map(|&item| item.get())
    } else {
        fields(json)?.get(step).map(|&field| field.get())
    }
}

fn fields(json: &str) -> Option<Pairs<&RawValue>> {
    from_json(json).ok()
}
