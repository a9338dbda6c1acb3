//! Takes guests from their request to a seat, and out again. The public queue is the room with no
//! name.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use carom_net::{
    Reason, Refusal, Replay, Room,
    wire::{ToClient, ToServer, secret},
};
use carom_sim::Seat;
use rand_chacha::ChaCha20Rng;
use slab::Slab;
use tracing::info;

use crate::{
    Config, Evidence, Metrics,
    guests::{GuestId, Guests, Role},
    limits::REJOINS,
    matches::{Ending, Match, MatchId},
};

/// A match that has ended.
pub struct Record {
    /// Its number, which counts from 1 in each run of the server.
    pub id: u64,
    /// All of it.
    pub replay: Replay,
    /// The offending report, if it ended in a foul.
    pub evidence: Option<Evidence>,
}

pub(crate) struct Lobby {
    pub config: Config,
    pub guests: Guests,
    pub matches: Slab<Match>,
    pub metrics: Metrics,
    pub records: VecDeque<Record>,
    pub draining: bool,
    /// Two in a room are paired at once, so at most one waits.
    waiting: HashMap<Option<Room>, GuestId>,
    /// The latest match in each private room.
    rooms: HashMap<Room, MatchId>,
    tickets: HashMap<[u8; 16], (MatchId, Seat)>,
    random: ChaCha20Rng,
}

impl Lobby {
    pub fn new(config: Config, random: ChaCha20Rng) -> Self {
        let (guests, matches, metrics, records, waiting, rooms, tickets) = Default::default();
        Self {
            config,
            guests,
            matches,
            metrics,
            records,
            draining: false,
            waiting,
            rooms,
            tickets,
            random,
        }
    }

    /// Takes a guest's message. One that does not fit its role is late or false, and is dropped.
    pub fn handle(&mut self, now: Duration, id: GuestId, message: ToServer) {
        match (self.guests[id].role, message) {
            (Role::Playing(game, seat), ToServer::Report(report)) => {
                self.matches[game].report(seat, report)
            }
            (Role::Playing(game, seat), ToServer::Pace(pace)) => {
                self.matches[game].pass_pace(seat, pace, &mut self.guests)
            }
            (Role::Playing(game, seat), ToServer::Rematch) => self.ask_rematch(now, game, seat),
            (Role::New, ToServer::Play(name, room)) => {
                (self.guests[id].name, self.guests[id].room) = (Some(name), room);
                self.enter(now, id);
            }
            (Role::New, ToServer::Watch(room)) => self.watch(now, id, room),
            (Role::New, ToServer::Rejoin(secret)) => self.rejoin(now, id, secret),
            (
                Role::Offered {
                    rival,
                    ready: false,
                },
                ToServer::Ready,
            ) => match self.guests[rival].role {
                Role::Offered { ready: true, .. } => self.start(now, id, rival),
                _ => self.guests[id].role = Role::Offered { rival, ready: true },
            },
            _ => {}
        }
    }

    pub fn refuse(&mut self, now: Duration, id: GuestId, refusal: Refusal) {
        self.release(now, id, false);
        self.guests.refuse(now, id, refusal);
        self.metrics.refusals += 1;
    }

    /// Why no match can start in a room.
    fn obstacle(&self, room: Option<&Room>) -> Option<Refusal> {
        if self.draining {
            Some(Refusal::ShuttingDown)
        } else if self.matches.len() >= self.config.limits.matches {
            Some(Refusal::Full)
        } else {
            self.matches[*self.rooms.get(room?)?]
                .ending
                .is_none()
                .then_some(Refusal::RoomBusy)
        }
    }

    fn enter(&mut self, now: Duration, id: GuestId) {
        self.guests[id].assume(now, Role::New);
        let room = self.guests[id].room.clone();
        if let Some(refusal) = self.obstacle(room.as_ref()) {
            self.refuse(now, id, refusal);
        } else if let Some(first) = self.waiting.remove(&room) {
            self.offer(now, first, id);
        } else {
            self.guests[id].role = Role::Waiting;
            self.waiting.insert(room, id);
        }
    }

    /// Asks two guests whether they are still there. The first will have seat 0.
    fn offer(&mut self, now: Duration, first: GuestId, second: GuestId) {
        for (id, rival, seat) in [(first, second, Seat::Zero), (second, first, Seat::One)] {
            self.guests[id].assume(
                now,
                Role::Offered {
                    rival,
                    ready: false,
                },
            );
            self.guests[id].seat = seat;
            self.guests.send(id, &ToClient::Offer);
        }
    }

    fn start(&mut self, now: Duration, one: GuestId, other: GuestId) {
        let mut pair = [one, other];
        pair.sort_by_key(|&id| self.guests[id].seat);
        pair.into_iter()
            .for_each(|id| self.guests[id].role = Role::New);
        let room = self.guests[one].room.clone();
        if let Some(refusal) = self.obstacle(room.as_ref()) {
            return pair
                .into_iter()
                .for_each(|id| self.refuse(now, id, refusal));
        }
        self.metrics.matches_started += 1;
        self.metrics.matches_running += 1;
        let names = pair.map(|id| {
            self.guests[id]
                .name
                .clone()
                .expect("whoever asks to play has a name")
        });
        let secrets = [(); 2].map(|()| secret(&mut self.random));
        let number = self.metrics.matches_started;
        // Rooms are secrets, so logs leave them out.
        info!(r#match = number, seat0 = ?names[0].as_str(), seat1 = ?names[1].as_str(), private = room.is_some(), "match started");
        let game = self.matches.insert(Match::new(
            now,
            number,
            &self.config.rules,
            room.clone(),
            names,
            secrets,
        ));
        for seat in Seat::BOTH {
            self.tickets.insert(secrets[seat], (game, seat));
            self.matches[game].seat(now, game, seat, pair[seat], &mut self.guests);
        }
        if let Some(room) = room {
            self.rooms.insert(room.clone(), game);
            if let Some(&third) = self.waiting.get(&Some(room)) {
                self.refuse(now, third, Refusal::RoomBusy);
            }
        }
    }

    fn ask_rematch(&mut self, now: Duration, game: MatchId, seat: Seat) {
        let old = &mut self.matches[game];
        if old.ending.is_none() || std::mem::replace(&mut old.chairs[seat].wants_rematch, true) {
            return;
        }
        match old
            .chairs
            .each_ref()
            .map(|chair| chair.guest.filter(|_| chair.wants_rematch))
        {
            [Some(first), Some(second)] => {
                Seat::BOTH
                    .into_iter()
                    .for_each(|seat| _ = old.vacate(now, seat, true));
                self.offer(now, first, second);
            }
            _ => old.tell(seat.other(), &ToClient::RematchOffered, &mut self.guests),
        }
    }

    fn rejoin(&mut self, now: Duration, id: GuestId, secret: [u8; 16]) {
        let Some(&(game, seat)) = self.tickets.get(&secret) else {
            return self.refuse(now, id, Refusal::UnknownTicket);
        };
        if !self.matches[game].chairs[seat].rejoins.take(now, REJOINS) {
            self.metrics.rate_limited += 1;
            return self.close(now, id, false);
        }
        if let Some(old) = self.matches[game].chairs[seat].guest {
            self.guests.refuse(now, old, Refusal::Replaced);
        }
        self.metrics.rejoins += 1;
        info!(
            r#match = self.matches[game].number,
            seat = seat.index(),
            "player rejoined"
        );
        self.matches[game].seat(now, game, seat, id, &mut self.guests);
    }

    fn watch(&mut self, now: Duration, id: GuestId, room: Room) {
        if self.metrics.spectators >= self.config.limits.spectators as u64 {
            return self.refuse(now, id, Refusal::Full);
        }
        self.metrics.spectators += 1;
        self.guests[id].room = Some(room);
        self.guests[id].assume(now, Role::Looking);
    }

    /// The match that a spectator should see: the room's latest, unless that is over and another
    /// is on its way.
    pub fn showing(&self, id: GuestId) -> Option<MatchId> {
        let room = &self.guests[id].room;
        let game = *self.rooms.get(room.as_ref()?)?;
        (self.matches[game].ending.is_none() || !self.waiting.contains_key(room)).then_some(game)
    }

    /// Takes a guest out of whatever it is in. One that chose to leave gives up its seat for good.
    pub fn release(&mut self, now: Duration, id: GuestId, chose_to: bool) {
        match std::mem::replace(&mut self.guests[id].role, Role::New) {
            Role::Waiting => _ = self.waiting.remove(&self.guests[id].room),
            Role::Offered { rival, .. } => self.enter(now, rival),
            Role::Playing(game, seat) => {
                match self.matches[game].vacate(now, seat, chose_to) {
                    Some(ending) => self.end(game, ending),
                    None => self.matches[game].tell(
                        seat.other(),
                        &ToClient::RivalLeft,
                        &mut self.guests,
                    ),
                };
            }
            Role::Looking | Role::Watching { .. } => self.metrics.spectators -= 1,
            Role::New | Role::Refused | Role::Closed => {}
        }
    }

    /// Closes a connection. The guest stays until the next sweep, for the goodbye to go out.
    pub fn close(&mut self, now: Duration, id: GuestId, chose_to: bool) {
        self.release(now, id, chose_to);
        self.guests[id].role = Role::Closed;
        if !chose_to {
            self.guests[id].connection.close();
            self.guests.wake(id);
        }
    }

    /// Follows up whatever a seat's packet has added to a match.
    #[inline]
    pub fn review(&mut self, now: Duration, game: MatchId) {
        let current = &mut self.matches[game];
        if current.ending.is_some() {
            current.deliver_result(&mut self.guests);
        } else if let Some(ending) = current.judge(now, &mut self.guests) {
            self.end(game, ending);
        }
    }

    pub fn end(&mut self, game: MatchId, ending: Ending) {
        let Ending {
            verdict, evidence, ..
        } = ending;
        let ended = &mut self.matches[game];
        self.metrics.matches_running -= 1;
        *match verdict.reason {
            Reason::Knockout | Reason::Time => &mut self.metrics.matches_decided,
            Reason::Timeout => &mut self.metrics.timeouts,
            Reason::Foul(_) => &mut self.metrics.fouls,
            Reason::Abandoned => &mut self.metrics.abandoned,
        } += 1;
        info!(
            r#match = ended.number,
            reason = verdict.reason.as_str(),
            winner = verdict.winner.map(Seat::index),
            ticks = verdict.ticks,
            foul = evidence.map(|evidence| tracing::field::display(evidence.foul)),
            "match ended"
        );
        if self.config.keep_replays {
            self.records.push_back(Record {
                id: ended.number,
                replay: ended.replay(verdict),
                evidence,
            });
        }
        ended.ending = Some(ending);
        ended.deliver_result(&mut self.guests);
    }

    /// Drops a match that no guest refers to.
    pub fn forget(&mut self, game: MatchId) {
        let old = self.matches.remove(game);
        old.chairs
            .iter()
            .for_each(|chair| _ = self.tickets.remove(&chair.secret));
        if let Some(room) = old.room.filter(|room| self.rooms.get(room) == Some(&game)) {
            self.rooms.remove(&room);
        }
    }
}
