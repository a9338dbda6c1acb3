//! Making, stepping, reading and saving a world.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use carom_sim::{HeapWorld, Input, Seat};

use crate::boundary::{
    bad_text, copy, create, fill, fill_from, fill_text, give, guard, require, to_json,
};
use crate::numbers::position_room;
use crate::{
    CaromBullet, CaromEvent, CaromInput, CaromOutcome, CaromPosition, CaromRules, CaromShip,
    CaromStatus,
};

/// A match, and the events of its latest step.
pub struct CaromWorld {
    pub(crate) sim: HeapWorld,
    events: Vec<CaromEvent>,
}

impl CaromWorld {
    /// Becomes a copy of `sim`, with these events.
    pub(crate) fn show(&mut self, sim: &HeapWorld, events: &[CaromEvent]) {
        self.sim.restore(sim);
        self.events.clear();
        self.events.extend_from_slice(events);
    }
}

impl From<HeapWorld> for CaromWorld {
    fn from(sim: HeapWorld) -> Self {
        Self {
            sim,
            events: Vec::new(),
        }
    }
}

/// Everything about a world but its bullets.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CaromState {
    /// How many ticks have run.
    pub tick: u32,
    /// The ships, by seat.
    pub ships: [CaromShip; 2],
    /// The first outcome that was reached. Play may go on after it.
    pub outcome: CaromOutcome,
}

/// Makes an input from a stick and an aim whose parts run from -1 to 1. They round to the nearest
/// 120th; a longer pair keeps its direction, and one that is not finite gives zero.
#[unsafe(no_mangle)]
pub extern "C" fn carom_input_from_floats(
    stick_x: f32,
    stick_y: f32,
    aim_x: f32,
    aim_y: f32,
    fire: u8,
    out: Option<&mut MaybeUninit<CaromInput>>,
) -> CaromStatus {
    let [stick, aim] = [[stick_x, stick_y], [aim_x, aim_y]].map(Input::quantize);
    give(out, || Ok(CaromInput { stick, aim, fire }))
}

/// Starts a match.
#[unsafe(no_mangle)]
pub extern "C" fn carom_world_new(
    rules: Option<&CaromRules>,
    out: Option<&mut MaybeUninit<*mut CaromWorld>>,
) -> CaromStatus {
    create(out, || {
        require!(rules);
        Ok(HeapWorld::sized_for(&rules.0).into())
    })
}

/// Frees a world.
#[unsafe(no_mangle)]
pub extern "C" fn carom_world_free(world: Option<Box<CaromWorld>>) {
    drop(world);
}

/// Makes a copy of a world's rules, which the caller frees.
#[unsafe(no_mangle)]
pub extern "C" fn carom_world_rules(
    world: Option<&CaromWorld>,
    out: Option<&mut MaybeUninit<*mut CaromRules>>,
) -> CaromStatus {
    create(out, || {
        require!(world);
        Ok(CaromRules(world.sim.rules().clone()))
    })
}

/// Runs one tick with seat 0's input and seat 1's.
#[unsafe(no_mangle)]
pub extern "C" fn carom_world_step(
    world: Option<&mut CaromWorld>,
    zero: Option<&CaromInput>,
    one: Option<&CaromInput>,
) -> CaromStatus {
    guard(|| {
        require!(world, zero, one);
        let CaromWorld { sim, events } = world;
        events.clear();
        sim.step([*zero, *one].map(Input::from), |event| {
            events.push(event.into())
        });
        Ok(())
    })
}

/// Lists the events of the latest step, in order.
///
/// # Safety
/// `buffer` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_world_events(
    world: Option<&CaromWorld>,
    buffer: *mut CaromEvent,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(world);
        unsafe { fill_from(buffer, capacity, count, &world.events) }
    })
}

/// Lists the live bullets. Their order changes as they end, so follow one by its `id`.
///
/// # Safety
/// `buffer` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_world_bullets(
    world: Option<&CaromWorld>,
    buffer: *mut CaromBullet,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(world);
        let bullets = world.sim.bullets().map(CaromBullet::from);
        unsafe { fill(buffer, capacity, count, world.sim.live_bullets(), bullets) }
    })
}

/// Lists where the live bullets are, in the order of `carom_world_bullets`. It is the quickest way
/// to draw them.
///
/// # Safety
/// `buffer` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_world_positions(
    world: Option<&CaromWorld>,
    buffer: *mut CaromPosition,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(world);
        let room = unsafe { position_room(buffer, capacity, count, world.sim.live_bullets()) }?;
        world.sim.bullet_positions(room);
        Ok(())
    })
}

/// Gives the tick, the ships and the outcome.
#[unsafe(no_mangle)]
pub extern "C" fn carom_world_state(
    world: Option<&CaromWorld>,
    out: Option<&mut MaybeUninit<CaromState>>,
) -> CaromStatus {
    give(out, || {
        require!(world);
        let ships = Seat::BOTH.map(|seat| world.sim.ship(seat).into());
        Ok(CaromState {
            tick: world.sim.tick(),
            ships,
            outcome: world.sim.outcome().into(),
        })
    })
}

/// Gives a hash of the rules and the state that is the same on every machine.
#[unsafe(no_mangle)]
pub extern "C" fn carom_world_checksum(
    world: Option<&CaromWorld>,
    out: Option<&mut MaybeUninit<u64>>,
) -> CaromStatus {
    give(out, || {
        require!(world);
        Ok(world.sim.checksum())
    })
}

/// Saves or restores: makes `to` equal to `from`, with no events. Under the same rules it
/// allocates nothing, and costs in proportion to the live bullets.
///
/// # Safety
/// Both are live worlds. They may be the same one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_world_copy(
    to: *mut CaromWorld,
    from: *const CaromWorld,
) -> CaromStatus {
    let restore = |to: &mut CaromWorld, from: &CaromWorld| to.sim.restore(&from.sim);
    unsafe { copy(to, from, restore, |to| to.events.clear()) }
}

/// Writes a world and its rules as JSON, for a file or another machine.
///
/// # Safety
/// `buffer` has room for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_world_to_json(
    world: Option<&CaromWorld>,
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(world);
        let json = serde_json::to_string(&world.sim).expect("a world can be written as JSON");
        unsafe { fill_text(buffer, capacity, count, &json) }
    })
}

/// Validates and loads what `carom_world_to_json` wrote, up to 64 MiB of it.
///
/// # Safety
/// `text` ends in a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_world_from_json(
    text: *const c_char,
    out: Option<&mut MaybeUninit<*mut CaromWorld>>,
) -> CaromStatus {
    create(out, || {
        let world = serde_json::from_str::<HeapWorld>(unsafe { to_json(text) }?);
        world.map(CaromWorld::from).map_err(bad_text)
    })
}
