//! Checking a replay against its own inputs, and against another.

use super::{Difference, Recording, Replay};
use crate::game::{Game, Packed, Reason, Run, Verdict};

/// How a replay's inputs fail to give what it recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    /// There are too many or too few inputs, names or checksums for the verdict.
    #[error("its inputs, names and checksums do not fit its length")]
    Length,
    /// The running hash differs.
    #[error("the run parts from the recording between ticks {} and {tick}", tick + 1 - Recording::CHECKSUM_TICKS)]
    Checksum {
        /// The first recorded checksum that differs was taken after this many ticks.
        tick: u32,
    },
    /// The last tick gives another checksum, score or outcome.
    #[error("the run does not end with the recorded result")]
    Verdict,
}

impl Recording {
    pub(super) fn fits_its_length(&self) -> bool {
        let Verdict {
            ticks,
            ranks,
            scores,
            ..
        } = self.verdict;
        let seats = self.log.seats();
        self.log.lengths().iter().all(|&length| length == ticks)
            && self.checksums.len() <= (ticks / Self::CHECKSUM_TICKS) as usize
            && self.names.len() == seats
            && ranks.is_none_or(|ranks| ranks.len() == seats)
            && (scores.is_empty() || scores.len() == seats)
    }
}

impl<G: Game> Replay<G> {
    /// Runs the match again, and checks it against the recorded checksums and result.
    pub fn verify(&self) -> Result<(), Mismatch> {
        self.verify_with(|_| {})
    }

    /// The same, and tells `progress` the tick now and then.
    pub fn verify_with(&self, mut progress: impl FnMut(u32)) -> Result<(), Mismatch> {
        if !self.fits_its_length() {
            return Err(Mismatch::Length);
        }
        let (mut run, mut recorded, mut found) =
            (Run::new(self.start.clone()), self.checksums.iter(), None);
        while run.step(
            &self.log,
            |_| {},
            |report| found = found.or(Recording::checksum_of(&report)),
        ) {
            let Some(found) = found.take() else { continue };
            if recorded.next().is_some_and(|&recorded| recorded != found) {
                return Err(Mismatch::Checksum { tick: run.tick() });
            }
            progress(run.tick());
        }
        if follows(self.verdict, run.verdict(&self.log)) {
            Ok(())
        } else {
            Err(Mismatch::Verdict)
        }
    }

    /// Where two replays first part: in the setup, an input, a checksum or the result.
    /// The players' names are no part of the game, and are not compared.
    pub fn diff(&self, other: &Self) -> Option<Difference> {
        let ticks = [self, other].map(|replay| replay.verdict.ticks);
        let found = (self.recording.setup != other.recording.setup)
            .then(|| Difference::between("setup", &self.setup, &other.setup))
            .flatten()
            .or_else(|| Difference::between("seats", &self.log.seats(), &other.log.seats()))
            .or_else(|| self.diff_ticks(other))
            .or_else(|| Difference::between("length in ticks", &ticks[0], &ticks[1]))
            .or_else(|| Difference::between("result", &self.verdict, &other.verdict))?;
        // A game may make no use of its seed. If it does, the seed explains the rest.
        let is_seeded = found.tick.is_some() && self.start.checksum() != other.start.checksum();
        Difference::between("seed", &self.seed, &other.seed)
            .filter(|_| is_seeded)
            .or(Some(found))
    }

    fn diff_ticks(&self, other: &Self) -> Option<Difference> {
        let mut checksums = self.checksums.iter().zip(&other.checksums);
        (0..self.log.ticks().min(other.log.ticks())).find_map(|tick| {
            let inputs = |seat| [self, other].map(|replay| replay.log.get(tick, seat));
            let found = if let Some(seat) =
                (0..self.log.seats()).find(|&seat| inputs(seat)[0] != inputs(seat)[1])
            {
                let [ours, theirs] = inputs(seat).map(|input| input.map(G::Input::unpack));
                Difference::between(&format!("seat {seat}, input"), &ours, &theirs)?
            } else if (tick + 1).is_multiple_of(Recording::CHECKSUM_TICKS) {
                let (ours, theirs) = checksums.next().filter(|(ours, theirs)| ours != theirs)?;
                Difference::new("checksum", [ours, theirs].map(|sum| format!("{sum:016x}")))
            } else {
                return None;
            };
            Some(found.at(tick + 1))
        })
    }
}

/// Whether a recorded verdict can follow from a log whose run gives `run`.
///
/// Who left or fouled, and how claims were settled, are the recorder's word: inputs cannot show them.
fn follows(recorded: Verdict, run: Verdict) -> bool {
    let (by_the_game, run) = (run.ranks, run.without(recorded.removed));
    let same_state = (recorded.ticks, recorded.checksum, recorded.scores)
        == (run.ticks, run.checksum, run.scores);
    // A server that did not run the game cannot know of an outcome that its players never agreed on.
    let unchecked = recorded.checksum.is_none();
    let undecided = unchecked || same_state && run.ranks.is_none();
    let has_loser = recorded
        .ranks
        .is_some_and(|ranks| ranks.iter().any(|&rank| rank > 1));
    match recorded.reason {
        Reason::Decided(_) => {
            same_state && (recorded.reason, recorded.ranks) == (run.reason, run.ranks)
        }
        Reason::Timeout => has_loser && undecided,
        Reason::Foul(_) => has_loser && (undecided || same_state && recorded.ranks == by_the_game),
        Reason::Desync | Reason::Abandoned => recorded.ranks.is_none() && (unchecked || same_state),
    }
}
