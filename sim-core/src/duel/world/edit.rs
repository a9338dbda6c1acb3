//! What an embedding game may change between steps.

use super::{Bullet, Steering, World};
use crate::rules::{MAX_HEALTH, MAX_SPEED, per_tick};
use crate::{BulletId, Circle, Fx, Seat, Storage, Vec2};

/// A bullet to [`launch`](World::launch). [`World::shot`] gives an ordinary one to start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shot {
    /// Where it starts, clear of every wall.
    pub at: Vec2,
    /// Units a tick, at most 2 long. Zero leaves it standing, as a mine.
    pub velocity: Vec2,
    /// Health that it takes, up to 10,000.
    pub damage: u16,
    /// Wall contacts that it survives.
    pub bounces: u8,
}

/// Why an edit was refused. The world is unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The ship or bullet would overlap a wall or leave the arena.
    #[error("that place overlaps a wall or is outside the arena")]
    Blocked,
    /// The direction is zero.
    #[error("a direction may not be zero")]
    NoDirection,
    /// The speed is negative or too high.
    #[error("a speed must be from 0 to 2 units a tick")]
    Speed,
    /// The health or damage is too high.
    #[error("health and damage may be at most 10000")]
    Amount,
    /// The seat has as many live bullets as the rules allow.
    #[error("the seat already has as many live bullets as the rules allow")]
    TooManyBullets,
}

/// Edits are state like any other: they are saved, restored and checksummed. In a networked game
/// both sides must make the same edits on the same tick.
impl<S: Storage> World<S> {
    /// Puts a ship at `at`, unless it would overlap a wall.
    pub fn place_ship(&mut self, seat: Seat, at: Vec2) -> Result<(), EditError> {
        self.check_place(at, self.rules.ship_radius())?;
        self.state.ships[seat].at = at;
        Ok(())
    }

    /// Puts a ship at `at`, or else just outside whatever is in the way, and says where. If there
    /// is no room straight out from any wall, the ship stays where it is.
    pub fn place_ship_near(&mut self, seat: Seat, at: Vec2) -> Vec2 {
        let (ship, probe) = (&mut self.state.ships[seat], self.rules.ship_probe());
        ship.at = probe.clear_place_near(at.wide(), ship.at.wide()).narrow();
        ship.at
    }

    /// Points a ship along `direction`, which may have any length but zero.
    pub fn face_ship(&mut self, seat: Seat, direction: Vec2) -> Result<(), EditError> {
        self.state.ships[seat].facing = direction.unit().ok_or(EditError::NoDirection)?;
        self.cache.steering[seat] = Steering::default();
        Ok(())
    }

    /// Sets a ship's health, up to 10,000. The next step judges it; an outcome that was already
    /// reached stands.
    pub fn set_health(&mut self, seat: Seat, health: u16) -> Result<(), EditError> {
        check_amount(health)?;
        self.state.ships[seat].health = health;
        Ok(())
    }

    /// Sets a ship's speed at full stick, from 0 to 2 units a tick.
    pub fn set_speed(&mut self, seat: Seat, speed: Fx) -> Result<(), EditError> {
        check_speed(speed)?;
        self.state.ships[seat].speed = speed;
        self.cache.broad_phase.allow(Fx::ZERO, speed);
        self.cache.steering[seat] = Steering::default();
        Ok(())
    }

    /// Sets a ship's ticks from one shot to the next, and shortens a longer wait to match.
    pub fn set_cooldown(&mut self, seat: Seat, ticks: u16) {
        let ship = &mut self.state.ships[seat];
        ship.cooldown = ticks;
        ship.reload = ship.reload.min(ticks.saturating_sub(1));
    }

    /// The shot that the rules give a seat along `direction`. Zero means the way the ship faces.
    pub fn shot(&self, seat: Seat, direction: Vec2) -> Shot {
        self.shot_along(
            seat,
            direction.unit().unwrap_or(self.state.ships[seat].facing),
        )
    }

    /// Adds a bullet, whatever the cooldown. The next step reports its
    /// [`Fire`](crate::EventKind::Fire) and flies it.
    ///
    /// ```
    /// use carom_sim::{Seat, Shot, Vec2, World};
    ///
    /// let mut world = World::classic();
    /// let heavy = Shot { damage: 40, bounces: 0, ..world.shot(Seat::Zero, Vec2::UP) };
    /// let id = world.launch(Seat::Zero, heavy)?;
    /// assert_eq!((id.fired, id.index), (0, 0));
    /// # Ok::<(), carom_sim::EditError>(())
    /// ```
    pub fn launch(&mut self, seat: Seat, shot: Shot) -> Result<BulletId, EditError> {
        // A velocity that was rounded from the top speed may be a step or two longer.
        let length = shot.velocity.length();
        check_speed((length - Fx::DELTA * 2).max(Fx::ZERO))?;
        check_amount(shot.damage)?;
        self.check_place(shot.at, self.rules.bullet_radius())?;
        self.cache.broad_phase.allow(length, Fx::ZERO);
        let id = self.add_bullet(seat, shot, length.min(per_tick(MAX_SPEED)));
        self.state.launched[seat] += u16::from(id.is_some());
        id.ok_or(EditError::TooManyBullets)
    }

    #[inline]
    pub(super) fn shot_along(&self, seat: Seat, unit: Vec2) -> Shot {
        Shot {
            at: self.state.ships[seat].at,
            velocity: unit.wide().times(self.rules.bullet_speed()).in_range(),
            damage: self.rules.damage(),
            bounces: self.rules.bounces(),
        }
    }

    #[inline(always)]
    pub(super) fn add_bullet(&mut self, seat: Seat, shot: Shot, speed: Fx) -> Option<BulletId> {
        if self.bullets.len[seat] == self.rules.max_live() {
            return None;
        }
        let id = BulletId {
            seat,
            fired: self.state.tick,
            index: self.state.launched[seat],
        };
        let Shot {
            at,
            velocity,
            damage,
            bounces: bounces_left,
        } = shot;
        let bullet = Bullet {
            id,
            at,
            velocity,
            speed,
            bounces: 0,
            bounces_left,
            damage,
        };
        let ahead = self
            .rules
            .bullet_probe()
            .forecast(at.wide(), velocity.wide());
        let mut slot = self.bullets.push(bullet, self.cache.broad_phase.grain);
        slot.set_course(id.fired, at, velocity, ahead);
        Some(id)
    }

    pub(super) fn check_place(&self, at: Vec2, radius: Fx) -> Result<(), EditError> {
        self.rules
            .arena()
            .is_clear(Circle { at, radius })
            .then_some(())
            .ok_or(EditError::Blocked)
    }
}

pub(super) fn check_speed(speed: Fx) -> Result<(), EditError> {
    (Fx::ZERO..=per_tick(MAX_SPEED))
        .contains(&speed)
        .then_some(())
        .ok_or(EditError::Speed)
}

pub(super) fn check_amount(amount: u16) -> Result<(), EditError> {
    (amount <= MAX_HEALTH)
        .then_some(())
        .ok_or(EditError::Amount)
}
