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

/// Takes a player, the time of arrival and a datagram.
pub type Deliver<'a> = &'a mut dyn FnMut(usize, Duration, &[u8]) -> Result<()>;

/// How the players' datagrams reach a server.
pub trait Transport {
    /// How many datagrams can safely wait for it.
    fn capacity(&self) -> Result<usize>;
    fn send(&mut self, player: usize, datagram: &[u8]) -> Result<()>;
    /// Delivers up to a batch, and says how many.
    fn receive(&mut self, deliver: Deliver) -> Result<usize>;
}

pub struct Network {
    socket: UdpSocket,
    state: UdpSocketState,
    server: SocketAddr,
    inbox: Box<[[u8; 2048]; BATCH_SIZE]>,
}

impl Network {
    pub fn new(server: SocketAddr) -> Result<Self> {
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
            inbox: Box::new([[0; _]; _]),
        })
    }

    /// Sends to any server of a cluster.
    pub fn send_to(&mut self, player: usize, server: SocketAddr, datagram: &[u8]) -> Result<()> {
        ensure!(
            server.ip().is_loopback(),
            "load goes only to loopback, not to {server}"
        );
        let source = Ipv4Addr::from_bits(FIRST_ADDRESS.to_bits() + player as u32);
        let transmit = Transmit {
            destination: server,
            src_ip: Some(source.into()),
            contents: datagram,
            ecn: None,
            segment_size: None,
        };
        self.state
            .try_send((&self.socket).into(), &transmit)
            .context("cannot send")
    }
}

impl Transport for Network {
    /// At the kernel's price for a long one.
    fn capacity(&self) -> Result<usize> {
        Ok(self.state.recv_buffer_size((&self.socket).into())? / 4096)
    }

    fn send(&mut self, player: usize, datagram: &[u8]) -> Result<()> {
        self.send_to(player, self.server, datagram)
    }

    fn receive(&mut self, deliver: Deliver) -> Result<usize> {
        let mut buffers = self.inbox.each_mut().map(|slot| IoSliceMut::new(slot));
        let mut metas: [_; BATCH_SIZE] = array::from_fn(|_| RecvMeta::default());
        let count = match self
            .state
            .recv((&self.socket).into(), &mut buffers, &mut metas)
        {
            Err(error) if error.kind() == ErrorKind::WouldBlock => 0,
            count => count?,
        };
        for (meta, buffer) in metas.iter().zip(&buffers).take(count) {
            if let (Some(IpAddr::V4(ip)), true) = (meta.dst_ip, meta.addr.ip() == self.server.ip())
            {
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
