//! Reads an `AdmissionReview`, or a stored object, in one pass.
//!
//! This is most of the module's work for a review.

mod review;
mod status;
mod subject;

pub use crate::review::{BINDING, COSTING_SUBRESOURCES, Change, Review};
pub use crate::subject::{AddressClaim, RawSpec, Subject};
