//! The pause clock: who is keeping a match waiting, and for how long.

use std::time::Duration;

use carom_sim::Seat;

/// What each seat may use in a match, and how long both may be away.
const PAUSE: Duration = Duration::from_secs(30);
/// Time without progress that is free, so that latency and slow devices cost nothing.
const GRACE: Duration = Duration::from_secs(1);
/// What each tick adds to the grace. It sets the minimum pace: five ticks a second.
const GRACE_PER_TICK: Duration = Duration::from_millis(200);

pub(super) struct PauseClock {
    checked: Duration,
    ticks: usize,
    grace: Duration,
    used: [Duration; 2],
    /// Time since the last progress for which neither seat could be blamed.
    deserted: Duration,
}

pub(super) enum Expired {
    Seat(Seat),
    Both,
}

impl PauseClock {
    pub fn new(start: Duration) -> Self {
        Self {
            checked: start,
            ticks: 0,
            grace: GRACE,
            used: [Duration::ZERO; 2],
            deserted: Duration::ZERO,
        }
    }

    /// Accounts for the time since the last check, given each seat's logged ticks and silence.
    pub fn check(
        &mut self,
        now: Duration,
        logged: [usize; 2],
        silence: [Duration; 2],
    ) -> Option<Expired> {
        // If the server itself was suspended, the players are not to blame.
        let elapsed = now.saturating_sub(self.checked).min(GRACE);
        self.checked = self.checked.max(now);
        let charge = elapsed.saturating_sub(self.grace);
        let ticks = logged[0].min(logged[1]);
        let progress = (ticks - std::mem::replace(&mut self.ticks, ticks)) as u32;
        self.grace = (self.grace.saturating_sub(elapsed) + GRACE_PER_TICK * progress).min(GRACE);
        if progress > 0 {
            self.deserted = Duration::ZERO;
        }

        // Between equal logs, the one that has gone silent is the one being waited for.
        let standing = |seat: Seat| (logged[seat], silence[seat] < GRACE);
        let behind = Seat::BOTH
            .into_iter()
            .find(|&seat| standing(seat) < standing(seat.other()));
        match behind.filter(|_| silence.iter().any(|&silence| silence < GRACE)) {
            Some(seat) => {
                self.used[seat] += charge;
                (self.used[seat] >= PAUSE).then_some(Expired::Seat(seat))
            }
            None => {
                self.deserted += charge;
                (self.deserted >= PAUSE).then_some(Expired::Both)
            }
        }
    }
}
