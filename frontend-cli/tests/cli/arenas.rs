//! `carom arena`.

use std::fs;

use carom_sim::{Circle, Fx, Rules, Seat, Vec2};
use serde_json::json;

use crate::common::{Folder, Printed};

const LEVEL: &str = r#"
name = "Cats & <dogs>"
points.flag = [1, 1]
arena.walls = [
    { at = [0, 0], size = [2, 0.3], angle = 30 },
    { at = [1, -2], radius = 0.5 },
    { points = [[-2, 1], [-1, 2]], radius = 0.02 },
]"#;

/// Eight by six tiles of 16 pixels, whose tileset is missing.
const MAP: &str = include_str!("keep.tmx");

#[test]
fn a_rules_file_is_checked_and_drawn() {
    let folder = Folder::with(&[("level.toml", LEVEL), ("full.toml", "arena.tiles = '#'")]);
    let report = folder
        .carom("arena level.toml --svg level.svg --json")
        .success()
        .json();
    assert_eq!(
        report["shapes"],
        json!({ "polygon": 1, "disc": 1, "line": 1 })
    );
    assert_eq!(
        (&report["size"], &report["points"]),
        (&json!([4.5, 11.0]), &json!({ "flag": [1.0, 1.0] }))
    );
    let picture = fs::read_to_string(folder.path().join("level.svg")).unwrap();
    for part in [
        "Cats &amp; &lt;dogs&gt;",
        r#"<circle cx="236.36" cy="545.45" r="36.36"/>"#,
        "<polygon",
        "<polyline",
        ">flag<",
    ] {
        assert!(picture.contains(part), "{part} in {picture}");
    }

    folder
        .carom("arena level.toml --svg ./level.toml")
        .refused(2, "would write over");
    folder
        .carom("arena level.toml --layer Stone")
        .refused(2, "for a Tiled map");
    folder
        .carom("arena full.toml")
        .refused(2, "full.toml: ship.spawn");
    assert!(
        folder
            .carom("arena full.toml --level")
            .success()
            .out()
            .contains("walls: 1 (box: 1)")
    );
}

#[test]
fn a_tiled_map_becomes_rules_with_every_shape_in_its_place() {
    let folder = Folder::with(&[(
        "keep.tmx",
        &format!("\u{feff}{}", MAP.replace('\n', "\r\n")),
    )]);
    let text = folder.carom("arena keep.tmx --layer Stone").success().out();
    assert!(
        text.contains("\"\"\"\n##......\n........\n") && text.contains("\n...##...\n\"\"\""),
        "{text}"
    );
    assert!(
        text.contains(r#"{ at = [-0.25, 1], size = [2, 0.5], angle = -90, name = "door" }"#),
        "{text}"
    );
    assert!(
        text.contains("{ at = [2.5, 1.5], radius = 0.5 }")
            && text.ends_with("[game]\ngravity = 0.1\n"),
        "{text}"
    );

    let rules = Rules::from_toml(&text).unwrap();
    let point = |at: [f64; 2]| Vec2::from_floats(at).unwrap();
    let is_wall = |at| {
        !rules.arena().is_clear(Circle {
            at: point(at),
            radius: Fx::DELTA,
        })
    };
    assert_eq!(
        [[-2.8, -1.2], [2.0, -1.04], [-2.75, -0.45]].map(is_wall),
        [true; 3]
    );
    assert_eq!(
        [[-2.2, -1.8], [2.0, -1.06], [-2.95, -0.45]].map(is_wall),
        [false; 3]
    );
    assert_eq!(
        (rules.name(), rules.spawn(Seat::One)),
        (Some("keep"), point([-1.0, 2.5]))
    );
    assert_eq!(
        Vec::from_iter(rules.map().points()),
        [
            ("flag", point([0.0, -1.0])),
            ("flag_2", point([-1.0, -1.0]))
        ]
    );

    let halved = folder.carom("arena keep.tmx --layer Stone --tile-size 0.5 --level --json");
    assert_eq!(halved.success().json()["size"], json!([4.0, 3.0]));
}

#[test]
fn a_tiled_map_that_cannot_be_played_is_refused_with_the_cause() {
    let named = MAP.replace("Stone", "Walls");
    for (map, cause) in [
        (
            MAP.into(),
            r#"say with --layer which of ["Floor", "Stone"]"#,
        ),
        (MAP.replace("Floor", "Collision"), "no room for a ship"),
        (
            named.replace("orthogonal", "isometric"),
            "must be orthogonal",
        ),
        (
            named.replace("0,0 16,0 0,16", "0,0 16,16 16,0 0,16"),
            "object 3: a polygon's sides may not cross",
        ),
        (named.replace("0,0,0,2,2,0,0,0", "0"), "the map is damaged"),
        (named[..300].into(), "map.tmx: "),
    ] {
        Folder::with(&[("map.tmx", &map.replace("<text>Hello</text>", ""))])
            .carom("arena map.tmx")
            .refused(2, cause);
    }
}

#[test]
fn a_tiled_map_of_objects_alone_has_no_tiles_and_numbers_its_namesakes() {
    let points = ["coin", "coin_2", "coin", "coin"]
        .map(|name| format!(r#"<object name="{name}" x="8" y="8"><point/></object>"#));
    let map = format!(
        r#"<map version="1.10" orientation="orthogonal" width="900" height="600" tilewidth="16" tileheight="16">
        <objectgroup>{}<object x="7184" y="9568" width="32" height="32"/></objectgroup></map>"#,
        points.concat()
    );
    let report = Folder::with(&[("open.tmx", &map)]).carom("arena open.tmx --json");
    let report = report.success().json();
    assert!(!report["rules"].as_str().unwrap().contains("tiles"));
    assert_eq!(report["size"], json!([900.0, 600.0]));
    assert_eq!(report["spawns"], json!([[1.25, -299.75], [-0.25, 299.75]]));
    assert_eq!(
        Vec::from_iter(report["points"].as_object().unwrap().keys()),
        ["coin", "coin_2", "coin_3", "coin_4"]
    );
}
