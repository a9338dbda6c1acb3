//! A connection for an [`Endpoint`] in a browser. Its other half is `web/carom-socket.js` in this
//! crate, and `docs/browser.md` shows a page that uses both.

#![allow(unsafe_code)]

use std::time::Duration;

use crate::{Endpoint, MAX_DATAGRAM};

// The safe ones only read the module's memory, and the browser checks their bounds.
#[link(wasm_import_module = "carom_socket")]
unsafe extern "C" {
    safe fn socket_open(url: *const u8, length: usize) -> u32;
    safe fn socket_send(id: u32, datagram: *const u8, length: usize);
    /// Gives the next datagram's length, or -1. It is copied only if it fits.
    fn socket_receive(id: u32, into: *mut u8, capacity: usize) -> isize;
    safe fn socket_is_webrtc(id: u32) -> bool;
    safe fn socket_close(id: u32);
    fn fill_random(into: *mut u8, length: usize);
}

/// A secret seed from the browser.
pub fn random_seed() -> [u8; 32] {
    let mut seed = [0; 32];
    // SAFETY: it writes `length` bytes.
    unsafe { fill_random(seed.as_mut_ptr(), seed.len()) };
    seed
}

/// How long the way to a server stays open after the last datagram for it, in case it answers.
const LINGER: Duration = Duration::from_secs(10);

/// A socket that talks to one server, and follows a client that is sent to another.
///
/// It starts on a WebSocket, moves to an unreliable WebRTC channel once that works, and moves back
/// while it does not. Errors count as lost datagrams: an endpoint recovers from those, and says when
/// the other end is gone.
pub struct Socket {
    url: String,
    /// The one in use is last.
    paths: Vec<Path>,
}

struct Path {
    id: u32,
    url: String,
    used_at: Duration,
}

impl Socket {
    /// A socket to a URL, which may be relative to the page. For a page that the server itself
    /// serves, that is `"ws"`.
    pub fn connect(url: &str) -> Self {
        Self {
            url: url.to_owned(),
            paths: Vec::new(),
        }
    }

    /// What carries its datagrams now: `"WebRTC"` or `"WebSocket"`.
    pub fn transport(&self) -> &'static str {
        match self.paths.last() {
            Some(path) if socket_is_webrtc(path.id) => "WebRTC",
            _ => "WebSocket",
        }
    }

    /// Hands over what has arrived.
    pub fn receive(&mut self, now: Duration, endpoint: &mut (impl Endpoint + ?Sized)) {
        let mut buffer = [0; MAX_DATAGRAM];
        for &Path { id, .. } in &self.paths {
            // SAFETY: it writes at most `capacity` bytes.
            while let Ok(length) =
                usize::try_from(unsafe { socket_receive(id, buffer.as_mut_ptr(), buffer.len()) })
            {
                if let Some(datagram) = buffer.get(..length) {
                    endpoint.handle_datagram(now, datagram);
                }
            }
        }
    }

    /// Sends what is due.
    pub fn send(&mut self, now: Duration, endpoint: &mut (impl Endpoint + ?Sized)) {
        let away = endpoint
            .destination()
            .and_then(|server| server.websocket.as_ref());
        let url = away.unwrap_or(&self.url);
        let mut path = match self.paths.iter().position(|path| path.url == *url) {
            Some(place) => self.paths.remove(place),
            None => Path {
                id: socket_open(url.as_ptr(), url.len()),
                url: url.clone(),
                used_at: now,
            },
        };
        while let Some(datagram) = endpoint.poll_transmit(now) {
            socket_send(path.id, datagram.as_ptr(), datagram.len());
        }
        path.used_at = now;
        self.paths
            .retain(|other| now.saturating_sub(other.used_at) < LINGER);
        self.paths.push(path);
    }
}

impl Drop for Path {
    fn drop(&mut self) {
        socket_close(self.id);
    }
}
