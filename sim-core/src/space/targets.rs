//! A space's rule for the bullet engine: masks say which bodies a bullet meets.

use super::bodies::{Bodies, Entry};
use super::bullets::Data;
use super::{Event, Grid};
use crate::collision::{Area, Leg};
use crate::engine::{Record, Targets, may_meet};
use crate::math::{Wide, bits};
use crate::{Contact, Layers, Vec2};

/// Finds the bodies near something: through the grid if it is in use, or else by trying each.
#[derive(Clone, Copy)]
pub(super) struct Neighbours<'a> {
    bodies: &'a Bodies,
    grid: Option<&'a Grid>,
}

impl<'a> Neighbours<'a> {
    #[inline(always)]
    pub fn new(bodies: &'a Bodies, grid: &'a Grid, is_crowded: bool) -> Self {
        let grid = is_crowded.then_some(grid);
        Self { bodies, grid }
    }

    /// Visits, in order, each other body on `layers` that `entry` could touch in this step.
    pub fn each_of(&self, entry: &Entry, layers: Layers, mut visit: impl FnMut(&Entry)) {
        let start = entry.start.wide();
        let mut visit = |other: &Entry| {
            if other.body.layers.meets(layers) && other.id != entry.id {
                visit(other);
            }
        };
        match self.grid {
            Some(grid) => grid.each_in(Area::spanning(start, start, entry.reach()), |slot| {
                visit(&self.bodies.entries[slot]);
            }),
            None => self.bodies.iter().for_each(visit),
        }
    }

    /// Visits, in order, each body that `bullet` meets and could touch from `at`.
    #[inline(always)]
    fn each_target(&self, bullet: &Record<Data>, at: Wide, mut visit: impl FnMut(&Entry)) {
        let layers = bullet.data.hits | bullet.data.senses;
        let mut visit = |entry: &Entry| {
            if entry.body.layers.meets(layers) {
                visit(entry);
            }
        };
        match self.grid {
            Some(grid) => grid.each_at(at, |slot| visit(&self.bodies.entries[slot])),
            None => self.bodies.iter().for_each(visit),
        }
    }
}

/// The bodies as one bullet sees them in the step after `before`.
pub(super) struct Masked<'a, F> {
    pub neighbours: Neighbours<'a>,
    /// False if the scan has shown that no body is within reach.
    pub is_near: bool,
    pub before: u32,
    pub sink: &'a mut F,
}

impl<F: FnMut(Event)> Targets for Masked<'_, F> {
    type Data = Data;

    #[inline(always)]
    fn is_in_reach(&self, bullet: &Record<Data>, at: Wide) -> bool {
        let mut found = false;
        if self.is_near {
            self.neighbours.each_target(bullet, at, |entry| {
                let reach = bullet.reach() + bits(entry.body.radius) + entry.moved().taxicab();
                let offset = at - entry.start.wide();
                found |= offset.dot(offset) <= reach * reach;
            });
        }
        found
    }

    #[inline(always)]
    fn is_on_course(&self, bullet: &Record<Data>, at: Wide) -> bool {
        let mut found = false;
        self.neighbours.each_target(bullet, at, |entry| {
            let radii = bits(bullet.data.radius) + bits(entry.body.radius);
            let drift = bullet.velocity.wide() - entry.moved();
            found |= may_meet(at - entry.start.wide(), drift, radii) & !bullet.spares(entry.id);
        });
        found
    }

    fn strike(&mut self, bullet: &Record<Data>, leg: &Leg) -> bool {
        let Data {
            id, hits, senses, ..
        } = bullet.data;
        let start = bullet.at(self.before).wide();
        let meets = |entry: &Entry, layers| {
            let counts = entry.body.layers.meets(layers) && !bullet.spares(entry.id);
            counts.then(|| leg.hits(entry.outline(), entry.moved()))?
        };
        let mut hit: Option<(_, Contact)> = None;
        self.neighbours.each_target(bullet, start, |entry| {
            let is_first =
                |contact: &Contact| hit.is_none_or(|(_, first)| contact.time < first.time);
            if let Some(contact) = meets(entry, hits).filter(is_first) {
                hit = Some((entry.id, contact));
            }
        });
        let passing = |contact: Contact| bullet.passing(contact.at, leg.velocity());
        if senses != Layers::NONE {
            // A leg that starts inside a body has not entered it.
            let is_entry = |contact: &Contact| {
                contact.time > leg.start() && hit.is_none_or(|(_, hit)| contact.time < hit.time)
            };
            self.neighbours.each_target(bullet, start, |entry| {
                if let Some(contact) = meets(entry, senses).filter(is_entry) {
                    let (bullet, body) = (passing(contact), entry.id);
                    (self.sink)(Event::Pass {
                        id,
                        bullet,
                        body,
                        contact,
                    });
                }
            });
        }
        if let Some((body, contact)) = hit {
            let bullet = passing(contact);
            (self.sink)(Event::Hit {
                id,
                bullet,
                body,
                contact,
            });
        }
        hit.is_some()
    }

    #[inline(always)]
    fn bounce(&mut self, bullet: &Record<Data>, contact: Contact, velocity: Vec2) {
        let (id, bullet) = (bullet.data.id, bullet.passing(contact.at, velocity));
        (self.sink)(Event::Bounce {
            id,
            bullet,
            contact,
        });
    }

    #[inline(always)]
    fn expire(&mut self, bullet: &Record<Data>, contact: Contact, velocity: Vec2) {
        let (id, bullet) = (bullet.data.id, bullet.passing(contact.at, velocity));
        (self.sink)(Event::Expire {
            id,
            bullet,
            contact,
        });
    }
}
