//! Running the real binary in a folder of its own.

use std::{fs, path::Path, time::Duration};

use assert_cmd::{Command, assert::Assert};
use serde_json::Value;
use tempfile::TempDir;

pub const CAROM: &str = env!("CARGO_BIN_EXE_carom");
/// A bound on anything that should take a few seconds.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Self(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn carom(&self, arguments: &str) -> Assert {
        self.carom_with_input(arguments, "")
    }

    pub fn carom_with_input(&self, arguments: &str, input: &str) -> Assert {
        Command::new(CAROM)
            .current_dir(self.path())
            .args(arguments.split(' '))
            .write_stdin(input)
            .timeout(PATIENCE)
            .assert()
    }
}

pub trait Printed {
    fn out(&self) -> String;
    fn json(&self) -> Value;
    /// Requires this exit status, and one line on standard error that says this.
    fn refused(self, code: i32, cause: &str) -> Self;
}

impl Printed for Assert {
    fn out(&self) -> String {
        String::from_utf8(self.get_output().stdout.clone()).unwrap()
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.out()).unwrap()
    }

    #[track_caller]
    fn refused(self, code: i32, cause: &str) -> Self {
        let error = String::from_utf8_lossy(&self.get_output().stderr);
        assert!(
            error.lines().count() == 1 && error.contains(cause),
            "expected {cause:?} in {error:?}"
        );
        self.code(code)
    }
}
