//! Everything that must not change a space's results, and everything that must change its checksum.

use carom_sim::space::{Body, Bullet, Capacity, Space};
use carom_sim::{Arena, Fx, Layers, Random, Rules, Vec2, WallId};
use proptest::prelude::*;
use serde_json::Value;

use super::generate::{Draw, played, script, setting};
use super::{fx, run, space};
use crate::determinism::{DAMAGE, nudges, numbers};
use crate::generate::config;
use crate::point;

fn load(like: &Space, json: Value) -> serde_json::Result<Space> {
    Space::load(like.arena().clone(), json)
}

fn through_json(space: &Space) -> Space {
    load(space, serde_json::to_value(space).unwrap()).unwrap()
}

fn places(space: &Space) -> Vec<Vec2> {
    let bullets = space
        .bullets()
        .flat_map(|(_, bullet)| [bullet.at, bullet.velocity]);
    space
        .bodies()
        .map(|(_, body)| body.at)
        .chain(bullets)
        .collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_shortcuts_give_the_same_bits_as_the_plain_step(setting in setting(), script in script(), detours in any::<u64>()) {
        let (mut fast, mut plain) = (setting.space(), setting.space());
        let mut saved = classic();
        for (number, phase) in script.iter().enumerate() {
            match detours >> (2 * number) & 3 {
                0 => fast = through_json(&fast),
                1 => {
                    saved.clone_from(&fast);
                    script[0].edit(&setting.rules, &mut fast);
                    run(&mut fast, 5);
                    fast.clone_from(&saved);
                }
                2 => [&mut fast, &mut plain].into_iter().for_each(|space| space.step_plain(|_| {})),
                _ => {}
            }
            phase.edit(&setting.rules, &mut fast);
            phase.edit(&setting.rules, &mut plain);
            for _ in 0..phase.ticks {
                let mut events = Vec::new();
                plain.step_plain(|event| events.push(event));
                prop_assert_eq!(run(&mut fast, 1), events);
                prop_assert_eq!(fast.bodies().zip(plain.bodies()).find(|(ours, theirs)| ours != theirs), None);
                prop_assert_eq!(fast.bullets().zip(plain.bullets()).find(|(ours, theirs)| ours != theirs), None);
                prop_assert_eq!(fast.checksum(), plain.checksum());
            }
            prop_assert_eq!(&fast, &plain);
        }
    }

    #[test]
    fn turning_a_space_negates_it_exactly(mut setting in setting(), script in script()) {
        // Turned tiles merge into other boxes, which have other ids.
        let mut spec = setting.rules.spec().clone();
        spec.arena.tiles = None;
        setting.rules = Rules::new(spec.clone()).unwrap();
        let (mut space, mut twin) = (setting.space(), setting.space_with(Rules::new(spec.turned()).unwrap().arena()));
        for phase in script {
            let mut turned = Draw { turn: Fx::NEG_ONE, ..Draw::new(&setting.rules, phase.seed) };
            (0..phase.edits).for_each(|_| turned.edit(&mut twin));
            phase.edit(&setting.rules, &mut space);
            prop_assert_eq!(run(&mut space, phase.ticks).len(), run(&mut twin, phase.ticks).len());
            prop_assert_eq!(places(&space), Vec::from_iter(places(&twin).into_iter().map(|at| -at)));
        }
    }

    #[test]
    fn shuffling_the_walls_changes_only_their_ids(setting in setting(), script in script()) {
        let mut space = played(&setting, &script[..1]);
        let mut walls = Vec::from_iter(space.arena().walls());
        Random::new(setting.seed).shuffle(&mut walls);
        let mut arena = Arena::builder(space.arena().half_size()).unwrap();
        let mut json = serde_json::to_value(&space).unwrap();
        let ids = walls.iter().map(|wall| (arena.add(wall.shape, wall.layers).unwrap(), space.is_on(wall.id)));
        json["off"] = ids.filter(|(_, is_on)| !is_on).map(|(id, _)| id.0).collect();
        let mut twin = Space::load(arena.build(), json).unwrap();
        prop_assert_eq!(run(&mut space, 60).len(), run(&mut twin, 60).len());
        prop_assert_eq!(places(&space), places(&twin));
    }

    #[test]
    fn a_damaged_space_is_refused_or_plays_by_the_rules(
        setting in setting(),
        script in script(),
        damage in proptest::collection::vec((any::<prop::sample::Index>(), 0..DAMAGE.len()), 6),
    ) {
        let mut space = played(&setting, &script[..1]);
        for (path, value) in damage {
            let mut json = serde_json::to_value(&space).unwrap();
            let path = path.get(&numbers(&json, "")).clone();
            *json.pointer_mut(&path).unwrap() = DAMAGE[value].parse().unwrap();
            space = load(&space, json).unwrap_or(space);
        }
        let mut plain = space.clone();
        run(&mut space, 10);
        (0..10).for_each(|_| plain.step_plain(|_| {}));
        prop_assert_eq!(through_json(&space), plain);
    }
}

/// An empty space in the duel's arena.
fn classic() -> Space {
    let capacity = space("").capacity();
    Space::new(Rules::classic().arena().clone(), capacity)
}

#[test]
fn any_change_to_the_state_or_the_arena_changes_the_checksum() {
    let mut space = classic();
    let owner = space.add_body(Body {
        motion: point(0.01, 0.02),
        ..Body::new(point(0.0, 1.0), fx(0.2))
    });
    let bullet = Bullet::new(point(0.0, -1.0), point(0.03, 0.01), fx(0.05));
    space
        .launch(Bullet {
            owner: owner.ok(),
            ..bullet
        })
        .unwrap();
    space.switch_off(WallId(0)).unwrap();
    run(&mut space, 3);

    let json = serde_json::to_value(&space).unwrap();
    let mut changes = nudges(&json);
    changes.extend([
        ("/bodies/0/body/bumps".into(), vec![true.into()]),
        ("/bullets/0/bullet/hits_owner".into(), vec![true.into()]),
        ("/bullets/0/bullet/owner".into(), vec![Value::Null]),
    ]);
    for (path, values) in changes {
        let changed = values.into_iter().find_map(|value| {
            let mut changed = json.clone();
            *changed.pointer_mut(&path).unwrap() = value;
            load(&space, changed).ok()
        });
        assert_ne!(changed.expect(&path).checksum(), space.checksum(), "{path}");
    }

    let walls = [
        "at = [0, 0], radius = 1",
        "at = [0, 0], radius = 1.000001",
        "at = [0, 0], radius = 1, layers = [1]",
        "points = [[0, 0], [0, 0]], radius = 1",
    ];
    let sums = walls.map(|wall| super::space(&format!("walls = [{{ {wall} }}]")).checksum());
    assert!(sums[1..].iter().all(|&sum| sum != sums[0]));
}

#[test]
fn a_stored_space_holds_only_what_is_alive_or_switched() {
    let mut space = classic();
    let gone = space.add_body(Body::new(point(0.0, 1.0), fx(0.2))).unwrap();
    space.remove_body(gone);
    space.switch_off(WallId(5)).unwrap();
    let mut json = serde_json::to_value(&space).unwrap();
    json["random"].take();
    let expected = serde_json::json!({
        "capacity": { "bodies": 64, "bullets": 256 },
        "tick": 0, "serial": 1, "random": null, "off": [5], "bodies": [], "bullets": [],
    });
    assert_eq!(json, expected);
}

/// More walls, bodies and bullets than one node of any index holds.
#[test]
fn the_shortcuts_hold_in_a_large_and_crowded_space() {
    let (half, mut random) = (Vec2::whole(200, 200), Random::new(5));
    let mut arena = Arena::builder(half).unwrap();
    for wall in 0..18_000 {
        let at = random.point(-half, half);
        let rect = carom_sim::Rect::around(at, random.point(point(0.1, 0.1), point(0.9, 0.9)));
        let points = &[rect.min, rect.max];
        let shape = match wall % 8 {
            0 => carom_sim::Shape::Line {
                points,
                radius: fx(0.05),
            },
            _ => carom_sim::Shape::Box(rect),
        };
        arena.add(shape, Layers::DEFAULT).unwrap();
    }
    let (bodies, bullets) = (1024, 16_384);
    let mut fast = Space::new(arena.build(), Capacity { bodies, bullets });
    while fast.bullet_count() < usize::from(bullets) {
        let (at, motion) = (random.point(-half, half), random.angle().vector(fx(0.3)));
        _ = fast.add_body(Body {
            motion,
            ..Body::new(at, fx(0.4))
        });
        let bullet = Bullet::new(random.point(-half, half), motion, fx(0.05));
        _ = fast.launch(Bullet {
            bounces_left: 3,
            ..bullet
        });
    }
    assert_eq!(fast.body_count(), usize::from(bodies));
    run(&mut fast, 20);
    assert!(
        fast.bodies()
            .all(|(_, body)| fast.arena().is_clear(body.circle()))
    );

    // The plain step tests each thing against every wall, so it is given fewer of them.
    fast.retain_bullets(|id, _| id.index() % 100 == 0);
    let spare = Vec::from_iter(fast.bodies().filter(|(id, _)| id.index() % 50 != 0));
    spare
        .into_iter()
        .for_each(|(id, _)| _ = fast.remove_body(id));
    let (mut plain, mut events) = (fast.clone(), Vec::new());
    (0..15).for_each(|_| plain.step_plain(|event| events.push(event)));
    assert!(events.len() > 50);
    assert_eq!(run(&mut fast, 15), events);
    assert!(fast == plain);
}
