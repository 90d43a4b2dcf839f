//! One quota, and pools of ports, UIDs and addresses, across a tenant's namespaces.
fn main() {}
