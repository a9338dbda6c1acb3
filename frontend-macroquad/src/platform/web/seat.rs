//! Keeps the ticket to a running match where any tab of the site can find it.
//!
//! A tab renews its seat while it is in sight. Another may take one that is released, or no longer
//! renewed.

use std::time::Duration;

use anyhow::Result;
use carom_net::{Room, Ticket};
use serde::{Deserialize, Serialize};

use super::Store;
use crate::model::{Goal, Visit};
use crate::platform::name_for;

const FOLDER: &str = "seats/";
/// Holds the name of this tab's own seat.
const OWN: &str = "tab/seat";
const RENEWAL: Duration = Duration::from_secs(1);
const STALE: Duration = Duration::from_secs(3);
/// Longer than a server waits for a player, and then keeps the result.
const LIFETIME: Duration = Duration::from_secs(180);

#[derive(Serialize, Deserialize)]
struct Contents {
    room: Option<Room>,
    ticket: String,
    released: bool,
}

pub struct KeptSeat {
    file: String,
    contents: Contents,
    renewed: Option<Duration>,
}

impl KeptSeat {
    pub fn new(store: &Store, ticket: Ticket, _name: &str, visit: &Visit) -> Result<Self> {
        let (file, room) = (
            format!("{FOLDER}{}", name_for(ticket)),
            visit.goal.room().cloned(),
        );
        // With no storage the match goes on, and only a reload loses it.
        store.write(OWN, file.as_bytes()).ok();
        let contents = Contents {
            room,
            ticket: ticket.to_string(),
            released: false,
        };
        Ok(Self {
            file,
            contents,
            renewed: None,
        })
    }

    pub fn renew(&mut self, now: Duration) {
        if self.renewed.is_none_or(|renewed| now >= renewed + RENEWAL) {
            self.renewed = Some(now);
            self.write();
        }
    }

    /// Lets the next tab have the seat at once.
    pub fn release(mut self) {
        self.contents.released = true;
        self.write();
    }

    pub fn forget(self) {
        Store.remove(&self.file);
    }

    fn write(&self) {
        let json = serde_json::to_vec(&self.contents).expect("a seat is plain data");
        Store.write(&self.file, &json).ok();
    }
}

/// The newest free seat in the room that a link leads to, or with no link in any.
pub fn claim(store: &Store, linked: Option<&Goal>) -> Option<(Ticket, Goal)> {
    let seat = wanted(store, linked).find(|seat| seat.is_free)?;
    Some((seat.ticket, seat.goal))
}

/// Whether to wait before [`claim`]. A tab that closes cannot always release its seat, so one that
/// was last renewed before this page opened will soon be either renewed or stale.
pub fn is_in_doubt(store: &Store, linked: Option<&Goal>) -> bool {
    claim(store, linked).is_none() && wanted(store, linked).any(|seat| seat.age > super::now())
}

struct Found {
    ticket: Ticket,
    goal: Goal,
    age: Duration,
    is_free: bool,
}

/// This tab's own seat, and then the others from the newest. It clears away those that are too old.
fn wanted(store: &Store, linked: Option<&Goal>) -> impl Iterator<Item = Found> {
    let read = |name: &str| store.read(name, usize::MAX).ok().flatten();
    let (own, mut files) = (read(OWN).unwrap_or_default(), store.list(FOLDER, ""));
    files
        .extract_if(.., |(age, _)| *age > LIFETIME)
        .for_each(|(_, file)| store.remove(&file));
    files.sort_by_key(|(_, file)| file.as_bytes() != own);
    files.into_iter().filter_map(move |(age, file)| {
        let kept: Contents = serde_json::from_slice(&read(&file)?).ok()?;
        let goal = linked.cloned().unwrap_or(Goal::play(kept.room.clone()));
        let is_wanted = goal.room() == kept.room.as_ref() && !matches!(goal, Goal::Watch(_));
        is_wanted.then_some(Found {
            ticket: kept.ticket.parse().ok()?,
            goal,
            age,
            is_free: kept.released || age > STALE || file.as_bytes() == own,
        })
    })
}
