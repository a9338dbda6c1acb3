//! Why a match never has two results.
//!
//! A match is taken up again only when every seat that its newest snapshot needs comes back, two of
//! them with receipts. An honest player is at one server at a time, and brings back no match whose
//! result it has heard. So the players who are here, or have the result, can rule out any other
//! server. A result is given only when they do, or when nothing could have moved.

use std::time::Duration;

use carom_netcode::{SeatSet, internal::Held};

use super::{Match, Phase, Record, Tenure, pause::AWAY, receipts::Receipts};
use crate::{limits::RECEIPT_LIFE, receipts::Snapshot};

/// Since when no other server can have taken this one for dead; none while one may.
pub(crate) type Lease = Option<Duration>;

/// How long a verdict waits for doubt to clear.
const DISPUTE_WAIT: Duration = Duration::from_secs(5);

impl Receipts {
    /// Those of these seats that every receipt needs which has been good since the last certainty.
    pub(super) fn vetoes(&self, seats: SeatSet) -> SeatSet {
        let oldest = self.certain_at.saturating_sub(RECEIPT_LIFE);
        seats.filter(|seat| self.seats[seat].needed_since <= oldest)
    }

    /// Whether the match cannot be taken up without these seats, even if one of them cheats.
    fn depends_on(&self, seats: SeatSet) -> bool {
        let is_good = |issued_at: Duration| issued_at + RECEIPT_LIFE > self.certain_at;
        let mut others = (0..self.seats.len()).filter(|&seat| !seats.contains(seat));
        self.vetoes(seats).len() >= 2
            || !others.any(|seat| self.seats[seat].issued_at.is_some_and(is_good))
    }

    /// Whether no other server can have the match, by the lease or else by these seats' being here.
    fn confirm(&mut self, now: Duration, lease: Lease, here: Option<SeatSet>) -> bool {
        let is_certain = lease.is_some_and(|since| self.certain_at >= since)
            || here.is_some_and(|seats| self.depends_on(seats));
        if is_certain {
            self.certain_at = now;
        }
        is_certain
    }
}

impl Match {
    /// The seats that are in touch, or have gone for good from this server.
    fn here(&self, now: Duration) -> SeatSet {
        let (steady, held) = (self.pause.steady(now), self.held());
        (self.seats_where(|_| true)).filter(|seat| steady.contains(seat) || !held.contains(seat))
    }

    /// Whether it is certain that no other server has the match. While it is not, the match does
    /// not play on without the seats that could have taken it there. Nor does it without the untold.
    pub fn is_certain(&mut self, now: Duration, lease: Lease) -> bool {
        let (here, held, untold) = (self.here(now), self.held(), self.untold());
        let Some(receipts) = &mut self.receipts else {
            return true;
        };
        let is_certain = receipts.confirm(now, lease, Some(here));
        self.clock.awaited = (receipts.needed)
            .filter(|seat| !is_certain && held.contains(seat) || untold.contains(seat));
        is_certain
    }

    /// Whether it was waiting to be sure of itself, when that was last checked.
    pub fn is_in_doubt(&self) -> bool {
        !self.clock.awaited.is_empty()
    }

    /// Whether it may be given a result, or be handed over.
    pub fn is_undisputed(&mut self, now: Duration, lease: Lease) -> bool {
        self.untold().is_empty() && self.is_certain(now, lease)
    }

    /// Whether its verdict should wait: for doubt to clear, or for the next run of a server that
    /// could not stay until the record was final.
    pub fn defers_verdict(&mut self, now: Duration, lease: Lease, is_restarting: bool) -> bool {
        if !self.untold().is_empty() {
            return !self.is_stranded(now);
        }
        let (is_undisputed, here) = (self.is_undisputed(now, lease), self.here(now));
        let Some(receipts) = &mut self.receipts else {
            return false;
        };
        receipts.disputed_since = (!is_undisputed).then(|| receipts.disputed_since.unwrap_or(now));
        match receipts.disputed_since {
            Some(since) => now < since + DISPUTE_WAIT,
            None => is_restarting && !receipts.depends_on(here),
        }
    }

    /// Whether it was taken up without a player who was needed by then, and lacks that one's ticks.
    pub fn has_passed_over(&self, seat: usize, snapshot: &Snapshot, held: &Held) -> bool {
        let from = self.receipts.as_ref().map(|own| own.resumed_from);
        (from < Some(snapshot.version) && snapshot.version.0 < self.epoch())
            && snapshot.needed.contains(seat)
            && !self.continues(held)
    }

    /// The seats that must yet show that they know where the match went on.
    pub fn untold(&self) -> SeatSet {
        let (awaited, enough) =
            (self.receipts.as_ref()).map_or_else(Default::default, |own| own.awaited);
        let untold = awaited.filter(|seat| {
            !self.seats[seat].has_played
                && (self.holders[seat].as_ref()).is_some_and(|own| own.tenure == Tenure::Held)
        });
        untold.filter(|_| awaited.len() - untold.len() < enough)
    }

    /// Whether it has waited for those long enough.
    pub(super) fn is_stranded(&self, now: Duration) -> bool {
        now >= self.clock.start + AWAY && !self.untold().is_empty()
    }

    /// Keeps a record back while the match could be taken up again, or else returns it.
    pub fn hold_record(&mut self, record: Record) -> Option<Record> {
        match &mut self.receipts {
            Some(receipts) => receipts.record.replace(record),
            None => Some(record),
        }
    }

    /// Since when it has kept its record back, if it does.
    pub fn record_held_since(&self) -> Option<Duration> {
        match (&self.receipts.as_ref()?.record, &self.phase) {
            (Some(_), Phase::Ended { at, .. }) => Some(*at),
            _ => None,
        }
    }

    /// The record, once it is final. When there is no more time, one honest player's word will do,
    /// and with none it is dropped.
    pub fn release_record(
        &mut self,
        now: Duration,
        lease: Lease,
        is_exiting: bool,
    ) -> Option<Record> {
        let told = self.seats_where(|holder| holder.has_result || holder.tenure != Tenure::Held);
        let (Some(receipts), Phase::Ended { at, ending }) = (&mut self.receipts, &self.phase)
        else {
            return None;
        };
        let is_certain = receipts.confirm(now, lease, None);
        if receipts.depends_on(told) {
            return receipts.record.take();
        }
        let record = (receipts.record).take_if(|_| is_exiting || now >= *at + RECEIPT_LIFE)?;
        let is_final =
            !receipts.vetoes(told).is_empty() || is_certain && ending.verdict.ranks.is_none();
        if !is_final {
            tracing::warn!(
                r#match = self.number,
                "a result was dropped, as no player has it"
            );
        }
        is_final.then_some(record)
    }
}
