//! Players who lie, rush or stall.

use carom_net::{
    FoulKind, Reason, Session, Verdict,
    netem::{Pipe, Profile},
    wire::Report,
};
use carom_server::testkit::{Handle, Lab};
use carom_sim::{BulletId, Claim, Seat};

use crate::{puppet::Puppet, *};

/// An honest bot in seat 0 against a puppet, in a match of a minute.
fn against(change: impl FnOnce(&mut Puppet)) -> (Lab, Handle, Handle<Puppet>) {
    let mut lab = lab_lasting(60, 1);
    let honest = lab.add_bot(play("Honest", Some("arena")), Profile::WIFI);
    settle(&mut lab, honest);
    let puppet = Puppet::add(&mut lab);
    change(&mut lab[puppet]);
    (lab, honest, puppet)
}

/// The result, which both must have been told.
fn ruling(lab: &mut Lab, honest: Handle, puppet: Handle<Puppet>) -> Verdict {
    let verdict = verdict(lab, &[honest]);
    lab.run(seconds(1));
    assert_eq!(lab[puppet].verdict, Some(verdict));
    verdict
}

#[track_caller]
fn assert_foul(kind: FoulKind, tell: impl FnMut(Report) -> Vec<Report> + 'static) {
    let (mut lab, honest, puppet) = against(|puppet| puppet.tell = Box::new(tell));
    let spectator = watch(&mut lab, Profile::LAN);
    // So that the log moves on between the false report and the true one.
    lab.host(honest).up = Pipe::new(delayed(100), 1);
    let verdict = ruling(&mut lab, honest, puppet);
    assert!(
        matches!(verdict.reason, Reason::Foul(foul) if foul.kind == kind),
        "{verdict:?}"
    );
    assert_eq!(verdict.winner, Some(Seat::Zero));

    let record = lab.server.poll_record().unwrap();
    let evidence = record.evidence.unwrap();
    assert_eq!(
        (evidence.seat, Reason::Foul(evidence.foul)),
        (Seat::One, verdict.reason)
    );
    assert_ne!(Some(evidence.reported), evidence.expected);
    assert!(verdict.ticks <= evidence.foul.tick + 60);
    record.replay.verify().unwrap();
    for client in [honest, spectator] {
        assert_eq!(lab[client].status(), Status::Ended(verdict));
        assert_eq!(lab[client].replay().as_ref(), Some(&record.replay));
    }
}

#[test]
fn an_honest_puppet_plays_to_the_end() {
    let (mut lab, honest, puppet) = against(|_| {});
    let verdict = ruling(&mut lab, honest, puppet);
    assert_eq!((verdict.reason, verdict.ticks), (Reason::Time, 3600));
    assert!(verdict.hits.agreed > 0);
}

#[test]
fn never_admitting_a_hit_is_a_foul() {
    assert_foul(FoulKind::WithheldClaim, |report| match report {
        Report::Claim(claim) if claim.bullet.seat == Seat::Zero => vec![],
        _ => vec![report],
    });
}

#[test]
fn inventing_a_hit_is_a_foul() {
    assert_foul(FoulKind::InventedClaim, |report| match report {
        Report::Checkpoint(checkpoint) if checkpoint.tick == 60 => {
            let bullet = BulletId {
                seat: Seat::One,
                fired: 3,
                index: 0,
            };
            vec![
                Report::Claim(Claim {
                    bullet,
                    tick: 59,
                    damage: 5,
                }),
                report,
            ]
        }
        _ => vec![report],
    });
}

#[test]
fn a_false_checksum_is_a_foul() {
    assert_foul(FoulKind::WrongChecksum, |mut report| {
        if let Report::Checkpoint(checkpoint) = &mut report {
            checkpoint.checksum ^= u64::from(checkpoint.tick > 500);
        }
        vec![report]
    });
}

#[test]
fn reporting_nothing_at_all_is_stalling() {
    let (mut lab, honest, puppet) = against(|puppet| puppet.tell = Box::new(|_| vec![]));
    let verdict = ruling(&mut lab, honest, puppet);
    assert_eq!(
        (verdict.reason, verdict.winner, verdict.ticks),
        (Reason::Timeout, Some(Seat::Zero), 600)
    );
}

#[test]
fn the_first_input_logged_for_a_tick_stands() {
    let (mut lab, honest, puppet) = against(|puppet| puppet.rewrites = true);
    assert_eq!(ruling(&mut lab, honest, puppet).reason, Reason::Time);
    assert_eq!(
        lab.server.poll_record().unwrap().replay.inputs[1],
        lab[puppet].log[1][..3600]
    );
}

#[test]
fn inputs_far_ahead_of_the_clock_go_unacknowledged_and_unpunished() {
    let mut lab = lab_lasting(60, 1);
    let puppets = [(); 2].map(|()| Puppet::add(&mut lab));
    puppets
        .into_iter()
        .for_each(|puppet| lab[puppet].pace = |_| 4000);
    lab.run(seconds(3 + 30));
    for puppet in puppets {
        // Thirty seconds, plus two, plus 2%.
        assert!(
            (1940..=1956).contains(&lab[puppet].stream.acknowledged()),
            "{}",
            lab[puppet].stream.acknowledged()
        );
    }
    lab.run(seconds(30));
    assert_eq!(lab[puppets[0]].verdict.unwrap().reason, Reason::Time);
}

#[test]
fn stalling_while_staying_connected_loses_after_thirty_seconds() {
    let (mut lab, honest, puppet) =
        against(|puppet| puppet.pace = |elapsed| (elapsed.as_millis() as usize * 6 / 100).min(300));
    assert!(lab.run_until(seconds(20), |lab| tick(&lab[honest]) >= 300));
    lab.run(seconds(30));
    assert_eq!(lab[honest].status(), Status::Paused);
    lab.run(seconds(2));
    assert!(is_over(&lab[honest]));
    let verdict = ruling(&mut lab, honest, puppet);
    assert_eq!(
        (verdict.reason, verdict.winner, verdict.ticks),
        (Reason::Timeout, Some(Seat::Zero), 300)
    );
}

#[test]
fn crawling_under_the_minimum_pace_loses_but_a_slow_device_does_not() {
    let (mut lab, honest, puppet) =
        against(|puppet| puppet.pace = |elapsed| elapsed.as_millis() as usize / 500);
    let verdict = ruling(&mut lab, honest, puppet);
    assert_eq!(
        (verdict.reason, verdict.winner),
        (Reason::Timeout, Some(Seat::Zero))
    );

    let (mut lab, honest, puppet) =
        against(|puppet| puppet.pace = |elapsed| elapsed.as_millis() as usize / 100);
    assert_eq!(ruling(&mut lab, honest, puppet).reason, Reason::Time);
}

#[test]
fn when_both_differ_from_the_referee_nobody_loses() {
    let mut lab = lab_lasting(60, 1);
    let players = pair(&mut lab, Profile::WIFI);
    // With the links down, both have confirmed all that they can, and no report is on its way.
    lab.run(seconds(2));
    let now = lab.now();
    players
        .into_iter()
        .for_each(|player| lab.host(player).cut(now..now + seconds(2)));
    lab.run(seconds(1));
    players
        .into_iter()
        .for_each(|player| lab[player].corrupt(|world| world.set_health(Seat::One, 77).unwrap()));
    lab.run_until(seconds(20), |lab| {
        players.iter().all(|&player| is_over(&lab[player]))
    });
    for player in players {
        assert!(matches!(
            lab[player].status(),
            Status::Ended(Verdict {
                winner: None,
                reason: Reason::Abandoned,
                ..
            })
        ));
    }
}

#[test]
fn a_desync_gives_both_players_a_report_that_names_the_tick() {
    let mut lab = lab_lasting(60, 1);
    let players = pair(&mut lab, Profile::MOBILE);
    lab.run(seconds(5));
    let mut altered = 0;
    lab[players[1]].corrupt(|world| {
        altered = world.tick() + 1;
        world.set_cooldown(Seat::Zero, 7);
    });
    lab.run(seconds(1));
    let [a, b] = players.map(|player| lab[player].take_desync().unwrap());
    let difference = a.diff(&b).unwrap().unwrap().to_string();
    assert!(
        difference.contains(&format!("tick {altered}")) && difference.contains("cooldown"),
        "{difference}"
    );
    lab.run(seconds(2));
    assert!(matches!(
        lab[players[0]].status(),
        Status::Ended(Verdict {
            winner: Some(Seat::Zero),
            reason: Reason::Foul(_),
            ..
        })
    ));
}
