//! Makes warnings fit to send.
//!
//! The API server silently drops a warning that holds a control character, and those past its
//! limit on their total length.

use std::collections::HashSet;

const TOTAL_CHARS: usize = 4096;
const CHARS_WHEN_CROWDED: usize = 256;
const SUMMARY_CHARS: usize = 48;

/// The distinct warnings, each on one line. If they are too long together, each is shortened
/// and the last says how many were left out.
pub(crate) fn sanitise(mut warnings: Vec<String>) -> Vec<String> {
    if warnings.is_empty() {
        return warnings;
    }
    let mut seen = HashSet::new();
    warnings.retain_mut(|warning| {
        *warning = warning.replace(char::is_control, " ").trim().to_owned();
        !warning.is_empty() && seen.insert(warning.clone())
    });
    if warnings.iter().map(|w| w.chars().count()).sum::<usize>() <= TOTAL_CHARS {
        return warnings;
    }

    let count = warnings.len();
    let mut total = SUMMARY_CHARS;
    let fits = |warning: &String| {
        total += warning.chars().count();
        total <= TOTAL_CHARS
    };
    let mut kept: Vec<_> = warnings.into_iter().map(shorten).take_while(fits).collect();
    if kept.len() < count {
        kept.push(format!("warnings left out: {}", count - kept.len()));
    }
    kept
}

fn shorten(warning: String) -> String {
    if warning.chars().count() <= CHARS_WHEN_CROWDED {
        return warning;
    }
    let start = warning.chars().take(CHARS_WHEN_CROWDED - 3);
    start.chain("...".chars()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn keeps_a_long_warning_that_fits() {
        let warnings = vec!["é".repeat(TOTAL_CHARS)];
        assert_eq!(sanitise(warnings.clone()), warnings);
    }

    #[test]
    fn says_how_many_were_left_out() {
        let kept = sanitise((0..20).map(|n| format!("{n:é<300}")).collect());
        assert_eq!(kept.len(), 16);
        assert_eq!(kept[0], format!("0{}...", "é".repeat(252)));
        assert_eq!(kept[15], "warnings left out: 5");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_api_server_drops_none(warnings in prop::collection::vec("[aé \n\t\u{0}\u{85}]{0,400}", 0..40)) {
            let any_text = warnings.iter().any(|w| w.contains(['a', 'é']));
            let kept = sanitise(warnings);
            prop_assert_eq!(!kept.is_empty(), any_text);
            prop_assert!(kept.concat().chars().count() <= TOTAL_CHARS);
            prop_assert!(!kept.concat().contains(char::is_control));
        }
    }
}
