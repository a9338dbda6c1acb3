//! `verify` and `diff`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use carom_net::{DesyncReport, Replay, ReplayError, ReportError, file};
use clap::Args;

use crate::{
    output::{Format, fail, say},
    summary::Summary,
};

#[derive(Args)]
pub struct Verify {
    /// A replay file
    replay: PathBuf,
    #[command(flatten)]
    format: Format,
}

impl Verify {
    pub fn execute(self) -> Result<()> {
        let path = self.replay.display();
        let replay = Replay::load(&self.replay).with_context(|| path.to_string())?;
        replay
            .verify()
            .or_else(|mismatch| fail(format_args!("{path}: {mismatch}")))?;
        self.format.tell("The replay runs as it was recorded.");
        self.format.print(&Summary {
            verdict: replay.verdict,
            names: replay.names,
            own: None,
        })
    }
}

#[derive(Args)]
pub struct Diff {
    /// A replay or a desync report
    a: PathBuf,
    /// Another of the same kind
    b: PathBuf,
}

enum Recording {
    Replay(Box<Replay>),
    Report(DesyncReport),
}

impl Diff {
    pub fn execute(self) -> Result<()> {
        let load = |path: &Path| Recording::load(path).with_context(|| path.display().to_string());
        let (difference, sameness) = match (load(&self.a)?, load(&self.b)?) {
            (Recording::Replay(a), Recording::Replay(b)) => {
                (a.diff(&b), "The replays hold the same match.")
            }
            (Recording::Report(a), Recording::Report(b)) => (
                a.diff(&b)?,
                "The reports agree on every tick that both hold.",
            ),
            _ => bail!("a replay cannot be compared with a desync report"),
        };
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

impl Recording {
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
