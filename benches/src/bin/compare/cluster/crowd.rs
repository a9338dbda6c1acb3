//! Real clients, each run as a game would: once a frame.

use std::{
    collections::{BTreeSet, HashMap},
    net::SocketAddr,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use carom_net::Duel;
use carom_netcode::{
    Client, ClientConfig, Endpoint, Name, Request, Room, Status,
    netem::{Pipe, Profile},
};
use carom_sim::{Input, TICKS_PER_SECOND};

use crate::{
    controls::Controls,
    server::{
        native::seed,
        network::{Network, Transport},
    },
};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND as u64);
/// Players who are run between two looks at the socket, when there is no time to spare.
const BETWEEN_READS: usize = 8;

pub struct Player {
    pub client: Client<Duel>,
    /// The server that it calls.
    pub home: SocketAddr,
    /// The bytes that it has sent while it was reconnecting.
    pub uploaded: usize,
    inputs: Box<dyn Iterator<Item = Input>>,
    /// The whole round trip is spent here.
    down: Pipe,
    ran_at: Duration,
}

impl Player {
    pub fn new(number: usize, room: Option<Room>, home: SocketAddr) -> Self {
        let name = Name::lossy("Load");
        let config = ClientConfig::new(Request::Play { name, room });
        Self {
            client: Client::new(config, seed(number)),
            home,
            uploaded: 0,
            inputs: Box::new(Controls::Analog.inputs(number as u64)),
            down: Pipe::new(Profile::PERFECT, 0),
            ran_at: Duration::ZERO,
        }
    }

    /// Where its datagrams go.
    pub fn server(&self) -> SocketAddr {
        self.client.destination().map_or(self.home, |to| to.udp)
    }

    /// Takes what has arrived, and plays the ticks that are due.
    pub fn advance(&mut self, now: Duration) -> Result<()> {
        self.down
            .receive_with(now, |datagram| self.client.handle_datagram(now, datagram));
        self.client
            .advance(now, |_, _| self.inputs.next().unwrap_or_default().into());
        while self.client.poll_event().is_some() {}
        if let Some(failure) = self.client.failure() {
            bail!("a player failed: {failure}");
        }
        ensure!(self.client.take_desync().is_none(), "a game differed");
        Ok(())
    }
}

/// Is shown a player's number, the player and the time, and says whether the player stays.
pub trait Stays: FnMut(usize, &Player, Duration) -> Result<bool> {}
impl<F: FnMut(usize, &Player, Duration) -> Result<bool>> Stays for F {}

pub struct Crowd {
    network: Network,
    /// By number, which also gives each its address.
    players: HashMap<usize, Box<Player>>,
    order: Vec<usize>,
    /// Those who are looking for their match.
    away: BTreeSet<usize>,
    round_trip: Duration,
    /// A moment, and the players' time then.
    epoch: (Instant, Duration),
    pub frames: u32,
}

impl Crowd {
    /// A crowd whose clock goes on from `now`.
    pub fn new(server: SocketAddr, now: Duration, round_trip: Duration) -> Result<Self> {
        Ok(Self {
            network: Network::new(server)?,
            players: HashMap::new(),
            order: Vec::new(),
            away: BTreeSet::new(),
            round_trip,
            epoch: (Instant::now(), now),
            frames: 0,
        })
    }

    pub fn now(&self) -> Duration {
        self.epoch.1 + self.epoch.0.elapsed()
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn player(&self, number: usize) -> &Player {
        &self.players[&number]
    }

    pub fn add(&mut self, number: usize, mut player: Player) {
        player.down.profile.delay = self.round_trip;
        self.players.insert(number, Box::new(player));
        self.order.push(number);
    }

    /// Runs everyone once, spread over a sixtieth of a second, or for as long as that takes.
    ///
    /// In life each has a machine of its own. So when this core falls behind, those who are looking
    /// for their match still get their 60 turns a second, and those who are playing get fewer.
    pub fn frame(&mut self, mut stays: impl Stays) -> Result<()> {
        let (start, count) = (Instant::now(), self.order.len());
        let mut hurried_at = start;
        for place in 0..count {
            if place.is_multiple_of(BETWEEN_READS) {
                while self.receive()? > BETWEEN_READS {}
            }
            while start.elapsed() < FRAME * place as u32 / count as u32 {
                self.receive()?;
            }
            self.turn(self.order[place], &mut stays)?;
            if hurried_at.elapsed() >= FRAME {
                hurried_at = Instant::now();
                self.hurry(&mut stays)?;
            }
        }
        self.order.retain(|own| self.players.contains_key(own));
        while start.elapsed() < FRAME {
            self.receive()?;
        }
        self.frames += 1;
        Ok(())
    }

    fn hurry(&mut self, stays: &mut impl Stays) -> Result<()> {
        let now = self.now();
        for number in self.away.clone() {
            let player = &self.players[&number];
            let has_mail = player.down.next_arrival().is_some_and(|at| at <= now);
            if has_mail && now >= player.ran_at + FRAME {
                self.turn(number, stays)?;
                self.receive()?;
            }
        }
        Ok(())
    }

    fn turn(&mut self, number: usize, stays: &mut impl Stays) -> Result<()> {
        let now = self.now();
        let Some(player) = self.players.get_mut(&number) else {
            return Ok(());
        };
        player.ran_at = now;
        player.advance(now)?;
        let is_staying = stays(number, player, now)?;
        if !is_staying {
            player.client.leave();
        }
        let (to, status) = (player.server(), player.client.status());
        while let Some(datagram) = player.client.poll_transmit(now) {
            player.uploaded += datagram.len() * usize::from(status == Status::Reconnecting);
            self.network.send_to(number, to, datagram)?;
        }
        match status {
            Status::Reconnecting | Status::Paused if is_staying => self.away.insert(number),
            _ => self.away.remove(&number),
        };
        if !is_staying {
            self.players.remove(&number);
        }
        Ok(())
    }

    /// Lets everyone play on for a time.
    pub fn run(&mut self, time: Duration) -> Result<()> {
        let end = self.now() + time;
        while self.now() < end {
            self.frame(|_, _, _| Ok(true))?;
        }
        Ok(())
    }

    fn receive(&mut self) -> Result<usize> {
        let now = self.now();
        self.network.receive(&mut |number, _, datagram| {
            if let Some(player) = self.players.get_mut(&number) {
                player.down.send(now, datagram);
            }
            Ok(())
        })
    }
}
