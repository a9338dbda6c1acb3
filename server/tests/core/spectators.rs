//! Watching a room.

use crate::*;

#[test]
fn spectators_who_join_at_any_point_end_on_the_players_result() {
    let mut lab = lab_lasting(60, 1);
    let early = watch(&mut lab, Profile::AWFUL);
    let players = pair(&mut lab, Profile::WIFI);
    lab.run(seconds(45));
    let late = watch(&mut lab, Profile::MOBILE);
    lab.run(seconds(2));
    assert_eq!(lab[late].status(), Status::Playing);
    assert!(tick(&lab[players[0]]) - tick(&lab[late]) < 60);
    verdict(&mut lab, &[players[0], early, late]);
    assert_eq!(lab[late].replay(), lab[players[0]].replay());

    let afterwards = watch(&mut lab, Profile::LAN);
    lab.run(seconds(1));
    assert_eq!(lab[afterwards].status(), Status::Waiting);
}

#[test]
fn a_spectator_who_falls_300_ticks_behind_catches_up() {
    let mut lab = lab_lasting(30, 1);
    let players = pair(&mut lab, Profile::WIFI);
    let spectator = watch(&mut lab, Profile::WIFI);
    lab.run(seconds(5));
    lab.host(spectator).asleep = true;
    lab.run(seconds(5));
    assert!(tick(&lab[players[0]]) - tick(&lab[spectator]) >= 300);
    lab.host(spectator).asleep = false;
    lab.run(seconds(2));
    assert!(tick(&lab[players[0]]) - tick(&lab[spectator]) < 60);
    verdict(&mut lab, &[players[0], spectator]);
}

#[test]
fn a_silent_spectator_is_dropped_and_the_players_never_stall() {
    let mut lab = lab_lasting(30, 1);
    let players = pair(&mut lab, Profile::LAN);
    let spectator = watch(&mut lab, Profile::LAN);
    lab.run(seconds(2));
    assert_eq!(lab.server.metrics().spectators, 1);
    lab.host(spectator).asleep = true;
    lab.run(seconds(16));
    assert_eq!(
        (
            lab.server.metrics().spectators,
            lab.server.metrics().connections
        ),
        (0, 2)
    );
    verdict(&mut lab, &players);
    assert_eq!(
        players.map(|player| lab[player].stats().stalled_ticks),
        [0; 2]
    );
}

#[test]
fn a_spectator_stays_for_the_rematch() {
    let mut lab = lab_lasting(5, 1);
    let players = pair(&mut lab, Profile::LAN);
    let spectator = watch(&mut lab, Profile::LAN);
    verdict(&mut lab, &[players[0], players[1], spectator]);
    players
        .into_iter()
        .for_each(|player| lab[player].ask_rematch());
    lab.run(seconds(1));
    assert_eq!(tick(&lab[spectator]), 0);
    verdict(&mut lab, &[players[0], players[1], spectator]);
}

#[test]
fn a_spectator_who_is_cut_off_over_the_end_comes_back_to_the_same_match() {
    let mut lab = lab_lasting(5, 1);
    let players = pair(&mut lab, Profile::LAN);
    let (spectator, now) = (watch(&mut lab, Profile::LAN), lab.now());
    lab.host(spectator).cut(now + seconds(3)..now + seconds(20));
    let result = verdict(&mut lab, &players);
    players.into_iter().for_each(|player| lab[player].leave());
    pair(&mut lab, Profile::LAN);
    assert_eq!(verdict(&mut lab, &[spectator]), result);
}
