//! Any text as a rules file: refused in one line, or a game that bots can play.

#![no_main]

use carom_sim::{Bot, HeapWorld, Level, Rules, Seat};

libfuzzer_sys::fuzz_target!(|text: &str| match Rules::from_toml(text) {
    Err(refusal) => assert!(!refusal.to_string().contains(char::is_control)),
    Ok(rules) => {
        let mut world = HeapWorld::sized_for(&rules);
        let mut bots = [Bot::new(0, Level::Hard), Bot::new(1, Level::Easy)];
        for _ in 0..30 {
            world.step(
                Seat::BOTH.map(|seat| bots[seat].input(&world, seat)),
                |_| {},
            );
        }
    }
});
