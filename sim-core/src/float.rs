//! Floating point at the edge: for drawing, and for reading controls.

use crate::{Fx, Input, Vec2};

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

impl Input {
    /// A stick or an aim from an `f32` or `f64` pair: the nearest 120ths, ties away from zero.
    ///
    /// A pair with a part beyond ±1 is shortened and keeps its direction. A pair that is not
    /// finite gives zero.
    ///
    /// ```
    /// # use carom_sim::Input;
    /// assert_eq!(Input::quantize([0.6, -0.8]), [72, -96]);
    /// assert_eq!(Input::quantize([3.0_f32, 4.0]), [90, 120]);
    /// ```
    pub fn quantize<F: Into<f64>>(pair: [F; 2]) -> [i8; 2] {
        let [x, y]: [f64; 2] = pair.map(Into::into);
        if !(x.is_finite() && y.is_finite()) {
            return [0, 0];
        }
        let longest = x.abs().max(y.abs()).max(1.0);
        // A tie in decimal, such as 0.5125, can be a hair short of one in binary.
        let half = 0.5 + 1e-13_f64;
        [x, y].map(|part| (part / longest * f64::from(Self::FULL) + half.copysign(part)) as i8)
    }
}
