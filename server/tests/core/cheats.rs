//! What one dishonest player can do to the recovery of a match of several seats that plays on.

use std::ops::RangeInclusive;

use carom_net::{
    Absence, Game, GameId, GameInfo, Log, Ranks, Refusal, SecretKey, SetupError, internal::Held,
};
use carom_server::testkit::Bots;

use super::{claimant::Claimant, *};

/// It adds up its inputs for a minute.
#[derive(Clone, serde::Serialize)]
struct Sum {
    ticks: u32,
    sums: Vec<u32>,
}

impl Game for Sum {
    const ID: GameId = GameId::new("sum", 1);
    const SEATS: RangeInclusive<u8> = 3..=4;
    const ABSENCE: Absence = Absence::PLAY_ON;
    type Setup = ();
    type Input = u8;
    type Event = ();

    fn new((): &(), seats: u8, _: u64) -> Result<Self, SetupError> {
        let sums = vec![0; seats.into()];
        Ok(Self { ticks: 0, sums })
    }

    fn step(&mut self, inputs: &[Option<u8>], _: impl FnMut(())) {
        self.ticks += 1;
        for (sum, input) in self.sums.iter_mut().zip(inputs) {
            *sum += u32::from(input.unwrap_or(0));
        }
    }

    fn outcome(&self) -> Option<Ranks> {
        (self.ticks >= 3600).then(|| Ranks::by_score(&self.sums))
    }
}

type Player = Handle<carom_netcode::Client<Sum>>;

fn three_players() -> (Lab, [Player; 3]) {
    let config = Config {
        key: Some(SecretKey::from_bytes([3; 32])),
        keep_records: true,
        ..Config::new(Hosted::refereed::<Sum>(&()).unwrap())
    };
    let (mut lab, bots) = (
        Lab::new(config, 1),
        Bots::new(|game: &Sum, _, _: &mut u64| game.ticks as u8),
    );
    let players = [(); 3].map(|()| lab.add_bot(play("a", None), Profile::WIFI, &bots));
    lab.run(seconds(8));
    (lab, players)
}

/// What a player could show a server now.
fn keep(lab: &Lab, player: Player) -> ([u8; 16], Held, Log) {
    let (secret, held) = carom_net::internal::held(&lab[player]).unwrap();
    let log = lab[player].log().unwrap().prefix(held.ticks.0);
    (secret, held, log)
}

fn show(lab: &mut Lab, (secret, held, log): ([u8; 16], Held, Log)) -> Handle<Claimant> {
    let claimant = Claimant::add(lab, secret, (held, log));
    lab[claimant].greeting.game = GameInfo::of::<Sum>();
    claimant
}

#[test]
fn one_who_has_left_spoils_nothing_with_a_false_code_a_false_log_or_none() {
    let tricks: [fn(&mut Held, &mut Log); 3] = [
        |held, _| held.receipt.as_mut().unwrap().proof.1[0] ^= 1,
        |_, log| (0..90).for_each(|seat| log.push(seat % 3, Some(1))),
        |_, log| *log = log.prefix(0),
    ];
    for trick in tricks {
        let (mut lab, [cheat, honest @ ..]) = three_players();
        let (secret, mut held, mut log) = keep(&lab, cheat);
        trick(&mut held, &mut log);
        lab[cheat].leave();
        lab.run(seconds(2));
        lab.restart(0);
        let claimant = show(&mut lab, (secret, held, log));
        assert!(lab.run_until(seconds(2), |lab| lab.server.metrics().resumed == 1));
        lab.run(seconds(60));
        assert!(
            honest
                .iter()
                .all(|&player| matches!(lab[player].status(), Status::Ended(_)))
        );
        assert_eq!(lab[claimant].refusal, Some(Refusal::UnknownTicket));
    }
}

#[test]
fn a_match_that_was_taken_up_from_before_a_players_return_has_no_result() {
    let (mut lab, [cheat, stale, honest]) = three_players();
    lab.host(honest).asleep = true;
    lab.run(seconds(4));
    let old = keep(&lab, cheat);
    lab.host(stale).asleep = true;
    lab.host(honest).asleep = false;
    lab.run(seconds(10));
    for (player, asleep) in [(cheat, true), (honest, true), (stale, false)] {
        lab.host(player).asleep = asleep;
    }
    // What was on its way to the sleeper is lost.
    while lab.host(stale).down.receive(Duration::MAX).is_some() {}
    lab.restart(0);
    let claimant = show(&mut lab, old);
    assert!(lab.run_until(seconds(5), |lab| lab[claimant].seating.is_some()));
    assert!(lab[claimant].seating.unwrap().confirmed + 500 < lab[honest].log().unwrap().ticks());

    lab.host(honest).asleep = false;
    assert!(lab.run_until(seconds(3), |lab| lab.server.metrics().lost == 1));
    lab.run(seconds(200));
    assert!(lab.server.poll_record().is_none());
}
