//! Rollback netcode for any deterministic game of two to eight players.
//!
//! It has no socket, clock, thread or randomness of its own: datagrams and the time go in through
//! `handle_*`, and datagrams, events and deadlines come out of `poll_*`.
//!
//! | to | use |
//! |---|---|
//! | describe your game | [`Game`] |
//! | play or watch it at a server, with rooms, rejoining and rematches | [`Client`] |
//! | play it between two machines, with no server | [`Direct`] |
//! | play it on one machine, as against bots | [`Offline`] |
//! | add rollback to it over your own transport | [`Peer`] |
//! | store, check and show a match | [`Replay`], [`Playback`] |
//! | find where two runs parted | [`DesyncReport`] |
//! | test under delay, loss and outages | [`netem`] |
//!
//! The feature `udp` adds a small socket driver, and `web` one for a browser. The server is the
//! crate `carom-server`.

mod client;
pub mod file;
mod game;
pub mod netem;
mod protocol;
mod replay;
mod rollback;
mod transport;
#[cfg(all(feature = "udp", not(target_arch = "wasm32")))]
pub mod udp;
#[cfg(all(feature = "web", any(target_arch = "wasm32", doc)))]
pub mod web;

pub use self::{
    client::{
        Client, ClientConfig, Direct, DirectStatus, Failure, Offline, Rematch, Stats, Status, View,
    },
    game::{
        Absence, CHECK_INTERVAL, Checkpoint, Claim, Claims, Foul, FoulKind, Game, GameId, GameInfo,
        InvalidGame, Label, Log, MAX_SEATS, MAX_TEXT_CHARS, Name, Packed, PackedSetup, PerSeat,
        Ranks, Reason, Report, Room, SeatSet, SetupError, TextError, Verdict, fold_checksum,
        portable_checksum,
    },
    protocol::{Lobby, MAX_TOKEN_BYTES, Refusal, Request, SetupChoice, Ticket},
    replay::{
        DesyncReport, Difference, MAX_REPLAY_BYTES, Mismatch, Playback, Recording, Replay,
        ReplayError, ReportError,
    },
    rollback::{Certainty, Netcode, Notice, Pace, Peer, PeerStats, UnknownNetcode},
    transport::{
        DEFAULT_PORT, Destination, Endpoint, HexError, MAX_DATAGRAM, PROTOCOL_VERSION, PublicKey,
        SecretKey, Urgency,
    },
};

/// What Carom's own server, benchmarks and tests share with the client. It is no part of the
/// public interface, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::{
        game::{Run, new_game, runs},
        protocol::{
            Ask, Ending, Entry, Greeting, Held, Knowledge, Pause, Receipt, RematchState, Seating,
            Secret, Start, ToClient, ToServer,
        },
        rollback::frame,
        transport::{
            Connection, Dialer, Hello, Incoming, Link, LinkId, Listener, MAX_FRAME, Malformed,
            Outgoing, Packet, Rejection, Reply, Scratch, Way, codec, decode_message, prefetch,
            secret, steady,
        },
    };

    /// The first of a client's invariants that does not hold.
    pub fn broken_invariant<G: crate::Game>(client: &crate::Client<G>) -> Option<&'static str> {
        client.broken_invariant()
    }

    /// What a client would show a server on coming back: its secret, and what it has of its match.
    pub fn held<G: crate::Game>(client: &crate::Client<G>) -> Option<(Secret, Held)> {
        client.held()
    }

    /// The seed of the match that a client holds.
    pub fn seed<G: crate::Game>(client: &crate::Client<G>) -> Option<u64> {
        client.seed()
    }
}
