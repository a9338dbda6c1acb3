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

use std::{
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use clap::{Args, ValueEnum, value_parser};

use self::{
    crowd::{Crowd, Load, Turn},
    flood::Flood,
    json::JsonPlayer,
    native::NativePlayer,
    process::{Binary, Process},
    report::{Flooded, Report, Row},
    script::Script,
};

/// The length of one server's turn.
const TURN_TICKS: usize = 30;
/// Ticks played before each turn and not measured.
const WARM_UP_TICKS: usize = 6;
/// Matches start up to this far apart, so that their checksums do not all fall on one tick.
const STAGGER_TICKS: usize = carom_net::CHECK_INTERVAL as usize;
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
    #[arg(long, default_value_t = 15, value_parser = value_parser!(u32).range(1..=150))]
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
    let ticks = turns * (WARM_UP_TICKS + TURN_TICKS);
    let scripts: Vec<_> = (0..SCRIPTS)
        .map(|seed| Script::new(seed, STAGGER_TICKS + 2 * ticks))
        .collect();
    let script = |game: usize| &scripts[game % scripts.len()];
    let dialing = |game| NativePlayer::dialing(game, script(game));
    let linked = |game| NativePlayer::linked(game, script(game));
    let unity = |game| JsonPlayer::pair(script(game));

    // Half the matches, so that this process has time to send the flood.
    let half = matches.div_ceil(2);
    let mut besieged = Crowd::seat(binary.start(&[])?, half, dialing)?;
    let mut carom = Crowd::seat(binary.start(&[])?, matches, dialing)?;
    let countdown = Instant::now();
    let mut flood = Flood::new(ticks);
    let mut forwarder = Crowd::seat(Process::forwarder()?, matches, linked)?;
    let mut json = Crowd::seat(binary.start(&["--allow-json"])?, matches, unity)?;
    thread::sleep(COUNTDOWN.saturating_sub(countdown.elapsed()));

    eprintln!("playing");
    let [mut paced, mut saturated]: [[Vec<Turn>; 3]; 2] = Default::default();
    for _ in 0..turns {
        for (results, load) in [(&mut paced, Load::Paced), (&mut saturated, Load::Saturated)] {
            results[0].push(carom.play(load, None)?);
            // The floor goes between the two, so that each meets the machine in the same state.
            results[2].push(forwarder.play(load, None)?);
            results[1].push(json.play(load, None)?);
        }
    }
    let row = |index: usize, engine, server: &Process| {
        anyhow::Ok(Row::new(
            engine,
            matches,
            server.rss_mib()?,
            &paced[index],
            &saturated[index],
        ))
    };
    let mut rows = vec![
        row(0, "carom", &carom.server)?,
        row(1, "carom-json", &json.server)?,
        row(2, "forwarder", &forwarder.server)?,
    ];

    let flooded = (0..turns).map(|_| besieged.play(Load::Paced, Some(&mut flood)));
    let flooded = flooded.collect::<Result<Vec<_>>>()?;
    rows[0].flood = Some(Flooded::new(half, besieged.server.rss_mib()?, &flooded));
    Ok(rows)
}
