//! Opens connections. Until an address has echoed a cookie it costs no memory and no key exchange.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use carom_netcode::internal::{Connection, Hello, LinkId, Listener, Reply};

use super::{Details, Session, SessionId, Sessions, State};
use crate::{
    Address, Limits, Metrics,
    limits::{
        Bucket, HANDSHAKES, HANDSHAKES_PER_ADDRESS, MESSAGE_BYTES, QUEUED_REPLIES, with_spare,
    },
    quotas::Quotas,
};

pub(crate) struct Acceptor {
    pub listener: Listener,
    limits: Limits,
    handshakes: Bucket,
    quotas: Quotas,
    accepted: HashMap<Hello, SessionId>,
    pub replies: VecDeque<(Address, Reply)>,
}

impl Acceptor {
    pub fn new(listener: Listener, limits: Limits) -> Self {
        Self {
            listener,
            limits,
            handshakes: Bucket::default(),
            quotas: Quotas::new(limits.connections, limits.connections_per_address),
            accepted: HashMap::new(),
            replies: VecDeque::new(),
        }
    }

    /// Takes a datagram that belongs to no connection.
    pub fn handle(
        &mut self,
        now: Duration,
        from: Address,
        datagram: &[u8],
        sessions: &mut Sessions,
        metrics: &mut Metrics,
    ) {
        let reply = match self.listener.screen(now, from, datagram) {
            None => return metrics.packets_invalid += 1,
            Some(Err(reply)) => Some(reply),
            Some(Ok(hello)) => self.accept(now, from, hello, sessions, metrics),
        };
        if let Some(reply) = reply {
            self.reply(from, reply);
        }
    }

    pub fn reply(&mut self, to: Address, reply: Reply) {
        if self.replies.len() < QUEUED_REPLIES {
            self.replies.push_back((to, reply));
        }
    }

    fn accept(
        &mut self,
        now: Duration,
        from: Address,
        hello: Hello,
        sessions: &mut Sessions,
        metrics: &mut Metrics,
    ) -> Option<Reply> {
        if let Some(&id) = self.accepted.get(&hello) {
            // The address may have changed in mid-handshake, or this may be an eavesdropper's copy.
            return Some(sessions[id].details.handshake.1);
        }
        let (all, ip) = (sessions.all.len(), from.ip());
        if all >= with_spare(self.limits.connections).min(LinkId::COUNT)
            || !self.quotas.has_room_with(ip, with_spare)
        {
            metrics.refusals += 1;
            return Some(hello.rejection());
        }
        // A caller that is dropped here repeats its hello.
        let overall = || self.handshakes.take(now, HANDSHAKES);
        if !self.quotas.take(now, ip, HANDSHAKES_PER_ADDRESS, overall) {
            metrics.rate_limited += 1;
            return None;
        }
        metrics.handshakes += 1;
        let (link, welcome) = self
            .listener
            .accept(hello, LinkId::new(sessions.all.vacant_key()))?;
        let session = Session {
            connection: Connection::new(now, link, MESSAGE_BYTES),
            address: from,
            state: State::New,
            packets: Bucket::default(),
            since: now,
            details: Box::new(Details {
                serial: metrics.handshakes,
                handshake: (hello, welcome),
                origin: ip,
                spare: all >= self.limits.connections || !self.quotas.has_room(ip),
                greeting: None,
                receipt: None,
                is_admitted: false,
                asked: (now, None),
                room: None,
                told_online: (0, now),
            }),
        };
        self.quotas.open(ip);
        self.accepted.insert(hello, sessions.insert(session));
        Some(welcome)
    }

    /// Forgets a session that has been removed.
    pub fn forget(&mut self, session: &Session) {
        self.accepted.remove(&session.details.handshake.0);
        self.quotas.close(session.details.origin);
    }

    /// Forgets the addresses that have nothing open and owe nothing.
    pub fn tidy(&mut self, now: Duration) {
        self.quotas.tidy(now);
    }

    /// Whether it remembers just these sessions.
    pub fn is_sound(&self, sessions: usize) -> bool {
        self.accepted.len() == sessions
            && self.replies.len() <= QUEUED_REPLIES
            && (sessions > 0 || !self.quotas.has_connections())
    }
}
