//! Finds the bodies near a place, when there are too many to try each in turn.
//!
//! The grid is filled before the bodies move, with all the ground that each could cover. It wraps
//! round, so far places share a cell: that can raise a false alarm, but misses nothing.

use alloc::vec::Vec;
use core::ops::Range;

use wide::{i16x16, u8x16};

use super::bodies::Bodies;
use super::bullets::Bullets;
use crate::Layers;
use crate::collision::{Area, Bits};
use crate::math::Wide;

/// With no more bodies than this, each is tried in turn.
pub(super) const FEW: usize = 16;

/// Cells along each side.
const SIDE: usize = 128;

/// 32 layers in 8 bits, of which the last stands for all the rest. Sets that meet still do when they
/// are folded, and `!team` still leaves out a team on one of the first seven.
#[inline]
pub(super) fn fold(Layers(layers): Layers) -> u8 {
    layers as u8 | u8::from(layers > 0xFF) << 7
}

pub(super) struct Grid {
    /// The folded layers of the bodies that a bullet which starts in each cell could touch.
    cells: Vec<u8>,
    /// For each column, and then each row, a set of the bodies that reach into it.
    strips: Vec<u64>,
    /// The words in each of those sets.
    words: usize,
    /// The width of a cell as a power of two, in raw bits and in grains.
    shift: u32,
    proxy_shift: u32,
}

impl Grid {
    pub fn with_capacity(bodies: usize) -> Self {
        let needed = usize::from(bodies > FEW);
        Self {
            cells: Vec::with_capacity(needed * SIDE * SIDE),
            strips: Vec::with_capacity(needed * 2 * SIDE * bodies.div_ceil(64)),
            words: 0,
            shift: 0,
            proxy_shift: 0,
        }
    }

    pub fn fill(&mut self, bodies: &Bodies, bullets: &Bullets) {
        let grain = bullets.grain;
        let margin = (grain.blur(bullets.reach) + 1) << grain.0;
        let (mut low, mut high, mut reaches) = (Area::EVERYWHERE.high, Area::EVERYWHERE.low, 0);
        bodies.iter().for_each(|entry| {
            let at = entry.body.at.wide();
            (low, high, reaches) = (low.min(at), high.max(at), reaches + entry.reach());
        });
        // Cells are about as wide as a body reaches, unless the bodies would then wrap round.
        let reach = margin + reaches / bodies.live.len() as i64;
        let width = reach.max((high - low).extent() / SIDE as i64);
        self.proxy_shift = (width >> grain.0).ilog2().min(i16::BITS - SIDE.ilog2());
        (self.shift, self.words) = (self.proxy_shift + grain.0, bodies.live.words().len());
        self.cells.clear();
        self.cells.resize(SIDE * SIDE, 0);
        self.strips.clear();
        self.strips.resize(2 * SIDE * self.words, 0);
        bodies.iter().for_each(|entry| {
            let (at, slot) = (entry.body.at.wide(), entry.id.index());
            let [columns, rows] = self.span(Area::spanning(at, at, margin + entry.reach()));
            // Only where it comes and goes is marked, and the sums below fill in between.
            for (first, strips) in [(0, &columns), (SIDE, &rows)] {
                let mut flip = |strip: usize, bit: u64| {
                    self.strips[(first + strip) * self.words + slot / 64] ^= bit << (slot % 64);
                };
                flip(strips.start, 1);
                flip(strips.end % SIDE, 1);
                flip(0, u64::from(strips.end >= SIDE));
            }
            let layers = fold(entry.body.layers & bullets.meets);
            if layers != 0 {
                self.paint(columns, rows, layers);
            }
        });
        for axis in self.strips.chunks_exact_mut(SIDE * self.words) {
            for word in 0..self.words {
                let mut sum = 0;
                for set in axis.chunks_exact_mut(self.words) {
                    sum ^= set[word];
                    set[word] = sum;
                }
            }
        }
    }

    /// Adds `layers` to some cells, eight columns at a time.
    #[inline(always)]
    fn paint(&mut self, mut columns: Range<usize>, rows: Range<usize>, layers: u8) {
        let cells = &mut self.cells[..SIDE * SIDE];
        while !columns.is_empty() {
            let start = columns.start % SIDE;
            let (count, base) = (columns.len().min(8).min(SIDE - start), start.min(SIDE - 8));
            let brush =
                u64::from_le_bytes([layers; 8]) >> (8 * (8 - count)) << (8 * (start - base));
            for row in rows.clone() {
                if let Some(eight) = cells[row % SIDE * SIDE + base..].first_chunk_mut() {
                    *eight = (u64::from_le_bytes(*eight) | brush).to_le_bytes();
                }
            }
            columns.start += count;
        }
    }

    /// The columns and rows that `area` covers, which are yet to be wrapped.
    #[inline]
    fn span(&self, Area { low, high }: Area) -> [Range<usize>; 2] {
        let span = |low: i64, high: i64| {
            let (first, last) = (low >> self.shift, high >> self.shift);
            let start = first as usize % SIDE;
            start..start + (last - first + 1).min(SIDE as i64) as usize
        };
        [span(low.x, high.x), span(low.y, high.y)]
    }

    /// The folded layers of the bodies that are near each proxy.
    #[inline(always)]
    pub fn layers_near(&self, [x, y]: [i16x16; 2]) -> u8x16 {
        let strip = |part: i16x16| (part >> self.proxy_shift) & i16x16::splat(SIDE as i16 - 1);
        let (numbers, cells) = (
            strip(y) << SIDE.ilog2() | strip(x),
            &self.cells[..SIDE * SIDE],
        );
        let mut layers = [0; 16];
        for (layers, &cell) in layers.iter_mut().zip(numbers.as_array()) {
            *layers = cells[cell as usize % (SIDE * SIDE)];
        }
        u8x16::from_array(layers)
    }

    /// Visits, in order, the slot of each body that a bullet which starts at `at` could touch.
    #[inline(always)]
    pub fn each_at(&self, at: Wide, mut visit: impl FnMut(usize)) {
        let set = |strip: usize| &self.strips[strip * self.words..][..self.words];
        let strip = |part: i64| (part >> self.shift) as usize % SIDE;
        let (column, row) = (set(strip(at.x)), set(SIDE + strip(at.y)));
        for (block, (column, row)) in column.chunks(64).zip(row.chunks(64)).enumerate() {
            // Found without a branch, because which word holds a body is as good as random.
            let words = column.iter().zip(row);
            let busy = words.rfold(0, |busy, (column, row)| {
                busy << 1 | u64::from(column & row != 0)
            });
            for word in Bits(busy) {
                Bits(column[word] & row[word])
                    .for_each(|bit| visit((block * 64 + word) * 64 + bit));
            }
        }
    }

    /// Visits, in order, the slot of each body that could reach into `area`.
    pub fn each_in(&self, area: Area, mut visit: impl FnMut(usize)) {
        let [columns, rows] = self.span(area);
        for word in 0..self.words {
            let union = |strips: &Range<usize>, first: usize| {
                let set = |strip| self.strips[(first + strip % SIDE) * self.words + word];
                strips.clone().map(set).fold(0, |all, set| all | set)
            };
            Bits(union(&columns, 0) & union(&rows, SIDE)).for_each(|bit| visit(word * 64 + bit));
        }
    }
}
