//! Health and the verdict, for both the world and the ledger.

use crate::Seat;

/// How a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Outcome {
    /// The winner, or `None` for a draw.
    pub winner: Option<Seat>,
    /// What decided it.
    pub reason: Decision,
    /// The world's tick after the deciding step.
    pub tick: u32,
}

/// What decided a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Decision {
    /// A ship's health reached 0.
    Knockout,
    /// The time limit was reached.
    Time,
}

/// The health left after `damage`.
#[inline]
pub(crate) fn wound(health: u16, damage: u16) -> u16 {
    health.saturating_sub(damage)
}

/// The verdict once all of a tick's damage is done.
#[inline]
pub(crate) fn judge(health: [u16; 2], tick: u32, time_limit: Option<u32>) -> Option<Outcome> {
    let reason = if health[0] == 0 || health[1] == 0 {
        Decision::Knockout
    } else if time_limit.is_some_and(|limit| tick >= limit) {
        Decision::Time
    } else {
        return None;
    };
    let winner = Seat::BOTH
        .into_iter()
        .find(|&seat| health[seat] > health[seat.other()]);
    Some(Outcome {
        winner,
        reason,
        tick,
    })
}
