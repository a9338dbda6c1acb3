//! The rules file, and errors that point into it.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer, ValueDeserializer};

use super::{Map, MapSpec, Rules, RulesError, RulesSpec};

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
    pub const MAX_FILE_BYTES: usize = 4 << 20;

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
        read(text, &[], |spec, game| {
            Self::new(RulesSpec { game, ..spec })
        })
    }
}

impl Map {
    /// Reads the level in a rules file, and skips the duel's own tables. It has only the walls
    /// that the file lists; for a duel's level with its classic ones, see [`Rules::map`].
    ///
    /// ```
    /// # use carom_sim::{Map, Vec2};
    /// #[derive(serde::Deserialize)]
    /// struct Settings {
    ///     lives: u8,
    /// }
    ///
    /// let map = Map::from_toml(r#"
    ///     arena = { size = [8, 6], walls = [{ at = [0, 0], radius = 1, name = "door" }] }
    ///     points.flag = [3, 2]
    ///     game.lives = 3
    /// "#)?;
    /// assert_eq!(map.point("flag"), Some(Vec2::whole(3, 2)));
    /// assert_eq!(map.walls_named("door").count(), 1);
    /// assert_eq!(map.game::<Settings>()?.lives, 3);
    /// # Ok::<(), carom_sim::RulesFileError>(())
    /// ```
    pub fn from_toml(text: &str) -> Result<Self, RulesFileError> {
        read(text, &["ship", "bullet", "match"], |spec, game| {
            Self::new(MapSpec { game, ..spec })
        })
    }

    /// Reads the `[game]` table as a type of the game's own. With none, it reads an empty table.
    pub fn game<T: DeserializeOwned>(&self) -> Result<T, RulesFileError> {
        let text = self.spec().game.as_deref().unwrap_or_default();
        // The text has been written anew, so its lines are not the file's.
        let refusal = |keys: &Keys, error| RulesFileError {
            line: None,
            ..serde_refusal(text, keys, &error)
        };
        let mut keys = Vec::from([("game".into(), 0..usize::MAX)]);
        let table = DeTable::parse(text).map_err(|error| refusal(&keys, error))?;
        list_table(table.get_ref(), "game.", &mut keys);
        T::deserialize(Deserializer::from(table)).map_err(|error| refusal(&keys, error))
    }
}

/// Reads a file without its `skipped` tables, and has `validate` make something of its keys and the
/// text of its `[game]` table.
fn read<S: DeserializeOwned, T>(
    text: &str,
    skipped: &[&str],
    validate: impl FnOnce(S, Option<String>) -> Result<T, RulesError>,
) -> Result<T, RulesFileError> {
    if text.len() > Rules::MAX_FILE_BYTES {
        return Err(refusal(
            text,
            None,
            None,
            "a rules file may be at most 4 MiB",
        ));
    }
    let mut keys = Vec::new();
    let mut table = DeTable::parse(text).map_err(|error| serde_refusal(text, &keys, &error))?;
    list_table(table.get_ref(), "", &mut keys);
    let refuse = |error| serde_refusal(text, &keys, &error);

    skipped
        .iter()
        .for_each(|&key| _ = table.get_mut().remove(key));
    let game = table.get_mut().remove("game").map(ValueDeserializer::from);
    let game = game
        .map(toml::Table::deserialize)
        .transpose()
        .map_err(refuse)?;
    let spec = S::deserialize(Deserializer::from(table)).map_err(refuse)?;
    validate(spec, game.map(|game| game.to_string())).map_err(|error| {
        let key = error.key.to_string();
        let written = keys.iter().find(|(written, _)| *written == key);
        let start = written.map(|(_, span)| span.start);
        refusal(text, start, Some(&key), &error.problem.to_string())
    })
}

fn refusal(text: &str, offset: Option<usize>, key: Option<&str>, reason: &str) -> RulesFileError {
    RulesFileError {
        line: offset.map(|end| 1 + text.bytes().take(end).filter(|&byte| byte == b'\n').count()),
        key: key.map(printable),
        reason: printable(reason),
    }
}

/// Names the innermost key that holds the error.
fn serde_refusal(text: &str, keys: &Keys, error: &toml::de::Error) -> RulesFileError {
    let start = error.span().map(|span| span.start);
    let innermost = keys
        .iter()
        .rfind(|(_, span)| start.is_some_and(|at| span.contains(&at)));
    refusal(
        text,
        start,
        innermost.map(|(key, _)| key.as_str()),
        error.message(),
    )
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
