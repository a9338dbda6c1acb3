//! Picks out the bullets that are due at a wall, or near enough to their rival to need a closer look.

use wide::i16x16;

use super::Chunk;
use crate::collision::DRIFT;
use crate::engine::{Grain, LANES};
use crate::math::{Wide, bits};
use crate::{Fx, Rules, Seat, Vec2};

#[derive(Clone, Copy, Debug)]
pub(super) struct BroadPhase {
    /// The two radii, and what rounding can add.
    touch: i64,
    /// The greatest speeds that a bullet and a ship have had.
    speeds: [i32; 2],
    /// The square of how far apart a bullet and a ship can start a tick, and touch in it.
    reach_squared: i64,
    /// That reach in grains.
    blur: i32,
    pub grain: Grain,
}

impl BroadPhase {
    pub fn new(rules: &Rules) -> Self {
        let mut new = Self {
            touch: bits(rules.ship_radius()) + bits(rules.bullet_radius()) + DRIFT,
            speeds: [0; 2],
            reach_squared: 0,
            blur: 0,
            grain: Grain::of(rules.arena()),
        };
        new.allow(rules.bullet_speed(), rules.ship_speed());
        new
    }

    /// Grows to allow for a bullet and a ship at these speeds.
    pub fn allow(&mut self, bullet: Fx, ship: Fx) {
        self.speeds = [
            self.speeds[0].max(bullet.to_bits()),
            self.speeds[1].max(ship.to_bits()),
        ];
        let reach = self.touch + i64::from(self.speeds[0] + self.speeds[1]);
        self.reach_squared = reach * reach;
        self.blur = self.blur(reach);
    }

    /// Whether a bullet that starts a tick at `offset` from a ship could touch it.
    #[inline(always)]
    pub fn is_in_reach(&self, offset: Wide) -> bool {
        offset.dot(offset) <= self.reach_squared
    }

    /// The window of a ship that starts a tick at `start`.
    #[inline(always)]
    pub fn window(&self, start: Vec2) -> Window {
        Window::new(start, self.blur, self.grain)
    }

    /// A smaller window, for a ship that is known to move from `start` to `end`.
    #[inline(always)]
    pub fn window_along(&self, start: Vec2, end: Vec2) -> Window {
        let half = (end.wide() - start.wide()).map(|part| part >> 1);
        let blur = self.blur(self.touch + i64::from(self.speeds[0]) + half.extent());
        Window::new((start.wide() + half).in_range(), blur, self.grain)
    }

    /// A window that reaches this far takes in every proxy, so none need be larger.
    #[inline(always)]
    fn blur(&self, reach: i64) -> i32 {
        self.grain.blur(reach).min(i16::MAX.into()) as i32
    }
}

/// The square round a ship, outside which no proxy's bullet can touch it.
pub(super) struct Window {
    /// Moves the square's corner to the least `i16`, so that one comparison tests it.
    shift: [i16x16; 2],
    side: i16x16,
}

impl Window {
    #[inline(always)]
    fn new(centre: Vec2, blur: i32, Grain(grain): Grain) -> Self {
        let least = i32::from(i16::MIN);
        let shift = |at: Fx| i16x16::splat((least + blur - (at.to_bits() >> grain)) as i16);
        Self {
            shift: [shift(centre.x), shift(centre.y)],
            side: i16x16::splat((least + 2 * blur + 1) as i16),
        }
    }

    /// A bit for each of a seat's places in up to four `rows`, in use or not. It is set if that
    /// bullet is in the window on `tick`, or is then due at a wall.
    #[inline(always)]
    pub fn scan(&self, rows: &[[Chunk; 2]], seat: Seat, tick: u32) -> u64 {
        let mut quiet = 0;
        for row in rows.iter().rev() {
            let proxies = &row[seat].0.proxies;
            let [x, y] = proxies.at(tick);
            let outside = (x + self.shift[0])
                .max(y + self.shift[1])
                .simd_gt(self.side);
            quiet = quiet << LANES | u64::from((outside & !proxies.due(tick)).to_bitmask());
        }
        !quiet
    }
}
