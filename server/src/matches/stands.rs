//! Feeds spectators from the log, at whatever rate each can take.

use std::time::Duration;

use carom_net::wire::{LogPart, ToClient};

use super::{Desk, Match, MatchId};
use crate::guests::{GuestId, Guests, Role};

/// Ticks of catching up that all spectators together may be sent in one sweep, so that a crowd
/// arriving at once does not hold up the players.
pub(crate) const FEED_BUDGET: u32 = 20_000;
/// Ticks gathered into one message for a spectator that is up to date.
const BATCH: u32 = 6;
/// A spectator with this much unacknowledged is sent no more, which bounds what a silent one costs.
const MAX_BACKLOG: usize = 80 << 10;

impl Match {
    pub fn admit(&mut self, now: Duration, id: MatchId, guest: GuestId, guests: &mut Guests) {
        guests.send(guest, &ToClient::Ticket(self.secrets[2]));
        self.announce(guest, guests);
        guests[guest].assume(now, Role::Watching { of: id, sent: 0 });
        self.watched = Some(now);
    }

    /// Sends a spectator more of the log, and the result after the last of it. Then it waits for
    /// the room's next match.
    pub fn feed(
        &mut self,
        now: Duration,
        guest: GuestId,
        budget: &mut u32,
        guests: &mut Guests,
        desk: &mut Desk,
    ) {
        let Role::Watching { of, mut sent } = guests[guest].role else {
            return;
        };
        self.watched = Some(now);
        self.catch_up(now, desk);
        let ticks = self.referee.world.tick();
        let least = if self.ending.is_some() { 1 } else { BATCH };
        while ticks - sent >= least && guests[guest].connection.backlog() < MAX_BACKLOG {
            let count = (ticks - sent).min(LogPart::MAX_TICKS as u32);
            let Some(left) = budget.checked_sub(count.saturating_sub(2 * BATCH)) else {
                break;
            };
            guests.send(
                guest,
                &ToClient::Log(LogPart::new(
                    &self.log,
                    sent as usize..(sent + count) as usize,
                )),
            );
            (sent, *budget) = (sent + count, left);
        }
        guests[guest].role = Role::Watching { of, sent };
        if let Some(ending) = self.ending.as_ref().filter(|_| sent == ticks) {
            guests.send(guest, &ToClient::End(ending.verdict));
            guests[guest].assume(now, Role::Looking);
        }
    }
}
