//! Several servers with one lobby.

use carom_net::{Failure, Refusal};
use carom_server::{Metrics, Record};

use super::*;

fn cluster(seconds_long: i32) -> Lab {
    let mut lab = Lab::cluster(hosting(&lasting(seconds_long)), 3, 1);
    lab.run(seconds(2));
    lab
}

fn call(lab: &mut Lab, server: usize, config: ClientConfig) -> Handle {
    let client = lab.bot(config, Profile::WIFI);
    lab.host(client).home = server;
    client
}

fn each(lab: &mut Lab, figure: fn(Metrics) -> u64) -> Vec<u64> {
    (0..lab.servers())
        .map(|index| figure(lab.machine(index).0.metrics()))
        .collect()
}

fn running(lab: &mut Lab) -> Vec<u64> {
    each(lab, |metrics| metrics.matches_running)
}

fn host_of_the_match(lab: &mut Lab) -> usize {
    running(lab)
        .iter()
        .position(|&matches| matches == 1)
        .unwrap()
}

fn records(lab: &mut Lab) -> Vec<Record> {
    let mut records = Vec::new();
    for index in 0..lab.servers() {
        records.extend(std::iter::from_fn(|| lab.machine(index).0.poll_record()));
    }
    records
}

fn all_have_begun(lab: &mut Lab, clients: &[Handle], limit: Duration) -> bool {
    lab.run_until(limit, |lab| {
        clients.iter().all(|&client| lab[client].view().is_some())
    })
}

/// Tells a server to stop, and starts it again when it has. It gives how long it took to exit.
fn upgrade(lab: &mut Lab, index: usize) -> Duration {
    let start = lab.now();
    lab.machine(index).0.drain();
    assert!(lab.run_until(seconds(400), |lab| lab.machine(index).0.is_idle()));
    lab.exit(index);
    lab.restart(index);
    lab.now() - start
}

#[test]
fn a_room_a_spectator_and_a_ticket_are_found_through_any_server() {
    for first in 0..3 {
        let mut lab = cluster(20);
        let spectator = call(
            &mut lab,
            first,
            ClientConfig::new(Request::Watch("arena".parse().unwrap())),
        );
        let players = [1, 2].map(|n| call(&mut lab, (first + n) % 3, play("a", Some("ARENA"))));
        assert!(all_have_begun(
            &mut lab,
            &[spectator, players[0], players[1]],
            seconds(1)
        ));
        lab.run(seconds(6));
        let (ticket, elsewhere) = (
            lab[players[0]].ticket().unwrap(),
            (host_of_the_match(&mut lab) + 1) % 3,
        );
        lab.host(players[0]).asleep = true;
        let back = call(
            &mut lab,
            elsewhere,
            ClientConfig::new(Request::Rejoin(ticket)),
        );
        let third = call(&mut lab, elsewhere, play("c", Some("arena")));
        assert_eq!(
            verdict(&mut lab, &[spectator, back, players[1]]).reason,
            TIME
        );
        assert_eq!(
            lab[third].status(),
            Status::Failed(Failure::Refused(Refusal::RoomBusy))
        );
    }
}

#[test]
fn the_queue_spreads_matches_by_load_and_leaves_nobody_over() {
    let mut lab = cluster(60);
    let mut players = Vec::new();
    for count in 0..66 {
        let player = call(&mut lab, 0, play("a", None));
        lab.run(millis(150));
        // Those who leave put the store's count of places wrong.
        if count % 7 == 6 && lab[player].status() == Status::Waiting {
            lab[player].leave();
        } else {
            players.push(player);
        }
    }
    assert!(players.len() < 66);
    players.extend((players.len() % 2 == 1).then(|| call(&mut lab, 1, play("b", None))));
    assert!(all_have_begun(&mut lab, &players, seconds(4)));
    let running = running(&mut lab);
    assert!(
        running.iter().all(|matches| (8..=13).contains(matches)),
        "{running:?}"
    );
}

#[test]
fn without_the_store_each_server_pairs_its_own_and_the_lobby_heals() {
    for wiped in [false, true] {
        let mut lab = cluster(30);
        let old = pair(&mut lab, Profile::WIFI);
        lab.store.unreachable = vec![0, 1, 2];
        let own = [(); 2].map(|()| call(&mut lab, 1, play("a", Some("den"))));
        assert!(all_have_begun(&mut lab, &own, seconds(2)));
        let apart =
            [Some("nook"), None].map(|room| [0, 2].map(|at| call(&mut lab, at, play("b", room))));
        assert!(!all_have_begun(&mut lab, &apart[0][..1], seconds(5)));
        assert_eq!(each(&mut lab, |metrics| metrics.cluster_servers), [0; 3]);
        if wiped {
            lab.store.wipe();
        }
        lab.store.unreachable.clear();
        assert!(all_have_begun(&mut lab, apart.as_flattened(), seconds(5)));
        let watchers = [0, 1, 2].map(|at| {
            call(
                &mut lab,
                at,
                ClientConfig::new(Request::Watch("arena".parse().unwrap())),
            )
        });
        assert_eq!(
            verdict(&mut lab, &[&old[..], &watchers].concat()).reason,
            TIME
        );
        assert!(
            old.iter()
                .all(|&player| lab[player].stats().stalled_ticks < 5)
        );
    }
}

#[test]
fn a_dead_servers_match_moves_even_when_that_is_the_only_one_that_its_players_called() {
    let mut lab = cluster(20);
    let players = [(); 2].map(|()| call(&mut lab, 0, play("a", Some("arena"))));
    let spectator = call(
        &mut lab,
        0,
        ClientConfig::new(Request::Watch("arena".parse().unwrap())),
    );
    lab.run(seconds(6));
    assert_eq!(host_of_the_match(&mut lab), 0);
    lab.server_state = ServerState::Dead;
    assert!(time_to_play_on(&mut lab, &players) < seconds(4));
    assert_eq!(
        verdict(&mut lab, &[players[0], players[1], spectator]).reason,
        TIME
    );
    lab.run(seconds(1));
    assert_eq!(records(&mut lab).len(), 1);
}

#[test]
fn a_rolling_upgrade_ends_no_match_and_pauses_each_for_under_a_second() {
    let mut lab = cluster(320);
    let players = pair(&mut lab, Profile::WIFI);
    let spectator = watch(&mut lab, Profile::WIFI);
    lab.run(seconds(300));
    let waiting = call(&mut lab, 0, play("c", Some("nook")));
    let stalled = |lab: &Lab| players.map(|player| lab[player].stats().stalled_ticks);
    for index in 0..3 {
        let before = stalled(&lab);
        assert!(upgrade(&mut lab, index) < seconds(4));
        lab.run(seconds(2));
        assert!((0..2).all(|seat| stalled(&lab)[seat] - before[seat] < 30));
    }
    let rival = call(&mut lab, 1, play("d", Some("nook")));
    assert!(all_have_begun(&mut lab, &[waiting, rival], seconds(2)));
    assert_eq!(
        verdict(&mut lab, &[players[0], players[1], spectator]).reason,
        TIME
    );
    assert_eq!(
        each(&mut lab, |metrics| metrics.resumed)
            .iter()
            .sum::<u64>(),
        1
    );
}

#[test]
fn more_matches_than_may_travel_at_once_are_handed_over_and_taken_up() {
    const MATCHES: u64 = 60;
    let mut lab = Lab::cluster(hosting(&lasting(60)), 2, 1);
    lab.run(seconds(2));
    let players = Vec::from_iter((0..2 * MATCHES).map(|_| call(&mut lab, 0, play("a", None))));
    assert!(all_have_begun(&mut lab, &players, seconds(2)));
    lab.run(millis(3200));
    assert!(upgrade(&mut lab, 0) < seconds(3));
    assert_eq!(running(&mut lab), [0, MATCHES]);
    lab.restart(1);
    let are_back = |lab: &mut Lab| running(lab).iter().sum::<u64>() == MATCHES;
    *lab.machine(0).1 = ServerState::Dead;
    assert!(lab.run_until(seconds(4), are_back));
}

#[test]
fn a_player_whose_program_is_restarting_during_a_handover_still_gets_back() {
    let mut lab = cluster(20);
    let [killed, stays] = pair(&mut lab, Profile::WIFI);
    let (ticket, host) = (lab[killed].ticket().unwrap(), host_of_the_match(&mut lab));
    lab.host(killed).asleep = true;
    assert!(upgrade(&mut lab, host) < seconds(4));
    let back = call(&mut lab, host, ClientConfig::new(Request::Rejoin(ticket)));
    assert_eq!(verdict(&mut lab, &[back, stays]).reason, TIME);
}

#[test]
fn servers_that_are_all_told_to_stop_finish_their_own_matches() {
    let mut lab = cluster(10);
    let players = pair(&mut lab, Profile::WIFI);
    (0..3).for_each(|index| lab.machine(index).0.drain());
    assert_eq!(verdict(&mut lab, &players).reason, TIME);
    assert_eq!(each(&mut lab, |metrics| metrics.handed_over), [0; 3]);
}

#[test]
fn no_match_is_handed_to_an_empty_server_that_stops_at_the_same_moment() {
    let mut lab = cluster(10);
    let players = pair(&mut lab, Profile::WIFI);
    let host = host_of_the_match(&mut lab);
    (0..3).for_each(|index| lab.machine(index).0.drain());
    for empty in (0..3).filter(|&index| index != host) {
        assert!(lab.run_until(seconds(2), |lab| lab.machine(empty).0.is_idle()));
        lab.exit(empty);
    }
    assert_eq!(verdict(&mut lab, &players).reason, TIME);
    assert_eq!(lab.machine(host).0.metrics().handed_over, 0);
}

#[test]
fn a_server_that_is_cut_off_gives_no_result_that_another_could_contradict() {
    // With one player cut off, it gives no win by timeout, and the other follows when it gives up.
    for cut_off in [2, 1] {
        let mut lab = cluster(20);
        let players = pair(&mut lab, Profile::WIFI);
        let host = host_of_the_match(&mut lab);
        lab.store.unreachable = vec![host];
        for &player in &players[..cut_off] {
            lab.host(player).unreachable = vec![host];
        }
        lab.run(seconds(100));
        lab.store.unreachable.clear();
        lab.run(seconds(100));
        let verdict = verdict(&mut lab, &players);
        let recorded = records(&mut lab)
            .into_iter()
            .map(|record| record.recording.verdict);
        assert_eq!((recorded.collect(), verdict.reason), (vec![verdict], TIME));
        assert_eq!(lab.machine(host).0.metrics().lost, 1);
    }
}

#[test]
fn a_server_that_the_store_still_hears_keeps_its_match() {
    let mut lab = cluster(20);
    let players = pair(&mut lab, Profile::WIFI);
    let host = host_of_the_match(&mut lab);
    for (player, cut) in [(0, true), (1, true), (0, false), (1, false)] {
        lab.host(players[player]).unreachable = Vec::from_iter(cut.then_some(host));
        lab.run(seconds(if cut { 6 } else { 0 }));
    }
    assert_eq!(verdict(&mut lab, &players).reason, TIME);
    assert_eq!(each(&mut lab, |metrics| metrics.resumed), [0; 3]);
}

#[test]
fn the_admission_hook_is_asked_once_by_the_server_that_has_the_room() {
    let config = Config {
        check_admission: true,
        ..hosting(&lasting(10))
    };
    let mut lab = Lab::cluster(config, 3, 1);
    lab.run(seconds(2));
    let (players, mut asked) = (
        [0, 1].map(|at| call(&mut lab, at, play("a", Some("den")))),
        0,
    );
    assert!(lab.run_until(seconds(2), |lab| {
        for index in 0..3 {
            let (now, server) = (lab.now(), lab.machine(index).0);
            while let Some(admission) = server.poll_admission() {
                server.admit(now, admission.id, Ok(()));
                asked += 1;
            }
        }
        players.iter().all(|&player| lab[player].view().is_some())
    }));
    assert_eq!(asked, 2);
}
