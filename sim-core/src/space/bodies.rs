//! How bodies are kept, and how one moves.

use alloc::vec::Vec;

use super::{BitSet, Body, BodyId, Walls};
use crate::math::{Wide, bits};
use crate::{Circle, Vec2};

/// A body, and what the step remembers about it only to save work.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub id: BodyId,
    pub body: Body,
    /// Where it started the present step.
    pub start: Vec2,
    /// See [`reach`](Self::reach).
    reach: i32,
    /// Steps in which its motion surely meets no wall: now, and when that was forecast.
    free: u8,
    forecast: u8,
    /// Whether its next step is worth a forecast. It is not while it slides along a wall, or is
    /// steered on every tick.
    is_cruising: bool,
}

impl Entry {
    #[inline]
    pub fn steer(&mut self, motion: Vec2) {
        if self.body.motion != motion {
            let was_held = self.free < self.forecast;
            self.forget();
            self.body.motion = motion;
            (self.reach, self.is_cruising) = (reach(&self.body), was_held);
        }
    }

    /// Drops its forecast.
    #[inline]
    pub fn forget(&mut self) {
        (self.free, self.forecast, self.is_cruising) = (0, 0, false);
    }

    /// Slides it along the walls by its motion.
    #[inline(always)]
    pub fn advance(&mut self, walls: Walls) {
        if let Some(free) = self.free.checked_sub(1) {
            self.free = free;
            self.body.at = (self.body.at.wide() + self.body.motion.wide()).in_range();
        } else {
            self.slide(walls);
        }
    }

    #[inline(never)]
    fn slide(&mut self, walls: Walls) {
        let (at, push) = (self.body.at.wide(), self.body.motion.wide());
        if push == Wide::ZERO {
            self.free = u8::MAX;
            return;
        }
        let probe = self.body.probe(walls);
        if self.is_cruising
            && let free @ 1.. = probe.forecast(at, push).free as u8
        {
            (self.body.at, self.free, self.forecast) = ((at + push).in_range(), free - 1, free - 1);
            return;
        }
        let end = probe.slide(at, push);
        (self.body.at, self.is_cruising) = (end.in_range(), end == at + push);
    }

    /// Its outline at the start of the step.
    #[inline]
    pub fn outline(&self) -> Circle {
        Circle {
            at: self.start,
            radius: self.body.radius,
        }
    }

    /// How far it has moved in this step.
    #[inline]
    pub fn moved(&self) -> Wide {
        self.body.at.wide() - self.start.wide()
    }

    /// How far from its start any of it can be in this step, on either axis, before it is known
    /// where walls will turn it.
    #[inline]
    pub fn reach(&self) -> i64 {
        self.reach.into()
    }
}

#[inline]
fn reach(body: &Body) -> i32 {
    /// What rounding can add to a slide.
    const SLACK: i64 = 16;
    (bits(body.radius) + body.motion.wide().taxicab() + SLACK) as i32
}

/// Bodies by slot. A new one takes the first slot that is free.
pub(super) struct Bodies {
    pub live: BitSet,
    pub entries: Vec<Entry>,
}

impl Bodies {
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            live: BitSet::with_capacity(capacity),
            entries: Vec::with_capacity(capacity),
        }
    }

    #[inline]
    pub fn get(&self, id: BodyId) -> Option<&Entry> {
        let entry = self.entries.get(id.index())?;
        (entry.id == id && self.live.contains(id.index())).then_some(entry)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.live.iter().map(|slot| &self.entries[slot])
    }

    /// Adds or replaces the body in the id's slot.
    pub fn put(&mut self, id: BodyId, body: Body) {
        let entry = Entry {
            id,
            body,
            start: body.at,
            reach: reach(&body),
            free: 0,
            forecast: 0,
            is_cruising: false,
        };
        self.entries
            .resize(self.entries.len().max(id.index() + 1), entry);
        self.entries[id.index()] = entry;
        self.live.insert(id.index());
    }

    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        self.live.copy_from(&source.live);
        self.entries.clear();
        self.entries
            .extend_from_slice(&source.entries[..source.live.end()]);
    }
}
