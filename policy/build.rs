//! Keeps the module's memory small, because the host restores all of it after every call. The
//! stack and the data leave the rest of two pages for the heap, which an ordinary call does not outgrow.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_wasm = std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32");
    if is_wasm && !cfg!(feature = "browser") {
        println!("cargo::rustc-link-arg-cdylib=-zstack-size=24576");
    }
}
