//! Mistakes in setting up a cluster that show only in the answers to heartbeats.

use std::time::{Duration, Instant, SystemTime};

use tracing::{error, warn};

/// How far a clock may be from the store's. A receipt's date is read on other servers' clocks.
const SKEW: Duration = Duration::from_secs(5);
/// How many heartbeats must show a fault. A restarted server meets its own last run once.
const SIGHTINGS: u32 = 4;
/// A fault that has not shown for this long is over, and is logged anew if it returns.
const QUIET: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Checks {
    address: Symptom,
    key: Symptom,
    clock: Symptom,
}

impl Checks {
    /// Takes whether another run was listed at this server's address, whether another cluster uses
    /// the store, and the store's time since 1970.
    pub fn hear(&mut self, was_displaced: bool, is_shared: bool, date: Duration) {
        let now = Instant::now();
        if was_displaced && self.address.is_news(now) {
            error!(
                "another running server advertises the same UDP address, so the cluster can use neither; give each its own --advertise"
            );
        }
        if is_shared && self.key.is_news(now) {
            warn!(
                "servers with another --key or protocol version use this store, and their players cannot meet this server's; copy one key to all, or give each cluster its own database"
            );
        }
        let own = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        if own.abs_diff(date) > SKEW && self.clock.is_news(now) {
            warn!(
                seconds = own.abs_diff(date).as_secs(),
                "this machine's clock differs from the store's; matches may fail to move between servers whose clocks differ"
            );
        }
    }
}

#[derive(Default)]
struct Symptom {
    sightings: u32,
    last: Option<Instant>,
}

impl Symptom {
    /// Counts a sighting, and says whether it is the one to log.
    fn is_news(&mut self, now: Instant) -> bool {
        if self.last.replace(now).is_some_and(|at| now > at + QUIET) {
            self.sightings = 0;
        }
        self.sightings = self.sightings.saturating_add(1);
        self.sightings == SIGHTINGS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_logged_once_each_time_that_it_lasts() {
        let (mut symptom, start) = (Symptom::default(), Instant::now());
        let seen_at = [0..1, 20..21, 40..41, 60..61, 100..200, 300..310].into_iter();
        let is_news = |&second: &u64| symptom.is_news(start + Duration::from_secs(second));
        assert!(seen_at.flatten().filter(is_news).eq([103, 303]));
    }
}
