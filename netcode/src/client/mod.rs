//! A player's or spectator's side of a match: at a server, or straight to the other player.

mod direct;
mod drive;
mod messages;
mod offline;
mod player;
mod route;
mod session;
mod spectator;
mod status;

use std::time::Duration;

use rand_chacha::ChaCha20Rng;
use rand_core::SeedableRng;

pub use self::{
    direct::{Direct, DirectStatus},
    offline::Offline,
    status::{Failure, Rematch, Stats, Status, View},
};
use self::{
    route::Route,
    session::{Phase, Role, Session},
};
use crate::{
    game::{Game, GameInfo, Log, SeatSet, SetupError},
    protocol::{
        Held, Lobby, MAX_TOKEN_BYTES, Refusal, Request, Secret, SetupChoice, Ticket, ToServer,
    },
    replay::{DesyncReport, Replay},
    rollback::{Netcode, Notice},
    transport::{Outgoing, PublicKey, secret},
};

/// Silence after which the client dials again, and a match shows as reconnecting.
const QUIET: Duration = Duration::from_secs(1);

/// What a [`Client`] is to do.
#[derive(Clone, Debug)]
pub struct ClientConfig {
    /// Play, watch or rejoin.
    pub request: Request,
    /// Rollback unless changed.
    pub netcode: Netcode,
    /// Talk only to the server that holds this key.
    pub server_key: Option<PublicKey>,
    /// The size of the match to ask for; the game's smallest unless changed. In a room, the first
    /// player's choice holds.
    pub seats: Option<u8>,
    /// The setup to ask for.
    pub setup: SetupChoice,
    /// For the server's admission hook, such as a sign-in token; up to [`MAX_TOKEN_BYTES`]. Pin the
    /// server's key if it is a secret.
    pub token: String,
}

impl ClientConfig {
    /// The request, with rollback, any server, and the default size and setup.
    pub fn new(request: Request) -> Self {
        Self {
            request,
            netcode: Netcode::default(),
            server_key: None,
            seats: None,
            setup: SetupChoice::Default,
            token: String::new(),
        }
    }
}

type NewGame<G> = Box<dyn Fn(&<G as Game>::Setup, u8, u64) -> Result<G, SetupError> + Send + Sync>;

enum State<G: Game> {
    Connecting,
    Waiting(Lobby),
    InMatch(Box<Session<G>>),
}

/// The server that answered.
#[derive(Clone, Copy)]
struct Server {
    key: PublicKey,
    keeps_key: bool,
}

/// A player or spectator at a server.
///
/// Each frame: hand over what has arrived, [`advance`](Self::advance), send what it gives as an
/// [`Endpoint`](crate::Endpoint), and draw the [`view`](Self::view). When its connection is lost
/// it dials again, and takes its seat or its place in the room back. If the server has restarted or
/// died, it gives the match to the next one.
pub struct Client<G: Game> {
    config: ClientConfig,
    info: GameInfo,
    new_game: NewGame<G>,
    random: ChaCha20Rng,
    secret: Secret,
    now: Duration,
    link: Outgoing,
    route: Route,
    /// When to stop dialing. It is set by the first frame that dials, so time asleep does not count.
    give_up_at: Option<Duration>,
    server: Option<Server>,
    state: State<G>,
    /// Set once the client has hung up for good.
    failure: Option<Failure>,
    setup_error: Option<SetupError>,
}

impl<G: Game> Client<G> {
    /// A client that starts dialing. Its keys come from the seed, so take that from the system.
    pub fn new(config: ClientConfig, secret_seed: [u8; 32]) -> Self {
        Self::with_game(config, secret_seed, GameInfo::of::<G>(), G::new)
    }

    /// A client whose game is described at run time, as one written in another language is. `info`
    /// stands in for the game's constants, and `new_game` for [`Game::new`].
    pub fn with_game(
        config: ClientConfig,
        secret_seed: [u8; 32],
        info: GameInfo,
        new_game: impl Fn(&G::Setup, u8, u64) -> Result<G, SetupError> + Send + Sync + 'static,
    ) -> Self {
        let mut random = ChaCha20Rng::from_seed(secret_seed);
        let failure = match (info.check(), &config.setup) {
            (Err(invalid), _) => Some(Refusal::InvalidGame(invalid).into()),
            (_, SetupChoice::Own(setup)) if setup.as_bytes().len() > SetupChoice::MAX_OWN_BYTES => {
                Some(Failure::Other(
                    "a player's own setup may have 12,000 bytes once packed",
                ))
            }
            _ if config.token.len() > MAX_TOKEN_BYTES => {
                Some(Failure::Other("the token is longer than 4,096 bytes"))
            }
            _ => None,
        };
        let mut link = Outgoing::default();
        if failure.is_none() {
            link.dial(secret(&mut random));
        }
        Self {
            secret: match config.request {
                Request::Rejoin(ticket) => ticket.secret,
                _ => secret(&mut random),
            },
            config,
            info,
            new_game: Box::new(new_game),
            random,
            now: Duration::ZERO,
            link,
            route: Route::default(),
            give_up_at: None,
            server: None,
            state: State::Connecting,
            failure,
            setup_error: None,
        }
    }

    /// Where the client stands, as of the last [`advance`](Self::advance).
    pub fn status(&self) -> Status {
        if let Some(Phase::Ended { ending, .. }) = self.session().map(|session| &session.phase) {
            return Status::Ended(ending.verdict);
        }
        match (&self.state, self.failure) {
            (_, Some(failure)) => Status::Failed(failure),
            (State::InMatch(_), _) if self.is_quiet() => Status::Reconnecting,
            (State::InMatch(session), _) => session.status(self.now),
            (State::Waiting(_), _) if !self.link.is_dialing() => Status::Waiting,
            _ => Status::Connecting,
        }
    }

    /// Why the client has hung up, if it has. After a match, the status still shows the result.
    pub fn failure(&self) -> Option<Failure> {
        self.failure
    }

    /// Why the game would not start, after [`Failure::Setup`].
    pub fn setup_error(&self) -> Option<&SetupError> {
        self.setup_error.as_ref()
    }

    /// Who waits for the same match, until it starts.
    pub fn lobby(&self) -> Option<&Lobby> {
        match &self.state {
            State::Waiting(lobby) => Some(lobby),
            _ => None,
        }
    }

    /// Starts a room's match before it is full, if [`Lobby::can_start`].
    pub fn start(&mut self) {
        if let State::Waiting(lobby) = &mut self.state
            && std::mem::take(&mut lobby.can_start)
        {
            self.send(&ToServer::Start);
        }
    }

    /// The match to draw, from its countdown on.
    pub fn view(&self) -> Option<View<'_, G>> {
        Some(self.session()?.view(self.now))
    }

    /// The next thing that happened in the game, for sounds and effects.
    pub fn poll_event(&mut self) -> Option<Notice<G::Event>> {
        self.session_mut()?
            .confirmed_mut()
            .notices
            .queue
            .pop_front()
    }

    /// The seats that a paused match waits for, and how much longer it will at most.
    pub fn pause_left(&self) -> Option<(SeatSet, Duration)> {
        let (seats, until) = self
            .session()?
            .pause
            .filter(|_| self.status() == Status::Paused)?;
        Some((seats, until.saturating_sub(self.now)))
    }

    /// Live figures about the link and the netcode.
    pub fn stats(&self) -> Stats {
        let peer = match self.session().map(|session| &session.role) {
            Some(Role::Player(player)) => player.peer.stats(),
            _ => Default::default(),
        };
        Stats::new(&self.link, peer)
    }

    /// Fixes the input delay from now on, or lets it follow the link.
    pub fn set_delay(&mut self, delay: Option<u32>) {
        self.config.netcode.delay = delay;
        if let Some(Role::Player(player)) = self.session_mut().map(|session| &mut session.role) {
            player.peer.set_delay(delay);
        }
    }

    /// What to store in order to rejoin the running match after a restart.
    pub fn ticket(&self) -> Option<Ticket> {
        let session = self
            .session()
            .filter(|_| self.failure != Some(Failure::Left))?;
        let running = session.start.seat.is_some() && !matches!(session.phase, Phase::Ended { .. });
        Some(Ticket {
            secret: self.secret,
            server: self.server.filter(|_| running)?.key,
        })
    }

    /// The key of the server that answered.
    pub fn server_key(&self) -> Option<PublicKey> {
        Some(self.server?.key)
    }

    /// The same, if the server says that it keeps its key across restarts. Pin that next time.
    pub fn lasting_key(&self) -> Option<PublicKey> {
        Some(self.server.filter(|server| server.keeps_key)?.key)
    }

    /// Whether the same players can play again.
    pub fn rematch(&self) -> Rematch {
        match self.session().filter(|_| self.failure.is_none()) {
            Some(session) => session.rematch(*self.info.seats.start()),
            None => Rematch::Unavailable,
        }
    }

    /// Asks for, or accepts, another match with the same players.
    pub fn ask_rematch(&mut self) {
        if matches!(self.rematch(), Rematch::Open | Rematch::Offered)
            && let Some(Phase::Ended { asked, .. }) =
                self.session_mut().map(|session| &mut session.phase)
        {
            *asked = true;
            self.send(&ToServer::Rematch);
        }
    }

    /// The match's replay. Before the result is known, or if it never is, that holds the confirmed
    /// ticks and says what follows from them alone.
    pub fn replay(&self) -> Option<Replay<G>> {
        Some(self.session()?.replay(&self.info))
    }

    /// The inputs that the server has confirmed.
    pub fn log(&self) -> Option<&Log> {
        Some(self.session()?.log())
    }

    /// The last confirmed states, once, if anyone's game has been found to differ.
    pub fn take_desync(&mut self) -> Option<DesyncReport> {
        self.session_mut()?.desync.take()
    }

    /// The last confirmed states with their ticks, oldest first, 128 at most.
    pub fn confirmed_states(&self) -> impl DoubleEndedIterator<Item = (u32, &G)> {
        self.session()
            .into_iter()
            .flat_map(|session| session.confirmed().states())
    }

    /// Stops waiting, playing or watching. Send at least once more afterwards, to tell the server.
    pub fn leave(&mut self) {
        self.hang_up(Failure::Left);
    }

    /// Whether it has hung up and has nothing more to send. On a lossy link, a program that runs
    /// on until then, for a second at most, is surer to be heard leaving.
    pub fn is_closed(&self) -> bool {
        self.link.is_closed()
    }

    pub(crate) fn held(&self) -> Option<(Secret, Held)> {
        Some((self.secret, self.session()?.held()?))
    }

    pub(crate) fn seed(&self) -> Option<u64> {
        Some(self.session()?.start.seed)
    }

    pub(crate) fn broken_invariant(&self) -> Option<&'static str> {
        let connection = self.link.connection();
        if connection.is_some_and(|open| !open.is_bounded() || open.backlog() > 1 << 20) {
            Some("a queue of messages is past its bound")
        } else if self.failure.is_none() && connection.is_none() && !self.link.is_dialing() {
            Some("it neither has a connection nor dials")
        } else if let Some(Role::Player(player)) = self.session().map(|session| &session.role)
            && !player.peer.is_sound()
        {
            Some("its inputs, confirmed ticks and predicted ticks are out of order")
        } else {
            None
        }
    }

    #[inline]
    fn session(&self) -> Option<&Session<G>> {
        match &self.state {
            State::InMatch(session) => Some(session),
            _ => None,
        }
    }

    #[inline]
    fn session_mut(&mut self) -> Option<&mut Session<G>> {
        self.state.session_mut()
    }

    fn is_quiet(&self) -> bool {
        self.link
            .connection()
            .is_none_or(|open| open.silence(self.now) >= QUIET)
    }

    fn send(&mut self, message: &ToServer) {
        if let Some(connection) = self.link.connection_mut() {
            connection.send(message);
        }
    }

    fn hang_up(&mut self, failure: Failure) {
        self.failure.get_or_insert(failure);
        self.link.close();
    }
}

impl<G: Game> State<G> {
    #[inline]
    fn session_mut(&mut self) -> Option<&mut Session<G>> {
        match self {
            Self::InMatch(session) => Some(session),
            _ => None,
        }
    }
}
