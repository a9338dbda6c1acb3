//! The headless commands for any [`Game`], for the price of a function that picks inputs.
//!
//! ```no_run
//! # use carom_netcode::Game;
//! # fn run<MyGame: Game<Setup = (), Input = u8> + Send>() -> std::process::ExitCode {
//! // `serve`, `duel`, `bot`, `watch`, `soak`, `verify` and `diff`.
//! carom_cli::Cli::new(|_game: &MyGame, _seat, _memory: &mut u64| 0).main()
//! # }
//! ```
//!
//! The feature `duel` adds Carom's own game and the `carom` command. Leave it off for another.

#[cfg(feature = "duel")]
mod carom;
mod commands;
mod options;
mod output;
mod player;
mod summary;
mod ticket;

use std::process::ExitCode;

use carom_netcode::Game;
use carom_server::{Program, internal::parse_args, testkit::Bots};
use clap::{Parser, Subcommand};

#[cfg(feature = "duel")]
pub use self::carom::main as carom;
use self::{
    commands::{duel, inspect, online, soak},
    summary::Style,
};

/// A game's command line. `docs/cli.md` describes it.
pub struct Cli<G: Game> {
    bots: Bots<G>,
    server: Program<G>,
    style: Style,
}

/// The commands of a [`Cli`]. Flatten it into a `clap` parser to add commands of your own.
#[derive(Subcommand)]
#[non_exhaustive]
pub enum Command {
    /// Run a server
    Serve(Box<carom_server::Args>),
    /// Start a server and bots on loopback UDP, and play one match at high speed
    Duel(duel::Duel),
    /// Play one match at a server, in real time
    Bot(online::Bot),
    /// Follow a room's match as a spectator
    Watch(online::Watch),
    /// Play many matches through the real client and server on a virtual network
    Soak(soak::Soak),
    /// Run a replay again, and check it against its checksums
    Verify(inspect::Verify),
    /// Name where two replays or desync reports part
    Diff(inspect::Diff),
}

/// Plays, hosts and checks matches with no window.
#[derive(Parser)]
#[command(name = "")]
struct Plain {
    #[command(subcommand)]
    command: Command,
}

impl<G: Game + Send> Cli<G>
where
    G::Setup: Send + Sync,
{
    /// The commands, with bots that call `pick` with the game as it is shown, their seat, and a
    /// memory of their own. That is made from a seed, so a `u64` will do for one.
    pub fn new<Memory: From<u64> + 'static>(pick: fn(&G, usize, &mut Memory) -> G::Input) -> Self {
        Self {
            bots: Bots::new(pick),
            server: Program::new(),
            style: Style::PLAIN,
        }
    }

    /// Gives `serve` its hooks and setups. The other commands read `--rules` as it does, and play
    /// its first setup without one.
    #[must_use]
    pub fn server(self, server: Program<G>) -> Self {
        Self { server, ..self }
    }

    /// Runs the command on the command line.
    pub fn main(self) -> ExitCode {
        Self::parse().map_or_else(|status| status, |Plain { command }| self.run(command))
    }

    /// Parses the command line into a parser of your own, or reports why not as [`main`](Self::main)
    /// would and gives the exit status.
    pub fn parse<T: Parser>() -> Result<T, ExitCode> {
        parse_args().map_err(|cause| output::conclude(G::ID.name, Err(anyhow::Error::msg(cause))))
    }

    /// Runs a command, and reports any error on standard error.
    pub fn run(self, command: Command) -> ExitCode {
        let result = match command {
            Command::Serve(args) => return self.server.run(&args),
            Command::Duel(command) => command.execute(&self),
            Command::Bot(command) => command.execute(&self),
            Command::Watch(command) => command.execute(&self),
            Command::Soak(command) => command.execute(&self),
            Command::Verify(command) => command.execute::<G>(self.style),
            Command::Diff(command) => command.execute::<G>(),
        };
        output::conclude(G::ID.name, result)
    }
}
