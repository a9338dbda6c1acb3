//! The text of a field, typed at its end.

use macroquad::math::{Rect, vec2};
use macroquad::miniquad::window;

use crate::paint::{Shape, Text, ink};
use crate::ui::{Field, Ui};

/// Edits and draws the text. True if the player pressed Enter.
pub fn edit(ui: &mut Ui, field: Field) -> bool {
    if field.focused {
        let pasted = ui
            .input
            .paste
            .then(window::clipboard_get)
            .flatten()
            .unwrap_or_default();
        for character in ui
            .input
            .typed
            .chars()
            .chain(pasted.trim().chars().filter(|c| !c.is_control()))
        {
            if std::mem::take(&mut ui.all_selected) {
                field.text.clear();
            }
            if character == '\u{8}' {
                field.text.pop();
            } else if field.text.chars().count() < field.max_chars {
                field.text.push(character);
            }
        }
    }

    // A long text shows its end.
    let (rect, mut room) = (field.rect, field.rect.w);
    let too_wide = field.text.char_indices().rev().find(|(_, character)| {
        room -= ui
            .paint
            .measure(character.encode_utf8(&mut [0; 4]), Field::TEXT_SIZE);
        room < 0.0
    });
    let shown =
        &field.text[too_wide.map_or(0, |(index, character)| index + character.len_utf8())..];
    let start = vec2(rect.x, rect.center().y);
    let width = ui
        .paint
        .text(shown, start, Text::new(Field::TEXT_SIZE, ink::WHITE).left());
    if field.focused && ui.all_selected && !shown.is_empty() {
        ui.paint.fill(
            Shape::rect(
                Rect::new(start.x - 2.0, start.y - 11.0, width + 4.0, 22.0),
                3.0,
            ),
            ink::BLUE.light(0.3),
        );
    } else if field.focused && ui.now.subsec_millis() < 600 {
        ui.paint.fill(
            Shape::rect(
                Rect::new(start.x + width + 1.0, start.y - 10.0, 2.0, 20.0),
                1.0,
            ),
            ink::RED,
        );
    }
    field.entered
}
