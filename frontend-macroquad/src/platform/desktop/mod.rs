//! The desktop: flags, a UDP socket, and files in the user's data folder.

mod devices;
mod flags;
mod seat;
mod typing;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{fs, io, io::Write};

use anyhow::{Context, Result};
use carom_net::{Endpoint, file, udp};
use macroquad::miniquad::window;

use crate::address::Address;
use crate::game::Transport;
use crate::input::Device;
use crate::settings::Settings;
pub use devices::{Gamepads, Speaker};
pub use flags::launch;
pub use seat::KeptSeat;
pub use typing::edit;

const SETTINGS_FILE: &str = "settings.json";
const MAX_SETTINGS_BYTES: usize = 1 << 20;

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

pub fn now() -> Duration {
    START.elapsed()
}

/// Sleeps, in case the display does not hold the loop to its refresh rate.
pub fn end_frame(next: Duration) {
    std::thread::sleep(next.saturating_sub(now()));
}

pub fn secret_seed() -> [u8; 32] {
    udp::random_seed().expect("the system has a source of randomness")
}

pub fn likely_device() -> Device {
    Device::Keyboard
}

pub fn japanese_font() -> Option<&'static [u8]> {
    Some(include_bytes!("../../../fonts/mplus1-bold.otf"))
}

/// Tells of a result or a failure outside the window.
pub fn announce(text: &str) {
    _ = writeln!(io::stdout(), "{text}");
}

pub fn copy(text: &str) -> bool {
    window::clipboard_set(text);
    true
}

// Only a page has an address bar.
pub fn show_link(_: &str) {}

pub fn connect(address: &Address) -> Result<Box<dyn Transport>> {
    let socket = udp::Socket::connect(&address.udp);
    Ok(Box::new(socket.with_context(|| {
        format!("cannot reach {}", address.udp)
    })?))
}

impl Transport for udp::Socket {
    fn receive(&mut self, now: Duration, endpoint: &mut dyn Endpoint) {
        udp::Socket::receive(self, now, endpoint);
    }

    fn send(&mut self, now: Duration, endpoint: &mut dyn Endpoint) {
        udp::Socket::send(self, now, endpoint);
    }
}

fn data_folder() -> Result<PathBuf> {
    let folders = directories::ProjectDirs::from("", "", "carom");
    Ok(folders
        .context("there is no home folder to keep files in")?
        .data_dir()
        .into())
}

/// Writes a file in the data folder, and says where.
pub fn save(name: &str, bytes: &[u8]) -> Result<String> {
    let folder = data_folder()?;
    let path = folder.join(name);
    let written = fs::create_dir_all(folder).and_then(|()| file::write(&path, bytes));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path.display().to_string())
}

pub fn load_settings() -> Result<Settings> {
    let path = data_folder()?.join(SETTINGS_FILE);
    let read = || match file::read(&path, MAX_SETTINGS_BYTES) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => anyhow::Ok(Settings::default()),
        bytes => Ok(Settings::parse(&String::from_utf8(bytes?)?)?),
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn store_settings(settings: &Settings) -> Result<()> {
    save(SETTINGS_FILE, settings.to_json().as_bytes()).map(drop)
}

/// The replays in the data folder with their ages, newest first.
pub fn saved_replays() -> Vec<(Duration, PathBuf)> {
    data_folder().map_or(Vec::new(), |folder| files_in(&folder, "carom"))
}

/// A folder's files of one kind with their ages, newest first.
fn files_in(folder: &Path, extension: &str) -> Vec<(Duration, PathBuf)> {
    let with_age = |path: PathBuf| {
        let modified = path
            .metadata()
            .ok()
            .filter(fs::Metadata::is_file)?
            .modified()
            .ok()?;
        Some((modified.elapsed().unwrap_or_default(), path))
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .filter_map(with_age)
        .collect();
    files.sort();
    files
}

// Other replays are dropped on the window, or named by a flag.
pub fn choose_file() {}
pub fn chosen_file() -> Option<Vec<u8>> {
    None
}
