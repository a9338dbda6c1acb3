//! The overlay of live figures, which a key turns on and off.

use std::time::Duration;

use carom_net::Stats;
use macroquad::input::KeyCode;
use macroquad::math::{Rect, vec2};

use crate::app::App;
use crate::paint::{Shape, Text, ink};

#[derive(Default)]
pub struct Figures {
    shown: bool,
}

impl Figures {
    pub fn draw(&mut self, app: &mut App, stats: Option<Stats>) {
        let ui = &mut app.ui;
        self.shown ^= ui.shortcut(KeyCode::N);
        if !self.shown {
            return;
        }
        let milliseconds = |time: Duration| time.as_secs_f32() * 1000.0;
        let ticks = |count: u64| format!("{count} tick{}", if count == 1 { "" } else { "s" });
        let mut rows = vec![("frame work", format!("{:.2} ms", milliseconds(app.work)))];
        if let Some(stats) = stats {
            rows.extend([
                (
                    "round trip",
                    format!("{:.0} ms", milliseconds(stats.round_trip)),
                ),
                ("loss", format!("{:.1}%", stats.loss * 100.0)),
                ("input delay", ticks(stats.delay.into())),
                ("last rollback", ticks(stats.rollback_depth.into())),
                ("rollbacks", stats.rollbacks.to_string()),
                ("stalled", ticks(stats.stalled_ticks)),
                (
                    "sent",
                    format!("{:.1} kB", stats.bytes_sent as f32 / 1000.0),
                ),
            ]);
        }
        let panel = Rect::new(12.0, 72.0, 160.0, 17.0 * rows.len() as f32 + 14.0);
        ui.paint
            .fill(Shape::rect(panel, 10.0), ink::PANEL.fade(0.88));
        for (index, (name, value)) in rows.iter().enumerate() {
            let y = panel.y + 15.0 + 17.0 * index as f32;
            ui.paint.text(
                name,
                vec2(panel.x + 10.0, y),
                Text::new(11.5, ink::MUTED).left(),
            );
            ui.paint.text(
                value,
                vec2(panel.right() - 10.0, y),
                Text::new(11.5, ink::WHITE).right(),
            );
        }
    }
}
