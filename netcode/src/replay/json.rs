//! A JSON form for any `Serialize` value. JSON's keys are strings and its numbers are short, so
//! other keys are written as their own JSON text, and 128-bit integers as their digits.

use serde::{Serialize, Serializer, ser};
use serde_json::Value;

/// Wraps a value, then the serializer that it is given, then each of its parts.
pub(super) struct AsJson<T>(pub T);

impl<T: Serialize> Serialize for AsJson<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(AsJson(to))
    }
}

type Name = &'static str;

macro_rules! leaves {
    ($($method:ident($($parameter:ident: $type:ty),*);)*) => {$(
        fn $method(self, $($parameter: $type),*) -> Result<S::Ok, S::Error> {
            self.0.$method($($parameter),*)
        }
    )*};
}

macro_rules! wrappers {
    ($($method:ident($($parameter:ident: $type:ty),*);)*) => {$(
        fn $method<T>(self, $($parameter: $type,)* value: &T) -> Result<S::Ok, S::Error>
        where
            T: Serialize + ?Sized,
        {
            self.0.$method($($parameter,)* &AsJson(value))
        }
    )*};
}

macro_rules! openings {
    ($($method:ident($($parameter:ident: $type:ty),*) -> $kind:ident;)*) => {$(
        type $kind = AsJson<S::$kind>;

        fn $method(self, $($parameter: $type),*) -> Result<Self::$kind, S::Error> {
            self.0.$method($($parameter),*).map(AsJson)
        }
    )*};
}

impl<S: Serializer> Serializer for AsJson<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    leaves! {
        serialize_bool(value: bool);
        serialize_char(value: char);
        serialize_i8(value: i8);
        serialize_i16(value: i16);
        serialize_i32(value: i32);
        serialize_i64(value: i64);
        serialize_u8(value: u8);
        serialize_u16(value: u16);
        serialize_u32(value: u32);
        serialize_u64(value: u64);
        serialize_f32(value: f32);
        serialize_f64(value: f64);
        serialize_str(value: &str);
        serialize_bytes(value: &[u8]);
        serialize_none();
        serialize_unit();
        serialize_unit_struct(name: Name);
        serialize_unit_variant(name: Name, index: u32, variant: Name);
    }

    wrappers! {
        serialize_some();
        serialize_newtype_struct(name: Name);
        serialize_newtype_variant(name: Name, index: u32, variant: Name);
    }

    openings! {
        serialize_seq(length: Option<usize>) -> SerializeSeq;
        serialize_map(length: Option<usize>) -> SerializeMap;
        serialize_tuple(length: usize) -> SerializeTuple;
        serialize_struct(name: Name, length: usize) -> SerializeStruct;
        serialize_tuple_struct(name: Name, length: usize) -> SerializeTupleStruct;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, length: usize) -> SerializeTupleVariant;
        serialize_struct_variant(name: Name, index: u32, variant: Name, length: usize) -> SerializeStructVariant;
    }

    fn serialize_i128(self, value: i128) -> Result<S::Ok, S::Error> {
        self.0.collect_str(&value)
    }

    fn serialize_u128(self, value: u128) -> Result<S::Ok, S::Error> {
        self.0.collect_str(&value)
    }
}

macro_rules! compounds {
    ($($kind:ident: $method:ident($($name:ident)?) $({ $more:item })?;)*) => {$(
        impl<S: ser::$kind> ser::$kind for AsJson<S> {
            type Ok = S::Ok;
            type Error = S::Error;

            fn $method<T>(&mut self, $($name: Name,)? value: &T) -> Result<(), S::Error>
            where
                T: Serialize + ?Sized,
            {
                self.0.$method($($name,)? &AsJson(value))
            }

            $($more)?

            fn end(self) -> Result<S::Ok, S::Error> {
                self.0.end()
            }
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeStruct: serialize_field(name);
    SerializeStructVariant: serialize_field(name);
    SerializeMap: serialize_value() {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), S::Error> {
            match serde_json::to_value(AsJson(key)).map_err(ser::Error::custom)? {
                Value::String(text) => self.0.serialize_key(&text),
                other => self.0.serialize_key(&other.to_string()),
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use crate::{DesyncReport, Difference, GameId};

    fn diff<S: serde::Serialize>(states: [S; 2]) -> String {
        let report =
            |state| DesyncReport::new(GameId::new("test", 1), None, [(7, state)].into_iter());
        let [ours, theirs] = states.each_ref().map(report);
        ours.diff(&theirs).unwrap().unwrap().to_string()
    }

    #[test]
    fn setups_are_compared_under_any_key() {
        let [ours, theirs] = [5, 6].map(|crop| BTreeMap::from([([1, -2], crop)]));
        let found = Difference::between("setup", &ours, &theirs).unwrap();
        assert_eq!(found.to_string(), "setup, [1,-2]: 5 against 6");
    }

    #[test]
    fn a_difference_is_named_under_any_key_and_in_any_integer() {
        let board = |crop: u8| vec![Some(BTreeMap::from([([1i8, -2], crop)]))];
        assert_eq!(diff([5, 6].map(board)), "tick 7, [0].[1,-2]: 5 against 6");
        assert!(diff([[u128::MAX], [u128::MAX - 1]]).ends_with("211454\""));
    }
}
