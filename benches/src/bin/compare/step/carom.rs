//! Carom's three rows.

use std::hint::black_box;
use std::time::{Duration, Instant};

use carom_sim::{HeapWorld, Input, Rules, Seat};

use super::Engine;

#[derive(Clone, Copy)]
pub enum Mode {
    Step,
    /// A step, then reading every position, as a renderer does.
    Frame,
    /// The step without its shortcuts.
    Plain,
}

#[derive(Clone)]
pub struct Carom {
    world: HeapWorld,
    mode: Mode,
    positions: Vec<[f32; 2]>,
}

impl Carom {
    pub fn new(rules: &Rules, mode: Mode) -> Self {
        Self {
            world: HeapWorld::sized_for(rules),
            mode,
            positions: Vec::new(),
        }
    }
}

impl Engine for Carom {
    fn tick(&mut self, inputs: [Input; 2]) -> usize {
        let Self {
            world,
            mode,
            positions,
        } = self;
        let sink = |event| _ = black_box(event);
        match mode {
            Mode::Step => world.step(inputs, sink),
            Mode::Plain => world.step_plain(inputs, sink),
            Mode::Frame => {
                world.step(inputs, sink);
                positions.clear();
                positions.extend(Seat::BOTH.map(|seat| world.ship(seat).at.to_f32()));
                world
                    .bullets()
                    .for_each(|bullet| positions.push(bullet.at.to_f32()));
                black_box(positions);
            }
        }
        world.live_bullets()
    }

    /// Shortcuts could hide a spike in a good mean. Each tick counts at its best of three replays,
    /// which leaves out interruptions; the time includes one reading of the clock.
    fn slowest_tick(&self, inputs: &[[Input; 2]]) -> Option<f64> {
        let mut best = vec![Duration::MAX; inputs.len()];
        for mut replay in vec![self.clone(); 3] {
            for (best, &inputs) in best.iter_mut().zip(inputs) {
                let start = Instant::now();
                black_box(replay.tick(inputs));
                *best = start.elapsed().min(*best);
            }
        }
        best.iter().max().map(|time| time.as_nanos() as f64)
    }
}
