//! Counts what players send, allocate and spend.

use std::time::{Duration, Instant};

use crate::allocator::allocations;

/// IPv4 and UDP.
const HEADER_BYTES: usize = 28;

/// Totals over both players of a match.
#[derive(Clone, Copy, Default)]
pub struct Meter {
    pub packets: usize,
    pub wire_bytes: usize,
    pub allocations: usize,
    /// Time in the library's calls.
    pub library: Duration,
    /// Time in the game, where the library leaves that to its caller.
    pub game: Duration,
    pub stalled_ticks: u64,
}

impl Meter {
    /// Runs one player's calls to the library for one tick. They share one reading of the clock,
    /// whose cost stays in every engine's figure.
    pub fn library<T>(&mut self, calls: impl FnOnce() -> T) -> T {
        let before = allocations();
        let start = Instant::now();
        let result = calls();
        self.library += start.elapsed();
        self.allocations += allocations() - before;
        result
    }

    pub fn sent(&mut self, datagram: &[u8]) {
        self.packets += 1;
        self.wire_bytes += HEADER_BYTES + datagram.len();
    }
}
