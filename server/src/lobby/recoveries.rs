//! Gathers the players of a match that has lost its server, and starts it again.

use std::time::Duration;

use carom_netcode::{
    Destination, Refusal,
    internal::{Greeting, Knowledge},
};
use rand_core::RngCore;
use tracing::{info, warn};

use super::{GroupKey, Lobby, directory::Name};
use crate::{
    cluster::store::Claim,
    limits::{RECEIPT_LIFE, REJOINS, TURNS, with_spare},
    matches::{Progress, Recovery},
    receipts::{Issuer, Keys, Run, Snapshot},
    sessions::{SessionId, State},
};

/// The last epoch of a match that was dropped here, or that a recovery was tried from.
pub(super) struct Past {
    epoch: u32,
    /// Whether it was dropped with no result, and so may be taken up again, even here.
    is_dropped: bool,
    at: Duration,
}

impl Lobby {
    /// Takes the date, as the time since 1970. With a lasting key, that starts the receipts.
    pub fn set_date(&mut self, now: Duration, date: Duration) {
        if let Some(key) = &self.config.key {
            let issuer = self.issuer.get_or_insert_with(|| Issuer {
                keys: Keys::new(key),
                run: Run {
                    id: self.random.next_u64().max(1),
                    place: 0,
                },
                since: now,
                clock: (now, date),
            });
            issuer.clock = (now, date);
        }
    }

    /// Whether the server that has a match by this snapshot has given it up, or is dead.
    fn may_resume(&self, now: Duration, snapshot: &Snapshot) -> bool {
        let host = snapshot.host;
        match &self.cluster {
            _ if host.id == self.run() => snapshot.is_handover || self.was_dropped(snapshot),
            Some(cluster) if host.place != cluster.own.run.place => {
                cluster.is_complete(now) && cluster.other(now, host.id).is_none()
            }
            _ => true,
        }
    }

    fn has_tried(&self, snapshot: &Snapshot) -> bool {
        let past = self.pasts.get(&snapshot.seed);
        past.is_some_and(|past| past.epoch >= snapshot.version.0) && !self.was_dropped(snapshot)
    }

    fn was_dropped(&self, snapshot: &Snapshot) -> bool {
        let past = self.pasts.get(&snapshot.seed);
        past.is_some_and(|past| past.is_dropped && past.epoch == snapshot.version.0)
    }

    pub(super) fn remember(&mut self, at: Duration, seed: u64, epoch: u32, is_dropped: bool) {
        self.pasts.insert(
            seed,
            Past {
                epoch,
                is_dropped,
                at,
            },
        );
    }

    /// Whether a session's receipt gives its match to this server.
    pub(super) fn is_handed_here(&self, id: SessionId) -> bool {
        let snapshot = match self.sessions[id].state {
            State::Returning { seed, .. } => self.recoveries.get(&seed).map(|own| &own.snapshot),
            _ => (self.sessions[id].details.receipt.as_ref()).map(|own| &own.snapshot),
        };
        snapshot
            .is_some_and(|own| own.is_handover && own.host.id == self.run() && !self.has_tried(own))
    }

    /// Starts to take up the match of a session's receipt, or sends it to who has that or should.
    /// `owner` is the run that the store names for it. Says whether it did either.
    pub(super) fn try_recovery(
        &mut self,
        now: Duration,
        id: SessionId,
        greeting: &Greeting,
        owner: Option<u64>,
    ) -> bool {
        let Some(receipt) = self.sessions[id].details.receipt.clone() else {
            return false;
        };
        let (manifest, snapshot, run) = (&receipt.manifest, &receipt.snapshot, self.run());
        if let Some(host) = self.address_of(now, snapshot.host.id) {
            // It was claimed here while that server seemed dead.
            if owner == Some(run) {
                self.set(&Name::Match(manifest.seed), snapshot.host.id);
            }
            self.redirect(now, id, Some(host));
            return true;
        }
        if !self.may_resume(now, snapshot) || self.has_tried(snapshot) {
            return false;
        }
        // The others may have it by now, so a server that cannot ask lets them be tried first.
        if self.was_dropped(snapshot) && self.lease(now).is_none() && greeting.moves == 0 {
            return false;
        }
        // No other server takes a match from one that is alive, unless it is handed over.
        let is_handed = self.is_handed_here(id);
        let is_own = is_handed || self.was_dropped(snapshot);
        let has_room =
            self.running + self.recoveries.len() < with_spare(self.config.limits.matches);
        let spec = self.config.spec_of(manifest);
        let spec = spec.filter(|_| {
            has_room && (is_own || self.draining.is_none() || !self.can_pass_on(now, greeting))
        });
        if self.linked(now).is_some() && !(spec.is_some() && (is_handed || owner == Some(run))) {
            // The store settles where the players meet.
            let chosen = if is_own {
                run
            } else {
                self.choose(now, manifest.spec.0)
            };
            if chosen != run || spec.is_some() {
                let claim = Claim {
                    replaces: owner,
                    ..Claim::keep(chosen, 1)
                };
                self.ask(now, id, &Name::Match(manifest.seed), Some(claim));
                return true;
            }
        }
        let Some(spec) = spec else {
            return false;
        };
        self.recoveries
            .insert(manifest.seed, Recovery::new(now, &receipt, spec));
        self.index_recovery(manifest.seed);
        self.enter_recovery(now, id, greeting);
        self.uploads.waiting.push_back(manifest.seed);
        self.start_uploads(now);
        // One of its players may never have heard that it began, and be waiting in its room.
        if let Some(room) = manifest.room.clone() {
            self.set(&Name::Group(GroupKey::Room(room.clone())), run);
            self.clear_room(now, room);
        }
        true
    }

    fn index_recovery(&mut self, seed: u64) {
        let players = self.recoveries[&seed].manifest.players.iter().flatten();
        for secret in players.map(|player| player.secret).collect::<Vec<_>>() {
            if self.returning.insert(secret, seed) != Some(seed) {
                self.set(&Name::Seat(secret), self.run());
            }
        }
    }

    /// Seats a player in the recovery of its match, and says whether there is one.
    pub(super) fn enter_recovery(
        &mut self,
        now: Duration,
        id: SessionId,
        greeting: &Greeting,
    ) -> bool {
        let receipt = self.sessions[id].details.receipt.clone();
        let seed = match &greeting.held {
            Some(held) => Some(held.seed).filter(|_| held.knowledge != Knowledge::Result),
            None => self.returning.get(&greeting.secret).copied(),
        };
        let Some((seed, recovery)) =
            seed.and_then(|seed| Some((seed, self.recoveries.get_mut(&seed)?)))
        else {
            return false;
        };
        let is_newer = receipt
            .as_ref()
            .is_some_and(|receipt| recovery.learn(receipt));
        let Some(seat) = recovery.manifest.seat_of(&greeting.secret) else {
            return false;
        };
        match recovery.session(seat) {
            Some(seated) if self.sessions.is_newer(seated, id) => {
                self.refuse(now, id, Refusal::Replaced)
            }
            _ if !recovery.returns(seat).take(now, REJOINS) => self.close(now, id),
            old => {
                recovery.leave(seat, false);
                recovery.enter(seat, id, greeting, receipt.as_deref());
                if let Some(old) = old {
                    self.sessions.refuse(now, old, Refusal::Replaced);
                }
                let seat = seat as u8;
                self.sessions[id].enter(now, State::Returning { seed, seat });
            }
        }
        if is_newer {
            self.index_recovery(seed);
        }
        self.advance_recovery(now, seed);
        true
    }

    pub(super) fn read_block(
        &mut self,
        now: Duration,
        (seed, seat): (u64, usize),
        first: u32,
        block: &[u8],
    ) {
        let recovery = self.recoveries.get_mut(&seed);
        if recovery.is_some_and(|recovery| recovery.read_block(now, seat, first, block)) {
            self.advance_recovery(now, seed);
        } else {
            self.fail_recovery(now, seed, "a player sent a log that was not asked for");
        }
    }

    /// Looks at this sweep's share of the recoveries.
    pub(super) fn sweep_recoveries(&mut self, now: Duration) {
        self.start_uploads(now);
        let is_due = |seed: &u64| seed % TURNS as u64 == self.turn as u64;
        for seed in Vec::from_iter(self.recoveries.keys().copied().filter(is_due)) {
            self.advance_recovery(now, seed);
        }
        // Its last server may have issued receipts for a while, and by a clock that was ahead.
        if self.turn == 0 {
            self.pasts
                .retain(|_, past| now < past.at + 3 * RECEIPT_LIFE);
        }
    }

    pub(super) fn advance_recovery(&mut self, now: Duration, seed: u64) {
        let Some(snapshot) = self.recoveries.get(&seed).map(|own| &own.snapshot) else {
            return;
        };
        if !self.may_resume(now, snapshot) {
            return self.abort_recovery(now, seed, self.address_of(now, snapshot.host.id));
        }
        let (Some(recovery), Some(issuer)) = (self.recoveries.get_mut(&seed), &self.issuer) else {
            return;
        };
        match recovery.advance(now, issuer, &mut self.sessions) {
            Progress::Waiting => {}
            Progress::Failed(cause) => self.fail_recovery(now, seed, cause),
            Progress::Ready => self.resume(now, seed),
        }
    }

    /// Takes a recovery out of every index. One that is `done` is not tried again.
    fn remove_recovery(&mut self, now: Duration, seed: u64, done: bool) -> Option<Recovery> {
        let recovery = self.recoveries.remove(&seed)?;
        for player in recovery.manifest.players.iter().flatten() {
            if self.returning.get(&player.secret) == Some(&seed) {
                self.returning.remove(&player.secret);
            }
        }
        if done {
            self.remember(now, seed, recovery.snapshot.version.0, false);
        }
        Some(recovery)
    }

    /// Gives up a match that belongs at another server after all.
    pub(super) fn abort_recovery(&mut self, now: Duration, seed: u64, to: Option<Destination>) {
        for id in self
            .remove_recovery(now, seed, false)
            .iter()
            .flat_map(Recovery::sessions)
        {
            self.redirect(now, id, to.clone());
        }
    }

    fn fail_recovery(&mut self, now: Duration, seed: u64, cause: &str) {
        warn!("a match could not be taken up again: {cause}");
        self.metrics.lost += 1;
        for id in self
            .remove_recovery(now, seed, true)
            .iter()
            .flat_map(Recovery::sessions)
        {
            self.refuse(now, id, Refusal::UnknownTicket);
        }
    }

    fn resume(&mut self, now: Duration, seed: u64) {
        self.metrics.resumed += 1;
        let (recovery, number) = (self.remove_recovery(now, seed, true), self.last_number());
        let (Some(recovery), Some(issuer)) = (recovery, &self.issuer) else {
            return;
        };
        let returned = Vec::from_iter(recovery.sessions());
        let game = recovery.into_match(now, number, issuer, &mut self.sessions);
        info!(
            r#match = number,
            ticks = game.log().ticks(),
            "match resumed"
        );
        let room = game.room.clone();
        self.install(now, game);
        for id in returned {
            self.sessions[id].enter(now, State::Locating);
            self.locate(now, id);
        }
        if let Some(room) = room {
            self.clear_room(now, room);
        }
    }
}
