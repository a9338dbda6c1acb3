//! The UDP socket, read and written in batches.

#[cfg_attr(target_os = "linux", path = "send_linux.rs")]
mod send;

use std::{
    array,
    io::{self, ErrorKind, IoSliceMut},
    net::{IpAddr, SocketAddr},
    ops::Range,
};

use carom_server::Address;
use mio::{Interest, Registry, Token, net::UdpSocket};
use quinn_udp::{BATCH_SIZE, RecvMeta, UdpSocketState};
use socket2::Type;

use super::bind::{bind, unmapped};

/// The most datagrams read before the core may answer, and the most sent in one call. Each
/// switch between the kernel's work and ours finds the caches cold, so a backlog is taken in bulk.
const BATCH: usize = 256;
/// Longer datagrams are dropped unread. The core has smaller limits for each protocol.
const MAX_RECEIVED: usize = 4096;
/// What is asked of the kernel for each direction. It may grant less.
const SOCKET_BUFFER: usize = 4 << 20;

/// One byte longer than the limit, so that a datagram cut short shows as too long.
type Slot = [u8; MAX_RECEIVED + 1];

/// Datagrams that never reached the core, or the network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Losses {
    pub oversized: u64,
    pub receive_errors: u64,
    pub unsent: u64,
}

/// A datagram waiting in [`Udp::outgoing_bytes`].
struct Outgoing {
    remote: SocketAddr,
    local: Option<IpAddr>,
    bytes: Range<usize>,
}

pub struct Udp {
    socket: UdpSocket,
    state: UdpSocketState,
    address: SocketAddr,
    slots: Vec<Slot>,
    sender: send::Sender,
    outgoing: Vec<Outgoing>,
    outgoing_bytes: Vec<u8>,
    pub losses: Losses,
}

impl Udp {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = bind(address, Type::DGRAM)?;
        // Linux grants what it can, and others refuse. The server works with any size.
        socket.set_recv_buffer_size(SOCKET_BUFFER).ok();
        socket.set_send_buffer_size(SOCKET_BUFFER).ok();
        let granted = socket.recv_buffer_size()?;
        if granted < SOCKET_BUFFER {
            tracing::info!(
                granted,
                "the receive buffer is small for hundreds of matches; see docs/hosting.md"
            );
        }
        let socket = UdpSocket::from_std(socket.into());
        let address = socket.local_addr()?;
        let state = UdpSocketState::new((&socket).into())?;
        Ok(Self {
            sender: send::Sender::new(&socket, address),
            socket,
            state,
            address,
            slots: vec![[0; _]; BATCH_SIZE],
            outgoing: Vec::with_capacity(BATCH),
            outgoing_bytes: Vec::new(),
            losses: Losses::default(),
        })
    }

    pub fn local_address(&self) -> SocketAddr {
        self.address
    }

    pub fn register(&mut self, registry: &Registry, token: Token) -> io::Result<()> {
        registry.register(&mut self.socket, token, Interest::READABLE)
    }

    /// Delivers up to a batch of datagrams, and says whether more may be waiting.
    pub fn receive(&mut self, mut deliver: impl FnMut(Address, &[u8])) -> bool {
        let has_many_addresses = self.address.ip().is_unspecified();
        receive_batch(
            &mut self.slots,
            &mut self.losses,
            |buffers, metas| {
                self.socket
                    .try_io(|| self.state.recv((&self.socket).into(), buffers, metas))
            },
            |meta, datagram| {
                let local = meta.dst_ip.filter(|_| has_many_addresses);
                deliver(
                    Address::Udp {
                        remote: unmapped(meta.addr),
                        local,
                    },
                    datagram,
                );
            },
        )
    }

    /// Queues a datagram until the batch is full or [`flush`](Self::flush) is called.
    ///
    /// It leaves from `local`, because a client's connected socket hears no other address.
    pub fn send(&mut self, mut remote: SocketAddr, local: Option<IpAddr>, datagram: &[u8]) {
        if let (IpAddr::V4(ip), true) = (remote.ip(), self.address.is_ipv6()) {
            remote.set_ip(ip.to_ipv6_mapped().into());
        }
        let start = self.outgoing_bytes.len();
        self.outgoing_bytes.extend_from_slice(datagram);
        self.outgoing.push(Outgoing {
            remote,
            local,
            bytes: start..self.outgoing_bytes.len(),
        });
        if self.outgoing.len() == BATCH {
            self.flush();
        }
    }

    /// Sends what is queued. A datagram that the system refuses is lost, as on any other hop.
    pub fn flush(&mut self) {
        let mut rest = &self.outgoing[..];
        while !rest.is_empty() {
            let sent = self
                .sender
                .send(&self.socket, &self.state, rest, &self.outgoing_bytes);
            let done = sent.unwrap_or_else(|error| {
                tracing::debug!(%error, "cannot send a datagram");
                self.losses.unsent += 1;
                1
            });
            rest = &rest[done..];
        }
        self.outgoing.clear();
        self.outgoing_bytes.clear();
    }
}

fn receive_batch(
    slots: &mut [Slot],
    losses: &mut Losses,
    mut read: impl FnMut(&mut [IoSliceMut<'_>], &mut [RecvMeta]) -> io::Result<usize>,
    mut deliver: impl FnMut(&RecvMeta, &[u8]),
) -> bool {
    let mut slots = slots.iter_mut();
    let mut buffers: [_; BATCH_SIZE] =
        array::from_fn(|_| IoSliceMut::new(slots.next().map_or(&mut [], |slot| slot)));
    let mut metas = [RecvMeta::default(); BATCH_SIZE];
    let mut taken = 0;
    while taken < BATCH {
        match read(&mut buffers, &mut metas) {
            Ok(count) => {
                for (meta, buffer) in metas.iter().zip(&buffers).take(count) {
                    if meta.len <= MAX_RECEIVED {
                        deliver(meta, &buffer[..meta.len]);
                    } else {
                        losses.oversized += 1;
                    }
                }
                // A short batch has emptied the socket, which saves asking again.
                if count < BATCH_SIZE {
                    return false;
                }
                taken += count;
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => return false,
            // Windows reports each vanished client, and each oversized datagram, as an error.
            Err(error) => {
                tracing::debug!(%error, "cannot receive a datagram");
                losses.receive_errors += 1;
                taken += 1;
            }
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Receives from a socket that yields these errors and full batches of datagrams of one length.
    fn lengths_served(script: Vec<Result<usize, ErrorKind>>) -> (Vec<usize>, Losses) {
        let (mut script, mut served, mut losses) =
            (script.into_iter(), Vec::new(), Losses::default());
        let mut read = |_: &mut [IoSliceMut<'_>], metas: &mut [RecvMeta]| {
            let len = script.next().unwrap_or(Err(ErrorKind::WouldBlock))?;
            metas.iter_mut().for_each(|meta| meta.len = len);
            Ok(metas.len())
        };
        let mut slots = vec![[0; _]; BATCH_SIZE];
        while receive_batch(&mut slots, &mut losses, &mut read, |_, bytes| {
            served.push(bytes.len())
        }) {}
        served.dedup();
        (served, losses)
    }

    #[test]
    fn resets_between_datagrams_cost_none_of_them() {
        let reset = Err(ErrorKind::ConnectionReset);
        let (served, losses) = lengths_served(vec![reset, Ok(10), reset, Ok(20)]);
        assert_eq!((served, losses.receive_errors), (vec![10, 20], 2));
    }

    #[test]
    fn a_datagram_that_was_cut_short_is_dropped() {
        let (served, losses) = lengths_served(vec![Ok(MAX_RECEIVED + 1), Ok(MAX_RECEIVED)]);
        assert_eq!(
            (served, losses.oversized),
            (vec![MAX_RECEIVED], BATCH_SIZE as u64)
        );
    }
}
