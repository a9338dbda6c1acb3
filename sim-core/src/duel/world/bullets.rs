//! Each seat's list of bullets.

use crate::collision::Face;
use crate::engine::{Batch, Grain, LANES, Record, Slot};
use crate::{BulletId, Fx, Seat, Storage, Vec2};

/// A live bullet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Bullet {
    /// Its name.
    pub id: BulletId,
    /// The centre.
    pub at: Vec2,
    /// Units a tick.
    pub velocity: Vec2,
    /// The length of its velocity at launch, which every bounce keeps.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored::fx"))]
    pub speed: Fx,
    /// Bounces so far.
    pub bounces: u8,
    /// Wall contacts that it will still survive.
    pub bounces_left: u8,
    /// Health that it takes.
    pub damage: u16,
}

/// What the duel keeps with each bullet.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Data {
    pub fired: u32,
    pub index: u16,
    pub damage: u16,
}

impl Record<Data> {
    #[inline]
    pub(super) fn id(&self, seat: Seat) -> BulletId {
        let Data { fired, index, .. } = self.data;
        BulletId { seat, fired, index }
    }

    #[inline]
    pub(super) fn bullet(&self, seat: Seat, tick: u32) -> Bullet {
        Bullet {
            id: self.id(seat),
            at: self.at(tick),
            velocity: self.velocity,
            speed: self.speed,
            bounces: self.bounces,
            bounces_left: self.bounces_left,
            damage: self.data.damage,
        }
    }
}

/// Room for 16 bullets of one seat: the unit of a [`World`](crate::World)'s [`Storage`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Chunk(pub(super) Batch<Data>);

impl Chunk {
    /// How many chunks a world needs when each seat may have `max_live` bullets.
    ///
    /// ```
    /// use carom_sim::{Chunk, Rules, World};
    ///
    /// type Roomy = World<[Chunk; Chunk::needed(512)]>;
    /// assert!(Roomy::with_storage(&Rules::classic()).is_ok());
    /// ```
    pub const fn needed(max_live: usize) -> usize {
        2 * max_live.div_ceil(LANES)
    }
}

/// Each seat's bullets as a list. The seats' chunks alternate, so the used ones come first.
pub(super) struct Bullets<S> {
    pub chunks: S,
    pub len: [usize; 2],
}

#[inline]
fn chunk_of(seat: Seat, place: usize) -> usize {
    place / LANES * 2 + seat.index()
}

impl<S: Storage> Bullets<S> {
    pub fn empty() -> Self {
        Self {
            chunks: S::empty(),
            len: [0; 2],
        }
    }

    #[inline]
    pub fn get(&self, seat: Seat, place: usize) -> &Record<Data> {
        &self.chunks.as_ref()[chunk_of(seat, place)].0.records[place % LANES]
    }

    #[inline]
    fn batch(&mut self, seat: Seat, place: usize) -> &mut Batch<Data> {
        &mut self.chunks.as_mut()[chunk_of(seat, place)].0
    }

    #[inline]
    pub fn slot(&mut self, seat: Seat, place: usize, grain: Grain) -> Slot<'_, Data> {
        self.batch(seat, place).slot(place, grain)
    }

    /// Adds `bullet` as it stands on tick 0, and gives its slot for the true course to be set.
    #[inline(always)]
    pub fn push(&mut self, bullet: Bullet, grain: Grain) -> Slot<'_, Data> {
        let BulletId { seat, fired, index } = bullet.id;
        let (place, damage) = (self.len[seat], bullet.damage);
        self.len[seat] += 1;
        let slot = self.slot(seat, place, grain);
        *slot.record = Record {
            origin: bullet.at,
            velocity: bullet.velocity,
            speed: bullet.speed,
            bounces: bullet.bounces,
            bounces_left: bullet.bounces_left,
            face: Face::default(),
            data: Data {
                fired,
                index,
                damage,
            },
        };
        slot
    }

    /// Removes a bullet, and puts the seat's last one in its place.
    #[inline]
    pub fn remove(&mut self, seat: Seat, place: usize) {
        self.len[seat] -= 1;
        let (lane, last) = (self.len[seat] % LANES, self.batch(seat, self.len[seat]));
        let (record, proxy) = (last.records[lane], last.proxies.get(lane));
        let gap = self.batch(seat, place);
        gap.records[place % LANES] = record;
        gap.proxies.put(place % LANES, proxy);
    }

    /// The chunks in rows, with one for each seat.
    #[inline(always)]
    pub fn pairs(&self) -> &[[Chunk; 2]] {
        self.chunks.as_ref().as_chunks().0
    }

    /// Writes where a seat's bullets are on `tick`, as far as they fit, and perhaps more after them.
    #[cfg(feature = "f32")]
    #[inline(always)]
    pub fn positions(&self, seat: Seat, tick: u32, out: &mut [[f32; 2]]) {
        for (out, pair) in out
            .chunks_mut(LANES)
            .zip(&self.pairs()[..self.len[seat].div_ceil(LANES)])
        {
            let batch = &pair[seat].0;
            match out.first_chunk_mut() {
                Some(whole) => batch.positions(tick, whole),
                None => (out.iter_mut().zip(&batch.records))
                    .for_each(|(out, record)| *out = record.at(tick).to_f32()),
            }
        }
    }

    /// A seat's records, a chunk at a time.
    #[inline]
    pub fn rows(&self, seat: Seat) -> impl Iterator<Item = &[Record<Data>]> + Clone {
        let len = self.len[seat];
        (0..len.div_ceil(LANES)).map(move |row| {
            &self.chunks.as_ref()[chunk_of(seat, row * LANES)].0.records
                [..LANES.min(len - row * LANES)]
        })
    }

    #[inline]
    pub fn of(&self, seat: Seat, tick: u32) -> impl ExactSizeIterator<Item = Bullet> + Clone {
        (0..self.len[seat]).map(move |place| self.get(seat, place).bullet(seat, tick))
    }

    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        for seat in Seat::BOTH {
            // A chunk at a time: one long `memcpy` is several times slower on some processors.
            for chunk in (0..source.len[seat].div_ceil(LANES)).map(|row| 2 * row + seat.index()) {
                self.chunks.as_mut()[chunk] = source.chunks.as_ref()[chunk];
            }
        }
        self.len = source.len;
    }
}
