//! When a match ends, and how the players hear of it.

use std::time::Duration;

use carom_netcode::{
    Absence, Foul, PerSeat, Ranks, Reason, Recording, Refusal, SeatSet, Verdict,
    internal::{Ending, RematchState, ToClient},
};

use super::{Match, Phase, Record, Tenure, pause::Reading};
use crate::{limits::LAST_REPORTS_WAIT, sessions::Sessions};

/// Silence after which a seat cannot be given the match when the others go.
const GONE: Duration = Duration::from_secs(5);

impl Match {
    /// Whether a packet has brought anything that [`review`](Self::review) should see.
    #[inline]
    pub fn needs_review(&self) -> bool {
        self.judge.has_news
    }

    /// Runs the timers, and gives the verdict if they or anything else have brought one.
    pub fn check(&mut self, now: Duration, sessions: &mut Sessions) -> Option<Verdict> {
        self.clock.keep_time(now, &mut self.log);
        if self.judge.is_lagging(now) {
            self.judge.catch_up(now, &self.log);
        }
        let reading = |seat: usize| Reading {
            logged: self.log.lengths()[seat],
            absent: self.clock.absent.contains(seat),
            silence: self.silence(now, seat, sessions),
            acknowledged: self.seats[seat].feed.acknowledged,
            backlog: self
                .session(seat)
                .map_or(0, |id| sessions[id].connection.backlog()),
        };
        let readings: PerSeat<Reading> = (0..self.log.seats()).map(reading).collect();
        if let Some(pause) = self.pause.check(now, &readings) {
            for id in self.clients() {
                sessions.send_if_clear(id, &ToClient::Paused(pause));
            }
        }
        self.review(now, sessions)
    }

    /// The server has not been running until now.
    pub fn wake(&mut self, now: Duration, slept: Duration) {
        self.pause.wake(now, slept);
    }

    /// The seats that are still in the match.
    fn remaining(&self) -> SeatSet {
        self.seats_where(|holder| holder.tenure == Tenure::Held)
            .filter(|seat| !self.pause.has_expired(seat))
    }

    /// Judges the reports and the seats, and gives the verdict if the match is over.
    pub fn review(&mut self, now: Duration, sessions: &mut Sessions) -> Option<Verdict> {
        let (remaining, agreed) = (self.remaining(), self.judge.agreed_claims);
        let present = remaining.filter(|seat| !self.clock.absent.contains(seat));
        let findings = self.judge.judge(now, &self.log, remaining, present);
        if self.judge.agreed_claims > agreed {
            self.sessions()
                .for_each(|(_, id)| sessions.send(id, &ToClient::Agreed(self.judge.agreed_claims)));
        }
        if findings.differs && !std::mem::replace(&mut self.told_differs, true) {
            self.tell_all(&ToClient::Differs, sessions);
        }
        if findings.deadlock {
            let reason = if self.judge.has_referee() {
                Reason::Abandoned
            } else {
                Reason::Desync
            };
            return Some(Verdict {
                ranks: None,
                reason,
                ..self.verdict(now)
            });
        }
        let remaining = remaining.filter(|seat| !findings.fouled.contains(seat));
        let needed = match self.spec.info.absence {
            Absence::Pause(_) => self.log.seats(),
            Absence::PlayOn { .. } => 2,
        };
        let stops = remaining.len() < needed
            || self.pause.is_deserted()
            || self.is_stranded(now)
            || self.log.ticks() >= self.spec.info.max_ticks();
        if stops || !findings.fouled.is_empty() {
            self.judge.catch_up(now, &self.log);
        }
        // An outcome in the log stands, whatever silence or foul follows it.
        if self.judge.is_decided() {
            let at = match self.phase {
                Phase::Decided { at } => at,
                _ => now,
            };
            self.phase = Phase::Decided { at };
            let done = stops
                || self.judge.has_heard_all()
                || !findings.fouled.is_empty()
                || now >= at + LAST_REPORTS_WAIT;
            return done.then(|| self.verdict(now));
        }
        let mut reason = Reason::Timeout;
        for seat in findings.fouled.iter() {
            let Some(foul) = self.judge.foul_of(seat) else {
                continue;
            };
            self.removed.set(seat, true);
            reason = Reason::Foul(foul);
            if !stops {
                self.remove(now, seat, foul, sessions);
            }
        }
        stops.then(|| self.stop_early(now, remaining, reason, remaining.len() < needed, sessions))
    }

    /// Takes a seat out of a match that goes on.
    fn remove(&mut self, now: Duration, seat: usize, foul: Foul, sessions: &mut Sessions) {
        if let Some(id) = self.session(seat) {
            sessions.refuse(now, id, Refusal::Removed(foul));
        }
        self.disconnect(now, seat, true, sessions);
        self.holder(seat).tenure = Tenure::Removed(foul);
        (self.told_differs, self.judge.has_news) = (false, true);
        tracing::info!(r#match = self.number, seat, %foul, "player removed");
    }

    /// The verdict on a match that its game did not decide.
    fn stop_early(
        &mut self,
        now: Duration,
        remaining: SeatSet,
        reason: Reason,
        forfeited: bool,
        sessions: &Sessions,
    ) -> Verdict {
        let verdict = self.verdict(now);
        // Someone must be there to win. And one who gave up on a server that was away has not lost.
        let witnessed = remaining
            .iter()
            .any(|seat| self.silence(now, seat, sessions) < GONE);
        let expired = self
            .seats_where(|holder| holder.tenure == Tenure::Held)
            .filter(|seat| self.pause.has_expired(seat));
        // With no referee, the others may have gone after a game that those who remain did not win.
        let fair = witnessed
            && expired.iter().all(|seat| !self.pause.is_excused(seat))
            && !remaining.iter().any(|seat| self.judge.concedes(seat));
        if !forfeited || remaining.is_empty() || reason == Reason::Timeout && !fair {
            return verdict;
        }
        let ranks = Ranks::by_score((0..self.log.seats()).map(|seat| remaining.contains(seat)));
        Verdict {
            ranks: Some(ranks),
            reason,
            ..verdict
        }
        .without(self.removed)
    }

    /// The result if the match stops here: the game's outcome, or else abandoned.
    pub fn verdict(&mut self, now: Duration) -> Verdict {
        self.judge.verdict(now, &self.log).without(self.removed)
    }

    /// Whether any player's report was not the true one.
    pub fn has_differed(&self) -> bool {
        self.judge.evidence().next().is_some()
    }

    pub fn has_panicked(&self) -> bool {
        self.judge.has_panicked()
    }

    pub fn end(&mut self, now: Duration, verdict: Verdict) {
        self.phase = Phase::Ended {
            at: now,
            ending: Box::new(Ending {
                verdict,
                checkpoint: self.judge.checkpoint,
            }),
        };
        self.judge.has_news = false;
    }

    pub fn record(&self, now: Duration, verdict: Verdict) -> Record {
        let kept = (verdict.ticks / Recording::CHECKSUM_TICKS) as usize;
        Record {
            id: self.number,
            recording: Recording {
                game: self.spec.info.id,
                setup: self.spec.setup.clone(),
                seed: self.seed,
                names: self.names(),
                log: self.log.prefix(verdict.ticks),
                checksums: self.judge.checksums.iter().copied().take(kept).collect(),
                verdict,
            },
            started: now >= self.clock.start && verdict.ticks > 0,
            tokens: self
                .holders
                .iter()
                .map(|holder| Some(holder.as_ref()?.player.token.clone()))
                .collect(),
            evidence: self.judge.evidence().cloned().collect(),
        }
    }

    /// Sends the result to each seat that can take it, and notes who has it.
    pub fn deliver_result(&mut self, draining: bool, sessions: &mut Sessions) {
        for seat in 0..self.log.seats() {
            let Some(id) = self.session(seat) else {
                continue;
            };
            if self.tell_result(seat, sessions) {
                sessions.send(
                    id,
                    &if draining {
                        ToClient::Refused(Refusal::ShuttingDown)
                    } else {
                        ToClient::Rematch(self.rematch_state())
                    },
                );
            }
            let has_arrived = self.seats[seat].feed.told && sessions[id].connection.backlog() == 0;
            self.holder(seat).has_result |= has_arrived;
        }
    }

    /// Sends a message to the players who have been sent the result.
    pub fn tell_after_result(&self, message: &ToClient, sessions: &mut Sessions) {
        self.sessions()
            .filter(|&(seat, _)| self.seats[seat].feed.told)
            .for_each(|(_, id)| sessions.send(id, message));
    }

    pub fn rematch_state(&self) -> RematchState {
        RematchState {
            here: self.sessions().map(|(seat, _)| seat).collect(),
            asked: self.seats_where(|holder| holder.wants_rematch),
        }
    }

    /// Whether a player who may still be dialing has not heard the result.
    /// `patience` is the silence after which one is not waited for.
    pub fn owes_result(&self, now: Duration, patience: Duration, sessions: &Sessions) -> bool {
        let waiting =
            self.seats_where(|holder| holder.tenure == Tenure::Held && !holder.has_result);
        waiting
            .iter()
            .any(|seat| self.silence(now, seat, sessions) < patience)
    }

    /// Whether anyone who is not here could still come back for it.
    pub fn is_wanted(&self) -> bool {
        self.was_watched
            || !self
                .seats_where(|holder| holder.tenure != Tenure::Left)
                .is_empty()
    }
}
