//! Measures how far a point is from all of a leaf's boxes at once, in lanes.
//!
//! The index finds what lies in a square. A circle that is much wider than the walls can have all of
//! them in its square and touch none. This picks out the few that it is really close to.

use wide::{i16x8, i32x4, i32x8};

use super::Rect;
use super::node::Node;
use super::part::{Form, Part};
use crate::Vec2;
use crate::math::{Wide, root};

/// Boxes in one vector.
const LANES: usize = 4;

/// Whether a set of boxes is so large that measuring them all is quicker than testing each.
#[inline(always)]
pub(super) fn is_cluster(boxes: u64) -> bool {
    // Counting is slow without an instruction for it, and most sets have one member or none.
    #[inline(never)]
    fn count(boxes: u64) -> u32 {
        boxes.count_ones()
    }
    boxes & boxes.wrapping_sub(1) != 0 && count(boxes) > 8
}

#[derive(Clone)]
pub(super) struct Cluster {
    /// The least and the greatest corner of each slot's box, as pairs of x and y.
    corners: [[i32x8; 2]; Node::WIDTH / LANES],
    /// The smallest box that holds them all.
    hull: Rect,
}

impl Cluster {
    /// `bounds` are those of `parts`, within 2<sup>30</sup> of the origin.
    pub fn new(parts: &[Part], bounds: fn(&Part) -> Rect) -> Self {
        // A box that is turned inside out is far from everything.
        const NONE: Rect = Rect {
            min: Vec2::from_bits(1 << 30, 1 << 30),
            max: Vec2::from_bits(-1 << 30, -1 << 30),
        };
        let rect = |slot: usize| match parts.get(slot) {
            Some(part) if matches!(part.form, Form::Box(_)) => bounds(part),
            _ => NONE,
        };
        let corners = |group: usize| {
            let rects: [_; LANES] = core::array::from_fn(|lane| rect(group * LANES + lane));
            [rects.map(|it| it.min), rects.map(|it| it.max)].map(|corners| {
                let part = |lane: usize| [corners[lane / 2].x, corners[lane / 2].y][lane % 2];
                i32x8::from_array(core::array::from_fn(|lane| part(lane).to_bits()))
            })
        };
        Self {
            corners: core::array::from_fn(corners),
            hull: (0..parts.len()).map(rect).fold(NONE, Rect::union),
        }
    }

    /// Whether a course from `at` comes no nearer to any of the boxes.
    #[inline]
    pub fn is_behind(&self, at: Wide, velocity: Wide) -> bool {
        let (min, max) = (self.hull.min.wide() - at, self.hull.max.wide() - at);
        let furthest = |min: i64, max: i64, speed: i64| (min * speed).max(max * speed);
        furthest(min.x, max.x, velocity.x) + furthest(min.y, max.y, velocity.y) <= 0
    }

    /// Every box that is within `reach` of `at`, which is in the field, and perhaps a few more.
    #[inline(never)]
    pub fn within(&self, at: Wide, reach: i64) -> u64 {
        let (grain, squares) = self.squares(at, reach);
        let limit = i32x4::splat(((reach * reach) >> (2 * grain)) as i32);
        !squares.rfold(0, |far, squares| {
            far << LANES | u64::from(squares.simd_gt(limit).to_bitmask())
        })
    }

    /// A distance from `at`, which is in the field, within which there is no box. It is close to the
    /// truth as far as `reach`.
    #[inline(never)]
    pub fn clearance(&self, at: Wide, reach: i64) -> i64 {
        let (grain, squares) = self.squares(at, reach);
        let least = squares.fold(i32x4::splat(i32::MAX), i32x4::min);
        (root(least.reduce_min() as u128) as i64) << grain
    }

    /// The squared distances, rounded down, in the finest grains in which `reach` fits a lane.
    #[inline(always)]
    fn squares(&self, at: Wide, reach: i64) -> (u32, impl DoubleEndedIterator<Item = i32x4>) {
        let grain = (reach | 1).ilog2().saturating_sub(14);
        let (x, y) = (at.x as i32, at.y as i32);
        let at = i32x8::from_array([x, y, x, y, x, y, x, y]);
        let squares = self.corners.iter().map(
            #[inline(always)]
            move |&[min, max]| {
                let below = i16x8::from_i32x8_saturate((min - at) >> grain);
                let above = i16x8::from_i32x8_saturate((at - max) >> grain);
                let offset = below.max(above).max(i16x8::ZERO);
                offset.dot(offset)
            },
        );
        (grain, squares)
    }
}
