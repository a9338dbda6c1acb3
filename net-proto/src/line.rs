//! The calling end of a connection, from its first hello on.

use std::time::Duration;

use crate::{
    Failure, PublicKey, Stats,
    connection::{Connection, Packet, Scratch, Urgency},
    link::{Dialer, Link},
};

/// The longest message that a caller takes.
const MESSAGE_LIMIT: usize = 1 << 16;

enum State {
    Dialing(Box<Dialer>),
    Open(Box<Connection>),
}

/// What a datagram did to a [`Line`].
pub enum Heard<'a> {
    /// The handshake is done, and the other end has this key.
    Opened(PublicKey),
    /// A packet on the open connection.
    Packet(Packet<'a>),
    /// The other end will not talk.
    Rejected(Failure),
}

/// A [`Dialer`] that becomes a [`Connection`].
pub struct Line {
    state: State,
    scratch: Scratch,
    /// Packets and bytes.
    sent: (u64, u64),
}

impl Line {
    /// Starts a handshake, with a secret seed.
    pub fn dial(seed: [u8; 32]) -> Self {
        Self {
            state: State::Dialing(Box::new(Dialer::new(seed))),
            scratch: Scratch::default(),
            sent: (0, 0),
        }
    }

    /// Starts again with a new handshake, and keeps the totals.
    pub fn redial(&mut self, seed: [u8; 32]) {
        self.state = State::Dialing(Box::new(Dialer::new(seed)));
    }

    /// Goes on with a link that the other end dialed.
    pub(crate) fn answer(now: Duration, link: Link) -> Self {
        Self {
            state: State::open(now, link),
            scratch: Scratch::default(),
            sent: (0, 0),
        }
    }

    /// The connection, once it is open.
    #[inline]
    pub fn connection(&mut self) -> Option<&mut Connection> {
        match &mut self.state {
            State::Dialing(_) => None,
            State::Open(connection) => Some(connection),
        }
    }

    /// Whether the handshake is done.
    pub fn is_open(&self) -> bool {
        matches!(self.state, State::Open(_))
    }

    /// Time since the last authentic packet, once the connection is open.
    #[inline]
    pub fn silence(&self, now: Duration) -> Option<Duration> {
        match &self.state {
            State::Dialing(_) => None,
            State::Open(connection) => Some(connection.silence(now)),
        }
    }

    /// Takes a datagram.
    #[inline]
    pub fn receive(&mut self, now: Duration, datagram: &[u8]) -> Option<Heard<'_>> {
        match &mut self.state {
            State::Open(connection) => connection
                .receive(now, datagram, &mut self.scratch)
                .map(Heard::Packet),
            State::Dialing(dialer) => match dialer.handle(datagram).transpose()? {
                Ok((link, key)) => {
                    self.state = State::open(now, link);
                    Some(Heard::Opened(key))
                }
                Err(failure) => Some(Heard::Rejected(failure)),
            },
        }
    }

    /// When the next datagram is due, given how soon the frame of inputs needs one.
    #[inline]
    pub fn deadline(&self, frame: Urgency) -> Duration {
        match &self.state {
            State::Dialing(dialer) => dialer.deadline(),
            State::Open(connection) => connection.deadline(frame),
        }
    }

    /// The next datagram, if one is due. `frame` appends the inputs to it.
    #[inline]
    pub fn poll_transmit(
        &mut self,
        now: Duration,
        urgency: Urgency,
        frame: impl FnOnce(&mut Vec<u8>),
    ) -> Option<&[u8]> {
        let datagram = match &mut self.state {
            State::Dialing(dialer) => dialer.poll_transmit(now)?,
            State::Open(connection) if connection.deadline(urgency) > now => return None,
            State::Open(connection) => connection.transmit(now, &mut self.scratch, frame),
        };
        self.sent = (self.sent.0 + 1, self.sent.1 + datagram.len() as u64);
        Some(datagram)
    }

    /// Adds the link's figures to a peer's.
    pub(crate) fn stats(&self, peer: Stats) -> Stats {
        let (round_trip, loss) = match &self.state {
            State::Dialing(_) => (Duration::ZERO, 0.0),
            State::Open(connection) => (connection.round_trip(), connection.loss()),
        };
        Stats {
            round_trip,
            loss,
            packets_sent: self.sent.0,
            bytes_sent: self.sent.1,
            ..peer
        }
    }
}

impl State {
    fn open(now: Duration, link: Link) -> Self {
        Self::Open(Box::new(Connection::new(now, link, MESSAGE_LIMIT)))
    }
}
