//! The caller's game, as a [`Game`] that the netcode can run.

use std::cell::RefCell;
use std::ffi::{CString, c_void};
use std::rc::Rc;

use carom_net::{Game, GameId, Ranks, SetupError, fold_checksum};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::boundary::abandon_call;
use crate::{CAROM_MAX_EVENTS, CAROM_MAX_SEATS, CaromGame, CaromGameEvent, CaromStatus, CaromTick};

/// Starts matches of a game whose table has been checked.
pub(super) struct GameFactory {
    pub game: CaromGame,
    /// How many copies of the state to make at once, so that no later frame has to.
    pub spares: usize,
}

// SAFETY: it is used only inside calls on its owner, which one thread makes at a time.
unsafe impl Send for GameFactory {}
unsafe impl Sync for GameFactory {}

impl GameFactory {
    pub fn start(&self, setup: &str, seats: u8, seed: u64) -> Result<OwnGame, SetupError> {
        let (game, setup) = (self.game, CString::new(setup).map_err(SetupError::new)?);
        let state = game
            .start
            .map(|start| unsafe { start(game.user, setup.as_ptr(), seats, seed) });
        let state = state.filter(|state| !state.is_null());
        let first = OwnGame {
            state: state.ok_or_else(|| SetupError::new("the game refused it"))?,
            pool: Rc::new(Pool {
                game,
                spares: RefCell::default(),
            }),
            scores: [0; CAROM_MAX_SEATS],
            seats: seats.into(),
            over: false,
        };
        // Dropped together, they all go to the pool.
        drop(Vec::from_iter((0..self.spares).map(|_| first.clone())));
        Ok(first)
    }
}

/// One match's states that are not in use.
struct Pool {
    game: CaromGame,
    spares: RefCell<Vec<*mut c_void>>,
}

impl Drop for Pool {
    fn drop(&mut self) {
        for &state in self.spares.get_mut().iter() {
            self.game
                .release
                .inspect(|release| unsafe { release(state) });
        }
    }
}

/// One of the caller's states, and what its latest step said of the result.
///
/// Each callback is safe to call because the table's owner promised so, and `state` is live.
pub(super) struct OwnGame {
    pub state: *mut c_void,
    pool: Rc<Pool>,
    scores: [i32; CAROM_MAX_SEATS],
    seats: usize,
    over: bool,
}

fn fail(callback: &str) -> ! {
    abandon_call(CaromStatus::GameFailed.because(format_args!("the game's `{callback}` failed")))
}

impl Clone for OwnGame {
    fn clone(&self) -> Self {
        let with = |state| Self {
            state,
            pool: self.pool.clone(),
            ..*self
        };
        let spare = self.pool.spares.borrow_mut().pop();
        if let Some(mut copy) = spare.map(with) {
            copy.clone_from(self);
            return copy;
        }
        let saved = self.pool.game.save.map(|save| unsafe { save(self.state) });
        with(
            saved
                .filter(|state| !state.is_null())
                .unwrap_or_else(|| fail("save")),
        )
    }

    fn clone_from(&mut self, source: &Self) {
        let load = self.pool.game.load;
        if load.map(|load| unsafe { load(self.state, source.state) }) != Some(0) {
            fail("load");
        }
        (self.scores, self.over) = (source.scores, source.over);
    }
}

impl Drop for OwnGame {
    fn drop(&mut self) {
        self.pool.spares.borrow_mut().push(self.state);
    }
}

impl OwnGame {
    fn describe(&self) -> Option<Value> {
        const LONGEST: usize = 1 << 20;
        let describe = self.pool.game.describe?;
        let mut text = vec![0u8; 4096];
        let write =
            |text: &mut [u8]| unsafe { describe(self.state, text.as_mut_ptr().cast(), text.len()) };
        let mut length = write(&mut text);
        if length > LONGEST {
            return Some("over 1 MiB of JSON".into());
        } else if length >= text.len() {
            text.resize(length + 1, 0);
            length = write(&mut text).min(length);
        }
        let text = Some(&text[..length]).filter(|text| !text.is_empty())?;
        Some(serde_json::from_slice(text).unwrap_or_else(|_| String::from_utf8_lossy(text).into()))
    }
}

/// The form in a desync report. The hash comes last, so that a comparison names a field if it can.
impl Serialize for OwnGame {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        json!({ "game": self.describe(), "hash": format!("{:016x}", self.checksum()) })
            .serialize(to)
    }
}

impl Game for OwnGame {
    /// The constants and `new` are never used: a `GameInfo` and a `GameFactory` stand in for them.
    const ID: GameId = GameId::new("", 0);
    type Setup = String;
    type Input = u64;
    type Event = CaromGameEvent;

    fn new(_: &String, _: u8, _: u64) -> Result<Self, SetupError> {
        Err(SetupError::new("only the caller can start its game"))
    }

    fn step(&mut self, inputs: &[Option<u64>], events: impl FnMut(CaromGameEvent)) {
        let mut room = [CaromGameEvent::default(); CAROM_MAX_EVENTS];
        let mut tick = CaromTick {
            inputs: [0; CAROM_MAX_SEATS],
            events: room.as_mut_ptr(),
            event_count: 0,
            scores: [0; CAROM_MAX_SEATS],
            seats: inputs.len() as u8,
            absent: 0,
            over: 0,
        };
        for (seat, input) in inputs.iter().enumerate() {
            tick.inputs[seat] = input.unwrap_or(0);
            tick.absent |= u8::from(input.is_none()) << seat;
        }
        let step = self.pool.game.step;
        if step.map(|step| unsafe { step(self.state, &raw mut tick) }) != Some(0) {
            fail("step");
        }
        (self.scores, self.over) = (tick.scores, tick.over != 0);
        let Some(written) = room.get(..tick.event_count as usize) else {
            let cause = format_args!("a step may give at most {CAROM_MAX_EVENTS} events");
            abandon_call(CaromStatus::GameFailed.because(cause))
        };
        written.iter().copied().for_each(events);
    }

    fn outcome(&self) -> Option<Ranks> {
        self.over
            .then(|| Ranks::by_score(&self.scores[..self.seats]))
    }

    fn score(&self, seat: usize) -> i32 {
        self.scores[seat]
    }

    fn checksum(&self) -> u64 {
        let (hash, mut sum) = (self.pool.game.checksum, 0);
        if hash.map(|hash| unsafe { hash(self.state, &raw mut sum) }) != Some(0) {
            fail("checksum");
        }
        sum
    }

    fn identify(event: &CaromGameEvent) -> u64 {
        fold_checksum(event.kind.into(), event.id)
    }

    fn upgrade_replay(_: u8, _: &[u8]) -> Result<Vec<u8>, String> {
        Err("only the duel has replays of that age".to_owned())
    }
}
