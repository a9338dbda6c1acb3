//! How bullets are kept.

use alloc::vec::Vec;

use wide::u8x16;

use super::grid::fold;
use super::{BitSet, BodyId, Bullet, BulletId};
use crate::collision::{DRIFT, Face};
use crate::engine::{Batch, Grain, LANES, Proxies, Record, Slot};
use crate::math::bits;
use crate::{Fx, Layers, Vec2};

/// What a space keeps with each bullet, beside its course.
#[derive(Clone, Copy)]
pub(super) struct Data {
    pub id: BulletId,
    /// Counts only if `has_owner`. An `Option` would be twice the size.
    owner: BodyId,
    has_owner: bool,
    hits_owner: bool,
    pub radius: Fx,
    pub layers: Layers,
    pub walls: Layers,
    pub hits: Layers,
    pub senses: Layers,
    tag: u32,
}

impl Record<Data> {
    #[inline]
    pub(super) fn new(id: BulletId, bullet: &Bullet, speed: Fx) -> Self {
        Self {
            origin: bullet.at,
            velocity: bullet.velocity,
            speed,
            bounces: bullet.bounces,
            bounces_left: bullet.bounces_left,
            face: Face::default(),
            data: Data {
                id,
                owner: bullet.owner.unwrap_or(BodyId::from_bits(0)),
                has_owner: bullet.owner.is_some(),
                hits_owner: bullet.hits_owner,
                radius: bullet.radius,
                layers: bullet.layers,
                walls: bullet.walls,
                hits: bullet.hits,
                senses: bullet.senses,
                tag: bullet.tag,
            },
        }
    }

    /// The bullet as it stands on `tick`.
    #[inline]
    pub(super) fn on(&self, tick: u32) -> Bullet {
        self.passing(self.at(tick), self.velocity)
    }

    /// The bullet as it passes `at`.
    #[inline]
    pub(super) fn passing(&self, at: Vec2, velocity: Vec2) -> Bullet {
        let data = &self.data;
        Bullet {
            at,
            velocity,
            radius: data.radius,
            bounces_left: self.bounces_left,
            bounces: self.bounces,
            layers: data.layers,
            walls: data.walls,
            hits: data.hits,
            senses: data.senses,
            owner: data.has_owner.then_some(data.owner),
            hits_owner: data.hits_owner,
            tag: data.tag,
        }
    }

    /// Whether it passes through `body` for being its owner.
    #[inline]
    pub(super) fn spares(&self, body: BodyId) -> bool {
        let data = &self.data;
        (data.owner == body) & data.has_owner & !(data.hits_owner & (self.bounces > 0))
    }

    /// How far from its centre any of it can be within a tick.
    #[inline]
    pub(super) fn reach(&self) -> i64 {
        bits(self.data.radius) + bits(self.speed) + DRIFT
    }
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub batch: Batch<Data>,
    /// The layers of the bodies that each bullet meets, [folded](fold).
    pub masks: u8x16,
}

/// Bullets by slot. A new one takes the first slot that is free.
pub(super) struct Bullets {
    pub live: BitSet,
    pub rows: Vec<Row>,
    pub grain: Grain,
    /// The greatest reach of any bullet, and all of the layers that any meets, since there was none.
    pub reach: i64,
    pub meets: Layers,
}

impl Bullets {
    pub fn with_capacity(capacity: usize, grain: Grain) -> Self {
        Self {
            live: BitSet::with_capacity(capacity),
            rows: Vec::with_capacity(capacity.div_ceil(LANES)),
            grain,
            reach: 0,
            meets: Layers::NONE,
        }
    }

    #[inline]
    pub fn record(&self, slot: usize) -> &Record<Data> {
        &self.rows[slot / LANES].batch.records[slot % LANES]
    }

    #[inline]
    pub fn get(&self, id: BulletId) -> Option<&Record<Data>> {
        let record = self
            .live
            .contains(id.index())
            .then(|| self.record(id.index()));
        record.filter(|record| record.data.id == id)
    }

    #[inline]
    pub fn slot(&mut self, slot: usize) -> Slot<'_, Data> {
        self.rows[slot / LANES].batch.slot(slot, self.grain)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &Record<Data>> + Clone {
        self.live.iter().map(|slot| self.record(slot))
    }

    /// Fills `out` with where the first live bullets are on `tick`.
    #[cfg(feature = "f32")]
    pub fn positions(&self, tick: u32, mut out: &mut [[f32; 2]]) {
        let mut all = [[0.0; 2]; LANES];
        for (number, row) in self.rows[..self.live.end().div_ceil(LANES)]
            .iter()
            .enumerate()
        {
            let live = self.live_in(number);
            if let (u16::MAX, Some(whole)) = (live, out.first_chunk_mut()) {
                row.batch.positions(tick, whole);
                out = &mut out[LANES..];
                continue;
            }
            row.batch.positions(tick, &mut all);
            for lane in crate::collision::Bits(live.into()) {
                let Some(next) = out.split_off_first_mut() else {
                    return;
                };
                *next = all[lane];
            }
        }
    }

    pub fn speeds(&self) -> impl Iterator<Item = Fx> {
        self.iter().map(|record| record.speed)
    }

    /// Adds or replaces the bullet in the id's slot, and gives that slot for its course to be set.
    #[inline]
    pub fn put(&mut self, id: BulletId, bullet: &Bullet, speed: Fx) -> Slot<'_, Data> {
        let (slot, record) = (id.index(), Record::new(id, bullet, speed));
        if self.live.len() == 0 {
            (self.reach, self.meets) = (0, Layers::NONE);
        }
        self.reach = self.reach.max(record.reach());
        self.meets = self.meets | bullet.hits | bullet.senses;
        self.live.insert(slot);
        if self.rows.len() <= slot / LANES {
            self.grow(slot / LANES + 1, record);
        }
        let row = &mut self.rows[slot / LANES];
        row.masks.as_mut_array()[slot % LANES] = fold(bullet.hits | bullet.senses);
        row.batch.records[slot % LANES] = record;
        self.slot(slot)
    }

    #[cold]
    fn grow(&mut self, rows: usize, filler: Record<Data>) {
        let batch = Batch {
            proxies: Proxies::default(),
            records: [filler; LANES],
        };
        self.rows.resize(
            rows,
            Row {
                batch,
                masks: u8x16::ZERO,
            },
        );
    }

    /// A bit for each live bullet of a row.
    #[inline]
    pub fn live_in(&self, row: usize) -> u16 {
        const ROWS: usize = u64::BITS as usize / LANES;
        let word = self.live.words().get(row / ROWS).unwrap_or(&0);
        (word >> (row % ROWS * LANES)) as u16
    }

    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        self.live.copy_from(&source.live);
        (self.grain, self.reach, self.meets) = (source.grain, source.reach, source.meets);
        for (row, from) in source.rows[..source.live.end().div_ceil(LANES)]
            .iter()
            .enumerate()
        {
            match self.rows.get_mut(row) {
                Some(to) if source.live_in(row) != 0 => *to = *from,
                Some(_) => {}
                None => self.rows.push(*from),
            }
        }
    }
}
