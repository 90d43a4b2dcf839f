//! The module with its own JSON reader, beside the same module with serde_json in its place.
//!
//! serde_json is at its best here: it is optimised for speed, and does not track the field at fault.
//!
//! The two take 1,001 turns of 200 calls each, timed by the thread's CPU clock. A call includes its messages
//! and the restoring of memory.

use std::hint::black_box;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use stint_abi::{Phase, Policy, Record, Request};
use stint_testbed::repository;
use stint_types::Resource;
use stint_wasm::{CallLimits, Runtime};

use crate::bench::Bench;
use crate::objects::{REVIEW, RUNNING_POD};
use crate::report::{Figures, Row, grouped};
use crate::stats::{interleave, median, ratio};

const TARGET: &str = "wasm32-unknown-unknown";
const WITH_SERDE_JSON: &[&str] =
    &["--features=stint-json/baseline", "--config=profile.wasm.package.serde_json.opt-level=3"];

pub(super) async fn run(bench: &Bench) -> Result<Figures> {
    compare(bench, &build(&[])?, &build(WITH_SERDE_JSON)?).await
}

fn build(flags: &[&str]) -> Result<Vec<u8>> {
    let folder = repository().join("target/bench-json");
    let status = Command::new("cargo")
        .current_dir(repository())
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .args(["rustc", "--locked", "--package=stint-policy", "--crate-type=cdylib"])
        .args(["--profile=wasm", "--config=policy/module.toml", "--target", TARGET])
        .arg("--target-dir")
        .arg(&folder)
        .args(flags)
        .status()
        .context("cannot run cargo")?;
    ensure!(status.success(), "the policy did not compile with {flags:?}");
    Ok(std::fs::read(folder.join(TARGET).join("wasm/stint_policy.wasm"))?)
}

async fn compare(bench: &Bench, own_module: &[u8], serde_module: &[u8]) -> Result<Figures> {
    let own = Runtime::load(own_module, CallLimits::default())?;
    let serde = Runtime::load(serde_module, CallLimits::default())?;
    ensure!(assess(&own)? == assess(&serde)?, "the two readers disagree about the review");
    ensure!(measure(&own)? == measure(&serde)?, "the two readers disagree about the pod");

    let sides = [&own, &serde];
    let rounds = bench.size(1001, 1);
    let calls = bench.size(200, 10);
    let assessed = interleave(rounds, async |side| cpu_micros_each(calls, || assess(sides[side]))).await?;
    let measured = interleave(rounds, async |side| cpu_micros_each(calls, || measure(sides[side]))).await?;
    ensure!(own.instances_made() == 1 && serde.instances_made() == 1, "a call grew a module's memory");

    let kilobytes = |module: &[u8]| module.len() as f64 / 1000.0;
    Ok([
        slowdown("CPU to read a pod's review with serde_json, against the module's own reader", assessed),
        slowdown("The same for measuring a running pod", measured),
        Row::new("The module's size with serde_json", kilobytes(serde_module), " kB")
            .detail(format!("{} kB with its own reader", grouped(kilobytes(own_module)))),
    ]
    .into())
}

fn slowdown(what: &str, [own, serde]: [Vec<f64>; 2]) -> Row {
    Row::new(what, ratio(&serde, &own), "×").detail(format!(
        "{:.1} against {:.1} µs",
        median(serde),
        median(own)
    ))
}

/// The mean CPU time of one of `calls` calls, in microseconds.
fn cpu_micros_each<T>(calls: usize, call: impl Fn() -> Result<T>) -> Result<f64> {
    let before = thread_cpu_micros()?;
    for _ in 0..calls {
        black_box(call()?);
    }
    Ok((thread_cpu_micros()? - before) / calls as f64)
}

/// The CPU time that this thread has used. That in `/proc` is too coarse for turns this short.
#[allow(unsafe_code, reason = "the standard library has no such clock")]
fn thread_cpu_micros() -> Result<f64> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only to `time`.
    let status = unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    ensure!(status == 0, "cannot read the thread's CPU time: {}", std::io::Error::last_os_error());
    Ok(time.tv_sec as f64 * 1e6 + time.tv_nsec as f64 / 1e3)
}

fn assess(module: &Runtime) -> Result<Request> {
    Ok(module.assess(Phase::Validate, REVIEW.as_bytes())?)
}

fn measure(module: &Runtime) -> Result<Record> {
    Ok(module.measure(&Resource::PODS, RUNNING_POD.as_bytes(), &Default::default())?)
}
