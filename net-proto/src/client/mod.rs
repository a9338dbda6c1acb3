//! The native client: lobby, match, claims, rejoining and spectating.

mod account;
mod drive;
mod messages;
mod player;
mod spectator;

use std::time::Duration;

use carom_sim::{HeapLedger, HeapWorld, Input, Rules};
use player::Player;
use rand_chacha::ChaCha20Rng;
use rand_core::SeedableRng;
use spectator::Spectator;

use crate::{
    DesyncReport, Failure, Name, Netcode, PublicKey, Replay, Request, Ticket, Verdict, line::Line,
    link::secret, message::ToServer,
};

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

/// A player or spectator at a Carom server. Drive it as a [`Session`](crate::Session).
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
        self.player().and(self.ticket)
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
        if let Some(player) = self.player_mut() {
            player.peer.set_delay(delay);
        }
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

    fn send(&mut self, message: &ToServer) {
        if let Some(connection) = self.line.connection() {
            connection.send(message);
        }
    }
}

fn player_in(current: &mut Option<Match>) -> Option<&mut Player> {
    match &mut current.as_mut()?.role {
        Role::Player(player) => Some(player),
        Role::Spectator(_) => None,
    }
}
