//! The results, and their table.

use std::fmt;
use std::time::Duration;

use carom_sim::TICKS_PER_SECOND;
use serde::Serialize;

use super::Metered;
use super::meter::Meter;
use super::setup::{Controls, Setup};
use crate::median;

/// Each second's meter counts two players.
const PLAYER_TICKS: f64 = 2.0 * TICKS_PER_SECOND as f64;

#[derive(Serialize)]
pub struct Report {
    pub rows: Vec<Row>,
    pub outage: [Outage; 3],
}

/// What became of a match whose link was cut for three seconds.
#[derive(Serialize)]
pub struct Outage {
    pub engine: &'static str,
    pub survived: bool,
}

/// Figures for one player and one tick.
#[derive(Serialize)]
pub struct Row {
    link: String,
    controls: &'static str,
    engine: &'static str,
    wire_bytes_per_tick: f64,
    packets_per_tick: f64,
    /// GGRS's leaves out the game altogether. Carom's still moves, saves and restores two ships.
    ns_per_tick: f64,
    ns_per_tick_with_game: f64,
    /// In real time, among many other matches.
    cold_ns_per_tick_with_game: f64,
    allocations_per_tick: f64,
    stalled_share: f64,
}

impl Row {
    /// Counts are means. Times are those of the median second, which leaves out interruptions.
    pub(super) fn new(setup: &Setup, engine: &'static str, game: &Metered, bare: &Metered) -> Self {
        let (real_time, sprints) = game.phases();
        let mean = |count: fn(&Meter) -> f64| {
            real_time.iter().map(count).sum::<f64>() / real_time.len() as f64 / PLAYER_TICKS
        };
        let typical = |seconds: &[Meter], time: fn(&Meter) -> Duration| {
            let mut times: Vec<_> = seconds
                .iter()
                .map(|second| time(second).as_nanos() as f64)
                .collect();
            median(&mut times) / PLAYER_TICKS
        };
        Self {
            link: format!(
                "{}ms-{}%",
                setup.link.round_trip_ms, setup.link.loss_percent
            ),
            controls: match setup.controls {
                Controls::Keys => "keys",
                Controls::Analog => "analog",
            },
            engine,
            wire_bytes_per_tick: mean(|second| second.wire_bytes as f64),
            packets_per_tick: mean(|second| second.packets as f64),
            ns_per_tick: typical(bare.phases().1, |second| second.library),
            ns_per_tick_with_game: typical(sprints, |second| second.library + second.game),
            cold_ns_per_tick_with_game: typical(real_time, |second| second.library + second.game),
            allocations_per_tick: mean(|second| second.allocations as f64),
            stalled_share: mean(|second| second.stalled_ticks as f64),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "For one player and one tick:\n")?;
        writeln!(
            f,
            "link       controls engine         bytes packets      ns  with game    cold allocations stalled"
        )?;
        for row in &self.rows {
            writeln!(
                f,
                "{:10} {:8} {:12} {:7.1} {:7.2} {:7.0} {:10.0} {:7.0} {:11.3} {:6.2}%",
                row.link,
                row.controls,
                row.engine,
                row.wire_bytes_per_tick,
                row.packets_per_tick,
                row.ns_per_tick,
                row.ns_per_tick_with_game,
                row.cold_ns_per_tick_with_game,
                row.allocations_per_tick,
                row.stalled_share * 100.0,
            )?;
        }
        writeln!(f, "\nAfter a 3 s outage:")?;
        for Outage { engine, survived } in &self.outage {
            writeln!(
                f,
                "  {engine:12} {}",
                if *survived {
                    "plays on"
                } else {
                    "has ended the match"
                }
            )?;
        }
        writeln!(
            f,
            "\nCarom encrypts, which GGRS does not, and goes through its relay, with the delay and loss\nsplit over the two hops."
        )
    }
}
