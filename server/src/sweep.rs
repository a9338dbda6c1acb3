//! Everything that happens because time has passed. One pass over all guests and matches, fifty
//! times a second, costs less than keeping a timer for each.

use std::time::Duration;

use carom_net::{Refusal, wire::Urgency};

use crate::{
    door::Door,
    guests::{GuestId, Role},
    limits::{LOBBY_WAIT, READY_WAIT, REQUEST_WAIT, RESULT_KEPT, SILENCE},
    lobby::Lobby,
    matches::FEED_BUDGET,
};

impl Lobby {
    pub fn sweep(&mut self, now: Duration, door: &mut Door) {
        let mut budget = FEED_BUDGET;
        for id in 0..self.guests.all.capacity() {
            match self.guests.all.get(id).map(|guest| guest.role) {
                None => {}
                Some(Role::Closed) => door.see_out(&self.guests.all.remove(id)),
                Some(_) => self.sweep_guest(now, id, &mut budget),
            }
        }
        for game in 0..self.matches.capacity() {
            let Some(current) = self.matches.get_mut(game) else {
                continue;
            };
            let Some(ending) = &current.ending else {
                if let Some(ending) = current.check(now, &mut self.guests) {
                    self.end(game, ending);
                }
                continue;
            };
            let stale = now >= ending.at + RESULT_KEPT;
            let empty = current
                .chairs
                .iter()
                .all(|chair| chair.guest.is_none() && (chair.done || stale));
            if empty && !std::mem::take(&mut current.watched) {
                self.forget(game);
            }
        }
    }

    fn sweep_guest(&mut self, now: Duration, id: GuestId, budget: &mut u32) {
        let guest = &self.guests[id];
        let (role, waited, silent) = (
            guest.role,
            now - guest.since,
            guest.connection.silence(now) >= SILENCE,
        );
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
                self.close(now, id, false);
            }
            _ if silent => self.close(now, id, false),
            Role::New if waited >= REQUEST_WAIT => self.guests[id].role = Role::Closed,
            Role::Refused if waited >= REQUEST_WAIT => self.close(now, id, false),
            Role::Offered { ready: false, .. } if waited >= READY_WAIT => {
                self.close(now, id, false)
            }
            Role::Waiting | Role::Looking if self.draining => {
                self.refuse(now, id, Refusal::ShuttingDown)
            }
            Role::Waiting | Role::Looking if waited >= LOBBY_WAIT => {
                self.refuse(now, id, Refusal::NoRival)
            }
            Role::Looking => {
                let unseen = |&game: &usize| self.matches[game].number != self.guests[id].seen;
                if let Some(game) = self.showing(id).filter(unseen) {
                    self.matches[game].admit(now, game, id, &mut self.guests);
                    self.matches[game].feed(now, id, budget, &mut self.guests);
                }
            }
            Role::Watching { of: game, .. } => {
                self.matches[game].feed(now, id, budget, &mut self.guests)
            }
            _ => {}
        }
        if self.deadline(id) <= now {
            self.guests.wake(id);
        }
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
            Role::Closed if !guest.connection.is_closing() => Duration::MAX,
            _ => guest.connection.deadline(Urgency::Idle),
        }
    }
}
