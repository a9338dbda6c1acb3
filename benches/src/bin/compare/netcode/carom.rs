//! Carom's clients, and the server that relays between them.

use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use carom_netcode::netem::Pipe;
use carom_netcode::{Client, ClientConfig, Endpoint, Request, SecretKey, Stats, Status};
use carom_server::{Address, Config, Hosted, Server};
use carom_sim::Input;

use super::Match;
use super::meter::Meter;
use super::setup::{INPUT_DELAY, Played, Setup};

struct Player<G: Played> {
    client: Client<G>,
    address: Address,
    up: Pipe,
    down: Pipe,
    inputs: std::vec::IntoIter<Input>,
    /// This tick's datagrams, end to end, and their lengths. Both have room to spare.
    sent: Vec<u8>,
    lengths: Vec<usize>,
    /// As of the last tick.
    stats: Stats,
}

impl<G: Played> Player<G> {
    fn new(setup: &Setup, index: usize) -> Result<Self> {
        let mut config = ClientConfig::new(Request::Play {
            name: "Player".parse()?,
            room: None,
        });
        config.netcode.delay = Some(INPUT_DELAY);
        config.seats = Some(setup.players as u8);
        Ok(Self {
            client: Client::new(config, [index as u8; 32]),
            address: SocketAddr::from(([192, 0, 2, 1 + index as u8], 1)).into(),
            up: setup.hop(index, index),
            down: setup.hop(index, setup.players + index),
            inputs: setup.inputs(index).into_iter(),
            sent: Vec::with_capacity(1 << 16),
            lengths: Vec::with_capacity(1 << 8),
            stats: Stats::default(),
        })
    }

    fn tick(&mut self, now: Duration, meter: &mut Meter) -> Result<()> {
        let arrived: Vec<_> = std::iter::from_fn(|| self.down.receive(now)).collect();
        arrived.iter().for_each(|one| meter.received.add(one));
        meter.library(|| {
            for datagram in &arrived {
                self.client.handle_datagram(now, datagram);
            }
            self.client
                .advance(now, |_, _| self.inputs.next().unwrap_or_default().into());
            while self.client.poll_event().is_some() {}
            while let Some(datagram) = self.client.poll_transmit(now) {
                self.sent.extend_from_slice(datagram);
                self.lengths.push(datagram.len());
            }
        });

        let mut rest = &self.sent[..];
        for length in self.lengths.drain(..) {
            let (datagram, later) = rest.split_at(length);
            meter.sent.add(datagram);
            self.up.send(now, datagram);
            rest = later;
        }
        self.sent.clear();

        let before = std::mem::replace(&mut self.stats, self.client.stats());
        meter.stalled_ticks += self.stats.stalled_ticks - before.stalled_ticks;
        meter.absent_ticks += self.stats.absent_ticks - before.absent_ticks;
        ensure!(self.client.take_desync().is_none(), "Carom found a desync");
        Ok(())
    }
}

pub struct CaromMatch<G: Played> {
    players: Vec<Player<G>>,
    server: Server,
}

impl<G: Played> CaromMatch<G> {
    pub fn new(setup: &Setup, game: &G::Setup) -> Result<Self> {
        let players = (0..setup.players).map(|index| Player::new(setup, index));
        // With a lasting key and the date, it also sends what lets a match outlive it.
        let config = Config {
            key: Some(SecretKey::from_bytes([7; 32])),
            ..Config::new(Hosted::refereed::<G>(game)?)
        };
        let mut server = Server::new(config, [u8::MAX; 32]);
        server.set_date(Duration::ZERO, SystemTime::now());
        Ok(Self {
            players: players.collect::<Result<_>>()?,
            server,
        })
    }

    /// The server answers each datagram at the moment it arrives, between the players' ticks.
    fn relay_until(&mut self, now: Duration) -> Result<()> {
        loop {
            let arrivals = self.players.iter().map(|player| player.up.next_arrival());
            let moment = arrivals.flatten().fold(now, Duration::min);
            for player in &mut self.players {
                player.up.receive_with(moment, |datagram| {
                    self.server
                        .handle_datagram(moment, player.address, datagram)
                });
            }
            self.server.handle_timeout(moment);
            while let Some((to, datagram)) = self.server.poll_transmit(moment) {
                let player = self.players.iter_mut().find(|player| player.address == to);
                let player = player.context("the server wrote to a stranger")?;
                player.down.send(moment, datagram);
            }
            if moment == now {
                return Ok(());
            }
        }
    }
}

impl<G: Played> Match for CaromMatch<G> {
    fn tick(&mut self, now: Duration, meters: &mut [Meter]) -> Result<()> {
        self.relay_until(now)?;
        let mut players = self.players.iter_mut().zip(meters);
        players.try_for_each(|(player, meter)| player.tick(now, meter))
    }

    fn is_playing(&self) -> bool {
        self.players
            .iter()
            .all(|player| matches!(player.client.status(), Status::Playing | Status::Absent))
    }
}
