//! Naming the first place where two values differ.

use std::fmt;

use carom_sim::Fx;
use serde::Serialize;
use serde_json::Value;

/// The most characters of a name or a value that are shown.
const MAX_CHARS: usize = 200;

/// Where two runs part. It prints as `tick 512, seat 1, bullet fired at 498, x: 1.25 against 1.2501`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The first tick after which they differ; none for a rule or a result.
    pub tick: Option<u32>,
    /// What differs.
    pub field: String,
    /// Its value on each side.
    pub values: [String; 2],
}

impl Difference {
    /// A difference with no tick. The text may come from a file, so it is made safe to print.
    pub(crate) fn new(field: &str, values: [impl ToString; 2]) -> Self {
        Self {
            tick: None,
            field: printable(field),
            values: values.map(|value| printable(&value.to_string())),
        }
    }

    pub(crate) fn at(self, tick: u32) -> Self {
        Self {
            tick: Some(tick),
            ..self
        }
    }

    /// The first field in which the serde forms of two values differ, so that none is overlooked.
    pub(crate) fn between<T: Serialize>(name: &str, ours: &T, theirs: &T) -> Option<Self> {
        let [ours, theirs] = [ours, theirs]
            .map(|value| serde_json::to_value(value).expect("our types have a JSON form"));
        Self::within(name, "", &ours, &theirs)
    }

    /// `path` leads from what `name` names to these two values.
    pub(crate) fn within(name: &str, path: &str, ours: &Value, theirs: &Value) -> Option<Self> {
        match (ours, theirs) {
            _ if ours == theirs => None,
            (Value::Object(left), Value::Object(right)) => {
                let dot = if path.is_empty() { "" } else { "." };
                let inner = |key: &String| {
                    Self::within(name, &format!("{path}{dot}{key}"), &ours[key], &theirs[key])
                };
                left.keys().chain(right.keys()).find_map(inner)
            }
            (Value::Array(left), Value::Array(right)) => {
                (0..left.len().max(right.len())).find_map(|index| {
                    Self::within(
                        name,
                        &format!("{path}[{index}]"),
                        &ours[index],
                        &theirs[index],
                    )
                })
            }
            _ => {
                // A position is plain x and y.
                let parts = [name, path.strip_prefix("at.").unwrap_or(path)];
                let field = parts
                    .into_iter()
                    .filter(|part| !part.is_empty())
                    .collect::<Vec<_>>()
                    .join(", ");
                Some(Self::new(&field, [ours, theirs].map(shown)))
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

/// A fixed-point number gets the fewest digits that tell it from its neighbours.
fn shown(value: &Value) -> String {
    let exact = |number: f64| {
        Fx::checked_from_num(number).filter(|near| (near.to_num::<f64>() - number).abs() < 1e-12)
    };
    match value {
        Value::Null => "none".to_owned(),
        _ => value
            .as_f64()
            .and_then(exact)
            .map_or_else(|| value.to_string(), |number| number.to_string()),
    }
}

fn printable(text: &str) -> String {
    text.chars()
        .take(MAX_CHARS)
        .map(|c| {
            if c == ' ' || c.is_ascii_graphic() {
                c
            } else {
                '?'
            }
        })
        .collect()
}
