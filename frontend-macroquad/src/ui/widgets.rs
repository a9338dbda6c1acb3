//! Buttons, fields and dialogs.

use macroquad::math::{Rect, Vec2, vec2};

use super::{Hints, Ui};
use crate::paint::{Shape, Text, centred, ink, ink::Ink, inset};
use crate::platform;

const CORNER: f32 = 11.0;
const GAP: f32 = 8.0;

/// Hands out rows from the top of an area.
pub struct Column(pub Rect);

impl Column {
    /// What a button's row takes, with its gap.
    pub const BUTTON: f32 = 44.0 + GAP;

    pub fn row(&mut self, height: f32) -> Rect {
        let row = Rect {
            h: height,
            ..self.0
        };
        self.0.y += height;
        row
    }

    pub fn button(&mut self) -> Rect {
        Rect {
            h: Self::BUTTON - GAP,
            ..self.row(Self::BUTTON)
        }
    }
}

/// Equal parts, side by side.
pub fn split<const N: usize>(row: Rect) -> [Rect; N] {
    let pitch = (row.w + GAP) / N as f32;
    std::array::from_fn(|index| Rect {
        x: row.x + pitch * index as f32,
        w: pitch - GAP,
        ..row
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Primary,
    Plain,
    /// It can hold the focus, but does nothing.
    Disabled,
}

#[derive(Clone, Copy)]
pub enum Icon {
    Menu,
    Close,
    Sound { muted: bool },
    Save,
    Play,
    Pause,
    Step { forwards: bool },
    Label(&'static str),
}

/// A text field in this frame, for the platform to edit.
pub struct Field<'a> {
    #[cfg_attr(not(target_arch = "wasm32"), allow(dead_code))]
    pub label: &'a str,
    pub text: &'a mut String,
    pub max_chars: usize,
    pub rect: Rect,
    #[cfg_attr(target_arch = "wasm32", allow(dead_code))]
    pub focused: bool,
    pub entered: bool,
}

impl Field<'_> {
    pub const TEXT_SIZE: f32 = 16.0;
}

impl Ui {
    pub fn button(&mut self, rect: Rect, label: &str, look: Look) -> bool {
        let (focused, entered) = self.focusable(rect);
        let (ground, text) = match look {
            Look::Primary => (ink::RED.mix(ink::GROUND, 0.1), ink::WHITE),
            Look::Plain => (ink::RAISED, ink::WHITE),
            Look::Disabled => (ink::RAISED.fade(0.5), ink::MUTED),
        };
        if look == Look::Primary {
            self.paint
                .fill(Shape::rect(rect, CORNER).glow(20.0), ink::RED.light(0.2));
        }
        self.paint.fill(
            Shape::rect(rect, CORNER),
            ground.mix(ink::WHITE, self.highlight(rect)),
        );
        if focused && self.shows_focus() {
            self.paint.fill(
                Shape::rect(inset(rect, -2.5), CORNER + 2.5).outline(1.5),
                ink::WHITE,
            );
        }
        self.paint.text(
            label,
            rect.center(),
            Text::new(15.0, text).within(rect.w - 16.0),
        );
        look != Look::Disabled && (entered || self.clicked(rect))
    }

    /// A round button for pointers alone: its action has a key of its own.
    pub fn icon(&mut self, centre: Vec2, icon: Icon) -> bool {
        let rect = centred(centre, Vec2::splat(44.0));
        self.paint.fill(
            Shape::disc(centre, 17.0),
            ink::RAISED.mix(ink::WHITE, self.highlight(rect)),
        );
        let (paint, ink) = (&mut self.paint, ink::WHITE);
        let at = |x: f32, y: f32| centre + vec2(x, y);
        match icon {
            Icon::Menu => [-5.0, 0.0, 5.0]
                .into_iter()
                .for_each(|y| paint.path(&[at(-6.0, y), at(6.0, y)], 2.0, ink)),
            Icon::Close => [-5.0, 5.0]
                .into_iter()
                .for_each(|y| paint.path(&[at(-5.0, y), at(5.0, -y)], 2.0, ink)),
            Icon::Pause => [-3.5, 3.5]
                .into_iter()
                .for_each(|x| paint.path(&[at(x, -5.0), at(x, 5.0)], 3.5, ink)),
            Icon::Save => {
                paint.path(
                    &[
                        at(-4.0, -1.0),
                        at(0.0, 3.0),
                        at(0.0, -7.0),
                        at(0.0, 3.0),
                        at(4.0, -1.0),
                    ],
                    2.0,
                    ink,
                );
                paint.path(&[at(-6.0, 7.0), at(6.0, 7.0)], 2.0, ink);
            }
            Icon::Play => paint.polygon(
                centre,
                &[at(-4.0, -6.0), at(6.5, 0.0), at(-4.0, 6.0)],
                2.0,
                ink,
                ink,
            ),
            Icon::Step { forwards } => {
                let x = if forwards { 5.0 } else { -5.0 };
                paint.polygon(
                    at(-x / 2.0, 0.0),
                    &[at(-x, -4.5), at(x / 3.0, 0.0), at(-x, 4.5)],
                    2.0,
                    ink,
                    ink,
                );
                paint.path(&[at(x, -5.0), at(x, 5.0)], 2.0, ink);
            }
            Icon::Sound { muted } => {
                let cone = [
                    at(-8.0, -2.0),
                    at(-5.0, -2.0),
                    at(-1.0, -6.0),
                    at(-1.0, 6.0),
                    at(-5.0, 2.0),
                    at(-8.0, 2.0),
                ];
                paint.polygon(at(-3.0, 0.0), &cone, 1.5, ink, ink);
                if muted {
                    [-2.5, 2.5]
                        .into_iter()
                        .for_each(|y| paint.path(&[at(3.5, y), at(8.5, -y)], 1.6, ink::RED));
                } else {
                    for radius in [5.0, 9.0] {
                        let wave = [-0.7, -0.25, 0.25, 0.7]
                            .map(|angle| at(-1.0, 0.0) + Vec2::from_angle(angle) * radius);
                        paint.path(&wave, 1.6, ink);
                    }
                }
            }
            Icon::Label(label) => _ = paint.text(label, centre, Text::new(12.0, ink).within(28.0)),
        }
        self.clicked(rect)
    }

    /// True when the player confirms the text.
    pub fn field(&mut self, rect: Rect, label: &str, text: &mut String, max_chars: usize) -> bool {
        const LABEL_WIDTH: f32 = 68.0;
        let (focused, entered) = self.focusable(rect);
        self.typing |= focused;
        let edge = if focused && self.shows_focus() {
            ink::WHITE
        } else {
            ink::EDGE
        };
        self.paint.fill(Shape::rect(rect, CORNER), ink::GROUND);
        self.paint
            .fill(Shape::rect(inset(rect, 0.75), CORNER).outline(1.5), edge);
        self.paint.text(
            label,
            vec2(rect.x + 14.0, rect.center().y),
            Text::new(12.5, ink::MUTED).left(),
        );
        let rect = Rect {
            x: rect.x + LABEL_WIDTH,
            w: rect.w - LABEL_WIDTH - 14.0,
            ..rect
        };
        platform::edit(
            self,
            Field {
                label,
                text,
                max_chars,
                rect,
                focused,
                entered,
            },
        )
    }

    /// Dims the screen and opens a panel with a title and a paragraph. Gives the space under them.
    pub fn dialog(&mut self, title: &str, accent: Ink, body: &str, space: f32) -> Column {
        const WIDTH: f32 = 292.0;
        let screen = self.paint.viewport.rect();
        let lines = self.paint.wrap(body, 14.0, WIDTH);
        let height = 50.0 + 20.0 * lines.len() as f32 + 12.0 + space - GAP;
        let mut column = Column(centred(
            screen.center() - vec2(0.0, 10.0),
            vec2(WIDTH, height),
        ));

        let panel = Shape::rect(inset(column.0, -20.0), 20.0);
        self.paint
            .fill(Shape::rect(screen, 0.0), ink::GROUND.fade(0.72));
        self.paint
            .fill(panel.glow(60.0), accent.mix(ink::BLUE, 0.2).light(0.09));
        self.paint.fill(panel, ink::PANEL);
        self.paint
            .fill(panel.outline(1.0), ink::EDGE.mix(accent, 0.2));
        self.paint.text(
            title,
            column.row(50.0).center() - vec2(0.0, 4.0),
            Text::new(28.0, accent).within(WIDTH),
        );
        for line in lines {
            self.paint.text(
                line,
                column.row(20.0).center(),
                Text::new(14.0, ink::MUTED).within(WIDTH),
            );
        }
        column.row(12.0);
        self.hint_row(
            Hints::MENU,
            vec2(screen.center().x, column.0.y + space + 32.0),
            screen.w,
        );
        column
    }

    fn highlight(&self, rect: Rect) -> f32 {
        let hovered = self.input.mouse.is_some_and(|at| rect.contains(at));
        if self.dragged(rect).is_some() {
            0.2
        } else {
            0.08 * f32::from(hovered)
        }
    }
}
