//! A server's view of its cluster: who else is there, and whether they can see this one.

pub(crate) mod store;

use std::{collections::VecDeque, time::Duration};

use carom_netcode::Destination;
use rand_chacha::ChaCha20Rng;
use rand_core::RngCore;
use serde::{Deserialize, Serialize};

use self::store::{LEASE, Request};
use crate::{
    limits::STORE_REQUESTS,
    matches::Lease,
    receipts::{Keys, Purpose, Run},
};

pub(crate) const HEARTBEAT: Duration = Duration::from_millis(250);
/// How many other servers a client is told of.
const PEERS: usize = 3;
/// A server is handed no more while this many seats are on their way to it. A match stands still from
/// its handover on, so it should do its waiting before.
const MAX_ARRIVING: u32 = 48;

/// What a server tells the others.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Member {
    pub run: Run,
    pub at: Destination,
    /// The [ids](crate::config::MatchSpec::id) of what it can host.
    pub specs: Vec<u64>,
    /// Whether it takes new matches, how many it has, and how many clients.
    pub is_open: bool,
    pub load: u32,
    pub online: u32,
    /// The seats of the matches that it has just begun to take up.
    pub arriving: u32,
}

pub(crate) struct Cluster {
    pub own: Member,
    /// As of the last reply to a heartbeat.
    others: Vec<Member>,
    /// Since when the store has listed this server with no gap, and the last heartbeat that shows it.
    listed: Option<(Duration, Duration)>,
    next_heartbeat: Duration,
    /// What was written before this may not have arrived.
    pub reconnected_at: Duration,
    /// The others' addresses, as of a time when the list was complete, and how often they have changed.
    peers: Vec<Destination>,
    pub peers_version: u32,
    pub requests: VecDeque<Request>,
}

impl Cluster {
    pub fn new(run: Run, at: Destination, specs: Vec<u64>) -> Self {
        Self {
            own: Member {
                run,
                at,
                specs,
                is_open: true,
                load: 0,
                online: 0,
                arriving: 0,
            },
            others: Vec::new(),
            listed: None,
            next_heartbeat: Duration::ZERO,
            reconnected_at: Duration::ZERO,
            peers: Vec::new(),
            peers_version: 0,
            requests: VecDeque::new(),
        }
    }

    pub fn ask(&mut self, request: Request) {
        if self.requests.len() < STORE_REQUESTS {
            self.requests.push_back(request);
        }
    }

    pub fn is_heartbeat_due(&self, now: Duration) -> bool {
        now >= self.next_heartbeat
    }

    /// Sends [`own`](Self::own), if that is due.
    pub fn heartbeat(&mut self, now: Duration, keys: &Keys) {
        if self.is_heartbeat_due(now) {
            self.next_heartbeat = now + HEARTBEAT;
            // Nobody is sent to a server until all the others have heard of it.
            let is_known = self
                .lease(now)
                .is_some_and(|since| now >= since + HEARTBEAT);
            let member = Member {
                is_open: self.own.is_open && is_known,
                ..self.own.clone()
            };
            self.requests.push_front(Request::Heartbeat {
                place: member.run.place,
                run: member.run.id,
                member: keys.seal(Purpose::Member, &member),
                sent_at: now,
            });
        }
    }

    /// Takes the reply to a heartbeat.
    pub fn hear(
        &mut self,
        (now, sent_at): (Duration, Duration),
        was_listed: bool,
        members: &[Vec<u8>],
        keys: &Keys,
    ) {
        let open = |sealed: &Vec<u8>| keys.open::<Member>(Purpose::Member, sealed);
        self.others = members.iter().filter_map(open).collect();
        self.others.retain(|other| other.run != self.own.run);
        self.others.sort_by_key(|other| other.at.udp);
        let since = self.lease(now).filter(|_| was_listed);
        self.listed = Some((since.unwrap_or(now), sent_at));
        let addresses = self.others.iter().map(|other| &other.at);
        if (self.peers.is_empty() || self.is_complete(now)) && !addresses.clone().eq(&self.peers) {
            self.peers = addresses.cloned().collect();
            self.peers_version += 1;
            tracing::info!(servers = self.peers.len() + 1, "the cluster has changed");
            if let Some(fault) = self.misfit() {
                tracing::warn!("{fault}");
            }
        }
    }

    /// How this server's flags do not go with the others'.
    fn misfit(&self) -> Option<&'static str> {
        let (own, others) = (&self.own, || self.others.iter());
        let mut websockets = others().filter_map(|other| other.at.websocket.as_ref());
        let is_shared = |spec| others().any(|other| other.specs.contains(spec));
        match &own.at.websocket {
            None if websockets.next().is_some() => {
                Some("other servers have --http and this one has not, so it is given no matches")
            }
            Some(url) if websockets.any(|other| other == url) => Some(
                "another server advertises the same WebSocket, so browsers cannot be sent to the right one; give each its own --advertise-ws",
            ),
            _ if !self.others.is_empty() && !own.specs.iter().all(is_shared) => Some(
                "no other server has some of this one's games or rules, so their matches cannot move",
            ),
            _ => None,
        }
    }

    pub fn lease(&self, now: Duration) -> Lease {
        let (since, renewed) = self.listed?;
        (now < renewed + LEASE).then_some(since)
    }

    /// Whether a server that is not listed is dead or cut off. A store that has just come back may
    /// not have heard from it yet.
    pub fn is_complete(&self, now: Duration) -> bool {
        self.lease(now).is_some() && self.has_heard_since(self.listed.unwrap_or_default().0 + LEASE)
    }

    /// Whether the list of members is from this time or later.
    pub fn has_heard_since(&self, time: Duration) -> bool {
        self.listed.is_some_and(|(_, renewed)| renewed >= time)
    }

    /// The other members, while the store is in reach.
    pub fn others(&self, now: Duration) -> impl Iterator<Item = &Member> + Clone {
        let is_current = self.lease(now).is_some();
        self.others.iter().filter(move |_| is_current)
    }

    /// Another member, by its run.
    pub fn other(&self, now: Duration, run: u64) -> Option<&Member> {
        self.others(now).find(|other| other.run.id == run)
    }

    /// A few others, for a client to try when this one is silent. `salt` spreads clients over them.
    pub fn peers(&self, salt: usize) -> Vec<Destination> {
        let from = salt % self.peers.len().max(1);
        let (before, after) = self.peers.split_at(from);
        after.iter().chain(before).take(PEERS).cloned().collect()
    }

    /// The other members that can take a match of this spec.
    pub fn takers(&self, now: Duration, spec: u64) -> impl Iterator<Item = &Member> + Clone {
        let takes = self.taker_test(spec);
        self.others(now).filter(move |other| takes(other))
    }

    /// Any match may get a player in a browser, so once a server has a WebSocket, only such take them.
    fn taker_test(&self, spec: u64) -> impl Fn(&Member) -> bool + Clone + use<> {
        let has_web = |member: &Member| member.at.websocket.is_some();
        let needs_web = self.others.iter().chain([&self.own]).any(has_web);
        move |member| member.is_open && member.specs.contains(&spec) && has_web(member) == needs_web
    }

    /// The server for a running match, if any is ready for one.
    pub fn reserve(&mut self, now: Duration, spec: u64, seats: usize) -> Option<&Member> {
        let takers = self.takers(now, spec);
        let ready = takers.filter(|other| other.arriving < MAX_ARRIVING);
        let run = ready.min_by_key(|other| other.load)?.run;
        let taker = self.others.iter_mut().find(|other| other.run == run)?;
        taker.load += 1;
        taker.arriving += seats as u32;
        Some(taker)
    }

    /// The server for a new match: the less loaded of two at random, since the least loaded of all
    /// would get every server's matches at once. This one keeps it if that is nearly as good.
    pub fn choose(&mut self, now: Duration, spec: u64, random: &mut ChaCha20Rng) -> Option<Run> {
        let takers = self.takers(now, spec);
        let count = takers.clone().count().max(1);
        let first = random.next_u32() as usize % count;
        let second = (first + 1 + random.next_u32() as usize % (count - 1).max(1)) % count;
        let picks = [first, second].map(|place| takers.clone().nth(place));
        let best = picks.into_iter().flatten().min_by_key(|other| other.load);
        let keeps = |other: &Member| self.own.load <= other.load + other.load / 16;
        let run = match best {
            Some(other) if !self.taker_test(spec)(&self.own) || !keeps(other) => other.run,
            _ => self.own.is_open.then_some(self.own.run)?,
        };
        drop(takers);
        // So that the matches between two heartbeats are spread too.
        let mut members = self.others.iter_mut().chain([&mut self.own]);
        members.find(|member| member.run == run)?.load += 1;
        Some(run)
    }
}
