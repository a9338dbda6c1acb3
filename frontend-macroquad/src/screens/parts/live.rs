//! What every live match shares: the countdown, the stick and the menu.

use std::time::Duration;

use carom_net::{Status, Verdict, View};
use carom_sim::{Seat, TICKS_PER_SECOND};
use macroquad::math::vec2;

use super::result::{self, Choice, Offer};
use crate::context::Context;
use crate::input::{Controls, Share};
use crate::paint::{Shape, Text, centred, ink};
use crate::sound::Sound;
use crate::stage::{Hud, Side, Stage};
use crate::ui::{Dialog, Hints, Icon, Look, Ui};

/// Lets the last hit be seen.
const RESULT_DELAY: Duration = Duration::from_millis(1300);
/// The result's buttons arm once nothing has been fired for this long.
const CEASE_FIRE: Duration = Duration::from_millis(800);

pub const ONE_PLAYER: Hints = Hints {
    keyboard: &[
        ("WASD", "move"),
        ("Space", "fire"),
        ("Mouse", "aim"),
        ("Esc", "menu"),
        ("N", "stats"),
    ],
    touch: &[("Drag", "move"), ("Tap", "fire"), ("Other thumb", "aim")],
    gamepad: &[
        ("Stick", "move"),
        ("Right stick", "aim"),
        ("A, RT", "fire"),
        ("B", "menu"),
    ],
};

/// Words across the arena that do not stop the game.
pub fn banner(ui: &mut Ui, text: &str) {
    let (paint, size) = (&mut ui.paint, ui.input.viewport.size);
    let lines = paint.wrap(text, 15.0, (size.x - 60.0).min(560.0));
    let width = lines
        .iter()
        .map(|line| paint.measure(line, 15.0))
        .fold(0.0, f32::max);
    let pill = centred(
        size * vec2(0.5, 0.41),
        vec2(width + 36.0, 22.0 + 20.0 * lines.len() as f32),
    );
    paint.fill(Shape::rect(pill, 21.0), ink::PANEL.fade(0.94));
    paint.fill(Shape::rect(pill, 21.0).outline(1.0), ink::AMBER.fade(0.6));
    for (index, line) in lines.into_iter().enumerate() {
        let at = vec2(pill.center().x, pill.y + 21.0 + 20.0 * index as f32);
        paint.text(line, at, Text::new(15.0, ink::AMBER));
    }
}

/// A match as it stands in this frame, and the words that go with it.
pub struct Scene<'a> {
    pub view: View<'a>,
    pub status: Status,
    pub hints: Hints,
    /// What sets this match apart from one that is played in earnest.
    pub sign: &'a str,
    pub offer: Offer,
    /// The label of the result's way out.
    pub leave: &'static str,
}

/// One match on the screen, from its countdown to its result.
#[derive(Default)]
pub struct LiveMatch {
    pub stage: Stage,
    /// One for each person at this screen, red first.
    pub controls: Vec<Controls>,
    pub menu_open: bool,
    /// The number that the countdown last showed, and when it ended.
    count: u64,
    started: Option<Duration>,
    /// The time since the match ended, and since anything was last fired.
    over_for: Option<Duration>,
    quiet_for: Duration,
    is_armed: bool,
}

impl LiveMatch {
    pub fn new(shares: &[Share]) -> Self {
        Self {
            controls: shares.iter().copied().map(Controls::new).collect(),
            ..Self::default()
        }
    }

    pub fn is_over(&self) -> bool {
        self.over_for.is_some()
    }

    pub fn shows_result(&self) -> bool {
        self.over_for >= Some(RESULT_DELAY)
    }

    /// `red` is the seat that is shown at the bottom.
    pub fn read_controls(&mut self, ui: &Ui, red: Seat, status: Status) {
        for (controls, seat) in self.controls.iter_mut().zip([red, red.other()]) {
            controls.read(
                ui.now,
                &ui.input,
                ui.free_pointers(),
                self.stage.on_screen[seat],
            );
            if self.menu_open || status != Status::Playing {
                controls.ignore();
            }
        }
    }

    /// Draws the match and whatever lies over it, but for the menu.
    pub fn frame(&mut self, ui: &mut Ui, scene: &Scene) -> Option<Choice> {
        let Scene {
            ref view,
            status,
            hints,
            sign,
            ..
        } = *scene;
        let (seconds, tick) = (ui.elapsed.as_secs_f32(), view.world.tick());
        let limit = view.world.rules().time_limit();
        let clock = limit.map_or(tick, |limit| {
            limit.saturating_sub(tick) + TICKS_PER_SECOND - 1
        });
        // A spectator has no seat, and nor have two who share the screen.
        let is_played = view.seat.is_some() || self.controls.len() == 2;
        let (red, players) = (
            view.seat.unwrap_or(Seat::Zero),
            usize::from(is_played) * self.controls.len(),
        );
        (self.stage.aims, self.stage.is_shared) = ([None; 2], players == 2);
        for (controls, seat) in self.controls[..players].iter().zip([red, red.other()]) {
            self.stage.aims[seat] = self.over_for.is_none().then(|| controls.aim(red));
        }
        self.stage.update(view, seconds, &mut ui.cues);
        let hud = Hud {
            screen: ui.paint.viewport.rect(),
            hints,
            sign,
            clock,
        };
        self.stage.draw_with(ui, view, hud, seconds);
        if let Status::Ended(verdict) = status {
            return self.result(ui, scene, &verdict);
        }

        let doing = match status {
            _ if !sign.is_empty() => sign,
            Status::Countdown(_) => "Get ready",
            _ => "Playing",
        };
        ui.say(format!(
            "{doing}: {} against {}.",
            view.names[0], view.names[1]
        ));
        self.countdown(ui, status);
        for (controls, side) in self.controls[..players].iter().zip([Side::Red, Side::Blue]) {
            for (origin, at) in controls.thumb_sticks() {
                let base = Shape::disc(origin, Controls::STICK_RADIUS);
                ui.paint.fill(base, ink::WHITE.fade(0.06));
                ui.paint.fill(base.outline(1.5), ink::WHITE.fade(0.3));
                ui.paint.fill(
                    Shape::disc(at, 17.0),
                    side.ink().mix(ink::WHITE, 0.5).fade(0.45),
                );
            }
        }
        if !self.menu_open {
            ui.page("match", 0);
            self.menu_open = ui.icon(Hud::BUTTON, Icon::Menu, "Open the menu") || ui.input.back();
        }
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
    pub fn menu(&mut self, cx: &mut Context, title: &str, body: &str) -> bool {
        if !self.menu_open || self.is_over() {
            return false;
        }
        let (ui, muted) = (&mut cx.ui, &mut cx.settings.muted);
        ui.page("match menu", 0);
        let mut column = Dialog::new(title, body, 2 + usize::from(cx.has_sound)).show(ui);
        self.menu_open = !(ui.button(column.button(), "Resume", Look::Primary) || ui.input.back());
        if cx.has_sound {
            let label = if *muted { "Sound: off" } else { "Sound: on" };
            *muted ^= ui.button(column.button(), label, Look::Plain);
        }
        let leaves = ui.button(column.button(), "Leave", Look::Plain);
        if !self.menu_open {
            ui.leave_page();
        }
        leaves
    }

    fn result(&mut self, ui: &mut Ui, scene: &Scene, verdict: &Verdict) -> Option<Choice> {
        let view = &scene.view;
        *self.over_for.get_or_insert_with(|| {
            let lost = view
                .seat
                .is_some_and(|seat| verdict.winner() != Some(seat.index()));
            ui.cues.add(if lost { Sound::Lose } else { Sound::Win });
            Duration::ZERO
        }) += ui.elapsed;
        self.quiet_for = if ui.input.fired() {
            Duration::ZERO
        } else {
            self.quiet_for + ui.elapsed
        };
        self.is_armed |= self.shows_result() && self.quiet_for >= CEASE_FIRE;
        let choice = self.shows_result().then(|| {
            let buttons = result::Buttons {
                offer: scene.offer,
                leave: scene.leave,
                is_armed: self.is_armed,
            };
            result::panel(ui, view, verdict, buttons)
        });
        let (title, _, why) = result::describe(verdict, view);
        let (ticks, [zero, one], checksum) =
            (verdict.ticks, view.health, verdict.checksum.unwrap_or(0));
        let figures = format!("(tick {ticks}, health {zero}:{one}, checksum {checksum:016x})");
        ui.say(format!("{title}. {why} {figures} {}", scene.offer.note).trim_end());
        choice.flatten()
    }
}
