//! What docs/guarantees.md promises about motion, under any legal rules.

use std::collections::BTreeMap;

use carom_sim::{Bullet, BulletId, Circle, Event, EventKind, HeapWorld, Rules, Seat, Shot, Vec2};
use proptest::prelude::*;

use crate::generate::{Phase, config, input, rules, script};
use crate::model::{
    Point, along, clearance, distance, dot, minus, segment_clearance, segment_gap, surfaces,
};
use crate::{IDLE, STEP, run, stick, world};

/// How far a bullet's path may be from the model's.
const TOLERANCE: f64 = 4.0 * STEP;

/// How deep the straight line through a ship's tick may cut a wall.
const GRAZE: f64 = 0.004;

/// Calls `check` with the world before and after each step, and the step's events.
fn each_tick(
    rules: &Rules,
    script: &[Phase],
    mut check: impl FnMut(&HeapWorld, &HeapWorld, &[Event]),
) {
    let mut world = HeapWorld::sized_for(rules);
    let mut before = world.clone();
    for phase in script {
        phase.edit(&mut world);
        for _ in 0..phase.ticks {
            before.clone_from(&world);
            let events = run(&mut world, phase.inputs, 1);
            check(&before, &world, &events);
        }
    }
}

/// A straight piece of a bullet's tick, and what ended it if the tick did not.
struct Leg {
    from: Point,
    to: Point,
    velocity: Point,
    ending: Option<EventKind>,
}

/// The legs of every bullet that was live before the step.
fn legs(before: &HeapWorld, after: &HeapWorld, events: &[Event]) -> Vec<(Bullet, Vec<Leg>)> {
    let mut stops = BTreeMap::<BulletId, Vec<_>>::new();
    for event in events.iter().filter(|event| event.kind != EventKind::Fire) {
        stops
            .entry(event.bullet)
            .or_default()
            .push((event.at, Some(event.kind)));
    }
    for bullet in after.bullets() {
        stops.entry(bullet.id).or_default().push((bullet.at, None));
    }
    let trace = |bullet: Bullet| {
        let (mut from, mut velocity) = (bullet.at, bullet.velocity);
        let legs = stops[&bullet.id].iter().map(|&(to, ending)| {
            let leg = Leg {
                from: from.to_f64(),
                to: to.to_f64(),
                velocity: velocity.to_f64(),
                ending,
            };
            if let Some(EventKind::Bounce { velocity: next, .. }) = ending {
                (from, velocity) = (to, next);
            }
            leg
        });
        (bullet, legs.collect())
    };
    before.bullets().map(trace).collect()
}

fn length(vector: Point) -> f64 {
    distance(vector, [0.0; 2])
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn nothing_enters_or_crosses_a_wall_or_leaves_the_arena(rules in rules(), script in script()) {
        let (arena, ship, bullet) = (rules.arena(), rules.ship_radius(), rules.bullet_radius());
        each_tick(&rules, &script, |before, after, events| {
            for seat in Seat::BOTH {
                let (from, to) = (before.ship(seat).at.to_f64(), after.ship(seat).at.to_f64());
                assert!(clearance(arena, to) >= ship.to_num::<f64>());
                assert!(segment_clearance(arena, from, to) >= ship.to_num::<f64>() - GRAZE);
                assert!(distance(from, to) <= before.ship(seat).speed.to_num::<f64>() + 8.0 * STEP);
            }
            for Bullet { at, .. } in after.bullets() {
                assert!(clearance(arena, at.to_f64()) >= bullet.to_num::<f64>());
            }
            for leg in legs(before, after, events).into_iter().flat_map(|(_, legs)| legs) {
                assert!(segment_clearance(arena, leg.from, leg.to) >= bullet.to_num::<f64>() - TOLERANCE);
            }
        });
    }

    #[test]
    fn each_leg_agrees_with_a_floating_point_model(rules in rules(), script in script()) {
        let radius = rules.bullet_radius().to_num::<f64>();
        each_tick(&rules, &script, |before, after, events| {
            for (bullet, legs) in legs(before, after, events) {
                let speed = bullet.speed.to_num::<f64>();
                for &Leg { from, to, velocity, ending } in &legs {
                    assert!(segment_gap(from, along(from, velocity, 1.0), to) <= TOLERANCE);
                    let mut touched = surfaces(rules.arena(), to)
                        .filter(|&surface| distance(surface, to) <= radius + TOLERANCE)
                        .map(|surface| along([0.0; 2], minus(to, surface), 1.0 / distance(to, surface)));
                    match ending {
                        Some(EventKind::Expire) => assert!(touched.next().is_some()),
                        Some(EventKind::Bounce { velocity: next, .. }) => {
                            let mirrored = |normal| along(velocity, normal, -2.0 * dot(velocity, normal));
                            let slack = TOLERANCE * (1.5 + speed / radius);
                            assert!(touched.any(|normal| distance(mirrored(normal), next.to_f64()) <= slack));
                        }
                        _ => {}
                    }
                }
                if legs.last().unwrap().ending.is_none() {
                    let flown: f64 = legs.iter().map(|leg| distance(leg.from, leg.to)).sum();
                    assert!((flown - speed).abs() <= TOLERANCE * legs.len() as f64);
                }
            }
        });
    }

    #[test]
    fn a_bullet_hits_exactly_when_it_meets_the_moving_ship(rules in rules(), script in script()) {
        let reach = (rules.ship_radius() + rules.bullet_radius()).to_num::<f64>();
        each_tick(&rules, &script, |before, after, events| {
            for (bullet, legs) in legs(before, after, events) {
                let [start, end] = [before, after].map(|world| world.ship(bullet.id.seat.other()).at.to_f64());
                let ship = |time: f64| along(start, minus(end, start), time.min(1.0));
                let (mut time, mut doubt) = (0.0, 0.0);
                for Leg { from, to, velocity, ending } in legs {
                    // The model reads times from rounded places, so a slow bullet's are less sure.
                    let speed = length(velocity).max(STEP);
                    let later = ending.map_or(1.0, |_| time + distance(from, to) / speed);
                    doubt += TOLERANCE * (1.0 + distance(start, end) / speed);
                    let gap = segment_gap(minus(from, ship(time)), minus(to, ship(later)), [0.0; 2]);
                    if let Some(EventKind::Hit { .. }) = ending {
                        assert!(distance(to, ship(later)) <= reach + doubt);
                    } else {
                        assert!(gap >= reach - doubt);
                    }
                    time = later;
                }
            }
        });
    }

    #[test]
    fn nothing_is_hit_through_a_wall(script in script(), speeds in [1..=120, 1..=120], across in any::<bool>()) {
        let (spawn, size) = if across { ("[0, -0.5]", "[9, 0.01]") } else { ("[-0.5, 0]", "[0.01, 9]") };
        let mut world = world(&format!(
            "ship = {{ spawn = {spawn}, speed = {} }}
             bullet = {{ radius = 0.2, speed = {}, bounces = 30, cooldown = 1 }}
             arena = {{ size = [2, 2], walls = [{{ at = [0, 0], size = {size} }}] }}",
            speeds[0], speeds[1]
        ));
        for phase in script {
            prop_assert!(run(&mut world, phase.inputs, phase.ticks).iter().all(|event| event.claim().is_none()));
        }
    }

    #[test]
    fn a_pushed_ship_gains_ground_or_rests_and_leaves_at_once(rules in rules(), script in script(), push in input()) {
        let mut world = HeapWorld::sized_for(&rules);
        script.iter().for_each(|phase| _ = run(&mut world, phase.inputs.map(|input| stick(input.stick[0], input.stick[1])), phase.ticks));
        let wish = world.ship(Seat::Zero).push(push.stick).to_f64();
        for _ in 0..200 {
            let from = world.ship(Seat::Zero).at.to_f64();
            run(&mut world, [stick(push.stick[0], push.stick[1]), IDLE], 1);
            let to = world.ship(Seat::Zero).at.to_f64();
            prop_assert!(to == from || dot(minus(to, from), wish) > 0.0);
        }
        // Wherever it has come to rest, it takes in full any step that is free.
        let (ship, radius) = (world.ship(Seat::Zero), rules.ship_radius().to_num::<f64>());
        for way in [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]] {
            let (mut trial, way) = (world.clone(), stick(way[0] * 120, way[1] * 120));
            let goal = ship.at + ship.push(way.stick);
            if segment_clearance(rules.arena(), ship.at.to_f64(), goal.to_f64()) >= radius {
                run(&mut trial, [way, IDLE], 1);
                prop_assert_eq!(trial.ship(Seat::Zero).at, goal);
            }
        }
    }

    #[test]
    fn a_ship_rests_only_where_the_walls_hold_it(rules in rules(), script in script()) {
        let (mut world, radius) = (HeapWorld::sized_for(&rules), rules.ship_radius().to_num::<f64>());
        for phase in script {
            let way = stick(phase.inputs[0].stick[0], phase.inputs[0].stick[1]);
            run(&mut world, [way, IDLE], phase.ticks);
            let ship = world.ship(Seat::Zero);
            run(&mut world, [way, IDLE], 1);
            if world.ship(Seat::Zero).at != ship.at {
                continue;
            }
            let (at, wish) = (ship.at.to_f64(), ship.push(way.stick).to_f64());
            let normals: Vec<Point> = surfaces(rules.arena(), at)
                .filter(|&surface| distance(surface, at) <= radius + TOLERANCE)
                .map(|surface| along([0.0; 2], minus(at, surface), 1.0 / radius))
                .collect();
            for degrees in 0..360 {
                let exit: Point = f64::from(degrees).to_radians().sin_cos().into();
                let open = normals.iter().all(|&normal| dot(exit, normal) > 0.01);
                prop_assert!(!open || dot(exit, wish) <= 0.02 * length(wish) + TOLERANCE);
            }
        }
    }

    #[test]
    fn a_bullet_keeps_its_speed_over_255_bounces(speed in prop_oneof![Just(0.1), Just(120.0), 0.1..120.0], aim in [1..999, 1..999]) {
        let mut world = world(&format!(
            "ship = {{ radius = 0.01, spawn = [0.3, 0] }}
             bullet = {{ radius = 0.01, speed = {speed}, bounces = 255 }}
             arena = {{ size = [1, 0.1], walls = [
                 {{ at = [0, 0], size = [0.01, 1] }},
                 {{ at = [0.25, 0], size = [0.01, 0.01] }}, {{ at = [0.35, 0], size = [0.01, 0.01] }}] }}"
        ));
        let shot: Shot = world.shot(Seat::Zero, Vec2::from_bits(aim[0], aim[1]));
        world.launch(Seat::Zero, shot).unwrap();
        let mut bounces = 0;
        while world.live_bullets() > 0 {
            world.step([IDLE; 2], |event| {
                if let EventKind::Bounce { count, velocity } = event.kind {
                    assert!((length(velocity.to_f64()) - speed / 60.0).abs() <= TOLERANCE);
                    bounces = count;
                }
            });
        }
        prop_assert_eq!(bounces, 255);
    }
}

#[test]
fn the_work_in_a_step_is_bounded_by_the_bounces() {
    // A bullet as wide as its corridor meets wall after wall without moving.
    let mut world = world(
        "ship = { radius = 0.5, spawn = [0, -5] }
         bullet = { radius = 0.5, speed = 120, bounces = 255 }
         arena = { size = [1, 20], walls = [] }",
    );
    let events = run(&mut world, [crate::shoot(120, 1), IDLE], 1);
    assert_eq!(events.len(), 1 + 255 + 1);
    assert_eq!(events.last().unwrap().kind, EventKind::Expire);
    let body = Circle {
        at: events[200].at,
        radius: world.rules().bullet_radius(),
    };
    assert!(world.rules().arena().is_clear(body));
}
