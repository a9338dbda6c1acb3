//! What an honest player reports of a match. Players and the referee run this same code, so the
//! referee's check is a comparison of two lists.

use carom_sim::{Claim, Event, HeapWorld, Input, Rules};
use serde::{Deserialize, Serialize};

use crate::{
    CHECK_INTERVAL, MAX_TICKS, Name, Replay, Verdict, checksum::Checkpoint, fold_checksum,
};

/// One item of a player's account of the match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Report {
    /// A hit on either ship.
    Claim(Claim),
    /// The running hash, every [`CHECK_INTERVAL`] ticks and at the deciding tick.
    Checkpoint(Checkpoint),
}

/// Follows a match's confirmed ticks up to the deciding one.
pub struct Witness {
    running: u64,
    /// The running hash at the ticks that a replay keeps.
    checksums: Vec<u64>,
    decided: bool,
}

/// The ticks to set memory aside for. A match with no time limit grows past it in a few steps.
pub(crate) fn expected_ticks(rules: &Rules) -> u32 {
    rules.time_limit().unwrap_or(MAX_TICKS / 4)
}

impl Witness {
    /// A witness of a match that has not begun.
    pub fn new(rules: &Rules) -> Self {
        let checksums =
            Vec::with_capacity((expected_ticks(rules) / Replay::CHECK_INTERVAL) as usize);
        Self {
            running: 0,
            checksums,
            decided: false,
        }
    }

    /// Whether it has seen the deciding tick.
    pub fn is_decided(&self) -> bool {
        self.decided
    }

    /// Takes the world after a tick, with that tick's events, and gives the reports that follow.
    #[inline]
    pub fn observe(&mut self, world: &HeapWorld, events: &[Event], mut report: impl FnMut(Report)) {
        if self.decided {
            return;
        }
        let tick = world.tick();
        self.running = fold_checksum(self.running, world.checksum());
        self.decided = world.outcome().is_some();
        events
            .iter()
            .filter_map(Event::claim)
            .map(Report::Claim)
            .for_each(&mut report);
        if tick.is_multiple_of(CHECK_INTERVAL) || self.decided {
            report(Report::Checkpoint(Checkpoint {
                tick,
                checksum: self.running,
            }));
        }
        if tick.is_multiple_of(Replay::CHECK_INTERVAL) {
            self.checksums.push(self.running);
        }
    }

    /// The replay of the match that it saw, up to the verdict's tick.
    pub fn replay(
        &self,
        rules: &Rules,
        names: &[Name; 2],
        inputs: &[Vec<Input>; 2],
        verdict: Verdict,
    ) -> Replay {
        Replay {
            rules: rules.clone(),
            names: names.clone(),
            inputs: inputs
                .each_ref()
                .map(|log| log.iter().take(verdict.ticks as usize).copied().collect()),
            checksums: self
                .checksums
                .iter()
                .take((verdict.ticks / Replay::CHECK_INTERVAL) as usize)
                .copied()
                .collect(),
            verdict,
        }
    }
}
