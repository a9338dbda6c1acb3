//! Fetches what a batch of packets will need, before they need it. It changes no result.
//!
//! With many matches, a packet finds its sender, its match and its rival all out of the cache, on
//! pages that the processor must look up again. Waiting for each in turn costs more than the work.

use std::hint::black_box;

use carom_net::wire::{LinkId, Way};
use carom_sim::Seat;

use crate::{
    guests::{GuestId, Role},
    lobby::Lobby,
    matches::MatchId,
};

/// Working space, kept so that a batch allocates nothing.
#[derive(Default)]
pub(crate) struct Lookahead {
    /// Whom each datagram claims to come from.
    senders: Vec<Option<GuestId>>,
    seats: Vec<(MatchId, Seat)>,
}

impl Lookahead {
    /// Reads a little from each page that these datagrams lead to.
    ///
    /// Each loop is short and its reads independent, so that many are waited for at once. They are
    /// real reads because a processor may drop a prefetch from a page that it has not looked up.
    pub fn scan<'a>(&mut self, lobby: &Lobby, datagrams: impl Iterator<Item = &'a [u8]>) {
        let (guests, Self { senders, seats }) = (&lobby.guests, self);
        senders.clear();
        senders.extend(datagrams.map(|datagram| LinkId::of(datagram).map(LinkId::index)));
        seats.clear();
        for sender in senders.iter().filter_map(|&id| guests.all.get(id?)) {
            if let Role::Playing(game, seat) = sender.role {
                seats.push((game, seat));
            }
        }

        let seats = seats.iter().map(|&(id, seat)| (&lobby.matches[id], seat));
        for (game, seat) in seats.clone() {
            black_box((game.chairs[seat.other()].guest, game.log(seat).len()));
        }
        for (game, seat) in seats.clone() {
            black_box(game.log(seat).last().map(|input| input.fire));
        }
        for rival in seats.filter_map(|(game, seat)| game.chairs[seat.other()].guest) {
            black_box((guests[rival].packets, guests.is_awake(rival)));
        }
    }

    /// Starts fetching the rest of one datagram's sender. Call it one datagram ahead, and no
    /// further: a processor drops what it is asked for beyond a few dozen lines.
    #[inline]
    pub fn prefetch(&self, lobby: &Lobby, index: usize) {
        let sender = self.senders.get(index).copied().flatten();
        if let Some(guest) = sender.and_then(|id| lobby.guests.all.get(id)) {
            guest.prefetch(Way::In);
        }
    }
}
