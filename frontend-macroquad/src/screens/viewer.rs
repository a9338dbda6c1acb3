//! The replay viewer.

use carom_net::{Name, Playback, Replay, View};
use carom_sim::{Seat, TICKS_PER_SECOND};
use macroquad::input::KeyCode;
use macroquad::math::{Rect, vec2};

use super::{Route, Screen, bout, replays, result};
use crate::app::App;
use crate::game::Metronome;
use crate::paint::{Shape, Text, centred, ink, inset};
use crate::stage::{Hud, Stage, clock};
use crate::ui::{Hints, Icon, Ui};

const SPEEDS: [(f32, &str); 6] = [
    (0.25, "¼×"),
    (0.5, "½×"),
    (1.0, "1×"),
    (2.0, "2×"),
    (4.0, "4×"),
    (8.0, "8×"),
];
const NORMAL_SPEED: usize = 2;
const SKIP: i32 = 5 * TICKS_PER_SECOND as i32;

const HINTS: Hints = Hints {
    keyboard: &[
        ("Space", "pause"),
        ("← →", "skip, or step"),
        ("↑ ↓", "speed"),
        ("S", "save"),
        ("Esc", "close"),
    ],
    touch: &[("Drag the bar", "scrub")],
    gamepad: &[
        ("A", "pause"),
        ("← →", "skip, or step"),
        ("↑ ↓", "speed"),
        ("B", "close"),
    ],
};

pub struct Viewer {
    playback: Playback,
    /// Whoever played in the match sees it from their own end.
    seat: Option<Seat>,
    stage: Stage,
    metronome: Metronome,
    speed: usize,
    paused: bool,
}

impl Viewer {
    pub fn new(replay: Replay, own_name: &Name) -> Self {
        Self {
            seat: Seat::BOTH
                .into_iter()
                .find(|&seat| replay.names[seat] == *own_name),
            playback: Playback::new(replay),
            stage: Stage::default(),
            metronome: Metronome::default(),
            speed: NORMAL_SPEED,
            paused: false,
        }
    }

    fn tick(&self) -> u32 {
        self.playback.world().tick()
    }

    fn at_end(&self) -> bool {
        self.tick() == self.playback.ticks()
    }

    fn seek(&mut self, tick: u32) {
        const RUN_UP: u32 = 30;
        if tick != self.tick() {
            self.playback.seek(tick.saturating_sub(RUN_UP));
            // The ticks just before show where each trail bends.
            self.stage = Stage::default();
            while self.tick() < tick && self.playback.step(|event| self.stage.trace(event)) {}
        }
    }

    fn toggle_pause(&mut self) {
        if self.at_end() {
            self.seek(0);
            self.paused = false;
        } else {
            self.paused ^= true;
        }
    }

    fn keys(&mut self, ui: &mut Ui) {
        if ui.input.pressed(KeyCode::Space) || ui.input.pad_pressed(|pad| pad.fire) {
            self.toggle_pause();
        }
        if let Some(direction) = ui.input.direction() {
            let stride = if self.paused { 1 } else { SKIP };
            self.seek(
                self.tick()
                    .saturating_add_signed(direction.x as i32 * stride),
            );
            self.speed = self
                .speed
                .saturating_add_signed(-direction.y as isize)
                .min(SPEEDS.len() - 1);
        }
    }

    /// The buttons and the time line: in one row if there is room, else in two.
    fn transport(&mut self, ui: &mut Ui, bar: Rect) {
        ui.paint
            .fill(Shape::rect(inset(bar, -1.0), 0.0), ink::PANEL);
        let (buttons, line) = if ui.paint.viewport.is_wide() {
            (
                vec2(bar.x + 30.0, bar.center().y),
                Rect {
                    x: bar.x + 290.0,
                    w: bar.w - 350.0,
                    ..bar
                },
            )
        } else {
            (
                vec2(bar.center().x - 88.0, bar.bottom() - 28.0),
                Rect::new(bar.x + 56.0, bar.y, bar.w - 112.0, 36.0),
            )
        };
        let place = |index: f32| buttons + vec2(44.0 * index, 0.0);
        for (index, step) in [(0.0, -1), (2.0, 1)] {
            if ui.icon(place(index), Icon::Step { forwards: step > 0 }) {
                self.paused = true;
                self.seek(self.tick().saturating_add_signed(step));
            }
        }
        if ui.icon(
            place(1.0),
            if self.paused || self.at_end() {
                Icon::Play
            } else {
                Icon::Pause
            },
        ) {
            self.toggle_pause();
        }
        if ui.icon(place(3.0), Icon::Label(SPEEDS[self.speed].1)) {
            self.speed = (self.speed + 1) % SPEEDS.len();
        }
        if ui.icon(place(4.0), Icon::Save) || ui.input.pressed(KeyCode::S) {
            replays::save(ui, self.playback.replay());
        }

        let ticks = self.playback.ticks();
        if let Some(at) = ui.dragged(centred(line.center(), line.size() + vec2(24.0, 0.0))) {
            self.seek((((at.x - line.x) / line.w).clamp(0.0, 1.0) * ticks as f32).round() as u32);
        }
        let (start, end) = (
            vec2(line.x, line.center().y),
            vec2(line.right(), line.center().y),
        );
        let knob = start.lerp(end, self.tick() as f32 / ticks.max(1) as f32);
        ui.paint.path(&[start, end], 4.0, ink::EDGE);
        ui.paint.path(&[start, knob], 4.0, ink::RED);
        ui.paint.fill(Shape::disc(knob, 7.0), ink::WHITE);
        ui.paint.text(
            &clock(self.tick()),
            start - vec2(14.0, 0.0),
            Text::new(12.0, ink::WHITE).right(),
        );
        ui.paint.text(
            &clock(ticks),
            end + vec2(14.0, 0.0),
            Text::new(12.0, ink::MUTED).left(),
        );
    }
}

impl Screen for Viewer {
    fn frame(&mut self, App { ui, .. }: &mut App) -> Option<Route> {
        ui.page("viewer");
        self.keys(ui);
        let screen = ui.paint.viewport.rect();
        let height = if ui.paint.viewport.is_wide() {
            52.0
        } else {
            86.0
        };
        let bar = Rect {
            y: screen.h - height,
            h: height,
            ..screen
        };

        let is_held = self.paused || ui.dragged(bar).is_some();
        let elapsed = ui
            .elapsed
            .mul_f32(if is_held { 0.0 } else { SPEEDS[self.speed].0 });
        for _ in 0..self.metronome.ticks(elapsed) {
            self.playback.step(|event| self.stage.notice(event));
        }
        let phase = if is_held || self.at_end() {
            1.0
        } else {
            self.metronome.phase()
        };
        let (world, replay) = (self.playback.world(), self.playback.replay());
        let view = View {
            world,
            seat: self.seat,
            names: &replay.names,
            health: world.health(),
            phase,
        };
        self.stage
            .update(&view, elapsed.as_secs_f32(), &mut ui.cues);
        let hud = Hud {
            screen: Rect { h: bar.y, ..screen },
            hints: HINTS,
            clock: world.tick(),
        };
        self.stage.draw_with(ui, &view, hud, elapsed.as_secs_f32());
        if self.at_end() {
            let (title, _, why) = result::describe(&replay.verdict, &view);
            bout::banner(ui, &format!("{title}. {why}"));
        }
        self.transport(ui, bar);
        (ui.icon(Hud::BUTTON, Icon::Close) || ui.input.back())
            .then_some(Route::Title)
            .or_else(replays::offered)
    }
}
