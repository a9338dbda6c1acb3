//! Any [`Game`] between two machines, with no server.

use std::time::Duration;

use carom_sim::Seat;
use rand_chacha::ChaCha20Rng;
use rand_core::SeedableRng;
use serde::{Deserialize, Serialize};

use crate::{
    CHECK_INTERVAL, Endpoint, Game, MAX_TICKS, Netcode, Notice, Peer, SecretKey, Stats,
    checksum::{Checkpoint, Comparison},
    fold_checksum,
    line::{Heard, Line},
    link::{Hello, LinkId, Listener, Reply, secret},
    peer::Pace,
    wire::steady,
};

/// Silence after which the other side counts as gone.
const GONE_AFTER: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
enum Message {
    Checkpoint(Checkpoint),
    Pace(Pace),
}

/// Where a [`Direct`] game stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectStatus {
    /// The other side has not been reached yet.
    Connecting,
    /// The game is running.
    Playing,
    /// The game waits for the other side's inputs.
    Paused,
    /// The two games were found to differ by this tick.
    Desync(u32),
    /// A side has left, been silent for 30 s, or runs another version.
    Closed,
}

/// A [`Peer`] over an encrypted link straight to the other player, with desync detection.
///
/// Seat 0 listens and seat 1 dials. The first caller to finish the handshake gets the game, and
/// neither side proves who it is, so hand over only datagrams from the address that you expect.
pub struct Direct<G: Game> {
    seat: Seat,
    now: Duration,
    listener: Option<Listener>,
    /// The hello that was accepted, and the answer to repeats of it.
    welcome: Option<(Hello, Reply)>,
    reply: Option<Reply>,
    reply_due: bool,
    line: Option<Line>,
    peer: Peer<G>,
    started: bool,
    closed: bool,
    checkpoint: Checkpoint,
    comparison: Comparison,
}

impl<G: Game> Direct<G> {
    /// One side of a game. Both must start from equal games, in different seats.
    pub fn new(game: G, seat: Seat, netcode: Netcode, secret_seed: [u8; 32]) -> Self {
        let mut random = ChaCha20Rng::from_seed(secret_seed);
        let (key, seed) = (
            SecretKey::from_bytes(secret(&mut random)),
            secret(&mut random),
        );
        Self {
            seat,
            now: Duration::ZERO,
            listener: (seat == Seat::Zero).then(|| Listener::new(key, seed)),
            welcome: None,
            reply: None,
            reply_due: false,
            line: (seat == Seat::One).then(|| Line::dial(seed)),
            peer: Peer::new(game, seat, netcode, Duration::MAX, MAX_TICKS / 4),
            started: false,
            closed: false,
            checkpoint: Checkpoint {
                tick: 0,
                checksum: 0,
            },
            comparison: Comparison::new(),
        }
    }

    /// Runs the ticks that are due. `controls` is asked once for each new input.
    pub fn advance(&mut self, now: Duration, controls: impl FnMut(&G) -> G::Input) {
        let now = steady(&mut self.now, now);
        let Some(connection) = self
            .line
            .as_mut()
            .and_then(Line::connection)
            .filter(|_| !self.closed)
        else {
            return;
        };
        self.peer.advance(now, controls, |game, _| {
            let Checkpoint { tick, checksum } = self.checkpoint;
            self.checkpoint = Checkpoint {
                tick: tick + 1,
                checksum: fold_checksum(checksum, game.checksum()),
            };
            if self.checkpoint.tick.is_multiple_of(CHECK_INTERVAL) {
                self.comparison.add(self.seat, self.checkpoint);
                connection.send(&Message::Checkpoint(self.checkpoint));
            }
        });
        if let Some(pace) = self.peer.poll_pace() {
            connection.send(&Message::Pace(pace));
        }
        if connection.silence(now) >= GONE_AFTER {
            self.leave();
        }
    }

    /// The peer, for the game to show and the confirmed one.
    pub fn peer(&self) -> &Peer<G> {
        &self.peer
    }

    /// The next notice of an event.
    pub fn poll_event(&mut self) -> Option<Notice<G::Event>> {
        self.peer.poll_event()
    }

    /// Where the game stands.
    pub fn status(&self) -> DirectStatus {
        match self.comparison.desync {
            Some(tick) => DirectStatus::Desync(tick),
            None if self.closed => DirectStatus::Closed,
            None if !self.started => DirectStatus::Connecting,
            None if self.peer.is_paused() => DirectStatus::Paused,
            None => DirectStatus::Playing,
        }
    }

    /// Live figures about the link and the netcode.
    pub fn stats(&self) -> Stats {
        self.line
            .as_ref()
            .map_or(self.peer.stats(), |line| line.stats(self.peer.stats()))
    }

    /// Ends the game. Send once more afterwards, to tell the other side.
    pub fn leave(&mut self) {
        self.closed = true;
        self.line.take_if(|line| !line.is_open());
        if let Some(connection) = self.line.as_mut().and_then(Line::connection) {
            connection.close();
        }
    }

    fn listen(&mut self, datagram: &[u8]) -> Option<Reply> {
        let listener = self.listener.as_mut()?;
        match (listener.screen(self.now, (), datagram)?, self.welcome) {
            (Err(reply), _) => Some(reply),
            (Ok(hello), Some((accepted, welcome))) if hello == accepted => Some(welcome),
            (Ok(hello), _) if self.started || self.closed => Some(hello.rejection()),
            (Ok(hello), _) => {
                let (link, welcome) = listener.accept(hello, LinkId::new(0))?;
                (self.line, self.welcome) =
                    (Some(Line::answer(self.now, link)), Some((hello, welcome)));
                Some(welcome)
            }
        }
    }

    fn read_messages(&mut self) {
        while let Some(connection) = self.line.as_mut().and_then(Line::connection) {
            match connection.poll_message() {
                Ok(Some(Message::Checkpoint(checkpoint))) => {
                    self.comparison.add(self.seat.other(), checkpoint)
                }
                Ok(Some(Message::Pace(pace))) => self.peer.handle_pace(pace),
                Ok(None) => return,
                Err(_) => return self.leave(),
            }
        }
    }
}

impl<G: Game> Endpoint for Direct<G> {
    fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        let now = steady(&mut self.now, now);
        if let Some(reply) = self.listen(datagram) {
            (self.reply, self.reply_due) = (Some(reply), true);
        }
        match self
            .line
            .as_mut()
            .and_then(|line| line.receive(now, datagram))
        {
            Some(Heard::Packet(packet)) => {
                if !std::mem::replace(&mut self.started, true) {
                    self.peer.start_at(now);
                }
                self.peer.read_frame(now, packet.frame);
                if packet.closed {
                    self.leave();
                }
                self.read_messages();
            }
            Some(Heard::Rejected(_)) => self.leave(),
            Some(Heard::Opened(_)) | None => {}
        }
    }

    fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]> {
        let now = steady(&mut self.now, now);
        if std::mem::take(&mut self.reply_due) {
            return self.reply.as_ref().map(Reply::as_bytes);
        }
        self.line
            .as_mut()?
            .poll_transmit(now, self.peer.urgency(), |out| self.peer.write_frame(out))
    }

    fn poll_timeout(&self) -> Duration {
        let send = self
            .line
            .as_ref()
            .map_or(Duration::MAX, |line| line.deadline(self.peer.urgency()));
        if self.closed {
            send
        } else {
            send.min(self.peer.poll_timeout())
        }
    }
}
