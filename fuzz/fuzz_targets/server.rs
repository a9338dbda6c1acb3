//! The server core, with honest players and two callers who complete a real handshake and then send
//! anything. Unless callers can outvote them, the honest are never ruled a foul, and every recorded
//! match verifies. A match with an honest player in it never has two results, however its servers
//! come and go. The lab checks the server's and the clients' invariants on every step.

#![no_main]

use std::{collections::HashSet, net::SocketAddr, time::Duration};

use carom_fuzz::{Caller, Race, Tape};
use carom_net::Duel;
use carom_netcode::{
    Client, ClientConfig, Failure, Game, GameInfo, Log, Name, Packed, PackedSetup, Refusal, Replay,
    Request, SecretKey, SetupChoice, Status, Urgency,
    internal::{
        Ask, Entry, Greeting, Held, Knowledge, Secret, ToServer, decode_message, frame, seed,
    },
    netem::Profile,
};
use carom_server::{
    Config, Hosted,
    testkit::{Bots, Handle, Lab, ServerState},
};
use carom_sim::Rules;

/// The most that one run plays, which is enough for the longest pause, and for a receipt to expire.
const MAX_TIME: Duration = Duration::from_secs(55);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut tape = Tape(bytes);
    match tape.byte() % 4 {
        0 => {
            // A short match in which hits come at once.
            let rules =
                "ship = { health = 15, spawn = [0, -0.3] }\narena.walls = []\nmatch.time_limit = 2";
            play::<Duel>(&Rules::from_toml(rules).unwrap(), tape)
        }
        1 => play::<Race<0>>(&50, tape),
        2 => play::<Race<1>>(&0, tape),
        _ => play::<Race<2>>(&255, tape),
    }
});

fn play<G: Game<Setup: Send + Sync> + Send>(setup: &G::Setup, mut tape: Tape) {
    let mut scene = Scene::<G>::new(setup, &mut tape);
    // A cluster's servers have to hear of each other.
    let is_cluster = scene.lab.servers() > 1;
    scene.run(Duration::from_millis(if is_cluster { 800 } else { 50 }));
    // Most of the server is behind a match that has begun.
    let callers = [1, 2, 0][usize::from(tape.byte() % 3)];
    for who in 0..callers {
        scene.greet(who, who as u8, Ask::Play(scene.entry.clone()), None);
    }
    (0..usize::from(scene.entry.seats) - callers.max(1)).for_each(|_| scene.add_honest());
    scene.run(Duration::from_millis(3100));
    while let Some(choice) = tape.choice() {
        scene.act(usize::from(choice >> 7), choice % 24, &mut tape);
    }
    scene.run(Duration::from_millis(70));
    let (now, servers) = (scene.lab.now(), 0..scene.lab.servers());
    (servers.clone()).for_each(|index| scene.lab.machine(index).0.stop(now));
    scene.run(Duration::from_millis(70));
    servers.for_each(|index| scene.lab.exit(index));
    scene.check();
}

struct Scene<G: Game> {
    lab: Lab,
    time_left: Duration,
    /// What a player asks for.
    entry: Entry,
    refereed: bool,
    honest: Vec<Handle<Client<G>>>,
    callers: [Handle<Caller<G>>; 2],
    /// The callers' secrets, each of which is good for one seat.
    secrets: HashSet<Secret>,
    /// What either caller has kept of a match, with the secret of that seat.
    kept: Vec<(Secret, Held, Log)>,
    /// The seeds of the matches that have had a result.
    ranked: HashSet<u64>,
}

impl<G: Game<Setup: Send + Sync> + Send> Scene<G> {
    fn new(setup: &G::Setup, tape: &mut Tape) -> Self {
        let refereed = tape.byte().is_multiple_of(2);
        let (hosted, choice) = match refereed {
            true => (Hosted::refereed::<G>(setup).unwrap(), SetupChoice::Default),
            false => (
                Hosted::relayed(G::ID.name.as_str()),
                SetupChoice::Own(PackedSetup::new(setup).unwrap()),
            ),
        };
        let servers = usize::from(tape.byte() % 4);
        let config = Config {
            keep_records: true,
            key: (servers > 0).then(|| SecretKey::from_bytes([3; 32])),
            ..Config::new(hosted)
        };
        let mut lab = match servers {
            0 | 1 => Lab::new(config, 0),
            _ => Lab::cluster(config, servers, 0),
        };
        Self {
            callers: [1, 2]
                .map(|seed| lab.add(Caller::new([seed; 32]), Profile::PERFECT, Caller::frame)),
            lab,
            time_left: MAX_TIME,
            entry: Entry {
                name: Name::lossy("Ada"),
                room: "room".parse().ok(),
                seats: tape.seats::<G>(),
                setup: choice,
            },
            refereed,
            honest: Vec::new(),
            secrets: HashSet::new(),
            kept: Vec::new(),
            ranked: HashSet::new(),
        }
    }

    fn add_honest(&mut self) {
        let Entry {
            name,
            room,
            seats,
            setup,
        } = self.entry.clone();
        let config = ClientConfig {
            seats: Some(seats),
            setup,
            ..ClientConfig::new(Request::Play { name, room })
        };
        // In the duel, that is a shot on every tick.
        let bots = Bots::new(|_, _, _: &mut u64| G::Input::unpack(0x1_0040));
        self.honest
            .push(self.lab.add_bot(config, Profile::PERFECT, &bots));
    }

    fn send(&mut self, who: usize, message: &ToServer) {
        if let ToServer::Greeting(greeting) = message {
            self.secrets.insert(greeting.secret);
        }
        self.lab[self.callers[who]].send(message);
    }

    fn greet(&mut self, who: usize, secret: u8, ask: Ask, held: Option<Held>) {
        let greeting = Greeting {
            game: GameInfo::of::<G>(),
            secret: [secret; 16],
            token: String::new(),
            held,
            ask,
            moves: 0,
        };
        self.send(who, &ToServer::Greeting(Box::new(greeting)));
    }

    fn ask(&self, tape: &mut Tape) -> Ask {
        match tape.byte() % 4 {
            0 => Ask::Rejoin,
            1 => Ask::Play(self.entry.clone()),
            2 => Ask::Watch("room".parse().unwrap()),
            _ => Ask::Play(Entry {
                seats: tape.byte(),
                ..self.entry.clone()
            }),
        }
    }

    fn keep(&mut self, who: usize) {
        let caller = &self.lab[self.callers[who]];
        if let Some((greeting, (held, log))) = caller.greeting.as_ref().zip(caller.held()) {
            self.kept.push((greeting.secret, held, log));
        }
    }

    /// Something that was kept; with a zero, the latest.
    fn recall(&self, tape: &mut Tape) -> Option<(Secret, Held, Log)> {
        let age = usize::from(tape.byte()).checked_rem(self.kept.len())?;
        self.kept.iter().nth_back(age).cloned()
    }

    /// Calls again with a receipt that was really given, after some changes to what is shown.
    fn come_back(&mut self, who: usize, tape: &mut Tape) -> Option<()> {
        self.keep(who);
        let (mut secret, mut held, mut log) = self.recall(tape)?;
        let (mut receipt, mut ask, mut moves) = (held.receipt.take()?, Ask::Rejoin, 0);
        for _ in 0..tape.byte() % 4 {
            let (other_secret, other, other_log) = self.recall(tape)?;
            match tape.byte() % 14 {
                0 => receipt.manifest = other.receipt?.manifest,
                1 => receipt.snapshot = other.receipt?.snapshot,
                2 => (receipt.proof, log) = (other.receipt?.proof, other_log),
                3 => secret = other_secret,
                4 => tape.damage(&mut receipt.manifest),
                5 => tape.damage(&mut receipt.snapshot),
                6 => receipt.proof.1 = tape.array(),
                7 => receipt.proof.0 = tape.number(),
                8 => held.ticks = (tape.number(), other.ticks.1),
                9 => held.knowledge = [Knowledge::Partial, Knowledge::Result][tape.seat()],
                10 => (ask, moves) = (self.ask(tape), tape.byte()),
                // A log that is shorter, longer or different, with a proof of as many ticks.
                change => {
                    let ticks = [log.ticks(), tape.number() % 1024][usize::from(change > 11)];
                    log = log.prefix(tape.number());
                    let input = tape.packed::<G>();
                    while log.ticks() < ticks {
                        (0..log.seats()).for_each(|seat| log.push(seat, Some(input)));
                    }
                    receipt.proof.0 = log.ticks();
                }
            }
        }
        held.receipt = Some(receipt);
        let caller = &mut self.lab[self.callers[who]];
        let greeting = caller.greeting.as_mut()?;
        (greeting.secret, greeting.held) = (secret, Some(held));
        (greeting.ask, greeting.moves) = (ask, moves);
        caller.shown = log;
        caller.call_again();
        Some(())
    }

    fn act_on_server(&mut self, tape: &mut Tape) {
        let (now, index) = (
            self.lab.now(),
            usize::from(tape.byte()) % self.lab.servers(),
        );
        let (server, state) = self.lab.machine(index);
        match (tape.byte() % 10, *state) {
            (0 | 1, _) => self.lab.restart(index),
            (2, _) => server.drain(),
            (3, _) => server.stop(now),
            (4, ServerState::Running) => {
                self.lab.exit(index);
                self.check();
                self.lab.restart(index);
            }
            (5, _) => self.lab.store.wipe(),
            (6, _) => self.lab.store.unreachable = tape.seat_set().iter().collect(),
            (7, ServerState::Running) => *state = ServerState::Dead,
            (_, ServerState::Running) => *state = ServerState::Suspended,
            _ => *state = ServerState::Running,
        }
    }

    fn act(&mut self, who: usize, choice: u8, tape: &mut Tape) {
        let (now, caller) = (self.lab.now(), self.callers[who]);
        match choice {
            0 => {
                let ask = self.ask(tape);
                let seed = self
                    .honest
                    .first()
                    .and_then(|&first| seed(&self.lab[first]));
                let held = seed.zip(tape.number().checked_sub(1));
                let held = held.map(|(seed, ticks)| {
                    let log = self.lab[self.honest[0]].log().unwrap().prefix(ticks);
                    let mut held = Held::new(seed, &log);
                    held.ticks.0 = ticks;
                    held
                });
                self.greet(who, tape.byte() % 3, ask, held);
            }
            1 => self.send(who, &ToServer::Start),
            2 => self.send(who, &ToServer::Rematch),
            3 => self.send(who, &ToServer::Report(tape.report())),
            4 => decode_message(tape.bytes())
                .into_iter()
                .for_each(|message| self.send(who, &message)),
            5 => self.lab[caller].sends_reports ^= true,
            6 => {
                let inputs = vec![tape.packed::<G>(); tape.byte().into()];
                self.lab[caller].inputs.extend(inputs);
            }
            7 => {
                let Caller { link, raw, .. } = &mut self.lab[caller];
                let datagram = link.poll_transmit(now, Urgency::Now, tape.tampering());
                raw.extend(datagram.map(<[u8]>::to_vec));
            }
            8 => self.lab[caller].raw.push_back(tape.bytes().to_vec()),
            9 => self.lab.host(caller).asleep ^= true,
            10 => match tape.byte() % 4 {
                0 => self.lab[caller].link.dial(tape.array()),
                3 => {
                    self.lab.host(caller).home = usize::from(tape.byte()) % self.lab.servers();
                    self.lab[caller].destination = None;
                }
                1 => self.lab[caller].link.close(),
                _ => {
                    let address = SocketAddr::from(([192, 0, 2, who as u8], tape.byte().into()));
                    self.lab.host(caller).address = address.into();
                }
            },
            11 => {
                let Some(&honest) = self.honest.get(usize::from(tape.byte() % 8)) else {
                    return self.add_honest();
                };
                match tape.byte() % 5 {
                    4 => self.lab.host(honest).unreachable = tape.seat_set().iter().collect(),
                    0 => self.lab.host(honest).cut(now..now + tape.pause()),
                    1 => self.lab[honest].ask_rematch(),
                    2 => self.lab[honest].start(),
                    _ => self.lab[honest].leave(),
                }
            }
            12 | 13 => self.act_on_server(tape),
            14 => self.keep(who),
            15 | 16 => _ = self.come_back(who, tape),
            17 => self.send(who, &ToServer::Log(tape.number(), tape.bytes().to_vec())),
            18 => {
                let log = &self.lab[caller].shown;
                let (first, mut block) = (tape.number().min(log.ticks()), Vec::new());
                frame::write_block(log, first..u32::MAX, None, &mut block, usize::MAX);
                tape.damage(&mut block);
                self.send(who, &ToServer::Log(first, block));
            }
            19 => self.run(tape.pause()),
            _ => self.run(Duration::from_millis(4 * u64::from(tape.byte()))),
        }
    }

    fn run(&mut self, time: Duration) {
        let time = time.min(self.time_left);
        self.time_left -= time;
        self.lab.run(time);
        self.check();
    }

    fn check(&mut self) {
        let is_trusted = self.refereed || self.secrets.len() < 2;
        let mut records = Vec::new();
        for index in 0..self.lab.servers() {
            let (server, _) = self.lab.machine(index);
            records.extend(std::iter::from_fn(|| server.poll_record()));
        }
        for record in records {
            let (own, has_ranks) = (
                record.recording.seed,
                record.recording.verdict.ranks.is_some(),
            );
            if has_ranks && !self.ranked.insert(own) {
                let mut honest = self.honest.iter().map(|&honest| &self.lab[honest]);
                let is_in =
                    |honest: &Client<G>| seed(honest) == Some(own) && honest.failure().is_none();
                assert!(!honest.any(is_in), "a match has two results");
            }
            // Callers may have started a match of their own, with any setup.
            if let Ok(replay) = Replay::<G>::new(record.recording) {
                let verified = replay.verify();
                assert!(!is_trusted || verified.is_ok(), "{verified:?}");
            }
        }
        for &honest in &self.honest {
            let honest = &self.lab[honest];
            assert_ne!(honest.failure(), Some(Failure::Protocol));
            if !is_trusted {
                continue;
            }
            assert!(!matches!(
                honest.failure(),
                Some(Failure::Refused(Refusal::Removed(_)))
            ));
            if let (Status::Ended(verdict), Some(view)) = (honest.status(), honest.view()) {
                assert_eq!(honest.replay().unwrap().verify(), Ok(()));
                assert!(!verdict.removed.contains(view.seat.unwrap()));
            }
        }
    }
}
