//! `bot` and `watch`: one match at a server, in real time.

use std::{
    mem::discriminant,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use carom_netcode::{
    ClientConfig, Failure, Game, Name, PackedSetup, PublicKey, Refusal, Request, Room, SetupChoice,
    Status, udp::Socket,
};
use clap::Args;
use signal_hook::{consts, flag};

use crate::{
    Cli,
    options::{NetcodeOptions, Players, ReplayFile, RulesFile, Seed},
    output::{Format, note},
    player::{Player, require_result},
    ticket,
};

const LONGEST_SLEEP: Duration = Duration::from_millis(100);

#[derive(Args)]
pub struct ServerOptions {
    /// The server [default port: 33333]
    #[arg(long = "server", value_name = "HOST:PORT")]
    address: String,
    /// Refuse any server that does not hold this key
    #[arg(long, value_name = "HEX")]
    pub server_key: Option<PublicKey>,
    /// Give this to a server that checks whom it admits
    #[arg(long, value_name = "TEXT")]
    pub token: Option<String>,
    #[command(flatten)]
    replay: ReplayFile,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Bot {
    #[command(flatten)]
    pub(crate) server: ServerOptions,
    /// The name that the others see
    #[arg(long, default_value = "Bot")]
    pub(crate) name: Name,
    /// Meet the others in this private room [default: the public queue]
    #[arg(long)]
    pub(crate) room: Option<Room>,
    /// If it opens the room, play the server's setup of this name
    #[arg(long, value_name = "NAME", requires = "room", conflicts_with = "rules")]
    setup: Option<Name>,
    #[command(flatten)]
    players: Players,
    #[command(flatten)]
    netcode: NetcodeOptions,
    #[command(flatten)]
    pub(crate) rules: RulesFile,
    #[command(flatten)]
    pub(crate) seed: Seed,
    /// Keep the seat's ticket here during the match, and rejoin with one that is found here
    #[arg(long, value_name = "FILE")]
    pub(crate) ticket: Option<PathBuf>,
}

#[derive(Args)]
pub struct Watch {
    #[command(flatten)]
    server: ServerOptions,
    /// The room whose match to follow
    #[arg(long)]
    room: Room,
}

impl Bot {
    pub(crate) fn execute<G: Game + Send>(self, cli: &Cli<G>) -> Result<()>
    where
        G::Setup: Send + Sync,
    {
        let (server, seed, seats) = (
            &self.server,
            self.seed.or_random()?,
            self.players.count::<G>()?,
        );
        let own = self
            .rules
            .path
            .as_ref()
            .map(|_| anyhow::Ok(PackedSetup::new(&self.rules.load(cli)?)?))
            .transpose()?;
        let (mut connection, ticket_file) = (server.connect()?, self.ticket.as_deref());
        let mut play = |request, setup| {
            let netcode = self.netcode.chosen().unwrap_or_default();
            let config = ClientConfig {
                netcode,
                seats: Some(seats),
                setup,
                ..server.config(request)
            };
            Player::native(cli, config, seed).map(|player| connection.run(player, ticket_file))
        };
        let refused = |player: &Player, refusal| {
            player.session.status() == Status::Failed(Failure::Refused(refusal))
        };
        if let Some(ticket) = ticket_file.map(ticket::load).transpose()?.flatten() {
            note("Rejoining with the stored ticket.");
            let player = play(Request::Rejoin(ticket), SetupChoice::Default)?;
            if !refused(&player, Refusal::UnknownTicket) || player.session.scoreboard().is_some() {
                return server.report(&player);
            }
            note("The server no longer knows that match, so this is a new one.");
        }
        let request = Request::Play {
            name: self.name,
            room: self.room,
        };
        if let Some(own) = own {
            let player = play(request.clone(), SetupChoice::Own(own))?;
            if !refused(&player, Refusal::UnknownSetup) {
                return server.report(&player);
            }
            note("--rules is for a server with no referee: this match follows the server's rules.");
        }
        server.report(&play(
            request,
            self.setup.map_or(SetupChoice::Default, SetupChoice::Named),
        )?)
    }
}

impl Watch {
    pub(crate) fn execute<G: Game>(self, cli: &Cli<G>) -> Result<()> {
        let (mut connection, config) = (
            self.server.connect()?,
            self.server.config(Request::Watch(self.room)),
        );
        self.server
            .report(&connection.run(Player::native(cli, config, 0)?, None))
    }
}

impl ServerOptions {
    fn config(&self, request: Request) -> ClientConfig {
        ClientConfig {
            server_key: self.server_key,
            token: self.token.clone().unwrap_or_default(),
            ..ClientConfig::new(request)
        }
    }

    pub fn connect(&self) -> Result<Connection> {
        self.replay.check()?;
        let socket = Socket::connect(&self.address)
            .with_context(|| format!("cannot use the server address {}", self.address))?;
        Ok(Connection {
            socket,
            format: self.format,
            interrupted: catch_signals().context("cannot listen for signals")?,
        })
    }

    /// Saves what was played, and prints the result or why there is none.
    pub fn report(&self, player: &Player) -> Result<()> {
        let (saved, summary) = (
            player.save_replay(&self.replay),
            player.summary(&self.address),
        );
        if let (Err(error), Err(_)) = (&saved, &summary) {
            note(format_args!("{error:#}"));
        }
        let summary = summary?;
        self.format.print(&summary).and(saved)?;
        require_result(summary.verdict)
    }
}

/// A flag that Ctrl-C, SIGTERM and the closing of the terminal set. A second Ctrl-C ends the program.
fn catch_signals() -> std::io::Result<Arc<AtomicBool>> {
    let interrupted = Arc::<AtomicBool>::default();
    flag::register_conditional_shutdown(consts::SIGINT, 1, interrupted.clone())?;
    flag::register(consts::SIGINT, interrupted.clone())?;
    flag::register(consts::SIGTERM, interrupted.clone())?;
    #[cfg(unix)]
    if !carom_server::internal::hangup_is_ignored()? {
        flag::register(consts::SIGHUP, interrupted.clone())?;
    }
    Ok(interrupted)
}

/// A socket to a server, and the signals that end its use.
pub struct Connection {
    socket: Socket,
    format: Format,
    interrupted: Arc<AtomicBool>,
}

impl Connection {
    /// Runs a session to its end or a signal, and says goodbye to the server.
    pub fn run(&mut self, mut player: Player, ticket_file: Option<&Path>) -> Player {
        let start = Instant::now();
        let (mut shown, mut waiting, mut stored) = (None, Vec::new(), None);
        while !player.session.status().is_over() && !self.interrupted.load(Relaxed) {
            self.frame(start, &mut player);
            let status = player.session.status();
            if shown.replace(discriminant(&status)) != Some(discriminant(&status)) {
                progress(status).into_iter().for_each(note);
            }
            if let Some((names, seats @ 3..)) =
                player.session.lobby().filter(|lobby| lobby.0 != waiting)
            {
                waiting = names.to_vec();
                note(format_args!(
                    "{} of {seats} are here: {}.",
                    names.len(),
                    names
                        .iter()
                        .map(Name::as_str)
                        .collect::<Vec<_>>()
                        .join(", ")
                ));
            }
            if let (Some(path), Some(ticket)) = (ticket_file, player.session.ticket())
                && stored.replace(ticket) != Some(ticket)
            {
                ticket::store(path, ticket)
                    .unwrap_or_else(|error| note(format_args!("Cannot store the ticket: {error}")));
            }
            if let Some(line) = player.news() {
                self.format.tell(line);
            }
        }
        player.session.leave();
        if let (Some(path), Status::Ended(_) | Status::Failed(Failure::Left)) =
            (ticket_file, player.session.status())
        {
            ticket::remove(path)
                .unwrap_or_else(|error| note(format_args!("Cannot remove the ticket: {error}")));
        }
        self.socket.send(start.elapsed(), player.session.endpoint());
        while !player.session.is_closed() {
            self.frame(start, &mut player);
        }
        player
    }

    fn frame(&mut self, start: Instant, player: &mut Player) {
        self.socket.wait(
            player
                .session
                .endpoint()
                .poll_timeout()
                .saturating_sub(start.elapsed())
                .min(LONGEST_SLEEP),
        );
        let now = start.elapsed();
        self.socket.receive(now, player.session.endpoint());
        player.session.advance(now);
        self.socket.send(now, player.session.endpoint());
    }
}

fn progress(status: Status) -> Option<&'static str> {
    match status {
        Status::Waiting => Some("Connected. Waiting for a match."),
        Status::Countdown(_) => Some("The match is about to start."),
        Status::Playing => Some("Playing."),
        Status::Paused => Some("Paused, waiting for a player's inputs."),
        Status::Absent => Some("Absent from the match, and catching up."),
        Status::Reconnecting => Some("Getting back into the match."),
        Status::Connecting | Status::Ended(_) | Status::Failed(_) => None,
    }
}
