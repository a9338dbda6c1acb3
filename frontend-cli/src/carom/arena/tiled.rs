//! Reads a Tiled map as a level: one layer's filled cells, and every object.

use std::{
    collections::BTreeMap,
    f64::consts::TAU,
    io,
    panic::{self, AssertUnwindSafe},
    path::Path,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use carom_sim::{ArenaSpec, Map, MapSpec, Micro, WallSpec};
use tiled::{
    ChunkData, Layer, LayerType, Loader, Object, ObjectData, ObjectShape, Orientation,
    PropertyValue, TileLayer,
};

use crate::output::note;

pub const MAX_FILE_BYTES: usize = 32 << 20;
/// The most columns, and the most rows, as in a rules file.
const MAX_TILES: i64 = 2000;
/// Half of the width that a polyline is given, in tiles.
const LINE_RADIUS: f64 = 0.05;
const ELLIPSE_SIDES: u8 = 32;

/// A point in Tiled's pixels, in which y runs down.
type Pixel = [f64; 2];

/// The level at `path`. `open` reads that file, and the templates that it names.
pub fn read(
    path: &Path,
    open: impl Fn(&Path) -> io::Result<Vec<u8>>,
    layer: Option<&str>,
    tile_size: f64,
) -> Result<MapSpec> {
    ensure!(
        (0.01..=1000.0).contains(&tile_size),
        "--tile-size must be from 0.01 to 1000"
    );
    // The library panics on some damaged maps, such as one with fewer cells than it claims.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let map = panic::catch_unwind(AssertUnwindSafe(|| load(path, open)));
    panic::set_hook(hook);
    let map =
        map.unwrap_or_else(|_| bail!("the map is damaged: a layer's data does not match its size"));
    convert(&map?, layer, tile_size)
}

fn load(path: &Path, open: impl Fn(&Path) -> io::Result<Vec<u8>>) -> Result<tiled::Map> {
    let read = |path: &Path| {
        // Only which cells are filled matters, so a map needs none of its tilesets.
        const TILESET: &[u8] = br#"<tileset name="" tilewidth="1" tileheight="1" tilecount="0" columns="0"></tileset>"#;
        let is_tileset = path
            .extension()
            .is_some_and(|end| ["tsx", "tsj", "json"].iter().any(|kind| end == *kind));
        let bytes = if is_tileset {
            Ok(TILESET.into())
        } else {
            open(path)
        };
        bytes.map(io::Cursor::new)
    };
    let map = Loader::with_reader(read)
        .load_tmx_map(path)
        .map_err(|error| anyhow!("{error}"))?;
    for grid in Contents::of(&map).grids {
        if let TileLayer::Finite(layer) = grid.cells {
            let [columns, rows] = [layer.width(), layer.height()];
            check_size([columns, rows].map(i64::from))?;
            // If any cell is missing the last one is, so nothing panics after this.
            layer.get_tile_data(columns as i32 - 1, rows as i32 - 1);
        }
    }
    Ok(map)
}

fn check_size([columns, rows]: [i64; 2]) -> Result<()> {
    ensure!(
        columns.min(rows) >= 1 && columns.max(rows) <= MAX_TILES,
        "the map must be from 1 to {MAX_TILES} tiles each way, not {columns} × {rows}"
    );
    Ok(())
}

/// What the layers hold, out of their groups.
#[derive(Default)]
struct Contents<'map> {
    grids: Vec<Grid<'map>>,
    /// Each with its layer's offset.
    objects: Vec<(Object<'map>, Pixel)>,
}

/// A tile layer.
struct Grid<'map> {
    name: String,
    offset: Pixel,
    cells: TileLayer<'map>,
}

impl<'map> Contents<'map> {
    fn of(map: &'map tiled::Map) -> Self {
        let mut contents = Self::default();
        map.layers().for_each(|layer| contents.add(layer, [0.0; 2]));
        contents
    }

    fn add(&mut self, layer: Layer<'map>, [x, y]: Pixel) {
        let offset = [x + f64::from(layer.offset_x), y + f64::from(layer.offset_y)];
        match layer.layer_type() {
            LayerType::Tiles(cells) => self.grids.push(Grid {
                name: layer.name.clone(),
                offset,
                cells,
            }),
            LayerType::Objects(layer) => {
                (self.objects).extend(layer.objects().map(|object| (object, offset)));
            }
            LayerType::Group(group) => group.layers().for_each(|layer| self.add(layer, offset)),
            LayerType::Image(_) => {}
        }
    }

    /// The tile layer that holds the walls, if there is any.
    fn walls(&self, wanted: Option<&str>) -> Result<Option<&Grid<'map>>> {
        let names = || Vec::from_iter(self.grids.iter().map(|grid| &grid.name));
        if let Some(wanted) = wanted {
            let grid = self.grids.iter().find(|grid| grid.name == wanted);
            return grid
                .with_context(|| {
                    format!("no tile layer is named {wanted:?}; there are {:?}", names())
                })
                .map(Some);
        }
        let is_named = |grid: &&Grid| {
            ["walls", "wall", "collision", "collisions"].contains(&&*grid.name.to_lowercase())
        };
        let mut used = self
            .grids
            .iter()
            .filter(|grid| grid.filled().next().is_some());
        match (self.grids.iter().find(is_named), used.next(), used.next()) {
            (Some(grid), ..) | (None, Some(grid), None) => Ok(Some(grid)),
            (None, None, _) => Ok(self.grids.first()),
            _ => bail!("say with --layer which of {:?} holds the walls", names()),
        }
    }

    /// The first cell of a map that has no fixed size, and the one after its last.
    fn extent(&self, tile: f64) -> [[i64; 2]; 2] {
        let corners = self.objects.iter().flat_map(|(object, offset)| {
            let pixels = outline(object)
                .into_iter()
                .map(|point| placed(object, *offset, point));
            pixels.flat_map(|at| {
                [f64::floor, f64::ceil]
                    .map(|round| at.map(|part| round(part / tile).clamp(-1e9, 1e9) as i64))
            })
        });
        let cells = self.grids.iter().flat_map(Grid::filled);
        let all = cells.flat_map(|[x, y]| [[x, y], [x + 1, y + 1]]);
        let join = |[low, high]: [[i64; 2]; 2], [at, _]: [[i64; 2]; 2]| {
            [
                [0, 1].map(|axis| low[axis].min(at[axis])),
                [0, 1].map(|axis| high[axis].max(at[axis])),
            ]
        };
        let extent = all.chain(corners).map(|at| [at; 2]).reduce(join);
        extent.unwrap_or_default()
    }
}

impl Grid<'_> {
    fn filled(&self) -> Box<dyn Iterator<Item = [i64; 2]> + '_> {
        let cells = |width: u32, height: u32| {
            (0..height as i32).flat_map(move |y| (0..width as i32).map(move |x| [x, y]))
        };
        match &self.cells {
            TileLayer::Finite(layer) => Box::new(
                cells(layer.width(), layer.height())
                    .filter(|&[x, y]| layer.get_tile_data(x, y).is_some())
                    .map(|cell| cell.map(i64::from)),
            ),
            TileLayer::Infinite(layer) => {
                Box::new(layer.chunk_data().flat_map(move |((column, row), chunk)| {
                    let left = i64::from(column) * i64::from(ChunkData::WIDTH);
                    let top = i64::from(row) * i64::from(ChunkData::HEIGHT);
                    cells(ChunkData::WIDTH, ChunkData::HEIGHT)
                        .filter(|&[x, y]| chunk.get_tile_data(x, y).is_some())
                        .map(move |[x, y]| [left + i64::from(x), top + i64::from(y)])
                }))
            }
        }
    }
}

fn convert(map: &tiled::Map, layer: Option<&str>, tile_size: f64) -> Result<MapSpec> {
    ensure!(
        map.orientation == Orientation::Orthogonal,
        "the map must be orthogonal, not {}",
        map.orientation
    );
    let (width, height) = (map.tile_width, map.tile_height);
    ensure!(
        width == height && width > 0,
        "tiles must be square, not {width} × {height}"
    );
    let (contents, tile) = (Contents::of(map), f64::from(width));
    let grid = contents.walls(layer)?;

    let [first, end] = if map.infinite() {
        contents.extent(tile)
    } else {
        [[0; 2], [map.width, map.height].map(i64::from)]
    };
    let [columns, rows] = [0, 1].map(|axis| end[axis] - first[axis]);
    check_size([columns, rows])?;
    let longest = columns.max(rows) as f64 * tile_size;
    ensure!(
        longest <= 1000.0,
        "the map would be {longest} units across, and 1000 is the most; give a smaller --tile-size"
    );

    let mut tiles = vec![vec![b'.'; columns as usize]; rows as usize];
    for [x, y] in grid.into_iter().flat_map(Grid::filled) {
        let row = tiles.get_mut((y - first[1]) as usize);
        *row.and_then(|row| row.get_mut((x - first[0]) as usize))
            .context("a layer is larger than the map")? = b'#';
    }
    let tiles = String::from_utf8(tiles.join(&b'\n'))? + "\n";
    let mut arena = ArenaSpec::tiled(&tiles, micro(tile_size));
    if !tiles.contains('#') {
        (arena.tiles, arena.tile_size) = (None, None);
    }
    let mut level = MapSpec {
        name: map
            .source
            .file_stem()
            .map(|stem| label(&stem.to_string_lossy()))
            .unwrap_or_default(),
        arena,
        points: BTreeMap::new(),
        game: game_table(&map.properties),
    };
    let offset = grid.map_or([0.0; 2], |grid| grid.offset);
    let mut converter = Converter {
        centre: [0, 1].map(|axis| (first[axis] + end[axis]) as f64 / 2.0 * tile + offset[axis]),
        scale: tile_size / tile,
        size: level.arena.size,
        line_radius: LINE_RADIUS * tile,
        namesakes: BTreeMap::new(),
    };
    for (object, offset) in &contents.objects {
        converter
            .add(&mut level, object, *offset)
            .with_context(|| format!("object {}", object.id()))?;
    }
    Ok(level)
}

/// Turns objects, in Tiled's pixels, into walls and points.
struct Converter {
    centre: Pixel,
    /// Units a pixel.
    scale: f64,
    size: [Micro; 2],
    line_radius: f64,
    /// The last number that was put after each name of a point.
    namesakes: BTreeMap<String, u32>,
}

impl Converter {
    fn add(&mut self, level: &mut MapSpec, object: &ObjectData, offset: Pixel) -> Result<()> {
        let place = |point: Pixel| {
            let [x, y] = placed(object, offset, point);
            [x - self.centre[0], self.centre[1] - y].map(|part| micro(part * self.scale))
        };
        let is_inside = |at: [Micro; 2]| {
            (0..2).all(|axis| at[axis].0.unsigned_abs() <= self.size[axis].0 as u64 / 2)
        };
        let length = |pixels: f64| micro(pixels * self.scale);
        let through = |points: &[Pixel], radius: Option<f64>| WallSpec {
            points: Some(points.iter().copied().map(place).collect()),
            radius: radius.map(length),
            ..WallSpec::default()
        };
        let skip = |why: &str| {
            note(format_args!("object {} is left out: {why}", object.id()));
            Ok(())
        };

        let outline = outline(object);
        let [width, height] = dimensions(object);
        let (middle, radius) = ([width / 2.0, height / 2.0], width.min(height) / 2.0);
        let mut wall = match object.shape {
            _ if object.tile_data().is_some() => return skip("it is a picture, not a shape"),
            ObjectShape::Text { .. } => return skip("it is text"),
            ObjectShape::Polyline { .. } => through(&outline, Some(self.line_radius)),
            ObjectShape::Polygon { .. } => through(&outline, None),
            // An object that was placed with one click has no size.
            _ if width.max(height) <= 0.0 && !is_inside(place(middle)) => {
                return skip("it is a point outside the map");
            }
            _ if width.max(height) <= 0.0 => {
                let name = label(&object.name)
                    .or(label(&object.user_type))
                    .unwrap_or("point".into());
                let number = self.namesakes.entry(name.clone()).or_insert(1);
                let mut unique = name.clone();
                while level.points.contains_key(&unique) {
                    *number += 1;
                    unique = format!("{name}_{number}");
                }
                level.points.insert(unique, place(middle));
                return Ok(());
            }
            _ if length(2.0 * radius) < Micro(10_000) => {
                through(&[[0.0; 2], [width, height]], Some(0.0))
            }
            ObjectShape::Ellipse { .. } if width != height => {
                let turns = (0..ELLIPSE_SIDES)
                    .map(|side| (TAU * f64::from(side) / f64::from(ELLIPSE_SIDES)).sin_cos());
                through(
                    &Vec::from_iter(
                        turns.map(|(sin, cos)| [middle[0] * (1.0 + cos), middle[1] * (1.0 + sin)]),
                    ),
                    None,
                )
            }
            ObjectShape::Rect { .. } if is_inside(place(middle)) => WallSpec {
                angle: Some(micro(-f64::from(object.rotation) % 360.0))
                    .filter(|angle| angle.0 != 0),
                ..WallSpec::rect(place(middle), [width, height].map(length))
            },
            ObjectShape::Rect { .. } => through(&outline, None),
            _ if width == height && is_inside(place(middle)) => WallSpec {
                at: Some(place(middle)),
                radius: Some(length(radius)),
                ..WallSpec::default()
            },
            _ => through(
                &[[radius; 2], [width - radius, height - radius]],
                Some(radius),
            ),
        };
        wall.name = label(&object.name);

        // Checked alone, so that a refusal names the object as Tiled does.
        let mut alone = MapSpec::default();
        (alone.arena.size, alone.arena.walls) = (self.size, vec![wall.clone()]);
        Map::new(alone).map_err(|error| {
            anyhow!(
                "{}",
                error
                    .to_string()
                    .trim_start_matches("arena.walls[0]")
                    .trim_start_matches(['.', ':', ' '])
            )
        })?;
        level.arena.walls.push(wall);
        Ok(())
    }
}

/// The width and height of an object that fills a box.
fn dimensions(object: &ObjectData) -> [f64; 2] {
    match object.shape {
        ObjectShape::Rect { width, height }
        | ObjectShape::Ellipse { width, height }
        | ObjectShape::Capsule { width, height } => [width, height].map(f64::from),
        _ => [0.0; 2],
    }
}

/// An object's points, or the corners of its box, from its own origin.
fn outline(object: &ObjectData) -> Vec<Pixel> {
    let [width, height] = dimensions(object);
    match &object.shape {
        ObjectShape::Polyline { points } | ObjectShape::Polygon { points } => {
            points.iter().map(|&(x, y)| [x, y].map(f64::from)).collect()
        }
        _ => vec![[0.0; 2], [width, 0.0], [width, height], [0.0, height]],
    }
}

/// Where a point of an object is on the map. Tiled turns an object clockwise about its origin.
fn placed(object: &ObjectData, offset: Pixel, [x, y]: Pixel) -> Pixel {
    let (sin, cos) = f64::from(object.rotation).to_radians().sin_cos();
    [
        offset[0] + f64::from(object.x) + x * cos - y * sin,
        offset[1] + f64::from(object.y) + x * sin + y * cos,
    ]
}

/// Beyond any limit it saturates, and is then refused.
fn micro(number: f64) -> Micro {
    Micro((number * 1e6).round() as i64)
}

/// As much of a name as a rules file takes, with room for a number after it.
fn label(name: &str) -> Option<String> {
    let name = name.replace(char::is_control, " ");
    let name = name[..name.floor_char_boundary(56)].trim();
    (!name.is_empty()).then(|| name.into())
}

/// The map's own properties that are numbers, text or switches.
fn game_table(properties: &tiled::Properties) -> Option<String> {
    let entries = properties.iter().filter_map(|(name, value)| {
        let value: toml::Value = match value {
            PropertyValue::BoolValue(value) => (*value).into(),
            PropertyValue::IntValue(value) => (*value).into(),
            // By way of its digits, so that 0.1 stays 0.1.
            PropertyValue::FloatValue(value) => value.to_string().parse::<f64>().ok()?.into(),
            PropertyValue::StringValue(value) | PropertyValue::FileValue(value) => {
                value.as_str().into()
            }
            _ => return None,
        };
        Some((name.clone(), value))
    });
    let table = toml::Table::from_iter(BTreeMap::from_iter(entries));
    (!table.is_empty()).then(|| table.to_string())
}
