//! A UDP socket for an [`Endpoint`]: the only part of this crate that touches the system.

use std::{
    io::{self, ErrorKind},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket},
    time::Duration,
};

use crate::{DEFAULT_PORT, Endpoint};

/// Datagrams taken in one call, so that a flood cannot hold up a frame.
const MAX_BATCH: usize = 1024;

/// A secret seed from the system.
pub fn random_seed() -> io::Result<[u8; 32]> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed)?;
    Ok(seed)
}

/// A socket that talks to one address.
///
/// Errors in sending and receiving count as lost datagrams: an endpoint recovers from those, and
/// says when the other end is gone.
pub struct Socket {
    socket: UdpSocket,
    remote: SocketAddr,
    /// Large enough for any datagram, so that none is cut short and then believed.
    buffer: Vec<u8>,
}

impl Socket {
    /// A socket to `HOST` or `HOST:PORT`. A name with both kinds of address is reached over IPv4.
    pub fn connect(server: &str) -> io::Result<Self> {
        let addresses = match server.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(ip) => vec![SocketAddr::new(ip, DEFAULT_PORT)].into_iter(),
            Err(_) if server.contains(':') => server.to_socket_addrs()?,
            Err(_) => (server, DEFAULT_PORT).to_socket_addrs()?,
        };
        let mut remote = addresses
            .min_by_key(SocketAddr::is_ipv6)
            .ok_or(ErrorKind::NotFound)?;
        let (any, loopback) = match remote {
            SocketAddr::V4(_) => (
                IpAddr::from(Ipv4Addr::UNSPECIFIED),
                Ipv4Addr::LOCALHOST.into(),
            ),
            SocketAddr::V6(_) => (Ipv6Addr::UNSPECIFIED.into(), Ipv6Addr::LOCALHOST.into()),
        };
        // A server that listens everywhere prints that address, and people paste it.
        if remote.ip() == any {
            remote.set_ip(loopback);
        }
        Self::between(SocketAddr::new(any, 0), remote)
    }

    /// A socket from a chosen local address, for two players with no server.
    pub fn between(local: SocketAddr, remote: SocketAddr) -> io::Result<Self> {
        // It stays unconnected, so that the system picks a new source address when the old one goes.
        let socket = UdpSocket::bind(local)?;
        socket.set_nonblocking(true)?;
        Ok(Self {
            socket,
            remote,
            buffer: vec![0; 1 << 16],
        })
    }

    /// Hands over what has arrived. It never blocks.
    pub fn receive(&mut self, now: Duration, endpoint: &mut (impl Endpoint + ?Sized)) {
        for _ in 0..MAX_BATCH {
            match self.socket.recv_from(&mut self.buffer) {
                Ok((len, from)) if from == self.remote => {
                    endpoint.handle_datagram(now, &self.buffer[..len])
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                _ => {}
            }
        }
    }

    /// Sends what is due.
    pub fn send(&mut self, now: Duration, endpoint: &mut (impl Endpoint + ?Sized)) {
        while let Some(datagram) = endpoint.poll_transmit(now) {
            _ = self.socket.send_to(datagram, self.remote);
        }
    }

    /// Sleeps until a datagram can be read, or for `timeout`.
    pub fn wait(&mut self, timeout: Duration) {
        if !timeout.is_zero() && self.socket.set_read_timeout(Some(timeout)).is_ok() {
            _ = self.socket.set_nonblocking(false);
            _ = self.socket.peek_from(&mut self.buffer);
            _ = self.socket.set_nonblocking(true);
        }
    }
}
