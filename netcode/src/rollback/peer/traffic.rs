//! What a peer reads from the other end and writes to it: inputs, and paces.

use std::time::Duration;

use super::Peer;
use crate::{
    game::Game,
    rollback::{
        Netcode, Pace,
        frame::{self, Inputs},
        pace::PACE_UNIT,
    },
    transport::Urgency,
};

impl<G: Game> Peer<G> {
    /// Takes a block of a server's log. `has_own` says whether it holds our own inputs.
    #[inline]
    pub(crate) fn read_block(&mut self, first: u32, block: &[u8], has_own: bool) -> Option<()> {
        let sent = |tick: u32| {
            self.unlogged
                .get(tick.checked_sub(self.first_unlogged)? as usize)
                .copied()
        };
        let read = frame::read_block(
            block,
            first,
            &mut self.log,
            (!has_own).then_some((self.seat, sent)),
        );
        self.check_guesses();
        if self.log.ticks() > first {
            self.urgency = self.urgency.max(Urgency::Soon);
        }
        if let (ticks, Some(mac)) = read?
            && ticks > self.proof.0
        {
            self.proof = (ticks, mac);
        }
        Some(())
    }

    /// Takes a frame that the other peer wrote. Frames may be lost, repeated or late.
    pub fn read_frame(&mut self, now: Duration, frame: &[u8]) {
        let (rival, before) = (1 - self.seat, self.log.lengths()[1 - self.seat]);
        let Some(inputs) = Inputs::read(frame, self.first_unlogged, before) else {
            return;
        };
        if inputs.acknowledged <= self.given() {
            self.acknowledged = self.acknowledged.max(Some(inputs.acknowledged));
            self.log_own(inputs.acknowledged);
        }
        let limit = self.given() + self.info.tick_rate + Netcode::MAX_DELAY + 1;
        if inputs.log(&mut self.log, rival, limit).is_some() {
            self.urgency = self.urgency.max(Urgency::Soon);
        }
        self.check_guesses();
        let newest = self.log.lengths()[rival];
        if newest > before && self.predicted_tick > 0 && !self.is_paused() {
            let lateness =
                self.clock.overdue(now) + f64::from(self.predicted_tick) - f64::from(newest - 1);
            self.exchange.samples.0 += lateness * self.clock.tick;
            self.exchange.samples.1 += 1;
        }
    }

    /// Logs our own inputs up to a tick, where there is no server to do it.
    pub(crate) fn log_own(&mut self, ticks: u32) {
        while self.first_unlogged < ticks
            && let Some(input) = self.unlogged.pop_front()
        {
            self.log.push(self.seat, Some(input));
            self.first_unlogged += 1;
        }
    }

    /// How soon a frame should be sent.
    #[inline]
    pub fn urgency(&self) -> Urgency {
        let repeats = self.acknowledged.unwrap_or(self.first_unlogged) < self.given();
        self.urgency.max(if repeats {
            Urgency::Soon
        } else {
            Urgency::Idle
        })
    }

    /// Appends a frame for the other end.
    #[inline]
    pub fn write_frame(&mut self, out: &mut Vec<u8>) {
        let (unlogged, width) = (self.unlogged.iter().copied(), self.log.input_bytes());
        match self.acknowledged {
            None => Inputs::write(self.log.ticks(), self.first_unlogged, unlogged, width, out),
            Some(first) => {
                let held = self.log.lengths()[1 - self.seat];
                let logged =
                    (first..self.first_unlogged).map(|tick| self.log.bits(tick, self.seat));
                Inputs::write(held, first, logged.chain(unlogged), width, out);
            }
        }
        self.urgency = Urgency::Idle;
    }

    /// A pace for the other peer, twice a second.
    pub fn poll_pace(&mut self) -> Option<Pace> {
        if self.predicted_tick < self.exchange.due || self.exchange.samples.1 == 0 {
            return None;
        }
        self.exchange.due = self.predicted_tick + self.info.tick_rate / 2;
        let ((sum, count), delay) = (std::mem::take(&mut self.exchange.samples), self.stats.delay);
        let own = sum / f64::from(count);
        if let Some(pace) = self.exchange.rival {
            let rival = f64::from(pace.lateness) * PACE_UNIT;
            let trip =
                (own + rival + f64::from(delay + u32::from(pace.delay)) * self.clock.tick) / 2.0;
            self.clock.steer((own - rival) / 2.0);
            self.set_latency(trip);
        }
        Some(Pace {
            lateness: (own / PACE_UNIT) as i16,
            delay: delay as u8,
        })
    }

    /// Takes the other peer's pace.
    pub fn handle_pace(&mut self, pace: Pace) {
        self.exchange.rival = Some(pace);
    }

    /// Takes a server's word on how early our inputs arrive, in the units of a [`Pace`].
    pub(crate) fn handle_lead(&mut self, lead: i16) {
        self.clock.steer(f64::from(lead) * PACE_UNIT);
    }
}
