//! `soak`: many seeded matches on the virtual network.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{
        atomic::{AtomicU64, Ordering},
        mpsc,
    },
    thread,
};

use anyhow::{Result, ensure};
use carom_netcode::{Game, Reason, netem::Profile};
use carom_server::testkit::{self, Played};
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use serde::Serialize;

use crate::{
    Cli,
    options::{NetcodeOptions, RulesFile, check_size},
    output::{Format, fail, note, progress_bar},
};

const MAX_MATCHES: u64 = 100_000_000;

#[derive(Args)]
pub struct Soak {
    /// How many matches to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=MAX_MATCHES))]
    matches: u64,
    /// Give each match a schedule of faults, and require it to settle rightly
    #[arg(long)]
    faults: bool,
    /// Each player's link to the server [default: mobile; with --faults, any]
    #[arg(long, value_name = "NAME")]
    #[arg(value_parser = PossibleValuesParser::new(Profile::NAMED.map(|(name, _)| name)).try_map(|name| name.parse::<Profile>()))]
    link: Option<Profile>,
    /// The size of each match, or a range such as 3-8 [default: all that the game has]
    #[arg(long, value_name = "N", value_parser = sizes)]
    players: Option<(u8, u8)>,
    /// Play through a server that does not run the game
    #[arg(long)]
    no_referee: bool,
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

fn sizes(text: &str) -> Result<(u8, u8), std::num::ParseIntError> {
    let (least, most) = text.split_once('-').unwrap_or((text, text));
    Ok((least.parse()?, most.parse()?))
}

#[derive(Default, Serialize)]
struct Totals {
    matches: u64,
    finished: u64,
    desyncs: u64,
    disputed: u64,
    ticks: u64,
    stalled_ticks: u64,
    /// How often a match was taken up again, by a restarted server or another.
    resumed: u64,
    /// How many matches ended for each reason; `none` where no server gave a result.
    reasons: BTreeMap<String, u64>,
    faults: BTreeMap<&'static str, u64>,
    failed_seeds: Vec<u64>,
}

impl Soak {
    pub(crate) fn execute<G: Game + Send>(self, cli: &Cli<G>) -> Result<()>
    where
        G::Setup: Send + Sync,
    {
        let mut soak = testkit::Soak::new(&self.rules.load(cli)?, cli.bots.clone())?;
        (soak.link, soak.netcode, soak.refereed, soak.faults) = (
            self.link,
            self.netcode.chosen(),
            !self.no_referee,
            self.faults,
        );
        if let Some((least, most)) = self.players {
            soak.seats = check_size::<G>(least)?..=check_size::<G>(most)?;
            ensure!(
                least <= most,
                "--players: a range goes from the smaller size to the larger"
            );
        }
        let progress = progress_bar(self.matches, "matches");
        let (started, (results, finished)) = (AtomicU64::new(0), mpsc::channel());
        let mut totals = Totals::default();
        thread::scope(|scope| {
            for results in vec![results; thread::available_parallelism().map_or(1, usize::from)] {
                let next = || {
                    Some(started.fetch_add(1, Ordering::Relaxed))
                        .filter(|&number| number < self.matches)
                };
                let (seed_of, soak) = (|number| self.seed.wrapping_add(number), &soak);
                scope.spawn(move || {
                    std::iter::from_fn(next)
                        .map(seed_of)
                        .try_for_each(|seed| results.send((seed, soak.play(seed))).ok())
                });
            }
            for (seed, played) in finished {
                if played.failure.is_some() || self.matches == 1 && self.faults {
                    progress.suspend(|| note(story(seed, &played)));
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

/// One match, for a person: what went wrong, who played, the faults and the ending.
fn story(seed: u64, played: &Played) -> String {
    let head = match &played.failure {
        Some(failure) => format!(
            "Failed: {failure}. Repeat it with the same options and --matches 1 --seed {seed}."
        ),
        None => format!("Seed {seed} settled."),
    };
    let ending = played
        .verdict
        .map_or("the server gave no result".to_owned(), |verdict| {
            let ranks = verdict
                .ranks
                .map_or(String::new(), |ranks| format!(", ranks {:?}", &*ranks));
            format!(
                "ended at tick {}: {}{ranks}",
                verdict.ticks,
                verdict.reason.as_str()
            )
        });
    let lines = played
        .players
        .iter()
        .cloned()
        .chain(played.faults.iter().map(ToString::to_string))
        .chain([ending]);
    lines.fold(head, |text, line| text + "\n    " + &line)
}

impl Totals {
    fn add(&mut self, seed: u64, played: Played) {
        self.matches += 1;
        self.desyncs += u64::from(played.desync);
        self.resumed += played.resumed;
        self.stalled_ticks += played.stalled_ticks;
        *self
            .reasons
            .entry(
                played
                    .verdict
                    .as_ref()
                    .map_or("none", |verdict| verdict.reason.as_str())
                    .to_owned(),
            )
            .or_default() += 1;
        if let Some(verdict) = played.verdict {
            self.finished += u64::from(matches!(verdict.reason, Reason::Decided(_)));
            self.disputed += u64::from(verdict.claims.disputed);
            self.ticks += u64::from(verdict.ticks);
        }
        played
            .faults
            .iter()
            .for_each(|injected| *self.faults.entry(injected.fault.kind()).or_default() += 1);
        self.failed_seeds.extend(played.failure.map(|_| seed));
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
        if self.faults.is_empty() {
            writeln!(
                f,
                "{finished} of {matches} matches finished, with {desyncs} desyncs and {disputed} disputed claims."
            )?;
        } else {
            writeln!(
                f,
                "{} of {matches} matches settled rightly.",
                matches - self.failed_seeds.len() as u64
            )?;
            writeln!(
                f,
                "Faults: {}.\nMatches were resumed {} times.\nEndings: {}.",
                counted(&self.faults),
                self.resumed,
                counted(&self.reasons)
            )?;
        }
        write!(
            f,
            "{ticks} ticks were played; a player was stalled for {stalled:.2}% of the time."
        )
    }
}

fn counted(counts: &BTreeMap<impl fmt::Display, u64>) -> String {
    counts
        .iter()
        .map(|(what, count)| format!("{count} {what}"))
        .collect::<Vec<_>>()
        .join(", ")
}
