//! The policy, compiled to WebAssembly when this crate is built.

/// The module.
pub const POLICY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/policy.wasm"));
