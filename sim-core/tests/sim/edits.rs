//! What an embedding game may change.

use carom_sim::{EditError, EventKind, Fx, Seat, Shot, Vec2};

use crate::{IDLE, STEP, assert_near, point, run, shoot, stick, world};

#[test]
fn a_refused_edit_names_its_cause_and_changes_nothing() {
    let mut world = world("bullet.max_live = 1");
    let shot = world.shot(Seat::Zero, Vec2::ZERO);
    world.launch(Seat::One, shot).unwrap();
    let (before, far) = (world.save(), Vec2::new(Fx::MIN, Fx::MIN));
    assert_eq!(
        world.place_ship(Seat::Zero, point(0.0, 0.3)),
        Err(EditError::Blocked)
    );
    assert_eq!(world.place_ship(Seat::Zero, far), Err(EditError::Blocked));
    assert_eq!(
        world.face_ship(Seat::Zero, Vec2::ZERO),
        Err(EditError::NoDirection)
    );
    assert_eq!(world.set_health(Seat::Zero, 10_001), Err(EditError::Amount));
    assert_eq!(
        world.set_speed(Seat::Zero, -Fx::DELTA),
        Err(EditError::Speed)
    );
    assert_eq!(
        world.launch(
            Seat::Zero,
            Shot {
                velocity: far,
                ..shot
            }
        ),
        Err(EditError::Speed)
    );
    assert_eq!(
        world.launch(
            Seat::Zero,
            Shot {
                at: Vec2::ZERO,
                ..shot
            }
        ),
        Err(EditError::Blocked)
    );
    assert_eq!(
        world.launch(Seat::One, shot),
        Err(EditError::TooManyBullets)
    );
    assert_eq!(world, before);
}

#[test]
fn a_ship_placed_near_a_wall_lands_just_outside_it() {
    for (wanted, landed) in [
        ([0.1, 0.1], [0.1, 0.35]),
        ([900.0, 1.0], [2.05, 1.0]),
        ([1.0, 1.0], [1.0, 1.0]),
    ] {
        assert_near(
            world("").place_ship_near(Seat::One, point(wanted[0], wanted[1])),
            landed,
            2.0 * STEP,
        );
    }
}

#[test]
fn bullets_launched_in_one_tick_are_numbered_before_the_triggers() {
    let mut world = world("");
    for x in [-1.0, 1.0] {
        world
            .launch(Seat::Zero, world.shot(Seat::Zero, point(x, 1.0)))
            .unwrap();
    }
    let events = run(&mut world, [shoot(0, 0), IDLE], 2);
    let fired: Vec<_> = events
        .iter()
        .map(|event| (event.kind, event.bullet.fired, event.bullet.index))
        .collect();
    assert_eq!(fired, [0, 1, 2].map(|index| (EventKind::Fire, 0, index)));
}

#[test]
fn a_standing_bullet_wounds_the_ship_that_runs_into_it() {
    let mut world = world("");
    let mine = Shot {
        at: point(1.0, 5.0),
        velocity: Vec2::ZERO,
        damage: 33,
        bounces: 0,
    };
    world.launch(Seat::Zero, mine).unwrap();
    run(&mut world, [IDLE, stick(120, 0)], 30);
    assert_eq!((world.health(), world.live_bullets()), ([100, 67], 0));
}

#[test]
fn edits_take_effect_under_a_held_input() {
    let (mut world, held) = (
        world(""),
        [
            carom_sim::Input {
                fire: true,
                ..stick(120, 0)
            },
            IDLE,
        ],
    );
    run(&mut world, held, 1);
    world.place_ship(Seat::Zero, point(0.0, -5.0)).unwrap();
    world.set_speed(Seat::Zero, Fx::ONE).unwrap();
    world.set_cooldown(Seat::Zero, 1);
    world.set_health(Seat::One, 0).unwrap();
    assert_eq!(run(&mut world, held, 1).len(), 1);
    assert_eq!(world.ship(Seat::Zero).at, point(1.0, -5.0));
    assert_eq!(world.outcome().unwrap().winner, Some(Seat::Zero));
}
