//! Ties children to the life of this process.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

/// A process group that is killed when this is dropped, or when this process ends in any way.
///
/// The group's leader is a shell that reads a pipe. Only this process holds the other end, so the
/// kernel closes it even after a SIGKILL.
#[derive(Debug)]
pub(crate) struct Tether {
    leader: Child,
}

impl Tether {
    /// Makes `command` start in a new tethered group, and keeps it off any HTTP proxy.
    pub(crate) fn attach(command: &mut Command) -> Result<Self> {
        // A group that is orphaned while a member is paused gets SIGHUP.
        let leader = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP; read -r _; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start /bin/sh")?;
        command.process_group(leader.id().try_into()?);
        for variable in ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"] {
            command.env_remove(variable);
        }
        Ok(Self { leader })
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        // `wait` closes the pipe first.
        let _ = self.leader.wait();
    }
}
