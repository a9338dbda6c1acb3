//! The walls that one circle could touch.

use super::cluster::is_cluster;
use super::index::Leaf;
use super::node::{Area, Bits};
use super::obstacles::{Lone, Obstacles};
use super::part::Part;
use super::{Arena, Circle, Path, Touch, WallFilter};
use crate::math::Wide;

/// How far rounding can carry a circle off its course in one tick of bounces, in raw bits.
pub(crate) const DRIFT: i64 = 1 << 11;

/// How many bounces off slopes and curves stay within [`SHORT_DRIFT`]. Each adds under 3 raw bits.
pub(super) const FEW_BOUNCES: u32 = 8;
const SHORT_DRIFT: i64 = 64;

/// The arena as circles of one radius see it, with only the walls that count for them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Probe<'a> {
    pub arena: &'a Arena,
    /// In raw bits.
    pub radius: i64,
    pub filter: WallFilter<'a>,
}

impl<'a> Probe<'a> {
    /// How far the centre may go from the origin on each axis.
    #[inline]
    pub(super) fn limit(&self) -> Wide {
        self.arena.half_size.wide().map(|half| half - self.radius)
    }

    /// Whether a circle at `at` is within the edges.
    #[inline]
    pub fn is_inside(&self, at: Wide) -> bool {
        let limit = self.limit();
        (at.x.abs() <= limit.x) & (at.y.abs() <= limit.y)
    }

    /// What a circle at `at` could touch by travelling `distance` raw bits on any course.
    #[inline(always)]
    pub fn around(self, at: Wide, distance: i64) -> Surroundings<'a> {
        let area = Area::spanning(at, at, self.radius + distance + DRIFT);
        let mut nearby = Nearby::Leaf(&self.arena.index.leaves[0], 0);
        for (_, leaf) in self.arena.index.near(area) {
            nearby = match (nearby, leaf.near(area, self.filter)) {
                (_, 0) => nearby,
                (Nearby::Leaf(_, 0), slots) => Nearby::Leaf(leaf, slots),
                _ => Nearby::Scattered(area),
            };
        }
        let close = match nearby {
            Nearby::Leaf(leaf, slots) if is_cluster(slots & leaf.boxes) && self.is_inside(at) => {
                let reach = self.radius + distance + SHORT_DRIFT;
                leaf.cluster.within(at, reach) | !leaf.boxes
            }
            _ => u64::MAX,
        };
        let room = self.arena.half_size.wide() - area.high.max(-area.low);
        Surroundings {
            probe: self,
            nearby,
            close,
            is_by_edge: room.x.min(room.y) <= 0,
            bodies: &[],
        }
    }

    /// Every wall, near or not.
    #[inline]
    pub fn everything(self) -> Surroundings<'a> {
        Surroundings {
            probe: self,
            nearby: Nearby::Scattered(Area::EVERYWHERE),
            close: u64::MAX,
            is_by_edge: true,
            bodies: &[],
        }
    }
}

/// The edges, and the parts of walls that are worth testing.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    probe: Probe<'a>,
    nearby: Nearby<'a>,
    /// The slots of a cluster that are in reach until it is [widened](Obstacles::widen).
    close: u64,
    is_by_edge: bool,
    /// Bodies that are in the way like walls.
    pub bodies: &'a [Circle],
}

#[derive(Clone, Copy)]
enum Nearby<'a> {
    /// These slots of one leaf, which is usual.
    Leaf(&'a Leaf, u64),
    /// Whatever the index has in this area.
    Scattered(Area),
}

impl<'a> Surroundings<'a> {
    /// The one part that is in reach, if nothing else is.
    #[inline(always)]
    pub fn lone(&self) -> Option<Lone<'a>> {
        let Nearby::Leaf(leaf, slots) = self.nearby else {
            return None;
        };
        let is_lone = slots.is_power_of_two() & !self.is_by_edge & self.bodies.is_empty();
        is_lone.then_some(Lone {
            part: &leaf.parts[slots.trailing_zeros() as usize % leaf.parts.len()],
            radius: self.probe.radius,
        })
    }

    #[inline(always)]
    pub(super) fn each(&self, mut visit: impl FnMut(&Part)) {
        match self.nearby {
            Nearby::Leaf(leaf, slots) if self.bodies.is_empty() => {
                Bits(slots & self.close).for_each(|slot| visit(&leaf.parts[slot]));
            }
            _ => self.each_scattered(visit),
        }
    }

    #[cold]
    fn each_scattered(&self, mut visit: impl FnMut(&Part)) {
        self.bodies
            .iter()
            .for_each(|&body| visit(&Part::body(body)));
        let mut visit = |leaf: &Leaf, slots| Bits(slots).for_each(|slot| visit(&leaf.parts[slot]));
        match self.nearby {
            Nearby::Leaf(leaf, slots) => visit(leaf, slots),
            Nearby::Scattered(area) => {
                for (_, leaf) in self.probe.arena.index.near(area) {
                    visit(leaf, leaf.near(area, self.probe.filter));
                }
            }
        }
    }
}

impl Obstacles for Surroundings<'_> {
    #[inline(always)]
    fn radius(&self) -> i64 {
        self.probe.radius
    }

    fn is_clear(&self, at: Wide) -> bool {
        let mut clear = self.probe.is_inside(at);
        self.each(|part| clear &= !part.is_within(self.probe.radius, at));
        clear
    }

    fn first_touch(&self, path: &Path, radius: i64) -> Option<Touch> {
        let mut first = path.meets_edge(
            Probe {
                radius,
                ..self.probe
            }
            .limit(),
        );
        let mut meet = |part: &Part| path.keep_earlier(&mut first, path.meets(part, radius));
        match self.nearby {
            Nearby::Leaf(leaf, _)
                if self.close != u64::MAX && leaf.cluster.is_behind(path.origin, path.velocity) =>
            {
                Self {
                    close: !leaf.boxes,
                    ..*self
                }
                .each(&mut meet)
            }
            _ => self.each(&mut meet),
        }
        first
    }

    #[inline(always)]
    fn widen(&mut self) {
        self.close = u64::MAX;
    }
}
