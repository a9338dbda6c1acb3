//! Swept collision of circles against walls and each other, with no knowledge of the game.
//!
//! Every wall is cut into boxes and capsules. A circle meets one where its centre meets it grown by
//! the circle's radius: flat faces, joined by arcs. Whether they meet is decided in exact integer
//! arithmetic. Only the time and the place are rounded, and a rounded place is moved back out of any
//! wall that it entered.

mod arena;
mod builder;
mod cluster;
mod face;
mod flight;
mod forecast;
mod index;
mod node;
mod obstacles;
mod part;
mod patch;
mod path;
mod place;
mod polygon;
mod slide;
mod surroundings;
mod sweep;
mod tiles;
mod wall;

pub use arena::Arena;
pub use builder::{ArenaBuilder, ArenaError, WallProblem};
pub(crate) use face::{Face, Mirrored};
pub use flight::Flight;
pub(crate) use flight::{Leg, Legs};
pub(crate) use forecast::{Forecast, HORIZON};
#[cfg(feature = "alloc")]
pub(crate) use node::{Area, Bits};
pub(crate) use obstacles::Obstacles;
use path::{Path, Surface, Touch};
pub(crate) use slide::{Reach, slide};
pub(crate) use surroundings::{DRIFT, Probe, Surroundings};
use sweep::Pieces;
pub(crate) use tiles::merge_tiles;
pub(crate) use wall::WallFilter;
pub use wall::{Layers, Shape, Wall, WallId};

use crate::math::{Wide, bits};
use crate::{Angle, Fraction, Fx, Vec2};

/// The greatest radius, and the greatest part of a motion that is swept at once, in raw bits:
/// 256 units.
const LIMIT: i64 = 1 << 28;

/// A box whose sides follow the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The bottom left corner.
    pub min: Vec2,
    /// The top right corner.
    pub max: Vec2,
}

impl Rect {
    /// The box that reaches `half_size` each way from `centre`.
    pub fn around(centre: Vec2, half_size: Vec2) -> Self {
        Self {
            min: centre - half_size,
            max: centre + half_size,
        }
    }

    /// The corners of this box once it is turned anticlockwise about its centre, for a
    /// [`Shape::Polygon`].
    pub fn turned(self, angle: Angle) -> [Vec2; 4] {
        let (min, max) = (self.min.wide(), self.max.wide());
        let half = |twice: Wide| twice.scaled(1, 2).narrow();
        let (centre, up) = (half(min + max), half(max - min));
        let [a, b] =
            [up, Vec2::new(up.x.saturating_neg(), up.y)].map(|corner| corner.turned(angle));
        [centre - a, centre - b, centre + a, centre + b]
    }

    /// The smallest box that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            min: self.min.wide().min(other.min.wide()).narrow(),
            max: self.max.wide().max(other.max.wide()).narrow(),
        }
    }

    /// From the box's nearest point to `point`; zero inside the box.
    #[inline]
    fn offset_to(&self, point: Wide) -> Wide {
        let (min, max) = (self.min.wide(), self.max.wide());
        point - Wide::new(point.x.max(min.x).min(max.x), point.y.max(min.y).min(max.y))
    }

    #[inline(always)]
    fn is_within(&self, radius: i64, point: Wide) -> bool {
        // A far point saturates.
        let squares = self.offset_to(point).map(|part| part.saturating_mul(part));
        squares.x < radius * radius - squares.y
    }
}

/// A ship, a bullet or anything else round.
///
/// Collision takes a radius as at least one step and at most 256 units.
///
/// ```
/// use carom_sim::{Circle, Fraction, Fx, Rect, Vec2};
///
/// let point = |x: i32, y: i32| Vec2::new(Fx::from_num(x), Fx::from_num(y));
/// let ball = Circle { at: point(0, 0), radius: Fx::ONE };
/// let wall = Rect { min: point(3, -5), max: point(4, 5) };
///
/// let contact = ball.sweep_rect(point(8, 0), &wall).unwrap();
/// assert_eq!((contact.time, contact.at), (Fraction::ONE / 4, point(2, 0)));
/// assert_eq!(contact.normal(), point(-1, 0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Circle {
    /// The centre.
    pub at: Vec2,
    /// The radius.
    pub radius: Fx,
}

impl Circle {
    /// Whether it overlaps `rect`. Touching is not overlapping.
    pub fn overlaps_rect(self, rect: &Rect) -> bool {
        rect.is_within(self.size(), self.at.wide())
    }

    /// Whether it overlaps `other`. Touching is not overlapping.
    pub fn overlaps_circle(self, other: Self) -> bool {
        Rect::around(other.at, Vec2::ZERO).is_within(self.size() + other.size(), self.at.wide())
    }

    /// Where it first meets `rect`, which it does not yet overlap, while it moves by `motion`.
    /// Touching while moving along or away is no contact.
    pub fn sweep_rect(self, motion: Vec2, rect: &Rect) -> Option<Contact> {
        Pieces::new(self.at.wide(), motion.wide()).first(|path| path.meets_rect(rect, self.size()))
    }

    /// When it first meets `other` while both move. Circles that overlap already meet at 0.
    #[inline]
    pub fn sweep_circle(self, motion: Vec2, other: Self, other_motion: Vec2) -> Option<Fraction> {
        let offset = self.at.wide() - other.at.wide();
        let pieces = Pieces::new(offset, motion.wide() - other_motion.wide());
        pieces.iter().find_map(|(piece, path)| {
            Some(pieces.time(piece, path.enters_disc(self.size() + other.size())?))
        })
    }

    /// Where it first meets `other`, which stands still. Circles that overlap already meet at once.
    #[cfg(feature = "alloc")]
    pub(crate) fn contact_with(self, motion: Vec2, other: Self) -> Option<Contact> {
        let time = self.sweep_circle(motion, other, Vec2::ZERO)?;
        let at = self.at + motion.wide().over(time).narrow();
        Some(Contact {
            time,
            at,
            wall: None,
            outward: (at - other.at).wide(),
        })
    }

    #[inline]
    fn size(self) -> i64 {
        size(self.radius)
    }
}

/// A radius in raw bits.
#[inline]
fn size(radius: Fx) -> i64 {
    bits(radius).clamp(1, LIMIT)
}

/// Where a moving circle meets something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contact {
    /// How much of the motion came before it.
    pub time: Fraction,
    /// Where the circle's centre is then.
    pub at: Vec2,
    /// The wall that it meets, or `None` for the arena's edge or a body.
    pub wall: Option<WallId>,
    outward: Wide,
}

impl Contact {
    #[inline(always)]
    fn new(path: &Path, touch: Touch) -> Self {
        let at = path.at(touch.time);
        let outward = match touch.surface {
            Surface::Upright(_) => Wide::new(-path.velocity.x, 0),
            Surface::Level(_) => Wide::new(0, -path.velocity.y),
            Surface::Slope(outward) => outward,
            Surface::Corner(corner) if at == corner => -path.velocity,
            Surface::Corner(corner) => at - corner,
        };
        Self {
            time: touch.time,
            at: at.narrow(),
            wall: touch.wall,
            outward,
        }
    }

    /// The unit vector that points straight out of what was met.
    pub fn normal(&self) -> Vec2 {
        self.outward.with_length(bits(Fx::ONE)).narrow()
    }
}
