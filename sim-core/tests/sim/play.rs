//! The classic rules, tick by tick.

use carom_sim::{BulletId, Decision, EventKind, HeapWorld, Input, Outcome, Seat};

use crate::{IDLE, STEP, assert_near, point, run, shoot, stick, world};

const OPEN: &str = "arena.walls = []\n";

fn shots(world: &mut HeapWorld, ticks: u32) -> Vec<u32> {
    let events = run(world, [shoot(120, 0), IDLE], ticks);
    events
        .iter()
        .filter(|event| event.kind == EventKind::Fire)
        .map(|event| event.bullet.fired)
        .collect()
}

#[test]
fn a_stick_is_capped_at_one_and_ignored_under_a_tenth() {
    for (input, moved, facing) in [
        (stick(60, 0), [0.5, 0.0], [1.0, 0.0]),
        (stick(90, 120), [0.6, 0.8], [0.6, 0.8]),
        (stick(-128, 0), [-1.0, 0.0], [-1.0, 0.0]),
        (stick(12, 0), [0.1, 0.0], [1.0, 0.0]),
        (stick(8, -8), [0.0, 0.0], [0.0, 1.0]),
    ] {
        let mut world = world("");
        run(&mut world, [input, IDLE], 1);
        assert_near(
            world.ship(Seat::Zero).at,
            [moved[0] / 15.0, moved[1] / 15.0 - 5.0],
            2.0 * STEP,
        );
        assert_near(world.ship(Seat::Zero).facing, facing, STEP);
    }
}

#[test]
fn a_shot_leaves_from_where_the_ship_stood_and_flies_in_the_same_tick() {
    let mut world = world("");
    let events = run(
        &mut world,
        [
            Input {
                fire: true,
                ..stick(120, 0)
            },
            IDLE,
        ],
        1,
    );
    let id = BulletId {
        seat: Seat::Zero,
        fired: 0,
        index: 0,
    };
    assert_eq!(
        (events[0].tick, events[0].bullet, events[0].at),
        (1, id, point(0.0, -5.0))
    );
    assert_near(world.bullets().next().unwrap().at, [0.05, -5.0], STEP);
}

#[test]
fn a_held_trigger_fires_once_a_cooldown() {
    assert_eq!(shots(&mut world(""), 13), [0, 6, 12]);
    assert_eq!(shots(&mut world("bullet.cooldown = 1"), 3), [0, 1, 2]);
    assert_eq!(shots(&mut world("bullet.cooldown = 0"), 3), [0, 1, 2]);
}

#[test]
fn a_withheld_shot_starts_no_cooldown() {
    // The first bullet meets the edge in its 44th tick.
    assert_eq!(
        shots(
            &mut world("bullet = { max_live = 1, bounces = 0, cooldown = 10 }"),
            50
        ),
        [0, 44]
    );
}

#[test]
fn a_bullet_survives_two_walls_and_its_own_ship() {
    let mut world = world("");
    run(&mut world, [shoot(120, 0), IDLE], 1);
    let kinds: Vec<_> = run(&mut world, [IDLE; 2], 300)
        .iter()
        .map(|event| event.kind)
        .collect();
    use EventKind::{Bounce, Expire};
    assert!(matches!(
        kinds[..],
        [Bounce { count: 1, .. }, Bounce { count: 2, .. }, Expire]
    ));
    assert_eq!(world.health(), [100, 100]);
}

#[test]
fn the_first_outcome_stands_while_play_goes_on() {
    let mut world = world(OPEN);
    run(&mut world, [shoot(0, 0), IDLE], 400);
    // The first shot covers 9.75 units in 195 ticks, and nineteen more follow six ticks apart.
    let outcome = Outcome {
        winner: Some(Seat::Zero),
        reason: Decision::Knockout,
        tick: 195 + 19 * 6,
    };
    assert_eq!(world.outcome(), Some(outcome));
    run(&mut world, [IDLE, shoot(0, 0)], 400);
    assert_eq!((world.outcome(), world.health()), (Some(outcome), [0, 0]));
}

#[test]
fn a_double_knockout_is_a_draw_and_beats_the_time_limit() {
    let mut world = world(&format!("{OPEN}ship.health = 5\nmatch.time_limit = 3.25"));
    run(&mut world, [shoot(0, 0); 2], 195);
    assert_eq!(
        world.outcome(),
        Some(Outcome {
            winner: None,
            reason: Decision::Knockout,
            tick: 195
        })
    );
}

#[test]
fn at_the_time_limit_more_health_wins_and_equal_health_draws() {
    for (input, winner) in [(shoot(0, 0), Some(Seat::One)), (IDLE, None)] {
        let mut world = world(&format!("{OPEN}match.time_limit = 4"));
        run(&mut world, [IDLE, input], 250);
        assert_eq!(
            world.outcome(),
            Some(Outcome {
                winner,
                reason: Decision::Time,
                tick: 240
            })
        );
    }
}

#[test]
fn floats_round_to_the_nearest_120th_with_ties_away_from_zero() {
    assert_eq!(Input::quantize([0.0125, -0.0125]), [2, -2]);
    assert_eq!(Input::quantize([0.004, -1.0]), [0, -120]);
    assert_eq!(Input::quantize([1e300, -5e299]), [120, -60]);
    assert_eq!(Input::quantize([f32::NAN, 1.0]), [0, 0]);
}
