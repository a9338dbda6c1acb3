//! Asking what is where. Bodies and bullets count as standing still.

use alloc::vec::Vec;

use super::{BodyId, Space, Thing};
use crate::math::bits;
use crate::{Circle, Contact, Fx, Layers, Vec2};

/// What a query looks for. The arena's edge always counts, and a wall that is off never does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Filter {
    /// The layers of the walls that count.
    pub walls: Layers,
    /// The layers of the bodies that count.
    pub bodies: Layers,
    /// The layers of the bullets that count.
    pub bullets: Layers,
    /// A body that does not count, such as the one that is looking.
    pub except: Option<BodyId>,
}

impl Filter {
    /// Every wall.
    pub const WALLS: Self = Self {
        walls: Layers::ALL,
        bodies: Layers::NONE,
        bullets: Layers::NONE,
        except: None,
    };

    /// Every wall and body.
    pub const SOLID: Self = Self {
        bodies: Layers::ALL,
        ..Self::WALLS
    };

    /// Every wall, body and bullet.
    pub const ALL: Self = Self {
        bullets: Layers::ALL,
        ..Self::SOLID
    };

    /// The same, without `body`.
    pub const fn without(self, body: BodyId) -> Self {
        Self {
            except: Some(body),
            ..self
        }
    }
}

/// Something on the way of a ray or a sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    /// What it is.
    pub thing: Thing,
    /// Where it is met.
    pub contact: Contact,
}

impl Hit {
    #[inline]
    fn wall(contact: Contact) -> Self {
        let thing = Thing::wall_of(&contact);
        Self { thing, contact }
    }
}

/// Queries. A ray is a circle whose radius is one step. Start a ray or a sweep clear of the walls
/// that count; a body or bullet that it starts in is met at once.
impl Space {
    /// The first thing on the way from `from` by `motion`.
    #[inline]
    pub fn ray(&self, from: Vec2, motion: Vec2, filter: Filter) -> Option<Hit> {
        self.sweep(point(from), motion, filter)
    }

    /// Everything on the way from `from` by `motion`, nearest first.
    pub fn ray_all(&self, from: Vec2, motion: Vec2, filter: Filter) -> Vec<Hit> {
        self.sweep_all(point(from), motion, filter)
    }

    /// Whether nothing lies between two points.
    pub fn sees(&self, from: Vec2, to: Vec2, filter: Filter) -> bool {
        self.ray(from, to - from, filter).is_none()
    }

    /// The first thing that `circle` meets while it moves by `motion`. A wall wins a tie.
    #[inline]
    pub fn sweep(&self, circle: Circle, motion: Vec2, filter: Filter) -> Option<Hit> {
        let probe = self.walls().probe(circle.radius, filter.walls);
        let wall = probe.sweep(circle.at.wide(), motion.wide()).map(Hit::wall);
        if filter.bodies | filter.bullets == Layers::NONE {
            return wall;
        }
        self.first_before(wall, circle, motion, filter)
    }

    /// The first body or bullet on the way, unless `first` comes no later.
    fn first_before(
        &self,
        mut first: Option<Hit>,
        circle: Circle,
        motion: Vec2,
        filter: Filter,
    ) -> Option<Hit> {
        self.each_on_the_way(circle, motion, filter, |hit| {
            if first.is_none_or(|first| hit.contact.time < first.contact.time) {
                first = Some(hit);
            }
        });
        first
    }

    /// Everything that `circle` would meet if it passed through it all, nearest first. Each thing is
    /// listed once, where it is first met.
    pub fn sweep_all(&self, circle: Circle, motion: Vec2, filter: Filter) -> Vec<Hit> {
        let (mut hits, probe) = (Vec::new(), self.walls().probe(circle.radius, filter.walls));
        probe.sweep_all(circle.at.wide(), motion.wide(), |contact| {
            hits.push(Hit::wall(contact))
        });
        self.each_on_the_way(circle, motion, filter, |hit| hits.push(hit));
        // The normal settles a tie between two sides of one wall.
        let side = |hit: &Hit| (hit.contact.normal().x, hit.contact.normal().y);
        hits.sort_unstable_by_key(|hit| (hit.thing, hit.contact.time, side(hit)));
        hits.dedup_by_key(|hit| hit.thing);
        hits.sort_unstable_by_key(|hit| (hit.contact.time, hit.thing));
        hits
    }

    /// Everything that `circle` overlaps: the edge, walls, bodies and bullets, each in the order of
    /// their ids. Touching is not overlapping.
    pub fn overlaps(&self, circle: Circle, filter: Filter) -> Vec<Thing> {
        let (mut things, probe) = (Vec::new(), self.walls().probe(circle.radius, filter.walls));
        if !probe.is_inside(circle.at.wide()) {
            things.push(Thing::Edge);
        }
        probe.each_overlap(circle.at.wide(), |wall| things.push(Thing::Wall(wall)));
        self.each_circle(filter, |thing, other| {
            if circle.overlaps_circle(other) {
                things.push(thing);
            }
        });
        things.sort_unstable();
        things.dedup();
        things
    }

    /// A place for a circle of `radius` at which it overlaps nothing, drawn with the space's
    /// [`random`](Self::random). Each such place is equally likely, even one that walls shut in.
    /// It gives up after 256 tries.
    pub fn random_clear_place(&mut self, radius: Fx, filter: Filter) -> Option<Vec2> {
        let corner = self.arena().half_size();
        (0..256).find_map(|_| {
            let at = self.random().point(-corner, corner);
            let is_clear = self.overlaps(Circle { at, radius }, filter).is_empty();
            is_clear.then_some(at)
        })
    }

    fn each_on_the_way(
        &self,
        circle: Circle,
        motion: Vec2,
        filter: Filter,
        mut visit: impl FnMut(Hit),
    ) {
        let (from, way) = (circle.at.wide(), motion.wide());
        self.each_circle(filter, |thing, other| {
            // Most are far from the line, which halved numbers show without overflow.
            let reach = bits(circle.radius).clamp(1, 1 << 28) + bits(other.radius) + 4;
            let miss = way
                .cross((other.at.wide() - from).map(|part| part >> 1))
                .abs();
            if miss <= (reach >> 1) * way.taxicab()
                && let Some(contact) = circle.contact_with(motion, other)
            {
                visit(Hit { thing, contact });
            }
        });
    }

    /// Visits each body and bullet that counts.
    #[inline]
    fn each_circle(&self, filter: Filter, mut visit: impl FnMut(Thing, Circle)) {
        if filter.bodies != Layers::NONE {
            self.bodies.iter().for_each(|entry| {
                if entry.body.layers.meets(filter.bodies) && filter.except != Some(entry.id) {
                    visit(Thing::Body(entry.id), entry.body.circle());
                }
            });
        }
        if filter.bullets != Layers::NONE {
            self.bullets.iter().for_each(|record| {
                let (at, radius) = (record.at(self.tick), record.data.radius);
                if record.data.layers.meets(filter.bullets) {
                    visit(Thing::Bullet(record.data.id), Circle { at, radius });
                }
            });
        }
    }
}

#[inline]
fn point(at: Vec2) -> Circle {
    Circle {
        at,
        radius: Fx::DELTA,
    }
}
