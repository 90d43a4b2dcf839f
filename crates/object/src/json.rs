//! JSON errors that name the field, at no cost to documents that parse.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

/// A document that is not JSON, or not of the expected shape.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{path}{}{cause}", if path.is_empty() { "" } else { ": " })]
pub struct JsonError {
    /// The field at fault, such as `spec.containers[0].name`. Empty for the document itself.
    pub path: String,
    /// What is wrong with it.
    pub cause: String,
}

/// Errors quote the offending value, which may be megabytes long.
const MAX_QUOTED: usize = 400;

impl JsonError {
    /// Finds the field of `json` at which `error` arose.
    pub fn locate(json: &str, error: &serde_json::Error) -> Self {
        let lines = json.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines.map(str::len).sum::<usize>() + error.column();
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let shorten = |text: &str| text.chars().take(MAX_QUOTED).collect();
        Self { path: shorten(&path_at(json, offset)), cause: shorten(cause) }
    }

    /// The same error, seen from an object that holds the document in the field `parent`.
    #[must_use]
    pub fn under(mut self, parent: &str) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        self.path = format!("{parent}{dot}{}", self.path);
        self
    }
}

/// Parses `json`, naming the field at fault if that fails.
pub fn from_json<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, JsonError> {
    serde_json::from_str(json).map_err(|error| JsonError::locate(json, &error))
}

enum Step<'a> {
    Field(Option<&'a str>),
    Index(usize),
}

/// The path of the value that is open after the first `offset` bytes.
fn path_at(json: &str, offset: usize) -> String {
    let mut steps = Vec::new();
    let mut bytes = json.bytes().enumerate().take(offset).peekable();
    while let Some((at, byte)) = bytes.next() {
        match (byte, steps.last_mut()) {
            (b'"', step) => {
                let mut escaped = false;
                let end = bytes.find(|&(_, byte)| {
                    let closes = byte == b'"' && !escaped;
                    escaped = byte == b'\\' && !escaped;
                    closes
                });
                if let (Some(Step::Field(name @ None)), Some((end, _))) = (step, end) {
                    *name = json.get(at + 1..end);
                }
            }
            // A parser that stops on a bracket is complaining about the value that it opens.
            (b'{' | b'[', _) if bytes.peek().is_none() => {}
            (b'{', _) => steps.push(Step::Field(None)),
            (b'[', _) => steps.push(Step::Index(0)),
            (b'}' | b']', _) => drop(steps.pop()),
            (b',', Some(Step::Field(name))) => *name = None,
            (b',', Some(Step::Index(index))) => *index += 1,
            _ => {}
        }
    }
    let mut path = String::new();
    for step in steps {
        let _ = match step {
            Step::Field(None) => Ok(()),
            Step::Field(Some(name)) if path.is_empty() => path.write_str(name),
            Step::Field(Some(name)) => write!(path, ".{name}"),
            Step::Index(index) => write!(path, "[{index}]"),
        };
    }
    path
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Pod;

    #[test]
    fn names_the_field() {
        let json = r#"{"metadata": {"name": "a\"}["},
            "spec": {"containers": [{}, {"resources": {"limits": {"cpu": 1, "memory": "512MB"}}}]}}"#;
        assert_eq!(
            from_json::<Pod>(json).unwrap_err().to_string(),
            r#"spec.containers[1].resources.limits.memory: "512MB" is not a quantity: write 512Mi or 512M"#
        );
        let error = from_json::<Pod>(r#"{"spec":{"containers":{"a":1}}}"#).unwrap_err();
        assert_eq!(error.path, "spec.containers");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_text_gives_a_short_error(json in r#"\{"spec":[\[\]{}",:\\é\n0a]{0,40}"#) {
            if let Err(error) = from_json::<Pod>(&json) {
                prop_assert!(!error.cause.is_empty() && error.path.len() <= 3 * json.len());
            }
        }
    }
}
