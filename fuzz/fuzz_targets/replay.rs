//! Any bytes as a desync report, as a replay, and as the body of a replay whose hash is right, in
//! either format.

#![no_main]

use std::sync::LazyLock;

use carom_fuzz::Race;
use carom_net::Duel;
use carom_netcode::{DesyncReport, Game, Name, Playback, Replay};
use carom_sim::{Input, Rules};

const HEADER_BYTES: usize = 22;
const LONGEST_PLAYED: u32 = 600;

const FORMAT_1: &[u8] = include_bytes!("../../golden/replays/v1-withheld.carom");

/// A true replay of a duel, one of five seats with absences, and a true report.
static SAMPLES: LazyLock<(Vec<u8>, Vec<u8>, DesyncReport)> = LazyLock::new(|| {
    let shoot = Input {
        stick: [9, 99],
        fire: true,
        aim: [0, 0],
    };
    let rules = Rules::from_toml(carom_fuzz::LEVEL).unwrap();
    let names = ["a", "b", "c", "d", "e"].map(Name::lossy);
    let duel = Replay::<Duel>::record(&rules, ["a", "b"].map(Name::lossy), [[shoot; 2]; 130]);
    let inputs =
        (0..130).map(|tick| (1..6).map(move |seat| (tick / 9 % seat > 0).then_some([tick; 3])));
    let race = Replay::<Race<1>>::from_inputs(&30, 0, &names, inputs).unwrap();
    let mut playback = Playback::new(duel.clone());
    playback.seek(1);
    let report = DesyncReport::new(Duel::ID, None, [(1, playback.world())].into_iter());
    (duel.to_bytes(), race.to_bytes(), report)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (duel, race, report) = &*SAMPLES;
    let Some((choice, bytes)) = bytes.split_first() else {
        return;
    };
    match choice % 4 {
        0 => check::<Duel>(duel, bytes),
        1 => check::<Duel>(FORMAT_1, bytes),
        2 => check::<Race<1>>(race, bytes),
        _ => {
            for text in [bytes.to_vec(), spliced(report.to_json().as_bytes(), bytes)] {
                if let Ok(Ok(Some(difference))) =
                    DesyncReport::from_json(&text).map(|other| report.diff(&other))
                {
                    assert!(!difference.to_string().contains(char::is_control));
                }
            }
        }
    }
});

fn check<G: Game>(file: &[u8], bytes: &[u8]) {
    let body = miniz_oxide::inflate::decompress_to_vec(&file[HEADER_BYTES..]).unwrap();
    let body = miniz_oxide::deflate::compress_to_vec(&spliced(&body, bytes), 0);
    let (length, hash) = (
        (body.len() as u32).to_le_bytes(),
        xxhash_rust::xxh3::xxh3_64(&body).to_le_bytes(),
    );
    let forged = [&file[..10], &length, &hash, &body].concat();
    for replay in [bytes, &forged]
        .into_iter()
        .flat_map(Replay::<G>::from_bytes)
        .filter(|replay| replay.verdict.ticks <= LONGEST_PLAYED)
    {
        assert_eq!(Replay::from_bytes(&replay.to_bytes()).unwrap(), replay);
        _ = replay.diff(&Replay::from_bytes(file).unwrap());
        let (verified, checksum) = (replay.verify().is_ok(), replay.verdict.checksum);
        let mut playback = Playback::new(replay);
        [u32::MAX, 7, u32::MAX]
            .into_iter()
            .for_each(|tick| playback.seek(tick));
        assert!(
            !verified || checksum.is_none_or(|checksum| checksum == playback.world().checksum())
        );
    }
}

/// The sample with stretches of it replaced, which reaches further than bytes from nothing do.
fn spliced(sample: &[u8], edits: &[u8]) -> Vec<u8> {
    let (mut bytes, mut tape) = (sample.to_vec(), carom_fuzz::Tape(edits));
    while let Some(length) = tape.choice() {
        let start = usize::from(u16::from_le_bytes(tape.array())) % (bytes.len() + 1);
        bytes.splice(
            start..(start + usize::from(length % 8)).min(bytes.len()),
            tape.bytes().iter().copied(),
        );
    }
    bytes
}
