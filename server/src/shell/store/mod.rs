//! Talks to a cluster's Valkey or Redis on a thread of its own. A request that cannot be sent is
//! dropped, since the core expects no answer.

mod checks;
mod link;
mod url;

use std::{
    io,
    sync::mpsc::{self, Receiver, SyncSender},
    thread,
    time::{Duration, Instant},
};

use redis::Client;
use tracing::{info, warn};

pub use self::url::{client, hide_passwords};
use self::{
    checks::Checks,
    link::{Link, TIMEOUT},
};
use super::event_loop::{Mailbox, Message};
use crate::{
    cluster::store::{Reply, Request},
    limits::STORE_REQUESTS,
};

/// The most requests in one round trip.
const BATCH: usize = 512;
/// The least time between two connections.
const RECONNECT: Duration = Duration::from_millis(200);

pub struct Store {
    queue: SyncSender<Request>,
    /// Disconnects when the thread has ended.
    ended: Receiver<()>,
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
    let (mut link, mut retry_at, mut last_cause) = (None, Instant::now(), String::new());
    let store = client.get_connection_info().addr().to_string();
    let (mut checks, mut waiting) = (Checks::default(), Vec::new());
    while let Some(batch) = next_batch(requests, &mut waiting) {
        if link.is_none() && Instant::now() < retry_at {
            continue;
        }
        let is_new = link.is_none();
        let open = link.take().map_or_else(|| Link::open(client), Ok);
        match open.and_then(|mut open| Ok((open.exchange(prefix, &batch, &mut checks)?, open))) {
            Ok((mut replies, open)) => {
                if is_new {
                    info!(store, "reached the cluster's store");
                    last_cause.clear();
                    replies.push(Reply::Reconnected);
                }
                link = Some(open);
                if !replies.is_empty() {
                    mailbox.post_blocking(Message::Store(replies));
                }
            }
            Err(cause) => {
                retry_at = Instant::now() + RECONNECT;
                // What was asked meanwhile is out of date.
                waiting.drain(..).chain(requests.try_iter()).for_each(drop);
                if cause != last_cause {
                    warn!(
                        store,
                        cause,
                        "cannot use the cluster's store, so pairing only this server's callers"
                    );
                    last_cause = cause;
                }
            }
        }
    }
}

/// Waits for requests, unless no more can come. Heartbeats go first: behind all the writes that
/// fill an empty store, they would let the lease lapse, and the writes would start again.
fn next_batch(requests: &Receiver<Request>, waiting: &mut Vec<Request>) -> Option<Vec<Request>> {
    if waiting.is_empty() {
        waiting.push(requests.recv().ok()?);
    }
    waiting.extend(requests.try_iter());
    waiting.sort_by_key(|request| !matches!(request, Request::Heartbeat { .. }));
    waiting.truncate(STORE_REQUESTS);
    Some(waiting.drain(..BATCH.min(waiting.len())).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heartbeat_passes_a_backlog_whose_order_is_kept() {
        let ((queue, requests), mut waiting) = (mpsc::channel(), Vec::new());
        let names = 0..3 * BATCH as u128;
        for name in names.clone() {
            queue.send(Request::Set { name, owner: 1 }).unwrap();
        }
        let mut sent = next_batch(&requests, &mut waiting).unwrap();
        let heartbeat = Request::Heartbeat {
            place: 1,
            run: 1,
            member: Vec::new(),
            sent_at: Duration::ZERO,
        };
        queue.send(heartbeat).unwrap();
        drop(queue);
        sent.extend(std::iter::from_fn(|| next_batch(&requests, &mut waiting)).flatten());
        assert!(matches!(sent.remove(BATCH), Request::Heartbeat { .. }));
        assert_eq!(sent.len(), 3 * BATCH);
        for (request, due) in sent.iter().zip(names) {
            assert!(matches!(*request, Request::Set { name, .. } if name == due));
        }
    }
}
