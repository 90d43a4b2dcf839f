//! Compiles `policy/` for `wasm32-unknown-unknown`, and the result for the host's target.

#[path = "src/compiler/mod.rs"]
mod compiler;

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const TARGET: &str = "wasm32-unknown-unknown";

/// What the module is built from, relative to the workspace.
const SOURCES: [&str; 16] = [
    "Cargo.lock",
    "Cargo.toml",
    "policy/Cargo.toml",
    "policy/build.rs",
    "policy/module.toml",
    "policy/src",
    "crates/abi/src",
    "crates/index/src",
    "crates/json/src",
    "crates/k8s/src",
    "crates/kubewarden",
    "crates/queue/src",
    "crates/review/src",
    "crates/spec/src",
    "crates/types/src",
    "crates/workload/src",
];

fn main() -> ExitCode {
    let Err(error) = build() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn build() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let module = build_module(&out)?;
    let compiled = compiler::compile(&module, Some(&env::var("TARGET")?))?;
    if !compiled.restorable {
        return Err("the policy has state that the host cannot restore between requests".into());
    }
    std::fs::write(out.join("policy.wasm"), module)?;
    Ok(std::fs::write(out.join("policy.cwasm"), compiled.code)?)
}

fn build_module(out: &Path) -> Result<Vec<u8>, Box<dyn Error>> {
    let workspace = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", workspace.join(source).display());
    }

    let libraries =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if !Path::new(String::from_utf8(libraries.stdout)?.trim()).is_dir() {
        return Err(format!(
            "stint's policy is WebAssembly. Add the target with `rustup target add {TARGET}`"
        )
        .into());
    }

    // The outer build has locked its own folder. This one lies beside it, shared by all profiles.
    let folder = out.ancestors().nth(4).unwrap_or(out).join("policy");
    let mut cargo = Command::new(env::var("CARGO")?);
    // Cargo does no LTO for a package that is also built as an rlib, so this asks for the module alone.
    cargo.current_dir(&workspace).args([
        "rustc",
        "--crate-type",
        "cdylib",
        "--package",
        "stint-policy",
        "--profile",
        "wasm",
        "--target",
        TARGET,
    ]);
    cargo.args(["--config", "policy/module.toml"]);
    cargo.arg("--target-dir").arg(&folder).env("CARGO_BUILD_BUILD_DIR", &folder);
    // These are meant for the host's target, or for clippy.
    for name in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER"] {
        cargo.env_remove(name);
    }
    if !cargo.status()?.success() {
        return Err("the policy did not compile".into());
    }
    Ok(std::fs::read(folder.join(TARGET).join("wasm/stint_policy.wasm"))?)
}
