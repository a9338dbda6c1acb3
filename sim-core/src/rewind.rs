//! A check that a game survives rollback.

use arrayvec::ArrayVec;

/// How many ticks [`check_determinism`] rewinds.
const DEPTH: usize = 8;

/// A tick that gave two results from the same saved state and inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("tick {tick} gave the checksum {first:016x}, and {again:016x} after a rewind")]
pub struct Divergence {
    /// How many steps had run, counting the one that differed.
    pub tick: u64,
    /// The checksum when the tick first ran.
    pub first: u64,
    /// The checksum when it ran again.
    pub again: u64,
}

/// Plays `inputs` through `game`, and after every tick rewinds up to eight ticks and runs them
/// again, as rollback netcode would. Gives the game at the end, or the first tick that differed.
///
/// Use it on a game that wraps a [`World`](crate::World) in rules of its own. It saves and
/// restores with `clone_from`, and so finds state that a copy leaves out, and steps that read a
/// clock, a global or unseeded randomness. It cannot find what differs only between machines.
///
/// ```
/// use carom_sim::{Input, World, check_determinism};
///
/// let inputs = [[Input { stick: [40, 100], fire: true, aim: [0, 0] }; 2]; 300];
/// let step = |world: &mut World, inputs: &[Input; 2]| world.step(*inputs, |_| {});
/// let world = check_determinism(World::classic(), inputs, step, World::checksum)?;
/// assert_eq!(world.tick(), 300);
/// # Ok::<(), carom_sim::Divergence>(())
/// ```
pub fn check_determinism<G: Clone, I>(
    mut game: G,
    inputs: impl IntoIterator<Item = I>,
    mut step: impl FnMut(&mut G, &I),
    checksum: impl Fn(&G) -> u64,
) -> Result<G, Divergence> {
    let mut saved = game.clone();
    let mut since_saved = ArrayVec::<(u64, I, u64), DEPTH>::new();
    for (tick, input) in (1..).zip(inputs) {
        step(&mut game, &input);
        since_saved.push((tick, input, checksum(&game)));

        game.clone_from(&saved);
        for (place, &(tick, ref input, first)) in since_saved.iter().enumerate() {
            step(&mut game, input);
            let again = checksum(&game);
            if again != first {
                return Err(Divergence { tick, first, again });
            }
            if place == 0 && since_saved.is_full() {
                saved.clone_from(&game);
            }
        }
        if since_saved.is_full() {
            since_saved.remove(0);
        }
    }
    Ok(game)
}
