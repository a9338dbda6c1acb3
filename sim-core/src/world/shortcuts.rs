//! What makes the step fast. None of it changes a result.
//!
//! Free flight needs no work, so only the bullets that the radar picks out are visited, and most
//! of those are at the flat face that was forecast for them.

use super::World;
use super::radar::LANES;
use crate::math::bits;
use crate::{Circle, Event, EventKind, Seat, Storage, Vec2};

/// Bullets that are scanned in one go: a bit each.
const BATCH: usize = u64::BITS as usize;

/// With no more bullets than this in either seat, one word holds the bits of both.
const FEW: usize = BATCH / 2;

impl<S: Storage> World<S> {
    /// Moves a ship, and gives where it started.
    #[inline(always)]
    pub(super) fn move_ship(&mut self, seat: Seat) -> Vec2 {
        let (ship, push) = (&self.state.ships[seat], self.cache.steering[seat].push);
        let (arena, radius) = (self.rules.arena(), self.rules.ship_radius());
        let end = if ship.speed <= self.rules.ship_speed() {
            let walls = self.rules.ship_index.at(ship.at.wide());
            arena.slide_among(walls, ship.at.wide(), push.wide(), bits(radius))
        } else {
            core::hint::cold_path();
            let at = ship.at;
            arena.slide(Circle { at, radius }, push).wide()
        };
        core::mem::replace(&mut self.state.ships[seat].at, end.in_range())
    }

    /// The bullets to visit, as long as they are few; seat 0 has the high bits. It is asked before
    /// the ships move, so that the processor has the answer by the time that it must branch on it.
    #[inline(always)]
    pub(super) fn scan_few(&self) -> Option<u64> {
        let [zero, one] = self.bullets.len;
        match zero.max(one) {
            most if most <= LANES => Some(self.scan_both(LANES)),
            most if most <= FEW => Some(self.scan_both(FEW)),
            _ => None,
        }
    }

    #[inline(always)]
    fn scan_both(&self, places: usize) -> u64 {
        let mut found = 0;
        for seat in Seat::BOTH {
            let (rival, blips) = (
                self.state.ships[seat.other()].at,
                self.bullets.blips(seat, 0..places),
            );
            let live = (1 << self.bullets.len[seat]) - 1;
            found =
                found << FEW | self.cache.radar[seat].scan(self.state.tick, rival, blips) & live;
        }
        found
    }

    #[inline(always)]
    pub(super) fn move_few(&mut self, found: u64, starts: [Vec2; 2], sink: &mut impl FnMut(Event)) {
        highest_first(found, |bit| {
            let seat = Seat::BOTH[usize::from(bit < FEW)];
            self.attend(seat, bit % FEW, starts[seat.other()], sink);
        });
    }

    /// Scans and visits any number of bullets, a batch at a time.
    #[inline(never)]
    pub(super) fn move_crowds(&mut self, starts: [Vec2; 2], sink: &mut impl FnMut(Event)) {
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
}

#[inline(always)]
fn highest_first(mut set: u64, mut visit: impl FnMut(usize)) {
    while let Some(bit) = set.checked_ilog2() {
        set ^= 1 << bit;
        visit(bit as usize);
    }
}
