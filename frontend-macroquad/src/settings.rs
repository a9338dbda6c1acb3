//! What the game remembers between runs.

use carom_net::Name;
use serde::{Deserialize, Serialize};

pub const NAME_CHARS: usize = 10;

/// Stored as JSON. A missing key takes its default and an unknown one is kept, so that every
/// release reads every other's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub name: String,
    /// A host, `HOST:PORT` or a room link.
    pub server: String,
    pub muted: bool,
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: String::new(),
            server: "localhost".into(),
            muted: false,
            unknown: Default::default(),
        }
    }
}

impl Settings {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("settings are plain data") + "\n"
    }

    /// Makes up a name if there is none, so that nobody has to type to play.
    pub fn fill_in_name(&mut self, random: u64) {
        const FIRST: [&str; 12] = [
            "Swift", "Lucky", "Sly", "Bold", "Neon", "Wild", "Keen", "Calm", "Nova", "Zippy",
            "Brisk", "Lunar",
        ];
        const SECOND: [&str; 12] = [
            "Fox", "Owl", "Lynx", "Wren", "Moth", "Hare", "Koi", "Orca", "Newt", "Yak", "Ibis",
            "Wolf",
        ];
        if self.name.trim().is_empty() {
            self.name = format!(
                "{} {}",
                FIRST[(random % 12) as usize],
                SECOND[(random / 12 % 12) as usize]
            );
        }
    }

    pub fn player_name(&self) -> Name {
        Name::lossy(
            &self
                .name
                .trim()
                .chars()
                .take(NAME_CHARS)
                .collect::<String>(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_from_another_release_or_editor_is_read_and_loses_nothing() {
        let settings =
            Settings::parse("\u{feff}{\r\n\"name\": \"さくら\", \"volume\": 3}\r\n").unwrap();
        assert_eq!(
            (settings.name.as_str(), settings.server.as_str()),
            ("さくら", "localhost")
        );
        assert!(settings.to_json().contains("\"volume\": 3"));
        assert_eq!(Settings::parse(&settings.to_json()).unwrap(), settings);
    }

    #[test]
    fn a_long_name_is_cut_between_characters() {
        let name = |name: &str| {
            Settings {
                name: name.into(),
                ..Settings::default()
            }
            .player_name()
        };
        assert_eq!(
            name("aあいうえおかきくけこさ").as_str(),
            "aあいうえおかきくけ"
        );
        assert_eq!(name("Александрина").as_str(), "Александри");
    }

    #[test]
    fn every_generated_name_fits() {
        for random in 0..144 {
            let mut settings = Settings::default();
            settings.fill_in_name(random);
            assert_eq!(settings.player_name().as_str(), settings.name);
        }
    }
}
