//! Loopback ports that no other test can take.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::ops::Range;

use anyhow::{Context, Result};
use tokio::net::TcpSocket;

/// Below the ports that kernels hand out, so that no outgoing connection lands on one.
const CANDIDATES: Range<u16> = 20_000..30_000;

/// A free TCP port on loopback, reserved until this is dropped, even while nothing listens on it.
///
/// The reservation is the UDP port of the same number: a lock that all processes share, and that
/// ends with its holder.
#[derive(Debug)]
pub struct Port {
    address: SocketAddr,
    _lock: UdpSocket,
}

impl Port {
    /// Reserves a port.
    pub fn reserve() -> Result<Self> {
        std::iter::repeat_with(|| fastrand::u16(CANDIDATES))
            .take(1000)
            .find_map(|number| Self::lock(number).ok())
            .with_context(|| format!("found no free loopback port in {CANDIDATES:?}"))
    }

    /// The address to listen on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    fn lock(number: u16) -> std::io::Result<Self> {
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, number));
        let lock = UdpSocket::bind(address)?;
        // Never listening, so that a copy of the probe in a child that is being forked blocks nobody.
        let probe = TcpSocket::new_v4()?;
        probe.set_reuseaddr(true)?;
        probe.bind(address)?;
        Ok(Self { address, _lock: lock })
    }
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind;
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn a_reserved_port_is_not_given_out_again() {
        let port = Port::reserve().unwrap();
        let error = Port::lock(port.address().port()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::AddrInUse);
    }

    #[test]
    fn a_port_with_a_listener_is_not_given_out() {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let error = Port::lock(listener.local_addr().unwrap().port()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::AddrInUse);
    }
}
