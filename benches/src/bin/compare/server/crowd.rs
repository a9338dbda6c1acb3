//! Many matches at one server, and the timing of their packets.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use carom_benches::Dice;
use carom_sim::TICKS_PER_SECOND;

use super::{
    STAGGER_TICKS, TURN_TICKS, WARM_UP_TICKS,
    flood::Flood,
    network::{Transport, wall_clock},
    process::Process,
};

const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND as u64);
/// Between new players. That is well within the handshakes that a server allows.
pub const ARRIVAL_INTERVAL: Duration = Duration::from_micros(1050);
/// How long to wait for an answer that should have come.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// How long to wait for inputs on their way before taking them for lost.
const LOST_AFTER: Duration = Duration::from_millis(100);

pub trait Player {
    /// Working space that all players share.
    type Scratch: Default;
    fn is_seated(&self) -> bool;
    /// The ticks for which every other player's input has arrived.
    fn heard(&self) -> usize;
    /// Takes the next input from the script.
    fn play_tick(&mut self);
    fn handle_datagram(
        &mut self,
        now: Duration,
        datagram: &[u8],
        scratch: &mut Self::Scratch,
    ) -> Result<()>;
    fn poll_transmit<'s>(
        &'s mut self,
        now: Duration,
        scratch: &'s mut Self::Scratch,
    ) -> Option<&'s [u8]>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Load {
    /// Each tick's packets are spread evenly over the tick.
    Paced,
    /// The server is suspended while a tick's packets queue up, so that it always finds a full
    /// batch. A generator with one core could not otherwise keep ahead of it.
    Saturated,
}

/// What was measured in one turn.
#[derive(Default)]
pub struct Turn {
    pub inputs_sent: usize,
    /// Datagrams that brought a player a new tick of all the others.
    pub packets_relayed: usize,
    /// For each player and tick: from before the system call that sent the last of the others'
    /// inputs, until all had reached the player's socket.
    pub delays: Vec<Duration>,
    pub flood_packets: usize,
    pub cpu_time: Duration,
    pub preempted: Duration,
    /// What sending the inputs took, which is longer than their ticks if play fell behind.
    pub sending_time: Duration,
    /// That, and the wait for the last of them to arrive.
    pub elapsed: Duration,
}

/// A match's players are next to each other. Between turns, the server is suspended.
pub struct Crowd<P: Player> {
    pub server: Process,
    network: Box<dyn Transport>,
    epoch: Instant,
    seats: usize,
    players: Vec<P>,
    /// By player.
    played: Vec<usize>,
    scratch: P::Scratch,
    /// The order of sending within a tick. As in life, rivals are not in step.
    order: Vec<usize>,
    /// By match, then a row of its players for each tick.
    sent_at: Vec<Vec<Duration>>,
    in_flight: usize,
    turn: Turn,
}

impl<P: Player> Crowd<P> {
    pub fn seat<Group: IntoIterator<Item = P>>(
        server: Process,
        network: impl Transport + 'static,
        matches: usize,
        seats: usize,
        mut group: impl FnMut(usize) -> Group,
    ) -> Result<Self> {
        let (mut order, mut dice) = (Vec::from_iter(0..seats * matches), Dice::new(1));
        order.sort_by_cached_key(|_| dice.roll(u32::MAX));
        let mut crowd = Self {
            network: Box::new(network),
            server,
            epoch: Instant::now(),
            seats,
            players: Vec::new(),
            played: vec![0; seats * matches],
            scratch: Default::default(),
            order,
            sent_at: vec![Vec::new(); matches],
            in_flight: 0,
            turn: Turn::default(),
        };
        let mut arrived = Instant::now();
        while crowd.players.len() < seats * matches || !crowd.players.iter().all(P::is_seated) {
            ensure!(
                arrived.elapsed() < PATIENCE,
                "the server did not seat every player"
            );
            let is_next_due =
                arrived.elapsed() >= ARRIVAL_INTERVAL * seats as u32 || crowd.players.is_empty();
            if crowd.players.len() < seats * matches && is_next_due {
                arrived = Instant::now();
                crowd.players.extend(group(crowd.players.len() / seats));
            }
            while crowd.receive(None)? > 0 {}
            (0..crowd.players.len()).try_for_each(|player| crowd.send(player))?;
        }
        for tick in 0..STAGGER_TICKS {
            crowd.play_ahead(|_, game| tick < game % STAGGER_TICKS)?;
        }
        // Each match's tick starts at a place of its own in the order. Otherwise all would get their
        // last input, and send their frames, at the same moment.
        let starts = Vec::from_iter((0..matches).map(|_| dice.roll(crowd.order.len() as u32)));
        crowd.play_ahead(|place, game| place >= starts[game] as usize)?;
        crowd.server.suspend()?;
        Ok(crowd)
    }

    /// Plays one tick for the players who pass a test, given their place in the order and their match.
    fn play_ahead(&mut self, plays: impl Fn(usize, usize) -> bool) -> Result<()> {
        for place in 0..self.order.len() {
            let player = self.order[place];
            if plays(place, player / self.seats) {
                self.play_tick(player);
                self.send(player)?;
                self.receive(None)?;
            }
        }
        self.await_inputs(None)
    }

    /// Gives the server one turn.
    pub fn play(&mut self, load: Load, mut flood: Option<&mut Flood>) -> Result<Turn> {
        self.server.resume()?;
        self.run(WARM_UP_TICKS, load, flood.as_deref_mut())?;
        self.turn = Turn::default();
        let preempted = self.server.preempted()?;
        let (start, cpu_time) = (Instant::now(), self.server.cpu_time()?);
        let sending_time = self.run(TURN_TICKS, load, flood)?;
        self.server.suspend()?;
        Ok(Turn {
            cpu_time: self.server.cpu_time()? - cpu_time,
            preempted: self.server.preempted()? - preempted,
            sending_time,
            elapsed: start.elapsed(),
            ..std::mem::take(&mut self.turn)
        })
    }

    /// Plays some ticks, never faster than real time, and says how long it took to send them.
    fn run(&mut self, ticks: usize, load: Load, mut flood: Option<&mut Flood>) -> Result<Duration> {
        let (start, players, burst) =
            (Instant::now(), self.players.len(), self.network.capacity()?);
        let due = |slot: usize| start + TICK * slot as u32 / players as u32;
        for slot in 0..ticks * players {
            let place = slot % players;
            if load == Load::Paced || place.is_multiple_of(burst) {
                while Instant::now() < due(slot) {
                    self.receive(flood.as_deref_mut())?;
                }
            }
            match load {
                // Even when behind, or replies would overflow the socket.
                Load::Paced if slot.is_multiple_of(16) => {
                    while self.receive(flood.as_deref_mut())? > 16 {}
                }
                Load::Saturated if place.is_multiple_of(burst) => self.server.suspend()?,
                _ => {}
            }
            let player = self.order[place];
            self.play_tick(player);
            self.send(player)?;
            if let Some(flood) = &mut flood {
                self.turn.flood_packets += flood.send_share(&mut *self.network, slot, players)?;
            }
            if load == Load::Saturated
                && ((place + 1).is_multiple_of(burst) || place + 1 == players)
            {
                self.server.resume()?;
                self.await_inputs(None)?;
            }
        }
        let elapsed = start.elapsed().max(TICK * ticks as u32);
        self.await_inputs(flood)?;
        Ok(elapsed)
    }

    fn play_tick(&mut self, player: usize) {
        self.players[player].play_tick();
        let (rows, row) = (
            &mut self.sent_at[player / self.seats],
            self.played[player] * self.seats,
        );
        rows.resize(rows.len().max(row + self.seats), Duration::ZERO);
        rows[row + player % self.seats] = wall_clock();
        self.played[player] += 1;
        // It completes the tick for all the others, for the one who has yet to play it, or for nobody.
        let group = &self.played[player - player % self.seats..][..self.seats];
        let is_behind = |&&played: &&usize| played < self.played[player];
        self.in_flight += match group.iter().filter(is_behind).count() {
            0 => self.seats - 1,
            1 => 1,
            _ => 0,
        };
        self.turn.inputs_sent += 1;
    }

    fn await_inputs(&mut self, mut flood: Option<&mut Flood>) -> Result<()> {
        let start = Instant::now();
        while self.in_flight > 0 && start.elapsed() < LOST_AFTER {
            self.receive(flood.as_deref_mut())?;
        }
        Ok(())
    }

    fn send(&mut self, player: usize) -> Result<()> {
        let datagram = self.players[player].poll_transmit(self.epoch.elapsed(), &mut self.scratch);
        datagram.map_or(Ok(()), |datagram| self.network.send(player, datagram))
    }

    fn receive(&mut self, mut flood: Option<&mut Flood>) -> Result<usize> {
        let now = self.epoch.elapsed();
        self.network.receive(&mut |index, arrival, datagram| {
            let Some(player) = self.players.get_mut(index) else {
                flood
                    .iter_mut()
                    .for_each(|flood| flood.handle_datagram(index, datagram));
                return Ok(());
            };
            let (before, seats) = (player.heard(), self.seats);
            player.handle_datagram(now, datagram, &mut self.scratch)?;
            let rows = self.sent_at[index / seats].get(before * seats..player.heard() * seats);
            let rows = rows.context("the server logged a tick that nobody had played")?;
            for row in rows.chunks(seats) {
                let others = (0..seats).filter(|&other| other != index % seats);
                let last = others.map(|other| row[other]).max().unwrap_or_default();
                self.turn.delays.push(arrival.saturating_sub(last));
                self.in_flight -= 1;
            }
            self.turn.packets_relayed += usize::from(!rows.is_empty());
            Ok(())
        })
    }
}
