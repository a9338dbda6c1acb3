//! What becomes of a greeting: a seat taken back, a place in a group, or a view.

use std::{net::IpAddr, sync::Arc, time::Duration};

use carom_netcode::{
    GameId, Label, MAX_TOKEN_BYTES, Name, Refusal, Room,
    internal::{Ask, Greeting, Held, Knowledge, ToClient},
};
use tracing::info;

use super::Lobby;
use crate::{
    limits::REJOINS,
    matches::{MatchId, Tenure},
    room::RoomId,
    sessions::{SessionId, State},
};

/// A newcomer who waits for the host's word. One who rejoins a seat is not asked about again.
#[derive(Clone, Debug)]
pub struct Admission {
    /// What to answer [`Server::admit`](crate::Server::admit) with.
    pub id: AdmissionId,
    /// What the client supplied, which may be empty. It is unchecked text.
    pub token: String,
    /// The game that it runs.
    pub game: GameId,
    /// The name that it plays under; none for a spectator.
    pub name: Option<Name>,
    /// The room that it asks for; none for the public queue.
    pub room: Option<Room>,
    /// Where it calls from.
    pub ip: IpAddr,
}

/// Names an [`Admission`]. It is never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AdmissionId {
    session: SessionId,
    serial: u64,
}

impl Lobby {
    pub(super) fn greet(&mut self, now: Duration, id: SessionId, mut greeting: Greeting) {
        if self.config.key.is_some() {
            self.sessions.send(id, &ToClient::LastingKey);
        }
        if let Some(cluster) = &self.cluster {
            self.sessions.send(id, &ToClient::Peers(cluster.peers(id)));
        }
        if let Err(refusal) = self.config.find(&greeting.game) {
            return self.refuse(now, id, refusal);
        }
        if greeting.token.len() > MAX_TOKEN_BYTES {
            return self.dismiss(now, id);
        }
        let details = &mut self.sessions[id].details;
        if let Some((issuer, held)) = self.issuer.as_ref().zip(greeting.held.as_mut()) {
            details.receipt = issuer.open(now, &greeting.secret, held).map(Box::new);
        }
        details.room = room_of(&greeting).map(|room| RoomId::new(greeting.game.id.name, room));
        details.greeting = Some(Arc::new(greeting));
        self.sessions[id].enter(now, State::Locating);
        self.locate(now, id);
    }

    /// Goes on with a newcomer who has come to the right server.
    pub(super) fn welcome(&mut self, now: Duration, id: SessionId, greeting: &Greeting) {
        let session = &mut self.sessions[id];
        if session.details.spare {
            return self.refuse(now, id, Refusal::Full);
        }
        if !self.config.check_admission || session.details.is_admitted {
            return self.place(now, id);
        }
        if self.admissions.len() >= self.config.limits.connections {
            return self.refuse(now, id, Refusal::Full);
        }
        session.enter(now, State::Admitting);
        self.admissions.push_back(Admission {
            id: AdmissionId {
                session: id,
                serial: session.details.serial,
            },
            token: greeting.token.clone(),
            game: greeting.game.id,
            name: match &greeting.ask {
                Ask::Play(entry) => Some(entry.name.clone()),
                _ => None,
            },
            room: room_of(greeting).cloned(),
            ip: session.address.ip(),
        });
    }

    pub fn admit(
        &mut self,
        now: Duration,
        AdmissionId { session, serial }: AdmissionId,
        decision: Result<(), Label>,
    ) {
        if self.sessions.all.get(session).is_some_and(|waiting| {
            waiting.state == State::Admitting && waiting.details.serial == serial
        }) {
            match decision {
                Ok(()) => self.place(now, session),
                Err(reason) => self.refuse(now, session, Refusal::Denied(reason)),
            }
        }
    }

    /// Gives a session that is in nothing what its greeting asks for.
    pub(super) fn place(&mut self, now: Duration, id: SessionId) {
        self.sessions[id].enter(now, State::New);
        self.sessions[id].details.is_admitted = true;
        let Some(greeting) = self.sessions[id].details.greeting.clone() else {
            return;
        };
        // Another connection of the same client may have got a seat while this one waited.
        if self.take_back(now, id, &greeting) {
            return;
        }
        let placed = match &greeting.ask {
            Ask::Play(entry) => self.play(now, id, &greeting, entry),
            _ => self.watch(now, id, &greeting),
        };
        match placed {
            Ok(()) => {}
            Err(Refusal::ShuttingDown | Refusal::Full)
                if matches!(greeting.ask, Ask::Play(_)) && self.can_pass_on(now, &greeting) =>
            {
                self.relocate(now, id)
            }
            Err(refusal) => self.refuse(now, id, refusal),
        }
    }

    /// Gives a client the seat that is kept here under its secret, and says whether there is one.
    pub(super) fn take_back(&mut self, now: Duration, id: SessionId, greeting: &Greeting) -> bool {
        self.check_against(now, id, greeting);
        let Some(&(game, seat)) = self.tickets.get(&greeting.secret) else {
            return self.enter_recovery(now, id, greeting);
        };
        let lease = self.lease(now);
        let is_certain = self.matches[game].is_over() || self.matches[game].is_certain(now, lease);
        // With only a ticket, it cannot say whether the match has moved. Another server may know.
        if !is_certain && greeting.held.is_none() && greeting.moves == 0 {
            self.redirect(now, id, None);
            return true;
        }
        // Only a rematch gives a seat to one who holds another match.
        let seed = self.matches[game].seed;
        let is_other = |held: &Held| held.seed != seed && held.knowledge != Knowledge::Result;
        if greeting.held.as_ref().is_some_and(is_other) {
            return self.enter_recovery(now, id, greeting);
        }
        self.rejoin(now, id, (game, seat), greeting);
        true
    }

    fn rejoin(
        &mut self,
        now: Duration,
        id: SessionId,
        (game, seat): (MatchId, usize),
        greeting: &Greeting,
    ) {
        let held = &mut self.matches[game];
        let tenure = held.holder(seat).tenure;
        let refusal = match tenure {
            _ if held.spec.info != greeting.game => Some(Refusal::OtherGame {
                server: held.spec.info.id,
                client: greeting.game.id,
            }),
            // A connection that its client has given up must not take the seat from the next.
            Tenure::Held => held
                .session(seat)
                .filter(|&seated| self.sessions.is_newer(seated, id))
                .map(|_| Refusal::Replaced),
            Tenure::Left => Some(Refusal::UnknownTicket),
            Tenure::Removed(foul) => Some(Refusal::Removed(foul)),
        };
        if let Some(refusal) = refusal {
            return self.refuse(now, id, refusal);
        }
        if !held.holder(seat).rejoins.take(now, REJOINS) {
            self.metrics.rate_limited += 1;
            return self.close(now, id);
        }
        // It was away when the match was taken up again, and has ticks that nobody else had.
        match &greeting.held {
            Some(own) if own.seed != held.seed || held.continues(own) => {}
            Some(own) if own.ticks.0 > held.log().ticks() && !held.is_over() => {
                return self.close(now, id);
            }
            Some(_) => return self.refuse(now, id, Refusal::UnknownTicket),
            None => {}
        }
        let details = &mut self.sessions[id].details;
        (details.greeting, details.receipt) = (None, None);
        if let Some(old) = held.session(seat) {
            self.sessions.refuse(now, old, Refusal::Replaced);
        }
        self.metrics.rejoins += 1;
        info!(r#match = held.number, seat, "player rejoined");
        held.connect(
            now,
            (game, seat),
            id,
            greeting.held.as_ref(),
            &mut self.sessions,
        );
        held.tell_after_result(&ToClient::Rematch(held.rematch_state()), &mut self.sessions);
    }

    /// Takes a spectator: of the match that it was watching, or else of the room's next.
    fn watch(&mut self, now: Duration, id: SessionId, greeting: &Greeting) -> Result<(), Refusal> {
        if self.spectators >= self.config.limits.spectators {
            return Err(Refusal::Full);
        }
        let room = &self.sessions[id].details.room;
        let watched = greeting
            .held
            .as_ref()
            .and_then(|held| self.seeds.get(&held.seed))
            .copied()
            .filter(|&game| self.matches[game].room == *room);
        let running = self.match_to_watch(id);
        self.spectators += 1;
        self.sessions[id].enter(now, State::AwaitingMatch);
        match watched.or(running) {
            Some(game) => self.show(now, id, game),
            None => self.tell_lobby(now, id),
        }
        Ok(())
    }

    /// The match in a spectator's room, unless that may be one that has gone on elsewhere.
    pub(super) fn match_to_watch(&self, id: SessionId) -> Option<MatchId> {
        let game = *self.rooms.get(self.sessions[id].details.room.as_ref()?)?;
        Some(game).filter(|&game| !self.matches[game].is_in_doubt())
    }

    /// Starts a waiting spectator on a match.
    pub(super) fn show(&mut self, now: Duration, id: SessionId, game: MatchId) {
        let Some(greeting) = self.sessions[id].details.greeting.clone() else {
            return;
        };
        let (shown, held) = (&mut self.matches[game], greeting.held.as_ref());
        if shown.spec.info == greeting.game {
            shown.add_spectator(now, game, id, held, &mut self.sessions);
        } else {
            let refusal = Refusal::OtherGame {
                server: shown.spec.info.id,
                client: greeting.game.id,
            };
            self.refuse(now, id, refusal);
        }
    }
}

fn room_of(greeting: &Greeting) -> Option<&Room> {
    match &greeting.ask {
        Ask::Play(entry) => entry.room.as_ref(),
        Ask::Watch(room) => Some(room),
        Ask::Rejoin => None,
    }
}
