//! Keeps the ticket to a running match in a file, so that the game can rejoin it after a crash.
//!
//! Each window has a file of its own, and holds a lock on it. One that is not locked was left behind.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use carom_net::{Room, Ticket, file};
use serde::{Deserialize, Serialize};

use super::{data_folder, files_in};
use crate::game::Goal;

const EXTENSION: &str = "seat";
const MAX_BYTES: u64 = 1 << 16;
/// How often a file's time is moved up while its match runs.
const RENEWAL: Duration = Duration::from_secs(10);
/// Longer than a server waits for a player, and then keeps the result.
const LIFETIME: Duration = Duration::from_secs(180);

#[derive(Serialize, Deserialize)]
struct Contents {
    server: String,
    room: Option<String>,
    ticket: String,
}

/// A ticket that stays on disk until it is [forgotten](Self::forget).
pub struct KeptSeat {
    file: File,
    path: PathBuf,
    renewed: Duration,
}

impl KeptSeat {
    pub fn new(ticket: Ticket, server: &str, room: Option<&Room>) -> Result<Self> {
        Self::in_folder(&data_folder()?, ticket, server, room)
    }

    fn in_folder(folder: &Path, ticket: Ticket, server: &str, room: Option<&Room>) -> Result<Self> {
        let contents = Contents {
            server: server.into(),
            room: room.map(Room::to_string),
            ticket: ticket.to_string(),
        };
        // Named for the ticket, so that a rejoin replaces the file that it came from.
        let mut hasher = DefaultHasher::new();
        contents.ticket.hash(&mut hasher);
        let path = folder.join(format!("{:08x}.{EXTENSION}", hasher.finish() as u32));
        let write = || {
            fs::create_dir_all(folder)?;
            let mut file = file::create_private(&path)?;
            file.try_lock()?;
            file.write_all(&serde_json::to_vec(&contents)?)?;
            anyhow::Ok(file)
        };
        let file =
            write().with_context(|| format!("cannot keep a ticket in {}", path.display()))?;
        Ok(Self {
            file,
            path,
            renewed: Duration::ZERO,
        })
    }

    pub fn renew(&mut self, now: Duration) {
        if now >= self.renewed + RENEWAL {
            self.renewed = now;
            self.file.set_modified(SystemTime::now()).ok();
        }
    }

    pub fn forget(self) {
        fs::remove_file(self.path).ok();
    }
}

/// The servers and matches that windows left without closing, newest first. Clears away old ones.
pub fn left_behind(folder: &Path) -> Vec<(String, Goal)> {
    let open = |(age, path): (Duration, PathBuf)| {
        let file = File::open(&path).ok()?;
        file.try_lock().ok()?;
        if age > LIFETIME {
            fs::remove_file(path).ok();
            return None;
        }
        let Contents {
            server,
            room,
            ticket,
        } = serde_json::from_reader(file.take(MAX_BYTES)).ok()?;
        let room = room.map(|room| room.parse()).transpose().ok()?;
        Some((server, Goal::Rejoin(ticket.parse().ok()?, room)))
    };
    files_in(folder, EXTENSION)
        .into_iter()
        .filter_map(open)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keep(folder: &Path) -> KeptSeat {
        let ticket = "ab".repeat(48).parse().unwrap();
        KeptSeat::in_folder(folder, ticket, "host:7", "friday".parse().ok().as_ref()).unwrap()
    }

    #[test]
    fn a_seat_is_found_only_once_its_window_has_gone_without_closing() {
        let folder = tempfile::tempdir().unwrap();
        let seat = keep(folder.path());
        assert_eq!(left_behind(folder.path()).len(), 0);
        drop(seat);
        let (server, goal) = left_behind(folder.path()).remove(0);
        assert_eq!(
            (&*server, goal.room().unwrap().as_str()),
            ("host:7", "friday")
        );
        keep(folder.path()).forget();
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }

    #[test]
    fn a_seat_lasts_from_its_renewal_and_is_then_cleared_away() {
        let folder = tempfile::tempdir().unwrap();
        for (renewed_at, files) in [(RENEWAL, 1), (Duration::ZERO, 0)] {
            let mut seat = keep(folder.path());
            seat.file
                .set_modified(SystemTime::now() - 2 * LIFETIME)
                .unwrap();
            seat.renew(renewed_at);
            drop(seat);
            assert_eq!(left_behind(folder.path()).len(), files);
            assert_eq!(folder.path().read_dir().unwrap().count(), files);
        }
    }
}
