//! The servers of a trial: their faults, their exits and their records.

use std::time::Duration;

use carom_netcode::Game;

use super::Trial;
use crate::testkit::{Fault, Injected, ServerState};

/// How long a stopping server repeats its results.
const LAST_WORD: Duration = Duration::from_millis(500);

impl<G: Game> Trial<'_, G> {
    /// The server of a cluster that a fault befalls: three times in four, one that has a match.
    pub fn server_for(&mut self, fault: Fault, target: usize) -> Option<usize> {
        let count = self.lab.servers();
        let is_one_servers = !matches!(fault, Fault::StoreDown | Fault::StoreWiped);
        let busy = (0..count).find(|&index| {
            let (server, state) = self.lab.machine(index);
            *state == ServerState::Running && server.metrics().matches_held > 0
        });
        let chosen = busy.filter(|_| !target.is_multiple_of(4));
        (count > 1 && fault.is_the_servers() && is_one_servers)
            .then(|| chosen.unwrap_or(target / 4 % count))
    }

    /// Says whether the fault could be injected.
    pub fn begin_at_server(&mut self, injected: Injected) -> bool {
        self.note_progress();
        let (index, at) = (injected.server.unwrap_or(0), injected.at);
        let (server, state) = self.lab.machine(index);
        match injected.fault {
            Fault::Spectator if self.records.is_empty() => self.add_client(false),
            Fault::StoreDown | Fault::StoreWiped => {}
            _ if *state != ServerState::Running || self.exit_by[index].is_some() => return false,
            Fault::ServerSuspended => *state = ServerState::Suspended,
            Fault::ServerCutOff | Fault::Partition { .. } => {}
            Fault::ServerDrained => {
                server.drain();
                self.exit_by[index] = Some(Duration::MAX);
            }
            Fault::ServerStopped => {
                server.stop(at);
                self.exit_by[index] = Some(at + LAST_WORD);
            }
            Fault::ServerKilled if self.started => *state = ServerState::Dead,
            Fault::ServerRestarted if self.started && self.has_key && !server.holds_records() => {
                self.lab.exit(index);
                self.note_progress();
            }
            _ => return false,
        }
        true
    }

    pub fn undo_at_server(&mut self, injected: Injected) {
        let index = injected.server.unwrap_or(0);
        match injected.fault {
            Fault::ServerKilled | Fault::ServerRestarted => self.restart_server(index),
            Fault::ServerSuspended => *self.lab.machine(index).1 = ServerState::Running,
            Fault::StoreWiped => self.lab.store.wipe(),
            _ => {}
        }
    }

    fn restart_server(&mut self, index: usize) {
        self.played.resumed += self.lab.machine(index).0.metrics().resumed;
        self.lab.restart(index);
    }

    /// Cuts just the links that the lasting faults cut.
    pub fn partition(&mut self) {
        let (mut stores, mut clients) = (Vec::new(), Vec::new());
        for injected in self.lasting.iter().map(|&place| self.played.faults[place]) {
            let index = injected.server.unwrap_or(0);
            let (store, cut) = match injected.fault {
                Fault::StoreDown | Fault::StoreWiped => {
                    stores.extend(0..self.lab.servers());
                    continue;
                }
                Fault::ServerCutOff => (true, u16::MAX),
                Fault::Partition { store, clients } => (store, clients),
                _ => continue,
            };
            stores.extend(store.then_some(index));
            clients.push((index, cut));
        }
        self.lab.store.unreachable = stores;
        for (number, client) in self.clients.iter().enumerate() {
            let cuts = clients.iter().filter(|(_, cut)| cut >> number & 1 == 1);
            self.lab.host(client.handle).unreachable = cuts.map(|cut| cut.0).collect();
        }
    }

    pub fn note_progress(&mut self) {
        for index in 0..self.lab.servers() {
            let server = self.lab.machine(index).0;
            self.started |= server.metrics().matches_started > 0;
            self.records
                .extend(std::iter::from_fn(|| server.poll_record()));
        }
    }

    /// Lets the servers exit that were told to go. Those of a cluster are started again.
    pub fn retire(&mut self, now: Duration) {
        for index in 0..self.lab.servers() {
            let (server, state) = self.lab.machine(index);
            let is_due = |by: Duration| now >= by || server.is_idle();
            if *state == ServerState::Running && self.exit_by[index].is_some_and(is_due) {
                self.lab.exit(index);
                self.note_progress();
                if self.lab.servers() > 1 {
                    self.restart_server(index);
                    self.exit_by[index] = None;
                }
            }
        }
    }

    /// Sends everyone home, and requires the servers to forget them.
    pub fn clear_up(&mut self) -> Result<(), String> {
        self.clients
            .iter()
            .for_each(|client| self.lab[client.handle].client.leave());
        let mut left = None;
        for _ in 0..240 {
            self.lab.run(Duration::from_secs(1));
            self.retire(self.lab.now());
            self.note_progress();
            left = (0..self.lab.servers()).find_map(|index| {
                let (server, state) = self.lab.machine(index);
                let metrics = server.metrics();
                let held = metrics.connections + metrics.matches_held + metrics.spectators;
                (*state == ServerState::Running && held > 0).then_some(metrics)
            });
            if left.is_none() {
                for index in 0..self.lab.servers() {
                    self.played.resumed += self.lab.machine(index).0.metrics().resumed;
                }
                return Ok(());
            }
        }
        Err(format!(
            "a server still holds something when everyone has gone: {left:?}"
        ))
    }
}
