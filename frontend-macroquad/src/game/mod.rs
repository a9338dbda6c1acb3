//! Matches as a screen drives them: on this machine, or through a session.

mod local;
mod online;

use std::time::Duration;

use carom_sim::TICKS_PER_SECOND;

pub use local::Local;
pub use online::Online;

/// Turns frames of any length into whole ticks, and loses no time to rounding.
#[derive(Default)]
pub struct Timestep {
    /// Progress towards the next tick, which comes at one second.
    owed: Duration,
}

impl Timestep {
    pub fn ticks(&mut self, elapsed: Duration) -> u32 {
        let owed = self.owed + elapsed * TICKS_PER_SECOND;
        self.owed = Duration::new(0, owed.subsec_nanos());
        owed.as_secs() as u32
    }

    pub fn phase(&self) -> f32 {
        self.owed.as_secs_f32()
    }
}
