//! A level without the duel's rules.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::sync::Arc;

#[cfg(feature = "serde")]
use super::keys;
use super::limits::check_labels;
use super::{ArenaSpec, Micro, Rules, RulesError, point, walls};
use crate::{Arena, Vec2, WallId};

/// The keys of a rules file that any game can use, before validation. The default is an empty
/// field of the classic size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize),
    serde(default, deny_unknown_fields, expecting = "a table")
)]
pub struct MapSpec {
    /// What the level is called.
    pub name: Option<String>,
    /// The field and its walls. In a file it has only the walls and tiles that are listed.
    #[cfg_attr(
        feature = "serde",
        serde(deserialize_with = "super::arena_spec::of_map")
    )]
    pub arena: ArenaSpec,
    /// Places in the arena, by name.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "keys::named_points"))]
    pub points: BTreeMap<String, [Micro; 2]>,
    /// The `[game]` table, as TOML text.
    pub game: Option<String>,
}

impl Default for MapSpec {
    fn default() -> Self {
        Self {
            name: None,
            arena: ArenaSpec::bare(),
            points: BTreeMap::new(),
            game: None,
        }
    }
}

#[cfg(feature = "serde")]
keys::serialize_keys!(MapSpec: name if set, arena, points if set, game if set);

/// A level for any game: an arena, named points and walls, and the game's own settings.
///
/// Make it from a [`MapSpec`], from a file with `from_toml`, or with [`Rules::map`]. In serde it is
/// its spec, and is validated again on load. Its clones share their contents.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize),
    serde(try_from = "MapSpec")
)]
pub struct Map {
    spec: Arc<MapSpec>,
    arena: Arena,
}

impl Map {
    /// Validates `spec`.
    pub fn new(spec: MapSpec) -> Result<Self, RulesError> {
        let arena = walls::build(&spec.arena)?;
        check_labels(spec.name.as_deref(), &spec.points, spec.arena.size)?;
        let spec = Arc::new(spec);
        Ok(Self { spec, arena })
    }

    /// The level as it was written.
    pub fn spec(&self) -> &MapSpec {
        &self.spec
    }

    /// What it is called, if anything.
    pub fn name(&self) -> Option<&str> {
        self.spec.name.as_deref()
    }

    /// The field and its walls.
    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    /// The point that has this name.
    pub fn point(&self, name: &str) -> Option<Vec2> {
        self.spec.points.get(name).copied().map(point)
    }

    /// Every named point, in the order of the names.
    pub fn points(&self) -> impl ExactSizeIterator<Item = (&str, Vec2)> + Clone {
        let points = self.spec.points.iter();
        points.map(|(name, &at)| (name.as_str(), point(at)))
    }

    /// The walls that have this name.
    pub fn walls_named(&self, name: &str) -> impl Iterator<Item = WallId> + Clone {
        let walls = self.spec.arena.walls.iter().zip(0..=u16::MAX);
        walls.filter_map(move |(wall, id)| {
            (wall.name.as_deref() == Some(name)).then_some(WallId(id))
        })
    }
}

impl Rules {
    /// What the rules are called, if anything.
    pub fn name(&self) -> Option<&str> {
        self.spec.name.as_deref()
    }

    /// Their level: the arena, the named points and the `[game]` table.
    pub fn map(&self) -> Map {
        let spec = Arc::new(MapSpec {
            name: self.spec.name.clone(),
            arena: self.spec.arena.clone(),
            points: self.spec.points.clone(),
            game: self.spec.game.clone(),
        });
        let arena = self.arena.clone();
        Map { spec, arena }
    }
}

impl TryFrom<MapSpec> for Map {
    type Error = RulesError;

    fn try_from(spec: MapSpec) -> Result<Self, RulesError> {
        Self::new(spec)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Map {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.spec.serialize(to)
    }
}
