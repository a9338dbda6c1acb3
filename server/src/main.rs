//! `carom-server`: the sans-IO [`carom_server::Server`], with sockets, files and signals around it.

mod shell;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let args = shell::Args::try_parse().unwrap_or_else(|error| {
        if !error.use_stderr() {
            error.exit();
        }
        // An error is one line, so the usage that follows it is left out.
        eprintln!("{}", error.to_string().lines().next().unwrap_or_default());
        std::process::exit(2)
    });
    let (error, status) = match shell::Shell::start(args).map(shell::Shell::run) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => (error, 1),
        Err(error) => (error, 2),
    };
    eprintln!("error: {error:#}");
    ExitCode::from(status)
}
