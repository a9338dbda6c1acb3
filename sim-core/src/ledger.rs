//! Damage by agreement: a hit counts when both sides have reported it.

use crate::score::{judge, wound};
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

/// Room for one claim: the unit of a [`Ledger`]'s [`Storage`].
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    bullet: BulletId,
    tick: u32,
    damage: u16,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    /// Waiting for the other side's claim.
    Open,
    /// As `Open`, but its tick says only when it was heard.
    Untimed,
    /// Claimed by both, and waiting until no earlier hit can come. One of the pair is marked so.
    Agreed,
    /// Counted or disputed, and kept for a while to recognise repeats.
    Settled,
}

impl Entry {
    fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Open | Stage::Untimed)
    }
}

impl Default for Entry {
    fn default() -> Self {
        let bullet = BulletId {
            seat: Seat::Zero,
            fired: 0,
            index: 0,
        };
        Self {
            bullet,
            tick: 0,
            damage: 0,
            stage: Stage::Settled,
        }
    }
}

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

    fn side(&mut self, side: Seat) -> &mut [Entry] {
        &mut self.entries.as_mut()[side.index() * self.room..][..self.len[side]]
    }

    fn find(&mut self, side: Seat, bullet: BulletId) -> Result<usize, usize> {
        self.side(side)
            .binary_search_by_key(&bullet, |entry| entry.bullet)
    }

    fn record(&mut self, by: Seat, mut entry: Entry) -> Result<(), LedgerFull> {
        let Err(place) = self.find(by, entry.bullet) else {
            return Ok(());
        };
        if self.len[by] == self.room {
            return Err(LedgerFull(by));
        }
        if !self.pair(by.other(), &mut entry)
            && has_lapsed(&entry, self.patience, self.complete[by.other()])
        {
            entry.stage = Stage::Settled;
            self.disputed = self.disputed.saturating_add(1);
        }
        self.len[by] += 1;
        let later = &mut self.side(by)[place..];
        later.rotate_right(1);
        later[0] = entry;
        Ok(())
    }

    /// Agrees `entry` with the claim of `other` for the same bullet, if there is one.
    fn pair(&mut self, other: Seat, entry: &mut Entry) -> bool {
        let Ok(place) = self.find(other, entry.bullet) else {
            return false;
        };
        let theirs = self.side(other)[place];
        if !theirs.is_open() || theirs.tick.abs_diff(entry.tick) > self.patience {
            return false;
        }
        let (tick, stage) = match (entry.stage, theirs.stage) {
            (Stage::Open, Stage::Open) => (entry.tick.max(theirs.tick), Stage::Agreed),
            (Stage::Open, _) => (entry.tick, Stage::Settled),
            (_, Stage::Open) => (theirs.tick, Stage::Settled),
            _ => return false,
        };
        *entry = Entry {
            tick,
            stage,
            damage: entry.damage.min(theirs.damage),
            ..*entry
        };
        self.side(other)[place] = Entry {
            stage: Stage::Settled,
            ..*entry
        };
        if self.outcome.is_none() {
            self.shown.add(entry);
            if stage == Stage::Settled {
                self.counted.add(entry);
                self.decide(tick, None);
            }
        }
        true
    }

    /// Makes the agreed hits final, a tick at a time, as far as both sides are complete.
    fn count_through(&mut self, horizon: u32) {
        let last = self.time_limit.map_or(horizon, |limit| limit.min(horizon));
        while self.outcome.is_none() {
            let [zero, one] = Seat::BOTH.map(|side| {
                let agreed = self
                    .side(side)
                    .iter()
                    .filter(|entry| entry.stage == Stage::Agreed);
                agreed.map(|entry| entry.tick).fold(last, u32::min)
            });
            let (tick, mut counted) = (zero.min(one), self.counted);
            for side in Seat::BOTH {
                for entry in self.side(side) {
                    if entry.stage == Stage::Agreed && entry.tick == tick {
                        entry.stage = Stage::Settled;
                        counted.add(entry);
                    }
                }
            }
            self.counted = counted;
            self.decide(tick, self.time_limit);
            if tick == last {
                break;
            }
        }
    }

    fn decide(&mut self, tick: u32, time_limit: Option<u32>) {
        self.outcome = judge(self.counted.health, tick, time_limit);
        if self.outcome.is_some() {
            self.shown = self.counted;
        }
    }

    fn dispute(&mut self, side: Seat, now: u32) {
        let (patience, mut disputed) = (self.patience, self.disputed);
        for entry in self.side(side) {
            if entry.is_open() && has_lapsed(entry, patience, now) {
                entry.stage = Stage::Settled;
                disputed = disputed.saturating_add(1);
            }
        }
        self.disputed = disputed;
    }

    fn forget(&mut self, now: u32) {
        let patience = self.patience;
        for side in Seat::BOTH {
            let (entries, mut kept) = (self.side(side), 0);
            for place in 0..entries.len() {
                if !has_lapsed(&entries[place], patience, now) {
                    entries[kept] = entries[place];
                    kept += 1;
                }
            }
            self.len[side] = kept;
        }
    }
}

fn has_lapsed(entry: &Entry, patience: u32, now: u32) -> bool {
    entry.tick.saturating_add(patience) <= now
}
