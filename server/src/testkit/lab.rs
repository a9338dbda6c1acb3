//! A server and its clients, wired together with virtual pipes.

use std::{
    any::Any,
    marker::PhantomData,
    net::{Ipv4Addr, SocketAddr},
    ops::{Index, IndexMut},
    time::{Duration, SystemTime},
};

use carom_netcode::{
    Client, ClientConfig, Endpoint, Game, SecretKey,
    internal::{broken_invariant, secret},
    netem::{Pipe, Profile},
};
use rand_chacha::ChaCha20Rng;
use rand_core::{RngCore, SeedableRng};

use super::{
    Bots, Host, Store,
    cluster::{Inbox, destination},
    host::Program,
};
use crate::{Config, Server};

/// The least that time moves in a step, so that a run is bounded whatever its endpoints ask for.
const LEAST_STEP: Duration = Duration::from_micros(10);

/// Names an endpoint in a [`Lab`]. Index the lab with it.
pub struct Handle<E>(usize, PhantomData<E>);

impl<E> Clone for Handle<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Handle<E> {}

/// Whether a [`Lab`]'s server runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServerState {
    /// It does.
    Running,
    /// It does not, and what arrives waits for it.
    Suspended,
    /// It does not, and what arrives is lost.
    Dead,
}

/// A real [`Server`], or a cluster of them, and any number of endpoints, under a virtual clock.
///
/// # Panics
///
/// It checks the invariants of the server, and of each client from [`add_bot`](Self::add_bot), on
/// every step, and panics at one that does not hold.
pub struct Lab {
    /// The server, or a cluster's first.
    pub server: Server,
    /// Whether it runs.
    pub server_state: ServerState,
    /// What a cluster shares.
    pub store: Store,
    others: Vec<(Server, ServerState)>,
    inboxes: Vec<Inbox>,
    config: Config,
    now: Duration,
    random: ChaCha20Rng,
    hosts: Vec<Host>,
}

impl Lab {
    /// A lab with no clients.
    pub fn new(config: Config, seed: u64) -> Self {
        let mut random = ChaCha20Rng::seed_from_u64(seed);
        Self {
            server: Server::new(config.clone(), secret(&mut random)),
            server_state: ServerState::Running,
            store: Store::default(),
            others: Vec::new(),
            inboxes: vec![Inbox::default()],
            config,
            now: Duration::ZERO,
            random,
            hosts: Vec::new(),
        }
    }

    /// A lab with a cluster of two to 200 servers. Clients call them in turn.
    pub fn cluster(mut config: Config, servers: usize, seed: u64) -> Self {
        config.key.get_or_insert(SecretKey::from_bytes([7; 32]));
        let mut lab = Self::new(config, seed);
        for _ in 1..servers.clamp(2, 200) {
            let server = Server::new(lab.config.clone(), lab.seed());
            lab.others.push((server, ServerState::Running));
            lab.inboxes.push(Inbox::default());
        }
        (0..lab.servers()).for_each(|index| lab.restart(index));
        lab
    }

    /// How many servers it has.
    pub fn servers(&self) -> usize {
        self.inboxes.len()
    }

    /// A server by its number, and whether it runs.
    pub fn machine(&mut self, index: usize) -> (&mut Server, &mut ServerState) {
        match index.checked_sub(1) {
            Some(other) => {
                let (server, state) = &mut self.others[other];
                (server, state)
            }
            None => (&mut self.server, &mut self.server_state),
        }
    }

    /// Puts a new server in a server's place, as when its program is killed and started again.
    pub fn restart(&mut self, index: usize) {
        let mut new = Server::new(self.config.clone(), self.seed());
        new.set_date(self.now, date(self.now));
        if self.servers() > 1 {
            new.join(destination(index));
        }
        self.inboxes[index].clear();
        self.store.disconnect(index);
        let (server, state) = self.machine(index);
        (*server, *state) = (new, ServerState::Running);
    }

    /// Ends a server's program in good order: its last records and its last words to the store go out.
    pub fn exit(&mut self, index: usize) {
        let now = self.now;
        self.machine(index).0.release_records(now);
        self.run_server(now, index);
        *self.machine(index).1 = ServerState::Dead;
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// A seed for a client.
    pub fn seed(&mut self) -> [u8; 32] {
        secret(&mut self.random)
    }

    /// Adds an endpoint at an address of its own. `frame` runs between its receiving and sending.
    pub fn add<E: Endpoint + 'static>(
        &mut self,
        endpoint: E,
        link: Profile,
        frame: impl FnMut(&mut E, Duration) + 'static,
    ) -> Handle<E> {
        let ip = Ipv4Addr::from_bits(Ipv4Addr::LOCALHOST.to_bits() + self.hosts.len() as u32);
        self.hosts.push(Host {
            address: SocketAddr::from((ip, 40_000)).into(),
            up: Pipe::new(link, self.random.next_u64()),
            down: Pipe::new(link, self.random.next_u64()),
            clock_rate: 1.0,
            asleep: false,
            home: self.hosts.len() % self.servers(),
            unreachable: Vec::new(),
            program: Box::new(Program {
                endpoint,
                frame: Box::new(frame),
            }),
            clock: (self.now, self.now),
            timeout: None,
        });
        Handle(self.hosts.len() - 1, PhantomData)
    }

    /// Adds a client that a bot plays.
    pub fn add_bot<G: Game>(
        &mut self,
        config: ClientConfig,
        link: Profile,
        bots: &Bots<G>,
    ) -> Handle<Client<G>> {
        let (client, mut bot) = (
            Client::new(config, self.seed()),
            bots.spawn(self.random.next_u64()),
        );
        self.add(client, link, move |client, now| {
            client.advance(now, &mut bot);
            check(client);
        })
    }

    /// An endpoint's machine.
    pub fn host<E>(&mut self, handle: Handle<E>) -> &mut Host {
        let host = &mut self.hosts[handle.0];
        host.read_clock(self.now);
        host.timeout = None;
        host
    }

    /// Runs until `done`, or for `limit` at most, and says whether it was done.
    pub fn run_until(&mut self, limit: Duration, mut done: impl FnMut(&mut Self) -> bool) -> bool {
        let end = self.now.saturating_add(limit);
        while !done(self) {
            if self.now >= end {
                return false;
            }
            self.step(end);
        }
        true
    }

    /// Runs for a time.
    pub fn run(&mut self, time: Duration) {
        self.run_until(time, |_| false);
    }

    /// Jumps to the next moment at which anything happens, and runs it.
    fn step(&mut self, end: Duration) {
        let mut next = end.min(self.store.next_arrival());
        for index in 0..self.servers() {
            next = next.min(self.wakes_at(index));
        }
        for host in &mut self.hosts {
            next = next
                .min(host.wakes_at())
                .min(host.up.next_arrival().unwrap_or(end));
        }
        let (now, is_cluster) = (next.max(self.now + LEAST_STEP), self.servers() > 1);
        self.now = now;
        for host in &mut self.hosts {
            if host.wakes_at() <= now {
                let (local, home) = (host.read_clock(now), is_cluster.then_some(host.home as u8));
                (host.program).run((now, local), home, &mut host.down, &mut host.up);
                host.timeout = None;
            }
            host.up.receive_with(now, |datagram| {
                let (index, datagram) = match datagram.split_last() {
                    Some((&index, datagram)) if is_cluster => (index.into(), datagram),
                    _ => (0, datagram),
                };
                if let Some(inbox) = self.inboxes.get_mut(index)
                    && !host.unreachable.contains(&index)
                {
                    inbox.push(host.address, datagram);
                }
            });
        }
        while let Some((index, reply)) = self.store.serve(now) {
            self.inboxes[index].replies.push(reply);
        }
        for index in 0..self.servers() {
            let state = *self.machine(index).1;
            match state {
                ServerState::Running if now >= end || self.wakes_at(index) <= now => {
                    self.run_server(now, index)
                }
                ServerState::Dead => self.inboxes[index].clear(),
                _ => {}
            }
        }
    }

    fn wakes_at(&mut self, index: usize) -> Duration {
        let has_mail = !self.inboxes[index].is_empty();
        match self.machine(index) {
            (_, ServerState::Running) if has_mail => Duration::ZERO,
            (server, ServerState::Running) => server.poll_timeout(),
            _ => Duration::MAX,
        }
    }

    fn run_server(&mut self, now: Duration, index: usize) {
        let server = match index.checked_sub(1) {
            Some(other) => &mut self.others[other].0,
            None => &mut self.server,
        };
        server.set_date(now, date(now));
        self.inboxes[index].deliver(now, server);
        server.handle_timeout(now);
        while let Some((to, datagram)) = server.poll_transmit(now) {
            if let Some(host) = self.hosts.iter_mut().find(|host| host.address == to)
                && !host.unreachable.contains(&index)
            {
                host.down.send(now, datagram);
            }
        }
        while let Some(request) = server.poll_store() {
            self.store.send(now, index, request);
        }
        if let Err(broken) = server.check_invariants() {
            panic!("in the server, {broken}");
        }
    }
}

/// The date at a lab's time.
fn date(now: Duration) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000) + now
}

pub(super) fn check<G: Game>(client: &Client<G>) {
    if let Some(broken) = broken_invariant(client) {
        panic!("in a client, {broken}");
    }
}

const FOREIGN: &str = "the handle is from another lab";

impl<E: 'static> Index<Handle<E>> for Lab {
    type Output = E;
    fn index(&self, handle: Handle<E>) -> &E {
        let program: &dyn Any = &*self.hosts[handle.0].program;
        &program
            .downcast_ref::<Program<E>>()
            .expect(FOREIGN)
            .endpoint
    }
}

impl<E: 'static> IndexMut<Handle<E>> for Lab {
    fn index_mut(&mut self, handle: Handle<E>) -> &mut E {
        let program: &mut dyn Any = &mut *self.host(handle).program;
        &mut program
            .downcast_mut::<Program<E>>()
            .expect(FOREIGN)
            .endpoint
    }
}
