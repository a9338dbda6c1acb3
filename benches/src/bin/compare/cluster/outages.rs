//! Takes servers away from under a crowd, and times what its players see.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Result, bail, ensure};
use carom_netcode::{Log, Status};

use super::{
    JOINING, Options, Part, SERVERS,
    ageing::{AGE, age},
    crowd::{Crowd, Player},
    report::{Outage, Spread},
    start,
};
use crate::server::process::{ANY_PORT, Binary, Process};

/// How long the matches may take to come back. Their players give up soon after.
const PATIENCE: Duration = Duration::from_secs(35);
/// More ticks than can have been on their way from a server that has gone.
const NEW_TICKS: u32 = 30;
/// Play between one outage and the next.
const CALM: Duration = Duration::from_millis(1500);

struct Scene<'a> {
    binary: &'a Binary,
    crowd: Crowd,
    servers: Vec<Process>,
    store: Option<Process>,
}

/// What one player has seen since the signal.
#[derive(Clone, Default)]
struct Watch {
    ticks: u32,
    advanced_at: Duration,
    /// The longest time without a new confirmed tick, when that ended, and the next longest.
    pause: Duration,
    resumed_at: Duration,
    stall: Duration,
}

/// One row for each time that a server goes. The first to go in each way has the most matches.
pub fn measure(
    binary: &Binary,
    matches: usize,
    ways: &[Part],
    options: &Options,
) -> Result<Vec<Outage>> {
    eprintln!("ageing {matches} matches");
    let server = start(binary, ANY_PORT, None)?;
    let players = age(matches, server.address)?;
    let mut scene = Scene {
        binary,
        crowd: Crowd::new(server.address, AGE, options.round_trip())?,
        servers: vec![server],
        store: None,
    };
    for (number, player) in players.into_iter().enumerate() {
        scene.crowd.add(number, player);
    }
    scene.watch(scene.crowd.now(), None)?;
    let mut rows = Vec::new();
    for &way in ways {
        if way != Part::Restart && scene.store.is_none() {
            scene.store = Some(Process::store()?);
            scene.restart()?;
            scene.watch(scene.crowd.now(), None)?;
        }
        for _ in 0..options.rounds {
            rows.push(scene.outage(way)?);
        }
    }
    Ok(rows)
}

impl Scene<'_> {
    /// Kills the only server, and starts another at its address.
    fn restart(&mut self) -> Result<()> {
        let address = self.servers.remove(0).address;
        let new = start(self.binary, address, self.store.as_ref())?;
        self.servers.push(new);
        Ok(())
    }

    /// The matches at a server.
    fn matches_at(&self, server: SocketAddr) -> Vec<usize> {
        let is_there = |&game: &usize| self.crowd.player(2 * game).server() == server;
        (0..self.crowd.len() / 2).filter(is_there).collect()
    }

    fn outage(&mut self, way: Part) -> Result<Outage> {
        while self.store.is_some() && self.servers.len() < SERVERS {
            let new = start(self.binary, ANY_PORT, self.store.as_ref())?;
            self.servers.push(new);
        }
        (self.crowd).run(if self.store.is_some() { JOINING } else { CALM })?;
        let load = |&index: &usize| self.matches_at(self.servers[index].address).len();
        let busiest = (0..self.servers.len()).max_by_key(load).unwrap_or(0);
        let moved = self.matches_at(self.servers[busiest].address);
        let (signalled, frames) = (self.crowd.now(), self.crowd.frames);
        let (uploaded, mut leaving) = (self.uploaded(), None);
        let event = match way {
            Part::Restart => self.restart().map(|()| "restart")?,
            Part::Handover => {
                leaving.insert(self.servers.remove(busiest)).terminate()?;
                "handover"
            }
            _ => {
                drop(self.servers.remove(busiest));
                "failover"
            }
        };
        eprintln!("{event} of {} matches", moved.len());
        let dropped_before = self.total(Process::dropped_datagrams)?;
        let cpu_before = self.total(Process::cpu_time)?;
        let (watches, gone_at) = self.watch(signalled, leaving)?;
        let seconds = (self.crowd.now() - signalled).as_secs_f64();

        let worse = |game: usize, of: fn(&Watch) -> Duration| {
            of(&watches[2 * game]).max(of(&watches[2 * game + 1]))
        };
        let stall = |game| match moved.binary_search(&game) {
            Ok(_) => worse(game, |watch| watch.stall),
            Err(_) => worse(game, |watch| watch.pause),
        };
        let resumed = |&game| worse(game, |watch| watch.resumed_at) - signalled;
        let peaks = self.servers.iter().map(Process::peak_rss_mib);
        Ok(Outage {
            event,
            matches: moved.len(),
            pause: Spread::new(moved.iter().map(|&game| worse(game, |watch| watch.pause))),
            playing_again: Spread::new(moved.iter().map(resumed)),
            exit_seconds: (way == Part::Handover).then(|| (gone_at - signalled).as_secs_f64()),
            other_stalls: Spread::new((0..watches.len() / 2).map(stall)),
            uploaded_bytes_per_match: (self.uploaded() - uploaded) / moved.len(),
            dropped_datagrams: self.total(Process::dropped_datagrams)? - dropped_before,
            cpu_share: (self.total(Process::cpu_time)? - cpu_before).as_secs_f64() / seconds,
            peak_rss_mib: peaks
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .fold(0.0, f64::max),
            frames_per_second: f64::from(self.crowd.frames - frames) / seconds,
        })
    }

    fn uploaded(&self) -> usize {
        let players = (0..self.crowd.len()).map(|number| self.crowd.player(number));
        players.map(|player| player.uploaded).sum()
    }

    fn total<T: std::iter::Sum>(&self, of: fn(&Process) -> Result<T>) -> Result<T> {
        self.servers.iter().map(of).sum()
    }

    /// Runs until the server that is leaving has gone, and everyone has played on since. It gives
    /// what each saw, and when the server went.
    fn watch(
        &mut self,
        since: Duration,
        mut leaving: Option<Process>,
    ) -> Result<(Vec<Watch>, Duration)> {
        let new = |number| Watch {
            ticks: ticks(self.crowd.player(number)),
            advanced_at: since,
            resumed_at: since,
            ..Watch::default()
        };
        let mut watches = Vec::from_iter((0..self.crowd.len()).map(new));
        let mut gone: Option<(Duration, Vec<u32>)> = None;
        loop {
            if gone.is_none() && leaving.as_mut().map_or(Ok(true), Process::has_exited)? {
                let goals = watches.iter().map(|watch| watch.ticks + NEW_TICKS);
                gone = Some((self.crowd.now(), goals.collect()));
            }
            self.crowd
                .frame(|number, player, now| watches[number].look(player, now).map(|()| true))?;
            if let Some((gone_at, goals)) = &gone
                && (watches.iter().zip(goals)).all(|(watch, &goal)| watch.ticks >= goal)
            {
                return Ok((watches, *gone_at));
            }
            let is_late = self.crowd.now() > since + PATIENCE;
            ensure!(!is_late, "not every match came back");
        }
    }
}

fn ticks(player: &Player) -> u32 {
    player.client.log().map_or(0, Log::ticks)
}

impl Watch {
    fn look(&mut self, player: &Player, now: Duration) -> Result<()> {
        match player.client.status() {
            Status::Playing if ticks(player) > self.ticks => {
                let gap = now - self.advanced_at;
                self.stall = self.stall.max(self.pause.min(gap));
                if gap > self.pause {
                    (self.pause, self.resumed_at) = (gap, now);
                }
                (self.ticks, self.advanced_at) = (ticks(player), now);
            }
            Status::Ended(verdict) => bail!("a match ended: {verdict:?}"),
            _ => {}
        }
        Ok(())
    }
}
