//! Talks to a cluster's Valkey or Redis on a thread of its own. A request that cannot be sent is
//! dropped, since the core expects no answer.

use std::{
    fs, io,
    path::Path,
    sync::mpsc::{self, Receiver, SyncSender},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use redis::{Client, Connection, ErrorKind, RedisError, RedisResult, TlsCertificates, Value, cmd};
use tracing::{info, warn};

use super::event_loop::{Mailbox, Message};
use crate::{
    cluster::store::{ENTRY_LIFE, LEASE, Reply, Request},
    limits::STORE_REQUESTS,
};

/// The most requests in one round trip.
const BATCH: usize = 512;
/// For a connection and for each answer, and the least time between two connections.
const TIMEOUT: Duration = Duration::from_secs(1);
const RECONNECT: Duration = Duration::from_millis(200);
const SCRIPTS: [&str; 2] = [include_str!("heartbeat.lua"), include_str!("claim.lua")];

pub struct Store {
    queue: SyncSender<Request>,
    /// Disconnects when the thread has ended.
    ended: Receiver<()>,
}

/// A client for a URL. An error never repeats the URL, which may hold a password.
pub fn client(url: &str, authority: Option<&Path>) -> Result<Client> {
    // It fails only if the program has chosen a provider of its own.
    #[allow(
        deprecated,
        reason = "the provider in its place takes CMake or NASM to build"
    )]
    let provider = rustls::crypto::ring::default_provider();
    _ = provider.install_default();
    let client = Client::open(url).map_err(|_| {
        anyhow!("--cluster takes redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS")
    })?;
    let Some(path) = authority else {
        return Ok(client);
    };
    let with_authority = || {
        let certificates = TlsCertificates {
            client_tls: None,
            root_cert: Some(fs::read(path)?),
        };
        let info = client.get_connection_info().clone();
        anyhow::Ok(Client::build_with_tls(info, certificates)?)
    };
    with_authority().with_context(|| format!("cannot use the certificate {}", path.display()))
}

impl Store {
    /// `cluster` keeps this cluster's names apart from any other's.
    pub fn start(client: Client, cluster: u64, mailbox: Mailbox) -> io::Result<Self> {
        let (queue, requests) = mpsc::sync_channel(STORE_REQUESTS);
        let (running, ended) = mpsc::channel();
        let prefix = format!("carom:{cluster:016x}");
        thread::Builder::new().name("store".into()).spawn(move || {
            let _running = running;
            serve(&client, &prefix, &requests, &mailbox);
        })?;
        Ok(Self { queue, ended })
    }

    /// Never blocks.
    pub fn submit(&self, request: Request) {
        _ = self.queue.try_send(request);
    }

    /// Waits a moment for the last requests to be sent.
    pub fn finish(self) {
        drop(self.queue);
        _ = self.ended.recv_timeout(TIMEOUT);
    }
}

fn serve(client: &Client, prefix: &str, requests: &Receiver<Request>, mailbox: &Mailbox) {
    let (mut link, mut retry_at, mut last_error) = (None, Instant::now(), None);
    let store = client.get_connection_info().addr().to_string();
    while let Ok(first) = requests.recv() {
        let batch = Vec::from_iter([first].into_iter().chain(requests.try_iter().take(BATCH)));
        if link.is_none() && Instant::now() < retry_at {
            continue;
        }
        let is_new = link.is_none();
        let open = link.take().map_or_else(|| Link::open(client), Ok);
        match open.and_then(|mut open| Ok((open.exchange(prefix, &batch)?, open))) {
            Ok((replies, open)) => {
                if is_new {
                    info!(store, "reached the cluster's store");
                }
                (link, last_error) = (Some(open), None);
                if !replies.is_empty() {
                    mailbox.post_blocking(Message::Store(replies));
                }
            }
            Err(error) => {
                retry_at = Instant::now() + RECONNECT;
                // What was asked meanwhile is out of date.
                requests.try_iter().for_each(drop);
                if last_error.replace(error.kind()) != Some(error.kind()) {
                    let cause = describe(&error);
                    warn!(
                        store,
                        cause,
                        "cannot use the cluster's store, so pairing only this server's callers"
                    );
                }
            }
        }
    }
}

/// A store's own words may repeat a command, and so the password. Only their code is given.
fn describe(error: &RedisError) -> String {
    match (error.kind(), error.code()) {
        (ErrorKind::Io, _) => error.to_string(),
        (_, Some(code)) => format!("it answers {code}"),
        _ => error.category().to_owned(),
    }
}

struct Link {
    connection: Connection,
    /// The store's names for [`SCRIPTS`].
    scripts: [String; 2],
}

impl Link {
    fn open(client: &Client) -> RedisResult<Self> {
        let mut connection = client.get_connection_with_timeout(TIMEOUT)?;
        connection.set_read_timeout(Some(TIMEOUT))?;
        connection.set_write_timeout(Some(TIMEOUT))?;
        let [heartbeat, claim] =
            SCRIPTS.map(|script| cmd("SCRIPT").arg("LOAD").arg(script).query(&mut connection));
        Ok(Self {
            connection,
            scripts: [heartbeat?, claim?],
        })
    }

    fn exchange(&mut self, prefix: &str, batch: &[Request]) -> RedisResult<Vec<Reply>> {
        let (mut pipeline, [heartbeat, claim_script]) = (redis::pipe(), &self.scripts);
        let key = |name: &u128| format!("{prefix}:{name:032x}");
        let hex = |run: &u64| format!("{run:016x}");
        for request in batch {
            match request {
                Request::Heartbeat {
                    place, run, member, ..
                } => pipeline
                    .cmd("EVALSHA")
                    .arg((heartbeat, 1, format!("{prefix}:members")))
                    .arg((hex(place), hex(run), member, LEASE.as_millis() as u64)),
                Request::Find { name, .. } => pipeline.cmd("GET").arg(key(name)),
                Request::Claim { name, claim, .. } => pipeline
                    .cmd("EVALSHA")
                    .arg((claim_script, 1, key(name)))
                    .arg((hex(&claim.owner), claim.places, claim.takes))
                    .arg(claim.replaces.as_ref().map_or_else(String::new, hex))
                    .arg(ENTRY_LIFE.as_secs()),
                Request::Set { name, owner } => {
                    pipeline
                        .cmd("SET")
                        .arg((key(name), hex(owner), "EX", ENTRY_LIFE.as_secs()))
                }
            };
        }
        let values: Vec<Value> = pipeline.query(&mut self.connection)?;
        let replies = batch.iter().zip(values);
        replies
            .filter_map(|(request, value)| reply(request, value).transpose())
            .collect()
    }
}

fn reply(request: &Request, value: Value) -> RedisResult<Option<Reply>> {
    Ok(match *request {
        Request::Heartbeat { sent_at, .. } => {
            let (was_listed, members) = redis::from_redis_value(value)?;
            Some(Reply::Members {
                sent_at,
                was_listed,
                members,
            })
        }
        Request::Find { asker, .. }
        | Request::Claim {
            asker: Some(asker), ..
        } => {
            let entry: Option<String> = redis::from_redis_value(value)?;
            let owner = entry.and_then(|entry| u64::from_str_radix(entry.get(..16)?, 16).ok());
            Some(Reply::Owner(asker, owner))
        }
        Request::Claim { .. } | Request::Set { .. } => None,
    })
}
