//! The pieces of the native protocol, for writing a server, a load generator or a test.
//! `docs/protocol.md` gives their bytes.

use std::time::Duration;

pub use crate::{
    channel::{Malformed, decode_message},
    checksum::Checkpoint,
    connection::{Connection, Packet, Scratch, Urgency},
    line::{Heard, Line},
    link::{Dialer, Hello, Link, LinkId, Listener, Reply, secret},
    message::{LogPart, Seating, ToClient, ToServer},
    peer::{MAX_LEAD, Pace},
    prefetch::{Way, prefetch},
    stream::Stream,
    witness::{Report, Witness},
};

/// Moves a clock to the caller's time, but never backwards or past where sums could overflow.
/// The other pieces here expect times that have been through it.
#[inline]
pub fn steady(clock: &mut Duration, now: Duration) -> Duration {
    const CENTURY: Duration = Duration::from_secs(100 * 365 * 86_400);
    *clock = now.clamp(*clock, CENTURY.max(*clock));
    *clock
}
