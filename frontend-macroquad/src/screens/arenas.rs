//! The choice of an arena.

use macroquad::math::{Rect, vec2};

use super::parts::menus::{arena_title, back_button};
use super::{Go, Screen};
use crate::context::Context;
use crate::paint::{Shape, Text, centred, ink, inset};
use crate::stage;
use crate::ui::Dialog;

const GAP: f32 = 8.0;

#[derive(Default)]
pub struct Arenas {
    /// By arena.
    walls: Vec<stage::Walls>,
}

impl Screen for Arenas {
    fn frame(&mut self, cx: &mut Context) -> Option<Go> {
        let count = cx.arenas.len();
        cx.ui.page(
            "arenas",
            (0..count)
                .position(|index| cx.is_chosen(index))
                .unwrap_or(0),
        );
        cx.backdrop.draw(&mut cx.ui);
        let (columns, width) = if cx.ui.paint.viewport.is_wide() {
            (count, 740.0)
        } else {
            (3, 300.0)
        };
        let rows = count.div_ceil(columns);
        let pitch = vec2(
            (width + GAP) / columns as f32,
            (420.0 / rows as f32).min(184.0),
        );
        let mut dialog = Dialog::new("Arenas", "For practice, two players and private rooms.", 1);
        (dialog.width, dialog.space) = (width, dialog.space + pitch.y * rows as f32);
        let mut column = dialog.show(&mut cx.ui);
        let grid = column.row(pitch.y * rows as f32);

        self.walls.resize_with(count, Default::default);
        let mut chosen = None;
        for (index, arena) in cx.arenas.iter().enumerate() {
            let corner =
                grid.point() + pitch * vec2((index % columns) as f32, (index / columns) as f32);
            let (tile, title) = (
                Rect::new(corner.x, corner.y, pitch.x - GAP, pitch.y - GAP),
                arena_title(arena),
            );
            if cx.ui.tile(tile, &title) {
                chosen = Some(index);
            }
            let (is_chosen, paint) = (cx.is_chosen(index), &mut cx.ui.paint);
            stage::picture(
                paint,
                &arena.rules,
                inset(
                    Rect {
                        h: tile.h - 20.0,
                        ..tile
                    },
                    10.0,
                ),
                &mut self.walls[index],
            );
            let label = Text::new(13.0, ink::WHITE).within(tile.w - 10.0);
            paint.text(&title, vec2(tile.center().x, tile.bottom() - 15.0), label);
            if is_chosen {
                paint.fill(Shape::rect(inset(tile, 1.0), 10.0).outline(2.0), ink::RED);
            }
        }
        chosen.into_iter().for_each(|index| cx.choose_arena(index));
        let row = column.button();
        let leaves = back_button(
            &mut cx.ui,
            centred(row.center(), vec2(300.0, row.h)),
            "Back",
        );
        (leaves || chosen.is_some()).then_some(Go::Back)
    }
}
