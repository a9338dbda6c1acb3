//! `compare netcode`: the same game, inputs and virtual links under Carom and GGRS.
//!
//! GGRS reads the wall clock for its timers, so traffic is counted with every match running in
//! real time, side by side. A tick then costs mostly cache misses, so afterwards the matches take
//! turns to sprint, which gives the cost of the code itself.

mod carom;
mod ggrs;
mod meter;
mod report;
mod setup;

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use carom_sim::TICKS_PER_SECOND;

use self::carom::CaromMatch;
use self::ggrs::{GgrsMatch, Settings};
use self::meter::Meter;
use self::report::{Outage, Report, Row};
use self::setup::{Controls, Link, Setup};

const LINKS: [Link; 4] = [
    Link {
        round_trip_ms: 0,
        loss_percent: 0,
    },
    Link {
        round_trip_ms: 80,
        loss_percent: 2,
    },
    Link {
        round_trip_ms: 150,
        loss_percent: 5,
    },
    Link {
        round_trip_ms: 250,
        loss_percent: 10,
    },
];

/// Seconds for handshakes and the countdown, before anything is counted.
const WARM_UP: u32 = 7;

const OUTAGE: Range<Duration> =
    Duration::from_secs(WARM_UP as u64)..Duration::from_secs(WARM_UP as u64 + 3);

const SPRINTS: u32 = 7;
const SPRINT_SECONDS: u32 = 5;

/// Long enough for each of GGRS's timers to fire.
const REST: Duration = Duration::from_millis(210);

#[derive(clap::Args)]
pub struct Options {
    /// Seconds of steady play to measure
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(5..=500))]
    seconds: u32,
}

/// Two players, and whatever lies between them.
trait Match {
    /// Each player reads what has arrived, plays a tick if it can, and sends.
    fn tick(&mut self, now: Duration, meter: &mut Meter) -> Result<()>;

    fn is_playing(&self) -> bool;
}

/// A match, with a meter for each second of it.
struct Metered {
    game: Box<dyn Match>,
    seconds: Vec<Meter>,
}

impl Metered {
    fn new(game: impl Match + 'static) -> Self {
        Self {
            game: Box::new(game),
            seconds: Vec::new(),
        }
    }

    fn tick(&mut self, tick: u32) -> Result<()> {
        let second = (tick / TICKS_PER_SECOND) as usize;
        self.seconds.resize(second + 1, Meter::default());
        self.game.tick(time_of(tick), &mut self.seconds[second])
    }

    /// The seconds of steady play in real time, and those of the sprints.
    fn phases(&self) -> (&[Meter], &[Meter]) {
        let measured = &self.seconds[WARM_UP as usize..];
        measured.split_at(measured.len() - (SPRINTS * SPRINT_SECONDS) as usize)
    }
}

/// Every engine on one setup.
struct Heat {
    setup: Setup,
    carom: Metered,
    carom_without_bullets: Metered,
    ggrs: Metered,
    ggrs_matched: Metered,
}

impl Heat {
    fn new(setup: Setup) -> Result<Self> {
        Ok(Self {
            carom: Metered::new(CaromMatch::new(&setup, setup::game())?),
            carom_without_bullets: Metered::new(CaromMatch::new(
                &setup,
                setup::game_without_bullets(),
            )?),
            ggrs: Metered::new(GgrsMatch::new(&setup, Settings::Default)?),
            ggrs_matched: Metered::new(GgrsMatch::new(&setup, Settings::Matched)?),
            setup,
        })
    }

    fn matches(&mut self) -> [&mut Metered; 4] {
        [
            &mut self.carom,
            &mut self.ggrs,
            &mut self.carom_without_bullets,
            &mut self.ggrs_matched,
        ]
    }

    /// Each engine's name, its match, and the match that shows its cost apart from the game's.
    fn engines(&self) -> [(&'static str, &Metered, &Metered); 3] {
        [
            ("carom", &self.carom, &self.carom_without_bullets),
            ("ggrs", &self.ggrs, &self.ggrs),
            ("ggrs-matched", &self.ggrs_matched, &self.ggrs_matched),
        ]
    }
}

pub fn run(options: &Options) -> Result<Report> {
    ensure!(
        crate::allocator::is_counting(),
        "the allocation counter does not work"
    );
    let seconds = WARM_UP + options.seconds;
    let ticks = ((seconds + SPRINTS * SPRINT_SECONDS) * TICKS_PER_SECOND) as usize;
    let heat = |link, controls, outage| {
        Heat::new(Setup {
            link,
            controls,
            outage,
            ticks,
        })
    };
    let mut heats = Vec::new();
    for link in LINKS {
        heats.extend([
            heat(link, Controls::Keys, None)?,
            heat(link, Controls::Analog, None)?,
        ]);
    }
    let mut outage = heat(LINKS[1], Controls::Keys, Some(OUTAGE))?;

    eprintln!("playing for {seconds} s");
    let mut matches: Vec<_> = heats
        .iter_mut()
        .chain([&mut outage])
        .flat_map(Heat::matches)
        .collect();
    play_in_real_time(&mut matches, seconds)?;
    sprint(&mut matches, seconds)?;

    let rows = heats.iter().flat_map(|heat| {
        heat.engines()
            .map(|(engine, game, bare)| Row::new(&heat.setup, engine, game, bare))
    });
    let outage = outage.engines().map(|(engine, metered, _)| Outage {
        engine,
        survived: metered.game.is_playing(),
    });
    Ok(Report {
        rows: rows.collect(),
        outage,
    })
}

fn time_of(tick: u32) -> Duration {
    Duration::from_secs(tick.into()) / TICKS_PER_SECOND
}

fn play_in_real_time(matches: &mut [&mut Metered], seconds: u32) -> Result<()> {
    let start = Instant::now();
    for tick in 0..seconds * TICKS_PER_SECOND {
        std::thread::sleep(time_of(tick).saturating_sub(start.elapsed()));
        // Whoever goes first after the sleep finds the caches coldest, so all take turns at it.
        matches.rotate_left(1);
        for metered in matches.iter_mut() {
            ensure!(
                tick != WARM_UP * TICKS_PER_SECOND || metered.game.is_playing(),
                "a match did not start in {WARM_UP} s"
            );
            metered.tick(tick)?;
        }
    }
    Ok(())
}

/// GGRS's timers fire less often than they would in real time, which is to its advantage.
fn sprint(matches: &mut [&mut Metered], from_second: u32) -> Result<()> {
    for sprint in 0..SPRINTS {
        let [first, end] = [sprint, sprint + 1]
            .map(|sprint| (from_second + sprint * SPRINT_SECONDS) * TICKS_PER_SECOND);
        for metered in matches.iter_mut() {
            (first..end).try_for_each(|tick| metered.tick(tick))?;
        }
        std::thread::sleep(REST);
    }
    Ok(())
}
