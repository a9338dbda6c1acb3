//! The `[arena]` table as it is written, before validation.

#[cfg(feature = "alloc")]
use alloc::{string::String, vec::Vec};

use super::Micro;
#[cfg(feature = "serde")]
use super::keys;
use crate::Layers;
use crate::storage::List;

/// The `[arena]` table. The default is the classic duel's, with its seven walls.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(from = "Written"))]
pub struct ArenaSpec {
    /// Width and height, from 0.02 to 1,000.
    pub size: [Micro; 2],
    /// The walls, which may touch, overlap or cross the edge. Each one's index here is its id.
    /// This is a `Vec`, or without the feature `alloc` an `ArrayVec` of 64.
    pub walls: List<WallSpec>,
    /// The side of a tile, from 0.01 to 1,000; 1 if it is not given.
    #[cfg(feature = "alloc")]
    pub tile_size: Option<Micro>,
    /// More walls, as a map centred on the origin: a line for each row from the top, with `#` for
    /// wall and `.` for floor.
    #[cfg(feature = "alloc")]
    pub tiles: Option<String>,
}

/// One of `arena.walls`. Which keys are set says what shape it has.
///
/// | shape | keys |
/// |---|---|
/// | a box | `at` and `size`, and `angle` if it is turned |
/// | a disc | `at` and `radius` |
/// | a line with round ends | `points` and `radius` |
/// | a polygon | `points` |
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize),
    serde(
        default,
        deny_unknown_fields,
        expecting = "a table that describes a wall"
    )
)]
pub struct WallSpec {
    /// The centre, which lies in the arena.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "keys::optional_pair"))]
    pub at: Option<[Micro; 2]>,
    /// Width and height, from 0.01 to 1,000.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "keys::optional_pair"))]
    pub size: Option<[Micro; 2]>,
    /// Degrees anticlockwise, from −360 to 360.
    pub angle: Option<Micro>,
    /// Up to 256: from 0.005 for a disc, and from 0 for a line.
    pub radius: Option<Micro>,
    /// Up to 1,024 points, within 1,000 of the origin on each axis.
    #[cfg(feature = "alloc")]
    #[cfg_attr(feature = "serde", serde(deserialize_with = "keys::points"))]
    pub points: Option<Vec<[Micro; 2]>>,
    /// The layers that it is on, which are written as a list of numbers; layer 0 if none is given.
    /// The duel meets every layer.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "keys::layers"))]
    pub layers: Option<Layers>,
    /// A name by which a game can find it. Walls may share one.
    #[cfg(feature = "alloc")]
    pub name: Option<String>,
}

impl WallSpec {
    /// A box whose sides follow the axes.
    pub fn rect(at: [Micro; 2], size: [Micro; 2]) -> Self {
        Self {
            at: Some(at),
            size: Some(size),
            ..Self::default()
        }
    }

    /// Its `points`, which need the feature `alloc`.
    pub(super) fn points(&self) -> Option<&[[Micro; 2]]> {
        #[cfg(feature = "alloc")]
        return self.points.as_deref();
        #[cfg(not(feature = "alloc"))]
        None
    }
}

impl Default for ArenaSpec {
    fn default() -> Self {
        let centres = [[0, -4], [-1, -2], [1, -2], [0, 0], [-1, 2], [1, 2], [0, 4]];
        let size = [Micro(1_250_000), Micro(300_000)];
        let block = |at: [i32; 2]| WallSpec::rect(at.map(Micro::whole), size);
        Self {
            size: [Micro(4_500_000), Micro::whole(11)],
            walls: centres.into_iter().map(block).collect(),
            #[cfg(feature = "alloc")]
            tile_size: None,
            #[cfg(feature = "alloc")]
            tiles: None,
        }
    }
}

#[cfg(feature = "alloc")]
impl ArenaSpec {
    /// The classic field with no walls, which is what a map has if it says nothing.
    pub(super) fn bare() -> Self {
        Self {
            walls: Vec::new(),
            ..Self::default()
        }
    }

    /// An arena that is just these [`tiles`](Self::tiles), and as large as they are.
    pub fn tiled(tiles: &str, tile_size: Micro) -> Self {
        let rows: Vec<_> = super::tiles::rows(tiles).collect();
        let counts = [rows.first().map_or(0, |row| row.len()), rows.len()];
        Self {
            size: counts.map(|count| Micro(tile_size.0.saturating_mul(count as i64))),
            walls: Vec::new(),
            tile_size: Some(tile_size),
            tiles: Some(rows.iter().flat_map(|row| [row, "\n"]).collect()),
        }
    }
}

/// The table as it is written. What it leaves out depends on its tiles, and on whether it is a map's.
#[cfg(feature = "serde")]
#[derive(Default, serde::Deserialize)]
#[serde(
    rename = "ArenaSpec",
    default,
    deny_unknown_fields,
    expecting = "a table"
)]
struct Written {
    #[serde(deserialize_with = "keys::given_pair")]
    size: Option<[Micro; 2]>,
    #[serde(deserialize_with = "keys::walls")]
    walls: Option<List<WallSpec>>,
    #[cfg(feature = "alloc")]
    tile_size: Option<Micro>,
    #[cfg(feature = "alloc")]
    tiles: Option<String>,
}

#[cfg(feature = "serde")]
impl From<Written> for ArenaSpec {
    fn from(written: Written) -> Self {
        Self::default().overridden(written)
    }
}

/// Reads a map's table, which has only the walls that it lists.
#[cfg(all(feature = "serde", feature = "alloc"))]
pub(super) fn of_map<'de, D: serde::Deserializer<'de>>(from: D) -> Result<ArenaSpec, D::Error> {
    serde::Deserialize::deserialize(from).map(|written| ArenaSpec::bare().overridden(written))
}

#[cfg(feature = "serde")]
impl ArenaSpec {
    fn overridden(mut self, written: Written) -> Self {
        #[cfg(feature = "alloc")]
        {
            if let Some(tiles) = &written.tiles {
                self = Self::tiled(tiles, written.tile_size.unwrap_or(Micro::ONE));
            }
            self.tile_size = written.tile_size;
        }
        self.size = written.size.unwrap_or(self.size);
        self.walls = written.walls.unwrap_or(self.walls);
        self
    }
}

#[cfg(feature = "serde")]
keys::serialize_keys!(ArenaSpec: size, walls, #[cfg(feature = "alloc")] tile_size if set, #[cfg(feature = "alloc")] tiles if set);

#[cfg(feature = "serde")]
keys::serialize_keys!(WallSpec: at if set, size if set, angle if set, radius if set, #[cfg(feature = "alloc")] points if set, layers as keys::layer_numbers if set, #[cfg(feature = "alloc")] name if set);
