//! Writing to the terminal with no panic when it has gone.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
    time::Duration,
};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

/// A failed check or a match with no result: exit status 1. Any other error is bad input, and 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Failed(pub String);

pub fn fail<T>(cause: impl Display) -> Result<T> {
    Err(Failed(cause.to_string()).into())
}

/// Reports a command's error in one line, and gives its exit status.
pub fn conclude(program: impl Display, result: Result<()>) -> ExitCode {
    let Err(error) = result else {
        return ExitCode::SUCCESS;
    };
    // Paths, keys and hosts are quoted in errors, and must not act on a terminal.
    note(format_args!(
        "{program}: {}",
        format!("{error:#}").replace(char::is_control, " ")
    ));
    ExitCode::from(if error.is::<Failed>() { 1 } else { 2 })
}

/// A bar on standard error, if that is a terminal.
pub fn progress_bar(length: u64, unit: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(&format!("{{bar:40}} {{pos}}/{{len}} {unit}, {{eta}} left"));
    ProgressBar::new(length).with_style(style.expect("a valid template").progress_chars("#-"))
}

/// The same, for work of unknown length. It is cleared when it is dropped.
pub fn spinner(work: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{spinner}} {work}, {{elapsed}} so far"));
    let style = style.expect("a valid template").tick_chars("-\\|/ ");
    let spinner = ProgressBar::new_spinner().with_style(style);
    spinner.enable_steady_tick(Duration::from_millis(200));
    spinner
}

/// Writes bytes to standard output at once.
pub fn write(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes)
        .and_then(|()| out.flush())
        .or_else(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => fail("standard output was closed"),
            _ => fail(format_args!("cannot write to standard output: {error}")),
        })
}

/// Writes a line to standard output.
pub fn say(line: impl Display) -> Result<()> {
    write(format!("{line}\n").as_bytes())
}

/// Writes a line of progress to standard error.
pub fn note(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

/// Whether the reader is a person or a script.
#[derive(Clone, Copy, clap::Args)]
pub struct Format {
    /// Print one JSON object, and nothing else
    #[arg(long)]
    json: bool,
}

impl Format {
    /// A line that only a person is shown. If the reader has gone, the match goes on and its replay
    /// is kept; printing the result is what fails.
    pub fn tell(self, line: impl Display) {
        if !self.json {
            _ = say(line);
        }
    }

    /// The command's result.
    pub fn print(self, result: &(impl Display + Serialize)) -> Result<()> {
        if self.json {
            say(serde_json::to_string(result)?)
        } else {
            say(result)
        }
    }
}
