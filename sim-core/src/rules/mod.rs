//! Validated rules, in the units that the step works in.

mod arena_spec;
mod digest;
#[cfg(feature = "toml")]
mod file;
#[cfg(feature = "serde")]
mod keys;
mod limits;
#[cfg(feature = "alloc")]
mod map;
mod spec;
#[cfg(feature = "alloc")]
mod tiles;
mod walls;

pub use arena_spec::{ArenaSpec, WallSpec};
#[cfg(feature = "toml")]
pub use file::RulesFileError;
pub use limits::RulesError;
use limits::{Key, Problem};
pub(crate) use limits::{MAX_HEALTH, MAX_LIVE, MAX_SPEED};
#[cfg(feature = "alloc")]
pub use map::{Map, MapSpec};
pub use spec::{BulletSpec, MatchSpec, Micro, RulesSpec, ShipSpec};

use crate::collision::{Obstacles, Probe, Reach, WallFilter};
use crate::math::{bits, divide, narrow};
use crate::storage::Shared;
use crate::{Arena, Fx, Seat, TICKS_PER_SECOND, Vec2};

/// The rules of a match, known to be within every limit.
///
/// Make them with [`classic`](Self::classic), from a [`RulesSpec`], or from a file with
/// `from_toml`. In serde they are their spec, and are validated again on load.
#[derive(Clone, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize),
    serde(try_from = "RulesSpec")
)]
pub struct Rules {
    spec: Shared<RulesSpec>,
    arena: Arena,
    /// For a ship at the rules' speed.
    pub(crate) ship_reach: Option<Reach>,
    spawns: [Vec2; 2],
    ship_radius: Fx,
    ship_speed: Fx,
    bullet_radius: Fx,
    bullet_speed: Fx,
    time_limit: Option<u32>,
    /// A hash of the spec that ignores the order of its walls.
    pub(crate) digest: u64,
    /// A hash of the whole spec, which tells in one comparison whether rules need copying.
    pub(crate) identity: u64,
}

impl Rules {
    /// The original game.
    pub fn classic() -> Self {
        Self::new(RulesSpec::default()).expect("the classic rules are legal")
    }

    /// Validates `spec`.
    pub fn new(spec: RulesSpec) -> Result<Self, RulesError> {
        let arena = walls::build(&spec.arena)?;
        limits::check(&spec)?;

        let radius = ratio(spec.ship.radius.0, 1);
        let spawn = |seat, key, at: Vec2, facing: Vec2| {
            // A ship that only touches a wall on paper may overlap it by a rounding step.
            let probe = arena.probe(radius);
            let clear = probe.everything().settle(at.wide(), facing.wide());
            let clear = clear.filter(|&at| probe.check(at).is_ok());
            let blocked = RulesError {
                key: Key::Plain(key),
                problem: Problem::Blocked(seat),
            };
            clear.map(|at| at.narrow()).ok_or(blocked)
        };
        let (key, rival) = match spec.ship.rival_spawn {
            Some(at) => ("ship.rival_spawn", point(at)),
            None => ("ship.spawn", -point(spec.ship.spawn)),
        };
        let spawns = [
            spawn(Seat::Zero, "ship.spawn", point(spec.ship.spawn), Vec2::UP)?,
            spawn(Seat::One, key, rival, -Vec2::UP)?,
        ];

        let seconds = spec.r#match.time_limit.0;
        let ticks = divide(seconds * i64::from(TICKS_PER_SECOND), Micro::ONE.0).max(1);
        let (digest, identity) = digest::hashes(&spec);
        let ship_speed = per_tick(spec.ship.speed);
        let bullet_radius = ratio(spec.bullet.radius.0, 1);
        Ok(Self {
            ship_reach: arena.probe(radius).reach(ship_speed),
            arena,
            spawns,
            ship_radius: radius,
            ship_speed,
            bullet_radius,
            bullet_speed: per_tick(spec.bullet.speed),
            time_limit: (seconds > 0).then_some(ticks as u32),
            digest,
            identity,
            spec: Shared::new(spec),
        })
    }

    /// The rules as they were written. Clone and change it to make a variant.
    pub fn spec(&self) -> &RulesSpec {
        &self.spec
    }

    /// The field and its walls.
    #[inline]
    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    #[inline(always)]
    pub(crate) fn ship_probe(&self) -> Probe<'_> {
        self.probe(self.ship_radius)
    }

    #[inline(always)]
    pub(crate) fn bullet_probe(&self) -> Probe<'_> {
        self.probe(self.bullet_radius)
    }

    /// The duel meets every wall, whatever its layers.
    #[inline(always)]
    fn probe(&self, radius: Fx) -> Probe<'_> {
        Probe {
            arena: &self.arena,
            radius: bits(radius),
            filter: WallFilter::ALL,
        }
    }

    /// Where a seat's ship starts.
    #[inline]
    pub fn spawn(&self, seat: Seat) -> Vec2 {
        self.spawns[seat]
    }

    /// The radius of both ships.
    #[inline]
    pub fn ship_radius(&self) -> Fx {
        self.ship_radius
    }

    /// A new ship's speed at full stick, in units a tick.
    #[inline]
    pub fn ship_speed(&self) -> Fx {
        self.ship_speed
    }

    /// A new ship's health.
    #[inline]
    pub fn health(&self) -> u16 {
        self.spec.ship.health as u16
    }

    /// The radius of every bullet.
    #[inline]
    pub fn bullet_radius(&self) -> Fx {
        self.bullet_radius
    }

    /// The speed of a fired bullet, in units a tick.
    #[inline]
    pub fn bullet_speed(&self) -> Fx {
        self.bullet_speed
    }

    /// Wall contacts that a fired bullet survives.
    #[inline]
    pub fn bounces(&self) -> u8 {
        self.spec.bullet.bounces as u8
    }

    /// Health that a fired bullet takes.
    #[inline]
    pub fn damage(&self) -> u16 {
        self.spec.bullet.damage as u16
    }

    /// A new ship's ticks from one shot to the next.
    #[inline]
    pub fn cooldown(&self) -> u16 {
        self.spec.bullet.cooldown as u16
    }

    /// The most live bullets that one seat may have.
    #[inline]
    pub fn max_live(&self) -> usize {
        self.spec.bullet.max_live as usize
    }

    /// The tick at which the match is judged on health, if there is one.
    #[inline]
    pub fn time_limit(&self) -> Option<u32> {
        self.time_limit
    }

    /// A number of ticks that no fired bullet outlives.
    pub fn longest_flight(&self) -> u32 {
        let diagonal = 2 * bits(self.arena.half_size().length());
        let leg = diagonal / (bits(self.bullet_speed) - 3) + 1;
        (leg * (i64::from(self.bounces()) + 1)) as u32
    }
}

/// `millionths / divisor`, rounded once.
fn ratio(millionths: i64, divisor: i64) -> Fx {
    narrow(divide(millionths * bits(Fx::ONE), Micro::ONE.0 * divisor))
}

pub(crate) fn per_tick(per_second: Micro) -> Fx {
    ratio(per_second.0, TICKS_PER_SECOND.into())
}

fn point([x, y]: [Micro; 2]) -> Vec2 {
    Vec2::new(ratio(x.0, 1), ratio(y.0, 1))
}

impl Default for Rules {
    fn default() -> Self {
        Self::classic()
    }
}

impl TryFrom<RulesSpec> for Rules {
    type Error = RulesError;

    fn try_from(spec: RulesSpec) -> Result<Self, RulesError> {
        Self::new(spec)
    }
}

impl core::fmt::Debug for Rules {
    fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
        f.debug_tuple("Rules").field(self.spec()).finish()
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Rules {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.spec().serialize(to)
    }
}
