//! Finding the cluster.

use std::path::Path;

use anyhow::Context;
use kube::Config;
use kube::config::{KubeConfigOptions, Kubeconfig};

/// The cluster in `file`, or else the one that kubectl would use, or else the one that this pod is in.
pub(crate) async fn load(file: Option<&Path>) -> anyhow::Result<Config> {
    let Some(file) = file else {
        return Config::infer().await.context("cannot find a cluster; pass --kubeconfig or set KUBECONFIG");
    };
    let context = || format!("cannot use the kubeconfig {}", file.display());
    let kubeconfig = Kubeconfig::read_from(file).with_context(context)?;
    Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await.with_context(context)
}

/// Checks the name of a namespace on the command line.
pub(crate) fn namespace(name: &str) -> Result<String, &'static str> {
    let allowed = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    let valid = allowed && (1..=63).contains(&name.len()) && !name.starts_with('-') && !name.ends_with('-');
    valid
        .then(|| name.into())
        .ok_or("a namespace's name is at most 63 lower-case letters, digits and inner dashes")
}
