//! Storing, checking and seeking in replays, from five minutes to an hour long.

use std::time::Duration;

use carom_benches::{Dice, Scene};
use carom_net::{Name, Playback, Replay};
use carom_sim::TICKS_PER_SECOND;
use criterion::{Criterion, SamplingMode};

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .configure_from_args();
    for (scene, minutes) in [(Scene::duel(), 5), (Scene::duel(), 60), (Scene::storm(), 5)] {
        let ticks = minutes * 60 * TICKS_PER_SECOND;
        let names = ["Red", "Blue"].map(Name::lossy);
        let replay = Replay::record(&scene.rules, names, scene.inputs().take(ticks as usize));
        let bytes = replay.to_bytes();

        let mut group =
            criterion.benchmark_group(format!("replay/{}-{minutes}-minutes", scene.name));
        group.sampling_mode(SamplingMode::Flat);
        group.bench_function("write", |timer| timer.iter(|| replay.to_bytes()));
        group.bench_function("read", |timer| {
            timer.iter(|| Replay::from_bytes(&bytes).unwrap())
        });
        group.bench_function("verify", |timer| timer.iter(|| replay.verify().unwrap()));
        group.bench_function("first-seek-to-end", |timer| {
            timer.iter(|| Playback::new(replay.clone()).seek(ticks))
        });
        let (mut playback, mut dice) = (Playback::new(replay), Dice::new(1));
        playback.seek(ticks);
        group.bench_function("later-seek", |timer| {
            timer.iter(|| playback.seek(dice.roll(ticks)))
        });
    }
    criterion.final_summary();
}
