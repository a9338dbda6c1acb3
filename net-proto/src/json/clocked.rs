//! Play against the Unity client, whose frames order inputs and do not measure time.
//!
//! Ticks follow the clock, as its bullets do, and the ships stand still when no pair of inputs is
//! ready. Its physics are not ours, so its ship is put where it says, and some hits are disputed.

use std::collections::{BTreeMap, VecDeque};

use carom_sim::{
    BulletId, Circle, Claim, EventKind, HeapLedger, HeapWorld, Input, Rules, Seat, Ship, Shot,
    TICKS_PER_SECOND, Vec2,
};

use super::{
    QUEUE,
    exchange::Exchange,
    game::{DEAD_ZONE, Mode, PATIENCE, State, Step},
    message::{Colour, Frame, InputObject},
};
use crate::{Name, Replay};

/// The original has no limit on live bullets, so take the most that rules allow.
const MAX_LIVE: u32 = 2048;

/// An input, in our coordinates.
#[derive(Clone, Copy)]
struct Move {
    stick: [f32; 2],
    /// The direction of its shot. Zero leaves the bullet standing.
    shot: Option<Vec2>,
    /// What it says of the ship. A place beyond fixed point's range is none.
    at: Option<Vec2>,
    facing: Vec2,
}

pub(super) struct Clocked {
    queues: [VecDeque<Move>; 2],
    /// The frame at the front of both queues.
    frame: u32,
    /// The rival's last sticks, oldest first.
    recent: [[f32; 2]; QUEUE as usize],
    /// How many of those have moved its ship since the place that it reports. That is the length
    /// of its queue, which grows whenever it waits for us and never shrinks.
    lag: u32,
    /// The frame that fired each live bullet, which is its name on the wire.
    fired_in: BTreeMap<BulletId, u32>,
    /// The checksum at each hit that may yet decide the match.
    checksums: VecDeque<(u32, u64)>,
    /// Ticks for which a claim stays open.
    patience: u32,
}

impl Clocked {
    pub fn new(rules: &Rules) -> (Self, State) {
        let mut spec = rules.spec().clone();
        spec.bullet.max_live = MAX_LIVE;
        let rules = Rules::new(spec).expect("the limit is legal with any rules");
        // Either side may fire a bullet a whole stall after the other.
        let patience = rules
            .longest_flight()
            .saturating_add(PATIENCE.as_secs() as u32 * TICKS_PER_SECOND);
        let state = State::new(
            HeapWorld::sized_for(&rules),
            HeapLedger::with_patience(&rules, patience),
        );
        let idle = Move {
            stick: [0.0; 2],
            shot: None,
            at: None,
            facing: Vec2::UP,
        };
        let queues = [vec![idle; QUEUE as usize].into(), VecDeque::new()];
        let (recent, fired_in, checksums) = Default::default();
        (
            Self {
                queues,
                frame: 0,
                recent,
                lag: 1,
                fired_in,
                checksums,
                patience,
            },
            state,
        )
    }

    /// Puts the rival's ship where it was reported, and moves it on by the inputs since.
    fn correct(&self, world: &mut HeapWorld, next: Move) {
        let Some(reported) = next.at else { return };
        // Its ships sink a little into walls.
        let mut at = world.place_ship_near(Seat::One, reported);
        let (ship, rules) = (world.ship(Seat::One), world.rules());
        let circle = |at| Circle {
            at,
            radius: rules.ship_radius(),
        };
        let mut facing = next.facing;
        for &[x, y] in &self.recent[(QUEUE - self.lag) as usize..] {
            let push = Vec2::from_floats([x, y].map(|part| part * ship.speed.to_num::<f32>()));
            if let Some(push) = push.filter(|_| x.hypot(y) >= DEAD_ZONE) {
                (at, facing) = (rules.arena().slide(circle(at), push), push);
            }
        }
        _ = world.place_ship(Seat::One, at);
        _ = world.face_ship(Seat::One, facing);
    }

    /// Runs what a pair of inputs does before the step, and gives the sticks.
    fn begin(&mut self, world: &mut HeapWorld, pair: [Move; 2]) -> [Input; 2] {
        self.correct(world, pair[Seat::One]);
        self.recent.rotate_left(1);
        self.recent[QUEUE as usize - 1] = pair[Seat::One].stick;
        // Unity fires our shots from the place that we reported. Doing the same keeps both copies
        // of a bullet on one path.
        let origins = [pair[Seat::Zero].at, None];
        for seat in Seat::BOTH {
            let Some(direction) = pair[seat].shot else {
                continue;
            };
            let shot = world.shot(seat, direction);
            let velocity = if direction == Vec2::ZERO {
                direction
            } else {
                shot.velocity
            };
            if let Ok(bullet) = world.launch(
                seat,
                Shot {
                    at: origins[seat].unwrap_or(shot.at),
                    velocity,
                    ..shot
                },
            ) {
                self.fired_in.insert(bullet, self.frame);
            }
        }
        self.frame += 1;
        pair.map(|next| Input {
            stick: Input::quantize(next.stick),
            ..Input::default()
        })
    }
}

/// A direction of any finite length, shortened to fit fixed point.
fn direction([x, y]: [f32; 2]) -> Vec2 {
    let longest = x.abs().max(y.abs());
    Vec2::from_floats([x / longest, y / longest]).unwrap_or(Vec2::ZERO)
}

impl Mode for Clocked {
    fn take(&mut self, _: &mut State, object: &InputObject<'_>, required: Frame) -> bool {
        // It cannot have run those of its inputs for which it lacks ours.
        self.lag = (object.frame.0 + 1)
            .saturating_sub(required.0)
            .clamp(self.lag, QUEUE);
        let (sin, cos) = object.rot_z.0.to_radians().sin_cos();
        self.queues[Seat::One].push_back(Move {
            stick: [-object.axis_x.0, -object.axis_y.0],
            shot: object
                .is_fire
                .then(|| direction([-object.fire_dir_x.0, -object.fire_dir_y.0])),
            at: Vec2::from_floats([-object.pos_x.0, -object.pos_y.0]),
            facing: direction([sin, -cos]),
        });
        true
    }

    fn take_hit(&mut self, state: &mut State, colour: Colour, fired: Frame) {
        let seat = if colour == Colour::Red {
            Seat::Zero
        } else {
            Seat::One
        };
        // Only false claims can fill the ledger, and those are best forgotten.
        _ = state.ledger.claim_untimed(
            Seat::One,
            BulletId {
                seat,
                fired: fired.0,
                index: 0,
            },
            state.world.tick(),
        );
    }

    fn queue(&mut self, _: &mut State, input: Input, reported: Ship) -> String {
        let tilt = |pair: [i8; 2]| pair.map(|part| f32::from(part) / f32::from(Input::FULL));
        let shot = input.fire.then(|| direction(tilt(input.aim)));
        self.queues[Seat::Zero].push_back(Move {
            stick: tilt(input.stick),
            shot,
            at: Some(reported.at),
            facing: reported.facing,
        });
        String::new()
    }

    fn step(&mut self, state: &mut State, exchange: &mut Exchange) -> Step {
        let (inputs, step) = match self.queues.each_ref().map(|queue| queue.front().copied()) {
            [Some(ours), Some(theirs)] => {
                self.queues
                    .iter_mut()
                    .for_each(|queue| _ = queue.pop_front());
                (self.begin(&mut state.world, [ours, theirs]), Step::Paired)
            }
            _ => (Default::default(), Step::Idle),
        };
        let mut claims = Vec::new();
        for event in state
            .step(inputs)
            .filter(|event| matches!(event.kind, EventKind::Hit { .. } | EventKind::Expire))
        {
            if let (Some(fired), Some(claim)) = (self.fired_in.remove(&event.bullet), event.claim())
            {
                claims.push(Claim {
                    bullet: BulletId {
                        fired,
                        ..claim.bullet
                    },
                    ..claim
                });
            }
        }
        let tick = state.world.tick();
        if !claims.is_empty() {
            self.checksums
                .retain(|&(hit_at, _)| tick - hit_at <= self.patience);
            self.checksums.push_back((tick, state.world.checksum()));
        }
        for claim in claims {
            // A claim that we could not count must not count for the rival either.
            if state.ledger.outcome().is_none() && state.ledger.claim(Seat::Zero, claim).is_ok() {
                exchange.report(claim.bullet.seat, claim.bullet.fired);
            }
        }
        state.ledger.expire(tick);
        step
    }

    fn finish(&mut self, state: &mut State, _: &[Name; 2], ticks: u32) -> (u64, Option<Replay>) {
        state.ledger.expire(u32::MAX);
        let deciding = self.checksums.iter().find(|&&(hit_at, _)| hit_at == ticks);
        (
            deciding.map_or_else(|| state.world.checksum(), |&(_, checksum)| checksum),
            None,
        )
    }

    /// It has already seen every hit that counts.
    fn needs_last_inputs(&self) -> bool {
        false
    }
}
