//! The three questions that a policy answers.

use serde::{Deserialize, Serialize};

use crate::{Ask, Facts, JsonError, Phase, Record, Resource, Verdict};

/// Makes every decision. It is pure: the same input gives the same output.
pub trait Policy {
    /// Reads an `AdmissionReview`. A review whose object is unreadable still gives an ask, which is
    /// then refused.
    fn assess(&self, phase: Phase, review: &[u8]) -> Result<Ask, PolicyError>;

    /// Decides.
    fn decide(&self, ask: &Ask, facts: &Facts) -> Result<Verdict, PolicyError>;

    /// Reads a stored object.
    fn measure(&self, resource: &Resource, object: &[u8]) -> Result<Record, PolicyError>;
}

/// Why a policy gave no answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum PolicyError {
    /// The input is not a review, or not an object of its kind.
    #[error(transparent)]
    Unreadable(#[from] JsonError),
    /// The module trapped, ran out of time or memory, or did not keep to the ABI.
    #[error("the policy failed: {0}")]
    Failed(String),
}

impl<P: Policy + ?Sized> Policy for Box<P> {
    fn assess(&self, phase: Phase, review: &[u8]) -> Result<Ask, PolicyError> {
        P::assess(self, phase, review)
    }

    fn decide(&self, ask: &Ask, facts: &Facts) -> Result<Verdict, PolicyError> {
        P::decide(self, ask, facts)
    }

    fn measure(&self, resource: &Resource, object: &[u8]) -> Result<Record, PolicyError> {
        P::measure(self, resource, object)
    }
}
