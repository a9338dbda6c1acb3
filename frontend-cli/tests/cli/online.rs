//! `carom bot` and `carom watch`, in real time, against a server core on loopback.

use std::{
    fs,
    net::{SocketAddr, UdpSocket},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use assert_cmd::assert::Assert;
use carom_net::{ClientConfig, Duel, DuelInput, Endpoint, GameInfo, Name, Replay, Request, Status};
use carom_netcode::Client;
use carom_server::{Address, Config, Hosted, Server};
use carom_sim::{Rules, Seat};
use serde_json::json;

use crate::{
    common::{CAROM, Folder, PATIENCE, Printed},
    matches::shared,
};

/// A server, and perhaps a rival in the test's own hands, that run while the test waits.
struct Host {
    folder: Folder,
    server: Server,
    socket: UdpSocket,
    rival: Option<Client<Duel>>,
    start: Instant,
}

/// A program that does not outlive a failed test.
struct Program(Option<Child>);

impl Drop for Program {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            _ = (child.kill(), child.wait());
        }
    }
}

impl Host {
    fn new(rules: &str) -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket
            .set_read_timeout(Some(Duration::from_millis(4)))
            .unwrap();
        let server = Server::new(
            Config::new(Hosted::refereed::<Duel>(&Rules::from_toml(rules).unwrap()).unwrap()),
            [1; 32],
        );
        Self {
            folder: Folder::with(&[]),
            server,
            socket,
            rival: None,
            start: Instant::now(),
        }
    }

    fn with_rival(rules: &str) -> Self {
        Self::with_rival_who(rules, |_| {})
    }

    /// The rival's game is given this edit before its first tick.
    fn with_rival_who(rules: &str, edit: fn(&mut Duel)) -> Self {
        let new_game = move |rules: &Rules, _, _| {
            let mut duel = Duel::from(rules);
            edit(&mut duel);
            Ok(duel)
        };
        let request = Request::Play {
            name: Name::lossy("Rival"),
            room: None,
        };
        Self {
            rival: Some(Client::with_game(
                ClientConfig::new(request),
                [2; 32],
                GameInfo::of::<Duel>(),
                new_game,
            )),
            ..Self::new(rules)
        }
    }

    fn rival(&mut self) -> &mut Client<Duel> {
        self.rival.as_mut().unwrap()
    }

    fn spawn(&self, arguments: &str) -> Program {
        let mut command = Command::new(CAROM);
        command
            .args(arguments.split(' '))
            .arg(format!("--server={}", self.socket.local_addr().unwrap()));
        Program(Some(
            command
                .current_dir(self.folder.path())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        ))
    }

    fn serve_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) {
        // The rival's datagrams touch no socket, and no real client has port 0.
        let rival_address = Address::from(SocketAddr::from(([127, 0, 0, 1], 0)));
        let mut buffer = [0; 2048];
        while !done(self) {
            let received = self.socket.recv_from(&mut buffer);
            let now = self.start.elapsed();
            assert!(now < PATIENCE, "it never happened");
            if let Ok((length, from)) = received {
                self.server
                    .handle_datagram(now, from.into(), &buffer[..length]);
            }
            if let Some(rival) = &mut self.rival {
                rival.advance(now, |_, _| DuelInput::default());
                while let Some(datagram) = rival.poll_transmit(now) {
                    self.server.handle_datagram(now, rival_address, datagram);
                }
            }
            self.server.handle_timeout(now);
            while let Some((to, datagram)) = self.server.poll_transmit(now) {
                match (to, &mut self.rival) {
                    (_, Some(rival)) if to == rival_address => rival.handle_datagram(now, datagram),
                    (Address::Udp { remote, .. }, _) => _ = self.socket.send_to(datagram, remote),
                    _ => unreachable!("there are no WebSockets here"),
                }
            }
        }
    }

    fn serve_until_tick(&mut self, tick: u32) {
        self.serve_until(|host| {
            host.rival()
                .confirmed_states()
                .next_back()
                .is_some_and(|state| state.0 >= tick)
        });
    }

    fn finish(&mut self, mut program: Program) -> Assert {
        self.serve_until(|_| program.0.as_mut().unwrap().try_wait().unwrap().is_some());
        Assert::new(program.0.take().unwrap().wait_with_output().unwrap())
    }
}

#[test]
fn two_bots_a_spectator_and_their_replays_give_one_result() {
    let mut host = Host::new("match.time_limit = 1");
    let key = host.server.public_key();
    let programs = [
        "bot --name Ada --replay a",
        "bot --name Bo --netcode lockstep --delay 4",
        "watch --replay w",
    ]
    .map(|command| {
        host.spawn(&format!(
            "{command} --room friday --json --server-key {key}"
        ))
    });
    let [ada, bo, spectator] = programs.map(|program| host.finish(program).success().json());
    assert_eq!(
        (&ada["rival"], &bo["rival"], &spectator["ticks"]),
        (&json!("Bo"), &json!("Ada"), &json!(60))
    );
    assert_eq!(
        [shared(&ada), shared(&bo)],
        [spectator.clone(), spectator.clone()]
    );
    assert_eq!(
        host.folder.carom("verify a --json").success().json(),
        spectator
    );
    host.folder.carom("diff a w").success();
}

#[test]
fn a_killed_bot_takes_its_seat_back_with_its_ticket() {
    let mut host = Host::with_rival("match.time_limit = 1");
    let first = host.spawn("bot --ticket t --json");
    host.serve_until_tick(10);
    drop(first);
    let ticket = host.folder.path().join("t");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&ticket.metadata().unwrap()) & 0o077,
        0
    );
    let second = host.spawn("bot --ticket t --json");
    let result = host.finish(second).success().json();
    assert_eq!(
        (&result["reason"], &result["rival"]),
        (&json!("time"), &json!("Rival"))
    );
    assert!(!ticket.exists());
}

#[test]
fn a_stale_ticket_leads_to_a_new_match_which_a_rival_loses_by_leaving() {
    let mut host = Host::with_rival("");
    fs::write(host.folder.path().join("t"), "ab".repeat(48)).unwrap();
    let bot = host.spawn("bot --name Ada --ticket t");
    host.serve_until_tick(5);
    host.rival().leave();
    assert!(
        host.finish(bot)
            .success()
            .out()
            .contains("Rival left or stopped answering, so Ada wins")
    );
}

#[test]
fn a_desync_leaves_a_report_from_which_diff_names_the_tick_and_field() {
    let mut host = Host::with_rival_who("", |duel| duel.set_health(Seat::One, 99).unwrap());
    let bot = host.spawn("bot");
    let said = String::from_utf8(host.finish(bot).success().get_output().stderr.clone()).unwrap();
    let report = said
        .split([' ', ';'])
        .find(|word| word.ends_with(".json"))
        .expect("the report is named");
    host.serve_until(|host| matches!(host.rival().status(), Status::Ended(_)));
    host.rival()
        .take_desync()
        .unwrap()
        .save(host.folder.path().join("theirs"))
        .unwrap();
    host.folder
        .carom(&format!("diff {report} theirs"))
        .code(1)
        .stdout("tick 0, ships[1].health: 100 against 99\n");
    host.folder.carom("diff theirs theirs").success();
}

#[cfg(unix)]
#[test]
fn a_bot_that_is_told_to_stop_saves_what_was_played_and_its_rival_hears_at_once() {
    for signal in ["INT", "TERM"] {
        let mut host = Host::with_rival("");
        let bot = host.spawn("bot --replay r --ticket t");
        host.serve_until_tick(30);
        let pid = bot.0.as_ref().unwrap().id().to_string();
        assert!(
            Command::new("kill")
                .args(["-s", signal, &pid])
                .status()
                .unwrap()
                .success()
        );
        host.finish(bot).code(1);
        // A few of the server's sweeps, and far less than the pause.
        let mut turns = 0..250;
        host.serve_until(|host| host.rival().status().is_over() || turns.next().is_none());
        let status = host.rival().status();
        assert!(
            matches!(status, Status::Ended(verdict) if verdict.reason.as_str() == "timeout"),
            "{status:?}"
        );
        let replay = Replay::load(host.folder.path().join("r")).unwrap();
        assert!(
            replay.verify().is_ok()
                && replay.verdict.ticks >= 20
                && !host.folder.path().join("t").exists()
        );
    }
}

#[test]
fn a_silent_server_or_a_wrong_key_is_a_match_with_no_result() {
    let (mut host, unserved) = (Host::new(""), Host::new(""));
    let lonely = unserved.spawn("bot --json");
    let wary = host.spawn(&format!("bot --server-key {}", "ab".repeat(32)));
    host.finish(wary).refused(1, "key is not the expected one");
    host.finish(lonely)
        .refused(1, "no answer from the server")
        .stdout("");
}

#[test]
fn options_that_cannot_be_honoured_are_refused_and_no_file_is_harmed() {
    let mut host = Host::new("");
    fs::write(host.folder.path().join("notes"), "precious").unwrap();
    for (options, cause) in [
        ("--ticket notes", "it holds something else"),
        ("--protocol json --room a", "has no --room"),
        ("--protocol json --token a", "has no --token"),
    ] {
        let bot = host.spawn(&format!("bot {options}"));
        host.finish(bot).refused(2, cause);
    }
    assert_eq!(
        fs::read_to_string(host.folder.path().join("notes")).unwrap(),
        "precious"
    );
    host.folder
        .carom("bot --server 127.0.0.1:99999")
        .refused(2, "cannot use the server address");
}
