//! A whole server for a game: its command line, setups and hooks.

use std::{
    env,
    ffi::OsString,
    io::{self, Write},
    net::{IpAddr, SocketAddr},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
};

use anyhow::{Context, Result};
use carom_netcode::{Game, Name, PublicKey};
use clap::Parser;
use tracing_appender::non_blocking::NonBlockingBuilder;

use super::{
    Args, args,
    event_loop::{Mailbox, Message},
    files, invite, parse_args,
    start::{Hooks, start},
    store::hide_passwords,
};
use crate::{Admission, Hosted, Record};

/// Log lines that may wait for a slow reader. Later ones are dropped.
const LOG_QUEUE: usize = 4096;

/// A server that referees the game `G`, with every flag, limit and metric of `carom-server`.
///
/// ```no_run
/// # use carom_netcode::Game;
/// # fn serve<MyGame: Game<Setup = ()> + Send>() -> std::process::ExitCode {
/// carom_server::Program::<MyGame>::new()
///     .admit(|newcomer| match newcomer.token.as_str() {
///         "let me in" => Ok(()),
///         _ => Err("wrong password".into()),
///     })
///     .on_result(|record| println!("{:?}", record.recording.verdict.ranks))
///     .main()
/// # }
/// ```
pub struct Program<G: Game> {
    setups: Vec<(Name, G::Setup)>,
    parse_setup: fn(&str) -> Result<G::Setup, String>,
    hooks: Hooks,
    web: PathBuf,
}

impl<G: Game + Send> Default for Program<G>
where
    G::Setup: Send + Sync,
{
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game + Send> Program<G>
where
    G::Setup: Send + Sync,
{
    /// A server that admits everyone, and offers the default setup or those of `--rules`.
    pub fn new() -> Self {
        let parse_setup = |text: &str| toml::from_str(text).map_err(|error| describe(&error, text));
        Self {
            setups: Vec::new(),
            parse_setup,
            hooks: Hooks::default(),
            web: "target/web".into(),
        }
    }

    /// Offers a setup under a name, when no `--rules` are given. The first is the default.
    #[must_use]
    pub fn setup(mut self, name: &str, setup: G::Setup) -> Self {
        self.setups.push((Name::lossy(name), setup));
        self
    }

    /// Reads the text of a `--rules` file with this, and not as the setup's serde form in TOML.
    #[must_use]
    pub fn parse_setup(self, parse_setup: fn(&str) -> Result<G::Setup, String>) -> Self {
        Self {
            parse_setup,
            ..self
        }
    }

    /// Serves the page in this folder when there is no `--web`, and not the one in `target/web`.
    #[must_use]
    pub fn web(mut self, folder: impl Into<PathBuf>) -> Self {
        self.web = folder.into();
        self
    }

    /// Asks this about each player and spectator, who is told the reason for a refusal (up to 31
    /// ASCII characters). It runs on one of 16 threads, so it may block, for up to ten seconds.
    #[must_use]
    pub fn admit(
        mut self,
        hook: impl Fn(&Admission) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.hooks.admit = Some(Arc::new(hook));
        self
    }

    /// Gives this each match that ends, in order. It runs on a thread of its own, so it may block.
    #[must_use]
    pub fn on_result(mut self, hook: impl FnMut(&Record) + Send + 'static) -> Self {
        self.hooks.on_result = Some(Box::new(hook));
        self
    }

    /// The setup in a file, or with none the default.
    pub fn read_setup(&self, path: Option<&Path>) -> Result<G::Setup> {
        let Some(path) = path else {
            return Ok(self
                .setups
                .first()
                .map(|(_, setup)| setup.clone())
                .unwrap_or_default());
        };
        let read = || {
            let setup = (self.parse_setup)(&files::read_text(path)?).map_err(anyhow::Error::msg)?;
            Hosted::refereed::<G>(&setup)?;
            anyhow::Ok(setup)
        };
        read().with_context(|| format!("cannot use the rules in {}", path.display()))
    }

    /// Serves as the command line says, until a signal stops it.
    pub fn main(self) -> ExitCode {
        match parse_args() {
            Ok(args) => self.run(&args),
            Err(cause) => fail(&anyhow::Error::msg(cause), 2),
        }
    }

    /// The same, for a program that has the arguments as a subcommand.
    pub fn run(self, args: &Args) -> ExitCode {
        let (writer, _flush) = NonBlockingBuilder::default()
            .buffered_lines_limit(LOG_QUEUE)
            .finish(io::stderr());
        // A program that has set up a log of its own keeps it.
        _ = tracing_subscriber::fmt()
            .with_writer(writer)
            .with_max_level(args.log)
            .with_target(false)
            .try_init();
        let started = self
            .games(args)
            .and_then(|games| start(args, games, self.hooks, &self.web, true));
        let announced = started.and_then(|started| Ok((started.announcement(args)?, started)));
        let (announcement, started) = match announced {
            Ok(announced) => announced,
            Err(error) => return fail(&error, 2),
        };
        // A reader that has closed standard output is no reason to stop serving.
        _ = io::stdout().write_all(announcement.as_bytes());
        started
            .run()
            .map_or_else(|error| fail(&error, 1), |()| ExitCode::SUCCESS)
    }

    /// Serves on threads of its own, for a program that does something else too. It takes the
    /// flags of the command line, prints nothing, and leaves signals and the log to the program.
    pub fn spawn(self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Running> {
        let flags = flags.into_iter().map(Into::into);
        let flags = Vec::from_iter([OsString::new()].into_iter().chain(flags));
        let args = Args::try_parse_from(&flags)
            .map_err(|error| anyhow::Error::msg(args::describe(&error, &flags)))?;
        let (games, (tell, told)) = (self.games(&args)?, mpsc::channel());
        // The socket's buffers cannot move between threads, so it is bound on its own.
        let thread = thread::Builder::new()
            .name("server".into())
            .spawn(move || {
                let started = start(&args, games, self.hooks, &self.web, false)?;
                _ = tell.send((
                    started.udp,
                    started.http,
                    started.key,
                    started.mailbox.clone(),
                ));
                started.run()
            })?;
        match told.recv() {
            Ok((udp, http, key, mailbox)) => Ok(Running {
                udp,
                http,
                key,
                mailbox,
                thread: Some(thread),
            }),
            Err(gone) => Err(thread
                .join()
                .ok()
                .and_then(Result::err)
                .unwrap_or(gone.into())),
        }
    }

    fn games(&self, args: &Args) -> Result<Vec<Hosted>> {
        let named = |path: &Path| {
            Ok((
                Name::lossy(&path.file_stem().unwrap_or_default().to_string_lossy()),
                self.read_setup(Some(path))?,
            ))
        };
        let read = args
            .rules
            .iter()
            .map(|path| named(path))
            .collect::<Result<Vec<_>>>()?;
        let setups = if read.is_empty() { &self.setups } else { &read };
        let refereed = match &setups[..] {
            [] => Hosted::refereed::<G>(&G::Setup::default()),
            _ => Hosted::with_setups::<G>(setups.iter().map(|(name, setup)| (name.clone(), setup))),
        };
        let relayed = args.relay.iter().map(|name| Hosted::relayed(name));
        Ok([refereed.context("cannot use the rules")?]
            .into_iter()
            .chain(relayed)
            .collect())
    }
}

#[cfg(feature = "duel")]
impl Program<carom_net::Duel> {
    /// `carom-server` itself: the duel, in every arena that ships with it.
    pub fn duel() -> Self {
        let program = Self::new().parse_setup(|text| {
            carom_sim::Rules::from_toml(text).map_err(|error| error.to_string())
        });
        carom_net::ARENAS
            .iter()
            .fold(program, |program, (name, text)| {
                program.setup(
                    name,
                    carom_sim::Rules::from_toml(text).expect("the arenas that ship are valid"),
                )
            })
    }
}

/// A TOML error on one line.
fn describe(error: &toml::de::Error, text: &str) -> String {
    let line = error
        .span()
        .and_then(|span| text.get(..span.start))
        .map(|before| before.matches('\n').count() + 1);
    line.map_or_else(
        || error.message().to_owned(),
        |line| format!("line {line}: {}", error.message()),
    )
}

fn fail(error: &anyhow::Error, status: u8) -> ExitCode {
    let line = hide_passwords(&format!("{error:#}"), env::args_os());
    let line = line.replace(char::is_control, " ");
    _ = writeln!(io::stderr(), "error: {line}");
    ExitCode::from(status)
}

/// A server from [`Program::spawn`]. Dropping it ends its matches, tells their players, and waits
/// for its replays to be written.
pub struct Running {
    /// Where it takes UDP players.
    pub udp: SocketAddr,
    /// Where it serves the page and its WebSocket, with `--http`.
    pub http: Option<SocketAddr>,
    /// Its public key.
    pub key: PublicKey,
    mailbox: Mailbox,
    thread: Option<JoinHandle<Result<()>>>,
}

impl Running {
    /// The address at which other devices on the same network are likeliest to reach it.
    pub fn lan_address(&self) -> Result<IpAddr> {
        invite::lan_address(self.http.unwrap_or(self.udp).ip())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // From a thread of its own, since the caller's may be one that must not wait on a channel.
        thread::scope(|scope| _ = scope.spawn(|| self.mailbox.post_blocking(Message::Stop)));
        self.thread.take().map(JoinHandle::join);
    }
}
