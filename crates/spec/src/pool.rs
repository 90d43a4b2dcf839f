//! A checked pool of any of the three kinds.

use serde::{Deserialize, Serialize};
use stint_abi::{Enforcement, Memo, Selector, Stock, Violation, pool_kind};
use stint_types::{
    Family, Pairs, Ranges, Space, Span, Text, ValueError, parse_addresses, parse_cidr, parse_ports,
    parse_uid_range,
};

use crate::resources::{AddressPoolSpec, LabelSelector, PortPoolSpec, Ports, UidPoolSpec};
use crate::{GROUP_RANGES, LoadBalancer, Membership, UID_RANGE, selector};

/// Values that belong to a tenant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pool {
    /// The object's name.
    pub name: Text,
    /// What the values are.
    pub space: Space,
    /// The tenant.
    pub selector: Selector,
    /// What happens to a write that breaks the pool's rules.
    pub enforcement: Enforcement,
    /// Who may bring namespaces in and out.
    pub membership: Membership,
    /// The values that are handed out.
    pub values: Ranges,
    /// How many are handed out at a time.
    pub block: u128,
    /// Ports that the tenant owns on every node. They have no holder.
    pub host_ports: Ranges,
    /// User and group IDs that pods may have beside their namespace's block.
    pub extra_ids: Vec<u32>,
    /// Whether a pod without an `fsGroup` is given one.
    pub fills_fs_group: bool,
    /// Whose annotation a Service's two addresses are written to.
    pub load_balancer: LoadBalancer,
}

impl Pool {
    /// What a host must keep the holders of.
    pub fn stock(&self) -> Stock {
        let mut lots = Vec::new();
        let mut annotations = Vec::new();
        match self.space {
            Space::Ports => {}
            Space::Uids => annotations = vec![UID_RANGE.into(), GROUP_RANGES.into()],
            // A Service may need an address of each family.
            Space::Addresses => {
                for family in [Family::V4, Family::V6] {
                    lots.push((format!("{}/{family}", self.name).into(), family.of(&self.values)));
                }
            }
        }
        Stock {
            name: self.name.clone(),
            space: self.space,
            enforcement: self.enforcement,
            selector: self.selector.clone(),
            values: self.values.clone(),
            block: self.block,
            lots,
            unheld: self.host_ports.clone(),
            annotations,
            memo: Memo::of(self),
        }
    }

    /// The field that lists the values.
    pub fn field(&self) -> &'static str {
        match self.space {
            Space::Ports => "spec.nodePorts",
            Space::Uids => "spec.range",
            Space::Addresses => "spec.cidrs",
        }
    }

    /// How many ports, blocks or addresses there are.
    pub fn size(&self) -> u128 {
        self.values.count() / self.block.max(1)
    }

    /// The kind and the name, for messages.
    pub fn title(&self) -> String {
        format!("{} {}", pool_kind(self.space), self.name)
    }

    /// A pool that anyone may join, with no values and no options.
    fn plain(name: Text, space: Space, selector: Selector, enforcement: Enforcement) -> Self {
        Self {
            name,
            space,
            selector,
            enforcement,
            membership: Default::default(),
            values: Default::default(),
            block: 1,
            host_ports: Default::default(),
            extra_ids: Default::default(),
            fills_fs_group: false,
            load_balancer: Default::default(),
        }
    }

    fn empty(
        name: &str,
        space: Space,
        selector: Option<LabelSelector>,
        enforcement: Enforcement,
        membership: Membership,
        faults: &mut Vec<Violation>,
    ) -> Self {
        let selector = selector::check("spec.namespaceSelector", selector, Pairs::default(), faults);
        Self { membership, ..Self::plain(name.into(), space, selector, enforcement) }
    }

    pub(crate) fn of_ports(name: &str, spec: PortPoolSpec, faults: &mut Vec<Violation>) -> Self {
        let pool = Self::empty(
            name,
            Space::Ports,
            spec.namespace_selector,
            spec.enforcement,
            spec.membership,
            faults,
        );
        let mut ports = |field, list: &[Ports]| {
            let parsed = list.iter().map(|ports| parse_ports(&ports.0).map(|span| (span, span)));
            disjoint(field, parsed, faults)
        };
        Self {
            values: ports("spec.nodePorts", &spec.node_ports),
            host_ports: ports("spec.hostPorts", &spec.host_ports),
            ..pool
        }
    }

    pub(crate) fn of_uids(name: &str, spec: UidPoolSpec, faults: &mut Vec<Violation>) -> Self {
        let mut pool = Self::empty(
            name,
            Space::Uids,
            spec.namespace_selector,
            spec.enforcement,
            spec.membership,
            faults,
        );
        match parse_uid_range(&spec.range) {
            Ok((ids, block)) => (pool.values, pool.block) = (Ranges::from_iter([ids]), block),
            Err(error) => faults.push(Violation::new(pool.field(), error)),
        }
        for (index, &id) in spec.extra_ids.iter().enumerate() {
            if pool.values.contains(Span::point(id)) {
                faults.push(Violation::new(
                    format!("spec.extraIDs[{index}]"),
                    "lies in spec.range, and so may be a namespace's own",
                ));
            }
        }
        Self { extra_ids: spec.extra_ids, fills_fs_group: spec.fill_fs_group, ..pool }
    }

    pub(crate) fn of_addresses(name: &str, spec: AddressPoolSpec, faults: &mut Vec<Violation>) -> Self {
        let mut pool = Self::empty(
            name,
            Space::Addresses,
            spec.namespace_selector,
            spec.enforcement,
            spec.membership,
            faults,
        );
        pool.load_balancer = spec.load_balancer.unwrap_or_default();
        if spec.cidrs.is_empty() {
            faults.push(Violation::new(pool.field(), "needs at least one CIDR"));
        }
        pool.values = disjoint(pool.field(), spec.cidrs.iter().map(|cidr| parse_cidr(cidr)), faults);
        for (index, excluded) in spec.exclude.iter().enumerate() {
            match parse_addresses(excluded) {
                Ok(span) => pool.values.remove(span),
                Err(error) => faults.push(Violation::new(format!("spec.exclude[{index}]"), error)),
            }
        }
        pool
    }
}

/// Joins the usable parts of the entries of a list, each given as (all of it, its usable part).
fn disjoint(
    field: &str,
    entries: impl Iterator<Item = Result<(Span, Span), ValueError>>,
    faults: &mut Vec<Violation>,
) -> Ranges {
    let mut covered = Ranges::default();
    let mut usable = Ranges::default();
    for (index, entry) in entries.enumerate() {
        match entry {
            Ok((all, part)) if !covered.overlaps(all) => {
                covered.insert(all);
                usable.insert(part);
            }
            Ok(_) => faults.push(Violation::new(format!("{field}[{index}]"), "overlaps an earlier entry")),
            Err(error) => faults.push(Violation::new(format!("{field}[{index}]"), error)),
        }
    }
    usable
}
