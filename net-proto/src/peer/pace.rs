//! The tick clock, and the feedback that keeps two of them fairly in step.
//!
//! Each side measures how late the other's inputs arrive against its own clock. Whoever sees them
//! later is ahead, and takes more of the rollbacks, so it slows a little and the other speeds up.

use std::time::Duration;

use carom_sim::TICKS_PER_SECOND;
use serde::{Deserialize, Serialize};

use crate::CHECK_INTERVAL;

/// Seconds.
const TICK: f64 = 1.0 / TICKS_PER_SECOND as f64;
/// The most that a tick is shortened and lengthened. The server allows clocks to run 2% fast.
const STRETCH_RANGE: (f64, f64) = (-0.01, 0.04);
/// Stretch for each second of lead.
const LEAD_GAIN: f64 = 0.5;
/// What a lasting lead adds to the drift estimate at each exchange, and what the estimate keeps.
const DRIFT_GAIN: f64 = 0.03;
const DRIFT_MEMORY: f64 = 0.995;
const MAX_DRIFT: f64 = 0.008;
/// Ticks that are made up after a hitch. Time beyond that is let go.
const MAX_CATCH_UP: f64 = 15.0;

/// What one side tells the other twice a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pace {
    /// How long after their ticks the other side's inputs arrived, in tenths of a millisecond.
    pub lateness: i16,
    /// The sender's input delay, in ticks.
    pub delay: u8,
}

const LATENESS_UNIT: f64 = 1e-4;

/// Says when ticks are due. Floats are safe here: no result depends on when a tick runs.
pub(crate) struct Clock {
    /// When the next tick is due, in seconds.
    next: f64,
    period: f64,
}

impl Clock {
    pub fn new(start: Duration) -> Self {
        Self {
            next: start.as_secs_f64(),
            period: TICK,
        }
    }

    /// Ticks by which the next one is overdue; negative before it is due.
    #[inline]
    pub fn overdue(&self, now: Duration) -> f64 {
        (now.as_secs_f64() - self.next) / self.period
    }

    #[inline]
    pub fn is_due(&mut self, now: Duration) -> bool {
        let now = now.as_secs_f64();
        self.next = self.next.max(now - MAX_CATCH_UP * TICK);
        self.next <= now
    }

    #[inline]
    pub fn pass(&mut self, ticks: u32) {
        self.next += f64::from(ticks) * self.period;
    }

    /// The time of the tick that is `ahead` after the next, rounded up.
    pub fn deadline(&self, ahead: u32) -> Duration {
        Duration::from_micros(((self.next + f64::from(ahead) * self.period) * 1e6) as u64)
            .saturating_add(Duration::from_micros(1))
    }

    /// How far the clock is from the last tick to the next.
    pub fn phase(&self, now: Duration) -> f32 {
        (1.0 + self.overdue(now)).clamp(0.0, 1.0) as f32
    }

    pub fn stretch(&mut self, stretch: f64) {
        self.period = TICK * (1.0 + stretch);
    }
}

#[derive(Default)]
pub(super) struct Pacer {
    /// The sum and count of this interval's lateness samples, in ticks.
    samples: (f64, u32),
    rival: Option<Pace>,
    drift: f64,
    next_exchange: u32,
    /// The smoothed trip from one player to the other, in ticks.
    pub latency: Option<f64>,
    /// The depth of prediction at which both sides are equal, in ticks.
    pub fair_depth: f64,
}

impl Pacer {
    #[inline]
    pub fn sample(&mut self, lateness: f64) {
        self.samples = (self.samples.0 + lateness, self.samples.1 + 1);
    }

    pub fn hear(&mut self, rival: Pace) {
        self.rival = Some(rival);
    }

    /// Forgets measurements that an outage has made stale.
    pub fn reset(&mut self) {
        (self.samples, self.rival) = ((0.0, 0), None);
    }

    /// Closes an interval if one is over: adjusts the clock, and gives what to tell the rival.
    #[inline]
    pub fn exchange(&mut self, tick: u32, delay: u32, clock: &mut Clock) -> Option<Pace> {
        if tick < self.next_exchange || self.samples.1 == 0 {
            return None;
        }
        self.next_exchange = tick + CHECK_INTERVAL;
        let (sum, count) = std::mem::take(&mut self.samples);
        let own = sum / f64::from(count) * TICK;
        let mut stretch = self.drift;
        if let Some(pace) = self.rival {
            let rival = f64::from(pace.lateness) * LATENESS_UNIT;
            let lead = (own - rival) / 2.0;
            // A large lead is a late start or a hitch, and says nothing about the clocks' rates.
            let lasting = if lead.abs() < TICK { lead } else { 0.0 };
            self.drift =
                (self.drift * DRIFT_MEMORY + lasting * DRIFT_GAIN).clamp(-MAX_DRIFT, MAX_DRIFT);
            stretch += lead * LEAD_GAIN;

            self.fair_depth = (own + rival) / 2.0 / TICK;
            let latency = self.fair_depth + f64::from(delay + u32::from(pace.delay)) / 2.0;
            self.latency = Some(
                self.latency
                    .map_or(latency, |old| old + (latency - old) / 4.0),
            );
        }
        clock.stretch(stretch.clamp(STRETCH_RANGE.0, STRETCH_RANGE.1));
        Some(Pace {
            lateness: (own / LATENESS_UNIT) as i16,
            delay: delay as u8,
        })
    }
}
