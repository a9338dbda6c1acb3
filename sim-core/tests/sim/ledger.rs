//! Damage by agreement.

use carom_sim::{
    BulletId, Claim, Decision, HeapLedger, HeapWorld, Ledger, LedgerFull, Outcome, Rules, Seat,
};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::generate::{config, rules, script};
use crate::run;

fn ledger(toml: &str) -> HeapLedger {
    HeapLedger::sized_for(&Rules::from_toml(toml).unwrap())
}

/// A hit by seat 0's bullet.
fn hit(fired: u32, tick: u32) -> Claim {
    Claim {
        bullet: BulletId {
            seat: Seat::Zero,
            fired,
            index: 0,
        },
        tick,
        damage: 5,
    }
}

fn summary(ledger: &HeapLedger) -> ([u16; 2], Option<Outcome>, u32, u32) {
    (
        ledger.health(),
        ledger.outcome(),
        ledger.agreed(),
        ledger.disputed(),
    )
}

#[derive(Clone, Copy, Debug)]
enum Message {
    Claim(Claim),
    Complete(u32),
}

fn deliver(ledger: &mut HeapLedger, by: Seat, message: Message) {
    match message {
        Message::Claim(claim) => ledger.claim(by, claim).unwrap(),
        Message::Complete(tick) => ledger.complete(by, tick),
    }
}

/// What each side says: its claims in no order within each 25 ticks, and then that they are complete.
fn reports() -> impl Strategy<Value = [Vec<Message>; 2]> {
    let sighting = || proptest::option::weighted(0.8, (0..45_u32, 1..9_u16));
    vec((any::<bool>(), 1..150_u32, [sighting(), sighting()]), 0..40).prop_map(|hits| {
        Seat::BOTH.map(|side| {
            let seen = (0..)
                .zip(&hits)
                .filter_map(|(fired, &(owner, tick, sightings))| {
                    let bullet = BulletId {
                        seat: Seat::BOTH[usize::from(owner)],
                        fired,
                        index: 0,
                    };
                    sightings[side].map(|(late, damage)| Claim {
                        bullet,
                        tick: tick + late,
                        damage,
                    })
                });
            let batch = |end: u32| {
                let claims = seen
                    .clone()
                    .filter(move |claim| claim.tick.div_ceil(25) == end);
                claims
                    .map(Message::Claim)
                    .chain([Message::Complete(end * 25)])
            };
            (1..=10).flat_map(batch).collect()
        })
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_result_ignores_arrival_order_and_repeats(
        reports in reports(),
        schedule in vec((any::<bool>(), any::<prop::sample::Index>()), 200),
        limit in 0..4,
    ) {
        let mut in_turn = ledger(&format!("ship.health = 30\nmatch.time_limit = {limit}"));
        let mut shuffled = in_turn.clone();
        for side in Seat::BOTH {
            reports[side].iter().for_each(|&message| deliver(&mut in_turn, side, message));
        }
        let mut sent = [0; 2];
        for (side, repeat) in schedule {
            let side = Seat::BOTH[usize::from(side)];
            sent[side] = reports[side].len().min(sent[side] + 1);
            deliver(&mut shuffled, side, reports[side][sent[side] - 1]);
            deliver(&mut shuffled, side, *repeat.get(&reports[side][..sent[side]]));
            prop_assert!(shuffled.outcome().is_none() || shuffled.outcome() == in_turn.outcome());
        }
        prop_assert_eq!(summary(&shuffled), summary(&in_turn));
    }

    #[test]
    fn a_hit_claimed_by_one_side_alone_does_no_damage(reports in reports()) {
        let mut ledger = ledger("");
        reports[0].iter().chain(&reports[0]).for_each(|&message| deliver(&mut ledger, Seat::Zero, message));
        ledger.complete(Seat::One, 250);
        let claims = reports[0].iter().filter(|message| matches!(message, Message::Claim(_))).count();
        prop_assert_eq!(summary(&ledger), ([100; 2], None, 0, claims as u32));
    }

    #[test]
    fn honest_sides_reach_the_worlds_result_however_one_lags(rules in rules(), script in script(), lag in 0..600_usize) {
        let (mut world, mut ledger) = (HeapWorld::sized_for(&rules), HeapLedger::sized_for(&rules));
        let mut ticks = Vec::new();
        for inputs in script.iter().flat_map(|phase| (0..phase.ticks).map(|_| phase.inputs)) {
            if world.outcome().is_none() {
                ticks.push(run(&mut world, inputs, 1));
            }
        }
        for now in 0..ticks.len() + lag {
            for (side, tick) in [(Seat::Zero, now), (Seat::One, now.wrapping_sub(lag))] {
                let Some(events) = ticks.get(tick) else { continue };
                events.iter().filter_map(|event| event.claim()).for_each(|claim| ledger.claim(side, claim).unwrap());
                ledger.complete(side, tick as u32 + 1);
            }
        }
        prop_assert_eq!((ledger.health(), ledger.outcome(), ledger.disputed()), (world.health(), world.outcome(), 0));
    }
}

#[test]
fn a_knockout_is_dated_at_the_later_claim_and_final_once_both_are_complete() {
    let mut ledger = ledger("ship.health = 5");
    ledger.claim(Seat::One, hit(0, 14)).unwrap();
    ledger.claim(Seat::Zero, hit(0, 10)).unwrap();
    ledger.complete(Seat::Zero, 99);
    ledger.complete(Seat::One, 13);
    assert_eq!(summary(&ledger), ([5, 0], None, 1, 0));
    ledger.complete(Seat::One, 14);
    assert_eq!(
        ledger.outcome(),
        Some(Outcome {
            winner: Some(Seat::Zero),
            reason: Decision::Knockout,
            tick: 14
        })
    );
}

#[test]
fn a_flood_of_false_claims_cannot_push_out_the_other_sides() {
    let mut ledger = Ledger::new(&Rules::classic()).unwrap();
    ledger.claim(Seat::One, hit(0, 10)).unwrap();
    ledger.claim(Seat::Zero, hit(1, 10)).unwrap();
    let refusal =
        (9..100_000).find_map(|fired| ledger.claim(Seat::One, hit(fired, u32::MAX)).err());
    assert_eq!(refusal, Some(LedgerFull(Seat::One)));
    ledger.claim(Seat::Zero, hit(0, 10)).unwrap();
    ledger.claim(Seat::One, hit(1, 10)).unwrap_err();
    assert_eq!(ledger.health(), [100, 95]);
}

#[test]
fn an_untimed_claim_takes_our_tick_and_the_first_knockout_is_final() {
    let mut ledger = HeapLedger::with_patience(&Rules::from_toml("ship.health = 10").unwrap(), 500);
    ledger
        .claim_untimed(Seat::One, hit(0, 0).bullet, 3)
        .unwrap();
    ledger.claim(Seat::Zero, hit(0, 200)).unwrap();
    ledger
        .claim_untimed(Seat::One, hit(0, 0).bullet, 210)
        .unwrap();
    ledger
        .claim_untimed(Seat::One, hit(7, 0).bullet, 220)
        .unwrap();
    ledger.claim(Seat::Zero, hit(1, 300)).unwrap();
    ledger.expire(720);
    assert_eq!(summary(&ledger), ([10, 5], None, 1, 1));
    ledger
        .claim_untimed(Seat::One, hit(1, 0).bullet, 730)
        .unwrap();
    assert_eq!(
        ledger.outcome(),
        Some(Outcome {
            winner: Some(Seat::Zero),
            reason: Decision::Knockout,
            tick: 300
        })
    );
}

#[test]
fn a_classic_world_and_its_ledger_fit_in_40_kb() {
    let bytes = size_of::<carom_sim::World>() + size_of::<Ledger>();
    assert!(bytes < 40_000, "{bytes}");
}
