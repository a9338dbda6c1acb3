//! What a step reports.

use crate::{Claim, Seat, Vec2};

/// Names a bullet, the same on every machine and after any rollback.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BulletId {
    /// Whose it is.
    pub seat: Seat,
    /// How many ticks had run when it was fired.
    pub fired: u32,
    /// How many bullets that seat had already launched in that tick.
    pub index: u16,
}

/// Something that happened to a bullet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Event {
    /// The world's tick after the step in which it happened.
    pub tick: u32,
    /// The bullet.
    pub bullet: BulletId,
    /// Where the bullet's centre was.
    pub at: Vec2,
    /// What happened.
    pub kind: EventKind,
}

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum EventKind {
    /// It began its flight, from the trigger or from [`launch`](crate::World::launch).
    Fire,
    /// It rebounded from a wall.
    Bounce {
        /// Which bounce of this bullet it was, from 1.
        count: u8,
        /// Its new velocity, in units a tick.
        velocity: Vec2,
    },
    /// It met a wall with no bounce left, and ended.
    Expire,
    /// It struck its owner's rival, and ended.
    Hit {
        /// The bullet's damage, which may be more than the health that was left.
        damage: u16,
    },
}

impl Event {
    /// The claim to make in a [`Ledger`](crate::Ledger), if this is a hit.
    #[inline]
    pub fn claim(&self) -> Option<Claim> {
        match self.kind {
            EventKind::Hit { damage } => Some(Claim {
                bullet: self.bullet,
                tick: self.tick,
                damage,
            }),
            _ => None,
        }
    }
}
