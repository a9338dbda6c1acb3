//! What a server asks of the store that a cluster shares. No answer is promised.
//!
//! The store has a list of members and a directory. An entry of the directory names the run of the
//! server that has a room, a queue's next match, a match or a seat.

use std::time::Duration;

use crate::sessions::SessionId;

/// How long a member stays listed after its last heartbeat.
pub(crate) const LEASE: Duration = Duration::from_millis(1500);
/// How long an entry stays. Nothing deletes one, so its server writes it again in time.
pub(crate) const ENTRY_LIFE: Duration = Duration::from_secs(120);
/// In place of a run: the match has ended, and its server has gone.
pub(crate) const ENDED: u64 = 0;

#[derive(Clone, Debug)]
pub(crate) enum Request {
    /// Lists a run, in place of any other at its address. The reply is [`Reply::Members`].
    Heartbeat {
        place: u64,
        run: u64,
        /// A sealed [`Member`](super::Member).
        member: Vec<u8>,
        sent_at: Duration,
    },
    /// Reads an entry. The reply is [`Reply::Owner`].
    Find { name: u128, asker: Asker },
    /// Makes an entry if there is none, and takes places from it. The reply is [`Reply::Owner`].
    Claim {
        name: u128,
        claim: Claim,
        asker: Option<Asker>,
    },
    /// Writes an entry, whatever was there.
    Set { name: u128, owner: u64 },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    /// The owner of a new entry, and its places. It is deleted when the last is taken.
    pub owner: u64,
    pub places: u8,
    pub takes: u8,
    /// An entry with this owner counts as none.
    pub replaces: Option<u64>,
}

impl Claim {
    /// Makes or renews an owner's own entry, and leaves another's alone.
    pub fn keep(owner: u64, places: u8) -> Self {
        Self {
            owner,
            places,
            takes: 0,
            replaces: Some(owner),
        }
    }
}

/// Who waits for a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Asker {
    /// With the number of its question.
    Session(SessionId, u64),
    /// With its seed.
    Match(u64),
}

#[derive(Debug)]
pub(crate) enum Reply {
    Members {
        sent_at: Duration,
        /// Whether this run was still listed.
        was_listed: bool,
        members: Vec<Vec<u8>>,
    },
    Owner(Asker, Option<u64>),
    /// The store is in reach again, and requests may have been lost meanwhile.
    Reconnected,
}
