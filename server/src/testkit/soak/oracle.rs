//! What must be true when a match has settled, given the faults that it had.

use std::time::Duration;

use carom_netcode::{
    Absence, Failure, Game, GameInfo, Log, Playback, Reason, Recording, Refusal, Replay, Status,
    Verdict, internal::seed, netem::Profile,
};

use super::Trial;
use crate::testkit::{Fault, Injected, participant::Process};

/// How long a link may take to carry packets again after a fault. The player is not there yet, so
/// this counts as part of it.
const RECOVERY: Duration = Duration::from_secs(2);
/// The silence after which a client gives up: on a server that it has reached, and on one it has not.
const GIVE_UP: Duration = Duration::from_secs(40);
const FIRST_GIVE_UP: Duration = Duration::from_secs(5);
/// How long all may be away, and a seat absent from a game that plays on.
const AWAY: Duration = Duration::from_secs(30);
/// The most that a faultless player on a cable may stall in a game that plays on.
const MAX_STALL: Duration = Duration::from_millis(250);
/// What a handover may add to that. The slowest player's link sets it.
const MAX_HANDOVER: Duration = Duration::from_secs(2);

macro_rules! require {
    ($holds:expr, $($why:tt)*) => {
        if !$holds {
            return Err(format!($($why)*));
        }
    };
}

impl<G: Game> Trial<'_, G> {
    /// Sends everyone home, and fails with the first promise that was broken.
    pub fn settle(&mut self) -> Result<(), String> {
        let endings = Vec::from_iter(self.processes().map(|(_, process)| process.client.status()));
        // A record may wait until nobody can bring its match back.
        self.clear_up()?;
        self.judge(&endings)
    }

    fn judge(&mut self, endings: &[Status]) -> Result<(), String> {
        let lied = self.clients.iter().any(|client| client.lied);
        let players = self
            .clients
            .iter()
            .filter(|client| client.is_player)
            .count() as u64;
        for client in &self.clients {
            client.switch.set(None);
            let client = &mut self.lab[client.handle].client;
            self.played.desync |= client.take_desync().is_some() && !lied;
            self.played.stalled_ticks += client.stats().stalled_ticks;
        }
        self.played.stalled_ticks /= players;
        require!(!self.played.desync, "two games differed, and nobody lied");

        // A match that nobody heard of before its server died is followed by another.
        let mut seeds =
            Vec::from_iter(self.processes().filter_map(|(_, process)| seed_of(process)));
        seeds.extend(self.records.iter().map(|record| record.recording.seed));
        seeds.sort_unstable();
        seeds.dedup();
        seeds
            .into_iter()
            .try_for_each(|seed| self.judge_match(seed))?;
        let mut programs = self.processes().zip(endings);
        programs
            .try_for_each(|((client, process), &status)| self.judge_status(client, process, status))
    }

    fn judge_match(&self, seed: u64) -> Result<(), String> {
        let processes = || (self.processes()).filter(|(_, process)| seed_of(process) == Some(seed));
        let records = self.records.iter().map(|record| &record.recording);
        let records = Vec::from_iter(records.filter(|recording| recording.seed == seed));
        // A server that is stopped abandons its matches. Players who never hear of it may go on elsewhere.
        let (mut all, stopped) = (
            records.iter(),
            self.had(|fault| fault == Fault::ServerStopped),
        );
        let record = all.next_back().copied();
        require!(
            all.all(|earlier| stopped && earlier.verdict.ranks.is_none()),
            "the match has two records"
        );
        let mut verdict = record.map(|recording| recording.verdict);
        for (client, process) in processes() {
            if let Status::Ended(own) = process.client.status() {
                let other = *verdict.get_or_insert(own);
                require!(
                    own == other || records.iter().any(|earlier| earlier.verdict == own),
                    "client {client} has {own:?}, and the server or another client {other:?}"
                );
            }
        }
        require!(
            record.is_some() || self.has_moved() || self.had(|fault| fault == Fault::ServerDrained),
            "the match never ended"
        );

        // With no record, the longest log of the last server to have the match stands in for one.
        let has_ended = |process: &Process<G>| matches!(process.client.status(), Status::Ended(_));
        let fullest = processes().max_by_key(|&(client, process)| {
            let is_sound = has_ended(process) && !self.clients[client].lied;
            (
                is_sound,
                has_ended(process),
                process.client.log().map(Log::ticks),
            )
        });
        let replayed = || fullest?.1.client.replay().as_deref().cloned();
        let Some(truth) = record.cloned().or_else(replayed) else {
            return Ok(());
        };
        let events = events_of::<G>(&truth)?;
        for (client, process) in processes() {
            // What was confirmed only to a program that was killed, or left, cannot come back with a match.
            let has_left = process.client.status() == Status::Failed(Failure::Left);
            if (!process.alive || has_left) && self.played.resumed > 0 {
                continue;
            }
            let is_refused = process.client.failure() == Some(Refusal::UnknownTicket.into());
            if is_refused && self.may_have_split() {
                continue;
            }
            self.judge_replay(client, process, &truth)?;
            if !self.clients[client].lied {
                let faultless = self.played.faults.is_empty() && process.from_the_start;
                judge_events(client, process, &events, faultless)?;
            }
        }
        verdict.map_or(Ok(()), |_| self.judge_verdict(&truth))
    }

    /// Whether a server may have lost a match, or been taken for dead.
    pub fn has_moved(&self) -> bool {
        self.had(|fault| match fault {
            Fault::ServerKilled | Fault::ServerRestarted | Fault::ServerStopped => true,
            _ => fault.is_the_servers() && self.lab.servers() > 1,
        })
    }

    /// Whether a player may have come to a server that was cut off, before its lease ran out, while
    /// the rest took the match elsewhere. It is then turned away, or the match is dropped.
    fn may_have_split(&self) -> bool {
        let splits = |fault| matches!(fault, Fault::Partition { store: true, clients } if clients != u16::MAX);
        matches!(G::ABSENCE, Absence::PlayOn { .. }) && self.played.resumed > 0 && self.had(splits)
    }

    /// Whether the match had ended, or all but, by the last tick that a program holds.
    fn is_at_the_end(&self, process: &Process<G>) -> bool {
        let ticks = |process: &Process<G>| process.client.log().map_or(0, Log::ticks);
        let longest = self.processes().map(|(_, other)| ticks(other)).max();
        let is_absent = matches!(G::ABSENCE, Absence::PlayOn { .. });
        is_absent || longest <= Some(ticks(process) + G::TICK_RATE)
    }

    /// Whether a match that moved may rightly have been lost: for want of a key, of time, or of a
    /// player who could vouch for it.
    fn may_be_lost(&self) -> bool {
        let has_gone = self
            .clients
            .iter()
            .any(|client| client.is_player && client.quit);
        self.has_moved()
            && (!self.has_key
                || has_gone
                || self.processes().any(|(_, process)| {
                    matches!(
                        process.client.failure(),
                        Some(Failure::Refused(Refusal::Removed(_)))
                    )
                })
                || self.may_have_split()
                || self.lab.servers() == 1 && self.had(|fault| fault == Fault::ServerDrained)
                || self.had(|fault| matches!(fault, Fault::Restart | Fault::ServerStopped))
                || self.lost(|_| true) >= AWAY)
    }

    /// Every program that ran, with whose it was.
    fn processes(&self) -> impl Iterator<Item = (usize, &Process<G>)> {
        self.clients.iter().enumerate().flat_map(|(index, client)| {
            client
                .killed
                .iter()
                .chain([&self.lab[client.handle]])
                .map(move |process| (index, process))
        })
    }

    fn had(&self, test: impl Fn(Fault) -> bool) -> bool {
        self.played
            .faults
            .iter()
            .any(|injected| test(injected.fault))
    }

    /// For how long some faults kept a client and the server apart, or may have.
    fn lost(&self, whose: impl Fn(&Injected) -> bool) -> Duration {
        let faults = self.played.faults.iter();
        faults.filter(|injected| whose(injected)).map(length).sum()
    }

    /// The same for a client's own faults, by its own clock. A fast one costs nothing by itself,
    /// but in an outage it makes the client give up that much sooner.
    fn lost_by(&self, client: usize) -> Duration {
        let faults = self.played.faults.iter();
        let was_restarted = !self.clients[client].killed.is_empty();
        // A server cannot tell a path that is cut from a player's own outage.
        let own = faults.filter(|injected| match injected.fault {
            Fault::Partition { clients, .. } => clients >> client & 1 == 1,
            // A program that is started again knows only the server that it first called.
            _ if injected.server == Some(client % self.lab.servers()) => was_restarted,
            _ => injected.client == Some(client),
        });
        let gained = |during: &Injected, clock: &Injected| {
            let Fault::Clock(rate @ 1.0..) = clock.fault else {
                return Duration::ZERO;
            };
            let end = (during.at + length(during)).min(clock.at + clock.lasts);
            end.saturating_sub(during.at.max(clock.at))
                .mul_f64(rate - 1.0)
        };
        own.clone()
            .filter(|injected| !matches!(injected.fault, Fault::Clock(1.0..)))
            .map(|away| {
                length(away)
                    + own
                        .clone()
                        .map(|clock| gained(away, clock))
                        .sum::<Duration>()
            })
            .sum()
    }

    fn judge_status(
        &self,
        client: usize,
        process: &Process<G>,
        status: Status,
    ) -> Result<(), String> {
        let own = &self.clients[client];
        let apart = self.lost(|injected| injected.client.is_none_or(|whose| whose == client));
        // A server that goes just after the end takes the result from those who have not heard it.
        let mut statuses = self.processes().map(|(_, other)| other.client.status());
        let missed_the_end = self.has_moved()
            && !apart.is_zero()
            && statuses.any(|status| matches!(status, Status::Ended(_)))
            && self.is_at_the_end(process);
        let server_went = self.may_be_lost() || missed_the_end;
        let mut records = self.records.iter();
        let was_removed =
            own.lied && records.any(|record| !record.recording.verdict.removed.is_empty());
        // A draining server waits for those who are still its players, and for nobody else.
        let turned_away = self.had(|fault| fault == Fault::ServerDrained)
            && (!own.is_player || was_removed || process.client.view().is_none() || apart >= AWAY);
        let justified = match status {
            Status::Ended(_) => true,
            Status::Failed(Failure::Left) => own.quit,
            Status::Failed(Failure::NoServer) => {
                server_went || turned_away || apart >= FIRST_GIVE_UP
            }
            Status::Failed(Failure::ServerLost | Failure::Refused(Refusal::UnknownTicket)) => {
                server_went || turned_away || apart >= GIVE_UP
            }
            Status::Failed(Failure::Refused(Refusal::ShuttingDown)) => server_went || turned_away,
            Status::Failed(Failure::Refused(Refusal::Removed(_))) => own.lied,
            // Its seat went to its own earlier program, or the room started without it.
            Status::Failed(Failure::Refused(Refusal::RoomBusy)) => {
                !self.played.faults.is_empty() || !process.from_the_start
            }
            Status::Failed(_) => false,
            _ => !process.alive,
        };
        require!(
            justified,
            "client {client} ended as {status:?}, with {:.1} s of faults between it and the server",
            apart.as_secs_f64()
        );

        let faultless =
            apart.is_zero() && process.from_the_start && own.link == Profile::LAN && !own.lied;
        // A match that is handed over goes on only once two of its players are there.
        let is_sound =
            |other: &usize| self.clients[*other].is_player && self.lost_by(*other).is_zero();
        let may_wait =
            self.played.resumed > 0 && (0..self.clients.len()).filter(is_sound).count() < 2;
        if faultless && !may_wait && matches!(G::ABSENCE, Absence::PlayOn { .. }) {
            let stats = process.client.stats();
            let stalled = GameInfo::of::<G>().time_of(stats.stalled_ticks as u32);
            require!(
                stats.absent_ticks == 0
                    && stalled <= MAX_STALL + MAX_HANDOVER * self.played.resumed as u32,
                "client {client} suffered for another's faults: {stats:?}"
            );
        }
        Ok(())
    }

    fn judge_replay(
        &self,
        client: usize,
        process: &Process<G>,
        truth: &Recording,
    ) -> Result<(), String> {
        let Some(log) = process.client.log() else {
            return Ok(());
        };
        let common = log.ticks().min(truth.log.ticks());
        let decided =
            matches!(truth.verdict.reason, Reason::Decided(_)) || truth.verdict.checksum.is_some();
        require!(
            same_start(log, &truth.log, common) && (common == log.ticks() || decided),
            "client {client} confirmed ticks that the server has not"
        );
        let Some(replay) = process.client.replay().filter(|replay| **replay != *truth) else {
            return Ok(());
        };
        if let Status::Ended(_) = process.client.status() {
            // Only its checksums may be missing, and only if its game was not the true one.
            let whole = Recording {
                checksums: truth.checksums.clone(),
                ..Recording::clone(&replay)
            };
            require!(
                self.clients[client].lied && whole == *truth,
                "client {client}'s replay is not the server's"
            );
        }
        replay
            .verify()
            .map_err(|mismatch| format!("client {client}'s replay fails: {mismatch}"))
    }

    fn judge_verdict(&self, recording: &Recording) -> Result<(), String> {
        let Verdict {
            ranks,
            reason,
            removed,
            claims,
            ..
        } = recording.verdict;
        // A seat's name is its client's number.
        let client_in = |seat: usize| recording.names[seat].as_str().parse::<usize>().ok();
        for seat in removed.iter() {
            require!(
                client_in(seat).is_some_and(|client| self.clients[client].lied),
                "seat {seat} was honest, and was removed for a foul"
            );
        }
        let (lied, quit) = (
            self.clients.iter().any(|client| client.lied),
            self.clients.iter().any(|client| client.quit),
        );
        require!(
            lied || claims.disputed == 0,
            "a claim was disputed, and nobody lied"
        );
        let pause = if let Absence::Pause(pause) = G::ABSENCE {
            pause
        } else {
            AWAY
        };
        match reason {
            Reason::Decided(_) => {}
            Reason::Timeout | Reason::Foul(_) => {
                let losers = (0..recording.names.len()).filter(|&seat| {
                    ranks.is_some_and(|ranks| ranks[seat] > 1) && !removed.contains(seat)
                });
                for client in losers.filter_map(client_in) {
                    let own = self.lost_by(client);
                    let justified =
                        own >= pause || self.clients[client].quit || self.clients[client].lied;
                    require!(
                        justified,
                        "client {client} lost by timeout with {:.1} s of faults",
                        own.as_secs_f64()
                    );
                }
                require!(
                    reason == Reason::Timeout || !removed.is_empty(),
                    "a foul, and nobody removed"
                );
            }
            Reason::Desync => require!(lied && !self.soak.refereed, "a desync, and nobody lied"),
            Reason::Abandoned => {
                let (all, stopped) = (
                    self.lost(|_| true),
                    self.had(|fault| fault == Fault::ServerStopped),
                );
                let mut players = self.clients.iter().filter(|client| client.is_player);
                let deserted = players.all(|client| client.quit);
                require!(
                    stopped
                        || deserted
                        || all >= pause
                        || quit && all >= FIRST_GIVE_UP
                        || lied && quit,
                    "abandoned, with {:.1} s of faults",
                    all.as_secs_f64()
                );
            }
        }
        Ok(())
    }
}

fn length(injected: &Injected) -> Duration {
    match injected.fault {
        Fault::Spectator | Fault::SmallMtu(_) | Fault::Lie(_) | Fault::ServerDrained => {
            Duration::ZERO
        }
        _ => injected.lasts + RECOVERY,
    }
}

fn same_start(ours: &Log, theirs: &Log, ticks: u32) -> bool {
    ours.prefix(ticks) == theirs.prefix(ticks)
}

/// Verifies a recording, and gives the identities of its events.
fn events_of<G: Game>(recording: &Recording) -> Result<Vec<u64>, String> {
    let failed = |cause: &dyn std::fmt::Display| format!("the server's replay fails: {cause}");
    // The file is slow to compress, so one match in sixteen goes through it.
    let replay = match recording.seed % 16 {
        0 => Replay::<G>::from_bytes(&recording.to_bytes()),
        _ => Replay::new(recording.clone()),
    };
    let replay = replay.map_err(|error| failed(&error))?;
    require!(
        *replay == *recording,
        "the server's replay is changed by its file"
    );
    replay.verify().map_err(|mismatch| failed(&mismatch))?;
    let (mut playback, mut events) = (Playback::new(replay), Vec::new());
    while playback.step(|event| events.push(G::identify(&event))) {}
    Ok(events)
}

/// Every event that a client was told is confirmed happened, in that order.
fn judge_events<G: Game>(
    client: usize,
    process: &Process<G>,
    events: &[u64],
    faultless: bool,
) -> Result<(), String> {
    let mut rest = events.iter();
    require!(
        process
            .confirmed
            .iter()
            .all(|told| rest.any(|event| event == told)),
        "client {client} had a confirmed event taken back"
    );
    if let Status::Ended(_) = process.client.status() {
        require!(
            process.predicted.is_empty(),
            "client {client} has a prediction that was never settled"
        );
        // One that was seated late is silent about what came before, and a spectator may skip.
        let whole = if faultless {
            process.confirmed == events
        } else {
            events.ends_with(&process.confirmed)
        };
        require!(
            whole
                || process
                    .client
                    .view()
                    .is_some_and(|view| view.seat.is_none()),
            "client {client} missed an event"
        );
    }
    Ok(())
}

fn seed_of<G: Game>(process: &Process<G>) -> Option<u64> {
    seed(&process.client)
}
