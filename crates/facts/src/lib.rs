//! Running totals of usage and holders, from which a decision's facts are read.
//!
//! The ledger keeps a [`Tally`] for each quota and a [`Register`] for each space, and adds writes in
//! flight to them. A [`Snapshot`] is the same books without a ledger, for places that decide alone:
//! `stint check`, the browser and Kubewarden.

mod audit;
mod pools;
mod register;
mod snapshot;
mod tally;

pub use audit::{PoolReport, audit};
pub use pools::{Cursors, Pools};
pub use register::Register;
pub use snapshot::Snapshot;
pub use tally::Tally;
