//! The webhook that only says yes: stint's own server, with nothing behind it.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use stint_server::{
    Admin, Answer, Certificate, CertificateFiles, Failure, Limits, Outcome, Phase, Reviewer, Server,
};
use stint_testbed::{Certificates, Replica};
use tokio_util::sync::CancellationToken;

use crate::process::tls_args;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(long)]
    listen: SocketAddr,
    #[arg(long)]
    admin_listen: SocketAddr,
    #[arg(long)]
    tls_cert: PathBuf,
    #[arg(long)]
    tls_key: PathBuf,
}

/// Starts it as a process of its own, as stint is.
pub(crate) async fn start(certificates: &Certificates) -> Result<Replica> {
    Replica::start(std::env::current_exe()?, tls_args(certificates)).await
}

/// How many reviews it has answered.
pub(crate) async fn reviews(yes: &Replica) -> Result<usize> {
    Ok(yes.metrics().await?.sum("reviews_total", &[]).context("it counts no reviews")? as usize)
}

pub(crate) async fn serve(args: Args) -> Result<()> {
    let (certificate, yes) = (Certificate::default(), Arc::new(Yes::default()));
    CertificateFiles::load(args.tls_cert, args.tls_key, &certificate)?;
    let server = Server::new(yes.clone(), &certificate, None, Limits::default())?;
    let (listener, admin) = (stint_server::bind(args.listen)?, stint_server::bind(args.admin_listen)?);
    tokio::spawn(stint_server::serve_admin(admin, yes, CancellationToken::new()));
    Ok(tokio::spawn(server.serve(listener, CancellationToken::new())).await?)
}

#[derive(Default)]
struct Yes {
    reviews: AtomicU64,
}

impl Reviewer for Yes {
    /// Parses no JSON: the first uid in a review is the request's.
    async fn review(&self, _: Phase, body: &[u8], _: Duration) -> Result<Answer, Failure> {
        let uid = body.split(|&byte| byte == b'"').skip_while(|word| word != b"uid").nth(2);
        let uid = String::from_utf8_lossy(uid.ok_or_else(|| Failure::Malformed("it has no uid".into()))?);
        self.reviews.fetch_add(1, Ordering::Relaxed);
        Ok(Answer { uid: uid.into(), outcome: Outcome::Allowed { patch: None }, warnings: Vec::new() })
    }
}

impl Admin for Yes {
    fn ready(&self) -> Result<(), String> {
        Ok(())
    }

    fn metrics(&self) -> String {
        format!("reviews_total {}\n", self.reviews.load(Ordering::Relaxed))
    }
}
