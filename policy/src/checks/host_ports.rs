//! A pod's host ports must be its tenant's. They have no holder: the scheduler keeps them apart.

use serde::{Deserialize, Serialize};
use stint_api::{Space, Want};

use super::pooled;
use crate::claims::{self, Found};
use crate::review::Change;
use crate::ruling::Ruling;

#[derive(Serialize, Deserialize)]
pub(crate) struct HostPorts(Vec<Found>);

impl HostPorts {
    pub(crate) fn read(Change { new, old }: &Change) -> Option<Self> {
        Some(claims::added(Space::Ports, new, old.as_ref())).filter(|added| !added.is_empty()).map(Self)
    }

    pub(crate) fn want(&self) -> Want {
        Want::owners(Space::Ports, claims::spans(&self.0))
    }

    pub(crate) fn run(&self, ruling: &mut Ruling<'_>) {
        let Some(facts) = ruling.facts.space(Space::Ports) else { return };
        for (found, port) in self.0.iter().filter_map(|found| Some((found, found.span()?))) {
            pooled::check_owner(ruling, facts, found, port);
        }
    }
}
