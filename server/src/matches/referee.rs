//! Re-runs a match from its log, and holds each seat's reports against its own.

use std::collections::VecDeque;

use carom_net::{
    Foul, FoulKind, Hits, MAX_TICKS, Reason, Verdict,
    wire::{Report, Witness},
};
use carom_sim::{Event, HeapWorld, Input, Rules, Seat};
use serde::Serialize;

/// Reports that may wait for the inputs that they follow from: more than every bullet that can be
/// alive. Past it, they are false.
const MAX_EARLY_REPORTS: usize = 8192;
/// Ticks that a seat's inputs may run past its last checkpoint. Saying nothing is then stalling.
const MAX_UNREPORTED_TICKS: u32 = 600;

/// The report that lost a seat the match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Evidence {
    /// Who sent it.
    pub seat: Seat,
    /// What was wrong with it.
    pub foul: Foul,
    /// The report.
    pub reported: Report,
    /// What the referee and the other seat had in its place, if they had got that far.
    pub expected: Option<Report>,
}

#[derive(Default)]
struct Testimony {
    /// Reports that matched, the claims among them, and the tick of the last checkpoint.
    accepted: u32,
    claims: u32,
    complete: u32,
    early: VecDeque<Report>,
    fault: Option<Box<Evidence>>,
}

/// Where every referee works. Each world holds its own copy of the rules and their tables, so
/// stepping in one that is always in the cache beats stepping in a thousand that never are.
pub(crate) struct Desk {
    world: HeapWorld,
    events: Vec<Event>,
}

impl Desk {
    pub fn new(rules: &Rules) -> Self {
        Self {
            world: HeapWorld::sized_for(rules),
            events: Vec::new(),
        }
    }
}

pub(super) struct Referee {
    /// Boxed so that what every packet touches, in all matches, stays close together.
    pub world: Box<HeapWorld>,
    pub witness: Witness,
    /// The true reports, from number `settled`, the first that a seat still owes.
    expected: VecDeque<Report>,
    settled: u32,
    seats: [Testimony; 2],
}

fn tick_of(report: Report) -> u32 {
    match report {
        Report::Claim(claim) => claim.tick,
        Report::Checkpoint(checkpoint) => checkpoint.tick,
    }
}

impl Referee {
    pub fn new(rules: &Rules) -> Self {
        let (expected, seats) = Default::default();
        Self {
            world: Box::new(HeapWorld::sized_for(rules)),
            witness: Witness::new(rules),
            expected,
            settled: 0,
            seats,
        }
    }

    /// Runs the ticks that have both inputs, up to the deciding one.
    pub fn run(&mut self, log: &[Vec<Input>; 2], Desk { world, events }: &mut Desk) {
        let known = log[0].len().min(log[1].len()).min(MAX_TICKS as usize);
        if self.witness.is_decided() || self.world.tick() as usize == known {
            return;
        }
        world.restore(&self.world);
        while !self.witness.is_decided() && (world.tick() as usize) < known {
            let inputs = log.each_ref().map(|inputs| inputs[world.tick() as usize]);
            events.clear();
            world.step(inputs, |event| events.push(event));
            self.witness
                .observe(world, events, |report| self.expected.push_back(report));
        }
        self.world.restore(world);
    }

    /// Takes a report, to be judged once the log reaches it.
    pub fn hear(&mut self, seat: Seat, reported: Report) {
        let testimony = &mut self.seats[seat];
        if testimony.early.len() == MAX_EARLY_REPORTS {
            let foul = Foul {
                kind: FoulKind::InventedClaim,
                tick: self.world.tick(),
            };
            testimony.fault.get_or_insert_with(|| {
                Box::new(Evidence {
                    seat,
                    foul,
                    reported,
                    expected: None,
                })
            });
        } else {
            testimony.early.push_back(reported);
        }
    }

    /// Whether any report waits to be judged.
    #[inline]
    pub fn has_reports(&self) -> bool {
        self.seats
            .iter()
            .any(|testimony| !testimony.early.is_empty())
    }

    /// Whether a report waits for a tick that has not been run.
    pub fn is_behind_reports(&self) -> bool {
        let known = self.settled as usize + self.expected.len();
        self.seats
            .iter()
            .any(|testimony| testimony.accepted as usize + testimony.early.len() > known)
    }

    /// Judges a seat's next report if it can, and gives it, true or not, for the rival to see.
    #[inline]
    pub fn judge(&mut self, seat: Seat) -> Option<Report> {
        let testimony = &mut self.seats[seat];
        let reported = *testimony
            .early
            .front()
            .filter(|_| testimony.fault.is_none())?;
        let expected = *self
            .expected
            .get((testimony.accepted - self.settled) as usize)?;
        testimony.early.pop_front();
        if reported != expected {
            let later = tick_of(reported) > tick_of(expected) || self.expected.contains(&reported);
            let kind = match (expected, reported) {
                (Report::Claim(_), Report::Checkpoint(_)) => FoulKind::WithheldClaim,
                (Report::Claim(_), Report::Claim(_)) if later => FoulKind::WithheldClaim,
                (_, Report::Claim(_)) => FoulKind::InventedClaim,
                (Report::Checkpoint(_), Report::Checkpoint(_)) => FoulKind::WrongChecksum,
            };
            let foul = Foul {
                kind,
                tick: tick_of(expected),
            };
            testimony.fault = Some(Box::new(Evidence {
                seat,
                foul,
                reported,
                expected: Some(expected),
            }));
            return Some(reported);
        }
        testimony.accepted += 1;
        match reported {
            Report::Claim(_) => testimony.claims += 1,
            Report::Checkpoint(checkpoint) => testimony.complete = checkpoint.tick,
        }
        if self.seats[seat.other()].accepted > self.settled {
            self.expected.pop_front();
            self.settled += 1;
        }
        Some(reported)
    }

    /// Drops what a seat's old connection said about inputs that never reached the log.
    pub fn forget_early(&mut self, seat: Seat) {
        self.seats[seat].early.clear();
    }

    pub fn accepted(&self) -> [u32; 2] {
        self.seats.each_ref().map(|testimony| testimony.accepted)
    }

    /// The length that a seat's log may reach before it must report again.
    #[inline]
    pub fn input_limit(&self, seat: Seat) -> usize {
        (self.seats[seat].complete + MAX_UNREPORTED_TICKS) as usize
    }

    /// Whether a seat has reported everything up to the deciding tick.
    pub fn has_heard_all(&self, seat: Seat) -> bool {
        self.witness.is_decided()
            && (self.seats[seat].accepted - self.settled) as usize == self.expected.len()
    }

    pub fn has_fault(&self) -> bool {
        self.seats.iter().any(|testimony| testimony.fault.is_some())
    }

    /// The ruling on a false report. It takes the other seat's word as well as the referee's, so
    /// that a fault in the server never loses an honest player a match.
    #[inline]
    pub fn ruling(&self) -> Option<(Verdict, Option<Evidence>)> {
        let (seat, evidence) = Seat::BOTH
            .into_iter()
            .find_map(|seat| Some((seat, **self.seats[seat].fault.as_ref()?)))?;
        let (own, other) = (&self.seats[seat], &self.seats[seat.other()]);
        if other.fault.is_some() {
            return Some((
                Verdict {
                    winner: None,
                    reason: Reason::Abandoned,
                    ..self.verdict()
                },
                None,
            ));
        }
        (other.accepted > own.accepted).then(|| {
            let mut verdict = Verdict {
                winner: Some(seat.other()),
                reason: Reason::Foul(evidence.foul),
                ..self.verdict()
            };
            verdict.hits.disputed = u32::from(evidence.foul.kind != FoulKind::WrongChecksum);
            (verdict, Some(evidence))
        })
    }

    /// The result if the match stops here: the rules' outcome, or else abandoned.
    pub fn verdict(&self) -> Verdict {
        Verdict::of(
            &self.world,
            Hits {
                agreed: self.seats[0].claims.min(self.seats[1].claims),
                disputed: 0,
            },
        )
    }
}
