//! Practice, and two players on one machine.

use carom_net::{Name, Status};
use carom_sim::{Bot, HeapWorld, Level, Seat};

use super::bout::{Bout, ONE_PLAYER};
use super::figures::Figures;
use super::result::{Choice, Offer};
use super::{Route, Screen};
use crate::app::App;
use crate::game::Local;
use crate::input::{Controls, Share};
use crate::platform;
use crate::ui::{Hints, Look};

const TWO_PLAYERS: Hints = Hints {
    keyboard: &[
        ("WASD Space", "red"),
        ("Arrows Enter", "blue"),
        ("Esc", "menu"),
    ],
    touch: &[("Drag", "move"), ("Tap", "fire"), ("Half", "a screen each")],
    gamepad: &[
        ("Pad 1", "red"),
        ("Pad 2", "blue"),
        ("A", "fire"),
        ("B", "menu"),
    ],
};

pub struct Offline {
    level: Option<Level>,
    game: Local,
    /// One for each person, by seat.
    controls: Vec<Controls>,
    bout: Bout,
    figures: Figures,
}

impl Offline {
    pub fn new(level: Option<Level>, app: &App) -> Self {
        let (names, shares): (_, &[Share]) = match level {
            Some(level) => (
                [
                    app.settings.player_name(),
                    Name::lossy(&format!("{level:?} bot")),
                ],
                &[Share::All],
            ),
            None => (
                ["Red", "Blue"].map(Name::lossy),
                &[Share::Bottom, Share::Top],
            ),
        };
        let bots = [None, level.map(|level| Bot::new(platform::random(), level))];
        let game = Local::new(&app.options.rules, names, bots, Local::COUNTDOWN);
        let controls = shares.iter().copied().map(Controls::new).collect();
        Self {
            level,
            game,
            controls,
            bout: Bout::default(),
            figures: Figures::default(),
        }
    }
}

impl Screen for Offline {
    fn frame(&mut self, app: &mut App) -> Option<Route> {
        self.bout.menu_open |= app.ui.input.interrupted;
        for controls in &mut self.controls {
            controls.read(app.ui.now, &app.ui.input);
            if self.bout.menu_open || self.game.status() != Status::Playing {
                controls.ignore();
            }
        }
        if !self.bout.menu_open {
            let mut read = |world: &HeapWorld, seat: Seat| {
                self.controls[seat.index()].input(world, seat, Seat::Zero)
            };
            self.game.advance(app.ui.elapsed, &mut read, |event| {
                self.bout.stage.notice(event)
            });
        }

        let hints = if self.level.is_some() {
            ONE_PLAYER
        } else {
            TWO_PLAYERS
        };
        let offer = Offer("Rematch", Look::Primary);
        let choice = self.bout.frame(
            app,
            &self.game.view(),
            self.game.status(),
            hints,
            &self.controls,
            offer,
        );
        self.figures.draw(app, None);
        match choice {
            Some(Choice::Again) => Some(Route::Local(self.level)),
            Some(choice) => choice.route(&mut app.ui, || Some(self.game.replay())),
            None => self.bout.menu(app, "Paused", "").then_some(Route::Title),
        }
    }
}
