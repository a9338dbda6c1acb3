//! The examples in `docs/protocol.md` are real bytes, and no bytes can make the decoder misbehave.

use std::time::Duration;

use carom_net::{
    Name, SecretKey,
    wire::{
        Checkpoint, Connection, Dialer, Link, LinkId, Listener, LogPart, Malformed, Report,
        Scratch, Stream, ToClient, ToServer, decode_message,
    },
};
use carom_sim::{BulletId, Claim, Input, Rules, Seat};
use serde::Serialize;

const NOW: Duration = Duration::ZERO;

/// Both ends of link 7, with the first hello and the rejection that it could have had.
fn handshake() -> ([Link; 2], Vec<u8>, Vec<u8>) {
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
    let (answering, welcome) = listener.accept(hello, LinkId::new(7)).unwrap();
    assert_eq!(
        [cookie.as_bytes().len(), welcome.as_bytes().len()],
        [25, 100]
    );
    let (calling, _) = dialer.handle(welcome.as_bytes()).unwrap().unwrap();
    (
        [calling, answering],
        first,
        hello.rejection().as_bytes().to_vec(),
    )
}

/// A message as it stands in the stream, taken from the packet that carries it.
fn in_stream(message: &impl Serialize) -> Vec<u8> {
    let ([link, _], ..) = handshake();
    let (mut connection, mut payload) = (Connection::new(NOW, link, 0), Vec::new());
    connection.send(message);
    connection.transmit(NOW, &mut Scratch::default(), |out| payload.clone_from(out));
    // Flags, a stamp, and the fragment's number and length come first.
    payload.split_off(7)
}

#[test]
fn the_examples_are_real() {
    let ([link, _], hello, rejection) = handshake();
    let (mut connection, mut scratch, mut payload) = (
        Connection::new(NOW, link, 0),
        Scratch::default(),
        Vec::new(),
    );
    connection.transmit(NOW, &mut scratch, |_| {});
    let mut inputs = vec![
        Input {
            stick: [120, 0],
            ..Input::default()
        };
        304
    ];
    inputs[303].fire = true;
    let sealed = connection.transmit(NOW, &mut scratch, |out| {
        Stream::new(298).write(&inputs, 300, out);
        payload.clone_from(out);
    });
    let claim = Claim {
        bullet: BulletId {
            seat: Seat::One,
            fired: 152,
            index: 0,
        },
        tick: 260,
        damage: 5,
    };
    let checkpoint = Checkpoint {
        tick: 270,
        checksum: 0x0123_4567_89ab_cdef,
    };
    let examples = [
        ("hello", hello),
        ("rejection", rejection),
        ("payload", payload),
        ("sealed", sealed.to_vec()),
        (
            "play",
            in_stream(&ToServer::Play(Name::lossy("しろ"), "den".parse().ok())),
        ),
        ("claim", in_stream(&ToServer::Report(Report::Claim(claim)))),
        (
            "checkpoint",
            in_stream(&ToServer::Report(Report::Checkpoint(checkpoint))),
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
fn every_truncation_and_extension_of_a_message_is_an_error() {
    let log = LogPart::new(&[vec![Input::default(); 9], Vec::new()], 0..9);
    for message in [
        ToClient::Start(Box::new(Rules::classic()), ["a", "b"].map(Name::lossy)),
        ToClient::Log(log),
    ] {
        let mut bytes = in_stream(&message).split_off(2);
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
