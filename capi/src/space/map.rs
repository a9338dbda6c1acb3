//! Walls and named places: read from a file, or built in code.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use carom_sim::{Arena, ArenaBuilder, Circle, Fx, Layers, Map, Rect, Shape, Vec2, WallId};

use crate::boundary::{
    Result, bad_text, create, fill, fill_from, fill_text, give, guard, refused, require, to_slice,
    to_str,
};
use crate::{CaromFx, CaromRules, CaromStatus, CaromVec2};

/// A field that is centred on the origin and closed on all sides, and the walls in it.
pub struct CaromMap {
    pub(crate) arena: Arena,
    /// A map that was built in code has no names.
    file: Option<Map>,
}

impl From<Map> for CaromMap {
    fn from(map: Map) -> Self {
        Self {
            arena: map.arena().clone(),
            file: Some(map),
        }
    }
}

/// Gathers the walls of a map.
pub struct CaromMapBuilder(ArenaBuilder);

/// The kinds of wall, and what their points mean.
#[repr(u8)]
#[derive(Clone, Copy)]
pub enum CaromShapeKind {
    /// Its sides follow the axes. The points are the bottom left and top right corners.
    Box,
    /// The point is the centre.
    Disc,
    /// All that lies within the radius of the line through the points.
    Line,
    /// The points are the corners.
    Polygon,
}

/// A wall, without its points.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CaromShape {
    /// The layers that it is on, a bit each.
    pub layers: u32,
    /// A disc's or a line's radius.
    pub radius: CaromFx,
    /// What it is.
    pub kind: CaromShapeKind,
}

/// Reads the text of a TOML map: its `arena`, `points` and `game` tables.
///
/// # Safety
/// `text` ends in a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_map_from_toml(
    text: *const c_char,
    out: Option<&mut MaybeUninit<*mut CaromMap>>,
) -> CaromStatus {
    create(out, || {
        let map = Map::from_toml(unsafe { to_str(text) }?);
        map.map(CaromMap::from).map_err(bad_text)
    })
}

/// Makes the map of a duel's rules, which the caller frees.
#[unsafe(no_mangle)]
pub extern "C" fn carom_rules_map(
    rules: Option<&CaromRules>,
    out: Option<&mut MaybeUninit<*mut CaromMap>>,
) -> CaromStatus {
    create(out, || {
        require!(rules);
        Ok(rules.0.map().into())
    })
}

/// Frees a map. Spaces that were made from it are not affected.
#[unsafe(no_mangle)]
pub extern "C" fn carom_map_free(map: Option<Box<CaromMap>>) {
    drop(map);
}

/// Gives the top right corner of the field.
#[unsafe(no_mangle)]
pub extern "C" fn carom_map_half_size(
    map: Option<&CaromMap>,
    out: Option<&mut MaybeUninit<CaromVec2>>,
) -> CaromStatus {
    give(out, || {
        require!(map);
        Ok(map.arena.half_size().into())
    })
}

/// Lists the walls, without the four edges. A wall's id is its place in this list.
///
/// # Safety
/// `buffer` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_map_walls(
    map: Option<&CaromMap>,
    buffer: *mut CaromShape,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(map);
        let walls = map.arena.walls().map(|wall| {
            let (kind, radius) = match wall.shape {
                Shape::Box(_) => (CaromShapeKind::Box, Fx::ZERO),
                Shape::Disc(disc) => (CaromShapeKind::Disc, disc.radius),
                Shape::Line { radius, .. } => (CaromShapeKind::Line, radius),
                Shape::Polygon(_) => (CaromShapeKind::Polygon, Fx::ZERO),
            };
            CaromShape {
                layers: wall.layers.0,
                radius: radius.to_bits(),
                kind,
            }
        });
        unsafe { fill(buffer, capacity, count, walls.len(), walls) }
    })
}

/// Lists one wall's points.
///
/// # Safety
/// `buffer` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_map_wall_points(
    map: Option<&CaromMap>,
    wall: u16,
    buffer: *mut CaromVec2,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(map);
        let found = map.arena.wall(WallId(wall));
        let found = found.ok_or_else(|| refused(format_args!("the map has no wall {wall}")))?;
        let points = match found.shape {
            Shape::Box(rect) => &[rect.min, rect.max][..],
            Shape::Disc(disc) => &[disc.at][..],
            Shape::Line { points, .. } | Shape::Polygon(points) => points,
        };
        let points = points.iter().map(|&point| point.into());
        unsafe { fill(buffer, capacity, count, points.len(), points) }
    })
}

/// Lists the ids of the walls that have this name.
///
/// # Safety
/// `name` ends in a NUL, and `buffer` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_map_walls_named(
    map: Option<&CaromMap>,
    name: *const c_char,
    buffer: *mut u16,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(map);
        let name = unsafe { to_str(name) }?;
        let walls = map.file.iter().flat_map(|file| file.walls_named(name));
        let walls: Vec<_> = walls.map(|wall| wall.0).collect();
        unsafe { fill_from(buffer, capacity, count, &walls) }
    })
}

/// Gives the point that has this name.
///
/// # Safety
/// `name` ends in a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_map_point(
    map: Option<&CaromMap>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<CaromVec2>>,
) -> CaromStatus {
    give(out, || {
        require!(map);
        let name = unsafe { to_str(name) }?;
        let point = map.file.as_ref().and_then(|file| file.point(name));
        let missing = || refused(format_args!("the map has no point {name:?}"));
        point.map(CaromVec2::from).ok_or_else(missing)
    })
}

/// Writes the `game` table as TOML, which is empty if there is none.
///
/// # Safety
/// `buffer` has room for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_map_game_table(
    map: Option<&CaromMap>,
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(map);
        let table = map
            .file
            .as_ref()
            .and_then(|file| file.spec().game.as_deref());
        unsafe { fill_text(buffer, capacity, count, table.unwrap_or_default()) }
    })
}

/// Starts a map that reaches `half_size`, at most 1,000 units, each way from the origin.
#[unsafe(no_mangle)]
pub extern "C" fn carom_map_builder_new(
    half_size: CaromVec2,
    out: Option<&mut MaybeUninit<*mut CaromMapBuilder>>,
) -> CaromStatus {
    create(out, || {
        let builder = Arena::builder(half_size.into());
        builder.map(CaromMapBuilder).map_err(refused)
    })
}

/// Frees a builder.
#[unsafe(no_mangle)]
pub extern "C" fn carom_map_builder_free(builder: Option<Box<CaromMapBuilder>>) {
    drop(builder);
}

fn add(builder: Option<&mut CaromMapBuilder>, shape: Shape, layers: u32) -> Result<u16> {
    require!(builder);
    Ok(builder.0.add(shape, Layers(layers)).map_err(refused)?.0)
}

/// # Safety
/// `points` is null or holds `count` items.
unsafe fn to_points(points: *const CaromVec2, count: usize) -> Result<Vec<Vec2>> {
    let points = unsafe { to_slice("points", points, count) }?.iter();
    // One too many is enough for the builder to refuse them.
    let points = points.take(Arena::MAX_WALL_POINTS + 1);
    Ok(points.map(|&point| point.into()).collect())
}

/// Adds a box on some layers, and gives its id.
#[unsafe(no_mangle)]
pub extern "C" fn carom_map_builder_add_box(
    builder: Option<&mut CaromMapBuilder>,
    min: CaromVec2,
    max: CaromVec2,
    layers: u32,
    out: Option<&mut MaybeUninit<u16>>,
) -> CaromStatus {
    let (min, max) = (min.into(), max.into());
    give(out, || add(builder, Shape::Box(Rect { min, max }), layers))
}

/// Adds a disc, and gives its id.
#[unsafe(no_mangle)]
pub extern "C" fn carom_map_builder_add_disc(
    builder: Option<&mut CaromMapBuilder>,
    at: CaromVec2,
    radius: CaromFx,
    layers: u32,
    out: Option<&mut MaybeUninit<u16>>,
) -> CaromStatus {
    give(out, || {
        add(builder, Shape::Disc(circle(at, radius)), layers)
    })
}

/// Adds a line with round ends, straight or bent, and gives its id.
///
/// # Safety
/// `points` holds `count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_map_builder_add_line(
    builder: Option<&mut CaromMapBuilder>,
    points: *const CaromVec2,
    count: usize,
    radius: CaromFx,
    layers: u32,
    out: Option<&mut MaybeUninit<u16>>,
) -> CaromStatus {
    give(out, || {
        let (points, radius) = (&unsafe { to_points(points, count) }?, Fx::from_bits(radius));
        add(builder, Shape::Line { points, radius }, layers)
    })
}

/// Adds a filled polygon, concave or not, and gives its id.
///
/// # Safety
/// `points` holds `count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_map_builder_add_polygon(
    builder: Option<&mut CaromMapBuilder>,
    points: *const CaromVec2,
    count: usize,
    layers: u32,
    out: Option<&mut MaybeUninit<u16>>,
) -> CaromStatus {
    give(out, || {
        let corners = unsafe { to_points(points, count) }?;
        add(builder, Shape::Polygon(&corners), layers)
    })
}

/// Makes the map that has the walls added so far.
#[unsafe(no_mangle)]
pub extern "C" fn carom_map_builder_build(
    builder: Option<&CaromMapBuilder>,
    out: Option<&mut MaybeUninit<*mut CaromMap>>,
) -> CaromStatus {
    create(out, || {
        require!(builder);
        let arena = builder.0.clone().build();
        Ok(CaromMap { arena, file: None })
    })
}

pub(super) fn circle(at: CaromVec2, radius: CaromFx) -> Circle {
    Circle {
        at: at.into(),
        radius: Fx::from_bits(radius),
    }
}
