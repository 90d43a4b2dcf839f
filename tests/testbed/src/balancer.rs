//! A stand-in for the Service in front of stint's replicas.

use std::net::SocketAddr;
use std::sync::{Arc, Weak};

use anyhow::{Result, ensure};
use tokio::io::{AsyncWriteExt, copy, copy_bidirectional, sink};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::caller::connect_tcp;
use crate::certificates::Protocol;
use crate::port::Port;
use crate::wait::{PATIENCE, eventually};

/// Each connection keeps its entry alive for as long as it is open.
type Open = watch::Sender<Vec<Weak<Connection>>>;

#[derive(Debug)]
struct Connection {
    backend: SocketAddr,
    hang_up: CancellationToken,
}

/// A round-robin TCP proxy on loopback that skips backends which refuse a connection. A backend sees
/// the client's own address.
///
/// Like a Service it balances connections and not calls, and the API server reuses an idle
/// connection. So concurrent calls are spread, while one call after another stays on one backend.
#[derive(Debug)]
pub struct Balancer {
    backends: watch::Sender<Arc<[SocketAddr]>>,
    open: Open,
    _task: AbortOnDropHandle<()>,
    port: Port,
}

impl Balancer {
    /// Starts to listen.
    pub async fn start(backends: impl IntoIterator<Item = SocketAddr>) -> Result<Self> {
        let port = Port::reserve()?;
        let listener = TcpListener::bind(port.address()).await?;
        let (backends, current) = watch::channel(backends.into_iter().collect());
        let open = watch::Sender::default();
        let task = tokio::spawn(accept(listener, current, open.clone()));
        Ok(Self { backends, open, _task: AbortOnDropHandle::new(task), port })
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

    /// Waits until no connection leads to `backend`, as when its clients have noticed that it is dead.
    pub async fn drained(&self, backend: SocketAddr) -> Result<()> {
        eventually(PATIENCE, async || {
            let open = self
                .open
                .borrow()
                .iter()
                .filter_map(Weak::upgrade)
                .filter(|it| it.backend == backend)
                .count();
            ensure!(open == 0, "{open} connections to {backend} are open");
            Ok(())
        })
        .await
    }

    /// Ends every connection, and waits until its client has noticed. Later calls then need new ones.
    pub async fn hang_up(&self) -> Result<()> {
        let connections = self.open.borrow().clone();
        for connection in connections.iter().filter_map(Weak::upgrade) {
            connection.hang_up.cancel();
        }
        eventually(PATIENCE, async || {
            let open = connections.iter().filter_map(Weak::upgrade).count();
            ensure!(open == 0, "{open} clients have not closed their connections");
            Ok(())
        })
        .await
    }
}

async fn accept(listener: TcpListener, backends: watch::Receiver<Arc<[SocketAddr]>>, open: Open) {
    let mut connections = JoinSet::new();
    for turn in 0.. {
        if let Ok((client, _)) = listener.accept().await {
            connections.spawn(forward(client, backends.borrow().clone(), turn, open.clone()));
        }
        while connections.try_join_next().is_some() {}
    }
}

async fn forward(mut client: TcpStream, backends: Arc<[SocketAddr]>, turn: usize, open: Open) -> Result<()> {
    for offset in 0..backends.len() {
        let backend = backends[(turn + offset) % backends.len()];
        if let Ok(mut server) = connect_tcp(client.peer_addr()?.ip(), backend).await {
            let connection = Arc::new(Connection { backend, hang_up: CancellationToken::new() });
            open.send_modify(|open| {
                open.retain(|to| to.strong_count() > 0);
                open.push(Arc::downgrade(&connection));
            });
            client.set_nodelay(true)?;
            server.set_nodelay(true)?;
            let copying = copy_bidirectional(&mut client, &mut server);
            if connection.hang_up.run_until_cancelled(copying).await.transpose()?.is_none() {
                client.shutdown().await?;
                copy(&mut client, &mut sink()).await?;
            }
            break;
        }
    }
    Ok(())
}
