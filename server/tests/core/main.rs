//! The real server and clients, on the virtual network.

mod buggy;
mod cheats;
mod claimant;
mod cluster;
mod endings;
mod faults;
mod lobby;
mod netcode;
mod puppet;
mod recovery;
mod referee;
mod rejoin;
mod safety;
mod spectators;

use std::time::Duration;

use carom_net::{
    Client, ClientConfig, Duel, DuelInput, DuelPlayer, Label, Name, Reason, Replay, Request,
    Session, Status, Verdict, internal::broken_invariant, netem::Profile,
};
use carom_server::{
    Config, Hosted,
    testkit::{Lab, ServerState},
};
use carom_sim::{Bot, Input, Level, Micro, Rules, RulesSpec, Seat};

type Handle<E = Client> = carom_server::testkit::Handle<E>;

const TIME: Reason = Reason::Decided(Label::new("time"));
const KNOCKOUT: Reason = Reason::Decided(Label::new("knockout"));

/// A lab for duels, through the duel's own client.
trait DuelLab {
    /// Adds a client that a bot plays.
    fn bot(&mut self, config: ClientConfig, link: Profile) -> Handle;

    /// The replay of the next match that has ended.
    fn replay(&mut self) -> Replay;
}

impl DuelLab for Lab {
    fn bot(&mut self, config: ClientConfig, link: Profile) -> Handle {
        let (client, mut bot) = (
            Client::new(config, self.seed()),
            Bot::new(self.seed()[0].into(), Level::Normal),
        );
        self.add(client, link, move |client, now| {
            client.advance(now, &mut |world, seat| bot.input(world, seat));
            assert_eq!(broken_invariant(client), None);
        })
    }

    fn replay(&mut self) -> Replay {
        Replay::new(self.server.poll_record().unwrap().recording).unwrap()
    }
}

fn hosting(rules: &Rules) -> Config {
    Config {
        keep_records: true,
        ..Config::new(Hosted::refereed::<Duel>(rules).unwrap())
    }
}

fn health(verdict: Verdict) -> [u16; 2] {
    [0, 1].map(|seat| verdict.scores[seat] as u16)
}

fn seat_of(client: &Client) -> Option<usize> {
    client.view().unwrap().seat.map(Seat::index)
}

fn inputs(replay: &Replay, seat: usize) -> Vec<Input> {
    replay
        .inputs(seat)
        .map(|input: Option<DuelInput>| input.unwrap().0)
        .collect()
}

fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

fn millis(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn delayed(one_way_ms: u64) -> Profile {
    Profile {
        delay: millis(one_way_ms),
        ..Profile::PERFECT
    }
}

fn rules(change: impl FnOnce(&mut RulesSpec)) -> Rules {
    let mut spec = Rules::classic().spec().clone();
    change(&mut spec);
    Rules::new(spec).unwrap()
}

/// A lab whose matches have hits, but last exactly this long.
fn lab_lasting(seconds: i32, seed: u64) -> Lab {
    Lab::new(hosting(&lasting(seconds)), seed)
}

fn lasting(seconds: i32) -> Rules {
    rules(|spec| (spec.ship.health, spec.r#match.time_limit) = (10_000, Micro::whole(seconds)))
}

fn play(name: &str, room: Option<&str>) -> ClientConfig {
    ClientConfig::new(Request::Play {
        name: Name::lossy(name),
        room: room.map(|room| room.parse().unwrap()),
    })
}

/// Runs until a client is waiting, which fixes the order of arrival.
fn settle(lab: &mut Lab, client: Handle) {
    assert!(lab.run_until(seconds(10), |lab| lab[client].status() == Status::Waiting));
    lab.run(seconds(1));
}

/// Two bots in the room "arena", in seats 0 and 1, at their first tick.
fn pair(lab: &mut Lab, link: Profile) -> [Handle; 2] {
    let first = lab.bot(play("Red", Some("arena")), link);
    settle(lab, first);
    let second = lab.bot(play("Blue", Some("arena")), link);
    assert!(lab.run_until(seconds(30), |lab| tick(&lab[first]) > 0
        && tick(&lab[second]) > 0));
    let mut players = [first, second];
    players.sort_by_key(|&player| lab[player].view().unwrap().seat);
    players
}

/// A spectator of the room "arena".
fn watch(lab: &mut Lab, link: Profile) -> Handle {
    lab.bot(
        ClientConfig::new(Request::Watch("arena".parse().unwrap())),
        link,
    )
}

/// A client whose input is a function of how many it has given.
fn scripted(
    lab: &mut Lab,
    config: ClientConfig,
    link: Profile,
    script: fn(u32) -> Input,
) -> Handle {
    let (client, mut given) = (Client::new(config, lab.seed()), 0);
    lab.add(client, link, move |client, now| {
        client.advance(now, &mut |_, _| {
            given += 1;
            script(given - 1)
        });
    })
}

/// An input that changes on every tick.
fn restless(count: u32) -> Input {
    let bits = count
        .wrapping_add(1)
        .wrapping_mul(0x9e37_79b9)
        .to_be_bytes();
    Input {
        stick: [bits[0] as i8, bits[1] as i8],
        fire: bits[2] < 20,
        aim: [0; 2],
    }
}

fn tick(client: &Client) -> u32 {
    client.view().map_or(0, |view| view.world.tick())
}

fn confirmed(client: &Client) -> u32 {
    client.log().map_or(0, |log| log.ticks())
}

/// Runs until these clients have all confirmed new ticks, and gives how long that took.
#[track_caller]
fn time_to_play_on(lab: &mut Lab, clients: &[Handle]) -> Duration {
    let (start, before) = (
        lab.now(),
        clients.iter().map(|&id| confirmed(&lab[id])).max(),
    );
    // Past what may have been on its way.
    let is_past =
        |lab: &Lab, id: Handle| Some(confirmed(&lab[id])) > before.map(|ticks| ticks + 20);
    assert!(lab.run_until(seconds(60), |lab| {
        clients.iter().all(|&id| is_past(lab, id))
    }));
    lab.now() - start
}

fn is_over(client: &Client) -> bool {
    client.status().is_over()
}

/// Runs until all these clients have a result, which must be the same.
#[track_caller]
fn verdict(lab: &mut Lab, clients: &[Handle]) -> Verdict {
    lab.run_until(seconds(4000), |lab| {
        clients.iter().all(|&client| is_over(&lab[client]))
    });
    let statuses: Vec<_> = clients.iter().map(|&client| lab[client].status()).collect();
    match statuses[0] {
        Status::Ended(verdict) if statuses.iter().all(|&status| status == statuses[0]) => verdict,
        _ => panic!("no common result: {statuses:#?}"),
    }
}
