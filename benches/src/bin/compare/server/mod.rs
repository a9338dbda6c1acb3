//! Real matches against the real server binary over loopback, beside a bare forwarder.
//!
//! This process plays every player. Each server is a process of its own, so its CPU time and memory
//! are the kernel's figures for it alone. The servers take turns, and the others are suspended.

mod crowd;
mod flood;
mod forwarder;
mod json;
mod memory;
mod native;
mod network;
mod process;
mod report;
mod script;

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use clap::{Args, ValueEnum, value_parser};

use self::{
    crowd::{Crowd, Load, Turn},
    flood::Flood,
    json::JsonPlayer,
    native::NativePlayer,
    process::{Binary, Process},
    report::{Report, Row},
    script::Script,
};

/// The length of one server's turn.
const TURN_TICKS: usize = 30;
/// Ticks played before each turn and not measured.
const WARM_UP_TICKS: usize = 6;
/// Different matches, which the crowd plays over and over.
const SCRIPTS: u64 = 32;
/// From seating the last match until the server takes its inputs at full speed.
const COUNTDOWN: Duration = Duration::from_secs(3);

#[derive(Args)]
pub struct Options {
    /// Matches at once
    #[arg(long, default_value_t = 1000, value_parser = value_parser!(u32).range(1..=4000))]
    matches: u32,
    /// Half-second turns for each server under each load
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(1..=150))]
    turns: u32,
    /// Matches that come and go while memory is watched
    #[arg(long, default_value_t = 10_000, value_parser = value_parser!(u32).range(10..=1_000_000))]
    churn: u32,
    /// Measure only this
    #[arg(long)]
    only: Option<Part>,
    /// The carom-server binary [default: build it with cargo]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Be the forwarder
    #[arg(long, hide = true)]
    forward: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Load,
    Memory,
}

pub fn run(options: &Options) -> Result<Report> {
    if options.forward {
        match forwarder::run()? {}
    }
    let binary = Binary::find(options.binary.clone())?;
    let mut report = Report::default();
    if options.only != Some(Part::Memory) {
        report.rows = load(&binary, options.matches as usize, options.turns as usize)?;
    }
    if options.only != Some(Part::Load) {
        eprintln!("{} matches come and go", options.churn);
        report.memory = Some(memory::measure(&binary, options.churn as usize)?);
    }
    Ok(report)
}

fn load(binary: &Binary, matches: usize, turns: usize) -> Result<Vec<Row>> {
    eprintln!("seating {matches} matches at each server");
    let ticks = 3 * turns * (WARM_UP_TICKS + TURN_TICKS);
    let scripts: Vec<_> = (0..SCRIPTS).map(|seed| Script::new(seed, ticks)).collect();
    let script = |game: usize| &scripts[game % scripts.len()];

    let mut carom = Crowd::seat(binary.start(&[])?, matches, |game| {
        NativePlayer::dialing(game, script(game))
    })?;
    let mut forwarder = Crowd::seat(Process::forwarder()?, matches, |game| {
        NativePlayer::linked(game, script(game))
    })?;
    let mut flood = Flood::new(turns * (WARM_UP_TICKS + TURN_TICKS));
    std::thread::sleep(COUNTDOWN);
    let mut json = Crowd::seat(binary.start(&["--allow-json"])?, matches, |game| {
        JsonPlayer::pair(script(game))
    })?;

    eprintln!("playing");
    let [mut paced, mut saturated]: [[Vec<Turn>; 3]; 2] = Default::default();
    for _ in 0..turns {
        for (results, load) in [(&mut paced, Load::Paced), (&mut saturated, Load::Saturated)] {
            results[0].push(carom.play(load, None)?);
            results[1].push(json.play(load, None)?);
            results[2].push(forwarder.play(load, None)?);
        }
    }
    let rss = [
        carom.server.rss_mib()?,
        json.server.rss_mib()?,
        forwarder.server.rss_mib()?,
    ];
    let flooded = (0..turns)
        .map(|_| carom.play(Load::Paced, Some(&mut flood)))
        .collect::<Result<Vec<_>>>()?;

    let mut rows: Vec<_> = ["carom", "carom-json", "forwarder"]
        .into_iter()
        .enumerate()
        .map(|(index, engine)| {
            Row::new(
                engine,
                matches,
                rss[index],
                &paced[index],
                &saturated[index],
            )
        })
        .collect();
    rows[0].flood = Some(report::Flooded::new(carom.server.rss_mib()?, &flooded));
    Ok(rows)
}
