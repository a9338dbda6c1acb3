//! The browser, through the functions of `web/carom.js`.

mod host;
mod seat;
mod store;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
pub(super) use carom_net::web::Socket;
use carom_sim::Rules;
use macroquad::input::KeyCode;
use macroquad::math::vec2;
use serde::Deserialize;

use super::{SAMPLE_RATE, Signal, Transport};
use crate::input::{Device, Event, Inputs, Pad};
use crate::model::{Address, Arena, Goal, Launch, Link, Options, Outline, Route, Visit};
pub use carom_net::web::random_seed as secret_seed;
pub use seat::KeptSeat;
pub use store::Store;

/// Holds the room that this tab opened itself, so that after a reload it is still the host.
const OWN_ROOM: &str = "tab/room";

fn page_url() -> String {
    String::from_utf8(host::page_url().bytes().unwrap_or_default()).unwrap_or_default()
}

/// The page starts the game once this is false.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn is_seat_in_doubt() -> bool {
    Link::parse(&page_url()).is_ok_and(|link| seat::is_in_doubt(&Store, link.goal.as_ref()))
}

/// A seat that was left goes back to its match, and a link into its room.
pub fn launch(store: &Store) -> Launch {
    let url = page_url();
    let link = Link::parse(&url);
    let page = || Link::parse(url.split('#').next()?).ok();
    let home = link
        .as_ref()
        .ok()
        .cloned()
        .or_else(page)
        .map(|link| link.address.without_key());
    let route = match link {
        Ok(Link { address, goal }) => {
            let (ticket, seated) = seat::claim(store, goal.as_ref()).unzip();
            seated.or(goal).map(|goal| {
                let own = store.read(OWN_ROOM, usize::MAX).ok().flatten();
                let invited = goal.room().map(|room| room.as_str().as_bytes()) != own.as_deref();
                Route::Online(Visit {
                    invited,
                    ticket,
                    ..Visit::new(address, goal)
                })
            })
        }
        Err(error) => Some(Route::problem("Broken link", &error)),
    };
    Launch {
        route,
        options: Options {
            home,
            ..Options::default()
        },
        ..Launch::default()
    }
}

pub fn note_visit(visit: &Visit) {
    if let (Goal::Play { room, .. }, false) = (&visit.goal, visit.invited) {
        Store.write(OWN_ROOM, room.as_str().as_bytes()).ok();
    }
}

pub fn window_title() -> String {
    "Carom".into()
}

pub fn with_display(run: impl FnOnce()) {
    run();
}

pub fn now() -> Duration {
    Duration::from_secs_f64(host::milliseconds() / 1000.0)
}

/// As `web/events.js` writes them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum PageEvent {
    Focused(String),
    Edited(String, String),
    Copied(bool),
    /// With the reason, if it could not be read.
    File(Option<String>),
    Hidden,
    Unload,
    GraphicsLost,
    GraphicsRestored,
}

/// What the window library leaves to the page around it.
pub struct System {
    shown: Outline,
}

impl System {
    pub fn new() -> Self {
        Self {
            shown: Outline::default(),
        }
    }

    pub fn likely_device(&self) -> Device {
        if host::is_touch_screen() {
            Device::Touch
        } else {
            Device::Keyboard
        }
    }

    /// It changes when the page is zoomed.
    pub fn display_scale(&self) -> f32 {
        host::pixel_ratio()
    }

    pub fn admits(&mut self, _: KeyCode, _: &mut Inputs) -> bool {
        true
    }

    pub fn poll(&mut self, inputs: &mut Inputs) -> Vec<Signal> {
        inputs.set_pads(std::array::from_fn(gamepad));
        let mut signals = Vec::new();
        while let Some(event) = host::next_event().json() {
            match event {
                PageEvent::Focused(label) => inputs.events.push(Event::Focused(label)),
                PageEvent::Edited(label, text) => inputs.events.push(Event::Edited { label, text }),
                PageEvent::Copied(copied) => inputs.events.push(Event::Copied(copied)),
                PageEvent::File(error) => {
                    let bytes = host::chosen_file().bytes();
                    let file =
                        bytes.ok_or_else(|| std::io::Error::other(error.unwrap_or_default()));
                    inputs.events.push(Event::File(file));
                }
                PageEvent::Hidden => signals.push(Signal::Hidden),
                PageEvent::Unload => signals.push(Signal::Unload),
                PageEvent::GraphicsLost => signals.push(Signal::GraphicsLost),
                PageEvent::GraphicsRestored => signals.push(Signal::GraphicsRestored),
            }
        }
        signals
    }

    pub fn show(&mut self, outline: &Outline) {
        if *outline != self.shown {
            self.shown.clone_from(outline);
            let json = serde_json::to_string(outline).expect("an outline is plain data");
            host::show(json.as_ptr(), json.len());
        }
    }

    /// The browser paces the frames.
    pub fn wait_until(&self, _next_frame: Duration) {}
}

fn gamepad(index: usize) -> Pad {
    let [x, y, aim_x, aim_y, fire, back]: [f32; 6] =
        host::gamepad(index).json().unwrap_or_default();
    Pad {
        stick: vec2(x, y),
        aim: vec2(aim_x, aim_y),
        fire: fire > 0.0,
        back: back > 0.0,
    }
}

/// The first call starts the download, and one later call gives the font.
pub fn japanese_font() -> Option<&'static [u8]> {
    Some(host::japanese_font().bytes()?.leak())
}

/// For a gamepad. A tap or a key goes to the page's own button, as Safari demands.
pub fn copy(text: &str) -> bool {
    host::copy(text.as_ptr(), text.len())
}

pub fn choose_file(limit: usize) {
    host::choose_file(limit);
}

/// The page's own fields take what is pasted.
pub fn paste() -> Option<String> {
    None
}

/// A page has no rules file.
pub struct RulesFile;

impl RulesFile {
    pub fn watch(_: PathBuf) -> Self {
        Self
    }

    pub fn poll(&mut self, _: Duration) -> Option<Result<Rules>> {
        None
    }
}

/// A page cannot be a server.
pub enum Host {}

impl Host {
    pub fn start<'a>(_: impl Iterator<Item = &'a Arena>, _: [u16; 2]) -> Result<(Self, Address)> {
        anyhow::bail!("only the desktop game can host")
    }
}

pub fn connect(_: &Address) -> Result<Box<dyn Transport>> {
    Ok(Box::new(Socket::connect("ws")))
}

pub struct Speaker;

impl Speaker {
    pub fn new(sounds: impl Iterator<Item = Vec<f32>>) -> Option<Self> {
        sounds.for_each(|samples| host::add_sound(samples.as_ptr(), samples.len(), SAMPLE_RATE));
        Some(Self)
    }

    pub fn play(&self, index: usize) {
        host::play_sound(index);
    }
}
