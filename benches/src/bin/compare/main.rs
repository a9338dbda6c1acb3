//! Measures Carom and its peers in one run.

mod allocator;
#[cfg(target_os = "linux")]
mod cluster;
mod controls;
mod netcode;
#[cfg(target_os = "linux")]
mod server;
mod step;
mod tag;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use serde::Serialize;

/// Measures Carom and its peers in one run
#[derive(Parser)]
#[command(name = "compare")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object instead of a table
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Time the simulation's step beside Box2D's and Rapier's
    Step(step::Options),
    /// Count what a player sends, allocates and spends, beside GGRS
    Netcode(netcode::Options),
    /// Load the server over loopback, beside a bare forwarder
    #[cfg(target_os = "linux")]
    Server(server::Options),
    /// Time restarts, handovers and the shared lobby; it needs valkey-server or redis-server
    #[cfg(target_os = "linux")]
    Cluster(cluster::Options),
}

fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    if cfg!(debug_assertions) {
        eprintln!("warning: these times mean little without --release");
    }
    let printed = match command {
        #[cfg(target_os = "linux")]
        Command::Cluster(options) => cluster::run(&options).and_then(|report| print(&report, json)),
        Command::Netcode(options) => netcode::run(&options).and_then(|report| print(&report, json)),
        #[cfg(target_os = "linux")]
        Command::Server(options) => server::run(&options).and_then(|report| print(&report, json)),
        Command::Step(options) => step::run(&options).and_then(|report| print(&report, json)),
    };
    printed.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// A report displays as a table, and serializes as an object with lists of rows.
fn print(report: &(impl Serialize + std::fmt::Display), json: bool) -> anyhow::Result<()> {
    use std::io::Write;
    let text = if json {
        serde_json::to_string(report)? + "\n"
    } else {
        report.to_string()
    };
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}

/// The middle of some measurements, which it sorts.
fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
