//! The client, against a server that completes a real handshake and then sends anything.

#![no_main]

use std::time::Duration;

use carom_fuzz::{Race, Tape};
use carom_net::Duel;
use carom_netcode::{
    Checkpoint, Client, ClientConfig, Destination, Endpoint, Game, Lobby, Log, MAX_DATAGRAM, Name,
    Netcode, Packed, PackedSetup, Request, SecretKey, Urgency,
    internal::{
        Connection, Ending, LinkId, Listener, MAX_FRAME, Pause, RematchState, Scratch, Seating,
        Start, ToClient, ToServer, decode_message,
        frame::{self, Inputs},
    },
};

const TICK: Duration = Duration::from_micros(16_667);
const MAX_ROUNDS: u32 = 300;

struct Scene<G: Game> {
    now: Duration,
    rounds: u32,
    client: Client<G>,
    listener: Listener,
    connection: Option<Connection>,
    scratch: Scratch,
    /// The match that the client was last told of, its seat, and the ticks that it says it holds.
    log: Log,
    seat: Option<usize>,
    acknowledged: u32,
    /// Whether a code follows each block, as from a server with a lasting key.
    proves: bool,
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut tape = Tape(bytes);
    match tape.byte() % 4 {
        0 => play::<Duel>(Tape::rules, tape),
        1 => play::<Race<0>>(Tape::byte, tape),
        2 => play::<Race<1>>(Tape::byte, tape),
        _ => play::<Race<2>>(Tape::byte, tape),
    }
});

fn play<'a, G: Game>(setup: fn(&mut Tape<'a>) -> G::Setup, mut tape: Tape<'a>) {
    let (request, seat) = match tape.byte() % 4 {
        3 => (Request::Watch("room".parse().unwrap()), None),
        seat => {
            let name = Name::lossy("Ada");
            (Request::Play { name, room: None }, Some(seat % 2))
        }
    };
    let netcode = Netcode {
        window: tape.byte().into(),
        delay: tape.byte().checked_sub(200).map(u32::from),
    };
    let mut scene = Scene::<G>::new(ClientConfig {
        netcode,
        ..ClientConfig::new(request)
    });
    scene.proves = !tape.byte().is_multiple_of(4);
    scene.run(4);
    scene.start(PackedSetup::default(), tape.seats::<G>(), seat);
    while let Some(choice) = tape.choice() {
        match choice % 16 {
            0 => {
                let setup = PackedSetup::new(&setup(&mut tape)).unwrap();
                scene.start(setup, tape.byte() % 10, (tape.byte() % 10).checked_sub(1));
            }
            1 => {
                let (first, mut block) = (tape.number().min(scene.log.ticks()), Vec::new());
                frame::write_block(&scene.log, first..u32::MAX, None, &mut block, usize::MAX);
                block.extend(scene.mac());
                scene.send(&ToClient::Log(first, block));
            }
            2..=5 => scene.send(&message(&mut tape)),
            6 => decode_message(tape.bytes())
                .into_iter()
                .for_each(|message| scene.send(&message)),
            7..=9 => {
                let input = (choice % 16 != 9).then(|| tape.packed::<G>());
                for seat in tape
                    .seat_set()
                    .iter()
                    .collect::<Vec<_>>()
                    .repeat(tape.byte().into())
                {
                    scene.log.push(seat, input);
                }
            }
            10 => {
                if let Some(connection) = &mut scene.connection {
                    let (now, frame) = (scene.now, tape.tampering());
                    let datagram =
                        connection.transmit(now, &mut scene.scratch, Urgency::Now, frame);
                    scene.client.handle_datagram(now, datagram);
                }
            }
            11 => scene.client.handle_datagram(scene.now, tape.bytes()),
            12 => scene.now += tape.pause(),
            13 => match tape.byte() % 8 {
                0 => scene.connection.iter_mut().for_each(Connection::close),
                1 => scene.client.ask_rematch(),
                2 => scene.client.set_delay(Some(tape.number())),
                3 => scene.client.start(),
                4 => scene.client.leave(),
                // A stranger has the address.
                5 => scene.listener = listener(tape.byte() % 2),
                _ => scene.take_over(&mut tape),
            },
            _ => scene.run(tape.byte() % 64),
        }
    }
    scene.run(4);
    _ = scene
        .client
        .replay()
        .map(|replay| (replay.verify(), replay.to_bytes()));
}

fn names(count: u8) -> Vec<Name> {
    vec![Name::lossy("Bo"); count.into()]
}

fn listener(key: u8) -> Listener {
    Listener::new(SecretKey::from_bytes([key; 32]), [2; 32])
}

/// Every one of them leads to the scene's server.
fn destination(tape: &mut Tape) -> Option<Destination> {
    let number = (tape.byte() % 4).checked_sub(1)?;
    Some(Destination {
        udp: ([192, 0, 2, number], 1).into(),
        websocket: (number == 0).then(|| "/ws".to_owned()),
    })
}

fn message(tape: &mut Tape) -> ToClient {
    match tape.byte() % 14 {
        0 => ToClient::Seat(Seating {
            countdown: tape.number() as u16,
            confirmed: tape.number(),
            logged: tape.number(),
            reports: tape.number(),
            term: (tape.byte() % 3).into(),
        }),
        1 => ToClient::Pace(i16::from_le_bytes(tape.array())),
        2 => ToClient::Agreed(tape.number()),
        3 => ToClient::Differs,
        4 => ToClient::Paused(Pause {
            seats: tape.seat_set(),
            left: tape.number(),
        }),
        5 => ToClient::End(Box::new(Ending {
            verdict: tape.verdict(),
            checkpoint: Checkpoint {
                tick: tape.number(),
                checksum: 0,
            },
        })),
        6 => ToClient::Rematch(RematchState {
            here: tape.seat_set(),
            asked: tape.seat_set(),
        }),
        7 => ToClient::Names(names(tape.byte() % 10)),
        8 => ToClient::Log(tape.number(), tape.bytes().to_vec()),
        9 => {
            let manifest = Some(tape.bytes().to_vec()).filter(|bytes| !bytes.is_empty());
            ToClient::Receipt(tape.bytes().to_vec(), manifest)
        }
        10 => ToClient::Fetch(tape.number()),
        11 => ToClient::Peers(
            (0..tape.byte() % 12)
                .filter_map(|_| destination(tape))
                .collect(),
        ),
        12 => ToClient::Move(destination(tape)),
        _ => ToClient::Lobby(Lobby {
            can_start: true,
            ..Lobby::default()
        }),
    }
}

impl<G: Game> Scene<G> {
    fn new(config: ClientConfig) -> Self {
        Self {
            now: Duration::ZERO,
            rounds: 0,
            client: Client::new(config, [0; 32]),
            listener: listener(1),
            connection: None,
            scratch: Scratch::default(),
            log: Log::new(2, G::Input::BYTES),
            seat: None,
            acknowledged: 0,
            proves: false,
        }
    }

    fn send(&mut self, message: &ToClient) {
        self.connection
            .iter_mut()
            .for_each(|connection| connection.send(message));
    }

    fn start(&mut self, setup: PackedSetup, seats: u8, seat: Option<u8>) {
        self.send(&ToClient::Start(Box::new(Start {
            setup,
            seed: 0,
            names: names(seats),
            seat,
        })));
        (self.log, self.acknowledged) = (Log::new(seats.into(), G::Input::BYTES), 0);
        self.seat = seat
            .map(usize::from)
            .filter(|&seat| seat < self.log.seats());
    }

    fn mac(&self) -> Vec<u8> {
        vec![
            7;
            if self.proves {
                size_of::<frame::Mac>()
            } else {
                0
            }
        ]
    }

    /// Has the client call again, asks for its log, and seats it as another run of the server would.
    fn take_over(&mut self, tape: &mut Tape) {
        self.send(&ToClient::Move(destination(tape)));
        self.run(5);
        self.send(&ToClient::Fetch(tape.number()));
        self.run(tape.byte() % 4);
        let lost = tape.number();
        self.log = self.log.prefix(self.log.ticks().saturating_sub(lost));
        self.acknowledged = self.log.ticks();
        self.send(&ToClient::Seat(Seating {
            confirmed: self.log.ticks(),
            logged: self.log.ticks(),
            term: tape.byte().into(),
            ..Seating::default()
        }));
    }

    fn run(&mut self, rounds: u8) {
        for _ in 0..u32::from(rounds).min(MAX_ROUNDS - self.rounds) {
            (self.now, self.rounds) = (self.now + TICK, self.rounds + 1);
            // In the duel, that is a shot on every tick.
            self.client
                .advance(self.now, |_, _| G::Input::unpack(0x1_0040));
            while self.client.poll_event().is_some() {}
            _ = (
                self.client.status(),
                self.client.stats(),
                self.client.rematch(),
                self.client.pause_left(),
                self.client.poll_timeout(),
                self.client.take_desync(),
                self.client.destination(),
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
            let mac = self.mac();
            if let Some(connection) = &mut self.connection {
                let frame = |out: &mut Vec<u8>| {
                    frame::write_tick(self.acknowledged, out);
                    frame::write_block(
                        &self.log,
                        self.acknowledged..u32::MAX,
                        self.seat,
                        out,
                        MAX_FRAME - mac.len(),
                    );
                    out.extend(&mac);
                };
                let datagram =
                    connection.transmit(self.now, &mut self.scratch, Urgency::Now, frame);
                self.client.handle_datagram(self.now, datagram);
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
                if let Some(packet) = connection.receive(self.now, datagram, &mut self.scratch)
                    && let Some(seat) = self.seat
                    && let Some(inputs) =
                        Inputs::read(packet.frame, self.acknowledged, self.log.lengths()[seat])
                {
                    self.acknowledged = inputs.acknowledged.min(self.log.ticks());
                    inputs.log(&mut self.log, seat, 1 << 16);
                }
                while let Ok(Some(_)) = connection.poll_message::<ToServer>() {}
            }
            (None, None) => {}
        }
    }
}
