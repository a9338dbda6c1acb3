//! Matches of many seats outlive their server.

use carom_netcode::{Failure, PackedSetup, Refusal, SetupChoice};
use carom_server::testkit::{ServerState, Soak};

use crate::*;

/// Restarts the server, and says whether these players all play again within three seconds.
fn play_on_after_a_crash(lab: &mut Lab, players: &[Handle]) -> bool {
    lab.server_state = ServerState::Dead;
    lab.run(seconds(2));
    lab.restart(0);
    let ticks = |lab: &Lab, player: Handle| lab[player].log().unwrap().ticks();
    let before = players.iter().map(|&player| ticks(lab, player)).max();
    lab.run_until(seconds(3), |lab| {
        players
            .iter()
            .all(|&player| Some(ticks(lab, player)) > before)
    })
}

#[test]
fn any_number_of_seats_resumes_with_a_referee_or_none() {
    for (seats, has_referee) in [(2, false), (3, true), (8, true), (8, false)] {
        let (mut lab, setup) = match has_referee {
            true => (refereed(), SetupChoice::Default),
            false => (
                lab_of(Hosted::relayed("snake")),
                SetupChoice::Own(PackedSetup::new(&LONG).unwrap()),
            ),
        };
        let players = Vec::from_iter((0..seats).map(|seat| {
            let config = ClientConfig {
                setup: setup.clone(),
                ..play(seat, None, seats)
            };
            add(&mut lab, config, Profile::MOBILE)
        }));
        lab.run(seconds(40));
        assert!(play_on_after_a_crash(&mut lab, &players));
        let (verdict, replay) = finish(&mut lab, &players);
        assert!(is_decided(verdict));
        assert_eq!(*lab[players[0]].replay().unwrap(), *replay);
        assert_eq!(
            replay.checksums.len() as u32,
            verdict.ticks / carom_netcode::Recording::CHECKSUM_TICKS
        );
    }
}

#[test]
fn seats_that_were_away_free_or_given_up_are_not_waited_for_and_stay_as_they_were() {
    let mut lab = refereed();
    let players =
        Vec::from_iter((0..4).map(|seat| add(&mut lab, play(seat, Some("den"), 6), Profile::WIFI)));
    lab.run(seconds(1));
    lab[players[0]].start();
    lab.run(seconds(6));
    let late = add(&mut lab, play("late", Some("den"), 6), Profile::WIFI);
    let (away, ticket) = (players[2], lab[players[2]].ticket().unwrap());
    lab.host(away).asleep = true;
    lab[players[3]].leave();
    lab.run(seconds(4));
    assert!(play_on_after_a_crash(
        &mut lab,
        &[players[0], players[1], late]
    ));

    let back = add(
        &mut lab,
        ClientConfig::new(Request::Rejoin(ticket)),
        Profile::WIFI,
    );
    let later = add(&mut lab, play("later", Some("den"), 6), Profile::WIFI);
    let (verdict, replay) = finish(&mut lab, &[players[0], players[1], late, back, later]);
    assert_eq!(names(&lab[back]), ["0", "1", "2", "3", "late", "later"]);
    let absent = replay.log.absent(verdict.ticks - 1);
    assert_eq!(Vec::from_iter(absent.iter()), [3]);
}

#[test]
fn a_majority_cannot_go_on_without_one_who_was_playing() {
    let mut lab = refereed();
    let players = room(&mut lab, &[Profile::WIFI; 4]);
    lab.host(players[3]).asleep = true;
    assert!(!play_on_after_a_crash(&mut lab, &players[..3]));
    lab.run(seconds(60));
    assert!(lab.server.poll_record().is_none());
    let lost = Status::Failed(Failure::Refused(Refusal::UnknownTicket));
    assert_eq!(lab[players[0]].status(), lost);
}

#[test]
fn seeds_that_once_failed_settle_rightly() {
    let mut soak = Soak::<Snakes>::new(&Setup::default(), Bots::new(snake::bot)).unwrap();
    soak.faults = true;
    for (seed, story) in [
        (
            202_994,
            "a match is dropped before most have heard that it resumed",
        ),
        (401_210, "a player is away when its match is handed over"),
        (402_654, "a player is a handover behind"),
        (98_004_533, "a newer manifest lacks a player"),
    ] {
        assert_eq!(soak.play(seed).failure, None, "{story}");
    }
    soak.refereed = false;
    for (seed, story) in [
        (
            94_001_783,
            "a newcomer is seated while the store is briefly down",
        ),
        (94_002_426, "a false outcome, and then a restart"),
    ] {
        assert_eq!(soak.play(seed).failure, None, "{story}");
    }
}
