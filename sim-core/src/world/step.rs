//! One tick of the game.

use super::radar::{LANES, Sweep};
use super::ship::direction;
use super::{Steering, World};
use crate::collision::Forecast;
use crate::input::axes;
use crate::math::{Wide, bits};
use crate::score::{judge, wound};
use crate::{Circle, Event, EventKind, Flight, Input, Seat, Storage, Vec2};

/// A ship's course through this tick.
struct Target {
    start: Wide,
    motion: Wide,
}

impl<S: Storage> World<S> {
    /// Runs one tick: turn, fire, move the ships, move the bullets, judge.
    ///
    /// `sink` gets each seat's `Fire` events, then each seat's other events, from its last bullet
    /// to its first.
    #[inline]
    pub fn step(&mut self, inputs: [Input; 2], mut sink: impl FnMut(Event)) {
        self.run::<true>(&inputs, &mut sink);
    }

    /// [`step`](Self::step) without its shortcuts: everything is tested against everything. It
    /// gives the same bits, far more slowly, and is here so that tests and benchmarks can show both.
    pub fn step_plain(&mut self, inputs: [Input; 2], mut sink: impl FnMut(Event)) {
        self.run::<false>(&inputs, &mut sink);
    }

    #[inline]
    fn run<const FAST: bool>(&mut self, inputs: &[Input; 2], sink: &mut impl FnMut(Event)) {
        let zero = self.command::<FAST>(Seat::Zero, &inputs[0], sink);
        let one = self.command::<FAST>(Seat::One, &inputs[1], sink);
        self.state.tick = self.state.tick.wrapping_add(1);
        self.move_bullets::<FAST>(Seat::Zero, &one, sink);
        self.move_bullets::<FAST>(Seat::One, &zero, sink);
        if self.state.outcome.is_none() {
            self.state.outcome = judge(self.health(), self.state.tick, self.rules.time_limit());
        }
    }

    /// Turns a ship, fires its gun and moves it.
    #[inline(always)]
    fn command<const FAST: bool>(
        &mut self,
        seat: Seat,
        input: &Input,
        sink: &mut impl FnMut(Event),
    ) -> Target {
        let (ship, steering) = (&mut self.state.ships[seat], &mut self.cache.steering[seat]);
        if !FAST || steering.stick != input.stick {
            *steering = Steering::new(input.stick, ship.speed);
            ship.facing = steering.facing.unwrap_or(ship.facing);
        }

        if ship.reload > 0 {
            ship.reload -= 1;
        } else if input.fire {
            self.fire(seat, input.aim);
        }
        if self.state.launched[seat] > 0 {
            self.announce(seat, sink);
        }

        let (ship, push) = (
            &mut self.state.ships[seat],
            self.cache.steering[seat].push.wide(),
        );
        let (arena, radius) = (self.rules.arena(), self.rules.ship_radius());
        let start = ship.at.wide();
        let end = if !FAST {
            arena
                .everything(Circle {
                    at: ship.at,
                    radius,
                })
                .slide(start, push)
        } else if ship.speed <= self.rules.ship_speed() {
            arena.slide_among(self.rules.ship_index.at(start), start, push, bits(radius))
        } else {
            arena
                .slide(
                    Circle {
                        at: ship.at,
                        radius,
                    },
                    push.in_range(),
                )
                .wide()
        };
        ship.at = end.in_range();
        Target {
            start,
            motion: end - start,
        }
    }

    fn fire(&mut self, seat: Seat, aim: [i8; 2]) {
        let aim = if aim == [0, 0] {
            self.state.ships[seat].facing
        } else {
            direction(axes(aim))
        };
        if self
            .add_bullet(seat, self.shot_along(seat, aim), self.rules.bullet_speed())
            .is_some()
        {
            let ship = &mut self.state.ships[seat];
            ship.reload = ship.cooldown.saturating_sub(1);
        }
    }

    /// Reports the bullets that are new since the last step.
    #[inline]
    fn announce(&mut self, seat: Seat, sink: &mut impl FnMut(Event)) {
        let (tick, len) = (self.state.tick, self.bullets.len[seat]);
        for place in len - usize::from(core::mem::take(&mut self.state.launched[seat]))..len {
            let record = self.bullets.get(seat, place);
            let (bullet, at) = (record.id(seat), record.at(tick));
            sink(Event {
                tick: tick.wrapping_add(1),
                bullet,
                at,
                kind: EventKind::Fire,
            });
        }
    }

    /// Goes from the last bullet to the first, so that one that fills a gap has already moved.
    #[inline(always)]
    fn move_bullets<const FAST: bool>(
        &mut self,
        seat: Seat,
        target: &Target,
        sink: &mut impl FnMut(Event),
    ) {
        let len = self.bullets.len[seat];
        if !FAST {
            return (0..len)
                .rev()
                .for_each(|place| self.fly::<FAST>(seat, place, target, sink));
        }
        let Some(last) = len.checked_sub(1) else {
            return;
        };
        let halfway = target.start + target.motion.map(|part| part >> 1);
        let reach = self.cache.reach[seat] + (bits(self.state.ships[seat.other()].speed) >> 1);
        let sweep = Sweep::new(
            self.state.tick.wrapping_sub(1),
            halfway,
            reach,
            self.cache.grain,
        );
        let mut first = last / LANES * LANES;
        let mut found = sweep.scan(self.bullets.blips(seat, first)) & ((2 << (last % LANES)) - 1);
        loop {
            // Finds are saved up until the word is full, because every loop's end costs a misprediction.
            if first.is_multiple_of(u64::BITS as usize) {
                while let Some(lane) = found.checked_ilog2() {
                    found ^= 1 << lane;
                    self.attend(seat, first + lane as usize, target, sink);
                }
                if first == 0 {
                    break;
                }
            }
            first -= LANES;
            found = found << LANES | sweep.scan(self.bullets.blips(seat, first));
        }
    }

    /// Settles a bullet that the radar picked out, without a full sweep if it can.
    #[inline(never)]
    fn attend(&mut self, seat: Seat, place: usize, target: &Target, sink: &mut impl FnMut(Event)) {
        let (tick, before) = (self.state.tick, self.state.tick.wrapping_sub(1));
        let (arena, radius) = (self.rules.arena(), bits(self.rules.bullet_radius()));
        let mut slot = self.bullets.slot(seat, place);
        let (at, velocity) = (slot.record.at(before).wide(), slot.record.velocity.wide());
        let offset = at - target.start;
        if !slot.wakes_after(before) {
            let closing = velocity - target.motion;
            let halfway = offset + closing.map(|part| part >> 1);
            let reach = bits(self.rules.ship_radius()) + radius + (closing.taxicab() >> 1) + 2;
            if halfway.dot(halfway) > reach * reach {
                return;
            }
        } else if offset.extent() > self.cache.reach[seat] + target.motion.extent()
            && let Some(bounce) = arena.mirror(slot.record.face, at, velocity, radius)
        {
            let (bullet, at) = (slot.record.id(seat), bounce.contact.in_range());
            if slot.record.bounces_left == 0 {
                sink(Event {
                    tick,
                    bullet,
                    at,
                    kind: EventKind::Expire,
                });
                return self.bullets.remove(seat, place);
            }
            let ahead =
                arena.forecast_leaving(slot.record.face, bounce.origin, bounce.velocity, radius);
            if ahead.free > 0 {
                let (origin, velocity) = (bounce.origin.in_range(), bounce.velocity.in_range());
                slot.set_course(before, origin, velocity, ahead, self.cache.grain);
                return sink(Event {
                    tick,
                    bullet,
                    at,
                    kind: slot.record.spend_bounce(velocity),
                });
            }
        }
        self.fly::<true>(seat, place, target, sink);
    }

    /// The rule for one bullet's tick.
    #[inline(never)]
    fn fly<const FAST: bool>(
        &mut self,
        seat: Seat,
        place: usize,
        target: &Target,
        sink: &mut impl FnMut(Event),
    ) {
        let (tick, arena, radius) = (
            self.state.tick,
            self.rules.arena(),
            self.rules.bullet_radius(),
        );
        let mut slot = self.bullets.slot(seat, place);
        let (bullet, speed) = (slot.record.id(seat), bits(slot.record.speed));
        let body = Circle {
            at: slot.record.at(tick.wrapping_sub(1)),
            radius,
        };
        let ship = Circle {
            at: target.start.in_range(),
            radius: self.rules.ship_radius(),
        };
        let walls = if FAST {
            arena.around(body, speed)
        } else {
            arena.everything(body)
        };
        let mut flight = Flight::among(walls, body.at.wide(), slot.record.velocity.wide(), speed);
        loop {
            if let Some(hit) = flight.hits(ship, target.motion.in_range()) {
                let (victim, damage) = (&mut self.state.ships[seat.other()], slot.record.damage);
                victim.health = wound(victim.health, damage);
                sink(Event {
                    tick,
                    bullet,
                    at: hit.at,
                    kind: EventKind::Hit { damage },
                });
                return self.bullets.remove(seat, place);
            }
            let Some(contact) = flight.bounce() else {
                break;
            };
            let kind = slot.record.spend_bounce(flight.velocity());
            sink(Event {
                tick,
                bullet,
                at: contact.at,
                kind,
            });
            if kind == EventKind::Expire {
                return self.bullets.remove(seat, place);
            }
        }
        let (at, velocity): (Vec2, Vec2) = (flight.end(), flight.velocity());
        let ahead = if FAST {
            arena.forecast(at.wide(), velocity.wide(), bits(radius))
        } else {
            Forecast::NONE
        };
        slot.set_course(tick, at, velocity, ahead, self.cache.grain);
    }
}
