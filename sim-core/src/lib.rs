//! Bodies and bouncing bullets among walls, and a ricochet shooter for two that is made of them.
//! The same inputs give the same bits on every machine.
//!
//! ```
//! use carom_sim::{EventKind, Input, Rules, World};
//!
//! let mut world = World::new(&Rules::classic())?;
//! let shoot = Input { fire: true, ..Input::default() };
//! let mut bounces = 0;
//! for _ in 0..60 {
//!     world.step([shoot, Input::default()], |event| {
//!         bounces += u32::from(matches!(event.kind, EventKind::Bounce { .. }));
//!     });
//! }
//! assert!(bounces > 0 && world.bullets().count() > 0);
//! # Ok::<(), carom_sim::TooSmall>(())
//! ```
//!
//! The crate needs no `std`, allocator, clock or floating point.
//!
//! - [`Rules`] describe a match, and a [`World`] plays it one [`step`](World::step) at a time.
//! - A [`Ledger`] counts a hit only when both sides report it.
//! - A [`Bot`] plays a seat.
//! - [`check_determinism`] tests a game of your own that wraps the step.
//!
//! `World` and `Ledger` have exactly two [`Seat`]s. Any other top-down game builds on the layers
//! beneath them, which know no seats:
//!
//! - `space::Space` moves any number of bodies and bullets, and answers queries.
//! - An [`Arena`] holds walls of any [`Shape`], and a `Map` reads one from a file.
//! - [`Fx`], [`Vec2`], [`Angle`] and [`Random`] are numbers that every machine agrees on.
//!
//! # Features
//!
//! | feature | adds |
//! |---|---|
//! | `alloc` | `Space` and `Map`; large arenas; `HeapWorld` and `HeapLedger`, which hold any legal rules |
//! | `f32` | conversions to and from floating point, for renderers and controls |
//! | `serde` | `Serialize` and `Deserialize`, with validation on load |
//! | `toml` | `Rules::from_toml` and `Map::from_toml`; implies `alloc` and `serde` |

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod collision;
mod duel;
mod engine;
mod math;
mod rewind;
mod rules;
#[cfg(feature = "alloc")]
pub mod space;
mod storage;
#[cfg(feature = "serde")]
mod stored;

pub use collision::{
    Arena, ArenaBuilder, ArenaError, Circle, Contact, Flight, Layers, Rect, Shape, Wall, WallId,
    WallProblem,
};
pub use duel::*;
pub use math::{Angle, Fraction, Fx, Random, Vec2};
pub use rewind::{Divergence, check_determinism};
#[cfg(feature = "toml")]
pub use rules::RulesFileError;
pub use rules::{
    ArenaSpec, BulletSpec, MatchSpec, Micro, Rules, RulesError, RulesSpec, ShipSpec, WallSpec,
};
#[cfg(feature = "alloc")]
pub use rules::{Map, MapSpec};
pub use storage::{Storage, TooSmall};

/// Steps in one second of play.
pub const TICKS_PER_SECOND: u32 = 60;

/// Names the step's results: builds with the same version give the same bits for the same inputs.
pub const SIM_VERSION: u8 = 1;
