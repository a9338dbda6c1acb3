//! What the serde forms share. Numbers are decimals in formats that people read, and integers in
//! binary ones.

use core::fmt;

use serde::de::{Error, Unexpected, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Fx, Micro};

/// A list of known length, written as it is read.
pub(crate) struct Listed<I>(pub usize, pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Listed<I> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut list = to.serialize_seq(Some(self.0))?;
        self.1
            .clone()
            .try_for_each(|item| list.serialize_element(&item))?;
        list.end()
    }
}

struct Number;

impl Visitor<'_> for Number {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_i64<E>(self, value: i64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_u64<E>(self, value: u64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<f64, E> {
        if !value.is_finite() {
            return Err(E::invalid_value(
                Unexpected::Float(value),
                &"a finite number",
            ));
        }
        Ok(value)
    }
}

/// Writes `count` parts, of which `scale` make one.
fn write<S: Serializer>(count: i64, scale: i64, to: S) -> Result<S::Ok, S::Error> {
    if to.is_human_readable() {
        to.serialize_f64(count as f64 / scale as f64)
    } else {
        to.serialize_i64(count)
    }
}

/// Reads the nearest count of parts, of which `scale` make one.
fn read<'de, D: Deserializer<'de>>(scale: i64, from: D) -> Result<i64, D::Error> {
    if !from.is_human_readable() {
        return i64::deserialize(from);
    }
    let count = from.deserialize_f64(Number)? * scale as f64;
    if count.abs() > 1e18 {
        return Err(D::Error::custom("is far beyond any limit"));
    }
    Ok((count + 0.5_f64.copysign(count)) as i64)
}

impl Serialize for Micro {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        write(self.0, Self::ONE.0, to)
    }
}

impl<'de> Deserialize<'de> for Micro {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        read(Self::ONE.0, from).map(Self)
    }
}

/// Reads a count, which people may write as `4` or `4.0`.
pub(crate) fn whole<'de, D: Deserializer<'de>>(from: D) -> Result<u32, D::Error> {
    if !from.is_human_readable() {
        return u32::deserialize(from);
    }
    let value = from.deserialize_f64(Number)?;
    if f64::from(value as u32) != value {
        return Err(D::Error::custom(format_args!(
            "must be a whole number from 0 up to its limit, not {value}"
        )));
    }
    Ok(value as u32)
}

pub(crate) mod fx {
    use super::{Deserializer, Error, Fx, Serializer, read, write};
    use crate::math::bits;

    pub fn serialize<S: Serializer>(value: &Fx, to: S) -> Result<S::Ok, S::Error> {
        write(bits(*value), bits(Fx::ONE), to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Fx, D::Error> {
        i32::try_from(read(bits(Fx::ONE), from)?)
            .map(Fx::from_bits)
            .map_err(|_| D::Error::custom("a length must be between -2048 and 2048"))
    }
}
