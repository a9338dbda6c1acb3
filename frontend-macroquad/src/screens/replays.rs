//! Saving replays, and choosing one to watch.

use std::path::PathBuf;
use std::time::Duration;

use carom_net::{Replay, ReplayError};

use super::{Route, Screen};
use crate::app::App;
use crate::paint::ink;
use crate::platform::{self, IN_BROWSER};
use crate::ui::{Column, Look, Ui, split};

const PAGE: usize = 4;

/// Saves it under a name made of the players' letters and digits, and says where.
pub fn save(ui: &mut Ui, replay: &Replay) {
    let letters = |name: &carom_net::Name| {
        name.as_str()
            .chars()
            .filter(|c| c.is_alphanumeric())
            .take(16)
            .collect::<String>()
    };
    let [zero, one] = replay.names.each_ref().map(letters);
    let name = format!(
        "{zero}-vs-{one}-{:08x}.carom",
        replay.verdict.checksum as u32
    );
    let message = platform::save(name.trim_start_matches('-'), &replay.to_bytes()).map_or_else(
        |error| format!("{error:#}"),
        |place| format!("Saved as {place}"),
    );
    platform::announce(&message);
    ui.toast(message);
}

/// A file that has been dropped on the window or picked.
pub fn offered() -> Option<Route> {
    let dropped = macroquad::input::get_dropped_files()
        .pop()
        .and_then(|file| file.bytes);
    Some(opened(Replay::from_bytes(
        &dropped.or_else(platform::chosen_file)?,
    )))
}

fn opened(replay: Result<Replay, ReplayError>) -> Route {
    match replay {
        Ok(replay) => Route::Viewer(Box::new(replay)),
        Err(error) => Route::problem("Cannot open that", &error.into()),
    }
}

fn ago(age: Duration) -> String {
    match age.as_secs() / 60 {
        0 => "just now".into(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

pub struct Replays {
    saved: Vec<(Duration, PathBuf)>,
    page: usize,
}

impl Replays {
    pub fn new() -> Self {
        Self {
            saved: platform::saved_replays(),
            page: 0,
        }
    }
}

impl Screen for Replays {
    fn frame(&mut self, App { ui, backdrop, .. }: &mut App) -> Option<Route> {
        ui.page("replays");
        backdrop.draw(ui);
        let body = match self.saved.len() {
            0 => "Save a replay when a match ends. To watch any .carom file, drop it here.",
            _ => "Choose one, or drop a .carom file here.",
        };
        let rows = self.saved.len().min(PAGE);
        let mut column = ui.dialog(
            "Replays",
            ink::WHITE,
            body,
            (rows + 1) as f32 * Column::BUTTON,
        );
        let mut route = offered();
        // The last page is filled from the one before, so that the buttons keep their places.
        for (age, path) in &self.saved[(self.page * PAGE).min(self.saved.len() - rows)..][..rows] {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let players = stem
                .rsplit_once('-')
                .filter(|_| stem.contains("-vs-"))
                .map_or(&*stem, |(players, _)| players);
            if ui.button(
                column.button(),
                &format!("{} · {}", players.replace("-vs-", " vs "), ago(*age)),
                Look::Plain,
            ) {
                route = Some(opened(Replay::load(path)));
            }
        }
        let mut back = column.button();
        if IN_BROWSER || self.saved.len() > PAGE {
            let other;
            [back, other] = split(back);
            if IN_BROWSER && ui.button(other, "Choose a file", Look::Primary) {
                platform::choose_file();
            } else if !IN_BROWSER && ui.button(other, "More", Look::Plain) {
                self.page = (self.page + 1) % self.saved.len().div_ceil(PAGE);
            }
        }
        (ui.button(back, "Back", Look::Plain) || ui.input.back())
            .then_some(Route::Title)
            .or(route)
    }
}
