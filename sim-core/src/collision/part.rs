//! The convex parts into which every wall is cut: boxes and capsules.

use super::{Circle, Layers, Rect, WallFilter, WallId};
use crate::math::{Wide, bits};
use crate::{Fx, Vec2};

/// A piece of a wall.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub form: Form,
    pub layers: Layers,
    /// `None` for a body that stands in for a wall.
    pub wall: Option<WallId>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    Box(Rect),
    Capsule(Capsule),
    /// The inside of a polygon, within these bounds. Nothing that moves can get past the sides, so
    /// only placing something looks at it.
    Fill(Rect),
}

impl Part {
    /// A body, as another one slides along it.
    pub fn body(Circle { at, radius }: Circle) -> Self {
        Self {
            form: Form::Capsule(Capsule {
                ends: [at; 2],
                radius,
                length: 0,
            }),
            layers: Layers::ALL,
            wall: None,
        }
    }

    pub fn bounds(&self) -> Rect {
        match self.form {
            Form::Box(rect) | Form::Fill(rect) => rect,
            Form::Capsule(Capsule { ends, radius, .. }) => {
                let [a, b] = ends.map(|end| Rect::around(end, Vec2::new(radius, radius)));
                a.union(b)
            }
        }
    }

    /// Whether its wall is one that `filter` admits.
    #[inline]
    pub fn counts(&self, filter: WallFilter) -> bool {
        self.wall
            .is_some_and(|wall| filter.admits(wall, self.layers))
    }

    /// Whether this is a box that a circle is clear of, and comes no nearer to along `velocity`.
    #[inline(always)]
    pub fn is_left_by(&self, radius: i64, at: Wide, velocity: Wide) -> bool {
        matches!(&self.form, Form::Box(rect) if !rect.is_within(radius, at) && rect.offset_to(at).dot(velocity) >= 0)
    }

    /// Whether `point` is nearer than `radius` to this box or capsule.
    #[inline(always)]
    pub fn is_within(&self, radius: i64, point: Wide) -> bool {
        match &self.form {
            Form::Box(rect) => rect.is_within(radius, point),
            Form::Capsule(capsule) => capsule.is_within(radius, point),
            Form::Fill(_) => false,
        }
    }
}

/// All that lies within `radius` of a segment: a disc, a stretch of a line, or a polygon's side.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capsule {
    pub ends: [Vec2; 2],
    pub radius: Fx,
    /// The segment's length with 32 more fractional bits, rounded down.
    length: u64,
}

impl Capsule {
    pub fn new(a: Vec2, b: Vec2, radius: Fx) -> Self {
        let length = (u128::from((b - a).square()) << 64).isqrt() as u64;
        Self {
            ends: [a, b],
            radius,
            length,
        }
    }

    /// From the first end to the second.
    #[inline]
    pub fn axis(&self) -> Wide {
        self.ends[1].wide() - self.ends[0].wide()
    }

    /// `distance` times the length, rounded down: the cross product of the axis with a point that
    /// is this far to its side.
    #[inline]
    pub fn cross_at(&self, distance: i64) -> i64 {
        let estimate = ((distance as u128 * u128::from(self.length)) >> 32) as i64;
        estimate + i64::from(square(estimate + 1) <= self.squared_cross_at(distance))
    }

    #[inline]
    fn squared_cross_at(&self, distance: i64) -> i128 {
        i128::from(distance * distance) * i128::from(self.axis().dot(self.axis()))
    }

    /// Whether `point` is nearer than `radius`.
    pub fn is_within(&self, radius: i64, point: Wide) -> bool {
        let reach = radius + bits(self.radius);
        let [a, b] = self.ends.map(|end| point - end.wide());
        if a.min(b).x.max(a.min(b).y) >= reach || a.max(b).x.min(a.max(b).y) <= -reach {
            return false;
        }
        let axis = self.axis();
        match (axis.dot(a) > 0, axis.dot(b) < 0) {
            (true, true) => square(axis.cross(a)) < self.squared_cross_at(reach),
            (true, false) => b.dot(b) < reach * reach,
            (false, _) => a.dot(a) < reach * reach,
        }
    }

    /// The point of the segment that is nearest to `point`, which is in the field.
    pub fn nearest(&self, point: Wide) -> Wide {
        let (axis, [a, b]) = (self.axis(), self.ends.map(Vec2::wide));
        match (axis.dot(point - a) > 0, axis.dot(point - b) < 0) {
            (true, true) => a + (point - a).along(axis),
            (true, false) => b,
            (false, _) => a,
        }
    }
}

#[inline]
fn square(number: i64) -> i128 {
    i128::from(number) * i128::from(number)
}
