//! What else happens to real players: narrow links, small datagrams, bad clocks and lost servers.

use carom_net::{Certainty, Failure, Netcode, Playback, Rematch, netem::Bottleneck};
use carom_server::testkit::{Bots, Soak};

use crate::*;

/// A log of two sticks that move on every tick.
const LOG_BYTES_PER_TICK: u64 = 6;

fn fidgeting(count: u32) -> Input {
    Input {
        fire: false,
        ..restless(count)
    }
}

/// Two scripted players in the room "arena", in seats 0 and 1, at their first tick.
fn scripted_pair(lab: &mut Lab, link: Profile, script: fn(u32) -> Input) -> [Handle; 2] {
    let mut players = ["a", "b"].map(|name| scripted(lab, play(name, Some("arena")), link, script));
    assert!(lab.run_until(seconds(30), |lab| {
        players.iter().all(|&player| tick(&lab[player]) > 0)
    }));
    players.sort_by_key(|&player| seat_of(&lab[player]));
    players
}

/// Kills a player's program, and starts another with its ticket.
fn restart(lab: &mut Lab, player: Handle, link: Profile) -> Handle {
    lab.host(player).asleep = true;
    let config = ClientConfig::new(Request::Rejoin(lab[player].ticket().unwrap()));
    scripted(lab, config, link, fidgeting)
}

fn cut_for(lab: &mut Lab, client: Handle, time: Duration) {
    let now = lab.now();
    lab.host(client).cut(now..now + time);
}

fn narrow(lab: &mut Lab, client: Handle, kilobits: u64) {
    let link = Some(Bottleneck {
        bits_per_second: kilobits * 1000,
        queue_bytes: 256_000,
    });
    let host = lab.host(client);
    (host.up.bottleneck, host.down.bottleneck) = (link, link);
}

fn limit_datagrams(lab: &mut Lab, client: Handle, mtu: usize) {
    let host = lab.host(client);
    (host.up.mtu, host.down.mtu) = (mtu, mtu);
}

/// A match that is this many minutes old with one more to go, seat 0 being on a narrow link.
fn long_match(minutes: u64, kilobits: u64) -> (Lab, [Handle; 2]) {
    let mut lab = lab_lasting(60 * (minutes as i32 + 1), 1);
    let players = scripted_pair(&mut lab, delayed(20), fidgeting);
    narrow(&mut lab, players[0], kilobits);
    lab.run(seconds(60 * minutes));
    assert_eq!(lab[players[0]].status(), Status::Playing);
    (lab, players)
}

fn outage_on_a_narrow_link(minutes: u64, kilobits: u64) {
    let (mut lab, players) = long_match(minutes, kilobits);
    let (paused_at, before) = (
        tick(&lab[players[1]]),
        lab.host(players[0]).down.bytes_offered(),
    );
    cut_for(&mut lab, players[0], seconds(6));
    let resumed = lab.run_until(seconds(9), |lab| tick(&lab[players[1]]) > paused_at + 60);
    let offered = lab.host(players[0]).down.bytes_offered() - before;
    assert_eq!(verdict(&mut lab, &players).reason, TIME);
    assert!(resumed, "not playing three seconds after the outage");
    assert!(offered < 16_000, "{offered} bytes for a few missed ticks");
}

#[test]
fn a_six_second_outage_after_four_minutes_at_128_kbit_costs_only_what_was_missed() {
    outage_on_a_narrow_link(4, 128);
}

#[test]
fn a_six_second_outage_after_thirty_minutes_at_512_kbit_costs_only_what_was_missed() {
    outage_on_a_narrow_link(30, 512);
}

fn restart_on_a_narrow_link(minutes: u64, kilobits: u64) {
    let (mut lab, players) = long_match(minutes, kilobits);
    let live = tick(&lab[players[1]]);
    let back = restart(&mut lab, players[0], delayed(20));
    narrow(&mut lab, back, kilobits);
    lab.run_until(seconds(60), |lab| tick(&lab[back]) >= live);
    let (offered, log) = (
        lab.host(back).down.bytes_offered(),
        LOG_BYTES_PER_TICK * u64::from(live),
    );
    assert!(offered <= log * 3 / 2, "{offered} bytes for a log of {log}");
    assert_eq!(verdict(&mut lab, &[back, players[1]]).reason, TIME);
}

#[test]
fn a_restart_after_four_minutes_at_128_kbit_is_sent_the_log_about_once() {
    restart_on_a_narrow_link(4, 128);
}

#[test]
fn a_restart_after_thirty_minutes_at_512_kbit_is_sent_the_log_about_once() {
    restart_on_a_narrow_link(30, 512);
}

/// An outage, then a restart and a late spectator, all on such a path.
fn path_that_carries(mtu: usize) {
    let mut lab = lab_lasting(60, 1);
    let players = ["a", "b"].map(|name| {
        let player = scripted(&mut lab, play(name, Some("arena")), delayed(20), fidgeting);
        limit_datagrams(&mut lab, player, mtu);
        player
    });
    lab.run(seconds(30));
    cut_for(&mut lab, players[0], seconds(6));
    lab.run(seconds(10));
    assert_eq!(
        players.map(|player| lab[player].status()),
        [Status::Playing; 2]
    );
    let late = [
        restart(&mut lab, players[1], delayed(20)),
        watch(&mut lab, delayed(20)),
    ];
    for client in late {
        limit_datagrams(&mut lab, client, mtu);
    }
    let verdict = verdict(&mut lab, &[players[0], late[0], late[1]]);
    assert_eq!(verdict.reason, TIME);
}

#[test]
fn everything_works_on_a_path_of_1000_bytes() {
    path_that_carries(1000);
}

#[test]
fn everything_works_on_a_path_of_548_bytes() {
    path_that_carries(548);
}

#[test]
fn a_slow_clock_cannot_stretch_a_match_past_twice_its_length_and_its_pause() {
    let mut lab = lab_lasting(30, 1);
    let [honest, slow] = ["a", "b"].map(|name| lab.bot(play(name, None), delayed(20)));
    lab.host(slow).clock_rate = 0.2;
    assert!(lab.run_until(seconds(30), |lab| tick(&lab[honest]) > 0));
    let first_tick = lab.now();
    let verdict = verdict(&mut lab, &[honest]);
    let lasted = lab.now() - first_tick;
    assert!(lasted <= millis(90_500), "it lasted {lasted:?}");
    assert_eq!(
        (verdict.reason, verdict.winner()),
        (Reason::Timeout, seat_of(&lab[honest]))
    );
}

#[test]
fn a_server_that_wakes_starts_no_match_for_players_who_have_given_up() {
    let mut lab = lab_lasting(30, 1);
    let players =
        ["a", "b"].map(|name| scripted(&mut lab, play(name, None), delayed(50), fidgeting));
    let is_paired = |lab: &Lab, player: Handle| {
        lab[player]
            .lobby()
            .is_some_and(|lobby| lobby.players.len() == 2)
    };
    assert!(lab.run_until(seconds(5), |lab| is_paired(lab, players[0])));
    lab.server_state = ServerState::Suspended;
    lab.run(seconds(45));
    assert!(players.iter().all(|&player| lab[player].status().is_over()));
    lab.server_state = ServerState::Running;
    lab.run(seconds(10));
    assert_eq!(lab.server.metrics().matches_started, 0);
}

#[test]
fn time_that_the_server_lost_is_nobodys_fault() {
    let mut lab = lab_lasting(30, 1);
    let players = pair(&mut lab, Profile::WIFI);
    lab.run(seconds(5));
    cut_for(&mut lab, players[0], seconds(5));
    lab.run(seconds(4));
    lab.server_state = ServerState::Suspended;
    lab.run(seconds(37));
    lab.server_state = ServerState::Running;
    lab.run(seconds(200));
    let verdict = lab.server.poll_record().unwrap().recording.verdict;
    assert!(
        [TIME, Reason::Abandoned].contains(&verdict.reason),
        "{verdict:?}"
    );
    for status in players.map(|player| lab[player].status()) {
        assert!([Status::Ended(verdict), Status::Failed(Failure::ServerLost)].contains(&status));
    }
}

#[test]
fn a_draining_server_stays_until_a_player_who_is_briefly_away_has_heard_the_result() {
    // One of these outages starts between the last input and the result.
    for ticks_before in 0..8 {
        let mut lab = lab_lasting(5, 1);
        let players = pair(&mut lab, delayed(20));
        lab.server.drain();
        assert!(lab.run_until(seconds(9), |lab| {
            tick(&lab[players[1]]) >= 297 - ticks_before
        }));
        lab.run(millis(100));
        let now = lab.now();
        lab.host(players[1]).down.cut(now..now + seconds(8));
        // An idle server exits.
        assert!(lab.run_until(seconds(60), |lab| lab.server.is_idle()));
        lab.server_state = ServerState::Dead;
        assert_eq!(verdict(&mut lab, &players).reason, TIME);
    }
}

#[track_caller]
fn assert_a_desynced_client_holds_the_servers_verdict(request: ClientConfig) {
    let mut lab = lab_lasting(20, 1);
    let client = buggy::add(&mut lab, request, Profile::WIFI, 300, |world| {
        world.set_health(Seat::One, 77).unwrap()
    });
    while lab.server.metrics().matches_started == 0 {
        lab.bot(play("honest", Some("arena")), Profile::WIFI);
        lab.run(seconds(1));
    }
    assert!(lab.run_until(seconds(60), |lab| lab[client].status().is_over()));
    let (record, replay) = (
        lab.replay(),
        Replay::from_bytes(&lab[client].replay().unwrap().to_bytes()).unwrap(),
    );
    assert_eq!(lab[client].status(), Status::Ended(record.verdict));
    assert_eq!((replay.verify(), replay.diff(&record)), (Ok(()), None));
    assert!(lab[client].take_desync().is_some());
}

#[test]
fn a_desynced_player_is_told_and_holds_the_servers_verdict_and_a_replay_that_verifies() {
    assert_a_desynced_client_holds_the_servers_verdict(play("buggy", Some("arena")));
}

#[test]
fn a_desynced_spectator_is_told_and_holds_the_servers_verdict_and_a_replay_that_verifies() {
    assert_a_desynced_client_holds_the_servers_verdict(ClientConfig::new(Request::Watch(
        "arena".parse().unwrap(),
    )));
}

#[test]
fn confirmed_events_are_final_when_the_uplink_dies_first() {
    for start in (0..20).map(|step| millis(2000 + 70 * step)) {
        let mut lab = lab_lasting(8, 1);
        let players = scripted_pair(&mut lab, delayed(20), restless);
        let (start, host) = (lab.now() + start, lab.host(players[0]));
        host.up.cut(start..start + seconds(8));
        host.down.cut(start + seconds(1)..start + seconds(8));
        let mut confirmed = Vec::new();
        assert!(lab.run_until(seconds(60), |lab| {
            let notices = std::iter::from_fn(|| lab[players[0]].poll_event());
            let sure = notices.filter(|notice| notice.certainty == Certainty::Confirmed);
            confirmed.extend(sure.map(|notice| notice.event));
            is_over(&lab[players[0]])
        }));
        assert_eq!(verdict(&mut lab, &players).reason, TIME);

        let mut playback = Playback::new(lab.replay());
        let mut happened = Vec::new();
        while playback.step(|event| happened.push(event)) {}
        let undone = confirmed.iter().find(|event| !happened.contains(event));
        assert_eq!(undone, None, "confirmed, and then undone");
        assert!(!happened.is_empty() && confirmed == happened);
    }
}

#[test]
fn a_match_that_never_started_says_so() {
    let mut lab = lab_lasting(60, 1);
    let [stays, leaves] = ["a", "b"].map(|name| lab.bot(play(name, None), Profile::LAN));
    assert!(lab.run_until(seconds(5), |lab| {
        matches!(lab[leaves].status(), Status::Countdown(_))
    }));
    lab[leaves].leave();
    assert!(lab.run_until(seconds(5), |lab| is_over(&lab[stays])));
    assert!(!lab.server.poll_record().unwrap().started);
}

#[test]
fn clients_whose_server_is_gone_still_give_a_replay_of_what_was_played() {
    let mut lab = lab_lasting(60, 1);
    let players = pair(&mut lab, Profile::WIFI);
    let spectator = watch(&mut lab, Profile::WIFI);
    lab.run(seconds(10));
    lab.server_state = ServerState::Dead;
    for client in [players[0], players[1], spectator] {
        assert!(lab.run_until(seconds(120), |lab| is_over(&lab[client])));
        assert_eq!(lab[client].status(), Status::Failed(Failure::ServerLost));
        let replay = lab[client].replay().expect("no replay");
        assert_eq!(replay.verify(), Ok(()));
        let Verdict {
            reason,
            ranks,
            ticks,
            ..
        } = replay.verdict;
        assert_eq!((reason, ranks), (Reason::Abandoned, None));
        assert!(ticks >= 540, "{ticks} ticks of ten seconds");
    }
}

#[test]
fn a_server_whose_own_link_is_down_holds_it_against_nobody() {
    let mut lab = lab_lasting(30, 1);
    let players = pair(&mut lab, Profile::WIFI);
    lab.run(seconds(5));
    cut_for(&mut lab, players[0], seconds(42));
    lab.run(seconds(17));
    cut_for(&mut lab, players[1], seconds(25));
    assert_eq!(verdict(&mut lab, &[players[1]]).reason, Reason::Abandoned);
}

#[test]
fn a_log_that_takes_longer_than_the_pause_to_send_costs_no_match() {
    let (mut lab, players) = long_match(20, 512);
    let (back, start) = (restart(&mut lab, players[0], delayed(20)), lab.now());
    narrow(&mut lab, back, 64);
    assert!(lab.run_until(seconds(200), |lab| lab[back].status() == Status::Playing));
    assert!(lab.now() > start + seconds(45));
    assert_eq!(verdict(&mut lab, &[back, players[1]]).reason, TIME);
}

#[test]
fn no_honest_player_is_ruled_out_on_any_link_in_either_mode() {
    let slowest = Netcode {
        window: 0,
        delay: Some(0),
    };
    for (name, link) in Profile::NAMED {
        for (netcodes, rivals_link) in [
            ([Netcode::LOCKSTEP; 2], link),
            ([slowest; 2], link),
            ([slowest; 2], Profile::LAN),
            ([slowest, Netcode::ROLLBACK], link),
        ] {
            let mut lab = lab_lasting(120, 1);
            let players = [0, 1].map(|seat| {
                scripted(
                    &mut lab,
                    ClientConfig {
                        netcode: netcodes[seat],
                        ..play("a", None)
                    },
                    [link, rivals_link][seat],
                    restless,
                )
            });
            assert_eq!(
                verdict(&mut lab, &players).reason,
                TIME,
                "{name}, {netcodes:?}"
            );
        }
    }
}

#[test]
fn a_program_that_restarts_in_an_outage_dials_for_as_long_as_its_seat_is_kept() {
    let mut lab = lab_lasting(20, 1);
    let players = scripted_pair(&mut lab, Profile::WIFI, fidgeting);
    let back = restart(&mut lab, players[0], Profile::WIFI);
    cut_for(&mut lab, back, seconds(20));
    assert_eq!(verdict(&mut lab, &[back, players[1]]).reason, TIME);
}

#[test]
fn a_paused_player_is_told_for_whom_and_for_how_long() {
    let mut lab = lab_lasting(60, 1);
    let players = pair(&mut lab, Profile::WIFI);
    lab.run(seconds(3));
    cut_for(&mut lab, players[0], seconds(60));
    lab.run(seconds(10));
    let (seats, left) = lab[players[1]].pause_left().unwrap();
    assert_eq!(seats.iter().collect::<Vec<_>>(), [0]);
    assert!(!lab.run_until(left - millis(500), |lab| is_over(&lab[players[1]])));
    assert!(lab.run_until(seconds(1), |lab| is_over(&lab[players[1]])));
}

#[test]
fn two_who_are_both_there_can_play_again_though_one_was_away_after_the_result() {
    let mut lab = lab_lasting(2, 1);
    let players = pair(&mut lab, Profile::WIFI);
    verdict(&mut lab, &players);
    lab.host(players[0]).asleep = true;
    lab[players[1]].ask_rematch();
    lab.run(seconds(20));
    assert_eq!(lab[players[1]].rematch(), Rematch::Unavailable);
    lab.host(players[0]).asleep = false;
    lab.run(seconds(2));
    assert_eq!(
        players.map(|player| lab[player].rematch()),
        [Rematch::Offered, Rematch::Asked]
    );
    lab[players[0]].ask_rematch();
    assert!(lab.run_until(seconds(1), |lab| matches!(
        lab[players[1]].status(),
        Status::Countdown(_)
    )));
}

#[test]
fn three_hundred_duels_with_faults_settle_rightly() {
    let mut soak = Soak::new(&Rules::classic(), Bots::new(DuelPlayer::pick)).unwrap();
    soak.faults = true;
    for seed in 0..300 {
        soak.refereed = seed % 6 != 0;
        let played = soak.play(seed);
        assert_eq!(played.failure, None, "seed {seed}: {played:#?}");
    }
}

#[test]
fn seeds_that_once_failed_settle_rightly() {
    let mut soak = Soak::new(&Rules::classic(), Bots::new(DuelPlayer::pick)).unwrap();
    soak.faults = true;
    for (seed, story) in [
        (
            1389,
            "a draining server drops a match that no other will take",
        ),
        (1556, "a ticket leads to a server whose match has moved"),
        (
            1597,
            "a server wakes to an ending that it cannot be sure of",
        ),
        (2476, "a spectator waits longer than the players take"),
        (105_186, "a spectator hears the result before any player"),
        (108_811, "a player misses the handover of its match"),
        (
            92_027_629,
            "a spectator finds a match at the server that it left",
        ),
        (4893, "a match is resumed by the run that dropped it"),
    ] {
        assert_eq!(soak.play(seed).failure, None, "{story}");
    }
}
