//! Which server a caller belongs at. With no cluster, or no store, that is always this one.

use std::{sync::Arc, time::Duration};

use carom_netcode::{
    Destination, Refusal,
    internal::{Ask, Greeting, Knowledge, ToClient},
};

use super::{GroupKey, Lobby, directory::Name};
use crate::{
    cluster::store::{Claim, ENDED},
    limits::{MATCH_WAIT, RECEIPT_LIFE, STORE_WAIT, TICKET_WAIT},
    sessions::{SessionId, State},
};

/// With no store, how many servers a caller with no receipt tries before its match counts as gone.
const BLIND_MOVES: u8 = 6;

impl Lobby {
    /// Takes a session that is [locating](State::Locating) a step further.
    pub(super) fn locate(&mut self, now: Duration, id: SessionId) {
        self.sessions[id].details.asked.1 = None;
        let Some(greeting) = self.sessions[id].details.greeting.clone() else {
            return;
        };
        if self.take_back(now, id, &greeting) || self.forward(now, id) {
            return;
        }
        match self.sought(&greeting) {
            Some(name) if self.linked(now).is_some() && !self.is_handed_here(id) => {
                self.ask(now, id, &name, None)
            }
            Some(_) => self.seek(now, id, &greeting, None),
            None if self.belongs_here(id, &greeting) => self.welcome(now, id, &greeting),
            None => self.claim(now, id, &greeting, None),
        }
    }

    /// Finds a place anew for a session that waits for a match.
    pub(super) fn relocate(&mut self, now: Duration, id: SessionId) {
        self.release(now, id, false);
        self.sessions[id].enter(now, State::Locating);
        if let Some(greeting) = self.sessions[id].details.greeting.clone() {
            self.claim(now, id, &greeting, None);
        }
    }

    /// Tries again, unless the store may yet answer.
    pub(super) fn retry(&mut self, now: Duration, id: SessionId) {
        let details = &self.sessions[id].details;
        match (details.asked, details.greeting.clone()) {
            ((at, Some(_)), _) if now < at + STORE_WAIT => {}
            ((_, Some(_)), Some(greeting)) if self.sought(&greeting).is_none() => {
                self.sessions[id].details.asked.1 = None;
                self.welcome(now, id, &greeting)
            }
            _ => self.locate(now, id),
        }
    }

    /// Sends a client to another server: this one, or with none the next that it knows.
    pub(super) fn redirect(&mut self, now: Duration, id: SessionId, to: Option<Destination>) {
        self.release(now, id, false);
        self.sessions.send(id, &ToClient::Move(to));
        self.sessions[id].enter(now, State::Refused);
        self.metrics.redirects += 1;
    }

    /// Whether another server could start a match for this caller.
    pub(super) fn can_pass_on(&self, now: Duration, greeting: &Greeting) -> bool {
        let spec = self.default_spec(greeting);
        (self.linked(now)).is_some_and(|cluster| cluster.takers(now, spec).next().is_some())
    }

    fn default_spec(&self, greeting: &Greeting) -> u64 {
        let hosted = self.config.find(&greeting.game).ok();
        hosted.and_then(|game| game.spec_ids().next()).unwrap_or(0)
    }

    /// The entry of the match that a caller has been in, unless it is a newcomer or that is here.
    fn sought(&self, greeting: &Greeting) -> Option<Name> {
        match (&greeting.ask, &greeting.held) {
            (Ask::Watch(_), Some(held)) if self.seeds.contains_key(&held.seed) => None,
            (Ask::Rejoin | Ask::Watch(_), Some(held)) => Some(Name::Match(held.seed)),
            (Ask::Rejoin, None) => Some(Name::Seat(greeting.secret)),
            _ => None,
        }
    }

    /// The group that a newcomer wants, and its size. A spectator wants its room's.
    fn wanted(&self, id: SessionId, greeting: &Greeting) -> Option<(GroupKey, u8)> {
        let room = self.sessions[id].details.room.clone();
        match &greeting.ask {
            Ask::Play(entry) => Some((GroupKey::new(room, &greeting.game, entry), entry.seats)),
            _ => Some((GroupKey::Room(room?), 1)),
        }
    }

    /// Whether the store need not be asked about a newcomer.
    fn belongs_here(&self, id: SessionId, greeting: &Greeting) -> bool {
        let Some((key, seats)) = self
            .cluster
            .as_ref()
            .and_then(|_| self.wanted(id, greeting))
        else {
            return true;
        };
        let (is_running, is_awaited) = match &key {
            GroupKey::Room(room) => (
                self.rooms.contains_key(room),
                self.open_groups.contains_key(&key),
            ),
            // A size that the game does not have is refused here.
            _ if !greeting.game.seats.contains(&seats) => return true,
            _ => (false, self.waiting_with(&key, &greeting.secret).is_some()),
        };
        // One who was sent here, or could not reach where it was sent, has been counted already.
        is_running
            || greeting.held.is_some()
            || (is_awaited || greeting.moves > 0) && self.check_capacity().is_ok()
    }

    /// Asks where a newcomer's group meets, and proposes a server in case it has none yet.
    fn claim(&mut self, now: Duration, id: SessionId, greeting: &Greeting, gone: Option<u64>) {
        let Some((key, seats)) = self.linked(now).and_then(|_| self.wanted(id, greeting)) else {
            return self.welcome(now, id, greeting);
        };
        let owner = self.choose(now, self.default_spec(greeting));
        let gives_up = self.check_capacity().is_err() && owner != self.run();
        let is_queue = matches!(key, GroupKey::Queue { .. });
        let claim = Claim {
            owner,
            places: if is_queue { seats } else { 1 },
            takes: is_queue.into(),
            replaces: gone.or(gives_up.then(|| self.run())),
        };
        self.ask(now, id, &Name::Group(key), Some(claim));
    }

    /// The run that should take a new match: this one, if none can.
    pub(super) fn choose(&mut self, now: Duration, spec: u64) -> u64 {
        self.report(now);
        let cluster = self.cluster.as_mut();
        let chosen = cluster.and_then(|cluster| cluster.choose(now, spec, &mut self.random));
        chosen.map_or(self.run(), |run| run.id)
    }

    /// Where another server is, if it is listed.
    pub(super) fn address_of(&self, now: Duration, run: u64) -> Option<Destination> {
        Some(self.cluster.as_ref()?.other(now, run)?.at.clone())
    }

    /// Takes the store's answer to a session's question.
    pub(super) fn hear_owner(&mut self, now: Duration, id: SessionId, owner: Option<u64>) {
        let (state, is_own) = (self.sessions[id].state, owner == Some(self.run()));
        let is_late = now >= self.sessions[id].since + STORE_WAIT;
        let elsewhere = owner.and_then(|run| self.address_of(now, run));
        let Some(greeting) = self.sessions[id].details.greeting.clone() else {
            return;
        };
        match (state, elsewhere) {
            // It may have turned up here meanwhile.
            (State::Locating, _) if self.take_back(now, id, &greeting) => {}
            (State::Locating, Some(to)) => self.redirect(now, id, Some(to)),
            (State::Locating, None) if self.sought(&greeting).is_some() => {
                self.seek(now, id, &greeting, owner)
            }
            (State::Locating, None) if is_own || is_late || greeting.held.is_some() => {
                self.welcome(now, id, &greeting)
            }
            (State::Locating, None) => self.claim(now, id, &greeting, owner),
            _ if is_own || owner == Some(ENDED) || self.linked(now).is_none() => {}
            (State::Waiting(_) | State::AwaitingMatch | State::Returning { .. }, None) => {
                self.keep_place(now, id, owner)
            }
            (State::Waiting(group), Some(_)) if self.groups[group].closed_at.is_none() => {
                for id in self.groups[group].members.clone() {
                    self.relocate(now, id);
                }
            }
            (State::AwaitingMatch, to) => self.redirect(now, id, to),
            (State::Returning { seed, .. }, to) if !self.is_handed_here(id) => {
                self.abort_recovery(now, seed, to)
            }
            _ => {}
        }
    }

    /// Deals with a caller whose match is neither here nor, as far as is known, at another server.
    fn seek(&mut self, now: Duration, id: SessionId, greeting: &Greeting, owner: Option<u64>) {
        if owner != Some(ENDED) && self.try_recovery(now, id, greeting, owner) {
            return;
        }
        let (session, held) = (&self.sessions[id], greeting.held.as_ref());
        let is_blind = self.cluster.is_some() && self.linked(now).is_none();
        if is_blind && (greeting.moves < BLIND_MOVES || session.details.receipt.is_some()) {
            return self.redirect(now, id, None);
        }
        // The other players may be about to bring it back, or the store to hear of it again.
        let issuer = self.issuer.as_ref();
        let may_turn_up = issuer.is_some_and(|issuer| now < issuer.since + RECEIPT_LIFE)
            || self.linked(now).is_some_and(|cluster| {
                owner.is_some() || held.is_some() || !cluster.is_complete(now)
            });
        let is_over =
            owner == Some(ENDED) || held.is_some_and(|held| held.knowledge == Knowledge::Result);
        let is_coming = held.is_some_and(|held| self.recoveries.contains_key(&held.seed));
        // A player may rather start afresh, if its ticket is an old one.
        let wait = match greeting.ask {
            Ask::Watch(_) => MATCH_WAIT,
            _ => TICKET_WAIT,
        };
        if !is_over && (is_coming || may_turn_up && now < session.since + wait) {
            return;
        }
        match (&greeting.ask, &mut self.sessions[id].details.greeting) {
            // A spectator is offered the room's next match instead.
            (Ask::Watch(_), Some(own)) => {
                Arc::make_mut(own).held = None;
                self.locate(now, id);
            }
            _ => self.refuse(now, id, Refusal::UnknownTicket),
        }
    }
}
