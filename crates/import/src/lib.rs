//! Converts OpenShift, KubeSphere and Capsule quotas.
//!
//! A quota is converted only if the result selects the same namespaces and objects. Whatever is
//! left behind gets a [`Note`].
//!
//! ```
//! let source = b"
//! apiVersion: quota.kubesphere.io/v1alpha2
//! kind: ResourceQuota
//! metadata: {name: shop}
//! spec:
//!   selector: {kubesphere.io/workspace: shop}
//!   quota: {hard: {pods: 20}}
//! ";
//! let documents = stint_manifest::parse("shop.yaml", source)?;
//! let import = stint_import::import(&documents, stint_api::Enforcement::Warn)?;
//!
//! assert!(import.is_complete());
//! assert!(import.yaml.contains("kind: ClusterQuota"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod capsule;
mod note;
mod output;
mod selector;
mod source;

use stint_api::Enforcement;
use stint_manifest::{Document, Origin};

pub use note::{Note, Remark};

use output::Output;
use source::Source;

/// The result of a conversion.
#[derive(Clone, Debug)]
pub struct Import {
    /// The ClusterQuotas, ready for `kubectl apply`. Empty if there are none.
    pub yaml: String,
    /// What was left behind or changed, in the order of the input.
    pub notes: Vec<Note>,
}

impl Import {
    /// Whether every limit in the input has its equivalent in the output.
    pub fn is_complete(&self) -> bool {
        !self.notes.iter().any(|note| note.remark.is_loss())
    }
}

/// Why nothing was converted.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A document is not a Kubernetes object.
    #[error(transparent)]
    Document(#[from] stint_manifest::Error),
    /// A quota is not valid as what it claims to be.
    #[error("{origin}: {object}: {cause}")]
    Invalid {
        /// The field at fault.
        origin: Origin,
        /// The object's kind and name.
        object: String,
        /// The field's path, and what is wrong with it.
        cause: stint_api::JsonError,
    },
    /// The input is empty, or holds nothing with limits to convert.
    #[error(
        "found no quota of OpenShift, KubeSphere or Capsule to convert{}",
        .0.iter().take(5).map(|note| format!("\n{note}")).collect::<String>()
    )]
    NoQuotas(Vec<Note>),
    /// The result could not be written as YAML.
    #[error("cannot write the result: {0}")]
    Output(String),
}

/// Converts the quotas among `documents` to ClusterQuotas with the given `enforcement`.
pub fn import(documents: &[Document], enforcement: Enforcement) -> Result<Import, Error> {
    let mut output = Output::new(enforcement);
    for document in documents {
        Source::new(document)?.convert(&mut output)?;
    }
    let import = output.finish()?;
    if import.yaml.is_empty() && import.is_complete() {
        Err(Error::NoQuotas(import.notes))
    } else {
        Ok(import)
    }
}
