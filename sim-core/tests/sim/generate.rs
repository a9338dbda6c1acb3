//! Random legal rules and play, leaning towards the limits and towards exact coincidences.

use carom_sim::{Event, Fx, HeapWorld, Input, Micro, Rules, RulesSpec, Seat, Shot, Vec2, WallSpec};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Seeded, unless `PROPTEST_RNG_SEED` asks for other cases.
pub fn config() -> ProptestConfig {
    let mut config = ProptestConfig {
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

/// A wall in thousandths of the arena. Those on the grid are often flush with each other.
fn wall() -> impl Strategy<Value = ([i64; 2], [i64; 2])> {
    let place = || prop_oneof![(-10..=10_i64).prop_map(|n| n * 50), -500..=500_i64];
    let side = || prop_oneof![2 => Just(0), 4 => (1..=3_i64).prop_map(|n| n * 100), 4 => 0..200_i64, 1 => 0..2000_i64];
    ([place(), place()], [side(), side()])
}

pub fn rules() -> impl Strategy<Value = Rules> {
    let side = || prop_oneof![6 => (2..12_i64).prop_map(|n| n * 1_000_000), 3 => 100_000..40_000_000_i64, 1 => Just(1_000_000_000)];
    let speed = || prop_oneof![1 => Just(100_000), 2 => Just(120_000_000), 3 => 1_000_000..10_000_000_i64, 3 => 100_000..120_000_000_i64];
    let girth = || prop_oneof![Just(0), Just(25), Just(50), 0..120_i64];
    let geometry = (
        [side(), side()],
        [girth(), girth()],
        [-8..=8_i64, -8..=8_i64],
    );
    let walls = prop_oneof![4 => vec(wall(), 0..12), 1 => vec(wall(), 12..=64)];
    let bounces = prop_oneof![0..4_u32, Just(255)];
    let fight = (
        bounces,
        0..30_u32,
        0..6_u32,
        prop_oneof![1..20_u32, Just(90)],
        0..4_i32,
    );
    (geometry, walls, [speed(), speed()], fight).prop_map(
        |((size, girths, spawn), walls, speeds, fight)| {
            let radii =
                girths.map(|girth| (size[0].min(size[1]) * girth / 1000).clamp(10_000, 10_000_000));
            let mut spec = RulesSpec::default();
            spec.arena.size = size.map(Micro);
            spec.arena.walls.clear();
            spec.ship.radius = Micro(radii[0].max(radii[1]));
            spec.bullet.radius = Micro(radii[0].min(radii[1]));
            spec.ship.spawn =
                [0, 1].map(|axis| Micro((size[axis] / 2 - spec.ship.radius.0) * spawn[axis] / 8));
            [spec.ship.speed, spec.bullet.speed] = speeds.map(Micro);
            (spec.bullet.bounces, spec.bullet.damage) = (fight.0, fight.1);
            (spec.bullet.cooldown, spec.bullet.max_live) = (fight.2, fight.3);
            spec.r#match.time_limit = Micro::whole(fight.4);
            for (at, sides) in walls {
                spec.arena.walls.push(WallSpec {
                    at: [0, 1].map(|axis| Micro(size[axis] * at[axis] / 1000)),
                    size: [0, 1].map(|axis| {
                        Micro((size[axis] * sides[axis] / 1000).clamp(10_000, 1_000_000_000))
                    }),
                });
                if Rules::new(spec.clone()).is_err() {
                    spec.arena.walls.pop();
                }
            }
            Rules::new(spec).unwrap()
        },
    )
}

fn axes() -> impl Strategy<Value = [i8; 2]> {
    let key = || prop_oneof![Just(0), Just(120), Just(-120)];
    prop_oneof![[key(), key()], any::<[i8; 2]>()]
}

pub fn input() -> impl Strategy<Value = Input> {
    (axes(), any::<bool>(), axes()).prop_map(|(stick, fire, aim)| Input { stick, fire, aim })
}

/// Something that an embedding game does. Places are in thousandths of the arena.
#[derive(Clone, Copy, Debug)]
pub enum Edit {
    Place([i32; 2]),
    Face([i32; 2]),
    Health(u16),
    Speed(i32),
    Cooldown(u16),
    Launch([i32; 2], [i32; 2], u8),
}

impl Edit {
    /// Applies it, turned by 180° if `turn` is −1. A refusal is as good as any other result.
    pub fn apply(self, world: &mut HeapWorld, seat: Seat, turn: i32) {
        let half = world.rules().arena().half_size();
        let place = |[x, y]: [i32; 2]| Vec2::new(half.x / 500 * x * turn, half.y / 500 * y * turn);
        let vector = |[x, y]: [i32; 2]| Vec2::from_bits(x * turn, y * turn);
        match self {
            Self::Place(at) => _ = world.place_ship_near(seat, place(at)),
            Self::Face(way) => _ = world.face_ship(seat, vector(way)),
            Self::Health(health) => _ = world.set_health(seat, health),
            Self::Speed(bits) => _ = world.set_speed(seat, Fx::from_bits(bits)),
            Self::Cooldown(ticks) => world.set_cooldown(seat, ticks),
            Self::Launch(at, way, bounces) => {
                _ = world.launch(
                    seat,
                    Shot {
                        at: place(at),
                        velocity: vector(way),
                        damage: 1,
                        bounces,
                    },
                );
            }
        }
    }
}

fn edit() -> impl Strategy<Value = Edit> {
    let place = || [-550..=550, -550..=550];
    let part = || prop_oneof![-2..=2, -50_000..50_000, -2_200_000..2_200_000];
    prop_oneof![
        2 => place().prop_map(Edit::Place),
        1 => [part(), part()].prop_map(Edit::Face),
        1 => (0..12_000_u16).prop_map(Edit::Health),
        1 => part().prop_map(Edit::Speed),
        1 => (0..9_u16).prop_map(Edit::Cooldown),
        4 => (place(), [part(), part()], any::<u8>()).prop_map(|(at, way, n)| Edit::Launch(at, way, n)),
    ]
}

/// Some edits, and then inputs held for some ticks.
#[derive(Clone, Debug)]
pub struct Phase {
    pub edits: Vec<(Seat, Edit)>,
    pub inputs: [Input; 2],
    pub ticks: u32,
}

impl Phase {
    pub fn edit(&self, world: &mut HeapWorld) {
        self.edits
            .iter()
            .for_each(|&(seat, edit)| edit.apply(world, seat, 1));
    }

    pub fn play(&self, world: &mut HeapWorld) -> Vec<Event> {
        self.edit(world);
        crate::run(world, self.inputs, self.ticks)
    }
}

pub fn script() -> impl Strategy<Value = Vec<Phase>> {
    let seat = || prop_oneof![Just(Seat::Zero), Just(Seat::One)];
    let ticks = prop_oneof![12 => 1..30_u32, 1 => 250..300_u32];
    let phase = (vec((seat(), edit()), 0..3), [input(), input()], ticks);
    vec(
        phase.prop_map(|(edits, inputs, ticks)| Phase {
            edits,
            inputs,
            ticks,
        }),
        1..12,
    )
}
