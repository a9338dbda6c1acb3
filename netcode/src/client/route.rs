//! Which server of a cluster to call. `None` stands for the address that the program gave.

use std::time::Duration;

use crate::transport::Destination;

/// How long each server is dialed before the next. It grows, in case the link is only slow.
const TURN: Duration = Duration::from_secs(1);
const TURNS_TO_GROW: u32 = 4;
/// The most other servers that are remembered.
const MAX_PEERS: usize = 8;
/// After this many moves with no place found, each waits, so that servers which disagree are not flooded.
const QUICK_MOVES: u8 = 3;
const MOVE_WAIT: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Route {
    /// Where the client last had a place, or was last sent. Every second turn goes to it.
    expected: Option<Destination>,
    pub connected: Option<Destination>,
    pub dialed: Option<Destination>,
    peers: Vec<Destination>,
    /// How many turns have gone to the others, in all and since the client last had a place.
    tried: usize,
    failures: u32,
    turn_ends: Option<Duration>,
    pub moves: u8,
}

impl Route {
    /// Takes a server's list of others.
    pub fn learn(&mut self, mut peers: Vec<Destination>) {
        peers.truncate(MAX_PEERS);
        self.peers = peers;
    }

    /// The server that answered has given the client a place.
    pub fn settle(&mut self) {
        (self.expected, self.moves, self.failures) = (self.connected.clone(), 0, 0);
    }

    /// Starts dialing where the client belongs.
    pub fn start(&mut self) {
        (self.dialed, self.turn_ends) = (self.expected.clone(), None);
    }

    /// Turns to the server that was named, or else to the next. It gives how long to wait first.
    pub fn follow(&mut self, to: Option<Destination>) -> Duration {
        match to {
            Some(to) => {
                self.expected = Some(to);
                self.start();
            }
            None => self.alternate(),
        }
        self.moves = self.moves.saturating_add(1);
        MOVE_WAIT * u32::from(self.moves > QUICK_MOVES)
    }

    /// Turns to another server if this one has had its time, and says whether it did.
    pub fn turn(&mut self, now: Duration) -> bool {
        let length = TURN * (1 + self.failures / TURNS_TO_GROW);
        let is_alone = self.peers.is_empty() && self.expected.is_none();
        if is_alone || now < *self.turn_ends.get_or_insert(now + length) {
            return false;
        }
        self.failures += 1;
        self.alternate();
        true
    }

    fn alternate(&mut self) {
        if self.dialed != self.expected {
            return self.start();
        }
        let all = self.peers.iter().map(Some).chain([None]);
        let others = all.filter(|&other| other != self.expected.as_ref());
        let place = self.tried % others.clone().count().max(1);
        self.dialed = others.clone().nth(place).flatten().cloned();
        (self.tried, self.turn_ends) = (self.tried + 1, None);
    }
}
