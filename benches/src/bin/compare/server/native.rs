//! A scripted player that sends what a real client does: inputs, claims and checksums.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use carom_netcode::{
    Log, Name, Room, SecretKey, SetupChoice, Urgency,
    internal::{
        Ask, Connection, Dialer, Entry, Greeting, Link, LinkId, Listener, Scratch, ToClient,
        ToServer,
        frame::{self, Inputs},
    },
};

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
    /// Counts over all matches.
    number: usize,
    script: &'a Script,
    seat: Option<usize>,
    log: Log,
    /// How many of its inputs it has made, has sent, and knows to have arrived.
    played: u32,
    sent: u32,
    acknowledged: u32,
    reported: usize,
}

/// A key seed for each player. None of this traffic is secret.
pub fn seed(player: usize) -> [u8; 32] {
    let mut seed = [0; 32];
    seed[..8].copy_from_slice(&(player as u64).to_le_bytes());
    seed
}

impl<'a> NativePlayer<'a> {
    /// The players of a match, who will meet in a room at the server.
    pub fn dialing(game: usize, script: &'a Script) -> Vec<Self> {
        let player = |number| {
            let dialer = Box::new(Dialer::new(seed(number)));
            Self::new(Line::Dialing(dialer), number, None, script)
        };
        let first = game * script.seats();
        (first..first + script.seats()).map(player).collect()
    }

    /// Two players who have shaken hands with each other.
    pub fn linked(game: usize, script: &'a Script) -> Vec<Self> {
        let player = |(seat, link)| {
            let connection = Connection::new(Duration::ZERO, link, MESSAGE_LIMIT);
            Self::new(
                Line::Direct(connection),
                2 * game + seat,
                Some(seat),
                script,
            )
        };
        let links = link(game).expect("an honest handshake succeeds");
        links.into_iter().enumerate().map(player).collect()
    }

    fn new(line: Line, number: usize, seat: Option<usize>, script: &'a Script) -> Self {
        Self {
            line,
            left: false,
            number,
            script,
            seat,
            log: Log::new(script.seats(), script.game.input_bytes),
            played: 0,
            sent: 0,
            acknowledged: 0,
            reported: 0,
        }
    }

    fn greeting(&self) -> ToServer {
        let seats = self.script.seats();
        ToServer::Greeting(Box::new(Greeting {
            game: self.script.game.clone(),
            secret: (self.number as u128).to_le_bytes(),
            token: String::new(),
            held: None,
            moves: 0,
            ask: Ask::Play(Entry {
                name: Name::lossy("Load"),
                room: Some(Room::code((self.number / seats) as u64)),
                seats: seats as u8,
                setup: SetupChoice::Default,
            }),
        }))
    }

    /// Takes a block of the server's log. A frame leaves out the player's own inputs.
    fn read_block(&mut self, first: u32, block: &[u8], has_own: bool) -> Option<()> {
        let seat = self.seat?;
        let sent = |tick| self.script.inputs[seat].get(tick as usize).copied();
        frame::read_block(
            block,
            first,
            &mut self.log,
            (!has_own).then_some((seat, sent)),
        )?;
        self.acknowledged = self.log.lengths()[seat];
        Some(())
    }

    fn read_frame(&mut self, mut frame: &[u8]) -> Option<()> {
        if let Line::Server(_) = self.line {
            let first = frame::read_tick(&mut frame, self.log.ticks())?;
            return self.read_block(first, frame, false);
        }
        let rival = 1 - self.seat?;
        let inputs = Inputs::read(frame, self.acknowledged, self.log.lengths()[rival])?;
        self.acknowledged = inputs.acknowledged;
        inputs.log(&mut self.log, rival, u32::MAX).map(drop)
    }

    /// The ticks that it may acknowledge and report on.
    fn confirmed(&self) -> u32 {
        match self.line {
            Line::Direct(_) => self.heard() as u32,
            _ => self.log.ticks(),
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

    fn heard(&self) -> usize {
        let lengths = self.log.lengths().iter().enumerate();
        let others = lengths.filter(|&(seat, _)| Some(seat) != self.seat);
        others.map(|(_, &length)| length).min().unwrap_or(0) as usize
    }

    fn play_tick(&mut self) {
        let confirmed = self.confirmed();
        let (Line::Server(connection) | Line::Direct(connection)) = &mut self.line else {
            return;
        };
        self.played += 1;
        while let Some(report) = self.script.reports.get(self.reported)
            && report.tick() <= confirmed
        {
            connection.send(&ToServer::Report(report.clone()));
            self.reported += 1;
        }
    }

    fn handle_datagram(
        &mut self,
        now: Duration,
        datagram: &[u8],
        scratch: &mut Scratch,
    ) -> Result<()> {
        let packet = match &mut self.line {
            Line::Server(connection) | Line::Direct(connection) => {
                connection.receive(now, datagram, scratch)
            }
            Line::Dialing(dialer) => {
                if let Some((link, _)) = dialer.handle(datagram)? {
                    let mut connection = Connection::new(now, link, MESSAGE_LIMIT);
                    connection.send(&self.greeting());
                    self.line = Line::Server(connection);
                }
                None
            }
        };
        if let Some(packet) = packet {
            self.read_frame(packet.frame);
            ensure!(
                self.acknowledged <= self.played,
                "a player was logged as absent"
            );
        }
        while let Line::Direct(connection) = &mut self.line
            && connection.poll_message::<ToServer>()?.is_some()
        {}
        while let Line::Server(connection) = &mut self.line
            && let Some(message) = connection.poll_message()?
        {
            match message {
                ToClient::Start(start) => self.seat = start.seat.map(usize::from),
                ToClient::Log(first, block) => self
                    .read_block(first, &block, true)
                    .context("the server sent a malformed block")?,
                ToClient::Refused(refusal) => bail!(refusal),
                // So a run fails if the referee disagrees with a single report.
                ToClient::Differs => bail!("the referee disagrees with a player"),
                ToClient::End(ending) if !self.left => bail!("a match ended early: {ending:?}"),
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
        let confirmed = self.confirmed();
        let connection = match &mut self.line {
            Line::Dialing(dialer) => return dialer.poll_transmit(now),
            Line::Server(connection) | Line::Direct(connection) => connection,
        };
        let urgency = if self.sent < self.played {
            Urgency::Now
        } else if self.acknowledged < self.played {
            Urgency::Soon
        } else {
            Urgency::Idle
        };
        (connection.deadline(urgency) <= now).then(|| {
            self.sent = self.played;
            connection.transmit(now, scratch, urgency, |out| {
                if let Some(seat) = self.seat {
                    let (first, width) = (self.acknowledged, self.log.input_bytes());
                    let inputs = &self.script.inputs[seat][first as usize..self.played as usize];
                    Inputs::write(confirmed, first, inputs.iter().copied(), width, out);
                }
            })
        })
    }
}
