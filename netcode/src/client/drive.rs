//! Driving the client: datagrams and timers.

use std::time::Duration;

use super::{Client, Failure, Phase, Role, State, player::Player};
use crate::{
    game::Game,
    protocol::{Refusal, Request},
    transport::{Destination, Endpoint, Incoming, Rejection, Urgency, secret, steady},
};

/// How long to dial a server that has never answered.
const FIRST_DIAL: Duration = Duration::from_secs(5);
/// How long to dial one that has: past the longest pause, so as to learn the result.
const LATER_DIAL: Duration = Duration::from_secs(39);
/// How long a match may bring nothing new from a server that still answers.
const STUCK: Duration = Duration::from_secs(40);

impl<G: Game> Client<G> {
    /// Runs every tick and timer that is due.
    ///
    /// `controls` reads the player's input, given the game as it is shown and the player's seat.
    /// It is called once for each input, at any frame rate.
    pub fn advance(&mut self, now: Duration, controls: impl FnMut(&G, usize) -> G::Input) {
        let now = steady(&mut self.now, now);
        if self.failure.is_some() {
            return;
        }
        let quiet = self.is_quiet();
        if quiet {
            self.redial();
        }
        let Some(session) = self.state.session_mut() else {
            return;
        };
        session.advance(now, controls, self.link.connection_mut());
        if quiet || matches!(session.phase, Phase::Ended { .. }) {
            session.stuck_since = None;
        } else if now >= *session.stuck_since.get_or_insert(now) + STUCK {
            self.give_up(Failure::ServerLost);
        }
    }

    /// Dials a new connection beside the silent one, for a time.
    fn redial(&mut self) {
        if !self.link.is_dialing() {
            self.route.start();
            self.dial(Duration::ZERO);
        } else if self.route.turn(self.now) {
            self.dial(Duration::ZERO);
        }
        let (patience, failure) = match self.server {
            // A seat is at stake, and the server keeps it for as long as after any outage.
            None if matches!(self.config.request, Request::Rejoin(_)) => {
                (LATER_DIAL, Failure::NoServer)
            }
            None => (FIRST_DIAL, Failure::NoServer),
            Some(_) => (LATER_DIAL, Failure::ServerLost),
        };
        if self.now >= *self.give_up_at.get_or_insert(self.now + patience) {
            self.give_up(failure);
        }
    }

    fn dial(&mut self, wait: Duration) {
        let elsewhere = self.route.dialed != self.route.connected;
        self.link
            .dial_at(secret(&mut self.random), self.now + wait, elsewhere);
    }

    /// Leaves this server, with no goodbye, for the one that is named or else the next.
    pub(super) fn move_on(&mut self, to: Option<Destination>) {
        self.link.disconnect();
        let wait = self.route.follow(to);
        self.dial(wait);
    }

    /// Hangs up with no goodbye, which a server that was only suspended would take for a forfeit.
    fn give_up(&mut self, failure: Failure) {
        self.link.disconnect();
        self.hang_up(failure);
    }

    #[inline]
    fn urgency(&self) -> Urgency {
        match self
            .session()
            .map(|session| (&session.phase, &session.role))
        {
            Some((Phase::Running, Role::Player(player))) => player.peer.urgency(),
            _ => Urgency::Idle,
        }
    }
}

impl<G: Game> State<G> {
    /// The player, while frames travel.
    #[inline]
    fn seated(&mut self) -> Option<&mut Player<G>> {
        let session = self.session_mut()?;
        match (&session.phase, &mut session.role) {
            (Phase::Running, Role::Player(player)) => Some(player),
            _ => None,
        }
    }
}

impl<G: Game> Endpoint for Client<G> {
    fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        let now = steady(&mut self.now, now);
        let result = match self.link.receive(now, datagram) {
            // Once it has hung up, it listens only for the answer to its goodbye.
            Some(_) if self.failure.is_some() => return,
            None => return,
            // Another server of the cluster will answer in its turn.
            Some(Incoming::Rejected(_)) if self.route.dialed.is_some() => return,
            // A full server may have room again before our seat is lost.
            Some(Incoming::Rejected(Rejection::Full))
                if matches!(self.state, State::InMatch(_)) =>
            {
                return;
            }
            Some(Incoming::Rejected(Rejection::Full)) => Err(Refusal::Full.into()),
            Some(Incoming::Rejected(Rejection::Version(protocol))) => {
                Err(Failure::Version { protocol })
            }
            Some(Incoming::Opened(key)) => self.greet(key),
            Some(Incoming::Packet(packet)) => {
                if self
                    .state
                    .seated()
                    .is_some_and(|player| player.read_frame(packet.frame))
                    && let Some(session) = self.state.session_mut()
                {
                    session.stuck_since = None;
                }
                let closed = packet.closed;
                let read = self.read_messages();
                // Being sent from one server to another is no reason to go on for ever.
                if self.route.moves == 0 {
                    self.give_up_at = None;
                }
                if closed && !self.link.is_dialing() {
                    self.link.disconnect();
                    self.route.start();
                    self.dial(Duration::ZERO);
                }
                read
            }
        };
        if let Err(failure) = result {
            self.hang_up(failure);
        }
    }

    #[inline]
    fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]> {
        let (now, urgency) = (steady(&mut self.now, now), self.urgency());
        self.link.poll_transmit(now, urgency, |out| {
            if let Some(player) = self.state.seated() {
                player.peer.write_frame(out);
            }
        })
    }

    fn poll_timeout(&self) -> Duration {
        let session = self.session().filter(|_| self.failure.is_none());
        self.link
            .deadline(self.urgency())
            .min(session.map_or(Duration::MAX, |session| session.poll_timeout()))
    }

    #[inline]
    fn destination(&self) -> Option<&Destination> {
        if self.link.is_dialing() {
            self.route.dialed.as_ref()
        } else {
            self.route.connected.as_ref()
        }
    }
}
