//! `carom arena`: checks a rules file, draws it, or makes one from a Tiled map.

mod svg;
mod tiled;
mod writer;

use std::{collections::BTreeMap, fmt, fs, io, path::PathBuf};

use anyhow::{Context, Result, ensure};
use carom_netcode::file;
use carom_sim::{Circle, Map, Rules, Seat, Shape};
use serde::Serialize;

use crate::output::Format;

#[derive(clap::Args)]
pub struct Arena {
    /// A rules file, or a Tiled map (.tmx) to print as one
    file: PathBuf,
    /// Also draw it, as an SVG picture
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,
    /// The Tiled map's layer whose filled cells are walls [default: the only one with any, or the one named walls or collision]
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
    /// The side of a Tiled map's tiles, in arena units [default: 1]
    #[arg(long, value_name = "UNITS")]
    tile_size: Option<f64>,
    /// Check it as a level for any game, in which a duel need not be possible
    #[arg(long)]
    level: bool,
    #[command(flatten)]
    format: Format,
}

impl Arena {
    pub fn execute(self) -> Result<()> {
        let (map, report) = self
            .read()
            .with_context(|| self.file.display().to_string())?;
        if let Some(path) = &self.svg {
            let is_input = fs::canonicalize(path)
                .is_ok_and(|out| fs::canonicalize(&self.file).is_ok_and(|file| out == file));
            ensure!(!is_input, "--svg would write over {}", path.display());
            let ships = &report.ships;
            fs::write(path, svg::Picture { map: &map, ships }.to_string())
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        self.format.print(&report)
    }

    fn read(&self) -> Result<(Map, Report)> {
        let is_tiled = self
            .file
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("tmx"));
        let text = if is_tiled {
            let level = tiled::read(
                &self.file,
                |path| file::read(path, tiled::MAX_FILE_BYTES),
                self.layer.as_deref(),
                self.tile_size.unwrap_or(1.0),
            )?;
            let text = writer::rules_file(level, !self.level)?;
            ensure!(
                text.len() <= Rules::MAX_FILE_BYTES,
                "its rules file would have {} bytes, and {} is the most",
                text.len(),
                Rules::MAX_FILE_BYTES
            );
            text
        } else {
            let is_plain = self.layer.is_none() && self.tile_size.is_none();
            ensure!(
                is_plain,
                "--layer and --tile-size are for a Tiled map, whose name ends in .tmx"
            );
            io::read_to_string(&file::read(&self.file, Rules::MAX_FILE_BYTES)?[..])?
        };
        let (map, ships) = if self.level {
            (Map::from_toml(&text)?, Vec::new())
        } else {
            let rules = Rules::from_toml(&text)?;
            let ship = |seat| Circle {
                at: rules.spawn(seat),
                radius: rules.ship_radius(),
            };
            (rules.map(), Seat::BOTH.map(ship).into())
        };
        let report = Report::new(&map, ships, is_tiled.then_some(text));
        Ok((map, report))
    }
}

#[derive(Serialize)]
struct Report {
    name: Option<String>,
    size: [f64; 2],
    /// With the tiles merged into boxes.
    walls: usize,
    shapes: BTreeMap<&'static str, usize>,
    spawns: Vec<[f64; 2]>,
    points: BTreeMap<String, [f64; 2]>,
    /// The rules file that was made from a Tiled map.
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<String>,
    #[serde(skip)]
    ships: Vec<Circle>,
}

impl Report {
    fn new(map: &Map, ships: Vec<Circle>, rules: Option<String>) -> Self {
        let mut shapes = BTreeMap::new();
        for wall in map.arena().walls() {
            let kind = match wall.shape {
                Shape::Box(_) => "box",
                Shape::Disc(_) => "disc",
                Shape::Line { .. } => "line",
                Shape::Polygon(_) => "polygon",
            };
            *shapes.entry(kind).or_default() += 1;
        }
        let written = |pair: [carom_sim::Micro; 2]| pair.map(|part| part.0 as f64 / 1e6);
        let points = map.spec().points.iter();
        Self {
            name: map.name().map(String::from),
            size: written(map.spec().arena.size),
            walls: map.arena().walls().len(),
            shapes,
            spawns: ships
                .iter()
                .map(|ship| ship.at.to_f64().map(|part| (part * 1e5).round() / 1e5))
                .collect(),
            points: points
                .map(|(name, &at)| (name.clone(), written(at)))
                .collect(),
            rules,
            ships,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(rules) = &self.rules {
            return f.write_str(rules.trim_end());
        }
        let (name, [width, height]) = (self.name.as_deref().unwrap_or("the arena"), self.size);
        write!(
            f,
            "{name} is valid: {width} × {height}\nwalls: {}",
            self.walls
        )?;
        let shapes = self
            .shapes
            .iter()
            .map(|(kind, count)| format!("{kind}: {count}"));
        if self.walls > 0 {
            write!(f, " ({})", Vec::from_iter(shapes).join(", "))?;
        }
        for (seat, at) in self.spawns.iter().enumerate() {
            write!(f, "\nseat {seat} starts at {at:?}")?;
        }
        self.points
            .iter()
            .try_for_each(|(name, at)| write!(f, "\npoint {name:?} is at {at:?}"))
    }
}
