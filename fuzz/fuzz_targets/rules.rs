//! Any text as a rules file: refused in one line, or a game that bots can play. As a level for
//! another game, it is refused in one line or can be stored.

#![no_main]

use bincode::{
    config::standard,
    serde::{decode_from_slice, encode_to_vec},
};
use carom_sim::{Bot, HeapWorld, Level, Map, Rules, Seat};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Map::from_toml(text) {
        Err(refusal) => assert!(!refusal.to_string().contains(char::is_control)),
        Ok(map) => {
            let stored = encode_to_vec(&map, standard()).unwrap();
            let (loaded, _): (Map, _) = decode_from_slice(&stored, standard()).unwrap();
            assert_eq!(loaded, map);
        }
    }
    match Rules::from_toml(text) {
        Err(refusal) => assert!(!refusal.to_string().contains(char::is_control)),
        Ok(rules) => play(&rules),
    }
});

fn play(rules: &Rules) {
    let mut world = HeapWorld::sized_for(rules);
    let mut bots = [Bot::new(0, Level::Hard), Bot::new(1, Level::Easy)];
    for _ in 0..30 {
        world.step(
            Seat::BOTH.map(|seat| bots[seat].input(&world, seat)),
            |_| {},
        );
    }
}
