//! How a pushed circle slides along walls.

use super::index::Leaf;
use super::node::{Area, Bits};
use super::sweep::Pieces;
use super::{Arena, Circle, Obstacles, Path, Probe, Surface};
use crate::math::{Wide, bits};
use crate::{Fx, Vec2};

/// The most straight stretches in one slide.
const STRETCHES: usize = 4;

/// How deep the straight line from a slide's start to its end may cut a wall, in raw bits.
/// It is under half of the thinnest legal wall.
const GRAZE: i64 = 1 << 12;

impl Arena {
    /// Where a clear `circle` ends when it is pushed by `motion` and slides along what it meets.
    pub fn slide(&self, circle: Circle, motion: Vec2) -> Vec2 {
        let (probe, at) = (self.probe(circle.radius), circle.at.wide());
        let pushes = Pieces::new(at, motion.wide()).iter();
        pushes
            .fold(at, |at, (_, path)| probe.slide(at, path.velocity))
            .narrow()
    }
}

/// The boxes of a small arena, grown by as far as some circles reach in a tick. It finds those in
/// such a circle's way from its centre alone.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Reach {
    /// The boxes that reach into each strip of each axis. The strips' numbers wrap round.
    strips: [[u16; 256]; 2],
    /// The width of a strip, as a power of two.
    shift: u32,
    /// The least and the greatest place that is within the edges.
    bounds: [Vec2; 2],
}

impl Reach {
    /// Where a circle ends if only the edges are in its way.
    #[inline(always)]
    pub fn confine(&self, at: Vec2, push: Vec2) -> Vec2 {
        let [low, high] = self.bounds;
        let part = |at: Fx, push: Fx, low: Fx, high: Fx| {
            (at.to_bits() + push.to_bits())
                .max(low.to_bits())
                .min(high.to_bits())
        };
        Vec2::from_bits(
            part(at.x, push.x, low.x, high.x),
            part(at.y, push.y, low.y, high.y),
        )
    }

    /// The boxes that may be in the way of a circle at `at`.
    #[inline(always)]
    pub fn boxes(&self, at: Vec2) -> u16 {
        let strip = |place: Fx| usize::from((place.to_bits() >> self.shift) as u8);
        self.strips[0][strip(at.x)] & self.strips[1][strip(at.y)]
    }
}

impl Probe<'_> {
    /// The reach of these circles at up to `speed`, unless the walls are many or not all boxes.
    pub fn reach(&self, speed: Fx) -> Option<Reach> {
        let is_small = |leaf: &&Leaf| leaf.capsules == 0 && leaf.boxes >> u16::BITS == 0;
        let leaf = self.arena.index.single().filter(is_small)?;
        let (half, growth) = (
            self.arena.half_size.wide().extent(),
            self.radius + bits(speed),
        );
        let (mut strips, shift) = ([[0; 256]; 2], (half / 64).max(1).ilog2());
        for slot in Bits(leaf.boxes) {
            for (strips, [span, _]) in strips.iter_mut().zip(leaf.spans[slot]) {
                let [first, last] = [i64::from(span.near) - growth, i64::from(span.far) + growth]
                    .map(|place| place.clamp(-half, half) >> shift);
                (first..=last).for_each(|strip| strips[usize::from(strip as u8)] |= 1 << slot);
            }
        }
        let bounds = [-self.limit(), self.limit()].map(Wide::narrow);
        Some(Reach {
            strips,
            shift,
            bounds,
        })
    }

    /// [`slide`](Self::slide), given what a [`Reach`] says of the boxes and of the `end` without them.
    #[inline(always)]
    pub fn slide_past(&self, boxes: u16, at: Wide, push: Wide, end: Wide) -> Wide {
        match self.clamp(&self.arena.index.leaves[0], boxes.into(), at, push, end) {
            Some(end) => end,
            None => self.slide_in_stretches(at, push),
        }
    }

    /// Where a clear circle at `at` ends when it is pushed.
    #[inline(always)]
    pub fn slide(&self, at: Wide, push: Wide) -> Wide {
        let (area, mut end) = (
            Area::spanning(at, at + push, self.radius),
            self.confine(at + push),
        );
        for (_, leaf) in self.arena.index.near(area) {
            let slots = leaf.near(area, self.filter);
            let is_flat = slots & leaf.capsules == 0;
            match is_flat.then(|| self.clamp(leaf, slots, at, push, end)) {
                Some(Some(clamped)) => end = clamped,
                _ => return self.slide_in_stretches(at, push),
            }
        }
        end
    }

    /// Keeps `end` out of some boxes. Away from their corners, sliding is only such a clamp on each
    /// axis; near one it gives `None`.
    #[inline(always)]
    fn clamp(&self, leaf: &Leaf, boxes: u64, at: Wide, push: Wide, mut end: Wide) -> Option<Wide> {
        let radius = self.radius;
        for slot in Bits(boxes) {
            let (low, high) = (at.min(at + push), at.max(at + push));
            let [[x, _], [y, _]] = leaf.spans[slot];
            let min = Wide::new(x.near.into(), y.near.into());
            let max = Wide::new(x.far.into(), y.far.into());
            let outside = |at, end: i64, min, max| {
                if at < min {
                    end.min(min - radius)
                } else {
                    end.max(max + radius)
                }
            };
            if min.x <= low.x && high.x <= max.x {
                end.y = outside(at.y, end.y, min.y, max.y);
            } else if min.y <= low.y && high.y <= max.y {
                end.x = outside(at.x, end.x, min.x, max.x);
            } else {
                let gap = (min - high).max(low - max).max(Wide::ZERO);
                if gap.extent() <= radius && gap.dot(gap) <= radius * radius {
                    return None;
                }
            }
        }
        Some(end)
    }

    #[cold]
    #[inline(never)]
    fn slide_in_stretches(self, at: Wide, push: Wide) -> Wide {
        let walls = self.around(at, push.taxicab());
        match walls.lone() {
            Some(lone) => slide(&lone, at, push),
            None => slide(&walls, at, push),
        }
    }
}

/// The rule for where a circle at `start` ends when it is pushed by `push`.
#[inline]
pub(crate) fn slide(obstacles: &impl Obstacles, start: Wide, push: Wide) -> Wide {
    let (mut at, mut rest) = (start, push);
    for _ in 0..STRETCHES {
        let path = Path::new(at, rest);
        let touch = obstacles.first_touch(&path, obstacles.radius());
        let stop = match touch {
            Some(touch) => obstacles.stop(&path, touch.time).unwrap_or(at),
            None => at + rest,
        };
        // Every stretch must gain ground, so a circle that is pushed into a nook comes to rest.
        if (stop - at).dot(push) > 0 {
            if at != start && !is_straight(obstacles, start, stop) {
                break;
            }
            (at, rest) = (stop, rest - (stop - at));
        }
        rest = match touch.map(|touch| touch.surface) {
            Some(Surface::Upright(_)) => Wide::new(0, rest.y),
            Some(Surface::Level(_)) => Wide::new(rest.x, 0),
            Some(Surface::Slope(outward)) => leaving(rest - rest.along(outward), outward),
            Some(Surface::Corner(corner)) if at != corner => {
                leaving(rest - rest.along(at - corner), at - corner)
            }
            _ => break,
        };
        if rest.dot(push) <= 0 {
            break;
        }
    }
    at
}

/// Bullets take a ship to move straight from start to end, so that line must miss the walls.
#[inline(always)]
fn is_straight(obstacles: &impl Obstacles, start: Wide, end: Wide) -> bool {
    let (radius, line) = (obstacles.radius(), end - start);
    let slimmer = (radius - GRAZE).max(1);
    // Between two clear points, a short line cannot dip far into anything.
    line.dot(line) < 4 * (radius.pow(2) - slimmer.pow(2))
        || obstacles
            .first_touch(&Path::new(start, line), slimmer)
            .is_none()
}

/// `course`, corrected by one step if rounding has left it heading against `outward`.
#[inline]
pub(super) fn leaving(course: Wide, outward: Wide) -> Wide {
    if course.dot(outward) < 0 {
        course + outward.map(i64::signum)
    } else {
        course
    }
}
