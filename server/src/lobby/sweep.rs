//! Everything that happens because time has passed. One pass over all sessions' alarms, fifty times
//! a second, costs less than keeping them sorted.

use std::time::Duration;

use carom_netcode::{Label, Refusal, Urgency};

use super::Lobby;
use crate::{
    limits::{
        ADMISSION_WAIT, DEAF_BACKLOG, LOBBY_WAIT, ONLINE_INTERVAL, READY_WAIT, REFUSED_SILENCE,
        REQUEST_WAIT, RESULT_KEPT, SEAT_SILENCE, SILENCE, TURNS,
    },
    matches::{MatchId, Phase, SPECTATOR_BUDGET},
    sessions::{Acceptor, Alarm, SessionId, State},
};

impl Lobby {
    pub fn sweep(&mut self, now: Duration, acceptor: &mut Acceptor) {
        let mut budget = SPECTATOR_BUDGET;
        self.turn = (self.turn + 1) % TURNS;
        for id in 0..self.sessions.all.capacity() {
            if self.sessions.is_resting(now, id, self.turn) {
                continue;
            }
            match self.sessions.all.get(id).map(|session| session.state) {
                None => {}
                // Its goodbye has yet to go.
                Some(State::Closed) if self.sessions.is_awake(id) => {}
                Some(State::Closed) => acceptor.forget(&self.sessions.all.remove(id)),
                Some(_) => self.sweep_session(now, id, &mut budget),
            }
        }
        self.sweep_matches(now);
        if self.turn == 0 && self.log_bytes.iter().sum::<u64>() > self.config.limits.log_bytes {
            self.shed(now);
        }
        if self.turn == 0 {
            self.forget_pasts(now);
        }
        self.sweep_recoveries(now);
        self.report(now);
        self.hand_over(now);
    }

    /// Takes the matches in turns, since all at once would hold up play for a millisecond or more.
    fn sweep_matches(&mut self, now: Duration) {
        let mut excess =
            (self.matches.len() - self.running).saturating_sub(self.config.limits.matches);
        self.log_bytes[self.turn] = 0;
        for game in (self.turn..self.matches.capacity()).step_by(TURNS) {
            let Some(current) = self.matches.get(game) else {
                continue;
            };
            self.log_bytes[self.turn] += current.log_bytes();
            self.publish(now, game);
            self.refresh_peers(game);
            let (lease, current) = (self.lease(now), &mut self.matches[game]);
            let Phase::Ended { at, .. } = current.phase else {
                let verdict = current.check(now, &mut self.sessions);
                if let Some(issuer) = &self.issuer {
                    current.is_certain(now, lease);
                    current.renew_receipts(now, issuer, &mut self.sessions);
                }
                if let Some(verdict) = verdict {
                    self.conclude(now, game, verdict);
                }
                continue;
            };
            if current.sessions().next().is_some() || current.record_held_since().is_some() {
                self.after_match(now, game);
            } else if current.spectators.is_empty()
                && (!current.is_wanted() || now >= at + RESULT_KEPT || excess > 0)
            {
                excess = excess.saturating_sub(1);
                self.forget(game);
            }
        }
    }

    fn sweep_session(&mut self, now: Duration, id: SessionId, budget: &mut u32) {
        let session = &self.sessions[id];
        let (waited, silence) = (now - session.since, session.connection.silence(now));
        let over_for = |game: MatchId| match self.matches[game].phase {
            Phase::Ended { at, .. } => Some(now - at),
            _ => None,
        };
        match session.state {
            _ if session.connection.backlog() > self.most_backlog(id) => self.close(now, id),
            // The pause clock decides how long a seat may be silent.
            State::Playing { game, .. } if over_for(game).is_none() && silence < SEAT_SILENCE => {}
            _ if silence >= SILENCE => self.close(now, id),
            State::Playing { game, .. } | State::Watching { game, .. }
                if over_for(game) >= Some(LOBBY_WAIT) =>
            {
                self.refuse(now, id, Refusal::NoRival);
            }
            State::New if waited >= REQUEST_WAIT => self.close(now, id),
            State::Refused
                if waited >= REQUEST_WAIT
                    || silence >= REFUSED_SILENCE && waited >= REFUSED_SILENCE =>
            {
                self.close(now, id)
            }
            State::Admitting if waited >= ADMISSION_WAIT => self.refuse(
                now,
                id,
                Refusal::Denied(Label::new("the check took too long")),
            ),
            State::Admitting | State::Waiting(_) | State::AwaitingMatch
                if self.draining.is_some() =>
            {
                match &session.details.greeting {
                    Some(greeting) if self.can_pass_on(now, greeting) => self.relocate(now, id),
                    _ => self.refuse(now, id, Refusal::ShuttingDown),
                }
            }
            State::Locating => self.retry(now, id),
            State::Returning { .. } => self.check_place(now, id),
            State::Waiting(_) | State::AwaitingMatch if waited >= LOBBY_WAIT => {
                self.refuse(now, id, Refusal::NoRival)
            }
            State::Waiting(group) => match self.groups[group].closed_at {
                Some(at) if now >= at + READY_WAIT && session.connection.backlog() > 0 => {
                    self.close(now, id)
                }
                Some(_) => {}
                None => self.keep_waiting(now, id),
            },
            State::AwaitingMatch => match self.match_to_watch(id) {
                // Not until it has the last match's result, which it would otherwise never show.
                Some(_) if session.connection.backlog() > 0 => {}
                Some(game) => self.show(now, id, game),
                None => self.keep_waiting(now, id),
            },
            State::Watching { game, .. } => {
                self.matches[game].feed_spectator(now, id, budget, &mut self.sessions)
            }
            _ => {}
        }
        self.schedule(now, id);
    }

    /// The most bytes of messages that a session may leave unacknowledged.
    pub(super) fn most_backlog(&self, id: SessionId) -> usize {
        match self.sessions[id].state {
            State::Playing { game, .. } | State::Watching { game, .. }
                if self.sessions[id].connection.backlog() > DEAF_BACKLOG =>
            {
                DEAF_BACKLOG + self.matches[game].spec.setup.as_bytes().len()
            }
            // What it was sent in its last state may still be there.
            State::Refused | State::Closed | State::AwaitingMatch => usize::MAX,
            _ => DEAF_BACKLOG,
        }
    }

    fn keep_waiting(&mut self, now: Duration, id: SessionId) {
        self.check_place(now, id);
        let session = &self.sessions[id];
        let (told, at) = session.details.told_online;
        if now >= at + ONLINE_INTERVAL
            && told != self.online(now)
            && session.connection.backlog() == 0
        {
            self.tell_lobby(now, id);
        }
    }

    /// Queues a session if it is due a packet. Otherwise the sweep will find it when it is.
    #[inline]
    pub fn schedule(&mut self, now: Duration, id: SessionId) {
        let due = self.deadline(id).0;
        if due <= now {
            return self.sessions.wake(id);
        }
        let alarm = match self.sessions[id].state {
            State::Playing { game, .. } if !self.matches[game].is_over() => Alarm::At(due),
            State::AwaitingMatch | State::Watching { .. } | State::Closed => Alarm::EVERY_SWEEP,
            _ => Alarm::AtAndOnTurns(due),
        };
        self.sessions.rest(id, alarm);
    }

    /// When a session is next due a packet, and how soon its frame needs one.
    #[inline]
    pub fn deadline(&self, id: SessionId) -> (Duration, Urgency) {
        let session = &self.sessions[id];
        let urgency = match session.state {
            // A half-open connection is sent nothing but its welcome.
            State::New if !session.connection.owes_acknowledgement() => {
                return (Duration::MAX, Urgency::Idle);
            }
            State::Playing { game, seat } => self.matches[game].urgency(seat.into()),
            _ => Urgency::Idle,
        };
        (session.connection.deadline(urgency), urgency)
    }
}
