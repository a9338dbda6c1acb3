//! Finds the bullets that are near a body, when there are so few bodies that each is tried in turn.
//!
//! It compares only the high bytes of the proxies, so that one instruction takes all sixteen.

use arrayvec::ArrayVec;
use wide::{i8x16, i16x16, u8x16};

use super::bodies::Bodies;
use super::bullets::Bullets;
use super::grid::{FEW, fold};
use crate::Fx;

/// The square round a body, outside which no bullet can touch it in this step.
struct Window {
    corner: [u8x16; 2],
    side: u8x16,
    /// The body's layers, [folded](fold).
    layers: u8x16,
}

#[derive(Default)]
pub(super) struct Windows(ArrayVec<Window, FEW>);

impl Windows {
    /// Adds a window for each body that any bullet meets. The bodies have yet to move.
    #[inline(always)]
    pub fn fill(&mut self, bodies: &Bodies, bullets: &Bullets) {
        for entry in bodies.iter() {
            if !entry.body.layers.meets(bullets.meets) {
                continue;
            }
            let blur = bullets.grain.blur(bullets.reach + entry.reach()) as i32;
            let corner = |at: Fx| (((at.to_bits() >> bullets.grain.0) - blur) >> 8) as u8;
            let (x, y) = (corner(entry.body.at.x), corner(entry.body.at.y));
            self.0.push(Window {
                corner: [u8x16::splat(x), u8x16::splat(y)],
                side: u8x16::splat(((blur >> 7) + 1).min(0xFF) as u8),
                layers: u8x16::splat(fold(entry.body.layers)),
            });
        }
    }

    /// The folded layers of the bodies that are near each proxy.
    #[inline(always)]
    pub fn layers_near(&self, [x, y]: [i16x16; 2]) -> u8x16 {
        let high = |part: i16x16| i8x16::from_i16x16_saturate(part >> 8).cast_unsigned();
        let (x, y, mut near) = (high(x), high(y), u8x16::ZERO);
        for window in &self.0 {
            let offset = (x - window.corner[0]).max(y - window.corner[1]);
            near |= offset.min(window.side).simd_eq(offset) & window.layers;
        }
        near
    }
}
