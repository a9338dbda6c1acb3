//! The browser, through the functions of `web/carom.js`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use carom_net::{Endpoint, Replay, Room, Ticket};
use macroquad::math::{Rect, vec2};

use crate::address::Address;
use crate::app::{Launch, Options};
use crate::game::{Goal, Transport};
use crate::input::{Device, Pad};
use crate::screens::Route;
use crate::settings::Settings;
use crate::ui::{Field, Ui};

#[allow(unsafe_code)]
mod host {
    /// The length of a result that waits to be fetched, or -1 for none.
    #[repr(transparent)]
    pub struct Offer(isize);

    // The safe ones only read the game's memory, and the browser checks their bounds.
    #[link(wasm_import_module = "env")]
    unsafe extern "C" {
        fn take(into: *mut u8);
        fn random(into: *mut u8, length: usize);
        pub safe fn milliseconds() -> f64;
        pub safe fn is_touch_screen() -> bool;
        pub safe fn page_url() -> Offer;
        pub safe fn show_url(url: *const u8, length: usize);
        pub safe fn announce(text: *const u8, length: usize);
        pub safe fn load(per_tab: bool) -> Offer;
        pub safe fn store(per_tab: bool, text: *const u8, length: usize);
        pub safe fn send(datagram: *const u8, length: usize);
        pub safe fn receive() -> Offer;
        pub safe fn hang_up();
        pub safe fn field(
            label: *const u8,
            label_length: usize,
            text: *const u8,
            text_length: usize,
            max_length: usize,
            left: f32,
            top: f32,
            width: f32,
            height: f32,
            font_size: f32,
            focus: bool,
        ) -> Offer;
        pub safe fn end_frame();
        pub safe fn copy(text: *const u8, length: usize) -> bool;
        pub safe fn add_sound(samples: *const f32, length: usize, sample_rate: u32);
        pub safe fn play_sound(index: usize);
        pub safe fn gamepad(index: usize) -> Offer;
        pub safe fn japanese_font() -> Offer;
        pub safe fn download(name: *const u8, name_length: usize, bytes: *const u8, length: usize);
        pub safe fn choose_file(max_length: usize);
        pub safe fn chosen_file() -> Offer;
    }

    impl Offer {
        /// Call it before any other function of the host.
        pub fn bytes(self) -> Option<Vec<u8>> {
            let mut bytes = vec![0; self.0.try_into().ok()?];
            // SAFETY: the host writes as many bytes as it has just offered.
            unsafe { take(bytes.as_mut_ptr()) };
            Some(bytes)
        }

        pub fn text(self) -> Option<String> {
            String::from_utf8(self.bytes()?).ok()
        }
    }

    pub fn secret_seed() -> [u8; 32] {
        let mut seed = [0; 32];
        // SAFETY: the host writes `length` bytes.
        unsafe { random(seed.as_mut_ptr(), seed.len()) };
        seed
    }
}

pub use host::secret_seed;

/// A reloaded tab goes back to its match, and a room link into its room.
pub fn launch() -> Launch {
    let url = host::page_url().text().unwrap_or_default();
    let ticket = host::load(true)
        .text()
        .and_then(|ticket| ticket.parse().ok());
    let route = match (Address::parse(&url).map(|address| address.room), ticket) {
        (Ok(room), Some(ticket)) => Route::Online(Goal::Rejoin(ticket, room)),
        (Ok(None), None) => Route::Title,
        (Ok(room), None) => Route::Online(Goal::Play(room)),
        (Err(error), _) => Route::problem("Broken link", &error),
    };
    let server = match Address::parse(&url) {
        Ok(_) => Some(url),
        Err(_) => url.split('#').next().map(String::from),
    };
    Launch {
        route,
        name: None,
        server,
        options: Options::default(),
        window: [0; 2],
    }
}

pub fn with_display(run: impl FnOnce()) {
    run();
}

pub fn now() -> Duration {
    Duration::from_secs_f64(host::milliseconds() / 1000.0)
}

/// The browser paces the frames.
pub fn end_frame(_next: Duration) {
    host::end_frame();
}

pub fn likely_device() -> Device {
    if host::is_touch_screen() {
        Device::Touch
    } else {
        Device::Keyboard
    }
}

/// The first call starts the download, and one later call gives the font.
pub fn japanese_font() -> Option<&'static [u8]> {
    Some(host::japanese_font().bytes()?.leak())
}

pub fn announce(text: &str) {
    host::announce(text.as_ptr(), text.len());
}

pub fn copy(text: &str) -> bool {
    host::copy(text.as_ptr(), text.len())
}

/// Lays one of the page's own text fields over the drawn one. Enter only leaves it.
pub fn edit(ui: &mut Ui, field: Field) -> bool {
    let Field {
        label,
        text,
        max_chars,
        rect: Rect { x, y, w, h },
        entered,
        ..
    } = field;
    let [x, y, w, h, size] =
        [x, y, w, h, Field::TEXT_SIZE].map(|points| points * ui.paint.viewport.zoom());
    let edited = host::field(
        label.as_ptr(),
        label.len(),
        text.as_ptr(),
        text.len(),
        max_chars,
        x,
        y,
        w,
        h,
        size,
        entered,
    );
    if let Some(edited) = edited.text() {
        *text = edited.chars().take(max_chars).collect();
    }
    false
}

pub fn show_link(link: &str) {
    host::show_url(link.as_ptr(), link.len());
}

/// A ticket in the tab's own storage, where a reload finds it. The page's address has the rest.
pub struct KeptSeat;

impl KeptSeat {
    pub fn new(ticket: Ticket, _: &Settings, _: Option<&Room>) -> Result<Self> {
        let text = ticket.to_string();
        host::store(true, text.as_ptr(), text.len());
        Ok(Self)
    }

    pub fn renew(&mut self, _: Duration) {}

    pub fn forget(self) {
        host::store(true, "".as_ptr(), 0);
    }
}

/// The page opens the socket when there is something to send, and again after it closes.
struct WebSocket;

pub fn connect(_: &Address) -> Result<Box<dyn Transport>> {
    Ok(Box::new(WebSocket))
}

impl Transport for WebSocket {
    fn receive(&mut self, now: Duration, endpoint: &mut dyn Endpoint) {
        while let Some(datagram) = host::receive().bytes() {
            endpoint.handle_datagram(now, &datagram);
        }
    }

    fn send(&mut self, now: Duration, endpoint: &mut dyn Endpoint) {
        while let Some(datagram) = endpoint.poll_transmit(now) {
            host::send(datagram.as_ptr(), datagram.len());
        }
    }
}

impl Drop for WebSocket {
    fn drop(&mut self) {
        host::hang_up();
    }
}

pub fn save(name: &str, bytes: &[u8]) -> Result<String> {
    host::download(name.as_ptr(), name.len(), bytes.as_ptr(), bytes.len());
    Ok(format!("{name} in your downloads"))
}

pub fn load_settings() -> Result<Settings> {
    let text = host::load(false).text();
    text.map_or(Ok(Settings::default()), |text| Settings::parse(&text))
        .context("cannot read the stored settings")
}

pub fn store_settings(settings: &Settings) -> Result<()> {
    let text = settings.to_json();
    host::store(false, text.as_ptr(), text.len());
    Ok(())
}

pub fn saved_replays() -> Vec<(Duration, PathBuf)> {
    Vec::new()
}

pub fn choose_file() {
    host::choose_file(Replay::MAX_BYTES);
}

pub fn chosen_file() -> Option<Vec<u8>> {
    host::chosen_file().bytes()
}

pub struct Speaker;

impl Speaker {
    pub fn new(sounds: impl Iterator<Item = Vec<f32>>) -> Option<Self> {
        sounds.for_each(|samples| {
            host::add_sound(samples.as_ptr(), samples.len(), crate::sound::SAMPLE_RATE)
        });
        Some(Self)
    }

    pub fn play(&self, index: usize) {
        host::play_sound(index);
    }
}

pub struct Gamepads;

impl Gamepads {
    pub fn new() -> Self {
        Self
    }

    pub fn poll(&mut self) -> [Pad; 2] {
        std::array::from_fn(|index| {
            match host::gamepad(index)
                .bytes()
                .unwrap_or_default()
                .as_chunks()
                .0
            {
                &[x, y, fire, back] => {
                    let [x, y, fire, back] = [x, y, fire, back].map(f32::from_le_bytes);
                    Pad {
                        stick: vec2(x, y),
                        fire: fire > 0.0,
                        back: back > 0.0,
                    }
                }
                _ => Pad::default(),
            }
        })
    }
}
