//! `soak`: many seeded matches on the virtual network.

use std::{
    fmt,
    sync::{
        atomic::{AtomicU64, Ordering},
        mpsc,
    },
    thread,
};

use anyhow::Result;
use carom_net::{Reason, netem::Profile};
use carom_server::testkit::{self, Played};
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::{
    options::{NetcodeOptions, RulesFile},
    output::{Format, fail, note},
};

const MAX_MATCHES: u64 = 100_000_000;

#[derive(Args)]
pub struct Soak {
    /// How many matches to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=MAX_MATCHES))]
    matches: u64,
    /// Each player's link to the server
    #[arg(long, value_name = "NAME", default_value = "mobile")]
    #[arg(value_parser = PossibleValuesParser::new(Profile::NAMED.map(|(name, _)| name)).try_map(|name| name.parse::<Profile>()))]
    link: Profile,
    #[command(flatten)]
    netcode: NetcodeOptions,
    #[command(flatten)]
    rules: RulesFile,
    /// The first match's seed; each further match takes the next number
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    format: Format,
}

#[derive(Default, Serialize)]
struct Totals {
    matches: u64,
    finished: u64,
    desyncs: u64,
    disputed: u64,
    ticks: u64,
    stalled_ticks: u64,
    failed_seeds: Vec<u64>,
}

impl Soak {
    pub fn execute(self) -> Result<()> {
        let soak = testkit::Soak {
            link: self.link,
            netcode: self.netcode.netcode(),
            rules: self.rules.load()?,
        };
        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} matches, {eta} left")?
            .progress_chars("#-");
        let progress = ProgressBar::new(self.matches).with_style(style);
        let (started, (results, finished)) = (AtomicU64::new(0), mpsc::channel());
        let mut totals = Totals::default();
        thread::scope(|scope| {
            for results in vec![results; thread::available_parallelism().map_or(1, usize::from)] {
                let next = || {
                    Some(started.fetch_add(1, Ordering::Relaxed))
                        .filter(|&number| number < self.matches)
                };
                let seed_of = |number| self.seed.wrapping_add(number);
                let soak = &soak;
                scope.spawn(move || {
                    std::iter::from_fn(next)
                        .map(seed_of)
                        .try_for_each(|seed| results.send((seed, soak.play(seed))))
                });
            }
            for (seed, played) in finished {
                if played.failed() {
                    progress.suspend(|| {
                        note(format_args!(
                            "Failed ({}; {} desync, {} disputed hits): repeat it with --matches 1 --seed {seed}.",
 played.reason.map_or("no result", Reason::as_str), if played.desync { "a" } else { "no" }, played.disputed
                        ))
                    });
                }
                totals.add(seed, played);
                progress.inc(1);
            }
        });
        progress.finish_and_clear();
        totals.failed_seeds.sort_unstable();
        self.format.print(&totals)?;
        match totals.failed_seeds[..] {
            [] => Ok(()),
            [first, ..] => fail(format_args!(
                "{} of {} matches failed, the first with seed {first}",
                totals.failed_seeds.len(),
                totals.matches
            )),
        }
    }
}

impl Totals {
    fn add(&mut self, seed: u64, played: Played) {
        self.matches += 1;
        self.finished += u64::from(played.finished);
        self.desyncs += u64::from(played.desync);
        self.disputed += u64::from(played.disputed);
        self.ticks += u64::from(played.ticks);
        self.stalled_ticks += played.stalled_ticks;
        self.failed_seeds.extend(played.failed().then_some(seed));
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            matches,
            finished,
            desyncs,
            disputed,
            ticks,
            stalled_ticks,
            ..
        } = self;
        let stalled = 100.0 * *stalled_ticks as f64 / (ticks + stalled_ticks).max(1) as f64;
        writeln!(
            f,
            "{finished} of {matches} matches finished, with {desyncs} desyncs and {disputed} disputed hits."
        )?;
        write!(
            f,
            "{ticks} ticks were played; a player was stalled for {stalled:.2}% of the time."
        )
    }
}
