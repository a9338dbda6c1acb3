//! What the netcode needs of a game.

use carom_sim::{BulletId, Event, EventKind, HeapWorld, Input};

use crate::Packed;

/// A deterministic game for two, at 60 ticks a second.
///
/// [`Clone::clone_from`] is its save and restore. Write that by hand if the game owns heap memory
/// and a rollback should not allocate, since a derived one builds a new value.
pub trait Game: Clone {
    /// One player's controls for one tick.
    type Input: Packed;
    /// Something that a frontend would show or sound.
    type Event: Clone;
    /// What makes two runs' events the same one.
    type EventId: Ord;

    /// Runs one tick. Equal games given equal inputs must stay equal, on every machine.
    fn step(&mut self, inputs: [Self::Input; 2], events: impl FnMut(Self::Event));

    /// A hash of everything that can affect a later tick.
    fn checksum(&self) -> u64;

    /// An event's identity. Leave out its tick and place, which a rollback may move.
    fn identify(event: &Self::Event) -> Self::EventId;

    /// The best guess at a player's next inputs, given the last one known.
    fn predict(last: Self::Input) -> Self::Input {
        last
    }
}

impl Game for HeapWorld {
    type Input = Input;
    type Event = Event;
    type EventId = (BulletId, u8, u8);

    #[inline]
    fn step(&mut self, inputs: [Input; 2], events: impl FnMut(Event)) {
        HeapWorld::step(self, inputs, events);
    }

    fn checksum(&self) -> u64 {
        HeapWorld::checksum(self)
    }

    fn identify(event: &Event) -> Self::EventId {
        match event.kind {
            EventKind::Fire => (event.bullet, 0, 0),
            EventKind::Bounce { count, .. } => (event.bullet, 1, count),
            EventKind::Expire => (event.bullet, 2, 0),
            EventKind::Hit { .. } => (event.bullet, 3, 0),
        }
    }

    /// The rival keeps moving but is never guessed to fire. A shot that shows late has only flown a
    /// little way, while a guessed one would be seen and heard, and then vanish.
    fn predict(last: Input) -> Input {
        Input {
            stick: last.stick,
            ..Input::default()
        }
    }
}
