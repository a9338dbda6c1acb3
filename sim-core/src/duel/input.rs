//! What a player does in one tick.

use core::ops::Neg;

use crate::math::Wide;

/// One seat's controls for one tick, in arena coordinates.
///
/// Parts of `stick` and `aim` run from −120 to 120, where 120 means 1. Anything beyond counts
/// as ±120.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Input {
    /// Moves and turns the ship. Its length is capped at 1, and under 0.1 it does nothing.
    pub stick: [i8; 2],
    /// Fires whenever the cooldown allows.
    pub fire: bool,
    /// The direction of a shot. Zero means the way the ship faces.
    pub aim: [i8; 2],
}

impl Input {
    /// The value that means 1 in a stick or an aim.
    pub const FULL: i8 = 120;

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
    #[cfg(feature = "f32")]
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

/// The same input in an arena turned by 180°.
impl Neg for Input {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self {
            stick: self.stick.map(i8::saturating_neg),
            fire: self.fire,
            aim: self.aim.map(i8::saturating_neg),
        }
    }
}

/// A stick or an aim, in 120ths.
#[inline]
pub(crate) fn axes([x, y]: [i8; 2]) -> Wide {
    let full = i64::from(Input::FULL);
    Wide::new(x.into(), y.into()).map(|part| part.clamp(-full, full))
}
