//! One connection to the store, and the commands that stand for the core's requests.

use std::time::Duration;

use redis::{Client, Connection, ErrorKind, InfoDict, RedisError, RedisResult, Value, cmd};

use super::checks::Checks;
use crate::cluster::store::{ENTRY_LIFE, LEASE, Reply, Request};

/// For a connection, and for each answer.
pub const TIMEOUT: Duration = Duration::from_secs(1);
const SCRIPTS: [&str; 2] = [include_str!("heartbeat.lua"), include_str!("claim.lua")];
/// Before this version of Redis, a script that has read the time may not write.
const OLDEST_REDIS: u32 = 5;
/// Not the cluster's own: it is how clusters that share a store notice each other.
const LAST_CLUSTER: &str = "carom:last";

/// Its errors are causes that are fit for the log.
pub struct Link {
    connection: Connection,
    /// The store's names for [`SCRIPTS`].
    scripts: [String; 2],
}

impl Link {
    pub fn open(client: &Client) -> Result<Self, String> {
        let connect = || {
            let connection = client.get_connection_with_timeout(TIMEOUT)?;
            connection.set_read_timeout(Some(TIMEOUT))?;
            connection.set_write_timeout(Some(TIMEOUT))?;
            Ok(connection)
        };
        let mut connection = connect().map_err(describe_login)?;
        match cmd("INFO").arg("server").query::<InfoDict>(&mut connection) {
            Ok(info) => check_version(&info.get::<String>("redis_version").unwrap_or_default())?,
            Err(error) if error.is_io_error() => return Err(describe(error)),
            // This user need not be allowed to ask.
            Err(_) => {}
        }
        let mut load = |script| {
            let name = cmd("SCRIPT").arg("LOAD").arg(script).query(&mut connection);
            name.map_err(describe)
        };
        let scripts = [load(SCRIPTS[0])?, load(SCRIPTS[1])?];
        Ok(Self {
            connection,
            scripts,
        })
    }

    /// Sends a batch in one round trip. `prefix` starts the name of every key.
    pub fn exchange(
        &mut self,
        prefix: &str,
        batch: &[Request],
        checks: &mut Checks,
    ) -> Result<Vec<Reply>, String> {
        let (mut pipeline, [heartbeat, claim_script]) = (redis::pipe(), &self.scripts);
        let key = |name: &u128| format!("{prefix}:{name:032x}");
        let hex = |run: &u64| format!("{run:016x}");
        for request in batch {
            match request {
                Request::Heartbeat {
                    place, run, member, ..
                } => pipeline
                    .cmd("EVALSHA")
                    .arg((heartbeat, 2, format!("{prefix}:members"), LAST_CLUSTER))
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
        let values: Vec<Value> = pipeline.query(&mut self.connection).map_err(describe)?;
        let replies = batch.iter().zip(values);
        replies
            .filter_map(|(request, value)| reply(request, value, checks).transpose())
            .collect::<RedisResult<_>>()
            .map_err(describe)
    }
}

fn reply(request: &Request, value: Value, checks: &mut Checks) -> RedisResult<Option<Reply>> {
    Ok(match *request {
        Request::Heartbeat { sent_at, run, .. } => {
            let (listed, members, date, is_shared): (String, _, _, _) =
                redis::from_redis_value(value)?;
            let was_listed = u64::from_str_radix(&listed, 16) == Ok(run);
            let was_displaced = !was_listed && !listed.is_empty();
            checks.hear(was_displaced, is_shared, Duration::from_millis(date));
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

fn check_version(version: &str) -> Result<(), String> {
    match version.split('.').next().map(str::parse::<u32>) {
        Some(Ok(major)) if major < OLDEST_REDIS => Err(format!(
            "it is Redis {major}, which is too old; use Redis {OLDEST_REDIS} or later, or Valkey"
        )),
        _ => Ok(()),
    }
}

/// The store's answer to a login may repeat the password, so none of its words are given.
fn describe_login(error: RedisError) -> String {
    match error.kind() {
        _ if error.is_io_error() => describe(error),
        ErrorKind::AuthenticationFailed => "it refuses the URL's user and password".into(),
        ErrorKind::Server(_) => "it refuses the URL's database, or needs a password".into(),
        ErrorKind::Parse => "it does not answer as Valkey or Redis would".into(),
        _ => error.category().to_owned(),
    }
}

fn describe(error: RedisError) -> String {
    if error.is_timeout() {
        return format!("it did not answer within {TIMEOUT:?}");
    }
    let text = error.to_string();
    match error.into_server_errors().as_deref() {
        Some([(_, first), ..]) => match first.code() {
            "NOAUTH" => "it needs a password, as in redis://:PASSWORD@HOST".into(),
            "CROSSSLOT" | "MOVED" | "CLUSTERDOWN" => {
                "it runs in cluster mode; use a single Valkey or Redis".into()
            }
            code => format!("it answers {code} {:.160}", first.details().unwrap_or("")),
        },
        _ => text,
    }
}
