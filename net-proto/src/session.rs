//! What a frontend sees of a networked duel, whichever protocol carries it.

use std::{
    ops::{Deref, DerefMut},
    time::Duration,
};

use carom_netcode::{ClientConfig, Endpoint, Name, Notice, Stats, Status};
use carom_sim::{Event, HeapWorld, Input, Seat};

use crate::Duel;

/// Reads the player's controls, given the world as it is shown and the player's seat.
/// The input is in arena coordinates, and every input given is played exactly once.
pub type Controls<'a> = &'a mut dyn FnMut(&HeapWorld, Seat) -> Input;

/// A player's or spectator's side of a duel.
///
/// Each frame: hand over what has arrived, [`advance`](Self::advance), send, and draw the
/// [`view`](Self::view).
pub trait Session: Endpoint {
    /// Runs every tick and timer that is due.
    fn advance(&mut self, now: Duration, controls: Controls<'_>);

    /// The next thing that happened in the world, for sounds and effects.
    fn poll_event(&mut self) -> Option<Notice<Event>>;

    /// Where the session stands, as of the last [`advance`](Self::advance).
    fn status(&self) -> Status;

    /// The match to draw, from its countdown on.
    fn view(&self) -> Option<View<'_>>;

    /// Live figures about the link and the netcode.
    fn stats(&self) -> Stats;

    /// Stops waiting, playing or watching. Send once more afterwards, to tell the other end.
    fn leave(&mut self);
}

/// A duel as it should be drawn now.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// The world, prediction included. Its health counts hits that are not yet agreed.
    pub world: &'a HeapWorld,
    /// One's own seat; none for a spectator.
    pub seat: Option<Seat>,
    /// The players' names, by seat.
    pub names: &'a [Name; 2],
    /// Health by seat, counting only the hits that both sides have reported. Once the match has
    /// ended, it is the verdict's.
    pub health: [u16; 2],
    /// How far the clock is towards the next tick, from 0 to 1, for interpolation.
    pub phase: f32,
}

impl<'a> View<'a> {
    /// The duel that a generic client has to draw, from its countdown on.
    pub fn of(client: &'a carom_netcode::Client<Duel>) -> Option<Self> {
        let view = client.view()?;
        let health = match client.status() {
            Status::Ended(verdict) if verdict.scores.len() == 2 => {
                [0, 1].map(|seat| verdict.scores[seat] as u16)
            }
            _ => view.world.health_after(view.agreed),
        };
        Some(Self {
            world: view.world,
            seat: view.seat.map(|seat| Seat::BOTH[seat]),
            names: view.names.first_chunk()?,
            health,
            phase: view.phase,
        })
    }
}

/// A player or spectator of duels at a Carom server. Drive it as a [`Session`], which speaks in the
/// simulation's own types. All else is the generic client's.
pub struct Client(carom_netcode::Client<Duel>);

impl Client {
    /// A client that starts dialing. Its keys come from the seed, so take that from the system.
    pub fn new(config: ClientConfig, secret_seed: [u8; 32]) -> Self {
        Self(carom_netcode::Client::new(config, secret_seed))
    }
}

impl Deref for Client {
    type Target = carom_netcode::Client<Duel>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Client {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl Endpoint for Client {
    fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        self.0.handle_datagram(now, datagram);
    }

    fn poll_transmit(&mut self, now: Duration) -> Option<&[u8]> {
        self.0.poll_transmit(now)
    }

    fn poll_timeout(&self) -> Duration {
        self.0.poll_timeout()
    }

    fn destination(&self) -> Option<&carom_netcode::Destination> {
        self.0.destination()
    }
}

impl Session for Client {
    fn advance(&mut self, now: Duration, controls: Controls<'_>) {
        self.0
            .advance(now, |duel, seat| controls(duel, Seat::BOTH[seat]).into());
    }

    fn poll_event(&mut self) -> Option<Notice<Event>> {
        self.0.poll_event()
    }

    fn status(&self) -> Status {
        self.0.status()
    }

    fn view(&self) -> Option<View<'_>> {
        View::of(&self.0)
    }

    fn stats(&self) -> Stats {
        self.0.stats()
    }

    fn leave(&mut self) {
        self.0.leave();
    }
}
