//! Two clients of the JSON dialect and the relay, with their datagrams dropped, repeated and
//! rewritten: nothing panics, and the relay sends only what the Unity client could parse.

#![no_main]

use std::{net::SocketAddr, time::Duration};

use carom_fuzz::Tape;
use carom_net::{
    Endpoint, Name, Session,
    json::{
        JsonClient, MAX_DATAGRAM,
        message::{InputObject, Message},
    },
};
use carom_server::{Address, Config, Server};
use carom_sim::{Input, Rules};

const VALUES: &str = r#"0 1 2 3 4 -1 0.5 -2.05 5.3 999 -2047.9 1e-45 3.4e38 -3.4e38 1e39 1e999 NaN
    2147483647 4294967296 true null [] {} "" \"\" "RED" "BLUE" "match" "input" "hit-bullet""#;

struct Side {
    client: JsonClient,
    address: Address,
    input: Input,
    cut: bool,
    /// The latest datagram that it sent, and that it was sent.
    last: [Vec<u8>; 2],
}

/// Replaces one of the datagram's values, or any run of its bytes.
fn rewrite(datagram: &mut Vec<u8>, tape: &mut Tape) {
    let mut colons = (0..datagram.len()).filter(|&place| datagram[place] == b':');
    if let Some(colon) = colons.nth(tape.byte().into()) {
        let length = datagram[colon..]
            .iter()
            .take_while(|byte| !b",}".contains(byte))
            .count();
        let value = VALUES.split_whitespace().cycle().nth(tape.byte().into());
        datagram.splice(colon + 1..colon + length, value.unwrap().bytes());
    } else {
        let start = usize::from(u16::from_le_bytes(tape.array())) % (datagram.len() + 1);
        let end = datagram.len().min(start + usize::from(tape.byte()));
        datagram.splice(start..end, tape.bytes().iter().copied());
    }
}

fn check_relayed(datagram: &[u8]) {
    assert!(datagram.len() <= MAX_DATAGRAM);
    if let Message::RivalInput { input_objects, .. } = Message::parse(datagram).unwrap() {
        for input in input_objects {
            input.open::<InputObject>(&mut String::new()).unwrap();
        }
    }
}

/// Spoils the key by which two of our clients know each other, so that each sees a Unity client.
fn disguise(datagram: &mut [u8]) {
    while let Some(place) = datagram.windows(5).position(|part| part == b"carom") {
        datagram[place] = b'x';
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut tape = Tape(bytes);
    let as_unity = tape.byte() % 2 == 1;
    // Point blank, so that a short run has hits and a result.
    let rules =
        Rules::from_toml("ship = { health = 15, spawn = [0, -0.5] }\narena.walls = []").unwrap();
    let mut server = Server::new(
        Config {
            allow_json: true,
            ..Config::default()
        },
        [0; 32],
    );
    let mut sides = [1, 2].map(|host| Side {
        client: JsonClient::new(Name::lossy("Ada"), &rules),
        address: SocketAddr::from(([192, 0, 2, host], 1)).into(),
        input: Input::default(),
        cut: false,
        last: Default::default(),
    });
    let mut now = Duration::ZERO;
    for _ in 0..100 {
        let Some(choice) = tape.choice() else { break };
        let side = &mut sides[tape.seat()];
        match choice % 8 {
            0 => side.input = tape.input(),
            1 => side.cut = !side.cut,
            2 => now += tape.pause(),
            3 | 4 => {
                let way = usize::from(choice % 8 - 3);
                (0..tape.byte() % 4).for_each(|_| rewrite(&mut side.last[way], &mut tape));
                match way {
                    // It has become a native datagram, which would get a native answer.
                    0 if side.last[0].first() >= Some(&0x80) => {}
                    0 => server.handle_datagram(now, side.address, &side.last[0]),
                    _ => side.client.handle_datagram(now, &side.last[1]),
                }
            }
            _ => {}
        }
        for _ in 0..choice / 64 {
            now += Duration::from_millis(34);
            for side in &mut sides {
                side.client.advance(now, &mut |_, _| side.input);
                while let Some(datagram) = side.client.poll_transmit(now) {
                    side.last[0] = datagram.to_vec();
                    if as_unity {
                        disguise(&mut side.last[0]);
                    }
                    server.handle_datagram(now, side.address, &side.last[0]);
                }
                assert!(side.client.poll_timeout() > now);
                assert!(
                    side.client
                        .replay()
                        .is_none_or(|replay| replay.verify().is_ok())
                );
            }
            server.handle_timeout(now);
            while let Some((to, datagram)) = server.poll_transmit(now) {
                check_relayed(datagram);
                let side = sides.iter_mut().find(|side| side.address == to).unwrap();
                side.last[1] = datagram.to_vec();
                if !side.cut {
                    side.client.handle_datagram(now, datagram);
                }
            }
        }
        assert!(server.metrics().connections <= 2);
    }
});
