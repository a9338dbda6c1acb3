//! A match on this machine, between people or bots.

use std::time::Duration;

use carom_net::{Controls, MAX_TICKS, Name, Replay, Status, Verdict, View};
use carom_sim::{Bot, Event, HeapWorld, Input, Rules, Seat};

use super::Timestep;

pub struct Local {
    world: HeapWorld,
    names: [Name; 2],
    bots: [Option<Bot>; 2],
    countdown: Duration,
    timestep: Timestep,
    played: Vec<[Input; 2]>,
    verdict: Option<Verdict>,
}

impl Local {
    pub const COUNTDOWN: Duration = Duration::from_secs(3);

    pub fn new(
        rules: &Rules,
        names: [Name; 2],
        bots: [Option<Bot>; 2],
        countdown: Duration,
    ) -> Self {
        let world = HeapWorld::sized_for(rules);
        Self {
            world,
            names,
            bots,
            countdown,
            timestep: Timestep::default(),
            played: Vec::new(),
            verdict: None,
        }
    }

    pub fn skip_countdown(&mut self) {
        self.countdown = Duration::ZERO;
    }

    /// `controls` is asked for every seat that has no bot.
    pub fn advance(
        &mut self,
        elapsed: Duration,
        controls: Controls,
        mut events: impl FnMut(Event),
    ) {
        let running = elapsed.saturating_sub(self.countdown);
        self.countdown = self.countdown.saturating_sub(elapsed);
        for _ in 0..self.timestep.ticks(running) {
            if self.is_over() {
                break;
            }
            let inputs = Seat::BOTH.map(|seat| match &mut self.bots[seat] {
                Some(bot) => bot.input(&self.world, seat),
                None => controls(&self.world, seat),
            });
            self.played.push(inputs);
            self.world.step(inputs, &mut events);
            self.verdict = self.is_over().then(|| self.replay().verdict);
        }
    }

    fn is_over(&self) -> bool {
        self.world.outcome().is_some() || self.world.tick() == MAX_TICKS
    }

    pub fn status(&self) -> Status {
        if let Some(verdict) = self.verdict {
            Status::Ended(verdict)
        } else if self.countdown.is_zero() {
            Status::Playing
        } else {
            Status::Countdown(self.countdown)
        }
    }

    /// It has a seat only when one person plays a bot.
    pub fn view(&self) -> View<'_> {
        let seat = matches!(self.bots, [None, Some(_)]).then_some(Seat::Zero);
        let phase = if self.is_over() {
            1.0
        } else {
            self.timestep.phase()
        };
        View {
            world: &self.world,
            seat,
            names: &self.names,
            health: self.world.health(),
            phase,
        }
    }

    pub fn replay(&self) -> Replay {
        Replay::record(
            self.world.rules(),
            self.names.clone(),
            self.played.iter().copied(),
        )
    }
}
