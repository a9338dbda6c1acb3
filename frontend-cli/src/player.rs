//! A session that a bot controls, in either protocol, and the story of its match.

use std::{process, time::Duration, time::UNIX_EPOCH};

use anyhow::Result;
use carom_net::{
    Client, ClientConfig, DesyncReport, Reason, Replay, Session, Status, Ticket, Verdict,
    json::JsonClient, udp,
};
use carom_sim::{Bot, Level, Seat};

use crate::{
    options::ReplayFile,
    output::{Format, fail, note},
    summary::{Summary, clock, labels, score},
};

/// A session, and what only some kinds of session have.
pub trait Connection: Session {
    fn replay(&self) -> Option<Replay>;

    fn take_desync(&mut self) -> Option<DesyncReport> {
        None
    }

    fn ticket(&self) -> Option<Ticket> {
        None
    }
}

impl Connection for Client {
    fn replay(&self) -> Option<Replay> {
        self.replay()
    }

    fn take_desync(&mut self) -> Option<DesyncReport> {
        self.take_desync()
    }

    fn ticket(&self) -> Option<Ticket> {
        self.ticket()
    }
}

impl Connection for JsonClient {
    fn replay(&self) -> Option<Replay> {
        self.replay()
    }
}

pub fn native(config: ClientConfig) -> Result<Box<dyn Connection>> {
    Ok(Box::new(Client::new(config, udp::random_seed()?)))
}

/// A player, or a spectator, whose bot is never asked for an input.
pub struct Player {
    pub session: Box<dyn Connection>,
    /// One for each seat, so that two players with the same seed do not mirror each other.
    bots: [Bot; 2],
    /// The health that was last told.
    told: Option<[u16; 2]>,
}

impl Player {
    pub fn new(session: Box<dyn Connection>, seed: u64) -> Self {
        Self {
            session,
            bots: [seed, !seed].map(|seed| Bot::new(seed, Level::Normal)),
            told: None,
        }
    }

    pub fn advance(&mut self, now: Duration) {
        self.session
            .advance(now, &mut |world, seat| self.bots[seat].input(world, seat));
        while self.session.poll_event().is_some() {}
        if let Some(report) = self.session.take_desync() {
            save_desync(&report);
        }
    }

    /// Tells who is playing, and then each hit once both sides have reported it.
    pub fn narrate(&mut self, format: Format) {
        let Some(view) = self.session.view() else {
            return;
        };
        if self.told == Some(view.health) {
            return;
        }
        let (names, health) = (&labels(view.names), view.health);
        let Some(before) = self.told.replace(health) else {
            return format.tell(format_args!("{} against {}.", names[0], names[1]));
        };
        for seat in Seat::BOTH
            .into_iter()
            .filter(|&seat| health[seat] < before[seat])
        {
            let (time, shooter) = (clock(view.world.tick()), &names[seat.other()]);
            format.tell(format_args!(
                "{time:>8}  {shooter} hits {}: {}",
                names[seat],
                score(names, health)
            ));
        }
    }

    pub fn is_done(&self) -> bool {
        matches!(self.session.status(), Status::Ended(_) | Status::Failed(_))
    }

    /// The result, or why there is none.
    pub fn summary(&self, server: &str) -> Result<Summary> {
        match (self.session.status(), self.session.view()) {
            (Status::Ended(verdict), Some(view)) => Ok(Summary {
                verdict,
                names: view.names.clone(),
                own: view.seat.map(|seat| (seat, self.session.stats())),
            }),
            (Status::Failed(failure), _) => fail(format_args!("{server}: {failure}")),
            _ => fail(format_args!("{server}: the match never ended")),
        }
    }

    pub fn save_replay(&self, file: &ReplayFile) -> Result<()> {
        if file.path.is_none() {
            return Ok(());
        }
        match self.session.replay() {
            Some(replay) => file.save(&replay),
            None => fail(
                "no replay was saved: the rival was not a Carom client, so inputs do not determine the match",
            ),
        }
    }
}

pub fn require_result(verdict: Verdict) -> Result<()> {
    if verdict.reason == Reason::Abandoned {
        fail("the match was abandoned")
    } else {
        Ok(())
    }
}

fn save_desync(report: &DesyncReport) {
    let (time, seat) = (
        UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(),
        report.seat().map_or(0, Seat::index),
    );
    let path = format!("desync-{time}-{}-seat{seat}.json", process::id());
    match report.save(&path) {
        Ok(()) => note(format_args!(
            "The two games differ. Wrote {path}; give it and the rival's report to `carom diff`."
        )),
        Err(error) => note(format_args!(
            "The two games differ, and the report {path} cannot be written: {error}"
        )),
    }
}
