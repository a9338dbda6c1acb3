//! Recorded matches, and the search for where two runs part.

mod desync;
mod difference;
mod format;
mod json;
mod playback;
mod verify;

use std::ops::{Deref, DerefMut};

pub use self::{
    desync::{DesyncReport, ReportError},
    difference::Difference,
    format::{MAX_REPLAY_BYTES, ReplayError},
    playback::Playback,
    verify::Mismatch,
};
use crate::game::{
    Game, GameId, GameInfo, Log, MAX_SEATS, Name, Packed, PackedSetup, Report, Run, SetupError,
    Verdict, new_game,
};

/// The most bytes of JSON in a replay's setup. A match on one machine may have a larger one than a
/// server can send, and a rules file grows when it is written as JSON.
const MAX_SETUP_BYTES: usize = 4 * PackedSetup::MAX_BYTES;

/// A whole match of any game, as a server keeps it. Running it takes a [`Replay`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recording {
    /// What was played.
    pub game: GameId,
    /// What the game started from.
    pub setup: PackedSetup,
    /// Its seed.
    pub seed: u64,
    /// The players, by seat.
    pub names: Vec<Name>,
    /// The inputs, for each of the verdict's ticks.
    pub log: Log,
    /// The running hash after every [`Self::CHECKSUM_TICKS`], as far as it is known.
    pub checksums: Vec<u64>,
    /// How it ended.
    pub verdict: Verdict,
}

impl Recording {
    /// Ticks between a recording's checksums.
    pub const CHECKSUM_TICKS: u32 = 120;

    /// The checksum that a recording keeps of a report, if it keeps one.
    pub fn checksum_of(report: &Report) -> Option<u64> {
        match report {
            Report::Checkpoint(at) if at.tick.is_multiple_of(Self::CHECKSUM_TICKS) => {
                Some(at.checksum)
            }
            _ => None,
        }
    }
}

/// A [`Recording`] of a game that this program can run, and whose fields it reads as its own.
/// `docs/replays.md` specifies the file.
#[derive(Clone)]
pub struct Replay<G: Game> {
    recording: Recording,
    setup: G::Setup,
    /// The game before its first tick.
    start: G,
}

impl<G: Game> Replay<G> {
    /// Checks that a recording is of this game, and that the game can start from it.
    pub fn new(recording: Recording) -> Result<Self, ReplayError> {
        Self::with_game(recording, &GameInfo::of::<G>(), G::new)
    }

    fn with_game(
        recording: Recording,
        info: &GameInfo,
        new: impl FnOnce(&G::Setup, u8, u64) -> Result<G, SetupError>,
    ) -> Result<Self, ReplayError> {
        if recording.game != info.id {
            return Err(ReplayError::OtherGame {
                recorded: recording.game,
                expected: info.id,
            });
        }
        let seats = recording.log.seats() as u8;
        if !info.seats.contains(&seats) || recording.log.input_bytes() != info.input_bytes {
            return Err(ReplayError::Damaged(
                "its seats or inputs are not those of the game".to_owned(),
            ));
        }
        let setup = recording.setup.unpack_within(MAX_SETUP_BYTES)?;
        Ok(Self::started(
            new_game(info, seats.into(), |seats| {
                new(&setup, seats, recording.seed)
            })?,
            setup,
            recording,
        ))
    }

    pub(crate) fn started(start: G, setup: G::Setup, recording: Recording) -> Self {
        Self {
            recording,
            setup,
            start,
        }
    }

    /// Plays each tick's inputs until the game is decided, they run out or four hours have passed.
    /// A match that is not decided by then is recorded as abandoned.
    pub fn from_inputs<Tick: IntoIterator<Item = Option<G::Input>>>(
        setup: &G::Setup,
        seed: u64,
        names: &[Name],
        inputs: impl IntoIterator<Item = Tick>,
    ) -> Result<Self, SetupError> {
        let info = GameInfo::of::<G>();
        let start = new_game(&info, names.len(), |seats| G::new(setup, seats, seed))?;
        let recording = Self::play(
            &start,
            &info,
            PackedSetup::within(setup, MAX_SETUP_BYTES)?,
            seed,
            names,
            inputs,
        );
        Ok(Self::started(start, setup.clone(), recording))
    }

    /// [`from_inputs`](Self::from_inputs), for a game that any setup starts, with no seed.
    pub fn record<const SEATS: usize>(
        setup: &G::Setup,
        names: [Name; SEATS],
        inputs: impl IntoIterator<Item = [impl Into<G::Input>; SEATS]>,
    ) -> Self
    where
        G: for<'a> From<&'a G::Setup>,
    {
        const { assert!(*G::SEATS.start() as usize <= SEATS && SEATS <= *G::SEATS.end() as usize) };
        let inputs = inputs
            .into_iter()
            .map(|tick| tick.map(|input| Some(input.into())));
        let (start, packed) = (
            G::from(setup),
            PackedSetup::within(setup, usize::MAX).expect("a setup has a JSON form"),
        );
        let recording = Self::play(&start, &GameInfo::of::<G>(), packed, 0, &names, inputs);
        Self::started(start, setup.clone(), recording)
    }

    pub(crate) fn play<Tick: IntoIterator<Item = Option<G::Input>>>(
        start: &G,
        info: &GameInfo,
        setup: PackedSetup,
        seed: u64,
        names: &[Name],
        inputs: impl IntoIterator<Item = Tick>,
    ) -> Recording {
        let (mut run, mut log) = (
            Run::new(start.clone()),
            Log::new(names.len(), info.input_bytes),
        );
        let (mut checksums, mut inputs) = (
            Vec::new(),
            inputs.into_iter().take(info.max_ticks() as usize),
        );
        while !run.is_decided()
            && let Some(tick) = inputs.next()
        {
            let mut tick = tick.into_iter().fuse();
            (0..MAX_SEATS).for_each(|seat| log.push(seat, tick.next().flatten().map(Packed::pack)));
            run.step(
                &log,
                |_| {},
                |report| checksums.extend(Recording::checksum_of(&report)),
            );
        }
        Recording {
            game: info.id,
            setup,
            seed,
            names: names.to_vec(),
            verdict: run.verdict(&log),
            log,
            checksums,
        }
    }

    /// What the game started from.
    pub fn setup(&self) -> &G::Setup {
        &self.setup
    }

    /// A seat's input for each tick, or `None` where it was absent.
    pub fn inputs(&self, seat: usize) -> impl Iterator<Item = Option<G::Input>> {
        (0..self.log.ticks()).map(move |tick| self.log.get(tick, seat).map(G::Input::unpack))
    }
}

impl<G: Game> Deref for Replay<G> {
    type Target = Recording;

    fn deref(&self) -> &Recording {
        &self.recording
    }
}

impl<G: Game> DerefMut for Replay<G> {
    fn deref_mut(&mut self) -> &mut Recording {
        &mut self.recording
    }
}

impl<G: Game> PartialEq for Replay<G> {
    fn eq(&self, other: &Self) -> bool {
        self.recording == other.recording
    }
}

impl<G: Game> std::fmt::Debug for Replay<G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.recording.fmt(f)
    }
}
