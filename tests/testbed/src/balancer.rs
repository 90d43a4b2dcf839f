//! A stand-in for the Service in front of stint's replicas.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use crate::certificates::Protocol;
use crate::port::Port;

/// A round-robin TCP proxy on loopback that skips backends which refuse a connection.
///
/// Like a Service it balances connections and not calls, and the API server reuses an idle
/// connection. So concurrent calls are spread, while one call after another stays on one backend.
#[derive(Debug)]
pub struct Balancer {
    backends: watch::Sender<Arc<[SocketAddr]>>,
    _task: AbortOnDropHandle<()>,
    port: Port,
}

impl Balancer {
    /// Starts to listen.
    pub async fn start(backends: impl IntoIterator<Item = SocketAddr>) -> Result<Self> {
        let port = Port::reserve()?;
        let listener = TcpListener::bind(port.address()).await?;
        let (backends, current) = watch::channel(backends.into_iter().collect());
        Ok(Self { backends, _task: AbortOnDropHandle::new(tokio::spawn(accept(listener, current))), port })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.port.address()
    }

    /// The URL to register as a webhook. It gets HTTP/1.1, since over HTTP/2 every call would share
    /// one connection, and so one backend.
    pub fn url(&self) -> String {
        Protocol::Http1.url(self.address())
    }

    /// Chooses where new connections go. As with a Service, open ones stay where they are.
    pub fn set_backends(&self, backends: impl IntoIterator<Item = SocketAddr>) {
        self.backends.send_replace(backends.into_iter().collect());
    }
}

async fn accept(listener: TcpListener, backends: watch::Receiver<Arc<[SocketAddr]>>) {
    let mut connections = JoinSet::new();
    for turn in 0.. {
        if let Ok((client, _)) = listener.accept().await {
            connections.spawn(forward(client, backends.borrow().clone(), turn));
        }
        while connections.try_join_next().is_some() {}
    }
}

async fn forward(mut client: TcpStream, backends: Arc<[SocketAddr]>, turn: usize) -> Result<()> {
    for offset in 0..backends.len() {
        let backend = backends[(turn + offset) % backends.len()];
        if let Ok(mut server) = TcpStream::connect(backend).await {
            client.set_nodelay(true)?;
            server.set_nodelay(true)?;
            copy_bidirectional(&mut client, &mut server).await?;
            break;
        }
    }
    Ok(())
}
