//! Options that several commands share.

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use carom_net::{Netcode, Replay, file, udp};
use carom_sim::Rules;
use clap::{Args, ValueEnum};

#[derive(Args)]
pub struct RulesFile {
    /// A rules file in TOML [default: the classic rules]
    #[arg(long = "rules", id = "rules", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

impl RulesFile {
    pub fn load(&self) -> Result<Rules> {
        let Some(path) = &self.path else {
            return Ok(Rules::classic());
        };
        let read = || -> Result<Rules> {
            let text = io::read_to_string(&file::read(path, Rules::MAX_FILE_BYTES)?[..])?;
            Ok(Rules::from_toml(&text)?)
        };
        read().with_context(|| path.display().to_string())
    }
}

#[derive(Args)]
pub struct ReplayFile {
    /// Save the match's replay here
    #[arg(long = "replay", id = "replay", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

impl ReplayFile {
    /// Fails now, rather than after the match.
    pub fn check(&self) -> Result<()> {
        self.write(file::check_writable)
    }

    pub fn save(&self, replay: &Replay) -> Result<()> {
        self.write(|path| replay.save(path))
    }

    fn write(&self, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
        let Some(path) = &self.path else {
            return Ok(());
        };
        write(path).with_context(|| format!("cannot write the replay {}", path.display()))
    }
}

#[derive(Args)]
pub struct NetcodeOptions {
    /// rollback, or lockstep: no prediction, and a queue of three ticks
    #[arg(long, value_name = "MODE", default_value = "rollback")]
    netcode: Netcode,
    /// Fix the input delay at this many ticks [default: follows the link; 3 in lockstep]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(Netcode::MAX_DELAY)))]
    delay: Option<u32>,
}

impl NetcodeOptions {
    pub fn netcode(&self) -> Netcode {
        Netcode {
            delay: self.delay.or(self.netcode.delay),
            ..self.netcode
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Protocol {
    /// Encrypted and refereed
    Native,
    /// The original game's dialect: always lockstep, and not encrypted
    Json,
}

#[derive(Args)]
pub struct Seed {
    /// Fixes how bots play [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Seed {
    pub fn or_random(&self) -> Result<u64> {
        let [a, b, c, d, ..] = udp::random_seed()?;
        Ok(self.seed.unwrap_or(u32::from_le_bytes([a, b, c, d]).into()))
    }
}
