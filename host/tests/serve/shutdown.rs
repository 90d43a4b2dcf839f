//! SIGTERM.

use anyhow::{Result, ensure};
use stint_testbed::{PATIENCE, connect_tls, eventually};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::{ADMITTED, Host, example_tenant};

#[tokio::test]
async fn a_review_in_flight_is_answered_after_the_port_has_closed() -> Result<()> {
    let mut host = Host::start(&example_tenant(), &[]).await?;
    let address = host.replica.address();
    let mut call = connect_tls(address, &host.ca()).await?;
    let length = ADMITTED.len();
    let head = format!(
        "POST /validate HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: {length}\r\n\r\n"
    );
    call.write_all(head.as_bytes()).await?;
    call.flush().await?;
    let mut go_ahead = [0; 25];
    call.read_exact(&mut go_ahead).await?;
    assert_eq!(&go_ahead, b"HTTP/1.1 100 Continue\r\n\r\n");

    host.replica.terminate()?;
    eventually(PATIENCE, async || {
        ensure!(TcpStream::connect(address).await.is_err(), "it still listens");
        Ok(())
    })
    .await?;
    let unready = host.replica.admin("/readyz").await.unwrap_err().to_string();
    assert!(unready.contains("503") && unready.contains("stopping"), "{unready}");

    call.write_all(ADMITTED.as_bytes()).await?;
    call.flush().await?;
    let mut reply = String::new();
    call.read_to_string(&mut reply).await?;
    assert!(reply.starts_with("HTTP/1.1 200") && reply.contains("\"allowed\":true"), "{reply}");
    assert_eq!(host.replica.exited().await?.code(), Some(0));
    Ok(())
}
