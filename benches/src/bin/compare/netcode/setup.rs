//! What every engine is given: a link, controls and a game.

use std::ops::Range;
use std::time::Duration;

use carom_benches::{Dice, stick};
use carom_net::netem::{Pipe, Profile};
use carom_sim::{Input, Rules, Seat};

/// Ticks between reading an input and running it.
pub const INPUT_DELAY: u32 = 2;

/// The path from one player to the other.
#[derive(Clone, Copy)]
pub struct Link {
    pub round_trip_ms: u32,
    pub loss_percent: u32,
}

#[derive(Clone, Copy)]
pub enum Controls {
    /// Eight directions or none, chosen again on one tick in 20.
    Keys,
    /// A stick that turns a little on every tick.
    Analog,
}

#[derive(Clone)]
pub struct Setup {
    pub link: Link,
    pub controls: Controls,
    pub outage: Option<Range<Duration>>,
    /// How long the match will be played.
    pub ticks: usize,
}

impl Setup {
    /// One of `hops` pipes which, end to end, have the link's delay and loss in one direction.
    pub fn pipe(&self, hops: u32, seed: u64) -> Pipe {
        let delay = Duration::from_millis(self.link.round_trip_ms.into()) / 2 / hops;
        let delivered = 1.0 - f64::from(self.link.loss_percent) / 100.0;
        let loss = 1.0 - delivered.powf(1.0 / f64::from(hops));
        // With bursts of this mean length, each loss is independent of the last.
        let burst = 1.0 / (1.0 - loss);
        let mut pipe = Pipe::new(
            Profile {
                delay,
                loss,
                burst,
                ..Profile::PERFECT
            },
            seed,
        );
        if let Some(outage) = &self.outage {
            pipe.cut(outage.clone());
        }
        pipe
    }

    /// A seat's inputs, made beforehand so that they cost no engine anything. The trigger is
    /// pressed or released on one tick in 12.
    pub fn inputs(&self, seat: Seat) -> Vec<Input> {
        let mut dice = Dice::new(seat.index() as u64);
        let (mut input, mut angle) = (Input::default(), 0.0);
        let next = |_| {
            input.fire ^= dice.one_in(12);
            match self.controls {
                Controls::Keys if dice.one_in(20) => {
                    input.stick = [(); 2].map(|()| (dice.roll(3) as i8 - 1) * Input::FULL);
                }
                Controls::Keys => {}
                Controls::Analog => {
                    angle += dice.angle().sin() / 4.0;
                    input.stick = stick(angle);
                }
            }
            input
        };
        (0..self.ticks).map(next).collect()
    }
}

/// The classic game, made endless.
pub fn game() -> Rules {
    endless("")
}

/// The nearest that Carom's client comes to a game that does nothing: the same inputs move the
/// ships, but each fires once at the start and then has no bullet for as long as we measure.
pub fn game_without_bullets() -> Rules {
    endless("bullet.cooldown = 36000")
}

fn endless(changes: &str) -> Rules {
    Rules::from_toml(&format!(
        "match.time_limit = 0\nbullet.damage = 0\n{changes}"
    ))
    .expect("these rules are valid")
}
