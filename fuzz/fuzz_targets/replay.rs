//! Any bytes as a desync report, as a replay, and as the body of a replay whose hash is right.

#![no_main]

use std::sync::LazyLock;

use carom_net::{DesyncReport, Name, Playback, Replay};
use carom_sim::{HeapWorld, Input, Rules};

const HEADER_BYTES: usize = 22;
const LONGEST_PLAYED: u32 = 600;

/// A true replay's file, its inflated body, and a true report.
static SAMPLES: LazyLock<(Vec<u8>, Vec<u8>, DesyncReport)> = LazyLock::new(|| {
    let (rules, shoot) = (
        Rules::classic(),
        [Input {
            stick: [9, 99],
            fire: true,
            aim: [0, 0],
        }; 2],
    );
    let file = Replay::record(&rules, ["a", "b"].map(Name::lossy), [shoot; 130]).to_bytes();
    let body = miniz_oxide::inflate::decompress_to_vec(&file[HEADER_BYTES..]).unwrap();
    let mut world = HeapWorld::sized_for(&rules);
    world.step(shoot, |_| {});
    (file, body, DesyncReport::new(None, [&world].into_iter()))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (file, body, report) = &*SAMPLES;
    for text in [bytes.to_vec(), spliced(report.to_json().as_bytes(), bytes)] {
        if let Ok(Ok(Some(difference))) =
            DesyncReport::from_json(&text).map(|other| report.diff(&other))
        {
            assert!(!difference.to_string().contains(char::is_control));
        }
    }
    let body = miniz_oxide::deflate::compress_to_vec(&spliced(body, bytes), 0);
    let (length, hash) = (
        (body.len() as u32).to_le_bytes(),
        xxhash_rust::xxh3::xxh3_64(&body).to_le_bytes(),
    );
    let forged = [&file[..10], &length, &hash, &body].concat();
    for replay in [bytes, &forged]
        .into_iter()
        .flat_map(Replay::from_bytes)
        .filter(|replay| replay.verdict.ticks <= LONGEST_PLAYED)
    {
        assert_eq!(Replay::from_bytes(&replay.to_bytes()).unwrap(), replay);
        _ = replay.diff(&Replay::from_bytes(file).unwrap());
        let (verified, checksum) = (replay.verify().is_ok(), replay.verdict.checksum);
        let mut playback = Playback::new(replay);
        [u32::MAX, 7, u32::MAX]
            .into_iter()
            .for_each(|tick| playback.seek(tick));
        assert!(!verified || playback.world().checksum() == checksum);
    }
});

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
