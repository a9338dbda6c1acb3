//! The native client: lobby, match, claims, rejoining and spectating.

mod account;
mod messages;
mod player;
mod spectator;

use std::time::Duration;

use carom_sim::{Event, HeapLedger, HeapWorld, Input, Rules};
use player::Player;
use rand_chacha::ChaCha20Rng;
use rand_core::SeedableRng;
use spectator::Spectator;

use crate::{
    Controls, DesyncReport, Endpoint, Failure, Name, Netcode, Notice, PublicKey, Replay, Request,
    Session, Stats, Status, Ticket, Verdict, View,
    connection::Urgency,
    line::{Heard, Line},
    link::secret,
    message::ToServer,
    wire::steady,
};

/// Silence after which a match shows as reconnecting.
const QUIET: Duration = Duration::from_secs(1);
/// Silence after which a connection is given up for a new one.
const REDIAL_AFTER: Duration = Duration::from_secs(5);
/// How long to dial a server that has never answered.
const FIRST_DIAL: Duration = Duration::from_secs(5);
/// How long to dial one that has: past the longest pause, so as to learn the result.
const LATER_DIAL: Duration = Duration::from_secs(35);

/// What a [`Client`] is to do.
#[derive(Clone, Debug)]
pub struct ClientConfig {
    /// Play, watch or rejoin.
    pub request: Request,
    /// Rollback unless changed.
    pub netcode: Netcode,
    /// Talk only to the server that holds this key.
    pub server_key: Option<PublicKey>,
}

impl ClientConfig {
    /// The request, with rollback and any server.
    pub fn new(request: Request) -> Self {
        Self {
            request,
            netcode: Netcode::default(),
            server_key: None,
        }
    }
}

/// Whether the same two can play again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rematch {
    /// Neither has asked.
    Open,
    /// We have asked.
    Asked,
    /// The rival has asked.
    Offered,
    /// The match is not over, or the rival has gone.
    Unavailable,
}

enum Role {
    Player(Box<Player>),
    Spectator(Box<Spectator>),
}

struct Match {
    names: [Name; 2],
    role: Role,
    verdict: Option<Verdict>,
}

impl Match {
    fn new(names: [Name; 2], role: Role) -> Self {
        Self {
            names,
            role,
            verdict: None,
        }
    }
}

/// A player or spectator at a Carom server. Drive it as a [`Session`].
///
/// When its connection is lost it dials again, and takes its seat or its place in the room back.
pub struct Client {
    config: ClientConfig,
    random: ChaCha20Rng,
    now: Duration,
    line: Line,
    /// When to stop dialing. It is set by the first frame that dials, so time asleep does not count.
    give_up_at: Option<Duration>,
    server_key: Option<PublicKey>,
    ticket: Option<Ticket>,
    /// A player's match, until all of its log is here.
    loading: Option<(Rules, [Name; 2], [Vec<Input>; 2])>,
    current: Option<Match>,
    /// Whether `current` belongs to this connection, and not to a lost one.
    live: bool,
    rematch: Rematch,
    /// Set once the client has hung up for good.
    failure: Option<Failure>,
}

impl Client {
    /// A client that starts dialing. Its keys come from the seed, so take that from the system.
    pub fn new(config: ClientConfig, secret_seed: [u8; 32]) -> Self {
        let mut random = ChaCha20Rng::from_seed(secret_seed);
        Self {
            config,
            line: Line::dial(secret(&mut random)),
            random,
            now: Duration::ZERO,
            give_up_at: None,
            server_key: None,
            ticket: None,
            loading: None,
            current: None,
            live: false,
            rematch: Rematch::Unavailable,
            failure: None,
        }
    }

    /// What to store in order to rejoin the running match after a restart.
    pub fn ticket(&self) -> Option<Ticket> {
        self.ticket
    }

    /// The key of the server that answered, to pin next time.
    pub fn server_key(&self) -> Option<PublicKey> {
        self.server_key
    }

    /// Asks for, or accepts, another match against the same rival.
    pub fn ask_rematch(&mut self) {
        if matches!(self.rematch(), Rematch::Open | Rematch::Offered) {
            self.rematch = Rematch::Asked;
            self.send(&ToServer::Rematch);
        }
    }

    /// Whether the same two can play again.
    pub fn rematch(&self) -> Rematch {
        let open = self.failure.is_none() && self.verdict().is_some() && self.player().is_some();
        if open {
            self.rematch
        } else {
            Rematch::Unavailable
        }
    }

    /// Fixes the input delay from now on, or lets it follow the link.
    pub fn set_delay(&mut self, delay: Option<u32>) {
        self.config.netcode.delay = delay;
        self.player_mut()
            .into_iter()
            .for_each(|player| player.peer.set_delay(delay));
    }

    /// The match's replay, once it has ended.
    pub fn replay(&self) -> Option<Replay> {
        let current = self.current.as_ref()?;
        let (witness, world, log) = match &current.role {
            Role::Player(player) => (
                &player.account.witness,
                player.peer.confirmed(),
                player.peer.inputs(),
            ),
            Role::Spectator(spectator) => (&spectator.witness, &spectator.world, &spectator.log),
        };
        Some(witness.replay(world.rules(), &current.names, log, current.verdict?))
    }

    /// The last confirmed states, once, if the two sides' games have been found to differ.
    pub fn take_desync(&mut self) -> Option<DesyncReport> {
        self.player_mut()?.desync.take()
    }

    /// A player's ledger of both sides' claims.
    pub fn ledger(&self) -> Option<&HeapLedger> {
        Some(&self.player()?.account.ledger)
    }

    /// A player's last confirmed states, oldest first, 128 at most.
    pub fn confirmed_states(&self) -> impl DoubleEndedIterator<Item = &HeapWorld> {
        self.player()
            .into_iter()
            .flat_map(|player| player.account.states())
    }

    /// Alters a player's confirmed world, to test what happens on a desync.
    pub fn corrupt(&mut self, alter: impl FnOnce(&mut HeapWorld)) {
        if let Some(player) = self.player_mut() {
            alter(player.peer.confirmed_mut());
        }
    }

    fn verdict(&self) -> Option<Verdict> {
        self.current.as_ref()?.verdict
    }

    fn player(&self) -> Option<&Player> {
        match &self.current.as_ref()?.role {
            Role::Player(player) => Some(player),
            Role::Spectator(_) => None,
        }
    }

    fn player_mut(&mut self) -> Option<&mut Player> {
        player_in(&mut self.current)
    }

    fn urgency(&self) -> Urgency {
        self.player()
            .filter(|_| self.live)
            .map_or(Urgency::Idle, |player| player.peer.urgency())
    }

    fn send(&mut self, message: &ToServer) {
        self.line
            .connection()
            .into_iter()
            .for_each(|connection| connection.send(message));
    }

    fn hang_up(&mut self, failure: Failure) {
        self.failure.get_or_insert(failure);
        self.line
            .connection()
            .into_iter()
            .for_each(|connection| connection.close());
    }

    fn lose_connection(&mut self) {
        if self.verdict().is_some() {
            return self.hang_up(Failure::ServerLost);
        }
        self.line.redial(secret(&mut self.random));
        (self.loading, self.live) = (None, false);
    }

    fn check_connection(&mut self) {
        if self
            .line
            .silence(self.now)
            .is_some_and(|silence| silence >= REDIAL_AFTER)
        {
            self.lose_connection();
        }
        if !self.line.is_open() {
            let (patience, failure) = match self.server_key {
                None => (FIRST_DIAL, Failure::NoServer),
                Some(_) => (LATER_DIAL, Failure::ServerLost),
            };
            if self.now >= *self.give_up_at.get_or_insert(self.now + patience) {
                self.hang_up(failure);
            }
        }
    }
}

fn player_in(current: &mut Option<Match>) -> Option<&mut Player> {
    match &mut current.as_mut()?.role {
        Role::Player(player) => Some(player),
        Role::Spectator(_) => None,
    }
}

impl Endpoint for Client {
    fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        if self.failure.is_some() {
            return;
        }
        let now = steady(&mut self.now, now);
        let (result, closed) = match self.line.receive(now, datagram) {
            None => return,
            // A full server may have room again before our seat is lost.
            Some(Heard::Rejected(Failure::Refused(_))) if self.ticket.is_some() => return,
            Some(Heard::Rejected(failure)) => (Err(failure), false),
            Some(Heard::Opened(key)) => (self.greet(key), false),
            Some(Heard::Packet(packet)) => {
                if let Some(player) = player_in(&mut self.current).filter(|_| self.live) {
                    player.peer.read_frame(now, packet.frame);
                }
                let closed = packet.closed;
                self.give_up_at = None;
                (self.read_messages(), closed)
            }
        };
        match result {
            Err(failure) => self.hang_up(failure),
            Ok(()) if closed => self.lose_connection(),
            Ok(()) => {}
        }
    }

    fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]> {
        if self.failure.is_some() && !self.line.is_open() {
            return None;
        }
        let (now, urgency) = (steady(&mut self.now, now), self.urgency());
        let player = player_in(&mut self.current).filter(|_| self.live);
        self.line.poll_transmit(now, urgency, |out| {
            player
                .into_iter()
                .for_each(|player| player.peer.write_frame(out))
        })
    }

    fn poll_timeout(&self) -> Duration {
        if self.failure.is_some() && !self.line.is_open() {
            return Duration::MAX;
        }
        let running = self
            .current
            .as_ref()
            .filter(|current| current.verdict.is_none() && self.failure.is_none());
        let tick = running.and_then(|current| match &current.role {
            Role::Player(player) => Some(player.peer.poll_timeout()),
            Role::Spectator(spectator) => Some(spectator.clock.as_ref()?.deadline(0)),
        });
        self.line
            .deadline(self.urgency())
            .min(tick.unwrap_or(Duration::MAX))
    }
}

impl Session for Client {
    fn advance(&mut self, now: Duration, controls: Controls<'_>) {
        let now = steady(&mut self.now, now);
        if self.failure.is_some() {
            return;
        }
        self.check_connection();
        match self
            .current
            .as_mut()
            .filter(|current| current.verdict.is_none())
            .map(|current| &mut current.role)
        {
            Some(Role::Player(player)) => {
                player.advance(now, controls, self.line.connection().filter(|_| self.live))
            }
            Some(Role::Spectator(spectator)) => spectator.advance(now),
            None => {}
        }
    }

    fn poll_event(&mut self) -> Option<Notice<Event>> {
        match &mut self.current.as_mut()?.role {
            Role::Player(player) => player.peer.poll_event(),
            Role::Spectator(spectator) => spectator.notices.queue.pop_front(),
        }
    }

    fn status(&self) -> Status {
        let quiet = !self.live
            || self
                .line
                .silence(self.now)
                .is_none_or(|silence| silence >= QUIET);
        let Some(current) = &self.current else {
            let waiting = self.line.is_open() && !matches!(self.config.request, Request::Rejoin(_));
            return self.failure.map_or(
                if waiting {
                    Status::Waiting
                } else {
                    Status::Connecting
                },
                Status::Failed,
            );
        };
        match (current.verdict, self.failure, &current.role) {
            (Some(verdict), ..) => Status::Ended(verdict),
            (_, Some(failure), _) => Status::Failed(failure),
            _ if quiet => Status::Reconnecting,
            (.., Role::Player(player)) if self.now < player.start => {
                Status::Countdown(player.start - self.now)
            }
            (.., Role::Player(player)) if player.peer.is_paused() => Status::Paused,
            (.., Role::Spectator(spectator)) if spectator.clock.is_none() => Status::Paused,
            _ => Status::Playing,
        }
    }

    fn view(&self) -> Option<View<'_>> {
        let Match {
            names,
            role,
            verdict,
        } = self.current.as_ref()?;
        let (world, seat, health, phase) = match role {
            Role::Player(player) => (
                player.peer.predicted(),
                Some(player.seat),
                player.account.ledger.health(),
                player.peer.phase(self.now),
            ),
            Role::Spectator(spectator) => {
                let phase = spectator
                    .clock
                    .as_ref()
                    .map_or(1.0, |clock| clock.phase(self.now));
                (&spectator.world, None, spectator.world.health(), phase)
            }
        };
        Some(View {
            world,
            seat,
            names,
            health: verdict.map_or(health, |verdict| verdict.health),
            phase,
        })
    }

    fn stats(&self) -> Stats {
        self.line.stats(
            self.player()
                .map(|player| player.peer.stats())
                .unwrap_or_default(),
        )
    }

    fn leave(&mut self) {
        self.ticket = None;
        self.hang_up(Failure::Left);
    }
}
