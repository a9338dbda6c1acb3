//! Prediction, rollback and pacing for any [`Game`].

mod game;
mod netcode;
mod notices;
mod pace;

use std::time::Duration;

use carom_sim::Seat;
pub use game::Game;
pub use netcode::{Netcode, UnknownNetcode};
pub(crate) use notices::Notices;
pub use notices::{Certainty, Notice};
pub(crate) use pace::Clock;
pub use pace::Pace;
use pace::Pacer;

use crate::{MAX_TICKS, Stats, connection::Urgency, stream::Stream};

/// The furthest that an honest player's log can be ahead of the other's.
pub const MAX_LEAD: u32 = Netcode::MAX_WINDOW + Netcode::MAX_DELAY + 1;
/// A stall of this many ticks is a pause, not jitter.
const PAUSE_TICKS: u32 = 20;
const FIRST_AUTO_DELAY: u32 = 1;

/// One player's side of a game, over any transport that carries its frames and paces.
///
/// It keeps two copies of the game. The confirmed one only ever runs real inputs. The predicted one
/// runs ahead of it on guesses, and a rollback copies the first over the second and runs it again.
pub struct Peer<G: Game> {
    seat: Seat,
    netcode: Netcode,
    inputs: [Vec<G::Input>; 2],
    stream: Stream,

    confirmed: G,
    confirmed_tick: u32,
    predicted: G,
    predicted_tick: u32,
    /// The rival's input on every predicted tick.
    guess: G::Input,

    clock: Clock,
    pacer: Pacer,
    /// Ticks lost to the current stall, if there is one.
    stall: Option<u32>,
    events: Vec<G::Event>,
    notices: Notices<G>,
    stats: Stats,
}

impl<G: Game> Peer<G> {
    /// A peer whose first tick is due at `start`, with memory set aside for `expected_ticks`.
    pub fn new(
        game: G,
        seat: Seat,
        netcode: Netcode,
        start: Duration,
        expected_ticks: u32,
    ) -> Self {
        let capacity = (expected_ticks.min(MAX_TICKS) + 2 * MAX_LEAD) as usize;
        let delay = netcode.delay_for(None, FIRST_AUTO_DELAY);
        let mut inputs = [(); 2].map(|()| Vec::with_capacity(capacity));
        // Nobody can have meant anything for the ticks inside the delay, so these can go at once.
        inputs[seat].resize(delay as usize, G::Input::default());
        Self {
            seat,
            netcode,
            inputs,
            stream: Stream::new(0),
            confirmed: game.clone(),
            confirmed_tick: 0,
            predicted: game,
            predicted_tick: 0,
            guess: G::Input::default(),
            clock: Clock::new(start),
            pacer: Pacer::default(),
            stall: None,
            events: Vec::with_capacity(64),
            notices: Notices::new(),
            stats: Stats {
                delay,
                ..Stats::default()
            },
        }
    }

    /// Moves the time of the first tick, before it has run.
    pub(crate) fn start_at(&mut self, start: Duration) {
        self.clock = Clock::new(start);
    }

    /// Takes a new peer through the inputs that the other end has logged. It carries on the notices
    /// and totals of the peer that it replaces, if any, and is otherwise silent about the past.
    pub(crate) fn resume(
        &mut self,
        log: &[Vec<G::Input>; 2],
        replaced: Option<Self>,
        mut on_confirmed: impl FnMut(&G, &[G::Event]),
    ) {
        for (inputs, logged) in self.inputs.iter_mut().zip(log) {
            if !logged.is_empty() {
                inputs.clone_from(logged);
            }
        }
        self.stream = Stream::new(log[self.seat].len());
        let logged = log[0].len().min(log[1].len()) as u32;
        let told = replaced.as_ref().map_or(logged, |old| old.confirmed_tick);
        self.run_to(told.min(logged), &mut on_confirmed);
        self.notices.queue.clear();
        if let Some(old) = replaced {
            (self.notices, self.stats) = (old.notices, old.stats);
        }
        self.run_to(logged, on_confirmed);
    }

    /// Confirms up to `tick` at once, as far as the inputs go, and cancels all other predictions.
    pub(crate) fn finish(&mut self, tick: u32, on_confirmed: impl FnMut(&G, &[G::Event])) {
        self.run_to(
            tick.min(self.known_ticks()).max(self.predicted_tick),
            on_confirmed,
        );
        self.notices.cancel_before(u32::MAX);
    }

    /// Runs the ticks that are due. `controls` is asked once for each new input, given the game as
    /// shown. `on_confirmed` sees every tick once, with its events, when both inputs are in.
    pub fn advance(
        &mut self,
        now: Duration,
        mut controls: impl FnMut(&G) -> G::Input,
        mut on_confirmed: impl FnMut(&G, &[G::Event]),
    ) {
        self.run_to(self.predicted_tick, &mut on_confirmed);
        while self.predicted_tick < MAX_TICKS && self.clock.is_due(now) {
            while self.inputs[self.seat].len() as u32 <= self.predicted_tick + self.stats.delay {
                self.inputs[self.seat].push(controls(&self.predicted));
            }
            if self.predicted_tick >= self.inputs[self.seat.other()].len() as u32 + self.window() {
                return self.wait(now);
            }
            self.stall = None;
            self.clock.pass(1);
            self.run_to(self.predicted_tick + 1, &mut on_confirmed);
        }
    }

    /// How far prediction may go. After a pause, the side that is ahead waits on until both are
    /// level, since a frozen picture hides that correction for free.
    fn window(&self) -> u32 {
        let window = self.netcode.window.min(Netcode::MAX_WINDOW);
        if self.is_paused() {
            window.min(self.pacer.fair_depth.ceil() as u32)
        } else {
            window
        }
    }

    /// Lets whole ticks go by while the rival's input is missing. The next one stays due.
    fn wait(&mut self, now: Duration) {
        let lost = self.clock.overdue(now) as u32;
        self.clock.pass(lost);
        self.stats.stalled_ticks += u64::from(lost);
        self.stall = Some(self.stall.unwrap_or(0).saturating_add(lost));
        if self.is_paused() {
            self.pacer.reset();
        }
    }

    fn known_ticks(&self) -> u32 {
        self.inputs[0].len().min(self.inputs[1].len()) as u32
    }

    /// Brings the confirmed game as near to `tick` as the inputs allow, and the predicted one to it.
    fn run_to(&mut self, tick: u32, mut on_confirmed: impl FnMut(&G, &[G::Event])) {
        let (rival, known) = (self.seat.other(), self.known_ticks().min(tick));
        if known <= self.confirmed_tick && tick == self.predicted_tick {
            return;
        }
        let (mut wrong, old_guess, first_new) = (false, self.guess, self.confirmed_tick);
        while self.confirmed_tick < known {
            let inputs = [0, 1].map(|seat| self.inputs[seat][self.confirmed_tick as usize]);
            wrong |= self.confirmed_tick < self.predicted_tick && inputs[rival] != old_guess;
            self.guess = G::predict(inputs[rival]);
            self.confirmed.step(inputs, |event| self.events.push(event));
            self.confirmed_tick += 1;
            on_confirmed(&self.confirmed, &self.events);
            self.events
                .drain(..)
                .for_each(|event| self.notices.confirm(event));
        }
        wrong |= known < self.predicted_tick && self.guess != old_guess;
        if wrong {
            self.stats.rollbacks += 1;
            self.stats.rollback_depth = self.predicted_tick - first_new;
        }
        if wrong || self.predicted_tick < known {
            self.predicted.clone_from(&self.confirmed);
            self.predicted_tick = known;
        }
        while self.predicted_tick < tick {
            let mut inputs = [self.guess; 2];
            inputs[self.seat] = self.inputs[self.seat][self.predicted_tick as usize];
            self.predicted_tick += 1;
            self.predicted.step(inputs, |event| {
                self.notices.predict(self.predicted_tick, event)
            });
        }
        self.notices.cancel_before(self.confirmed_tick);
    }

    /// Takes a frame that the other side wrote. Frames may be lost, repeated or late.
    pub fn read_frame(&mut self, now: Duration, frame: &[u8]) {
        let limit = self.inputs[self.seat].len() + MAX_LEAD as usize;
        let rival = &mut self.inputs[self.seat.other()];
        let before = rival.len();
        self.stream.read(frame, rival, limit);
        let newest = rival.len();
        if newest > before && self.predicted_tick > 0 && !self.is_paused() {
            self.pacer.sample(
                self.clock.overdue(now) + f64::from(self.predicted_tick) - (newest - 1) as f64,
            );
        }
    }

    /// How soon a frame should be sent.
    pub fn urgency(&self) -> Urgency {
        self.stream.urgency(self.inputs[self.seat].len())
    }

    /// Appends a frame for the other side.
    pub fn write_frame(&mut self, out: &mut Vec<u8>) {
        self.stream.write(
            &self.inputs[self.seat],
            self.inputs[self.seat.other()].len(),
            out,
        );
    }

    /// A pace for the other side, twice a second.
    pub fn poll_pace(&mut self) -> Option<Pace> {
        let pace = self
            .pacer
            .exchange(self.predicted_tick, self.stats.delay, &mut self.clock)?;
        self.stats.delay = self.netcode.delay_for(self.pacer.latency, self.stats.delay);
        Some(pace)
    }

    /// Takes the other side's pace.
    pub fn handle_pace(&mut self, pace: Pace) {
        self.pacer.hear(pace);
    }

    /// Fixes the input delay from now on, or lets it follow the link.
    pub fn set_delay(&mut self, delay: Option<u32>) {
        self.netcode.delay = delay;
        self.stats.delay = self.netcode.delay_for(None, self.stats.delay);
    }

    /// When [`advance`](Self::advance) next has work, if no frame arrives first.
    pub fn poll_timeout(&self) -> Duration {
        if self.predicted_tick == MAX_TICKS {
            Duration::MAX
        } else {
            self.clock.deadline(self.stall.is_some().into())
        }
    }

    /// The next notice of an event.
    pub fn poll_event(&mut self) -> Option<Notice<G::Event>> {
        self.notices.queue.pop_front()
    }

    /// The game to show.
    pub fn predicted(&self) -> &G {
        &self.predicted
    }

    /// The game as of the last tick that has both inputs.
    pub fn confirmed(&self) -> &G {
        &self.confirmed
    }

    pub(crate) fn confirmed_mut(&mut self) -> &mut G {
        &mut self.confirmed
    }

    /// Both seats' inputs so far.
    pub fn inputs(&self) -> &[Vec<G::Input>; 2] {
        &self.inputs
    }

    /// Whether the game has stood still for long enough to tell the player.
    pub fn is_paused(&self) -> bool {
        self.stall.is_some_and(|lost| lost >= PAUSE_TICKS)
    }

    /// How far the clock is towards the next tick, from 0 to 1.
    pub fn phase(&self, now: Duration) -> f32 {
        self.clock.phase(now)
    }

    /// The delay, rollbacks and stalls. The link's figures are left at zero.
    pub fn stats(&self) -> Stats {
        self.stats
    }
}
