//! Any bytes as a Tiled map: refused, or written as a rules file that holds the same level.

#![no_main]

// They are private to the `carom` command.
#[expect(dead_code)]
#[path = "../../frontend-cli/src/carom/arena/tiled.rs"]
mod tiled;
#[path = "../../frontend-cli/src/carom/arena/writer.rs"]
mod writer;

mod output {
    pub fn note(_: impl std::fmt::Display) {}
}

use std::{io, path::Path};

use carom_sim::Map;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let name = Path::new("map.tmx");
    let open = |path: &Path| {
        let file = (path == name).then(|| bytes.to_vec());
        file.ok_or(io::ErrorKind::NotFound.into())
    };
    let Ok(level) = tiled::read(name, open, None, 0.5) else {
        return;
    };
    _ = writer::rules_file(level.clone(), true);
    if let Ok(text) = writer::rules_file(level.clone(), false) {
        let read = Map::from_toml(&text).unwrap();
        assert_eq!(read.arena(), Map::new(level.clone()).unwrap().arena());
        assert_eq!(read.spec().points, level.points);
    }
});
