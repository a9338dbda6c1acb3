//! Sending one datagram a call, on systems that offer nothing better.

use std::{io, net::SocketAddr};

use mio::net::UdpSocket;
use quinn_udp::{Transmit, UdpSocketState};

use super::Outgoing;

pub struct Sender;

impl Sender {
    pub fn new(_: &UdpSocket, _: SocketAddr) -> Self {
        Self
    }

    /// Sends the first datagram of `queue`, and returns 1.
    pub fn send(
        &mut self,
        socket: &UdpSocket,
        state: &UdpSocketState,
        queue: &[Outgoing],
        bytes: &[u8],
    ) -> io::Result<usize> {
        let transmit = Transmit {
            destination: queue[0].remote,
            src_ip: queue[0].local,
            contents: &bytes[queue[0].bytes.clone()],
            ecn: None,
            segment_size: None,
        };
        state.try_send(socket.into(), &transmit).map(|()| 1)
    }
}
