//! The screens, and the ways between them.

mod backdrop;
mod bout;
mod dialogs;
mod figures;
mod offline;
mod online;
mod replays;
mod result;
mod title;
mod viewer;
mod waiting;

use std::time::Duration;

use carom_net::Replay;
use carom_sim::Level;

use crate::app::App;
use crate::game::Goal;
pub use backdrop::Backdrop;

pub trait Screen {
    /// Runs and draws one frame, and says where to go if it is time to leave.
    fn frame(&mut self, app: &mut App) -> Option<Route>;

    /// Called on leaving the screen or the game.
    fn close(&mut self, _now: Duration) {}
}

pub enum Route {
    Title,
    /// Asks which room to play in or to watch.
    ChooseRoom {
        watch: bool,
    },
    /// Against a bot, or else between two people.
    Local(Option<Level>),
    Online(Goal),
    Replays,
    Viewer(Box<Replay>),
    Problem {
        title: &'static str,
        text: String,
        retry: Option<Goal>,
    },
}

impl Route {
    pub fn problem(title: &'static str, error: &anyhow::Error) -> Self {
        Self::Problem {
            title,
            text: crate::ui::sentence(&format!("{error:#}")),
            retry: None,
        }
    }
}

pub fn open(route: Route, app: &mut App) -> Box<dyn Screen> {
    app.settings.fill_in_name(crate::platform::random());
    match route {
        Route::Title => Box::new(title::Title),
        Route::ChooseRoom { watch } => Box::new(dialogs::ChooseRoom::new(watch)),
        Route::Local(level) => Box::new(offline::Offline::new(level, app)),
        Route::Online(goal) => match online::Networked::new(goal, app) {
            Ok(screen) => Box::new(screen),
            Err(error) => open(Route::problem("No server", &error), app),
        },
        Route::Replays => Box::new(replays::Replays::new()),
        Route::Viewer(replay) => {
            Box::new(viewer::Viewer::new(*replay, &app.settings.player_name()))
        }
        Route::Problem { title, text, retry } => {
            Box::new(dialogs::Problem::new(title, text, retry))
        }
    }
}
