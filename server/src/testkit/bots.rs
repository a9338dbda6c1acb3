//! The players of a game that nobody is at the controls of.

use std::sync::Arc;

use carom_netcode::Game;

/// What picks a seat's inputs.
pub type Controls<G> = Box<dyn FnMut(&G, usize) -> <G as Game>::Input>;

/// Makes the players of a game that nobody is at the controls of.
pub struct Bots<G: Game>(Arc<dyn Fn(u64) -> Controls<G> + Send + Sync>);

impl<G: Game> Bots<G> {
    /// Bots that call `pick` with the game as it is shown, their seat, and a memory of their own.
    /// That is made from a seed, so a `u64` will do for one, as the state of a random generator.
    pub fn new<Memory: From<u64> + 'static>(pick: fn(&G, usize, &mut Memory) -> G::Input) -> Self {
        Self(Arc::new(move |seed| {
            let mut memory = Memory::from(seed);
            Box::new(move |game, seat| pick(game, seat, &mut memory))
        }))
    }

    /// One bot, as controls for [`Client::advance`](carom_netcode::Client::advance).
    pub fn spawn(&self, seed: u64) -> Controls<G> {
        self.0(seed)
    }
}

impl<G: Game> Clone for Bots<G> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
