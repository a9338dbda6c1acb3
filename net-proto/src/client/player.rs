//! One match, from a seat.

use std::time::Duration;

use carom_sim::{HeapWorld, Input, Rules, Seat};

use super::account::Account;
use crate::{
    Controls, DesyncReport, Netcode, Peer, Reason, Verdict,
    connection::Connection,
    message::{Seating, ToServer},
    witness::expected_ticks,
};

pub(super) struct Player {
    pub seat: Seat,
    pub start: Duration,
    pub peer: Peer<HeapWorld>,
    pub account: Account,
    /// The states as they were when a desync first showed.
    pub desync: Option<DesyncReport>,
    desynced: bool,
}

impl Player {
    /// Takes a seat, and runs whatever has been played already.
    pub fn new(
        now: Duration,
        rules: &Rules,
        log: &[Vec<Input>; 2],
        seating: Seating,
        netcode: Netcode,
        replaced: Option<Self>,
        connection: &mut Connection,
    ) -> Self {
        let countdown = Duration::from_millis(seating.countdown.into());
        let start = now + countdown.saturating_sub(connection.round_trip() / 2);
        let mut peer = Peer::new(
            HeapWorld::sized_for(rules),
            seating.seat,
            netcode,
            start,
            expected_ticks(rules),
        );
        let mut account = Account::new(rules, seating);
        peer.resume(log, replaced.map(|old| old.peer), |world, events| {
            account.record(world, events, Some(connection))
        });
        Self {
            seat: seating.seat,
            start,
            peer,
            account,
            desync: None,
            desynced: false,
        }
    }

    pub fn advance(
        &mut self,
        now: Duration,
        controls: Controls<'_>,
        mut connection: Option<&mut Connection>,
    ) {
        self.peer.advance(
            now,
            |world| controls(world, self.seat),
            |world, events| {
                self.account
                    .record(world, events, connection.as_deref_mut())
            },
        );
        if let (Some(pace), Some(connection)) = (self.peer.poll_pace(), connection) {
            connection.send(&ToServer::Pace(pace));
        }
        self.report_desync_if(self.account.comparison.desync.is_some());
    }

    /// Runs to the server's verdict, and gives it with the health and checksum that we reached.
    pub fn finish(&mut self, verdict: Verdict) -> Verdict {
        self.peer.finish(verdict.ticks, |world, events| {
            self.account.record(world, events, None)
        });
        let world = self
            .account
            .states()
            .rfind(|world| world.tick() <= verdict.ticks)
            .unwrap_or(self.peer.confirmed());
        let own = Verdict {
            health: world.health(),
            checksum: world.checksum(),
            ..verdict
        };
        let differed =
            self.account.comparison.desync.is_some() || matches!(verdict.reason, Reason::Foul(_));
        self.report_desync_if(differed || own != verdict);
        own
    }

    fn report_desync_if(&mut self, differs: bool) {
        if differs && !std::mem::replace(&mut self.desynced, true) {
            self.desync = Some(DesyncReport::new(Some(self.seat), self.account.states()));
        }
    }
}
