//! What every live match shares: the countdown, the stick and the menu.

use std::time::Duration;

use carom_net::{Status, Verdict, View};
use carom_sim::TICKS_PER_SECOND;
use macroquad::math::{Vec2, vec2};

use super::result::{self, Choice, Offer};
use crate::app::App;
use crate::input::Controls;
use crate::paint::{Shape, Text, centred, ink};
use crate::platform;
use crate::sound::Sound;
use crate::stage::{Hud, Side, Stage};
use crate::ui::{Column, Hints, Icon, Look, Ui};

/// Lets the last hit be seen, and keeps a finger that is still firing off the buttons.
const RESULT_DELAY: Duration = Duration::from_millis(1300);

pub const ONE_PLAYER: Hints = Hints {
    keyboard: &[
        ("WASD", "move"),
        ("Space", "fire"),
        ("Esc", "menu"),
        ("N", "stats"),
    ],
    touch: &[("Drag", "move"), ("Tap", "fire")],
    gamepad: &[("Stick", "move"), ("A", "fire"), ("B", "menu")],
};

pub fn mute_button(app: &mut App, at: Vec2) {
    if app.speaker.is_some() {
        app.settings.muted ^= app.ui.icon(
            at,
            Icon::Sound {
                muted: app.settings.muted,
            },
        );
    }
}

/// A line across the arena that does not stop the game.
pub fn banner(ui: &mut Ui, text: &str) {
    let size = ui.paint.viewport.size;
    let width = ui.paint.measure(text, 15.0).min(size.x - 60.0);
    let pill = centred(size * vec2(0.5, 0.41), vec2(width + 36.0, 42.0));
    ui.paint
        .fill(Shape::rect(pill, 21.0), ink::PANEL.fade(0.94));
    ui.paint
        .fill(Shape::rect(pill, 21.0).outline(1.0), ink::AMBER.fade(0.6));
    ui.paint.text(
        text,
        pill.center(),
        Text::new(15.0, ink::AMBER).within(width),
    );
}

/// One match on the screen, from its countdown to its result.
#[derive(Default)]
pub struct Bout {
    pub stage: Stage,
    pub menu_open: bool,
    /// The number that the countdown last showed, and when it ended.
    count: u64,
    started: Option<Duration>,
    ended: Option<Duration>,
    announced: bool,
}

impl Bout {
    pub fn is_over(&self) -> bool {
        self.ended.is_some()
    }

    /// Draws the match and whatever lies over it.
    pub fn frame(
        &mut self,
        app: &mut App,
        view: &View,
        status: Status,
        hints: Hints,
        sticks: &[Controls],
        offer: Offer,
    ) -> Option<Choice> {
        let ui = &mut app.ui;
        let (seconds, tick) = (ui.elapsed.as_secs_f32(), view.world.tick());
        let limit = view.world.rules().time_limit();
        let clock = limit.map_or(tick, |limit| {
            limit.saturating_sub(tick) + TICKS_PER_SECOND - 1
        });
        self.stage.update(view, seconds, &mut ui.cues);
        self.stage.draw_with(
            ui,
            view,
            Hud {
                screen: ui.paint.viewport.rect(),
                hints,
                clock,
            },
            seconds,
        );
        if let Status::Ended(verdict) = status {
            return self.result(ui, view, &verdict, offer);
        }
        if status == Status::Playing && !std::mem::replace(&mut self.announced, true) {
            platform::announce(&format!(
                "Playing: {} against {}.",
                view.names[0], view.names[1]
            ));
        }
        self.countdown(ui, status);
        for ((origin, at), side) in sticks
            .iter()
            .zip([Side::Red, Side::Blue])
            .filter_map(|(controls, side)| Some((controls.thumb_stick()?, side)))
        {
            ui.paint.fill(
                Shape::disc(origin, Controls::STICK_RADIUS),
                ink::WHITE.fade(0.06),
            );
            ui.paint.fill(
                Shape::disc(origin, Controls::STICK_RADIUS).outline(1.5),
                ink::WHITE.fade(0.3),
            );
            ui.paint.fill(
                Shape::disc(at, 17.0),
                side.ink().mix(ink::WHITE, 0.5).fade(0.45),
            );
        }
        self.menu_open ^= ui.icon(Hud::BUTTON, Icon::Menu) || ui.input.back();
        ui.page(if self.menu_open {
            "match menu"
        } else {
            "match"
        });
        None
    }

    fn countdown(&mut self, ui: &mut Ui, status: Status) {
        let centre = ui.paint.viewport.size * vec2(0.5, 0.41);
        let (label, left) = if let Status::Countdown(left) = status {
            let count = left.as_secs_f32().ceil().max(1.0) as u64;
            if std::mem::replace(&mut self.count, count) != count {
                ui.cues.add(Sound::Count);
            }
            (count.to_string(), left.as_secs_f32() + 1.0 - count as f32)
        } else {
            if std::mem::take(&mut self.count) > 0 {
                ui.cues.add(Sound::Go);
                self.started = Some(ui.now);
            }
            (
                "GO".into(),
                self.started
                    .map_or(0.0, |started| 1.0 - 2.0 * (ui.now - started).as_secs_f32()),
            )
        };
        if left > 0.0 {
            ui.paint.fill(
                Shape::disc(centre, 20.0).glow(110.0),
                ink::GROUND.fade(left * 3.0),
            );
            ui.paint.fill(
                Shape::disc(centre, 70.0 - 22.0 * left * left).outline(2.0),
                ink::WHITE.light(left * 0.6),
            );
            ui.paint
                .text(&label, centre, Text::new(56.0, ink::WHITE.fade(left * 3.0)));
        }
    }

    /// Draws the menu if it is open. True if the player leaves the match.
    pub fn menu(&mut self, app: &mut App, title: &str, body: &str) -> bool {
        if !self.menu_open || self.is_over() {
            return false;
        }
        let has_sound = app.speaker.is_some();
        let mut column = app.ui.dialog(
            title,
            ink::WHITE,
            body,
            (2.0 + f32::from(has_sound)) * Column::BUTTON,
        );
        self.menu_open = !app.ui.button(column.button(), "Resume", Look::Primary);
        if has_sound {
            let label = if app.settings.muted {
                "Sound: off"
            } else {
                "Sound: on"
            };
            app.settings.muted ^= app.ui.button(column.button(), label, Look::Plain);
        }
        app.ui.button(column.button(), "Leave", Look::Plain)
    }

    fn result(
        &mut self,
        ui: &mut Ui,
        view: &View,
        verdict: &Verdict,
        offer: Offer,
    ) -> Option<Choice> {
        let ended = *self.ended.get_or_insert_with(|| {
            let (title, _, why) = result::describe(verdict, view);
            let Verdict {
                ticks,
                health: [zero, one],
                checksum,
                ..
            } = *verdict;
            platform::announce(&format!(
                "{title}. {why} (tick {ticks}, health {zero}:{one}, checksum {checksum:016x})"
            ));
            let lost = view.seat.is_some() && verdict.winner != view.seat;
            ui.cues.add(if lost { Sound::Lose } else { Sound::Win });
            ui.now
        });
        if ui.now - ended < RESULT_DELAY {
            return None;
        }

        result::panel(ui, view, verdict, offer)
    }
}
