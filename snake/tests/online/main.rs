//! A game that is not the shooter, through the whole stack.

mod absence;
mod hosting;
mod judging;
mod processes;
mod restarts;
mod rooms;
mod tutorial;

use std::time::Duration;

use carom_netcode::{
    Client, ClientConfig, Game, Name, Reason, Replay, Request, SecretKey, Status, Verdict,
    netem::Profile,
};
use carom_server::{
    Config, Hosted,
    testkit::{Bots, Lab},
};
use snake::{Setup, Snakes};

type Handle<G = Snakes> = carom_server::testkit::Handle<Client<G>>;

/// A match that lasts its whole minute.
const LONG: Setup = Setup {
    size: 48,
    goal: 200,
};

fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

fn lab_of(hosted: Hosted) -> Lab {
    Lab::new(
        Config {
            keep_records: true,
            key: Some(SecretKey::from_bytes([3; 32])),
            ..Config::new(hosted)
        },
        1,
    )
}

fn refereed() -> Lab {
    lab_of(Hosted::refereed::<Snakes>(&LONG).unwrap())
}

fn play(name: impl ToString, room: Option<&str>, seats: u8) -> ClientConfig {
    let request = Request::Play {
        name: Name::lossy(&name.to_string()),
        room: room.map(|room| room.parse().unwrap()),
    };
    ClientConfig {
        seats: Some(seats),
        ..ClientConfig::new(request)
    }
}

/// Adds a bot, and lets it arrive before the next.
fn add(lab: &mut Lab, config: ClientConfig, link: Profile) -> Handle {
    let bot = lab.add_bot(config, link, &Bots::new(snake::bot));
    assert!(lab.run_until(seconds(10), |lab| lab[bot].status() != Status::Connecting));
    bot
}

/// A full room, by seat, at its first tick.
fn room(lab: &mut Lab, links: &[Profile]) -> Vec<Handle> {
    let players: Vec<_> = (0..links.len())
        .map(|seat| add(lab, play(seat, Some("den"), links.len() as u8), links[seat]))
        .collect();
    assert!(lab.run_until(seconds(10), |lab| {
        players
            .iter()
            .all(|&player| lab[player].status() == Status::Playing)
    }));
    players
}

fn names<G: Game>(client: &Client<G>) -> Vec<&str> {
    client
        .view()
        .unwrap()
        .names
        .iter()
        .map(Name::as_str)
        .collect()
}

/// Runs until all these clients have the server's result, and gives it with its verified replay.
#[track_caller]
fn finish<G: Game>(lab: &mut Lab, clients: &[Handle<G>]) -> (Verdict, Replay<Snakes>) {
    assert!(lab.run_until(seconds(300), |lab| {
        clients.iter().all(|&client| lab[client].status().is_over())
    }));
    let mut record = None;
    lab.run_until(seconds(50), |lab| {
        record = lab.server.poll_record();
        record.is_some()
    });
    let replay = Replay::<Snakes>::new(record.unwrap().recording).unwrap();
    for &client in clients {
        assert_eq!(lab[client].status(), Status::Ended(replay.verdict));
    }
    assert_eq!(replay.verify(), Ok(()));
    (replay.verdict, replay)
}

fn is_decided(verdict: Verdict) -> bool {
    matches!(verdict.reason, Reason::Decided(_))
}
