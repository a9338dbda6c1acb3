//! One tick of the game.

use super::radar::LANES;
use super::ship::direction;
use super::{Steering, World};
use crate::collision::Forecast;
use crate::input::axes;
use crate::math::bits;
use crate::score::{judge, wound};
use crate::{Circle, Event, EventKind, Flight, Input, Seat, Storage, Vec2};

/// Bullets that are scanned in one go: a bit each.
const BATCH: usize = u64::BITS as usize;

/// With no more bullets than this in either seat, one word holds the bits of both.
const FEW: usize = BATCH / 2;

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
            Some(found) => highest_first(found, |bit| {
                let seat = Seat::BOTH[usize::from(bit < FEW)];
                self.attend(seat, bit % FEW, starts[seat.other()], &mut sink);
            }),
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
        if self
            .add_bullet(seat, self.shot_along(seat, aim), self.rules.bullet_speed())
            .is_some()
        {
            let ship = &mut self.state.ships[seat];
            ship.reload = ship.cooldown.saturating_sub(1);
        }
    }

    /// Moves a ship, and gives where it started.
    #[inline(always)]
    fn move_ship(&mut self, seat: Seat) -> Vec2 {
        let (ship, push) = (&self.state.ships[seat], self.cache.steering[seat].push);
        let (arena, radius) = (self.rules.arena(), self.rules.ship_radius());
        let end = if ship.speed <= self.rules.ship_speed() {
            let walls = self.rules.ship_index.at(ship.at.wide());
            arena.slide_among(walls, ship.at.wide(), push.wide(), bits(radius))
        } else {
            arena
                .slide(
                    Circle {
                        at: ship.at,
                        radius,
                    },
                    push,
                )
                .wide()
        };
        core::mem::replace(&mut self.state.ships[seat].at, end.in_range())
    }

    /// The bullets to visit, as long as they are few; seat 0 has the high bits. It is asked before
    /// the ships move, so that the processor has the answer by the time that it must branch on it.
    #[inline(never)]
    fn scan_few(&self) -> Option<u64> {
        let scan = |seat: Seat| {
            let (rival, len) = (self.state.ships[seat.other()].at, self.bullets.len[seat]);
            let scan = |places| {
                self.cache.radar[seat].scan(
                    self.state.tick,
                    rival,
                    self.bullets.blips(seat, places),
                )
            };
            (if len <= LANES {
                scan(0..LANES)
            } else {
                scan(0..FEW)
            }) & ((1 << len) - 1)
        };
        let [zero, one] = self.bullets.len;
        (zero.max(one) <= FEW).then(|| scan(Seat::Zero) << FEW | scan(Seat::One))
    }

    /// Free flight needs no work, so only the bullets that the radar picks out are visited.
    #[inline(never)]
    fn move_crowds(&mut self, starts: [Vec2; 2], sink: &mut impl FnMut(Event)) {
        for seat in Seat::BOTH {
            let (rival, mut end) = (starts[seat.other()], self.bullets.len[seat]);
            while end > 0 {
                let first = (end - 1) / BATCH * BATCH;
                let blips = self.bullets.blips(seat, first..end);
                let found =
                    self.cache.radar[seat].scan(self.state.tick.wrapping_sub(1), rival, blips);
                highest_first(found & u64::MAX >> (BATCH - (end - first)), |bit| {
                    self.attend(seat, first + bit, rival, sink);
                });
                end = first;
            }
        }
    }

    /// Settles a bullet that the radar picked out, without a full sweep if it can.
    #[inline(always)]
    fn attend(&mut self, seat: Seat, place: usize, rival: Vec2, sink: &mut impl FnMut(Event)) {
        let (tick, before) = (self.state.tick, self.state.tick.wrapping_sub(1));
        let (chart, mut slot) = (&self.rules.chart, self.bullets.slot(seat, place));
        let (at, velocity) = (slot.record.at(before).wide(), slot.record.velocity.wide());
        let offset = at - rival.wide();
        if !slot.wakes_after(before) {
            let closing = velocity - (self.state.ships[seat.other()].at.wide() - rival.wide());
            let halfway = offset + closing.map(|part| part >> 1);
            let radii = bits(self.rules.ship_radius()) + bits(self.rules.bullet_radius());
            if halfway.dot(halfway) > (radii + (closing.taxicab() >> 1) + 2).pow(2) {
                return;
            }
        } else if !self.cache.radar[seat].is_in_reach(offset)
            && let Some(bounce) = chart.mirror(slot.record.face, at, velocity)
        {
            let event = |bullet, kind| Event {
                tick,
                bullet,
                at: bounce.contact().in_range(),
                kind,
            };
            if slot.record.bounces_left == 0 {
                sink(event(slot.record.id(seat), EventKind::Expire));
                return self.bullets.remove(seat, place);
            }
            let ahead = chart.forecast_leaving(slot.record.face, bounce.origin, bounce.velocity);
            if ahead.free > 0 {
                let (origin, velocity) = (bounce.origin.in_range(), bounce.velocity.in_range());
                slot.set_course(before, origin, velocity, ahead, &self.cache.radar[seat]);
                return sink(event(
                    slot.record.id(seat),
                    slot.record.spend_bounce(velocity),
                ));
            }
        }
        self.fly::<true>(seat, place, rival, sink);
    }

    /// The rule for one bullet's tick.
    #[inline(never)]
    fn fly<const FAST: bool>(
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

#[inline(always)]
fn highest_first(mut set: u64, mut visit: impl FnMut(usize)) {
    while let Some(bit) = set.checked_ilog2() {
        set ^= 1 << bit;
        visit(bit as usize);
    }
}
