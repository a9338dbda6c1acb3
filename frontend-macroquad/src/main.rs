//! The Carom game, for the desktop and the browser.
//!
//! It holds screens, controls and drawing. The rules are `carom-sim`'s and the netcode is
//! `carom-net`'s.

mod address;
mod app;
mod game;
mod input;
mod paint;
mod platform;
mod screens;
mod settings;
mod sound;
mod stage;
mod ui;

use macroquad::{Window, conf::Conf, miniquad};

use crate::paint::ink;

fn main() {
    let launch = platform::launch();
    let window = miniquad::conf::Conf {
        window_title: "Carom".into(),
        window_width: launch.window[0].into(),
        window_height: launch.window[1].into(),
        high_dpi: true,
        icon: Some(miniquad::conf::Icon {
            small: icon(),
            medium: icon(),
            big: icon(),
        }),
        platform: miniquad::conf::Platform {
            linux_wm_class: "carom",
            ..Default::default()
        },
        ..Default::default()
    };
    let conf = Conf {
        draw_call_vertex_capacity: paint::BATCH,
        draw_call_index_capacity: paint::BATCH * 3 / 2,
        ..window.into()
    };
    platform::with_display(|| Window::from_config(conf, app::run(launch)));
}

/// A ring, blue above and red below, as a square of RGBA pixels.
fn icon<const BYTES: usize>() -> [u8; BYTES] {
    let side = (BYTES / 4).isqrt();
    std::array::from_fn(|byte| {
        let [x, y] =
            [byte / 4 % side, byte / 4 / side].map(|at| (at as f32 + 0.5) / side as f32 - 0.5);
        let ink = if y < 0.0 { ink::BLUE } else { ink::RED };
        ink.fade((0.12 - (x.hypot(y) - 0.35).abs()) * side as f32)
            .bytes()[byte % 4]
    })
}
