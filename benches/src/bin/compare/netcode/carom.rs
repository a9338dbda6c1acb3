//! Two of Carom's clients and the server that relays between them.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, bail};
use carom_net::netem::Pipe;
use carom_net::{Client, ClientConfig, Endpoint, Request, Session, Status};
use carom_server::{Address, Config, Server};
use carom_sim::{Input, Rules, Seat};

use super::Match;
use super::meter::Meter;
use super::setup::{INPUT_DELAY, Setup};

struct Player {
    client: Client,
    address: Address,
    up: Pipe,
    down: Pipe,
    inputs: std::vec::IntoIter<Input>,
    /// This tick's datagrams, end to end, and their lengths. Both have room to spare.
    sent: Vec<u8>,
    lengths: Vec<usize>,
    stalled_ticks: u64,
}

impl Player {
    fn new(setup: &Setup, seat: Seat) -> Result<Self> {
        let number = u8::from(seat);
        let mut config = ClientConfig::new(Request::Play {
            name: "Player".parse()?,
            room: None,
        });
        config.netcode.delay = Some(INPUT_DELAY);
        Ok(Self {
            client: Client::new(config, [number; 32]),
            address: SocketAddr::from(([192, 0, 2, 1 + number], 1)).into(),
            up: setup.pipe(2, number.into()),
            down: setup.pipe(2, (2 + number).into()),
            inputs: setup.inputs(seat).into_iter(),
            sent: Vec::with_capacity(1 << 16),
            lengths: Vec::with_capacity(1 << 8),
            stalled_ticks: 0,
        })
    }

    fn tick(&mut self, now: Duration, meter: &mut Meter) -> Result<()> {
        let arrived: Vec<_> = std::iter::from_fn(|| self.down.receive(now)).collect();
        meter.library(|| {
            for datagram in &arrived {
                self.client.handle_datagram(now, datagram);
            }
            self.client
                .advance(now, &mut |_, _| self.inputs.next().unwrap_or_default());
            while self.client.poll_event().is_some() {}
            while let Some(datagram) = self.client.poll_transmit(now) {
                self.sent.extend_from_slice(datagram);
                self.lengths.push(datagram.len());
            }
        });

        let mut rest = &self.sent[..];
        for length in self.lengths.drain(..) {
            let (datagram, later) = rest.split_at(length);
            meter.sent(datagram);
            self.up.send(now, datagram);
            rest = later;
        }
        self.sent.clear();

        let stalled_ticks = self.client.stats().stalled_ticks;
        meter.stalled_ticks +=
            stalled_ticks - std::mem::replace(&mut self.stalled_ticks, stalled_ticks);
        if self.client.take_desync().is_some() {
            bail!("Carom found a desync");
        }
        Ok(())
    }
}

pub struct CaromMatch {
    players: [Player; 2],
    server: Server,
}

impl CaromMatch {
    pub fn new(setup: &Setup, rules: Rules) -> Result<Self> {
        let [zero, one] = Seat::BOTH.map(|seat| Player::new(setup, seat));
        Ok(Self {
            players: [zero?, one?],
            server: Server::new(
                Config {
                    rules,
                    ..Config::default()
                },
                [2; 32],
            ),
        })
    }

    /// The server answers each datagram at the moment it arrives, between the players' ticks.
    fn relay_until(&mut self, now: Duration) {
        let next_arrival = |players: &[Player]| {
            players
                .iter()
                .filter_map(|player| player.up.next_arrival())
                .min()
        };
        loop {
            let moment = next_arrival(&self.players).map_or(now, |arrival| arrival.min(now));
            for player in &mut self.players {
                while let Some(datagram) = player.up.receive(moment) {
                    self.server
                        .handle_datagram(moment, player.address, &datagram);
                }
            }
            self.server.handle_timeout(moment);
            while let Some((to, datagram)) = self.server.poll_transmit(moment) {
                let player = usize::from(to == self.players[1].address);
                self.players[player].down.send(moment, datagram);
            }
            if moment == now {
                return;
            }
        }
    }
}

impl Match for CaromMatch {
    fn tick(&mut self, now: Duration, meter: &mut Meter) -> Result<()> {
        self.relay_until(now);
        self.players
            .iter_mut()
            .try_for_each(|player| player.tick(now, meter))
    }

    fn is_playing(&self) -> bool {
        self.players
            .iter()
            .all(|player| player.client.status() == Status::Playing)
    }
}
