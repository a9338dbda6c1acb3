//! A client of the server that a fuzzer steers.

use std::{collections::VecDeque, time::Duration};

use carom_netcode::{
    Destination, Endpoint, Game, GameInfo, Log, MAX_DATAGRAM, Packed, Report, Urgency,
    internal::{
        Greeting, Held, Incoming, Knowledge, Outgoing, Receipt, Run, ToClient, ToServer,
        frame::{self, Inputs},
    },
};

/// How often it lets itself be sent to another server, for one greeting.
const MAX_MOVES: u8 = 8;

/// It plays and reports as an honest client would, but for what the tape has it do.
pub struct Caller<G> {
    pub link: Outgoing,
    pub destination: Option<Destination>,
    /// Its latest greeting, and whether the next connection starts with that.
    pub greeting: Option<Greeting>,
    greets_again: bool,
    /// What it sends when it is asked for its log.
    pub shown: Log,
    /// Its inputs by tick.
    pub inputs: Vec<u64>,
    pub sends_reports: bool,
    /// Datagrams to send as they are, and the one that is being sent.
    pub raw: VecDeque<Vec<u8>>,
    sending: Vec<u8>,
    seat: Option<Seat<G>>,
    /// When its next tick is due, once it is seated.
    next_tick: Option<Duration>,
    is_new_tick: bool,
}

struct Seat<G> {
    number: usize,
    seed: u64,
    run: Run<G>,
    log: Log,
    /// How many of its inputs the server has said that it holds.
    logged: u32,
    reports: Vec<Report>,
    reported: usize,
    receipt: Receipt,
    /// The run of the server that gave the seat.
    host: u64,
}

impl<G: Game> Caller<G> {
    pub fn new(seed: [u8; 32]) -> Self {
        let mut link = Outgoing::default();
        link.dial(seed);
        Self {
            link,
            destination: None,
            greeting: None,
            greets_again: false,
            shown: Log::new(2, G::Input::BYTES),
            inputs: Vec::new(),
            sends_reports: true,
            raw: VecDeque::new(),
            sending: Vec::new(),
            seat: None,
            next_tick: None,
            is_new_tick: false,
        }
    }

    pub fn send(&mut self, message: &ToServer) {
        if let ToServer::Greeting(greeting) = message {
            self.greeting = Some(*greeting.clone());
        }
        if let Some(connection) = self.link.connection_mut() {
            connection.send(message);
        }
    }

    /// Drops its connection with no goodbye, and greets on a new one.
    pub fn call_again(&mut self) {
        let mut seed = [0; 32];
        seed[..8].copy_from_slice(&self.link.packets_sent.to_le_bytes());
        seed[8..24].copy_from_slice(&self.greeting.as_ref().map_or([0; 16], |own| own.secret));
        self.link.disconnect();
        self.link.dial(seed);
        self.greets_again = true;
    }

    /// What an honest player would show now, and the log that it proves.
    pub fn held(&self) -> Option<(Held, Log)> {
        let seat = self.seat.as_ref()?;
        let held = Held {
            knowledge: Knowledge::Whole,
            receipt: Some(seat.receipt.clone()),
            ..Held::new(seat.seed, &seat.log)
        };
        Some((held, seat.log.prefix(seat.receipt.proof.0)))
    }

    pub fn frame(&mut self, now: Duration) {
        while let Some(connection) = self.link.connection_mut()
            && let Some(message) = connection.poll_message().unwrap()
        {
            self.handle(now, message);
        }
        if self.next_tick.is_some_and(|due| due <= now) {
            self.next_tick = Some(now + GameInfo::of::<G>().time_of(1));
            self.inputs.push(self.inputs.last().copied().unwrap_or(0));
            self.is_new_tick = true;
        }
        if let (Some(seat), Some(connection)) = (&mut self.seat, self.link.connection_mut()) {
            while (seat.run).step(&seat.log, |_| {}, |report| seat.reports.push(report)) {}
            while let Some(report) = seat.reports.get(seat.reported) {
                if self.sends_reports {
                    connection.send(&ToServer::Report(report.clone()));
                }
                seat.reported += 1;
            }
        }
    }

    fn handle(&mut self, now: Duration, message: ToClient) {
        match (message, &mut self.seat) {
            (ToClient::Start(start), _) => {
                let (seats, setup) = (start.names.len(), start.setup.unpack());
                let game = setup.and_then(|setup| G::new(&setup, seats as u8, start.seed));
                self.seat = game.ok().zip(start.seat).map(|(game, number)| Seat {
                    number: number.into(),
                    seed: start.seed,
                    run: Run::new(game),
                    log: Log::new(seats, G::Input::BYTES),
                    logged: 0,
                    reports: Vec::new(),
                    reported: 0,
                    receipt: Receipt::default(),
                    host: 0,
                });
                self.inputs.clear();
            }
            (ToClient::Seat(seating), Some(seat)) => {
                self.next_tick = Some(now + Duration::from_millis(seating.countdown.into()));
                (seat.logged, seat.reported) = (seating.logged, seating.reports as usize);
                if std::mem::replace(&mut seat.host, seating.term) != seating.term {
                    seat.log = seat.log.prefix(seat.log.ticks());
                }
            }
            (ToClient::Log(first, block), Some(seat)) => {
                let read = frame::read_block(&block, first, &mut seat.log, frame::NO_SENDER);
                seat.keep_proof(read);
            }
            (ToClient::Receipt(snapshot, manifest), Some(seat)) => {
                seat.receipt.snapshot = snapshot;
                if let Some(manifest) = manifest {
                    seat.receipt.manifest = manifest;
                }
            }
            (ToClient::Fetch(mut first), _) => {
                while first < self.shown.ticks() {
                    let (ticks, mut block) = (first..self.shown.ticks(), Vec::new());
                    let end = frame::write_block(&self.shown, ticks, None, &mut block, usize::MAX);
                    self.send(&ToServer::Log(std::mem::replace(&mut first, end), block));
                }
            }
            (ToClient::Move(to), _) => {
                if let Some(greeting) = self.greeting.as_mut().filter(|own| own.moves < MAX_MOVES) {
                    greeting.moves += 1;
                    self.destination = to;
                    self.call_again();
                }
            }
            _ => {}
        }
    }
}

impl<G> Seat<G> {
    fn keep_proof(&mut self, read: Option<(u32, Option<frame::Mac>)>) {
        if let Some((ticks, Some(mac))) = read {
            self.receipt.proof = self.receipt.proof.max((ticks, mac));
        }
    }
}

impl<G: Game> Endpoint for Caller<G> {
    fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        assert!(datagram.len() <= MAX_DATAGRAM);
        match (self.link.receive(now, datagram), &mut self.seat) {
            (Some(Incoming::Opened(_)), _) if self.greets_again => {
                self.greets_again = false;
                if let Some(greeting) = self.greeting.take() {
                    self.send(&ToServer::Greeting(Box::new(greeting)));
                }
            }
            (Some(Incoming::Packet(mut packet)), Some(seat)) => {
                if let Some(first) = frame::read_tick(&mut packet.frame, seat.log.ticks()) {
                    let sent = |tick| Some(self.inputs.get(tick as usize).copied().unwrap_or(0));
                    let own = (first >= seat.logged).then_some((seat.number, sent));
                    let read = frame::read_block(packet.frame, first, &mut seat.log, own);
                    seat.keep_proof(read);
                }
            }
            _ => {}
        }
    }

    fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]> {
        if let Some(datagram) = self.raw.pop_front() {
            self.sending = datagram;
            return Some(&self.sending);
        }
        let urgency = match std::mem::take(&mut self.is_new_tick) {
            true => Urgency::Now,
            false => Urgency::Idle,
        };
        self.link.poll_transmit(now, urgency, |out| {
            if let Some(seat) = &self.seat {
                let first = seat.log.lengths()[seat.number].max(seat.logged);
                let inputs = self.inputs.iter().copied().skip(first as usize);
                Inputs::write(seat.log.ticks(), first, inputs, G::Input::BYTES, out);
            }
        })
    }

    fn poll_timeout(&self) -> Duration {
        if !self.raw.is_empty() {
            return Duration::ZERO;
        }
        let next_tick = self.next_tick.unwrap_or(Duration::MAX);
        self.link.deadline(Urgency::Idle).min(next_tick)
    }

    fn destination(&self) -> Option<&Destination> {
        self.destination.as_ref()
    }
}
