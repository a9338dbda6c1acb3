//! Two processes play the simulation's pickup example over UDP, with rollback and no server.
//!
//!     cargo run -p carom-net --features udp --example direct -- 0 127.0.0.1:7000 127.0.0.1:7001
//!     cargo run -p carom-net --features udp --example direct -- 1 127.0.0.1:7001 127.0.0.1:7000

#[path = "../../sim-core/examples/pickup/game.rs"]
mod pickup;

use std::{error::Error, time::Instant};

use carom_net::{Direct, DirectStatus, Endpoint, Game, Netcode, udp};
use carom_sim::{Bot, Event, HeapWorld, Input, Level, Seat};

const LAST_TICK: u32 = 600;

#[derive(Clone)]
struct Round {
    game: pickup::Game,
    /// The pickups taken and the checksum, at the last tick.
    result: Option<(u32, u64)>,
}

impl Game for Round {
    type Input = Input;
    type Event = Event;
    type EventId = <HeapWorld as Game>::EventId;

    fn step(&mut self, inputs: [Input; 2], events: impl FnMut(Event)) {
        self.game.step(inputs, events);
        if self.game.world.tick() == LAST_TICK {
            self.result = Some((self.game.pickups, self.game.checksum()));
        }
    }

    fn checksum(&self) -> u64 {
        self.game.checksum()
    }

    fn identify(event: &Event) -> Self::EventId {
        HeapWorld::identify(event)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [seat, local, remote] = &args[..] else {
        return Err("usage: direct SEAT OWN_ADDRESS RIVAL_ADDRESS".into());
    };
    let seat = *Seat::BOTH
        .get(seat.parse::<usize>()?)
        .ok_or("the seat is 0 or 1")?;
    let mut socket = udp::Socket::between(local.parse()?, remote.parse()?)?;

    let round = Round {
        game: pickup::Game::new(),
        result: None,
    };
    let mut direct = Direct::new(round, seat, Netcode::ROLLBACK, udp::random_seed()?);
    let (start, mut bot) = (Instant::now(), Bot::new(seat.index() as u64, Level::Normal));
    // A second more than the round, so that the rival gets our last inputs and checksums.
    while direct.peer().confirmed().game.world.tick() < LAST_TICK + 60 {
        socket.wait(direct.poll_timeout().saturating_sub(start.elapsed()));
        let now = start.elapsed();
        socket.receive(now, &mut direct);
        direct.advance(now, |round| bot.input(&round.game.world, seat));
        socket.send(now, &mut direct);
        match direct.status() {
            DirectStatus::Desync(tick) => {
                return Err(format!("the games differ by tick {tick}").into());
            }
            DirectStatus::Closed => break,
            _ => {}
        }
    }
    direct.leave();
    socket.send(start.elapsed(), &mut direct);

    let (pickups, checksum) = direct.peer().confirmed().result.ok_or("the rival left")?;
    println!("tick {LAST_TICK}: {pickups} pickups taken, checksum {checksum:016x}");
    eprintln!("{:?}", direct.stats());
    Ok(())
}
