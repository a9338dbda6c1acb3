//! What a frontend sees of a networked match, whichever protocol carries it.

use std::time::Duration;

use carom_sim::{Event, HeapWorld, Input, Seat};

use crate::{Name, Notice, Refusal, Verdict};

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
}

/// Reads the player's controls, given the world as it is shown and the player's seat.
/// The input is in arena coordinates, and every input given is played exactly once.
pub type Controls<'a> = &'a mut dyn FnMut(&HeapWorld, Seat) -> Input;

/// A player's or spectator's side of a match.
///
/// Each frame: hand over what has arrived, [`advance`](Self::advance), send, and draw the
/// [`view`](Self::view).
pub trait Session: Endpoint {
    /// Runs every tick and timer that is due.
    fn advance(&mut self, now: Duration, controls: Controls<'_>);

    /// The next thing that happened in the world, for sounds and effects.
    fn poll_event(&mut self) -> Option<Notice<Event>>;

    /// Where the session stands, as of the last [`advance`](Self::advance).
    fn status(&self) -> Status;

    /// The match to draw, from its countdown on.
    fn view(&self) -> Option<View<'_>>;

    /// Live figures about the link and the netcode.
    fn stats(&self) -> Stats;

    /// Stops waiting, playing or watching. Send once more afterwards, to tell the other end.
    fn leave(&mut self);
}

/// Where a [`Session`] stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The server has not answered yet.
    Connecting,
    /// Waiting for a rival, or for a match to watch.
    Waiting,
    /// The match starts after this long.
    Countdown(Duration),
    /// The match is running.
    Playing,
    /// The match waits for a player whose inputs have stopped.
    Paused,
    /// The server has gone quiet during a match; play resumes if it comes back.
    Reconnecting,
    /// The match is over.
    Ended(Verdict),
    /// The session is over, with no result.
    Failed(Failure),
}

/// Why a [`Session`] ended with no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// Nothing ever answered.
    #[error("no answer from the server")]
    NoServer,
    /// The server answered once, and has been gone for too long.
    #[error("lost the connection to the server")]
    ServerLost,
    /// The server does not hold the pinned key.
    #[error("the server's key is not the expected one")]
    WrongKey,
    /// The server plays by another protocol or simulation.
    #[error(
        "the server runs another version of Carom (protocol {protocol}, simulation {simulation})"
    )]
    Version {
        /// The server's protocol version.
        protocol: u8,
        /// The server's simulation version.
        simulation: u8,
    },
    /// The server sent something that makes no sense.
    #[error("the server broke the protocol")]
    Protocol,
    /// The server said no.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The JSON dialect's relay found nobody to play.
    #[error("no rival came within the relay's five seconds")]
    Unmatched,
    /// The rival's inputs stopped. The JSON dialect has no referee to award the match.
    #[error("lost the connection to the rival")]
    RivalLost,
    /// The rival is not playing the same game, and the JSON dialect cannot carry rules.
    #[error("the rival has other rules or another version of Carom")]
    OtherGame,
    /// [`Session::leave`] was called.
    #[error("left before the result")]
    Left,
}

/// A match as it should be drawn now.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// The world, prediction included. Its health counts hits that are not yet agreed.
    pub world: &'a HeapWorld,
    /// One's own seat; none for a spectator.
    pub seat: Option<Seat>,
    /// The players' names, by seat.
    pub names: &'a [Name; 2],
    /// Health by seat, counting only the hits that both sides have reported.
    pub health: [u16; 2],
    /// How far the clock is towards the next tick, from 0 to 1, for interpolation.
    pub phase: f32,
}

/// Live figures for an overlay, and totals for the current match.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    /// The round trip to the other end of the link.
    pub round_trip: Duration,
    /// The share of recent packets from the other end that were lost, from 0 to 1.
    pub loss: f32,
    /// Ticks between reading an input and running it.
    pub delay: u32,
    /// Ticks that the latest rollback ran again.
    pub rollback_depth: u32,
    /// Corrections of a wrong prediction.
    pub rollbacks: u64,
    /// Ticks' worth of time spent waiting for the rival's inputs.
    pub stalled_ticks: u64,
    /// Datagrams sent.
    pub packets_sent: u64,
    /// Their bytes, without IP and UDP headers.
    pub bytes_sent: u64,
}
