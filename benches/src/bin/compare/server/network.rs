//! One socket that speaks for every player, each from a loopback address of their own.

use std::{
    array,
    io::{ErrorKind, IoSliceMut},
    net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket},
    time::{Duration, UNIX_EPOCH},
};

use anyhow::{Context, Result, ensure};
use nix::sys::socket::{setsockopt, sockopt};
use quinn_udp::{BATCH_SIZE, RecvMeta, Transmit, UdpSocketState};

/// Player `n` is at this address plus `n`, so rivals differ in their lowest bit.
const FIRST_ADDRESS: Ipv4Addr = Ipv4Addr::new(127, 1, 0, 0);
/// What the server asks for too.
pub const SOCKET_BUFFER: usize = 4 << 20;

/// The clock by which the kernel stamps arrivals.
pub fn wall_clock() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

pub struct Network {
    socket: UdpSocket,
    state: UdpSocketState,
    server: SocketAddr,
}

/// Space for a batch of datagrams.
pub struct Inbox(Box<[[u8; 2048]; BATCH_SIZE]>);

impl Inbox {
    pub fn new() -> Self {
        Self(Box::new([[0; _]; _]))
    }
}

impl Network {
    pub fn new(server: SocketAddr) -> Result<Self> {
        ensure!(
            server.ip().is_loopback(),
            "load goes only to loopback, not to {server}"
        );
        // Only a wildcard socket can hear all of 127.0.0.0/8.
        let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?;
        setsockopt(&socket, sockopt::BindToDevice, &"lo".into())
            .context("cannot keep the socket to loopback")?;
        let state = UdpSocketState::new((&socket).into())?;
        setsockopt(&socket, sockopt::UdpGroSegment, &false)?;
        setsockopt(&socket, sockopt::RcvBuf, &SOCKET_BUFFER)?;
        Ok(Self {
            socket,
            state,
            server,
        })
    }

    /// How many datagrams can safely wait at a socket, at the kernel's price for a long one.
    pub fn capacity(&self) -> Result<usize> {
        Ok(self.state.recv_buffer_size((&self.socket).into())? / 4096)
    }

    pub fn send(&self, player: usize, datagram: &[u8]) -> Result<()> {
        let source = Ipv4Addr::from_bits(FIRST_ADDRESS.to_bits() + player as u32);
        let transmit = Transmit {
            destination: self.server,
            src_ip: Some(source.into()),
            contents: datagram,
            ecn: None,
            segment_size: None,
        };
        self.state
            .try_send((&self.socket).into(), &transmit)
            .context("cannot send")
    }

    /// Delivers up to a batch, each with its player and time of arrival, and says how many.
    pub fn receive(
        &self,
        inbox: &mut Inbox,
        mut deliver: impl FnMut(usize, Duration, &[u8]) -> Result<()>,
    ) -> Result<usize> {
        let mut buffers = inbox.0.each_mut().map(|slot| IoSliceMut::new(slot));
        let mut metas: [_; BATCH_SIZE] = array::from_fn(|_| RecvMeta::default());
        let count = match self
            .state
            .recv((&self.socket).into(), &mut buffers, &mut metas)
        {
            Err(error) if error.kind() == ErrorKind::WouldBlock => 0,
            count => count?,
        };
        for (meta, buffer) in metas.iter().zip(&buffers).take(count) {
            if let (Some(IpAddr::V4(ip)), true) = (meta.dst_ip, meta.addr == self.server) {
                let player = ip.to_bits().wrapping_sub(FIRST_ADDRESS.to_bits()) as usize;
                deliver(
                    player,
                    meta.timestamp
                        .context("the kernel gave no time of arrival")?,
                    &buffer[..meta.len],
                )?;
            }
        }
        Ok(count)
    }
}
