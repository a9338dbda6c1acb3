//! The rules file, and errors that point into it.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::{Rules, RulesSpec};

/// Why a rules file was refused. It prints as one line: `line 3: ship.speed: must be …`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct RulesFileError {
    /// The line at fault, from 1. A key that was left at its classic value has none.
    pub line: Option<usize>,
    /// The key at fault, such as `arena.walls[2].size`, unless the file is not TOML at all.
    pub key: Option<String>,
    /// What is wrong.
    pub reason: String,
}

impl fmt::Display for RulesFileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        if let Some(key) = &self.key {
            write!(f, "{key}: ")?;
        }
        f.write_str(&self.reason)
    }
}

impl Rules {
    /// The longest rules file, in bytes.
    pub const MAX_FILE_BYTES: usize = 1 << 20;

    /// Reads a rules file. Whatever it leaves out keeps its classic value.
    ///
    /// ```
    /// # use carom_sim::Rules;
    /// assert_eq!(Rules::from_toml("[bullet]\nbounces = 5")?.bounces(), 5);
    ///
    /// let refusal = Rules::from_toml("[ship]\nspeed = 500").unwrap_err();
    /// assert_eq!(refusal.to_string(), "line 2: ship.speed: must be from 0.1 to 120, not 500");
    /// # Ok::<(), carom_sim::RulesFileError>(())
    /// ```
    pub fn from_toml(text: &str) -> Result<Self, RulesFileError> {
        let refusal = |offset: Option<usize>, key: Option<&str>, reason: &str| RulesFileError {
            line: offset
                .map(|end| 1 + text.bytes().take(end).filter(|&byte| byte == b'\n').count()),
            key: key.map(printable),
            reason: printable(reason),
        };
        if text.len() > Self::MAX_FILE_BYTES {
            return Err(refusal(None, None, "a rules file may be at most 1 MiB"));
        }
        let start = |error: &toml::de::Error| error.span().map(|span| span.start);
        let table =
            DeTable::parse(text).map_err(|error| refusal(start(&error), None, error.message()))?;
        let mut keys = Vec::new();
        list_table(table.get_ref(), "", &mut keys);

        let spec = RulesSpec::deserialize(Deserializer::from(table)).map_err(|error| {
            let holds_error =
                |span: &Range<usize>| start(&error).is_some_and(|at| span.contains(&at));
            let innermost = keys.iter().rfind(|(_, span)| holds_error(span));
            refusal(
                start(&error),
                innermost.map(|(key, _)| key.as_str()),
                error.message(),
            )
        })?;
        Self::new(spec).map_err(|error| {
            let key = error.key.to_string();
            let written = keys.iter().find(|(written, _)| *written == key);
            refusal(
                written.map(|(_, span)| span.start),
                Some(&key),
                &error.problem.to_string(),
            )
        })
    }
}

/// Each key's full name and the text that it covers, outer keys first.
type Keys = Vec<(String, Range<usize>)>;

/// No key of the rules has a longer full name, so what lies under a longer one needs no name.
const LONGEST_KEY: usize = 32;

fn list_table(table: &DeTable, prefix: &str, keys: &mut Keys) {
    for (key, value) in table {
        let name = format!("{prefix}{}", key.get_ref());
        let (key, value_span) = (key.span(), value.span());
        keys.push((
            name.clone(),
            key.start.min(value_span.start)..key.end.max(value_span.end),
        ));
        list_value(value, &name, keys);
    }
}

fn list_value(value: &Spanned<DeValue>, name: &str, keys: &mut Keys) {
    match value.get_ref() {
        _ if name.len() > LONGEST_KEY => {}
        DeValue::Table(table) => list_table(table, &format!("{name}."), keys),
        DeValue::Array(items) => {
            for (index, item) in items
                .iter()
                .enumerate()
                .filter(|(_, item)| item.get_ref().is_table())
            {
                let name = format!("{name}[{index}]");
                keys.push((name.clone(), item.span()));
                list_value(item, &name, keys);
            }
        }
        _ => {}
    }
}

/// Text from the file, made safe for one line of a terminal.
fn printable(text: &str) -> String {
    text.chars()
        .take(200)
        .map(|letter| if letter.is_control() { ' ' } else { letter })
        .collect()
}
