//! Bullets, kept so that free flight writes nothing.
//!
//! A record holds a bullet's straight course, from which its place on any tick is one
//! multiplication. The record changes only when the bullet bounces.

use super::{Grain, LANES, Proxies};
use crate::collision::{Face, Forecast};
use crate::{Fx, Vec2};

/// How far rounding can take a velocity's length from its speed, in raw bits.
#[cfg(any(feature = "alloc", feature = "serde"))]
pub(crate) const SPEED_ERROR: i64 = 4;

/// Whether a velocity of this `length` can have come from rounding `speed`.
#[cfg(feature = "serde")]
pub(crate) fn is_same_speed(length: Fx, speed: Fx) -> bool {
    i64::from(length.abs_diff(speed).to_bits()) < SPEED_ERROR
}

/// A bullet, and the `data` that its game keeps with it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Record<D> {
    /// Where the course passes at tick 0, modulo the range of `Fx`.
    pub origin: Vec2,
    pub velocity: Vec2,
    /// The length of its velocity at launch, which every bounce keeps.
    pub speed: Fx,
    pub bounces: u8,
    pub bounces_left: u8,
    /// What it will meet when it wakes. A cache.
    pub face: Face,
    pub data: D,
}

/// Where `velocity` leads from `origin` in `ticks`. It may wrap on the way, and is still exact.
#[inline]
fn after(ticks: u32, origin: Vec2, velocity: Vec2) -> Vec2 {
    let part =
        |origin: Fx, velocity: Fx| origin.wrapping_add(velocity.wrapping_mul_int(ticks as i32));
    Vec2::new(part(origin.x, velocity.x), part(origin.y, velocity.y))
}

impl<D> Record<D> {
    #[inline]
    pub fn at(&self, tick: u32) -> Vec2 {
        after(tick, self.origin, self.velocity)
    }

    /// Spends one of the bounces that it has left.
    #[inline]
    pub(super) fn count_bounce(&mut self) {
        self.bounces = self.bounces.saturating_add(1);
        self.bounces_left -= 1;
    }
}

/// The bullets that are scanned together.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Batch<D> {
    pub proxies: Proxies,
    pub records: [Record<D>; LANES],
}

impl<D> Batch<D> {
    /// Where each record is on `tick`, whether it is live or not.
    #[cfg(feature = "f32")]
    #[inline(always)]
    pub fn positions(&self, tick: u32, out: &mut [[f32; 2]; LANES]) {
        use wide::i32x4;
        let lanes = |a: Vec2, b: Vec2| i32x4::from_array([a.x, a.y, b.x, b.y].map(Fx::to_bits));
        let pairs = out.as_flattened_mut().as_chunks_mut().0;
        for (out, [a, b]) in pairs.iter_mut().zip(self.records.as_chunks().0) {
            let at = lanes(a.origin, b.origin)
                + lanes(a.velocity, b.velocity) * i32x4::splat(tick as i32);
            *out = (at.round_float() * (1.0 / Fx::ONE.to_bits() as f32)).to_array();
        }
    }

    /// The slot of the bullet that has this `place` in a list of batches.
    #[inline]
    pub fn slot(&mut self, place: usize, grain: Grain) -> Slot<'_, D> {
        Slot {
            record: &mut self.records[place % LANES],
            proxies: &mut self.proxies,
            lane: place % LANES,
            grain,
        }
    }
}

/// One bullet's place in its batch.
pub(crate) struct Slot<'a, D> {
    pub record: &'a mut Record<D>,
    proxies: &'a mut Proxies,
    lane: usize,
    grain: Grain,
}

impl<D> Slot<'_, D> {
    #[inline]
    pub(super) fn wakes_after(&self, tick: u32) -> bool {
        self.proxies.free_ticks(self.lane, tick) == 0
    }

    /// Sets the course that passes `at` on `tick`, with its forecast from there.
    #[inline(always)]
    pub fn set_course(&mut self, tick: u32, at: Vec2, velocity: Vec2, forecast: Forecast) {
        self.record.origin = after(tick.wrapping_neg(), at, velocity);
        self.record.velocity = velocity;
        self.record.face = forecast.face;
        let proxy = self.grain.proxy(tick, at, velocity, forecast.free);
        self.proxies.put(self.lane, proxy);
    }
}
