//! A player who comes back with a receipt and a log of the test's choosing, and never plays.

use std::time::Duration;

use carom_net::{
    Duel, Endpoint, GameInfo, Log, Refusal, Urgency,
    internal::{Ask, Greeting, Held, Incoming, Outgoing, Seating, ToClient, ToServer, frame},
    netem::Profile,
};
use carom_server::testkit::{Handle, Lab};

pub struct Claimant {
    link: Outgoing,
    pub greeting: Greeting,
    log: Log,
    /// The ticks that it was asked for, where it was seated, and why it was turned away.
    pub fetched: u32,
    pub seating: Option<Seating>,
    pub refusal: Option<Refusal>,
}

impl Claimant {
    pub fn add(lab: &mut Lab, secret: [u8; 16], (held, log): (Held, Log)) -> Handle<Self> {
        let mut link = Outgoing::default();
        link.dial(lab.seed());
        let greeting = Greeting {
            game: GameInfo::of::<Duel>(),
            secret,
            token: String::new(),
            held: Some(held),
            ask: Ask::Rejoin,
            moves: 0,
        };
        let claimant = Self {
            link,
            greeting,
            log,
            fetched: 0,
            seating: None,
            refusal: None,
        };
        lab.add(claimant, Profile::LAN, |_, _| {})
    }
}

impl Endpoint for Claimant {
    fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        let is_new = matches!(self.link.receive(now, datagram), Some(Incoming::Opened(_)));
        let Some(connection) = self.link.connection_mut() else {
            return;
        };
        if is_new {
            connection.send(&ToServer::Greeting(Box::new(self.greeting.clone())));
        }
        while let Some(message) = connection.poll_message().unwrap() {
            match message {
                ToClient::Fetch(mut first) => {
                    self.fetched += self.log.ticks().saturating_sub(first);
                    while first < self.log.ticks() {
                        let mut block = Vec::new();
                        let end = frame::write_block(
                            &self.log,
                            first..u32::MAX,
                            None,
                            &mut block,
                            usize::MAX,
                        );
                        connection.send(&ToServer::Log(std::mem::replace(&mut first, end), block));
                    }
                }
                ToClient::Seat(seating) => self.seating = Some(seating),
                ToClient::Refused(refusal) => self.refusal = Some(refusal),
                _ => {}
            }
        }
    }

    fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]> {
        self.link.poll_transmit(now, Urgency::Idle, |_| {})
    }

    fn poll_timeout(&self) -> Duration {
        self.link.deadline(Urgency::Idle)
    }
}
