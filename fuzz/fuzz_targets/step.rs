//! Any rules, inputs, edits and stored states: the step equals the plain step, and nothing enters a wall.

#![no_main]

use bincode::{
    config::standard,
    serde::{decode_from_slice, encode_to_vec},
};
use carom_fuzz::Tape;
use carom_sim::{Circle, HeapWorld, Seat, Shot};

const MAX_TICKS: u32 = 400;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut tape = Tape(bytes);
    let mut fast = HeapWorld::sized_for(&tape.rules());
    let (mut plain, mut saved, mut ticks_left) = (fast.clone(), fast.clone(), MAX_TICKS);
    while let Some(choice) = tape.choice() {
        match choice % 8 {
            0 => {
                edit(&mut plain, &mut Tape(tape.0));
                edit(&mut fast, &mut tape);
            }
            1 => saved.clone_from(&fast),
            2 => [&mut fast, &mut plain]
                .into_iter()
                .for_each(|world| world.restore(&saved)),
            3 => {
                let mut stored = encode_to_vec(&fast, standard()).unwrap();
                assert_eq!(
                    decode_from_slice::<HeapWorld, _>(&stored, standard())
                        .unwrap()
                        .0,
                    fast
                );
                let place = tape.number() as usize % stored.len();
                stored[place] ^= tape.byte();
                if let Ok((loaded, _)) = decode_from_slice::<HeapWorld, _>(&stored, standard()) {
                    (plain, fast) = (loaded.clone(), loaded);
                }
            }
            _ => {
                let (inputs, ticks) = (
                    [tape.input(), tape.input()],
                    ticks_left.min(u32::from(choice / 8) + 1),
                );
                ticks_left -= ticks;
                for _ in 0..ticks {
                    let (mut events, mut plain_events) = (Vec::new(), Vec::new());
                    fast.step(inputs, |event| events.push(event));
                    plain.step_plain(inputs, |event| plain_events.push(event));
                    assert_eq!(events, plain_events);
                }
                assert_eq!((&fast, fast.checksum()), (&plain, plain.checksum()));
                assert_clear_of_walls(&fast);
            }
        }
    }
});

fn edit(world: &mut HeapWorld, tape: &mut Tape) {
    let seat = tape.seat();
    match tape.byte() % 7 {
        0 => _ = world.place_ship(seat, tape.vector()),
        1 => _ = world.place_ship_near(seat, tape.vector()),
        2 => _ = world.face_ship(seat, tape.vector()),
        3 => _ = world.set_health(seat, tape.number() as u16),
        4 => _ = world.set_speed(seat, tape.vector().x),
        5 => world.set_cooldown(seat, tape.number() as u16),
        _ => {
            let (at, velocity) = (tape.vector(), tape.vector());
            _ = world.launch(
                seat,
                Shot {
                    at,
                    velocity,
                    damage: tape.number() as u16,
                    bounces: tape.byte(),
                },
            );
        }
    }
}

fn assert_clear_of_walls(world: &HeapWorld) {
    let rules = world.rules();
    let ships = Seat::BOTH.map(|seat| Circle {
        at: world.ship(seat).at,
        radius: rules.ship_radius(),
    });
    let bullets = world.bullets().map(|bullet| Circle {
        at: bullet.at,
        radius: rules.bullet_radius(),
    });
    for circle in bullets.chain(ships) {
        assert!(rules.arena().is_clear(circle), "{circle:?}");
    }
}
