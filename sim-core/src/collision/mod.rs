//! Swept collision of circles against boxes and each other, with no knowledge of the game.
//!
//! A circle meets a box where its centre meets the box grown by its radius: four flat faces and
//! four round corners. Whether they meet is decided in exact integer arithmetic. Only the time
//! and the place are rounded, and a rounded place is moved back out of any wall that it entered.

mod arena;
mod flight;
mod forecast;
mod index;
mod path;
mod slide;

pub use arena::Arena;
pub(crate) use arena::{DRIFT, Surroundings};
pub use flight::Flight;
pub(crate) use forecast::{Chart, Face, Forecast, HORIZON};
pub(crate) use index::WallIndex;
use path::{Path, Surface, Touch};

use crate::math::{Wide, bits};
use crate::{Fraction, Fx, Vec2};

/// The greatest radius, and the greatest part of a motion, in raw bits: 256 units.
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

    /// From the box's nearest point to `point`; zero inside the box.
    #[inline]
    fn offset_to(&self, point: Wide) -> Wide {
        let (min, max) = (self.min.wide(), self.max.wide());
        point - Wide::new(point.x.max(min.x).min(max.x), point.y.max(min.y).min(max.y))
    }

    #[inline]
    fn is_within(&self, radius: i64, point: Wide) -> bool {
        let offset = self.offset_to(point);
        offset.extent() < radius && offset.dot(offset) < radius * radius
    }
}

/// A ship, a bullet or anything else round.
///
/// Sweeps take a radius, and each part of a motion, as at most 256 units.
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
        let path = Path::new(self.at.wide(), limited(motion));
        path.meets_rect(rect, self.size())
            .map(|touch| Contact::new(&path, touch))
    }

    /// When it first meets `other` while both move. Circles that overlap already meet at 0.
    pub fn sweep_circle(self, motion: Vec2, other: Self, other_motion: Vec2) -> Option<Fraction> {
        Path::new(
            (self.at.wide()) - other.at.wide(),
            limited(motion) - limited(other_motion),
        )
        .enters_disc(self.size() + other.size())
    }

    /// The radius in raw bits.
    #[inline]
    fn size(self) -> i64 {
        bits(self.radius).clamp(1, LIMIT)
    }
}

#[inline]
fn limited(motion: Vec2) -> Wide {
    motion.wide().map(|part| part.clamp(-LIMIT, LIMIT))
}

/// Where a moving circle meets a wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contact {
    /// How much of the motion came before it.
    pub time: Fraction,
    /// Where the circle's centre is then.
    pub at: Vec2,
    outward: Wide,
}

impl Contact {
    fn new(path: &Path, touch: Touch) -> Self {
        let at = path.at(touch.time);
        let outward = match touch.surface {
            Surface::Upright(_) => Wide::new(-path.velocity.x, 0),
            Surface::Level(_) => Wide::new(0, -path.velocity.y),
            Surface::Corner(corner) => at - corner,
        };
        Self {
            time: touch.time,
            at: at.narrow(),
            outward,
        }
    }

    /// The unit vector that points straight out of the wall.
    pub fn normal(&self) -> Vec2 {
        self.outward.with_length(bits(Fx::ONE)).narrow()
    }
}
