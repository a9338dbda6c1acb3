//! Finds the walls near a box in four look-ups, however many walls there are.

use core::hint::select_unpredictable;

use super::Rect;
use crate::math::{Wide, bits};

const STRIPS: usize = 64;

/// A set of small numbers, such as those of some walls. As an iterator it gives them in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let wall = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(wall)
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct WallIndex {
    columns: Strips,
    rows: Strips,
}

impl WallIndex {
    /// An index of `walls`, each taken as `margin` larger all round.
    pub fn new(walls: &[Rect], margin: i64) -> Self {
        let span = |min, max| (bits(min) - margin, bits(max) + margin);
        Self {
            columns: Strips::new(walls.iter().map(|wall| span(wall.min.x, wall.max.x))),
            rows: Strips::new(walls.iter().map(|wall| span(wall.min.y, wall.max.y))),
        }
    }

    /// Every wall that holds `point`, and perhaps a few more.
    #[inline]
    pub fn at(&self, point: Wide) -> Bits {
        Bits(self.columns.at(point.x) & self.rows.at(point.y))
    }

    /// Every wall that is not behind `point` on either axis, and perhaps a few more.
    #[inline]
    pub fn ahead(&self, point: Wide, heading: Wide) -> Bits {
        Bits(self.columns.ahead(point.x, heading.x) & self.rows.ahead(point.y, heading.y))
    }

    /// Every wall within `margin` of the box that has corners `a` and `b`, and perhaps a few more.
    #[inline]
    pub fn near(&self, a: Wide, b: Wide, margin: i64) -> Bits {
        Bits(self.columns.near(a.x, b.x, margin) & self.rows.near(a.y, b.y, margin))
    }
}

/// One axis, cut into strips. The first and last lie beyond every wall.
#[derive(Clone, PartialEq, Eq)]
struct Strips {
    start: i64,
    /// The width of a strip, as a power of two.
    shift: u32,
    /// The walls that begin in or before each strip.
    begun: [u64; STRIPS],
    /// The walls that end in or after each strip.
    unfinished: [u64; STRIPS],
}

impl Strips {
    fn new(spans: impl Iterator<Item = (i64, i64)> + Clone) -> Self {
        let low = spans.clone().map(|span| span.0).min().unwrap_or(0);
        let high = spans.clone().map(|span| span.1).max().unwrap_or(0);
        let shift = ((high - low) / (STRIPS as i64 - 2))
            .checked_ilog2()
            .map_or(0, |log| log + 1);
        let mut strips = Self {
            start: low - (1 << shift),
            shift,
            begun: [0; STRIPS],
            unfinished: [0; STRIPS],
        };
        for (wall, (low, high)) in spans.enumerate() {
            let (first, last) = (strips.holding(low), strips.holding(high));
            strips.begun[first..]
                .iter_mut()
                .for_each(|set| *set |= 1 << wall);
            strips.unfinished[..=last]
                .iter_mut()
                .for_each(|set| *set |= 1 << wall);
        }
        strips
    }

    #[inline]
    fn holding(&self, place: i64) -> usize {
        ((place - self.start) >> self.shift).clamp(0, STRIPS as i64 - 1) as usize
    }

    #[inline]
    fn at(&self, place: i64) -> u64 {
        // A place before the first strip wraps round to the last, which is as empty.
        let strip = ((place - self.start) as u64 >> self.shift).min(STRIPS as u64 - 1) as usize;
        self.begun[strip] & self.unfinished[strip]
    }

    #[inline]
    fn ahead(&self, place: i64, heading: i64) -> u64 {
        select_unpredictable(heading < 0, &self.begun, &self.unfinished)[self.holding(place)]
    }

    #[inline]
    fn near(&self, a: i64, b: i64, margin: i64) -> u64 {
        self.begun[self.holding(a.max(b) + margin)]
            & self.unfinished[self.holding(a.min(b) - margin)]
    }
}
