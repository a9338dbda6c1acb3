//! What players hold for a server, so that a match can outlive it. `docs/recovery.md` gives the design.
//!
//! A receipt has three parts: a [`Manifest`] and a [`Snapshot`], which are sealed under the server's
//! key, and a code from the [`Chain`] over the log.

mod chain;
mod keys;

use std::time::Duration;

use carom_netcode::{
    GameInfo, PackedSetup, SeatSet,
    internal::{Held, Knowledge, Secret, frame::Mac},
};
use serde::{Deserialize, Serialize};

pub(crate) use self::{
    chain::Chain,
    keys::{Keys, Purpose},
};
use crate::{
    Evidence,
    limits::RECEIPT_LIFE,
    matches::{Player, Tenure},
    room::RoomId,
};

/// One run of a server's program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Run {
    pub id: u64,
    /// A hash of its address in a cluster. A later run there knows that this one has ended.
    pub place: u64,
}

/// What a match was made from, and who plays.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub seed: u64,
    pub game: GameInfo,
    /// The [id](crate::config::MatchSpec::id) of its spec, and with no referee its setup.
    pub spec: (u64, PackedSetup),
    pub room: Option<RoomId>,
    /// The date of its first tick.
    pub start: Duration,
    pub players: Vec<Option<Player>>,
}

/// How a match stood.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub seed: u64,
    /// How often the match has been taken up again, and how many snapshots it has had since.
    pub version: (u32, u32),
    pub date: Duration,
    /// Who has the match now.
    pub host: Run,
    /// Whether that is another than the issuer, who has stopped the log at `ticks`.
    pub is_handover: bool,
    pub ticks: u32,
    /// How many reports had been settled.
    pub settled: u32,
    /// The seats without which the match cannot be taken up again.
    pub needed: SeatSet,
    /// Those of them that every earlier snapshot needs too, of those that are still good.
    pub vetoes: SeatSet,
    /// For each seat that is not free: its tenure, and the milliseconds of pause that it has used.
    pub seats: Vec<Option<(Tenure, u32)>>,
    /// Against the seats that were removed.
    pub evidence: Vec<Evidence>,
}

/// A player's receipt, once opened and checked.
#[derive(Clone)]
pub(crate) struct Receipt {
    pub manifest: Manifest,
    pub snapshot: Snapshot,
    /// It can be checked only against the log.
    pub proof: (u32, Mac),
}

/// What a server issues and opens receipts with.
pub(crate) struct Issuer {
    pub keys: Keys,
    pub run: Run,
    /// When it began to issue them. An earlier run's are good for a time after that.
    pub since: Duration,
    /// A reading of the server's clock, and the date then, as the time since 1970.
    pub clock: (Duration, Duration),
}

impl Manifest {
    pub fn secrets(&self) -> impl Iterator<Item = Secret> {
        self.players.iter().flatten().map(|player| player.secret)
    }

    pub fn seat_of(&self, secret: &Secret) -> Option<usize> {
        let is_theirs = |player: &Player| player.secret == *secret;
        (self.players.iter()).position(|player| player.as_ref().is_some_and(is_theirs))
    }
}

impl Snapshot {
    pub fn expiry(&self) -> Duration {
        self.date + RECEIPT_LIFE
    }

    /// The seats whose players may come back.
    pub fn held(&self) -> SeatSet {
        (0..self.seats.len())
            .filter(|&seat| matches!(self.seats[seat], Some((Tenure::Held, _))))
            .collect()
    }
}

impl Issuer {
    pub fn date(&self, now: Duration) -> Duration {
        (self.clock.1 + now).saturating_sub(self.clock.0)
    }

    /// Takes the receipt out of what a client holds, if it is this player's, authentic and fresh.
    pub fn open(&self, now: Duration, secret: &Secret, held: &mut Held) -> Option<Receipt> {
        let sealed = held.receipt.take()?;
        let snapshot: Snapshot = self.keys.open(Purpose::Snapshot, &sealed.snapshot)?;
        let manifest: Manifest = self.keys.open(Purpose::Manifest, &sealed.manifest)?;
        let are_a_pair = [manifest.seed, snapshot.seed] == [held.seed; 2]
            && (manifest.players.iter().map(Option::is_some))
                .eq(snapshot.seats.iter().map(Option::is_some));
        // The bound on the ticks is what limits the work that a false proof can cause.
        let most_ticks = snapshot.ticks + manifest.game.ticks_in(2 * RECEIPT_LIFE);
        let is_good = are_a_pair
            && manifest.seat_of(secret).is_some()
            && held.knowledge != Knowledge::Result
            && self.date(now).abs_diff(snapshot.date) < RECEIPT_LIFE
            && sealed.proof.0 <= most_ticks.min(manifest.game.max_ticks());
        is_good.then_some(Receipt {
            manifest,
            snapshot,
            proof: sealed.proof,
        })
    }
}
