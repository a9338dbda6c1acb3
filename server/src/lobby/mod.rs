//! Takes each session from its greeting to a seat or a view, and out again.

mod authority;
mod directory;
mod endings;
mod groups;
mod invariants;
mod lookahead;
mod recoveries;
mod requests;
mod routing;
mod starts;
mod sweep;
mod uploads;

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    time::Duration,
};

use carom_netcode::{
    Refusal,
    internal::{Secret, ToClient, ToServer},
};
use rand_chacha::ChaCha20Rng;
use slab::Slab;

pub use self::requests::{Admission, AdmissionId};
use self::{
    authority::Past,
    groups::{Group, GroupKey},
    uploads::Uploads,
};
pub(crate) use self::{groups::GroupId, lookahead::Lookahead};
use crate::{
    Config, Metrics, Record,
    cluster::Cluster,
    limits::TURNS,
    matches::{Match, MatchId, Recovery},
    receipts::Issuer,
    room::RoomId,
    sessions::{SessionId, Sessions, State},
};

pub(crate) struct Lobby {
    pub config: Config,
    pub sessions: Sessions,
    pub matches: Slab<Match>,
    pub metrics: Metrics,
    pub records: VecDeque<Record>,
    pub admissions: VecDeque<Admission>,
    /// Since when it has started no matches.
    draining: Option<Duration>,
    /// Whether it is about to exit, and leave its matches to its next run.
    pub is_restarting: bool,
    /// None until the server has both a lasting key and the date.
    pub issuer: Option<Issuer>,
    pub cluster: Option<Cluster>,
    /// The matches that are being taken up again, by seed, and the seed for each of their secrets.
    pub recoveries: BTreeMap<u64, Recovery>,
    returning: HashMap<Secret, u64>,
    uploads: Uploads,
    /// By seed, what is remembered of a match while its receipts may still be good.
    pasts: HashMap<u64, Past>,
    /// How many matches have not ended, and how many sessions are spectators.
    pub running: usize,
    pub spectators: usize,
    groups: Slab<Group>,
    /// The groups that still take newcomers.
    open_groups: HashMap<GroupKey, GroupId>,
    /// The running match in each private room.
    rooms: HashMap<RoomId, MatchId>,
    /// The seat that each player last held.
    tickets: HashMap<Secret, (MatchId, usize)>,
    /// Each match by its seed, which is how a spectator asks for it again.
    seeds: HashMap<u64, MatchId>,
    random: ChaCha20Rng,
    /// Which share of the sessions and matches the last sweep looked at.
    turn: usize,
    /// The bytes in the logs of each share's matches.
    log_bytes: [u64; TURNS],
}

impl Lobby {
    pub fn new(config: Config, random: ChaCha20Rng) -> Self {
        let (
            sessions,
            matches,
            metrics,
            records,
            admissions,
            groups,
            open_groups,
            rooms,
            tickets,
            seeds,
        ) = Default::default();
        Self {
            config,
            sessions,
            matches,
            metrics,
            records,
            admissions,
            draining: None,
            is_restarting: false,
            issuer: None,
            cluster: None,
            recoveries: BTreeMap::new(),
            returning: HashMap::new(),
            uploads: Uploads::default(),
            pasts: HashMap::new(),
            running: 0,
            spectators: 0,
            groups,
            open_groups,
            rooms,
            tickets,
            seeds,
            random,
            turn: 0,
            log_bytes: [0; TURNS],
        }
    }

    /// Takes a session's message. One that does not fit its state is late or false, and is dropped.
    pub fn handle(&mut self, now: Duration, id: SessionId, message: ToServer) {
        match (self.sessions[id].state, message) {
            (State::Playing { game, seat }, ToServer::Report(report)) => {
                self.matches[game].report(seat.into(), report)
            }
            (State::Playing { game, seat }, ToServer::Rematch) => {
                self.ask_rematch(game, seat.into())
            }
            (State::New, ToServer::Greeting(greeting)) => self.greet(now, id, *greeting),
            (State::Returning { seed, seat }, ToServer::Log(first, block)) => {
                self.read_block(now, (seed, seat.into()), first, &block)
            }
            (State::Waiting(group), ToServer::Start) => self.start_early(now, group, id),
            _ => {}
        }
    }

    /// Follows up whatever a session's packet has brought.
    #[inline]
    pub fn follow_up(&mut self, now: Duration, id: SessionId) {
        match self.sessions[id].state {
            State::Playing { game, .. } if self.matches[game].is_over() => {
                self.after_match(now, game)
            }
            State::Playing { game, .. } if self.matches[game].needs_review() => {
                self.review(now, game)
            }
            State::Waiting(group) => self.start_if_ready(now, group),
            _ => {}
        }
    }

    fn review(&mut self, now: Duration, game: MatchId) {
        if let Some(verdict) = self.matches[game].review(now, &mut self.sessions) {
            self.conclude(now, game, verdict);
        }
    }

    fn refuse(&mut self, now: Duration, id: SessionId, refusal: Refusal) {
        self.release(now, id, false);
        self.sessions.refuse(now, id, refusal);
        self.metrics.refusals += 1;
    }

    /// Takes a session out of whatever it is in. A seat is kept for it, unless it goes for good.
    fn release(&mut self, now: Duration, id: SessionId, for_good: bool) {
        match std::mem::replace(&mut self.sessions[id].state, State::Refused) {
            State::Waiting(group) => self.leave_group(now, group, id),
            State::Playing { game, seat } => {
                let held = &mut self.matches[game];
                held.disconnect(now, seat.into(), for_good, &mut self.sessions);
                if held.is_over() {
                    held.tell_after_result(
                        &ToClient::Rematch(held.rematch_state()),
                        &mut self.sessions,
                    );
                } else if for_good {
                    self.review(now, game);
                }
            }
            State::Watching { game, .. } => {
                self.matches[game].remove_spectator(id);
                self.spectators -= 1;
            }
            State::AwaitingMatch => self.spectators -= 1,
            State::Returning { seed, seat } => {
                if let Some(recovery) = self.recoveries.get_mut(&seed) {
                    recovery.leave(seat.into(), for_good);
                }
            }
            State::New | State::Locating | State::Admitting | State::Refused | State::Closed => {}
        }
    }

    /// Hangs up on a client, which may come back. Its session stays until the next sweep, for the
    /// goodbye to go out.
    pub fn close(&mut self, now: Duration, id: SessionId) {
        self.release(now, id, false);
        self.sessions[id].state = State::Closed;
        self.sessions[id].connection.close();
        self.sessions.wake(id);
    }

    /// Closes the connection of a client that has left, or broken the protocol. Its seat is lost.
    pub fn dismiss(&mut self, now: Duration, id: SessionId) {
        self.release(now, id, true);
        self.close(now, id);
    }

    /// The server has not been running until now.
    pub fn wake(&mut self, now: Duration, slept: Duration) {
        let lease = self.lease(now);
        for (_, game) in &mut self.matches {
            game.wake(now, slept);
            if !game.is_over() {
                game.is_certain(now, lease);
            }
        }
        // An acknowledgement that was queued meanwhile may be from a player who has given up.
        for group in 0..self.groups.capacity() {
            if let Some(closed_at) = self
                .groups
                .get_mut(group)
                .and_then(|group| group.closed_at.as_mut())
            {
                *closed_at = now;
                self.tell_group(now, group);
            }
        }
    }
}
