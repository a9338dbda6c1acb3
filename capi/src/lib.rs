//! The C interface to the Carom simulation, as a static and a shared library.
//!
//! `include/carom.h` is generated from this crate, and begins with the conventions that every
//! function follows. A pointer arrives as an `Option` of a reference wherever it can, so that only
//! strings, buffers and [`carom_world_copy`] need `unsafe`.

#![allow(unsafe_code, reason = "exporting functions to C needs it")]

mod bot;
mod boundary;
mod edit;
mod ledger;
mod rules;
mod types;
mod world;

pub use bot::*;
pub use boundary::{CaromStatus, carom_last_error};
pub use edit::*;
pub use ledger::*;
pub use rules::*;
pub use types::*;
pub use world::*;

/// One arena unit, in fixed point.
pub const CAROM_ONE: i32 = 1 << 20;

/// Steps in one second of play.
pub const CAROM_TICKS_PER_SECOND: u32 = 60;

// The header needs those as literals.
const _: () = assert!(
    CAROM_ONE == carom_sim::Fx::ONE.to_bits()
        && CAROM_TICKS_PER_SECOND == carom_sim::TICKS_PER_SECOND
);

/// Libraries with the same simulation version give the same bits for the same inputs.
#[unsafe(no_mangle)]
pub extern "C" fn carom_sim_version() -> u32 {
    carom_sim::SIM_VERSION.into()
}
