//! Matches between bots.

use std::collections::VecDeque;

use carom_sim::{Bot, Decision, HeapWorld, Level, Seat};

use crate::{IDLE, world};

const ARENAS: [&str; 4] = [
    include_str!("../../../arenas/classic.toml"),
    include_str!("../../../arenas/bunkers.toml"),
    include_str!("../../../arenas/pillars.toml"),
    include_str!("../../../arenas/pinwheel.toml"),
];

/// Plays to the end, with inputs that take effect `delay` ticks late.
fn play(arena: &str, levels: [Level; 2], seed: u64, delay: usize) -> HeapWorld {
    let (mut world, mut bots) = (world(arena), levels.map(|level| Bot::new(seed, level)));
    let mut queue = VecDeque::from(vec![[IDLE; 2]; delay]);
    while world.outcome().is_none() {
        queue.push_back(Seat::BOTH.map(|seat| bots[seat].input(&world, seat)));
        world.step(queue.pop_front().unwrap(), |_| {});
    }
    world
}

#[test]
fn matches_end_in_a_knockout_well_inside_the_time_limit() {
    for arena in ARENAS {
        for level in [Level::Easy, Level::Normal, Level::Hard] {
            for seed in 0..10 {
                let world = play(arena, [level; 2], seed, seed as usize % 5);
                assert_eq!(world.outcome().unwrap().reason, Decision::Knockout);
                assert!(world.tick() < world.rules().time_limit().unwrap() / 3);
            }
        }
    }
}

#[test]
fn a_higher_level_usually_wins() {
    for levels in [[Level::Easy, Level::Normal], [Level::Normal, Level::Hard]] {
        let wins = (0..20)
            .filter(|&seed| play("", levels, seed, 0).outcome().unwrap().winner == Some(Seat::One));
        assert!(wins.count() >= 16);
    }
}

#[test]
fn the_seed_alone_decides_a_match() {
    let end = |seed| play("", [Level::Normal; 2], seed, 0).checksum();
    assert_eq!(end(1), end(1));
    assert_ne!(end(1), end(2));
}

proptest::proptest! {
    #![proptest_config(crate::generate::config())]

    #[test]
    fn a_bot_copes_with_any_rules_and_edits(rules in crate::generate::rules(), script in crate::generate::script()) {
        let (mut world, mut bot) = (HeapWorld::sized_for(&rules), Bot::new(0, Level::Hard));
        for phase in script {
            phase.edit(&mut world);
            for _ in 0..phase.ticks {
                let input = bot.input(&world, Seat::Zero);
                assert!(input.stick.iter().chain(&input.aim).all(|part| part.abs() <= 120));
                world.step([input, phase.inputs[1]], |_| {});
            }
        }
    }
}
