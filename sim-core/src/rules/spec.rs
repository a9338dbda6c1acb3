//! Rules as they are written, before validation. The fields are the keys of the rules file.

use core::fmt;

use arrayvec::ArrayVec;

use crate::Arena;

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
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields, expecting = "a table")
)]
pub struct RulesSpec {
    /// Both ships.
    pub ship: ShipSpec,
    /// The bullets that the trigger fires.
    pub bullet: BulletSpec,
    /// The field and its walls.
    pub arena: ArenaSpec,
    /// How a match ends.
    pub r#match: MatchSpec,
}

/// The `[ship]` table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields, expecting = "a table")
)]
pub struct ShipSpec {
    /// From 0.01 to 10.
    pub radius: Micro,
    /// Units a second at full stick, from 0.1 to 120.
    pub speed: Micro,
    /// From 1 to 10,000.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "crate::decimal::whole"))]
    pub health: u32,
    /// Where seat 0 starts. Seat 1 starts at the opposite point.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "lists::pair"))]
    pub spawn: [Micro; 2],
}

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
    #[cfg_attr(feature = "serde", serde(deserialize_with = "crate::decimal::whole"))]
    pub bounces: u32,
    /// Health that a hit takes, up to 10,000.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "crate::decimal::whole"))]
    pub damage: u32,
    /// Ticks from one shot to the next, up to 65,535. Both 0 and 1 allow a shot every tick.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "crate::decimal::whole"))]
    pub cooldown: u32,
    /// Live bullets a seat, from 1 to 2,048.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "crate::decimal::whole"))]
    pub max_live: u32,
}

/// The `[arena]` table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields, expecting = "a table")
)]
pub struct ArenaSpec {
    /// Width and height, from 0.02 to 1,000.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "lists::pair"))]
    pub size: [Micro; 2],
    /// Up to 64 walls, which may touch, overlap or cross the edge.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "lists::walls"))]
    pub walls: ArrayVec<WallSpec, { Arena::MAX_WALLS }>,
}

/// One of `arena.walls`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields, expecting = "a table with `at` and `size`")
)]
pub struct WallSpec {
    /// The centre, which lies in the arena.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "lists::pair"))]
    pub at: [Micro; 2],
    /// Width and height, from 0.01 to 1,000.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "lists::pair"))]
    pub size: [Micro; 2],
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

impl Default for ArenaSpec {
    fn default() -> Self {
        let centres = [[0, -4], [-1, -2], [1, -2], [0, 0], [-1, 2], [1, 2], [0, 4]];
        let block = |at: [i32; 2]| WallSpec {
            at: at.map(Micro::whole),
            size: [Micro(1_250_000), Micro(300_000)],
        };
        Self {
            size: [Micro(4_500_000), Micro::whole(11)],
            walls: centres.into_iter().map(block).collect(),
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

/// Lists whose refusals say what was expected.
#[cfg(feature = "serde")]
mod lists {
    use core::fmt;
    use core::marker::PhantomData;

    use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};

    use super::{Arena, ArrayVec, Micro, WallSpec};

    struct AtMost<T, const N: usize>(&'static str, PhantomData<T>);

    impl<'de, T: Deserialize<'de>, const N: usize> Visitor<'de> for AtMost<T, N> {
        type Value = ArrayVec<T, N>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str(self.0)
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
            let mut list = ArrayVec::new();
            while let Some(item) = items.next_element()? {
                list.try_push(item)
                    .map_err(|_| A::Error::custom(format_args!("must be {}", self.0)))?;
            }
            Ok(list)
        }
    }

    pub fn pair<'de, D: Deserializer<'de>>(from: D) -> Result<[Micro; 2], D::Error> {
        const PAIR: &str = "a pair of numbers";
        let list = from.deserialize_tuple(2, AtMost(PAIR, PhantomData))?;
        list.into_inner()
            .map_err(|_| D::Error::custom(format_args!("must be {PAIR}")))
    }

    pub fn walls<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<ArrayVec<WallSpec, { Arena::MAX_WALLS }>, D::Error> {
        from.deserialize_seq(AtMost("a list of at most 64 walls", PhantomData))
    }
}
