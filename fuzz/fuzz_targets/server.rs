//! The server core, with an honest player and two callers who complete a real handshake and then
//! send anything. The honest one is never ruled a foul, and every recorded match verifies.

#![no_main]

use std::{net::SocketAddr, time::Duration};

use carom_fuzz::Tape;
use carom_net::{
    Client, ClientConfig, Endpoint, Failure, MAX_DATAGRAM, Name, Reason, Request, Session, Status,
    wire::{Heard, Line, Pace, Stream, ToClient, ToServer, Urgency, decode_message},
};
use carom_server::{Address, Config, Server};
use carom_sim::{Input, Rules};

const TICK: Duration = Duration::from_micros(16_667);
const MAX_ROUNDS: u32 = 400;

struct Caller {
    line: Line,
    address: Address,
    stream: Stream,
    inputs: [Vec<Input>; 2],
    secret: [u8; 16],
}

struct Scene {
    now: Duration,
    rounds: u32,
    server: Server,
    honest: Client,
    callers: [Caller; 2],
}

fn address(host: u8, port: u8) -> Address {
    SocketAddr::from(([127, 0, 0, host], port.into())).into()
}

fn play() -> ToServer {
    ToServer::Play(Name::lossy("Caller"), "room".parse().ok())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut tape, mut scene) = (Tape(bytes), Scene::new());
    scene.run(4);
    // Most of the server is behind a match that has begun.
    if tape.byte() != 1 {
        for message in [play(), ToServer::Ready] {
            scene.callers[0].send(&message);
            scene.run(8);
        }
        for _ in 0..3 {
            scene.now += Duration::from_secs(1);
            scene.run(1);
        }
    }
    while let Some(choice) = tape.choice() {
        let (who, secret) = (usize::from(choice >> 7), scene.callers[0].secret);
        let caller = &mut scene.callers[who];
        match choice % 16 {
            0 => caller.send(&play()),
            1 => caller.send(&ToServer::Watch("room".parse().unwrap())),
            2 => caller.send(&ToServer::Rejoin(secret)),
            3 => caller.send(&ToServer::Ready),
            4 => caller.send(&ToServer::Rematch),
            5 => caller.send(&ToServer::Report(tape.report())),
            6 => caller.send(&ToServer::Pace(Pace {
                lateness: i16::from_le_bytes(tape.array()),
                delay: tape.byte(),
            })),
            7 => decode_message(tape.bytes())
                .into_iter()
                .for_each(|message| caller.send(&message)),
            8 | 9 => caller.inputs[0].extend(vec![tape.input(); tape.byte().into()]),
            10 => {
                if let Some(datagram) =
                    caller
                        .line
                        .poll_transmit(scene.now, Urgency::Now, tape.tampering())
                {
                    scene
                        .server
                        .handle_datagram(scene.now, caller.address, datagram);
                }
            }
            11 => scene
                .server
                .handle_datagrams(scene.now, [(caller.address, tape.bytes())].into_iter()),
            12 => scene.now += tape.pause(),
            13 => match tape.byte() % 8 {
                0 => caller.line.redial(tape.array()),
                1 => caller.address = address(2 + who as u8, tape.byte()),
                2 => caller
                    .line
                    .connection()
                    .into_iter()
                    .for_each(|connection| connection.close()),
                3 => scene.honest.ask_rematch(),
                4 => scene.honest.leave(),
                5 => scene.server.drain(),
                _ => scene.server.stop(scene.now),
            },
            _ => scene.run(tape.byte() % 64),
        }
    }
    scene.run(4);
    scene.server.stop(scene.now);
    scene.run(2);
});

impl Caller {
    fn send(&mut self, message: &ToServer) {
        self.line
            .connection()
            .into_iter()
            .for_each(|connection| connection.send(message));
    }

    fn receive(&mut self, now: Duration, datagram: &[u8]) {
        if let Some(Heard::Packet(packet)) = self.line.receive(now, datagram) {
            self.stream.read(packet.frame, &mut self.inputs[1], 1 << 16);
        }
        while let Some(Ok(Some(message))) = self
            .line
            .connection()
            .map(|connection| connection.poll_message())
        {
            if let ToClient::Ticket(secret) = message {
                (self.secret, self.stream, self.inputs) =
                    (secret, Stream::new(0), Default::default());
            }
        }
    }
}

impl Scene {
    fn new() -> Self {
        // A short match in which hits come at once.
        let rules =
            "ship = { health = 15, spawn = [0, -0.3] }\narena.walls = []\nmatch.time_limit = 2";
        let config = Config {
            rules: Rules::from_toml(rules).unwrap(),
            keep_replays: true,
            ..Config::default()
        };
        let request = Request::Play {
            name: Name::lossy("Honest"),
            room: "room".parse().ok(),
        };
        let callers = [2, 3].map(|host| Caller {
            line: Line::dial([host; 32]),
            address: address(host, 1),
            stream: Stream::new(0),
            inputs: Default::default(),
            secret: [0; 16],
        });
        let (server, honest) = (
            Server::new(config, [0; 32]),
            Client::new(ClientConfig::new(request), [1; 32]),
        );
        Self {
            now: Duration::ZERO,
            rounds: 0,
            server,
            honest,
            callers,
        }
    }

    fn run(&mut self, rounds: u8) {
        for _ in 0..u32::from(rounds).min(MAX_ROUNDS - self.rounds) {
            (self.now, self.rounds) = (self.now + TICK, self.rounds + 1);
            self.exchange(self.now);
            self.check();
        }
    }

    fn exchange(&mut self, now: Duration) {
        self.honest.advance(now, &mut |world, _| Input {
            fire: world.tick() > 40,
            ..Input::default()
        });
        while let Some(datagram) = self.honest.poll_transmit(now) {
            self.server.handle_datagram(now, address(1, 1), datagram);
        }
        for Caller {
            line,
            address,
            stream,
            inputs: [own, heard],
            ..
        } in &mut self.callers
        {
            if let Some(datagram) =
                line.poll_transmit(now, Urgency::Now, |out| stream.write(own, heard.len(), out))
            {
                self.server.handle_datagram(now, *address, datagram);
            }
        }
        self.server.handle_timeout(now);
        while let Some((to, datagram)) = self.server.poll_transmit(now) {
            assert!(datagram.len() <= MAX_DATAGRAM);
            if to == address(1, 1) {
                self.honest.handle_datagram(now, datagram);
            }
            self.callers
                .iter_mut()
                .filter(|caller| caller.address == to)
                .for_each(|caller| caller.receive(now, datagram));
        }
    }

    fn check(&mut self) {
        while let Some(record) = self.server.poll_record() {
            assert_eq!(record.replay.verify(), Ok(()));
        }
        assert_ne!(self.honest.status(), Status::Failed(Failure::Protocol));
        if let Status::Ended(verdict) = self.honest.status() {
            assert_eq!(self.honest.replay().unwrap().verify(), Ok(()));
            if let Reason::Foul(_) = verdict.reason {
                assert_eq!(verdict.winner, self.honest.view().unwrap().seat);
            }
        }
    }
}
