//! Looks down a straight course once, so that the ticks along it need no sweep.
//!
//! A forecast may be early but is never late, and the quick bounce gives exactly what a
//! [`Flight`](super::Flight) would, or declines. Neither can change a result.

use core::hint::select_unpredictable as select;

use super::path::time_to_cover;
use super::{Arena, Rect};
use crate::math::Wide;

/// The furthest that a forecast looks, in ticks.
pub(crate) const HORIZON: i64 = 255;

/// Forecasts count time in units of 2<sup>-31</sup> ticks.
const TICK: i64 = 1 << 31;

/// With no more walls than this, narrowing them down costs more than it saves.
const FEW_WALLS: usize = 12;

/// Stands for the arena's edge where a wall's number is expected.
const EDGE: usize = Arena::MAX_WALLS;

/// Each wall's sides as `[axis][moving backwards]`, which picks the side that faces the mover.
/// The arena's edge is a wall turned inside out.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Sides([[[i32; 2]; 2]; EDGE + 1]);

impl Sides {
    pub fn new(edge: Rect, walls: &[Rect]) -> Self {
        let sides = |Rect { min, max }| {
            [[min.x, max.x], [min.y, max.y]].map(|axis| axis.map(crate::Fx::to_bits))
        };
        let mut all = [sides(Rect {
            min: edge.max,
            max: edge.min,
        }); EDGE + 1];
        all.iter_mut()
            .zip(walls)
            .for_each(|(slot, &wall)| *slot = sides(wall));
        Self(all)
    }
}

/// A wall's number and an axis, which name the face that a course leads to.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Face(u8);

impl Face {
    const UNKNOWN: Self = Self(u8::MAX);

    #[inline]
    fn wall(self) -> usize {
        usize::from(self.0 / 2)
    }

    #[inline]
    fn axis(self) -> usize {
        usize::from(self.0 % 2)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Forecast {
    /// Whole ticks that surely meet nothing.
    pub free: u32,
    /// The only face that the tick after them can meet, if there is just one.
    pub face: Face,
}

impl Forecast {
    /// Promises nothing.
    pub const NONE: Self = Self {
        free: 0,
        face: Face::UNKNOWN,
    };
}

/// A tick with one bounce off a flat face.
pub(crate) struct Mirrored {
    pub contact: Wide,
    /// The mirror image of the tick's start, from which the new course runs.
    pub origin: Wide,
    pub velocity: Wide,
}

/// A course along one axis.
struct Lane {
    backwards: usize,
    /// Where the circle's front and back are, with room to spare.
    front: i64,
    back: i64,
    /// The time to cover one raw bit, with the velocity's sign, rounded down and up.
    early: i64,
    late: i64,
}

impl Lane {
    #[inline]
    fn new(at: i64, velocity: i64, radius: i64) -> Self {
        let sign = (velocity >> 63) | 1;
        // Standing still counts as creeping one bit a tick, which the margin makes up for.
        let early = i64::from(TICK as u32 / (velocity.unsigned_abs() as u32).max(1)) * sign;
        let reach = (radius + HORIZON + 1) * sign;
        Self {
            backwards: usize::from(velocity < 0),
            front: at + reach,
            back: at - reach,
            early,
            late: early + sign,
        }
    }

    #[inline]
    fn enters(&self, sides: &[i32; 2]) -> i64 {
        (i64::from(sides[self.backwards]) - self.front) * self.early
    }

    #[inline]
    fn leaves(&self, sides: &[i32; 2]) -> i64 {
        (i64::from(sides[self.backwards ^ 1]) - self.back) * self.late
    }
}

impl Arena {
    /// What lies ahead of a clear circle.
    #[inline]
    pub(crate) fn forecast(&self, at: Wide, velocity: Wide, radius: i64) -> Forecast {
        self.forecast_leaving(Face::UNKNOWN, at, velocity, radius)
    }

    /// What lies ahead of a circle that has just bounced off `face`.
    #[inline(always)]
    pub(crate) fn forecast_leaving(
        &self,
        face: Face,
        at: Wide,
        velocity: Wide,
        radius: i64,
    ) -> Forecast {
        let (x, y) = (
            Lane::new(at.x, velocity.x, radius),
            Lane::new(at.y, velocity.y, radius),
        );
        // A time carries its face in its lowest byte, so the least of them names the face too.
        let entries = |wall: usize| {
            let ([across, up], face) = (&self.sides.0[wall], 2 * wall as i64);
            (
                x.enters(across) & !0xFF | face,
                y.enters(up) & !0xFF | (face + 1),
            )
        };
        let (a, b) = entries(EDGE);
        let (mut first, mut second) = (a.min(b), a.max(b));
        let mut walls = self.index.ahead(at, velocity, radius);
        if self.walls().len() > FEW_WALLS {
            let ticks = (first / TICK).clamp(0, HORIZON) + 2;
            walls = self
                .index
                .near(at, at + velocity.map(|part| part * ticks), radius);
        }
        walls.0 &= !1_u64.unbounded_shl(face.wall() as u32);
        for wall in walls {
            let ([across, up], (a, b)) = (&self.sides.0[wall], entries(wall));
            let exit = x.leaves(across).min(y.leaves(up));
            let crossed = (a.max(b) < exit) & (exit > 0);
            let entry = select(crossed, a.max(b), i64::MAX);
            second = second.min(entry.max(first));
            first = first.min(entry);
        }
        let free = ((first - 0x100) >> TICK.ilog2()).clamp(0, HORIZON);
        let alone = (second - 0x100 > (free + 1) * TICK) & (free < HORIZON);
        Forecast {
            free: free as u32,
            face: select(alone, Face(first as u8), Face::UNKNOWN),
        }
    }

    /// The bounce off `face` in the tick that was forecast, if it comes and misses the corners.
    #[inline(always)]
    pub(crate) fn mirror(
        &self,
        face: Face,
        at: Wide,
        velocity: Wide,
        radius: i64,
    ) -> Option<Mirrored> {
        let (sides, axis) = (self.sides.0.get(face.wall())?, face.axis());
        // Swaps the axes of a level face, so that x is always the way in.
        let facing = |v: Wide| Wide::new(select(axis == 0, v.x, v.y), select(axis == 0, v.y, v.x));
        let (at, velocity) = (facing(at), facing(velocity));
        let sign = (velocity.x >> 63) | 1;
        let plane = i64::from(sides[axis][usize::from(velocity.x < 0)]) - radius * sign;
        let (gap, speed) = ((plane - at.x) * sign, velocity.x * sign);
        if !(0..speed).contains(&gap) {
            return None;
        }
        let along = at.y + velocity.over(time_to_cover(gap, speed)).y;
        let [from, to] = sides[axis ^ 1].map(i64::from);
        ((from - along) * (to - along) < 0).then(|| Mirrored {
            contact: facing(Wide::new(plane, along)),
            origin: facing(Wide::new(2 * plane - at.x, at.y)),
            velocity: facing(Wide::new(-velocity.x, velocity.y)),
        })
    }
}
