//! Four players, each against all, from the collision pieces and vectors alone.
//!
//! `World` has two seats, but nothing beneath it knows about seats. All of this is integer
//! arithmetic, so it too plays out the same on every machine.

use carom_sim::{Arena, Circle, Flight, Fx, Rect, TICKS_PER_SECOND, Vec2};

const SHIP_RADIUS: Fx = Fx::lit("0.25");
const BULLET_RADIUS: Fx = Fx::lit("0.05");
/// Speeds are in units a tick.
const SHIP_SPEED: Fx = Fx::lit("0.04");
const BULLET_SPEED: Fx = Fx::lit("0.12");

struct Ship {
    name: &'static str,
    body: Circle,
    health: u8,
    /// Ticks between shots.
    cooldown: u32,
    /// How far it moves in the present tick.
    motion: Vec2,
}

struct Bullet {
    owner: &'static str,
    body: Circle,
    velocity: Vec2,
    bounces_left: u8,
}

impl Bullet {
    /// Flies for a tick, one straight leg at a time, and says whether it is still alive.
    fn fly(&mut self, arena: &Arena, ships: &mut [Ship]) -> bool {
        let mut flight = Flight::new(arena, self.body, self.velocity, BULLET_SPEED);
        loop {
            let rivals = ships.iter_mut().filter(|ship| ship.name != self.owner);
            let hits =
                rivals.filter_map(|ship| Some((flight.hits(ship.body, ship.motion)?.time, ship)));
            if let Some((_, ship)) = hits.min_by_key(|&(time, _)| time) {
                ship.health = ship.health.saturating_sub(1);
                return false;
            }
            match flight.bounce() {
                None => break,
                Some(_) if self.bounces_left == 0 => return false,
                Some(_) => self.bounces_left -= 1,
            }
        }
        (self.body.at, self.velocity) = (flight.end(), flight.velocity());
        true
    }
}

struct Game {
    arena: Arena,
    ships: Vec<Ship>,
    bullets: Vec<Bullet>,
    tick: u32,
}

impl Game {
    fn new() -> Self {
        let point = |x: i8, y: i8| Vec2::new(x.into(), y.into());
        let pillar = |(x, y)| Rect::around(point(x, y), point(1, 1) * Fx::lit("0.4"));
        let pillars = [(2, 0), (0, 2), (-2, 0), (0, -2)].map(pillar);
        let ship = |name, at, cooldown| Ship {
            name,
            body: Circle {
                at,
                radius: SHIP_RADIUS,
            },
            health: 10,
            cooldown,
            motion: Vec2::ZERO,
        };
        Self {
            arena: Arena::new(point(5, 5), &pillars).expect("this is a valid arena"),
            ships: vec![
                ship("Red", point(-4, -4), 20),
                ship("Green", point(4, -4), 21),
                ship("Blue", point(4, 4), 22),
                ship("Gold", point(-4, 4), 23),
            ],
            bullets: Vec::new(),
            tick: 0,
        }
    }

    /// Where a player's controls would go: each ship spirals in on its nearest rival, firing.
    fn stick_and_aim(&self, ship: &Ship) -> (Vec2, Vec2) {
        let rivals = self.ships.iter().filter(|rival| rival.name != ship.name);
        let offsets = rivals.map(|rival| rival.body.at - ship.body.at);
        let aim = offsets
            .min_by_key(|offset| offset.length())
            .unwrap_or(Vec2::UP);
        (aim + aim.perpendicular(), aim)
    }

    fn step(&mut self) {
        self.tick += 1;
        let controls: Vec<_> = self
            .ships
            .iter()
            .map(|ship| self.stick_and_aim(ship))
            .collect();
        for (ship, (stick, aim)) in self.ships.iter_mut().zip(controls) {
            ship.motion = self.arena.slide(ship.body, stick.with_length(SHIP_SPEED)) - ship.body.at;
            if self.tick.is_multiple_of(ship.cooldown) {
                self.bullets.push(Bullet {
                    owner: ship.name,
                    body: Circle {
                        at: ship.body.at,
                        radius: BULLET_RADIUS,
                    },
                    velocity: aim.with_length(BULLET_SPEED),
                    bounces_left: 2,
                });
            }
        }
        // Bullets are swept against the ships as they move, so the ships arrive only afterwards.
        self.bullets
            .retain_mut(|bullet| bullet.fly(&self.arena, &mut self.ships));
        for ship in &mut self.ships {
            ship.body.at += ship.motion;
        }
    }
}

fn main() {
    let mut game = Game::new();
    while game.ships.len() > 1 {
        game.step();
        for ship in game.ships.extract_if(.., |ship| ship.health == 0) {
            println!("tick {}: {} is out", game.tick, ship.name);
        }
        assert!(game.ships.iter().all(|ship| game.arena.is_clear(ship.body)));
        assert!(game.tick < 300 * TICKS_PER_SECOND, "nobody wins");
    }
    match game.ships.first() {
        Some(ship) => println!("{} wins with {} health", ship.name, ship.health),
        None => println!("a draw"),
    }
}
