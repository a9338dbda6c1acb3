//! Arenas and maps: every kind of wall, tiles, names, and their refusals.

use carom_sim::{
    Arena, ArenaError, Circle, Fx, Layers, Map, Random, Rect, Rules, Seat, Shape, Vec2, WallId,
    WallProblem,
};
use proptest::prelude::*;

use crate::generate::config;
use crate::point;

const LEVEL: &str = r#"
name = "Keep"

[ship]
spawn = [-2, 0]
rival_spawn = [2, 1]

[arena]
tile_size = 2
tiles = """
    #####
    #...#

    #...#
    ##.##
"""
walls = [
    { at = [0, 0], size = [1, 0.5], angle = 90, name = "door", layers = [1, 3] },
    { at = [0, -3], radius = 0.5, name = "door" },
]

[points]
flag = [0, 1.5]

[game]
lives = 3
ratio = 0.12345678901234567
modes = [{ name = "hunt" }]
"#;

#[derive(Debug, PartialEq, serde::Deserialize)]
struct Settings {
    lives: u8,
    ratio: f64,
}

#[test]
fn a_level_has_tiles_walls_names_and_the_games_own_table() {
    let (rules, map) = (
        Rules::from_toml(LEVEL).unwrap(),
        Map::from_toml(LEVEL).unwrap(),
    );
    assert_eq!(rules.map(), map);
    assert_eq!(
        (rules.name(), rules.spawn(Seat::One)),
        (Some("Keep"), point(2.0, 1.0))
    );
    assert_eq!(map.arena().half_size(), point(5.0, 4.0));
    assert_eq!(Vec::from_iter(map.points()), [("flag", point(0.0, 1.5))]);
    assert_eq!(
        Vec::from_iter(map.walls_named("door")),
        [WallId(0), WallId(1)]
    );
    let door = map.arena().wall(WallId(0)).unwrap();
    assert_eq!(
        (door.shape, door.layers),
        (
            Shape::Box(Rect::around(Vec2::ZERO, point(0.25, 0.5))),
            Layers(0b1010)
        )
    );
    let is_clear = |x, y| {
        map.arena().is_clear(Circle {
            at: point(x, y),
            radius: Fx::lit("0.1"),
        })
    };
    assert_eq!(
        [is_clear(0.0, 3.0), is_clear(0.8, -3.0), is_clear(2.0, -3.0)],
        [false, true, false]
    );

    let ratio = 0.123_456_789_012_345_67;
    assert_eq!(map.game(), Ok(Settings { lives: 3, ratio }));
    let refusal = Map::from_toml("game = { ratio = 1.5, lives = 'many' }")
        .unwrap()
        .game::<Settings>();
    assert!(
        refusal
            .unwrap_err()
            .to_string()
            .starts_with("game.lives: invalid type")
    );
}

#[test]
fn a_level_survives_serde_and_the_way_people_save_it() {
    let (rules, map) = (
        Rules::from_toml(LEVEL).unwrap(),
        Map::from_toml(LEVEL).unwrap(),
    );
    assert_eq!(
        serde_json::from_str::<Rules>(&serde_json::to_string(&rules).unwrap()).unwrap(),
        rules
    );
    assert_eq!(
        serde_json::from_str::<Map>(&serde_json::to_string(&map).unwrap()).unwrap(),
        map
    );
    assert_eq!(
        Rules::from_toml(&format!("\u{feff}{}", LEVEL.replace('\n', " \r\n"))),
        Ok(rules)
    );
    let classic = serde_json::to_string(&Rules::classic()).unwrap();
    assert!(!classic.contains("null") && !classic.contains("points"));
}

#[test]
fn another_game_needs_no_legal_duel() {
    let level = "ship.speed = 500\narena.tiles = '#'";
    assert!(Rules::from_toml(level).is_err());
    assert_eq!(Map::from_toml(level).unwrap().arena().walls().len(), 1);
}

#[test]
fn a_map_has_only_the_walls_that_it_lists_and_a_duel_keeps_the_classic_ones() {
    for file in [
        "",
        "[arena]",
        "arena.size = [20, 20]",
        "points.flag = [0, 0]",
    ] {
        let (map, rules) = (
            Map::from_toml(file).unwrap(),
            Rules::from_toml(file).unwrap(),
        );
        assert_eq!(map.arena().walls().len(), 0, "{file}");
        assert_eq!(rules.arena().walls().len(), 7, "{file}");
        let json = serde_json::to_string(&rules.map()).unwrap();
        assert_eq!(serde_json::from_str::<Map>(&json).unwrap(), rules.map());
    }
    for json in ["{}", r#"{"arena": {"size": [4.5, 11]}}"#] {
        let map: Map = serde_json::from_str(json).unwrap();
        assert_eq!(
            (map.spec(), map.arena().walls().len()),
            (&Default::default(), 0)
        );
    }
}

#[test]
fn a_refusal_names_the_wall_and_the_cause() {
    let wall = |keys| format!("[arena]\nwalls = [\n{{ at = [0, 0], radius = 1 }},\n{{ {keys} }}]");
    let chessboard = format!("{}\n{}\n", "#.".repeat(200), ".#".repeat(200)).repeat(200);
    for (file, refusal) in [
        (
            wall("at = [0, 0], size = [1, 1], radius = 1"),
            "line 4: arena.walls[1]: must have `at` and `size`",
        ),
        (
            wall("at = [0, 0], radius = 0"),
            "line 4: arena.walls[1].radius: must be from 0.005 to 256, not 0",
        ),
        (
            wall("at = [0, 0], size = [1, 1], angle = 400"),
            "line 4: arena.walls[1].angle: must be from -360",
        ),
        (
            wall("points = [[0, 0], [1, 1]]"),
            "line 4: arena.walls[1]: a line has from 2 to 1024 points, and a polygon from 3",
        ),
        (
            wall("points = [[0, 0], [1, 1], [2, 2]]"),
            "line 4: arena.walls[1]: a polygon's corners may not all lie",
        ),
        (
            wall("points = [[0, 0], [1, 1], [1, 0], [0, 1]]"),
            "line 4: arena.walls[1]: a polygon's sides may not cross, and those from points 0 and 2",
        ),
        (
            wall("points = [[0, 0], [1, 1001], [1, 0]]"),
            "line 4: arena.walls[1].points: must be from -1000 to 1000",
        ),
        (
            wall("points = [[0, 0], [1]], radius = 1"),
            "line 4: arena.walls[1].points: must be a pair",
        ),
        (
            wall("at = [0, 0], radius = 1, layers = [32]"),
            "line 4: arena.walls[1].layers: a layer is from 0 to 31",
        ),
        (
            wall("at = [0, 0], radius = 1, layers = []"),
            "line 4: arena.walls[1]: it must be on at least one layer",
        ),
        (
            "arena.tiles = '''\n##\n#x'''".into(),
            "line 1: arena.tiles: row 2, column 2 must be `#` or `.`, not 'x'",
        ),
        (
            "arena.tiles = '''\n##\n#'''".into(),
            "line 1: arena.tiles: row 2 has 1 tiles, and the first has 2",
        ),
        (
            "arena.tiles = ''".into(),
            "line 1: arena.tiles: must be from 1 to 2000 tiles",
        ),
        (
            "arena = { tiles = '..', tile_size = 600 }".into(),
            "line 1: arena.tiles: must be from 1 to 2000 tiles and at most 1000 units",
        ),
        (
            format!("arena.tiles = '''{chessboard}'''"),
            "line 1: arena.tiles: an arena holds at most 65536 walls",
        ),
        (
            "\npoints.flag = [9, 0]".into(),
            "line 2: points.flag: must be from -2.25 to 2.25, not 9",
        ),
        (
            "name = \"a\\nb\"".into(),
            "line 1: name: a name must be from 1 to 64 bytes",
        ),
        ("game = 3".into(), "line 1: game: invalid type"),
    ] {
        for error in [
            Rules::from_toml(&file).unwrap_err(),
            Map::from_toml(&file).unwrap_err(),
        ] {
            assert!(error.to_string().starts_with(refusal), "{error}");
        }
    }
    let blocked = Rules::from_toml(
        "ship.rival_spawn = [0, 2]\narena.walls = [{ points = [[-2, 0], [2, 0], [0, 5]] }]",
    );
    assert!(
        blocked
            .unwrap_err()
            .to_string()
            .starts_with("line 1: ship.rival_spawn: the ship of seat 1")
    );
}

#[test]
fn an_arena_holds_its_most_walls_and_names_one_that_it_refuses() {
    let (half, wall) = (point(9.0, 9.0), Rect::around(Vec2::ZERO, point(1.0, 1.0)));
    let refusal = |wall, problem| Err(ArenaError::Wall { wall, problem });
    let mut walls = vec![wall; Arena::MAX_WALLS];
    assert_eq!(
        Arena::new(half, &walls)
            .unwrap()
            .walls()
            .next_back()
            .unwrap()
            .id,
        WallId(u16::MAX)
    );
    walls.push(wall);
    assert_eq!(
        Arena::new(half, &walls),
        refusal(Arena::MAX_WALLS, WallProblem::TooManyWalls)
    );
    let (min, max) = (wall.max, wall.min);
    assert_eq!(
        Arena::new(half, &[wall, Rect { min, max }]),
        refusal(1, WallProblem::EmptyBox)
    );
    assert_eq!(Arena::new(point(9.0, 0.0), &[]), Err(ArenaError::Size));
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn merged_tiles_cover_each_filled_tile_once_and_no_other(size in [1..12_u16, 1..12], seed in any::<u64>(), odds in 2..6_u32) {
        let is_wall = |column, row| !Random::new(seed ^ (column * 16 + row) as u64).one_in(odds);
        let mut arena = Arena::builder(point(20.0, 20.0)).unwrap();
        let ids = arena.add_tiles(size, Fx::from_num(2), Layers::DEFAULT, is_wall).unwrap();
        let arena = arena.build();
        prop_assert_eq!(ids, 0..arena.walls().len());
        for (column, row) in (0..size[0]).flat_map(|column| (0..size[1]).map(move |row| (column, row))) {
            let at = Vec2::whole((2 * column + 1) as i16 - size[0] as i16, size[1] as i16 - (2 * row + 1) as i16);
            let covers = arena.walls().filter(|wall| Circle { at, radius: Fx::ONE }.overlaps_rect(&wall.shape.bounds()));
            prop_assert_eq!(covers.count(), usize::from(is_wall(column.into(), row.into())));
        }
    }
}
