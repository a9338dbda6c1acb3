//! The sans-IO core: routes datagrams in and out.

use std::time::{Duration, SystemTime};

use carom_netcode::{
    Destination, Label, PublicKey, SecretKey,
    internal::{Connection, LinkId, Listener, Reply, Scratch, secret, steady},
};
use rand_chacha::ChaCha20Rng;
use rand_core::SeedableRng;

#[cfg(feature = "duel")]
use crate::json::Relay;
use crate::{
    Address, Admission, AdmissionId, Config, Metrics, Record,
    cluster::store,
    limits::{PACKETS, SUSPENDED, SWEEP},
    lobby::{Lobby, Lookahead},
    sessions::{Acceptor, SessionId, State},
};

/// A lobby, relay and referee, with no socket or clock of its own.
///
/// Hand it datagrams, call [`handle_timeout`](Self::handle_timeout), then send all that
/// [`poll_transmit`](Self::poll_transmit) gives. `now` is the time since any fixed moment.
pub struct Server {
    acceptor: Acceptor,
    lobby: Lobby,
    #[cfg(feature = "duel")]
    json: Relay,
    now: Duration,
    next_sweep: Duration,
    scratch: Scratch,
    lookahead: Lookahead,
    /// The reply that `poll_transmit` is lending out.
    reply: Option<Reply>,
}

impl Server {
    /// A server with no clients. Its keys and its matches' seeds come from this seed, so take that
    /// from the system.
    pub fn new(config: Config, secret_seed: [u8; 32]) -> Self {
        let mut random = ChaCha20Rng::from_seed(secret_seed);
        let [fresh_key, listener_seed, _json_seed] = [(); 3].map(|()| secret(&mut random));
        let key = config
            .key
            .clone()
            .unwrap_or(SecretKey::from_bytes(fresh_key));
        Self {
            acceptor: Acceptor::new(Listener::new(key, listener_seed), config.limits),
            #[cfg(feature = "duel")]
            json: Relay::new(&config, _json_seed),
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
        self.acceptor.listener.public_key()
    }

    /// Tells it the date, at the start and now and then. With a [lasting key](Config::key) it then
    /// gives its players receipts, and takes back the matches of an earlier run.
    pub fn set_date(&mut self, now: Duration, date: SystemTime) {
        let (now, date) = (
            self.advance_to(now),
            date.duration_since(SystemTime::UNIX_EPOCH),
        );
        self.lobby.set_date(
            now,
            steady(&mut { Duration::ZERO }, date.unwrap_or_default()),
        );
    }

    /// Joins a cluster, once it has a key and the date.
    pub(crate) fn join(&mut self, at: Destination) {
        self.lobby.join(at);
    }

    /// What the names in the store start with. Clusters with other keys can share one.
    #[cfg(feature = "shell")]
    pub(crate) fn cluster_name(&self) -> u64 {
        (self.lobby.issuer.as_ref()).map_or(0, |issuer| issuer.keys.name(&"cluster") as u64)
    }

    pub(crate) fn poll_store(&mut self) -> Option<store::Request> {
        self.lobby.cluster.as_mut()?.requests.pop_front()
    }

    pub(crate) fn handle_store(&mut self, now: Duration, reply: store::Reply) {
        let now = self.advance_to(now);
        self.lobby.handle_store(now, reply);
    }

    /// Moves the clock on. Time in which the server did not run is held against no player.
    #[inline]
    fn advance_to(&mut self, now: Duration) -> Duration {
        let before = self.now;
        let now = steady(&mut self.now, now);
        if now > before + SUSPENDED {
            self.lobby.wake(now, now - before);
        }
        now
    }

    /// Takes a datagram. Anything malformed or forged is counted, and changes nothing else.
    pub fn handle_datagram(&mut self, now: Duration, from: Address, datagram: &[u8]) {
        let now = self.advance_to(now);
        self.route(now, from, datagram);
    }

    /// Takes datagrams that arrived together. The result is that of
    /// [`handle_datagram`](Self::handle_datagram) on each, but a busy server gets there sooner.
    pub fn handle_datagrams<'a>(
        &mut self,
        now: Duration,
        batch: impl Iterator<Item = (Address, &'a [u8])> + Clone,
    ) {
        let now = self.advance_to(now);
        self.lookahead
            .scan(&self.lobby, batch.clone().map(|(_, datagram)| datagram));
        self.lookahead.prefetch(&self.lobby, 0);
        for (index, (from, datagram)) in batch.enumerate() {
            self.lookahead.prefetch(&self.lobby, index + 1);
            self.route(now, from, datagram);
        }
    }

    fn route(&mut self, now: Duration, from: Address, datagram: &[u8]) {
        self.lobby.metrics.packets_received += 1;
        // A first byte under 0x80 is never native.
        #[cfg(feature = "duel")]
        if let (Address::Udp { .. }, [..0x80, ..]) = (from, datagram) {
            return self
                .json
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
            None => self.acceptor.handle(
                now,
                from,
                datagram,
                &mut self.lobby.sessions,
                &mut self.lobby.metrics,
            ),
        }
    }

    /// None if the packet is not authentic.
    fn handle_packet(
        &mut self,
        now: Duration,
        from: Address,
        id: SessionId,
        datagram: &[u8],
    ) -> Option<()> {
        let lobby = &mut self.lobby;
        let session = lobby.sessions.all.get_mut(id)?;
        let packet = session
            .connection
            .receive(now, datagram, &mut self.scratch)?;
        // Counted only once it is authentic, so that forgeries cannot use up a player's share.
        if !session.packets.take(now, PACKETS) {
            lobby.metrics.rate_limited += 1;
            return Some(());
        }
        let (moved, response, closed) = (
            packet.newest && from != session.address,
            packet.response,
            packet.closed,
        );
        if let State::Playing { game, seat } = session.state {
            lobby.matches[game].read_frame(now, seat.into(), packet.frame, &mut lobby.sessions);
        }
        while let Some(message) = lobby.sessions[id].connection.poll_message().transpose() {
            let Ok(message) = message else {
                lobby.dismiss(now, id);
                return None;
            };
            lobby.handle(now, id, message);
        }
        if closed {
            lobby.dismiss(now, id);
        } else {
            lobby.follow_up(now, id);
        }
        if moved && !closed {
            self.follow(now, id, from, response, datagram.len());
        }
        self.lobby.schedule(now, id);
        Some(())
    }

    /// Moves a session to a new address once it has shown that it receives there. Otherwise a
    /// player could aim the server's packets at a stranger.
    fn follow(
        &mut self,
        now: Duration,
        id: SessionId,
        to: Address,
        response: Option<u32>,
        received: usize,
    ) {
        let session = &mut self.lobby.sessions[id];
        let tokens = self
            .acceptor
            .listener
            .cookies(now, (to, session.details.handshake.0, "move"))
            .map(|cookie| cookie as u32);
        if response.is_some_and(|response| tokens.contains(&response)) {
            session.address = to;
        } else if received >= Connection::CHALLENGE_LEN {
            self.acceptor.reply(
                to,
                session.connection.challenge(tokens[0], &mut self.scratch),
            );
        }
    }

    /// When [`handle_timeout`](Self::handle_timeout) next has work.
    pub fn poll_timeout(&self) -> Duration {
        let idle = self.lobby.sessions.all.is_empty()
            && self.lobby.running == 0
            && self.lobby.cluster.is_none()
            && self.json_players() == 0;
        self.next_sweep + if idle { SUSPENDED / 4 } else { Duration::ZERO }
    }

    /// Runs the timers, if they are due.
    pub fn handle_timeout(&mut self, now: Duration) {
        let now = self.advance_to(now);
        if now < self.next_sweep {
            return;
        }
        if now.as_secs() != self.next_sweep.saturating_sub(SWEEP).as_secs() {
            self.acceptor.tidy(now);
            #[cfg(feature = "duel")]
            self.json.tidy(now);
        }
        self.next_sweep = now + SWEEP;
        self.lobby.sweep(now, &mut self.acceptor);
        #[cfg(feature = "duel")]
        self.json.sweep(now);
    }

    /// The next datagram to send. Call it until it gives `None`.
    pub fn poll_transmit(&mut self, now: Duration) -> Option<(Address, &[u8])> {
        let now = self.advance_to(now);
        let lobby = &mut self.lobby;
        let (id, urgency) = loop {
            let Some(id) = lobby.sessions.next_awake() else {
                #[cfg(feature = "duel")]
                if self.json.has_datagram() {
                    lobby.metrics.packets_sent += 1;
                    return self.json.poll_transmit();
                }
                let (to, reply) = self.acceptor.replies.pop_front()?;
                lobby.metrics.packets_sent += 1;
                return Some((to, self.reply.insert(reply).as_bytes()));
            };
            match lobby.deadline(id) {
                (due, urgency) if due <= now => break (id, urgency),
                _ => lobby.schedule(now, id),
            }
        };

        lobby.metrics.packets_sent += 1;
        let session = &mut lobby.sessions[id];
        let datagram = session
            .connection
            .transmit(now, &mut self.scratch, urgency, |out| {
                if let State::Playing { game, seat } = session.state {
                    lobby.matches[game].write_frame(seat.into(), out);
                }
            });
        let to = session.address;
        // If it has more, it goes to the back of the queue, so that a transfer holds up nobody.
        lobby.schedule(now, id);
        Some((to, datagram))
    }

    /// The next newcomer to decide on, if [`Config::check_admission`] is set.
    pub fn poll_admission(&mut self) -> Option<Admission> {
        self.lobby.admissions.pop_front()
    }

    /// Lets a newcomer in, or turns it away with a reason of up to 31 ASCII characters. One that
    /// has had no answer for ten seconds is turned away.
    pub fn admit(&mut self, now: Duration, id: AdmissionId, decision: Result<(), &str>) {
        let now = self.advance_to(now);
        self.lobby.admit(now, id, decision.map_err(Label::new));
    }

    /// The next match that has ended, if [`Config::keep_records`] is set.
    ///
    /// With receipts, it comes only once the players can no longer bring the match back. That is
    /// when they have heard the result, or at most 45 s later.
    pub fn poll_record(&mut self) -> Option<Record> {
        self.lobby.records.pop_front()
    }

    /// Lets [`poll_record`](Self::poll_record) give the records that it is keeping back. Call it
    /// before the program exits.
    pub fn release_records(&mut self, now: Duration) {
        let now = self.advance_to(now);
        self.lobby.release_records(now);
    }

    /// Readies it to exit and leave its running matches to its next run. It serves on, but gives no
    /// verdict whose record would have to be kept back for long.
    pub fn prepare_restart(&mut self) {
        self.lobby.is_restarting = true;
    }

    /// Whether it is keeping any record back. A restart that waits for that loses none.
    pub fn holds_records(&self) -> bool {
        self.lobby.holds_records()
    }

    /// Starts no more matches. Those running go on, and their players can still rejoin. In a cluster,
    /// they are handed to other servers.
    pub fn drain(&mut self) {
        self.lobby.drain(self.now);
        #[cfg(feature = "duel")]
        self.json.drain();
    }

    /// Drains, and ends the running matches as abandoned. Keep polling a little, so that the
    /// players hear of it.
    pub fn stop(&mut self, now: Duration) {
        let now = self.advance_to(now);
        self.drain();
        self.lobby.stop(now);
        #[cfg(feature = "duel")]
        self.json.stop();
    }

    /// Whether no match is running, and everyone has heard how things ended or has given up.
    pub fn is_idle(&self) -> bool {
        #[cfg(feature = "duel")]
        if !self.json.is_idle() {
            return false;
        }
        self.lobby.is_idle(self.now)
    }

    /// The counters and gauges.
    pub fn metrics(&self) -> Metrics {
        let (lobby, json) = (&self.lobby, self.json_players());
        Metrics {
            connections: (lobby.sessions.all.len() + json) as u64,
            matches_running: (lobby.running + json / 2) as u64,
            matches_held: (lobby.matches.len() + lobby.recoveries.len() + json / 2) as u64,
            cluster_servers: (lobby.linked(self.now))
                .map_or(0, |own| own.others(self.now).count() as u64 + 1),
            spectators: lobby.spectators as u64,
            ..lobby.metrics
        }
    }

    fn json_players(&self) -> usize {
        cfg_select! {
            feature = "duel" => self.json.players(),
            _ => 0,
        }
    }

    pub(crate) fn check_invariants(&self) -> Result<(), &'static str> {
        self.lobby.check_invariants(&self.acceptor)
    }
}
