//! A game, and a match of it as data: a setup, a seed and a log. Nothing here knows of a network.

mod checksum;
mod info;
mod input;
mod log;
mod run;
pub mod runs;
mod seats;
mod setup;
mod text;
mod verdict;

use std::ops::RangeInclusive;

use serde::{Serialize, de::DeserializeOwned};

pub(crate) use self::text::printable;
pub use self::{
    checksum::portable_checksum,
    info::{Absence, GameId, GameInfo, InvalidGame},
    input::Packed,
    log::Log,
    run::{CHECK_INTERVAL, Checkpoint, Claim, Report, Run, fold_checksum},
    seats::{MAX_SEATS, PerSeat, Ranks, SeatSet},
    setup::{PackedSetup, SetupError, new_game},
    text::{Label, MAX_TEXT_CHARS, Name, Room, TextError},
    verdict::{Claims, Foul, FoulKind, Reason, Verdict},
};

/// A deterministic game for two to eight seats.
///
/// Equal games given equal inputs must stay equal on every machine. So keep all state in the value,
/// take chance from the seed, and avoid clocks, floating point and the order of a `HashMap`.
///
/// [`Clone::clone_from`] is the game's save and restore. Write it by hand if the game owns heap
/// memory and a rollback should not allocate, since a derived one builds a new value. The
/// [`Serialize`] form gives the default checksum, and the fields that a desync report names.
///
/// ```
/// use carom_netcode::{Game, GameId, Ranks, SetupError};
///
/// /// The first to tap a hundred times wins.
/// #[derive(Clone, serde::Serialize)]
/// struct Race(Vec<u32>);
///
/// impl Game for Race {
///     const ID: GameId = GameId::new("race", 1);
///     type Setup = ();
///     type Input = bool;
///     type Event = ();
///
///     fn new(_: &(), seats: u8, _seed: u64) -> Result<Self, SetupError> {
///         Ok(Self(vec![0; seats.into()]))
///     }
///
///     fn step(&mut self, inputs: &[Option<bool>], _: impl FnMut(())) {
///         for (taps, input) in self.0.iter_mut().zip(inputs) {
///             *taps += u32::from(*input == Some(true));
///         }
///     }
///
///     fn outcome(&self) -> Option<Ranks> {
///         self.0.contains(&100).then(|| Ranks::by_score(&self.0))
///     }
/// }
/// ```
pub trait Game: Clone + Serialize + 'static {
    /// Only games with equal ids meet, or open each other's replays. Raise the version whenever
    /// the same inputs would give another result.
    const ID: GameId;
    /// The sizes that a match may have, from 2 to [`MAX_SEATS`].
    const SEATS: RangeInclusive<u8> = 2..=2;
    /// Steps in a second, from 20 to 120.
    const TICK_RATE: u32 = 60;
    /// What becomes of a match when a player's inputs stop.
    const ABSENCE: Absence = Absence::PLAY_ON;

    /// The map and the mode. It is sent at the start and kept in the replay, as JSON.
    type Setup: Clone + Default + Serialize + DeserializeOwned;
    /// One player's controls for one tick.
    type Input: Packed + Serialize;
    /// Something that a frontend would show or sound.
    type Event: Clone + Serialize;

    /// The game before its first tick. The server draws the seed.
    fn new(setup: &Self::Setup, seats: u8, seed: u64) -> Result<Self, SetupError>;

    /// Runs one tick, with an input for each seat, or `None` for one that is absent. It is never
    /// called on a game that has an outcome.
    fn step(&mut self, inputs: &[Option<Self::Input>], events: impl FnMut(Self::Event));

    /// Each seat's rank, once the game is over.
    fn outcome(&self) -> Option<Ranks>;

    /// A word for how the outcome came about, such as `knockout`.
    fn reason(&self) -> &'static str {
        "decided"
    }

    /// A number to go beside a seat's rank in the result.
    fn score(&self, _seat: usize) -> i32 {
        0
    }

    /// A hash of everything that can affect a later tick. It is taken after every confirmed tick.
    fn checksum(&self) -> u64 {
        portable_checksum(self)
    }

    /// The best guess at a player's next inputs, given the last one known.
    fn predict(last: Self::Input) -> Self::Input {
        last
    }

    /// What makes an event the same one after a rollback. By default that is all of it. Leave out
    /// a tick or a place, which a rollback may move.
    fn identify(event: &Self::Event) -> u64 {
        portable_checksum(event)
    }

    /// The event as a number, if every player must report it before it counts as agreed.
    fn claim(_event: &Self::Event) -> Option<u64> {
        None
    }

    /// Turns the inflated body of a replay in an earlier format into a file in the present one.
    /// Only a game that is older than the present format has any.
    fn upgrade_replay(format: u8, _body: &[u8]) -> Result<Vec<u8>, String> {
        Err(format!("{} never had replay format {format}", Self::ID))
    }
}
