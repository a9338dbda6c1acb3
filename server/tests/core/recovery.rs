//! A server that restarts takes its matches back, and no player can make anything of that.

use carom_net::{Failure, Log, PackedSetup, Refusal, SecretKey, SetupChoice, internal::Held};

use super::{claimant::Claimant, puppet::Puppet, *};

const LOST: Status = Status::Failed(Failure::Refused(Refusal::UnknownTicket));

fn keyed(config: Config) -> Lab {
    let key = Some(SecretKey::from_bytes([3; 32]));
    Lab::new(Config { key, ..config }, 1)
}

fn keyed_lasting(seconds: i32) -> Lab {
    keyed(hosting(&lasting(seconds)))
}

fn crash(lab: &mut Lab, down: Duration) {
    lab.server_state = ServerState::Dead;
    lab.run(down);
    lab.restart(0);
}

/// Requires that the server gives no result, for longer than anything is kept.
#[track_caller]
fn assert_no_result(lab: &mut Lab) {
    lab.run(seconds(200));
    let record = lab.server.poll_record();
    assert_eq!(record.map(|record| record.recording.verdict), None);
    assert_eq!(lab.server.metrics().matches_held, 0);
}

/// An honest player and a puppet, some seconds into a match.
fn against_a_puppet(lab: &mut Lab) -> (Handle, Handle<Puppet>) {
    let honest = lab.bot(play("Red", Some("arena")), Profile::WIFI);
    let puppet = Puppet::add(lab);
    lab.run(seconds(8));
    assert!(confirmed(&lab[honest]) > 200);
    (honest, puppet)
}

/// Silences the puppet, and brings it back with this.
fn claim(lab: &mut Lab, puppet: Handle<Puppet>, shown: (Held, Log)) -> Handle<Claimant> {
    lab.host(puppet).asleep = true;
    Claimant::add(lab, lab[puppet].secret, shown)
}

#[test]
fn play_resumes_within_three_seconds_and_the_replay_is_whole() {
    for (link, refereed) in [
        (Profile::LAN, true),
        (Profile::MOBILE, true),
        (Profile::MOBILE, false),
    ] {
        let (rules, mut config) = (lasting(330), hosting(&lasting(330)));
        let mut setup = SetupChoice::Default;
        if !refereed {
            config.games = vec![Hosted::relayed("carom")];
            setup = SetupChoice::Own(PackedSetup::new(&rules).unwrap());
        }
        let mut lab = keyed(config);
        let players = ["Red", "Blue"].map(|name| {
            let (token, setup) = (format!("{name}'s token"), setup.clone());
            lab.bot(
                ClientConfig {
                    token,
                    setup,
                    ..play(name, Some("arena"))
                },
                link,
            )
        });
        let spectator = watch(&mut lab, link);
        // In the countdown, five minutes in, and again at once.
        for (played, down) in [(2, 2), (300, 20), (0, 0)] {
            lab.run(seconds(played));
            crash(&mut lab, seconds(down));
            let took = time_to_play_on(&mut lab, &players);
            assert!(took < seconds(3), "{took:?} after {played} s on {link:?}");
            assert_eq!(lab.server.metrics().resumed, 1);
        }
        let verdict = verdict(&mut lab, &[players[0], players[1], spectator]);
        assert_eq!((verdict.reason, verdict.ticks), (TIME, 330 * 60));
        assert!(verdict.claims.agreed > 0);
        lab.run(seconds(1));
        let record = lab.server.poll_record().unwrap();
        for (name, token) in record.recording.names.iter().zip(&record.tokens) {
            assert_eq!(*token, Some(format!("{name}'s token")));
        }
        for client in [players[0], players[1], spectator] {
            assert_eq!(*lab[client].replay().unwrap(), record.recording);
        }
        let checksums = verdict.ticks / carom_net::Recording::CHECKSUM_TICKS;
        assert_eq!(record.recording.checksums.len(), checksums as usize);
        assert_eq!(Replay::new(record.recording).unwrap().verify(), Ok(()));
    }
}

#[test]
fn with_no_lasting_key_or_other_rules_the_players_are_told_that_the_match_is_gone() {
    for has_key in [false, true] {
        let mut lab = if has_key {
            keyed_lasting(60)
        } else {
            lab_lasting(60, 1)
        };
        let players = pair(&mut lab, Profile::WIFI);
        lab.server = if has_key {
            keyed_lasting(61)
        } else {
            lab_lasting(60, 2)
        }
        .server;
        lab.run(seconds(8));
        assert_eq!(players.map(|player| lab[player].status()), [LOST; 2]);
    }
}

#[test]
fn the_pause_that_was_used_stays_used() {
    let mut lab = keyed_lasting(600);
    let [away, stays] = pair(&mut lab, Profile::WIFI);
    let pause = |lab: &mut Lab, length| {
        let now = lab.now();
        lab.host(away).cut(now..now + seconds(length));
        lab.run(seconds(length + 6));
    };
    pause(&mut lab, 20);
    crash(&mut lab, seconds(1));
    lab.run(seconds(5));
    pause(&mut lab, 15);
    let verdict = verdict(&mut lab, &[away, stays]);
    assert_eq!(
        (verdict.reason, verdict.winner()),
        (Reason::Timeout, Some(1))
    );
}

#[test]
fn a_player_who_comes_back_alone_wins_nothing() {
    let mut lab = keyed_lasting(60);
    let [gone, back] = pair(&mut lab, Profile::WIFI);
    lab.host(gone).asleep = true;
    crash(&mut lab, seconds(1));
    lab.run(seconds(3));
    let (awaited, _) = lab[back].pause_left().unwrap();
    assert_eq!(Vec::from_iter(awaited.iter()), [0]);
    assert_no_result(&mut lab);
    assert_eq!(lab[back].status(), LOST);
}

#[test]
fn nor_against_one_who_came_back_and_was_cut_off_before_being_told() {
    let mut lab = keyed_lasting(60);
    let [unlucky, back] = pair(&mut lab, delayed(50));
    crash(&mut lab, seconds(1));
    assert!(lab.run_until(seconds(5), |lab| lab.server.metrics().resumed == 1));
    lab.host(unlucky).asleep = true;
    assert_no_result(&mut lab);
    assert_eq!(lab[back].status(), LOST);
}

#[test]
fn an_old_receipt_shortens_nothing() {
    let mut lab = keyed_lasting(60);
    let (honest, puppet) = against_a_puppet(&mut lab);
    let old = lab[puppet].held();
    lab.run(seconds(10));
    crash(&mut lab, seconds(0));
    let claimant = claim(&mut lab, puppet, old);
    assert!(lab.run_until(seconds(5), |lab| lab[claimant].seating.is_some()));
    assert!(lab[claimant].fetched > 0, "the cheat came first");
    assert_eq!(
        lab[claimant].seating.unwrap().confirmed,
        confirmed(&lab[honest])
    );
}

#[test]
fn nor_when_the_other_has_only_a_ticket_to_show() {
    let mut lab = keyed_lasting(60);
    let (honest, puppet) = against_a_puppet(&mut lab);
    let (old, ticket) = (lab[puppet].held(), lab[honest].ticket().unwrap());
    lab.run(seconds(10));
    lab.host(honest).asleep = true;
    crash(&mut lab, seconds(0));
    let claimant = claim(&mut lab, puppet, old);
    let restarted = lab.bot(ClientConfig::new(Request::Rejoin(ticket)), Profile::WIFI);
    assert_no_result(&mut lab);
    assert_eq!(
        (lab[claimant].seating, lab[restarted].status()),
        (None, LOST)
    );
}

#[test]
fn a_log_with_any_tick_changed_or_added_resumes_nothing() {
    type Change = fn(&Log) -> Vec<[u64; 2]>;
    let changes: [Change; 3] = [
        |log| (0..log.ticks()).map(|tick| row(log, tick, 0)).collect(),
        |log| {
            (0..log.ticks())
                .map(|tick| row(log, tick, log.ticks() - 1))
                .collect()
        },
        |log| {
            (0..log.ticks() + 9)
                .map(|tick| row(log, tick, u32::MAX))
                .collect()
        },
    ];
    fn row(log: &Log, tick: u32, changed: u32) -> [u64; 2] {
        [0, 1]
            .map(|seat| log.get(tick, seat).unwrap_or(0) ^ u64::from(tick == changed && seat == 1))
    }
    for change in changes {
        let mut lab = keyed_lasting(60);
        let (honest, puppet) = against_a_puppet(&mut lab);
        let ((mut held, log), mut forged) = (lab[puppet].held(), Log::new(2, 5));
        for row in change(&log) {
            (0..2).for_each(|seat| forged.push(seat, Some(row[seat])));
        }
        held.receipt.as_mut().unwrap().proof.0 = forged.ticks();
        crash(&mut lab, seconds(0));
        let claimant = claim(&mut lab, puppet, (held, forged));
        assert_no_result(&mut lab);
        assert_eq!(
            (lab.server.metrics().resumed, lab[honest].status()),
            (0, LOST)
        );
        assert_eq!(lab[claimant].refusal, Some(Refusal::UnknownTicket));
    }
}

#[test]
fn a_loser_cannot_bring_back_a_match_that_ended() {
    for restarts in [false, true] {
        let mut lab = keyed_lasting(10);
        let (honest, puppet) = against_a_puppet(&mut lab);
        let old = lab[puppet].held();
        verdict(&mut lab, &[honest]);
        lab.run(seconds(1));
        assert!(lab.server.poll_record().is_some());
        lab[puppet].link.close();
        lab.run(seconds(1));
        if restarts {
            crash(&mut lab, seconds(0));
        }
        let claimant = claim(&mut lab, puppet, old);
        lab.run(seconds(60));
        lab[honest].leave();
        assert_no_result(&mut lab);
        assert_eq!(
            (lab[claimant].seating, lab.server.metrics().resumed),
            (None, 0)
        );
    }
}

#[test]
fn nor_can_a_winner_have_it_twice_from_a_rival_who_never_heard() {
    // The rival's receipt is good for 45 s, and the result comes after 31.
    for (crashes_after, records, resumed) in [(35, 0, 1), (50, 1, 0)] {
        let mut lab = keyed_lasting(600);
        let (rival, puppet) = against_a_puppet(&mut lab);
        lab.host(rival).asleep = true;
        lab.run(seconds(25));
        let old = lab[puppet].held();
        lab.run(seconds(crashes_after - 25));
        assert_eq!(
            lab[puppet].verdict.unwrap().winner(),
            Some(lab[puppet].seat)
        );
        assert_eq!(lab.server.poll_record().into_iter().count(), records);
        crash(&mut lab, seconds(0));
        claim(&mut lab, puppet, old);
        lab.host(rival).asleep = false;
        lab.run(seconds(5));
        assert_eq!(lab.server.metrics().resumed, resumed);
    }
}

#[test]
fn one_receipt_costs_the_server_one_log_however_often_it_is_shown() {
    let mut lab = keyed_lasting(60);
    let (honest, puppet) = against_a_puppet(&mut lab);
    let shown = lab[puppet].held();
    lab.host(honest).asleep = true;
    crash(&mut lab, seconds(0));
    let claims = [(); 100].map(|()| {
        lab.run(seconds(1));
        claim(&mut lab, puppet, shown.clone())
    });
    lab.run(seconds(10));
    let fetched: u32 = claims.iter().map(|&claimant| lab[claimant].fetched).sum();
    assert_eq!(fetched, shown.1.ticks());

    // Nor is more fetched than could have been played since its snapshot.
    let mut lab = keyed_lasting(60);
    let (honest, puppet) = against_a_puppet(&mut lab);
    let (mut held, log) = lab[puppet].held();
    held.receipt.as_mut().unwrap().proof.0 = 60 * 3600;
    lab.host(honest).asleep = true;
    crash(&mut lab, seconds(0));
    let claimant = claim(&mut lab, puppet, (held, log));
    lab.run(seconds(10));
    assert_eq!(
        (lab[claimant].fetched, lab[claimant].refusal),
        (0, Some(Refusal::UnknownTicket))
    );
}

#[test]
fn the_referee_rules_on_a_game_that_differs_after_a_restart() {
    let mut lab = keyed_lasting(60);
    let honest = lab.bot(play("a", None), Profile::WIFI);
    buggy::add(&mut lab, play("b", None), Profile::WIFI, 601, |world| {
        world.set_cooldown(Seat::Zero, 7)
    });
    lab.run(seconds(8));
    crash(&mut lab, seconds(1));
    let verdict = verdict(&mut lab, &[honest]);
    assert!(
        matches!(verdict.reason, Reason::Foul(foul) if foul.tick > 600),
        "{verdict:?}"
    );
    assert_eq!(verdict.winner(), seat_of(&lab[honest]));
}

#[test]
fn a_player_who_comes_back_and_never_plays_costs_one_recovery_and_no_more() {
    let mut lab = keyed_lasting(600);
    let (honest, puppet) = against_a_puppet(&mut lab);
    crash(&mut lab, seconds(0));
    for _ in 0..8 {
        let shown = lab[puppet].held();
        claim(&mut lab, puppet, shown);
        lab.run(seconds(5));
    }
    assert_no_result(&mut lab);
    assert_eq!(
        (lab.server.metrics().resumed, lab[honest].status()),
        (1, LOST)
    );
}

#[test]
fn a_restart_waits_until_the_records_that_it_holds_are_final_and_makes_no_more_such() {
    let mut lab = keyed_lasting(600);
    let [gone, stays] = pair(&mut lab, Profile::WIFI);
    let later = ["a", "b"].map(|name| lab.bot(play(name, None), Profile::WIFI));
    lab.host(gone).asleep = true;
    lab.run(seconds(10));
    lab.host(later[0]).asleep = true;
    assert_eq!(verdict(&mut lab, &[stays]).reason, Reason::Timeout);
    lab.server.prepare_restart();
    assert!(lab.server.holds_records());
    assert!(lab.run_until(seconds(15), |lab| !lab.server.holds_records()));
    assert!(lab.server.poll_record().is_some());
    assert_eq!(lab[later[1]].status(), Status::Paused);
}
