//! Everything that happens because time has passed. One pass over all guests' alarms, fifty times a
//! second, costs less than keeping them sorted.

use std::time::Duration;

use carom_net::{Refusal, wire::Urgency};

use super::Lobby;
use crate::{
    door::Door,
    guests::{Alarm, GuestId, Offer, Role},
    limits::{LOBBY_WAIT, READY_WAIT, REFUSED_SILENCE, REQUEST_WAIT, RESULT_KEPT, SILENCE, TURNS},
    matches::FEED_BUDGET,
};

impl Lobby {
    pub fn sweep(&mut self, now: Duration, door: &mut Door) {
        let mut budget = FEED_BUDGET;
        self.turn = (self.turn + 1) % TURNS;
        for id in 0..self.guests.all.capacity() {
            if self.guests.is_resting(now, id, self.turn) {
                continue;
            }
            match self.guests.all.get(id).map(|guest| guest.role) {
                None => {}
                // Its goodbye has yet to go.
                Some(Role::Closed) if self.guests.is_awake(id) => {}
                Some(Role::Closed) => door.see_out(&self.guests.all.remove(id)),
                Some(_) => self.sweep_guest(now, id, &mut budget),
            }
        }
        self.sweep_matches(now);
    }

    /// Takes the matches in turns, since all at once would hold up play for a millisecond or more.
    fn sweep_matches(&mut self, now: Duration) {
        let kept = self.matches.len() - self.metrics.matches_running as usize;
        let mut excess = kept.saturating_sub(self.config.limits.matches);
        for game in (self.turn..self.matches.capacity()).step_by(TURNS) {
            let Some(current) = self.matches.get_mut(game) else {
                continue;
            };
            let Some(ending) = &current.ending else {
                if let Some(ending) = current.check(now, &mut self.guests, &mut self.desk) {
                    self.end(game, ending);
                }
                continue;
            };
            // Every spectator has just been fed, so a match that was not has none.
            let in_use = current.watched == Some(now)
                || current.chairs.iter().any(|chair| chair.guest.is_some());
            let wanted =
                current.watched.is_some() || current.chairs.iter().any(|chair| !chair.done);
            if !in_use && (!wanted || now >= ending.at + RESULT_KEPT || excess > 0) {
                excess = excess.saturating_sub(1);
                self.forget(game);
            }
        }
    }

    fn sweep_guest(&mut self, now: Duration, id: GuestId, budget: &mut u32) {
        let guest = &self.guests[id];
        let (role, waited, silence) =
            (guest.role, now - guest.since, guest.connection.silence(now));
        let over_for = |game: usize| {
            self.matches[game]
                .ending
                .as_ref()
                .map(|ending| now - ending.at)
        };
        match role {
            // The pause clock decides how long a seat may be silent.
            Role::Playing(game, _) if over_for(game).is_none() => {}
            Role::Playing(game, _) | Role::Watching { of: game, .. }
                if over_for(game) >= Some(LOBBY_WAIT) =>
            {
                self.close(now, id);
            }
            _ if silence >= SILENCE => self.close(now, id),
            Role::New if waited >= REQUEST_WAIT => self.close(now, id),
            Role::Refused if waited >= REQUEST_WAIT || silence >= REFUSED_SILENCE => {
                self.close(now, id)
            }
            Role::Offered(Offer { ready: false, .. }) if waited >= READY_WAIT => {
                self.close(now, id)
            }
            Role::Waiting | Role::Looking if self.draining => {
                self.refuse(now, id, Refusal::ShuttingDown)
            }
            Role::Waiting | Role::Looking if waited >= LOBBY_WAIT => {
                self.refuse(now, id, Refusal::NoRival)
            }
            Role::Looking => {
                if let Some(&game) = guest.room.as_ref().and_then(|room| self.rooms.get(room)) {
                    self.matches[game].admit(now, game, id, &mut self.guests);
                    self.matches[game].feed(now, id, budget, &mut self.guests, &mut self.desk);
                }
            }
            Role::Watching { of: game, .. } => {
                self.matches[game].feed(now, id, budget, &mut self.guests, &mut self.desk)
            }
            _ => {}
        }
        self.schedule(now, id);
    }

    /// Queues a guest if it is due a packet. Otherwise the sweep will find it when it is.
    #[inline]
    pub fn schedule(&mut self, now: Duration, id: GuestId) {
        let due = self.deadline(id);
        if due <= now {
            return self.guests.wake(id);
        }
        let alarm = match self.guests[id].role {
            Role::Playing(game, _) if self.matches[game].ending.is_none() => Alarm::At(due),
            Role::Looking | Role::Watching { .. } | Role::Closed => Alarm::EVERY_SWEEP,
            _ => Alarm::AtAndOnTurns(due),
        };
        self.guests.rest(id, alarm);
    }

    /// When a guest is next due a packet.
    #[inline]
    pub fn deadline(&self, id: GuestId) -> Duration {
        let guest = &self.guests[id];
        match guest.role {
            // A half-open connection is sent nothing but its welcome.
            Role::New => Duration::MAX,
            Role::Playing(game, seat) => {
                guest.connection.deadline(self.matches[game].urgency(seat))
            }

            _ => guest.connection.deadline(Urgency::Idle),
        }
    }
}
