//! The list of replays.

use std::time::Duration;

use carom_net::MAX_REPLAY_BYTES;
use carom_sim::Seat;
use macroquad::math::vec2;

use super::parts::menus::{back_button, offered_replay};
use super::{Go, Screen};
use crate::context::Context;
use crate::context::replays::{self, Entry};
use crate::model::{Route, SeatedReplay};
use crate::paint::{Text, ink};
use crate::platform::{IN_BROWSER, Store};
use crate::stage::clock;
use crate::ui::{Dialog, Look, split};

pub struct Replays {
    entries: Vec<Entry>,
    /// Each entry's two lines, read from its file when it is first shown.
    lines: Vec<Option<[String; 2]>>,
    first: usize,
}

impl Replays {
    pub fn new(cx: &Context) -> Self {
        let entries = replays::list(&cx.store);
        Self {
            lines: vec![None; entries.len()],
            entries,
            first: 0,
        }
    }
}

fn describe(entry: &Entry, store: &Store) -> [String; 2] {
    let age = match entry.age.as_secs() / Duration::from_mins(1).as_secs() {
        0 => "just now".into(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    };
    let Ok(SeatedReplay { replay, seat }) = entry.load(store) else {
        return [entry.file.clone(), format!("damaged · {age}")];
    };
    let (red, verdict) = (seat.map_or(0, Seat::index), replay.verdict);
    let [own, other] = [red, 1 - red].map(|seat| verdict.scores.get(seat).copied().unwrap_or(0));
    let saved = if entry.is_saved() { " · saved" } else { "" };
    [
        format!("{} vs {}", replay.names[red], replay.names[1 - red]),
        format!("{own} : {other} · {} · {age}{saved}", clock(verdict.ticks)),
    ]
}

impl Screen for Replays {
    fn frame(
        &mut self,
        Context {
            ui,
            backdrop,
            store,
            ..
        }: &mut Context,
    ) -> Option<Go> {
        ui.page("replays", 0);
        backdrop.draw(ui);
        let (count, is_wide) = (self.entries.len(), ui.paint.viewport.is_wide());
        let body = match count {
            0 => "Your last twenty matches will be here. To watch any .carom file, drop it here.",
            _ => "Choose one, or drop a .carom file here.",
        };
        let (columns, most_rows) = if is_wide && count > 4 { (2, 4) } else { (1, 7) };
        let rows = count.div_ceil(columns).min(most_rows);
        let mut dialog = Dialog::new("Replays", body, rows + 1);
        dialog.width = 300.0 * columns as f32;
        let mut column = dialog.show(ui);
        let mut places = Vec::new();
        for _ in 0..rows {
            let row = column.button();
            places.extend(if columns == 2 {
                split::<2>(row).to_vec()
            } else {
                vec![row]
            });
        }

        let mut route = offered_replay(ui);
        if self.first >= count {
            self.first = 0;
        }
        for (index, &place) in (self.first..count).zip(&places) {
            let entry = &self.entries[index];
            let [players, details] =
                self.lines[index].get_or_insert_with(|| describe(entry, store));
            if ui.tile(place, &format!("{players}, {details}")) {
                route = Some(match entry.load(store) {
                    Ok(recording) => Route::Viewer(Box::new(recording)),
                    Err(error) => Route::replay(Err(error)),
                });
            }
            for (text, y, size, ink) in [
                (players, 14.0, 14.0, ink::WHITE),
                (details, 32.0, 11.5, ink::MUTED),
            ] {
                ui.paint.text(
                    text,
                    place.point() + vec2(14.0, y),
                    Text::new(size, ink).left().within(place.w - 28.0),
                );
            }
        }

        let (row, has_more) = (column.button(), count > places.len());
        let buttons = match usize::from(IN_BROWSER) + usize::from(has_more) {
            0 => vec![row],
            1 => split::<2>(row).to_vec(),
            _ => split::<3>(row).to_vec(),
        };
        let leaves = back_button(ui, buttons[0], "Back");
        if IN_BROWSER {
            ui.file_button(buttons[1], "Choose a file", MAX_REPLAY_BYTES);
        }
        let is_last = self.first + places.len() >= count;
        if has_more
            && ui.button(
                buttons[buttons.len() - 1],
                if is_last { "Newest" } else { "Older" },
                Look::Plain,
            )
        {
            self.first = if is_last {
                0
            } else {
                self.first + places.len()
            };
            // The focus stays on this button, however many entries now come before it.
            ui.set_focus(Some(
                (count - self.first).min(places.len()) + buttons.len() - 1,
            ));
        }
        leaves.then_some(Go::Back).or(route.map(Go::To))
    }
}
