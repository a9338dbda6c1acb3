//! Keeps the cluster's directory up to date with what this server has.

use std::time::Duration;

use carom_netcode::{
    Destination,
    internal::{Secret, ToClient},
};
use serde::Serialize;

use super::{GroupKey, Lobby, authority::Fate};
use crate::{
    cluster::{
        Cluster,
        store::{Asker, Claim, ENTRY_LIFE, LEASE, Reply, Request},
    },
    matches::{Lease, MatchId},
    sessions::{SessionId, State},
};

/// How often those who wait check that others will be sent to them. A queue's count of places goes
/// wrong whenever someone leaves it, and a room's entry only when the store is lost.
const QUEUE_CHECK: Duration = Duration::from_secs(1);
const ROOM_CHECK: Duration = Duration::from_secs(3);

/// What an entry is for. The store sees only a keyed hash of it.
#[derive(Serialize)]
pub(super) enum Name {
    Group(GroupKey),
    Match(u64),
    Seat(Secret),
}

impl Lobby {
    /// Joins a cluster, in which the others know it at this address. It needs receipts.
    pub fn join(&mut self, at: Destination) {
        if let Some(issuer) = &mut self.issuer {
            issuer.run.place = issuer.keys.name(&at.udp) as u64;
            self.cluster = Some(Cluster::new(issuer.run, at, self.config.spec_ids()));
        }
    }

    /// A server that is alone cannot be taken for dead.
    pub(super) fn lease(&self, now: Duration) -> Lease {
        (self.cluster.as_ref()).map_or(Some(Duration::ZERO), |cluster| cluster.lease(now))
    }

    /// The cluster, while its store is in reach.
    pub fn linked(&self, now: Duration) -> Option<&Cluster> {
        self.cluster.as_ref().filter(|own| own.lease(now).is_some())
    }

    /// How many clients the cluster has.
    pub(super) fn online(&self, now: Duration) -> u32 {
        let others = self.cluster.iter().flat_map(|cluster| cluster.others(now));
        others.fold(self.sessions.all.len() as u32, |sum, other| {
            sum + other.online
        })
    }

    /// Brings up to date what the cluster knows of this server.
    pub(super) fn report(&mut self, now: Duration) {
        let (is_open, clients) = (self.check_capacity().is_ok(), self.sessions.all.len());
        if let (Some(cluster), Some(issuer)) = (&mut self.cluster, &self.issuer) {
            let own = &mut cluster.own;
            own.is_open = is_open && clients < self.config.limits.connections;
            own.load = (self.running + self.groups.len() + self.recoveries.len()) as u32;
            own.online = clients as u32;
            if cluster.is_heartbeat_due(now) {
                let recoveries = self.recoveries.values();
                cluster.own.arriving = recoveries.map(|own| own.arriving_seats(now)).sum();
            }
            cluster.heartbeat(now, &issuer.keys);
        }
    }

    pub fn handle_store(&mut self, now: Duration, reply: Reply) {
        match reply {
            Reply::Members {
                sent_at,
                was_listed,
                members,
            } => {
                if let (Some(cluster), Some(issuer)) = (&mut self.cluster, &self.issuer) {
                    cluster.hear((now, sent_at), was_listed, &members, &issuer.keys);
                }
            }
            Reply::Reconnected => self
                .cluster
                .iter_mut()
                .for_each(|own| own.reconnected_at = now),
            Reply::Owner(Asker::Match(seed), owner) => {
                let lease = self.lease(now);
                if let Some(&game) = self.seeds.get(&seed)
                    && owner.is_some_and(|run| self.address_of(now, run).is_some())
                    && !self.matches[game].is_over()
                    && !self.matches[game].is_certain(now, lease)
                {
                    self.lose(now, game, Fate::Dropped);
                }
            }
            Reply::Owner(Asker::Session(id, question), owner) => {
                let session = self.sessions.all.get_mut(id);
                let asked = session.map(|session| &mut session.details.asked.1);
                if asked.is_some_and(|asked| asked.take_if(|own| *own == question).is_some()) {
                    self.hear_owner(now, id, owner);
                }
            }
        }
    }

    fn request(&mut self, name: &Name, request: impl FnOnce(u128) -> Request) {
        if let (Some(cluster), Some(issuer)) = (&mut self.cluster, &self.issuer) {
            self.metrics.store_requests += 1;
            cluster.ask(request(issuer.keys.name(name)));
        }
    }

    pub(super) fn set(&mut self, name: &Name, owner: u64) {
        self.request(name, |name| Request::Set { name, owner });
    }

    /// Makes an entry this server's, unless another has it than the run that is `gone`.
    pub(super) fn inherit(&mut self, name: &Name, gone: u64) {
        let (replaces, asker) = (Some(gone), None);
        let claim = Claim {
            replaces,
            ..Claim::keep(self.run(), 1)
        };
        self.request(name, |name| Request::Claim { name, claim, asker });
    }

    /// Finds an entry, or claims it, on a session's behalf.
    pub(super) fn ask(&mut self, now: Duration, id: SessionId, name: &Name, claim: Option<Claim>) {
        let asker = Asker::Session(id, self.metrics.store_requests);
        self.sessions[id].details.asked = (now, Some(self.metrics.store_requests));
        self.request(name, |name| match claim {
            Some(claim) => Request::Claim {
                name,
                claim,
                asker: Some(asker),
            },
            None => Request::Find { name, asker },
        });
    }

    /// Every entry by which a match is found.
    pub(super) fn names_of(&self, game: MatchId) -> Vec<Name> {
        let own = &self.matches[game];
        let room = own.room.clone().filter(|_| !own.is_over());
        let secrets = own
            .holders
            .iter()
            .flatten()
            .map(|holder| holder.player.secret);
        (secrets.map(Name::Seat))
            .chain(room.map(|room| Name::Group(GroupKey::Room(room))))
            .chain([Name::Match(own.seed)])
            .collect()
    }

    /// Tells a match's clients of the other servers, if those have changed.
    pub(super) fn refresh_peers(&mut self, game: MatchId) {
        let own = &mut self.matches[game];
        if let Some(cluster) = &self.cluster
            && own.peers_version != cluster.peers_version
        {
            own.peers_version = cluster.peers_version;
            own.tell_all(&ToClient::Peers(cluster.peers(game)), &mut self.sessions);
        }
    }

    /// Writes a match's entries, if they are missing or soon will be.
    pub(super) fn publish(&mut self, now: Duration, game: MatchId) {
        let Some((cluster, since)) = self.cluster.as_ref().zip(self.lease(now)) else {
            return;
        };
        let (own, run) = (&mut self.matches[game], cluster.own.run.id);
        let is_certain = !own.is_over() && own.is_certain(now, Some(since));
        let is_fresh = |(at, was_certain): (Duration, bool)| {
            at >= since.max(cluster.reconnected_at)
                && now < at + ENTRY_LIFE / 2
                && (was_certain || !is_certain)
        };
        if own.published_at.is_some_and(is_fresh) {
            return;
        }
        own.published_at = Some((now, is_certain));
        let seed = own.seed;
        for name in self.names_of(game) {
            if is_certain {
                self.set(&name, run);
            } else {
                // Its players may have gone on to another server, whose entries then stand.
                let asker = matches!(name, Name::Match(_)).then_some(Asker::Match(seed));
                let claim = Claim::keep(run, 1);
                self.request(&name, |name| Request::Claim { name, claim, asker });
            }
        }
    }

    /// Checks now and then that the directory sends others to where this session waits.
    pub(super) fn check_place(&mut self, now: Duration, id: SessionId) {
        let Some(since) = self.cluster.as_ref().and(self.lease(now)) else {
            return;
        };
        let session = &self.sessions[id];
        let (mut checked, mut interval) = (session.details.asked.0.max(session.since), ROOM_CHECK);
        match session.state {
            State::Waiting(group) if self.groups[group].members[0] != id => return,
            State::Waiting(group) if session.details.room.is_none() => {
                let members = self.groups[group].members.iter();
                checked = members.fold(checked, |at, &id| at.max(self.sessions[id].since));
                interval = QUEUE_CHECK;
            }
            _ => {}
        }
        // Until the list of servers is complete, a live one may be taken for dead.
        if checked < since + LEASE {
            interval = QUEUE_CHECK;
        }
        if checked < since || now >= checked + interval {
            self.keep_place(now, id, None);
        }
    }

    /// Claims for this server what a session waits for, unless another has it that is not `gone`.
    pub(super) fn keep_place(&mut self, now: Duration, id: SessionId, gone: Option<u64>) {
        let (session, run) = (&self.sessions[id], self.run());
        let (name, places) = match (session.state, &session.details.room) {
            (State::Returning { seed, .. }, _) => (Name::Match(seed), 1),
            (State::Waiting(group), _) => {
                let group = &self.groups[group];
                let places = group.seats - group.members.len() as u8;
                (Name::Group(group.key.clone()), places.max(1))
            }
            (_, Some(room)) => (Name::Group(GroupKey::Room(room.clone())), 1),
            (_, None) => return,
        };
        let claim = Claim {
            replaces: gone.or(Some(run)),
            ..Claim::keep(run, places)
        };
        self.ask(now, id, &name, Some(claim));
    }

    pub(super) fn run(&self) -> u64 {
        self.issuer.as_ref().map_or(0, |issuer| issuer.run.id)
    }
}
