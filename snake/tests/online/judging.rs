//! Planted bugs: who is removed, and how the bug is named.

use carom_netcode::{
    Absence, Failure, GameId, GameInfo, PackedSetup, Ranks, Refusal, SetupChoice, SetupError,
};
use snake::Event;

use crate::*;

/// Snake, with something done to it in its hundredth tick.
#[derive(Clone, serde::Serialize)]
#[serde(transparent)]
struct Planted {
    game: Snakes,
    #[serde(skip)]
    tick: u32,
    #[serde(skip)]
    bug: fn(&mut Snakes),
}

const SOUND: fn(&mut Snakes) = |_| {};
const GREEDY: fn(&mut Snakes) = |game| game.snakes[1].apples += 100;

impl Game for Planted {
    const ID: GameId = Snakes::ID;
    const SEATS: std::ops::RangeInclusive<u8> = Snakes::SEATS;
    const TICK_RATE: u32 = Snakes::TICK_RATE;
    const ABSENCE: Absence = Snakes::ABSENCE;
    type Setup = Setup;
    type Input = u8;
    type Event = Event;

    /// As a referee, it panics in matches of three.
    fn new(setup: &Setup, seats: u8, seed: u64) -> Result<Self, SetupError> {
        Ok(Self {
            game: Snakes::new(setup, seats, seed)?,
            tick: 0,
            bug: if seats == 3 {
                |_| panic!("planted")
            } else {
                SOUND
            },
        })
    }

    fn step(&mut self, inputs: &[Option<u8>], events: impl FnMut(Event)) {
        self.game.step(inputs, events);
        self.tick += 1;
        if self.tick == 100 {
            (self.bug)(&mut self.game);
        }
    }

    fn outcome(&self) -> Option<Ranks> {
        self.game.outcome()
    }

    fn score(&self, seat: usize) -> i32 {
        self.game.score(seat)
    }
}

/// A player for each bug, by seat.
fn seated(lab: &mut Lab, own_setup: bool, bugs: &[fn(&mut Snakes)]) -> Vec<Handle<Planted>> {
    let add = |(seat, &bug): (usize, &fn(&mut Snakes))| {
        let setup = if own_setup {
            SetupChoice::Own(PackedSetup::new(&LONG).unwrap())
        } else {
            SetupChoice::Default
        };
        let new_game = move |setup: &Setup, seats, seed| {
            Ok(Planted {
                bug,
                ..Planted::new(setup, seats, seed)?
            })
        };
        let client = Client::with_game(
            ClientConfig {
                setup,
                ..play(seat, None, bugs.len() as u8)
            },
            lab.seed(),
            GameInfo::of::<Snakes>(),
            new_game,
        );
        let mut luck = seat as u64;
        let player = lab.add(
            client,
            Profile::WIFI,
            move |client: &mut Client<Planted>, now| {
                client.advance(now, |planted, seat| {
                    snake::bot(&planted.game, seat, &mut luck)
                })
            },
        );
        lab.run(Duration::from_millis(500));
        player
    };
    bugs.iter().enumerate().map(add).collect()
}

/// The same, after the bugs have struck.
fn with_bugs(lab: &mut Lab, own_setup: bool, bugs: &[fn(&mut Snakes)]) -> Vec<Handle<Planted>> {
    let players = seated(lab, own_setup, bugs);
    lab.run(seconds(10));
    players
}

#[test]
fn with_no_referee_reports_are_made_before_a_missing_voter_is_given_up() {
    let mut lab = lab_of(Hosted::relayed("snake"));
    let players = seated(&mut lab, true, &[SOUND, GREEDY, SOUND, SOUND]);
    assert!(lab.run_until(seconds(10), |lab| lab[players[3]].status()
        == Status::Playing));
    lab.host(players[3]).asleep = true;
    lab.run(seconds(10));
    let [sound, greedy] = [0, 1].map(|seat| lab[players[seat]].take_desync().unwrap());
    assert_eq!(sound.diff(&greedy).unwrap().unwrap().tick, Some(100));
}

#[test]
fn a_game_that_is_over_before_it_starts_is_refused() {
    let error = Hosted::refereed::<Snakes>(&Setup { goal: 0, ..LONG }).err();
    assert!(error.is_some_and(|error| error.to_string().contains("before its first tick")));
}

#[test]
fn a_foul_removes_only_that_seat_and_the_reports_name_the_tick_and_field() {
    for (mut lab, own_setup) in [
        (refereed(), false),
        (lab_of(Hosted::relayed("snake")), true),
    ] {
        let players = with_bugs(&mut lab, own_setup, &[SOUND, GREEDY, SOUND, SOUND]);
        assert!(
            matches!(lab[players[1]].status(), Status::Failed(Failure::Refused(Refusal::Removed(foul))) if foul.tick == 120)
        );
        let [sound, greedy] = [0, 1].map(|seat| lab[players[seat]].take_desync().unwrap());
        let found = sound.diff(&greedy).unwrap().unwrap();
        assert_eq!((found.tick, &*found.field), (Some(100), "snakes[1].apples"));

        let (verdict, _) = finish(&mut lab, &[players[0], players[2], players[3]]);
        assert!(
            is_decided(verdict) && verdict.removed.iter().eq([1]) && verdict.ranks.unwrap()[1] == 4
        );
        assert_eq!(lab.server.metrics().differed, 1);
    }
}

#[test]
fn with_no_referee_and_no_majority_all_are_told_and_nobody_wins() {
    for bugs in [&[SOUND, GREEDY][..], &[SOUND, GREEDY, GREEDY, SOUND]] {
        let mut lab = lab_of(Hosted::relayed("snake"));
        let players = with_bugs(&mut lab, true, bugs);
        let (verdict, _) = finish(&mut lab, &players);
        assert_eq!((verdict.reason, verdict.ranks), (Reason::Desync, None));
        assert!(
            players
                .iter()
                .all(|&player| lab[player].take_desync().is_some())
        );
    }
}

#[test]
fn the_referee_and_one_player_outweigh_the_rest() {
    let mut lab = refereed();
    let players = with_bugs(&mut lab, false, &[GREEDY, GREEDY, SOUND]);
    let (verdict, _) = finish(&mut lab, &players[2..]);
    assert!(matches!(verdict.reason, Reason::Foul(_)) && verdict.winner() == Some(2));
}

#[test]
fn a_panic_in_the_referees_step_ends_that_match_alone() {
    let mut lab = lab_of(Hosted::refereed::<Planted>(&LONG).unwrap());
    let spared = room(&mut lab, &[Profile::LAN; 2]);
    let struck = with_bugs(&mut lab, false, &[SOUND; 3]);
    assert_eq!(finish(&mut lab, &struck).0.reason, Reason::Abandoned);
    assert!(is_decided(finish(&mut lab, &spared).0));
    assert_eq!(lab.server.metrics().panics, 1);
}

#[test]
fn a_player_who_was_removed_stays_so_when_the_server_restarts() {
    let mut lab = refereed();
    let players = with_bugs(&mut lab, false, &[SOUND, SOUND, SOUND, GREEDY]);
    lab.restart(0);
    let (verdict, _) = finish(&mut lab, &players[..3]);
    assert!(is_decided(verdict));
    assert_eq!(Vec::from_iter(verdict.removed.iter()), [3]);
    assert_eq!(lab.server.metrics().resumed, 1);
}

#[test]
fn with_no_referee_a_lone_survivor_wins_only_a_game_that_it_says_it_won() {
    let won: fn(&mut Snakes) = |game| game.snakes[0].apples += 200;
    for (survivor, reason) in [(0, Reason::Timeout), (1, Reason::Abandoned)] {
        let mut lab = lab_of(Hosted::relayed("snake"));
        let players = seated(&mut lab, true, &[won; 2]);
        let other = players[1 - survivor];
        assert!(lab.run_until(seconds(20), |lab| {
            lab[other].log().is_some_and(|log| log.ticks() > 80)
        }));
        lab.host(other).asleep = true;
        let (verdict, _) = finish(&mut lab, &[players[survivor]]);
        assert_eq!(verdict.reason, reason);
    }
}
