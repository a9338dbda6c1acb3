//! The JSON dialect of the article that Carom comes from. `docs/json-protocol.md` describes it.
//!
//! [`JsonClient`] plays it, against the article's Unity client or another of its kind.
//! Nothing here is encrypted.

mod client;
mod clocked;
mod exchange;
mod game;
mod lockstep;
// The relay in `carom-server` shares it. It is no part of the public interface.
#[doc(hidden)]
pub mod message;
mod pairing;

use carom_netcode::Failure;
pub use client::JsonClient;

/// The most bytes in a datagram of this dialect. The Unity client's reach about half of it.
pub const MAX_DATAGRAM: usize = 4096;

/// The relay found nobody to play.
pub const UNMATCHED: Failure = Failure::Other("no rival came within the relay's five seconds");
/// The rival's inputs stopped. The dialect has no referee to award the match.
pub const RIVAL_LOST: Failure = Failure::Other("lost the connection to the rival");
/// The rival is not playing the same game, and the dialect cannot carry rules.
pub const OTHER_GAME: Failure =
    Failure::Other("the rival has other rules or another version of Carom");

/// Inputs that may wait for the rival's before a client stops reading its controls.
const QUEUE: u32 = 3;
