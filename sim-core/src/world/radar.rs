//! Picks out, sixteen at a time, the few bullets that could meet something in this tick.
//!
//! Each bullet has a blip: the tick on which its forecast runs out, and its course in 16 bits.
//! Blips are coarse and wrap around, so the radar raises some false alarms, but it misses nothing.

use wide::i16x16;

use crate::collision::{DRIFT, HORIZON};
use crate::math::{Wide, bits};
use crate::{Fx, Rules, Vec2};

pub(super) const LANES: usize = 16;

/// A blip is exact halfway to the horizon, and strays by half a grain a tick from there.
const MIDWAY: i64 = (HORIZON + 1) / 2;
const STRAY: i64 = MIDWAY / 2 + 3;

/// How one seat's bullets are watched.
#[derive(Clone, Copy, Debug)]
pub(super) struct Radar {
    /// The low bits that blips drop, so that 16 bits span the arena.
    grain: u32,
    /// The two radii, and what rounding can add.
    touch: i64,
    /// The greatest speeds that these bullets and the rival's ship have had.
    speeds: [i64; 2],
    /// The square of how far apart a bullet and the rival can start a tick, and touch in it.
    reach_squared: i64,
    /// The corner of the square within reach, and its side, counted from the least `i16`.
    corner: i16,
    side: i16,
}

impl Radar {
    pub fn new(rules: &Rules) -> Self {
        let grain = (rules.arena().half_size().wide().extent() >> 14)
            .max(2)
            .ilog2();
        let touch = bits(rules.ship_radius()) + bits(rules.bullet_radius()) + DRIFT;
        let mut radar = Self {
            grain,
            touch,
            speeds: [0; 2],
            reach_squared: 0,
            corner: 0,
            side: 0,
        };
        radar.allow(rules.bullet_speed(), rules.ship_speed());
        radar
    }

    /// Widens the watch to allow for a bullet and a rival at these speeds.
    pub fn allow(&mut self, bullet: Fx, rival: Fx) {
        self.speeds = [
            self.speeds[0].max(bits(bullet)),
            self.speeds[1].max(bits(rival)),
        ];
        let reach = self.touch + self.speeds[0] + self.speeds[1];
        self.reach_squared = reach * reach;
        let (least, reach) = (i64::from(i16::MIN), (reach >> self.grain) + STRAY);
        self.corner = (least + reach) as i16;
        self.side = (least + 2 * reach).min(i16::MAX.into()) as i16;
    }

    /// Whether a bullet that starts a tick at `offset` from the rival could touch it.
    #[inline]
    pub fn is_in_reach(&self, offset: Wide) -> bool {
        offset.dot(offset) <= self.reach_squared
    }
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
    pub fn set(
        &mut self,
        lane: usize,
        tick: u32,
        at: Wide,
        velocity: Wide,
        free: u32,
        radar: &Radar,
    ) {
        let grain = radar.grain;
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

impl Radar {
    /// A bit for each of these bullets that wakes after `tick`, or is then within reach of `rival`.
    /// The first chunk gives the highest bits.
    #[inline(always)]
    pub fn scan<'a>(&self, tick: u32, rival: Vec2, chunks: impl Iterator<Item = &'a Blips>) -> u64 {
        let (tick, side) = (i16x16::splat(tick as i16), i16x16::splat(self.side));
        // Moves the square's corner to the least `i16`, so that one comparison tests it.
        let shift = |at: Fx| {
            i16x16::splat(
                self.corner
                    .wrapping_sub((at.to_bits() >> self.grain) as i16),
            )
        };
        let (right, up) = (shift(rival.x), shift(rival.y));
        let mut quiet = 0;
        for blips in chunks {
            let (x, y) = (
                blips.x + blips.vx * tick + right,
                blips.y + blips.vy * tick + up,
            );
            let lanes = x.max(y).simd_gt(side) & !blips.wake.simd_eq(tick);
            quiet = quiet << LANES | u64::from(lanes.to_bitmask());
        }
        !quiet
    }
}
