//! The handlers of the chain.

mod stuck_pods;
mod uid_blocks;
mod unreadable;

pub(crate) use stuck_pods::StuckPods;
pub(crate) use uid_blocks::repair;
pub(crate) use unreadable::Unreadable;
