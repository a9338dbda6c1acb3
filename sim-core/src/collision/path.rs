//! A point moving in a straight line, and when it meets a box, a capsule or a disc.

use core::hint::select_unpredictable;

use super::node::Bits;
use super::part::{Capsule, Form, Part};
use super::{Rect, WallId};
use crate::Fraction;
use crate::math::{Wide, bits, root};

/// The points `origin + velocity × t` for `t` from `from` to `to`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    pub origin: Wide,
    pub velocity: Wide,
    pub from: Fraction,
    pub to: Fraction,
}

/// What a circle's centre can meet.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Surface {
    /// A flat face at this x.
    Upright(i64),
    /// A flat face at this y.
    Level(i64),
    /// A flat face that follows neither axis, and looks this way.
    Slope(Wide),
    /// The arc around this point: a box's corner, or a capsule's end.
    Corner(Wide),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub time: Fraction,
    pub surface: Surface,
    pub wall: Option<WallId>,
}

impl Touch {
    #[inline]
    fn new(time: Fraction, surface: Surface) -> Self {
        Self {
            time,
            surface,
            wall: None,
        }
    }
}

/// Where a line crosses a disc: from `(middle − half) / scale` to `(middle + half) / scale`.
struct Chord {
    middle: i64,
    half: i64,
    scale: i64,
}

impl Path {
    #[inline]
    pub fn new(origin: Wide, velocity: Wide) -> Self {
        Self {
            origin,
            velocity,
            from: Fraction::ZERO,
            to: Fraction::ONE,
        }
    }

    #[inline]
    pub fn at(&self, time: Fraction) -> Wide {
        self.origin + self.velocity.over(time)
    }

    /// Replaces `first` with `other`, if that comes before it.
    #[inline(always)]
    pub fn keep_earlier(&self, first: &mut Option<Touch>, other: Option<Touch>) {
        if let Some(b) = other
            && first.is_none_or(|a| b.time < a.time || b.time == a.time && self.wins_tie(b, a))
        {
            *first = other;
        }
    }

    #[inline]
    fn earlier(&self, mut first: Option<Touch>, other: Option<Touch>) -> Option<Touch> {
        self.keep_earlier(&mut first, other);
        first
    }

    /// A face wins a tie with a corner, which is what makes the join of two flush walls flat. A
    /// slope wins over another face, since its bounce starts again from a clear place and so cannot
    /// skip the other. No surface is chosen by the order of the walls or by which way is up.
    #[cold]
    fn wins_tie(&self, touch: Touch, other: Touch) -> bool {
        let bearing = |class, way| (class, self.velocity.cross(way), self.velocity.dot(way));
        let rank = |touch: Touch| match touch.surface {
            Surface::Slope(outward) => bearing(0, outward),
            Surface::Upright(_) => (1, 0, 0),
            Surface::Level(_) => (2, 0, 0),
            Surface::Corner(corner) => bearing(3, corner - self.origin),
        };
        (rank(touch), touch.wall) < (rank(other), other.wall)
    }

    /// Where the point first comes within `radius` of `part`.
    #[inline(always)]
    pub(super) fn meets(&self, part: &Part, radius: i64) -> Option<Touch> {
        let touch = match &part.form {
            Form::Box(rect) => self.meets_rect(rect, radius),
            Form::Capsule(capsule) => self.meets_capsule(capsule, radius),
            Form::Fill(_) => None,
        };
        touch.map(|touch| Touch {
            wall: part.wall,
            ..touch
        })
    }

    /// Where the point first reaches ±`limit` on either axis, from within.
    #[inline]
    pub fn meets_edge(&self, limit: Wide) -> Option<Touch> {
        let Self {
            origin, velocity, ..
        } = *self;
        if (origin.x.abs() + velocity.x.abs() < limit.x)
            & (origin.y.abs() + velocity.y.abs() < limit.y)
        {
            return None;
        }
        let (x, y) = (limit.x * velocity.x.signum(), limit.y * velocity.y.signum());
        self.earlier(
            self.crosses(x - origin.x, velocity.x)
                .map(|time| Touch::new(time, Surface::Upright(x))),
            self.crosses(y - origin.y, velocity.y)
                .map(|time| Touch::new(time, Surface::Level(y))),
        )
    }

    /// Where the point first comes within `radius` of `rect`.
    pub fn meets_rect(&self, rect: &Rect, radius: i64) -> Option<Touch> {
        let Self {
            origin, velocity, ..
        } = *self;
        let (min, max) = (rect.min.wide() - origin, rect.max.wide() - origin);
        // The box that the circle sweeps, from the origin.
        let low = velocity.min(Wide::ZERO).map(|part| part - radius);
        let high = velocity.max(Wide::ZERO).map(|part| part + radius);
        if (min.x > high.x) | (min.y > high.y) | (max.x < low.x) | (max.y < low.y) {
            return None;
        }
        let past = (
            min - velocity.max(Wide::ZERO),
            velocity.min(Wide::ZERO) - max,
        );
        if (past.0.x.max(past.1.x) > 0) & (past.0.y.max(past.1.y) > 0) {
            // The whole path lies diagonally off one corner, which hides the rest of the box.
            let side = |min: i64, max| select_unpredictable(min > 0, min, max);
            let corner = Wide::new(side(min.x, max.x), side(min.y, max.y));
            return if velocity.dot(corner) > 0 {
                self.meets_corner(corner, radius)
            } else {
                None
            };
        }
        let face = |near: i64, far: i64, speed: i64, sides: [i64; 2], drift: i64| {
            let gap = select_unpredictable(speed > 0, near - radius, far + radius);
            let across = drift * gap.abs();
            let within = (sides[0] * speed.abs() <= across) & (across <= sides[1] * speed.abs());
            if !(within & (gap * speed.signum() >= 0) & (gap.abs() <= speed.abs())) {
                return None;
            }
            Some((self.crosses(gap, speed)?, gap))
        };
        if let Some((time, gap)) = face(min.x, max.x, velocity.x, [min.y, max.y], velocity.y) {
            return Some(Touch::new(time, Surface::Upright(origin.x + gap)));
        }
        if let Some((time, gap)) = face(min.y, max.y, velocity.y, [min.x, max.x], velocity.x) {
            return Some(Touch::new(time, Surface::Level(origin.y + gap)));
        }
        let corners = [min, Wide::new(min.x, max.y), Wide::new(max.x, min.y), max];
        let swept = |corner: Wide| {
            (low.x <= corner.x) & (corner.x <= high.x) & (low.y <= corner.y) & (corner.y <= high.y)
        };
        // Sifted without a branch, because which corners are ahead is as good as random.
        let ahead = corners.iter().rfold(0, |set, &corner| {
            set << 1 | u64::from(swept(corner) & (velocity.dot(corner) > 0))
        });
        Bits(ahead).fold(None, |first, corner| {
            self.earlier(first, self.meets_corner(corners[corner], radius))
        })
    }

    fn meets_capsule(&self, capsule: &Capsule, radius: i64) -> Option<Touch> {
        let (velocity, reach) = (self.velocity, radius + bits(capsule.radius));
        let [a, b] = capsule.ends.map(|end| end.wide() - self.origin);
        let apart = (a.min(b) - velocity.max(Wide::ZERO)).max(velocity.min(Wide::ZERO) - a.max(b));
        if apart.x.max(apart.y) > reach {
            return None;
        }
        let end = |end: Wide| {
            let is_ahead = velocity.dot(end) > 0;
            is_ahead.then(|| self.meets_corner(end, reach))?
        };
        if a == b {
            return end(a);
        }
        self.meets_side(capsule, a, reach)
            .or_else(|| self.earlier(end(a), end(b)))
    }

    /// Where the point meets the flat side that faces it. The capsule starts at `start` from the
    /// origin, and distances from its axis are measured as cross products with that axis.
    #[inline]
    fn meets_side(&self, capsule: &Capsule, start: Wide, reach: i64) -> Option<Touch> {
        let axis = capsule.axis();
        let side = -axis.cross(self.velocity).signum();
        let closing = axis.cross(self.velocity).abs();
        let gap = side * start.cross(axis) - capsule.cross_at(reach);
        if side == 0 || !(0..=closing).contains(&gap) {
            return None;
        }
        let product = |a: i64, b: i64| i128::from(a) * i128::from(b);
        let along = product(axis.dot(self.velocity), gap) - product(axis.dot(start), closing);
        if !(0..=product(axis.dot(axis), closing)).contains(&along) {
            return None;
        }
        let time = ((gap as u128) << Fraction::FRAC_NBITS) / closing as u128;
        let time = Fraction::from_bits(time as i64);
        let outward = Wide::new(-axis.y * side, axis.x * side);
        let plane = self.origin + start + outward.map(|part| part.signum() * reach);
        let surface = match outward {
            Wide { y: 0, .. } => Surface::Upright(plane.x),
            Wide { x: 0, .. } => Surface::Level(plane.y),
            _ => Surface::Slope(outward),
        };
        (self.from <= time && time <= self.to).then_some(Touch::new(time, surface))
    }

    /// When the point is first within `radius` of (0, 0), which it may be from the start.
    #[inline]
    pub fn enters_disc(&self, radius: i64) -> Option<Fraction> {
        if self.velocity == Wide::ZERO {
            return Rect::default()
                .is_within(radius, self.origin)
                .then_some(self.from);
        }
        let chord = self.chord(Wide::ZERO - self.origin, radius)?;
        self.entry(&chord, chord.middle + chord.half, self.from)
    }

    /// When `speed` has covered `gap`, rounded down.
    #[inline]
    fn crosses(&self, gap: i64, speed: i64) -> Option<Fraction> {
        let (gap, speed) = (gap * speed.signum(), speed.abs());
        if speed == 0 || !(0..=speed).contains(&gap) {
            return None;
        }
        let time = time_to_cover(gap, speed);
        (self.from <= time && time <= self.to).then_some(time)
    }

    #[inline]
    fn meets_corner(&self, offset: Wide, radius: i64) -> Option<Touch> {
        let chord = self.chord(offset, radius)?;
        // `from` may have been rounded down, and a corner that is behind by then is no obstacle.
        let time = self.entry(&chord, chord.middle, self.from + Fraction::DELTA)?;
        Some(Touch::new(time, Surface::Corner(self.origin + offset)))
    }

    /// The line's chord through the disc at `offset` from the origin. A tangent has none.
    #[inline]
    fn chord(&self, offset: Wide, radius: i64) -> Option<Chord> {
        if offset.extent() > radius + self.velocity.extent() {
            return None;
        }
        let scale = self.velocity.dot(self.velocity);
        let miss = i128::from(self.velocity.cross(offset));
        let depth = i128::from(scale) * i128::from(radius * radius) - miss * miss;
        let middle = self.velocity.dot(offset);
        // Spares the root when the disc begins beyond the end of the tick.
        let short = i128::from((middle - scale).max(0));
        (depth > 0 && depth >= short * short).then(|| Chord {
            middle,
            half: root(depth as u128) as i64,
            scale,
        })
    }

    /// When the chord begins, rounded up, provided that the mark `last` on it comes after `now`.
    fn entry(&self, chord: &Chord, last: i64, now: Fraction) -> Option<Fraction> {
        let magnified = |mark: i64| (mark.max(0) as u128) << Fraction::FRAC_NBITS;
        let scale = chord.scale as u128;
        if magnified(last) <= now.to_bits() as u128 * scale {
            return None;
        }
        let time = Fraction::from_bits(magnified(chord.middle - chord.half).div_ceil(scale) as i64);
        (time <= self.to).then_some(time.max(self.from))
    }
}

/// The part of a tick in which `speed` covers `gap`, rounded down. Neither is negative.
#[inline]
pub(super) fn time_to_cover(gap: i64, speed: i64) -> Fraction {
    Fraction::from_bits((((gap as u64) << Fraction::FRAC_NBITS) / speed as u64) as i64)
}
