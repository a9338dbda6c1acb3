//! `carom-server`: the sans-IO [`carom_server::Server`], with sockets, files and signals around it.

mod shell;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let (error, status) = match shell::Shell::start(shell::Args::parse()).map(shell::Shell::run) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => (error, 1),
        Err(error) => (error, 2),
    };
    eprintln!("error: {error:#}");
    ExitCode::from(status)
}
