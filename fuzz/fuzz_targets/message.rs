//! Any bytes as a message, a frame of inputs or a block of a log: refused, or read as something that
//! survives a trip.

#![no_main]

use std::fmt::Debug;

use carom_netcode::{
    Log,
    internal::{
        ToClient, ToServer, codec, decode_message,
        frame::{self, Inputs, MAX_BLOCK_TICKS, NO_SENDER},
    },
};
use serde::{Serialize, de::DeserializeOwned};

/// Ticks that are logged before the bytes are read.
const HELD: u32 = 100;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    survives::<ToServer>(bytes);
    survives::<ToClient>(bytes);

    let Some((&[shape, first], bytes)) = bytes.split_first_chunk() else {
        return;
    };
    let mut held = Log::new((1 + shape % 8).into(), (1 + shape / 8 % 8).into());
    for seat in 0..held.seats() {
        (0..HELD).for_each(|tick| held.push(seat, Some(tick.into())));
    }

    let mut log = held.clone();
    if let Some(inputs) = Inputs::read(bytes, 0, HELD) {
        inputs.log(&mut log, 0, 300);
    }
    assert!(log.lengths()[0] <= 300 && log.prefix(HELD) == held);

    let (mut log, first) = (held.clone(), first.into());
    if let Some((ticks, mac)) = frame::read_block(bytes, first, &mut log, NO_SENDER) {
        // A client keeps these as its proof, and later sends that many ticks back.
        assert!(ticks <= log.ticks());
        assert!(mac.is_none_or(|mac| bytes.windows(mac.len()).any(|some| some == mac)));
    }
    assert!(
        log.lengths()
            .iter()
            .all(|&length| length <= HELD + MAX_BLOCK_TICKS)
    );
    assert_eq!(log.prefix(HELD), held);
    let mut block = Vec::new();
    frame::write_block(&log, HELD..u32::MAX, None, &mut block, usize::MAX);
    let mac = bytes.first_chunk().copied();
    block.extend(mac.iter().flatten());
    let read = frame::read_block(&block, HELD, &mut held, NO_SENDER);
    assert_eq!(read, Some((log.ticks(), mac)));
    assert_eq!(held, log);
});

fn survives<T: Serialize + DeserializeOwned + PartialEq + Debug>(bytes: &[u8]) {
    if let Ok(message) = decode_message::<T>(bytes) {
        let mut again = Vec::new();
        codec::encode(&message, &mut again);
        assert_eq!(decode_message(&again), Ok(message));
    }
}
