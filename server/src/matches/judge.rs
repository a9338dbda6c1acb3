//! Holds each seat's reports against the true ones: the referee's, or with none, a majority's.

use std::{collections::VecDeque, time::Duration};

use carom_netcode::{
    Checkpoint, Claims, Foul, FoulKind, Log, Ranks, Reason, Recording, Report, SeatSet, Verdict,
};
use serde::{Deserialize, Serialize};

use super::Referee;

/// Reports that may wait to be judged: more than any game makes in the longest wait. Past it, they
/// are false.
const MAX_UNJUDGED: usize = 8192;
/// The longest that the referee lags the log when nothing needs it.
const REFEREE_LAG: Duration = Duration::from_secs(1);

/// A player's first report that was not the true one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    /// Who sent it.
    pub seat: usize,
    /// What was wrong with it.
    pub foul: Foul,
    /// The report.
    pub reported: Report,
    /// The true one, if the match had got that far.
    pub expected: Option<Report>,
}

#[derive(Default)]
struct Account {
    /// The number of its first report that has not been judged.
    next: u32,
    unjudged: VecDeque<Report>,
    /// Whether it has reported an outcome, after which there is nothing to say.
    finished: bool,
    fault: Option<Box<Evidence>>,
}

enum Truth {
    Referee {
        referee: Box<dyn Referee>,
        ran_at: Duration,
    },
    Majority,
    /// The referee's game has panicked.
    Lost,
}

/// What a round of judging found.
#[derive(Default)]
pub(super) struct Findings {
    /// Whether a report was found to differ.
    pub differs: bool,
    /// The seats whose reports differ where another player bears the true one out.
    pub fouled: SeatSet,
    /// Whether nobody can be believed any more.
    pub deadlock: bool,
}

pub(super) struct Judge {
    /// Whether a report has come since the last round.
    pub has_news: bool,
    truth: Truth,
    /// The true reports, from number `settled`: the first that a seat still owes.
    expected: VecDeque<Report>,
    pub settled: u32,
    /// The tick of the last report before those.
    pub settled_tick: u32,
    accounts: Vec<Account>,
    most_unjudged: usize,
    pub agreed_claims: u32,
    /// Of the true reports: the last checkpoint, those that a replay keeps, and the outcome.
    pub checkpoint: Checkpoint,
    pub checksums: Vec<u64>,
    outcome: Option<Box<Verdict>>,
}

impl Judge {
    pub fn new(now: Duration, referee: Option<Box<dyn Referee>>, seats: usize) -> Self {
        Self {
            has_news: false,
            truth: referee.map_or(Truth::Majority, |referee| Truth::Referee {
                referee,
                ran_at: now,
            }),
            expected: VecDeque::new(),
            settled: 0,
            settled_tick: 0,
            accounts: (0..seats).map(|_| Account::default()).collect(),
            most_unjudged: MAX_UNJUDGED,
            agreed_claims: 0,
            checkpoint: Checkpoint::default(),
            checksums: Vec::new(),
            outcome: None,
        }
    }

    /// Goes on from where another server's judge stood. With no referee nothing is known yet, so the
    /// players make all their reports again.
    pub fn resume(&mut self, settled: u32, evidence: &[Evidence]) {
        let made = settled.min(self.expected.len() as u32);
        self.most_unjudged += (settled - made) as usize;
        for account in &mut self.accounts {
            account.next = made;
        }
        for fault in evidence {
            self.accounts[fault.seat].fault = Some(Box::new(fault.clone()));
        }
        self.settle((0..self.accounts.len()).collect());
    }

    /// Gives the number of the report that a seat's new connection is to start from.
    pub fn reconnect(&mut self, seat: usize) -> u32 {
        let account = &mut self.accounts[seat];
        account.unjudged.clear();
        (account.next, account.finished) = (account.next.max(self.settled), false);
        account.next
    }

    /// Takes a report, to be judged once the truth is known.
    pub fn hear(&mut self, seat: usize, reported: Report, log: &Log) {
        let account = &mut self.accounts[seat];
        self.has_news = true;
        if account.fault.is_some() || account.finished {
            return;
        }
        account.finished = matches!(reported, Report::Outcome(_));
        // A player reports only ticks that are confirmed.
        if account.unjudged.len() < self.most_unjudged && is_possible(&reported, log) {
            account.unjudged.push_back(reported);
        } else {
            let kind = if matches!(reported, Report::Claim(_)) {
                FoulKind::InventedClaim
            } else {
                FoulKind::WrongChecksum
            };
            let foul = Foul {
                kind,
                tick: log.ticks(),
            };
            account.fault = Some(Box::new(Evidence {
                seat,
                foul,
                reported,
                expected: None,
            }));
            (account.next, account.unjudged) = (account.next.max(self.settled), VecDeque::new());
        }
    }

    /// Brings the referee up to the log. It runs in stretches, when its word is needed: with many
    /// matches, fetching a game into the cache costs several times as much as stepping it.
    pub fn catch_up(&mut self, now: Duration, log: &Log) {
        let known = self.expected.len();
        if let Truth::Referee { referee, ran_at } = &mut self.truth {
            *ran_at = now;
            if referee.run(log, &mut self.expected).is_none() {
                self.truth = Truth::Lost;
            }
        }
        self.learn(known);
    }

    pub fn is_lagging(&self, now: Duration) -> bool {
        matches!(self.truth, Truth::Referee { ran_at, .. } if now >= ran_at + REFEREE_LAG)
    }

    /// Notes what the true reports from this place on say.
    fn learn(&mut self, from: usize) {
        for report in self.expected.range(from..) {
            self.checksums.extend(Recording::checksum_of(report));
            match report {
                Report::Claim(_) => {}
                Report::Checkpoint(checkpoint) => self.checkpoint = *checkpoint,
                Report::Outcome(verdict) => self.outcome = Some(verdict.clone()),
            }
        }
    }

    /// Judges all that it can. `voters` are the seats that are still in the match, and `present`
    /// those of them whose reports are waited for.
    pub fn judge(
        &mut self,
        now: Duration,
        log: &Log,
        voters: SeatSet,
        present: SeatSet,
    ) -> Findings {
        self.has_news = false;
        let known = self.settled as usize + self.expected.len();
        if self
            .accounts
            .iter()
            .any(|account| account.next as usize + account.unjudged.len() > known)
        {
            self.catch_up(now, log);
        }
        let mut findings = Findings::default();
        loop {
            (0..self.accounts.len()).for_each(|seat| self.compare(seat));
            match self.vote(voters) {
                Ok(true) => {}
                Ok(false) => break,
                Err(()) => {
                    return Findings {
                        differs: true,
                        deadlock: true,
                        ..findings
                    };
                }
            }
        }
        let faulty = voters.filter(|seat| self.accounts[seat].fault.is_some());
        findings.differs = !faulty.is_empty();
        findings.fouled = faulty.filter(|seat| self.is_borne_out(seat));
        findings.deadlock = matches!(self.truth, Truth::Lost)
            || findings.differs && findings.fouled.is_empty() && faulty == voters;
        // Players keep only their last states, so they are told before the vote is decided.
        let mut ballots = voters.iter().filter_map(|seat| self.ballot(seat));
        let first = ballots.next();
        findings.differs |= ballots.any(|ballot| Some(ballot) != first);
        if faulty.is_empty() {
            self.settle(present);
        }
        findings
    }

    /// Whether another seat has made the true report at which this one stands.
    fn is_borne_out(&self, seat: usize) -> bool {
        self.accounts
            .iter()
            .any(|other| other.next > self.accounts[seat].next)
    }

    fn compare(&mut self, seat: usize) {
        let account = &mut self.accounts[seat];
        while let Some(reported) = account.unjudged.front() {
            // One from a seat that was absent may be of ticks that are settled. Its next checkpoint
            // covers those too.
            if let Some(place) = account.next.checked_sub(self.settled) {
                let Some(expected) = self.expected.get(place as usize) else {
                    return;
                };
                if reported != expected {
                    let later =
                        reported.tick() > expected.tick() || self.expected.contains(reported);
                    let kind = match (expected, reported) {
                        (Report::Claim(_), Report::Claim(_)) if !later => FoulKind::InventedClaim,
                        (Report::Claim(_), _) => FoulKind::WithheldClaim,
                        (_, Report::Claim(_)) => FoulKind::InventedClaim,
                        _ => FoulKind::WrongChecksum,
                    };
                    let (foul, reported) = (
                        Foul {
                            kind,
                            tick: expected.tick(),
                        },
                        reported.clone(),
                    );
                    account.fault = Some(Box::new(Evidence {
                        seat,
                        foul,
                        reported,
                        expected: Some(expected.clone()),
                    }));
                    return account.unjudged = VecDeque::new();
                }
            }
            account.unjudged.pop_front();
            account.next += 1;
        }
    }

    /// What a seat has made of the first report whose truth is not known.
    fn ballot(&self, seat: usize) -> Option<&Report> {
        let account = &self.accounts[seat];
        let is_next = account.next as usize == self.settled as usize + self.expected.len();
        account.unjudged.front().filter(|_| is_next)
    }

    /// With no referee, takes the next report as true if most voters, and at least two, made it.
    /// Says whether it did, and fails if all have spoken and none has that many.
    fn vote(&mut self, voters: SeatSet) -> Result<bool, ()> {
        if !matches!(self.truth, Truth::Majority) || self.outcome.is_some() {
            return Ok(false);
        }
        let (known, quorum) = (self.expected.len(), (voters.len() / 2 + 1).max(2));
        let vote = |seat: usize| self.ballot(seat);
        let votes = || voters.iter().filter_map(vote);
        match votes().find(|&report| votes().filter(|&other| other == report).count() >= quorum) {
            Some(report) => self.expected.push_back(report.clone()),
            None if voters.len() >= 2
                && voters
                    .iter()
                    .all(|seat| vote(seat).is_some() || self.accounts[seat].fault.is_some()) =>
            {
                // Without those who are already outvoted, the rest may yet be a majority.
                let outvoted =
                    |seat: usize| self.accounts[seat].fault.is_some() && self.is_borne_out(seat);
                return if voters.iter().any(outvoted) {
                    Ok(false)
                } else {
                    Err(())
                };
            }
            None => return Ok(false),
        }
        self.learn(known);
        Ok(true)
    }

    /// Drops the true reports that every present seat has made.
    fn settle(&mut self, present: SeatSet) {
        let made = present
            .iter()
            .map(|seat| self.accounts[seat].next)
            .min()
            .unwrap_or(0);
        while self.settled < made
            && let Some(report) = self.expected.pop_front()
        {
            self.agreed_claims += u32::from(matches!(report, Report::Claim(_)));
            (self.settled, self.settled_tick) = (self.settled + 1, report.tick());
        }
    }

    /// Whether the game's outcome is known.
    #[inline]
    pub fn is_decided(&self) -> bool {
        self.outcome.is_some()
    }

    /// Whether every present seat has reported all that there is.
    pub fn has_heard_all(&self) -> bool {
        self.expected.is_empty()
    }

    /// Whether a seat has reported an outcome, which nobody has borne out, that it did not win.
    pub fn concedes(&self, seat: usize) -> bool {
        let Some(Report::Outcome(own)) = self.accounts[seat].unjudged.back() else {
            return false;
        };
        let wins = |ranks: Ranks| ranks[seat] == 1 && ranks.iter().any(|&rank| rank > 1);
        !own.ranks.is_some_and(wins)
    }

    pub fn has_referee(&self) -> bool {
        !matches!(self.truth, Truth::Majority)
    }

    pub fn has_panicked(&self) -> bool {
        matches!(self.truth, Truth::Lost)
    }

    pub fn foul_of(&self, seat: usize) -> Option<Foul> {
        Some(self.accounts[seat].fault.as_ref()?.foul)
    }

    pub fn evidence(&self) -> impl Iterator<Item = &Evidence> {
        self.accounts
            .iter()
            .filter_map(|account| account.fault.as_deref())
    }

    /// The result if the match stops here: the game's outcome, or else abandoned.
    pub fn verdict(&mut self, now: Duration, log: &Log) -> Verdict {
        self.catch_up(now, log);
        let known = match &self.truth {
            Truth::Referee { referee, .. } => referee.verdict(log),
            _ => self.outcome.as_deref().copied(),
        };
        let unknown = Verdict {
            ranks: None,
            reason: Reason::Abandoned,
            ticks: log.ticks(),
            checksum: None,
            scores: Default::default(),
            removed: SeatSet::default(),
            claims: Claims::default(),
        };
        let disputed = self
            .evidence()
            .filter(|evidence| evidence.foul.kind != FoulKind::WrongChecksum)
            .count() as u32;
        Verdict {
            claims: Claims {
                agreed: self.agreed_claims,
                disputed,
            },
            ..known.unwrap_or(unknown)
        }
    }

    pub fn is_sound(&self) -> bool {
        let known = self.settled as usize + self.expected.len();
        self.accounts.iter().all(|account| {
            account.unjudged.len() <= self.most_unjudged && account.next as usize <= known
        })
    }
}

fn is_possible(report: &Report, log: &Log) -> bool {
    let well_formed = match report {
        Report::Outcome(verdict) => {
            let seats = [
                verdict.ranks.map_or(0, |ranks| ranks.len()),
                verdict.scores.len(),
            ];
            seats == [log.seats(); 2] && matches!(verdict.reason, Reason::Decided(_))
        }
        _ => true,
    };
    well_formed && report.tick() <= log.ticks()
}
