//! The examples in `docs/protocol.md` are real bytes, and no bytes can make the decoder misbehave.

use std::time::Duration;

use carom_netcode::{
    Absence, Checkpoint, Claim, GameId, GameInfo, Log, Name, PackedSetup, Report, SecretKey,
    SetupChoice, Urgency,
    internal::{
        Ask, Connection, Dialer, Entry, Greeting, Link, LinkId, Listener, MAX_FRAME, Malformed,
        Scratch, Start, ToClient, ToServer, codec, decode_message, frame,
    },
};
use serde::Serialize;

const NOW: Duration = Duration::ZERO;

/// The calling end of link 7, with the first hello and the rejection that it could have had.
fn handshake() -> (Link, Vec<u8>, Vec<u8>) {
    let (mut dialer, mut listener) = (
        Dialer::new([1; 32]),
        Listener::new(SecretKey::from_bytes([2; 32]), [3; 32]),
    );
    let first = dialer.poll_transmit(NOW).unwrap().to_vec();
    let cookie = listener.screen(NOW, (), &first).unwrap().err().unwrap();
    dialer.handle(cookie.as_bytes()).unwrap();
    let hello = listener
        .screen(NOW, (), dialer.poll_transmit(NOW).unwrap())
        .unwrap()
        .ok()
        .unwrap();
    let (_, welcome) = listener.accept(hello, LinkId::new(7)).unwrap();
    assert_eq!(
        [cookie.as_bytes().len(), welcome.as_bytes().len()],
        [25, 100]
    );
    let (calling, _) = dialer.handle(welcome.as_bytes()).unwrap().unwrap();
    (calling, first, hello.rejection().as_bytes().to_vec())
}

fn encoded(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    codec::encode(message, &mut bytes);
    bytes
}

#[test]
fn the_examples_are_real() {
    let (link, hello, rejection) = handshake();
    let (mut connection, mut scratch, mut inputs) = (
        Connection::new(NOW, link, 0),
        Scratch::default(),
        Vec::new(),
    );
    connection.transmit(NOW, &mut scratch, Urgency::Idle, |_| {});
    frame::Inputs::write(
        300,
        298,
        [120; 5].into_iter().chain([1 << 16 | 120]),
        5,
        &mut inputs,
    );
    let sealed = connection.transmit(NOW, &mut scratch, Urgency::Now, |out| out.extend(&inputs));

    let (mut log, mut block) = (Log::new(3, 5), Vec::new());
    for (seat, ticks) in [303, 302, 302].into_iter().enumerate() {
        (0..ticks).for_each(|tick| log.push(seat, (seat != 2 || tick < 301).then_some(120)));
    }
    frame::write_tick(300, &mut block);
    frame::write_block(&log, 300..u32::MAX, Some(0), &mut block, MAX_FRAME);

    let game = GameInfo {
        id: GameId::new("carom", 1),
        seats: 2..=2,
        tick_rate: 60,
        input_bytes: 5,
        absence: Absence::PAUSE,
    };
    let entry = Entry {
        name: Name::lossy("しろ"),
        room: "den".parse().ok(),
        seats: 2,
        setup: SetupChoice::Default,
    };
    let greeting = Greeting {
        game,
        secret: [0x5e; 16],
        token: String::new(),
        held: None,
        moves: 0,
        ask: Ask::Play(entry),
    };
    let examples = [
        ("hello", hello),
        ("rejection", rejection),
        ("inputs", inputs.clone()),
        ("sealed", sealed.to_vec()),
        ("block", block),
        ("greeting", encoded(&ToServer::Greeting(Box::new(greeting)))),
        (
            "claim",
            encoded(&ToServer::Report(Report::Claim(Claim {
                tick: 260,
                value: 152 << 17 | 5 << 1 | 1,
            }))),
        ),
        (
            "checkpoint",
            encoded(&ToServer::Report(Report::Checkpoint(Checkpoint {
                tick: 270,
                checksum: 0x0123_4567_89ab_cdef,
            }))),
        ),
    ];
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/protocol.md"))
        .unwrap();
    let written = page
        .split("```")
        .skip(1)
        .step_by(2)
        .flat_map(|block| block.lines().skip(1));
    let written: Vec<_> = written.map(|line| line.replace(' ', "")).collect();
    assert_eq!(
        written,
        examples.map(|(name, bytes)| format!("{name}:{}", hex::encode(bytes)))
    );
}

#[test]
fn a_released_client_is_told_the_servers_version() {
    let (_, mut hello, _) = handshake();
    hello[1..3].copy_from_slice(&[1, 1]);
    let listener = Listener::new(SecretKey::from_bytes([2; 32]), [3; 32]);
    let reply = listener.screen(NOW, (), &hello).unwrap().err().unwrap();
    assert_eq!(reply.as_bytes(), [&[0x83], &hello[3..11], &[2, 1]].concat());
}

#[test]
fn every_truncation_and_extension_of_a_message_is_an_error() {
    let start = Start {
        setup: PackedSetup::new(&[1, 2]).unwrap(),
        seed: 9,
        names: vec![Name::lossy("a"); 2],
        seat: Some(1),
    };
    for message in [
        ToClient::Start(Box::new(start)),
        ToClient::Log(3, vec![1, 0, 1, 0]),
    ] {
        let mut bytes = encoded(&message);
        assert_eq!(decode_message(&bytes), Ok(message));
        bytes.push(0);
        for len in (0..=bytes.len()).filter(|&len| len != bytes.len() - 1) {
            assert_eq!(decode_message::<ToClient>(&bytes[..len]), Err(Malformed));
        }
    }
}

#[test]
fn a_short_message_with_a_huge_count_is_an_error() {
    // Trying to allocate any of these would abort the test.
    for count in [u64::MAX, 1 << 62, 1 << 46] {
        let message = |variant: u8| [&[variant, 0xfd][..], &count.to_le_bytes(), &[0, 0]].concat();
        assert_eq!(decode_message::<ToServer>(&message(0)), Err(Malformed));
        assert_eq!(decode_message::<ToClient>(&message(3)), Err(Malformed));
    }
}
