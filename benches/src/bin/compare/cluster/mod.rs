//! Real clients against real servers over loopback: restarts, handovers and the shared lobby.
//!
//! This process runs every client on one core. The servers and their store share another.

mod ageing;
mod crowd;
mod lobby;
mod outages;
mod report;

use std::{net::SocketAddr, path::PathBuf, time::Duration};

use anyhow::Result;
use clap::{Args, ValueEnum, value_parser};

use self::{lobby::Meeting, report::Report};
use crate::server::process::{ANY_PORT, Binary, Process};

/// The classic rules, with the time and the health to play on long after five minutes.
const RULES_FILE: &str = "ship.health = 10000\nmatch.time_limit = 3600\n";
const SERVERS: usize = 3;
/// For servers that have just started to be sure of each other.
const JOINING: Duration = Duration::from_millis(2500);

#[derive(Args)]
pub struct Options {
    /// Five-minute-old duels at the server that goes; a single one is measured too
    #[arg(long, default_value_t = 1000, value_parser = value_parser!(u32).range(1..=4000))]
    matches: u32,
    /// How often a server goes in each way
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..=10))]
    rounds: u32,
    /// Players who call the lobby each second; it is also given as many as it takes
    #[arg(long, default_value_t = 2000, value_parser = value_parser!(u32).range(10..=100_000))]
    rate: u32,
    /// Add this many milliseconds to every player's round trip
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = value_parser!(u32).range(0..=300))]
    round_trip: u32,
    /// Measure only this (may be repeated)
    #[arg(long)]
    only: Vec<Part>,
    /// The carom-server binary [default: build it with cargo]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// kill -9 of a server that is alone, and a new one at once
    Restart,
    /// SIGTERM to one of three
    Handover,
    /// kill -9 of one of three
    Failover,
    Lobby,
}

impl Options {
    fn round_trip(&self) -> Duration {
        Duration::from_millis(self.round_trip.into())
    }

    fn wants(&self, part: Part) -> bool {
        self.only.is_empty() || self.only.contains(&part)
    }
}

pub fn run(options: &Options) -> Result<Report> {
    let mut binary = Binary::find(options.binary.clone(), RULES_FILE)?;
    // Each server of a cluster would warn that it is on loopback.
    binary.log = "error";
    let mut report = Report::default();
    let ways = [Part::Restart, Part::Handover, Part::Failover];
    let ways = Vec::from_iter(ways.into_iter().filter(|&way| options.wants(way)));
    let mut sizes = vec![1, options.matches as usize];
    sizes.dedup();
    for matches in sizes.into_iter().filter(|_| !ways.is_empty()) {
        let rows = outages::measure(&binary, matches, &ways, options)?;
        report.outages.extend(rows);
    }
    if options.wants(Part::Lobby) {
        for servers in [SERVERS, 1] {
            for meeting in [Meeting::Queue, Meeting::Rooms] {
                for rate in [Some(options.rate), None] {
                    let row =
                        lobby::measure(&binary, servers, meeting, rate, options.round_trip())?;
                    report.lobby.push(row);
                }
            }
        }
    }
    Ok(report)
}

/// Starts a server, in the cluster of a store if one is given.
fn start(binary: &Binary, address: SocketAddr, store: Option<&Process>) -> Result<Process> {
    let mut flags = vec![format!("--metrics={ANY_PORT}")];
    flags.extend(store.map(|store| format!("--cluster=redis://{}", store.address)));
    binary.start_at(address, &Vec::from_iter(flags.iter().map(String::as_str)))
}
