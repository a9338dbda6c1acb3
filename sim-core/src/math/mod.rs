//! Fixed-point vectors, angles and random numbers, and all of the crate's rounding.
//!
//! Products widen before they round, and round to nearest with ties away from zero. Negating the
//! arguments therefore negates the result exactly, which `Fx`'s own `*` does not promise.

mod angle;
#[cfg(feature = "f32")]
mod float;
pub(crate) mod hash;
mod random;
mod root;

pub use angle::Angle;
pub use random::Random;
pub(crate) use root::root;

use core::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

/// A length in arena units, or a speed in units a tick: 12 whole bits and 20 fractional ones.
pub type Fx = fixed::types::I12F20;

/// A part of one tick, from 0 to 1.
pub type Fraction = fixed::types::I32F32;

/// A point, or a displacement. Its arithmetic saturates at the range of [`Fx`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Vec2 {
    /// Rightwards.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored::fx"))]
    pub x: Fx,
    /// Upwards.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored::fx"))]
    pub y: Fx,
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Self = Self::new(Fx::ZERO, Fx::ZERO);
    /// One unit up.
    pub const UP: Self = Self::new(Fx::ZERO, Fx::ONE);

    /// A vector from its parts.
    #[inline]
    pub const fn new(x: Fx, y: Fx) -> Self {
        Self { x, y }
    }

    /// A vector from the raw bits of its parts, in which 2<sup>20</sup> means 1.
    #[inline]
    pub const fn from_bits(x: i32, y: i32) -> Self {
        Self::new(Fx::from_bits(x), Fx::from_bits(y))
    }

    /// A vector of whole units.
    #[inline]
    pub fn whole(x: i16, y: i16) -> Self {
        Self::new(Fx::saturating_from_num(x), Fx::saturating_from_num(y))
    }

    /// The length, to the nearest step.
    pub fn length(self) -> Fx {
        let square = self.square();
        let root = root(square.into());
        narrow((root + u64::from(square - root * root > root)) as i64)
    }

    /// The vector of this direction and the given length. Zero stays zero.
    pub fn with_length(self, length: Fx) -> Self {
        self.wide().with_length(bits(length)).narrow()
    }

    /// The vector of this direction and length 1, or `None` for zero.
    pub fn unit(self) -> Option<Self> {
        (self != Self::ZERO).then(|| self.with_length(Fx::ONE))
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> Fx {
        let product = |a, b| i128::from(bits(a) * bits(b));
        let sum = product(self.x, other.x) + product(self.y, other.y);
        narrow(divide_long(sum, 1 << Fx::FRAC_NBITS))
    }

    /// The cross product, which is positive if `other` points to the left of this vector.
    pub fn cross(self, other: Self) -> Fx {
        let product = |a, b| i128::from(bits(a) * bits(b));
        let sum = product(self.x, other.y) - product(self.y, other.x);
        narrow(divide_long(sum, 1 << Fx::FRAC_NBITS))
    }

    /// This vector's mirror image in a surface that faces along `normal`, to the nearest step on
    /// each axis. The normal may have any length; zero changes nothing.
    pub fn reflected(self, normal: Self) -> Self {
        let product = |a, b| i128::from(bits(a)) * i128::from(bits(b));
        let square = i128::from(normal.square()).max(1);
        let twice = 2 * (product(self.x, normal.x) + product(self.y, normal.y));
        let part = |own, out| bits(own) - divide_long(i128::from(bits(out)) * twice, square);
        Wide::new(part(self.x, normal.x), part(self.y, normal.y)).narrow()
    }

    /// This vector turned a quarter turn counter-clockwise.
    #[inline]
    pub fn perpendicular(self) -> Self {
        Self::new(self.y.saturating_neg(), self.x)
    }

    /// This vector turned by the angle from the x axis to the unit vector `turn`, which is
    /// (cos, sin) of that angle. [`turned`](Self::turned) takes an [`Angle`].
    pub fn rotated(self, turn: Self) -> Self {
        self * turn.x + self.perpendicular() * turn.y
    }

    /// The squared length in raw bits, which is exact.
    #[inline]
    pub(crate) fn square(self) -> u64 {
        bits(self.x).pow(2) as u64 + bits(self.y).pow(2) as u64
    }

    #[inline]
    pub(crate) fn wide(self) -> Wide {
        Wide::new(bits(self.x), bits(self.y))
    }
}

impl Add for Vec2 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(
            self.x.saturating_add(other.x),
            self.y.saturating_add(other.y),
        )
    }
}

impl Sub for Vec2 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(
            self.x.saturating_sub(other.x),
            self.y.saturating_sub(other.y),
        )
    }
}

impl AddAssign for Vec2 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec2 {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Neg for Vec2 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Mul<Fx> for Vec2 {
    type Output = Self;
    #[inline]
    fn mul(self, factor: Fx) -> Self {
        self.wide().times(factor).narrow()
    }
}

/// A vector of raw bits, with room for products.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Wide {
    pub x: i64,
    pub y: i64,
}

impl Wide {
    pub const ZERO: Self = Self::new(0, 0);

    #[inline]
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    #[inline(always)]
    pub fn map(self, f: impl Fn(i64) -> i64) -> Self {
        Self::new(f(self.x), f(self.y))
    }

    /// Its x for axis 0, and its y for axis 1.
    #[inline]
    pub fn on(self, axis: usize) -> i64 {
        core::hint::select_unpredictable(axis == 0, self.x, self.y)
    }

    #[inline]
    pub fn dot(self, other: Self) -> i64 {
        self.x * other.x + self.y * other.y
    }

    #[inline]
    pub fn cross(self, other: Self) -> i64 {
        self.x * other.y - self.y * other.x
    }

    #[inline]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y))
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y))
    }

    /// The size of the larger part.
    #[inline]
    pub fn extent(self) -> i64 {
        self.x.abs().max(self.y.abs())
    }

    /// The sum of the parts' sizes, which the length never exceeds.
    #[inline]
    pub fn taxicab(self) -> i64 {
        self.x.abs() + self.y.abs()
    }

    /// Times `numerator / denominator`.
    #[inline]
    pub fn scaled(self, numerator: i64, denominator: i64) -> Self {
        self.map(|part| divide(part * numerator, denominator))
    }

    #[inline]
    pub fn times(self, factor: Fx) -> Self {
        self.map(|part| shorten(part * bits(factor), Fx::FRAC_NBITS))
    }

    /// How far this velocity carries in `time`.
    #[inline]
    pub fn over(self, time: Fraction) -> Self {
        self.map(|part| shorten(part * time.to_bits(), Fraction::FRAC_NBITS))
    }

    /// The part of this vector that lies along `axis`, which is not zero.
    #[inline]
    pub fn along(self, axis: Self) -> Self {
        let (dot, square) = (i128::from(self.dot(axis)), i128::from(axis.dot(axis)));
        axis.map(|part| divide_long(i128::from(part) * dot, square))
    }

    /// The direction of this vector after a bounce off a surface that faces `outward`. It is
    /// long, so that a slow bullet's new course is rounded only once.
    #[inline]
    pub fn reflected(self, outward: Self) -> Self {
        let (square, twice) = (
            i128::from(outward.dot(outward)),
            2 * i128::from(self.dot(outward)),
        );
        let part = |own: i64, out: i64| i128::from(own) * square - i128::from(out) * twice;
        let (x, y) = (part(self.x, outward.x), part(self.y, outward.y));
        let excess = (u128::BITS - (x.abs() | y.abs()).leading_zeros()).saturating_sub(31);
        let cut = |part: i128| (part.abs() >> excess) as i64 * part.signum() as i64;
        Self::new(cut(x), cut(y))
    }

    #[inline]
    pub fn with_length(self, length: i64) -> Self {
        if self == Self::ZERO {
            return self;
        }
        // Magnify first, so that the root of even the shortest vector has 30 good bits.
        let shift = self.extent().leading_zeros().saturating_sub(33);
        let large = self.map(|part| part << shift);
        let square = large.x.pow(2) as u64 + large.y.pow(2) as u64;
        large.scaled(length, root(square.into()) as i64)
    }

    #[inline]
    pub fn narrow(self) -> Vec2 {
        Vec2::new(narrow(self.x), narrow(self.y))
    }

    /// [`narrow`](Self::narrow) for a vector that is known to fit.
    #[inline]
    pub fn in_range(self) -> Vec2 {
        let vector = Vec2::from_bits(self.x as i32, self.y as i32);
        debug_assert_eq!(vector.wide(), self);
        vector
    }
}

impl Add for Wide {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Neg for Wide {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl Sub for Wide {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

#[inline]
pub(crate) fn bits(value: Fx) -> i64 {
    value.to_bits().into()
}

#[inline]
pub(crate) fn narrow(bits: i64) -> Fx {
    Fx::from_bits(bits.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
}

/// The nearest whole quotient. The denominator is positive.
#[inline]
pub(crate) fn divide(numerator: i64, denominator: i64) -> i64 {
    let size = ((numerator.unsigned_abs() + denominator as u64 / 2) / denominator as u64) as i64;
    // The sign is as good as random, so it is put back without a branch.
    size * ((numerator >> 63) | 1)
}

/// [`divide`] by a power of two. One less for a negative number sends its ties away from zero too.
#[inline]
fn shorten(number: i64, bits: u32) -> i64 {
    (number + (number >> 63) + (1 << (bits - 1))) >> bits
}

#[inline]
fn divide_long(numerator: i128, denominator: i128) -> i64 {
    if let (Ok(numerator), Ok(denominator)) = (numerator.try_into(), denominator.try_into()) {
        return divide(numerator, denominator);
    }
    let size = ((numerator.unsigned_abs() + denominator as u128 / 2) / denominator as u128) as i64;
    if numerator < 0 { -size } else { size }
}
