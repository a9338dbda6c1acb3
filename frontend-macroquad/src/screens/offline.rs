//! Practice, and two players on one machine.

use carom_net::{Name, Status};
use carom_sim::{Bot, HeapWorld, Level, Seat};

use super::parts::live::{LiveMatch, ONE_PLAYER, Scene, banner};
use super::parts::menus::progress;
use super::parts::result::{Choice, Offer};
use super::parts::stats::StatsOverlay;
use super::{Go, Screen};
use crate::context::{Context, replays};
use crate::game::Local;
use crate::input::Share;
use crate::model::{Route, SeatedReplay};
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
    live: LiveMatch,
    overlay: StatsOverlay,
    /// What the replay is kept under. None once it is whole.
    replay_id: Option<String>,
}

impl Offline {
    pub fn new(level: Option<Level>, cx: &Context) -> Self {
        let (names, shares): (_, &[Share]) = match level {
            Some(level) => (
                [
                    cx.settings.player_name(),
                    Name::lossy(&format!("{level:?} bot")),
                ],
                &[Share::All],
            ),
            None => (["Red", "Blue"].map(Name::lossy), &[Share::Red, Share::Blue]),
        };
        let bots = [None, level.map(|level| Bot::new(platform::random(), level))];
        Self {
            level,
            game: Local::new(&cx.arena().rules, names, bots, Local::COUNTDOWN),
            live: LiveMatch::new(shares),
            overlay: StatsOverlay::default(),
            replay_id: Some(replays::new_id()),
        }
    }

    fn recording(&self) -> SeatedReplay {
        SeatedReplay {
            replay: self.game.replay(),
            seat: self.game.view().seat,
        }
    }

    fn advance(&mut self, cx: &mut Context) {
        let live = &mut self.live;
        live.menu_open |= cx.ui.input.interrupted && !cx.plays_rules_file();
        live.read_controls(&cx.ui, Seat::Zero, self.game.status());
        if !live.menu_open {
            let mut read = |world: &HeapWorld, seat: Seat| {
                live.controls[seat.index()].input(world, seat, Seat::Zero)
            };
            self.game
                .advance(cx.ui.elapsed, &mut read, |event| live.stage.notice(event));
        }
        if matches!(self.game.status(), Status::Ended(_)) {
            self.keep(cx);
            self.replay_id = None;
        }
    }
}

impl Screen for Offline {
    fn frame(&mut self, cx: &mut Context) -> Option<Go> {
        if self.game.view().world.rules() != &cx.arena().rules {
            // Trials of a rules file would soon push every real match out of the list.
            *self = Self::new(self.level, cx);
            self.game.skip_countdown();
            cx.ui.toast(format!("Reloaded {}.", cx.arena().name));
        }
        self.advance(cx);
        let warm_up = cx
            .online()
            .map(|online| format!("Warming up · {}", progress(online)));
        let scene = Scene {
            view: self.game.view(),
            status: self.game.status(),
            hints: if self.level.is_some() {
                ONE_PLAYER
            } else {
                TWO_PLAYERS
            },
            sign: warm_up.as_deref().unwrap_or_default(),
            offer: Offer {
                label: "Rematch",
                look: Look::Primary,
                note: "",
            },
            leave: if warm_up.is_some() {
                "Stop warming up"
            } else {
                "Menu"
            },
        };
        let choice = self.live.frame(&mut cx.ui, &scene);
        self.overlay.draw(cx, None);
        let leaves = self.live.menu(cx, "Paused", "");
        if let Some(error) = cx.rules_error.as_ref().filter(|_| cx.plays_rules_file()) {
            banner(&mut cx.ui, error);
            cx.ui.outline.notice.clone_from(error);
        }
        match choice {
            Some(Choice::Again) => Some(Go::Instead(Route::Offline(self.level))),
            Some(Choice::Watch) => Some(Go::To(Route::Viewer(Box::new(self.recording())))),
            Some(Choice::Save) => {
                replays::save(&cx.store, &mut cx.ui, &self.game.replay());
                None
            }
            Some(Choice::Leave) => Some(Go::Back),
            None => leaves.then_some(Go::Back),
        }
    }

    fn keep(&mut self, cx: &mut Context) {
        if let Some(id) = &self.replay_id {
            replays::keep(&cx.store, &mut cx.ui, id, &self.recording());
        }
    }
}
