//! One match: its log, and the seats that write to it.

mod clock;
mod ending;
mod feed;
mod fencing;
mod judge;
mod pause;
mod receipts;
mod recovery;
mod referee;
mod transfer;

use std::{hint::black_box, sync::Arc, time::Duration};

use carom_netcode::{
    Foul, Log, MAX_SEATS, Name, Recording, Report, SeatSet, Urgency,
    internal::{Ending, Held, Seating, Secret, Start, ToClient, frame::Inputs},
};
use serde::{Deserialize, Serialize};

pub use self::judge::Evidence;
use self::{clock::Clock, feed::Feed, judge::Judge, pause::PauseClock, receipts::Receipts};
pub(crate) use self::{
    feed::SPECTATOR_BUDGET,
    fencing::Lease,
    recovery::{Progress, Recovery},
    referee::{NewReferee, Referee, referee_for},
};
use crate::{
    config::MatchSpec,
    limits::Bucket,
    receipts::Chain,
    room::RoomId,
    sessions::{SessionId, Sessions, State},
};

pub(crate) type MatchId = usize;

/// A match that has ended.
#[derive(Clone, Debug)]
pub struct Record {
    /// Its number, which counts from 1 in each run of the server.
    pub id: u64,
    /// All of it, with the verdict.
    pub recording: Recording,
    /// Whether it got past its countdown.
    pub started: bool,
    /// The token that each seat's player was admitted with; none for a seat that stayed free.
    pub tokens: Vec<Option<String>>,
    /// The first report of each player whose game differed.
    pub evidence: Vec<Evidence>,
}

/// Whoever has been given a seat.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Player {
    pub name: Name,
    pub secret: Secret,
    pub token: String,
}

/// What only the lobby and the timers need of a seat.
pub(crate) struct Holder {
    pub player: Player,
    pub tenure: Tenure,
    pub rejoins: Bucket,
    /// When its last connection was last heard.
    pub lost_at: Duration,
    pub has_result: bool,
    pub wants_rematch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Tenure {
    /// It may come back, if it is not here.
    Held,
    Left,
    Removed(Foul),
}

/// What every packet needs of a seat.
#[derive(Default)]
struct Seat {
    session: Option<u32>,
    /// Whether this server has had a frame or a report from it.
    has_played: bool,
    /// Whether the match could be taken up again without it. It is then sent no ticks, which it
    /// might be the only one to hold.
    is_withheld: bool,
    feed: Feed,
}

pub(crate) enum Phase {
    Running,
    /// The game has its outcome, and the last reports are awaited.
    Decided {
        at: Duration,
    },
    Ended {
        at: Duration,
        ending: Box<Ending>,
    },
}

/// What every packet touches comes first, in as few cache lines as it can.
#[repr(C, align(64))]
pub(crate) struct Match {
    log: Log,
    clock: Clock,
    pub phase: Phase,
    /// With no lasting key there is neither this nor `receipts`.
    chain: Option<Chain>,
    seats: [Seat; MAX_SEATS],
    judge: Judge,
    /// Counts from 1, for logs and file names.
    pub number: u64,
    pub seed: u64,
    pub spec: Arc<MatchSpec>,
    pub room: Option<RoomId>,
    /// None for a seat that is free.
    pub holders: Vec<Option<Holder>>,
    pub spectators: Vec<SessionId>,
    /// Whether a spectator may come back for it.
    pub was_watched: bool,
    pause: PauseClock,
    /// The seats that were removed for a foul.
    removed: SeatSet,
    /// Whether everyone has been told of the difference that is being judged.
    told_differs: bool,
    receipts: Option<Box<Receipts>>,
    /// When the cluster's store was last told of it, and whether it was certain then.
    pub published_at: Option<(Duration, bool)>,
    /// Which list of the cluster's servers its clients have.
    pub peers_version: u32,
}

impl Match {
    pub fn new(
        now: Duration,
        countdown: Duration,
        (number, seed): (u64, u64),
        spec: Arc<MatchSpec>,
        referee: Option<Box<dyn Referee>>,
        seats: usize,
        room: Option<RoomId>,
    ) -> Self {
        let start = now + countdown;
        Self {
            log: Log::new(seats, spec.info.input_bytes),
            seats: Default::default(),
            clock: Clock::new(start, &spec.info, seats),
            judge: Judge::new(now, referee, seats),
            phase: Phase::Running,
            number,
            seed,
            room,
            holders: (0..seats).map(|_| None).collect(),
            spectators: Vec::new(),
            was_watched: false,
            pause: PauseClock::new(start, &spec.info, seats),
            removed: SeatSet::default(),
            told_differs: false,
            chain: None,
            receipts: None,
            published_at: None,
            peers_version: 0,
            spec,
        }
    }

    #[inline]
    pub fn log(&self) -> &Log {
        &self.log
    }

    pub fn log_bytes(&self) -> u64 {
        self.log.row(0).len() as u64 * u64::from(self.log.ticks())
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Ended { .. })
    }

    /// When the first tick is due.
    pub fn start(&self) -> Duration {
        self.clock.start
    }

    #[inline]
    pub fn session(&self, seat: usize) -> Option<SessionId> {
        self.seats[seat].session.map(|id| id as SessionId)
    }

    /// The seats that have a connection, each with it.
    #[inline]
    pub fn sessions(&self) -> impl Iterator<Item = (usize, SessionId)> + Clone {
        (0..self.log.seats()).filter_map(|seat| Some((seat, self.session(seat)?)))
    }

    pub fn holder(&mut self, seat: usize) -> &mut Holder {
        self.holders[seat]
            .as_mut()
            .expect("a seat with a ticket or a session has a holder")
    }

    fn seats_where(&self, test: impl Fn(&Holder) -> bool) -> SeatSet {
        (0..self.holders.len())
            .filter(|&seat| self.holders[seat].as_ref().is_some_and(&test))
            .collect()
    }

    fn names(&self) -> Vec<Name> {
        let name = |holder: &Option<Holder>| {
            holder.as_ref().map_or_else(
                || Name::lossy("(free)"),
                |holder| holder.player.name.clone(),
            )
        };
        self.holders.iter().map(name).collect()
    }

    /// Gives a free seat to a player.
    pub fn assign(&mut self, now: Duration, seat: usize, player: Player) {
        let holder = Holder {
            player,
            tenure: Tenure::Held,
            rejoins: Bucket::default(),
            lost_at: now,
            has_result: false,
            wants_rematch: false,
        };
        self.holders[seat] = Some(holder);
        self.clock.expect(seat, now);
        self.pause.reset(seat);
    }

    /// Tells everyone of a newcomer.
    pub fn announce_names(&self, sessions: &mut Sessions) {
        self.tell_all(&ToClient::Names(self.names()), sessions);
    }

    /// Sends a client what it lacks of the start, and gives how many ticks it holds.
    fn introduce(
        &self,
        id: SessionId,
        seat: Option<u8>,
        held: Option<&Held>,
        sessions: &mut Sessions,
    ) -> u32 {
        let (names, held) = (self.names(), held.filter(|held| self.continues(held)));
        let start = |names| {
            ToClient::Start(Box::new(Start {
                setup: self.spec.setup.clone(),
                seed: self.seed,
                names,
                seat,
            }))
        };
        sessions.send(
            id,
            &if held.is_some() {
                ToClient::Names(names)
            } else {
                start(names)
            },
        );
        held.map_or(0, |held| held.ticks.0)
    }

    /// Whether what a client holds is the start of this match's log.
    pub fn continues(&self, held: &Held) -> bool {
        let (ticks, digest) = held.ticks;
        held.seed == self.seed && ticks <= self.log.ticks() && self.log.digest(ticks) == digest
    }

    /// Connects a seat's holder, who has some of the match or none.
    pub fn connect(
        &mut self,
        now: Duration,
        (game, seat): (MatchId, usize),
        id: SessionId,
        held: Option<&Held>,
        sessions: &mut Sessions,
    ) {
        let held = self.introduce(id, Some(seat as u8), held, sessions);
        // First, so that a player who has any tick has a receipt.
        self.send_receipt(seat, id, true, sessions);
        let seating = Seating {
            countdown: self.clock.start.saturating_sub(now).as_millis() as u16,
            confirmed: self.log.ticks(),
            logged: self.log.lengths()[seat],
            reports: self.judge.reconnect(seat),
            term: self.receipts.as_ref().map_or(0, |receipts| receipts.term()),
        };
        sessions.send(id, &ToClient::Seat(seating));
        if self.judge.agreed_claims > 0 {
            sessions.send(id, &ToClient::Agreed(self.judge.agreed_claims));
        }
        self.seats[seat].session = Some(id as u32);
        self.seats[seat]
            .feed
            .restart(held, seating.logged, self.judge.settled_tick);
        self.holder(seat).wants_rematch = false;
        sessions[id].connection.expect_ticks(self.clock.rate);
        sessions[id].enter(
            now,
            State::Playing {
                game,
                seat: seat as u8,
            },
        );
        self.feed_player(seat, sessions);
    }

    /// Takes a seat's connection away. The seat is kept for its holder, unless they go for good.
    pub fn disconnect(
        &mut self,
        now: Duration,
        seat: usize,
        for_good: bool,
        sessions: &mut Sessions,
    ) {
        let silence = self.silence(now, seat, sessions);
        self.seats[seat].session = None;
        let holder = self.holder(seat);
        (holder.lost_at, holder.wants_rematch) = (now.saturating_sub(silence), false);
        if for_good && holder.tenure == Tenure::Held {
            holder.tenure = Tenure::Left;
            self.clock.give_up(seat);
        }
    }

    pub fn add_spectator(
        &mut self,
        now: Duration,
        game: MatchId,
        id: SessionId,
        held: Option<&Held>,
        sessions: &mut Sessions,
    ) {
        let sent = self.introduce(id, None, held, sessions);
        sessions[id].enter(now, State::Watching { game, sent });
        self.spectators.push(id);
        self.was_watched = true;
    }

    pub fn remove_spectator(&mut self, id: SessionId) {
        self.spectators.retain(|&other| other != id);
    }

    /// Reads a little of all that a seat's packet needs, which brings it into the cache.
    #[inline]
    pub fn touch(&self, seat: usize) {
        let feed = &self.seats[seat].feed;
        black_box((
            feed.acknowledged,
            self.clock.due,
            self.is_over(),
            self.judge.has_news,
            self.chain.as_ref().map(Chain::ticks),
        ));
    }

    /// Logs a seat's new inputs, and has them forwarded.
    #[inline]
    pub fn read_frame(
        &mut self,
        now: Duration,
        seat: usize,
        frame: &[u8],
        sessions: &mut Sessions,
    ) {
        let (feed, logged) = (&mut self.seats[seat].feed, self.log.lengths()[seat]);
        let Some(inputs) = Inputs::read(frame, feed.acknowledged, logged) else {
            return;
        };
        let is_current = feed.acknowledge(inputs.acknowledged, &self.log);
        self.seats[seat].has_played = true;
        if is_current && !self.is_over() {
            self.clock.keep_time(now, &mut self.log);
            let limit = self
                .clock
                .input_limit()
                .min(self.seats[seat].feed.report_limit);
            if let Some(end) = inputs.log(&mut self.log, seat, limit) {
                self.clock.note_presence(seat, &self.log);
                if let Some((lead, id)) = self.seats[seat]
                    .feed
                    .note_inputs(now, end, &self.clock)
                    .zip(self.session(seat))
                {
                    sessions.send_if_clear(id, &ToClient::Pace(lead));
                }
            }
            for (other, id) in self.sessions().filter(|&(other, _)| other != seat) {
                if self.urgency(other) == Urgency::Now {
                    sessions.wake(id);
                }
            }
        }
        self.feed_player(seat, sessions);
    }

    pub fn report(&mut self, seat: usize, report: Report) {
        self.seats[seat].has_played = true;
        if !self.is_over() {
            self.seats[seat]
                .feed
                .note_report(&report, &self.log, &self.spec.info);
            self.judge.hear(seat, report, &self.log);
        }
    }

    /// The players' connections and the spectators'.
    pub fn clients(&self) -> impl Iterator<Item = SessionId> {
        let players = self.sessions().map(|(_, id)| id);
        players.chain(self.spectators.iter().copied())
    }

    pub fn tell_all(&self, message: &ToClient, sessions: &mut Sessions) {
        self.clients().for_each(|id| sessions.send(id, message));
    }

    fn silence(&self, now: Duration, seat: usize, sessions: &Sessions) -> Duration {
        match (self.session(seat), &self.holders[seat]) {
            (Some(id), _) => sessions[id].connection.silence(now),
            (None, Some(holder)) => now.saturating_sub(holder.lost_at),
            (None, None) => Duration::MAX,
        }
    }

    /// Whether every queue is within its bound.
    pub fn is_sound(&self) -> bool {
        let lengths = self.log.lengths().iter();
        self.judge.is_sound()
            && lengths.max() <= Some(&self.clock.input_limit())
            && self.sessions().all(|(seat, _)| {
                self.seats[seat].feed.is_sound(&self.log)
                    && self.holders[seat]
                        .as_ref()
                        .is_some_and(|holder| holder.tenure == Tenure::Held)
            })
    }
}
