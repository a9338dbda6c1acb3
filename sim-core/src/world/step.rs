//! One tick of the game.

use super::ship::direction;
use super::{Steering, World};
use crate::collision::Forecast;
use crate::input::axes;
use crate::math::bits;
use crate::score::{judge, wound};
use crate::{Circle, Event, EventKind, Flight, Input, Seat, Storage, Vec2};

impl<S: Storage> World<S> {
    /// Runs one tick: turn, fire, move the ships, move the bullets, judge.
    ///
    /// `sink` gets each seat's `Fire` events, then each seat's other events, from its last bullet
    /// to its first.
    #[inline]
    pub fn step(&mut self, inputs: [Input; 2], mut sink: impl FnMut(Event)) {
        self.command(Seat::Zero, &inputs[0], &mut sink);
        self.command(Seat::One, &inputs[1], &mut sink);
        let few = self.scan_few();
        let starts = [self.move_ship(Seat::Zero), self.move_ship(Seat::One)];
        self.state.tick = self.state.tick.wrapping_add(1);
        match few {
            Some(found) => self.move_few(found, starts, &mut sink),
            None => self.move_crowds(starts, &mut sink),
        }
        self.judge();
    }

    /// [`step`](Self::step) without its shortcuts: everything is tested against everything. It
    /// gives the same bits, far more slowly, and is here so that tests and benchmarks can show both.
    pub fn step_plain(&mut self, inputs: [Input; 2], mut sink: impl FnMut(Event)) {
        let starts = Seat::BOTH.map(|seat| {
            self.cache.steering[seat] = Steering::default();
            self.command(seat, &inputs[seat], &mut sink);
            let body = Circle {
                at: self.state.ships[seat].at,
                radius: self.rules.ship_radius(),
            };
            let push = self.cache.steering[seat].push.wide();
            let end = self
                .rules
                .arena()
                .everything(body)
                .slide(body.at.wide(), push);
            self.state.ships[seat].at = end.in_range();
            body.at
        });
        self.state.tick = self.state.tick.wrapping_add(1);
        for seat in Seat::BOTH {
            // From the last to the first, so that one that fills a gap has already flown.
            for place in (0..self.bullets.len[seat]).rev() {
                self.fly::<false>(seat, place, starts[seat.other()], &mut sink);
            }
        }
        self.judge();
    }

    /// Turns a ship, fires its gun, and reports the bullets that are new since the last step.
    #[inline(always)]
    fn command(&mut self, seat: Seat, input: &Input, sink: &mut impl FnMut(Event)) {
        let (ship, steering) = (&mut self.state.ships[seat], &mut self.cache.steering[seat]);
        if steering.stick != input.stick {
            *steering = ship.steer(input.stick);
        }
        if ship.reload > 0 {
            ship.reload -= 1;
        } else if input.fire {
            self.fire(seat, input.aim);
        }
        while self.state.launched[seat] > 0 {
            let place = self.bullets.len[seat] - usize::from(self.state.launched[seat]);
            let (record, tick) = (self.bullets.get(seat, place), self.state.tick);
            let (bullet, at) = (record.id(seat), record.at(tick));
            sink(Event {
                tick: tick.wrapping_add(1),
                bullet,
                at,
                kind: EventKind::Fire,
            });
            self.state.launched[seat] -= 1;
        }
    }

    fn fire(&mut self, seat: Seat, aim: [i8; 2]) {
        let aim = if aim == [0, 0] {
            self.state.ships[seat].facing
        } else {
            direction(axes(aim))
        };
        let (shot, speed) = (self.shot_along(seat, aim), self.rules.bullet_speed());
        if self.add_bullet(seat, shot, speed).is_some() {
            let ship = &mut self.state.ships[seat];
            ship.reload = ship.cooldown.saturating_sub(1);
        }
    }

    /// The rule for one bullet's tick. `rival` is where the other ship started it.
    #[cold]
    #[inline(never)]
    pub(super) fn fly<const FAST: bool>(
        &mut self,
        seat: Seat,
        place: usize,
        rival: Vec2,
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
            at: rival,
            radius: self.rules.ship_radius(),
        };
        let walls = if FAST {
            arena.around(body, speed)
        } else {
            arena.everything(body)
        };
        let near_ship = !FAST || self.cache.radar[seat].is_in_reach(body.at.wide() - rival.wide());
        let mut flight = Flight::among(walls, body.at.wide(), slot.record.velocity.wide(), speed);
        loop {
            if near_ship
                && let Some(hit) = flight.hits(ship, self.state.ships[seat.other()].at - rival)
            {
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
        let (at, velocity) = (flight.end(), flight.velocity());
        let ahead = if FAST {
            self.rules.chart.forecast(at.wide(), velocity.wide())
        } else {
            Forecast::NONE
        };
        slot.set_course(tick, at, velocity, ahead, &self.cache.radar[seat]);
    }

    #[inline]
    fn judge(&mut self) {
        if self.state.outcome.is_none() {
            self.state.outcome = judge(self.health(), self.state.tick, self.rules.time_limit());
        }
    }
}
