//! Loading the policy module.

use std::path::Path;

use anyhow::Context;
use stint_runtime::{Limits, Runtime};

/// Loads the module in `file`, or else the embedded one.
pub(crate) fn load(file: Option<&Path>) -> anyhow::Result<Runtime> {
    let Some(file) = file else {
        return Runtime::load(stint_module::POLICY, Limits::default())
            .context("cannot load the embedded policy");
    };
    let context = || format!("cannot load the policy {}", file.display());
    Runtime::load(&std::fs::read(file).with_context(context)?, Limits::default()).with_context(context)
}
