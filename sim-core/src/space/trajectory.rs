//! The path that a shot would take, for an aiming line or a bot.

use alloc::vec::Vec;

use super::bullets::Data;
use super::{Bullet, BulletId, EditError, Space, Thing};
use crate::collision::Leg;
use crate::engine::{self, Batch, Fate, LANES, Proxies, Record, Targets};
use crate::math::{Wide, bits};
use crate::{Circle, Contact, Fraction, Fx, Vec2};

/// A place where a shot's path bends or ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Waypoint {
    /// The step in which the shot gets there, counting the next one as 1.
    pub step: u32,
    /// Where its centre is then.
    pub at: Vec2,
    /// What it meets there, or `None` if it is still in flight when the steps run out.
    pub thing: Option<Thing>,
}

impl Space {
    /// The most steps that [`path`](Self::path) follows a shot for: 2<sup>20</sup>.
    pub const MAX_PATH_STEPS: u32 = 1 << 20;

    /// The path that `bullet` would take in up to `steps` steps if it were launched now: each
    /// bounce, and then where it ends or has got to.
    ///
    /// It is exactly the path that the shot takes, as long as no wall is switched and the bodies
    /// that it hits stand still. To leave bodies out, set its `hits` to no layer.
    pub fn path(&self, bullet: Bullet, steps: u32) -> Result<Vec<Waypoint>, EditError> {
        bullet.check(self.walls())?;
        let (steps, grain) = (steps.min(Self::MAX_PATH_STEPS), self.bullets.grain);
        let probe = self.walls().probe(bullet.radius, bullet.walls);
        let mut batch = Batch {
            proxies: Proxies::default(),
            records: [Record::new(BulletId::from_bits(0), &bullet, bullet.speed()); LANES],
        };
        let mut trail = Trail {
            space: self,
            step: 0,
            waypoints: Vec::new(),
        };
        while trail.step < steps {
            let before = trail.step;
            trail.step += 1;
            if engine::fly::<_, true>(batch.slot(0, grain), before, probe, &mut trail)
                == Fate::Ended
            {
                return Ok(trail.waypoints);
            }
            let free = u32::from(batch.proxies.free_ticks(0, trail.step)).min(steps - trail.step);
            trail.step += trail.steps_clear_of_bodies(&batch.records[0], free);
        }
        trail.add(batch.records[0].at(steps), None);
        Ok(trail.waypoints)
    }
}

struct Trail<'a> {
    space: &'a Space,
    step: u32,
    waypoints: Vec<Waypoint>,
}

impl Trail<'_> {
    fn add(&mut self, at: Vec2, thing: Option<Thing>) {
        let step = self.step;
        self.waypoints.push(Waypoint { step, at, thing });
    }

    fn targets(&self, bullet: &Record<Data>) -> impl Iterator<Item = (Thing, Circle)> {
        let bodies = self.space.bodies();
        bodies
            .filter(|(id, body)| body.layers.meets(bullet.data.hits) && !bullet.spares(*id))
            .map(|(id, body)| (Thing::Body(id), body.circle()))
    }

    /// How many of the next `steps` of straight flight surely hit no body.
    fn steps_clear_of_bodies(&self, bullet: &Record<Data>, steps: u32) -> u32 {
        let grown = Circle {
            at: bullet.at(self.step),
            radius: bullet.data.radius + Fx::DELTA * 2,
        };
        let way = bullet
            .velocity
            .wide()
            .map(|part| part * i64::from(steps))
            .narrow();
        let times = self
            .targets(bullet)
            .filter_map(|(_, body)| grown.sweep_circle(way, body, Vec2::ZERO));
        let before = |time: Fraction| (time * i64::from(steps)).to_num::<u32>().saturating_sub(1);
        times.min().map_or(steps, before)
    }
}

impl Targets for Trail<'_> {
    type Data = Data;

    fn is_in_reach(&self, bullet: &Record<Data>, at: Wide) -> bool {
        let mut bodies = self.space.bodies();
        bodies.any(|(_, body)| (body.at.wide() - at).extent() <= bullet.reach() + bits(body.radius))
    }

    fn is_on_course(&self, bullet: &Record<Data>, at: Wide) -> bool {
        self.is_in_reach(bullet, at)
    }

    fn strike(&mut self, bullet: &Record<Data>, leg: &Leg) -> bool {
        let hits = self
            .targets(bullet)
            .filter_map(|(thing, body)| Some((thing, leg.hits(body, Wide::ZERO)?)));
        let hit = hits.min_by_key(|(_, contact)| contact.time);
        hit.map(|(thing, contact)| self.add(contact.at, Some(thing)))
            .is_some()
    }

    fn bounce(&mut self, _: &Record<Data>, contact: Contact, _: Vec2) {
        self.add(contact.at, Some(Thing::wall_of(&contact)));
    }

    fn expire(&mut self, bullet: &Record<Data>, contact: Contact, velocity: Vec2) {
        self.bounce(bullet, contact, velocity);
    }
}
