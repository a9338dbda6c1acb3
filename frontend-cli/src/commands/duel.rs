//! `duel`: a server and its bots in one thread, on real sockets and an accelerated clock.

use std::{
    fmt, io,
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    time::Duration,
};

use anyhow::Result;
use carom_netcode::{
    ClientConfig, Game, MAX_SEATS, Name, PackedSetup, Reason, Request, SetupChoice,
};
use carom_server::{Address, Config, Hosted, Server};
use clap::Args;
use serde::Serialize;

use crate::{
    Cli,
    options::{NetcodeOptions, Players, ReplayFile, RulesFile, Seed},
    output::{Format, fail, spinner},
    player::{Player, require_result},
    summary::Summary,
};

const NAMES: [&str; MAX_SEATS] = [
    "Red", "Blue", "Green", "Gold", "Pink", "Teal", "Grey", "Plum",
];
/// The clock moves by at least this much a round, so the match ends whatever its timers ask for.
const LEAST_STEP: Duration = Duration::from_millis(1);
/// Real time after which loopback is taken not to work.
const DELIVERY_WAIT: Duration = Duration::from_secs(5);

#[derive(Args)]
pub struct Duel {
    #[command(flatten)]
    pub(crate) players: Players,
    /// Play through a server that does not run the game
    #[arg(long)]
    no_referee: bool,
    #[command(flatten)]
    netcode: NetcodeOptions,
    #[command(flatten)]
    pub(crate) rules: RulesFile,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    replay: ReplayFile,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    peers: Vec<Summary>,
    seed: u64,
}

impl Duel {
    pub(crate) fn execute<G: Game + Send>(self, cli: &Cli<G>) -> Result<()>
    where
        G::Setup: Send + Sync,
    {
        let (rules, seats) = (self.rules.load(cli)?, self.players.count::<G>()?);
        let (hosted, setup) = if self.no_referee {
            (
                Hosted::relayed(G::ID.name.as_str()),
                SetupChoice::Own(PackedSetup::new(&rules)?),
            )
        } else {
            (Hosted::refereed::<G>(&rules)?, SetupChoice::Default)
        };
        self.play(Config::new(hosted), seats, |name, seed| {
            let (netcode, request) = (
                self.netcode.chosen().unwrap_or_default(),
                Request::Play { name, room: None },
            );
            Player::native(
                cli,
                ClientConfig {
                    netcode,
                    seats: Some(seats),
                    setup: setup.clone(),
                    ..ClientConfig::new(request)
                },
                seed,
            )
        })
    }

    /// Plays one match between players who are each made from a name and a seed, and reports it.
    pub(crate) fn play(
        &self,
        config: Config,
        seats: u8,
        player: impl Fn(Name, u64) -> Result<Player>,
    ) -> Result<()> {
        let seed = self.seed.or_random()?;
        self.replay.check()?;
        let players = (0..seats)
            .zip(NAMES)
            .map(|(seat, name)| player(Name::lossy(name), seed ^ u64::from(seat).reverse_bits()));
        let mut players = players.collect::<Result<Vec<_>>>()?;
        // Nobody else can reach this server, so its secrets may follow from the seed, as the game's does.
        let server = Server::new(
            config,
            std::array::from_fn(|byte| seed.to_le_bytes()[byte % 8]),
        );

        self.format.tell(format_args!(
            "{seats} bots play through a server over loopback UDP, faster than real time \
             (--seed {seed})."
        ));
        self.carry(server, &mut players)
            .or_else(|error| fail(format_args!("cannot use UDP on loopback: {error}")))?;

        let saved = players[0].save_replay(&self.replay);
        let report = Report {
            peers: players
                .iter()
                .map(|player| player.summary("the server"))
                .collect::<Result<_>>()?,
            seed,
        };
        self.format.print(&report).and(saved)?;
        if !report.peers_agree() {
            return fail("the peers reached different results");
        }
        require_result(report.peers[0].verdict)
    }

    fn carry(&self, mut server: Server, players: &mut [Player]) -> io::Result<()> {
        let (mut hub, mut now) = (Port::open()?, Duration::ZERO);
        let mut ports = players
            .iter()
            .map(|_| Port::open())
            .collect::<io::Result<Vec<_>>>()?;
        let progress = spinner("playing");
        while !players
            .iter()
            .all(|player| player.session.status().is_over())
        {
            for (player, port) in players.iter_mut().zip(&ports) {
                player.session.advance(now);
                while let Some(datagram) = player.session.endpoint().poll_transmit(now) {
                    server.handle_datagram(
                        now,
                        port.address.into(),
                        port.carry(datagram, &mut hub)?,
                    );
                }
            }
            server.handle_timeout(now);
            let mut next = server.poll_timeout();
            while let Some((to, datagram)) = server.poll_transmit(now) {
                let seat = ports
                    .iter()
                    .position(|port| to == Address::from(port.address))
                    .unwrap_or(0);
                players[seat]
                    .session
                    .endpoint()
                    .handle_datagram(now, hub.carry(datagram, &mut ports[seat])?);
                next = now;
            }
            if let Some(line) = players[0].news() {
                progress.suspend(|| self.format.tell(line));
            }
            next = players
                .iter_mut()
                .map(|player| player.session.endpoint().poll_timeout())
                .fold(next, Duration::min);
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
    /// Seats are told by name, since a protocol may number them in each peer's own way.
    fn peers_agree(&self) -> bool {
        let result = |Summary { verdict, names, .. }: &Summary| {
            let seat = |name: &str| names.iter().position(|other| other.as_str() == name);
            let standings = NAMES.map(|name| {
                seat(name).map(|seat| {
                    (
                        verdict.ranks.map(|ranks| ranks[seat]),
                        verdict.scores.get(seat).copied(),
                    )
                })
            });
            (standings, verdict.reason, verdict.ticks, verdict.checksum)
        };
        self.peers
            .iter()
            .all(|peer| result(peer) == result(&self.peers[0]))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n{}\n", self.peers[0].outcome())?;
        self.peers
            .iter()
            .try_for_each(|peer| writeln!(f, "{}", peer.proof()))?;
        f.write_str(match self.peers[0].verdict.reason {
            _ if !self.peers_agree() => "The peers disagree.",
            Reason::Decided(_) => {
                "Each peer ran the game itself, and all reached the same checksum."
            }
            _ => "Each peer was told the same result.",
        })
    }
}
