//! Lets a few recoveries at a time fetch their logs. A thousand at once would overflow the socket,
//! and hold up the matches that are playing again.

use std::{collections::VecDeque, time::Duration};

use super::Lobby;
use crate::matches::Recovery;

/// With full windows, this many fit in the socket's buffer.
const AT_ONCE: usize = 40;
/// One that takes longer has a long or slow link, and stops counting.
const TURN: Duration = Duration::from_millis(250);

/// Recoveries, by their seeds.
#[derive(Default)]
pub(super) struct Uploads {
    pub waiting: VecDeque<u64>,
    /// With the end of each one's turn.
    running: Vec<(u64, Duration)>,
}

impl Lobby {
    /// Gives the free turns to those who have waited longest.
    pub(super) fn start_uploads(&mut self, now: Duration) {
        self.uploads.running.retain(|(seed, until)| {
            now < *until && self.recoveries.get(seed).is_some_and(Recovery::is_fetching)
        });
        while self.uploads.running.len() < AT_ONCE
            && let Some(seed) = self.uploads.waiting.pop_front()
        {
            if let Some(recovery) = self.recoveries.get_mut(&seed) {
                recovery.may_fetch = true;
                self.uploads.running.push((seed, now + TURN));
                self.advance_recovery(now, seed);
            }
        }
    }
}
