//! One tick of the game.

use super::ship::direction;
use super::{Steering, World};
use crate::collision::slide;
use crate::duel::input::axes;
use crate::duel::score::judge;
use crate::engine::{self, Fate};
use crate::{BulletId, Event, EventKind, Input, Seat, Storage, Vec2};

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
        self.move_ship(Seat::Zero);
        self.move_ship(Seat::One);
        self.state.tick = self.state.tick.wrapping_add(1);
        match few {
            Some(0) => {}
            Some(found) => self.move_few(found, &mut sink),
            None => self.move_many(&mut sink),
        }
        self.judge();
    }

    /// [`step`](Self::step) without its shortcuts: everything is tested against everything. It
    /// gives the same bits, far more slowly, and is here so that tests and benchmarks can show both.
    pub fn step_plain(&mut self, inputs: [Input; 2], mut sink: impl FnMut(Event)) {
        for seat in Seat::BOTH {
            self.cache.steering[seat] = Steering::default();
            self.command(seat, &inputs[seat], &mut sink);
            let (at, push) = (self.state.ships[seat].at, self.cache.steering[seat].push);
            let walls = self.rules.ship_probe().everything();
            self.state.ships[seat].at = slide(&walls, at.wide(), push.wide()).in_range();
            self.cache.starts[seat] = at;
        }
        self.state.tick = self.state.tick.wrapping_add(1);
        for seat in Seat::BOTH {
            // From the last to the first, so that one that fills a gap has already flown.
            for place in (0..self.bullets.len[seat]).rev() {
                self.fly::<false>(seat, place, &mut sink);
            }
        }
        self.judge();
    }

    /// Reports the bullets that were launched since the last step, turns a ship and fires its gun.
    #[inline(always)]
    fn command(&mut self, seat: Seat, input: &Input, sink: &mut impl FnMut(Event)) {
        if self.state.launched[seat] > 0 {
            self.report_launches(seat, sink);
        }
        let (ship, steering) = (&mut self.state.ships[seat], &mut self.cache.steering[seat]);
        if steering.stick != input.stick {
            (steering.stick, steering.push) = (input.stick, ship.steer(input.stick));
        }
        if ship.reload > 0 {
            ship.reload -= 1;
        } else if input.fire {
            self.fire(seat, input.aim, sink);
        }
        self.state.launched[seat] = 0;
    }

    #[cold]
    fn report_launches(&self, seat: Seat, sink: &mut impl FnMut(Event)) {
        let len = self.bullets.len[seat];
        for place in len - usize::from(self.state.launched[seat])..len {
            let record = self.bullets.get(seat, place);
            sink(self.fire_event(record.id(seat), record.at(self.state.tick)));
        }
    }

    #[inline(never)]
    fn fire(&mut self, seat: Seat, aim: [i8; 2], sink: &mut impl FnMut(Event)) {
        let aim = if aim == [0, 0] {
            self.state.ships[seat].facing
        } else {
            direction(axes(aim))
        };
        let (shot, speed) = (self.shot_along(seat, aim), self.rules.bullet_speed());
        if let Some(bullet) = self.add_bullet(seat, shot, speed) {
            let ship = &mut self.state.ships[seat];
            ship.reload = ship.cooldown.saturating_sub(1);
            sink(self.fire_event(bullet, shot.at));
        }
    }

    #[inline(always)]
    fn fire_event(&self, bullet: BulletId, at: Vec2) -> Event {
        Event {
            tick: self.state.tick.wrapping_add(1),
            bullet,
            at,
            kind: EventKind::Fire,
        }
    }

    /// Flies one bullet for a tick.
    #[cold]
    #[inline(never)]
    pub(super) fn fly<const FAST: bool>(
        &mut self,
        seat: Seat,
        place: usize,
        sink: &mut impl FnMut(Event),
    ) {
        let before = self.state.tick.wrapping_sub(1);
        let (slot, probe, mut rival) = self.bullet_context(seat, place, sink);
        if engine::fly::<_, FAST>(slot, before, probe, &mut rival) == Fate::Ended {
            self.bullets.remove(seat, place);
        }
    }

    #[inline]
    fn judge(&mut self) {
        if self.state.outcome.is_none() {
            self.state.outcome = judge(self.health(), self.state.tick, self.rules.time_limit());
        }
    }
}
