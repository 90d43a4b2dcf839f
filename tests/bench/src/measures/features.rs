//! The host's CPU for a review with every feature on, against a quota that has only shares and caps.
//!
//! The load is the first of `reviews`, with the quota of `shares`. One side has `Queue`, weights and lending
//! on too.

use anyhow::Result;
use stint_testbed::Certificates;

use super::reviews::{NAMESPACES, Pods, compare, serve};
use crate::bench::Bench;
use crate::objects::{divided_quota, featured_quota};
use crate::report::{Figures, Row, Target};

pub(super) async fn run(bench: &Bench) -> Result<Figures> {
    let older = bench.older();
    let (other, name, target) = match &older {
        Some(older) => (older, "the older binary", Some(Target::AtMost(0.75))),
        None => (bench, "the same binary", None),
    };
    let certificates = Certificates::generate()?;
    let servers = async || {
        Ok([
            serve(bench, &certificates, NAMESPACES, featured_quota).await?,
            serve(other, &certificates, NAMESPACES, divided_quota).await?,
        ])
    };
    let [own, other] = compare(bench, Pods::Repeated, servers, &certificates).await?.map(|it| it.cpu_micros);
    let measure = format!(
        "The host's CPU for a review with every feature on, against {name} with only shares and caps"
    );
    Ok([Row::new(measure, own / other, "×").target(target).detail(format!("{own:.0} against {other:.0} µs"))]
        .into())
}
