//! A claim's life in the ledger: recorded, paired, counted or disputed, and forgotten.

use super::{Ledger, LedgerFull};
use crate::duel::score::judge;
use crate::{BulletId, Seat, Storage};

/// Room for one claim: the unit of a [`Ledger`]'s [`Storage`].
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub(super) bullet: BulletId,
    pub(super) tick: u32,
    pub(super) damage: u16,
    pub(super) stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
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

impl<S: Storage<Entry>> Ledger<S> {
    fn side(&mut self, side: Seat) -> &mut [Entry] {
        &mut self.entries.as_mut()[side.index() * self.room..][..self.len[side]]
    }

    fn find(&mut self, side: Seat, bullet: BulletId) -> Result<usize, usize> {
        self.side(side)
            .binary_search_by_key(&bullet, |entry| entry.bullet)
    }

    pub(super) fn record(&mut self, by: Seat, mut entry: Entry) -> Result<(), LedgerFull> {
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
    pub(super) fn count_through(&mut self, horizon: u32) {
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

    pub(super) fn dispute(&mut self, side: Seat, now: u32) {
        let (patience, mut disputed) = (self.patience, self.disputed);
        for entry in self.side(side) {
            if entry.is_open() && has_lapsed(entry, patience, now) {
                entry.stage = Stage::Settled;
                disputed = disputed.saturating_add(1);
            }
        }
        self.disputed = disputed;
    }

    pub(super) fn forget(&mut self, now: u32) {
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
