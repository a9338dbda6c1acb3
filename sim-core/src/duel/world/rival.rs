//! The duel's rule for the bullet engine: a bullet hits only its owner's rival.

use super::bullets::Data;
use super::{Cache, State, World};
use crate::collision::{Leg, Probe};
use crate::duel::score::wound;
use crate::engine::{Record, Slot, Targets, may_meet};
use crate::math::{Wide, bits};
use crate::{Circle, Contact, Event, EventKind, Rules, Seat, Storage, Vec2};

/// The world as one seat's bullets see it.
pub(super) struct Rival<'a, F> {
    state: &'a mut State,
    cache: &'a Cache,
    rules: &'a Rules,
    /// Whose bullets they are.
    seat: Seat,
    sink: &'a mut F,
}

impl<S: Storage> World<S> {
    /// What the engine needs to fly one of `seat`'s bullets.
    #[inline(always)]
    pub(super) fn bullet_context<'a, F>(
        &'a mut self,
        seat: Seat,
        place: usize,
        sink: &'a mut F,
    ) -> (Slot<'a, Data>, Probe<'a>, Rival<'a, F>) {
        let rival = Rival {
            state: &mut self.state,
            cache: &self.cache,
            rules: &self.rules,
            seat,
            sink,
        };
        let slot = self.bullets.slot(seat, place, self.cache.broad_phase.grain);
        (slot, self.rules.bullet_probe(), rival)
    }
}

impl<F: FnMut(Event)> Rival<'_, F> {
    /// Where the rival started the tick.
    #[inline(always)]
    fn start(&self) -> Vec2 {
        self.cache.starts[self.seat.other()]
    }

    /// How far it has moved since.
    #[inline(always)]
    fn moved(&self) -> Wide {
        self.state.ships[self.seat.other()].at.wide() - self.start().wide()
    }

    #[inline(always)]
    fn report(&mut self, bullet: &Record<Data>, at: Vec2, kind: EventKind) {
        (self.sink)(Event {
            tick: self.state.tick,
            bullet: bullet.id(self.seat),
            at,
            kind,
        });
    }
}

impl<F: FnMut(Event)> Targets for Rival<'_, F> {
    type Data = Data;

    #[inline(always)]
    fn is_in_reach(&self, _: &Record<Data>, at: Wide) -> bool {
        self.cache.broad_phase.is_in_reach(at - self.start().wide())
    }

    #[inline(always)]
    fn is_on_course(&self, bullet: &Record<Data>, at: Wide) -> bool {
        let radii = bits(self.rules.ship_radius()) + bits(self.rules.bullet_radius());
        may_meet(
            at - self.start().wide(),
            bullet.velocity.wide() - self.moved(),
            radii,
        )
    }

    #[inline(always)]
    fn strike(&mut self, bullet: &Record<Data>, leg: &Leg) -> bool {
        let (at, radius) = (self.start(), self.rules.ship_radius());
        let Some(hit) = leg.hits(Circle { at, radius }, self.moved()) else {
            return false;
        };
        let damage = bullet.data.damage;
        let health = &mut self.state.ships[self.seat.other()].health;
        *health = wound(*health, damage);
        self.report(bullet, hit.at, EventKind::Hit { damage });
        true
    }

    #[inline(always)]
    fn bounce(&mut self, bullet: &Record<Data>, contact: Contact, velocity: Vec2) {
        let count = bullet.bounces;
        self.report(bullet, contact.at, EventKind::Bounce { count, velocity });
    }

    #[inline(always)]
    fn expire(&mut self, bullet: &Record<Data>, contact: Contact, _: Vec2) {
        self.report(bullet, contact.at, EventKind::Expire);
    }
}
