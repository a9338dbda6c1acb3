//! Carom's netcode, with no socket, clock, thread or randomness of its own: datagrams and the time
//! go in through `handle_*`, and datagrams, events and deadlines come out of `poll_*`.
//!
//! | to | use |
//! |---|---|
//! | play or watch at a Carom server | [`Client`], driven as a [`Session`] |
//! | play any [`Game`] between two machines, with no server | [`Direct`] |
//! | add rollback to any [`Game`] over your own transport | [`Peer`] |
//! | play the JSON dialect of the original game | [`json`] |
//! | store and re-run a match | [`Replay`] |
//! | test under delay, loss and outages | [`netem`] |
//!
//! The feature `udp` adds a small socket driver.

mod channel;
mod checksum;
mod client;
mod codec;
mod connection;
mod desync;
mod difference;
mod direct;
pub mod file;
pub mod json;
mod line;
mod link;
mod message;
mod meter;
pub mod netem;
mod peer;
mod prefetch;
mod replay;
mod runs;
mod session;
mod stream;
mod text;
#[cfg(feature = "udp")]
pub mod udp;
mod verdict;
pub mod wire;
mod witness;

pub use checksum::{CHECK_INTERVAL, fold_checksum};
pub use client::{Client, ClientConfig, Rematch};
pub use desync::{DesyncReport, ReportError};
pub use difference::Difference;
pub use direct::{Direct, DirectStatus};
pub use link::{HexError, PublicKey, SecretKey};
pub use message::{Refusal, Request, Ticket};
pub use peer::{Certainty, Game, Netcode, Notice, Peer, UnknownNetcode};
pub use replay::{Mismatch, Playback, Replay, ReplayError};
pub use runs::Packed;
pub use session::{Controls, Endpoint, Failure, Session, Stats, Status, View};
pub use text::{MAX_TEXT_CHARS, Name, Room, TextError};
pub use verdict::{Foul, FoulKind, Hits, Reason, Verdict};

/// The version of the native protocol. Both ends must have the same one.
pub const PROTOCOL_VERSION: u8 = 1;
/// The most bytes in a native datagram.
pub const MAX_DATAGRAM: usize = 1200;
/// The server's usual UDP port.
pub const DEFAULT_PORT: u16 = 33333;
/// The longest match: four hours.
pub const MAX_TICKS: u32 = 4 * 3600 * carom_sim::TICKS_PER_SECOND;
