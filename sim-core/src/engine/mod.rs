//! The one bullet engine, under both `Space` and `World`.
//!
//! Free flight needs no work, because a bullet's place is a formula. A broad phase picks out the
//! few bullets that are due at a wall or near a body, and most of those are at the flat face that
//! was forecast for them. None of that changes a result: [`fly`] alone is the rule.

mod proxy;
mod record;

pub(crate) use proxy::{Grain, LANES, Proxies};
#[cfg(feature = "alloc")]
pub(crate) use record::SPEED_ERROR;
#[cfg(feature = "serde")]
pub(crate) use record::is_same_speed;
pub(crate) use record::{Batch, Record, Slot};

use crate::collision::{Forecast, Leg, Legs, Obstacles, Probe};
use crate::math::{Wide, bits};
use crate::{Contact, Vec2};

/// What one bullet can hit in this tick, and who is told of what it meets.
pub(crate) trait Targets {
    /// What the game keeps with each bullet.
    type Data;

    /// Whether the bullet could touch a body on any course from `at`.
    fn is_in_reach(&self, bullet: &Record<Self::Data>, at: Wide) -> bool;

    /// Whether the bullet could touch a body if it flew straight on from `at`.
    fn is_on_course(&self, bullet: &Record<Self::Data>, at: Wide) -> bool;

    /// Reports what it meets on `leg`, and says whether that ends the bullet.
    fn strike(&mut self, bullet: &Record<Self::Data>, leg: &Leg) -> bool;

    /// Reports a bounce, which has been counted and has left the bullet at `velocity`.
    fn bounce(&mut self, bullet: &Record<Self::Data>, contact: Contact, velocity: Vec2);

    /// Reports the contact that ends a bullet with no bounce left, which came at `velocity`.
    fn expire(&mut self, bullet: &Record<Self::Data>, contact: Contact, velocity: Vec2);
}

/// Whether a bullet lives on after its tick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Flying,
    Ended,
}

/// The rule for a bullet's flight from tick `before` to the next. Unless it is `FAST`, it tests
/// every wall and forecasts nothing.
#[inline(always)]
pub(crate) fn fly<T: Targets, const FAST: bool>(
    mut slot: Slot<T::Data>,
    before: u32,
    probe: Probe,
    targets: &mut T,
) -> Fate {
    let (at, speed) = (slot.record.at(before).wide(), bits(slot.record.speed));
    let velocity = slot.record.velocity.wide();
    if FAST && !slot.wakes_after(before) {
        let is_struck = targets.strike(slot.record, &Leg::unhindered(probe.radius, at, velocity));
        return if is_struck { Fate::Ended } else { Fate::Flying };
    }
    let walls = if FAST {
        probe.around(at, speed)
    } else {
        probe.everything()
    };
    let near_body = !FAST || targets.is_in_reach(slot.record, at);
    let end = match walls.lone() {
        Some(lone) if !near_body => follow(
            &mut Legs::new(lone, at, velocity, speed),
            slot.record,
            false,
            targets,
        ),
        _ => follow(
            &mut Legs::new(walls, at, velocity, speed),
            slot.record,
            near_body,
            targets,
        ),
    };
    let Some((at, velocity)) = end else {
        return Fate::Ended;
    };
    let ahead = if FAST {
        probe.forecast_beside(slot.record.face, at.wide(), velocity.wide())
    } else {
        Forecast::NONE
    };
    slot.set_course(before.wrapping_add(1), at, velocity, ahead);
    Fate::Flying
}

/// Follows a bullet to the end of its tick, and gives its place and velocity if it lives.
#[inline(always)]
fn follow<T: Targets>(
    legs: &mut Legs<impl Obstacles>,
    bullet: &mut Record<T::Data>,
    near_body: bool,
    targets: &mut T,
) -> Option<(Vec2, Vec2)> {
    loop {
        if near_body && targets.strike(bullet, &legs.leg) {
            return None;
        }
        let incoming = legs.leg.velocity();
        let Some(contact) = legs.bounce() else {
            return Some((legs.end(), incoming));
        };
        if bullet.bounces_left == 0 {
            targets.expire(bullet, contact, incoming);
            return None;
        }
        bullet.count_bounce();
        targets.bounce(bullet, contact, legs.leg.velocity());
    }
}

/// Settles a bullet that the broad phase picked out, if that needs no sweep. If not, it changes nothing
/// and leaves the bullet to [`fly`].
#[inline(always)]
pub(crate) fn shortcut<T: Targets>(
    mut slot: Slot<T::Data>,
    before: u32,
    probe: Probe,
    targets: &mut T,
) -> Option<Fate> {
    let (at, velocity) = (slot.record.at(before).wide(), slot.record.velocity.wide());
    if !slot.wakes_after(before) {
        return (!targets.is_on_course(slot.record, at)).then_some(Fate::Flying);
    }
    if targets.is_in_reach(slot.record, at) {
        return None;
    }
    let bounce = probe.mirror(slot.record.face, at, velocity)?;
    if slot.record.bounces_left == 0 {
        targets.expire(slot.record, bounce.contact, slot.record.velocity);
        return Some(Fate::Ended);
    }
    let ahead = probe.forecast_leaving(slot.record.face, at, &bounce);
    if ahead.free == 0 {
        return None;
    }
    let (origin, velocity) = (bounce.origin.in_range(), bounce.velocity.in_range());
    slot.set_course(before, origin, velocity, ahead);
    slot.record.count_bounce();
    targets.bounce(slot.record, bounce.contact, velocity);
    Some(Fate::Flying)
}

/// Whether two things that start a tick `offset` apart, and part by `drift` in it, may come within
/// `radii` of each other.
#[inline(always)]
pub(crate) fn may_meet(offset: Wide, drift: Wide, radii: i64) -> bool {
    let halfway = offset + drift.map(|part| part >> 1);
    halfway.dot(halfway) <= (radii + (drift.taxicab() >> 1) + 2).pow(2)
}
