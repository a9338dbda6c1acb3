//! What the broad phase knows of each bullet, so as to test sixteen at a time.
//!
//! A bullet's *proxy* is its course in 16 bits, and the tick on which its forecast runs out. Proxies
//! are coarse and wrap round, so a scan of them raises some false alarms, but it misses nothing.

use wide::i16x16;

use crate::collision::HORIZON;
use crate::{Arena, Vec2};

pub(crate) const LANES: usize = 16;

/// A proxy is exact halfway to the horizon, and strays by half a grain a tick from there.
const MIDWAY: i64 = (HORIZON + 1) / 2;
const STRAY: i64 = MIDWAY / 2 + 3;

/// How many low bits proxies drop, so that 16 bits span the arena.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Grain(pub u32);

impl Grain {
    pub fn of(arena: &Arena) -> Self {
        Self((arena.half_size().wide().extent() >> 14).max(2).ilog2())
    }

    /// How far, in grains, the proxy of a bullet within `reach` of a point can be from that point.
    #[inline]
    pub fn blur(self, reach: i64) -> i64 {
        (reach >> self.0) + STRAY
    }

    /// The proxy of a bullet that is at `at` on `tick`, and then flies `free` ticks without a wall.
    #[inline(always)]
    pub(super) fn proxy(self, tick: u32, at: Vec2, velocity: Vec2, free: u32) -> [i16; 5] {
        let (Self(grain), midway) = (self, tick.wrapping_add(MIDWAY as u32) as i32);
        let axis = |at: i32, velocity: i32| {
            let coarse = (((2 * velocity) >> grain) + 1) >> 1;
            let place = (at + velocity * MIDWAY as i32) >> grain;
            (
                place.wrapping_sub(coarse.wrapping_mul(midway)) as i16,
                coarse as i16,
            )
        };
        let (x, vx) = axis(at.x.to_bits(), velocity.x.to_bits());
        let (y, vy) = axis(at.y.to_bits(), velocity.y.to_bits());
        [x, y, vx, vy, tick.wrapping_add(free) as i16]
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Proxies {
    x: i16x16,
    y: i16x16,
    vx: i16x16,
    vy: i16x16,
    wake: i16x16,
}

impl Proxies {
    #[inline]
    pub fn get(&self, lane: usize) -> [i16; 5] {
        let Self { x, y, vx, vy, wake } = self;
        let of = |column: &i16x16| column.as_array()[lane];
        [of(x), of(y), of(vx), of(vy), of(wake)]
    }

    #[inline]
    pub fn put(&mut self, lane: usize, [x, y, vx, vy, wake]: [i16; 5]) {
        self.x.as_mut_array()[lane] = x;
        self.y.as_mut_array()[lane] = y;
        self.vx.as_mut_array()[lane] = vx;
        self.vy.as_mut_array()[lane] = vy;
        self.wake.as_mut_array()[lane] = wake;
    }

    /// How many ticks after `tick` a bullet still flies on its forecast.
    #[inline]
    pub fn free_ticks(&self, lane: usize, tick: u32) -> u16 {
        (self.wake.as_array()[lane] as u16).wrapping_sub(tick as u16)
    }

    /// Where the proxies are on `tick`, in grains.
    #[inline(always)]
    pub fn at(&self, tick: u32) -> [i16x16; 2] {
        let tick = i16x16::splat(tick as i16);
        [self.x + self.vx * tick, self.y + self.vy * tick]
    }

    /// The lanes whose forecasts run out on `tick`.
    #[inline(always)]
    pub fn due(&self, tick: u32) -> i16x16 {
        self.wake.simd_eq(i16x16::splat(tick as i16))
    }
}
