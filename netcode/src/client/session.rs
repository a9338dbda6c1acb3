//! One match, as a player or a spectator holds it.

use std::{ops::Range, time::Duration};

use super::{Failure, Rematch, Status, View, player::Player, spectator::Spectator};
use crate::{
    game::{Claim, Game, GameId, GameInfo, Log, Packed, Report, SeatSet},
    protocol::{
        Ending, Held, Knowledge, Receipt, Refusal, RematchState, Start, ToClient, ToServer,
    },
    replay::{DesyncReport, Recording, Replay},
    rollback::{Confirmed, Netcode, frame},
    transport::Connection,
};

/// While the log is sent back to a server, this many bytes of it wait in the connection.
const UPLOAD_BACKLOG: usize = 64 << 10;

pub(super) enum Role<G: Game> {
    Player(Box<Player<G>>),
    Spectator(Box<Spectator<G>>),
}

pub(super) enum Phase {
    /// A player has yet to be seated on this connection.
    Joining,
    Running,
    Ended {
        ending: Ending,
        /// Whether our own game agrees with it.
        in_sync: bool,
        rematch: RematchState,
        asked: bool,
    },
}

pub(super) struct Session<G: Game> {
    id: GameId,
    pub start: Start,
    setup: G::Setup,
    /// The game before its first tick.
    initial: G,
    max_ticks: u32,
    pub role: Role<G>,
    pub phase: Phase,
    /// Our claims that every player has made, how many the server says there are, and how many
    /// reports have been searched for them.
    agreed: Vec<Claim>,
    agreed_count: u32,
    searched: usize,
    /// The seats that the match last waited for, and until when.
    pub pause: Option<(SeatSet, Duration)>,
    /// Since when the server has sent nothing new.
    pub stuck_since: Option<Duration>,
    /// The states as they were when a desync first showed.
    pub desync: Option<DesyncReport>,
    reported_desync: bool,
    receipt: Option<Receipt>,
    /// The ticks that this connection's server has asked for, and has yet to be sent.
    fetched: Range<u32>,
}

impl<G: Game> Session<G> {
    pub fn new(game: G, setup: G::Setup, start: Start, info: &GameInfo, netcode: Netcode) -> Self {
        let (initial, seats) = (game.clone(), start.names.len());
        let (role, phase, agreed_count) = match start.seat {
            Some(seat) => (
                Role::Player(Box::new(Player::new(
                    game,
                    info,
                    seats,
                    seat.into(),
                    netcode,
                ))),
                Phase::Joining,
                0,
            ),
            None => (
                Role::Spectator(Box::new(Spectator::new(game, info, seats))),
                Phase::Running,
                u32::MAX,
            ),
        };
        Self {
            id: info.id,
            start,
            setup,
            initial,
            max_ticks: info.max_ticks(),
            role,
            phase,
            agreed: Vec::with_capacity(1024),
            agreed_count,
            searched: 0,
            pause: None,
            stuck_since: None,
            desync: None,
            reported_desync: false,
            receipt: None,
            fetched: 0..0,
        }
    }

    /// What it has of the match, unless it is a spectator who waits for the next.
    pub fn held(&self) -> Option<Held> {
        let mut held = Held::new(self.start.seed, self.log());
        match (&self.phase, &self.role) {
            (Phase::Ended { .. }, Role::Spectator(_)) => return None,
            (Phase::Ended { .. }, Role::Player(_)) => held.knowledge = Knowledge::Result,
            (_, Role::Player(player)) => {
                let proof = player.peer.proof;
                held.receipt = self.receipt.clone().map(|old| Receipt { proof, ..old });
                if player.is_whole() {
                    held.knowledge = Knowledge::Whole;
                }
            }
            (_, Role::Spectator(_)) => {}
        }
        Some(held)
    }

    /// Readies it for a new connection, and gives what the server need not send again.
    pub fn reconnect(&mut self) -> Option<Held> {
        if let (Phase::Joining | Phase::Running, Role::Player(_)) = (&self.phase, &self.role) {
            (self.phase, self.fetched, self.pause) = (Phase::Joining, 0..0, None);
        }
        self.held()
    }

    /// Queues more of the log, for a server that has asked for it.
    #[inline]
    pub fn upload(&mut self, connection: &mut Connection) {
        while !self.fetched.is_empty() && connection.backlog() < UPLOAD_BACKLOG {
            let (ticks, mut block) = (self.fetched.clone(), Vec::new());
            self.fetched.start =
                frame::write_block(self.log(), ticks.clone(), None, &mut block, usize::MAX);
            connection.send(&ToServer::Log(ticks.start, block));
        }
    }

    pub fn handle(
        &mut self,
        now: Duration,
        message: ToClient,
        round_trip: Duration,
    ) -> Result<(), Failure> {
        self.stuck_since = None;
        match (message, &mut self.phase, &mut self.role) {
            (ToClient::Rematch(state), Phase::Ended { rematch, .. }, _) => *rematch = state,
            (_, Phase::Ended { .. }, _) => {}
            // A spectator who came back too late for its match is offered the room's next.
            (ToClient::Lobby(_), ..) => return Err(Refusal::UnknownTicket.into()),
            (ToClient::Names(names), ..) if names.len() == self.start.names.len() => {
                self.start.names = names
            }
            (ToClient::Seat(seating), Phase::Joining, Role::Player(player))
                if seating.logged < 2 * self.max_ticks =>
            {
                player.sit(now, seating, round_trip);
                self.phase = Phase::Running;
            }
            (ToClient::Receipt(snapshot, manifest), ..) => {
                let receipt = self.receipt.get_or_insert_default();
                receipt.snapshot = snapshot;
                if let Some(manifest) = manifest {
                    receipt.manifest = manifest;
                }
            }
            (ToClient::Fetch(first), Phase::Joining, Role::Player(player)) => {
                self.fetched = first..player.peer.proof.0
            }
            (ToClient::Log(first, block), Phase::Running, role) if first < self.max_ticks => {
                let read = match role {
                    Role::Player(player) => player.peer.read_block(first, &block, true),
                    Role::Spectator(spectator) => {
                        frame::read_block(&block, first, &mut spectator.log, frame::NO_SENDER)
                            .map(drop)
                    }
                };
                read.ok_or(Failure::Protocol)?;
            }
            (ToClient::Pace(lead), Phase::Running, Role::Player(player)) => {
                player.handle_lead(lead, round_trip)
            }
            (ToClient::Agreed(count), _, Role::Player(_)) => self.agreed_count = count,
            (ToClient::Differs, ..) => self.report_desync(),
            (ToClient::Paused(pause), ..) => {
                self.pause = Some((pause.seats, now + Duration::from_millis(pause.left.into())))
            }
            (ToClient::End(ending), Phase::Running, _) => self.end(*ending)?,
            _ => return Err(Failure::Protocol),
        }
        Ok(())
    }

    fn end(&mut self, ending: Ending) -> Result<(), Failure> {
        let Ending {
            verdict,
            checkpoint,
        } = ending;
        let seats = self.start.names.len();
        let fits = verdict.ranks.is_none_or(|ranks| ranks.len() == seats)
            && [0, seats].contains(&verdict.scores.len());
        if !fits || verdict.ticks > self.log().ticks() {
            return Err(Failure::Protocol);
        }
        match &mut self.role {
            Role::Player(player) => player.peer.finish(verdict.ticks),
            Role::Spectator(spectator) => spectator.finish(verdict.ticks),
        }
        let confirmed = self.confirmed();
        let in_sync = (checkpoint.tick == 0
            || confirmed
                .reports
                .iter()
                .rev()
                .any(|own| *own == Report::Checkpoint(checkpoint)))
            && verdict
                .checksum
                .is_none_or(|checksum| checksum == confirmed.run.game.checksum());
        if !in_sync {
            self.report_desync();
        }
        self.agreed_count = self.agreed_count.max(verdict.claims.agreed);
        self.gather_agreed();
        self.phase = Phase::Ended {
            ending,
            in_sync,
            rematch: RematchState::default(),
            asked: false,
        };
        Ok(())
    }

    fn report_desync(&mut self) {
        if !std::mem::replace(&mut self.reported_desync, true) {
            self.desync = Some(DesyncReport::new(
                self.id,
                self.start.seat.map(usize::from),
                self.confirmed().states(),
            ));
        }
    }

    #[inline]
    pub fn advance(
        &mut self,
        now: Duration,
        controls: impl FnMut(&G, usize) -> G::Input,
        connection: Option<&mut Connection>,
    ) {
        match (&self.phase, &mut self.role) {
            (Phase::Running, Role::Player(player)) => player.advance(now, controls, connection),
            (Phase::Running, Role::Spectator(spectator)) => spectator.advance(now),
            _ => return,
        }
        self.gather_agreed();
    }

    #[inline]
    fn gather_agreed(&mut self) {
        while self.agreed.len() < self.agreed_count as usize
            && let Some(report) = self.confirmed().reports.get(self.searched)
        {
            if let Report::Claim(claim) = *report {
                self.agreed.push(claim);
            }
            self.searched += 1;
        }
    }

    #[inline]
    pub fn poll_timeout(&self) -> Duration {
        match (&self.phase, &self.role) {
            (Phase::Running, Role::Player(player)) => player.peer.poll_timeout(),
            (Phase::Running, Role::Spectator(spectator)) => spectator.poll_timeout(),
            _ => Duration::MAX,
        }
    }

    /// The status of a match that has not ended, while the server is heard.
    pub fn status(&self, now: Duration) -> Status {
        match (&self.phase, &self.role) {
            (Phase::Running, Role::Player(player)) => player.status(now),
            (Phase::Running, Role::Spectator(spectator)) => spectator.status(),
            // A server that is taking the match up again waits for the other players.
            _ if self.pause.is_some() => Status::Paused,
            _ if self.log().ticks() == 0 => Status::Waiting,
            _ => Status::Reconnecting,
        }
    }

    pub fn view(&self, now: Duration) -> View<'_, G> {
        let (world, phase) = match &self.role {
            Role::Player(player) => (player.peer.predicted(), player.peer.phase(now)),
            Role::Spectator(spectator) => (&spectator.confirmed.run.game, spectator.phase(now)),
        };
        View {
            world,
            seat: self.start.seat.map(usize::from),
            names: &self.start.names,
            absent: self
                .log()
                .absent(self.confirmed().run.tick().saturating_sub(1)),
            agreed: &self.agreed,
            phase,
        }
    }

    pub fn rematch(&self, least_seats: u8) -> Rematch {
        match self.phase {
            Phase::Ended { rematch, .. } if rematch.here.len() < least_seats.into() => {
                Rematch::Unavailable
            }
            Phase::Ended { asked: true, .. } => Rematch::Asked,
            Phase::Ended { rematch, .. } if rematch.asked.is_empty() => Rematch::Open,
            Phase::Ended { .. } => Rematch::Offered,
            _ => Rematch::Unavailable,
        }
    }

    pub fn replay(&self, info: &GameInfo) -> Replay<G> {
        let (
            Start {
                setup, seed, names, ..
            },
            log,
        ) = (self.start.clone(), self.log());
        let recording = match self.phase {
            Phase::Ended {
                ending, in_sync, ..
            } => {
                let checked = self
                    .confirmed()
                    .reports
                    .iter()
                    .take_while(|report| in_sync && report.tick() <= ending.checkpoint.tick);
                let (checksums, verdict) = (
                    checked.filter_map(Recording::checksum_of).collect(),
                    ending.verdict,
                );
                Recording {
                    game: self.id,
                    setup,
                    seed,
                    names,
                    log: log.prefix(verdict.ticks),
                    checksums,
                    verdict,
                }
            }
            // Nobody vouches for our own game, so the log is run afresh.
            _ => {
                let inputs = |tick| {
                    (0..log.seats()).map(move |seat| log.get(tick, seat).map(G::Input::unpack))
                };
                Replay::play(
                    &self.initial,
                    info,
                    setup,
                    seed,
                    &names,
                    (0..log.ticks()).map(inputs),
                )
            }
        };
        Replay::started(self.initial.clone(), self.setup.clone(), recording)
    }

    #[inline]
    pub fn log(&self) -> &Log {
        match &self.role {
            Role::Player(player) => &player.peer.log,
            Role::Spectator(spectator) => &spectator.log,
        }
    }

    #[inline]
    pub fn confirmed(&self) -> &Confirmed<G> {
        match &self.role {
            Role::Player(player) => &player.peer.confirmed,
            Role::Spectator(spectator) => &spectator.confirmed,
        }
    }

    #[inline]
    pub fn confirmed_mut(&mut self) -> &mut Confirmed<G> {
        match &mut self.role {
            Role::Player(player) => &mut player.peer.confirmed,
            Role::Spectator(spectator) => &mut spectator.confirmed,
        }
    }
}
