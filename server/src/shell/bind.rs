//! Binding sockets, so that `[::]` means the same on every system: all IPv6 and IPv4 addresses.

use std::{
    io::{self, ErrorKind},
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
};

use socket2::{Domain, Socket, Type};

/// A bound, non-blocking socket.
pub fn bind(address: SocketAddr, kind: Type) -> io::Result<Socket> {
    or_ipv4_alone(address, |address| {
        let socket = Socket::new(Domain::for_address(address), kind, None)?;
        if address.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        // Lets a restart take the port at once. On Windows it would let another program take it.
        if cfg!(unix) && kind == Type::STREAM {
            socket.set_reuse_address(true)?;
        }
        socket.set_nonblocking(true)?;
        socket.bind(&address.into())?;
        Ok(socket)
    })
}

/// The IPv4 address behind one that a dual-stack socket reports as `::ffff:a.b.c.d`.
pub fn unmapped(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(address.ip().to_canonical());
    address
}

fn or_ipv4_alone<T>(
    address: SocketAddr,
    open: impl Fn(SocketAddr) -> io::Result<T>,
) -> io::Result<T> {
    open(address).or_else(|error| {
        let port_is_refused = matches!(
            error.kind(),
            ErrorKind::AddrInUse | ErrorKind::PermissionDenied
        );
        if address.ip() != Ipv6Addr::UNSPECIFIED || port_is_refused {
            return Err(error);
        }
        tracing::info!(%error, "this host has no IPv6, so only IPv4 is served");
        open((Ipv4Addr::UNSPECIFIED, address.port()).into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bound(address: &str, ipv6_fails_with: ErrorKind) -> Option<String> {
        let open = |address: SocketAddr| match address {
            SocketAddr::V4(_) => Ok(address.to_string()),
            SocketAddr::V6(_) => Err(ipv6_fails_with.into()),
        };
        or_ipv4_alone(address.parse().unwrap(), open).ok()
    }

    #[test]
    fn a_host_without_ipv6_still_serves_ipv4() {
        assert_eq!(
            bound("[::]:7", ErrorKind::Unsupported).unwrap(),
            "0.0.0.0:7"
        );
    }

    #[test]
    fn a_busy_port_or_a_chosen_address_never_falls_back() {
        assert_eq!(bound("[::]:7", ErrorKind::AddrInUse), None);
        assert_eq!(bound("[::1]:7", ErrorKind::Unsupported), None);
    }
}
