//! The calling end of a connection, from its first hello on.

use std::time::Duration;

use super::{Connection, Dialer, Link, LinkId, Packet, PublicKey, Rejection, Scratch, Urgency};

/// The longest message that a caller takes: a large setup.
const MESSAGE_LIMIT: usize = 5 << 20;

/// What a datagram did to an [`Outgoing`].
pub enum Incoming<'a> {
    /// A handshake is done, and the other end has this key. Any earlier connection is dropped.
    Opened(PublicKey),
    /// A packet on the open connection.
    Packet(Packet<'a>),
    /// The other end will not talk.
    Rejected(Rejection),
}

/// A [`Dialer`] that becomes a [`Connection`].
///
/// It can dial again while a silent connection is still open. Whichever answers first is kept, so
/// an outage that ends costs no handshake.
#[derive(Default)]
pub struct Outgoing {
    dialer: Option<Box<Dialer>>,
    connection: Option<Box<Connection>>,
    /// Whether the handshake is with another server than the connection's, which then only listens.
    dials_elsewhere: bool,
    scratch: Scratch,
    /// Datagrams sent, over all connections.
    pub packets_sent: u64,
    /// Their bytes.
    pub bytes_sent: u64,
}

impl Outgoing {
    /// Starts a handshake, with a secret seed.
    pub fn dial(&mut self, seed: [u8; 32]) {
        self.dial_at(seed, Duration::ZERO, false);
    }

    /// The same from a given time, and perhaps to another server.
    pub(crate) fn dial_at(&mut self, seed: [u8; 32], at: Duration, elsewhere: bool) {
        self.dialer.insert(Box::new(Dialer::new(seed))).start_at(at);
        self.dials_elsewhere = elsewhere;
    }

    #[inline]
    fn is_muted(&self) -> bool {
        self.dials_elsewhere && self.is_dialing()
    }

    /// Goes on with a link that is open.
    pub fn open(&mut self, now: Duration, link: Link) {
        self.dialer = None;
        self.connection = Some(Box::new(Connection::new(now, link, MESSAGE_LIMIT)));
    }

    /// Drops a connection that the other end has closed.
    pub fn disconnect(&mut self) {
        self.connection = None;
    }

    /// Stops dialing, and says goodbye.
    pub fn close(&mut self) {
        self.dialer = None;
        self.connection.iter_mut().for_each(|open| open.close());
    }

    /// Whether it has nothing more to send, ever.
    pub fn is_closed(&self) -> bool {
        !self.is_dialing() && self.connection().is_none_or(Connection::is_closed)
    }

    /// Whether a handshake is under way.
    #[inline]
    pub fn is_dialing(&self) -> bool {
        self.dialer.is_some()
    }

    /// The connection, while one is open.
    #[inline]
    pub fn connection(&self) -> Option<&Connection> {
        self.connection.as_deref()
    }

    /// The same, to send or read messages.
    #[inline]
    pub fn connection_mut(&mut self) -> Option<&mut Connection> {
        self.connection.as_deref_mut()
    }

    /// Takes a datagram.
    #[inline]
    pub fn receive(&mut self, now: Duration, datagram: &[u8]) -> Option<Incoming<'_>> {
        if LinkId::of(datagram).is_some() {
            let packet = self
                .connection
                .as_mut()?
                .receive(now, datagram, &mut self.scratch)?;
            self.dialer = None;
            return Some(Incoming::Packet(packet));
        }
        Some(match self.dialer.as_mut()?.handle(datagram).transpose()? {
            Ok((link, key)) => {
                self.open(now, link);
                Incoming::Opened(key)
            }
            Err(rejection) => Incoming::Rejected(rejection),
        })
    }

    /// When the next datagram is due, given how soon the frame of inputs needs one.
    #[inline]
    pub fn deadline(&self, frame: Urgency) -> Duration {
        let hello = self
            .dialer
            .as_ref()
            .map_or(Duration::MAX, |dialer| dialer.deadline());
        self.connection()
            .filter(|_| !self.is_muted())
            .map_or(hello, |open| open.deadline(frame).min(hello))
    }

    /// The next datagram, if one is due. `frame` writes the inputs for it.
    #[inline]
    pub fn poll_transmit(
        &mut self,
        now: Duration,
        urgency: Urgency,
        frame: impl FnOnce(&mut Vec<u8>),
    ) -> Option<&[u8]> {
        let is_muted = self.is_muted();
        let datagram = match &mut self.connection {
            Some(open) if !is_muted && open.deadline(urgency) <= now => {
                open.transmit(now, &mut self.scratch, urgency, frame)
            }
            _ => self.dialer.as_mut()?.poll_transmit(now)?,
        };
        self.packets_sent += 1;
        self.bytes_sent += datagram.len() as u64;
        Some(datagram)
    }
}
