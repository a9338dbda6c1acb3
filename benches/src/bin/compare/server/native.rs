//! A scripted player that sends what a real client does: inputs, claims, checksums and pace.

use std::time::Duration;

use anyhow::{Result, bail};
use carom_net::{
    CHECK_INTERVAL, Name, Room, SecretKey,
    wire::{Connection, Dialer, Link, LinkId, Listener, Pace, Scratch, Stream, ToClient, ToServer},
};
use carom_sim::{Input, Seat};

use super::{crowd::Player, script::Script};

const MESSAGE_LIMIT: usize = 1 << 16;

enum Line {
    Dialing(Box<Dialer>),
    /// To a Carom server.
    Server(Connection),
    /// To the rival, through the forwarder.
    Direct(Connection),
}

pub struct NativePlayer<'a> {
    line: Line,
    left: bool,
    room: Room,
    script: &'a Script,
    seat: Option<Seat>,
    stream: Stream,
    played: usize,
    reported: usize,
    rival_inputs: Vec<Input>,
}

/// A key seed for each player. None of this traffic is secret.
pub fn seed(player: usize) -> [u8; 32] {
    let mut seed = [0; 32];
    seed[..8].copy_from_slice(&(player as u64).to_le_bytes());
    seed
}

impl<'a> NativePlayer<'a> {
    /// Two players who will meet in a room at the server.
    pub fn dialing(game: usize, script: &'a Script) -> [Self; 2] {
        [0, 1].map(|side| {
            Self::new(
                Line::Dialing(Box::new(Dialer::new(seed(2 * game + side)))),
                game,
                None,
                script,
            )
        })
    }

    /// Two players who have shaken hands with each other.
    pub fn linked(game: usize, script: &'a Script) -> [Self; 2] {
        let [zero, one] = link(game).expect("an honest handshake succeeds");
        [(zero, Seat::Zero), (one, Seat::One)].map(|(link, seat)| {
            Self::new(
                Line::Direct(Connection::new(Duration::ZERO, link, MESSAGE_LIMIT)),
                game,
                Some(seat),
                script,
            )
        })
    }

    fn new(line: Line, game: usize, seat: Option<Seat>, script: &'a Script) -> Self {
        let room = Room::code(game as u64);
        Self {
            line,
            left: false,
            room,
            script,
            seat,
            stream: Stream::new(0),
            played: 0,
            reported: 0,
            rival_inputs: Vec::new(),
        }
    }

    pub fn leave(&mut self) {
        self.left = true;
        if let Line::Server(connection) = &mut self.line {
            connection.close();
        }
    }
}

fn link(game: usize) -> Option<[Link; 2]> {
    let now = Duration::ZERO;
    let mut listener = Listener::new(SecretKey::from_bytes(seed(0)), seed(2 * game));
    let mut dialer = Dialer::new(seed(2 * game + 1));
    let cookie = listener
        .screen(now, (), dialer.poll_transmit(now)?)?
        .err()?;
    dialer.handle(cookie.as_bytes()).ok()?;
    let hello = listener.screen(now, (), dialer.poll_transmit(now)?)?.ok()?;
    let (answering, welcome) = listener.accept(hello, LinkId::new(game))?;
    Some([dialer.handle(welcome.as_bytes()).ok()??.0, answering])
}

impl Player for NativePlayer<'_> {
    type Scratch = Scratch;

    fn is_seated(&self) -> bool {
        self.seat.is_some()
    }

    fn rival_ticks(&self) -> usize {
        self.rival_inputs.len()
    }

    fn play_tick(&mut self) {
        let (Line::Server(connection) | Line::Direct(connection)) = &mut self.line else {
            return;
        };
        self.played += 1;
        let confirmed = self.played.min(self.rival_inputs.len());
        while let Some(&(_, report)) = self
            .script
            .reports
            .get(self.reported)
            .filter(|(tick, _)| *tick <= confirmed)
        {
            connection.send(&ToServer::Report(report));
            self.reported += 1;
        }
        if self.played.is_multiple_of(CHECK_INTERVAL as usize) {
            connection.send(&ToServer::Pace(Pace::default()));
        }
    }

    fn handle_datagram(
        &mut self,
        now: Duration,
        datagram: &[u8],
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (connection, is_direct) = match &mut self.line {
            Line::Server(connection) => (connection, false),
            Line::Direct(connection) => (connection, true),
            Line::Dialing(dialer) => {
                if let Some((link, _)) = dialer.handle(datagram)? {
                    let mut connection = Connection::new(now, link, MESSAGE_LIMIT);
                    connection.send(&ToServer::Play(
                        Name::lossy("Load"),
                        Some(self.room.clone()),
                    ));
                    self.line = Line::Server(connection);
                }
                return Ok(());
            }
        };
        let Some(packet) = connection.receive(now, datagram, scratch) else {
            return Ok(());
        };
        self.stream
            .read(packet.frame, &mut self.rival_inputs, usize::MAX);
        if is_direct {
            while connection.poll_message::<ToServer>()?.is_some() {}
        }
        while let Some(message) = connection.poll_message()? {
            match message {
                ToClient::Offer => connection.send(&ToServer::Ready),
                ToClient::Seat(seating) => self.seat = Some(seating.seat),
                ToClient::Refused(refusal) => bail!(refusal),
                // So a run fails if the referee disagrees with a single report.
                ToClient::End(verdict) if !self.left => {
                    bail!("a match ended early: {verdict:?}")
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn poll_transmit<'s>(
        &'s mut self,
        now: Duration,
        scratch: &'s mut Scratch,
    ) -> Option<&'s [u8]> {
        let connection = match &mut self.line {
            Line::Dialing(dialer) => return dialer.poll_transmit(now),
            Line::Server(connection) | Line::Direct(connection) => connection,
        };
        (connection.deadline(self.stream.urgency(self.played)) <= now).then(|| {
            connection.transmit(now, scratch, |out| {
                if let Some(seat) = self.seat {
                    self.stream.write(
                        &self.script.inputs[seat][..self.played],
                        self.rival_inputs.len(),
                        out,
                    );
                }
            })
        })
    }
}
