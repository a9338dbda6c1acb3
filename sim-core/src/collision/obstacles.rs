//! What a flight or a slide needs to know of the things in its way.
//!
//! Both are written once, over this trait. [`Surroundings`](super::Surroundings) serve in any case,
//! and a [`Lone`] part gives the same answers sooner.

use super::part::Part;
use super::{Path, Touch};
use crate::Fraction;
use crate::math::Wide;

pub(crate) trait Obstacles: Copy {
    /// The radius of the circle that moves among them, in raw bits.
    fn radius(&self) -> i64;

    /// Whether a circle that came to `at` from a clear place is still clear.
    fn is_clear(&self, at: Wide) -> bool;

    /// The first thing that a circle of `radius`, which is no more than its own, meets on `path`.
    fn first_touch(&self, path: &Path, radius: i64) -> Option<Touch>;

    /// Allows for all the rounding that a tick of bounces can add up.
    fn widen(&mut self) {}

    /// A clear point for where `path` is at `time`.
    #[inline(always)]
    fn stop(&self, path: &Path, time: Fraction) -> Option<Wide> {
        match self.settle(path.at(time), path.velocity) {
            None => back_out(*self, *path, time),
            clear => clear,
        }
    }

    /// `at` if it is clear, or else a clear point one step from it. The search is ordered by
    /// `heading`, so that it turns with the game.
    #[inline(always)]
    fn settle(&self, at: Wide, heading: Wide) -> Option<Wide> {
        static NUDGES: [(i64, i64); 8] = [
            (-1, 0),
            (0, -1),
            (1, 0),
            (0, 1),
            (-1, -1),
            (1, -1),
            (-1, 1),
            (1, 1),
        ];
        if self.is_clear(at) {
            return Some(at);
        }
        let sign = |part: i64, other: i64| (if part == 0 { other } else { part }).signum();
        let (right, up) = (sign(heading.x, heading.y), sign(heading.y, heading.x));
        for (x, y) in &NUDGES {
            let at = at + Wide::new(x * right, y * up);
            if self.is_clear(at) {
                return Some(at);
            }
        }
        None
    }
}

/// The tip of a wedge between two corners may hold no clear point. Then a circle backs out along its
/// path, by twice as much each try.
#[cold]
#[inline(never)]
fn back_out(obstacles: impl Obstacles, path: Path, time: Fraction) -> Option<Wide> {
    let step = Fraction::ONE / path.velocity.extent().max(1);
    (0..30)
        .map(|doublings| time - (step << doublings))
        .take_while(|&time| time >= path.from)
        .find_map(|time| obstacles.settle(path.at(time), path.velocity))
}

/// The only thing in reach, as at most corners.
#[derive(Clone, Copy)]
pub(crate) struct Lone<'a> {
    pub(super) part: &'a Part,
    pub(super) radius: i64,
}

impl Obstacles for Lone<'_> {
    #[inline(always)]
    fn radius(&self) -> i64 {
        self.radius
    }

    #[inline(always)]
    fn is_clear(&self, at: Wide) -> bool {
        !self.part.is_within(self.radius, at)
    }

    #[inline(always)]
    fn first_touch(&self, path: &Path, radius: i64) -> Option<Touch> {
        if self.part.is_left_by(radius, path.origin, path.velocity) {
            return None;
        }
        path.meets(self.part, radius)
    }
}
