//! Colours.

use macroquad::math::Vec4;

/// A colour with its opacity multiplied in, so that one blend mode both covers and adds light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ink(Vec4);

pub const GROUND: Ink = Ink::hex(0x07_09_12);
pub const FLOOR: Ink = Ink::hex(0x0c_11_21);
pub const PANEL: Ink = Ink::hex(0x12_18_2c);
pub const RAISED: Ink = Ink::hex(0x1d_26_42);
pub const EDGE: Ink = Ink::hex(0x36_43_6e);
pub const WALL: Ink = Ink::hex(0xa5_b4_e8);
pub const MUTED: Ink = Ink::hex(0x93_9f_c4);
pub const WHITE: Ink = Ink::hex(0xf4_f6_ff);
pub const RED: Ink = Ink::hex(0xff_45_60);
pub const BLUE: Ink = Ink::hex(0x38_b6_ff);
pub const AMBER: Ink = Ink::hex(0xff_cf_66);
pub const CLEAR: Ink = Ink(Vec4::ZERO);

impl Ink {
    const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self(Vec4::new(r as f32, g as f32, b as f32, 255.0))
    }

    pub fn fade(self, opacity: f32) -> Self {
        Self(self.0 * opacity.clamp(0.0, 1.0))
    }

    /// The same colour as light, which brightens what is under it and hides nothing.
    pub fn light(self, strength: f32) -> Self {
        Self(self.fade(strength).0.truncate().extend(0.0))
    }

    pub fn mix(self, other: Self, share: f32) -> Self {
        Self(self.0.lerp(other.0, share.clamp(0.0, 1.0)))
    }

    pub fn bytes(self) -> [u8; 4] {
        self.0.to_array().map(|channel| (channel + 0.5) as u8)
    }
}
