//! One tick of the game.

use super::bullets::LANES;
use super::ship::direction;
use super::{Bullet, Steering, World};
use crate::input::axes;
use crate::math::bits;
use crate::score::{judge, wound};
use crate::{Circle, Event, EventKind, Flight, Input, Seat, Storage, Vec2};

/// How far rounding can take a velocity's length from its speed, in raw bits.
pub(super) const SPEED_ERROR: i64 = 4;

/// A ship's course through this tick.
#[derive(Clone, Copy)]
struct Target {
    body: Circle,
    motion: Vec2,
}

impl<S: Storage> World<S> {
    /// Runs one tick: turn, fire, move the ships, move the bullets, judge.
    ///
    /// `sink` gets each seat's `Fire` events, then each seat's other events, from its last bullet
    /// to its first.
    #[inline]
    pub fn step(&mut self, inputs: [Input; 2], mut sink: impl FnMut(Event)) {
        self.run::<true>(inputs, &mut sink);
    }

    /// [`step`](Self::step) without its shortcuts: everything is tested against everything. It
    /// gives the same bits, far more slowly, and is here so that tests and benchmarks can show both.
    pub fn step_plain(&mut self, inputs: [Input; 2], mut sink: impl FnMut(Event)) {
        self.run::<false>(inputs, &mut sink);
    }

    #[inline]
    fn run<const FAST: bool>(&mut self, inputs: [Input; 2], sink: &mut impl FnMut(Event)) {
        for seat in Seat::BOTH {
            self.turn::<FAST>(seat, inputs[seat].stick);
            self.fire(seat, inputs[seat], sink);
        }
        let targets = Seat::BOTH.map(|seat| self.move_ship::<FAST>(seat));
        self.state.tick = self.state.tick.wrapping_add(1);
        for seat in Seat::BOTH {
            self.move_bullets::<FAST>(seat, targets[seat.other()], sink);
        }
        if self.state.outcome.is_none() {
            self.state.outcome = judge(self.health(), self.state.tick, self.rules.time_limit());
        }
    }

    #[inline]
    fn turn<const FAST: bool>(&mut self, seat: Seat, stick: [i8; 2]) {
        let (ship, steering) = (&mut self.state.ships[seat], &mut self.cache.steering[seat]);
        if !FAST || steering.stick != stick {
            *steering = Steering::new(stick, ship.speed);
        }
        ship.facing = steering.facing.unwrap_or(ship.facing);
    }

    #[inline]
    fn fire(&mut self, seat: Seat, input: Input, sink: &mut impl FnMut(Event)) {
        let ship = self.state.ships[seat];
        self.state.ships[seat].reload = ship.reload.saturating_sub(1);
        if input.fire && ship.reload == 0 {
            let aim = if input.aim == [0, 0] {
                ship.facing
            } else {
                direction(axes(input.aim))
            };
            if self
                .add_bullet(seat, self.shot_along(seat, aim), self.rules.bullet_speed())
                .is_some()
            {
                self.state.ships[seat].reload = ship.cooldown.saturating_sub(1);
            }
        }
        let (len, launched) = (
            self.bullets.len[seat],
            core::mem::take(&mut self.state.launched[seat]),
        );
        for slot in len - usize::from(launched)..len {
            let Bullet { id: bullet, at, .. } = self.bullets.get(seat, slot);
            sink(Event {
                tick: self.state.tick.wrapping_add(1),
                bullet,
                at,
                kind: EventKind::Fire,
            });
        }
    }

    #[inline]
    fn move_ship<const FAST: bool>(&mut self, seat: Seat) -> Target {
        let (ship, push) = (&mut self.state.ships[seat], self.cache.steering[seat].push);
        let (arena, body) = (
            self.rules.arena(),
            Circle {
                at: ship.at,
                radius: self.rules.ship_radius(),
            },
        );
        ship.at = if FAST {
            arena.slide(body, push)
        } else {
            arena
                .everything(body)
                .slide(body.at.wide(), push.wide())
                .narrow()
        };
        Target {
            body,
            motion: ship.at - body.at,
        }
    }

    /// Goes from the last bullet to the first, so that one that fills a gap has already moved.
    #[inline]
    fn move_bullets<const FAST: bool>(
        &mut self,
        seat: Seat,
        target: Target,
        sink: &mut impl FnMut(Event),
    ) {
        let len = self.bullets.len[seat];
        if !FAST {
            for slot in (0..len).rev() {
                self.fly::<FAST>(slot, self.bullets.get(seat, slot), target, sink);
            }
            return;
        }
        let reach =
            bits(target.body.radius + self.rules.bullet_radius() + self.cache.top_speed[seat])
                + target.motion.wide().extent()
                + SPEED_ERROR;
        for first in (0..len).step_by(LANES).rev() {
            let chunk = self.bullets.chunk_mut(seat, first);
            let live = (1 << (len - first).min(LANES)) - 1;
            let mut flagged = chunk.advance(self.state.tick, target.body.at, reach as i32) & live;
            while let Some(lane) = flagged.checked_ilog2() {
                flagged ^= 1 << lane;
                let slot = first + lane as usize;
                let mut bullet = self.bullets.get(seat, slot);
                bullet.at -= bullet.velocity;
                self.fly::<FAST>(slot, bullet, target, sink);
            }
        }
    }

    /// The rule for one bullet's tick.
    fn fly<const FAST: bool>(
        &mut self,
        slot: usize,
        mut bullet: Bullet,
        target: Target,
        sink: &mut impl FnMut(Event),
    ) {
        let (arena, speed) = (self.rules.arena(), bits(bullet.speed));
        let body = Circle {
            at: bullet.at,
            radius: self.rules.bullet_radius(),
        };
        let walls = if FAST {
            arena.around(body, speed)
        } else {
            arena.everything(body)
        };
        let mut flight = Flight::among(walls, bullet.at.wide(), bullet.velocity.wide(), speed);
        let (tick, id) = (self.state.tick, bullet.id);
        let mut report = |at, kind| {
            sink(Event {
                tick,
                bullet: id,
                at,
                kind,
            })
        };
        loop {
            if let Some(hit) = flight.hits(target.body, target.motion) {
                let victim = &mut self.state.ships[id.seat.other()];
                victim.health = wound(victim.health, bullet.damage);
                report(
                    hit.at,
                    EventKind::Hit {
                        damage: bullet.damage,
                    },
                );
                return self.bullets.remove(id.seat, slot);
            }
            let Some(contact) = flight.bounce() else {
                break;
            };
            if bullet.bounces_left == 0 {
                report(contact.at, EventKind::Expire);
                return self.bullets.remove(id.seat, slot);
            }
            bullet.bounces_left -= 1;
            bullet.bounces += 1;
            report(
                contact.at,
                EventKind::Bounce {
                    count: bullet.bounces,
                    velocity: flight.velocity(),
                },
            );
        }
        (bullet.at, bullet.velocity) = (flight.end(), flight.velocity());
        let wake = if FAST {
            self.wake(&bullet)
        } else {
            tick.wrapping_add(1)
        };
        self.bullets.set(slot, &bullet, wake);
    }

    /// The first tick on which a bullet could meet a wall.
    #[inline]
    pub(super) fn wake(&self, bullet: &Bullet) -> u32 {
        let body = Circle {
            at: bullet.at,
            radius: self.rules.bullet_radius(),
        };
        let free = self.rules.arena().free_ticks(body, bullet.velocity.wide());
        self.state.tick.wrapping_add(free + 1)
    }
}
