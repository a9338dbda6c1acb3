//! Picks out, sixteen at a time, the few bullets that could meet something in this tick.
//!
//! Each bullet has a blip: the tick on which its forecast runs out, and its course in 16 bits.
//! Blips are coarse and wrap around, so the radar raises some false alarms, but it misses nothing.

use wide::i16x16;

use crate::collision::HORIZON;
use crate::math::Wide;

pub(super) const LANES: usize = 16;

/// A blip is exact halfway to the horizon, and strays by half a grain a tick from there.
const MIDWAY: i64 = (HORIZON + 1) / 2;
const STRAY: i64 = MIDWAY / 2 + 3;

/// The number of low bits that blips drop, chosen so that 16 bits span the arena.
#[inline]
pub(super) fn grain(half_size: Wide) -> u32 {
    (half_size.extent() >> 14).max(2).ilog2()
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Blips {
    x: i16x16,
    y: i16x16,
    vx: i16x16,
    vy: i16x16,
    wake: i16x16,
}

impl Blips {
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

    /// Tracks a bullet that is at `at` on `tick`, and then flies `free` ticks without a wall.
    #[inline]
    pub fn set(&mut self, lane: usize, tick: u32, at: Wide, velocity: Wide, free: u32, grain: u32) {
        let coarse = velocity.map(|part| (part + (1 << (grain - 1))) >> grain);
        let midway = (at + velocity.map(|part| part * MIDWAY)).map(|part| part >> grain);
        let origin = midway - coarse.map(|part| part * (i64::from(tick) + MIDWAY));
        let wake = tick.wrapping_add(free);
        self.put(
            lane,
            [
                origin.x as i16,
                origin.y as i16,
                coarse.x as i16,
                coarse.y as i16,
                wake as i16,
            ],
        );
    }

    #[inline]
    pub fn wakes_after(&self, lane: usize, tick: u32) -> bool {
        self.wake.as_array()[lane] == tick as i16
    }
}

/// One tick's question: which bullets wake now, or start the tick in a square around the ship?
pub(super) struct Sweep {
    /// How many ticks have run before this one.
    tick: i16x16,
    /// Moves the square's corner to the least integer, so that each axis is one comparison.
    shift: [i16x16; 2],
    bound: i16x16,
}

impl Sweep {
    #[inline]
    pub fn new(tick: u32, centre: Wide, reach: i64, grain: u32) -> Self {
        let (least, reach) = (i64::from(i16::MIN), (reach >> grain) + STRAY);
        let shift = |centre: i64| i16x16::splat((least + reach - (centre >> grain)) as i16);
        Self {
            tick: i16x16::splat(tick as i16),
            shift: [shift(centre.x), shift(centre.y)],
            bound: i16x16::splat((least + 2 * reach).min(i16::MAX.into()) as i16),
        }
    }

    #[inline]
    pub fn scan(&self, blips: &Blips) -> u64 {
        let x = blips.x + blips.vx * self.tick + self.shift[0];
        let y = blips.y + blips.vy * self.tick + self.shift[1];
        (!x.max(y).simd_gt(self.bound) | blips.wake.simd_eq(self.tick))
            .to_bitmask()
            .into()
    }
}
