//! How matches leave the lobby: with a result, to another server, or with the server itself.

use std::time::Duration;

use carom_netcode::{Reason, Refusal, Verdict, internal::ToClient};
use tracing::{info, warn};

use super::{Lobby, authority::Fate, directory::Name};
use crate::{
    cluster::{HEARTBEAT, store::ENDED},
    matches::{Match, MatchId, Phase},
    sessions::State,
};

/// Silence after which a client is not waited for: at all, and for its result.
const UNREACHABLE: Duration = Duration::from_secs(2);
const GIVEN_UP: Duration = Duration::from_secs(41);
/// The seats that are handed over in one sweep, for each of up to four servers that take them. Each
/// costs its taker a key exchange, and each match a log.
const HANDOVER_SEATS: usize = 6;
const HANDOVER_TAKERS: usize = 4;
/// For the others to hear that a server is draining, and for those whom they sent before to arrive.
const NOTICE: Duration = HEARTBEAT.saturating_mul(4);

impl Lobby {
    /// Ends a match, unless its verdict is to wait. The sweep then comes to it again.
    pub(super) fn conclude(&mut self, now: Duration, game: MatchId, verdict: Verdict) {
        let lease = self.lease(now);
        if !self.matches[game].defers_verdict(now, lease, self.is_restarting) {
            self.end(now, game, verdict);
        }
    }

    fn end(&mut self, now: Duration, game: MatchId, verdict: Verdict) {
        let lease = self.lease(now);
        if !self.matches[game].is_undisputed(now, lease) {
            // If it is a player who keeps it from ending, another try would end the same way.
            let is_final = !self.matches[game].untold().is_empty();
            return self.lose(
                now,
                game,
                if is_final { Fate::Spent } else { Fate::Dropped },
            );
        }
        self.vacate(game);
        let ended = &mut self.matches[game];
        *match verdict.reason {
            Reason::Decided(_) => &mut self.metrics.matches_decided,
            Reason::Timeout => &mut self.metrics.timeouts,
            Reason::Foul(_) => &mut self.metrics.fouls,
            Reason::Desync => &mut self.metrics.desyncs,
            Reason::Abandoned => &mut self.metrics.abandoned,
        } += 1;
        self.metrics.differed +=
            u64::from(ended.has_differed() || verdict.reason == Reason::Desync);
        if ended.has_panicked() {
            self.metrics.panics += 1;
            tracing::error!(r#match = ended.number, "the game panicked in the referee");
        }
        let foul = if let Reason::Foul(foul) = verdict.reason {
            Some(tracing::field::display(foul))
        } else {
            None
        };
        let ranks = verdict
            .ranks
            .map(|ranks| tracing::field::debug(ranks.to_vec()));
        info!(
            r#match = ended.number,
            reason = verdict.reason.as_str(),
            ranks,
            ticks = verdict.ticks,
            foul,
            "match ended"
        );
        if self.config.keep_records {
            let record = ended.record(now, verdict);
            self.records.extend(ended.hold_record(record));
        }
        ended.end(now, verdict);
        ended.deliver_result(self.draining.is_some(), &mut self.sessions);
    }

    /// Counts a match as running no more, and frees its room.
    fn vacate(&mut self, game: MatchId) {
        self.running -= 1;
        if let Some(room) = &self.matches[game].room
            && self.rooms.get(room) == Some(&game)
        {
            self.rooms.remove(room);
        }
    }

    pub(super) fn release_record(&mut self, now: Duration, game: MatchId, is_exiting: bool) {
        let lease = self.lease(now);
        self.records
            .extend(self.matches[game].release_record(now, lease, is_exiting));
    }

    /// Gives up every record that is kept back, and tells the cluster which matches are over.
    pub fn release_records(&mut self, now: Duration) {
        for game in 0..self.matches.capacity() {
            if self.matches.get(game).is_some_and(Match::is_over) {
                self.release_record(now, game, true);
                self.set(&Name::Match(self.matches[game].seed), ENDED);
            }
        }
    }

    pub fn holds_records(&self) -> bool {
        (self.matches.iter()).any(|(_, game)| game.record_held_since().is_some())
    }

    /// Drops a match that another server has, or may have. Its clients dial again, and look for it.
    pub(super) fn lose(&mut self, now: Duration, game: MatchId, fate: Fate) {
        warn!(
            r#match = self.matches[game].number,
            "match dropped, as it may have moved"
        );
        self.metrics.lost += 1;
        self.close_all(now, game);
        let own = &self.matches[game];
        if !own.is_over() {
            self.remember(now, own.seed, own.epoch(), fate);
            self.vacate(game);
        }
        self.forget(game);
    }

    /// Frees the longest log: first by ending its match, and then by forgetting that.
    pub(super) fn shed(&mut self, now: Duration) {
        let longest = self
            .matches
            .iter_mut()
            .max_by_key(|(_, own)| own.log_bytes());
        let Some((game, own)) = longest else {
            return;
        };
        match own.phase {
            Phase::Ended { at, .. } if now < at + UNREACHABLE => {}
            Phase::Ended { .. } => {
                self.release_record(now, game, true);
                self.close_all(now, game);
                self.forget(game);
            }
            _ => {
                warn!(
                    r#match = own.number,
                    "the logs are past their limit, and this is the longest"
                );
                let verdict = own.verdict(now);
                self.end(now, game, verdict);
            }
        }
    }

    fn close_all(&mut self, now: Duration, game: MatchId) {
        for id in self.matches[game].clients().collect::<Vec<_>>() {
            self.close(now, id);
        }
    }

    /// Gives some of a draining server's matches to the others.
    pub(super) fn hand_over(&mut self, now: Duration) {
        let (Some(cluster), Some(since)) = (&self.cluster, self.draining) else {
            return;
        };
        // By then it knows who else was told to stop at the same moment.
        if !cluster.has_heard_since(since + HEARTBEAT) {
            return;
        }
        let takers = cluster.others(now).filter(|other| other.is_open).count();
        let (mut budget, lease) = (
            HANDOVER_SEATS * takers.min(HANDOVER_TAKERS),
            self.lease(now),
        );
        let mut unwanted = Vec::new();
        for game in 0..self.matches.capacity() {
            if budget == 0 {
                return;
            }
            let (Some(cluster), Some(issuer), Some(moved)) =
                (&mut self.cluster, &self.issuer, self.matches.get_mut(game))
            else {
                continue;
            };
            if unwanted.contains(&moved.spec.id)
                || !matches!(moved.phase, Phase::Running)
                || !moved.is_undisputed(now, lease)
            {
                continue;
            }
            let Some(taker) = cluster.reserve(now, moved.spec.id, moved.holders.len()) else {
                unwanted.push(moved.spec.id);
                continue;
            };
            let (taker, to) = (taker.run, taker.at.clone());
            info!(r#match = moved.number, to = %to.udp, "match handed over");
            budget = budget.saturating_sub(moved.holders.len());
            let receipt = moved.hand_over(now, issuer, taker, &mut self.sessions);
            let (seed, epoch) = (moved.seed, moved.epoch());
            for id in moved.clients().collect::<Vec<_>>() {
                self.redirect(now, id, Some(to.clone()));
            }
            for name in self.names_of(game) {
                self.set(&name, taker.id);
            }
            self.remember(now, seed, epoch, Fate::HandedOver(Box::new((receipt, to))));
            self.metrics.handed_over += 1;
            self.vacate(game);
            self.forget(game);
        }
    }

    /// Starts no more matches, and tells those who were hoping for a rematch.
    pub fn drain(&mut self, now: Duration) {
        if self.draining.is_none() {
            self.draining = Some(now);
            for (_, game) in &self.matches {
                game.tell_after_result(
                    &ToClient::Refused(Refusal::ShuttingDown),
                    &mut self.sessions,
                );
            }
        }
    }

    /// Ends every running match where it stands.
    pub fn stop(&mut self, now: Duration) {
        for game in 0..self.matches.capacity() {
            if let Some(running) = self.matches.get_mut(game).filter(|game| !game.is_over()) {
                let verdict = running.verdict(now);
                self.end(now, game, verdict);
            }
        }
    }

    /// Whether no match is running, and everyone who can be told how things ended has been.
    pub fn is_idle(&self, now: Duration) -> bool {
        // A server that is being replaced does not stay for those who are away.
        let mut others = self.cluster.iter().flat_map(|cluster| cluster.others(now));
        let is_replaced = others.any(|other| other.is_open);
        let patience = if is_replaced { UNREACHABLE } else { GIVEN_UP };
        let is_expected = (self.linked(now).zip(self.draining))
            .is_some_and(|(cluster, since)| !cluster.has_heard_since(since + NOTICE));
        self.running == 0
            && (is_replaced || self.recoveries.is_empty())
            && !is_expected
            && self.matches.iter().all(|(_, game)| {
                !game.owes_result(now, patience, &self.sessions)
                    && (is_replaced || game.record_held_since().is_none())
            })
            && self
                .sessions
                .all
                .iter()
                .all(|(_, session)| match session.state {
                    State::Watching { .. } => false,
                    State::Closed => true,
                    _ if session.connection.silence(now) > UNREACHABLE => true,
                    State::Locating
                    | State::Admitting
                    | State::Waiting(_)
                    | State::AwaitingMatch
                        if self.draining.is_some() =>
                    {
                        false
                    }
                    _ => session.connection.backlog() == 0,
                })
    }

    /// Drops a match that no session refers to.
    pub(super) fn forget(&mut self, game: MatchId) {
        let forgotten = self.matches.remove(game);
        self.seeds.remove(&forgotten.seed);
        for holder in forgotten.holders.iter().flatten() {
            // After a rematch, the secret stands for a seat in that.
            if self
                .tickets
                .get(&holder.player.secret)
                .is_some_and(|ticket| ticket.0 == game)
            {
                self.tickets.remove(&holder.player.secret);
            }
        }
    }
}
