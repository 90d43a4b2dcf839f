//! The policy in a real browser. Run with `wasm-pack test --headless --chrome`.

#![cfg(all(target_arch = "wasm32", feature = "browser"))]

mod binding;
mod corpus;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
