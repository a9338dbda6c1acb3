//! `check_determinism` catches a fault that looks harmless, and passes the game once it is mended.
//!
//!     cargo run -p carom-sim --example planted_fault
//!
//! The game makes every tenth bounce heal the bullet's owner. The faulty version counts bounces in
//! a variable that is no part of the saved state, so a rollback counts some of them twice.

use carom_sim::{EventKind, Input, World, check_determinism};

fn step(world: &mut World, bounces: &mut u64, inputs: [Input; 2]) {
    let mut healed = Vec::new();
    world.step(inputs, |event| {
        if let EventKind::Bounce { .. } = event.kind {
            *bounces += 1;
            healed.extend(bounces.is_multiple_of(10).then_some(event.bullet.seat));
        }
    });
    for seat in healed {
        // Health that is already at its limit stays there.
        _ = world.set_health(seat, world.ship(seat).health + 1);
    }
}

fn main() {
    let inputs = [[Input {
        stick: [70, 0],
        fire: true,
        aim: [90, 50],
    }; 2]; 600];

    let mut unsaved = 0;
    let faulty = check_determinism(
        World::classic(),
        inputs,
        |world, inputs| step(world, &mut unsaved, *inputs),
        World::checksum,
    );
    println!(
        "counter outside the state: {}",
        faulty.expect_err("the fault is caught")
    );

    let mended = check_determinism(
        (World::classic(), 0),
        inputs,
        |(world, bounces), inputs| step(world, bounces, *inputs),
        |(world, bounces)| world.checksum() ^ bounces,
    );
    let (world, _) = mended.expect("the mended game is deterministic");
    println!("counter inside the state: all {} ticks agree", world.tick());
}
