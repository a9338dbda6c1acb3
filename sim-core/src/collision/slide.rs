//! How a pushed circle slides along walls.

use super::{Path, Surface, Surroundings};
use crate::math::Wide;

/// The most straight stretches in one slide.
const STRETCHES: usize = 4;

/// How deep the straight line from a slide's start to its end may cut a wall, in raw bits.
const GRAZE: i64 = 16;

impl Surroundings<'_> {
    /// Where a circle at `start` ends when it is pushed by `push`.
    pub(crate) fn slide(&self, start: Wide, push: Wide) -> Wide {
        let (mut at, mut rest) = (start, push);
        for _ in 0..STRETCHES {
            let path = Path::new(at, rest);
            let touch = self.first_touch(&path);
            let stop = match touch {
                Some(touch) => self.settle(path.at(touch.time), rest).unwrap_or(at),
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
        slimmer
            .first_touch(&Path::new(start, end - start))
            .is_none()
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
