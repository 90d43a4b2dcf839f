//! The binary behind `make simulate`.

use std::process::Command;

/// Whether it succeeded, its output and its errors.
#[cfg(test)]
fn run(arguments: &str) -> (bool, String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_stint-simulation")).args(arguments.split(' ')).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.success(), out, errors)
}

#[test]
fn a_clean_sweep_counts_its_events() {
    let (succeeded, out, _) = run("--seeds 5 --seed 3");
    assert!(succeeded);
    assert!(out.contains(" 5 Quiet\n") && out.ends_with("Seeds 3..8 kept every promise.\n"), "{out}");
}

#[test]
fn a_failure_prints_a_command_that_replays_it() {
    let (succeeded, _, report) = run("--seeds 1000 --sabotage no-marks");
    assert!(!succeeded);
    let (_, arguments) = report.trim_end().split_once("cargo run -p stint-simulation -- ").unwrap();

    let (succeeded, trace, replayed) = run(arguments);
    assert!(!succeeded);
    assert_eq!(replayed, report);
    assert!(trace.contains(" Admitted #"));
}
