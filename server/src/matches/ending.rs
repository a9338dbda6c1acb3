//! When a match ends, and how the players hear of it.

use std::time::Duration;

use carom_net::{MAX_TICKS, Reason, Verdict, wire::ToClient};
use carom_sim::Seat;

use super::{Desk, Evidence, Match, pause::Expired};
use crate::{guests::Guests, limits::LAST_REPORTS_WAIT};

/// Silence after which a seat counts as gone, when its rival leaves.
const GONE: Duration = Duration::from_secs(5);
/// The longest that the referee lags the log when nothing needs it.
const REFEREE_LAG: Duration = Duration::from_secs(1);

pub(crate) struct Ending {
    pub at: Duration,
    pub verdict: Verdict,
    pub evidence: Option<Evidence>,
}

impl Match {
    /// Brings the referee up to the log. It runs in stretches, when its word is needed: with many
    /// matches, fetching a world into the cache costs several times as much as stepping it.
    pub(super) fn catch_up(&mut self, now: Duration, desk: &mut Desk) {
        self.referee.run(&self.log, desk);
        self.refereed = now;
    }

    /// Judges and forwards the reports that are ready, and gives the ending if they bring one.
    #[inline]
    pub fn judge(&mut self, now: Duration, guests: &mut Guests, desk: &mut Desk) -> Option<Ending> {
        if !self.referee.has_reports() && !self.referee.witness.is_decided() {
            return None;
        }
        if self.referee.is_behind_reports() {
            self.catch_up(now, desk);
        }
        for seat in Seat::BOTH {
            while let Some(report) = self.referee.judge(seat) {
                self.tell(seat.other(), &ToClient::Report(report), guests);
            }
        }
        if self.referee.has_fault() {
            // A ruling is dated at the last tick that has both inputs.
            self.catch_up(now, desk);
        }
        if let Some((verdict, evidence)) = self.referee.ruling() {
            return Some(Ending {
                at: now,
                verdict,
                evidence,
            });
        }
        if !self.referee.witness.is_decided() {
            return (self.referee.world.tick() == MAX_TICKS).then(|| self.stopped(now, None, desk));
        }
        let waited = now >= *self.decided_at.get_or_insert(now) + LAST_REPORTS_WAIT;
        let heard = Seat::BOTH
            .into_iter()
            .all(|seat| self.chairs[seat].done || self.referee.has_heard_all(seat));
        (waited || heard).then(|| self.stopped(now, None, desk))
    }

    /// Runs the pause clock, and gives the ending if it or anything else has brought one.
    pub fn check(&mut self, now: Duration, guests: &mut Guests, desk: &mut Desk) -> Option<Ending> {
        if now >= self.refereed + REFEREE_LAG {
            self.catch_up(now, desk);
        }
        if self.referee.witness.is_decided() {
            return self.judge(now, guests, desk);
        }
        for seat in Seat::BOTH {
            let chair = &mut self.chairs[seat];
            let held = chair.stream.acknowledged();
            if held != chair.receiving.0 || held == self.log[seat.other()].len() {
                chair.receiving = (held, now);
            }
        }
        // A seat that talks but does not hear is as absent as a silent one.
        let silence = Seat::BOTH.map(|seat| {
            self.silence(now, seat, guests)
                .max(now - self.chairs[seat].receiving.1)
        });
        match self
            .pause
            .check(now, self.log.each_ref().map(Vec::len), silence)?
        {
            Expired::Seat(seat) => Some(self.stopped(now, Some(seat), desk)),
            Expired::Both => Some(self.stopped(now, None, desk)),
        }
    }

    fn silence(&self, now: Duration, seat: Seat, guests: &Guests) -> Duration {
        self.chairs[seat]
            .guest
            .map_or(Duration::MAX, |id| guests[id].connection.silence(now))
    }

    /// Empties a seat. One that is given up for good loses the match, unless the rules have decided
    /// it or the rival has gone too.
    pub fn vacate(
        &mut self,
        now: Duration,
        seat: Seat,
        for_good: bool,
        guests: &Guests,
        desk: &mut Desk,
    ) -> Option<Ending> {
        self.chairs[seat].guest = None;
        self.chairs[seat].done |= for_good;
        self.catch_up(now, desk);
        let loser = (self.silence(now, seat.other(), guests) < GONE).then_some(seat);
        (for_good && self.ending.is_none() && !self.referee.witness.is_decided())
            .then(|| self.stopped(now, loser, desk))
    }

    /// The ending if the match stops here, through the absence of a seat or not. An outcome in the
    /// log stands.
    pub fn stopped(&mut self, now: Duration, absent: Option<Seat>, desk: &mut Desk) -> Ending {
        self.catch_up(now, desk);
        let mut verdict = self.referee.verdict();
        if let (Some(seat), Reason::Abandoned) = (absent, verdict.reason) {
            (verdict.winner, verdict.reason) = (Some(seat.other()), Reason::Timeout);
        }
        Ending {
            at: now,
            verdict,
            evidence: None,
        }
    }

    /// Sends the result to each seat that holds every input up to it, and notes who has heard it.
    pub fn deliver_result(&mut self, guests: &mut Guests) {
        let Some(Ending { verdict, .. }) = self.ending else {
            return;
        };
        for seat in Seat::BOTH {
            let rival_gone = self.chairs[seat.other()].guest.is_none();
            let chair = &mut self.chairs[seat];
            let Some(guest) = chair.guest else { continue };
            if !chair.told && chair.stream.acknowledged() >= verdict.ticks as usize {
                chair.told = true;
                guests.send(guest, &ToClient::End(verdict));
                if rival_gone {
                    guests.send(guest, &ToClient::RivalLeft);
                }
            }
            chair.done |= chair.told && guests[guest].connection.backlog() == 0;
        }
    }
}
