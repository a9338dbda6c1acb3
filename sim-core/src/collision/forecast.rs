//! Looks down a straight course once, so that the ticks along it need no sweep.
//!
//! A forecast may be early but is never late, and the quick bounce gives exactly what a
//! [`Flight`](super::Flight) would, or declines. Neither can change a result.

use core::hint::select_unpredictable as select;

use super::index::WallIndex;
use super::path::time_to_cover;
use super::{Arena, Rect};

use crate::math::{Wide, bits};

/// The furthest that a forecast looks, in ticks.
pub(crate) const HORIZON: i64 = 255;

/// Forecasts take a course that stands still on an axis as creeping by one raw bit a tick, and
/// make up for that by growing every wall this much.
const MARGIN: i64 = HORIZON + 1;

/// Forecasts count time in units of 2<sup>-31</sup> ticks.
const TICK: i64 = 1 << 31;

/// With no more walls than this, narrowing them down costs more than it saves.
const FEW_WALLS: usize = 12;

/// Stands for the arena's edge where a wall's number is expected.
const EDGE: usize = Arena::MAX_WALLS;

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
    /// The mirror image of the tick's start, from which the new course runs.
    pub origin: Wide,
    pub velocity: Wide,
    /// The face was this far ahead, at this speed towards it.
    gap: i64,
    speed: i64,
}

impl Mirrored {
    #[inline]
    pub fn contact(&self) -> Wide {
        self.origin + self.velocity.over(time_to_cover(self.gap, self.speed))
    }
}

/// Where a centre that moves forwards along one axis enters and leaves a grown wall.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Span {
    near: i32,
    far: i32,
}

/// An arena laid out for circles of one radius.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Chart {
    /// `[wall][axis][moving backwards]`. The backward spans are mirrored, so that every course
    /// can be taken as moving forwards.
    spans: [[[Span; 2]; 2]; EDGE + 1],
    index: WallIndex,
    growth: i64,
    crowded: bool,
}

/// A course along one axis, mirrored if need be so that it moves forwards.
struct Lane {
    backwards: bool,
    at: i64,
    /// The time to cover one raw bit, rounded down.
    pace: i64,
}

impl Lane {
    #[inline]
    fn new(at: i64, velocity: i64) -> Self {
        let pace = TICK as u32 / (velocity.unsigned_abs() as u32).max(1);
        Self {
            backwards: velocity < 0,
            at: select(velocity < 0, -at, at),
            pace: pace.into(),
        }
    }

    #[inline]
    fn enters(&self, spans: &[Span; 2]) -> i64 {
        (i64::from(spans[usize::from(self.backwards)].near) - self.at) * self.pace
    }

    #[inline]
    fn leaves(&self, spans: &[Span; 2]) -> i64 {
        (i64::from(spans[usize::from(self.backwards)].far) - self.at) * (self.pace + 1)
    }
}

impl Chart {
    pub fn new(arena: &Arena, radius: i64) -> Self {
        let (growth, half) = (radius + MARGIN, arena.half_size());
        // The edge is a wall turned inside out.
        let edge = Rect {
            min: half,
            max: -half,
        };
        let spans = core::array::from_fn(|wall| {
            let Rect { min, max } = *arena.walls().get(wall).unwrap_or(&edge);
            let span = |near, far| Span {
                near: (bits(near) - growth) as i32,
                far: (bits(far) + growth) as i32,
            };
            [(min.x, max.x), (min.y, max.y)].map(|(min, max)| [span(min, max), span(-max, -min)])
        });
        let index = WallIndex::new(arena.walls(), growth);
        Self {
            spans,
            index,
            growth,
            crowded: arena.walls().len() > FEW_WALLS,
        }
    }

    /// What lies ahead of a clear circle.
    #[inline(always)]
    pub fn forecast(&self, at: Wide, velocity: Wide) -> Forecast {
        self.forecast_leaving(Face::UNKNOWN, at, velocity)
    }

    /// What lies ahead of a circle that has just bounced off `face`.
    #[inline(always)]
    pub fn forecast_leaving(&self, face: Face, at: Wide, velocity: Wide) -> Forecast {
        let mut walls = self.index.ahead(at, velocity);
        let (x, y) = (Lane::new(at.x, velocity.x), Lane::new(at.y, velocity.y));
        // A time carries its face in its lowest byte, so the least of them names the face too.
        let entries = |wall: usize| {
            let ([across, up], face) = (&self.spans[wall], 2 * wall as i64);
            (
                x.enters(across) & !0xFF | face,
                y.enters(up) & !0xFF | (face + 1),
            )
        };
        let (a, b) = entries(EDGE);
        let (mut first, mut second) = (a.min(b), a.max(b));
        if self.crowded {
            core::hint::cold_path();
            let ticks = (first / TICK).clamp(0, HORIZON) + 2;
            walls = self
                .index
                .near(at, at + velocity.map(|part| part * ticks), 0);
        }
        walls.0 &= !1_u64.unbounded_shl(face.wall() as u32);
        for wall in walls {
            let ((a, b), [across, up]) = (entries(wall), &self.spans[wall]);
            let exit = x.leaves(across).min(y.leaves(up));
            let entry = select((a.max(b) < exit) & (exit > 0), a.max(b), i64::MAX);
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
    pub fn mirror(&self, face: Face, at: Wide, velocity: Wide) -> Option<Mirrored> {
        let (spans, axis) = (self.spans.get(face.wall())?, face.axis());
        // Swaps the axes of a level face, so that x is always the way in.
        let facing = |v: Wide| Wide::new(select(axis == 0, v.x, v.y), select(axis == 0, v.y, v.x));
        let (at, velocity) = (facing(at), facing(velocity));
        let forwards = |x: i64| select(velocity.x < 0, -x, x);
        let plane = i64::from(spans[axis][usize::from(velocity.x < 0)].near) + MARGIN;
        let (gap, speed) = (plane - forwards(at.x), forwards(velocity.x));
        if gap as u64 >= speed as u64 {
            return None;
        }
        let Span { near, far } = spans[axis ^ 1][0];
        let is_past = |end: i64| (end - at.y) * speed < velocity.y * gap;
        (is_past(i64::from(near) + self.growth) != is_past(i64::from(far) - self.growth)).then(
            || Mirrored {
                origin: facing(Wide::new(at.x + 2 * forwards(gap), at.y)),
                velocity: facing(Wide::new(-velocity.x, velocity.y)),
                gap,
                speed,
            },
        )
    }
}
