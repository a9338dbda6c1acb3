//! Matches played in advance, so that thousands of players cost little more than their packets.

use std::{cell::OnceCell, sync::LazyLock};

use carom_net::wire::{Report, Witness};
use carom_sim::{Bot, HeapWorld, Input, Level, Rules, Seat};

/// The classic rules, with the health to last the whole five minutes.
pub const RULES_FILE: &str = "[ship]\nhealth = 10000\n";
pub static RULES: LazyLock<Rules> =
    LazyLock::new(|| Rules::from_toml(RULES_FILE).expect("the rules are valid"));

/// What two bots did, and what honest clients would have reported of it.
pub struct Script {
    pub inputs: [Vec<Input>; 2],
    /// Each with the number of ticks that must be confirmed before it is made.
    pub reports: Vec<(usize, Report)>,
    /// The inputs in the JSON dialect, once a player has needed them.
    pub json: OnceCell<[Vec<String>; 2]>,
}

impl Script {
    pub fn new(seed: u64, ticks: usize) -> Self {
        let (mut world, mut witness) = (HeapWorld::sized_for(&RULES), Witness::new(&RULES));
        let mut bots = [0, 1].map(|seat| Bot::new(2 * seed + seat, Level::Normal));
        let mut script = Self {
            inputs: Default::default(),
            reports: Vec::new(),
            json: OnceCell::new(),
        };
        let mut events = Vec::new();
        for tick in 1..=ticks {
            let inputs = Seat::BOTH.map(|seat| bots[seat].input(&world, seat));
            Seat::BOTH
                .into_iter()
                .for_each(|seat| script.inputs[seat].push(inputs[seat]));
            events.clear();
            world.step(inputs, |event| events.push(event));
            witness.observe(&world, &events, |report| {
                script.reports.push((tick, report))
            });
        }
        script
    }
}
