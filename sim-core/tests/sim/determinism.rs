//! Everything that must not change a result, and everything that must change the checksum.

use std::cell::Cell;

use carom_sim::{
    BulletId, Chunk, Event, EventKind, Fx, HeapWorld, Input, Outcome, Random, Rules, Seat, Shot,
    World, check_determinism,
};
use proptest::prelude::*;
use serde_json::Value;

use crate::generate::{config, rules, script};
use crate::{IDLE, point, run, shoot, stick, world};

fn through_bincode(world: &HeapWorld) -> HeapWorld {
    let bytes = bincode::serde::encode_to_vec(world, bincode::config::standard()).unwrap();
    bincode::serde::decode_from_slice(&bytes, bincode::config::standard())
        .unwrap()
        .0
}

fn turned(event: Event) -> Event {
    let kind = match event.kind {
        EventKind::Bounce { count, velocity } => EventKind::Bounce {
            count,
            velocity: -velocity,
        },
        kind => kind,
    };
    Event {
        bullet: BulletId {
            seat: event.bullet.seat.other(),
            ..event.bullet
        },
        at: -event.at,
        kind,
        ..event
    }
}

/// The JSON pointer of every number in `value`.
pub fn numbers(value: &Value, path: &str) -> Vec<String> {
    match value {
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, field)| numbers(field, &format!("{path}/{key}")))
            .collect(),
        Value::Array(items) => (0..items.len())
            .flat_map(|n| numbers(&items[n], &format!("{path}/{n}")))
            .collect(),
        Value::Number(_) => vec![path.into()],
        _ => vec![],
    }
}

/// The least changes to each number in `json`, by its pointer.
pub fn nudges(json: &Value) -> Vec<(String, Vec<Value>)> {
    let nudge = |path: String| {
        let values = match json.pointer(&path).unwrap() {
            value if value.is_f64() => {
                Vec::from([1e-6, -1e-6].map(|by| (value.as_f64().unwrap() + by).into()))
            }
            value => vec![(value.as_u64().unwrap() ^ 1).into()],
        };
        (path, values)
    };
    numbers(json, "").into_iter().map(nudge).collect()
}

/// What to write over a stored number.
pub const DAMAGE: [&str; 12] = [
    "0",
    "1",
    "255",
    "65535",
    "4294967295",
    "4294967290",
    "2",
    "-2048",
    "2047.9",
    "0.000001",
    "-1.99",
    "1e300",
];

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_shortcuts_give_the_same_bits_as_the_plain_step(rules in rules(), script in script(), detours in any::<u64>()) {
        let (mut fast, mut plain) = (HeapWorld::sized_for(&rules), HeapWorld::sized_for(&rules));
        for (number, phase) in script.iter().enumerate() {
            match detours >> (2 * number) & 3 {
                0 => fast = through_bincode(&fast),
                1 => {
                    let saved = fast.save();
                    script[0].play(&mut fast);
                    fast.restore(&saved);
                }
                2 => {
                    fast.step_plain(phase.inputs, |_| {});
                    plain.step_plain(phase.inputs, |_| {});
                }
                _ => {}
            }
            phase.edit(&mut fast);
            phase.edit(&mut plain);
            for _ in 0..phase.ticks {
                let mut events = Vec::new();
                plain.step_plain(phase.inputs, |event| events.push(event));
                prop_assert_eq!(run(&mut fast, phase.inputs, 1), events);
                prop_assert_eq!(fast.checksum(), plain.checksum());
            }
            prop_assert_eq!(&fast, &plain);
        }
    }

    #[test]
    fn turning_the_game_and_swapping_seats_negates_it_exactly(rules in rules(), script in script()) {
        let spec = rules.spec().clone().turned();
        let (mut world, mut twin) = (HeapWorld::sized_for(&rules), HeapWorld::sized_for(&Rules::new(spec).unwrap()));
        for phase in script {
            phase.edits.iter().for_each(|&(seat, edit)| edit.apply(&mut twin, seat.other(), -1));
            let mut events = phase.play(&mut world);
            let mut mirrored: Vec<_> =
                run(&mut twin, [-phase.inputs[1], -phase.inputs[0]], phase.ticks).into_iter().map(turned).collect();
            events.sort_by_key(|event| event.bullet.seat);
            mirrored.sort_by_key(|event| event.bullet.seat);
            prop_assert_eq!(events, mirrored);
            for seat in Seat::BOTH {
                let (ship, other) = (world.ship(seat), twin.ship(seat.other()));
                prop_assert_eq!((ship.at, ship.facing, ship.health), (-other.at, -other.facing, other.health));
                let others = twin.bullets_of(seat.other()).map(|bullet| (-bullet.at, -bullet.velocity));
                prop_assert!(world.bullets_of(seat).map(|bullet| (bullet.at, bullet.velocity)).eq(others));
            }
        }
        let swapped = |outcome: Outcome| Outcome { winner: outcome.winner.map(Seat::other), ..outcome };
        prop_assert_eq!(world.outcome(), twin.outcome().map(swapped));
    }

    #[test]
    fn the_bulk_read_gives_each_bullets_place_as_far_as_there_is_room(rules in rules(), script in script(), room in 0..200_usize) {
        let mut world = HeapWorld::sized_for(&rules);
        for phase in script {
            phase.play(&mut world);
            let places = world.bullets().map(|bullet| bullet.at.to_f32());
            prop_assert_eq!(world.bullet_positions(&mut vec![[0.0; 2]; room]).to_vec(), Vec::from_iter(places.take(room)));
        }
    }

    #[test]
    fn shuffling_the_walls_changes_nothing(rules in rules(), script in script(), seed in any::<u64>()) {
        let mut spec = rules.spec().clone();
        carom_sim::Random::new(seed).shuffle(&mut spec.arena.walls);
        let (mut world, mut twin) = (HeapWorld::sized_for(&rules), HeapWorld::sized_for(&Rules::new(spec).unwrap()));
        for phase in script {
            prop_assert_eq!(phase.play(&mut world), phase.play(&mut twin));
            prop_assert_eq!(world.checksum(), twin.checksum());
        }
    }

    #[test]
    fn a_trip_through_serde_or_another_world_changes_nothing(rules in rules(), script in script()) {
        let (mut world, mut twin) = (HeapWorld::sized_for(&rules), HeapWorld::sized_for(&rules));
        for phase in script {
            phase.edit(&mut world);
            phase.edit(&mut twin);
            let in_an_array: World = serde_json::from_str(&serde_json::to_string(&twin).unwrap()).unwrap();
            let loaded: HeapWorld = serde_json::from_value(serde_json::to_value(&in_an_array).unwrap()).unwrap();
            twin = crate::world("bullet.max_live = 1");
            twin.clone_from(&through_bincode(&loaded));
            prop_assert_eq!(&world, &in_an_array);
            prop_assert_eq!(run(&mut world, phase.inputs, phase.ticks), run(&mut twin, phase.inputs, phase.ticks));
            prop_assert_eq!(world.checksum(), twin.checksum());
        }
    }

    #[test]
    fn a_damaged_world_is_refused_or_plays_by_the_rules(
        rules in rules(),
        script in script(),
        damage in proptest::collection::vec((any::<prop::sample::Index>(), 0..DAMAGE.len()), 12),
    ) {
        let mut world = HeapWorld::sized_for(&rules);
        script[0].play(&mut world);
        let mut json = serde_json::to_value(&world).unwrap();
        let paths = numbers(&json, "");
        for (path, value) in damage {
            let mut damaged = json.clone();
            *damaged.pointer_mut(path.get::<String>(&paths)).unwrap() = DAMAGE[value].parse().unwrap();
            if let Ok(loaded) = serde_json::from_value(damaged.clone()) {
                (world, json) = (loaded, damaged);
            }
        }
        let mut plain = world.clone();
        for phase in script.iter().take(3) {
            run(&mut world, phase.inputs, phase.ticks);
            (0..phase.ticks).for_each(|_| plain.step_plain(phase.inputs, |_| {}));
        }
        prop_assert_eq!(through_bincode(&world), plain);
    }
}

#[test]
fn any_change_to_the_state_or_the_rules_changes_the_checksum() {
    let mut world = world(
        "match.time_limit = 0.5
         ship.rival_spawn = [0, 5]
         points.flag = [1, 1]
         arena = { size = [4.5, 11], tile_size = 0.5, tiles = '#', walls = [
             { at = [1, 2], size = [1, 0.3], angle = 10, layers = [4] },
             { points = [[-1, 2], [-2, 3]], radius = 0.1 }] }",
    );
    run(
        &mut world,
        [
            Input {
                stick: [50, 90],
                ..shoot(100, 31)
            },
            shoot(-7, 90),
        ],
        40,
    );
    world.set_health(Seat::One, 7).unwrap();
    let json = serde_json::to_value(&world).unwrap();
    let mut changes: Vec<(String, Vec<Value>)> = vec![
        ("/outcome".into(), vec![Value::Null]),
        ("/outcome/winner".into(), vec![0.into()]),
        ("/outcome/reason".into(), vec!["knockout".into()]),
    ];
    changes.extend(nudges(&json));
    for (path, values) in changes {
        let load = |value| {
            let mut changed = json.clone();
            *changed.pointer_mut(&path).unwrap() = value;
            serde_json::from_value::<HeapWorld>(changed).ok()
        };
        let changed = values
            .into_iter()
            .find_map(load)
            .unwrap_or_else(|| panic!("{path} cannot change"));
        assert_ne!(changed.checksum(), world.checksum(), "{path}");
    }
}

#[test]
fn the_tick_counter_wraps_without_disturbing_a_bullet() {
    let mut young = world("match.time_limit = 0");
    let mut json = serde_json::to_value(&young).unwrap();
    json["tick"] = (u32::MAX - 50).into();
    let mut old: HeapWorld = serde_json::from_value(json).unwrap();
    let [young, old] = [&mut young, &mut old].map(|world| {
        let events = run(world, [shoot(100, 31), shoot(-7, 90)], 300);
        events
            .into_iter()
            .map(|event| (event.at, event.kind))
            .collect::<Vec<_>>()
    });
    assert_eq!(young, old);
}

#[test]
fn rewinding_on_every_tick_of_a_full_match_changes_nothing() {
    let start = world(include_str!("../../../arenas/bench/storm.toml"));
    let inputs =
        (0..600_i32).map(|tick| [shoot((tick * 7) as i8, 50), shoot(-90, (tick * 13) as i8)]);
    let mut unbroken = start.clone();
    inputs
        .clone()
        .for_each(|inputs| unbroken.step(inputs, |_| {}));
    let step = |world: &mut HeapWorld, inputs: &[Input; 2]| world.step(*inputs, |_| {});
    let mut rewound = check_determinism(start, inputs, step, HeapWorld::checksum).unwrap();
    assert!(rewound.live_bullets() > 500);
    assert_eq!(
        run(&mut rewound, [IDLE; 2], 300),
        run(&mut unbroken, [IDLE; 2], 300)
    );
    assert_eq!(rewound, unbroken);
}

#[test]
fn the_rewind_check_names_the_tick_that_reads_unsaved_state() {
    let outside = Cell::new(0);
    let step =
        |game: &mut u64, &tick: &u64| *game += if tick == 20 { outside.replace(1) } else { 1 };
    let divergence = check_determinism(0, 1..50, step, |game| *game).unwrap_err();
    assert_eq!(
        (divergence.tick, divergence.first, divergence.again),
        (20, 19, 20)
    );
}

#[test]
fn a_world_too_small_for_its_rules_is_refused() {
    let roomy = world("bullet.max_live = 129");
    assert_eq!(
        World::new(roomy.rules()).unwrap_err().needed,
        Chunk::needed(129)
    );
    assert!(serde_json::from_value::<World>(serde_json::to_value(&roomy).unwrap()).is_err());
}

#[test]
fn the_shortcuts_miss_no_hit_in_the_largest_arena_at_any_range() {
    let start = world("arena = { size = [1000, 1000], walls = [] }\nbullet.max_live = 2048");
    let (mut fast, rival) = (start.clone(), start.ship(Seat::One).at);
    for shot in 0..600 {
        let (sin, cos) = f64::from(shot).sin_cos();
        let velocity = point(0.05 * cos, 0.05 * sin);
        let at = rival - velocity * Fx::from_num(shot);
        fast.launch(
            Seat::Zero,
            Shot {
                at,
                velocity,
                damage: 0,
                bounces: 0,
            },
        )
        .unwrap();
    }
    let (mut plain, mut events) = (fast.clone(), Vec::new());
    (0..600).for_each(|_| plain.step_plain([IDLE; 2], |event| events.push(event)));
    assert_eq!(plain.live_bullets(), 0);
    assert!(run(&mut fast, [IDLE; 2], 600) == events);
}

/// Heaps of tiny walls, all of which lie in the square round a bullet that is near any.
#[test]
fn the_shortcuts_give_the_same_bits_round_heaps_of_walls() {
    // One heap; and two with a gap a hair too narrow, in which a bullet rattles within one tick.
    for (gap, speed) in [(0.0, 0.5), (0.0, 20.0), (0.9999, 20.0), (0.9999, 120.0)] {
        let mut random = Random::new(1);
        let walls = (0..64).map(|wall| {
            let [x, y] = [(); 2].map(|()| f64::from(random.below(3000)) / 1e6);
            let x = (gap + x + 0.002) * f64::from(wall % 2 * 2 - 1);
            format!("{{ at = [{x}, {y}], size = [0.01, 0.01] }}")
        });
        let mut fast = world(&format!(
            "ship = {{ radius = 1, speed = 1, spawn = [0, -5] }}
             bullet = {{ radius = 1, speed = {speed}, bounces = 255, damage = 0, max_live = 400 }}
             arena = {{ size = [14, 14], walls = [{}] }}",
            Vec::from_iter(walls).join(", ")
        ));
        for _ in 0..300 {
            let at = random.angle().vector(Fx::lit("1.2") + Fx::from_num(gap));
            let target = random.point(point(-0.9, -0.9), point(0.9, 0.9))
                * random.between(Fx::ZERO, Fx::ONE);
            let shot = Shot {
                at,
                ..fast.shot(Seat::Zero, target - at)
            };
            fast.launch(Seat::Zero, shot).unwrap();
        }
        let (mut plain, mut events) = (fast.clone(), Vec::new());
        let inputs = [stick(3, 120), stick(-50, -120)];
        (0..300).for_each(|_| plain.step_plain(inputs, |event| events.push(event)));
        assert!(events.len() > 500);
        assert!(run(&mut fast, inputs, 300) == events, "{gap}, {speed}");
        assert_eq!(fast, plain);
    }
}
