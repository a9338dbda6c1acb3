//! Naming the first place where two values differ.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;
use serde_json::Value;

use super::json::AsJson;
use crate::game::printable;

/// Where two runs part. It prints as `tick 512, ships[1].at.x: 1.25 against 1.2501`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The first tick after which they differ; none for a setup or a result.
    pub tick: Option<u32>,
    /// What differs.
    pub field: String,
    /// Its value on each side.
    pub values: [String; 2],
}

impl Difference {
    /// A difference with no tick. The text may come from a file, so it is made safe to print.
    pub(super) fn new(field: &str, values: [impl ToString; 2]) -> Self {
        Self {
            tick: None,
            field: printable(field),
            values: values.map(|value| printable(&value.to_string())),
        }
    }

    pub(super) fn at(self, tick: u32) -> Self {
        Self {
            tick: Some(tick),
            ..self
        }
    }

    /// The first field in which the serde forms of two values differ, so that none is overlooked.
    pub(super) fn between<T: Serialize>(name: &str, ours: &T, theirs: &T) -> Option<Self> {
        let [ours, theirs] =
            [ours, theirs].map(|value| serde_json::to_value(AsJson(value)).unwrap_or_default());
        Self::within(name, "", &ours, &theirs)
    }

    /// `path` leads from what `name` names to these two values.
    pub(super) fn within(name: &str, path: &str, ours: &Value, theirs: &Value) -> Option<Self> {
        let item = |key: &dyn fmt::Display, ours, theirs| {
            Self::within(name, &format!("{path}[{key}]"), ours, theirs)
        };
        match (ours, theirs) {
            _ if ours == theirs => None,
            (Value::Object(left), Value::Object(right)) => {
                let dot = if path.is_empty() { "" } else { "." };
                let field = |key: &String| {
                    Self::within(name, &format!("{path}{dot}{key}"), &ours[key], &theirs[key])
                };
                left.keys().chain(right.keys()).find_map(field)
            }
            (Value::Array(left), Value::Array(right)) => {
                // One that ends on one side alone would shift the rest, so items go by id if they can.
                let Some((left_ids, right_ids)) = by_id(left).zip(by_id(right)) else {
                    return (0..left.len().max(right.len()))
                        .find_map(|index| item(&index, &ours[index], &theirs[index]));
                };
                let differing = left_ids.keys().chain(right_ids.keys()).find_map(|id| {
                    let [ours, theirs] = [&left_ids, &right_ids]
                        .map(|items| items.get(id).copied().unwrap_or(&Value::Null));
                    item(id, ours, theirs)
                });
                let moved = |index: usize| {
                    Self::within(
                        name,
                        &format!("order of {path}[{index}].id"),
                        &ours[index]["id"],
                        &theirs[index]["id"],
                    )
                };
                differing.or_else(|| (0..left.len()).find_map(moved))
            }
            _ => {
                let field: Vec<_> = [name, path]
                    .into_iter()
                    .filter(|part| !part.is_empty())
                    .collect();
                Some(Self::new(&field.join(", "), shown([ours, theirs])))
            }
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(tick) = self.tick {
            write!(f, "tick {tick}, ")?;
        }
        write!(
            f,
            "{}: {} against {}",
            self.field, self.values[0], self.values[1]
        )
    }
}

/// The items by their `id` fields, in words, if each has one of its own.
fn by_id(items: &[Value]) -> Option<BTreeMap<String, &Value>> {
    let words = |id: &Value| match id {
        Value::Object(parts) => parts
            .iter()
            .map(|(key, part)| format!("{key} {part}"))
            .collect::<Vec<_>>()
            .join(", "),
        _ => format!("id {id}"),
    };
    let map: BTreeMap<_, _> = items
        .iter()
        .map(|item| Some((words(item.get("id")?), item)))
        .collect::<Option<_>>()?;
    (map.len() == items.len()).then_some(map)
}

/// Fractions get the fewest decimals, from four up, that tell the two apart.
fn shown(values: [&Value; 2]) -> [String; 2] {
    let rounded = |decimals: usize| {
        values.map(|value| match value {
            Value::Null => "none".to_owned(),
            Value::Object(_) | Value::Array(_) if values.contains(&&Value::Null) => {
                "present".to_owned()
            }
            Value::Number(number) if number.is_f64() => {
                let digits = format!("{:.decimals$}", number.as_f64().unwrap_or_default());
                digits
                    .trim_end_matches('0')
                    .trim_end_matches('.')
                    .to_owned()
            }
            _ => value.to_string(),
        })
    };
    (4..=17)
        .map(rounded)
        .find(|[ours, theirs]| ours != theirs)
        .unwrap_or_else(|| values.map(Value::to_string))
}
