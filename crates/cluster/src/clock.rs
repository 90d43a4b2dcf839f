//! Real time, for the ledger.

use std::time::Duration;

use stint_ledger::Moment;
use tokio::time::Instant;

#[derive(Clone, Copy)]
pub(crate) struct Clock(Instant);

impl Clock {
    pub(crate) fn start() -> Self {
        Self(Instant::now())
    }

    pub(crate) fn now(self) -> Moment {
        self.0.elapsed()
    }

    pub(crate) async fn sleep_until(self, moment: Moment) {
        tokio::time::sleep(moment.saturating_sub(self.now())).await;
    }
}

pub(crate) fn unix_time() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// The wall clock as a Kubernetes `MicroTime`.
pub(crate) fn micro_time() -> String {
    format!("{:.6}", jiff::Timestamp::now())
}

/// Pauses that double, with jitter so that replicas do not retry in step.
#[derive(Clone, Copy)]
pub(crate) struct Backoff {
    next: Duration,
    longest: Duration,
}

impl Backoff {
    pub(crate) const fn up_to(longest: Duration) -> Self {
        Self { next: Duration::from_millis(100), longest }
    }

    pub(crate) fn next(&mut self) -> Duration {
        let pause = self.next.mul_f32(0.75 + f32::from(random() as u8) / 1024.0);
        self.next = self.longest.min(self.next * 2);
        pause
    }
}

pub(crate) fn random() -> u64 {
    use std::cell::RefCell;
    use std::hash::{BuildHasher, RandomState};

    thread_local! {
        // The standard hasher's keys come from the operating system.
        static RNG: RefCell<fastrand::Rng> = RefCell::new(fastrand::Rng::with_seed(RandomState::new().hash_one(0)));
    }
    RNG.with_borrow_mut(|rng| rng.u64(..))
}
