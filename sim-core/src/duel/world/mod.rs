//! The state of a match.

mod broad_phase;
mod bullets;
mod checksum;
mod edit;
mod rival;
mod ship;
mod shortcuts;
mod step;
#[cfg(feature = "serde")]
mod stored;

use core::fmt;

use broad_phase::BroadPhase;
use bullets::Bullets;
pub use bullets::{Bullet, Chunk};
pub use edit::{EditError, Shot};
pub use ship::Ship;
use ship::Steering;

use crate::storage::reserve;
use crate::{Outcome, Rules, Seat, Storage, TooSmall, Vec2};

/// A match: two ships, their bullets, and the rules that they play by.
///
/// `S` is where the bullets are kept. The default is an array that fits the classic rules, and
/// `HeapWorld` fits any. Worlds are equal when their rules and state are.
///
/// ```
/// use carom_sim::{Input, World};
///
/// let mut world = World::classic();
/// let saved = world.save();
/// world.step([Input { stick: [120, 0], fire: true, aim: [0, 0] }; 2], |_| {});
/// assert_ne!(world.checksum(), saved.checksum());
/// world.restore(&saved);
/// assert_eq!(world, saved);
/// ```
pub struct World<S = [Chunk; Chunk::needed(128)]> {
    state: State,
    cache: Cache,
    bullets: Bullets<S>,
    rules: Rules,
}

/// A world that holds any legal rules. It allocates only when it is made.
#[cfg(feature = "alloc")]
pub type HeapWorld = World<alloc::vec::Vec<Chunk>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct State {
    tick: u32,
    ships: [Ship; 2],
    /// Bullets that each seat has launched since the last step. They are the last in its list.
    launched: [u16; 2],
    outcome: Option<Outcome>,
}

/// What the step remembers only to save work.
#[derive(Clone, Copy, Debug)]
struct Cache {
    steering: [Steering; 2],
    broad_phase: BroadPhase,
    /// Where the ships started the present step.
    starts: [Vec2; 2],
}

impl Cache {
    fn new(rules: &Rules) -> Self {
        Self {
            steering: Default::default(),
            broad_phase: BroadPhase::new(rules),
            starts: [Vec2::ZERO; 2],
        }
    }
}

impl World {
    /// The start of a classic match.
    pub fn classic() -> Self {
        Self::new(&Rules::classic()).expect("the default storage fits the classic rules")
    }

    /// The start of a match whose rules allow at most 128 live bullets a seat.
    pub fn new(rules: &Rules) -> Result<Self, TooSmall> {
        Self::with_storage(rules)
    }
}

#[cfg(feature = "alloc")]
impl HeapWorld {
    /// The start of a match.
    pub fn sized_for(rules: &Rules) -> Self {
        Self::with_storage(rules).expect("a vector grows to fit")
    }
}

impl<S: Storage> World<S> {
    /// The start of a match, in storage of the caller's choice. See [`Chunk::needed`].
    pub fn with_storage(rules: &Rules) -> Result<Self, TooSmall> {
        let mut bullets = Bullets::<S>::empty();
        reserve(&mut bullets.chunks, Chunk::needed(rules.max_live()))?;
        let ships = Seat::BOTH.map(|seat| Ship::new(rules, seat));
        let state = State {
            tick: 0,
            ships,
            launched: [0; 2],
            outcome: None,
        };
        Ok(Self {
            state,
            cache: Cache::new(rules),
            bullets,
            rules: rules.clone(),
        })
    }

    /// The rules that it was made with.
    #[inline]
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// How many ticks have run. It wraps to 0 after more than two years of play.
    #[inline]
    pub fn tick(&self) -> u32 {
        self.state.tick
    }

    /// A seat's ship.
    #[inline]
    pub fn ship(&self, seat: Seat) -> Ship {
        self.state.ships[seat]
    }

    /// Both ships' health, by this world's own count of hits.
    #[inline]
    pub fn health(&self) -> [u16; 2] {
        [self.state.ships[0].health, self.state.ships[1].health]
    }

    /// The first outcome that was reached. Play may go on after it.
    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        self.state.outcome
    }

    /// The live bullets: seat 0's list, then seat 1's.
    ///
    /// A new bullet joins the end of its list, and the last takes the place of one that ends. So
    /// the order is the same on every machine, but follow a bullet by its `id`.
    #[inline]
    pub fn bullets(&self) -> impl Iterator<Item = Bullet> + Clone {
        let tick = self.state.tick;
        let of = |seat| {
            self.bullets
                .rows(seat)
                .flatten()
                .map(move |record| record.bullet(seat, tick))
        };
        of(Seat::Zero).chain(of(Seat::One))
    }

    /// Writes the centres of the [`bullets`](Self::bullets), in their order, to the start of `out`,
    /// and gives that part of it. For drawing many, it is several times faster than they are.
    ///
    /// It stops when `out` is full; [`live_bullets`](Self::live_bullets) is enough room. It is
    /// quickest with room for 16 more, which it may write over.
    #[cfg(feature = "f32")]
    #[inline]
    pub fn bullet_positions<'a>(&self, out: &'a mut [[f32; 2]]) -> &'a [[f32; 2]] {
        let second = self.bullets.len[0].min(out.len());
        self.bullets.positions(Seat::Zero, self.state.tick, out);
        self.bullets
            .positions(Seat::One, self.state.tick, &mut out[second..]);
        &out[..self.live_bullets().min(out.len())]
    }

    /// One seat's live bullets.
    #[inline]
    pub fn bullets_of(&self, seat: Seat) -> impl ExactSizeIterator<Item = Bullet> + Clone {
        self.bullets.of(seat, self.state.tick)
    }

    /// At most `count` of a seat's bullets, spread evenly over its list.
    pub(crate) fn sample_bullets(&self, seat: Seat, count: usize) -> impl Iterator<Item = Bullet> {
        let len = self.bullets.len[seat];
        (0..len)
            .rev()
            .step_by(len.div_ceil(count).max(1))
            .map(move |place| self.bullets.get(seat, place).bullet(seat, self.state.tick))
    }

    /// How many bullets are live.
    #[inline]
    pub fn live_bullets(&self) -> usize {
        self.bullets.len[0] + self.bullets.len[1]
    }

    /// A new copy to [`restore`](Self::restore) later. To save on every tick, keep the copies and
    /// overwrite them with `clone_from`, which costs no more than `restore`.
    pub fn save(&self) -> Self {
        let mut saved = Self {
            bullets: Bullets::empty(),
            rules: self.rules.clone(),
            ..*self
        };
        saved
            .bullets
            .chunks
            .grow(Chunk::needed(self.rules.max_live()));
        saved.bullets.copy_from(&self.bullets);
        saved
    }

    /// Becomes `saved`. Under the same rules this allocates nothing, and costs in proportion to
    /// the live bullets.
    #[inline]
    pub fn restore(&mut self, saved: &Self) {
        if self.rules.identity != saved.rules.identity {
            self.adopt(&saved.rules);
        }
        self.state = saved.state;
        self.cache = saved.cache;
        self.bullets.copy_from(&saved.bullets);
    }

    #[cold]
    fn adopt(&mut self, rules: &Rules) {
        self.rules = rules.clone();
        self.bullets.chunks.grow(Chunk::needed(rules.max_live()));
    }
}

impl<S: Storage> Clone for World<S> {
    fn clone(&self) -> Self {
        self.save()
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.restore(source);
    }
}

impl<S: Storage, T: Storage> PartialEq<World<T>> for World<S> {
    fn eq(&self, other: &World<T>) -> bool {
        self.state == other.state && self.bullets().eq(other.bullets()) && self.rules == other.rules
    }
}

impl<S: Storage> Eq for World<S> {}

impl<S: Storage> fmt::Debug for World<S> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("World")
            .field("state", &self.state)
            .field(
                "bullets",
                &fmt::from_fn(|f| f.debug_list().entries(self.bullets()).finish()),
            )
            .finish_non_exhaustive()
    }
}
