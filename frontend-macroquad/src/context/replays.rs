//! Stored replays: the latest matches, which keep themselves, and those that the player has saved.

use std::time::Duration;

use anyhow::{Context, Result};
use carom_net::{MAX_REPLAY_BYTES, Name, Replay};
use carom_sim::Seat;

use crate::model::SeatedReplay;
use crate::platform::{self, Store};
use crate::ui::Ui;

const KEPT: usize = 20;
const RECENT: &str = "recent/";
const SUFFIX: &str = ".carom";
/// A recent match's file name ends in the player's seat, if they had one of their own.
const SEAT_SUFFIXES: [&str; 2] = ["-seat0.carom", "-seat1.carom"];

pub struct Entry {
    pub age: Duration,
    pub file: String,
}

impl Entry {
    pub fn is_saved(&self) -> bool {
        !self.file.starts_with(RECENT)
    }

    pub fn load(&self, store: &Store) -> Result<SeatedReplay> {
        let bytes = store
            .read(&self.file, MAX_REPLAY_BYTES)?
            .context("it is no longer there")?;
        let is_own = |&seat: &Seat| !self.is_saved() && self.file.ends_with(SEAT_SUFFIXES[seat]);
        Ok(SeatedReplay {
            replay: Replay::from_bytes(&bytes)?,
            seat: Seat::BOTH.into_iter().find(is_own),
        })
    }
}

/// Newest first.
pub fn list(store: &Store) -> Vec<Entry> {
    let mut files = [RECENT, ""]
        .map(|folder| store.list(folder, SUFFIX))
        .concat();
    files.sort();
    files
        .into_iter()
        .map(|(age, file)| Entry { age, file })
        .collect()
}

pub fn new_id() -> String {
    format!("{:08x}", platform::random() as u32)
}

/// Keeps a match among the latest, in place of any earlier part of it under the same id.
pub fn keep(store: &Store, ui: &mut Ui, id: &str, SeatedReplay { replay, seat }: &SeatedReplay) {
    if replay.verdict.ticks == 0 {
        return;
    }
    let file = format!(
        "{RECENT}{id}{}",
        seat.map_or(SUFFIX, |seat| SEAT_SUFFIXES[seat])
    );
    match store.write(&file, &replay.to_bytes()) {
        Ok(()) => {
            let others = store
                .list(RECENT, SUFFIX)
                .into_iter()
                .filter(|(_, name)| *name != file);
            others
                .skip(KEPT - 1)
                .for_each(|(_, name)| store.remove(&name));
        }
        Err(error) => ui.toast(format!("The replay is not kept: {error:#}")),
    }
}

/// Saves it for good, under a name made of the players' letters and digits, and says where.
pub fn save(store: &Store, ui: &mut Ui, replay: &Replay) {
    let letters = |name: &Name| {
        name.as_str()
            .chars()
            .filter(|c| c.is_alphanumeric())
            .take(16)
            .collect::<String>()
    };
    let [zero, one] = [0, 1].map(|seat| letters(&replay.names[seat]));
    let name = format!(
        "{zero}-vs-{one}-{:08x}{SUFFIX}",
        replay.verdict.checksum.unwrap_or(0) as u32
    );
    ui.toast(
        match store.export(name.trim_start_matches('-'), &replay.to_bytes()) {
            Ok(place) => format!("Saved as {place}"),
            Err(error) => format!("{error:#}"),
        },
    );
}
