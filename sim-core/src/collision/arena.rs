//! A walled field, and what a circle in it can touch.

use core::fmt;

use arrayvec::ArrayVec;

use super::index::{Bits, WallIndex};
use super::{Circle, Contact, Path, Rect, Touch, limited};
use crate::math::Wide;
use crate::{Fraction, Fx, Vec2};

/// How far rounding can carry a circle off its course in one tick of bounces, in raw bits.
pub(crate) const DRIFT: i64 = 1 << 11;

/// A field centred on the origin, closed on all sides, with walls in it.
///
/// Walls may touch, overlap and cross the edge: circles meet the shape that they make together.
#[derive(Clone, PartialEq, Eq)]
pub struct Arena {
    half_size: Vec2,
    walls: ArrayVec<Rect, { Self::MAX_WALLS }>,
    pub(super) index: WallIndex,
}

impl Arena {
    /// The most walls that an arena holds.
    pub const MAX_WALLS: usize = 64;

    /// An arena that reaches `half_size` each way from the origin.
    ///
    /// Gives `None` for more than [`MAX_WALLS`](Self::MAX_WALLS) walls, a wall whose `min` is not
    /// below and left of its `max`, or a half size that is not above 0 and at most 1,000.
    pub fn new(half_size: Vec2, walls: &[Rect]) -> Option<Self> {
        let walls = ArrayVec::try_from(walls).ok()?;
        let fits = |half: Fx| half > 0 && half <= 1000;
        let upright = |wall: &Rect| wall.min.x < wall.max.x && wall.min.y < wall.max.y;
        (fits(half_size.x) && fits(half_size.y) && walls.iter().all(upright)).then(|| Self {
            half_size,
            index: WallIndex::new(&walls, 0),

            walls,
        })
    }

    /// The top right corner of the field.
    #[inline]
    pub fn half_size(&self) -> Vec2 {
        self.half_size
    }

    /// The walls, without the four edges.
    #[inline]
    pub fn walls(&self) -> &[Rect] {
        &self.walls
    }

    /// Whether `circle` is inside the field and overlaps no wall.
    pub fn is_clear(&self, circle: Circle) -> bool {
        self.around(circle, 0).is_clear(circle.at.wide())
    }

    /// The first wall or edge that `circle` meets while it moves by `motion`.
    pub fn sweep(&self, circle: Circle, motion: Vec2) -> Option<Contact> {
        let path = Path::new(circle.at.wide(), limited(motion));
        let end = path.origin + path.velocity;
        let walls = self.index.near(path.origin, end, circle.size());
        let touch = Surroundings {
            arena: self,
            radius: circle.size(),
            walls,
        }
        .first_touch(&path)?;
        Some(Contact::new(&path, touch))
    }

    /// The nearest clear place to `circle` among those straight out from a wall, and `home`.
    pub(crate) fn clear_place_near(&self, circle: Circle, home: Vec2) -> Vec2 {
        let (all, home) = (self.everything(circle), home.wide());
        let (at, radius) = (all.confine(circle.at.wide()), all.radius);
        if all.is_clear(at) {
            return at.narrow();
        }
        let exits = |wall: &Rect| {
            let (min, max, offset) = (wall.min.wide(), wall.max.wide(), wall.offset_to(at));
            [
                Wide::new(min.x - radius, at.y),
                Wide::new(max.x + radius, at.y),
                Wide::new(at.x, min.y - radius),
                Wide::new(at.x, max.y + radius),
                at - offset + offset.with_length(radius + 1),
            ]
        };
        let distance = |a: Wide, b: Wide| (a - b).dot(a - b);
        let places = all
            .walls()
            .flat_map(exits)
            .filter(|&place| all.is_clear(place))
            .chain([home]);
        // The later keys settle ties the same way whatever the order of the walls.
        let rank = |&place: &Wide| {
            (
                distance(place, at),
                distance(place, home),
                (place - at).cross(home - at),
            )
        };
        places.min_by_key(rank).unwrap_or(home).narrow()
    }

    /// The walls that `circle` could touch by travelling `distance` raw bits on any course.
    #[inline]
    pub(crate) fn around(&self, circle: Circle, distance: i64) -> Surroundings<'_> {
        let (at, radius) = (circle.at.wide(), circle.size());
        Surroundings {
            arena: self,
            radius,
            walls: self.index.near(at, at, radius + distance + DRIFT),
        }
    }

    /// Every wall, near or not.
    pub(crate) fn everything(&self, circle: Circle) -> Surroundings<'_> {
        let walls = Bits(u64::MAX.unbounded_shr((Self::MAX_WALLS - self.walls.len()) as u32));
        Surroundings {
            arena: self,
            radius: circle.size(),
            walls,
        }
    }
}

impl fmt::Debug for Arena {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Arena")
            .field("half_size", &self.half_size)
            .field("walls", &self.walls)
            .finish_non_exhaustive()
    }
}

/// The arena as one circle sees it: the edges, and the walls that are worth testing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Surroundings<'a> {
    pub(super) arena: &'a Arena,
    pub(super) radius: i64,
    pub(super) walls: Bits,
}

impl Surroundings<'_> {
    /// How far the centre may go from the origin on each axis.
    #[inline]
    pub(super) fn limit(&self) -> Wide {
        self.arena.half_size.wide().map(|half| half - self.radius)
    }

    /// The nearest point to `at` that is within the edges.
    #[inline]
    pub(super) fn confine(&self, at: Wide) -> Wide {
        let limit = self.limit();
        Wide::new(
            at.x.min(limit.x).max(-limit.x),
            at.y.min(limit.y).max(-limit.y),
        )
    }

    #[inline]
    fn walls(&self) -> impl Iterator<Item = &Rect> {
        self.walls.map(|wall| &self.arena.walls[wall])
    }

    #[inline]
    fn is_clear(&self, at: Wide) -> bool {
        let limit = self.limit();
        at.x.abs() <= limit.x
            && at.y.abs() <= limit.y
            && !self.walls().any(|wall| wall.is_within(self.radius, at))
    }

    #[inline]
    pub(super) fn first_touch(&self, path: &Path) -> Option<Touch> {
        self.walls()
            .fold(path.meets_edge(self.limit()), |first, wall| {
                path.earlier(first, path.meets_rect(wall, self.radius))
            })
    }

    /// A clear point for where `path` is at `time`. The tip of a wedge between two corners may
    /// hold none, and then it backs out along the path, by twice as much each try.
    #[inline]
    pub(super) fn stop(&self, path: &Path, time: Fraction) -> Option<Wide> {
        let settle = |time| self.settle(path.at(time), path.velocity);
        settle(time).or_else(|| {
            let step = Fraction::ONE / path.velocity.extent().max(1);
            let times = (0..30).map(|doublings| time - (step << doublings));
            times.take_while(|&time| time >= path.from).find_map(settle)
        })
    }

    /// `at` if it is clear, or else a clear point one step from it. The search is ordered by
    /// `heading`, so that it turns with the game.
    #[inline]
    pub(crate) fn settle(&self, at: Wide, heading: Wide) -> Option<Wide> {
        const NUDGES: [(i64, i64); 8] = [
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
        let sign = |part: i64, other: i64| {
            if part == 0 {
                other.signum()
            } else {
                part.signum()
            }
        };
        let (right, up) = (sign(heading.x, heading.y), sign(heading.y, heading.x));
        NUDGES
            .into_iter()
            .map(|(x, y)| at + Wide::new(x * right, y * up))
            .find(|&at| self.is_clear(at))
    }
}
