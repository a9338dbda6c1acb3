//! `carom`: matches with no window, and tools for scripts, replays and desyncs.

mod duel;
mod inspect;
mod online;
mod options;
mod output;
mod player;
mod run;
mod soak;
mod summary;
mod ticket;

use std::process::ExitCode;

use clap::{Parser, error::ErrorKind};
use output::{Failed, note};

/// Headless play and tools for Carom, a deterministic ricochet shooter.
#[derive(Parser)]
#[command(name = "carom", version)]
enum Command {
    /// Start a server and two bots on loopback UDP, and play one match at high speed
    Duel(duel::Duel),
    /// Play one match at a server, in real time
    Bot(online::Bot),
    /// Follow a room's match as a spectator
    Watch(online::Watch),
    /// Play many matches through the real client and server on a virtual network
    Soak(soak::Soak),
    /// Step the simulation from a script of inputs, and print every tick
    Run(run::Run),
    /// Run a replay again, and check it against its checksums
    Verify(inspect::Verify),
    /// Name where two replays, or two desync reports, part
    Diff(inspect::Diff),
}

fn main() -> ExitCode {
    let Err(error) = parse().and_then(Command::execute) else {
        return ExitCode::SUCCESS;
    };
    // Paths, keys and hosts are quoted in errors, and must not act on a terminal.
    let line: String = format!("{error:#}")
        .chars()
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect();
    note(format_args!("carom: {line}"));
    ExitCode::from(if error.is::<Failed>() { 1 } else { 2 })
}

fn parse() -> anyhow::Result<Command> {
    Command::try_parse().map_err(|error| {
        if !error.use_stderr()
            || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
        {
            error.exit();
        }
        // An error is one line, so the usage that follows it is left out.
        let text = error.to_string();
        let cause = text
            .lines()
            .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
        let cause: Vec<_> = cause
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        anyhow::anyhow!("{}", cause.join(" ").trim_start_matches("error: "))
    })
}

impl Command {
    fn execute(self) -> anyhow::Result<()> {
        match self {
            Self::Duel(command) => command.execute(),
            Self::Bot(command) => command.execute(),
            Self::Watch(command) => command.execute(),
            Self::Soak(command) => command.execute(),
            Self::Run(command) => command.execute(),
            Self::Verify(command) => command.execute(),
            Self::Diff(command) => command.execute(),
        }
    }
}
