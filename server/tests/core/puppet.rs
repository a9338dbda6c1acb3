//! A player built from the protocol's pieces, who can be made to misbehave.

use std::time::Duration;

use carom_net::{
    Duel, DuelInput, Endpoint, GameInfo, Log, Name, Packed, Report, SetupChoice, Urgency, Verdict,
    internal::{
        Ask, Entry, Greeting, Held, Incoming, Knowledge, Outgoing, Receipt, Run, ToClient,
        ToServer, frame,
    },
    netem::Profile,
};
use carom_server::testkit::{Handle, Lab};
use carom_sim::{Bot, HeapWorld, Level, Rules, Seat};

pub struct Puppet {
    pub link: Outgoing,
    pub log: Log,
    /// Its own inputs, logged or not.
    pub inputs: Vec<u64>,
    pub seat: usize,
    pub verdict: Option<Verdict>,
    /// What it sends in place of each true report.
    pub tell: Box<dyn FnMut(Report) -> Vec<Report>>,
    /// How many inputs it has made, by the time since the first tick.
    pub pace: fn(Duration) -> usize,
    /// Whether each packet also gives other inputs for the ticks that the server has.
    pub rewrites: bool,
    /// Whether it sends its greeting.
    pub greets: bool,
    pub secret: [u8; 16],
    receipt: Receipt,
    seed: u64,
    /// Blocks that start before this tick hold its own inputs too.
    seated_at: u32,
    game: Option<(Run<Duel>, HeapWorld)>,
    start: Option<Duration>,
    next_frame: Duration,
    is_new_frame: bool,
    bot: Bot,
}

impl Puppet {
    /// Adds an honest one to the room "arena". It sends a packet on every frame.
    pub fn add(lab: &mut Lab) -> Handle<Self> {
        let mut link = Outgoing::default();
        link.dial(lab.seed());
        let puppet = Self {
            link,
            log: Log::new(2, DuelInput::BYTES),
            inputs: Vec::new(),
            seat: 0,
            verdict: None,
            tell: Box::new(|report| vec![report]),
            pace: |elapsed| (elapsed.as_secs_f64() * 60.0) as usize + 3,
            rewrites: false,
            greets: true,
            secret: *lab.seed().first_chunk().unwrap(),
            receipt: Receipt::default(),
            seed: 0,
            seated_at: 0,
            game: None,
            start: None,
            next_frame: Duration::ZERO,
            is_new_frame: false,
            bot: Bot::new(1, Level::Easy),
        };
        lab.add(puppet, Profile::LAN, Self::frame)
    }

    /// What it could show a server now, with the log that goes with that.
    pub fn held(&self) -> (Held, Log) {
        let log = self.log.prefix(self.receipt.proof.0);
        let held = Held {
            knowledge: Knowledge::Whole,
            receipt: Some(self.receipt.clone()),
            ..Held::new(self.seed, &log)
        };
        (held, log)
    }

    fn frame(&mut self, now: Duration) {
        if now >= self.next_frame {
            (self.is_new_frame, self.next_frame) = (true, now + Duration::from_millis(10));
        }
        let Some(connection) = self.link.connection_mut() else {
            return;
        };
        while let Some(message) = connection.poll_message().unwrap() {
            match message {
                ToClient::Start(start) => {
                    let rules: Rules = start.setup.unpack().unwrap();
                    self.game = Some((Run::new(Duel::from(&rules)), HeapWorld::sized_for(&rules)));
                    (self.seat, self.seed) = (start.seat.unwrap().into(), start.seed);
                }
                ToClient::Seat(seating) => {
                    self.start
                        .get_or_insert(now + Duration::from_millis(seating.countdown.into()));
                    self.seated_at = seating.logged;
                }
                ToClient::Log(first, block) => {
                    frame::read_block(&block, first, &mut self.log, frame::NO_SENDER).unwrap();
                }
                ToClient::Receipt(snapshot, manifest) => {
                    self.receipt.snapshot = snapshot;
                    self.receipt.manifest = manifest.unwrap_or(self.receipt.manifest.clone());
                }
                ToClient::End(ending) => self.verdict = Some(ending.verdict),
                _ => {}
            }
        }
        let (Some((run, world)), Some(start)) = (&mut self.game, self.start) else {
            return;
        };
        while self.inputs.len() < (self.pace)(now.saturating_sub(start)) {
            self.inputs
                .push(DuelInput(self.bot.input(world, Seat::BOTH[self.seat])).pack());
        }
        let mut tell = |report| {
            (self.tell)(report)
                .into_iter()
                .for_each(|told| connection.send(&ToServer::Report(told)))
        };
        while run.step(&self.log, |_| {}, &mut tell) {
            world.step(
                [0, 1].map(|seat| DuelInput::unpack(self.log.get(world.tick(), seat).unwrap()).0),
                |_| {},
            );
        }
    }
}

impl Endpoint for Puppet {
    fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        match self.link.receive(now, datagram) {
            Some(Incoming::Opened(_)) if self.greets => {
                let entry = Entry {
                    name: Name::lossy("Puppet"),
                    room: "arena".parse().ok(),
                    seats: 2,
                    setup: SetupChoice::Default,
                };
                let greeting = Greeting {
                    game: GameInfo::of::<Duel>(),
                    secret: self.secret,
                    token: String::new(),
                    held: self.game.as_ref().map(|_| Held::new(self.seed, &self.log)),
                    ask: Ask::Play(entry),
                    moves: 0,
                };
                self.link
                    .connection_mut()
                    .unwrap()
                    .send(&ToServer::Greeting(Box::new(greeting)));
            }
            Some(Incoming::Packet(mut packet)) if self.start.is_some() => {
                if let Some(first) = frame::read_tick(&mut packet.frame, self.log.ticks()) {
                    let sent = |tick: u32| self.inputs.get(tick as usize).copied();
                    let read = frame::read_block(
                        packet.frame,
                        first,
                        &mut self.log,
                        (first >= self.seated_at).then_some((self.seat, sent)),
                    );
                    if let Some((ticks, Some(mac))) = read {
                        self.receipt.proof = (ticks, mac);
                    }
                }
            }
            _ => {}
        }
    }

    fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]> {
        let urgency = if std::mem::take(&mut self.is_new_frame) {
            Urgency::Now
        } else {
            Urgency::Idle
        };
        self.link.poll_transmit(now, urgency, |out| {
            let logged = self.log.lengths()[self.seat] as usize;
            let first = if self.rewrites {
                logged.saturating_sub(10)
            } else {
                logged
            };
            let inputs = (first..self.inputs.len()).map(|tick| {
                if tick < logged {
                    !self.inputs[tick]
                } else {
                    self.inputs[tick]
                }
            });
            frame::Inputs::write(
                self.log.ticks(),
                first as u32,
                inputs,
                DuelInput::BYTES,
                out,
            );
        })
    }

    fn poll_timeout(&self) -> Duration {
        self.next_frame
    }
}
