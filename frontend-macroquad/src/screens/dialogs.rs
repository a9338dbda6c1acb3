//! Two small screens: choosing a room, and a failure with a way on.

use anyhow::{Context, Result};
use carom_net::{Failure, Refusal, Room};

use super::{Route, Screen};
use crate::address::Address;
use crate::app::App;
use crate::game::Goal;
use crate::paint::ink;
use crate::platform::{self, IN_BROWSER};
use crate::ui::{Column, Look, sentence, split};

pub struct ChooseRoom {
    watch: bool,
    text: String,
}

impl ChooseRoom {
    pub fn new(watch: bool) -> Self {
        Self {
            watch,
            text: if watch {
                String::new()
            } else {
                Room::code(platform::random()).to_string()
            },
        }
    }

    /// A link also chooses the server, except in a browser.
    fn goal(&self, server: &mut String) -> Result<Goal> {
        let room = if self.text.contains("room=") {
            let room = Address::parse(&self.text)?
                .room
                .context("the link names no room")?;
            if !IN_BROWSER {
                server.clone_from(&self.text);
            }
            room
        } else {
            self.text.parse().context("that is not a room")?
        };
        Ok(if self.watch {
            Goal::Watch(room)
        } else {
            Goal::Play(Some(room))
        })
    }
}

impl Screen for ChooseRoom {
    fn frame(
        &mut self,
        App {
            ui,
            backdrop,
            settings,
            ..
        }: &mut App,
    ) -> Option<Route> {
        let (title, body, action) = match self.watch {
            true => (
                "Spectate",
                "Enter the code or the link of the room to watch.",
                "Watch",
            ),
            false => (
                "Private room",
                "Keep this code and invite a friend, or enter the code or the link that you were sent.",
                "Enter room",
            ),
        };
        ui.page(title);
        backdrop.draw(ui);
        let mut column = ui.dialog(title, ink::WHITE, body, 2.0 * Column::BUTTON + 4.0);
        let confirmed = ui.field(column.button(), "Room", &mut self.text, 512);
        column.row(4.0);
        let [back, go] = split(column.button());
        if ui.button(go, action, Look::Primary) || confirmed {
            match self.goal(&mut settings.server) {
                Ok(goal) => return Some(Route::Online(goal)),
                Err(error) => ui.toast(format!("{error:#}")),
            }
        }
        (ui.button(back, "Back", Look::Plain) || ui.input.back()).then_some(Route::Title)
    }
}

pub struct Problem {
    title: &'static str,
    text: String,
    retry: Option<Goal>,
}

impl Problem {
    pub fn new(title: &'static str, text: String, retry: Option<Goal>) -> Self {
        platform::announce(&format!("{title}. {text}"));
        Self { title, text, retry }
    }
}

impl Screen for Problem {
    fn frame(&mut self, App { ui, backdrop, .. }: &mut App) -> Option<Route> {
        ui.page("problem");
        backdrop.draw(ui);
        let mut back = ui
            .dialog(self.title, ink::AMBER, &self.text, Column::BUTTON)
            .button();
        if let Some(goal) = &self.retry {
            let again;
            [back, again] = split(back);
            if ui.button(again, "Try again", Look::Primary) {
                return Some(Route::Online(goal.clone()));
            }
        }
        (ui.button(back, "Menu", Look::Plain) || ui.input.back()).then_some(Route::Title)
    }
}

/// What went wrong, and what to do about it.
pub fn failed(failure: Failure, goal: &Goal, address: &Address) -> Route {
    let (title, advice) = match failure {
        Failure::NoServer if IN_BROWSER => ("No server", "Check that it is still running.".into()),
        Failure::NoServer => (
            "No server",
            format!("Check that carom-server is running at {}", address.udp),
        ),
        Failure::ServerLost => ("Connection lost", "Check your network.".into()),
        Failure::Version { .. } if IN_BROWSER => ("Other version", "Reload the page.".into()),
        Failure::Version { .. } => ("Other version", "Both must be the same release.".into()),
        Failure::Refused(Refusal::Full) => ("Server busy", "Try again in a moment.".into()),
        Failure::Refused(Refusal::RoomBusy) => {
            ("Room in use", "Choose another, or spectate.".into())
        }
        Failure::RivalLost => ("Rival gone", String::new()),
        Failure::Refused(Refusal::NoRival) | Failure::Unmatched => ("No rival", String::new()),
        _ => ("No match", String::new()),
    };
    let text = format!("{} {advice}", sentence(&failure.to_string()))
        .trim_end()
        .into();
    Route::Problem {
        title,
        text,
        retry: Some(match failure {
            Failure::NoServer => goal.clone(),
            _ => goal.afresh(),
        }),
    }
}
