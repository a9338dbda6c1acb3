//! The ricochet shooter for two: its world, its ledger of hits and its bot.

mod bot;
mod event;
mod input;
mod ledger;
mod score;
mod seat;
mod world;

pub use bot::{Bot, Level};
pub use event::{BulletId, Event, EventKind};
pub use input::Input;
#[cfg(feature = "alloc")]
pub use ledger::HeapLedger;
pub use ledger::{Claim, Entry, Ledger, LedgerFull};
pub use score::{Decision, Outcome};
pub use seat::Seat;
#[cfg(feature = "alloc")]
pub use world::HeapWorld;
pub use world::{Bullet, Chunk, EditError, Ship, Shot, World};
