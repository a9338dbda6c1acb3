//! The open connections, and what each is doing.

mod acceptor;

use std::{
    collections::VecDeque,
    net::IpAddr,
    ops::{Index, IndexMut},
    sync::Arc,
    time::Duration,
};

use carom_netcode::{
    Refusal,
    internal::{Connection, Greeting, Hello, Reply, ToClient, Way, prefetch},
};
use slab::Slab;

pub(crate) use self::acceptor::Acceptor;
use crate::{
    Address,
    limits::{Bucket, TURNS},
    lobby::GroupId,
    matches::MatchId,
    receipts::Receipt,
    room::RoomId,
};

/// An index into [`Sessions`], which is also the link's id.
pub(crate) type SessionId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    /// Has sent no greeting yet.
    New,
    /// Waits to learn which server has what it asks for.
    Locating,
    /// Has come back for a match that is being taken up again.
    Returning { seed: u64, seat: u8 },
    /// Waits for the host's word on its token.
    Admitting,
    /// Waits with others for a match.
    Waiting(GroupId),
    /// Holds a seat.
    Playing { game: MatchId, seat: u8 },
    /// A spectator whose room has no match.
    AwaitingMatch,
    /// A spectator who has been sent this many ticks.
    Watching { game: MatchId, sent: u32 },
    /// Stays only to hear why. Whatever it sends is dropped.
    Refused,
    /// Stays only to be told goodbye.
    Closed,
}

pub(crate) struct Session {
    pub connection: Connection,
    pub address: Address,
    pub state: State,
    pub packets: Bucket,
    /// When it entered its state.
    pub since: Duration,
    /// Apart, so that what every packet touches stays close together.
    pub details: Box<Details>,
}

pub(crate) struct Details {
    /// Counts up with each handshake, so a client's later connection has the greater.
    pub serial: u64,
    /// Kept in case the welcome was lost, and the hello comes again.
    pub handshake: (Hello, Reply),
    /// Where it first came from, which it counts against wherever it moves.
    pub origin: IpAddr,
    /// Whether it took a spare place, and so may only rejoin a seat.
    pub spare: bool,
    /// Kept until it has a seat.
    pub greeting: Option<Arc<Greeting>>,
    pub receipt: Option<Box<Receipt>>,
    pub is_admitted: bool,
    /// When the store was last asked on its behalf, and the number of that question until it is answered.
    pub asked: (Duration, Option<u64>),
    /// None for the public queue.
    pub room: Option<RoomId>,
    /// The count of clients that it was last told, and when.
    pub told_online: (u32, Duration),
}

impl Session {
    #[inline]
    pub fn prefetch(&self, way: Way) {
        self.connection.prefetch(way);
        prefetch(&self.address);
        prefetch(&self.state);
        prefetch(&self.packets);
    }

    pub fn enter(&mut self, now: Duration, state: State) {
        (self.state, self.since) = (state, now);
    }
}

/// When a session next needs looking at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Alarm {
    /// It is in the queue of those that may have a packet to send.
    Awake,
    /// When its next packet is due.
    At(Duration),
    /// The same, and on each of its turns: it has a wait to run out, however much it talks.
    AtAndOnTurns(Duration),
}

impl Alarm {
    pub const EVERY_SWEEP: Self = Self::At(Duration::ZERO);
}

#[derive(Default)]
pub(crate) struct Sessions {
    pub all: Slab<Session>,
    awake: VecDeque<SessionId>,
    /// By id. Kept apart from the sessions, so that reading one fetches no session into the cache.
    alarms: Vec<Alarm>,
}

impl Sessions {
    pub fn insert(&mut self, session: Session) -> SessionId {
        let id = self.all.insert(session);
        self.alarms.resize(self.all.capacity(), Alarm::EVERY_SWEEP);
        self.rest(id, Alarm::EVERY_SWEEP);
        id
    }

    /// Whether one connection was opened after another.
    pub fn is_newer(&self, id: SessionId, than: SessionId) -> bool {
        self[id].details.serial > self[than].details.serial
    }

    /// Notes that a session may have a packet to send.
    #[inline]
    pub fn wake(&mut self, id: SessionId) {
        if std::mem::replace(&mut self.alarms[id], Alarm::Awake) != Alarm::Awake {
            // Each of the others is fetched while the one before it is served.
            if let Some(first) = self.all.get(id).filter(|_| self.awake.is_empty()) {
                first.prefetch(Way::Out);
            }
            self.awake.push_back(id);
        }
    }

    /// Takes the next session that may have a packet to send, and starts fetching the one after it.
    #[inline]
    pub fn next_awake(&mut self) -> Option<SessionId> {
        loop {
            let id = self.awake.pop_front()?;
            self.alarms[id] = Alarm::EVERY_SWEEP;
            if let Some(next) = self.awake.front().and_then(|&next| self.all.get(next)) {
                next.prefetch(Way::Out);
            }
            if self.all.contains(id) {
                return Some(id);
            }
        }
    }

    /// Lets the sweep pass a session by, unless something wakes it first.
    #[inline]
    pub fn rest(&mut self, id: SessionId, alarm: Alarm) {
        if !self.is_awake(id) {
            self.alarms[id] = alarm;
        }
    }

    #[inline]
    pub fn is_awake(&self, id: SessionId) -> bool {
        matches!(self.alarms[id], Alarm::Awake)
    }

    #[inline]
    pub fn is_resting(&self, now: Duration, id: SessionId, turn: usize) -> bool {
        match self.alarms[id] {
            Alarm::Awake => false,
            Alarm::At(due) => now < due,
            Alarm::AtAndOnTurns(due) => now < due && id % TURNS != turn,
        }
    }

    pub fn send(&mut self, id: SessionId, message: &ToClient) {
        self.all[id].connection.send(message);
        self.wake(id);
    }

    /// Sends what a later message will supersede, unless the client is not keeping up.
    pub fn send_if_clear(&mut self, id: SessionId, message: &ToClient) {
        const CLEAR: usize = 256;
        if self.all[id].connection.backlog() < CLEAR {
            self.send(id, message);
        }
    }

    /// Turns away a session that no group or match refers to any more.
    pub fn refuse(&mut self, now: Duration, id: SessionId, refusal: Refusal) {
        self.send(id, &ToClient::Refused(refusal));
        self.all[id].enter(now, State::Refused);
    }

    pub fn is_queue_sound(&self) -> bool {
        self.awake.len()
            == self
                .alarms
                .iter()
                .filter(|&&alarm| alarm == Alarm::Awake)
                .count()
    }
}

impl Index<SessionId> for Sessions {
    type Output = Session;
    fn index(&self, id: SessionId) -> &Session {
        &self.all[id]
    }
}

impl IndexMut<SessionId> for Sessions {
    fn index_mut(&mut self, id: SessionId) -> &mut Session {
        &mut self.all[id]
    }
}
