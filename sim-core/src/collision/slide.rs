//! How a pushed circle slides along walls.

use super::index::Bits;
use super::{Arena, Circle, Path, Surface, Surroundings, limited};
use crate::Vec2;
use crate::math::{Wide, narrow};

/// The most straight stretches in one slide.
const STRETCHES: usize = 4;

/// How deep the straight line from a slide's start to its end may cut a wall, in raw bits.
/// It is under half of the thinnest legal wall.
const GRAZE: i64 = 1 << 12;

impl Arena {
    /// Where a clear `circle` ends when it is pushed by `motion` and slides along what it meets.
    pub fn slide(&self, circle: Circle, motion: Vec2) -> Vec2 {
        let (at, push, radius) = (circle.at.wide(), limited(motion), circle.size());
        self.slide_among(self.index.near(at, at + push, radius), at, push, radius)
            .narrow()
    }

    /// Away from corners every surface is flat, and sliding is only a clamp on each axis.
    #[inline(always)]
    pub(crate) fn slide_among(&self, walls: Bits, at: Wide, push: Wide, radius: i64) -> Wide {
        let limit = self.half_size().wide().map(|half| half - radius);
        let mut end = (at + push).min(limit).max(Wide::ZERO - limit);
        for wall in walls {
            let (low, high) = (at.min(at + push), at.max(at + push));
            let (min, max) = (self.walls()[wall].min.wide(), self.walls()[wall].max.wide());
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
                    return self.slide_by_corner(at, push, radius);
                }
            }
        }
        end
    }

    #[cold]
    fn slide_by_corner(&self, at: Wide, push: Wide, radius: i64) -> Wide {
        self.around(
            Circle {
                at: at.narrow(),
                radius: narrow(radius),
            },
            push.taxicab(),
        )
        .slide(at, push)
    }
}

impl Surroundings<'_> {
    /// Where a circle at `start` ends when it is pushed by `push`.
    pub(crate) fn slide(&self, start: Wide, push: Wide) -> Wide {
        let (mut at, mut rest) = (start, push);
        for _ in 0..STRETCHES {
            let path = Path::new(at, rest);
            let touch = self.first_touch(&path);
            let stop = match touch {
                Some(touch) => self.stop(&path, touch.time).unwrap_or(at),
                None => at + rest,
            };
            // Every stretch must gain ground, so a circle that is pushed into a nook comes to rest.
            if (stop - at).dot(push) > 0 {
                if at != start && !self.is_straight(start, stop) {
                    break;
                }
                (at, rest) = (stop, rest - (stop - at));
            }
            rest = match touch.map(|touch| touch.surface) {
                Some(Surface::Upright(_)) => Wide::new(0, rest.y),
                Some(Surface::Level(_)) => Wide::new(rest.x, 0),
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
    fn is_straight(&self, start: Wide, end: Wide) -> bool {
        let slimmer = Self {
            radius: (self.radius - GRAZE).max(1),
            ..*self
        };
        let line = end - start;
        // Between two clear points, a short line cannot dip far into anything.
        line.dot(line) < 4 * (self.radius.pow(2) - slimmer.radius.pow(2))
            || slimmer.first_touch(&Path::new(start, line)).is_none()
    }
}

/// `course`, corrected by one step if rounding has left it heading against `outward`.
pub(super) fn leaving(course: Wide, outward: Wide) -> Wide {
    if course.dot(outward) < 0 {
        course + outward.map(i64::signum)
    } else {
        course
    }
}
