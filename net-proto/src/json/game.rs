//! What is the same against either kind of rival: the three-frame queue, the clock and the ending.

use std::{collections::VecDeque, time::Duration};

use carom_sim::{Event, HeapLedger, HeapWorld, Input, Seat, Ship, TICKS_PER_SECOND};

use super::{
    QUEUE,
    exchange::Exchange,
    message::{Colour, Frame, InputObject},
};
use crate::{
    Claims, Controls, Duel, Failure, Label, MAX_TICKS, Name, Reason, Replay, SeatSet, Verdict,
};

pub(super) const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND as u64);
/// For the rival's next input, as in the Unity client.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);
/// A shorter stick neither moves nor turns a ship.
pub(super) const DEAD_ZONE: f32 = 0.1;
/// Events kept for a caller that does not read them. The oldest go first.
const MAX_EVENTS: usize = 1 << 14;

/// The match as we see it. We are seat 0.
pub(super) struct State {
    pub world: HeapWorld,
    pub ledger: HeapLedger,
    pub events: VecDeque<Event>,
}

impl State {
    pub fn new(world: HeapWorld, ledger: HeapLedger) -> Self {
        Self {
            world,
            ledger,
            events: VecDeque::new(),
        }
    }

    /// Runs a tick, and gives its events.
    pub fn step(&mut self, inputs: [Input; 2]) -> impl Iterator<Item = &Event> {
        self.events
            .drain(..self.events.len().saturating_sub(MAX_EVENTS));
        let old = self.events.len();
        self.world
            .step(inputs, |event| self.events.push_back(event));
        self.events.range(old..)
    }
}

/// How ticks are run and hits are settled, which depends on who the rival is.
pub(super) trait Mode: Send {
    /// Takes the rival's next input, which came with this `requireNextFrame`. False refuses it.
    fn take(&mut self, state: &mut State, object: &InputObject<'_>, required: Frame) -> bool;

    /// Takes a `hit-bullet`.
    fn take_hit(&mut self, state: &mut State, colour: Colour, fired: Frame);

    /// Takes our next input, and gives what goes in its `carom` key.
    fn queue(&mut self, state: &mut State, input: Input, reported: Ship) -> String;

    /// Runs a tick if it can, and reports the hits in it.
    fn step(&mut self, state: &mut State, exchange: &mut Exchange) -> Step;

    /// Settles a match that stopped after `ticks`, and gives the checksum there.
    fn finish(&mut self, state: &mut State, names: &[Name; 2], ticks: u32)
    -> (u64, Option<Replay>);

    /// Whether the rival cannot finish without the last inputs that we have read.
    fn needs_last_inputs(&self) -> bool;
}

/// What became of a tick that was due.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    /// It ran one input of each side.
    Paired,
    /// It ran with the ships idle.
    Idle,
    /// It waits for the rival's input.
    Waiting,
}

pub(super) struct Game {
    pub state: State,
    pub mode: Box<dyn Mode>,
    pub names: [Name; 2],
    trigger: Trigger,
    /// Our ship before the latest pair of inputs moved it, which is what Unity would report.
    reported: Ship,
    frames_run: u32,
    pub next_tick: Duration,
    pub progress_at: Duration,
    pub stalled: Duration,
    pub replay: Option<Replay>,
}

impl Game {
    pub fn new(now: Duration, state: State, mode: Box<dyn Mode>, names: [Name; 2]) -> Self {
        Self {
            reported: state.world.ship(Seat::Zero),
            state,
            mode,
            names,
            trigger: Trigger {
                heading: [0, Input::FULL],
                reload: 0,
            },
            frames_run: 0,
            next_tick: now,
            progress_at: now,
            stalled: Duration::ZERO,
            replay: None,
        }
    }

    /// Runs the ticks that are due, and gives the result once there is one.
    pub fn advance(
        &mut self,
        now: Duration,
        exchange: &mut Exchange,
        controls: Controls<'_>,
    ) -> Option<Result<Verdict, Failure>> {
        let lost = now > self.progress_at + PATIENCE;
        loop {
            if self.state.ledger.outcome().is_some() || self.state.world.tick() >= MAX_TICKS {
                return Some(Ok(self.finish()));
            } else if lost {
                return Some(Err(super::RIVAL_LOST));
            }
            self.read_controls(now, exchange, controls);
            if now < self.next_tick {
                return None;
            }
            let before = self.state.world.ship(Seat::Zero);
            match self.mode.step(&mut self.state, exchange) {
                Step::Paired => {
                    (self.reported, self.frames_run, self.progress_at) =
                        (before, self.frames_run + 1, now)
                }
                Step::Idle => self.stalled += TICK,
                Step::Waiting => {
                    // The tick stays due, so that it runs the moment that the input comes.
                    self.stalled += now - std::mem::replace(&mut self.next_tick, now);
                    return None;
                }
            }
            self.next_tick += TICK;
        }
    }

    fn read_controls(&mut self, now: Duration, exchange: &mut Exchange, controls: Controls<'_>) {
        while exchange.next_frame < self.frames_run + QUEUE && exchange.has_room() {
            let world = &self.state.world;
            let input = self
                .trigger
                .resolve(controls(world, Seat::Zero), world.rules().cooldown());
            let note = self.mode.queue(&mut self.state, input, self.reported);
            exchange.push(now, input, self.reported, &note);
        }
    }

    fn finish(&mut self) -> Verdict {
        let outcome = self.state.ledger.outcome();
        let ticks = outcome.map_or(self.state.world.tick(), |outcome| outcome.tick);
        let (checksum, replay) = self.mode.finish(&mut self.state, &self.names, ticks);
        self.replay = replay;
        let ledger = &self.state.ledger;
        let outcome = outcome.map(Duel::describe);
        Verdict {
            ranks: outcome.map(|(ranks, _)| ranks),
            reason: outcome.map_or(Reason::Abandoned, |(_, word)| {
                Reason::Decided(Label::new(word))
            }),
            ticks,
            checksum: Some(checksum),
            scores: ledger.health().into_iter().map(i32::from).collect(),
            removed: SeatSet::default(),
            claims: Claims {
                agreed: ledger.agreed(),
                disputed: ledger.disputed(),
            },
        }
    }
}

/// On the wire `isFire` is a shot and not a held trigger, and every shot has a direction. So the
/// cooldown and the facing are worked out as each input is read, three frames before it runs.
struct Trigger {
    heading: [i8; 2],
    reload: u16,
}

impl Trigger {
    fn resolve(&mut self, input: Input, cooldown: u16) -> Input {
        // The step clamps too, but −128 would not survive being turned round.
        let [stick, aim] = [input.stick, input.aim]
            .map(|pair| pair.map(|part| part.clamp(-Input::FULL, Input::FULL)));
        let [x, y] = stick.map(f32::from);
        if x.hypot(y) >= DEAD_ZONE * f32::from(Input::FULL) {
            self.heading = stick;
        }
        let fire = input.fire && self.reload == 0;
        self.reload = if fire { cooldown } else { self.reload }.saturating_sub(1);
        let aim = match aim {
            _ if !fire => [0, 0],
            [0, 0] => self.heading,
            aim => aim,
        };
        Input { stick, fire, aim }
    }
}
