//! The pieces of a checksum that is the same on every target.

use xxhash_rust::xxh3::xxh3_64;

use crate::{Fx, Vec2};

/// Records are hashed apart and then chained, so that the processor can work on several at once.
#[inline(always)]
pub(crate) fn mix<const N: usize>(sum: u64, record: [u64; N]) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    sum.wrapping_mul(ODD)
        .wrapping_add(xxh3_64(record.map(u64::to_le_bytes).as_flattened()))
}

#[inline]
pub(crate) fn raw(value: Fx) -> u32 {
    value.to_bits() as u32
}

#[inline]
pub(crate) fn vector(vector: Vec2) -> u64 {
    pair(raw(vector.x), raw(vector.y))
}

#[inline]
pub(crate) fn pair(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

#[inline]
pub(crate) fn halves(low: u16, high: u16) -> u32 {
    u32::from(low) | u32::from(high) << 16
}
