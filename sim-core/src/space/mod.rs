//! Walls, round bodies and bouncing bullets, with no rules: the ground for a game of your own.
//!
//! A game sets each body's motion and launches bullets. A [`step`](Space::step) slides the bodies,
//! flies the bullets, and reports what met what. What that means is up to the game.
//!
//! ```
//! use carom_sim::space::{Body, Bullet, Capacity, Event, Space};
//! use carom_sim::{Arena, Fx, Vec2};
//!
//! let arena = Arena::new(Vec2::whole(5, 5), &[])?;
//! let mut space = Space::new(arena, Capacity { bodies: 8, bullets: 256 });
//! let tank = space.add_body(Body::new(Vec2::ZERO, Fx::lit("0.4")))?;
//!
//! // A shot straight at the edge, which comes back.
//! let shot = Bullet::new(Vec2::ZERO, Vec2::UP * Fx::lit("0.2"), Fx::lit("0.05"));
//! space.launch(Bullet { bounces_left: 1, owner: Some(tank), hits_owner: true, ..shot })?;
//!
//! let mut struck = None;
//! for _ in 0..60 {
//!     space.step(|event| {
//!         if let Event::Hit { body, .. } = event {
//!             struck = Some(body);
//!         }
//!     });
//! }
//! assert_eq!(struck, Some(tank));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bodies;
mod body;
mod bullet;
mod bullets;
mod checksum;
mod error;
mod event;
mod grid;
mod query;
mod slots;
mod step;
#[cfg(feature = "serde")]
mod stored;
mod switch;
mod targets;
mod trajectory;
mod windows;

use alloc::vec::Vec;
use core::fmt;

use bodies::Bodies;
pub use body::{Body, BodyId};
pub use bullet::{Bullet, BulletId};
use bullets::Bullets;
pub use error::EditError;
pub use event::{Event, Thing};
use grid::Grid;
pub use query::{Filter, Hit};
use slots::BitSet;
pub use trajectory::Waypoint;

use crate::collision::{Probe, WallFilter};
use crate::engine::Grain;
use crate::{Arena, Circle, Fx, Layers, Random};

/// The most bodies and bullets that a [`Space`] holds at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Capacity {
    /// Bodies.
    pub bodies: u16,
    /// Bullets.
    pub bullets: u16,
}

/// An [`Arena`], and the bodies and bullets in it.
///
/// It allocates when it is made or cloned, and never in a step or an edit. `clone_from` is its save
/// and its restore: between spaces of one capacity it allocates nothing, and costs only what is
/// alive or switched.
pub struct Space {
    arena: Arena,
    capacity: Capacity,
    tick: u32,
    /// How many bodies and bullets have been added, which makes each id new.
    serial: u32,
    random: Random,
    /// The walls that are switched off.
    off: BitSet,
    bodies: Bodies,
    bullets: Bullets,
    /// These two are used only within a step.
    grid: Grid,
    blockers: Vec<Circle>,
}

impl Space {
    /// The least radius of a body or a bullet: 0.01.
    pub const MIN_RADIUS: Fx = Fx::lit("0.01");

    /// The greatest radius of a body or a bullet.
    pub const MAX_RADIUS: Fx = Fx::lit("100");

    /// The greatest speed of a body or a bullet, in units a tick.
    pub const MAX_SPEED: Fx = Fx::lit("2");

    /// An empty space, with every wall on and its [`random`](Self::random) seeded with 0.
    pub fn new(arena: Arena, capacity: Capacity) -> Self {
        let walls = arena.walls().len();
        Self {
            capacity,
            tick: 0,
            serial: 0,
            random: Random::new(0),
            off: BitSet::with_capacity(walls),
            bodies: Bodies::with_capacity(capacity.bodies.into()),
            bullets: Bullets::with_capacity(capacity.bullets.into(), Grain::of(&arena)),
            grid: Grid::with_capacity(capacity.bodies.into()),
            blockers: Vec::with_capacity(capacity.bodies.into()),
            arena,
        }
    }

    /// The field and its walls, whether they are on or off.
    #[inline]
    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    /// The capacity that it was made with.
    pub fn capacity(&self) -> Capacity {
        self.capacity
    }

    /// How many steps have run. It wraps to 0.
    #[inline]
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// A generator for the game's use, which is saved, restored and checksummed with the space.
    /// Seed it with `*space.random() = Random::new(seed)`.
    #[inline]
    pub fn random(&mut self) -> &mut Random {
        &mut self.random
    }

    #[inline]
    fn walls(&self) -> Walls<'_> {
        Walls::new(&self.arena, &self.off)
    }

    /// The serial number for a new id.
    #[inline]
    fn next_serial(&mut self) -> u32 {
        self.serial = self.serial.wrapping_add(1);
        self.serial
    }
}

/// The walls that are on.
#[derive(Clone, Copy)]
struct Walls<'a> {
    arena: &'a Arena,
    off: &'a [u64],
}

impl<'a> Walls<'a> {
    #[inline]
    fn new(arena: &'a Arena, off: &'a BitSet) -> Self {
        let off = off.words();
        Self { arena, off }
    }

    /// As a circle of `radius` sees them, if it meets those on `layers`.
    #[inline]
    fn probe(self, radius: Fx, layers: Layers) -> Probe<'a> {
        Probe {
            filter: WallFilter {
                layers,
                off: self.off,
            },
            ..self.arena.probe(radius)
        }
    }
}

impl Clone for Space {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.arena.clone(), self.capacity);
        copy.clone_from(self);
        copy
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        if self.capacity != source.capacity || !self.arena.is_same(&source.arena) {
            self.adopt(source);
        }
        (self.tick, self.serial) = (source.tick, source.serial);
        self.random = source.random.clone();
        self.off.copy_from(&source.off);
        self.bodies.copy_from(&source.bodies);
        self.bullets.copy_from(&source.bullets);
    }
}

impl Space {
    /// Makes room for a space of another arena or capacity.
    #[cold]
    fn adopt(&mut self, source: &Self) {
        if self.capacity == source.capacity {
            self.arena = source.arena.clone();
            self.off.reserve(self.arena.walls().len());
        } else {
            *self = Self::new(source.arena.clone(), source.capacity);
        }
    }
}

impl PartialEq for Space {
    fn eq(&self, other: &Self) -> bool {
        let counters = |space: &Self| (space.capacity, space.tick, space.serial);
        counters(self) == counters(other)
            && (&self.random, self.off.words()) == (&other.random, other.off.words())
            && self.bodies().eq(other.bodies())
            && self.bullets().eq(other.bullets())
            && self.bullets.speeds().eq(other.bullets.speeds())
            && self.arena == other.arena
    }
}

impl Eq for Space {}

impl fmt::Debug for Space {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Space")
            .field("tick", &self.tick)
            .field(
                "off",
                &fmt::from_fn(|f| f.debug_list().entries(self.off.iter()).finish()),
            )
            .field(
                "bodies",
                &fmt::from_fn(|f| f.debug_map().entries(self.bodies()).finish()),
            )
            .field(
                "bullets",
                &fmt::from_fn(|f| f.debug_map().entries(self.bullets()).finish()),
            )
            .finish_non_exhaustive()
    }
}
