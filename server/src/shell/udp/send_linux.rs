//! Sending with `sendmmsg`. `quinn-udp` batches only what goes to a single destination.

use std::{
    io::{self, IoSlice},
    net::{IpAddr, SocketAddr},
    os::fd::AsRawFd,
};

use mio::net::UdpSocket;
use nix::{
    cmsg_space,
    libc::{in_addr, in_pktinfo, in6_addr, in6_pktinfo},
    sys::socket::{
        ControlMessage, MsgFlags, MultiHeaders, SockaddrStorage, sendmmsg, setsockopt, sockopt,
    },
};
use quinn_udp::UdpSocketState;

use super::{BATCH, Outgoing};

pub struct Sender {
    /// For datagrams that leave from the socket's one address.
    plain: MultiHeaders<SockaddrStorage>,
    /// For those that name their source.
    with_source: MultiHeaders<SockaddrStorage>,
    destinations: Vec<Option<SockaddrStorage>>,
}

impl Sender {
    pub fn new(socket: &UdpSocket, address: SocketAddr) -> Self {
        // `quinn-udp` turns these on for QUIC. Coalescing would overrun the receive slots, and the
        // rest costs time for every datagram. Where an option is unknown, it was never on.
        setsockopt(socket, sockopt::UdpGroSegment, &false).ok();
        setsockopt(socket, sockopt::ReceiveTimestampns, &false).ok();
        setsockopt(socket, sockopt::IpRecvTos, &false).ok();
        setsockopt(socket, sockopt::Ipv6RecvTClass, &false).ok();
        if !address.ip().is_unspecified() {
            setsockopt(socket, sockopt::Ipv4PacketInfo, &false).ok();
            setsockopt(socket, sockopt::Ipv6RecvPacketInfo, &false).ok();
        }
        let source = if address.is_ipv4() {
            cmsg_space!(in_pktinfo)
        } else {
            cmsg_space!(in6_pktinfo)
        };
        Self {
            plain: MultiHeaders::preallocate(BATCH, None),
            with_source: MultiHeaders::preallocate(BATCH, Some(source)),
            destinations: Vec::with_capacity(BATCH),
        }
    }

    /// Sends from the front of `queue`, and returns how many went. An error is the first one's.
    pub fn send(
        &mut self,
        socket: &UdpSocket,
        _: &UdpSocketState,
        queue: &[Outgoing],
        bytes: &[u8],
    ) -> io::Result<usize> {
        // One call has one source address.
        let local = queue[0].local;
        let mut payloads = [[IoSlice::new(&[])]; BATCH];
        self.destinations.clear();
        for (datagram, payload) in queue
            .iter()
            .take_while(|next| next.local == local)
            .zip(&mut payloads)
        {
            *payload = [IoSlice::new(&bytes[datagram.bytes.clone()])];
            self.destinations.push(Some(datagram.remote.into()));
        }
        let (ipv4, ipv6);
        let source = match local {
            None => None,
            Some(IpAddr::V4(ip)) => {
                let ip = in_addr {
                    s_addr: u32::from_ne_bytes(ip.octets()),
                };
                ipv4 = in_pktinfo {
                    ipi_ifindex: 0,
                    ipi_spec_dst: ip,
                    ipi_addr: ip,
                };
                Some(ControlMessage::Ipv4PacketInfo(&ipv4))
            }
            Some(IpAddr::V6(ip)) => {
                ipv6 = in6_pktinfo {
                    ipi6_ifindex: 0,
                    ipi6_addr: in6_addr {
                        s6_addr: ip.octets(),
                    },
                };
                Some(ControlMessage::Ipv6PacketInfo(&ipv6))
            }
        };
        let headers = if source.is_some() {
            &mut self.with_source
        } else {
            &mut self.plain
        };
        let (fd, flags) = (socket.as_raw_fd(), MsgFlags::empty());
        Ok(sendmmsg(
            fd,
            headers,
            &payloads,
            &self.destinations,
            source.as_slice(),
            flags,
        )?
        .count())
    }
}
