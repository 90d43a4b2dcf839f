//! A quota with 20 shares and a cap on each namespace, against a flat one.
//!
//! The set-ups are those of `creates`, `reviews` and `ledger`, with a share for each of the 20 namespaces.
//! Each has a floor and a cap on CPU and memory, and `perNamespace` has all four keys.

use anyhow::Result;
use stint_testbed::Certificates;

use super::ledger::writes_for_a_thousand;
use super::reviews::{self, NAMESPACES, Pods};
use crate::bench::Bench;
use crate::objects::{divided_quota, quota};
use crate::planes::Tenant;
use crate::report::{Figures, Row, Target};
use crate::stats::interleave;

pub(super) async fn run(bench: &Bench) -> Result<Figures> {
    let ((mut divided, stint), (flat, flat_stint)) = tokio::try_join!(
        Tenant::under_quota(bench, NAMESPACES, divided_quota),
        Tenant::under_stint(bench, NAMESPACES)
    )?;
    let writes = writes_for_a_thousand(bench, &mut divided, &stint).await?;
    let mut tenants = [divided, flat];
    // Both API servers then store as many pods.
    tenants[1].create_pods(tenants[0].pods, 1).await?;
    let turn = async |side: usize| tenants[side].create_pods(bench.size(640, 10), 8).await;
    let creates: [_; 2] = interleave(bench.size(9, 1), turn).await?;
    for tenant in &tenants {
        tenant.counted_by_stint().await?;
    }
    drop((stint, flat_stint, tenants));

    let certificates = Certificates::generate()?;
    let serve = |quota| reviews::serve(bench, &certificates, 1, quota);
    let servers = async || Ok([serve(divided_quota).await?, serve(quota).await?]);
    let reviews = reviews::compare(bench, Pods::New, servers, &certificates).await?.map(|side| side.rates);

    let row = |measure: &str, [divided, flat]: [Vec<f64>; 2]| {
        Row::of_rates(measure, &divided, &flat).target(Target::AtLeast(0.9))
    };
    Ok([
        row(
            "Pod creates a second at 8 clients with 20 shares and `perNamespace`, against a flat quota",
            creates,
        ),
        row("The same for reviews a second at the host, each pod new and stored too", reviews),
        Row::new("Ledger writes for 1,000 admissions far below its bounds", writes, "")
            .target(Target::AtMost(10.0)),
    ]
    .into())
}
