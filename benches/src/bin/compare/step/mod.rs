//! `compare step`: the same scenes and inputs in Carom, Box2D and Rapier.

mod box2d;
mod carom;
mod chart;
mod peer;
mod rapier;
mod report;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use carom_benches::Scene;
use carom_sim::Input;

use self::carom::{Carom, Mode};
use self::peer::Peer;
use self::report::{Report, Row};
use crate::median;

/// Timed stretches of each scene. The engines take turns, so that noise falls on all alike.
const RUNS: usize = 7;

/// How far an engine's mean count of bullets may be from Carom's, as a share of it.
const LIVE_TOLERANCE: f64 = 0.1;

#[derive(clap::Args)]
pub struct Options {
    /// Run only this scene
    #[arg(long, value_parser = ["duel", "barrage", "storm"])]
    scene: Option<String>,
    /// Also draw the times as an SVG chart
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

/// Something that can play the game.
trait Engine {
    /// Runs a tick, and gives the number of bullets alive after it.
    fn tick(&mut self, inputs: [Input; 2]) -> usize;

    /// Runs many, with no dynamic call between them, and gives the sum of those numbers.
    fn play(&mut self, inputs: &[[Input; 2]]) -> usize {
        inputs.iter().map(|&inputs| self.tick(inputs)).sum()
    }

    /// The longest that any of these ticks would take, in nanoseconds, if the engine can tell.
    fn slowest_tick(&self, _inputs: &[[Input; 2]]) -> Option<f64> {
        None
    }
}

pub fn run(options: &Options) -> Result<Report> {
    let mut report = Report::default();
    for (scene, ticks) in [
        (Scene::duel(), 20_000),
        (Scene::barrage(), 1_500),
        (Scene::storm(), 150),
    ] {
        if options.scene.as_ref().is_none_or(|only| only == scene.name) {
            eprintln!("measuring {}", scene.name);
            let rows = measure(&scene, ticks);
            check_same_load(&rows)?;
            report.rows.extend(rows);
        }
    }
    if let Some(path) = &options.chart {
        std::fs::write(path, chart::Chart(&report).to_string())
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(report)
}

/// Plays on through `RUNS` stretches of `ticks`. No stretch repeats, so no branch can be learnt.
fn measure(scene: &Scene, ticks: usize) -> Vec<Row> {
    let rules = &scene.rules;
    let mut engines: [(_, Box<dyn Engine>); 5] = [
        ("carom", Box::new(Carom::new(rules, Mode::Step))),
        ("carom-frame", Box::new(Carom::new(rules, Mode::Frame))),
        ("carom-plain", Box::new(Carom::new(rules, Mode::Plain))),
        ("box2d", Box::new(Peer::<box2d::Box2d>::new(rules))),
        ("rapier", Box::new(Peer::<rapier::Rapier>::new(rules))),
    ];
    let inputs: Vec<_> = scene.inputs().take(scene.warm_up + RUNS * ticks).collect();
    let (warm_up, timed) = inputs.split_at(scene.warm_up);
    let slowest = engines.each_mut().map(|(_, engine)| {
        engine.play(warm_up);
        engine.slowest_tick(timed)
    });

    let mut times = [[0.0; RUNS]; 5];
    let mut live = [0; 5];
    for (run, stretch) in timed.chunks(ticks).enumerate() {
        for (index, (_, engine)) in engines.iter_mut().enumerate() {
            let start = Instant::now();
            live[index] += engine.play(stretch);
            times[index][run] = start.elapsed().as_nanos() as f64 / ticks as f64;
        }
    }

    let rows = engines
        .iter()
        .zip(times)
        .enumerate()
        .map(|(index, ((engine, _), mut times))| Row {
            scene: scene.name,
            engine,
            ns_per_step: median(&mut times),
            fastest_run_ns: times[0],
            slowest_run_ns: times[RUNS - 1],
            slowest_tick_ns: slowest[index],
            mean_live: live[index] as f64 / timed.len() as f64,
        });
    rows.collect()
}

/// A peer that lost or hoarded bullets would be doing another job.
fn check_same_load(rows: &[Row]) -> Result<()> {
    let expected = rows[0].mean_live;
    for Row {
        scene,
        engine,
        mean_live,
        ..
    } in rows
    {
        ensure!(
            (mean_live - expected).abs() <= expected * LIVE_TOLERANCE,
            "{engine} keeps {mean_live:.1} bullets alive in {scene}, and Carom {expected:.1}"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_engine_keeps_about_as_many_bullets_alive() {
        let mut rows = measure(&Scene::barrage(), 100);
        check_same_load(&rows).unwrap();
        rows[3].mean_live *= 1.3;
        assert!(
            check_same_load(&rows)
                .unwrap_err()
                .to_string()
                .starts_with("box2d keeps")
        );
    }
}
