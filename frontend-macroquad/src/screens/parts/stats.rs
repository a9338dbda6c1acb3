//! The overlay of live figures, which a key turns on and off.

use std::time::Duration;

use carom_net::Stats;
use macroquad::math::{Rect, vec2};

use crate::context::Context;
use crate::paint::{Shape, Text, ink};

#[derive(Default)]
pub struct StatsOverlay {
    shown: bool,
    /// The figures as they stood when they were turned on.
    said: String,
}

impl StatsOverlay {
    pub fn draw(&mut self, cx: &mut Context, stats: Option<(Stats, &str)>) {
        let ui = &mut cx.ui;
        let is_toggled = ui.shortcut('n');
        self.shown ^= is_toggled;
        if !self.shown {
            return;
        }
        let milliseconds = |time: Duration| time.as_secs_f32() * 1000.0;
        let ticks = |count: u64| format!("{count} tick{}", if count == 1 { "" } else { "s" });
        let rate = 1000.0 / milliseconds(cx.frame_time);
        let mut rows = vec![
            ("frames a second", format!("{rate:.0}")),
            ("frame work", format!("{:.2} ms", milliseconds(cx.work))),
        ];
        if let Some((stats, transport)) = stats {
            rows.extend([
                ("connection", transport.to_owned()),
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
        if is_toggled {
            let said: Vec<_> = rows
                .iter()
                .map(|(name, value)| format!("{name}: {value}"))
                .collect();
            self.said = said.join(", ");
        }
        ui.outline.notice.clone_from(&self.said);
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
