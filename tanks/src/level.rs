//! What a match starts from: the host's settings, and a maze from the seed or a level from a file.

use std::error::Error;

use carom_netcode::MAX_SEATS;
use carom_sim::{Angle, Circle, Fx, Random, Rect, Vec2};
use carom_sim::{Arena, ArenaError, Layers, Map, MapSpec, Shape, WallId};
use serde::{Deserialize, Serialize};

use Kind::{Bumper, Crate, Mirror, Plain};

/// Cells each way from the middle one. A cell is one unit wide.
const REACH: [i16; 2] = [3, 2];
const HALF: Fx = Fx::lit("0.5");

/// A rules file, or none for a maze with the default settings.
pub type Setup = Option<Map>;

/// The `[game]` table of a rules file.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Seats are dealt round this many teams, so with eight it is each against all.
    pub teams: usize,
    /// Rounds to win.
    pub rounds: u8,
    /// Seconds, after which the most rounds win.
    pub time_limit: u16,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            teams: MAX_SEATS,
            rounds: 3,
            time_limit: 300,
        }
    }
}

/// What a wall does to a shell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Takes one of its bounces.
    Plain,
    /// Reflects it for free.
    Mirror,
    /// Speeds it up.
    Bumper,
    /// Stops it, and breaks.
    Crate,
}

/// The part of a match that never changes.
pub struct Level {
    /// The mode.
    pub settings: Settings,
    /// The walls.
    pub arena: Arena,
    /// Where tanks may start: at least a place for each seat.
    pub starts: Vec<Vec2>,
    kinds: Vec<Kind>,
}

impl Level {
    /// The setup's arena if it has one, and otherwise a maze.
    pub fn new(setup: &Setup, random: &mut Random) -> Result<Self, Box<dyn Error>> {
        let settings: Settings = setup.as_ref().map_or(Ok(Settings::default()), Map::game)?;
        if !(2..=MAX_SEATS).contains(&settings.teams) {
            return Err("game.teams must be from 2 to 8".into());
        }
        if settings.rounds == 0 || settings.time_limit == 0 {
            return Err("game.rounds and game.time_limit must be at least 1".into());
        }
        let has_arena = |map: &&Map| map.spec().arena != MapSpec::default().arena;
        let Some(map) = setup.as_ref().filter(has_arena) else {
            return Ok(Self::maze(settings, random)?);
        };
        let (arena, radius) = (map.arena().clone(), crate::rules::TANK_RADIUS);
        let mut starts = Vec::new();
        for (name, at) in map.points() {
            if !arena.is_clear(Circle { at, radius }) {
                return Err(format!("points.{name} has no room for a tank").into());
            }
            starts.push(at);
        }
        if starts.len() < MAX_SEATS {
            return Err("a level needs at least eight [points], where tanks start".into());
        }
        let mut kinds = vec![Plain; arena.walls().len()];
        for (name, kind) in [("mirror", Mirror), ("bumper", Bumper), ("crate", Crate)] {
            for wall in map.walls_named(name) {
                kinds[wall.index()] = kind;
            }
        }
        Ok(Self {
            settings,
            arena,
            starts,
            kinds,
        })
    }

    /// What a wall is.
    pub fn kind(&self, wall: WallId) -> Kind {
        self.kinds[wall.index()]
    }

    /// A maze with loops, in which every cell can be reached without breaking a crate.
    fn maze(settings: Settings, random: &mut Random) -> Result<Self, ArenaError> {
        let ([x, y], corner) = (REACH, Vec2::new(HALF, HALF));
        let cells: Vec<_> = (-x..=x)
            .flat_map(|x| (-y..=y).map(move |y| Vec2::whole(x, y)))
            .collect();
        let (mut arena, mut kinds) = (Arena::builder(Vec2::whole(x, y) + corner)?, Vec::new());
        let mut add =
            |kind, shape: Shape| arena.add(shape, Layers::DEFAULT).map(|_| kinds.push(kind));

        // Mirrors and bumpers stand where four cells meet, with no wall beside them.
        let inner = cells.iter().filter(|cell| cell.x < x && cell.y < y);
        let mut posts: Vec<_> = inner.map(|&cell| cell + corner).collect();
        random.shuffle(&mut posts);
        posts.truncate(4);
        for (&at, degrees) in posts.iter().zip([45, 135]) {
            let arm = Angle::degrees(degrees).vector(Fx::lit("0.3"));
            add(Mirror, line(&[at - arm, at + arm]))?;
        }
        for &at in &posts[2..] {
            let radius = Fx::lit("0.2");
            add(Bumper, Shape::Disc(Circle { at, radius }))?;
        }

        // Kruskal's algorithm: the way between two cells stays open unless they are already joined.
        let pairs = (0..cells.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let mut ways = Vec::from_iter(pairs.filter(|&(a, b)| (cells[a] - cells[b]).length() == 1));
        random.shuffle(&mut ways);
        let mut regions: Vec<_> = (0..cells.len()).collect();
        let mut closed = 0;
        for (a, b) in ways {
            let (kept, merged) = (regions[a], regions[b]);
            for region in regions.iter_mut().filter(|region| **region == merged) {
                *region = kept;
            }
            let middle = (cells[a] + cells[b]) * HALF;
            let arm = (cells[a] - middle).perpendicular();
            let ends = [middle - arm, middle + arm];
            if kept != merged || ends.iter().any(|end| posts.contains(end)) {
                continue;
            }
            if closed % 5 == 0 {
                let half = corner * Fx::lit("0.4");
                add(Crate, Shape::Box(Rect::around(middle, half)))?;
            } else {
                add(Plain, line(&ends))?;
            }
            closed += 1;
        }
        Ok(Self {
            settings,
            arena: arena.build(),
            starts: cells,
            kinds,
        })
    }
}

fn line(points: &[Vec2]) -> Shape<'_> {
    let radius = Fx::lit("0.04");
    Shape::Line { points, radius }
}
