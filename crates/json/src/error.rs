//! Errors that name the field, at no cost to documents that parse.

use std::fmt::{Display, Write};

use serde::de::{Error, Expected, IgnoredAny, Unexpected};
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
    /// The same error, seen from an object that holds the document in the field `parent`.
    #[must_use]
    pub fn under(mut self, parent: &str) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        self.path = format!("{parent}{dot}{}", self.path);
        self
    }
}

/// Why reading stopped: a cause, or `None` for a fault of syntax. It is one word, since every step
/// of the reader returns it.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.as_ref().map_or("not JSON", |cause| cause))]
#[allow(clippy::box_collection, reason = "a String is three words")]
pub(crate) struct Fault(Option<Box<String>>);

impl Fault {
    #[inline]
    pub(crate) fn syntax() -> Self {
        Self(None)
    }

    /// Finds the field of `json` that was being read, `at` bytes in.
    #[cold]
    pub(crate) fn locate(self, json: &str, at: usize) -> JsonError {
        let syntax = self.0.is_none().then(|| serde_json::from_str::<IgnoredAny>(json).err()).flatten();
        let (fault, at) = syntax.map_or((self, at), |error| {
            let lines = json.split_inclusive('\n').take(error.line().saturating_sub(1));
            let at = lines.map(str::len).sum::<usize>() + error.column();
            (error.into(), at)
        });
        let shorten = |text: &str| text.chars().take(MAX_QUOTED).collect();
        JsonError { path: shorten(&path_at(json, at)), cause: shorten(&fault.to_string()) }
    }
}

impl Error for Fault {
    #[cold]
    fn custom<T: Display>(cause: T) -> Self {
        Self(Some(Box::new(cause.to_string())))
    }

    #[cold]
    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = if found == Unexpected::Unit { Unexpected::Other("null") } else { found };
        Self::custom(format_args!("invalid type: {found}, expected {expected}"))
    }
}

impl From<serde_json::Error> for Fault {
    #[cold]
    fn from(error: serde_json::Error) -> Self {
        let message = error.to_string();
        Self::custom(message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause))
    }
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
