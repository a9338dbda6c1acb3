//! Whether a receipt lets this server take its match up, given what has become of it here before.

use std::time::Duration;

use carom_netcode::{
    Destination,
    internal::{Greeting, ToClient},
};

use super::Lobby;
use crate::{
    limits::RECEIPT_LIFE,
    receipts::Snapshot,
    sessions::{SessionId, State},
};

/// What is remembered of a match while its receipts may still be good.
pub(super) struct Past {
    pub epoch: u32,
    fate: Fate,
    at: Duration,
}

pub(super) enum Fate {
    /// It was taken up again from that epoch, or is not to be.
    Spent,
    /// It was dropped with no result, so it may be taken up again, even here.
    Dropped,
    /// With the last receipt, for players who missed it.
    HandedOver(Box<(ToClient, Destination)>),
}

impl Lobby {
    pub(super) fn remember(&mut self, at: Duration, seed: u64, epoch: u32, fate: Fate) {
        self.pasts.insert(seed, Past { epoch, fate, at });
    }

    /// A match's last server may have issued receipts for a while, and by a clock that was ahead.
    pub(super) fn forget_pasts(&mut self, now: Duration) {
        (self.pasts).retain(|_, past| now < past.at + 3 * RECEIPT_LIFE);
    }

    /// What became of a match, unless this snapshot is from later.
    fn fate(&self, snapshot: &Snapshot) -> Option<&Fate> {
        let past = self.pasts.get(&snapshot.seed)?;
        (past.epoch >= snapshot.version.0).then_some(&past.fate)
    }

    pub(super) fn was_dropped(&self, snapshot: &Snapshot) -> bool {
        matches!(self.fate(snapshot), Some(Fate::Dropped))
    }

    fn is_handover(&self, snapshot: &Snapshot) -> bool {
        snapshot.is_handover && snapshot.host.id == self.run() && self.fate(snapshot).is_none()
    }

    /// Whether a session's receipt gives its match to this server.
    pub(super) fn is_handed_here(&self, id: SessionId) -> bool {
        let snapshot = match self.sessions[id].state {
            State::Returning { seed, .. } => self.recoveries.get(&seed).map(|own| &own.snapshot),
            _ => (self.sessions[id].details.receipt.as_ref()).map(|own| &own.snapshot),
        };
        snapshot.is_some_and(|snapshot| self.is_handover(snapshot))
    }

    /// Whether whoever has a match by this snapshot has given it up, or is dead.
    pub(super) fn may_resume(&self, now: Duration, snapshot: &Snapshot) -> bool {
        let host = snapshot.host;
        match (self.fate(snapshot), &self.cluster) {
            (Some(fate), _) => matches!(fate, Fate::Dropped),
            _ if host.id == self.run() => snapshot.is_handover,
            (_, Some(cluster)) if host.place != cluster.own.run.place => {
                cluster.is_complete(now) && cluster.other(now, host.id).is_none()
            }
            _ => true,
        }
    }

    /// Drops a match of which a session's receipt shows that it is not the true one.
    pub(super) fn check_against(&mut self, now: Duration, id: SessionId, greeting: &Greeting) {
        let Some((receipt, held)) = self.sessions[id]
            .details
            .receipt
            .as_ref()
            .zip(greeting.held.as_ref())
        else {
            return;
        };
        let (Some(&game), Some(seat)) = (
            self.seeds.get(&held.seed),
            receipt.manifest.seat_of(&greeting.secret),
        ) else {
            return;
        };
        let own = &self.matches[game];
        if receipt.snapshot.version.0 > own.epoch()
            || !own.is_over() && own.has_passed_over(seat, &receipt.snapshot, held)
        {
            self.lose(now, game, Fate::Spent);
        }
    }

    /// Sends on a player who has missed the handover of its match, and says whether it did.
    pub(super) fn forward(&mut self, now: Duration, id: SessionId) -> bool {
        let receipt = self.sessions[id].details.receipt.as_ref();
        let missed = receipt.filter(|own| own.snapshot.host.id == self.run());
        let Some(Fate::HandedOver(last)) = missed.and_then(|own| self.fate(&own.snapshot)) else {
            return false;
        };
        let (receipt, to) = (**last).clone();
        self.sessions.send(id, &receipt);
        self.redirect(now, id, Some(to));
        true
    }
}
