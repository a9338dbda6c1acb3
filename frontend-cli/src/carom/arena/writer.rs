//! Writes a level as a rules file that a person can go on editing.

use std::fmt::Write;

use anyhow::{Context, Result};
use carom_sim::{Circle, Map, MapSpec, Micro, Rules, Vec2, WallSpec};
use toml::Value;

/// The points that say where the ships start, as the keys of `[ship]` do.
const SPAWNS: [&str; 2] = ["spawn", "rival_spawn"];

/// The text of `level`. If it is `for_duel`, it also says where the ships start.
pub fn rules_file(mut level: MapSpec, for_duel: bool) -> Result<String> {
    let (map, mut text) = (Map::new(level.clone())?, String::new());
    if let Some(name) = &level.name {
        writeln!(text, "name = {}\n", quoted(name))?;
    }
    if for_duel {
        writeln!(text, "[ship]")?;
        for (key, end) in SPAWNS.into_iter().zip([-1, 1]) {
            let at = level.points.remove(key).or_else(|| clear_place(&map, end));
            let at =
                at.context("there is no room for a ship; choose another --layer, or give --level")?;
            writeln!(text, "{key} = {}", pair(at))?;
        }
        writeln!(text)?;
    }

    let arena = &level.arena;
    writeln!(text, "[arena]")?;
    match arena.tiles.as_ref().zip(arena.tile_size) {
        Some((tiles, size)) => writeln!(text, "tile_size = {size}\ntiles = \"\"\"\n{tiles}\"\"\"")?,
        None => writeln!(text, "size = {}", pair(arena.size))?,
    }
    let walls = arena
        .walls
        .iter()
        .map(|spec| format!("\n    {{ {} }},", wall(spec)));
    let end = if arena.walls.is_empty() { "" } else { "\n" };
    writeln!(text, "walls = [{}{end}]", String::from_iter(walls))?;

    if !level.points.is_empty() {
        writeln!(text, "\n[points]")?;
        for (name, &at) in &level.points {
            writeln!(text, "{} = {}", quoted(name), pair(at))?;
        }
    }
    if let Some(game) = &level.game {
        write!(text, "\n[game]\n{game}")?;
    }
    Ok(text)
}

fn wall(wall: &WallSpec) -> String {
    let list = |points: &Vec<_>| {
        format!(
            "[{}]",
            Vec::from_iter(points.iter().copied().map(pair)).join(", ")
        )
    };
    let keys = [
        ("at", wall.at.map(pair)),
        ("size", wall.size.map(pair)),
        ("angle", wall.angle.map(|angle| angle.to_string())),
        ("points", wall.points.as_ref().map(list)),
        ("radius", wall.radius.map(|radius| radius.to_string())),
        ("name", wall.name.as_deref().map(quoted)),
    ];
    let set = keys
        .into_iter()
        .filter_map(|(key, value)| Some(format!("{key} = {}", value?)));
    Vec::from_iter(set).join(", ")
}

fn pair([x, y]: [Micro; 2]) -> String {
    format!("[{x}, {y}]")
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// A place with room for a classic ship, as near as can be found to the middle of the bottom edge
/// if `end` is −1, or of the top edge if it is 1.
fn clear_place(map: &Map, end: i64) -> Option<[Micro; 2]> {
    let (arena, radius) = (&map.spec().arena, Rules::classic().ship_radius());
    // The centres of the tiles, or of as many squares as are quick to try.
    let pitch = arena.tile_size.unwrap_or(Micro(500_000)).0;
    let centres = |Micro(side): Micro| {
        (0..side / pitch).map(move |cell| (2 * cell + 1 - side / pitch) * pitch / 2)
    };
    let mut columns = Vec::from_iter(centres(arena.size[0]));
    columns.sort_by_key(|&x| (x.abs(), end * x));
    let place = |x: i64, y: i64| {
        let at = Vec2::from_floats([x, y].map(|part| part as f64 / 1e6))?;
        let is_clear = map.arena().is_clear(Circle { at, radius });
        is_clear.then_some([x, y].map(Micro))
    };

    // Row by row from that edge, trying only what is nearer than the best so far.
    let (mut best, mut least) = (None, i64::MAX);
    for y in centres(arena.size[1]).map(|y| -end * y) {
        let distance = |x: i64| x.pow(2) + (y - end * arena.size[1].0 / 2).pow(2);
        let mut nearer = columns.iter().take_while(|&&x| distance(x) < least);
        if let Some(found) = nearer.find_map(|&x| place(x, y)) {
            (best, least) = (Some(found), distance(found[0].0));
        }
    }
    best
}
