//! A client's machine in a lab.

use std::{any::Any, ops::Range, time::Duration};

use carom_netcode::{Endpoint, netem::Pipe};

use super::cluster::server_at;
use crate::Address;

/// An endpoint, and what its program does each time that it wakes.
pub(super) struct Program<E> {
    pub endpoint: E,
    pub frame: Frame<E>,
}

type Frame<E> = Box<dyn FnMut(&mut E, Duration)>;

pub(super) trait Running: Any {
    fn poll_timeout(&self) -> Duration;

    /// Receives, runs a frame and sends, given the true time and the program's own.
    /// With a `home`, each datagram ends in a byte that names its server.
    fn run(
        &mut self,
        times: (Duration, Duration),
        home: Option<u8>,
        down: &mut Pipe,
        up: &mut Pipe,
    );
}

impl<E: Endpoint + 'static> Running for Program<E> {
    fn poll_timeout(&self) -> Duration {
        self.endpoint.poll_timeout()
    }

    fn run(
        &mut self,
        (now, local): (Duration, Duration),
        home: Option<u8>,
        down: &mut Pipe,
        up: &mut Pipe,
    ) {
        down.receive_with(now, |datagram| {
            self.endpoint.handle_datagram(local, datagram)
        });
        (self.frame)(&mut self.endpoint, local);
        let server = home.map(|home| self.endpoint.destination().map_or(home, server_at));
        while let Some(datagram) = self.endpoint.poll_transmit(local) {
            match server {
                Some(server) => up.send(now, &[datagram, &[server]].concat()),
                None => up.send(now, datagram),
            }
        }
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
    /// How fast its clock runs, 1 being true.
    pub clock_rate: f64,
    /// While this is set its program does not run, and what arrives waits for it.
    pub asleep: bool,
    /// In a cluster, the server that it calls.
    pub home: usize,
    /// The servers that it cannot exchange datagrams with.
    pub unreachable: Vec<usize>,
    pub(super) program: Box<dyn Running>,
    /// A true time, and what its clock read then.
    pub(super) clock: (Duration, Duration),
    /// When its program next has work; none if anything has been changed since that was asked.
    pub(super) timeout: Option<Duration>,
}

impl Host {
    /// Schedules an outage in both directions.
    pub fn cut(&mut self, outage: Range<Duration>) {
        self.up.cut(outage.clone());
        self.down.cut(outage);
    }

    pub(super) fn read_clock(&mut self, now: Duration) -> Duration {
        let elapsed = now - self.clock.0;
        self.clock = (
            now,
            self.clock.1
                + if self.clock_rate == 1.0 {
                    elapsed
                } else {
                    elapsed.mul_f64(self.clock_rate)
                },
        );
        self.clock.1
    }

    pub(super) fn wakes_at(&mut self) -> Duration {
        if self.asleep {
            return Duration::MAX;
        }
        let own = *self.timeout.get_or_insert_with(|| {
            let wait = self
                .program
                .poll_timeout()
                .saturating_sub(self.clock.1)
                .min(Duration::from_secs(86_400));
            self.clock.0
                + if self.clock_rate == 1.0 {
                    wait
                } else {
                    wait.div_f64(self.clock_rate)
                }
        });
        self.down
            .next_arrival()
            .map_or(own, |arrival| arrival.min(own))
    }
}
