//! The replay viewer.

use carom_net::{Playback, View};
use carom_sim::{Seat, TICKS_PER_SECOND};
use macroquad::input::KeyCode;
use macroquad::math::{Rect, vec2};

use super::parts::{live, menus::offered_replay, result};
use super::{Go, Screen};
use crate::context::{Context, replays};
use crate::game::Timestep;
use crate::model::SeatedReplay;
use crate::paint::{Shape, Text, centred, ink, inset};
use crate::platform::Store;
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
    timestep: Timestep,
    speed: usize,
    paused: bool,
    is_scrubbing: bool,
}

impl Viewer {
    pub fn new(SeatedReplay { replay, seat }: SeatedReplay) -> Self {
        Self {
            seat,
            playback: Playback::new(replay),
            stage: Stage::default(),
            timestep: Timestep::default(),
            speed: NORMAL_SPEED,
            paused: false,
            is_scrubbing: false,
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
        if ui.input.presses(KeyCode::Space) > 0 || ui.input.pad_pressed(|pad| pad.fire) {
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
    fn transport(&mut self, ui: &mut Ui, store: &Store, bar: Rect) {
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
        for (index, step, label) in [(0.0, -1, "Step back"), (2.0, 1, "Step on")] {
            if ui.icon(place(index), Icon::Step { forwards: step > 0 }, label) {
                self.paused = true;
                self.seek(self.tick().saturating_add_signed(step));
            }
        }
        let (icon, label) = if self.paused || self.at_end() {
            (Icon::Play, "Play")
        } else {
            (Icon::Pause, "Pause")
        };
        if ui.icon(place(1.0), icon, label) {
            self.toggle_pause();
        }
        if ui.icon(place(3.0), Icon::Label(SPEEDS[self.speed].1), "Speed") {
            self.speed = (self.speed + 1) % SPEEDS.len();
        }
        if ui.icon(place(4.0), Icon::Save, "Save replay") || ui.shortcut('s') {
            replays::save(store, ui, self.playback.replay());
        }

        let ticks = self.playback.ticks();
        let held = ui.slider(centred(line.center(), line.size() + vec2(24.0, 0.0)));
        self.is_scrubbing = held.is_some();
        if let Some(at) = held {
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
    fn frame(&mut self, Context { ui, store, .. }: &mut Context) -> Option<Go> {
        ui.page("viewer", 0);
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

        let is_held = self.paused || self.is_scrubbing;
        let elapsed = ui
            .elapsed
            .mul_f32(if is_held { 0.0 } else { SPEEDS[self.speed].0 });
        for _ in 0..self.timestep.ticks(elapsed) {
            self.playback.step(|event| self.stage.notice(event));
        }
        let phase = if is_held || self.at_end() {
            1.0
        } else {
            self.timestep.phase()
        };
        let (world, replay) = (self.playback.world(), self.playback.replay());
        let view = View {
            world,
            seat: self.seat,
            names: replay.names.first_chunk()?,
            health: world.health(),
            phase,
        };
        self.stage
            .update(&view, elapsed.as_secs_f32(), &mut ui.cues);
        let hud = Hud {
            screen: Rect { h: bar.y, ..screen },
            hints: HINTS,
            sign: "",
            clock: world.tick(),
        };
        self.stage.draw_with(ui, &view, hud, elapsed.as_secs_f32());
        let red = self.seat.unwrap_or(Seat::Zero);
        let mut status = format!(
            "Replay: {} in red against {} in blue.",
            view.names[red],
            view.names[red.other()]
        );
        if self.at_end() {
            let (title, _, why) = result::describe(&replay.verdict, &view);
            let ending = format!("{title}. {why}");
            live::banner(ui, &ending);
            status = format!("{status} {ending}");
        }
        ui.say(status);
        self.transport(ui, store, bar);
        (ui.icon(Hud::BUTTON, Icon::Close, "Close") || ui.input.back())
            .then_some(Go::Back)
            .or_else(|| offered_replay(ui).map(Go::Instead))
    }
}
