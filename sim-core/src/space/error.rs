//! The limits of an edit, and its refusal.

use super::{BodyId, Space};
use crate::collision::Probe;
use crate::engine::SPEED_ERROR;
use crate::math::bits;
use crate::{Fx, Vec2, WallId};

/// Why an edit of a [`Space`] was refused. The space is unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The body or bullet would cross the arena's edge.
    #[error("that place is outside the arena")]
    Outside,
    /// The body or bullet would overlap this wall.
    #[error("that place overlaps wall {0}")]
    InWall(WallId),
    /// The wall cannot be switched on while this body overlaps it.
    #[error("a body is in the wall's way")]
    Occupied(BodyId),
    /// The radius is too small or too large.
    #[error("a radius must be from 0.01 to 100")]
    Radius,
    /// The motion or velocity is too long.
    #[error("a speed may be at most 2 units a tick")]
    Speed,
    /// The space holds as many as its [`Capacity`](super::Capacity) allows.
    #[error("the space is full")]
    Full,
    /// The id names no wall, or a body or bullet that is gone.
    #[error("nothing in the space has that id")]
    Missing,
}

#[inline]
pub(super) fn check_speed(velocity: Vec2) -> Result<(), EditError> {
    const LONGEST: u64 = (Space::MAX_SPEED.to_bits() as u64 + SPEED_ERROR as u64).pow(2);
    (velocity.square() < LONGEST)
        .then_some(())
        .ok_or(EditError::Speed)
}

#[inline]
pub(super) fn check_radius(radius: Fx) -> Result<(), EditError> {
    let legal = bits(Space::MIN_RADIUS)..=bits(Space::MAX_RADIUS);
    legal
        .contains(&bits(radius))
        .then_some(())
        .ok_or(EditError::Radius)
}

#[inline]
pub(super) fn check_place(probe: Probe, at: Vec2) -> Result<(), EditError> {
    let refusal = |wall: Option<WallId>| wall.map_or(EditError::Outside, EditError::InWall);
    probe.check(at.wide()).map_err(refusal)
}
