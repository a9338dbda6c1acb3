//! The two settings of a peer.

use std::str::FromStr;

/// How much a peer predicts, and how long it holds its own inputs back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Netcode {
    /// Ticks that may run on a guess at the rival's input, up to [`MAX_WINDOW`](Self::MAX_WINDOW).
    pub window: u32,
    /// Ticks from reading an input to running it, up to [`MAX_DELAY`](Self::MAX_DELAY). None
    /// follows the link.
    pub delay: Option<u32>,
}

impl Netcode {
    /// Prediction for a third of a second, and a delay that follows the link. The default.
    pub const ROLLBACK: Self = Self {
        window: 20,
        delay: None,
    };
    /// No prediction, and a queue of three ticks.
    pub const LOCKSTEP: Self = Self {
        window: 0,
        delay: Some(3),
    };
    /// A larger window is taken as this.
    pub const MAX_WINDOW: u32 = 60;
    /// A larger delay is taken as this.
    pub const MAX_DELAY: u32 = 30;

    /// The delay to use next, given the trip from player to player in ticks, if it is known.
    pub(super) fn delay_for(self, latency: Option<f64>, current: u32) -> u32 {
        let ideal = match (self.delay, latency) {
            (Some(fixed), _) => return fixed.min(Self::MAX_DELAY),
            (None, None) => return current,
            // With no prediction, the delay has to cover the whole trip and some jitter.
            (None, Some(latency)) if self.window == 0 => (latency + 1.5).clamp(1.0, 15.0),
            // Half of the trip is hidden by delay, for as long as that cannot be felt.
            (None, Some(latency)) => (latency / 2.0).clamp(1.0, 4.0),
        };
        // One tick at a time, and not back and forth at a boundary.
        match ideal - f64::from(current) {
            0.7.. => current + 1,
            ..-0.7 => current - 1,
            _ => current,
        }
    }
}

impl Default for Netcode {
    fn default() -> Self {
        Self::ROLLBACK
    }
}

/// A name that is neither `rollback` nor `lockstep`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected rollback or lockstep")]
pub struct UnknownNetcode;

impl FromStr for Netcode {
    type Err = UnknownNetcode;
    fn from_str(name: &str) -> Result<Self, UnknownNetcode> {
        match name {
            "rollback" => Ok(Self::ROLLBACK),
            "lockstep" => Ok(Self::LOCKSTEP),
            _ => Err(UnknownNetcode),
        }
    }
}
