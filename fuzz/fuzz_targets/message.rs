//! Any bytes as a message or a frame of inputs: refused, or read as something that survives a trip.

#![no_main]

use bincode::{config::standard, serde::encode_to_vec};
use carom_net::wire::{LogPart, Stream, ToClient, ToServer, decode_message};
use carom_sim::Input;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(message) = decode_message::<ToServer>(bytes) {
        assert_eq!(
            decode_message(&encode_to_vec(&message, standard()).unwrap()).ok(),
            Some(message)
        );
    }
    if let Ok(message) = decode_message::<ToClient>(bytes) {
        if let ToClient::Log(part) = &message {
            let mut log = Default::default();
            part.append_to(&mut log);
            assert!(log.iter().all(|inputs| inputs.len() <= LogPart::MAX_TICKS));
        }
        assert_eq!(
            decode_message(&encode_to_vec(&message, standard()).unwrap()).ok(),
            Some(message)
        );
    }
    let mut inputs = vec![Input::default(); 100];
    Stream::new(100).read(bytes, &mut inputs, 300);
    assert!(inputs.len() <= 300 && inputs[..100] == [Input::default(); 100]);
});
