//! Rebuilds a match from what its players bring back.

use std::{sync::Arc, time::Duration};

use carom_netcode::{
    Log, SeatSet,
    internal::{
        Ask, Greeting, Knowledge, Pause, ToClient,
        frame::{self, Mac},
    },
};

use super::{
    Match, Tenure, feed::MAX_UNREPORTED_TICKS, judge::Judge, pause::GRACE, receipts::Receipts,
};
use crate::{
    config::MatchSpec,
    limits::{Bucket, COUNTDOWN, RECEIPT_LIFE},
    receipts::{Chain, Issuer, Manifest, Receipt, Snapshot},
    sessions::{SessionId, Sessions},
};

/// How long the seats are waited for that the match could go on without.
const STRAGGLER_WAIT: Duration = Duration::from_millis(500);
/// How often the log may be fetched from its start.
const MAX_FETCHES: u32 = 3;

pub(crate) struct Recovery {
    /// From the newest receipt that has been shown.
    pub manifest: Manifest,
    pub snapshot: Snapshot,
    spec: Arc<MatchSpec>,
    opened_at: Duration,
    announced_at: Duration,
    seats: Vec<Returner>,
    /// Whether it has had its turn among the server's recoveries.
    pub may_fetch: bool,
    /// None until it is first fetched, and again if it must be fetched anew.
    fetched: Option<Fetched>,
    fetches: u32,
    /// The seat that is sending its log.
    source: Option<usize>,
}

/// The log as far as it has come. The referee runs behind it, so the work is spread over the transfer.
struct Fetched {
    log: Log,
    chain: Chain,
    judge: Judge,
    /// The seats that it came from, and how much of it a proof has covered.
    sources: SeatSet,
    proved: u32,
}

#[derive(Clone, Default)]
struct Returner {
    session: Option<SessionId>,
    returns: Bucket,
    proof: (u32, Mac),
    /// The date until which it vouches that nothing more was confirmed to it.
    vouches_until: Duration,
    holds_match: bool,
    has_left: bool,
}

pub(crate) enum Progress {
    Waiting,
    Ready,
    Failed(&'static str),
}

impl Recovery {
    pub fn new(now: Duration, receipt: &Receipt, spec: Arc<MatchSpec>) -> Self {
        Self {
            manifest: receipt.manifest.clone(),
            snapshot: receipt.snapshot.clone(),
            spec,
            opened_at: now,
            announced_at: now,
            seats: vec![Returner::default(); receipt.manifest.players.len()],
            may_fetch: false,
            fetched: None,
            fetches: 0,
            source: None,
        }
    }

    pub fn session(&self, seat: usize) -> Option<SessionId> {
        self.seats[seat].session
    }

    pub fn sessions(&self) -> impl Iterator<Item = SessionId> {
        self.seats.iter().filter_map(|seat| seat.session)
    }

    /// Its seats, unless it has been open so long that it must be waiting for a player.
    pub fn arriving_seats(&self, now: Duration) -> u32 {
        self.seats.len() as u32 * u32::from(now < self.opened_at + GRACE)
    }

    pub fn is_fetching(&self) -> bool {
        self.source.is_some()
    }

    pub fn returns(&mut self, seat: usize) -> &mut Bucket {
        &mut self.seats[seat].returns
    }

    /// Takes up a receipt's manifest and snapshot, if they are newer, and says whether they were.
    pub fn learn(&mut self, receipt: &Receipt) -> bool {
        let is_newer = receipt.snapshot.version > self.snapshot.version;
        if is_newer {
            (self.manifest, self.snapshot) = (receipt.manifest.clone(), receipt.snapshot.clone());
        }
        is_newer
    }

    /// Takes a player who has come back to a seat that has no connection.
    pub fn enter(
        &mut self,
        seat: usize,
        id: SessionId,
        greeting: &Greeting,
        receipt: Option<&Receipt>,
    ) {
        let returner = &mut self.seats[seat];
        (returner.session, returner.holds_match) = (Some(id), greeting.held.is_some());
        returner.proof = receipt.map_or_else(Default::default, |receipt| receipt.proof);
        let knowledge = greeting.held.as_ref().map(|held| held.knowledge);
        // One who vouched before its program was restarted has said nothing of what is fetched now.
        returner.vouches_until = match (receipt, knowledge, &greeting.ask) {
            (Some(receipt), Some(Knowledge::Whole), _) => receipt.snapshot.expiry(),
            // It never heard that the match began.
            (None, None, Ask::Play(_)) => self.manifest.start + RECEIPT_LIFE - COUNTDOWN,
            _ => Duration::ZERO,
        };
    }

    pub fn leave(&mut self, seat: usize, for_good: bool) {
        self.source.take_if(|source| *source == seat);
        self.seats[seat].session = None;
        self.seats[seat].has_left |= for_good;
    }

    /// Takes a block of the log, and says whether it was one that had been asked for.
    pub fn read_block(&mut self, now: Duration, seat: usize, first: u32, block: &[u8]) -> bool {
        let Some(Fetched { log, judge, .. }) = &mut self.fetched else {
            return false;
        };
        let is_good = self.source == Some(seat)
            && first == log.ticks()
            && frame::read_block(block, first, log, frame::NO_SENDER).is_some()
            && (first + 1..=self.seats[seat].proof.0).contains(&log.ticks())
            && log.lengths().iter().all(|&length| length == log.ticks());
        if is_good {
            judge.catch_up(now, log);
            (self.source).take_if(|_| log.ticks() == self.seats[seat].proof.0);
        }
        is_good
    }

    /// Fetches what it lacks of the longest log, and says whether the match can go on.
    pub fn advance(&mut self, now: Duration, issuer: &Issuer, sessions: &mut Sessions) -> Progress {
        let date = issuer.date(now);
        if date >= self.snapshot.expiry() {
            return Progress::Failed("not every player came back");
        }
        if self.is_fetching() || !self.may_fetch {
            return Progress::Waiting;
        }
        let needed = self.snapshot.needed;
        let is_here = |seat: usize| {
            let session = self.seats[seat].session;
            session.is_some_and(|id| sessions[id].connection.silence(now) < GRACE)
        };
        let staying = self
            .snapshot
            .held()
            .filter(|seat| !self.seats[seat].has_left);
        let missing = staying.filter(|seat| !is_here(seat));
        let witnesses = needed.filter(|seat| staying.contains(seat) && !missing.contains(seat));
        let has_all = missing.filter(|seat| needed.contains(seat)).is_empty();
        if !has_all && now >= self.announced_at + Duration::from_secs(1) {
            self.announced_at = now;
            let pause = ToClient::Paused(Pause {
                seats: missing.filter(|seat| needed.contains(seat)),
                left: (self.snapshot.expiry() - date).as_millis() as u32,
            });
            let holders = self.seats.iter().filter(|seat| seat.holds_match);
            (holders.filter_map(|seat| seat.session))
                .for_each(|id| sessions.send_if_clear(id, &pause));
        }
        let longest = witnesses
            .iter()
            .max_by_key(|&seat| self.seats[seat].proof.0);
        let Some(longest) = longest else {
            return Progress::Waiting;
        };

        // A log from a seat that is not needed may be of an older history. One that was cut off
        // cannot be checked, unless someone has the rest.
        let wanted = self.seats[longest].proof.0;
        self.fetched.take_if(|old| {
            old.sources.iter().any(|seat| !needed.contains(seat))
                || has_all && old.log.ticks() > old.proved.max(wanted)
        });
        if self.fetched.is_none() {
            self.fetches += 1;
            self.fetched = self
                .begin(now, issuer)
                .filter(|_| self.fetches <= MAX_FETCHES);
        }
        let Some(Fetched {
            log,
            chain,
            sources,
            proved,
            ..
        }) = &mut self.fetched
        else {
            return Progress::Failed("its log could not be fetched");
        };
        if let Some(id) = self.seats[longest].session.filter(|_| wanted > log.ticks()) {
            sessions.send(id, &ToClient::Fetch(log.ticks()));
            self.source = Some(longest);
            sources.set(longest, true);
            return Progress::Waiting;
        }
        for proof in witnesses.iter().map(|seat| self.seats[seat].proof) {
            if !chain.proves(log, proof) {
                return Progress::Failed("a player's log is not the one that was confirmed");
            }
            *proved = proof.0.max(*proved);
        }

        let is_exact = self.snapshot.is_handover
            && self.snapshot.host == issuer.run
            && log.ticks() == self.snapshot.ticks;
        let vouching = needed.filter(|seat| date < self.seats[seat].vouches_until);
        let is_whole = is_exact || has_all && vouching.len() >= 2;
        let has_waited =
            missing.is_empty() || is_exact && has_all || now >= self.opened_at + STRAGGLER_WAIT;
        if is_whole && has_waited && *proved == log.ticks() {
            Progress::Ready
        } else {
            Progress::Waiting
        }
    }

    fn begin(&self, now: Duration, issuer: &Issuer) -> Option<Fetched> {
        let (seats, seed) = (self.seats.len(), self.manifest.seed);
        let referee = self.spec.new_referee.as_ref();
        let referee = referee.map(|new| new(seats as u8, seed)).transpose();
        Some(Fetched {
            log: Log::new(seats, self.spec.info.input_bytes),
            chain: Chain::new(&issuer.keys, seed),
            judge: Judge::new(now, referee.ok()?, seats),
            sources: SeatSet::default(),
            proved: 0,
        })
    }

    /// The match of a recovery that is [ready](Progress::Ready), with nobody connected yet.
    pub fn into_match(
        self,
        now: Duration,
        number: u64,
        issuer: &Issuer,
        sessions: &mut Sessions,
    ) -> Match {
        let Fetched {
            log, chain, judge, ..
        } = self.fetched.expect("a recovery that is ready has its log");
        let (manifest, snapshot, date) = (self.manifest, self.snapshot, issuer.date(now));
        let (seats, ticks, needed) = (log.seats(), log.ticks(), snapshot.needed);
        let countdown = manifest.start.saturating_sub(date).min(COUNTDOWN);
        let id = (number, manifest.seed);
        let mut game = Match::new(now, countdown, id, self.spec, None, seats, manifest.room);
        (game.log, game.chain, game.judge) = (log, Some(chain), judge);

        let holders = manifest.players.into_iter().zip(&snapshot.seats);
        for (seat, holder) in holders.enumerate() {
            let (Some(player), &Some((tenure, _))) = holder else {
                continue;
            };
            game.assign(now, seat, player);
            game.holder(seat).tenure = match tenure {
                Tenure::Held if self.seats[seat].has_left => Tenure::Left,
                _ => tenure,
            };
            game.removed.set(seat, matches!(tenure, Tenure::Removed(_)));
            game.seats[seat].feed.report_limit = ticks + MAX_UNREPORTED_TICKS;
        }
        let held = game.held();
        let present = needed.filter(|seat| held.contains(seat));
        game.clock.resume(now, ticks, present);
        let used = |seat: &Option<(Tenure, u32)>| seat.map_or(0, |seat| seat.1.into());
        let used = snapshot.seats.iter().map(used).map(Duration::from_millis);
        game.pause.resume(ticks, used);
        game.pause.wake(now, date.saturating_sub(snapshot.date));
        game.judge.resume(snapshot.settled, &snapshot.evidence);

        // The server that handed it over has stopped. One that seemed to die may be playing on.
        let is_handover = snapshot.is_handover && snapshot.host == issuer.run;
        let enough = if is_handover { 2 } else { needed.len() };
        let mut receipts = Receipts::new(now, issuer, manifest.start, needed, seats);
        // Anyone may still hold a receipt from before.
        held.iter()
            .for_each(|seat| receipts.seats[seat].issued_at = Some(now));
        (receipts.version, receipts.awaited) = ((snapshot.version.0 + 1, 0), (needed, enough));
        game.receipts = Some(receipts);
        game.renew_receipts(now, issuer, sessions);
        game
    }
}
