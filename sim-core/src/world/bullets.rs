//! Bullets, kept so that free flight writes nothing.
//!
//! A record holds a bullet's straight course, from which its place on any tick is one
//! multiplication. The record changes only when the bullet bounces.

use core::ops::Range;

use super::radar::{Blips, LANES, Radar};
use crate::collision::{Face, Forecast};
use crate::{BulletId, EventKind, Fx, Seat, Storage, Vec2};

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
    #[cfg_attr(feature = "serde", serde(with = "crate::decimal::fx"))]
    pub speed: Fx,
    /// Bounces so far.
    pub bounces: u8,
    /// Wall contacts that it will still survive.
    pub bounces_left: u8,
    /// Health that it takes.
    pub damage: u16,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct Record {
    /// Where the course passes at tick 0, modulo the range of `Fx`.
    pub origin: Vec2,
    pub velocity: Vec2,
    pub fired: u32,
    pub speed: Fx,
    pub index: u16,
    pub damage: u16,
    pub bounces: u8,
    pub bounces_left: u8,
    /// What it will meet when it wakes. A cache.
    pub face: Face,
}

/// Where `velocity` leads from `origin` in `ticks`. It may wrap on the way, and is still exact.
#[inline]
fn after(ticks: u32, origin: Vec2, velocity: Vec2) -> Vec2 {
    let part =
        |origin: Fx, velocity: Fx| origin.wrapping_add(velocity.wrapping_mul_int(ticks as i32));
    Vec2::new(part(origin.x, velocity.x), part(origin.y, velocity.y))
}

impl Record {
    #[inline]
    pub fn at(&self, tick: u32) -> Vec2 {
        after(tick, self.origin, self.velocity)
    }

    #[inline]
    pub fn id(&self, seat: Seat) -> BulletId {
        BulletId {
            seat,
            fired: self.fired,
            index: self.index,
        }
    }

    #[inline]
    pub fn bullet(&self, seat: Seat, tick: u32) -> Bullet {
        let Self {
            velocity,
            speed,
            bounces,
            bounces_left,
            damage,
            ..
        } = *self;
        Bullet {
            id: self.id(seat),
            at: self.at(tick),
            velocity,
            speed,
            bounces,
            bounces_left,
            damage,
        }
    }

    /// Counts a contact with a wall, which would leave the bullet at `velocity`.
    #[inline]
    pub fn spend_bounce(&mut self, velocity: Vec2) -> EventKind {
        let Some(left) = self.bounces_left.checked_sub(1) else {
            return EventKind::Expire;
        };
        (self.bounces, self.bounces_left) = (self.bounces + 1, left);
        EventKind::Bounce {
            count: self.bounces,
            velocity,
        }
    }
}

/// Room for 16 bullets of one seat: the unit of a [`World`](crate::World)'s [`Storage`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Chunk {
    blips: Blips,
    records: [Record; LANES],
}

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

/// One bullet's place in its chunk.
pub(super) struct Slot<'a> {
    pub record: &'a mut Record,
    blips: &'a mut Blips,
    lane: usize,
}

impl Slot<'_> {
    #[inline]
    pub fn wakes_after(&self, tick: u32) -> bool {
        self.blips.wakes_after(self.lane, tick)
    }

    /// Sets the course that passes `at` on `tick`, with its forecast from there.
    #[inline]
    pub fn set_course(
        &mut self,
        tick: u32,
        at: Vec2,
        velocity: Vec2,
        forecast: Forecast,
        radar: &Radar,
    ) {
        self.record.origin = after(tick.wrapping_neg(), at, velocity);
        self.record.velocity = velocity;
        self.record.face = forecast.face;
        self.blips.set(
            self.lane,
            tick,
            at.wide(),
            velocity.wide(),
            forecast.free,
            radar,
        );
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
    pub fn get(&self, seat: Seat, place: usize) -> &Record {
        &self.chunks.as_ref()[chunk_of(seat, place)].records[place % LANES]
    }

    #[inline]
    pub fn slot(&mut self, seat: Seat, place: usize) -> Slot<'_> {
        let Chunk { blips, records } = &mut self.chunks.as_mut()[chunk_of(seat, place)];
        Slot {
            record: &mut records[place % LANES],
            blips,
            lane: place % LANES,
        }
    }

    /// Adds `bullet` as it stands on tick 0, and gives its slot for the true course to be set.
    #[inline]
    pub fn push(&mut self, bullet: Bullet) -> Slot<'_> {
        let Bullet {
            id,
            at: origin,
            velocity,
            speed,
            bounces,
            bounces_left,
            damage,
        } = bullet;
        let (BulletId { seat, fired, index }, face) = (id, Face::default());
        self.len[seat] += 1;
        let slot = self.slot(seat, self.len[seat] - 1);
        *slot.record = Record {
            origin,
            velocity,
            fired,
            speed,
            index,
            damage,
            bounces,
            bounces_left,
            face,
        };
        slot
    }

    /// Removes a bullet, and puts the seat's last one in its place.
    #[inline]
    pub fn remove(&mut self, seat: Seat, place: usize) {
        self.len[seat] -= 1;
        let last = self.slot(seat, self.len[seat]);
        let (record, blip) = (*last.record, last.blips.get(last.lane));
        let gap = self.slot(seat, place);
        *gap.record = record;
        gap.blips.put(gap.lane, blip);
    }

    /// The blips of the chunks that hold `places`, last first.
    #[inline]
    pub fn blips(&self, seat: Seat, places: Range<usize>) -> impl Iterator<Item = &Blips> {
        let (rows, _) = self.chunks.as_ref().as_chunks::<2>();
        rows[places.start / LANES..(places.end - 1) / LANES + 1]
            .iter()
            .rev()
            .map(move |row| &row[seat].blips)
    }

    /// A seat's records, a chunk at a time.
    #[inline]
    pub fn rows(&self, seat: Seat) -> impl Iterator<Item = &[Record]> + Clone {
        let len = self.len[seat];
        (0..len.div_ceil(LANES)).map(move |row| {
            &self.chunks.as_ref()[chunk_of(seat, row * LANES)].records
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
