//! What lies between a lab's servers: their addresses, what waits for each, and their store.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, VecDeque},
    net::Ipv4Addr,
    ops::Range,
    time::Duration,
};

use carom_netcode::Destination;

use crate::{
    Address, Server,
    cluster::store::{ENTRY_LIFE, LEASE, Reply, Request},
};

const FIRST_PORT: u16 = 30_000;

pub(super) fn destination(index: usize) -> Destination {
    Destination {
        udp: (Ipv4Addr::LOCALHOST, FIRST_PORT + index as u16).into(),
        websocket: None,
    }
}

pub(super) fn server_at(destination: &Destination) -> u8 {
    destination.udp.port().wrapping_sub(FIRST_PORT) as u8
}

/// What has reached a server since it last ran.
#[derive(Default)]
pub(super) struct Inbox {
    /// The datagrams' bytes, and each one's sender and place.
    bytes: Vec<u8>,
    datagrams: Vec<(Address, Range<usize>)>,
    pub replies: Vec<Reply>,
}

impl Inbox {
    pub fn push(&mut self, from: Address, datagram: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(datagram);
        self.datagrams.push((from, start..self.bytes.len()));
    }

    pub fn is_empty(&self) -> bool {
        self.datagrams.is_empty() && self.replies.is_empty()
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.datagrams.clear();
        self.replies.clear();
    }

    pub fn deliver(&mut self, now: Duration, server: &mut Server) {
        let bytes = |(from, place): &(Address, Range<usize>)| (*from, &self.bytes[place.clone()]);
        match &self.datagrams[..] {
            [(from, _)] => server.handle_datagram(now, *from, &self.bytes),
            datagrams => server.handle_datagrams(now, datagrams.iter().map(bytes)),
        }
        for reply in self.replies.drain(..) {
            server.handle_store(now, reply);
        }
        self.clear();
    }
}

/// Stands in for a cluster's Valkey or Redis, and the scripts that run there.
pub struct Store {
    /// How long it takes to answer.
    pub delay: Duration,
    /// The servers that cannot reach it. With all of them, it is down.
    pub unreachable: Vec<usize>,
    requests: VecDeque<(Duration, usize, Request)>,
    /// The servers whose last request was lost.
    disconnected: BTreeSet<usize>,
    /// By place: the run, the end of its lease, and what it tells the others.
    members: BTreeMap<u64, (u64, Duration, Vec<u8>)>,
    /// By name: the owner, the places that are left, and when it goes.
    entries: HashMap<u128, (u64, u8, Duration)>,
}

impl Default for Store {
    fn default() -> Self {
        Self {
            delay: Duration::from_millis(2),
            unreachable: Vec::new(),
            requests: VecDeque::new(),
            disconnected: BTreeSet::new(),
            members: BTreeMap::new(),
            entries: HashMap::new(),
        }
    }
}

impl Store {
    /// Forgets everything.
    pub fn wipe(&mut self) {
        self.members.clear();
        self.entries.clear();
    }

    pub(super) fn send(&mut self, now: Duration, server: usize, request: Request) {
        if self.unreachable.contains(&server) {
            self.disconnected.insert(server);
        } else {
            self.requests.push_back((now + self.delay, server, request));
        }
    }

    pub(super) fn disconnect(&mut self, server: usize) {
        self.requests.retain(|request| request.1 != server);
    }

    pub(super) fn next_arrival(&self) -> Duration {
        self.requests.front().map_or(Duration::MAX, |first| first.0)
    }

    /// Runs the requests that have arrived, up to the next that has a reply.
    pub(super) fn serve(&mut self, now: Duration) -> Option<(usize, Reply)> {
        loop {
            if let Some(&(_, server, _)) = self.requests.front()
                && !self.unreachable.contains(&server)
                && self.disconnected.remove(&server)
            {
                return Some((server, Reply::Reconnected));
            }
            let (_, server, request) = self.requests.pop_front_if(|first| first.0 <= now)?;
            if let Some(reply) = self.run(now, request) {
                return Some((server, reply));
            }
        }
    }

    fn run(&mut self, now: Duration, request: Request) -> Option<Reply> {
        let entry = |name| {
            self.entries
                .get(&name)
                .copied()
                .filter(|entry| now < entry.2)
        };
        match request {
            Request::Heartbeat {
                place,
                run,
                member,
                sent_at,
            } => {
                self.members.retain(|_, listed| now < listed.1);
                let was_listed = self.members.remove(&place).is_some_and(|old| old.0 == run);
                let members = self.members.values().map(|other| other.2.clone()).collect();
                self.members.insert(place, (run, now + LEASE, member));
                Some(Reply::Members {
                    sent_at,
                    was_listed,
                    members,
                })
            }
            Request::Find { name, asker } => Some(Reply::Owner(asker, entry(name).map(|e| e.0))),
            Request::Claim { name, claim, asker } => {
                let standing = entry(name).filter(|entry| Some(entry.0) != claim.replaces);
                let (owner, places, _) = standing.unwrap_or((claim.owner, claim.places, now));
                if standing.is_none() || claim.takes > 0 {
                    match places.saturating_sub(claim.takes) {
                        0 => self.entries.remove(&name),
                        left => self.entries.insert(name, (owner, left, now + ENTRY_LIFE)),
                    };
                }
                Some(Reply::Owner(asker?, Some(owner)))
            }
            Request::Set { name, owner } => {
                self.entries.insert(name, (owner, 1, now + ENTRY_LIFE));
                None
            }
        }
    }
}
