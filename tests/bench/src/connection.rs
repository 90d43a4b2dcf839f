//! A client that does as little as it can, since it shares the cores with the server it measures.

use anyhow::{Context, Result, ensure};
use stint_testbed::{Certificates, Replica, connect_tls};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;

use crate::process::field;

/// One HTTP/1.1 connection to a webhook.
pub(crate) struct Connection {
    stream: TlsStream<TcpStream>,
    buffer: Vec<u8>,
}

impl Connection {
    pub(crate) async fn open(server: &Replica, certificates: &Certificates) -> Result<Self> {
        Ok(Self { stream: connect_tls(server.address(), &certificates.ca()).await?, buffer: Vec::new() })
    }

    /// Sends a review. Anything but an admission is an error.
    pub(crate) async fn admit(&mut self, review: &str) -> Result<()> {
        let Self { stream, buffer } = self;
        buffer.clear();
        std::io::Write::write_fmt(
            buffer,
            format_args!(
                "POST /validate?timeout=10s HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n\
             content-length: {}\r\n\r\n{review}",
                review.len()
            ),
        )?;
        stream.write_all(buffer).await?;
        stream.flush().await?;

        buffer.clear();
        loop {
            ensure!(stream.read_buf(buffer).await? > 0, "the webhook closed the connection");
            let response = String::from_utf8_lossy(buffer);
            let Some((head, body)) = response.split_once("\r\n\r\n") else { continue };
            if body.len() >= field(head, "content-length").context("the response has no length")?.parse()? {
                ensure!(body.contains(r#""allowed":true"#), "a review was not admitted: {body}");
                return Ok(());
            }
        }
    }
}
