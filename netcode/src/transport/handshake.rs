//! Opening a link: hello, cookie, hello with the cookie, welcome.

use std::{hash::Hash, time::Duration};

use rand_chacha::ChaCha20Rng;
use rand_core::{RngCore, SeedableRng};
use siphasher::sip128::{Hasher128, SipHasher24};
use snow::HandshakeState;

use super::{Link, LinkId, PublicKey, SecretKey, codec::take, crypto, link::VERSION};

const HELLO: u8 = 0x80;
const COOKIE: u8 = 0x81;
const WELCOME: u8 = 0x82;
const REJECTION: u8 = 0x83;

/// Kind, version, ephemeral key, cookie.
const HELLO_LEN: usize = 1 + 2 + 32 + 16;
const WELCOME_LEN: usize = 100;
const HELLO_INTERVAL: Duration = Duration::from_millis(100);
/// A cookie is good for the period in which it was made, and the next.
const COOKIE_PERIOD_SECONDS: u64 = 10;

/// Why the other end will not open a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// It has no room.
    #[error("the other end is full")]
    Full,
    /// It speaks this version of the protocol.
    #[error("the other end speaks protocol {0}")]
    Version(u8),
}

/// The calling side of a handshake.
pub struct Dialer {
    noise: HandshakeState,
    hello: [u8; HELLO_LEN],
    send_at: Duration,
}

impl Dialer {
    /// A dialer whose ephemeral key comes from this secret seed.
    pub fn new(seed: [u8; 32]) -> Self {
        let mut noise = crypto::handshake(None, seed);
        let mut hello = [0; HELLO_LEN];
        hello[0] = HELLO;
        hello[1..3].copy_from_slice(&VERSION);
        noise
            .write_message(&[], &mut hello[3..])
            .expect("the first message is a 32-byte key");
        Self {
            noise,
            hello,
            send_at: Duration::ZERO,
        }
    }

    /// Holds back the first hello.
    pub(super) fn start_at(&mut self, at: Duration) {
        self.send_at = at;
    }

    /// When the next hello is due.
    pub fn deadline(&self) -> Duration {
        self.send_at
    }

    /// The hello, if it is due.
    pub fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]> {
        (now >= self.send_at).then(|| {
            self.send_at = now.saturating_add(HELLO_INTERVAL);
            &self.hello[..]
        })
    }

    /// Takes a reply. A welcome gives the link and the other end's key, and spends the dialer.
    pub fn handle(&mut self, mut datagram: &[u8]) -> Result<Option<(Link, PublicKey)>, Rejection> {
        let Some([kind]) = take(&mut datagram) else {
            return Ok(None);
        };
        if kind == WELCOME {
            return Ok(self.welcome(datagram));
        }
        // Replies that are not encrypted echo our key, which a stranger off the path cannot know.
        match (kind, datagram.strip_prefix(&self.hello[3..11])) {
            (COOKIE, Some(cookie)) if cookie.len() == 16 && *cookie != self.hello[35..] => {
                self.hello[35..].copy_from_slice(cookie);
                self.send_at = Duration::ZERO;
                Ok(None)
            }
            (REJECTION, Some(version)) if version == VERSION => Err(Rejection::Full),
            (REJECTION, Some(&[protocol, _])) => Err(Rejection::Version(protocol)),
            _ => Ok(None),
        }
    }

    fn welcome(&mut self, message: &[u8]) -> Option<(Link, PublicKey)> {
        let mut id = [0; 3];
        if message.len() != WELCOME_LEN - 1 || self.noise.read_message(message, &mut id).is_err() {
            return None;
        }
        let key = PublicKey(self.noise.get_remote_static()?.try_into().ok()?);
        let noise = std::mem::replace(&mut self.noise, crypto::handshake(None, [0; 32]));
        Some((Link::new(LinkId::from_bytes(id), noise)?, key))
    }
}

/// A short datagram from a [`Listener`], held without allocating.
#[derive(Clone, Copy)]
pub struct Reply {
    bytes: [u8; WELCOME_LEN],
    len: usize,
}

impl Reply {
    pub(crate) fn of(parts: &[&[u8]]) -> Self {
        let mut reply = Self {
            bytes: [0; WELCOME_LEN],
            len: 0,
        };
        for part in parts {
            reply.bytes[reply.len..][..part.len()].copy_from_slice(part);
            reply.len += part.len();
        }
        reply
    }

    /// The datagram.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

/// A hello from an address that has proved that it receives. Repeats of it are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Hello([u8; 32]);

impl Hello {
    /// Whether a datagram looks like a hello of any version.
    pub(crate) fn is_one(datagram: &[u8]) -> bool {
        datagram.len() >= HELLO_LEN && datagram[0] == HELLO
    }

    /// The reply that says "full", or "another version" to a caller that has one.
    pub fn rejection(&self) -> Reply {
        Reply::of(&[&[REJECTION], &self.0[..8], &VERSION])
    }
}

/// The answering side of handshakes. It keeps nothing about callers.
pub struct Listener {
    key: SecretKey,
    cookie_key: [u8; 16],
    random: ChaCha20Rng,
}

impl Listener {
    /// A listener with this identity, whose other secrets come from the seed.
    pub fn new(key: SecretKey, seed: [u8; 32]) -> Self {
        let mut random = ChaCha20Rng::from_seed(seed);
        let mut cookie_key = [0; 16];
        random.fill_bytes(&mut cookie_key);
        Self {
            key,
            cookie_key,
            random,
        }
    }

    /// The key that callers see.
    pub fn public_key(&self) -> PublicKey {
        self.key.public()
    }

    /// Screens a datagram: a proven hello, a reply shorter than it, or none if it is no hello.
    pub fn screen(
        &self,
        now: Duration,
        from: impl Hash,
        mut datagram: &[u8],
    ) -> Option<Result<Hello, Reply>> {
        let [HELLO, version @ ..] = take::<3>(&mut datagram)? else {
            return None;
        };
        let (hello, cookie) = (Hello(take(&mut datagram)?), take::<16>(&mut datagram)?);
        if version != VERSION {
            return Some(Err(hello.rejection()));
        }
        if !datagram.is_empty() {
            return None;
        }
        let good = self.cookies(now, (from, hello));
        Some(if good.contains(&u128::from_le_bytes(cookie)) {
            Ok(hello)
        } else {
            Err(Reply::of(&[
                &[COOKIE],
                &hello.0[..8],
                &good[0].to_le_bytes(),
            ]))
        })
    }

    /// The cookies that are good now for this subject, the freshest first.
    pub fn cookies(&self, now: Duration, subject: impl Hash) -> [u128; 2] {
        let period = now.as_secs() / COOKIE_PERIOD_SECONDS;
        [period, period.wrapping_sub(1)].map(|period| {
            let mut mac = SipHasher24::new_with_key(&self.cookie_key);
            (period, &subject).hash(&mut mac);
            mac.finish128().as_u128()
        })
    }

    /// Runs the key exchange, and gives the link and the welcome to send.
    pub fn accept(&mut self, hello: Hello, id: LinkId) -> Option<(Link, Reply)> {
        let mut noise = crypto::handshake(Some(&self.key), secret(&mut self.random));
        let mut welcome = Reply {
            bytes: [WELCOME; WELCOME_LEN],
            len: WELCOME_LEN,
        };
        noise.read_message(&hello.0, &mut []).ok()?;
        noise
            .write_message(&id.to_bytes(), &mut welcome.bytes[1..])
            .ok()?;
        Some((Link::new(id, noise)?, welcome))
    }
}

/// Draws a seed or a key.
pub fn secret<const N: usize>(random: &mut ChaCha20Rng) -> [u8; N] {
    let mut bytes = [0; N];
    random.fill_bytes(&mut bytes);
    bytes
}
