//! Finds the first box along a course by trying all the nearby ones at once, in lanes.
//!
//! An arena of boxes is covered with overlapping patches, each as large as it can be while it holds
//! at most 14 of them. Lanes have only 16 bits, so they name the first box only when it is clearly
//! first. What they name is then measured exactly.

use core::hint::select_unpredictable as select;

use arrayvec::ArrayVec;
use wide::i16x16;

use super::index::{EDGE, Index, Span, Spans, spans};
use super::node::{Area, Bits};
use super::part::{Form, Part};
use super::{Face, Probe, Rect};
use crate::Vec2;
use crate::math::Wide;
use crate::storage::SharedList;

const LANES: usize = 16;

/// The other two lanes hold the patch's upright and level borders.
const BOXES: usize = LANES - 2;

/// Arenas with more boxes than this are left to the index, to bound the time and memory.
const MOST_BOXES: usize = if cfg!(feature = "alloc") { 4096 } else { BOXES };

/// A patch reaches at most this many grains from its centre, so that differences fit in a lane.
const REACH: i64 = 12_000;

/// In grains, a place beyond any patch.
const BEYOND: i16 = 12_288;

/// How many grains outside a patch a course may start.
const OUTSIDE: i64 = 8_000;

/// A patch for each cell of a grid, or none at all.
#[derive(Clone, Default)]
pub(super) struct Patches {
    cells: SharedList<Patch, 1>,
    columns: usize,
    /// The width of a cell, as a power of two.
    shift: u32,
}

#[derive(Clone)]
pub(super) struct Patch {
    /// The near and far ends of the boxes' [`Spans`], in grains from the centre.
    coarse: [[[i16x16; 2]; 2]; 2],
    /// Names each lane's box, by its level face.
    boxes: i16x16,
    /// The exact near ends, and the faces that are there.
    near: [[[(i32, Face); LANES]; 2]; 2],
    centre: Wide,
    /// The size of a grain, as a power of two.
    grain: u32,
    /// How far it reaches from anywhere in its cell.
    room: i64,
}

impl Patches {
    pub fn new(index: &Index, half_size: Vec2, parts: &[Part]) -> Self {
        let boxes = parts.len();
        if boxes > MOST_BOXES || parts.iter().any(|part| !matches!(part.form, Form::Box(_))) {
            return Self::default();
        }
        let half = half_size.wide();
        let grid = |shift: u32| half.map(|half| ((2 * half) >> shift) + 1);
        let most_cells = if boxes <= BOXES { 1 } else { 2 * boxes as i64 };
        let shift = (0..32).find(|&shift| grid(shift).x * grid(shift).y <= most_cells);
        let shift = shift.unwrap_or(32);
        let Wide {
            x: columns,
            y: rows,
        } = grid(shift);
        let patch = |cell: i64| {
            let low = Wide::new(cell % columns, cell / columns).map(|part| part << shift) - half;
            let high = low.map(|part| part + (1 << shift)).min(half);
            Patch::new(index, half, Area { low, high }, 3 << shift)
        };
        Self {
            cells: (0..columns * rows).map(patch).collect(),
            columns: columns as usize,
            shift,
        }
    }

    /// A patch that holds everything within `reach` of a point, which is `offset` from the arena's
    /// bottom left corner.
    #[inline(always)]
    pub fn around(&self, offset: Wide, reach: i64) -> Option<&Patch> {
        let [x, y] = [offset.x, offset.y].map(|part| (part >> self.shift) as usize);
        let patch = match &*self.cells {
            [only] => Some(only),
            cells => cells.get(y.wrapping_mul(self.columns).wrapping_add(x)),
        };
        patch.filter(|patch| reach <= patch.room)
    }
}

impl Patch {
    /// The patch that reaches at most `margin` beyond `cell`.
    fn new(index: &Index, half: Wide, cell: Area, mut margin: i64) -> Self {
        let mut nearest = ArrayVec::<(i64, Face, Spans), { BOXES + 1 }>::new();
        let area = Area::spanning(cell.low, cell.high, margin);
        for (number, leaf) in index.near(area) {
            if margin < 0 {
                // The cell alone has too many, so nothing will have room in it.
                break;
            }
            for slot in Bits(leaf.node.near(area)) {
                let [[x, _], [y, _]] = leaf.spans[slot];
                let apart = |span: Span, low: i64, high: i64| {
                    (i64::from(span.near) - high).max(low - i64::from(span.far))
                };
                let distance =
                    apart(x, cell.low.x, cell.high.x).max(apart(y, cell.low.y, cell.high.y));
                if distance <= margin {
                    let place = nearest.partition_point(|other| other.0 <= distance);
                    nearest.insert(place, (distance, Face::new(number, slot), leaf.spans[slot]));
                }
                if nearest.is_full() {
                    margin = nearest
                        .pop()
                        .map_or(margin, |(distance, ..)| margin.min(distance - 1));
                }
            }
        }
        let Area { low, high } = Area::spanning(cell.low, cell.high, margin.max(0));
        let (low, high) = (low.max(-half), high.min(half));
        let grain = (((high - low).extent() / 2 + 1) / REACH)
            .checked_ilog2()
            .map_or(0, |log| log + 1);
        let mut patch = Self {
            coarse: [[[i16x16::splat(-BEYOND); 2]; 2]; 2],
            boxes: i16x16::ZERO,
            near: [[[(0, Face::UNKNOWN); LANES]; 2]; 2],
            centre: (low + high).map(|part| part >> 1),
            grain,
            room: (margin - 2).min(OUTSIDE << grain),
        };
        for (lane, (_, face, spans)) in nearest.into_iter().enumerate() {
            patch.boxes.as_mut_array()[lane] = face.on(1).0 as i16;
            patch.put(lane, spans, |_| face);
        }
        // A border is a box that begins where the patch ends, and is endless on the other axis.
        let inside_out = spans(Rect {
            min: high.narrow(),
            max: low.narrow(),
        });
        for (axis, edge) in [half.x, half.y].into_iter().enumerate() {
            let mut border = [[Span {
                near: i32::MIN,
                far: i32::MAX,
            }; 2]; 2];
            for backwards in [0, 1] {
                border[axis][backwards].near = inside_out[axis][backwards].near;
            }
            let face =
                |near: i32| select(edge == i64::from(near), Face::new(0, EDGE), Face::UNKNOWN);
            patch.put(BOXES + axis, border, face);
        }
        patch
    }

    fn put(&mut self, lane: usize, spans: Spans, face_at: impl Fn(i32) -> Face) {
        for (axis, centre) in [self.centre.x, self.centre.y].into_iter().enumerate() {
            for (backwards, centre) in [centre, -centre].into_iter().enumerate() {
                let Span { near, far } = spans[axis][backwards];
                self.near[axis][backwards][lane] = (near, face_at(near).on(axis));
                for (end, place) in [near, far].into_iter().enumerate() {
                    // The near end is rounded down, and the far one up.
                    let grains = ((i64::from(place) - centre) >> self.grain) + end as i64;
                    self.coarse[axis][backwards][end].as_mut_array()[lane] =
                        grains.clamp((-BEYOND).into(), BEYOND.into()) as i16;
                }
            }
        }
    }

    /// The lane that is clearly first on the way from `from`, without the box of `left`, and the
    /// axis on which it seems to be entered.
    ///
    /// The time to cover a distance on one axis is measured as that distance times the speed on
    /// the other, which needs no division.
    #[inline(always)]
    fn first_lane(
        &self,
        radius: i64,
        left: Face,
        from: Wide,
        velocity: Wide,
    ) -> Option<[usize; 2]> {
        /// Rounding can put an entry this far after an exit that it truly comes before.
        const SLACK: i16 = 2;
        /// And it can swap two entries that are this close.
        const DOUBT: i16 = 6;
        let splat = |number: i64| i16x16::splat(number as i16);
        let speed = velocity.map(i64::abs);
        let excess = ((speed.x | speed.y | 1) as u64).ilog2();
        let rate = speed.map(|part| (part << 14 >> excess) | 1);
        // A grain each for the rounding of the radius, of the place, and of `from` off its line.
        let growth = splat((radius >> self.grain) + 3);
        let times = |axis: usize, offset: i64, heading: i64, rate: i64| {
            let [near, far] = self.coarse[axis][usize::from(heading < 0)];
            let (at, rate) = (splat((offset >> self.grain) ^ (heading >> 63)), splat(rate));
            (
                (near - (at + growth)).mul_keep_high(rate),
                (far - (at - growth)).mul_keep_high(rate),
            )
        };
        let across = times(0, from.x - self.centre.x, velocity.x, rate.y);
        let up = times(1, from.y - self.centre.y, velocity.y, rate.x);
        let entry = (across.0.max(up.0) - i16x16::splat(SLACK)).max(i16x16::ZERO);
        let misses =
            entry.simd_gt(across.1.min(up.1)) | self.boxes.simd_eq(splat(left.on(1).0.into()));
        let entry = entry | (misses & i16x16::splat(i16::MAX));
        let firsts = i16x16::splat(entry.reduce_min()).simd_gt(entry - i16x16::splat(DOUBT + 1));
        let firsts = firsts.to_bitmask();
        let is_level = firsts & up.0.simd_gt(across.0).to_bitmask() != 0;
        // The least entry is always among them.
        (firsts & firsts.wrapping_sub(1) == 0)
            .then_some([firsts.trailing_zeros() as usize % LANES, is_level.into()])
    }

    /// The first face of this patch on the course from `origin`, looking on from its point `from`.
    #[inline(always)]
    pub fn cast(
        &self,
        radius: i64,
        left: Face,
        from: Wide,
        origin: Wide,
        velocity: Wide,
    ) -> Option<Crossing> {
        // The wrong axis would give a plane that is crossed sooner, which does no harm.
        let [lane, axis] = self.first_lane(radius, left, from, velocity)?;
        let (at, heading) = (origin.on(axis), velocity.on(axis));
        let (near, face) = self.near[axis][usize::from(heading < 0)][lane];
        Some(Crossing {
            face,
            gap: i64::from(near) - radius - select(heading < 0, -at, at),
            speed: heading.abs(),
        })
    }
}

/// The plane of the first face along a course. Nothing is met before it, though the course may miss
/// the face itself.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    /// Unknown for a patch's border that is not the arena's edge.
    pub face: Face,
    /// It is this far ahead, at this speed towards it.
    pub gap: i64,
    pub speed: i64,
}

impl Crossing {
    #[inline(always)]
    fn is_ahead(&self) -> bool {
        self.gap > 0 && self.speed > 0
    }
}

impl<'a> Probe<'a> {
    /// A patch that holds all that a circle can touch within `lead` of `at`, which is in the field.
    #[inline(always)]
    pub(super) fn patch(&self, at: Wide, lead: i64) -> Option<&'a Patch> {
        self.arena
            .patches
            .around(at + self.arena.half_size.wide(), self.radius + lead)
    }

    /// Whether a patch's crossing needs no [further look](Self::look_past).
    #[inline(always)]
    pub(super) fn is_final(&self, first: Crossing) -> bool {
        first.is_ahead() && first.face != Face::UNKNOWN && self.admits(first.face)
    }

    /// Takes a patch's `first` crossing on to one that is ahead, and is either a face that counts or
    /// further than `ticks`. It gives `None` if the patches cannot tell.
    #[inline(never)]
    pub(super) fn look_past(
        &self,
        mut first: Crossing,
        mut left: Face,
        origin: Wide,
        velocity: Wide,
        ticks: i64,
    ) -> Option<Crossing> {
        let mut from = origin;
        loop {
            if !first.is_ahead() {
                // It is within this box's bounds, as after a bounce off a corner.
                let part = self
                    .arena
                    .index
                    .part(first.face)
                    .filter(|_| left == Face::UNKNOWN)?;
                left = part
                    .is_left_by(self.radius, origin, velocity)
                    .then_some(first.face)?;
            } else if first.face != Face::UNKNOWN || first.gap > first.speed * ticks {
                return self.admits(first.face).then_some(first);
            } else {
                from = origin + velocity.scaled(first.gap, first.speed);
            }
            first = self
                .patch(from, 0)?
                .cast(self.radius, left, from, origin, velocity)?;
        }
    }
}
