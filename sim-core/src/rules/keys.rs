//! How the rules' keys are read and written in serde.

#[cfg(feature = "alloc")]
use alloc::{collections::BTreeMap, string::String, vec::Vec};
use core::fmt;
use core::marker::PhantomData;

use arrayvec::ArrayVec;
use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};

use super::{Micro, WallSpec};
use crate::storage::List;
use crate::{Arena, Layers};

/// Implements `Serialize`. A key marked `if set` is left out of a format that people read while it
/// has its default value. A binary format has no names to go by, so it gets every key.
macro_rules! serialize_keys {
    ($table:ident: $($(#[$cfg:meta])* $key:ident $(as $module:ident::$form:ident)? $(if $set:ident)?),*) => {
        impl serde::Serialize for $table {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;

                let (is_binary, mut len) = (!to.is_human_readable(), 0);
                let mut count = |is_written: bool| {
                    len += usize::from(is_written);
                    is_written
                };
                $($(#[$cfg])* let $key = count(is_binary || keys::serialize_keys!(@ self.$key $(, $set)?));)*
                let mut table = to.serialize_struct(stringify!($table), len)?;
                $($(#[$cfg])* if $key {
                    let name = stringify!($key).trim_start_matches("r#");
                    table.serialize_field(name, &$($module::$form)?(&self.$key))?;
                })*
                table.end()
            }
        }
    };
    (@ $value:expr) => { true };
    (@ $value:expr, set) => { keys::is_set(&$value) };
}

pub(super) use serialize_keys;

pub(super) fn is_set<T: Default + PartialEq>(value: &T) -> bool {
    *value != T::default()
}

pub(super) fn layer_numbers(layers: &Option<Layers>) -> Option<ArrayVec<u32, 32>> {
    layers.map(|layers| {
        (0..32)
            .filter(|&layer| layers.meets(Layers::one(layer)))
            .collect()
    })
}

/// Reads a list of at most `most` items, and refuses any other with what was `expected`.
struct AtMost<T, L> {
    most: usize,
    expected: &'static str,
    list: PhantomData<(T, L)>,
}

fn at_most<T, L>(most: usize, expected: &'static str) -> AtMost<T, L> {
    AtMost {
        most,
        expected,
        list: PhantomData,
    }
}

impl<'de, T: Deserialize<'de>, L: Default + Extend<T>> Visitor<'de> for AtMost<T, L> {
    type Value = L;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<L, A::Error> {
        let (mut list, mut len) = (L::default(), 0);
        while let Some(item) = items.next_element()? {
            len += 1;
            if len > self.most {
                return Err(A::Error::custom(format_args!("must be {}", self.expected)));
            }
            list.extend([item]);
        }
        Ok(list)
    }
}

pub(super) fn pair<'de, D: Deserializer<'de>>(from: D) -> Result<[Micro; 2], D::Error> {
    const PAIR: &str = "a pair of numbers";
    let list: ArrayVec<_, 2> = from.deserialize_tuple(2, at_most(2, PAIR))?;
    list.into_inner()
        .map_err(|_| D::Error::custom(format_args!("must be {PAIR}")))
}

#[derive(serde::Deserialize)]
#[serde(transparent)]
struct Pair(#[serde(deserialize_with = "pair")] [Micro; 2]);

pub(super) fn optional_pair<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<[Micro; 2]>, D::Error> {
    Ok(Option::deserialize(from)?.map(|Pair(pair)| pair))
}

/// Reads a pair that may be left out, but is always written.
pub(super) fn given_pair<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<[Micro; 2]>, D::Error> {
    pair(from).map(Some)
}

pub(super) fn walls<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<List<WallSpec>>, D::Error> {
    let expected = if cfg!(feature = "alloc") {
        "a list of at most 65536 walls"
    } else {
        "a list of at most 64 walls"
    };
    from.deserialize_seq(at_most(Arena::MAX_WALLS, expected))
        .map(Some)
}

pub(super) fn layers<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Layers>, D::Error> {
    #[derive(serde::Deserialize)]
    #[serde(transparent)]
    struct Number(#[serde(deserialize_with = "crate::stored::whole")] u32);

    let add = |layers, Number(layer)| match Layers::one(layer) {
        Layers::NONE => Err(D::Error::custom(format_args!(
            "a layer is from 0 to 31, not {layer}"
        ))),
        one => Ok(layers | one),
    };
    let numbers = Option::<ArrayVec<Number, 32>>::deserialize(from)?;
    numbers
        .map(|numbers| numbers.into_iter().try_fold(Layers::NONE, add))
        .transpose()
}

#[cfg(feature = "alloc")]
pub(super) fn points<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<Vec<[Micro; 2]>>, D::Error> {
    let points = Option::<Vec<Pair>>::deserialize(from)?;
    Ok(points.map(|points| points.into_iter().map(|Pair(pair)| pair).collect()))
}

#[cfg(feature = "alloc")]
pub(super) fn named_points<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<BTreeMap<String, [Micro; 2]>, D::Error> {
    let points = BTreeMap::<String, Pair>::deserialize(from)?;
    Ok(points
        .into_iter()
        .map(|(name, Pair(pair))| (name, pair))
        .collect())
}
