//! Reads Kubernetes manifests as people really save them.
//!
//! YAML streams and JSON, in UTF-8 or UTF-16, become one [`Document`] for each object. Lists are
//! flattened, empty documents are skipped, and scalars mean what they mean to kubectl.
//!
//! ```
//! let text = "kind: Pod\nspec:\n  hostNetwork: yes\n";
//! let documents = stint_manifest::parse("pod.yaml", text.as_bytes())?;
//!
//! assert_eq!(documents[0].value["spec"]["hostNetwork"], true);
//! assert_eq!(documents[0].locate("spec.hostNetwork").to_string(), "pod.yaml:3");
//! # Ok::<(), stint_manifest::Error>(())
//! ```

mod document;
mod error;
mod json;
mod load;
mod scalar;
mod text;
mod tree;
mod yaml;

pub use document::{Document, Origin};
pub use error::{Cause, Error};
pub use load::load;

use error::Fault;
use tree::Node;

/// Reads every object in `bytes`, in order. `name` stands for the file in origins and errors.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Vec<Document>, Error> {
    let read = || {
        let file = name.into();
        let mut documents = Vec::new();
        for root in roots(&text::decode(bytes)?)? {
            document::flatten(root, &file, &mut documents)?;
        }
        Ok(documents)
    };
    read().map_err(|fault: Fault| fault.in_file(name))
}

/// Text that opens like JSON may still be YAML, so that gets its turn if JSON's syntax fails.
fn roots(text: &str) -> Result<Vec<Node>, Fault> {
    if !json::opens(text) {
        return yaml::read(text);
    }
    json::read(text).or_else(|fault| match fault.cause {
        Cause::Json(_) => yaml::read(text).map_err(|yaml| match yaml.cause {
            Cause::Template => yaml,
            _ if yaml.line > fault.line && text.contains("\n---") => yaml,
            _ => fault,
        }),
        _ => Err(fault),
    })
}
