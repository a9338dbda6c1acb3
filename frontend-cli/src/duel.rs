//! `duel`: a server and two bots in one thread, on real sockets and an accelerated clock.

use std::{
    fmt, io,
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    time::Duration,
};

use anyhow::Result;
use carom_net::{ClientConfig, Name, Request, json::JsonClient, udp};
use carom_server::{Address, Config, Server};
use clap::Args;
use serde::Serialize;

use crate::{
    options::{NetcodeOptions, Protocol, ReplayFile, RulesFile, Seed},
    output::{Format, fail},
    player::{Player, native, require_result},
    summary::Summary,
};

/// The clock moves by at least this much a round, so the match ends whatever its timers ask for.
const LEAST_STEP: Duration = Duration::from_millis(1);
/// Real time after which loopback is taken not to work.
const DELIVERY_WAIT: Duration = Duration::from_secs(5);

#[derive(Args)]
pub struct Duel {
    #[command(flatten)]
    netcode: NetcodeOptions,
    /// The protocol to speak
    #[arg(long, default_value = "native")]
    protocol: Protocol,
    #[command(flatten)]
    rules: RulesFile,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    replay: ReplayFile,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    peers: [Summary; 2],
    seed: u64,
}

impl Duel {
    pub fn execute(self) -> Result<()> {
        let (rules, seed) = (self.rules.load()?, self.seed.or_random()?);
        self.replay.check()?;
        let player = |name, seed| -> Result<Player> {
            let (name, netcode) = (Name::lossy(name), self.netcode.netcode());
            let session = match self.protocol {
                Protocol::Native => native(ClientConfig {
                    netcode,
                    ..ClientConfig::new(Request::Play { name, room: None })
                })?,
                Protocol::Json => Box::new(JsonClient::new(name, &rules)),
            };
            Ok(Player::new(session, seed))
        };
        let mut players = [player("Red", seed)?, player("Blue", seed ^ 1 << 63)?];
        let config = Config {
            rules,
            allow_json: self.protocol == Protocol::Json,
            ..Config::default()
        };
        let server = Server::new(config, udp::random_seed()?);

        self.format.tell(format_args!("Two bots play through a server over loopback UDP, faster than real time (--seed {seed})."));
        self.play(server, &mut players)
            .or_else(|error| fail(format_args!("cannot use UDP on loopback: {error}")))?;

        let report = Report {
            peers: [
                players[0].summary("the server")?,
                players[1].summary("the server")?,
            ],
            seed,
        };
        let saved = players[0].save_replay(&self.replay);
        self.format.print(&report).and(saved)?;
        if !report.peers_agree() {
            return fail("the two peers reached different results");
        }
        require_result(report.peers[0].verdict)
    }

    fn play(&self, mut server: Server, players: &mut [Player; 2]) -> io::Result<()> {
        let (mut hub, mut ports) = (Port::open()?, [Port::open()?, Port::open()?]);
        let mut now = Duration::ZERO;
        while !players.iter().all(Player::is_done) {
            for (player, port) in players.iter_mut().zip(&ports) {
                player.advance(now);
                while let Some(datagram) = player.session.poll_transmit(now) {
                    server.handle_datagram(
                        now,
                        port.address.into(),
                        port.carry(datagram, &mut hub)?,
                    );
                }
            }
            server.handle_timeout(now);
            while let Some((to, datagram)) = server.poll_transmit(now) {
                let index = usize::from(to == Address::from(ports[1].address));
                players[index]
                    .session
                    .handle_datagram(now, hub.carry(datagram, &mut ports[index])?);
            }
            players[0].narrate(self.format);
            let next = players
                .iter()
                .map(|player| player.session.poll_timeout())
                .fold(server.poll_timeout(), Duration::min);
            now = next.max(now.saturating_add(LEAST_STEP));
        }
        Ok(())
    }
}

/// A loopback socket, on a port that the system picks.
struct Port {
    socket: UdpSocket,
    address: SocketAddr,
    buffer: Vec<u8>,
}

impl Port {
    fn open() -> io::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_read_timeout(Some(DELIVERY_WAIT))?;
        Ok(Self {
            address: socket.local_addr()?,
            socket,
            buffer: vec![0; 1 << 16],
        })
    }

    /// Sends a datagram and gives it as it arrives. The clock stands still meanwhile, so a busy
    /// machine plays the same match as an idle one.
    fn carry<'a>(&self, datagram: &[u8], to: &'a mut Self) -> io::Result<&'a [u8]> {
        self.socket.send_to(datagram, to.address)?;
        loop {
            match to.socket.recv_from(&mut to.buffer) {
                Ok((length, from)) if from == self.address => return Ok(&to.buffer[..length]),
                Err(error) if error.kind() != io::ErrorKind::Interrupted => return Err(error),
                _ => {}
            }
        }
    }
}

impl Report {
    /// Seats are told by name, since in the JSON dialect each peer is its own seat 0.
    fn peers_agree(&self) -> bool {
        let [red, blue] = self.peers.each_ref().map(|Summary { verdict, names, .. }| {
            let health = if names[0] == self.peers[0].names[0] {
                verdict.health
            } else {
                [verdict.health[1], verdict.health[0]]
            };
            (
                verdict.winner.map(|seat| &names[seat]),
                verdict.reason,
                verdict.ticks,
                health,
                verdict.checksum,
            )
        });
        red == blue
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, blue] = &self.peers;
        writeln!(
            f,
            "\n{}\n\n{}\n{}",
            red.outcome(),
            red.proof(),
            blue.proof()
        )?;
        f.write_str(if self.peers_agree() {
            "Each peer ran the game itself, and both reached the same checksum."
        } else {
            "The peers disagree."
        })
    }
}
