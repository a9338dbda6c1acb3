//! What each fault does to a match, and how it is undone.

use std::{net::SocketAddr, time::Duration};

use carom_netcode::Game;

use super::Trial;
use crate::testkit::{
    Fault, Injected,
    faults::{Cue, Planned},
};

impl<G: Game> Trial<'_, G> {
    /// Begins and undoes the faults that are due.
    pub fn inject(&mut self, now: Duration) {
        for planned in self.planned.iter_mut().filter(|_| self.saw_outcome.get()) {
            if let Cue::AfterOutcome(after) = planned.cue {
                planned.cue = Cue::At(now + after);
            }
        }
        while let Some(place) = self.lasting.iter().position(|&place| {
            self.played.faults[place].at + self.played.faults[place].lasts <= now
        }) {
            let injected = self.played.faults[self.lasting.remove(place)];
            self.undo(injected);
        }
        while let Some(place) = self
            .planned
            .iter()
            .position(|planned| matches!(planned.cue, Cue::At(at) if at <= now))
        {
            let Planned {
                lasts,
                target,
                fault,
                ..
            } = self.planned.remove(place);
            let client = match fault {
                Fault::Spectator => Some(self.clients.len()),
                _ => (!fault.is_the_servers()).then_some(target % self.clients.len()),
            };
            let injected = Injected {
                at: now,
                lasts,
                client,
                server: self.server_for(fault, target),
                fault,
            };
            if self.begin(injected) {
                self.lasting
                    .extend((!lasts.is_zero()).then_some(self.played.faults.len()));
                self.played.faults.push(injected);
            }
        }
    }

    /// Says whether the fault could be injected.
    fn begin(
        &mut self,
        injected @ Injected {
            at,
            lasts,
            client,
            fault,
            ..
        }: Injected,
    ) -> bool {
        let anyone_lied = self.clients.iter().any(|client| client.lied);
        let Some(target) = client.and_then(|client| self.clients.get_mut(client)) else {
            return self.begin_at_server(injected);
        };
        let process = &self.lab[target.handle];
        if process.client.status().is_over()
            || !process.alive && matches!(fault, Fault::Restart | Fault::Leave)
        {
            return false;
        }
        // In a cluster, the lab adds a byte to each datagram that goes up.
        let added = usize::from(self.lab.servers() > 1);
        let host = self.lab.host(target.handle);
        match fault {
            Fault::Outage { up, down } => {
                let pipes = [(up, &mut host.up), (down, &mut host.down)];
                pipes
                    .into_iter()
                    .filter(|pipe| pipe.0)
                    .for_each(|(_, pipe)| pipe.cut(at..at + lasts));
            }
            Fault::Narrow(link) => {
                (host.up.bottleneck, host.down.bottleneck) = (Some(link), Some(link))
            }
            Fault::SmallMtu(bytes) => (host.up.mtu, host.down.mtu) = (bytes + added, bytes),
            Fault::NewAddress => {
                host.address =
                    SocketAddr::from(([127, 1, 0, self.played.faults.len() as u8], 50_000)).into()
            }
            Fault::Freeze => (host.asleep, target.freezes) = (true, target.freezes + 1),
            Fault::Clock(rate) => host.clock_rate = rate,
            Fault::Restart => self.lab[target.handle].alive = false,
            // One who left before the start would only keep the rest in the lobby.
            Fault::Leave if self.started => {
                target.quit = true;
                self.lab[target.handle].client.leave();
            }
            // Liars who are a majority can make any result stand where there is no referee.
            Fault::Lie(lie) if target.is_player && !anyone_lied => {
                target.lied = true;
                target.switch.set(Some(lie));
            }
            _ => return false,
        }
        true
    }

    fn undo(&mut self, injected @ Injected { client, fault, .. }: Injected) {
        let Some(client) = client else {
            return self.undo_at_server(injected);
        };
        let target = &mut self.clients[client];
        let host = self.lab.host(target.handle);
        match fault {
            Fault::Narrow(_) => (host.up.bottleneck, host.down.bottleneck) = (None, None),
            Fault::Freeze => {
                (host.asleep, target.freezes) = (target.freezes > 1, target.freezes - 1)
            }
            Fault::Clock(_) => host.clock_rate = 1.0,
            Fault::Restart => self.restart(client),
            Fault::Spectator if !self.lab[target.handle].client.status().is_over() => {
                target.quit = true;
                self.lab[target.handle].client.leave();
            }
            _ => {}
        }
    }
}
