//! Commands that run to their end: kubectl, helm and stint's own.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::tether::Tether;
use crate::wait::PATIENCE;

/// A command to run once. It is killed if it takes longer than [`PATIENCE`].
#[derive(Debug)]
#[must_use = "nothing runs until `stdout` or `output` is awaited"]
pub struct Run {
    command: Command,
    input: String,
}

/// What a command printed, and how it ended.
#[derive(Debug)]
pub struct Output {
    /// The exit status.
    pub status: ExitStatus,
    /// Standard output.
    pub stdout: String,
    /// Standard error, where kubectl prints warnings.
    pub stderr: String,
}

impl Run {
    /// Prepares to run `program`.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self { command: Command::new(program), input: String::new() }
    }

    /// Adds an argument.
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// Sets an environment variable.
    pub fn env(mut self, key: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(key, value);
        self
    }

    /// Sets the working directory.
    pub fn folder(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    /// Sets standard input, which is otherwise empty.
    pub fn stdin(mut self, input: impl Into<String>) -> Self {
        self.input = input.into();
        self
    }

    /// Runs the command and returns its standard output. A failure quotes its standard error.
    pub async fn stdout(self) -> Result<String> {
        let line = self.line();
        let Output { status, stdout, stderr } = self.output().await?;
        ensure!(status.success(), "`{line}` ended with {status}\n{stdout}{stderr}");
        Ok(stdout)
    }

    /// Runs the command, whatever its exit status.
    pub async fn output(mut self) -> Result<Output> {
        let line = self.line();
        let _tether = Tether::attach(self.command.as_std_mut())?;
        let mut child = self
            .command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run `{line}`"))?;
        let mut stdin = child.stdin.take().context("no pipe to the child")?;
        let feed = async move {
            // A command may end without reading its input; its status says what happened.
            let _ = stdin.write_all(self.input.as_bytes()).await;
        };
        let finish = async { tokio::join!(feed, child.wait_with_output()).1 };
        let output = tokio::time::timeout(PATIENCE, finish)
            .await
            .with_context(|| format!("`{line}` did not finish"))??;
        Ok(Output {
            status: output.status,
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        })
    }

    fn line(&self) -> String {
        let command = self.command.as_std();
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        let words: Vec<_> = words.map(OsStr::to_string_lossy).collect();
        words.join(" ")
    }
}
