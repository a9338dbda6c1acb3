//! Carom with a pickup, a spread shot and a respawn, added through the public interface alone.

use carom_sim::{Circle, Event, Fx, Input, Seat, Shot, Vec2, World};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Where the pickup appears, in turn.
const SPOTS: [Vec2; 2] = [
    Vec2::new(Fx::ZERO, Fx::ONE),
    Vec2::new(Fx::ZERO, Fx::NEG_ONE),
];
const PICKUP_RADIUS: Fx = Fx::lit("0.25");

/// Ticks from one pickup being taken to the next appearing.
const PICKUP_DELAY: u32 = 180;

/// Spread shots in one pickup.
const CHARGES: u32 = 8;

/// The cosine and sine of 15°.
const SPREAD: Vec2 = Vec2::new(Fx::lit("0.965926"), Fx::lit("0.258819"));

/// All of the game's state, so that a clone is a save.
#[derive(Clone)]
pub struct Game {
    pub world: World,
    /// How often each seat has knocked out the other.
    pub knockouts: [u32; 2],
    /// How many pickups have been taken.
    pub pickups: u32,
    pickup_due: u32,
    charges: [u32; 2],
}

impl Game {
    pub fn new() -> Self {
        Self {
            world: World::classic(),
            knockouts: [0; 2],
            pickups: 0,
            pickup_due: 0,
            charges: [0; 2],
        }
    }

    pub fn step(&mut self, inputs: [Input; 2], events: impl FnMut(Event)) {
        for seat in Seat::BOTH {
            self.spread(seat, inputs[seat]);
        }
        self.world.step(inputs, events);
        self.collect();
        for seat in Seat::BOTH {
            self.respawn(seat);
        }
    }

    /// Covers the game's own state as well as the world's.
    pub fn checksum(&self) -> u64 {
        let own = [
            self.knockouts,
            self.charges,
            [self.pickups, self.pickup_due],
        ];
        own.as_flattened()
            .iter()
            .fold(self.world.checksum(), |sum, number| {
                xxh3_64_with_seed(&number.to_le_bytes(), sum)
            })
    }

    /// Flanks the shot that the ship is about to fire with two weaker ones.
    fn spread(&mut self, seat: Seat, input: Input) {
        let ship = self.world.ship(seat);
        if !input.fire || ship.reload > 0 || self.charges[seat] == 0 {
            return;
        }
        self.charges[seat] -= 1;
        let aim = Vec2::from_bits(input.aim[0].into(), input.aim[1].into());
        let middle = self
            .world
            .shot(seat, aim.unit().unwrap_or(ship.push(input.stick)));
        for turn in [SPREAD, Vec2::new(SPREAD.x, -SPREAD.y)] {
            let flank = Shot {
                velocity: middle.velocity.rotated(turn),
                damage: 3,
                bounces: 1,
                ..middle
            };
            // A seat at its limit of live bullets goes without.
            _ = self.world.launch(seat, flank);
        }
    }

    /// Ships that reach the pickup on the same tick both get it, so that no seat is favoured.
    fn collect(&mut self) {
        if self.world.tick() < self.pickup_due {
            return;
        }
        let pickup = Circle {
            at: SPOTS[self.pickups as usize % SPOTS.len()],
            radius: PICKUP_RADIUS,
        };
        for seat in Seat::BOTH {
            let ship = Circle {
                at: self.world.ship(seat).at,
                radius: self.world.rules().ship_radius(),
            };
            if ship.overlaps_circle(pickup) {
                self.charges[seat] = CHARGES;
                self.pickup_due = self.world.tick() + PICKUP_DELAY;
            }
        }
        self.pickups += u32::from(self.world.tick() < self.pickup_due);
    }

    fn respawn(&mut self, seat: Seat) {
        if self.world.ship(seat).health > 0 {
            return;
        }
        self.knockouts[seat.other()] += 1;
        self.charges[seat] = 0;
        let (spawn, health) = (self.world.rules().spawn(seat), self.world.rules().health());
        self.world
            .place_ship(seat, spawn)
            .expect("a spawn point is clear");
        self.world
            .set_health(seat, health)
            .expect("the rules' health is legal");
    }
}
