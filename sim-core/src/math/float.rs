//! Floating point at the edge, for drawing.

use super::{Fx, Vec2};

impl Vec2 {
    /// The nearest `f32` pair, for drawing.
    #[inline]
    pub fn to_f32(self) -> [f32; 2] {
        [self.x, self.y].map(|part| part.to_bits() as f32 / Fx::ONE.to_bits() as f32)
    }

    /// The exact value as an `f64` pair.
    #[inline]
    pub fn to_f64(self) -> [f64; 2] {
        [self.x, self.y].map(|part| f64::from(part.to_bits()) / f64::from(Fx::ONE.to_bits()))
    }

    /// The nearest vector to an `f32` or `f64` pair, or `None` if a part is out of range or not
    /// a number.
    pub fn from_floats<F: Into<f64>>(pair: [F; 2]) -> Option<Self> {
        let [x, y] = pair.map(|part| Some(part.into()).filter(|part: &f64| part.is_finite()));
        Some(Self::new(
            Fx::checked_from_num(x?)?,
            Fx::checked_from_num(y?)?,
        ))
    }
}
