//! Gathers the players of a match that has lost its server, and starts it again.

use std::time::Duration;

use carom_netcode::{
    Destination, Refusal,
    internal::{Greeting, Knowledge},
};
use rand_core::RngCore;
use tracing::{info, warn};

use super::{GroupKey, Lobby, authority::Fate, directory::Name};
use crate::{
    cluster::store::Claim,
    limits::{REJOINS, TURNS, with_spare},
    matches::{Progress, Recovery},
    receipts::{Issuer, Keys, Manifest, Run},
    sessions::{SessionId, State},
};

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
        // It is here already, and has no seat for this player.
        if self.recoveries.contains_key(&manifest.seed) || self.seeds.contains_key(&manifest.seed) {
            return false;
        }
        if let Some(host) = self.address_of(now, snapshot.host.id)
            && !self.was_dropped(snapshot)
        {
            // It was claimed here while that server seemed dead.
            if owner == Some(run) {
                self.set(&Name::Match(manifest.seed), snapshot.host.id);
            }
            self.redirect(now, id, Some(host));
            return true;
        }
        if !self.may_resume(now, snapshot) {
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
        let known = self.pasts.get(&manifest.seed).map(|past| past.epoch);
        self.recoveries
            .insert(manifest.seed, Recovery::new(now, &receipt, spec, known));
        self.index_recovery(manifest.seed);
        self.enter_recovery(now, id, greeting);
        self.uploads.waiting.push_back(manifest.seed);
        self.start_uploads(now);
        // One of its players may never have heard that it began, and be waiting in its room.
        if let Some(room) = manifest.room.clone() {
            self.inherit(&Name::Group(GroupKey::Room(room.clone())), snapshot.host.id);
            self.clear_room(now, room);
        }
        true
    }

    fn index_recovery(&mut self, seed: u64) {
        for secret in Vec::from_iter(self.recoveries[&seed].manifest.secrets()) {
            if self.returning.insert(secret, seed) != Some(seed) {
                self.inherit(&Name::Seat(secret), self.recoveries[&seed].snapshot.host.id);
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
        let replaced = receipt.as_ref().and_then(|receipt| recovery.learn(receipt));
        // A newcomer whom only a cut-off server seated is not in the newer manifest.
        for secret in replaced.iter().flat_map(Manifest::secrets) {
            if recovery.manifest.seat_of(&secret).is_none() {
                self.returning.remove(&secret);
            }
        }
        let Some(seat) = recovery.manifest.seat_of(&greeting.secret) else {
            return false;
        };
        match recovery.session(seat) {
            _ if !recovery.admits(seat) => self.refuse(now, id, Refusal::UnknownTicket),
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
        if replaced.is_some() {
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
        if let Some(recovery) = self.recoveries.get_mut(&seed) {
            recovery.read_block(now, seat, first, block);
            self.advance_recovery(now, seed);
        }
    }

    /// Looks at this sweep's share of the recoveries.
    pub(super) fn sweep_recoveries(&mut self, now: Duration) {
        self.start_uploads(now);
        let is_due = |seed: &u64| seed % TURNS as u64 == self.turn as u64;
        for seed in Vec::from_iter(self.recoveries.keys().copied().filter(is_due)) {
            self.advance_recovery(now, seed);
        }
    }

    pub(super) fn advance_recovery(&mut self, now: Duration, seed: u64) {
        let Some(snapshot) = self.recoveries.get(&seed).map(|own| &own.snapshot) else {
            return;
        };
        if !self.may_resume(now, snapshot) {
            return self.abort_recovery(now, seed, self.address_of(now, snapshot.host.id));
        }
        let lease = self.lease(now);
        let (Some(recovery), Some(issuer)) = (self.recoveries.get_mut(&seed), &self.issuer) else {
            return;
        };
        recovery.check_lease(now, lease, issuer);
        match recovery.advance(now, issuer, &mut self.sessions) {
            Progress::Waiting => {}
            Progress::Eject(seat) => {
                match recovery.session(seat) {
                    Some(id) if recovery.admits(seat) => self.close(now, id),
                    Some(id) => self.refuse(now, id, Refusal::UnknownTicket),
                    None => return,
                }
                self.advance_recovery(now, seed);
            }
            Progress::Failed(cause) => self.fail_recovery(now, seed, cause),
            Progress::Ready => self.resume(now, seed),
        }
    }

    /// Takes a recovery out of every index.
    fn remove_recovery(&mut self, seed: u64) -> Option<Recovery> {
        let recovery = self.recoveries.remove(&seed)?;
        for secret in recovery.manifest.secrets() {
            if self.returning.get(&secret) == Some(&seed) {
                self.returning.remove(&secret);
            }
        }
        Some(recovery)
    }

    /// Gives up a match that belongs at another server after all.
    pub(super) fn abort_recovery(&mut self, now: Duration, seed: u64, to: Option<Destination>) {
        for id in self
            .remove_recovery(seed)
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
            .remove_recovery(seed)
            .iter()
            .flat_map(Recovery::sessions)
        {
            self.refuse(now, id, Refusal::UnknownTicket);
        }
    }

    fn resume(&mut self, now: Duration, seed: u64) {
        self.metrics.resumed += 1;
        let (recovery, number) = (self.remove_recovery(seed), self.last_number());
        if let Some(recovery) = &recovery {
            self.remember(now, seed, recovery.epoch(), Fate::Spent);
        }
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
