//! Each screen's controls, shown for the device in use.

use macroquad::math::{Rect, Vec2, vec2};

use super::Ui;
use crate::input::Device;
use crate::paint::{Shape, Text, centred, ink};

const SIZE: f32 = 11.5;
const GAP: f32 = 14.0;

/// Pairs of a control and what it does.
type List = &'static [(&'static str, &'static str)];

#[derive(Clone, Copy)]
pub struct Hints {
    pub keyboard: List,
    pub touch: List,
    pub gamepad: List,
}

impl Hints {
    pub const MENU: Self = Self {
        keyboard: &[("↑ ↓", "choose"), ("Enter", "select"), ("Esc", "back")],
        touch: &[],
        gamepad: &[("Stick", "choose"), ("A", "select"), ("B", "back")],
    };

    fn list(self, device: Device) -> List {
        match device {
            Device::Keyboard => self.keyboard,
            Device::Touch => self.touch,
            Device::Gamepad => self.gamepad,
        }
    }
}

impl Ui {
    /// As many as fit in one centred line.
    pub fn hint_row(&mut self, hints: Hints, centre: Vec2, room: f32) {
        let (mut width, mut count) = (-GAP, 0);
        let list = hints.list(self.input.device);
        for (control, action) in list {
            let wider = width
                + GAP
                + self.paint.measure(control, SIZE)
                + self.paint.measure(action, SIZE)
                + 18.0;
            if wider > room {
                break;
            }
            (width, count) = (wider, count + 1);
        }
        if count > 0 {
            let shade = Shape::rect(centred(centre, vec2(width, 22.0)), 6.0);
            self.paint.fill(shade.glow(14.0), ink::GROUND.fade(0.9));
        }
        let mut at = centre - vec2(width / 2.0, 0.0);
        for &hint in &list[..count] {
            at.x += self.hint(hint, at) + GAP;
        }
    }

    /// One under another, ending at this bottom left corner.
    pub fn hint_column(&mut self, hints: Hints, corner: Vec2) {
        for (row, &hint) in hints.list(self.input.device).iter().rev().enumerate() {
            self.hint(hint, corner - vec2(0.0, 10.0 + 26.0 * row as f32));
        }
    }

    fn hint(&mut self, (control, action): (&str, &str), at: Vec2) -> f32 {
        let cap = Rect::new(
            at.x,
            at.y - 10.0,
            self.paint.measure(control, SIZE) + 12.0,
            20.0,
        );
        self.paint.fill(Shape::rect(cap, 5.0), ink::RAISED);
        self.paint
            .text(control, cap.center(), Text::new(SIZE, ink::WHITE.fade(0.9)));
        cap.w
            + 6.0
            + self.paint.text(
                action,
                vec2(cap.right() + 6.0, at.y),
                Text::new(SIZE, ink::MUTED).left(),
            )
    }
}
