//! What a Service costs.

use stint_object::Service;
use stint_quantity::Quantity;

use crate::{Cost, Key, Resource};

impl Cost {
    /// The cost of a Service. Node ports are counted by entry, not by distinct number, and the
    /// health check port is free.
    pub fn of_service(service: &Service) -> Self {
        let spec = &service.spec;
        let mut cost = Self::of_object(&Resource::SERVICES);
        if spec.is_load_balancer() {
            cost.charge(Key::LOAD_BALANCERS, Quantity::ONE);
        }
        if spec.has_node_ports() {
            let charged = spec.ports.iter().filter(|port| spec.allocates_node_ports() || port.node_port != 0);
            cost.charge(Key::NODE_PORTS, Quantity::whole(charged.count() as i64));
        }
        cost
    }
}
