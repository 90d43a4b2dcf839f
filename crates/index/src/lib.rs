//! Stored objects, and the sums and holders that follow from them. Nothing here knows a rule.
//!
//! An [`Index`] keeps the objects and knows which plans apply where. Its owner passes each change on to the
//! [`Totals`] of a plan's accounts, or to the [`Holders`] of a space. The ledger does that with writes in flight on
//! top. A [`Snapshot`] does it without, for hosts that decide alone: `stint check`, the browser and Kubewarden.

mod agenda;
mod changes;
mod holders;
mod index;
mod objects;
mod payments;
mod pending;
mod pools;
mod records;
mod snapshot;
mod sums;
mod tags;
mod totals;

pub use agenda::{Batch, LinkedBooks, NamespaceStatements};
pub use holders::Holders;
pub use index::{Index, IndexChange, Scope, StoredSpec};
pub use payments::payer_key;
pub use pools::{Cursors, Pools, needs_holders};
pub use records::{ByKey, Interner};
pub use snapshot::Snapshot;
pub use sums::Sums;
pub use totals::{InFlight, Member, Totals, Viewpoint};
