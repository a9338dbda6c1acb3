//! The match's clock, which players pace themselves by, and which says who is absent.

use std::time::Duration;

use carom_netcode::{Absence, GameInfo, Log, SeatSet};

/// How far inputs may run ahead of the clock.
const MAX_LEAD: Duration = Duration::from_secs(2);
/// How far the clock runs on past a paused match. Players make that much up after a hitch.
const PAUSE_SLACK: Duration = Duration::from_millis(250);
/// When every player is this early, the clock takes back time that it lost.
const EARLY: Duration = Duration::from_millis(75);

pub(super) struct Clock {
    /// When the first tick is due.
    pub start: Duration,
    /// When tick 0 would have been due, in microseconds: had the clock never stood still, and as it is.
    first_origin: i64,
    origin: i64,
    pub rate: u32,
    /// The ticks that are due, as of the last [`keep_time`](Self::keep_time).
    pub due: u32,
    /// The most that have been, since a clock that stops may go back a little.
    furthest: u32,
    /// In a game that plays on, the ticks by which an input may be late.
    wait: Option<u32>,
    /// The ticks that the clock runs on past the players, and their greatest lead over it.
    slack: u32,
    early: u32,
    lead: u32,
    max_ticks: u32,
    /// The seats that are being logged as absent. Free ones are from the start.
    pub absent: SeatSet,
    /// The seats that are waited for as in a game that pauses.
    pub awaited: SeatSet,
}

impl Clock {
    pub fn new(start: Duration, info: &GameInfo, seats: usize) -> Self {
        let wait = match info.absence {
            Absence::Pause(_) => None,
            Absence::PlayOn { wait, .. } => Some(info.ticks_in(wait)),
        };
        Self {
            start,
            first_origin: start.as_micros() as i64,
            origin: start.as_micros() as i64,
            rate: info.tick_rate,
            due: 0,
            furthest: 0,
            wait,
            // Less than the wait, so that a fault which stops everyone makes nobody absent.
            slack: wait.map_or(info.ticks_in(PAUSE_SLACK), |wait| wait.div_ceil(2)),
            early: info.ticks_in(EARLY),
            lead: info.ticks_in(MAX_LEAD),
            max_ticks: info.max_ticks(),
            absent: (0..seats).collect(),
            awaited: SeatSet::default(),
        }
    }

    /// Goes on from a log of this length, and waits for these seats.
    pub fn resume(&mut self, now: Duration, ticks: u32, present: SeatSet) {
        if self.start <= now {
            self.origin -= self.micros(ticks);
            (self.first_origin, self.due) = (self.origin, ticks);
        }
        self.furthest = ticks;
        self.absent = self.absent.filter(|seat| !present.contains(seat));
    }

    /// Waits for a seat's inputs, if the match has not begun. A newcomer is absent until one comes.
    pub fn expect(&mut self, seat: usize, now: Duration) {
        self.absent
            .set(seat, now >= self.start || self.furthest > 0);
    }

    /// Waits no more for a seat, in a game that plays on.
    pub fn give_up(&mut self, seat: usize) {
        self.absent.set(seat, self.wait.is_some());
    }

    /// Takes a seat back if its last entry is an input.
    #[inline]
    pub fn note_presence(&mut self, seat: usize, log: &Log) {
        if self.absent.contains(seat)
            && log.lengths()[seat]
                .checked_sub(1)
                .is_some_and(|last| log.get(last, seat).is_some())
        {
            self.absent.set(seat, false);
        }
    }

    /// The length that a seat's log may reach.
    #[inline]
    pub fn input_limit(&self) -> u32 {
        (self.furthest + self.lead).min(self.max_ticks)
    }

    /// How many microseconds before its time a tick's input has come.
    #[inline]
    pub fn lead_of(&self, tick: u32, now: Duration) -> i64 {
        self.origin + self.micros(tick) - now.as_micros() as i64
    }

    #[inline]
    fn micros(&self, ticks: u32) -> i64 {
        (u64::from(ticks) * 1_000_000).div_ceil(self.rate.into()) as i64
    }

    /// Moves on to `now`, and logs the seats that are too late as absent.
    #[inline]
    pub fn keep_time(&mut self, now: Duration, log: &mut Log) {
        let now = now.as_micros() as i64;
        let Ok(elapsed) = u64::try_from(now - self.origin) else {
            return;
        };
        let due =
            (elapsed * u64::from(self.rate) / 1_000_000 + 1).min(self.max_ticks.into()) as u32;
        if due != self.due {
            self.tick(now, due, log);
        }
    }

    fn tick(&mut self, now: i64, due: u32, log: &mut Log) {
        let present = || {
            (0..log.seats())
                .filter(|&seat| !self.absent.contains(seat))
                .map(|seat| log.lengths()[seat])
        };
        let slowest = present().min().unwrap_or(0);
        // It stops for the slowest player of a game that pauses, and otherwise only when all do.
        let most = match (self.wait, present().max()) {
            (None, _) => slowest + self.slack,
            (Some(_), Some(fastest)) => fastest + self.slack,
            (Some(_), None) => self.due,
        };
        let awaited = self.awaited.iter().map(|seat| log.lengths()[seat]);
        let most = awaited.fold(most, |most, length| most.min(length + self.slack));
        self.due = due.min(most);
        if due > most {
            self.origin = now - self.micros(most.saturating_sub(1));
        } else if slowest > due + self.early {
            let regained = self.origin - self.micros(slowest - due - self.early);
            self.origin = regained.max(self.first_origin);
        }
        self.furthest = self.furthest.max(self.due);
        let Some(wait) = self.wait else { return };
        for seat in 0..log.seats() {
            let logged = log.lengths()[seat];
            let is_late = self.absent.contains(seat) || self.due > logged + wait;
            if is_late && !self.awaited.contains(seat) {
                self.absent.set(seat, true);
                (logged..self.due).for_each(|_| log.push(seat, None));
            }
        }
    }
}
