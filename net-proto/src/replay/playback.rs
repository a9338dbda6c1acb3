//! Moving through a replay in either direction.

use carom_sim::{Event, HeapWorld};

use super::Replay;

/// However long the match, this many worlds are all that a playback keeps.
const MAX_KEYFRAMES: u32 = 64;

/// A replay's world at any tick.
///
/// It keeps a copy of the world at even intervals as it first passes them, so a seek to a tick
/// that it has seen runs at most a 64th of the match.
pub struct Playback {
    replay: Replay,
    world: HeapWorld,
    /// The world at every multiple of `spacing` that has been reached.
    keyframes: Vec<HeapWorld>,
    spacing: u32,
    ticks: u32,
}

impl Playback {
    /// Starts at tick 0.
    pub fn new(replay: Replay) -> Self {
        let world = HeapWorld::sized_for(&replay.rules);
        let ticks = replay.inputs[0].len().min(replay.inputs[1].len()) as u32;
        Self {
            keyframes: vec![world.clone()],
            spacing: ticks / MAX_KEYFRAMES + 1,
            ticks,
            replay,
            world,
        }
    }

    /// What is being played.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// The world at the current tick.
    pub fn world(&self) -> &HeapWorld {
        &self.world
    }

    /// The last tick.
    pub fn ticks(&self) -> u32 {
        self.ticks
    }

    /// Runs one tick and hands over its events. At the end it does nothing, and gives `false`.
    pub fn step(&mut self, events: impl FnMut(Event)) -> bool {
        let tick = self.world.tick();
        if tick == self.ticks {
            return false;
        }
        self.world.step(
            self.replay
                .inputs
                .each_ref()
                .map(|inputs| inputs[tick as usize]),
            events,
        );
        if tick + 1 == self.keyframes.len() as u32 * self.spacing {
            self.keyframes.push(self.world.clone());
        }
        true
    }

    /// Goes to a tick, or to the end if that comes first.
    pub fn seek(&mut self, tick: u32) {
        let tick = tick.min(self.ticks);
        let keyframe =
            &self.keyframes[((tick / self.spacing) as usize).min(self.keyframes.len() - 1)];
        if !(keyframe.tick()..=tick).contains(&self.world.tick()) {
            self.world.clone_from(keyframe);
        }
        while self.world.tick() < tick {
            self.step(|_| {});
        }
    }
}
