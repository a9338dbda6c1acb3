//! Recorded matches. The library reads and writes their bytes, and leaves files to the caller.

use std::ffi::{c_char, c_void};
use std::fmt::Display;
use std::mem::MaybeUninit;

use carom_net::{Duel, Game, Name, Recording};
use carom_netcode::{Playback, Replay};
use carom_sim::Input;

use super::holder::{Either, Guarded, either, free};
use super::own_game::{GameFactory, OwnGame};
use crate::boundary::{
    bad_argument, create, fill_from, fill_text, give, guard, parse, require, to_slice,
};
use crate::{
    CaromBool, CaromEvent, CaromGame, CaromGameEvent, CaromInput, CaromRules, CaromStatus,
    CaromVerdict, CaromWorld,
};

/// A playback, and the events of its latest step.
struct Viewer<G: Game, E> {
    playback: Playback<G>,
    events: Vec<E>,
}

impl<G: Game, E: From<G::Event>> Viewer<G, E> {
    fn new(replay: Replay<G>) -> Self {
        Self {
            playback: Playback::new(replay),
            events: Vec::new(),
        }
    }

    fn step(&mut self) -> bool {
        self.events.clear();
        self.playback.step(|event| self.events.push(event.into()))
    }

    fn seek(&mut self, tick: u32) {
        self.events.clear();
        self.playback.seek(tick);
    }
}

/// A recorded match, at one of its ticks.
pub struct CaromReplay(Guarded<AnyViewer>);

type AnyViewer = Either<Viewer<Duel, CaromEvent>, Viewer<OwnGame, CaromGameEvent>>;

impl AnyViewer {
    fn recording(&self) -> &Recording {
        either!(self, viewer => viewer.playback.replay())
    }
}

/// Where a replay stands, and how its match went.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CaromReplayInfo {
    /// The result, whose `ticks` is the replay's length.
    pub verdict: CaromVerdict,
    /// The current tick.
    pub tick: u32,
    /// How many seats the match had.
    pub seats: u8,
}

fn bad_replay(cause: impl Display) -> CaromStatus {
    CaromStatus::BadReplay.because(cause)
}

/// Writes the replay file of a duel that was played on this machine, with no edits. `inputs` has
/// seat 0's and then seat 1's for each tick. A name may be null.
///
/// # Safety
/// The names end in a NUL, `inputs` holds `length` items, and `buffer` has room for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_replay_record(
    rules: Option<&CaromRules>,
    name_zero: *const c_char,
    name_one: *const c_char,
    inputs: *const CaromInput,
    length: usize,
    buffer: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(rules);
        let names = unsafe { [parse("name_zero", name_zero)?, parse("name_one", name_one)?] };
        let names = names.map(|name| name.unwrap_or_else(|| Name::lossy("Player")));
        let (ticks, []) = unsafe { to_slice("inputs", inputs, length) }?.as_chunks::<2>() else {
            return Err(bad_argument("there are two inputs for each tick"));
        };
        let ticks = ticks.iter().map(|tick| tick.map(Input::from));
        let bytes = Replay::<Duel>::record(&rules.0, names, ticks).to_bytes();
        unsafe { fill_from(buffer, capacity, count, &bytes) }
    })
}

/// Opens the bytes of a duel's replay file, at tick 0.
///
/// # Safety
/// `bytes` holds `length` of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_replay_load(
    bytes: *const u8,
    length: usize,
    out: Option<&mut MaybeUninit<*mut CaromReplay>>,
) -> CaromStatus {
    create(out, || {
        let replay = Replay::from_bytes(unsafe { to_slice("bytes", bytes, length) }?);
        let viewer = Viewer::new(replay.map_err(bad_replay)?);
        Ok(CaromReplay(Guarded::new(Either::Duel(viewer))))
    })
}

/// The same for a game of your own.
///
/// # Safety
/// `bytes` holds `length` of them. The game's callbacks outlive the replay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_replay_load_game(
    game: Option<&CaromGame>,
    bytes: *const u8,
    length: usize,
    out: Option<&mut MaybeUninit<*mut CaromReplay>>,
) -> CaromStatus {
    create(out, || {
        require!(game);
        let (info, bytes) = unsafe { (game.info()?, to_slice("bytes", bytes, length)?) };
        // A playback keeps the current state and 64 keyframes.
        let factory = GameFactory {
            game: *game,
            spares: 65,
        };
        let start = |setup: &String, seats, seed| factory.start(setup, seats, seed);
        let replay = Replay::from_bytes_with_game(bytes, &info, start);
        let viewer = Viewer::new(replay.map_err(bad_replay)?);
        Ok(CaromReplay(Guarded::new(Either::Own(viewer))))
    })
}

/// Frees a replay. From inside one of its own callbacks, it does nothing.
///
/// # Safety
/// It has not been freed already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_replay_free(replay: *mut CaromReplay) {
    unsafe { free(replay, |replay| &replay.0) }
}

/// Runs the whole match again, and fails unless it gives the recorded checksums and result.
#[unsafe(no_mangle)]
pub extern "C" fn carom_replay_verify(replay: Option<&CaromReplay>) -> CaromStatus {
    guard(|| {
        require!(replay);
        replay.0.run(|viewer| {
            either!(viewer, viewer => viewer.playback.replay().verify()).map_err(bad_replay)
        })
    })
}

/// Gives the result and the current tick.
#[unsafe(no_mangle)]
pub extern "C" fn carom_replay_info(
    replay: Option<&CaromReplay>,
    out: Option<&mut MaybeUninit<CaromReplayInfo>>,
) -> CaromStatus {
    give(out, || {
        require!(replay);
        let viewer = replay.0.get()?;
        Ok(CaromReplayInfo {
            verdict: viewer.recording().verdict.into(),
            tick: either!(&*viewer, viewer => viewer.playback.tick()),
            seats: viewer.recording().names.len() as u8,
        })
    })
}

/// Writes the name of a seat's player.
///
/// # Safety
/// `buffer` has room for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_replay_name(
    replay: Option<&CaromReplay>,
    seat: u8,
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(replay);
        let viewer = replay.0.get()?;
        let name = viewer.recording().names.get(usize::from(seat));
        let name = name.ok_or_else(|| bad_argument("nobody has that seat"))?;
        unsafe { fill_text(buffer, capacity, count, name.as_str()) }
    })
}

/// Runs one tick, and gives whether there was one to run.
#[unsafe(no_mangle)]
pub extern "C" fn carom_replay_step(
    replay: Option<&CaromReplay>,
    out: Option<&mut MaybeUninit<CaromBool>>,
) -> CaromStatus {
    give(out, || {
        require!(replay);
        replay
            .0
            .run(|viewer| Ok(either!(viewer, viewer => viewer.step()).into()))
    })
}

/// Goes to a tick in either direction, or to the end if that comes first. Going to a tick that has
/// been passed before runs at most a 64th of the match.
#[unsafe(no_mangle)]
pub extern "C" fn carom_replay_seek(replay: Option<&CaromReplay>, tick: u32) -> CaromStatus {
    guard(|| {
        require!(replay);
        replay.0.run(|viewer| {
            either!(viewer, viewer => viewer.seek(tick));
            Ok(())
        })
    })
}

/// Makes `world` a copy of the duel at the current tick, with the events of the latest step.
#[unsafe(no_mangle)]
pub extern "C" fn carom_replay_world(
    replay: Option<&CaromReplay>,
    world: Option<&mut CaromWorld>,
) -> CaromStatus {
    guard(|| {
        require!(replay, world);
        let mut viewer = replay.0.get()?;
        let viewer = viewer.duel()?;
        world.show(viewer.playback.world(), &viewer.events);
        Ok(())
    })
}

/// Gives the state of your own game at the current tick. Only read it.
#[unsafe(no_mangle)]
pub extern "C" fn carom_replay_game_state(
    replay: Option<&CaromReplay>,
    out: Option<&mut MaybeUninit<*const c_void>>,
) -> CaromStatus {
    give(out, || {
        require!(replay);
        Ok(replay.0.get()?.own()?.playback.world().state.cast_const())
    })
}

/// Lists the events of your own game's latest step.
///
/// # Safety
/// `buffer` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_replay_game_events(
    replay: Option<&CaromReplay>,
    buffer: *mut CaromGameEvent,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(replay);
        unsafe { fill_from(buffer, capacity, count, &replay.0.get()?.own()?.events) }
    })
}
