//! Rebuilds a match from what its players bring back.

use std::{sync::Arc, time::Duration};

use carom_netcode::{
    SeatSet,
    internal::{Ask, Greeting, Knowledge, Pause, ToClient, frame::Mac},
};

use super::{
    Lease, Match, Tenure,
    feed::MAX_UNREPORTED_TICKS,
    pause::GRACE,
    receipts::Receipts,
    transfer::{Source, Transfer},
};
use crate::{
    config::MatchSpec,
    limits::{Bucket, COUNTDOWN, RECEIPT_LIFE},
    receipts::{Issuer, Manifest, Receipt, Snapshot},
    sessions::{SessionId, Sessions},
};

/// How long the seats are waited for that the match could go on without.
const STRAGGLER_WAIT: Duration = Duration::from_millis(500);
/// How long a seat's next block is waited for, and how often a seat is asked for its log.
const BLOCK_WAIT: Duration = Duration::from_secs(5);
const MAX_FETCHES: u8 = 4;

pub(crate) struct Recovery {
    /// From the newest receipt that has been shown.
    pub manifest: Manifest,
    pub snapshot: Snapshot,
    spec: Arc<MatchSpec>,
    /// The last epoch in which the match is known to have gone on, or may have.
    known: Option<u32>,
    seats: Vec<Returner>,
    opened_at: Duration,
    /// Whether it has had its turn among the server's recoveries.
    pub may_fetch: bool,
    /// None until it begins, and again when what it has cannot be trusted.
    transfer: Option<Transfer>,
    /// Since when the match could have gone on, and when the players were last told why it does not.
    whole_since: Option<Duration>,
    announced_at: Duration,
}

#[derive(Clone, Default)]
struct Returner {
    session: Option<SessionId>,
    returns: Bucket,
    proof: (u32, Mac),
    /// The date until which it vouches that nothing more was confirmed to it.
    vouches_until: Duration,
    holds_match: bool,
    fetches: u8,
    /// Whether it has brought something false. It has one try, and spoils nothing else by it.
    is_barred: bool,
    has_left: bool,
}

pub(crate) enum Progress {
    Waiting,
    /// This seat's connection must go before anything more can happen.
    Eject(usize),
    Ready,
    Failed(&'static str),
}

impl Recovery {
    pub fn new(now: Duration, receipt: &Receipt, spec: Arc<MatchSpec>, known: Option<u32>) -> Self {
        Self {
            manifest: receipt.manifest.clone(),
            snapshot: receipt.snapshot.clone(),
            spec,
            known,
            seats: vec![Returner::default(); receipt.manifest.players.len()],
            opened_at: now,
            may_fetch: false,
            transfer: None,
            whole_since: None,
            announced_at: now,
        }
    }

    /// The latest epoch that the match is known to have had.
    pub fn epoch(&self) -> u32 {
        self.snapshot.version.0.max(self.known.unwrap_or(0))
    }

    /// Whether its last server has stopped it for this one, and nothing has happened to it since.
    fn is_handover(&self, issuer: &Issuer) -> bool {
        let snapshot = &self.snapshot;
        snapshot.is_handover && snapshot.host == issuer.run && Some(snapshot.version.0) > self.known
    }

    /// If the lease has lapsed since a handover, the match may have gone on elsewhere after all.
    pub fn check_lease(&mut self, now: Duration, lease: Lease, issuer: &Issuer) {
        let age = issuer.date(now).saturating_sub(self.snapshot.date);
        if self.is_handover(issuer) && lease.is_none_or(|since| since + age > now) {
            self.known = Some(self.epoch());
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
        (self.transfer.as_ref()).is_some_and(|own| own.source.is_some())
    }

    pub fn returns(&mut self, seat: usize) -> &mut Bucket {
        &mut self.seats[seat].returns
    }

    /// Takes up a receipt's manifest and snapshot, if they are newer. It then gives the old manifest.
    pub fn learn(&mut self, receipt: &Receipt) -> Option<Manifest> {
        (receipt.snapshot.version > self.snapshot.version).then(|| {
            self.snapshot = receipt.snapshot.clone();
            std::mem::replace(&mut self.manifest, receipt.manifest.clone())
        })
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

    /// Whether a seat's player may come back.
    pub fn admits(&self, seat: usize) -> bool {
        let own = &self.seats[seat];
        self.snapshot.held().contains(seat) && !own.is_barred && !own.has_left
    }

    pub fn leave(&mut self, seat: usize, for_good: bool) {
        self.transfer.take_if(|transfer| transfer.is_from(seat));
        self.seats[seat].session = None;
        self.seats[seat].has_left |= for_good;
    }

    pub fn read_block(&mut self, now: Duration, seat: usize, first: u32, block: &[u8]) {
        let transfer = self.transfer.as_mut().filter(|own| own.is_from(seat));
        self.seats[seat].is_barred |=
            !transfer.is_some_and(|own| own.read_block(now, first, block));
    }

    /// Fetches what it lacks of the longest log, and says whether the match can go on.
    pub fn advance(&mut self, now: Duration, issuer: &Issuer, sessions: &mut Sessions) -> Progress {
        let (date, needed) = (issuer.date(now), self.snapshot.needed);
        if date >= self.snapshot.expiry() {
            return Progress::Failed("not every player came back");
        }
        let connected: SeatSet = (0..self.seats.len())
            .filter(|&seat| self.session(seat).is_some())
            .collect();
        if let Some(seat) = connected.iter().find(|&seat| !self.admits(seat)) {
            return Progress::Eject(seat);
        }
        let here = connected.filter(|seat| {
            self.session(seat)
                .is_some_and(|id| sessions[id].connection.silence(now) < GRACE)
        });
        let missing = (self.snapshot.held())
            .filter(|seat| !here.contains(seat) && !self.seats[seat].has_left);
        let awaited = missing.filter(|seat| needed.contains(seat));
        self.announce(now, date, awaited, sessions);
        let witnesses = here.filter(|seat| needed.contains(seat));
        let ticks = match self.fetch(now, witnesses, issuer, sessions) {
            Ok(ticks) => ticks,
            Err(progress) => return progress,
        };

        let is_exact = self.is_handover(issuer) && ticks == self.snapshot.ticks;
        let vouches = |own: &Returner| date < own.vouches_until && !own.is_barred;
        let vouching = needed.filter(|seat| vouches(&self.seats[seat]));
        let is_whole = is_exact || awaited.is_empty() && vouching.len() >= 2;
        self.whole_since = is_whole.then(|| self.whole_since.unwrap_or(now));
        let has_everyone = if is_exact { awaited } else { missing }.is_empty();
        match self.whole_since {
            Some(since) if has_everyone || now >= since + STRAGGLER_WAIT => Progress::Ready,
            _ => Progress::Waiting,
        }
    }

    /// Tells the players once a second for whom the match waits.
    fn announce(&mut self, now: Duration, date: Duration, seats: SeatSet, sessions: &mut Sessions) {
        if !seats.is_empty() && now >= self.announced_at + Duration::from_secs(1) {
            self.announced_at = now;
            let left = (self.snapshot.expiry() - date).as_millis() as u32;
            let holders = self.seats.iter().filter(|seat| seat.holds_match);
            for id in holders.filter_map(|seat| seat.session) {
                sessions.send_if_clear(id, &ToClient::Paused(Pause { seats, left }));
            }
        }
    }

    /// Gives the log's length once it starts with every witness's.
    fn fetch(
        &mut self,
        now: Duration,
        witnesses: SeatSet,
        issuer: &Issuer,
        sessions: &mut Sessions,
    ) -> Result<u32, Progress> {
        // A log from a seat that is not needed may be of an older history.
        let is_unneeded = |seat: usize| !self.snapshot.needed.contains(seat);
        if let Some(transfer) = &self.transfer {
            let is_stale = transfer.sources.iter().any(is_unneeded);
            match &transfer.source {
                Some(own) if is_stale || now >= own.heard_at + BLOCK_WAIT => {
                    return Err(Progress::Eject(own.seat));
                }
                Some(_) => return Err(Progress::Waiting),
                None if is_stale => self.transfer = None,
                None => {}
            }
        }
        let longest = witnesses
            .iter()
            .max_by_key(|&seat| self.seats[seat].proof.0);
        let seat = longest
            .filter(|_| self.may_fetch)
            .ok_or(Progress::Waiting)?;
        if self.transfer.is_none() {
            self.transfer = Transfer::new(now, &self.manifest, &self.spec, &issuer.keys);
        }
        let transfer =
            (self.transfer.as_mut()).ok_or(Progress::Failed("its game would not start"))?;
        let (own, ticks) = (&mut self.seats[seat], transfer.log.ticks());
        let false_seat = match own.session {
            Some(id) if own.proof.0 > ticks && own.fetches < MAX_FETCHES => {
                own.fetches += 1;
                sessions.send(id, &ToClient::Fetch(ticks));
                transfer.sources.set(seat, true);
                transfer.source = Some(Source {
                    seat,
                    proof: own.proof,
                    heard_at: now,
                });
                return Err(Progress::Waiting);
            }
            _ => (witnesses.iter())
                .find(|&seat| !transfer.chain.proves(&transfer.log, self.seats[seat].proof)),
        };
        false_seat.map_or(Ok(ticks), |seat| {
            self.seats[seat].is_barred = true;
            Err(Progress::Eject(seat))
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
        let (epoch, is_handover) = (self.epoch(), self.is_handover(issuer));
        let Transfer {
            log, chain, judge, ..
        } = self.transfer.expect("a recovery that is ready has its log");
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
        game.pause
            .resume(ticks, date.saturating_sub(manifest.start), used);
        game.pause.wake(now, date.saturating_sub(snapshot.date));
        game.judge.resume(snapshot.settled, &snapshot.evidence);

        // The server that handed it over has stopped. One that seemed to die may be playing on.
        let enough = if is_handover { 2 } else { needed.len() };
        let mut receipts = Receipts::new(now, issuer, manifest.start, needed, seats);
        for seat in held.iter() {
            // Anyone may still hold a receipt from before.
            receipts.seats[seat].issued_at = Some(now);
            if !snapshot.vetoes.contains(seat) {
                // Not zero, which stands for "always".
                receipts.seats[seat].needed_since = now + Duration::from_nanos(1);
            }
        }
        (receipts.version, receipts.resumed_from) = ((epoch + 1, 0), snapshot.version);
        receipts.awaited = (needed, enough);
        game.receipts = Some(receipts);
        game.renew_receipts(now, issuer, sessions);
        game
    }
}
