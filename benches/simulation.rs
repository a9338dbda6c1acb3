//! `cargo bench`: the simulation's entry points, on the scenes and well away from them.

use std::hint::black_box;
use std::time::{Duration, Instant};

use carom_benches::{Dice, Scene};
use carom_sim::{Angle, Bot, Circle, Fx, HeapWorld, Input, Level, Random, Rules, Seat, Shot};
use criterion::{Bencher, Criterion};

/// Ticks that a benchmark plays before it starts again: too many for branches to be learnt.
const TICKS: usize = 20_000;

const ROLLBACK_DEPTH: usize = 8;

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(800))
        .sample_size(20)
        .nresamples(10_000)
        .configure_from_args();
    for scene in [Scene::duel(), Scene::barrage(), Scene::storm()] {
        step(&mut criterion, &scene);
        state(&mut criterion, &scene);
    }
    for scene in other_arenas() {
        step(&mut criterion, &scene);
    }
    worst_step(&mut criterion);
    bots(&mut criterion);
    criterion.final_summary();
}

fn step(criterion: &mut Criterion, scene: &Scene) {
    let (start, inputs) = scene.warmed_up(TICKS);
    let name = format!("step/{} ({} bullets)", scene.name, start.live_bullets());
    criterion.bench_function(&name, |bencher| {
        play(bencher, &start, &inputs, |world, &inputs| {
            advance(world, inputs)
        });
    });
}

fn state(criterion: &mut Criterion, scene: &Scene) {
    let (start, inputs) = scene.warmed_up(TICKS);
    let mut copy = start.save();
    let name = |what| format!("{what}/{}", scene.name);
    criterion.bench_function(&name("save"), |b| {
        b.iter(|| black_box(&mut copy).clone_from(black_box(&start)))
    });
    criterion.bench_function(&name("restore"), |b| {
        b.iter(|| black_box(&mut copy).restore(black_box(&start)))
    });
    criterion.bench_function(&name("checksum"), |b| {
        b.iter(|| black_box(&start).checksum())
    });

    let mut positions = vec![[0.0; 2]; start.live_bullets() + 16];
    criterion.bench_function(&name("bullet-positions"), |b| {
        b.iter(|| black_box(black_box(&start).bullet_positions(&mut positions)).len())
    });

    // One restore, eight steps and one save. Each rollback starts where the last one ended.
    let (stretches, _) = inputs.as_chunks::<ROLLBACK_DEPTH>();
    criterion.bench_function(&name("rollback-8"), |bencher| {
        play(bencher, &start, stretches, |saved, stretch| {
            copy.restore(saved);
            stretch
                .iter()
                .for_each(|&inputs| advance(&mut copy, inputs));
            saved.clone_from(&copy);
        });
    });
}

/// Many walls, the largest arena, and the fastest and slowest speeds, under the barrage's inputs.
fn other_arenas() -> [Scene; 5] {
    let scene = |name, rules: &str, warm_up| {
        let rules = format!(
            "match.time_limit = 0\nbullet.cooldown = 1\nbullet.damage = 0\nbullet.max_live = 2048\n{rules}"
        );
        Scene::new(name, &rules, 1, warm_up)
    };
    [
        scene("64-walls", &scattered_walls([12, 16], 1), 600),
        scene("largest-arena", "arena.size = [1000, 1000]", 3000),
        scene(
            "largest-arena-64-walls",
            &scattered_walls([1000, 1000], 60),
            3000,
        ),
        scene(
            "top-speed",
            "ship.speed = 120\nbullet.speed = 120\nbullet.bounces = 255",
            600,
        ),
        scene("heap-of-walls", &heap_of_walls(), 3000),
    ]
}

/// The one step in which every bullet that the rules allow strikes the heap of walls.
fn worst_step(criterion: &mut Criterion) {
    let [.., heap] = other_arenas();
    let (mut start, mut random) = (HeapWorld::sized_for(&heap.rules), Random::new(1));
    let radius = heap.rules.bullet_radius();
    for seat in Seat::BOTH {
        for _ in 0..heap.rules.max_live() {
            // From its own ship's side, so that the rival is not struck first.
            let side =
                start.ship(seat).at.angle() + Angle::turns(random.below(1000) as i32 - 500, 20_000);
            let at = side.vector(radius + Fx::lit("0.03"));
            let shot = start.shot(seat, -at);
            let contact = heap.rules.arena().sweep(Circle { at, radius }, -at);
            let at = contact.expect("the heap is in the way").at - shot.velocity * Fx::lit("1.5");
            start
                .launch(seat, Shot { at, ..shot })
                .expect("the place is clear");
        }
    }
    let (idle, mut events) = ([Input::default(); 2], 0);
    advance(&mut start, idle);
    start.save().step(idle, |_| events += 1);
    criterion.bench_function(
        &format!("step/all-strike-at-once ({events} events)"),
        |bencher| {
            play(bencher, &start, &[idle], |world, &inputs| {
                advance(world, inputs)
            });
        },
    );
}

/// The widest and slowest bullets, all of them near all of 64 tiny walls.
fn heap_of_walls() -> String {
    let walls = (0..64).map(|wall| {
        let at = [wall % 8, wall / 8].map(|index| f64::from(index) / 1000.0);
        format!("{{ at = {at:?}, size = [0.01, 0.01] }}")
    });
    format!(
        "bullet.radius = 10\nbullet.speed = 0.1\nbullet.bounces = 255
         ship = {{ radius = 10, speed = 0.1, spawn = [10, -10] }}
         arena = {{ size = [40.1, 40.1], walls = [{}] }}",
        Vec::from_iter(walls).join(", ")
    )
}

/// An arena with a wall of random shape in each cell of an 8 × 8 grid, and room between them.
fn scattered_walls([width, height]: [u32; 2], longest_side: u32) -> String {
    let mut dice = Dice::new(2);
    let walls = (0..64).map(|cell| {
        let centre = |index: u32, side: u32| (f64::from(index) - 3.5) * f64::from(side) / 8.0;
        let at = [centre(cell % 8, width), centre(cell / 8, height)];
        let size = [(); 2].map(|()| f64::from((1 + dice.roll(10)) * longest_side) / 10.0);
        format!("{{ at = {at:?}, size = {size:?} }}")
    });
    let walls = walls.collect::<Vec<_>>().join(", ");
    format!("arena.size = [{width}, {height}]\narena.walls = [{walls}]")
}

/// One decision by each of two bots, and the step that follows, through whole classic matches.
fn bots(criterion: &mut Criterion) {
    let start = HeapWorld::sized_for(&Rules::classic());
    for (name, level) in [
        ("easy", Level::Easy),
        ("normal", Level::Normal),
        ("hard", Level::Hard),
    ] {
        let mut bots = [1, 2].map(|seed| Bot::new(seed, level));
        let mut world = start.save();
        criterion.bench_function(&format!("two-bots-and-a-step/{name}"), |bencher| {
            bencher.iter(|| {
                let inputs = Seat::BOTH.map(|seat| bots[seat].input(&world, seat));
                advance(&mut world, inputs);
                if world.outcome().is_some() {
                    world.restore(&start);
                }
            });
        });
    }
}

fn advance(world: &mut HeapWorld, inputs: [Input; 2]) {
    world.step(inputs, |event| _ = black_box(event));
}

/// Times `each` over `items` in order, going back to `start`, untimed, whenever they run out.
fn play<T>(
    bencher: &mut Bencher,
    start: &HeapWorld,
    items: &[T],
    mut each: impl FnMut(&mut HeapWorld, &T),
) {
    bencher.iter_custom(|count| {
        let (mut left, mut time) = (count as usize, Duration::ZERO);
        while left > 0 {
            let batch = &items[..left.min(items.len())];
            let mut world = start.save();
            let began = Instant::now();
            batch.iter().for_each(|item| each(&mut world, item));
            time += began.elapsed();
            left -= batch.len();
        }
        time
    });
}
