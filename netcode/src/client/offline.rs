//! A match on one machine.

use std::time::Duration;

use super::View;
use crate::{
    game::{Game, GameInfo, Name, Packed, PerSeat, SeatSet, SetupError, new_game},
    rollback::Clock,
};

/// A match with no network, against bots or round one keyboard. It keeps the game's tick rate at
/// any frame rate, and gives the same [`View`] as a [`Client`](crate::Client), so one function
/// draws both.
///
/// ```
/// # use carom_netcode::{Game, GameId, Name, Offline, Ranks, SetupError};
/// # use std::time::Duration;
/// # #[derive(Clone, serde::Serialize)]
/// # struct Race([u32; 2]);
/// # impl Game for Race {
/// #     const ID: GameId = GameId::new("race", 1);
/// #     type Setup = ();
/// #     type Input = bool;
/// #     type Event = ();
/// #     fn new(_: &(), _: u8, _: u64) -> Result<Self, SetupError> { Ok(Self([0; 2])) }
/// #     fn step(&mut self, inputs: &[Option<bool>], _: impl FnMut(())) {
/// #         (0..2).for_each(|seat| self.0[seat] += u32::from(inputs[seat] == Some(true)));
/// #     }
/// #     fn outcome(&self) -> Option<Ranks> { self.0.contains(&100).then(|| Ranks::by_score(self.0)) }
/// # }
/// let mut race = Offline::<Race>::new(&(), vec![Name::lossy("Ada"), Name::lossy("Bot")], 7)?;
/// let mut now = Duration::ZERO;
/// while race.view(Some(0)).world.outcome().is_none() {
///     now += Duration::from_millis(40);
///     race.advance(now, |_game, seat| seat == 0, |_event| {});
/// }
/// // The first frame runs one tick, and the other 99 take 1.65 s.
/// assert_eq!((race.view(None).world.0, now.as_millis()), ([100, 0], 1720));
/// # Ok::<(), SetupError>(())
/// ```
pub struct Offline<G> {
    game: G,
    names: Vec<Name>,
    /// It starts with the first frame.
    clock: Option<Clock>,
    phase: f32,
}

impl<G: Game> Offline<G> {
    /// A match with a seat for each name.
    pub fn new(setup: &G::Setup, names: Vec<Name>, seed: u64) -> Result<Self, SetupError> {
        let new = |seats| G::new(setup, seats, seed);
        Ok(Self {
            game: new_game(&GameInfo::of::<G>(), names.len(), new)?,
            names,
            clock: None,
            phase: 0.0,
        })
    }

    /// Runs every tick that is due, until the game has an outcome. `controls` gives each seat's
    /// input. After a hitch, it makes up a quarter of a second at most.
    pub fn advance(
        &mut self,
        now: Duration,
        mut controls: impl FnMut(&G, usize) -> G::Input,
        mut events: impl FnMut(G::Event),
    ) {
        let clock = self
            .clock
            .get_or_insert_with(|| Clock::new(now, G::TICK_RATE));
        clock.forgive(now);
        while clock.is_due(now) && self.game.outcome().is_none() {
            // Packed and unpacked, as it would be online.
            let input = |seat| Some(G::Input::unpack(controls(&self.game, seat).pack()));
            let inputs: PerSeat<_> = (0..self.names.len()).map(input).collect();
            self.game.step(&inputs, &mut events);
            clock.pass(1);
        }
        self.phase = clock.phase(now);
    }

    /// The match to draw, for the player in `seat`.
    pub fn view(&self, seat: Option<usize>) -> View<'_, G> {
        View {
            world: &self.game,
            seat,
            names: &self.names,
            absent: SeatSet::default(),
            agreed: &[],
            phase: self.phase,
        }
    }
}
