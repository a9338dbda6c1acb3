//! One match, from the stands: the log, played a little behind so that it runs smoothly.

use std::time::Duration;

use carom_sim::{Event, HeapWorld, Input, Rules};

use crate::{
    Verdict,
    peer::{Clock, Notices},
    witness::Witness,
};

/// Ticks gathered before playback starts, and again after it has run dry.
const BUFFER: usize = 20;
/// Further behind than this, playback skips ahead in silence.
const MAX_BEHIND: usize = 90;

pub(super) struct Spectator {
    pub world: HeapWorld,
    pub log: [Vec<Input>; 2],
    pub witness: Witness,
    pub notices: Notices<HeapWorld>,
    /// None while the buffer fills.
    pub clock: Option<Clock>,
    events: Vec<Event>,
}

impl Spectator {
    pub fn new(rules: &Rules) -> Self {
        Self {
            world: HeapWorld::sized_for(rules),
            log: Default::default(),
            witness: Witness::new(rules),
            notices: Notices::new(),
            clock: None,
            events: Vec::new(),
        }
    }

    fn behind(&self) -> usize {
        self.log[0].len().min(self.log[1].len()) - self.world.tick() as usize
    }

    pub fn advance(&mut self, now: Duration) {
        self.catch_up();
        if self.clock.is_none() && self.behind() >= BUFFER {
            self.clock = Some(Clock::new(now));
        }
        while let Some(clock) = &mut self.clock
            && clock.is_due(now)
        {
            clock.pass(1);
            if self.behind() == 0 {
                self.clock = None;
            } else {
                self.step(true);
            }
        }
    }

    /// Runs the rest of the log, and gives the verdict with the health and checksum that we reached.
    pub fn finish(&mut self, verdict: Verdict) -> Verdict {
        self.catch_up();
        (0..self.behind()).for_each(|_| self.step(true));
        Verdict {
            health: self.world.health(),
            checksum: self.world.checksum(),
            ..verdict
        }
    }

    fn catch_up(&mut self) {
        if self.behind() > MAX_BEHIND {
            (BUFFER..self.behind()).for_each(|_| self.step(false));
        }
    }

    fn step(&mut self, aloud: bool) {
        let inputs = self
            .log
            .each_ref()
            .map(|inputs| inputs[self.world.tick() as usize]);
        self.world.step(inputs, |event| self.events.push(event));
        self.witness.observe(&self.world, &self.events, |_| {});
        self.events
            .drain(..)
            .filter(|_| aloud)
            .for_each(|event| self.notices.confirm(event));
    }
}
