//! The sans-IO core: routes datagrams in and out.

use std::time::Duration;

use carom_net::{
    PublicKey, SecretKey,
    wire::{Connection, LinkId, Listener, Reply, Scratch, secret, steady},
};
use carom_sim::Rules;
use rand_chacha::ChaCha20Rng;
use rand_core::SeedableRng;

use crate::{
    Address, Limits, Metrics, Record,
    door::Door,
    guests::{GuestId, Role},
    json::Relay,
    limits::{PACKETS, SWEEP},
    lobby::Lobby,
    lookahead::Lookahead,
};

/// How a [`Server`] runs.
#[derive(Clone, Default)]
pub struct Config {
    /// The rules of every match.
    pub rules: Rules,
    /// The server's identity. None makes a fresh one.
    pub key: Option<SecretKey>,
    /// How much it takes on.
    pub limits: Limits,
    /// Whether to relay the article's JSON dialect, which has no encryption.
    pub allow_json: bool,
    /// Whether [`Server::poll_record`] gives each match that ends.
    pub keep_replays: bool,
}

/// A lobby, relay and referee, with no socket or clock of its own.
///
/// Hand it datagrams, call [`handle_timeout`](Self::handle_timeout), then send all that
/// [`poll_transmit`](Self::poll_transmit) gives. `now` is the time since any fixed moment.
pub struct Server {
    door: Door,
    lobby: Lobby,
    relay: Relay,
    now: Duration,
    next_sweep: Duration,
    scratch: Scratch,
    lookahead: Lookahead,
    /// The reply that `poll_transmit` is lending out.
    reply: Option<Reply>,
}

impl Server {
    /// A server with no guests. Its keys and tickets come from the seed, so take that from the system.
    pub fn new(config: Config, secret_seed: [u8; 32]) -> Self {
        let mut random = ChaCha20Rng::from_seed(secret_seed);
        let key = config
            .key
            .clone()
            .unwrap_or_else(|| SecretKey::from_bytes(secret(&mut random)));
        Self {
            door: Door::new(Listener::new(key, secret(&mut random)), config.limits),
            relay: Relay::new(&config, secret(&mut random)),
            lobby: Lobby::new(config, random),
            now: Duration::ZERO,
            next_sweep: Duration::ZERO,
            scratch: Scratch::default(),
            lookahead: Lookahead::default(),
            reply: None,
        }
    }

    /// The key that clients may pin.
    pub fn public_key(&self) -> PublicKey {
        self.door.listener.public_key()
    }

    /// Takes a datagram. Anything malformed or forged is counted, and changes nothing else.
    pub fn handle_datagram(&mut self, now: Duration, from: Address, datagram: &[u8]) {
        let now = steady(&mut self.now, now);
        self.lobby.metrics.packets_received += 1;
        // A first byte under 0x80 is never native: that is where the JSON dialect comes in.
        if let (Address::Udp { .. }, [..0x80, ..]) = (from, datagram) {
            return self
                .relay
                .handle_datagram(now, from, datagram, &mut self.lobby.metrics);
        }
        match LinkId::of(datagram) {
            Some(link) => {
                if self
                    .handle_packet(now, from, link.index(), datagram)
                    .is_none()
                {
                    self.lobby.metrics.packets_invalid += 1;
                }
            }
            None => self.door.knock(
                now,
                from,
                datagram,
                &mut self.lobby.guests,
                &mut self.lobby.metrics,
            ),
        }
    }

    /// Takes datagrams that arrived together. The result is that of
    /// [`handle_datagram`](Self::handle_datagram) on each, but a busy server gets there sooner.
    pub fn handle_datagrams<'a>(
        &mut self,
        now: Duration,
        batch: impl Iterator<Item = (Address, &'a [u8])> + Clone,
    ) {
        self.lookahead
            .scan(&self.lobby, batch.clone().map(|(_, datagram)| datagram));
        self.lookahead.prefetch(&self.lobby, 0);
        for (index, (from, datagram)) in batch.enumerate() {
            self.lookahead.prefetch(&self.lobby, index + 1);
            self.handle_datagram(now, from, datagram);
        }
    }

    /// None if the packet is not authentic.
    fn handle_packet(
        &mut self,
        now: Duration,
        from: Address,
        id: GuestId,
        datagram: &[u8],
    ) -> Option<()> {
        let lobby = &mut self.lobby;
        let guest = lobby.guests.all.get_mut(id)?;
        if let Role::Playing(game, _) = guest.role {
            // It arrives while the packet is being opened.
            lobby.matches[game].prefetch();
        }
        let packet = guest.connection.receive(now, datagram, &mut self.scratch)?;
        // Counted only once it is authentic, so that forgeries cannot use up a player's share.
        if !guest.packets.take(now, PACKETS) {
            lobby.metrics.rate_limited += 1;
            return Some(());
        }
        let (moved, response, closed) = (
            packet.newest && from != guest.address,
            packet.response,
            packet.closed,
        );
        if let Role::Playing(game, seat) = guest.role {
            lobby.matches[game].read_frame(now, seat, packet.frame, &mut lobby.guests);
        }
        while let Some(message) = lobby.guests[id].connection.poll_message().transpose() {
            let Ok(message) = message else {
                lobby.dismiss(now, id);
                return None;
            };
            lobby.handle(now, id, message);
        }
        if let Role::Playing(game, _) = lobby.guests[id].role {
            lobby.review(now, game);
        }
        if closed {
            lobby.dismiss(now, id);
        } else if moved {
            self.follow(now, id, from, response, datagram.len());
        }
        self.lobby.schedule(now, id);
        Some(())
    }

    /// Moves a guest to a new address once it has shown that it receives there. Otherwise a player
    /// could aim the server's packets at a stranger.
    fn follow(
        &mut self,
        now: Duration,
        id: GuestId,
        to: Address,
        response: Option<u32>,
        received: usize,
    ) {
        let guest = &mut self.lobby.guests[id];
        let tokens = self
            .door
            .listener
            .cookies(now, (to, guest.handshake.0, "move"))
            .map(|cookie| cookie as u32);
        if response.is_some_and(|response| tokens.contains(&response)) {
            guest.address = to;
        } else if received >= Connection::CHALLENGE_LEN {
            self.door
                .reply(to, guest.connection.challenge(tokens[0], &mut self.scratch));
        }
    }

    /// When [`handle_timeout`](Self::handle_timeout) next has work.
    pub fn poll_timeout(&self) -> Duration {
        let idle = self.lobby.guests.all.is_empty() && self.lobby.matches.is_empty();
        if idle && self.relay.players() == 0 {
            self.next_sweep + Duration::from_secs(1)
        } else {
            self.next_sweep
        }
    }

    /// Runs the timers, if they are due.
    pub fn handle_timeout(&mut self, now: Duration) {
        let now = steady(&mut self.now, now);
        if now >= self.next_sweep {
            if now.as_secs() != self.next_sweep.saturating_sub(SWEEP).as_secs() {
                self.door.tidy(now);
                self.relay.tidy(now);
            }
            self.next_sweep = now + SWEEP;
            self.lobby.sweep(now, &mut self.door);
            self.relay.sweep(now);
        }
    }

    /// The next datagram to send. Call it until it gives `None`.
    pub fn poll_transmit(&mut self, now: Duration) -> Option<(Address, &[u8])> {
        let now = steady(&mut self.now, now);
        let lobby = &mut self.lobby;
        let id = loop {
            match lobby.guests.next_awake() {
                Some(id) if lobby.deadline(id) <= now => break id,
                Some(id) => lobby.schedule(now, id),
                None if self.relay.has_datagram() => {
                    lobby.metrics.packets_sent += 1;
                    return self.relay.poll_transmit();
                }
                None => {
                    let (to, reply) = self.door.replies.pop_front()?;
                    lobby.metrics.packets_sent += 1;
                    return Some((to, self.reply.insert(reply).as_bytes()));
                }
            }
        };

        lobby.metrics.packets_sent += 1;
        let guest = &mut lobby.guests[id];
        let datagram = guest.connection.transmit(now, &mut self.scratch, |out| {
            if let Role::Playing(game, seat) = guest.role {
                lobby.matches[game].write_frame(seat, out);
            }
        });
        let to = guest.address;
        // If it has more, it goes to the back of the queue, so that a transfer holds up nobody.
        lobby.schedule(now, id);
        Some((to, datagram))
    }

    /// The next match that has ended, if [`Config::keep_replays`] is set.
    pub fn poll_record(&mut self) -> Option<Record> {
        self.lobby.records.pop_front()
    }

    /// Starts no more matches. Those running go on, and their players can still rejoin.
    pub fn drain(&mut self) {
        self.lobby.draining = true;
        self.relay.drain();
    }

    /// Drains, and ends the running matches as abandoned. Keep polling a little, so that the
    /// players hear of it.
    pub fn stop(&mut self, now: Duration) {
        let now = steady(&mut self.now, now);
        self.drain();
        self.relay.stop();
        for game in 0..self.lobby.matches.capacity() {
            if let Some(running) = self
                .lobby
                .matches
                .get_mut(game)
                .filter(|game| game.ending.is_none())
            {
                let ending = running.stopped(now, None, &mut self.lobby.desk);
                self.lobby.end(game, ending);
            }
        }
    }

    /// Whether no match is running, and everyone still connected has heard how things ended.
    pub fn is_idle(&self) -> bool {
        self.lobby.metrics.matches_running == 0
            && self.relay.is_idle()
            && self
                .lobby
                .guests
                .all
                .iter()
                .all(|(_, guest)| match guest.role {
                    _ if guest.connection.silence(self.now) > Duration::from_secs(2) => true,
                    Role::Playing(game, seat) => self.lobby.matches[game].chairs[seat].done,
                    Role::New | Role::Closed => true,
                    Role::Refused => guest.connection.backlog() == 0,
                    Role::Waiting | Role::Looking => {
                        !self.lobby.draining && guest.connection.backlog() == 0
                    }
                    Role::Offered(_) | Role::Watching { .. } => false,
                })
    }

    /// The counters and gauges.
    pub fn metrics(&self) -> Metrics {
        let (lobby, relay) = (&self.lobby, &self.relay);
        Metrics {
            connections: (lobby.guests.all.len() + relay.players()) as u64,
            matches_running: lobby.metrics.matches_running + relay.pairs() as u64,
            matches_held: (lobby.matches.len() + relay.pairs()) as u64,
            ..self.lobby.metrics
        }
    }
}
