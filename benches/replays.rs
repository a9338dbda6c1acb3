//! Storing, checking and seeking in replays, from five minutes to an hour long.

use std::time::Duration;

use carom_benches::{Dice, Scene};
use carom_net::Duel;
use carom_netcode::{Game, Name, Playback, Replay};
use carom_sim::{Map, TICKS_PER_SECOND};
use criterion::{Criterion, SamplingMode};
use tanks::rules::{Input, Tanks};

const MINUTE: usize = 60 * TICKS_PER_SECOND as usize;

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .configure_from_args();
    for (scene, minutes) in [(Scene::duel(), 5), (Scene::duel(), 60), (Scene::storm(), 5)] {
        let (names, inputs) = (["Red", "Blue"].map(Name::lossy), scene.inputs());
        let replay = Replay::<Duel>::record(&scene.rules, names, inputs.take(minutes * MINUTE));
        time(&mut criterion, scene.name, replay);
    }
    for minutes in [5, 60] {
        time(&mut criterion, "tanks", eight_tanks(minutes));
    }
    criterion.final_summary();
}

/// Each seat changes its keys one tick in 20.
fn eight_tanks(minutes: usize) -> Replay<Tanks> {
    let mode = format!("game = {{ rounds = 255, time_limit = {} }}", minutes * 60);
    let (mut dice, mut held) = (Dice::new(1), [Input::default(); 8]);
    let inputs = std::iter::repeat_with(|| {
        for input in &mut held {
            if dice.roll(20) == 0 {
                let [drive, turn] = [(); 2].map(|()| dice.roll(3) as i8 - 1);
                (input.drive, input.turn) = (drive, 4 * turn);
                (input.fire, input.mine) = (dice.roll(4) == 0, dice.roll(20) == 0);
            }
        }
        held.map(Some)
    });
    let (setup, names) = (Map::from_toml(&mode).unwrap(), ["Bot"; 8].map(Name::lossy));
    Replay::from_inputs(&Some(setup), 1, &names, inputs).unwrap()
}

fn time<G: Game>(criterion: &mut Criterion, name: &str, replay: Replay<G>) {
    let (bytes, ticks) = (replay.to_bytes(), replay.verdict.ticks);
    let name = format!("replay/{name}-{}-minutes", ticks as usize / MINUTE);
    println!("{name}: {} bytes", bytes.len());

    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("write", |timer| timer.iter(|| replay.to_bytes()));
    group.bench_function("read", |timer| {
        timer.iter(|| Replay::<G>::from_bytes(&bytes).unwrap())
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
