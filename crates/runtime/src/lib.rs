//! Runs the policy module in wasmtime, under a deadline and a memory cap.
