//! The running hash that peers, the referee and replays compare.

use std::collections::VecDeque;

use carom_sim::Seat;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Ticks between the checksums that travel on the wire.
pub const CHECK_INTERVAL: u32 = 30;

/// Folds one tick's checksum into the hash of all the ticks before it, which starts at 0.
/// A difference that lasted a single tick therefore shows in every later value.
#[inline]
pub fn fold_checksum(running: u64, checksum: u64) -> u64 {
    xxh3_64_with_seed(&checksum.to_le_bytes(), running)
}

/// The running hash after a tick. From a player it also says: my claims are complete up to here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// Ticks run.
    pub tick: u32,
    /// [`fold_checksum`] over all of them.
    pub checksum: u64,
}

/// Pairs two sides' checkpoints, whichever comes first, and keeps the first disagreement.
pub(crate) struct Comparison {
    unpaired: [VecDeque<Checkpoint>; 2],
    pub desync: Option<u32>,
}

impl Comparison {
    /// A side that is this many checkpoints ahead, over eight minutes, is in another game.
    const MAX_UNPAIRED: usize = 1024;

    pub fn new() -> Self {
        Self {
            unpaired: [(); 2].map(|()| VecDeque::with_capacity(32)),
            desync: None,
        }
    }

    pub fn add(&mut self, by: Seat, checkpoint: Checkpoint) {
        match self.unpaired[by.other()].pop_front() {
            Some(other) if other == checkpoint => {}
            None if self.unpaired[by].len() < Self::MAX_UNPAIRED => {
                self.unpaired[by].push_back(checkpoint)
            }
            other => {
                _ = self
                    .desync
                    .get_or_insert(checkpoint.tick.min(other.unwrap_or(checkpoint).tick))
            }
        }
    }
}
