//! A stand-in for the article's Unity client, written from a description of what it does.
//!
//! It shares no code with Carom: it has floats, overlap tests in place of sweeps, a physics step of
//! its own length, and the original's bookkeeping. It panics on whatever would end the original's
//! receiving thread.

use std::{
    collections::VecDeque,
    ops::{Add, Mul, Sub},
    time::Duration,
};

use rand_chacha::ChaCha8Rng;
use rand_core::{RngCore, SeedableRng};
use serde_json::{Value, json};

const PHYSICS_STEP: Duration = Duration::from_millis(16);
const SCENE_LOAD: Duration = Duration::from_millis(400);
const PATIENCE: Duration = Duration::from_secs(5);
const SHIP_RADIUS: f32 = 0.2;
const BULLET_RADIUS: f32 = 0.05;
const COLOURS: [&str; 2] = ["RED", "BLUE"];

/// Centres and half sizes: the seven blocks, then the four sides.
const WALLS: [(V, V); 11] = {
    let (block, side, end) = (V(0.625, 0.15), V(1.0, 7.0), V(4.0, 1.0));
    [
        (V(0.0, 0.0), block),
        (V(0.0, 4.0), block),
        (V(0.0, -4.0), block),
        (V(1.0, 2.0), block),
        (V(1.0, -2.0), block),
        (V(-1.0, 2.0), block),
        (V(-1.0, -2.0), block),
        (V(3.25, 0.0), side),
        (V(-3.25, 0.0), side),
        (V(0.0, 6.5), end),
        (V(0.0, -6.5), end),
    ]
};

#[derive(Clone, Copy, Default)]
struct V(f32, f32);

impl Add for V {
    type Output = V;
    fn add(self, other: V) -> V {
        V(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for V {
    type Output = V;
    fn sub(self, other: V) -> V {
        V(self.0 - other.0, self.1 - other.1)
    }
}

impl Mul<f32> for V {
    type Output = V;
    fn mul(self, by: f32) -> V {
        V(self.0 * by, self.1 * by)
    }
}

impl V {
    fn dot(self, other: V) -> f32 {
        self.0 * other.0 + self.1 * other.1
    }

    fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    fn unit(self) -> V {
        self * (1.0 / self.length().max(1e-6))
    }
}

#[derive(Clone, Copy, Default)]
struct Body {
    at: V,
    velocity: V,
}

impl Body {
    /// Moves for one step and out of any wall, whose normal it gives.
    fn travel(&mut self, radius: f32) -> Option<V> {
        self.at = self.at + self.velocity * PHYSICS_STEP.as_secs_f32();
        let mut touched = None;
        for (centre, half) in WALLS {
            let from_centre = self.at - centre;
            let gap = from_centre
                - V(
                    from_centre.0.clamp(-half.0, half.0),
                    from_centre.1.clamp(-half.1, half.1),
                );
            if gap.length() < radius {
                self.at = self.at + gap.unit() * (radius - gap.length());
                touched = Some(gap.unit());
            }
        }
        touched
    }
}

struct Bullet {
    body: Body,
    owner: usize,
    frame: i64,
    contacts: u8,
}

/// A hit, as the bullet's owner (0 is oneself) and the frame that fired it.
pub type Hit = (usize, i64);

pub struct Unity {
    random: ChaCha8Rng,
    pub outbox: VecDeque<Vec<u8>>,
    id: Option<String>,
    rival: Option<Value>,
    loaded_at: Option<Duration>,
    physics_at: Duration,
    progress_at: Duration,
    queues: [VecDeque<Value>; 2],
    held: Vec<Value>,
    frame: i64,
    next_rival_frame: i64,
    rival_requires: i64,
    ships: [Body; 2],
    facing: V,
    stick: V,
    steer_at: Duration,
    tap_at: Duration,
    bullets: Vec<Bullet>,
    /// Claims that the other side has not matched: its own, then the rival's.
    unmatched: [Vec<Hit>; 2],
    pub applied: Vec<Hit>,
    pub health: [i32; 2],
    /// Whose health first reached zero.
    pub loser: Option<usize>,
    pub gave_up: bool,
}

impl Unity {
    pub fn new(seed: u64) -> Self {
        let start = |y| Body {
            at: V(0.0, y),
            velocity: V::default(),
        };
        Self {
            random: ChaCha8Rng::seed_from_u64(seed),
            outbox: [json!({"type": "match", "name": "しろ"})
                .to_string()
                .into_bytes()]
            .into(),
            id: None,
            rival: None,
            loaded_at: None,
            physics_at: Duration::ZERO,
            progress_at: Duration::ZERO,
            queues: Default::default(),
            held: Vec::new(),
            frame: 0,
            next_rival_frame: 0,
            rival_requires: 0,
            ships: [start(-5.0), start(5.0)],
            facing: V(0.0, 1.0),
            stick: V::default(),
            steer_at: Duration::ZERO,
            tap_at: Duration::ZERO,
            bullets: Vec::new(),
            unmatched: Default::default(),
            applied: Vec::new(),
            health: [100; 2],
            loser: None,
            gave_up: false,
        }
    }

    pub fn receive(&mut self, now: Duration, datagram: &[u8]) {
        let message: Value = serde_json::from_slice(datagram).unwrap();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let in_game = self.loaded_at.is_some_and(|at| now >= at);
        match message["type"].as_str().unwrap() {
            "playerInfo" if !in_game => self.id = Some(text(&message["id"])),
            "success-match" if !in_game => {
                let [id, name, port, address] =
                    ["id", "name", "port", "address"].map(|key| text(&message["rival"][key]));
                self.rival =
                    Some(json!({"id": id, "name": name, "port": port, "address": address}));
            }
            "rival-input" if in_game => {
                self.rival_requires = message["requireNextFrame"].as_i64().unwrap();
                for quoted in message["inputObjects"].as_array().unwrap() {
                    let input: Value = serde_json::from_str(quoted.as_str().unwrap()).unwrap();
                    if input["frame"].as_i64().unwrap() == self.next_rival_frame {
                        self.queues[1].push_back(input);
                        self.next_rival_frame += 1;
                    }
                }
            }
            "hit-bullet" if in_game => {
                for key in ["own", "rival"] {
                    assert!(
                        serde_json::from_str::<Value>(&text(&message[key]))
                            .unwrap()
                            .is_object()
                    );
                }
                let owner = COLOURS
                    .iter()
                    .position(|colour| message["bulletType"] == *colour)
                    .unwrap();
                self.unmatched[1].push((owner, message["fireFrame"].as_i64().unwrap()));
                self.settle();
            }
            _ => {}
        }
        if self.loaded_at.is_none() && self.id.is_some() && self.rival.is_some() {
            let at = now + SCENE_LOAD;
            (self.loaded_at, self.physics_at, self.progress_at) = (Some(at), at, at);
        }
    }

    /// One rendered frame.
    pub fn render(&mut self, now: Duration) {
        if self.gave_up || self.loaded_at.is_none_or(|at| now < at) {
            return;
        }
        while self.physics_at + PHYSICS_STEP <= now {
            self.physics_at += PHYSICS_STEP;
            self.physics();
        }
        let (at, facing) = (self.ships[0].at, self.facing);
        if self.queues.iter().all(|queue| !queue.is_empty()) {
            (0..2).for_each(|side| self.run(side));
        }
        if self.queues[0].len() < 3 {
            let fire = self.play(now);
            let aim = if fire { facing } else { V::default() };
            let input = json!({
                "frame": self.frame, "axisX": self.stick.0, "axisY": self.stick.1,
                "isFire": fire, "fireDirX": aim.0, "fireDirY": aim.1,
                "posX": at.0, "posY": at.1, "rotZ": (-facing.0).atan2(facing.1).to_degrees().rem_euclid(360.0),
            });
            self.queues[0].push_back(input.clone());
            self.held.push(input);
            self.held
                .retain(|input| input["frame"].as_i64() >= Some(self.rival_requires));
            self.frame += 1;
            self.progress_at = now;
        }
        self.gave_up = now > self.progress_at + PATIENCE;
        let inputs: Vec<String> = self.held.iter().map(Value::to_string).collect();
        self.send(json!({"type": "input", "requireNextFrame": self.next_rival_frame, "inputObjects": inputs}));
    }

    /// A thumb that wanders towards the rival, rests now and then, and taps about four times a second.
    fn play(&mut self, now: Duration) -> bool {
        let mut random = || self.random.next_u32() as f32 / u32::MAX as f32;
        if now >= self.steer_at {
            self.steer_at = now + Duration::from_secs_f32(0.2 + 0.6 * random());
            let wander = V(random() - 0.5, random() - 0.5) * 3.0;
            let towards = ((self.ships[1].at - self.ships[0].at).unit() + wander).unit();
            self.stick = if random() < 0.3 {
                V::default()
            } else {
                towards * (0.5 + 0.5 * random())
            };
        }
        let tap = now >= self.tap_at;
        if tap {
            self.tap_at = now + Duration::from_secs_f32(0.5 * random());
        }
        tap
    }

    fn run(&mut self, side: usize) {
        let input = self.queues[side].pop_front().unwrap();
        let sign = [1.0, -1.0][side];
        let number = |key: &str| input[key].as_f64().unwrap() as f32;
        let vector = |x, y| V(number(x), number(y)) * sign;
        let ship = &mut self.ships[side];
        if side == 1 {
            ship.at = vector("posX", "posY");
        }
        let stick = vector("axisX", "axisY");
        if stick.length() >= 0.1 {
            ship.velocity = stick * 4.0;
            if side == 0 {
                self.facing = stick.unit();
            }
        }
        if input["isFire"].as_bool().unwrap() {
            let body = Body {
                at: ship.at,
                velocity: vector("fireDirX", "fireDirY").unit() * 3.0,
            };
            self.bullets.push(Bullet {
                body,
                owner: side,
                frame: input["frame"].as_i64().unwrap(),
                contacts: 0,
            });
        }
    }

    fn physics(&mut self) {
        for ship in &mut self.ships {
            ship.travel(SHIP_RADIUS);
            ship.velocity = V::default();
        }
        let mut hits = Vec::new();
        self.bullets.retain_mut(|bullet| {
            let body = &mut bullet.body;
            if let Some(normal) = body
                .travel(BULLET_RADIUS)
                .filter(|&normal| body.velocity.dot(normal) < 0.0)
            {
                body.velocity = body.velocity - normal * (2.0 * body.velocity.dot(normal));
                bullet.contacts += 1;
            }
            let hit =
                (body.at - self.ships[1 - bullet.owner].at).length() < SHIP_RADIUS + BULLET_RADIUS;
            hits.extend(hit.then_some((bullet.owner, bullet.frame)));
            !hit && bullet.contacts < 3
        });
        for (owner, frame) in hits {
            self.unmatched[0].push((owner, frame));
            self.send(
                json!({"type": "hit-bullet", "bulletType": COLOURS[1 - owner], "fireFrame": frame}),
            );
            self.settle();
        }
    }

    /// Each pair of equal claims does damage, so a repeated claim can do it twice.
    fn settle(&mut self) {
        let [own, rivals] = &mut self.unmatched;
        let agreed: Vec<Hit> = rivals
            .iter()
            .copied()
            .filter(|hit| own.contains(hit))
            .collect();
        own.retain(|hit| !agreed.contains(hit));
        rivals.retain(|hit| !agreed.contains(hit));
        for (owner, frame) in agreed {
            self.applied.push((owner, frame));
            self.health[1 - owner] -= 5;
            self.loser = self
                .loser
                .or((self.health[1 - owner] <= 0).then_some(1 - owner));
        }
    }

    fn send(&mut self, mut message: Value) {
        message["own"] = json!({"id": self.id, "name": "しろ", "port": "", "address": ""})
            .to_string()
            .into();
        message["rival"] = self.rival.as_ref().unwrap().to_string().into();
        self.outbox.push_back(message.to_string().into_bytes());
    }
}
