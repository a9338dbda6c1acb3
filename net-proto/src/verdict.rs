//! How a match ended.

use std::fmt;

use carom_sim::{Decision, HeapWorld, Seat};
use serde::{Deserialize, Serialize};

/// A match's result. Both players, every spectator and the replay hold the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    /// None for a draw or an abandoned match.
    pub winner: Option<Seat>,
    /// What ended it.
    pub reason: Reason,
    /// The deciding tick.
    pub ticks: u32,
    /// Health by seat at that tick.
    pub health: [u16; 2],
    /// The world's checksum at that tick.
    pub checksum: u64,
    /// How the players' hit claims were settled.
    pub hits: Hits,
}

impl Verdict {
    /// The result of a match that stops at this world: the rules' outcome, or else abandoned.
    pub fn of(world: &HeapWorld, hits: Hits) -> Self {
        let outcome = world.outcome();
        Self {
            winner: outcome.and_then(|outcome| outcome.winner),
            reason: outcome.map_or(Reason::Abandoned, |outcome| outcome.reason.into()),
            ticks: world.tick(),
            health: world.health(),
            checksum: world.checksum(),
            hits,
        }
    }
}

/// Counts of hit claims.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hits {
    /// Claimed by both sides.
    pub agreed: u32,
    /// Claimed by one side, and past matching by the other.
    pub disputed: u32,
}

/// What ended a match. Replays store these, so new variants go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    /// A ship ran out of health.
    Knockout,
    /// The time limit passed.
    Time,
    /// The loser left, or used up their pause.
    Timeout,
    /// The referee and the winner agree that the loser reported a false game.
    Foul(Foul),
    /// Both players went away, both differ from the referee, or the server stopped.
    Abandoned,
}

impl Reason {
    /// One word for scripts, logs and metrics.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Knockout => "knockout",
            Self::Time => "time",
            Self::Timeout => "timeout",
            Self::Foul(_) => "foul",
            Self::Abandoned => "abandoned",
        }
    }
}

impl From<Decision> for Reason {
    fn from(decision: Decision) -> Self {
        match decision {
            Decision::Knockout => Self::Knockout,
            Decision::Time => Self::Time,
        }
    }
}

/// Where a player's reports first differ from the referee's game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Foul {
    /// How they differ.
    pub kind: FoulKind,
    /// The tick that the referee expected to hear of.
    pub tick: u32,
}

/// The ways in which a report can be false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FoulKind {
    /// A hit that happened was passed over.
    WithheldClaim,
    /// A hit that did not happen was claimed.
    InventedClaim,
    /// The checksum is not that of the logged inputs.
    WrongChecksum,
}

impl fmt::Display for Foul {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            FoulKind::WithheldClaim => "withheld a hit",
            FoulKind::InventedClaim => "claimed a hit that did not happen",
            FoulKind::WrongChecksum => "reported a wrong checksum",
        };
        write!(f, "{what} by tick {}", self.tick)
    }
}
