//! Reviews a second straight at the host, over HTTP/1.1.
//!
//! Kept-alive connections send a pod's review to `stint serve --state`, and all are admitted under a quota.
//! For each, the host has the module read it, locks the quota's book, gathers the facts and has the module
//! decide. With *the same pods again*, the books then show the pod already. With *each pod new*, the host
//! also spends from its grant and records a hold, then measures and stores the pod and settles the hold,
//! which on a cluster is the watch's work.

use std::time::Instant;

use anyhow::{Result, ensure};
use futures::TryStreamExt;
use futures::future::try_join_all;
use futures::stream::FuturesUnordered;
use serde_json::{Value, json};
use stint_testbed::{Certificates, Replica};

use crate::bench::Bench;
use crate::connection::Connection;
use crate::objects::{self, Pod};
use crate::process::{cpu_time, tls_args};
use crate::report::{Chart, Figures, Row, Side, Target, grouped};
use crate::stats::{interleave, median, ratio};
use crate::yes;

pub(super) const NAMESPACES: usize = 20;
const CONNECTIONS: usize = 16;

/// Which pods are reviewed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pods {
    /// Each is held, and then measured and stored, as the watch would on a cluster.
    New,
    /// Each is read and decided, and found to be in the books already.
    Repeated,
}

/// The pods, the number of tenants, a label for the chart, and a name for the table.
const LOADS: [(Pods, usize, &str, &str); 3] = [
    (Pods::Repeated, NAMESPACES, "many tenants", "the same pods again, each of another tenant"),
    (Pods::Repeated, 1, "one tenant", "the same pods again, all of one tenant"),
    (Pods::New, 1, "new pods", "each pod new and stored too, all of one tenant"),
];

pub(super) async fn run(bench: &Bench) -> Result<Figures> {
    let older = bench.older();
    let mut rows = Vec::new();
    let mut groups = Vec::new();
    for (pods, tenants, label, name) in LOADS {
        let certificates = Certificates::generate()?;
        let start = async |bench| serve(bench, &certificates, tenants, objects::quota).await;
        let servers = async || Ok([start(bench).await?, yes::start(&certificates, None).await?]);
        let [stint, yes] = compare(bench, pods, servers, &certificates).await?;
        let measure = format!("Reviews a second at the host, against the yes-only webhook: {name}");
        rows.push(row(measure, &stint, &yes));
        groups.push((label.into(), vec![(Side::Stint, stint.rate()), (Side::Yes, yes.rate())]));

        if let Some(older) = &older {
            let servers = async || Ok([start(bench).await?, start(older).await?]);
            let [stint, older] = compare(bench, pods, servers, &certificates).await?;
            let row = row("The same, against the older binary".into(), &stint, &older);
            rows.push(row.target(Target::AtLeast(1.0)));
        }
    }
    Ok(Figures { rows, chart: Some(Chart { title: "Reviews a second straight at the host".into(), groups }) })
}

fn row(measure: String, own: &Throughput, other: &Throughput) -> Row {
    let detail = format!(
        "{} against {}; {:.0} against {:.0} µs of CPU each",
        grouped(own.rate()),
        grouped(other.rate()),
        own.cpu_micros,
        other.cpu_micros
    );
    Row::new(measure, ratio(&own.rates, &other.rates), "×").detail(detail)
}

pub(super) struct Throughput {
    pub(super) rates: Vec<f64>,
    pub(super) cpu_micros: f64,
}

impl Throughput {
    fn rate(&self) -> f64 {
        median(self.rates.iter().copied())
    }
}

/// stint on a cluster in memory, in which each of the `tenants` has a `quota`.
pub(super) async fn serve(
    bench: &Bench,
    certificates: &Certificates,
    tenants: usize,
    quota: fn(&str) -> Value,
) -> Result<Replica> {
    let tenant = |index| format!("tenant-{}", index % tenants);
    let mut state: Vec<_> = (0..NAMESPACES).map(|index| objects::namespace(index, &tenant(index))).collect();
    state.extend((0..tenants).map(|index| quota(&tenant(index))));
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("state.json");
    std::fs::write(&path, json!({"apiVersion": "v1", "kind": "List", "items": state}).to_string())?;
    Replica::start(&bench.stint, [tls_args(certificates), vec!["--state".into(), path.into()]].concat()).await
}

/// The first of the two servers that `start` gives is stint. They are started several times, since one process is a few
/// percent faster than another of the same binary for as long as it lives.
pub(super) async fn compare(
    bench: &Bench,
    pods: Pods,
    start: impl AsyncFn() -> Result<[Replica; 2]>,
    certificates: &Certificates,
) -> Result<[Throughput; 2]> {
    let mut turns = [Vec::new(), Vec::new()];
    for _ in 0..bench.size(16, 1) {
        let [own, other] = take_turns(bench, pods, start().await?, certificates).await?;
        turns[0].extend(own);
        turns[1].extend(other);
    }
    Ok(turns.map(|turns| Throughput {
        rates: turns.iter().map(|turn| turn.rate).collect(),
        // A mean, since the kernel counts in ticks that are coarse for one turn.
        cpu_micros: turns.iter().map(|turn| turn.cpu_micros).sum::<f64>() / turns.len() as f64,
    }))
}

struct Turn {
    rate: f64,
    cpu_micros: f64,
}

async fn take_turns(
    bench: &Bench,
    pods: Pods,
    servers: [Replica; 2],
    certificates: &Certificates,
) -> Result<[Vec<Turn>; 2]> {
    // The machine's speed changes from second to second, so the turns are short and many.
    let each = bench.size(250, 10);
    let mut sent = [0; 2];
    let turns = interleave::<2, _>(bench.size(12, 1), async |side| {
        let opening = (0..CONNECTIONS).map(|_| Connection::open(&servers[side], certificates));
        let connections = try_join_all(opening).await?;
        let first = sent[side];
        let cpu = cpu_time(servers[side].pid())?;
        let began = Instant::now();
        let clients = connections.into_iter().enumerate().map(async |(nth, mut connection)| {
            let mut review = String::new();
            for step in 0..each {
                let serial = if pods == Pods::New { first + step * CONNECTIONS + nth } else { nth };
                review.clear();
                Pod { serial, namespace: serial % NAMESPACES }.review(&mut review);
                connection.admit(&review).await?;
            }
            anyhow::Ok(())
        });
        clients.collect::<FuturesUnordered<_>>().try_collect::<()>().await?;
        let reviews = each * CONNECTIONS;
        let rate = reviews as f64 / began.elapsed().as_secs_f64();
        sent[side] += reviews;
        Ok(Turn { rate, cpu_micros: (cpu_time(servers[side].pid())? - cpu) * 1e6 / reviews as f64 })
    })
    .await?;

    let expected = if pods == Pods::New { sent[0] } else { CONNECTIONS };
    let counted = servers[0].metrics().await?.sum("stint_quota_used", &[("key", "pods")]);
    ensure!(counted == Some(expected as f64), "the quota counts {counted:?} pods, not {expected}");
    Ok(turns)
}
