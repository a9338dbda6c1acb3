//! Two bots play two minutes of a game that extends Carom. The game is in `game.rs`.
//!
//!     cargo run -p carom-sim --example pickup

mod game;

use carom_sim::{Bot, Divergence, EventKind, Level, Seat, TICKS_PER_SECOND, check_determinism};
use game::Game;

fn main() -> Result<(), Divergence> {
    let mut game = Game::new();
    let mut bots = [1, 2].map(|seed| Bot::new(seed, Level::Normal));
    let (mut log, mut extra_bullets) = (Vec::new(), 0);
    for _ in 0..120 * TICKS_PER_SECOND {
        let inputs = Seat::BOTH.map(|seat| bots[seat].input(&game.world, seat));
        game.step(inputs, |event| {
            extra_bullets += u32::from(event.kind == EventKind::Fire && event.bullet.index > 0);
        });
        log.push(inputs);
    }
    println!(
        "{} pickups gave {extra_bullets} extra bullets",
        game.pickups
    );
    println!("knockouts: {} to {}", game.knockouts[0], game.knockouts[1]);

    let again = check_determinism(
        Game::new(),
        log,
        |game, inputs| game.step(*inputs, |_| {}),
        Game::checksum,
    )?;
    assert_eq!(again.checksum(), game.checksum());
    println!(
        "rewinding on every tick gives the same game: {:016x}",
        game.checksum()
    );
    Ok(())
}
