//! What a circle meets along a straight motion of any length.

use super::index::Spans;
use super::node::{Area, Bits};
use super::{Contact, Face, LIMIT, Path, Probe, Touch};
use crate::Fraction;
use crate::math::Wide;

/// A motion cut into equal pieces that are short enough for exact arithmetic. Each starts where the
/// last one ended, within half a step of the true line.
#[derive(Clone, Copy)]
pub(super) struct Pieces {
    origin: Wide,
    motion: Wide,
    count: i64,
}

impl Pieces {
    #[inline]
    pub fn new(origin: Wide, motion: Wide) -> Self {
        Self {
            origin,
            motion,
            count: (motion.extent() - 1) / LIMIT + 1,
        }
    }

    /// Each piece's number and path.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (i64, Path)> {
        let mut from = self.origin;
        (0..self.count).map(move |piece| {
            let to = if piece + 1 == self.count {
                self.origin + self.motion
            } else {
                self.origin + self.motion.scaled(piece + 1, self.count)
            };
            let from = core::mem::replace(&mut from, to);
            (piece, Path::new(from, to - from))
        })
    }

    /// A time in one piece, as a part of the whole motion.
    #[inline]
    pub fn time(self, piece: i64, time: Fraction) -> Fraction {
        match self.count {
            1 => time,
            count => (Fraction::ONE * piece + time) / count,
        }
    }

    /// The contact in the first piece that `meets` something.
    #[inline]
    pub fn first(self, mut meets: impl FnMut(&Path) -> Option<Touch>) -> Option<Contact> {
        let contact = |(piece, path)| Some(self.contact(piece, &path, meets(&path)?));
        self.iter().find_map(contact)
    }

    #[inline]
    fn contact(self, piece: i64, path: &Path, touch: Touch) -> Contact {
        Contact {
            time: self.time(piece, touch.time),
            ..Contact::new(path, touch)
        }
    }
}

impl Probe<'_> {
    /// The first wall or edge on the way from `at`.
    #[inline]
    pub fn sweep(&self, at: Wide, motion: Wide) -> Option<Contact> {
        if (motion.extent() <= LIMIT) & self.is_inside(at)
            && let Some(patch) = self.patch(at, 0)
            && let Some(first) = match patch.cast(self.radius, Face::UNKNOWN, at, at, motion) {
                Some(first) if !self.is_final(first) => {
                    self.look_past(first, Face::UNKNOWN, at, motion, 1)
                }
                first => first,
            }
        {
            if first.gap > first.speed {
                return None;
            }
            if let Some(bounce) = self.mirror(first.face, at, motion) {
                return Some(bounce.contact);
            }
        }
        self.sweep_in_strides(at, motion)
    }

    #[inline(never)]
    fn sweep_in_strides(&self, at: Wide, motion: Wide) -> Option<Contact> {
        Pieces::new(at, motion).first(|path| {
            let mut first = path.meets_edge(self.limit());
            let until = |first: Option<Touch>| first.map_or(Fraction::ONE, |touch| touch.time);
            self.follow(path, until(first), |touch| {
                path.keep_earlier(&mut first, Some(touch));
                until(first)
            });
            first
        })
    }

    /// Visits where the way from `at` meets the edge and each part of a wall, perhaps more than once.
    #[cfg(feature = "alloc")]
    pub fn sweep_all(&self, at: Wide, motion: Wide, mut visit: impl FnMut(Contact)) {
        let pieces = Pieces::new(at, motion);
        for (piece, path) in pieces.iter() {
            let mut visit = |touch| {
                visit(pieces.contact(piece, &path, touch));
                Fraction::ONE
            };
            path.meets_edge(self.limit()).map(&mut visit);
            self.follow(&path, Fraction::ONE, visit);
        }
    }

    /// Follows `path` a stride at a time as far as `until`, which each touch that is visited renews.
    #[inline]
    fn follow(&self, path: &Path, mut until: Fraction, mut visit: impl FnMut(Touch) -> Fraction) {
        let (index, radius) = (&self.arena.index, self.radius);
        let bit_length = |length: i64| (length | 1).ilog2();
        let halvings = bit_length(path.velocity.extent()).saturating_sub(bit_length(index.stride));
        let (mut stride, mut seen, mut from) =
            (Fraction::ONE >> halvings, Fraction::ZERO, path.origin);
        let band = Band::new(path, radius);
        loop {
            // Times of touches are rounded down, so it looks a hair further.
            seen = (seen + stride).min(until + Fraction::DELTA);
            let to = path.at(seen);
            let (area, mut found) = (Area::spanning(from, to, radius + 1), 0);
            for (_, leaf) in index.near(area) {
                let slots = leaf.near(area, self.filter);
                found |= slots;
                // Sifted without a branch, because which are in line is as good as random.
                let in_line =
                    |set, slot: usize| set | u64::from(band.crosses(&leaf.spans[slot])) << slot;
                for slot in Bits(Bits(slots).fold(0, in_line)) {
                    if let Some(touch) = path.meets(&leaf.parts[slot], radius) {
                        until = visit(touch);
                    }
                }
            }
            if seen >= Fraction::ONE || seen > until {
                return;
            }
            (from, stride) = (to, stride << u32::from(found == 0));
        }
    }
}

/// The endless band that a circle sweeps, mirrored so that it runs forwards on both axes.
struct Band {
    backwards: [usize; 2],
    speed: Wide,
    /// The cross products of the speed with a point on each of its borders.
    borders: [i64; 2],
}

impl Band {
    #[inline]
    fn new(
        &Path {
            origin, velocity, ..
        }: &Path,
        radius: i64,
    ) -> Self {
        let speed = velocity.map(i64::abs);
        let sign = velocity.map(|part| part >> 63 | 1);
        let middle = speed.cross(Wide::new(origin.x * sign.x, origin.y * sign.y));
        let half_width = radius * (speed.x + speed.y);
        Self {
            backwards: [velocity.x < 0, velocity.y < 0].map(usize::from),
            speed,
            borders: [middle - half_width, middle + half_width],
        }
    }

    #[inline]
    fn crosses(&self, [across, up]: &Spans) -> bool {
        let (x, y) = (across[self.backwards[0] & 1], up[self.backwards[1] & 1]);
        let side = |x: i32, y: i32| self.speed.cross(Wide::new(x.into(), y.into()));
        (side(x.near, y.far) >= self.borders[0]) & (side(x.far, y.near) <= self.borders[1])
    }
}
