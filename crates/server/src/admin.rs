//! Probes and metrics, over plain HTTP.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http::{Method, Request, StatusCode};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

use crate::activity::{Activity, Watched};
use crate::limits::HEAD_BYTES;
use crate::response::{self, Response};
use crate::{Limits, Rejections, listener};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// What the admin port reports.
pub trait Admin: Send + Sync + 'static {
    /// Whether reviews should be sent here, and if not, why.
    fn ready(&self) -> Result<(), String>;

    /// The metrics in the OpenMetrics text format. It runs on a thread that may block.
    fn metrics(&self) -> String;
}

impl<A: Admin> Admin for Arc<A> {
    fn ready(&self) -> Result<(), String> {
        A::ready(self)
    }

    fn metrics(&self) -> String {
        A::metrics(self)
    }
}

/// Serves `/healthz`, `/readyz` and `/metrics` until `shutdown` is cancelled.
///
/// Cancel it after the webhook server has drained, so that probes are answered meanwhile.
pub async fn serve_admin(listener: TcpListener, admin: impl Admin, shutdown: CancellationToken) {
    let limits = Limits { connections: 64, drain_time: Duration::from_secs(1), ..Limits::default() };
    let admin = Arc::new(admin);
    let serve = |stream, activity| serve(stream, activity, Arc::clone(&admin));
    listener::run(listener, &limits, &Rejections::default(), &shutdown, serve).await;
}

/// Answers one request. Probes and scrapes are too rare to be worth a kept connection.
async fn serve(mut stream: TcpStream, activity: Arc<Activity>, admin: Arc<impl Admin>) {
    activity.established();
    let service = service_fn(|request| async {
        let _exchange = activity.begin();
        Ok::<_, Infallible>(answer(request, &admin).await)
    });
    let stream = Watched { stream: &mut stream, activity: &activity };
    let connection = http1::Builder::new()
        .header_read_timeout(None)
        .max_buf_size(HEAD_BYTES)
        .keep_alive(false)
        .serve_connection(TokioIo::new(stream), service);
    if let Err(error) = connection.await {
        tracing::debug!(%error, "an admin connection failed");
    }
}

async fn answer<B>(request: Request<B>, admin: &Arc<impl Admin>) -> Response {
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return response::only("GET, HEAD");
    }
    match request.uri().path() {
        "/healthz" => response::text(StatusCode::OK, "ok"),
        "/readyz" => match admin.ready() {
            Ok(()) => response::text(StatusCode::OK, "ok"),
            Err(why) => response::text(StatusCode::SERVICE_UNAVAILABLE, &why),
        },
        "/metrics" => {
            let admin = Arc::clone(admin);
            match tokio::task::spawn_blocking(move || admin.metrics()).await {
                Ok(metrics) => response::typed(StatusCode::OK, OPEN_METRICS, metrics),
                Err(_) => response::text(StatusCode::INTERNAL_SERVER_ERROR, "no metrics"),
            }
        }
        _ => {
            let message = "the paths are /healthz, /readyz and /metrics";
            response::text(StatusCode::NOT_FOUND, message)
        }
    }
}
