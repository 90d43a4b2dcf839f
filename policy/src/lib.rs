//! The admission policy: a chain of checks that compiles to WebAssembly.
