//! The command line.

use std::{
    env,
    ffi::OsString,
    net::{IpAddr, Ipv6Addr, SocketAddr, ToSocketAddrs},
    path::PathBuf,
    time::Duration,
};

use super::{bind::unmapped, store::hide_passwords};
use crate::Limits;
use carom_netcode::{DEFAULT_PORT, Label};
use clap::{
    Parser,
    builder::RangedU64ValueParser,
    error::{ContextKind, ContextValue, ErrorKind},
};
use tracing::level_filters::LevelFilter;

/// Where `--invite` serves the page unless `--http` says otherwise.
const INVITE_PORT: u16 = 8080;
/// The most that any limit can be raised to.
const MAX_LIMIT: u64 = 1_000_000;
const MAX_URL: usize = 256;

const ADDRESS_HELP: &str =
    "An ADDR is IP:PORT, HOST:PORT, or just PORT for every address. Port 0 picks a free one.";

/// Hosts matches: a lobby, a relay and a referee.
#[derive(Parser)]
#[group(id = "server-flags")]
#[command(name = "carom-server", version, after_help = ADDRESS_HELP)]
pub struct Args {
    /// Take UDP players here
    #[arg(long, value_name = "ADDR", value_parser = address, default_value_t = everywhere(DEFAULT_PORT))]
    pub(super) listen: SocketAddr,
    /// Serve the browser game, its WebSocket and /healthz here
    #[arg(long, value_name = "ADDR", value_parser = address)]
    http: Option<SocketAddr>,
    /// The folder that holds the browser game, if it is not where its build puts it
    #[arg(long, value_name = "DIR")]
    pub(super) web: Option<PathBuf>,
    /// Print a link to a private room, and its QR code (implies --http 8080)
    #[arg(long)]
    pub(super) invite: bool,
    /// Believe X-Forwarded-For from the reverse proxy at this address (may be repeated)
    #[arg(long, value_name = "IP", value_delimiter = ',')]
    pub(super) proxy: Vec<IpAddr>,
    /// The UDP address at which others reach this server, behind a forwarded port or a proxy, or in a cluster
    #[arg(long, value_name = "HOST:PORT", value_parser = public_address)]
    pub(super) advertise: Option<SocketAddr>,
    /// Share one lobby with the other servers that use this Valkey or Redis, and the same --key
    #[arg(
        long,
        value_name = "URL",
        env = "CAROM_CLUSTER",
        hide_env_values = true
    )]
    pub(super) cluster: Option<String>,
    /// Trust this authority's certificate (PEM) for a rediss:// store, and not the system's
    #[arg(long, value_name = "FILE", requires = "cluster")]
    pub(super) cluster_ca: Option<PathBuf>,
    /// The URL of this server's WebSocket, for browsers that others send here; it may be a path on the page's site
    #[arg(long, value_name = "URL", requires = "cluster", value_parser = websocket_url)]
    pub(super) advertise_ws: Option<String>,
    /// Serve Prometheus /metrics and /healthz here, for example 127.0.0.1:9333
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub(super) metrics: Option<SocketAddr>,
    /// Offer these rules, under the file's name, in place of the built-in ones (may be repeated; the first is the default)
    #[arg(long, value_name = "FILE")]
    pub(super) rules: Vec<PathBuf>,
    /// Also host the game of this name, with no referee (may be repeated)
    #[arg(long, value_name = "GAME", value_parser = game)]
    pub(super) relay: Vec<String>,
    /// Keep a replay of every match in this folder
    #[arg(long, value_name = "DIR")]
    pub(super) replays: Option<PathBuf>,
    /// Keep the server's identity in this file, which is made if it is missing; matches then outlive a restart
    #[arg(long, value_name = "FILE")]
    pub(super) key: Option<PathBuf>,
    /// Also relay the duel's original JSON protocol, which has no encryption
    #[arg(long, hide = !cfg!(feature = "duel"))]
    pub(super) allow_json: bool,
    /// After a signal to stop, give running matches this long to finish
    #[arg(long, value_name = "SECONDS", default_value_t = 360)]
    drain: u32,
    /// The least severe messages to log: off, error, warn, info, debug or trace
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub(super) log: LevelFilter,

    /// The most connections at once
    #[arg(long, help_heading = "Limits", value_name = "N", value_parser = limit(1), default_value_t = Limits::default().connections)]
    max_connections: usize,
    /// The most connections from one IPv4 address or IPv6 /64
    #[arg(long, help_heading = "Limits", value_name = "N", value_parser = limit(1), default_value_t = Limits::default().connections_per_address)]
    max_connections_per_address: usize,
    /// The most matches at once
    #[arg(long, help_heading = "Limits", value_name = "N", value_parser = limit(1), default_value_t = Limits::default().matches)]
    max_matches: usize,
    /// The most spectators
    #[arg(long, help_heading = "Limits", value_name = "N", value_parser = limit(0), default_value_t = Limits::default().spectators)]
    max_spectators: usize,
    /// The most MiB in the logs of all matches
    #[arg(long, help_heading = "Limits", value_name = "N", value_parser = limit(1), default_value_t = (Limits::default().log_bytes >> 20) as usize)]
    max_log_mib: usize,
}

impl Args {
    pub(super) fn http_address(&self) -> Option<SocketAddr> {
        self.http.or(self.invite.then(|| everywhere(INVITE_PORT)))
    }

    pub(super) fn drain_time(&self) -> Duration {
        Duration::from_secs(self.drain.into())
    }

    pub(super) fn limits(&self) -> Limits {
        Limits {
            connections: self.max_connections,
            connections_per_address: self.max_connections_per_address,
            matches: self.max_matches,
            spectators: self.max_spectators,
            log_bytes: (self.max_log_mib as u64) << 20,
        }
    }
}

/// Parses the command line, or gives the cause in one line. It prints help and exits if asked to.
pub fn parse_args<T: Parser>() -> Result<T, String> {
    T::try_parse().map_err(|error| {
        if !error.use_stderr()
            || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
        {
            error.exit();
        }
        describe(&error, &Vec::from_iter(env::args_os()))
    })
}

/// What is wrong with these arguments, in one line that holds no password.
pub(super) fn describe(error: &clap::Error, args: &[OsString]) -> String {
    if let Some(ContextValue::String(stray)) = error.get(ContextKind::InvalidArg)
        && !stray.starts_with("--")
        && (args.array_windows()).any(|[before, arg]| {
            before.to_string_lossy().contains("://") && arg.to_string_lossy().starts_with(stray)
        })
    {
        return "unexpected argument after a URL; put a URL that has spaces in quotes".into();
    }
    let text = hide_passwords(&error.to_string(), args.iter().cloned());
    let cause = text
        .lines()
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    let cause: Vec<_> = cause
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    cause.join(" ").trim_start_matches("error: ").to_owned()
}

fn game(name: &str) -> Result<String, &'static str> {
    let is_name = !name.is_empty() && Label::new(name).as_str() == name;
    is_name
        .then(|| name.to_owned())
        .ok_or("a game's name is 1 to 31 ASCII characters")
}

fn websocket_url(text: &str) -> Result<String, &'static str> {
    let is_url = ["ws://", "wss://", "/"]
        .iter()
        .any(|start| text.starts_with(start));
    (is_url && text.len() <= MAX_URL)
        .then(|| text.to_owned())
        .ok_or("give ws://…, wss://… or a path that starts with /, in at most 256 bytes")
}

fn limit(least: u64) -> RangedU64ValueParser<usize> {
    (least..=MAX_LIMIT).into()
}

fn everywhere(port: u16) -> SocketAddr {
    (Ipv6Addr::UNSPECIFIED, port).into()
}

fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse() {
        return Ok(everywhere(port));
    }
    resolve(text, "HOST:PORT or PORT")
}

fn public_address(text: &str) -> Result<SocketAddr, String> {
    let address = unmapped(resolve(text, "HOST:PORT")?);
    if address.ip().is_unspecified() || address.ip().is_multicast() || address.port() == 0 {
        return Err("nobody can call that; give the address and port that players see".into());
    }
    Ok(address)
}

fn resolve(text: &str, form: &str) -> Result<SocketAddr, String> {
    let found = text
        .to_socket_addrs()
        .map_err(|error| format!("{error}; give {form}"))?;
    found
        .min_by_key(SocketAddr::is_ipv6)
        .ok_or_else(|| "that host has no address".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_is_port_33333_on_every_address_and_no_http() {
        let args = Args::parse_from(["carom-server"]);
        assert_eq!(args.listen.to_string(), "[::]:33333");
        assert_eq!((args.http_address(), args.metrics), (None, None));
    }

    #[test]
    fn a_bare_port_means_every_address() {
        assert_eq!(address("8080"), address("[::]:8080"));
        assert_eq!(address(":8080"), address("[::]:8080"));
        assert!(address("127.0.0.1").unwrap_err().contains("HOST:PORT"));
    }

    #[test]
    fn only_an_address_that_can_be_called_is_advertised() {
        assert!(public_address("203.0.113.7:9").is_ok());
        for text in ["33333", "203.0.113.7", "0.0.0.0:9", "203.0.113.7:0", ""] {
            assert!(public_address(text).is_err(), "{text}");
        }
    }
}
