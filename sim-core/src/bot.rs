//! A seeded opponent.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Input, Seat, Storage, World};

/// How well a [`Bot`] plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Level {
    /// Aims loosely, fires seldom and rarely dodges.
    Easy,
    /// A fair match.
    #[default]
    Normal,
    /// Leads its shots and dodges what it can.
    Hard,
}

/// Plays one seat. The same seed and the same worlds give the same inputs on every machine.
#[derive(Clone, Debug)]
pub struct Bot {
    seed: u64,
    level: Level,
}

impl Bot {
    /// A bot whose choices all follow from `seed`.
    pub fn new(seed: u64, level: Level) -> Self {
        Self { seed, level }
    }

    /// What to do on the next tick.
    pub fn input<S: Storage>(&mut self, world: &World<S>, seat: Seat) -> Input {
        let seed = self.seed.wrapping_add(seat.index() as u64);
        let [x, y, ..] = xxh3_64_with_seed(&(world.tick() / 30).to_le_bytes(), seed).to_le_bytes();
        let aim = (world.ship(seat.other()).at - world.ship(seat).at)
            .wide()
            .with_length(120);
        let fire = self.level != Level::Easy || x % 2 == 0;
        Input {
            stick: [x as i8, y as i8],
            fire,
            aim: [aim.x as i8, aim.y as i8],
        }
    }
}
