//! How long a request may take, from its `?timeout=`.

use std::pin::Pin;
use std::time::Duration;

use tokio::task::coop::unconstrained;
use tokio::time::{Instant, sleep_until};

const DEFAULT: Duration = Duration::from_secs(10);
const LONGEST: Duration = Duration::from_secs(30);

/// The API server rounds the time it has left up to whole seconds, so up to a second of the
/// timeout may not exist. The rest is for the answer's way back.
const MARGIN: Duration = Duration::from_millis(1100);

/// Lets the reviewer give its own reason for running out of time before the server gives one.
const HEAD_START: Duration = Duration::from_millis(100);

const SECOND: u128 = 1_000_000_000;

/// Nanoseconds in each unit. `ms` comes before `m`, since the first match wins.
const UNITS: [(&str, u128); 9] = [
    ("ms", 1_000_000),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("h", 3600 * SECOND),
    ("ns", 1),
    ("us", 1000),
    ("\u{b5}s", 1000),
    ("\u{3bc}s", 1000),
    ("%C2%B5s", 1000),
];

/// The time within which to answer a request with this query, or `None` if its timeout is not a
/// duration. As in the API server, a timeout of zero stands for the default.
pub(crate) fn time_to_answer(query: Option<&str>) -> Option<Duration> {
    let mut pairs = query.unwrap_or_default().split('&');
    let timeout = match pairs.find_map(|pair| pair.strip_prefix("timeout=")) {
        None | Some("" | "0") => DEFAULT,
        Some(text) => match parse_duration(text)? {
            Duration::ZERO => DEFAULT,
            timeout => timeout.min(LONGEST),
        },
    };
    Some(timeout.saturating_sub(MARGIN).max(timeout / 2))
}

/// The reviewer's part of the time that is `left`.
pub(crate) fn budget(left: Duration) -> Duration {
    left - HEAD_START.min(left / 10)
}

/// Runs `future`, but not past `deadline`. Unlike `tokio::time::timeout_at`, it makes a timer only if it has to wait.
///
/// `future` is pinned by the caller, since a review's is too large to move.
pub(crate) async fn until<T>(deadline: Instant, future: Pin<&mut impl Future<Output = T>>) -> Option<T> {
    tokio::select! {
        biased;
        value = future => Some(value),
        // Unconstrained, or a future that used up the task's budget in each poll would never run out of time.
        () = unconstrained(async { sleep_until(deadline).await }) => None,
    }
}

/// Parses an unsigned duration in Go's syntax, such as `1m30s` or `.5s`. Saturates.
fn parse_duration(mut text: &str) -> Option<Duration> {
    let mut nanos = 0u128;
    loop {
        let (whole, rest) = split_digits(text);
        let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let (unit, rest) = UNITS.iter().find_map(|&(name, unit)| Some((unit, rest.strip_prefix(name)?)))?;
        let whole = digits(whole).fold(0u128, |n, d| n.saturating_mul(10).saturating_add(d));
        let fraction = digits(fraction).rfold(0, |n, d| (n + d * unit) / 10);
        nanos = nanos.saturating_add(whole.saturating_mul(unit)).saturating_add(fraction);
        if rest.is_empty() {
            return Some(Duration::from_nanos(nanos.try_into().unwrap_or(u64::MAX)));
        }
        text = rest;
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

fn digits(text: &str) -> impl DoubleEndedIterator<Item = u128> {
    text.bytes().map(|digit| u128::from(digit - b'0'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn leaves_room_for_the_rounding() {
        for (query, millis) in [
            (None, 8900),
            (Some("timeout=10s"), 8900),
            (Some("timeout=0s"), 8900),
            (Some("xtimeout=1s"), 8900),
            (Some("a=b&timeout=3s&c"), 1900),
            (Some("timeout=1s"), 500),
            (Some("timeout=.5s"), 250),
            (Some("timeout=1m0s"), 28_900),
            (Some("timeout=999999999999999999999999999999999999999999h"), 28_900),
        ] {
            let expected = Some(Duration::from_millis(millis));
            assert_eq!(time_to_answer(query), expected, "{query:?}");
        }
    }

    #[test]
    fn refuses_what_is_not_a_duration() {
        for text in ["", "10", "s", ".s", "-1s", "1d", "1s2", "1 s", "1..2s", "1e3s"] {
            assert_eq!(parse_duration(text), None, "{text:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn adds_up_its_parts(h in 0..99u64, m in 0..99u64, s in 0..99u64, ns in 0..1_000_000_000u32) {
            let expected = Duration::new(h * 3600 + m * 60 + s, ns);
            prop_assert_eq!(parse_duration(&format!("{h}h{m}m{s}.{ns:09}s")), Some(expected));
        }

        #[test]
        fn agrees_with_the_standard_notation(nanos: u64, shift in 0..64u32) {
            let duration = Duration::from_nanos(nanos >> shift);
            prop_assert_eq!(parse_duration(&format!("{duration:?}")), Some(duration));
        }

        #[test]
        fn no_query_gets_more_than_the_longest(text in "([0-9]{0,50}\\.?[0-9]{0,50}(h|m|s|ms|\\PC)){0,3}") {
            if let Some(time) = time_to_answer(Some(&format!("timeout={text}"))) {
                prop_assert!(budget(time) <= time && time < LONGEST);
            }
        }
    }
}
