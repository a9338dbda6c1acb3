//! The one thread that runs the core: receive a batch, handle it, send the answers, sleep.

use std::{
    io::{self, ErrorKind},
    sync::Arc,
    time::{Duration, SystemTime},
};

use crate::{Address, AdmissionId, Server, cluster::store::Reply, limits::RECEIPT_LIFE};
use carom_netcode::Destination;
use mio::{Events, Poll, Token, Waker};
use tokio::sync::{mpsc, oneshot};

use super::{
    admission::Admissions,
    clock::Clock,
    metrics::Snapshot,
    records::RecordQueue,
    store::Store,
    udp::Udp,
    webrtc::{self, Channels, Progress, is_webrtc},
    websocket::{Received, Upgraded, WebSockets},
};

/// Messages that may wait for the loop. Their senders wait when it is full.
const MAILBOX: usize = 1024;
/// The most messages handled between two batches of UDP.
const MAIL_BATCH: usize = 64;
/// The most sockets reported by one poll.
const EVENTS: usize = 256;
const UDP: Token = Token(0);
const MAIL: Token = Token(1);
const FIRST_WEBSOCKET: Token = Token(2);
/// How often silent WebSockets and channels are looked for.
const TIDY_INTERVAL: Duration = Duration::from_secs(1);
/// How long a stopping server repeats results that have not been acknowledged.
const LAST_WORD: Duration = Duration::from_millis(500);

/// What the other threads tell the loop.
pub enum Message {
    WebSocket(Box<Upgraded>),
    Handshake(Progress),
    /// Asks whether new matches are being taken.
    IsServing(oneshot::Sender<bool>),
    Measure(oneshot::Sender<Snapshot>),
    /// The first drains the server, and the second stops it.
    Signal,
    /// Stops it at once, as when its terminal has closed.
    Stop,
    /// Stops it and leaves its matches to the next run, if they can outlive it.
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has the signal"))]
    Restart,
    Store(Vec<Reply>),
    /// The admission hook's answer.
    Admit(AdmissionId, Result<(), String>),
}

/// The way to the loop from any other thread.
#[derive(Clone)]
pub struct Mailbox {
    sender: mpsc::Sender<Message>,
    waker: Arc<Waker>,
}

impl Mailbox {
    /// Does nothing once the loop has ended, when the process is about to.
    pub async fn post(&self, message: Message) {
        if self.sender.send(message).await.is_ok() {
            self.waker.wake().ok();
        }
    }

    /// The same, from a thread that is not asynchronous.
    pub fn post_blocking(&self, message: Message) {
        if self.sender.blocking_send(message).is_ok() {
            self.waker.wake().ok();
        }
    }

    /// The loop's answer, unless it has ended or is stuck.
    pub async fn ask<T>(&self, question: fn(oneshot::Sender<T>) -> Message) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        let exchange = async {
            self.post(question(reply)).await;
            answer.await.ok()
        };
        tokio::time::timeout(Duration::from_secs(2), exchange)
            .await
            .ok()?
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Serving,
    Draining { until: Duration },
    Stopping { until: Duration },
    Restarting { until: Duration },
}

pub struct EventLoop {
    server: Server,
    poll: Poll,
    udp: Udp,
    mail: mpsc::Receiver<Message>,
    websockets: WebSockets,
    /// None if there is no WebSocket to ask for one.
    pub channels: Option<Channels>,
    tidied: Duration,
    pub replays: Option<RecordQueue>,
    pub results: Option<RecordQueue>,
    pub admissions: Option<Admissions>,
    store: Option<Store>,
    /// Whether its matches outlive it.
    pub has_key: bool,
    drain_time: Duration,
    phase: Phase,
}

impl EventLoop {
    pub fn new(server: Server, udp: Udp, drain_time: Duration) -> io::Result<(Self, Mailbox)> {
        let poll = Poll::new()?;

        let waker = Arc::new(Waker::new(poll.registry(), MAIL)?);
        let (sender, mail) = mpsc::channel(MAILBOX);
        let event_loop = Self {
            server,
            poll,
            udp,
            mail,
            websockets: WebSockets::new(FIRST_WEBSOCKET),
            channels: None,
            tidied: Duration::ZERO,
            replays: None,
            results: None,
            admissions: None,
            store: None,
            has_key: false,
            drain_time,
            phase: Phase::Serving,
        };
        Ok((event_loop, Mailbox { sender, waker }))
    }

    /// Joins a cluster, in which the others know it at this address.
    pub fn join(
        &mut self,
        client: redis::Client,
        at: Destination,
        mailbox: Mailbox,
    ) -> io::Result<()> {
        self.server.join(at);
        self.store = Some(Store::start(client, self.server.cluster_name(), mailbox)?);
        Ok(())
    }

    pub fn run(mut self) -> io::Result<()> {
        let mut clock = Clock::new();
        let mut events = Events::with_capacity(EVENTS);
        loop {
            let now = clock.now();
            let more_datagrams = self.udp.receive();
            // While a socket is watched, the kernel reports on every datagram through it.
            self.udp
                .watch(self.poll.registry(), (!more_datagrams).then_some(UDP))?;
            self.read_udp(now);
            let more_messages = self.read_websockets(now);
            let more_mail = self.read_mail(now);
            self.server.handle_timeout(now);
            self.transmit(now);
            self.delegate(now);
            self.tidy(now);

            let deadline = match self.phase {
                Phase::Serving => Duration::MAX,
                // Stopping even an idle server tells those who wait in its lobby.
                Phase::Draining { until } if now >= until || self.server.is_idle() => {
                    self.stop(now);
                    continue;
                }
                Phase::Stopping { until } if now >= until || self.server.is_idle() => break,
                Phase::Restarting { until } if now >= until || !self.server.holds_records() => {
                    break;
                }
                Phase::Draining { until }
                | Phase::Stopping { until }
                | Phase::Restarting { until } => until,
            };
            let wait = if !more_datagrams && !more_messages && !more_mail {
                let wake_at = self.server.poll_timeout().min(deadline);
                wake_at.saturating_sub(clock.now())
            } else if self.websockets.count() > 0 {
                Duration::ZERO
            } else {
                continue;
            };
            match self.poll.poll(&mut events, Some(wait)) {
                Ok(()) => events.iter().for_each(|event| self.websockets.note(event)),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        self.server.release_records(clock.now());
        self.delegate(clock.now());
        // Nobody reads the mail any more, so nobody may wait to post it.
        drop(self.mail);
        self.store.into_iter().for_each(Store::finish);
        self.replays
            .into_iter()
            .chain(self.results)
            .for_each(RecordQueue::finish);
        tracing::info!("stopped");
        Ok(())
    }

    fn read_udp(&mut self, now: Duration) {
        let Some(channels) = &mut self.channels else {
            return self.server.handle_datagrams(now, self.udp.received());
        };
        let plain = self.udp.received().filter(|(_, bytes)| !is_webrtc(bytes));
        self.server.handle_datagrams(now, plain);
        self.udp.answer_each(|from, packet, send| {
            if is_webrtc(packet) {
                let deliver = |from, bytes: &[u8]| self.server.handle_datagram(now, from, bytes);
                channels.receive(now, from, packet, send, deliver);
            }
        });
    }

    /// Reads up to a batch of WebSockets, and says whether more may be waiting.
    fn read_websockets(&mut self, now: Duration) -> bool {
        self.websockets.receive(now, |received| match received {
            Received::Datagram(from, bytes) => {
                self.server.handle_datagram(now, from, bytes);
                None
            }
            Received::Offer(page) => self.channels.as_mut()?.answer(now, page),
        })
    }

    /// Handles up to a batch of messages, and says whether more may be waiting.
    fn read_mail(&mut self, now: Duration) -> bool {
        for _ in 0..MAIL_BATCH {
            let Ok(message) = self.mail.try_recv() else {
                return false;
            };
            match message {
                Message::WebSocket(new) => self.websockets.insert(now, self.poll.registry(), *new),
                Message::Handshake(progress) => {
                    if let Some(channels) = &mut self.channels {
                        channels.advance(now, progress, |to, bytes| self.udp.send(to, bytes));
                    }
                }
                Message::Admit(id, decision) => {
                    self.server
                        .admit(now, id, decision.as_ref().copied().map_err(String::as_str))
                }
                Message::IsServing(reply) => _ = reply.send(self.phase == Phase::Serving),
                Message::Measure(reply) => _ = reply.send(self.snapshot()),
                Message::Store(replies) => {
                    (replies.into_iter()).for_each(|reply| self.server.handle_store(now, reply))
                }
                Message::Restart if matches!(self.phase, Phase::Stopping { .. }) => {}
                Message::Restart if self.has_key && self.store.is_none() => {
                    tracing::info!("leaving the running matches to the next run");
                    self.server.prepare_restart();
                    self.phase = Phase::Restarting {
                        until: now + RECEIPT_LIFE + LAST_WORD,
                    };
                }
                Message::Signal | Message::Restart if self.phase == Phase::Serving => {
                    self.drain(now)
                }
                Message::Restart => {}
                Message::Signal | Message::Stop => {
                    if !matches!(self.phase, Phase::Stopping { .. }) {
                        self.stop(now);
                    }
                }
            }
        }
        true
    }

    fn transmit(&mut self, now: Duration) {
        while let Some((to, datagram)) = self.server.poll_transmit(now) {
            match (to, &mut self.channels) {
                (Address::Udp { remote, local }, _) => self.udp.send((remote, local), datagram),
                (Address::WebSocket { id, .. }, Some(channels)) if webrtc::is_channel(id) => {
                    channels.send(now, id, datagram, |to, bytes| self.udp.send(to, bytes));
                }
                (Address::WebSocket { id, .. }, _) => self.websockets.send(id, datagram),
            }
        }
        self.udp.flush();
    }

    fn tidy(&mut self, now: Duration) {
        if now >= self.tidied + TIDY_INTERVAL {
            self.tidied = now;
            self.server.set_date(now, SystemTime::now());
            self.websockets.tidy(now);
            if let Some(channels) = &mut self.channels {
                channels.tidy(now);
            }
        }
    }

    /// Gives the other threads their work.
    fn delegate(&mut self, now: Duration) {
        while let Some((request, store)) = self.server.poll_store().zip(self.store.as_ref()) {
            store.submit(request);
        }
        while let Some(record) = self.server.poll_record().map(Arc::new) {
            // A match that never started has a result, but nothing to replay.
            let replays = self.replays.as_ref().filter(|_| record.started);
            replays
                .into_iter()
                .chain(&self.results)
                .for_each(|queue| queue.submit(record.clone()));
        }
        while let Some((admission, admissions)) =
            self.server.poll_admission().zip(self.admissions.as_ref())
        {
            let id = admission.id;
            if !admissions.submit(admission) {
                self.server.admit(now, id, Err("too many are waiting"));
            }
        }
    }

    fn drain(&mut self, now: Duration) {
        let or_move = self.store.as_ref().map_or("", |_| "move or ");
        tracing::info!(
            "taking no new match; those running have {} s to {or_move}finish, or signal again to stop now",
            self.drain_time.as_secs()
        );
        self.server.drain();
        self.phase = Phase::Draining {
            until: now + self.drain_time,
        };
    }

    fn stop(&mut self, now: Duration) {
        self.server.stop(now);
        self.phase = Phase::Stopping {
            until: now + LAST_WORD,
        };
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot {
            core: self.server.metrics(),
            udp: self.udp.losses,
            websockets: self.websockets.count(),
            websocket_unsent: self.websockets.unsent,
            webrtc: self
                .channels
                .as_ref()
                .map(Channels::counts)
                .unwrap_or_default(),
            replays: self
                .replays
                .as_ref()
                .map(RecordQueue::counts)
                .unwrap_or_default(),
            results: self
                .results
                .as_ref()
                .map(RecordQueue::counts)
                .unwrap_or_default(),
            draining: self.phase != Phase::Serving,
        }
    }
}
