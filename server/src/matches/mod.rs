//! One match: its log of inputs, and the seats that write to it.

mod pause;
mod referee;
mod stands;

use std::time::Duration;

use carom_net::{
    CHECK_INTERVAL, MAX_TICKS, Name, Reason, Replay, Room, Verdict,
    wire::{LogPart, MAX_LEAD, Pace, Report, Seating, Stream, ToClient, Urgency},
};
use carom_sim::{Input, Rules, Seat, TICKS_PER_SECOND};
use pause::{Expired, PauseClock};
pub use referee::Evidence;
use referee::Referee;
pub(crate) use stands::FEED_BUDGET;

use crate::{
    guests::{GuestId, Guests, Role},
    limits::{Bucket, COUNTDOWN, LAST_REPORTS_WAIT},
};

pub(crate) type MatchId = usize;

/// How far inputs may run ahead of the server's clock, besides 2%.
const CLOCK_SLACK_TICKS: u64 = 2 * TICKS_PER_SECOND as u64;
/// A log grows by a minute at a time, since doubling would waste up to half of it.
const LOG_GROWTH: usize = 60 * TICKS_PER_SECOND as usize;
/// The longest that the referee lags the log when nothing needs it.
const REFEREE_LAG: Duration = Duration::from_secs(1);

pub(crate) struct Chair {
    pub guest: Option<GuestId>,
    pub secret: [u8; 16],
    /// Whether its holder has been sent the result on the present connection.
    told: bool,
    /// Whether its holder needs nothing more: the result has arrived, or they left of their own will.
    pub done: bool,
    pub wants_rematch: bool,
    pub rejoins: Bucket,
    stream: Stream,
    /// The length that its log must reach before another pace is passed on.
    next_pace: usize,
}

pub(crate) struct Ending {
    pub at: Duration,
    pub verdict: Verdict,
    pub evidence: Option<Evidence>,
}

pub(crate) struct Match {
    /// Counts from 1, for logs and file names.
    pub number: u64,
    pub room: Option<Room>,
    pub names: [Name; 2],
    pub chairs: [Chair; 2],
    pub ending: Option<Ending>,
    /// Set whenever a spectator is fed, so that the match is not forgotten under it.
    pub watched: bool,
    start: Duration,
    log: [Vec<Input>; 2],
    referee: Referee,
    /// When the referee last caught up with the log.
    refereed: Duration,
    pause: PauseClock,
    /// When the log reached the rules' outcome.
    decided_at: Option<Duration>,
}

impl Match {
    pub fn new(
        now: Duration,
        number: u64,
        rules: &Rules,
        room: Option<Room>,
        names: [Name; 2],
        secrets: [[u8; 16]; 2],
    ) -> Self {
        let chair = |secret| Chair {
            guest: None,
            secret,
            told: false,
            done: false,
            wants_rematch: false,
            rejoins: Bucket::default(),
            stream: Stream::new(0),
            next_pace: 0,
        };
        Self {
            number,
            room,
            names,
            chairs: secrets.map(chair),
            ending: None,
            watched: false,
            start: now + COUNTDOWN,
            log: Default::default(),
            referee: Referee::new(rules),
            refereed: now,
            pause: PauseClock::new(now + COUNTDOWN),
            decided_at: None,
        }
    }

    fn announce(&self, guest: GuestId, guests: &mut Guests) {
        guests.send(
            guest,
            &ToClient::Start(
                Box::new(self.referee.world.rules().clone()),
                self.names.clone(),
            ),
        );
    }

    /// Gives an empty seat to a guest, with everything that has been played so far.
    pub fn seat(
        &mut self,
        now: Duration,
        id: MatchId,
        seat: Seat,
        guest: GuestId,
        guests: &mut Guests,
    ) {
        self.announce(guest, guests);
        for tick in (0..self.log[0].len().max(self.log[1].len())).step_by(LogPart::MAX_TICKS) {
            guests.send(
                guest,
                &ToClient::Log(LogPart::new(&self.log, tick..tick + LogPart::MAX_TICKS)),
            );
        }
        self.referee.forget_early(seat);
        let chair = &mut self.chairs[seat];
        let countdown = self.start.saturating_sub(now).as_millis() as u16;
        guests.send(
            guest,
            &ToClient::Seat(Seating {
                seat,
                secret: chair.secret,
                countdown,
                reports: self.referee.accepted(),
            }),
        );
        (chair.guest, chair.told, chair.wants_rematch) = (Some(guest), false, false);
        chair.stream = Stream::new(self.log[seat.other()].len());

        let guest = &mut guests[guest];
        (guest.name, guest.room) = (Some(self.names[seat].clone()), self.room.clone());
        guest.assume(now, Role::Playing(id, seat));
    }

    /// Logs a seat's new inputs, and has them forwarded at once.
    #[inline]
    pub fn read_frame(&mut self, now: Duration, seat: Seat, frame: &[u8], guests: &mut Guests) {
        let (before, rival) = (self.log[seat].len(), self.log[seat.other()].len());
        let elapsed =
            now.saturating_sub(self.start).as_millis() as u64 * u64::from(TICKS_PER_SECOND) / 1000;
        let by_clock = (elapsed + elapsed / 50 + CLOCK_SLACK_TICKS) as usize;
        let limit = match self.ending {
            None => by_clock
                .min(rival + MAX_LEAD as usize)
                .min(self.referee.input_limit(seat)),
            Some(_) => before,
        };
        if limit > self.log[seat].capacity() {
            self.log[seat].reserve_exact(limit - before + LOG_GROWTH);
        }
        self.chairs[seat]
            .stream
            .read(frame, &mut self.log[seat], limit);
        if self.log[seat].len() > before {
            self.chairs[seat.other()]
                .guest
                .into_iter()
                .for_each(|rival| guests.wake(rival));
        }
    }

    #[inline]
    pub fn urgency(&self, seat: Seat) -> Urgency {
        self.chairs[seat]
            .stream
            .urgency(self.log[seat.other()].len())
    }

    #[inline]
    pub fn write_frame(&mut self, seat: Seat, out: &mut Vec<u8>) {
        self.chairs[seat]
            .stream
            .write(&self.log[seat.other()], self.log[seat].len(), out);
    }

    pub fn report(&mut self, seat: Seat, report: Report) {
        if self.ending.is_none() {
            self.referee.hear(seat, report);
        }
    }

    /// Passes a pace on, no more often than play makes them.
    pub fn pass_pace(&mut self, seat: Seat, pace: Pace, guests: &mut Guests) {
        if self.log[seat].len() >= self.chairs[seat].next_pace {
            self.chairs[seat].next_pace = self.log[seat].len() + CHECK_INTERVAL as usize / 2;
            self.tell(seat.other(), &ToClient::Pace(pace), guests);
        }
    }

    pub fn tell(&self, seat: Seat, message: &ToClient, guests: &mut Guests) {
        self.chairs[seat]
            .guest
            .into_iter()
            .for_each(|guest| guests.send(guest, message));
    }

    /// Brings the referee up to the log. It runs in stretches, when its word is needed: with many
    /// matches, fetching a world into the cache costs several times as much as stepping it.
    fn catch_up(&mut self, now: Duration) {
        self.referee.run(&self.log);
        self.refereed = now;
    }

    /// Judges and forwards the reports that are ready, and gives the ending if they bring one.
    #[inline]
    pub fn judge(&mut self, now: Duration, guests: &mut Guests) -> Option<Ending> {
        if !self.referee.has_reports() && !self.referee.witness.is_decided() {
            return None;
        }
        self.catch_up(now);
        for seat in Seat::BOTH {
            while let Some(report) = self.referee.judge(seat) {
                self.tell(seat.other(), &ToClient::Report(report), guests);
            }
        }
        if let Some((verdict, evidence)) = self.referee.ruling() {
            return Some(Ending {
                at: now,
                verdict,
                evidence,
            });
        }
        if !self.referee.witness.is_decided() {
            return (self.referee.world.tick() == MAX_TICKS).then(|| self.stopped(now, None));
        }
        let waited = now >= *self.decided_at.get_or_insert(now) + LAST_REPORTS_WAIT;
        let heard = Seat::BOTH
            .into_iter()
            .all(|seat| self.chairs[seat].done || self.referee.has_heard_all(seat));
        (waited || heard).then(|| self.stopped(now, None))
    }

    /// Runs the pause clock, and gives the ending if it or anything else has brought one.
    pub fn check(&mut self, now: Duration, guests: &mut Guests) -> Option<Ending> {
        if now >= self.refereed + REFEREE_LAG {
            self.catch_up(now);
        }
        if self.referee.witness.is_decided() {
            return self.judge(now, guests);
        }
        let silence = self.chairs.each_ref().map(|chair| {
            chair
                .guest
                .map_or(Duration::MAX, |id| guests[id].connection.silence(now))
        });
        match self
            .pause
            .check(now, self.log.each_ref().map(Vec::len), silence)?
        {
            Expired::Seat(seat) => Some(self.stopped(now, Some(seat))),
            Expired::Both => Some(self.stopped(now, None)),
        }
    }

    /// Empties a seat. One that is given up for good loses the match, unless the rules have decided it.
    pub fn vacate(&mut self, now: Duration, seat: Seat, for_good: bool) -> Option<Ending> {
        self.chairs[seat].guest = None;
        self.chairs[seat].done |= for_good;
        self.catch_up(now);
        (for_good && self.ending.is_none() && !self.referee.witness.is_decided())
            .then(|| self.stopped(now, Some(seat)))
    }

    /// The ending if the match stops here, through the absence of a seat or not. An outcome in the
    /// log stands.
    pub fn stopped(&mut self, now: Duration, absent: Option<Seat>) -> Ending {
        self.catch_up(now);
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

    pub fn replay(&self, verdict: Verdict) -> Replay {
        self.referee
            .witness
            .replay(self.referee.world.rules(), &self.names, &self.log, verdict)
    }
}
