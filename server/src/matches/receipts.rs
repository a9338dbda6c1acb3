//! Keeps each player's receipt for a match up to date.

use std::time::Duration;

use carom_netcode::{Absence, PackedSetup, SeatSet, internal::ToClient};

use super::{Match, Phase, Record, Tenure, pause::BACK};
use crate::{
    limits::{MAX_BACKLOG, RECEIPT_INTERVAL},
    receipts::{Chain, Issuer, Manifest, Purpose, Run, Snapshot},
    sessions::{SessionId, Sessions},
};

#[derive(Default)]
pub(super) struct Receipts {
    run: u64,
    /// The date of the first tick.
    start: Duration,
    /// The latest, sealed; when the snapshot was made, and its version.
    manifest: Vec<u8>,
    snapshot: Vec<u8>,
    issued_at: Duration,
    pub version: (u32, u32),
    /// What those say of the seats: which are taken, held and needed.
    taken: SeatSet,
    held: SeatSet,
    pub needed: SeatSet,
    pub seats: Vec<Bearer>,

    /// In a match that was taken up again: the seats that were needed, and how many must play here.
    pub awaited: (SeatSet, usize),
    /// The version of the snapshot that it was taken up from.
    pub resumed_from: (u32, u32),
    /// Since when it has had a verdict that could not be given.
    pub disputed_since: Option<Duration>,
    /// When it was last certain that no other server had the match.
    pub certain_at: Duration,
    /// The record of a match that has ended, while it could still be taken up again.
    pub record: Option<Record>,
}

/// What a seat's player may hold.
#[derive(Clone, Default)]
pub(super) struct Bearer {
    /// When the newest snapshot that it was sent was made.
    pub issued_at: Option<Duration>,
    /// When the last snapshot was replaced that did not need it.
    pub needed_since: Duration,
    /// The pause that it had used at the last certainty. Since then it may have waited elsewhere.
    used: Duration,
    /// The snapshot and the manifest that its connection was sent.
    sent: ((u32, u32), SeatSet),
}

impl Receipts {
    pub fn new(
        now: Duration,
        issuer: &Issuer,
        start: Duration,
        needed: SeatSet,
        seats: usize,
    ) -> Box<Self> {
        Box::new(Self {
            run: issuer.run.id,
            start,
            needed,
            seats: vec![Bearer::default(); seats],
            certain_at: now,
            ..Self::default()
        })
    }

    /// Differs from that of any other server's turn with the match, and of this one's earlier turns.
    pub fn term(&self) -> u64 {
        self.run.wrapping_add(self.version.0.into())
    }
}

impl Match {
    /// Makes it a match that can outlive this server. Its seats have been given out.
    pub fn start_receipts(&mut self, now: Duration, issuer: &Issuer, sessions: &mut Sessions) {
        self.chain = Some(Chain::new(&issuer.keys, self.seed));
        let start = issuer.date(self.clock.start);
        self.receipts = Some(Receipts::new(
            now,
            issuer,
            start,
            self.held(),
            self.log.seats(),
        ));
        self.renew_receipts(now, issuer, sessions);
    }

    /// How often it has been taken up again.
    pub fn epoch(&self) -> u32 {
        self.receipts.as_ref().map_or(0, |own| own.version.0)
    }

    /// Makes a new snapshot if one is due, and sends the latest to those who lack it.
    pub fn renew_receipts(&mut self, now: Duration, issuer: &Issuer, sessions: &mut Sessions) {
        let Some(receipts) = &self.receipts else {
            return;
        };
        let (taken, held) = (self.seats_where(|_| true), self.held());
        let heard = held.filter(|seat| self.silence(now, seat, sessions) < BACK);
        let kept = held.filter(|seat| receipts.needed.contains(seat));
        let needed = match self.spec.info.absence {
            Absence::Pause(_) => held,
            // While it may have moved, nothing changes.
            _ if receipts.certain_at < now => kept,
            // When hardly anybody is heard, it is the server that is away.
            _ => held.filter(|seat| match kept.contains(seat) {
                true => heard.contains(seat) || heard.len() < 2 || self.untold().contains(seat),
                false => heard.contains(seat) && self.session(seat).is_some(),
            }),
        };
        if (taken, held, needed) != (receipts.taken, receipts.held, receipts.needed)
            || now >= receipts.issued_at + RECEIPT_INTERVAL
        {
            self.issue(now, issuer, needed, None);
        }
        for seat in heard.iter() {
            if let Some(id) = self.session(seat)
                && sessions[id].connection.backlog() < MAX_BACKLOG
            {
                self.send_receipt(seat, id, false, sessions);
            }
        }
    }

    /// Sends the players the end of the log, and a receipt that gives the match to another server.
    /// It returns that receipt.
    pub fn hand_over(
        &mut self,
        now: Duration,
        issuer: &Issuer,
        to: Run,
        sessions: &mut Sessions,
    ) -> ToClient {
        self.renew_receipts(now, issuer, sessions);
        let needed = self.receipts.as_ref().map(|receipts| receipts.needed);
        self.issue(now, issuer, needed.unwrap_or_default(), Some(to));
        for (seat, id) in self.sessions().collect::<Vec<_>>() {
            self.flush_player(seat, sessions);
            self.send_receipt(seat, id, false, sessions);
        }
        let last = (self.receipts.as_ref()).map(|own| (own.snapshot.clone(), own.manifest.clone()));
        let (snapshot, manifest) = last.unwrap_or_default();
        ToClient::Receipt(snapshot, Some(manifest))
    }

    /// How many ticks a spectator may be shown; none once that is all, and the result. It is shown only
    /// what would survive the server.
    pub(super) fn lasting_ticks(&self, now: Duration) -> Option<u32> {
        let is_known =
            |at: Duration| now >= at + BACK || !self.seats_where(|own| own.has_result).is_empty();
        match (&self.phase, &self.receipts) {
            (Phase::Ended { at, .. }, receipts) if receipts.is_none() || is_known(*at) => None,
            (_, None) => Some(self.log.ticks()),
            (_, Some(receipts)) => {
                let acknowledged = |seat: usize| self.seats[seat].feed.acknowledged;
                Some(receipts.needed.iter().map(acknowledged).max().unwrap_or(0))
            }
        }
    }

    pub(super) fn held(&self) -> SeatSet {
        self.seats_where(|holder| holder.tenure == Tenure::Held)
    }

    pub(super) fn send_receipt(
        &mut self,
        seat: usize,
        id: SessionId,
        is_new_connection: bool,
        sessions: &mut Sessions,
    ) {
        let is_over = self.is_over();
        let Some(receipts) = self.receipts.as_mut().filter(|_| !is_over) else {
            return;
        };
        let (bearer, latest) = (
            &mut receipts.seats[seat],
            (receipts.version, receipts.taken),
        );
        if is_new_connection || bearer.sent != latest {
            let lacks_manifest = is_new_connection || bearer.sent.1 != latest.1;
            let manifest = lacks_manifest.then(|| receipts.manifest.clone());
            sessions.send(id, &ToClient::Receipt(receipts.snapshot.clone(), manifest));
            (bearer.sent, bearer.issued_at) = (latest, Some(receipts.issued_at));
        }
    }

    fn issue(&mut self, now: Duration, issuer: &Issuer, needed: SeatSet, to: Option<Run>) {
        let Some(mut receipts) = self.receipts.take() else {
            return;
        };
        let taken = self.seats_where(|_| true);
        if taken != receipts.taken {
            let manifest = self.manifest(receipts.start);
            receipts.manifest = issuer.keys.seal(Purpose::Manifest, &manifest);
        }
        for (seat, bearer) in receipts.seats.iter_mut().enumerate() {
            self.seats[seat].is_withheld = !needed.contains(seat);
            if receipts.certain_at == now {
                bearer.used = self.pause.used(seat);
            }
            if !needed.contains(seat) {
                bearer.needed_since = Duration::MAX;
            } else if !receipts.needed.contains(seat) {
                bearer.needed_since = now;
            }
        }
        receipts.version.1 += 1;
        (receipts.taken, receipts.held, receipts.needed) = (taken, self.held(), needed);
        let seat = |seat: usize| {
            let used = receipts.seats[seat].used.as_millis() as u32;
            Some((self.holders[seat].as_ref()?.tenure, used))
        };
        let evidence = self.judge.evidence();
        let snapshot = Snapshot {
            seed: self.seed,
            version: receipts.version,
            date: issuer.date(now),
            host: to.unwrap_or(issuer.run),
            is_handover: to.is_some(),
            ticks: self.log.ticks(),
            settled: self.judge.settled,
            needed,
            vetoes: receipts.vetoes(needed),
            seats: (0..self.log.seats()).map(seat).collect(),
            evidence: (evidence.filter(|fault| self.removed.contains(fault.seat)))
                .cloned()
                .collect(),
        };
        receipts.snapshot = issuer.keys.seal(Purpose::Snapshot, &snapshot);
        receipts.issued_at = now;
        self.receipts = Some(receipts);
    }

    fn manifest(&self, start: Duration) -> Manifest {
        let setup = match self.spec.new_referee {
            Some(_) => PackedSetup::default(),
            None => self.spec.setup.clone(),
        };
        let holders = self.holders.iter();
        Manifest {
            seed: self.seed,
            game: self.spec.info.clone(),
            spec: (self.spec.id, setup),
            room: self.room.clone(),
            start,
            players: (holders.map(|holder| Some(holder.as_ref()?.player.clone()))).collect(),
        }
    }
}
