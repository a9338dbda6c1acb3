//! The limits of legal rules, and the refusal of what lies past them.

use core::fmt;

use super::{Micro, RulesSpec};

pub(crate) const MAX_HEALTH: u16 = 10_000;
pub(crate) const MAX_LIVE: u32 = 2048;
pub(crate) const MAX_SPEED: Micro = Micro::whole(120);
const MAX_SIDE: Micro = Micro::whole(1000);

/// Why rules were refused. It prints as one line, with the key and the reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{key}: {problem}")]
pub struct RulesError {
    pub(super) key: Key,
    pub(super) problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Plain(&'static str),
    Wall(usize, &'static str),
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Plain(key) => f.write_str(key),
            Self::Wall(number, key) => write!(f, "arena.walls[{number}].{key}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Problem {
    #[error("must be from {} to {}, not {value}", .range[0], .range[1])]
    Range { value: Micro, range: [Micro; 2] },
    #[error("a bullet may not be wider than the ship, whose radius is {0}")]
    WiderThanShip(Micro),
    #[error("the ship of seat {0} would start overlapping a wall or the arena's edge")]
    Blocked(crate::Seat),
}

pub(super) fn check(spec: &RulesSpec) -> Result<(), RulesError> {
    let RulesSpec {
        ship,
        bullet,
        arena,
        r#match,
    } = spec;
    let within = |key, value: Micro, range: [Micro; 2]| {
        if (range[0]..=range[1]).contains(&value) {
            return Ok(());
        }
        Err(RulesError {
            key,
            problem: Problem::Range { value, range },
        })
    };
    let number = |key, value, range| within(Key::Plain(key), value, range);
    let count = |key, value: u32, range: [u32; 2]| {
        let whole = |count: u32| Micro(i64::from(count) * Micro::ONE.0);
        number(key, whole(value), range.map(whole))
    };
    let radii = [Micro(10_000), Micro::whole(10)];
    let speeds = [Micro(100_000), MAX_SPEED];

    number("ship.radius", ship.radius, radii)?;
    number("ship.speed", ship.speed, speeds)?;
    count("ship.health", ship.health, [1, MAX_HEALTH.into()])?;
    number("bullet.radius", bullet.radius, radii)?;
    number("bullet.speed", bullet.speed, speeds)?;
    count("bullet.bounces", bullet.bounces, [0, u8::MAX.into()])?;
    count("bullet.damage", bullet.damage, [0, MAX_HEALTH.into()])?;
    count("bullet.cooldown", bullet.cooldown, [0, u16::MAX.into()])?;
    count("bullet.max_live", bullet.max_live, [1, MAX_LIVE])?;
    number(
        "match.time_limit",
        r#match.time_limit,
        [0, 3600].map(Micro::whole),
    )?;
    for (axis, side) in arena.size.into_iter().enumerate() {
        number("arena.size", side, [Micro(20_000), MAX_SIDE])?;
        let inside = [Micro(-side.0 / 2), Micro(side.0 / 2)];
        number("ship.spawn", ship.spawn[axis], inside)?;
        for (index, wall) in arena.walls.iter().enumerate() {
            within(Key::Wall(index, "at"), wall.at[axis], inside)?;
            within(
                Key::Wall(index, "size"),
                wall.size[axis],
                [Micro(10_000), MAX_SIDE],
            )?;
        }
    }
    if bullet.radius > ship.radius {
        let problem = Problem::WiderThanShip(ship.radius);
        return Err(RulesError {
            key: Key::Plain("bullet.radius"),
            problem,
        });
    }
    Ok(())
}
