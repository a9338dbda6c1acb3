//! `verify` and `diff`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use carom_netcode::{DesyncReport, Game, Replay, ReplayError, ReportError, file};
use clap::Args;

use crate::{
    output::{Format, fail, progress_bar, say, spinner},
    summary::{Style, Summary},
};

#[derive(Args)]
pub struct Verify {
    /// A replay file
    replay: PathBuf,
    #[command(flatten)]
    format: Format,
}

impl Verify {
    pub(crate) fn execute<G: Game>(self, style: Style) -> Result<()> {
        let path = self.replay.display();
        let replay = Replay::<G>::load(&self.replay).with_context(|| path.to_string())?;
        let progress = progress_bar(replay.verdict.ticks.into(), "ticks");
        let verified = replay.verify_with(|tick| progress.set_position(tick.into()));
        progress.finish_and_clear();
        verified.or_else(|mismatch| fail(format_args!("{path}: {mismatch}")))?;
        self.format.tell("The replay runs as it was recorded.");
        self.format.print(&Summary {
            verdict: replay.verdict,
            names: replay.names.clone(),
            own: None,
            tick_rate: G::TICK_RATE,
            style,
        })
    }
}

#[derive(Args)]
pub struct Diff {
    /// A replay or a desync report
    a: PathBuf,
    /// Another; a report is compared with a replay by running that here
    b: PathBuf,
}

enum Stored<G: Game> {
    Replay(Box<Replay<G>>),
    Report(DesyncReport),
}

impl Diff {
    pub(crate) fn execute<G: Game>(self) -> Result<()> {
        let load =
            |path: &Path| Stored::<G>::load(path).with_context(|| path.display().to_string());
        let progress = spinner("comparing");
        let (difference, sameness) = match (load(&self.a)?, load(&self.b)?) {
            (Stored::Replay(a), Stored::Replay(b)) => {
                (a.diff(&b), "The replays hold the same match.")
            }
            (Stored::Report(a), Stored::Report(b)) => (
                a.diff(&b)?,
                "The reports agree on every tick that both hold.",
            ),
            (Stored::Report(report), Stored::Replay(replay)) => (
                report.diff_replay(*replay)?,
                "The report agrees with the replay.",
            ),
            (Stored::Replay(replay), Stored::Report(report)) => {
                let mut difference = report.diff_replay(*replay)?;
                difference
                    .iter_mut()
                    .for_each(|found| found.values.reverse());
                (difference, "The report agrees with the replay.")
            }
        };
        drop(progress);
        let Some(difference) = difference else {
            return say(sameness);
        };
        say(difference)?;
        fail(format_args!(
            "{} and {} differ",
            self.a.display(),
            self.b.display()
        ))
    }
}

impl<G: Game> Stored<G> {
    fn load(path: &Path) -> Result<Self> {
        let bytes = file::read(path, DesyncReport::MAX_BYTES)?;
        match Replay::from_bytes(&bytes) {
            Err(ReplayError::NotAReplay) => match DesyncReport::from_json(&bytes) {
                Err(ReportError::NotAReport) => bail!("it is neither a replay nor a desync report"),
                report => Ok(Self::Report(report?)),
            },
            replay => Ok(Self::Replay(Box::new(replay?))),
        }
    }
}
