//! The desktop: flags, a UDP socket, and files in the user's data folder.

mod devices;
mod flags;
mod host;
mod rules_file;
mod seat;
mod store;
#[cfg(target_os = "linux")]
mod x11;

use std::cell::RefCell;
use std::io::{self, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use arboard::Clipboard;
use carom_net::udp;
pub(super) use carom_net::udp::Socket;
use macroquad::input::KeyCode;
use macroquad::miniquad::window;

use super::{Signal, Transport};
use crate::input::{Device, Inputs};
use crate::model::{Address, Outline, Role, Visit};
use devices::Gamepads;
pub use devices::Speaker;
pub use flags::launch;
pub use host::Host;
pub use rules_file::RulesFile;
pub use seat::KeptSeat;
pub use store::Store;
#[cfg(target_os = "linux")]
pub use x11::window_title;

#[cfg(not(target_os = "linux"))]
pub fn window_title() -> String {
    "Carom".into()
}

/// Runs the window. The window library panics if it cannot open one, so that becomes a message.
pub fn with_display(run: impl FnOnce()) {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if LazyLock::get(&START).is_some() {
            return report(panic);
        }
        let cause = panic.payload_as_str().unwrap_or("no display");
        eprintln!("error: cannot open a window ({cause}); with no display, try `carom duel`");
        std::process::exit(1);
    }));
    run();
}

/// Set once the window is open.
static START: LazyLock<Instant> = LazyLock::new(Instant::now);
/// Set by Ctrl-C, or when the terminal or the session closes.
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn now() -> Duration {
    START.elapsed()
}

/// What the window library leaves to the system around it.
pub struct System {
    gamepads: Gamepads,
    #[cfg(target_os = "linux")]
    x11: Option<x11::Connection>,
    shown: Outline,
    is_typing: Option<bool>,
}

impl System {
    pub fn new() -> Self {
        // A second signal ends a game that has hung.
        let interrupt = || {
            if INTERRUPTED.swap(true, Relaxed) {
                std::process::exit(130);
            }
        };
        ctrlc::set_handler(interrupt).ok();
        Self {
            gamepads: Gamepads::new(),
            #[cfg(target_os = "linux")]
            x11: x11::Connection::open()
                .inspect_err(|error| eprintln!("warning: keys go by their labels: {error:#}"))
                .ok(),
            shown: Outline::default(),
            is_typing: None,
        }
    }

    pub fn likely_device(&self) -> Device {
        Device::Keyboard
    }

    pub fn display_scale(&self) -> f32 {
        window::dpi_scale()
    }

    /// Whether to take a key from the window library, which under X11 names letters by their labels.
    #[cfg(target_os = "linux")]
    pub fn admits(&mut self, key: KeyCode, inputs: &mut Inputs) -> bool {
        if key == KeyCode::Unknown {
            // It may be a dead key, which must be known of before the next letter.
            self.x11.take_if(|x11| x11.poll(inputs).is_err());
        }
        self.x11.is_none() || key != KeyCode::Unknown && !x11::reports(key)
    }

    #[cfg(not(target_os = "linux"))]
    pub fn admits(&mut self, _: KeyCode, _: &mut Inputs) -> bool {
        true
    }

    pub fn poll(&mut self, inputs: &mut Inputs) -> Vec<Signal> {
        inputs.set_pads(self.gamepads.poll());
        #[cfg(target_os = "linux")]
        self.x11.take_if(|x11| x11.poll(inputs).is_err());
        Vec::from_iter(INTERRUPTED.load(Relaxed).then_some(Signal::Quit))
    }

    /// Prints what the screen has begun to say.
    pub fn show(&mut self, outline: &Outline) {
        for (line, before) in [
            (&outline.status, &self.shown.status),
            (&outline.notice, &self.shown.notice),
        ] {
            if line != before && !line.is_empty() {
                _ = writeln!(io::stdout(), "{line}");
            }
        }
        let mut widgets = outline.widgets.iter();
        let is_typing =
            widgets.any(|widget| widget.focused && matches!(widget.role, Role::Field { .. }));
        if self.is_typing.replace(is_typing) != Some(is_typing) {
            // Left on, an input method would take WASD for the start of a word.
            window::set_ime_enabled(is_typing);
        }
        self.shown.clone_from(outline);
    }

    /// Sleeps, in case the display does not hold the loop to its refresh rate.
    pub fn wait_until(&self, next_frame: Duration) {
        std::thread::sleep(next_frame.saturating_sub(now()));
    }
}

pub fn secret_seed() -> [u8; 32] {
    udp::random_seed().expect("the system has a source of randomness")
}

pub fn japanese_font() -> Option<&'static [u8]> {
    Some(include_bytes!("../../../fonts/mplus1-bold.otf"))
}

thread_local! {
    /// Under X11, what was copied lasts only as long as this does.
    static CLIPBOARD: RefCell<Option<Clipboard>> = RefCell::new(Clipboard::new().ok());
}

pub fn copy(text: &str) -> bool {
    CLIPBOARD
        .with_borrow_mut(|clipboard| clipboard.as_mut()?.set_text(text).ok())
        .is_some()
}

pub fn paste() -> Option<String> {
    CLIPBOARD.with_borrow_mut(|clipboard| clipboard.as_mut()?.get_text().ok())
}

// Only a tab has to recall, after a reload, which room it opened itself.
pub fn note_visit(_: &Visit) {}

// Other replays are dropped on the window, or named by a flag.
pub fn choose_file(_limit: usize) {}

pub fn connect(address: &Address) -> Result<Box<dyn Transport>> {
    let socket = Socket::connect(&address.udp);
    Ok(Box::new(socket.with_context(|| {
        format!("cannot reach {}", address.udp)
    })?))
}
