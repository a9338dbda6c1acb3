//! Replays: the file, checking it, comparing two, and moving through one.

use carom_net::{
    Duel, DuelInput, Foul, FoulKind, Game, GameId, GameInfo, Label, Log, MAX_TICKS, Mismatch, Name,
    Packed, PackedSetup, Playback, Ranks, Reason, Replay, ReplayError, file,
};
use carom_sim::{Bot, HeapWorld, Input, Level, Rules, Seat};
use rand_chacha::ChaCha8Rng;
use rand_core::{RngCore, SeedableRng};

fn names() -> [Name; 2] {
    ["Ada", "しろ"].map(Name::lossy)
}

/// Each player changes direction six times a second, and taps the trigger six times.
fn busy_keyboards(seed: u64) -> impl Iterator<Item = [Input; 2]> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut held = [Input::default(); 2];
    std::iter::repeat_with(move || {
        for input in &mut held {
            if random.next_u32().is_multiple_of(10) {
                input.stick = [(); 2].map(|()| [-120, 0, 120][random.next_u32() as usize % 3]);
            }
            input.fire ^= random.next_u32().is_multiple_of(5);
        }
        held
    })
}

fn harmless(ticks: usize) -> Replay {
    let rules = Rules::from_toml("bullet.damage = 0").unwrap();
    Replay::record(&rules, names(), busy_keyboards(1).take(ticks))
}

fn decided(word: &str) -> Reason {
    Reason::Decided(Label::new(word))
}

/// A log of each seat's inputs.
fn log_of(inputs: [Vec<Option<DuelInput>>; 2]) -> Log {
    let mut log = Log::new(2, DuelInput::BYTES);
    for (seat, inputs) in inputs.into_iter().enumerate() {
        inputs
            .into_iter()
            .for_each(|input| log.push(seat, input.map(Packed::pack)));
    }
    log
}

fn refusal(bytes: &[u8]) -> ReplayError {
    Replay::from_bytes(bytes).unwrap_err()
}

#[test]
fn five_minutes_of_busy_keyboards_fit_in_20_kb_and_come_back_the_same() {
    let replay = harmless(20_000);
    assert_eq!(
        (replay.verdict.ticks, replay.verdict.reason),
        (18_000, decided("time"))
    );
    let bytes = replay.to_bytes();
    assert!(bytes.len() < 20_000, "{} bytes", bytes.len());
    assert_eq!(Replay::from_bytes(&bytes).unwrap(), replay);
    assert_eq!(replay.verify(), Ok(()));
}

#[test]
fn a_game_that_is_described_at_run_time_opens_only_its_own_replays() {
    let own = GameInfo {
        id: GameId::new("other", 3),
        ..GameInfo::of::<Duel>()
    };
    let open = |bytes: &[u8], info: &GameInfo| Replay::from_bytes_with_game(bytes, info, Duel::new);
    let mut replay = harmless(200);
    let refusal = open(&replay.to_bytes(), &own).unwrap_err();
    assert!(refusal.to_string().ends_with("this is other version 3"));

    replay.game = own.id;
    let bytes = replay.to_bytes();
    assert_eq!(open(&bytes, &own).unwrap().verify(), Ok(()));
    let narrower = GameInfo {
        input_bytes: 1,
        ..own
    };
    assert!(matches!(
        open(&bytes, &narrower),
        Err(ReplayError::Damaged(_))
    ));
}

#[test]
fn the_longest_match_opens_though_every_byte_of_input_changes_on_every_tick() {
    let mut replay = harmless(0);
    let changing =
        (0..MAX_TICKS).map(|tick| Some(DuelInput::unpack(u64::from(tick % 2) * 0x01_0101_0101)));
    replay.log = log_of([changing.clone().collect(), changing.collect()]);
    replay.checksums = vec![u64::MAX; (MAX_TICKS / carom_net::Recording::CHECKSUM_TICKS) as usize];
    replay.verdict.ticks = MAX_TICKS;
    assert!(Replay::from_bytes(&replay.to_bytes()).unwrap() == replay);
}

#[test]
fn rules_that_are_too_large_to_send_have_a_replay_all_the_same() {
    // Each quote doubles in JSON.
    let text = format!("game.story = '''{}.'''", "\"".repeat(5 << 19));
    let rules = Rules::from_toml(&text).unwrap();
    assert!(PackedSetup::new(&rules).is_err());
    let replay = Replay::record(&rules, names(), busy_keyboards(1).take(10));
    assert!(Replay::from_bytes(&replay.to_bytes()).unwrap().setup() == &rules);
}

#[test]
fn a_game_that_is_over_before_its_first_tick_opens_no_replay() {
    let over = |rules: &Rules, _, _| {
        let mut duel = Duel::from(rules);
        duel.set_health(Seat::One, 0).unwrap();
        duel.0.step(Default::default(), |_| {});
        Ok(duel)
    };
    let (bytes, info) = (harmless(10).to_bytes(), GameInfo::of::<Duel>());
    let refusal = Replay::from_bytes_with_game(&bytes, &info, over).unwrap_err();
    assert!(refusal.to_string().contains("before its first tick"));
}

#[test]
fn a_match_with_no_ticks_is_a_replay_too() {
    let replay = Replay::from_bytes(&harmless(0).to_bytes()).unwrap();
    assert_eq!(
        (replay.verify(), replay.verdict.reason),
        (Ok(()), Reason::Abandoned)
    );
    assert!(!Playback::new(replay).step(|_| {}));
}

#[test]
fn a_knockout_saved_again_as_a_forfeit_or_a_foul_by_the_winner_is_refused() {
    let mut replay = Replay::record(&Rules::classic(), names(), busy_keyboards(1));
    assert_eq!(
        (replay.verify(), replay.verdict.reason),
        (Ok(()), decided("knockout"))
    );
    let turned = Ranks::by_score(&replay.verdict.ranks.unwrap()[..]);
    let foul = Reason::Foul(Foul {
        kind: FoulKind::WrongChecksum,
        tick: 30,
    });
    for reason in [
        Reason::Timeout,
        foul,
        Reason::Abandoned,
        decided("knockout"),
    ] {
        (replay.verdict.reason, replay.verdict.ranks) = (reason, Some(turned));
        let saved = Replay::from_bytes(&replay.to_bytes()).unwrap();
        assert_eq!(saved.verify(), Err(Mismatch::Verdict), "{reason:?}");
    }
}

#[test]
fn every_truncation_is_called_one() {
    let bytes = harmless(300).to_bytes();
    for length in 0..bytes.len() {
        assert!(matches!(refusal(&bytes[..length]), ReplayError::Truncated(at) if at == length));
    }
}

#[test]
fn every_flipped_bit_is_refused_with_its_cause() {
    let bytes = harmless(300).to_bytes();
    for (index, bit) in (0..bytes.len()).flat_map(|index| (0..8).map(move |bit| (index, bit))) {
        let mut flipped = bytes.clone();
        flipped[index] ^= 1 << bit;
        match (index, refusal(&flipped)) {
            (0..8, ReplayError::NotAReplay)
            | (8, ReplayError::Newer { .. })
            | (8.., ReplayError::Damaged(_)) => {}
            (_, other) => panic!("byte {index}, bit {bit}: {other}"),
        }
    }
    assert!(matches!(
        refusal(&[&bytes[..], b"\n"].concat()),
        ReplayError::Damaged(_)
    ));
}

#[test]
fn a_newer_format_is_refused_whatever_follows_its_version() {
    assert!(matches!(
        refusal(b"CAROMRPL\x03\x01"),
        ReplayError::Newer { format: 3 }
    ));
}

#[test]
fn a_file_whose_parts_disagree_in_length_is_refused() {
    let edits: [fn(&mut Replay); 4] = [
        |replay| replay.verdict.ticks = u32::MAX,
        |replay| replay.verdict.ticks -= 1,
        |replay| {
            replay.log = log_of([
                replay.inputs(0).collect(),
                replay.inputs(1).take(7).collect(),
            ])
        },
        |replay| replay.checksums.push(0),
    ];
    for edit in edits {
        let mut replay = harmless(300);
        edit(&mut replay);
        assert_eq!(replay.verify(), Err(Mismatch::Length));
        assert!(matches!(
            refusal(&replay.to_bytes()),
            ReplayError::Damaged(_)
        ));
    }
}

#[test]
fn a_changed_input_fails_at_the_next_checksum_and_the_diff_names_it() {
    let replay = harmless(600);
    let mut changed = replay.clone();
    let mut inputs = [0, 1].map(|seat| replay.inputs(seat).collect::<Vec<_>>());
    let before = std::mem::replace(&mut inputs[1][250].as_mut().unwrap().0.stick[1], 77);
    changed.log = log_of(inputs);
    assert_eq!(changed.verify(), Err(Mismatch::Checksum { tick: 360 }));
    let expected = format!("tick 251, seat 1, input, stick[1]: {before} against 77");
    assert_eq!(replay.diff(&changed).unwrap().to_string(), expected);
}

#[test]
fn a_false_result_fails() {
    let mut bots = [1, 2].map(|seed| Bot::new(seed, Level::Normal));
    let mut world = HeapWorld::sized_for(&Rules::classic());
    let inputs = std::iter::repeat_with(|| {
        let inputs = Seat::BOTH.map(|seat| bots[seat].input(&world, seat));
        world.step(inputs, |_| {});
        inputs
    });
    let replay = Replay::record(&Rules::classic(), names(), inputs);
    assert_eq!(replay.verify(), Ok(()));
    let edits: [fn(&mut Replay); 3] = [
        |replay| replay.verdict.ranks = Some(Ranks::by_score(&replay.verdict.ranks.unwrap()[..])),
        |replay| replay.verdict.scores[0] += 1,
        |replay| replay.verdict.checksum = Some(1),
    ];
    for edit in edits {
        let mut changed = replay.clone();
        edit(&mut changed);
        assert_eq!(changed.verify(), Err(Mismatch::Verdict));
        assert!(replay.diff(&changed).unwrap().field.starts_with("result, "));
    }
}

#[test]
fn a_diff_names_a_rule_a_checksum_or_the_length_and_ignores_names() {
    let replay = harmless(300);
    let diff = |other: Replay| replay.diff(&other).map(|found| found.to_string());
    let edited = |edit: fn(&mut Replay)| {
        let mut other = replay.clone();
        edit(&mut other);
        other
    };
    assert_eq!(diff(edited(|other| other.names.reverse())), None);
    assert_eq!(
        diff(Replay::record(
            &Rules::classic(),
            names(),
            busy_keyboards(1)
        ))
        .unwrap(),
        "setup, bullet.damage: 0 against 5"
    );
    assert_eq!(
        diff(harmless(299)).unwrap(),
        "length in ticks: 300 against 299"
    );
    let found = diff(edited(|other| other.checksums[1] = 255)).unwrap();
    assert_eq!(
        found,
        format!(
            "tick 240, checksum: {:016x} against 00000000000000ff",
            replay.checksums[1]
        )
    );
}

#[test]
fn seeking_anywhere_gives_the_world_and_events_of_an_unbroken_run() {
    let replay = harmless(1000);
    let mut unbroken = Playback::new(replay.clone());
    let mut ticks = Vec::new();
    while unbroken.world().tick() < unbroken.ticks() {
        let (checksum, mut events) = (unbroken.world().checksum(), Vec::new());
        unbroken.step(|event| events.push(event));
        ticks.push((checksum, events));
    }
    let mut playback = Playback::new(replay.clone());
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for tick in (0..500).map(|_| random.next_u32() % 1000).chain([999, 0]) {
        playback.seek(tick);
        let (checksum, mut events) = (playback.world().checksum(), Vec::new());
        assert!(playback.step(|event| events.push(event)));
        assert_eq!((checksum, events), ticks[tick as usize]);
    }
    playback.seek(u32::MAX);
    assert_eq!(Some(playback.world().checksum()), replay.verdict.checksum);
}

#[test]
fn saving_replaces_the_file_and_leaves_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.carom");
    file::check_writable(&path).unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    for ticks in [300, 10] {
        harmless(ticks).save(&path).unwrap();
        assert_eq!(Replay::load(&path).unwrap(), harmless(ticks));
    }
    for unusable in [
        folder.path().to_owned(),
        folder.path().join("no/such"),
        folder.path().join("new/"),
    ] {
        assert!(file::check_writable(&unusable).is_err() && harmless(1).save(&unusable).is_err());
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    assert!(file::read(&path, 10).is_err());
}
