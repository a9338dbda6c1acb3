//! A player built from the protocol's pieces, who can be made to misbehave.

use std::time::Duration;

use carom_net::{
    Endpoint, Name, Packed, Verdict,
    netem::Profile,
    wire::{Heard, Line, Report, Stream, ToClient, ToServer, Urgency, Witness},
};
use carom_server::testkit::{Handle, Lab};
use carom_sim::{Bot, HeapWorld, Input, Level, Seat};

/// A point on the way to a match.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Handshake,
    Request,
}

pub struct Puppet {
    pub line: Line,
    pub log: [Vec<Input>; 2],
    pub stream: Stream,
    pub seat: Seat,
    pub verdict: Option<Verdict>,
    /// What it sends in place of each true report.
    pub tell: Box<dyn FnMut(Report) -> Vec<Report>>,
    /// How many inputs it has made, by the time since the first tick.
    pub pace: fn(Duration) -> usize,
    /// Whether each packet also gives other inputs for the ticks that the server has.
    pub rewrites: bool,
    /// The last thing that it says before it sends only empty packets, one a frame.
    pub chatters_after: Option<Step>,
    game: Option<(HeapWorld, Witness)>,
    start: Option<Duration>,
    next_frame: Duration,
    is_new_frame: bool,
    bot: Bot,
}

impl Puppet {
    /// Adds an honest one to the room "arena".
    pub fn add(lab: &mut Lab) -> Handle<Self> {
        let puppet = Self {
            line: Line::dial(lab.seed()),
            log: Default::default(),
            stream: Stream::new(0),
            seat: Seat::Zero,
            verdict: None,
            tell: Box::new(|report| vec![report]),
            pace: |elapsed| (elapsed.as_secs_f64() * 60.0) as usize + 3,
            rewrites: false,
            chatters_after: None,
            game: None,
            start: None,
            next_frame: Duration::ZERO,
            is_new_frame: false,
            bot: Bot::new(1, Level::Easy),
        };
        lab.add(puppet, Profile::LAN, Self::frame)
    }

    fn frame(&mut self, now: Duration) {
        self.is_new_frame |= now >= self.next_frame;
        self.next_frame = now + Duration::from_millis(10);
        let Some(connection) = self.line.connection() else {
            return;
        };
        while let Some(message) = connection.poll_message().unwrap() {
            match message {
                ToClient::Offer if self.chatters_after.is_none() => {
                    connection.send(&ToServer::Ready)
                }
                ToClient::Start(rules, _) => {
                    self.game = Some((HeapWorld::sized_for(&rules), Witness::new(&rules)))
                }
                ToClient::Seat(seating) => {
                    self.seat = seating.seat;
                    self.start = Some(now + Duration::from_millis(seating.countdown.into()));
                }
                ToClient::End(verdict) => self.verdict = Some(verdict),
                _ => {}
            }
        }
        let (Some((world, witness)), Some(start)) = (&mut self.game, self.start) else {
            return;
        };
        while self.log[self.seat].len() < (self.pace)(now.saturating_sub(start)) {
            self.log[self.seat].push(self.bot.input(world, self.seat));
        }
        while let [Some(&a), Some(&b)] = self
            .log
            .each_ref()
            .map(|log| log.get(world.tick() as usize))
        {
            let mut events = Vec::new();
            world.step([a, b], |event| events.push(event));
            witness.observe(world, &events, |report| {
                (self.tell)(report)
                    .into_iter()
                    .for_each(|told| connection.send(&ToServer::Report(told)));
            });
        }
    }
}

impl Endpoint for Puppet {
    fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        match self.line.receive(now, datagram) {
            Some(Heard::Opened(_)) if self.chatters_after != Some(Step::Handshake) => {
                let request = ToServer::Play(Name::lossy("Puppet"), "arena".parse().ok());
                self.line.connection().unwrap().send(&request);
            }
            Some(Heard::Packet(packet)) if self.start.is_some() => {
                self.stream
                    .read(packet.frame, &mut self.log[self.seat.other()], usize::MAX);
            }
            _ => {}
        }
    }

    fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]> {
        let (own, incoming) = (&self.log[self.seat], self.log[self.seat.other()].len());
        let urgency = match std::mem::take(&mut self.is_new_frame) && self.chatters_after.is_some()
        {
            true => Urgency::Now,
            false => self.stream.urgency(own.len()),
        };
        self.line.poll_transmit(now, urgency, |out| {
            let (logged, frame_start) = (self.stream.acknowledged(), out.len());
            self.stream.write(own, incoming, out);
            if self.rewrites {
                let mut other = own.clone();
                other[..logged]
                    .iter_mut()
                    .for_each(|input| *input = Input::unpack(!input.pack()));
                out.truncate(frame_start);
                Stream::new(logged.saturating_sub(10)).write(&other, incoming, out);
            }
        })
    }

    fn poll_timeout(&self) -> Duration {
        self.next_frame
    }
}
