//! Reads a few fields out of a JSON document, and names the field at fault.
//!
//! The policy skips nine tenths of a review. In WebAssembly every call and every turn of a loop
//! pays for a check of the deadline, and serde_json makes several for each token. This reader skips
//! in one flat loop, and still checks the syntax of all that it skips. What is rare it leaves to
//! serde_json: fractions, and the wording of syntax errors. `docs/performance.md` says what that gains.
//!
//! It accepts what serde_json does, except that a struct must be a map, an enum a string, and a
//! map's key is never read as a number.
//!
//! ```
//! #[derive(Debug, serde::Deserialize)]
//! struct Service {
//!     ports: Vec<u16>,
//! }
//!
//! let service: Service = stint_json::from_json(r#"{"type": "NodePort", "ports": [80]}"#)?;
//! assert_eq!(service.ports, [80]);
//!
//! let error = stint_json::from_json::<Service>(r#"{"ports": [80, "http"]}"#).unwrap_err();
//! assert_eq!(error.to_string(), r#"ports[1]: invalid type: string "http", expected u16"#);
//! # Ok::<(), stint_json::JsonError>(())
//! ```

mod baseline;
mod de;
mod error;
mod escapes;
mod raw;
mod reader;
mod scan;

use std::marker::PhantomData;

use serde::de::DeserializeSeed;
use serde::{Deserialize, Serialize};

pub use crate::error::JsonError;
pub use crate::raw::Raw;
use crate::reader::Reader;

/// Reads a whole document.
pub fn from_json<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, JsonError> {
    from_json_seed(json, PhantomData)
}

/// Reads a whole document as `seed` directs.
pub fn from_json_seed<'a, S: DeserializeSeed<'a>>(json: &'a str, seed: S) -> Result<S::Value, JsonError> {
    if cfg!(feature = "baseline") {
        return baseline::read(json, seed);
    }
    let mut reader = Reader::new(json);
    let read = seed.deserialize(&mut reader).and_then(|value| reader.end().map(|()| value));
    read.map_err(|fault| fault.locate(json, reader.at()))
}

/// A document's bytes as the text that [`from_json`] reads.
pub fn as_text(document: &[u8]) -> Result<&str, JsonError> {
    str::from_utf8(document).map_err(|error| JsonError { path: String::new(), cause: error.to_string() })
}

/// Writes a string, a number, or a list or map of strings, none of which can fail.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
