//! Any claims in any order: a hit needs both sides, repeats change nothing, and an outcome is final.

#![no_main]

use std::collections::HashSet;

use carom_fuzz::Tape;
use carom_sim::{HeapLedger, Seat};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut tape = Tape(bytes);
    let rules = tape.rules();
    let mut ledger = HeapLedger::with_patience(&rules, tape.number());
    let (mut claimed, mut decided) = ([HashSet::new(), HashSet::new()], None);
    while let Some(choice) = tape.choice() {
        let by = tape.seat();
        match choice % 5 {
            0 => ledger.complete(by, tape.number()),
            1 => ledger.expire(tape.number()),
            2 => {
                let claim = tape.claim();
                claimed[by].insert(claim.bullet);
                _ = ledger.claim_untimed(by, claim.bullet, claim.tick);
            }
            kind => {
                let claim = tape.claim();
                for by in Seat::BOTH
                    .into_iter()
                    .filter(|&seat| seat == by || kind == 4)
                {
                    claimed[by].insert(claim.bullet);
                    _ = ledger.claim(by, claim);
                    let once = (ledger.health(), ledger.agreed());
                    _ = ledger.claim(by, claim);
                    assert_eq!((ledger.health(), ledger.agreed()), once);
                }
            }
        }
        if claimed[0].is_disjoint(&claimed[1]) {
            assert_eq!((ledger.agreed(), ledger.health()), (0, [rules.health(); 2]));
        }
        let result = ledger.outcome().map(|outcome| (outcome, ledger.health()));
        assert!(decided.is_none() || decided == result);
        decided = result;
    }
});
