//! Faults that hand-written collision is known for.

use carom_sim::{Event, EventKind, Fx, HeapWorld, Seat, Shot, Vec2};

use crate::{IDLE, STEP, assert_near, point, run, stick, world};

fn walled(walls: &str) -> HeapWorld {
    world(&format!(
        "ship.spawn = [9, 9]\narena = {{ size = [20, 20], walls = [{walls}] }}"
    ))
}

fn launch(world: &mut HeapWorld, at: Vec2, velocity: Vec2, ticks: u32) -> Vec<Event> {
    world
        .launch(
            Seat::Zero,
            Shot {
                at,
                velocity,
                damage: 1,
                bounces: 9,
            },
        )
        .unwrap();
    run(world, [IDLE; 2], ticks).split_off(1)
}

const WHOLE: &str = "{ at = [0, 0.15], size = [4.2, 0.3] }";
const JOINED: &str =
    "{ at = [-1, 0.15], size = [2.2, 0.3] }, { at = [1.1, 0.15], size = [2, 0.3] }";

#[test]
fn shots_at_the_join_of_flush_boxes_bounce_once_as_off_one_wall() {
    for degrees in 1..180 {
        for miss in [-40_000, -300, -2, -1, 0, 1, 2, 300, 40_000] {
            let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
            let velocity = point(cos * 0.05, sin * 0.05);
            let at = point(0.1, -0.05) + Vec2::from_bits(miss, 0) - velocity * Fx::from_num(3.5);
            let [whole, joined] =
                [WHOLE, JOINED].map(|walls| launch(&mut walled(walls), at, velocity, 9));
            assert_eq!((whole.len(), &whole), (1, &joined));
        }
    }
}

#[test]
fn a_ship_slides_across_the_join_of_flush_boxes_as_along_one_wall() {
    for tilt in [0, 1, 60, 120] {
        let mut worlds = [WHOLE, JOINED].map(walled);
        worlds
            .iter_mut()
            .for_each(|world| world.place_ship(Seat::Zero, point(-1.0, -0.2)).unwrap());
        for _ in 0..40 {
            worlds
                .iter_mut()
                .for_each(|world| _ = run(world, [stick(120, tilt), IDLE], 1));
            assert_eq!(worlds[0].ship(Seat::Zero), worlds[1].ship(Seat::Zero));
        }
        assert!(worlds[1].ship(Seat::Zero).at.x > 0.8);
    }
}

#[test]
fn the_fastest_bullet_comes_back_out_of_an_exact_inside_corner() {
    let nook = "{ at = [0, 1.5], size = [4, 1] }, { at = [1.5, 0], size = [1, 4] }";
    for (walls, at) in [(nook, point(0.0, 0.0)), ("", point(9.0, 9.0))] {
        let (mut world, velocity) = (
            walled(walls),
            Vec2::from_bits(1, 1).with_length(Fx::from_num(2)),
        );
        let events = launch(&mut world, at, velocity, 1);
        assert_eq!((events.len(), events[0].at), (2, events[1].at));
        assert_eq!(world.bullets().next().unwrap().velocity, -velocity);
    }
}

#[test]
fn the_shared_outer_corner_of_two_boxes_is_one_round_corner() {
    let mut world =
        walled("{ at = [1, 0.25], size = [2, 0.5] }, { at = [0.25, 1], size = [0.5, 2] }");
    let events = launch(&mut world, point(-1.0, -1.0), point(0.125, 0.125), 12);
    assert_eq!(events.len(), 1);
    assert_near(events[0].at, [-0.05 * 0.5_f64.sqrt(); 2], 2.0 * STEP);
    assert_near(
        world.bullets().next().unwrap().velocity,
        [-0.125; 2],
        2.0 * STEP,
    );
}

#[test]
fn touching_while_moving_along_or_away_is_no_contact() {
    for velocity in [point(0.25, 0.0), point(0.01, -0.01)] {
        assert_eq!(
            launch(&mut walled(JOINED), point(-2.0, -0.05), velocity, 30),
            []
        );
    }
}

#[test]
fn a_wall_wins_a_tie_with_a_hit() {
    let mut world = world(
        "ship = { radius = 0.25, spawn = [0, -5] }\nbullet.radius = 0.25\narena = { size = [4, 12], walls = [] }",
    );
    world.place_ship(Seat::One, point(1.75, 0.5)).unwrap();
    let shot = Shot {
        at: point(1.25, -0.5),
        velocity: point(1.0, 1.0),
        damage: 1,
        bounces: 0,
    };
    world.launch(Seat::Zero, shot).unwrap();
    assert_eq!(run(&mut world, [IDLE; 2], 1)[1].kind, EventKind::Expire);
}

#[test]
fn a_ship_pushed_into_a_wall_slides_all_the_way_and_leaves_at_once() {
    let mut world = world(
        "ship.spawn = [-20, -1]\narena = { size = [100, 9], walls = [{ at = [0, 0], size = [99, 1] }] }",
    );
    let push = world.ship(Seat::Zero).push([120, 120]);
    for _ in 0..600 {
        let from = world.ship(Seat::Zero).at;
        run(&mut world, [stick(120, 120), IDLE], 1);
        assert_eq!(
            world.ship(Seat::Zero).at,
            Vec2::new(from.x + push.x, (from.y + push.y).min(Fx::from_num(-0.7)))
        );
    }
    let from = world.ship(Seat::Zero).at;
    run(&mut world, [stick(-120, -120), IDLE], 1);
    assert_eq!(world.ship(Seat::Zero).at, from - push);
}

#[test]
fn a_ship_slides_round_a_corner_and_through_a_gap_of_its_own_width() {
    let mut world = world(
        "ship = { radius = 0.25, spawn = [0.1, -2] }
         arena.walls = [{ at = [-1.25, 0], size = [2, 1] }, { at = [1.25, 0], size = [2, 1] }]",
    );
    run(&mut world, [stick(0, 120), IDLE], 90);
    assert!(world.ship(Seat::Zero).at.y > 1);
}

#[test]
fn the_smallest_vectors_aim_normalise_and_sweep() {
    let one = Fx::ONE.to_bits();
    for tiny in [Vec2::from_bits(1, one), Vec2::from_bits(-1, one)] {
        assert_eq!(tiny.unit(), Some(tiny));
        let events = launch(&mut walled(WHOLE), point(0.0, -1.0), tiny, 1);
        assert_eq!(
            events[0].kind,
            EventKind::Bounce {
                count: 1,
                velocity: Vec2::new(tiny.x, -tiny.y)
            }
        );
    }
    assert_eq!(Vec2::from_bits(-1, 0).unit(), Some(point(-1.0, 0.0)));
    assert_eq!(Vec2::ZERO.unit(), None);
    assert_eq!(
        launch(&mut walled(WHOLE), point(0.0, -0.05), Vec2::ZERO, 600),
        []
    );
}
