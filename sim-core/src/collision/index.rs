//! Finds the parts of walls near an area: a tree of up to three levels, each 64 wide.

use super::cluster::Cluster;
use super::node::{Area, Bits, Node};
use super::part::{Form, Part};
use super::{Face, Rect, WallFilter};
use crate::math::{Wide, bits};
use crate::storage::SharedList;
use crate::{Fx, Vec2};

const WIDTH: usize = Node::WIDTH;

/// The slot of a leaf's spans that holds the arena's edge.
pub(super) const EDGE: usize = WIDTH;

/// Where something that moves forwards along one axis enters and leaves a part's bounds.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub near: i32,
    pub far: i32,
}

/// Spans by `[axis][moving backwards]`. The backward ones are mirrored, so that every course can be
/// taken as moving forwards.
pub(super) type Spans = [[Span; 2]; 2];

pub(super) fn spans(Rect { min, max }: Rect) -> Spans {
    let span = |near: Fx, far: Fx| Span {
        near: near.to_bits(),
        far: far.to_bits(),
    };
    [(min.x, max.x), (min.y, max.y)].map(|(min, max)| [span(min, max), span(-max, -min)])
}

/// Up to 64 parts that lie close together.
#[derive(Clone)]
pub(super) struct Leaf {
    pub node: Node,
    pub spans: [Spans; WIDTH + 1],
    /// The slots that hold boxes, and those that hold capsules. Any others hold fills.
    pub boxes: u64,
    pub capsules: u64,
    pub parts: [Part; WIDTH],
    pub cluster: Cluster,
}

impl Leaf {
    fn new(parts: &[Part], half_size: Vec2) -> Self {
        // The edge is a box turned inside out.
        let edge = Rect {
            min: half_size,
            max: -half_size,
        };
        let slots = |holds: fn(&Form) -> bool| {
            let bit = |set, part: &Part| set << 1 | u64::from(holds(&part.form));
            parts.iter().rfold(0, bit)
        };
        let vacant = Part::body(Default::default());
        Self {
            node: Node::new(parts.iter().map(bounds)),
            spans: core::array::from_fn(|slot| spans(parts.get(slot).map_or(edge, bounds))),
            boxes: slots(|form| matches!(form, Form::Box(_))),
            capsules: slots(|form| matches!(form, Form::Capsule(_))),
            parts: core::array::from_fn(|slot| *parts.get(slot).unwrap_or(&vacant)),
            cluster: Cluster::new(parts, bounds),
        }
    }

    /// Those of `slots` whose walls count.
    #[inline(always)]
    pub fn sift(&self, slots: u64, filter: WallFilter) -> u64 {
        if filter.admits_all() {
            return slots;
        }
        Bits(slots).fold(0, |kept, slot| {
            kept | u64::from(self.parts[slot].counts(filter)) << slot
        })
    }

    /// The boxes and capsules that count and may touch `area`.
    #[inline(always)]
    pub fn near(&self, area: Area, filter: WallFilter) -> u64 {
        self.sift(self.node.near(area) & (self.boxes | self.capsules), filter)
    }
}

#[derive(Clone)]
pub(super) struct Index {
    pub leaves: SharedList<Leaf, 1>,
    /// A node for each 64 leaves, and then one over those. A level of one needs none above it.
    branches: SharedList<Node, 0>,
    /// How far to look at once along a course, so as to find a handful of parts.
    pub stride: i64,
}

impl Index {
    pub fn new(parts: &mut [Part], half_size: Vec2) -> Self {
        arrange(parts);
        let groups = |size: usize| {
            let count = parts.len().div_ceil(size).max(1);
            (0..count).map(move |group| group * size..(group + 1) * size)
        };
        let parts_in =
            |range: core::ops::Range<usize>| &parts[range.start..range.end.min(parts.len())];
        let level = |size: usize| {
            let nodes = groups(size * WIDTH).filter(move |_| groups(size).len() > 1);
            nodes.map(move |range| Node::new(parts_in(range).chunks(size).map(hull)))
        };
        // A typical part's share of the area, as the side of a square.
        let spacing = |parts: &[Part]| (area(parts) / parts.len().max(1) as u64).isqrt() as i64;
        let spacings = parts.chunks(WIDTH).map(spacing);
        let spacing = spacings.sum::<i64>() / groups(WIDTH).len() as i64;
        Self {
            leaves: groups(WIDTH)
                .map(|range| Leaf::new(parts_in(range), half_size))
                .collect(),
            branches: level(WIDTH).chain(level(WIDTH * WIDTH)).collect(),
            stride: (3 * spacing).max(bits(Fx::ONE) / 4),
        }
    }

    /// The box that has this face. The edge has none.
    #[inline]
    pub fn part(&self, face: Face) -> Option<&Part> {
        self.leaves.get(face.leaf())?.parts.get(face.slot())
    }

    /// The only leaf, if there is just one.
    #[inline(always)]
    pub fn single(&self) -> Option<&Leaf> {
        match &*self.leaves {
            [leaf] => Some(leaf),
            _ => None,
        }
    }

    /// Each leaf that may hold something in `area`, and its number.
    #[inline(always)]
    pub fn near(&self, area: Area) -> impl Iterator<Item = (usize, &Leaf)> {
        let (mut branches, mut leaves) = match &*self.branches {
            [] => (Bits(0), Bits(1)),
            [branch] => (Bits(0), Bits(branch.near(area))),
            [.., root] => (Bits(root.near(area)), Bits(0)),
        };
        let mut first = 0;
        core::iter::from_fn(
            #[inline(always)]
            move || loop {
                if let Some(leaf) = leaves.next() {
                    return Some((first + leaf, &self.leaves[first + leaf]));
                }
                let branch = branches.next()?;
                (first, leaves) = (branch * WIDTH, Bits(self.branches[branch].near(area)));
            },
        )
    }
}

/// A part's bounds, cut off beyond the largest field so that no product with them overflows.
fn bounds(part: &Part) -> Rect {
    let cut = |at: Vec2| at.wide().map(|part| part.clamp(-1 << 30, 1 << 30)).narrow();
    let Rect { min, max } = part.bounds();
    Rect {
        min: cut(min),
        max: cut(max),
    }
}

fn hull(parts: &[Part]) -> Rect {
    let boxes = parts.iter().map(bounds);
    boxes.reduce(Rect::union).unwrap_or_default()
}

fn size(rect: Rect) -> Wide {
    rect.max.wide() - rect.min.wide()
}

fn area(parts: &[Part]) -> u64 {
    let size = size(hull(parts));
    size.x as u64 * size.y as u64
}

/// Orders the parts so that each leaf's, and each branch's, cover little ground.
fn arrange(parts: &mut [Part]) {
    let unit = match parts.len() {
        ..=WIDTH => return,
        len if len <= WIDTH * WIDTH => WIDTH,
        _ => WIDTH * WIDTH,
    };
    let middle = parts.len().div_ceil(unit) / 2 * unit;
    // By place on either axis, or by size, which keeps long walls from stretching every leaf.
    let keys: [fn(Rect) -> i64; 3] = [
        |rect| bits(rect.min.x) + bits(rect.max.x),
        |rect| bits(rect.min.y) + bits(rect.max.y),
        |rect| size(rect).extent(),
    ];
    let mut split = |key: fn(Rect) -> i64| {
        parts.select_nth_unstable_by_key(middle, |part| key(bounds(part)));
        let (low, high) = parts.split_at(middle);
        let cost = |side: &[Part]| size(hull(side)).taxicab() * side.len() as i64;
        cost(low) + cost(high)
    };
    let best = keys.into_iter().min_by_key(|&key| split(key));
    best.map(split);
    let (low, high) = parts.split_at_mut(middle);
    arrange(low);
    arrange(high);
}
