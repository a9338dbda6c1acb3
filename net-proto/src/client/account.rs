//! A player's books: the reports made and heard, the ledger, and the last states.

use carom_sim::{Event, HeapLedger, HeapWorld, Rules, Seat};

use crate::{
    checksum::Comparison,
    connection::Connection,
    message::{Seating, ToServer},
    witness::{Report, Witness},
};

/// Confirmed states kept for a desync report.
const HISTORY: u32 = 128;

pub(super) struct Account {
    pub witness: Witness,
    pub ledger: HeapLedger,
    pub comparison: Comparison,
    seating: Seating,
    reports_made: u32,
    /// The state after tick `t` is at `t % HISTORY`.
    history: Vec<HeapWorld>,
    latest: u32,
}

impl Account {
    pub fn new(rules: &Rules, seating: Seating) -> Self {
        Self {
            witness: Witness::new(rules),
            ledger: HeapLedger::sized_for(rules),
            comparison: Comparison::new(),
            seating,
            reports_made: 0,
            history: vec![HeapWorld::sized_for(rules); HISTORY as usize],
            latest: 0,
        }
    }

    /// Takes a confirmed tick, and sends the reports that the referee does not have yet.
    pub fn record(
        &mut self,
        world: &HeapWorld,
        events: &[Event],
        mut connection: Option<&mut Connection>,
    ) {
        if self.witness.is_decided() {
            return;
        }
        self.latest = world.tick();
        self.history[(self.latest % HISTORY) as usize].clone_from(world);
        let Seating {
            seat,
            reports: accepted,
            ..
        } = self.seating;
        self.witness.observe(world, events, |report| {
            enter(&mut self.ledger, &mut self.comparison, seat, report);
            // What the referee accepted from the rival before we rejoined is, by that, our own list.
            if self.reports_made < accepted[seat.other()] {
                enter(&mut self.ledger, &mut self.comparison, seat.other(), report);
            }
            if self.reports_made >= accepted[seat]
                && let Some(connection) = &mut connection
            {
                connection.send(&ToServer::Report(report));
            }
            self.reports_made += 1;
        });
    }

    pub fn hear_rival(&mut self, report: Report) {
        enter(
            &mut self.ledger,
            &mut self.comparison,
            self.seating.seat.other(),
            report,
        );
    }

    /// The kept states, oldest first.
    pub fn states(&self) -> impl DoubleEndedIterator<Item = &HeapWorld> {
        (self.latest.saturating_sub(HISTORY - 1)..=self.latest)
            .map(|tick| &self.history[(tick % HISTORY) as usize])
    }
}

fn enter(ledger: &mut HeapLedger, comparison: &mut Comparison, by: Seat, report: Report) {
    match report {
        // A claim that the ledger refuses does no damage here, and the referee has the last word.
        Report::Claim(claim) => _ = ledger.claim(by, claim),
        Report::Checkpoint(checkpoint) => {
            ledger.complete(by, checkpoint.tick);
            comparison.add(by, checkpoint);
        }
    }
}
