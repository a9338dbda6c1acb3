//! Giving out seats: to a group, to a newcomer in a running match, and for a rematch.

use std::{sync::Arc, time::Duration};

use carom_netcode::{
    Absence, GameInfo, Refusal,
    internal::{Ask, ToClient},
};
use rand_core::RngCore;
use tracing::info;

use super::{Group, Lobby};
use crate::{
    config::MatchSpec,
    limits::COUNTDOWN,
    matches::{Match, MatchId, Phase, Player, Tenure},
    room::RoomId,
    sessions::{SessionId, State},
};

impl Lobby {
    /// Fails if no match can start.
    pub(super) fn check_capacity(&self) -> Result<(), Refusal> {
        if self.draining.is_some() {
            Err(Refusal::ShuttingDown)
        } else if self.running >= self.config.limits.matches {
            Err(Refusal::Full)
        } else {
            Ok(())
        }
    }

    /// Who a session plays as, from the greeting that it no longer needs.
    fn take_player(&mut self, id: SessionId) -> Option<Player> {
        let greeting = Arc::unwrap_or_clone(self.sessions[id].details.greeting.take()?);
        let Ask::Play(entry) = greeting.ask else {
            return None;
        };
        Some(Player {
            name: entry.name,
            secret: greeting.secret,
            token: greeting.token,
        })
    }

    pub(super) fn start_group(
        &mut self,
        now: Duration,
        Group {
            spec,
            seats,
            members,
            ..
        }: Group,
    ) {
        members
            .iter()
            .for_each(|&id| self.sessions[id].state = State::New);
        let room = self.sessions[members[0]].details.room.clone();
        let has_ticket = |&id: &SessionId| {
            self.sessions[id]
                .details
                .greeting
                .as_ref()
                .is_some_and(|own| self.tickets.contains_key(&own.secret))
        };
        // While they were being asked, another group may have started in the room, or seated one of them.
        if room
            .as_ref()
            .is_some_and(|room| self.rooms.contains_key(room))
            || members.iter().any(has_ticket)
            || self.check_capacity().is_err()
        {
            return members.into_iter().for_each(|id| self.place(now, id));
        }
        let players = members
            .into_iter()
            .filter_map(|id| Some((id, self.take_player(id)?)))
            .collect();
        self.start(now, spec, seats.into(), room, players);
    }

    /// Starts a match for sessions that are in nothing. It has `size` seats if newcomers can take them.
    fn start(
        &mut self,
        now: Duration,
        spec: Arc<MatchSpec>,
        size: usize,
        room: Option<RoomId>,
        players: Vec<(SessionId, Player)>,
    ) {
        let keeps_seats = room.is_some()
            && matches!(
                spec.info.absence,
                Absence::PlayOn {
                    late_joining: true,
                    ..
                }
            );
        let (seats, seed) = (
            if keeps_seats { size } else { players.len() },
            self.random.next_u64(),
        );
        let referee = self.check_capacity().and_then(|()| {
            if room
                .as_ref()
                .is_some_and(|room| self.rooms.contains_key(room))
            {
                return Err(Refusal::RoomBusy);
            }
            let referee = spec
                .new_referee
                .as_ref()
                .map(|new| new(seats as u8, seed))
                .transpose();
            referee
                .inspect_err(|cause| tracing::error!(cause, seats, "a game would not start"))
                .or(Err(Refusal::BadSetup))
        });
        let referee = match referee {
            Ok(referee) => referee,
            Err(refusal) => {
                return players
                    .into_iter()
                    .for_each(|(id, _)| self.refuse(now, id, refusal));
            }
        };
        self.metrics.matches_started += 1;
        let (number, names) = (
            self.last_number(),
            players.iter().map(|(_, player)| player.name.as_str()),
        );
        // Rooms are secrets, so logs leave them out.
        info!(r#match = number, game = %spec.info.id.name, players = ?names.collect::<Vec<_>>(), private = room.is_some(), "match started");
        let mut game = Match::new(now, COUNTDOWN, (number, seed), spec, referee, seats, room);
        let ids: Vec<_> = players.iter().map(|player| player.0).collect();
        for (seat, (_, player)) in players.into_iter().enumerate() {
            game.assign(now, seat, player);
        }
        if let Some(issuer) = &self.issuer {
            game.start_receipts(now, issuer, &mut self.sessions);
        }
        let game = self.install(now, game);
        for (seat, id) in ids.into_iter().enumerate() {
            self.matches[game].connect(now, (game, seat), id, None, &mut self.sessions);
        }
        if let Some(room) = self.matches[game].room.clone() {
            self.clear_room(now, room);
        }
    }

    /// The number of the latest match to start or resume.
    pub(super) fn last_number(&self) -> u64 {
        self.metrics.matches_started + self.metrics.resumed
    }

    /// Enters a running match in every index.
    pub(super) fn install(&mut self, now: Duration, new: Match) -> MatchId {
        let game = self.matches.insert(new);
        let new = &self.matches[game];
        self.running += 1;
        self.seeds.insert(new.seed, game);
        for (seat, holder) in new.holders.iter().enumerate() {
            self.tickets.extend(
                holder
                    .iter()
                    .map(|holder| (holder.player.secret, (game, seat))),
            );
        }
        // Another match may have started there while this one had no server.
        if let Some(room) = &new.room {
            self.rooms.entry(room.clone()).or_insert(game);
        }
        self.publish(now, game);
        game
    }

    pub(super) fn join_late(
        &mut self,
        now: Duration,
        id: SessionId,
        game: MatchId,
        asked: &GameInfo,
    ) -> Result<(), Refusal> {
        let running = &self.matches[game];
        if running.spec.info != *asked {
            return Err(Refusal::OtherGame {
                server: running.spec.info.id,
                client: asked.id,
            });
        }
        let free = running
            .holders
            .iter()
            .position(Option::is_none)
            .filter(|_| matches!(running.phase, Phase::Running));
        let (seat, player) = free
            .and_then(|seat| Some((seat, self.take_player(id)?)))
            .ok_or(Refusal::RoomBusy)?;
        let running = &mut self.matches[game];
        info!(r#match = running.number, seat, name = ?player.name.as_str(), "player joined");
        self.metrics.late_joins += 1;
        self.tickets.insert(player.secret, (game, seat));
        running.assign(now, seat, player);
        running.announce_names(&mut self.sessions);
        if let Some(issuer) = &self.issuer {
            running.renew_receipts(now, issuer, &mut self.sessions);
        }
        running.connect(now, (game, seat), id, None, &mut self.sessions);
        running.published_at = None;
        Ok(())
    }

    pub(super) fn ask_rematch(&mut self, game: MatchId, seat: usize) {
        let old = &mut self.matches[game];
        if old.is_over() && !std::mem::replace(&mut old.holder(seat).wants_rematch, true) {
            old.tell_after_result(&ToClient::Rematch(old.rematch_state()), &mut self.sessions);
        }
    }

    /// Delivers a result, and starts a rematch once all who are here have asked and answered.
    pub(super) fn after_match(&mut self, now: Duration, game: MatchId) {
        self.matches[game].deliver_result(self.draining.is_some(), &mut self.sessions);
        self.release_record(now, game, false);
        let old = &mut self.matches[game];
        let state = old.rematch_state();
        let all_asked = state.asked == state.here
            && state.here.len() >= usize::from(*old.spec.info.seats.start());
        // Not before the countdown would have ended, so that a few clients cannot churn matches.
        if !all_asked
            || now < old.start()
            || old
                .sessions()
                .any(|(_, id)| self.sessions[id].connection.backlog() > 0)
        {
            return;
        }
        let mut players = Vec::new();
        for (seat, id) in old.sessions().collect::<Vec<_>>() {
            old.disconnect(now, seat, false, &mut self.sessions);
            old.holder(seat).tenure = Tenure::Left;
            self.sessions[id].state = State::New;
            players.push((id, old.holder(seat).player.clone()));
        }
        let (spec, size, room) = (old.spec.clone(), old.holders.len(), old.room.clone());
        self.start(now, spec, size, room, players);
    }
}
