//! `carom duel` and `carom soak`.

use serde_json::{Value, json};

use crate::common::{Folder, Printed};

/// A result as a spectator or a replay gives it.
pub fn shared(result: &Value) -> Value {
    let mut result = result.clone();
    result
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !["seat", "rival", "net"].contains(&key.as_str()));
    result
}

#[test]
fn both_peers_and_the_replay_give_one_result_in_either_netcode() {
    let folder = Folder::with(&[]);
    for netcode in ["rollback", "lockstep"] {
        let duel = folder
            .carom(&format!(
                "duel --json --seed 1 --replay r --netcode {netcode}"
            ))
            .success()
            .json();
        let (red, blue) = (&duel["peers"][0], &duel["peers"][1]);
        assert_eq!(shared(red), shared(blue));
        assert_eq!(
            shared(red),
            folder.carom("verify r --json").success().json()
        );
        assert_eq!(
            (&red["seat"], &blue["seat"], &red["rival"]),
            (&json!(0), &json!(1), &json!("Blue"))
        );
        assert_eq!(
            (&red["reason"], &red["hits"]["disputed"]),
            (&json!("knockout"), &json!(0))
        );
        assert!(red["net"]["packets_sent"].as_u64() > red["ticks"].as_u64().map(|ticks| ticks / 2));
    }
}

#[test]
fn a_seed_fixes_the_match() {
    let folder = Folder::with(&[("short.toml", "match.time_limit = 5")]);
    let result = |seed| {
        shared(
            &folder
                .carom(&format!("duel --json --rules short.toml --seed {seed}"))
                .success()
                .json()["peers"][0],
        )
    };
    assert_eq!(result(7), result(7));
    assert_ne!(result(7), result(8));
    assert_eq!(result(7)["ticks"], 300);
}

#[test]
fn in_the_json_dialect_each_peer_is_its_own_seat_0() {
    let folder = Folder::with(&[]);
    let duel = folder
        .carom("duel --json --seed 1 --protocol json --replay r")
        .success()
        .json();
    let (red, blue) = (&duel["peers"][0], &duel["peers"][1]);
    assert_eq!((&red["seat"], &blue["seat"]), (&json!(0), &json!(0)));
    assert_eq!(red["health"], json!([blue["health"][1], blue["health"][0]]));
    assert_eq!(red["checksum"], blue["checksum"]);
    assert_eq!(
        red["checksum"],
        folder.carom("verify r --json").success().json()["checksum"]
    );
}

#[test]
fn a_newcomer_is_told_the_hits_the_winner_and_the_agreement() {
    let story = Folder::with(&[]).carom("duel --seed 1").success().out();
    for part in [
        "Red hits Blue",
        "Blue hits Red",
        "wins by knockout",
        "all reached the same checksum",
    ] {
        assert!(story.contains(part), "no {part:?} in {story}");
    }
}

#[test]
fn an_unwritable_replay_path_is_refused_before_anything_is_played() {
    let folder = Folder::with(&[]);
    for command in ["duel", "run", "bot --server 127.0.0.1:0"] {
        for path in ["no/such/folder", "."] {
            folder
                .carom_with_input(&format!("{command} --replay {path}"), "{}")
                .refused(2, "cannot write the replay")
                .stdout("");
        }
    }
}

#[test]
fn a_soak_adds_up_the_matches_that_its_seeds_give_one_by_one() {
    let folder = Folder::with(&[("short.toml", "match.time_limit = 5")]);
    let soak = |more| {
        folder
            .carom(&format!(
                "soak --json --rules short.toml --link awful --netcode lockstep {more}"
            ))
            .success()
            .json()
    };
    let stalls = ["--matches 1 --seed 4", "--matches 1 --seed 5"]
        .map(|more| soak(more)["stalled_ticks"].as_u64().unwrap());
    assert!(stalls[0] > 0);
    let expected = json!({"matches": 2, "finished": 2, "desyncs": 0, "disputed": 0, "ticks": 600,
        "stalled_ticks": stalls[0] + stalls[1], "resumed": 0, "reasons": {"time": 2}, "faults": {}, "failed_seeds": []});
    assert_eq!(soak("--matches 2 --seed 4"), expected);
}
