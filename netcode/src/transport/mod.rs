//! Encrypted datagrams, with reliable messages inside them. It knows no game.

mod channel;
mod cipher;
pub mod codec;
mod connection;
mod crypto;
mod handshake;
mod link;
mod meter;
mod outgoing;
mod prefetch;

use std::{net::SocketAddr, time::Duration};

use serde::{Deserialize, Serialize};

pub(crate) use self::crypto::from_hex;
pub use self::{
    channel::{Malformed, decode_message},
    connection::{Connection, MAX_FRAME, Packet, Scratch, Urgency},
    crypto::{HexError, PublicKey, SecretKey},
    handshake::{Dialer, Hello, Listener, Rejection, Reply, secret},
    link::{Link, LinkId},
    outgoing::{Incoming, Outgoing},
    prefetch::{Way, prefetch},
};

/// The version of the native protocol. Both ends must have the same one.
pub const PROTOCOL_VERSION: u8 = 2;
/// The most bytes in a datagram: what every IPv4 host must take, less the IP and UDP headers.
pub const MAX_DATAGRAM: usize = 548;
/// A server's usual UDP port.
pub const DEFAULT_PORT: u16 = 33333;

/// One end of a datagram exchange, with no socket or clock of its own.
///
/// `now` is the time since any moment that the caller likes, such as the program's start.
pub trait Endpoint {
    /// Takes a datagram from the other end. Anything malformed or forged changes nothing.
    fn handle_datagram(&mut self, now: Duration, datagram: &[u8]);

    /// The next datagram to send. Call it until it gives `None`.
    fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]>;

    /// The time at which there is work to do even if nothing arrives.
    fn poll_timeout(&self) -> Duration;

    /// Where its datagrams are to go, if not to the address that the program called. A server of a
    /// cluster may send a client to another. Ask before each round of sending.
    fn destination(&self) -> Option<&Destination> {
        None
    }
}

/// The ways to one server of a cluster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Destination {
    /// Its UDP address.
    pub udp: SocketAddr,
    /// The URL of its WebSocket, if it has one. That may be relative to the page.
    pub websocket: Option<String>,
}

/// Moves a clock to the caller's time, but never backwards or past where sums could overflow.
/// The other pieces here expect times that have been through it.
#[inline]
pub fn steady(clock: &mut Duration, now: Duration) -> Duration {
    const CENTURY: Duration = Duration::from_secs(100 * 365 * 86_400);
    *clock = now.clamp(*clock, CENTURY.max(*clock));
    *clock
}
