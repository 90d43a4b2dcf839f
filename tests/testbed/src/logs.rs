//! Log files that are shown when a test fails.

use std::fs::{self, File};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use tempfile::NamedTempFile;

const TAIL_LINES: usize = 20;

static QUIET: AtomicBool = AtomicBool::new(false);

/// Stops the printing of logs on drop, except in a panic. For programs that are not tests, whose
/// output no harness captures.
pub fn quiet() {
    QUIET.store(true, Ordering::Relaxed);
}

/// The output of one program, over all its restarts.
#[derive(Debug)]
pub(crate) struct Log {
    name: String,
    file: NamedTempFile,
}

impl Log {
    pub(crate) fn new(name: &str) -> Result<Self> {
        let file = tempfile::Builder::new()
            .prefix("stint-testbed-")
            .suffix(&format!("-{name}.log"))
            .append(true)
            .tempfile()?;
        let name = name.to_owned();
        Ok(Self { name, file })
    }

    pub(crate) fn path(&self) -> &Path {
        self.file.path()
    }

    pub(crate) fn writer(&self) -> Result<File> {
        Ok(self.file.as_file().try_clone()?)
    }

    pub(crate) fn text(&self) -> String {
        match fs::read(self.path()) {
            Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            Err(error) => format!("cannot read {}: {error}", self.path().display()),
        }
    }

    pub(crate) fn tail(&self) -> String {
        let text = self.text();
        let lines: Vec<_> = text.lines().collect();
        let tail = lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n");
        format!("--- the end of {}'s log ---\n{tail}", self.name)
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        let panicking = std::thread::panicking();
        if panicking || !QUIET.load(Ordering::Relaxed) {
            eprintln!("{}", self.tail());
        }
        if panicking || std::env::var_os("STINT_KEEP_LOGS").is_some() {
            self.file.disable_cleanup(true);
            eprintln!("{}'s log is kept in {}", self.name, self.path().display());
        }
    }
}
