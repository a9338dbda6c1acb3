//! A session that a bot controls, and the story of its match.

use std::{
    process,
    time::{Duration, UNIX_EPOCH},
};

use anyhow::Result;
use carom_netcode::{
    Client, ClientConfig, DesyncReport, Endpoint, Failure, Game, Name, PerSeat, Reason, Recording,
    Stats, Status, Ticket, Verdict, udp,
};
use carom_server::testkit::Controls;

use crate::{
    Cli,
    options::ReplayFile,
    output::{fail, note},
    summary::{Style, Summary, clock, labels},
};

/// A match as it stands.
pub struct Scoreboard<'a> {
    pub names: &'a [Name],
    pub seat: Option<usize>,
    pub tick: u32,
    pub scores: PerSeat<i32>,
}

/// A client of some protocol, with the bot that plays it. A spectator's is never asked for an input.
pub trait Session {
    fn endpoint(&mut self) -> &mut dyn Endpoint;
    fn advance(&mut self, now: Duration);
    fn status(&self) -> Status;
    fn scoreboard(&self) -> Option<Scoreboard<'_>>;
    fn stats(&self) -> Stats;
    /// What has been played, or why no replay can hold it.
    fn recording(&self) -> Result<Option<Recording>, &'static str>;
    fn leave(&mut self);

    /// Whether it has nothing more to send after leaving.
    fn is_closed(&self) -> bool {
        true
    }

    fn ticket(&self) -> Option<Ticket> {
        None
    }

    /// Who waits for the same match, and how many it is for.
    fn lobby(&self) -> Option<(&[Name], u8)> {
        None
    }

    /// Why the game would not start.
    fn setup_error(&self) -> Option<String> {
        None
    }
}

struct Native<G: Game> {
    client: Client<G>,
    bot: Controls<G>,
}

impl<G: Game> Session for Native<G> {
    fn endpoint(&mut self) -> &mut dyn Endpoint {
        &mut self.client
    }

    fn advance(&mut self, now: Duration) {
        self.client.advance(now, &mut self.bot);
        while self.client.poll_event().is_some() {}
        if let Some(report) = self.client.take_desync() {
            save_desync(&report);
        }
    }

    fn status(&self) -> Status {
        self.client.status()
    }

    fn scoreboard(&self) -> Option<Scoreboard<'_>> {
        let (view, (tick, game)) = self
            .client
            .view()
            .zip(self.client.confirmed_states().next_back())?;
        Some(Scoreboard {
            names: view.names,
            seat: view.seat,
            tick,
            scores: (0..view.names.len()).map(|seat| game.score(seat)).collect(),
        })
    }

    fn stats(&self) -> Stats {
        self.client.stats()
    }

    fn recording(&self) -> Result<Option<Recording>, &'static str> {
        Ok(self.client.replay().as_deref().cloned())
    }

    fn leave(&mut self) {
        self.client.leave();
    }

    fn is_closed(&self) -> bool {
        self.client.is_closed()
    }

    fn ticket(&self) -> Option<Ticket> {
        self.client.ticket()
    }

    fn lobby(&self) -> Option<(&[Name], u8)> {
        self.client
            .lobby()
            .map(|lobby| (&lobby.players[..], lobby.seats))
    }

    fn setup_error(&self) -> Option<String> {
        self.client.setup_error().map(ToString::to_string)
    }
}

pub struct Player {
    pub session: Box<dyn Session>,
    style: Style,
    tick_rate: u32,
    /// The scores that were last told.
    told: Option<PerSeat<i32>>,
}

impl Player {
    pub fn new<G: Game>(cli: &Cli<G>, session: Box<dyn Session>) -> Self {
        Self {
            session,
            style: cli.style,
            tick_rate: G::TICK_RATE,
            told: None,
        }
    }

    pub fn native<G: Game>(cli: &Cli<G>, config: ClientConfig, seed: u64) -> Result<Self> {
        Ok(Self::new(
            cli,
            Box::new(Native {
                client: Client::<G>::new(config, udp::random_seed()?),
                bot: cli.bots.spawn(seed),
            }),
        ))
    }

    /// The next line of the story: who is playing, and then each change in the confirmed scores.
    pub fn news(&mut self) -> Option<String> {
        let board = self.session.scoreboard()?;
        let before = self.told.replace(board.scores);
        if before == Some(board.scores) {
            return None;
        }
        let (names, time) = (labels(board.names), clock(board.tick, self.tick_rate));
        Some(match before {
            None => format!("{}.", names.join(" against ")),
            Some(before) => {
                let change = (self.style.change)(&names, &before, &board.scores);
                format!("{time:>8}  {change}")
            }
        })
    }

    /// The result, or why there is none.
    pub fn summary(&self, server: &str) -> Result<Summary> {
        match (self.session.status(), self.session.scoreboard()) {
            (Status::Ended(verdict), Some(Scoreboard { names, seat, .. })) => Ok(Summary {
                verdict,
                names: names.to_vec(),
                own: seat.map(|seat| (seat, self.session.stats())),
                tick_rate: self.tick_rate,
                style: self.style,
            }),
            (Status::Failed(failure @ Failure::Setup), _) => fail(format_args!(
                "{server}: {failure}: {}",
                self.session.setup_error().unwrap_or_default()
            )),
            (Status::Failed(failure), _) => fail(format_args!("{server}: {failure}")),
            _ => fail(format_args!("{server}: the match never ended")),
        }
    }

    /// Saves whatever was played.
    pub fn save_replay(&self, file: &ReplayFile) -> Result<()> {
        match file
            .path
            .as_ref()
            .map_or(Ok(None), |_| self.session.recording())
        {
            Ok(recording) => recording.map_or(Ok(()), |recording| file.save(&recording)),
            Err(cause) => fail(format_args!("no replay was saved: {cause}")),
        }
    }
}

pub fn require_result(verdict: Verdict) -> Result<()> {
    match verdict.reason {
        Reason::Desync => fail("the players' games differed"),
        _ if verdict.ranks.is_none() => fail("the match was abandoned"),
        _ => Ok(()),
    }
}

fn save_desync(report: &DesyncReport) {
    let time = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let whose = report
        .seat()
        .map_or("spectator".to_owned(), |seat| format!("seat{seat}"));
    let path = format!("desync-{time}-{}-{whose}.json", process::id());
    match report.save(&path) {
        Ok(()) => note(format_args!(
            "The games differ. Wrote {path}; give `diff` that, and another player's report or the replay."
        )),
        Err(error) => note(format_args!(
            "The games differ, and the report {path} cannot be written: {error}"
        )),
    }
}
