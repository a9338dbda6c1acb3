//! A ship, and what a stick does to it.

use core::hint::select_unpredictable;

use crate::duel::input::axes;
use crate::math::{Wide, bits};
use crate::{Fx, Input, Rules, Seat, Vec2};

/// One seat's ship.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Ship {
    /// The centre.
    pub at: Vec2,
    /// The unit vector along which it points.
    pub facing: Vec2,
    /// Health by this world's own count of hits.
    pub health: u16,
    /// Units a tick at full stick.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored::fx"))]
    pub speed: Fx,
    /// Ticks from one shot to the next.
    pub cooldown: u16,
    /// Steps that must pass before it can fire again; 0 when it is ready.
    pub reload: u16,
}

impl Ship {
    pub(super) fn new(rules: &Rules, seat: Seat) -> Self {
        Self {
            at: rules.spawn(seat),
            facing: [Vec2::UP, -Vec2::UP][seat],
            health: rules.health(),
            speed: rules.ship_speed(),
            cooldown: rules.cooldown(),
            reload: 0,
        }
    }

    /// How far `stick` pushes it in one tick. [`Arena::slide`](crate::Arena::slide) then gives
    /// where it ends.
    pub fn push(&self, stick: [i8; 2]) -> Vec2 {
        Self::steer(&mut { *self }, stick)
    }

    /// Turns the ship to face along `stick`, and gives its push.
    #[inline]
    pub(super) fn steer(&mut self, stick: [i8; 2]) -> Vec2 {
        let (tilt, full) = (axes(stick), i64::from(Input::FULL));
        if tilt.dot(tilt) < (full / 10).pow(2) {
            return Vec2::ZERO;
        }
        self.facing = direction(tilt);
        let capped = self.facing.wide().times(self.speed);
        let eased = tilt.scaled(bits(self.speed), full);
        select_unpredictable(tilt.dot(tilt) > full * full, capped, eased).narrow()
    }
}

/// A stick and how far it pushes. Sticks are held for many ticks, so the step keeps the last one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Steering {
    pub stick: [i8; 2],
    pub push: Vec2,
}

/// The unit vector along a stick or an aim.
#[inline]
pub(super) fn direction(tilt: Wide) -> Vec2 {
    tilt.with_length(bits(Fx::ONE)).in_range()
}
