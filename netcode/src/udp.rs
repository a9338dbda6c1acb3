//! A UDP socket for an [`Endpoint`]: the only part of this crate that touches the system.

use std::{
    io::{self, ErrorKind},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket},
    time::Duration,
};

use crate::{DEFAULT_PORT, Endpoint};

/// Datagrams taken in one call, so that a flood cannot hold up a frame.
const MAX_BATCH: usize = 1024;
/// Addresses of one name that are tried. A client's five seconds give each of them two hellos.
const MAX_ADDRESSES: usize = 16;

/// A secret seed from the system.
pub fn random_seed() -> io::Result<[u8; 32]> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed)?;
    Ok(seed)
}

/// A socket that talks to one other end, and follows a client that is sent to another server.
///
/// Errors in sending and receiving count as lost datagrams: an endpoint recovers from those, and
/// says when the other end is gone.
pub struct Socket {
    /// One for each address of the other end, the next to try first, until one has answered.
    paths: Vec<Path>,
    /// To the server that the endpoint has been sent to. It hears any, since the one before may
    /// yet answer.
    away: Option<Path>,
    is_away: bool,
    /// Large enough for any datagram, so that none is cut short and then believed.
    buffer: Vec<u8>,
}

struct Path {
    socket: UdpSocket,
    remote: SocketAddr,
}

impl Path {
    fn between(local: SocketAddr, remote: SocketAddr) -> io::Result<Self> {
        // It stays unconnected, so that the system picks a new source address when the old one goes.
        let socket = UdpSocket::bind(local)?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, remote })
    }

    fn to(mut remote: SocketAddr) -> io::Result<Self> {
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
}

impl Socket {
    /// A socket to `HOST` or `HOST:PORT`.
    ///
    /// Datagrams go to each address of the name in turn, IPv4 first, and the first address that
    /// answers is kept.
    pub fn connect(server: &str) -> io::Result<Self> {
        match server.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(ip) => Self::to_any([SocketAddr::new(ip, DEFAULT_PORT)]),
            Err(_) if server.contains(':') => Self::to_any(server.to_socket_addrs()?),
            Err(_) => Self::to_any((server, DEFAULT_PORT).to_socket_addrs()?),
        }
    }

    fn to_any(addresses: impl IntoIterator<Item = SocketAddr>) -> io::Result<Self> {
        // The two families alternate, since it is usually a whole family that fails.
        let mut seen = [0; 2];
        let mut ranked = Vec::from_iter(addresses.into_iter().map(|address| {
            let rank = &mut seen[usize::from(address.is_ipv6())];
            *rank += 1;
            (*rank, address.is_ipv6(), address)
        }));
        ranked.sort();
        let (mut paths, mut cause) = (Vec::new(), ErrorKind::NotFound.into());
        for (.., address) in ranked.into_iter().take(MAX_ADDRESSES) {
            match Path::to(address) {
                Ok(path) => paths.push(path),
                Err(error) => cause = error,
            }
        }
        if paths.is_empty() {
            return Err(cause);
        }
        Ok(Self::over(paths))
    }

    /// A socket from a chosen local address, for two players with no server.
    pub fn between(local: SocketAddr, remote: SocketAddr) -> io::Result<Self> {
        Ok(Self::over(vec![Path::between(local, remote)?]))
    }

    fn over(paths: Vec<Path>) -> Self {
        let buffer = vec![0; 1 << 16];
        Self {
            paths,
            away: None,
            is_away: false,
            buffer,
        }
    }

    /// Hands over what has arrived. It never blocks.
    pub fn receive(&mut self, now: Duration, endpoint: &mut (impl Endpoint + ?Sized)) {
        let mut read = |path: &Path, hears_any: bool| {
            let mut answered = false;
            for _ in 0..MAX_BATCH {
                match path.socket.recv_from(&mut self.buffer) {
                    Ok((len, from)) if hears_any || from == path.remote => {
                        answered = true;
                        endpoint.handle_datagram(now, &self.buffer[..len]);
                    }
                    Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                    _ => {}
                }
            }
            answered
        };
        if let Some(away) = &self.away {
            read(away, true);
        }
        if let Some(index) = self.paths.iter().position(|path| read(path, false)) {
            self.paths.swap(0, index);
            self.paths.truncate(1);
        }
    }

    /// Sends what is due.
    pub fn send(&mut self, now: Duration, endpoint: &mut (impl Endpoint + ?Sized)) {
        let destination = endpoint.destination().map(|server| server.udp);
        self.is_away = destination.is_some();
        match (&mut self.away, destination) {
            (Some(away), Some(to)) if away.remote.is_ipv6() == to.is_ipv6() => away.remote = to,
            (away, Some(to)) => *away = Path::to(to).ok(),
            (_, None) => {}
        }
        while let Some(datagram) = endpoint.poll_transmit(now) {
            if self.is_away {
                _ = (self.away.as_ref()).map(|away| away.socket.send_to(datagram, away.remote));
                continue;
            }
            // Not to all at once: a JSON relay would pair one address of a client with its other.
            for _ in 0..self.paths.len() {
                let Path { socket, remote } = &self.paths[0];
                let sent = socket.send_to(datagram, remote);
                self.paths.rotate_left(1);
                if sent.is_ok() {
                    break;
                }
            }
        }
    }

    /// Sleeps until a datagram can be read, or for `timeout` at most.
    pub fn wait(&mut self, timeout: Duration) {
        let away = self.away.as_ref().filter(|_| self.is_away);
        let (socket, timeout) = match away.map_or(&self.paths[..], std::slice::from_ref) {
            [] => return,
            [only] => (&only.socket, timeout),
            // Only one socket can be waited on, so the others are looked at often.
            [.., latest] => (&latest.socket, timeout.min(Duration::from_millis(5))),
        };
        if !timeout.is_zero() && socket.set_read_timeout(Some(timeout)).is_ok() {
            _ = socket.set_nonblocking(false);
            _ = socket.peek_from(&mut self.buffer);
            _ = socket.set_nonblocking(true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends one datagram for each millisecond of its clock, and counts answers.
    #[derive(Default)]
    struct Caller {
        next: Duration,
        answers: usize,
    }

    impl Endpoint for Caller {
        fn handle_datagram(&mut self, _: Duration, _: &[u8]) {
            self.answers += 1;
        }

        fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]> {
            (now >= self.next).then(|| {
                self.next = now + Duration::from_millis(1);
                &b"hello"[..]
            })
        }

        fn poll_timeout(&self) -> Duration {
            self.next
        }
    }

    #[test]
    fn each_address_is_tried_once_a_round_and_the_one_that_answers_is_kept() {
        let bind = |ip: IpAddr| UdpSocket::bind((ip, 0));
        let ipv4 = || bind(Ipv4Addr::LOCALHOST.into()).unwrap();
        // On a host without IPv6, all three are IPv4.
        let ipv6 = bind(Ipv6Addr::LOCALHOST.into()).unwrap_or_else(|_| ipv4());
        let servers = [ipv6, ipv4(), ipv4()];
        let patience = Duration::from_secs(5);
        for live in &servers {
            let addresses = servers.iter().map(|server| server.local_addr().unwrap());
            let (mut socket, mut caller) = (Socket::to_any(addresses).unwrap(), Caller::default());
            let hear = |server: &UdpSocket| {
                server.set_read_timeout(Some(patience)).unwrap();
                server.recv_from(&mut [0; 8]).expect("it was not tried").1
            };
            (0..3).for_each(|_| socket.send(caller.next, &mut caller));
            for server in &servers {
                let from = hear(server);
                if std::ptr::eq(server, live) {
                    server.send_to(b"welcome", from).unwrap();
                }
            }
            assert!((0..1000).any(|_| {
                socket.wait(patience / 1000);
                socket.receive(caller.next, &mut caller);
                caller.answers == 1
            }));
            (0..3).for_each(|_| socket.send(caller.next, &mut caller));
            (0..3).for_each(|_| _ = hear(live));
            for server in &servers {
                server.set_nonblocking(true).unwrap();
                assert!(server.recv(&mut [0; 8]).is_err());
                server.set_nonblocking(false).unwrap();
            }
        }
    }
}
