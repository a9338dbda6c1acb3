//! A server and its clients, wired together with virtual pipes.

use std::{
    any::Any,
    marker::PhantomData,
    net::{Ipv4Addr, SocketAddr},
    ops::{Index, IndexMut, Range},
    time::Duration,
};

use carom_net::{
    Client, ClientConfig, Endpoint, Session,
    netem::{Pipe, Profile},
    wire::secret,
};
use carom_sim::{Bot, Level};
use rand_chacha::ChaCha20Rng;
use rand_core::{RngCore, SeedableRng};

use crate::{Address, Config, Server};

/// An endpoint, and what its program does each time that it wakes.
struct Program<E> {
    endpoint: E,
    frame: Frame<E>,
}

type Frame<E> = Box<dyn FnMut(&mut E, Duration)>;

trait Running: Any {
    fn endpoint(&mut self) -> &mut dyn Endpoint;
    fn frame(&mut self, now: Duration);
}

impl<E: Endpoint + 'static> Running for Program<E> {
    fn endpoint(&mut self) -> &mut dyn Endpoint {
        &mut self.endpoint
    }

    fn frame(&mut self, now: Duration) {
        (self.frame)(&mut self.endpoint, now);
    }
}

/// A client's machine and its link. Anything here may be changed in mid-run.
pub struct Host {
    /// Where the server sees it.
    pub address: Address,
    /// To the server.
    pub up: Pipe,
    /// From the server.
    pub down: Pipe,
    /// How fast its clock runs, 1 being true. Set it before the run.
    pub clock_rate: f64,
    /// While this is set its program does not run, and what arrives waits for it.
    pub asleep: bool,
    program: Box<dyn Running>,
}

impl Host {
    /// Schedules an outage in both directions.
    pub fn cut(&mut self, outage: Range<Duration>) {
        self.up.cut(outage.clone());
        self.down.cut(outage);
    }

    fn wakes_at(&mut self) -> Duration {
        if self.asleep {
            return Duration::MAX;
        }
        let own = self.program.endpoint().poll_timeout().as_secs_f64() / self.clock_rate;
        let own = Duration::try_from_secs_f64(own).unwrap_or(Duration::MAX);
        self.down
            .next_arrival()
            .map_or(own, |arrival| arrival.min(own))
    }

    fn run(&mut self, now: Duration) {
        let local = now.mul_f64(self.clock_rate);
        while let Some(datagram) = self.down.receive(now) {
            self.program.endpoint().handle_datagram(local, &datagram);
        }
        self.program.frame(local);
        while let Some(datagram) = self.program.endpoint().poll_transmit(local) {
            self.up.send(now, datagram);
        }
    }
}

/// Names an endpoint in a [`Lab`]. Index the lab with it.
pub struct Handle<E = Client>(usize, PhantomData<E>);

impl<E> Clone for Handle<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Handle<E> {}

/// A real [`Server`] and any number of endpoints, under a virtual clock.
pub struct Lab {
    /// The server.
    pub server: Server,
    now: Duration,
    random: ChaCha20Rng,
    hosts: Vec<Host>,
}

impl Lab {
    /// A lab with no clients.
    pub fn new(config: Config, seed: u64) -> Self {
        let mut random = ChaCha20Rng::seed_from_u64(seed);
        Self {
            server: Server::new(config, secret(&mut random)),
            now: Duration::ZERO,
            random,
            hosts: Vec::new(),
        }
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
            program: Box::new(Program {
                endpoint,
                frame: Box::new(frame),
            }),
        });
        Handle(self.hosts.len() - 1, PhantomData)
    }

    /// Adds a client that a bot plays.
    pub fn add_bot(&mut self, config: ClientConfig, link: Profile) -> Handle {
        let (client, mut bot) = (
            Client::new(config, self.seed()),
            Bot::new(self.random.next_u64(), Level::Normal),
        );
        self.add(client, link, move |client, now| {
            client.advance(now, &mut |world, seat| bot.input(world, seat))
        })
    }

    /// An endpoint's machine.
    pub fn host<E>(&mut self, handle: Handle<E>) -> &mut Host {
        &mut self.hosts[handle.0]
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
        let next = self
            .hosts
            .iter_mut()
            .map(|host| host.wakes_at().min(host.up.next_arrival().unwrap_or(end)));
        let next = next.fold(self.server.poll_timeout(), Duration::min);
        // Time always moves, so a run is bounded whatever its endpoints ask for.
        self.now = next.min(end).max(self.now + Duration::from_micros(10));
        let mut arrived = Vec::new();
        for host in &mut self.hosts {
            if host.wakes_at() <= self.now {
                host.run(self.now);
            }
            while let Some(datagram) = host.up.receive(self.now) {
                arrived.push((host.address, datagram));
            }
        }
        let batch = arrived
            .iter()
            .map(|(from, datagram)| (*from, &datagram[..]));
        self.server.handle_datagrams(self.now, batch);
        self.server.handle_timeout(self.now);
        while let Some((to, datagram)) = self.server.poll_transmit(self.now) {
            if let Some(host) = self.hosts.iter_mut().find(|host| host.address == to) {
                host.down.send(self.now, datagram);
            }
        }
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
        let program: &mut dyn Any = &mut *self.hosts[handle.0].program;
        &mut program
            .downcast_mut::<Program<E>>()
            .expect(FOREIGN)
            .endpoint
    }
}
