//! Real matches against the real server binary over loopback, beside a bare forwarder.
//!
//! This process plays every player. Each server is a process of its own, so its CPU time and memory
//! are the kernel's figures for it alone. The servers take turns, and the others are suspended.

mod browser;
mod crowd;
mod flood;
mod forwarder;
mod json;
mod memory;
pub mod native;
pub mod network;
pub mod process;
mod report;
mod script;

use std::{path::PathBuf, thread, time::Duration};

use anyhow::{Result, bail};
use carom_server::Program;
use clap::{Args, Parser, ValueEnum, value_parser};

use self::{
    browser::{Channels, WebSockets},
    crowd::{Crowd, Load, Turn},
    flood::Flood,
    json::JsonPlayer,
    native::NativePlayer,
    network::{Network, Transport},
    process::{ANY_PORT, Binary, Process},
    report::{Flooded, Report, Row},
    script::{RULES_FILE, Script},
};
use crate::tag::Tag;

/// The length of one server's turn.
const TURN_TICKS: usize = 30;
/// Ticks played before each turn and not measured.
const WARM_UP_TICKS: usize = 6;
/// Matches start up to this far apart, so that their checksums do not all fall on one tick.
const STAGGER_TICKS: usize = carom_netcode::CHECK_INTERVAL as usize;
/// Different matches, which the crowd plays over and over.
const SCRIPTS: u64 = 32;
/// From seating the last match until the server takes its inputs at full speed.
const COUNTDOWN: Duration = Duration::from_secs(3);

#[derive(Args)]
pub struct Options {
    /// Duels at once
    #[arg(long, default_value_t = 1000, value_parser = value_parser!(u32).range(1..=4000))]
    matches: u32,
    /// Matches of eight at once
    #[arg(long, default_value_t = 250, value_parser = value_parser!(u32).range(1..=1000))]
    eights: u32,
    /// Duels at once over WebSocket, and then over WebRTC
    #[arg(long, default_value_t = 500, value_parser = value_parser!(u32).range(1..=2000))]
    browsers: u32,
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
    /// Be this server
    #[arg(long, hide = true)]
    be: Option<Role>,
    /// The flags for that server
    #[arg(last = true, hide = true)]
    flags: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// The next four
    Load,
    Duel,
    Eight,
    Websocket,
    Webrtc,
    Memory,
}

#[derive(Clone, Copy, ValueEnum)]
enum Role {
    Forwarder,
    Tag,
}

impl Options {
    fn wants(&self, part: Part) -> bool {
        self.only
            .is_none_or(|only| only == part || only == Part::Load && part != Part::Memory)
    }
}

pub fn run(options: &Options) -> Result<Report> {
    match options.be {
        Some(Role::Forwarder) => match forwarder::run()? {},
        Some(Role::Tag) => {
            let own = ["tag".to_owned(), format!("--listen={ANY_PORT}")];
            let args = carom_server::Args::parse_from(own.iter().chain(&options.flags));
            Program::<Tag>::new().run(&args);
            bail!("the server has stopped");
        }
        None => {}
    }
    let binary = Binary::find(options.binary.clone(), RULES_FILE)?;
    let (matches, turns) = (options.matches as usize, options.turns as usize);
    let mut report = Report::default();
    if options.wants(Part::Duel) {
        report.rows.extend(duels(&binary, matches, turns)?);
        // Half the matches, so that this process has time to send the flood.
        report.rows[0].flood = Some(flooded(&binary, matches.div_ceil(2), turns)?);
    }
    if options.wants(Part::Eight) {
        report
            .rows
            .push(eights(&binary, options.eights as usize, turns)?);
    }
    let count = options.browsers as usize;
    if options.wants(Part::Websocket) {
        report.rows.push(browsers(
            "carom-websocket",
            WebSockets::open,
            &binary,
            count,
            turns,
        )?);
    }
    if options.wants(Part::Webrtc) {
        report.rows.push(browsers(
            "carom-webrtc",
            Channels::open,
            &binary,
            count,
            turns,
        )?);
    }
    if options.wants(Part::Memory) {
        eprintln!("{} matches come and go", options.churn);
        report.memory = Some(memory::measure(&binary, options.churn as usize)?);
    }
    Ok(report)
}

/// Scripts that last for this many turns.
fn scripts(new: fn(u64, usize) -> Script, turns: usize) -> Vec<Script> {
    let ticks = STAGGER_TICKS + turns * (WARM_UP_TICKS + TURN_TICKS);
    (0..SCRIPTS).map(|seed| new(seed, ticks)).collect()
}

/// Seats matches at one of Carom's servers, and waits for them to begin.
fn seat_over(
    server: Process,
    transport: impl Transport + 'static,
    matches: usize,
    scripts: &[Script],
) -> Result<Crowd<NativePlayer<'_>>> {
    let dialing = |game| NativePlayer::dialing(game, &scripts[game % scripts.len()]);
    let crowd = Crowd::seat(server, transport, matches, scripts[0].seats(), dialing)?;
    thread::sleep(COUNTDOWN);
    Ok(crowd)
}

/// The same, over UDP.
fn seat(server: Process, matches: usize, scripts: &[Script]) -> Result<Crowd<NativePlayer<'_>>> {
    let network = Network::new(server.address)?;
    seat_over(server, network, matches, scripts)
}

fn duels(binary: &Binary, matches: usize, turns: usize) -> Result<[Row; 3]> {
    eprintln!("{matches} duels at each server");
    let scripts = scripts(Script::duel, 2 * turns);
    let script = |game: usize| &scripts[game % scripts.len()];
    let linked = |game| NativePlayer::linked(game, script(game));
    let unity = |game| JsonPlayer::pair(script(game));
    let server = Process::own("forwarder", &[])?;
    let network = Network::new(server.address)?;
    let mut forwarder = Crowd::seat(server, network, matches, 2, linked)?;
    let mut carom = seat(binary.start(&[])?, matches, &scripts)?;
    let server = binary.start(&["--allow-json"])?;
    let network = Network::new(server.address)?;
    let mut json = Crowd::seat(server, network, matches, 2, unity)?;

    let [mut paced, mut saturated]: [[Vec<Turn>; 3]; 2] = Default::default();
    for _ in 0..turns {
        for (results, load) in [(&mut paced, Load::Paced), (&mut saturated, Load::Saturated)] {
            results[0].push(carom.play(load, None)?);
            // The floor goes between the two, so that each meets the machine in the same state.
            results[2].push(forwarder.play(load, None)?);
            results[1].push(json.play(load, None)?);
        }
    }
    let row = |index: usize, engine, server| {
        Row::new(engine, matches, server, &paced[index], &saturated[index])
    };
    Ok([
        row(0, "carom", &carom.server)?,
        row(1, "carom-json", &json.server)?,
        row(2, "forwarder", &forwarder.server)?,
    ])
}

fn flooded(binary: &Binary, matches: usize, turns: usize) -> Result<Flooded> {
    eprintln!("{matches} duels under a flood");
    let scripts = scripts(Script::duel, turns);
    let mut flood = Flood::new(turns * (WARM_UP_TICKS + TURN_TICKS));
    let mut crowd = seat(binary.start(&[])?, matches, &scripts)?;
    let turns = (0..turns).map(|_| crowd.play(Load::Paced, Some(&mut flood)));
    let turns = turns.collect::<Result<Vec<_>>>()?;
    Ok(Flooded::new(matches, crowd.server.rss_mib()?, &turns))
}

fn eights(binary: &Binary, matches: usize, turns: usize) -> Result<Row> {
    eprintln!("{matches} matches of eight");
    let scripts = scripts(Script::tag, 2 * turns);
    let crowd = seat(Process::own("tag", &binary.flags())?, matches, &scripts)?;
    alone("carom-8", crowd, matches, turns)
}

fn browsers<T: Transport + 'static>(
    engine: &'static str,
    open: fn(&Process, usize) -> Result<T>,
    binary: &Binary,
    matches: usize,
    turns: usize,
) -> Result<Row> {
    eprintln!("{matches} duels for {engine}");
    let scripts = scripts(Script::duel, 2 * turns);
    // With no page in its folder, the server would warn.
    let web = tempfile::tempdir()?;
    std::fs::write(web.path().join("index.html"), "")?;
    let server = binary.start(&[
        "--http",
        "127.0.0.1:0",
        "--web",
        &web.path().to_string_lossy(),
    ])?;
    let transport = open(&server, 2 * matches)?;
    alone(
        engine,
        seat_over(server, transport, matches, &scripts)?,
        matches,
        turns,
    )
}

/// Measures a server that takes turns with no other.
fn alone(
    engine: &'static str,
    mut crowd: Crowd<NativePlayer>,
    matches: usize,
    turns: usize,
) -> Result<Row> {
    let [mut paced, mut saturated]: [Vec<Turn>; 2] = Default::default();
    for _ in 0..turns {
        paced.push(crowd.play(Load::Paced, None)?);
        saturated.push(crowd.play(Load::Saturated, None)?);
    }
    Row::new(engine, matches, &crowd.server, &paced, &saturated)
}
