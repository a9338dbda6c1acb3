//! Looks down a straight course once, so that the ticks along it need no sweep.
//!
//! A forecast may be early but is never late, so it cannot change a result. It asks the
//! [patches](super::patch) first. Where they cannot tell, it searches the index in strides.

use core::hint::select_unpredictable as select;

use super::cluster::is_cluster;
use super::index::{EDGE, Leaf, Span, Spans};
use super::node::{Area, Bits};
use super::part::Part;
use super::patch::{Crossing, Patch};
use super::{Face, LIMIT, Mirrored, Path, Probe};
use crate::Fraction;
use crate::math::{Wide, root};

/// The furthest that a forecast looks, in ticks.
pub(crate) const HORIZON: i64 = 255;

/// Strides take a course that stands still on an axis as creeping by one raw bit a tick, and
/// make up for that by growing every wall this much.
const MARGIN: i64 = HORIZON + 1;

/// Strides count time in units of 2<sup>-31</sup> ticks.
const TICK: i64 = 1 << 31;

/// A time carries a [`Face`] in these bits, so the least of some times names its face too.
const FACE: i64 = 0xFFFF;

#[derive(Clone, Copy)]
pub(crate) struct Forecast {
    /// Whole ticks that surely meet nothing.
    pub free: u32,
    /// The face that comes first in the tick after them, if that is known.
    pub face: Face,
}

impl Forecast {
    /// Promises nothing.
    pub const NONE: Self = Self {
        free: 0,
        face: Face::UNKNOWN,
    };
}

impl Crossing {
    #[inline(always)]
    fn forecast(self) -> Forecast {
        // If the horizon comes first, the face is still too far then for a bounce.
        let free = ((self.gap - 1) as u32 / self.speed as u32).min(HORIZON as u32);
        Forecast {
            free,
            face: self.face,
        }
    }
}

/// One axis of the slab test: a course along it, mirrored if need be so that it moves forwards.
struct Slab {
    backwards: bool,
    /// The circle's leading and trailing points, with the margin.
    front: i64,
    back: i64,
    /// The time to cover one raw bit, rounded down.
    pace: i64,
}

impl Slab {
    #[inline(always)]
    fn new(at: i64, velocity: i64, growth: i64) -> Self {
        let pace = TICK as u32 / (velocity.unsigned_abs() as u32).max(1);
        let at = select(velocity < 0, -at, at);
        Self {
            backwards: velocity < 0,
            front: at + growth,
            back: at - growth,
            pace: pace.into(),
        }
    }

    #[inline(always)]
    fn enters(&self, spans: &[Span; 2]) -> i64 {
        (i64::from(spans[usize::from(self.backwards)].near) - self.front) * self.pace
    }

    #[inline(always)]
    fn leaves(&self, spans: &[Span; 2]) -> i64 {
        (i64::from(spans[usize::from(self.backwards)].far) - self.back) * (self.pace + 1)
    }
}

/// A course, and the two soonest times at which it has been found to enter something.
struct Entries {
    x: Slab,
    y: Slab,
    first: i64,
    second: i64,
}

impl Entries {
    /// Starts with the edges.
    #[inline(always)]
    fn new(probe: &Probe, at: Wide, velocity: Wide) -> Self {
        let slab = |at, velocity| Slab::new(at, velocity, probe.radius + MARGIN);
        let (x, y) = (slab(at.x, velocity.x), slab(at.y, velocity.y));
        let edge = |slab: &Slab, half: i64, velocity: i64, axis| {
            let time = select(
                velocity == 0,
                i64::MAX,
                (half + MARGIN - slab.front) * slab.pace,
            );
            time & !FACE | i64::from(Face::new(0, EDGE).on(axis).0)
        };
        let half = probe.arena.half_size.wide();
        let (a, b) = (
            edge(&x, half.x, velocity.x, 0),
            edge(&y, half.y, velocity.y, 1),
        );
        Self {
            x,
            y,
            first: a.min(b),
            second: a.max(b),
        }
    }

    /// When the course enters some bounds, or never, and when it leaves them.
    #[inline(always)]
    fn crossing(&self, [across, up]: &Spans, face: i64) -> (i64, i64) {
        let entry =
            (self.x.enters(across) & !FACE | face).max(self.y.enters(up) & !FACE | face | 1);
        let exit = self.x.leaves(across).min(self.y.leaves(up));
        (
            select(((entry & !FACE) < exit) & (exit > 0), entry, i64::MAX),
            exit,
        )
    }

    #[inline(always)]
    fn note(&mut self, entry: i64) {
        self.second = self.second.min(entry.max(self.first));
        self.first = self.first.min(entry);
    }

    #[inline(always)]
    fn free(&self) -> i64 {
        ((self.first - FACE - 1) >> TICK.ilog2()).clamp(0, HORIZON)
    }

    #[inline(always)]
    fn forecast(&self) -> Forecast {
        let free = self.free();
        let alone = (self.second - FACE - 1 > (free + 1) * TICK) & (free < HORIZON);
        Forecast {
            free: free as u32,
            face: select(alone, Face(self.first as u16), Face::UNKNOWN),
        }
    }
}

impl Probe<'_> {
    /// What lies ahead of a clear circle.
    #[inline(always)]
    pub fn forecast(&self, at: Wide, velocity: Wide) -> Forecast {
        self.look(self.patch(at, 0), Face::UNKNOWN, at, velocity)
    }

    /// What lies ahead of a clear circle that has just passed the box of `face`, or bounced off it.
    #[inline(always)]
    pub fn forecast_beside(&self, face: Face, at: Wide, velocity: Wide) -> Forecast {
        let part = self.arena.index.part(face);
        let is_left = part.is_some_and(|part| part.is_left_by(self.radius, at, velocity));
        self.look(
            self.patch(at, 0),
            select(is_left, face, Face::UNKNOWN),
            at,
            velocity,
        )
    }

    /// What lies ahead of a circle that started a tick at `at` and bounced off `face` in it, counted
    /// from that start.
    #[inline(always)]
    pub fn forecast_leaving(&self, face: Face, at: Wide, bounce: &Mirrored) -> Forecast {
        let patch = self.patch(at, bounce.velocity.taxicab());
        self.look(patch, face, bounce.origin, bounce.velocity)
    }

    #[inline(always)]
    fn look(&self, patch: Option<&Patch>, left: Face, at: Wide, velocity: Wide) -> Forecast {
        let first = match patch {
            Some(patch) => patch.cast(self.radius, left, at, at, velocity),
            None => None,
        };
        match first {
            Some(first) if self.is_final(first) => first.forecast(),
            first => self.look_further(first, left, at, velocity),
        }
    }

    #[cold]
    #[inline(never)]
    fn look_further(
        self,
        first: Option<Crossing>,
        left: Face,
        at: Wide,
        velocity: Wide,
    ) -> Forecast {
        match first.and_then(|first| self.look_past(first, left, at, velocity, HORIZON)) {
            Some(first) => first.forecast(),
            None => self.forecast_in_strides(left, at, velocity),
        }
    }

    /// Looks a stride at a time, until it has seen past the first thing in the way.
    #[inline(never)]
    fn forecast_in_strides(self, face: Face, at: Wide, velocity: Wide) -> Forecast {
        let (index, mut entries) = (&self.arena.index, Entries::new(&self, at, velocity));
        let after = |ticks: i64| at + velocity.map(|part| part * ticks);
        let mut stride = (index.stride.max(self.radius) * entries.x.pace.min(entries.y.pace)
            / TICK)
            .min(HORIZON)
            + 2;
        let mut seen = 0;
        while seen < entries.free() + 2 {
            let until = (seen + stride).min(entries.free() + 2);
            let area = Area::spanning(after(seen), after(until), self.radius + MARGIN);
            let mut found = 0;
            for (number, leaf) in index.near(area) {
                let mut slots = leaf.near(area, self.filter) & !face.bit_in(number);
                found |= slots;
                if is_cluster(slots & leaf.boxes)
                    && let Some(time) = self.nears_cluster(leaf, at, velocity)
                {
                    entries.note(time | FACE);
                    slots &= !leaf.boxes;
                }
                // Bounds say too little of capsules, and of boxes whose bounds it is already in.
                let mut curved = slots & leaf.capsules;
                for slot in Bits(slots & leaf.boxes) {
                    let face = Face::new(number, slot).0.into();
                    let (entry, _) = entries.crossing(&leaf.spans[slot], face);
                    curved |= u64::from(entry < 0) << slot;
                    // An earlier stride may have found this very box.
                    entries.note(select(
                        (entry == entries.first) | (entry < 0),
                        i64::MAX,
                        entry,
                    ));
                }
                for slot in Bits(curved) {
                    let (entry, exit) = entries.crossing(&leaf.spans[slot], FACE);
                    let ticks = (exit / TICK + 1).min(entries.free() + 2);
                    if entry < ticks * TICK {
                        entries.note(self.enters(&leaf.parts[slot], at, velocity, ticks) | FACE);
                    }
                }
            }
            (seen, stride) = (until, stride << u32::from(found == 0));
        }
        entries.forecast()
    }

    /// A time before which a course touches none of a leaf's boxes, if it is amid a cluster of them.
    #[cold]
    fn nears_cluster(&self, leaf: &Leaf, at: Wide, velocity: Wide) -> Option<i64> {
        if leaf.cluster.is_behind(at, velocity) {
            return Some(i64::MAX);
        }
        let around = leaf.node.near(Area::spanning(at, at, self.radius + MARGIN));
        is_cluster(around & leaf.boxes).then(|| {
            let speed = root(velocity.dot(velocity) as u128) as i64 + 1;
            let gap = leaf.cluster.clearance(at, self.radius + speed * HORIZON) - self.radius;
            (gap / speed).clamp(0, HORIZON + 2) * TICK
        })
    }

    /// A time before which a course does not touch a part, if it does within `ticks`.
    fn enters(&self, part: &Part, at: Wide, velocity: Wide, ticks: i64) -> i64 {
        if part.is_left_by(self.radius, at, velocity) {
            return i64::MAX;
        }
        // The margin keeps a long sweep from missing a graze that a tick's sweep would find.
        let radius = self.radius + 2;
        if part.is_within(radius, at) {
            return 0;
        }
        let swept = if velocity.extent() * ticks > LIMIT {
            LIMIT / velocity.extent()
        } else {
            ticks
        };
        let touch = Path::new(at, velocity.map(|part| part * swept)).meets(part, radius);
        match touch
            .map(|touch| touch.time)
            .or((swept < ticks).then_some(Fraction::ONE))
        {
            Some(time) => time.to_bits() * swept / 2 - FACE,
            None => i64::MAX,
        }
    }
}
