//! Play against another Carom client: one pair of inputs a tick, and nothing in between.
//!
//! Each input's `carom` key holds the input's exact value and the latest claims. Inputs arrive in
//! order and without fail, so the claims do too, and both ledgers read the same story.

use std::collections::VecDeque;

use carom_sim::{BulletId, Claim, HeapLedger, HeapWorld, Input, Rules, SIM_VERSION, Seat, Ship};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    MAX_DATAGRAM, QUEUE,
    exchange::Exchange,
    game::{Mode, State, Step},
    message::{Colour, Frame, InputObject, User},
};
use crate::{Name, Replay, internal::codec};

/// The version of what the `carom` key holds.
const KEY_VERSION: u8 = 1;
/// More wait for the next input. Two bullets a tick are the most that can be fired.
const CLAIMS_PER_NOTE: usize = 4;

/// The `carom` key of frame 0.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Hello {
    /// The versions and the rules' checksum.
    game: (u8, u8, u64),
    /// Both are seat 0 on their own screens. The side whose number is lower is seat 0 in the
    /// checksum and the replay.
    tiebreak: [u64; 2],
}

impl Hello {
    /// The two sides are told of different rivals, so their tiebreaks differ. Names come
    /// first, so that the same two players always get the same seats.
    pub fn new(rules: &Rules, rival: &User<'_>) -> Self {
        let mut told = Vec::new();
        codec::encode(rival, &mut told);
        Self {
            game: (
                KEY_VERSION,
                SIM_VERSION,
                HeapWorld::sized_for(rules).checksum(),
            ),
            tiebreak: [xxh3_64(rival.name.as_bytes()), xxh3_64(&told)],
        }
    }
}

/// The `carom` key of each input that was read from the controls.
#[derive(Serialize, Deserialize)]
struct Note {
    input: Input,
    claims: Vec<Claim>,
    /// The sender has now claimed every hit up to this tick.
    complete: u32,
}

pub(super) fn write_key(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    codec::encode(value, &mut bytes);
    hex::encode(bytes)
}

pub(super) fn read_key<T: DeserializeOwned>(object: &InputObject<'_>) -> Option<T> {
    codec::decode::<T, MAX_DATAGRAM>(&hex::decode(&*object.carom).ok()?).ok()
}

pub(super) struct Lockstep {
    /// The rules as the replay's seat 0 sees them.
    rules: Rules,
    /// Whether we see that game turned round.
    turned: bool,
    /// Every input so far, in our coordinates.
    inputs: [Vec<Input>; 2],
    unreported: VecDeque<Claim>,
}

impl Lockstep {
    /// None if the rival would play some other game.
    pub fn new(rules: &Rules, ours: Hello, theirs: Hello) -> Option<(Self, State)> {
        if ours.game != theirs.game {
            return None;
        }
        let (turned, spec) = (ours.tiebreak > theirs.tiebreak, rules.spec().clone());
        let seen = Rules::new(if turned { spec.turned() } else { spec }).ok()?;
        let state = State::new(
            HeapWorld::sized_for(&seen),
            HeapLedger::with_patience(&seen, 0),
        );
        let inputs = [vec![Input::default(); QUEUE as usize], Vec::new()];
        Some((
            Self {
                rules: rules.clone(),
                turned,
                inputs,
                unreported: VecDeque::new(),
            },
            state,
        ))
    }

    fn record(&mut self, state: &mut State, by: Seat, note: &Note) {
        self.inputs[by].push([note.input, -note.input][by]);
        for &claim in note.claims.iter().take(CLAIMS_PER_NOTE) {
            let seat = [claim.bullet.seat, claim.bullet.seat.other()][by];
            // Only false claims can fill the ledger, and those are best forgotten.
            _ = state.ledger.claim(
                by,
                Claim {
                    bullet: BulletId {
                        seat,
                        ..claim.bullet
                    },
                    ..claim
                },
            );
        }
        state.ledger.complete(by, note.complete);
    }
}

impl Mode for Lockstep {
    fn take(&mut self, state: &mut State, object: &InputObject<'_>, _: Frame) -> bool {
        if object.frame.0 < QUEUE {
            self.inputs[Seat::One].push(Input::default());
            return true;
        }
        read_key(object)
            .map(|note| self.record(state, Seat::One, &note))
            .is_some()
    }

    /// The same claim comes in a note, with its tick.
    fn take_hit(&mut self, _: &mut State, _: Colour, _: Frame) {}

    fn queue(&mut self, state: &mut State, input: Input, _: Ship) -> String {
        let claims = self
            .unreported
            .drain(..self.unreported.len().min(CLAIMS_PER_NOTE))
            .collect();
        let complete = self
            .unreported
            .front()
            .map_or(state.world.tick(), |claim| claim.tick - 1);
        let note = Note {
            input,
            claims,
            complete,
        };
        self.record(state, Seat::Zero, &note);
        write_key(&note)
    }

    fn step(&mut self, state: &mut State, exchange: &mut Exchange) -> Step {
        let tick = state.world.tick() as usize;
        let [Some(&ours), Some(&theirs)] = self.inputs.each_ref().map(|inputs| inputs.get(tick))
        else {
            return Step::Waiting;
        };
        for claim in state.step([ours, theirs]).filter_map(|event| event.claim()) {
            exchange.report(claim.bullet.seat, claim.bullet.fired);
            self.unreported.push_back(claim);
        }
        Step::Paired
    }

    /// Runs the match again as the replay's seat 0 saw it, so that both sides give one checksum.
    fn finish(
        &mut self,
        state: &mut State,
        names: &[Name; 2],
        ticks: u32,
    ) -> (u64, Option<Replay>) {
        let (mut names, mut health) = (names.clone(), state.ledger.health());
        if self.turned {
            names.reverse();
            health.reverse();
        }
        let pairs = self.inputs[0]
            .iter()
            .zip(&self.inputs[1])
            .take(ticks as usize);
        let pairs = pairs.map(|(&ours, &theirs)| {
            if self.turned {
                [-theirs, -ours]
            } else {
                [ours, theirs]
            }
        });
        let replay = Replay::record(&self.rules, names, pairs);
        // If the rival lied about hits, the inputs alone do not give the result.
        let faithful =
            replay.verdict.ticks == ticks && replay.verdict.scores[..] == health.map(i32::from);
        (
            replay.verdict.checksum.unwrap_or_default(),
            faithful.then_some(replay),
        )
    }

    fn needs_last_inputs(&self) -> bool {
        true
    }
}
