//! The frame loop, and what every screen shares.

use std::time::Duration;

use carom_net::{Netcode, PublicKey};
use carom_sim::Rules;
use macroquad::input::{self, KeyCode, utils};
use macroquad::math::Vec2;
use macroquad::{miniquad::window, window::next_frame};

use crate::input::Inputs;
use crate::paint::{Painter, Viewport};
use crate::platform::{self, Gamepads, Speaker};
use crate::screens::{self, Backdrop, Route};
use crate::settings::Settings;
use crate::sound;
use crate::ui::Ui;

/// What the command line or the page's address asks for.
pub struct Launch {
    pub route: Route,
    pub name: Option<String>,
    pub server: Option<String>,
    pub options: Options,
    pub window: [u16; 2],
}

/// Choices that have no place on a screen.
pub struct Options {
    /// For offline play, and for the JSON dialect, which cannot carry rules.
    pub rules: Rules,
    pub netcode: Netcode,
    pub json: bool,
    pub server_key: Option<PublicKey>,
    pub max_fps: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            rules: Rules::classic(),
            netcode: Netcode::default(),
            json: false,
            server_key: None,
            max_fps: 250,
        }
    }
}

pub struct App {
    pub ui: Ui,
    pub settings: Settings,
    pub options: Options,
    pub backdrop: Backdrop,
    pub speaker: Option<Speaker>,
    /// The time that a frame's own work takes, averaged.
    pub work: Duration,
    /// What the settings file holds. None if it could not be read, and so must not be replaced.
    stored: Option<Settings>,
}

impl App {
    fn new(options: Options) -> Self {
        let painter = Painter::new().expect("the shaders are plain GLSL ES 1.0");
        let mut ui = Ui::new(painter, Inputs::new(viewport(), platform::likely_device()));
        let stored = platform::load_settings()
            .inspect_err(|error| ui.toast(format!("{error:#}")))
            .ok();
        let mut settings = stored.clone().unwrap_or_default();
        settings.fill_in_name(platform::random());
        Self {
            ui,
            settings,
            options,
            backdrop: Backdrop::new(),
            speaker: sound::speaker(),
            work: Duration::ZERO,
            stored,
        }
    }

    fn store_settings(&mut self) {
        if let Some(stored) = self
            .stored
            .as_mut()
            .filter(|stored| **stored != self.settings)
        {
            stored.clone_from(&self.settings);
            if let Err(error) = platform::store_settings(stored) {
                self.ui.toast(format!("{error:#}"));
                self.stored = None;
            }
        }
    }
}

fn viewport() -> Viewport {
    Viewport::new(Vec2::from(window::screen_size()), window::dpi_scale())
}

pub async fn run(launch: Launch) {
    input::simulate_mouse_with_touch(false);
    input::prevent_quit();
    let subscriber = utils::register_input_subscriber();
    let mut gamepads = Gamepads::new();
    let mut app = App::new(launch.options);
    app.settings.name = launch.name.unwrap_or(app.settings.name);
    app.settings.server = launch.server.unwrap_or(app.settings.server);
    let mut screen = screens::open(launch.route, &mut app);

    while !input::is_quit_requested() {
        let start = platform::now();
        app.ui.input.begin(viewport(), gamepads.poll());
        utils::repeat_all_miniquad_input(&mut app.ui.input, subscriber);
        app.settings.muted ^= app.ui.shortcut(KeyCode::M);

        app.ui.begin(start);
        let route = screen.frame(&mut app);
        let cues = app.ui.end();
        if let Some(speaker) = app.speaker.as_ref().filter(|_| !app.settings.muted) {
            cues.play(speaker);
        }
        app.work = (app.work * 31 + (platform::now() - start)) / 32;

        if let Some(route) = route {
            screen.close(app.ui.now);
            // Its socket must be gone before the next screen opens one.
            drop(screen);
            screen = screens::open(route, &mut app);
        }
        app.store_settings();
        platform::end_frame(start + Duration::from_secs(1) / app.options.max_fps);
        next_frame().await;
    }
    screen.close(platform::now());
}
