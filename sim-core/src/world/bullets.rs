//! Bullets, kept in columns so that the compiler can move many at once.

use crate::{BulletId, Fx, Seat, Storage, Vec2};

pub(super) const LANES: usize = 16;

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

/// Room for 16 bullets of one seat: the unit of a [`World`](crate::World)'s [`Storage`].
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub struct Chunk {
    x: [i32; LANES],
    y: [i32; LANES],
    vx: [i32; LANES],
    vy: [i32; LANES],
    /// The first tick on which each could meet a wall. A cache.
    wake: [u32; LANES],
    details: [Details; LANES],
}

/// The part of a bullet that free flight does not read.
#[derive(Clone, Copy, Debug, Default)]
struct Details {
    fired: u32,
    speed: Fx,
    index: u16,
    damage: u16,
    bounces: u8,
    bounces_left: u8,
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

    #[inline]
    fn get(&self, seat: Seat, lane: usize) -> Bullet {
        let Details {
            fired,
            speed,
            index,
            damage,
            bounces,
            bounces_left,
        } = self.details[lane];
        Bullet {
            id: BulletId { seat, fired, index },
            at: Vec2::from_bits(self.x[lane], self.y[lane]),
            velocity: Vec2::from_bits(self.vx[lane], self.vy[lane]),
            speed,
            bounces,
            bounces_left,
            damage,
        }
    }

    #[inline]
    fn set(&mut self, lane: usize, bullet: &Bullet, wake: u32) {
        let Bullet {
            id: BulletId { fired, index, .. },
            at,
            velocity,
            speed,
            bounces,
            bounces_left,
            damage,
        } = *bullet;
        (self.x[lane], self.y[lane]) = (at.x.to_bits(), at.y.to_bits());
        (self.vx[lane], self.vy[lane]) = (velocity.x.to_bits(), velocity.y.to_bits());
        self.wake[lane] = wake;
        self.details[lane] = Details {
            fired,
            speed,
            index,
            damage,
            bounces,
            bounces_left,
        };
    }

    /// Moves every lane through one tick of free flight. Gives a bit for each that may have met
    /// something: it wakes on `tick`, or ends within `reach` of `target` on both axes.
    #[inline]
    pub(super) fn advance(&mut self, tick: u32, target: Vec2, reach: i32) -> u32 {
        let near = |place: i32, centre: Fx| {
            place.wrapping_sub(centre.to_bits() - reach) as u32 <= 2 * reach as u32
        };
        let mut flagged = 0;
        for lane in 0..LANES {
            self.x[lane] = self.x[lane].wrapping_add(self.vx[lane]);
            self.y[lane] = self.y[lane].wrapping_add(self.vy[lane]);
            let close = near(self.x[lane], target.x) & near(self.y[lane], target.y);
            flagged |= u32::from(close | (self.wake[lane] == tick)) << lane;
        }
        flagged
    }
}

/// Each seat's bullets as a list. The seats' chunks alternate, so the used ones come first.
#[derive(Clone)]
pub(super) struct Bullets<S> {
    pub chunks: S,
    pub len: [usize; 2],
}

impl<S: Storage> Bullets<S> {
    pub fn empty() -> Self {
        Self {
            chunks: S::empty(),
            len: [0; 2],
        }
    }

    #[inline]
    fn chunk(&self, seat: Seat, slot: usize) -> &Chunk {
        &self.chunks.as_ref()[slot / LANES * 2 + seat.index()]
    }

    #[inline]
    pub fn chunk_mut(&mut self, seat: Seat, slot: usize) -> &mut Chunk {
        &mut self.chunks.as_mut()[slot / LANES * 2 + seat.index()]
    }

    #[inline]
    pub fn get(&self, seat: Seat, slot: usize) -> Bullet {
        self.chunk(seat, slot).get(seat, slot % LANES)
    }

    #[inline]
    pub fn set(&mut self, slot: usize, bullet: &Bullet, wake: u32) {
        self.chunk_mut(bullet.id.seat, slot)
            .set(slot % LANES, bullet, wake);
    }

    #[inline]
    pub fn push(&mut self, bullet: &Bullet, wake: u32) {
        self.set(self.len[bullet.id.seat], bullet, wake);
        self.len[bullet.id.seat] += 1;
    }

    /// Removes a bullet, and puts the seat's last one in its place.
    #[inline]
    pub fn remove(&mut self, seat: Seat, slot: usize) {
        self.len[seat] -= 1;
        let last = self.len[seat];
        let wake = self.chunk(seat, last).wake[last % LANES];
        self.set(slot, &self.get(seat, last), wake);
    }

    #[inline]
    pub fn of(&self, seat: Seat) -> impl ExactSizeIterator<Item = Bullet> + Clone {
        (0..self.len[seat]).map(move |slot| self.get(seat, slot))
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Bullet> + Clone {
        self.of(Seat::Zero).chain(self.of(Seat::One))
    }

    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        let used = Chunk::needed(source.len[0].max(source.len[1]));
        self.chunks.as_mut()[..used].copy_from_slice(&source.chunks.as_ref()[..used]);
        self.len = source.len;
    }
}
