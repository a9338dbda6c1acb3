//! Reads a server's files, binds its sockets and starts its threads.

use std::{
    net::SocketAddr,
    sync::Arc,
    thread,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use carom_netcode::{PublicKey, Room};
use tokio::{runtime, sync::oneshot};

use super::{
    Args,
    admission::{self, Admissions},
    destination,
    event_loop::{EventLoop, Mailbox},
    files, http, invite,
    open_files::OpenFiles,
    proxy::Proxies,
    random_bytes,
    records::{self, RecordQueue},
    signals, store,
    udp::Udp,
    webrtc::{Candidates, Channels},
    websocket::Upgrades,
};
use crate::{Config, Hosted, Server};

#[derive(Default)]
pub struct Hooks {
    pub admit: Option<Arc<admission::Hook>>,
    pub on_result: Option<Box<records::Hook>>,
}

/// A server that has done all that can fail through a bad argument.
pub struct Started {
    pub udp: SocketAddr,
    pub http: Option<SocketAddr>,
    metrics: Option<SocketAddr>,
    pub key: PublicKey,
    pub mailbox: Mailbox,
    event_loop: EventLoop,
    /// Dropping the first ends the second, which closes the HTTP listeners.
    http_thread: (oneshot::Sender<()>, thread::JoinHandle<()>),
}

pub fn start(
    args: &Args,
    games: Vec<Hosted>,
    hooks: Hooks,
    web: &std::path::Path,
    owns_process: bool,
) -> Result<Started> {
    ensure!(
        cfg!(feature = "duel") || !args.allow_json,
        "--allow-json is for Carom's duel, which this server does not have"
    );
    ensure!(
        !args.allow_json || hooks.admit.is_none(),
        "--allow-json would let in clients that the admission hook cannot check"
    );
    ensure!(
        args.cluster.is_none() || args.key.is_some(),
        "--cluster (or CAROM_CLUSTER) needs --key, with the same key on every server"
    );
    ensure!(
        args.advertise_ws.is_none() || args.http_address().is_some(),
        "--advertise-ws needs --http"
    );
    let store = args.cluster.as_deref();
    let store = store
        .map(|url| store::client(url, args.cluster_ca.as_deref()))
        .transpose()?;
    let limits = args.limits();
    let open_files = OpenFiles::claim(limits).context("cannot raise the limit on open files")?;
    let udp = Udp::bind(args.listen).with_context(|| cannot_listen("udp", args.listen))?;
    // Native datagrams fit any path, and are sent faster when they may not be fragmented.
    if args.allow_json {
        udp.allow_fragments()
            .context("cannot allow fragments, which --allow-json needs")?;
    }
    let replays = args
        .replays
        .as_deref()
        .map(|folder| RecordQueue::for_replays(folder, limits.matches))
        .transpose()?;
    let results = hooks.on_result.map(RecordQueue::for_hook).transpose()?;
    let config = Config {
        games,
        key: args
            .key
            .as_deref()
            .map(files::read_or_create_key)
            .transpose()?,
        limits,
        check_admission: hooks.admit.is_some(),
        keep_records: replays.is_some() || results.is_some(),
        allow_json: args.allow_json,
    };
    let mut server = Server::new(config, random_bytes()?);
    server.set_date(Duration::ZERO, SystemTime::now());
    let (key, udp_address) = (server.public_key(), udp.local_address());
    let (mut event_loop, mailbox) = EventLoop::new(server, udp, args.drain_time())?;
    (event_loop.replays, event_loop.results) = (replays, results);
    event_loop.has_key = args.key.is_some();
    event_loop.admissions = hooks
        .admit
        .map(|hook| Admissions::start(hook, &mailbox))
        .transpose()?;
    event_loop.channels = args
        .http_address()
        .map(|_| Channels::new(limits, mailbox.clone()))
        .transpose()
        .context("cannot prepare for WebRTC")?;

    let runtime = runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let entered = runtime.enter();
    if owns_process {
        signals::forward(mailbox.clone()).context("cannot listen for signals")?;
    }
    let public = |address| {
        let (proxies, gate) = (Proxies::new(&args.proxy), open_files.public_gate());
        let upgrades = Upgrades {
            mailbox: mailbox.clone(),
            gate: gate.clone(),
            proxies: proxies.clone(),
            candidates: Candidates {
                advertised: args.advertise,
                bound: udp_address,
            },
        };
        http::serve(
            address,
            http::public_routes(args.web.as_deref().unwrap_or(web), upgrades),
            gate,
            proxies,
        )
        .with_context(|| cannot_listen("http", address))
    };
    let private = |address| {
        http::serve(
            address,
            http::private_routes(mailbox.clone()),
            open_files.metrics_gate(),
            Proxies::new(&[]),
        )
        .with_context(|| cannot_listen("metrics", address))
    };
    let (http, metrics) = (
        args.http_address().map(public).transpose()?,
        args.metrics.map(private).transpose()?,
    );
    drop(entered);
    if let Some(client) = store {
        let at = destination::advertised(args, udp_address, http)?;
        event_loop.join(client, at, mailbox.clone())?;
    }
    let (serving, stopped) = oneshot::channel();
    let thread = thread::Builder::new().name("http".into()).spawn(move || {
        _ = runtime.block_on(stopped);
        runtime.shutdown_background();
    })?;
    Ok(Started {
        udp: udp_address,
        http,
        metrics,
        key,
        mailbox,
        event_loop,
        http_thread: (serving, thread),
    })
}

impl Started {
    /// The lines that tell a person, or a script, where it is.
    pub fn announcement(&self, args: &Args) -> Result<String> {
        let listeners = [
            ("udp", Some(self.udp)),
            ("http", self.http),
            ("metrics", self.metrics),
        ];
        let mut text: String = listeners
            .into_iter()
            .filter_map(|(what, address)| Some(format!("listening on {what} {}\n", address?)))
            .collect();
        text += &format!("public key {}\n", self.key);
        if let Some(http) = self.http.filter(|_| args.invite) {
            let link = invite::link(
                http,
                self.udp.port(),
                &Room::code(u64::from_le_bytes(random_bytes()?)),
                self.key,
            )?;
            text += &format!("invite {link}\n\n{}\n", invite::qr_code(&link)?);
        }
        Ok(text)
    }

    /// Serves until it has been told to stop, and has.
    pub fn run(self) -> Result<()> {
        let (result, (serving, thread)) = (self.event_loop.run(), self.http_thread);
        drop(serving);
        _ = thread.join();
        result.context("cannot wait for datagrams")
    }
}

fn cannot_listen(what: &str, address: SocketAddr) -> String {
    format!("cannot listen on {what} {address}")
}
