//! Rules as they are written, before validation. The fields are the keys of the rules file.

#[cfg(feature = "alloc")]
use alloc::{collections::BTreeMap, string::String};
use core::fmt;

use super::ArenaSpec;
#[cfg(feature = "serde")]
use super::keys;

/// A decimal number, as a count of millionths: `Micro(200_000)` is 0.2.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Micro(pub i64);

impl Micro {
    /// The number 1.
    pub const ONE: Self = Self(1_000_000);

    /// A whole number.
    pub const fn whole(number: i32) -> Self {
        Self(number as i64 * Self::ONE.0)
    }
}

impl fmt::Display for Micro {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (size, one) = (self.0.unsigned_abs(), Self::ONE.0.unsigned_abs());
        write!(f, "{}{}", if self.0 < 0 { "-" } else { "" }, size / one)?;
        let (mut fraction, mut digits) = (size % one, 6);
        if fraction == 0 {
            return Ok(());
        }
        while fraction % 10 == 0 {
            (fraction, digits) = (fraction / 10, digits - 1);
        }
        write!(f, ".{fraction:0digits$}")
    }
}

/// Everything that [`Rules`](crate::Rules) are made from. The default is the classic game.
///
/// ```
/// use carom_sim::{Micro, Rules, RulesSpec};
///
/// let mut spec = RulesSpec::default();
/// spec.bullet.speed = Micro(4_500_000);
/// spec.bullet.bounces = 5;
/// spec.arena.walls.clear();
/// let rules = Rules::new(spec)?;
/// # Ok::<(), carom_sim::RulesError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize),
    serde(default, deny_unknown_fields, expecting = "a table")
)]
pub struct RulesSpec {
    /// What the rules are called: up to 64 bytes, on one line.
    #[cfg(feature = "alloc")]
    pub name: Option<String>,
    /// Both ships.
    pub ship: ShipSpec,
    /// The bullets that the trigger fires.
    pub bullet: BulletSpec,
    /// The field and its walls.
    pub arena: ArenaSpec,
    /// How a match ends.
    pub r#match: MatchSpec,
    /// Up to 4,096 places in the arena, by name, for an embedding game.
    #[cfg(feature = "alloc")]
    #[cfg_attr(feature = "serde", serde(deserialize_with = "keys::named_points"))]
    pub points: BTreeMap<String, [Micro; 2]>,
    /// The `[game]` table as TOML text, for an embedding game. Carom does not read it.
    #[cfg(feature = "alloc")]
    pub game: Option<String>,
}

#[cfg(feature = "serde")]
keys::serialize_keys!(RulesSpec: #[cfg(feature = "alloc")] name if set, ship, bullet, arena, r#match, #[cfg(feature = "alloc")] points if set, #[cfg(feature = "alloc")] game if set);

impl RulesSpec {
    /// The same game as the other seat sees it: turned by 180°, with the seats swapped.
    pub fn turned(mut self) -> Self {
        let turn = |at: &mut [Micro; 2]| *at = at.map(|part| Micro(part.0.saturating_neg()));
        if let Some(rival_spawn) = &mut self.ship.rival_spawn {
            core::mem::swap(&mut self.ship.spawn, rival_spawn);
            turn(&mut self.ship.spawn);
            turn(rival_spawn);
        }
        for wall in &mut self.arena.walls {
            wall.at.iter_mut().for_each(turn);
            #[cfg(feature = "alloc")]
            wall.points.iter_mut().flatten().for_each(turn);
        }
        #[cfg(feature = "alloc")]
        {
            self.points.values_mut().for_each(turn);
            let reversed = |tiles: String| tiles.trim().chars().rev().chain(['\n']).collect();
            self.arena.tiles = self.arena.tiles.map(reversed);
        }
        self
    }
}

/// The `[ship]` table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize),
    serde(default, deny_unknown_fields, expecting = "a table")
)]
pub struct ShipSpec {
    /// From 0.01 to 10.
    pub radius: Micro,
    /// Units a second at full stick, from 0.1 to 120.
    pub speed: Micro,
    /// From 1 to 10,000.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "crate::stored::whole"))]
    pub health: u32,
    /// Where seat 0 starts.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "keys::pair"))]
    pub spawn: [Micro; 2],
    /// Where seat 1 starts, if not at the opposite point.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "keys::optional_pair"))]
    pub rival_spawn: Option<[Micro; 2]>,
}

#[cfg(feature = "serde")]
keys::serialize_keys!(ShipSpec: radius, speed, health, spawn, rival_spawn if set);

/// The `[bullet]` table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields, expecting = "a table")
)]
pub struct BulletSpec {
    /// From 0.01 to the ship's radius.
    pub radius: Micro,
    /// Units a second, from 0.1 to 120.
    pub speed: Micro,
    /// Wall contacts that a bullet survives, up to 255.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "crate::stored::whole"))]
    pub bounces: u32,
    /// Health that a hit takes, up to 10,000.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "crate::stored::whole"))]
    pub damage: u32,
    /// Ticks from one shot to the next, up to 65,535. Both 0 and 1 allow a shot every tick.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "crate::stored::whole"))]
    pub cooldown: u32,
    /// Live bullets a seat, from 1 to 2,048.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "crate::stored::whole"))]
    pub max_live: u32,
}

/// The `[match]` table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields, expecting = "a table")
)]
pub struct MatchSpec {
    /// Seconds, up to 3,600; 0 for no limit.
    pub time_limit: Micro,
}

impl Default for ShipSpec {
    fn default() -> Self {
        Self {
            radius: Micro(200_000),
            speed: Micro::whole(4),
            health: 100,
            spawn: [0, -5].map(Micro::whole),
            rival_spawn: None,
        }
    }
}

impl Default for BulletSpec {
    fn default() -> Self {
        Self {
            radius: Micro(50_000),
            speed: Micro::whole(3),
            bounces: 2,
            damage: 5,
            cooldown: 6,
            max_live: 128,
        }
    }
}

impl Default for MatchSpec {
    fn default() -> Self {
        Self {
            time_limit: Micro::whole(300),
        }
    }
}
