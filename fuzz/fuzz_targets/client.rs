//! The client, against a server that completes a real handshake and then sends anything.

#![no_main]

use std::time::Duration;

use carom_fuzz::Tape;
use carom_net::{
    Client, ClientConfig, Endpoint, Hits, MAX_DATAGRAM, Name, Netcode, Reason, Request, SecretKey,
    Session, Verdict,
    wire::{
        Connection, LinkId, Listener, LogPart, Pace, Scratch, Seating, Stream, ToClient, ToServer,
        decode_message,
    },
};
use carom_sim::{Input, Rules};

const TICK: Duration = Duration::from_micros(16_667);
const MAX_ROUNDS: u32 = 300;

struct Scene {
    now: Duration,
    rounds: u32,
    client: Client,
    listener: Listener,
    connection: Option<Connection>,
    scratch: Scratch,
    stream: Stream,
    /// What the server sends, and what it has heard.
    inputs: [Vec<Input>; 2],
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut tape = Tape(bytes);
    let request = match tape.byte() % 4 {
        0 => Request::Watch("room".parse().unwrap()),
        _ => Request::Play {
            name: Name::lossy("Ada"),
            room: None,
        },
    };
    let netcode = Netcode {
        window: tape.byte().into(),
        delay: tape.byte().checked_sub(200).map(u32::from),
    };
    let mut scene = Scene::new(ClientConfig {
        request,
        netcode,
        server_key: None,
    });
    scene.run(4);
    scene.send(&start(Rules::classic()));
    while let Some(choice) = tape.choice() {
        match choice % 16 {
            0..=6 => scene.send(&message(choice % 16, &mut tape)),
            7 => decode_message(tape.bytes())
                .into_iter()
                .for_each(|message| scene.send(&message)),
            8 | 9 => scene.inputs[0].extend(vec![tape.input(); tape.byte().into()]),
            10 => {
                if let Some(connection) = &mut scene.connection {
                    scene.client.handle_datagram(
                        scene.now,
                        connection.transmit(scene.now, &mut scene.scratch, tape.tampering()),
                    );
                }
            }
            11 => scene.client.handle_datagram(scene.now, tape.bytes()),
            12 => scene.now += tape.pause(),
            13 => match tape.byte() % 4 {
                0 => scene.connection.iter_mut().for_each(Connection::close),
                1 => scene.client.ask_rematch(),
                2 => scene.client.set_delay(Some(tape.number())),
                _ => scene.client.leave(),
            },
            _ => scene.run(tape.byte() % 64),
        }
    }
    scene.run(4);
    _ = scene.client.replay().map(|replay| replay.verify());
});

fn start(rules: Rules) -> ToClient {
    ToClient::Start(rules.into(), ["a", "b"].map(Name::lossy))
}

fn message(kind: u8, tape: &mut Tape) -> ToClient {
    match kind {
        0 => start(tape.rules()),
        1 => ToClient::Log(LogPart::new(
            &[(); 2].map(|()| vec![tape.input(); tape.byte().into()]),
            0..LogPart::MAX_TICKS,
        )),
        2 => ToClient::Seat(Seating {
            seat: tape.seat(),

            countdown: tape.number() as u16,
            reports: [tape.number(), tape.number()],
        }),
        3 => ToClient::Report(tape.report()),
        4 => ToClient::Pace(Pace {
            lateness: i16::from_le_bytes(tape.array()),
            delay: tape.byte(),
        }),
        5 => ToClient::End(Verdict {
            winner: Some(tape.seat()),
            reason: [Reason::Knockout, Reason::Timeout][tape.seat()],
            ticks: tape.number(),
            health: [0; 2],
            checksum: 0,
            hits: Hits::default(),
        }),
        _ => [
            ToClient::Offer,
            ToClient::RematchOffered,
            ToClient::RivalLeft,
            ToClient::Ticket([0; 16]),
        ][usize::from(tape.byte() % 3)]
        .clone(),
    }
}

impl Scene {
    fn new(config: ClientConfig) -> Self {
        Self {
            now: Duration::ZERO,
            rounds: 0,
            client: Client::new(config, [0; 32]),
            listener: Listener::new(SecretKey::from_bytes([1; 32]), [2; 32]),
            connection: None,
            scratch: Scratch::default(),
            stream: Stream::new(0),
            inputs: Default::default(),
        }
    }

    fn send(&mut self, message: &ToClient) {
        self.connection
            .iter_mut()
            .for_each(|connection| connection.send(message));
    }

    fn run(&mut self, rounds: u8) {
        for _ in 0..u32::from(rounds).min(MAX_ROUNDS - self.rounds) {
            (self.now, self.rounds) = (self.now + TICK, self.rounds + 1);
            self.client.advance(self.now, &mut |_, _| Input {
                fire: true,
                ..Input::default()
            });
            while self.client.poll_event().is_some() {}
            _ = (
                self.client.status(),
                self.client.stats(),
                self.client.poll_timeout(),
                self.client.take_desync(),
            );
            assert!(
                self.client
                    .view()
                    .is_none_or(|view| (0.0..=1.0).contains(&view.phase))
            );
            while let Some(datagram) = self.client.poll_transmit(self.now).map(<[u8]>::to_vec) {
                assert!(datagram.len() <= MAX_DATAGRAM);
                self.receive(&datagram);
            }
            if let Some(connection) = &mut self.connection {
                let frame = |out: &mut _| {
                    self.stream
                        .write(&self.inputs[0], self.inputs[1].len(), out)
                };
                self.client.handle_datagram(
                    self.now,
                    connection.transmit(self.now, &mut self.scratch, frame),
                );
            }
        }
    }

    fn receive(&mut self, datagram: &[u8]) {
        match (
            self.listener.screen(self.now, 0, datagram),
            &mut self.connection,
        ) {
            (Some(Err(cookie)), _) => self.client.handle_datagram(self.now, cookie.as_bytes()),
            (Some(Ok(hello)), _) => {
                let (link, welcome) = self.listener.accept(hello, LinkId::new(0)).unwrap();
                self.connection = Some(Connection::new(self.now, link, 4096));
                self.client.handle_datagram(self.now, welcome.as_bytes());
            }
            (None, Some(connection)) => {
                if let Some(packet) = connection.receive(self.now, datagram, &mut self.scratch) {
                    self.stream.read(packet.frame, &mut self.inputs[1], 1 << 16);
                }
                while let Ok(Some(_)) = connection.poll_message::<ToServer>() {}
            }
            (None, None) => {}
        }
    }
}
