//! Waiting for a condition.

use std::time::Duration;

use anyhow::{Result, anyhow};
use tokio::time::{Instant, sleep, timeout_at};

/// How long to wait for something that must happen, on a machine that is busy with other tests.
pub const PATIENCE: Duration = Duration::from_secs(180);

const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// Repeats `check` until it succeeds. After `timeout`, fails with the last failure.
///
/// ```
/// # use std::time::Duration;
/// # #[tokio::main] async fn main() -> anyhow::Result<()> {
/// let mut tries = 0;
/// stint_testbed::eventually(Duration::from_secs(60), async || {
///     tries += 1;
///     anyhow::ensure!(tries == 3, "only {tries} tries");
///     Ok(())
/// })
/// .await
/// # }
/// ```
pub async fn eventually<T>(timeout: Duration, mut check: impl AsyncFnMut() -> Result<T>) -> Result<T> {
    let mut attempts = Attempts::within(timeout);
    loop {
        if let Some(value) = attempts.judge(check()).await? {
            return Ok(value);
        }
    }
}

/// The loop behind [`eventually`], for callers that also have a reason to give up early.
pub(crate) struct Attempts {
    timeout: Duration,
    deadline: Instant,
    pause: Duration,
    last_failure: Option<anyhow::Error>,
}

impl Attempts {
    pub(crate) fn within(timeout: Duration) -> Self {
        Self { timeout, deadline: Instant::now() + timeout, pause: FIRST_PAUSE, last_failure: None }
    }

    /// Runs one attempt. `None` means that it failed and that it is time for the next.
    pub(crate) async fn judge<T>(&mut self, attempt: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        match timeout_at(self.deadline, attempt).await {
            Ok(Ok(value)) => return Ok(Some(value)),
            Ok(Err(failure)) => self.last_failure = Some(failure),
            Err(_) => {}
        }
        if Instant::now() >= self.deadline {
            let failure = self.last_failure.take();
            let failure = failure.unwrap_or_else(|| anyhow!("the check never finished"));
            return Err(failure.context(format!("still failing after {:?}", self.timeout)));
        }
        sleep(self.pause).await;
        self.pause = LONGEST_PAUSE.min(self.pause * 2);
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BRIEFLY: Duration = Duration::from_millis(50);

    #[tokio::test]
    async fn a_timeout_reports_the_last_failure() {
        let mut tries = 0;
        let result = eventually::<()>(BRIEFLY, async || {
            tries += 1;
            Err(anyhow!("try {tries}"))
        })
        .await;
        let error = format!("{:#}", result.unwrap_err());
        assert_eq!(error, format!("still failing after 50ms: try {tries}"));
    }

    #[tokio::test]
    async fn a_check_that_hangs_times_out() {
        let result = eventually::<()>(BRIEFLY, std::future::pending).await;
        let error = format!("{:#}", result.unwrap_err());
        assert_eq!(error, "still failing after 50ms: the check never finished");
    }
}
