//! Loading the policy module.

use std::path::Path;

use anyhow::Context;
use stint_runtime::{Limits, Runtime};

/// Loads the module in `file`, or else the embedded one.
pub(crate) fn load(file: Option<&Path>) -> anyhow::Result<Runtime> {
    let loaded = match file {
        None => {
            Runtime::load(stint_module::POLICY, Limits::default()).context("cannot load the embedded policy")
        }
        Some(file) => {
            let context = || format!("cannot load the policy {}", file.display());
            Runtime::load(&std::fs::read(file).with_context(context)?, Limits::default())
                .with_context(context)
        }
    };
    release_freed_memory();
    loaded
}

/// glibc keeps what the compiler's threads have freed for those threads, which never run again.
#[allow(unsafe_code, reason = "a foreign function")]
fn release_freed_memory() {
    // SAFETY: it has no preconditions.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
