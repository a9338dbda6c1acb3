//! `bot` and `watch`: one match at a server, in real time.

use std::{
    mem::discriminant,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use carom_net::{
    ClientConfig, Failure, Name, PublicKey, Refusal, Request, Room, Status, json::JsonClient,
    udp::Socket,
};
use clap::Args;

use crate::{
    options::{NetcodeOptions, Protocol, ReplayFile, RulesFile, Seed},
    output::{Format, note},
    player::{Player, native, require_result},
    ticket,
};

const LONGEST_SLEEP: Duration = Duration::from_millis(250);

#[derive(Args)]
struct Visit {
    /// The server [default port: 33333]
    #[arg(long, value_name = "HOST:PORT")]
    server: String,
    /// Refuse any server that does not hold this key
    #[arg(long, value_name = "HEX")]
    server_key: Option<PublicKey>,
    #[command(flatten)]
    replay: ReplayFile,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Bot {
    #[command(flatten)]
    visit: Visit,
    /// The name that the rival sees
    #[arg(long, default_value = "Bot")]
    name: Name,
    /// Meet the rival in this private room [default: the public queue]
    #[arg(long)]
    room: Option<Room>,
    #[command(flatten)]
    netcode: NetcodeOptions,
    /// The protocol to speak
    #[arg(long, default_value = "native")]
    protocol: Protocol,
    #[command(flatten)]
    rules: RulesFile,
    #[command(flatten)]
    seed: Seed,
    /// Keep the seat's ticket here during the match, and rejoin with one that is found here
    #[arg(long, value_name = "FILE")]
    ticket: Option<PathBuf>,
}

#[derive(Args)]
pub struct Watch {
    #[command(flatten)]
    visit: Visit,
    /// The room whose match to follow
    #[arg(long)]
    room: Room,
}

impl Bot {
    pub fn execute(self) -> Result<()> {
        let (visit, rules, seed) = (&self.visit, self.rules.load()?, self.seed.or_random()?);
        let mut socket = visit.prepare()?;
        if self.protocol == Protocol::Json {
            let plain = self.room.is_none() && self.ticket.is_none() && visit.server_key.is_none();
            ensure!(
                plain,
                "the JSON dialect has no --room, --ticket or --server-key"
            );
            let player = Player::new(Box::new(JsonClient::new(self.name, &rules)), seed);
            return visit.report(&visit.follow(&mut socket, player, None));
        }
        if self.rules.path.is_some() {
            note("--rules is for the JSON dialect: this match follows the server's rules.");
        }
        let ticket_file = self.ticket.as_deref();
        let mut play = |request| {
            let config = ClientConfig {
                request,
                netcode: self.netcode.netcode(),
                server_key: visit.server_key,
            };
            native(config)
                .map(|session| visit.follow(&mut socket, Player::new(session, seed), ticket_file))
        };
        if let Some(ticket) = ticket_file.map(ticket::load).transpose()?.flatten() {
            note("Rejoining with the stored ticket.");
            let player = play(Request::Rejoin(ticket))?;
            if player.session.status() != Status::Failed(Failure::Refused(Refusal::UnknownTicket)) {
                return visit.report(&player);
            }
            note("The server no longer knows that match, so this is a new one.");
        }
        visit.report(&play(Request::Play {
            name: self.name,
            room: self.room,
        })?)
    }
}

impl Watch {
    pub fn execute(self) -> Result<()> {
        let Self { visit, room } = self;
        let mut socket = visit.prepare()?;
        let config = ClientConfig {
            server_key: visit.server_key,
            ..ClientConfig::new(Request::Watch(room))
        };
        visit.report(&visit.follow(&mut socket, Player::new(native(config)?, 0), None))
    }
}

impl Visit {
    fn prepare(&self) -> Result<Socket> {
        self.replay.check()?;
        Socket::connect(&self.server)
            .with_context(|| format!("cannot use the server address {}", self.server))
    }

    /// Runs the session to its end, and says goodbye to the server.
    fn follow(
        &self,
        socket: &mut Socket,
        mut player: Player,
        ticket_file: Option<&Path>,
    ) -> Player {
        let start = Instant::now();
        let (mut shown, mut stored) = (None, None);
        while !player.is_done() {
            socket.wait(
                player
                    .session
                    .poll_timeout()
                    .saturating_sub(start.elapsed())
                    .min(LONGEST_SLEEP),
            );
            let now = start.elapsed();
            socket.receive(now, &mut *player.session);
            player.advance(now);
            socket.send(now, &mut *player.session);

            let status = player.session.status();
            if shown.replace(discriminant(&status)) != Some(discriminant(&status)) {
                progress(status).into_iter().for_each(note);
            }
            if let (Some(path), Some(ticket)) = (ticket_file, player.session.ticket())
                && stored.replace(ticket) != Some(ticket)
            {
                ticket::store(path, ticket)
                    .unwrap_or_else(|error| note(format_args!("Cannot store the ticket: {error}")));
            }
            player.narrate(self.format);
        }
        if let (Some(path), Status::Ended(_)) = (ticket_file, player.session.status()) {
            ticket::remove(path)
                .unwrap_or_else(|error| note(format_args!("Cannot remove the ticket: {error}")));
        }
        player.session.leave();
        socket.send(start.elapsed(), &mut *player.session);
        player
    }

    fn report(&self, player: &Player) -> Result<()> {
        let summary = player.summary(&self.server)?;
        let saved = player.save_replay(&self.replay);
        self.format.print(&summary).and(saved)?;
        require_result(summary.verdict)
    }
}

fn progress(status: Status) -> Option<&'static str> {
    match status {
        Status::Waiting => Some("Connected. Waiting for a match."),
        Status::Countdown(_) => Some("The match is about to start."),
        Status::Playing => Some("Playing."),
        Status::Paused => Some("Paused, waiting for a player's inputs."),
        Status::Reconnecting => Some("The server has gone quiet. Reconnecting."),
        Status::Connecting | Status::Ended(_) | Status::Failed(_) => None,
    }
}
