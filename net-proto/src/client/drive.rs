//! Driving the client: datagrams, timers, and what a frontend sees.

use std::time::Duration;

use carom_sim::Event;

use super::{Client, Match, Role, player_in};
use crate::{
    Controls, Endpoint, Failure, Notice, Request, Session, Stats, Status, View,
    connection::Urgency, line::Heard, link::secret, wire::steady,
};

/// Silence after which a match shows as reconnecting.
const QUIET: Duration = Duration::from_secs(1);
/// Silence after which a connection is given up for a new one.
const REDIAL_AFTER: Duration = Duration::from_secs(5);
/// How long to dial a server that has never answered.
const FIRST_DIAL: Duration = Duration::from_secs(5);
/// How long to dial one that has: past the longest pause, so as to learn the result.
const LATER_DIAL: Duration = Duration::from_secs(35);

impl Client {
    fn urgency(&self) -> Urgency {
        self.player()
            .filter(|_| self.live)
            .map_or(Urgency::Idle, |player| player.peer.urgency())
    }

    fn hang_up(&mut self, failure: Failure) {
        self.failure.get_or_insert(failure);
        if let Some(connection) = self.line.connection() {
            connection.close();
        }
    }

    pub(super) fn lose_connection(&mut self) {
        if self.verdict().is_some() {
            return self.hang_up(Failure::ServerLost);
        }
        self.line.redial(secret(&mut self.random));
        (self.loading, self.live) = (None, false);
    }

    fn check_connection(&mut self) {
        if self
            .line
            .silence(self.now)
            .is_some_and(|silence| silence >= REDIAL_AFTER)
        {
            self.lose_connection();
        }
        if !self.line.is_open() {
            let (patience, failure) = match self.server_key {
                None => (FIRST_DIAL, Failure::NoServer),
                Some(_) => (LATER_DIAL, Failure::ServerLost),
            };
            if self.now >= *self.give_up_at.get_or_insert(self.now + patience) {
                self.hang_up(failure);
            }
        }
    }
}

impl Endpoint for Client {
    fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        if self.failure.is_some() {
            return;
        }
        let now = steady(&mut self.now, now);
        let (result, closed) = match self.line.receive(now, datagram) {
            None => return,
            // A full server may have room again before our seat is lost.
            Some(Heard::Rejected(Failure::Refused(_))) if self.ticket.is_some() => return,
            Some(Heard::Rejected(failure)) => (Err(failure), false),
            Some(Heard::Opened(key)) => (self.greet(key), false),
            Some(Heard::Packet(packet)) => {
                if let Some(player) = player_in(&mut self.current).filter(|_| self.live) {
                    player.peer.read_frame(now, packet.frame);
                }
                let closed = packet.closed;
                self.give_up_at = None;
                (self.read_messages(), closed)
            }
        };
        match result {
            Err(failure) => self.hang_up(failure),
            Ok(()) if closed => self.lose_connection(),
            Ok(()) => {}
        }
    }

    fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]> {
        if self.failure.is_some() && !self.line.is_open() {
            return None;
        }
        let (now, urgency) = (steady(&mut self.now, now), self.urgency());
        let player = player_in(&mut self.current).filter(|_| self.live);
        self.line.poll_transmit(now, urgency, |out| {
            if let Some(player) = player {
                player.peer.write_frame(out);
            }
        })
    }

    fn poll_timeout(&self) -> Duration {
        if self.failure.is_some() && !self.line.is_open() {
            return Duration::MAX;
        }
        let running = self
            .current
            .as_ref()
            .filter(|current| current.verdict.is_none() && self.failure.is_none());
        let tick = running.and_then(|current| match &current.role {
            Role::Player(player) => Some(player.peer.poll_timeout()),
            Role::Spectator(spectator) => Some(spectator.clock.as_ref()?.deadline(0)),
        });
        self.line
            .deadline(self.urgency())
            .min(tick.unwrap_or(Duration::MAX))
    }
}

impl Session for Client {
    fn advance(&mut self, now: Duration, controls: Controls<'_>) {
        let now = steady(&mut self.now, now);
        if self.failure.is_some() {
            return;
        }
        self.check_connection();
        match self
            .current
            .as_mut()
            .filter(|current| current.verdict.is_none())
            .map(|current| &mut current.role)
        {
            Some(Role::Player(player)) => {
                player.advance(now, controls, self.line.connection().filter(|_| self.live))
            }
            Some(Role::Spectator(spectator)) => spectator.advance(now),
            None => {}
        }
    }

    fn poll_event(&mut self) -> Option<Notice<Event>> {
        match &mut self.current.as_mut()?.role {
            Role::Player(player) => player.peer.poll_event(),
            Role::Spectator(spectator) => spectator.notices.queue.pop_front(),
        }
    }

    fn status(&self) -> Status {
        let quiet = !self.live
            || self
                .line
                .silence(self.now)
                .is_none_or(|silence| silence >= QUIET);
        let Some(current) = &self.current else {
            let waiting = self.line.is_open() && !matches!(self.config.request, Request::Rejoin(_));
            return self.failure.map_or(
                if waiting {
                    Status::Waiting
                } else {
                    Status::Connecting
                },
                Status::Failed,
            );
        };
        match (current.verdict, self.failure, &current.role) {
            (Some(verdict), ..) => Status::Ended(verdict),
            (_, Some(failure), _) => Status::Failed(failure),
            _ if quiet => Status::Reconnecting,
            (.., Role::Player(player)) if self.now < player.start => {
                Status::Countdown(player.start - self.now)
            }
            (.., Role::Player(player)) if player.peer.is_paused() => Status::Paused,
            (.., Role::Spectator(spectator)) if spectator.world.tick() == 0 => Status::Waiting,
            (.., Role::Spectator(spectator)) if spectator.clock.is_none() => Status::Paused,
            _ => Status::Playing,
        }
    }

    fn view(&self) -> Option<View<'_>> {
        let Match {
            names,
            role,
            verdict,
        } = self.current.as_ref()?;
        let (world, seat, health, phase) = match role {
            Role::Player(player) => (
                player.peer.predicted(),
                Some(player.seat),
                player.account.ledger.health(),
                player.peer.phase(self.now),
            ),
            Role::Spectator(spectator) => {
                let phase = spectator
                    .clock
                    .as_ref()
                    .map_or(1.0, |clock| clock.phase(self.now));
                (&spectator.world, None, spectator.world.health(), phase)
            }
        };
        Some(View {
            world,
            seat,
            names,
            health: verdict.map_or(health, |verdict| verdict.health),
            phase,
        })
    }

    fn stats(&self) -> Stats {
        self.line.stats(
            self.player()
                .map(|player| player.peer.stats())
                .unwrap_or_default(),
        )
    }

    fn leave(&mut self) {
        self.ticket = None;
        self.hang_up(Failure::Left);
    }
}
