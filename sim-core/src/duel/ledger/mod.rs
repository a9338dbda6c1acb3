//! Damage by agreement: a hit counts when both sides have reported it.

mod settle;

pub use settle::Entry;
use settle::Stage;

use crate::duel::score::wound;
use crate::storage::reserve;
use crate::{BulletId, Outcome, Rules, Seat, Storage, TICKS_PER_SECOND, TooSmall};

/// How far one side's claims may run ahead of the other's before the ledger can fill, in ticks.
const LAG: u32 = 10 * TICKS_PER_SECOND;

/// How many ticks apart two sides may see one hit, unless the caller chooses.
const PATIENCE: u32 = TICKS_PER_SECOND / 2;

/// One side's report of a hit. [`Event::claim`](crate::Event::claim) makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Claim {
    /// The bullet, which hit its owner's rival.
    pub bullet: BulletId,
    /// The tick of the hit, from 1.
    pub tick: u32,
    /// The damage. If the sides differ, the smaller counts.
    pub damage: u16,
}

/// A side has more unsettled claims than honest play can make. The claim was not recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("seat {0} has too many unsettled claims")]
pub struct LedgerFull(pub Seat);

/// Health and the outcome as both sides agree on them.
///
/// Each side [`claim`](Self::claim)s the hits that it saw, and then says through which tick its
/// claims are [`complete`](Self::complete). Two claims agree when they name the same bullet and
/// are no further apart than the ledger's patience; the hit is dated at the later. The result
/// does not depend on how the two sides' messages interleave, or on repeats.
///
/// ```
/// use carom_sim::{BulletId, Claim, Ledger, Rules, Seat};
///
/// let mut ledger = Ledger::new(&Rules::classic())?;
/// let bullet = BulletId { seat: Seat::Zero, fired: 3, index: 0 };
/// ledger.claim(Seat::Zero, Claim { bullet, tick: 90, damage: 5 })?;
/// assert_eq!(ledger.health(), [100, 100]);
/// ledger.claim(Seat::One, Claim { bullet, tick: 91, damage: 5 })?;
/// assert_eq!(ledger.health(), [100, 95]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ledger<S = [Entry; 1024]> {
    /// Each side's claims in its own half, sorted by bullet, so that neither can crowd the other.
    entries: S,
    room: usize,
    len: [usize; 2],
    complete: [u32; 2],
    patience: u32,
    time_limit: Option<u32>,
    /// The hits that are final, and the outcome that they give.
    counted: Tally,
    outcome: Option<Outcome>,
    /// Those and the hits that are agreed but not yet final.
    shown: Tally,
    disputed: u32,
}

/// A ledger that holds any legal rules. It allocates only when it is made.
#[cfg(feature = "alloc")]
pub type HeapLedger = Ledger<alloc::vec::Vec<Entry>>;

#[derive(Clone, Copy, Debug)]
struct Tally {
    health: [u16; 2],
    hits: u32,
}

impl Tally {
    fn add(&mut self, hit: &Entry) {
        let victim = hit.bullet.seat.other();
        self.health[victim] = wound(self.health[victim], hit.damage);
        self.hits = self.hits.saturating_add(1);
    }
}

impl Ledger {
    /// An empty ledger in an array that fits the classic rules, with half a second's patience.
    pub fn new(rules: &Rules) -> Result<Self, TooSmall> {
        Self::with_storage(rules, PATIENCE)
    }
}

#[cfg(feature = "alloc")]
impl HeapLedger {
    /// An empty ledger with half a second's patience.
    pub fn sized_for(rules: &Rules) -> Self {
        Self::with_patience(rules, PATIENCE)
    }

    /// An empty ledger in which two claims may be `patience` ticks apart.
    pub fn with_patience(rules: &Rules, patience: u32) -> Self {
        Self::with_storage(rules, patience).expect("a vector grows to fit")
    }
}

impl<S: Storage<Entry>> Ledger<S> {
    /// The most claims that a side can have unsettled, under any rules and patience.
    const MAX_ROOM: usize = 1 << 15;

    /// An empty ledger in storage of the caller's choice, in which two claims may be `patience`
    /// ticks apart. It holds every hit that the rules allow while one side lags by ten seconds.
    pub fn with_storage(rules: &Rules, patience: u32) -> Result<Self, TooSmall> {
        let shots = patience
            .saturating_add(LAG)
            .div_ceil(rules.cooldown().max(1).into());
        let room = 2 * (rules.max_live() + shots.min(Self::MAX_ROOM as u32) as usize);
        let room = room.min(Self::MAX_ROOM);
        let mut entries = S::empty();
        reserve(&mut entries, 2 * room)?;
        let tally = Tally {
            health: [rules.health(); 2],
            hits: 0,
        };
        Ok(Self {
            entries,
            room,
            len: [0; 2],
            complete: [0; 2],
            patience,
            time_limit: rules.time_limit(),
            counted: tally,
            outcome: None,
            shown: tally,
            disputed: 0,
        })
    }

    /// Records that `by` saw a hit.
    ///
    /// A second claim for one bullet is a repeat and changes nothing, and so is a claim for a tick
    /// that `by` has called complete.
    pub fn claim(&mut self, by: Seat, claim: Claim) -> Result<(), LedgerFull> {
        let Claim {
            bullet,
            tick,
            damage,
        } = claim;
        if tick <= self.complete[by] {
            return Ok(());
        }
        self.record(
            by,
            Entry {
                bullet,
                tick,
                damage,
                stage: Stage::Open,
            },
        )
    }

    /// Records a claim, heard at tick `now`, from a side that gives no ticks and is never complete.
    ///
    /// It takes the tick and the damage of the other side's claim. With nothing to wait for, the
    /// hit is final at once, and so is the first knockout. Give such a ledger a patience of at
    /// least [`Rules::longest_flight`], and call [`expire`](Self::expire) in place of `complete`.
    pub fn claim_untimed(
        &mut self,
        by: Seat,
        bullet: BulletId,
        now: u32,
    ) -> Result<(), LedgerFull> {
        self.record(
            by,
            Entry {
                bullet,
                tick: now,
                damage: u16::MAX,
                stage: Stage::Untimed,
            },
        )
    }

    /// Records that `by` has claimed every hit that it saw up to and including `through_tick`.
    pub fn complete(&mut self, by: Seat, through_tick: u32) {
        if through_tick <= self.complete[by] {
            return;
        }
        self.complete[by] = through_tick;
        let horizon = self.complete[0].min(self.complete[1]);
        self.count_through(horizon);
        self.dispute(by.other(), through_tick);
        self.forget(horizon);
    }

    /// Disputes the claims whose patience has run out by tick `now`, for a ledger that takes
    /// [untimed](Self::claim_untimed) claims.
    pub fn expire(&mut self, now: u32) {
        for side in Seat::BOTH {
            self.dispute(side, now);
        }
        self.forget(now);
    }

    /// Both ships' health after every agreed hit. Once there is an outcome, it is the health at
    /// the deciding tick.
    pub fn health(&self) -> [u16; 2] {
        self.shown.health
    }

    /// The outcome, once no claim that is still to come can change it.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// How many hits [`health`](Self::health) counts.
    pub fn agreed(&self) -> u32 {
        self.shown.hits
    }

    /// How many claims the other side can no longer match.
    pub fn disputed(&self) -> u32 {
        self.disputed
    }
}
