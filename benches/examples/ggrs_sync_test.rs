//! Carom's step under GGRS, for a game that already has its netcode.
//!
//! GGRS's sync test rolls back on every frame and compares checksums. A `P2PSession` makes the
//! same three requests, so `obey` serves for real play as it is.

use carom_sim::{Bot, Input, Level, Seat, World};
use ggrs::{GgrsError, GgrsRequest, SessionBuilder};

struct Carom;

impl ggrs::Config for Carom {
    /// GGRS serializes inputs, so carom-sim needs its feature `serde`.
    type Input = Input;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = World;
    type Address = std::net::SocketAddr;
}

fn obey(world: &mut World, request: GgrsRequest<Carom>) {
    match request {
        GgrsRequest::SaveGameState { cell, frame } => {
            cell.save(frame, Some(world.save()), Some(world.checksum().into()));
        }
        GgrsRequest::LoadGameState { cell, .. } => {
            world.restore(&cell.data().expect("it was saved"))
        }
        GgrsRequest::AdvanceFrame { inputs } => world.step([inputs[0].0, inputs[1].0], |_event| {}),
    }
}

fn main() -> Result<(), GgrsError> {
    let mut session = SessionBuilder::<Carom>::new()
        .with_check_distance(7)
        .start_synctest_session()?;
    let mut world = World::classic();
    let mut bots = [1, 2].map(|seed| Bot::new(seed, Level::Normal));
    while world.outcome().is_none() {
        for seat in Seat::BOTH {
            session.add_local_input(seat.index(), bots[seat].input(&world, seat))?;
        }
        for request in session.advance_frame()? {
            obey(&mut world, request);
        }
    }
    println!(
        "{} frames, each rolled back and run again to the same checksum",
        world.tick()
    );
    Ok(())
}
