//! A seeded virtual network, for testing netcode under a clock that the test owns.
//!
//! ```
//! use std::time::Duration;
//! use carom_net::netem::{Pipe, Profile};
//!
//! let mut pipe = Pipe::new(Profile::LAN, 7);
//! pipe.send(Duration::ZERO, b"hello");
//! assert_eq!(pipe.receive(Duration::ZERO), None);
//! assert_eq!(pipe.receive(Duration::from_millis(1)).as_deref(), Some(&b"hello"[..]));
//! ```

use std::{collections::VecDeque, ops::Range, str::FromStr, time::Duration};

use rand_chacha::ChaCha8Rng;
use rand_core::{RngCore, SeedableRng};

/// How one hop treats datagrams, in one direction. Between two players there are two hops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile {
    /// The least time in transit.
    pub delay: Duration,
    /// The most that is added to it at random, which is what reorders datagrams.
    pub jitter: Duration,
    /// The share of datagrams lost, from 0 to 1.
    pub loss: f64,
    /// The mean number lost in a row, from 1 up.
    pub burst: f64,
    /// The share that arrives twice.
    pub duplicate: f64,
    /// As TCP: all arrive, once and in order, and a loss holds up the rest for 200 to 600 ms.
    pub ordered: bool,
}

impl Profile {
    /// No delay and no faults.
    pub const PERFECT: Self = Self::lossy(0, 0, 0.0, 1.0, 0.0);
    /// A cable.
    pub const LAN: Self = Self {
        delay: Duration::from_micros(300),
        jitter: Duration::from_micros(200),
        ..Self::PERFECT
    };
    /// Home Wi-Fi to a server nearby.
    pub const WIFI: Self = Self::lossy(8, 8, 0.01, 2.0, 0.001);
    /// A mobile network.
    pub const MOBILE: Self = Self::lossy(30, 25, 0.03, 3.0, 0.005);
    /// A good line to a server far away.
    pub const INTERCONTINENTAL: Self = Self::lossy(70, 6, 0.01, 1.5, 0.0);
    /// Worse than anyone would put up with.
    pub const AWFUL: Self = Self::lossy(70, 70, 0.15, 4.0, 0.05);
    /// A WebSocket on a mobile network.
    pub const MOBILE_TCP: Self = Self {
        ordered: true,
        ..Self::lossy(30, 25, 0.01, 1.0, 0.0)
    };

    /// The profiles that can be named.
    pub const NAMED: [(&str, Self); 6] = [
        ("lan", Self::LAN),
        ("wifi", Self::WIFI),
        ("mobile", Self::MOBILE),
        ("intercontinental", Self::INTERCONTINENTAL),
        ("awful", Self::AWFUL),
        ("mobile-tcp", Self::MOBILE_TCP),
    ];

    const fn lossy(delay_ms: u64, jitter_ms: u64, loss: f64, burst: f64, duplicate: f64) -> Self {
        let (delay, jitter) = (
            Duration::from_millis(delay_ms),
            Duration::from_millis(jitter_ms),
        );
        Self {
            delay,
            jitter,
            loss,
            burst,
            duplicate,
            ordered: false,
        }
    }
}

/// A name that is not in [`Profile::NAMED`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected one of {}", Profile::NAMED.map(|(name, _)| name).join(", "))]
pub struct UnknownProfile;

impl FromStr for Profile {
    type Err = UnknownProfile;
    fn from_str(name: &str) -> Result<Self, UnknownProfile> {
        Self::NAMED
            .into_iter()
            .find(|named| named.0 == name)
            .map(|named| named.1)
            .ok_or(UnknownProfile)
    }
}

/// One direction of one hop.
pub struct Pipe {
    /// It may be changed at any time.
    pub profile: Profile,
    random: ChaCha8Rng,
    losing: bool,
    outages: Vec<Range<Duration>>,
    /// Sorted by arrival.
    in_transit: VecDeque<(Duration, Vec<u8>)>,
}

impl Pipe {
    /// A pipe whose luck is fixed by the seed.
    pub fn new(profile: Profile, seed: u64) -> Self {
        let random = ChaCha8Rng::seed_from_u64(seed);
        Self {
            profile,
            random,
            losing: false,
            outages: Vec::new(),
            in_transit: VecDeque::new(),
        }
    }

    /// Schedules an outage. What is sent during it is lost, or held until its end if ordered.
    pub fn cut(&mut self, outage: Range<Duration>) {
        self.outages.push(outage);
    }

    /// Puts a datagram in.
    pub fn send(&mut self, now: Duration, datagram: &[u8]) {
        let Profile {
            loss,
            burst,
            duplicate,
            ordered,
            ..
        } = self.profile;
        // Two states, whose chances give the stated share and length of bursts.
        let recover = 1.0 / burst.max(1.0);
        let chance = if self.losing {
            1.0 - recover
        } else {
            recover * loss / (1.0 - loss)
        };
        self.losing = loss >= 1.0 || self.unit() < chance;
        let outage = self
            .outages
            .iter()
            .find(|outage| outage.contains(&now))
            .map(|outage| outage.end);
        if ordered {
            let held = Duration::from_secs_f64(if self.losing {
                0.2 + 0.4 * self.unit()
            } else {
                0.0
            });
            let arrival = self.arrival(outage.unwrap_or(now).saturating_add(held));
            let behind = self.in_transit.back().map_or(arrival, |last| last.0);
            self.in_transit
                .push_back((arrival.max(behind), datagram.to_vec()));
        } else if !self.losing && outage.is_none() {
            for _ in 0..1 + usize::from(self.unit() < duplicate) {
                let arrival = self.arrival(now);
                let place = self
                    .in_transit
                    .partition_point(|earlier| earlier.0 <= arrival);
                self.in_transit.insert(place, (arrival, datagram.to_vec()));
            }
        }
    }

    /// Takes out the next datagram that has arrived.
    pub fn receive(&mut self, now: Duration) -> Option<Vec<u8>> {
        self.in_transit
            .pop_front_if(|first| first.0 <= now)
            .map(|first| first.1)
    }

    /// When the next one will.
    pub fn next_arrival(&self) -> Option<Duration> {
        self.in_transit.front().map(|first| first.0)
    }

    fn arrival(&mut self, sent: Duration) -> Duration {
        let jitter =
            Duration::from_nanos((self.profile.jitter.as_nanos() as f64 * self.unit()) as u64);
        sent.saturating_add(self.profile.delay)
            .saturating_add(jitter)
    }

    fn unit(&mut self) -> f64 {
        f64::from(self.random.next_u32()) / (1u64 << 32) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The numbers that come out when 0 to 19,999 go in, ten milliseconds apart.
    fn carried(mut pipe: Pipe) -> Vec<u16> {
        (0..20_000u16)
            .for_each(|n| pipe.send(Duration::from_millis(10) * n.into(), &n.to_le_bytes()));
        std::iter::from_fn(|| pipe.receive(Duration::MAX))
            .map(|bytes| u16::from_le_bytes([bytes[0], bytes[1]]))
            .collect()
    }

    #[test]
    fn faults_come_at_their_stated_rates() {
        let mut numbers = carried(Pipe::new(Profile::AWFUL, 1));
        assert_eq!(numbers, carried(Pipe::new(Profile::AWFUL, 1)));
        assert!(!numbers.is_sorted());
        let arrived = numbers.len();
        numbers.sort();
        numbers.dedup();
        let (lost, bursts) = (
            20_000 - numbers.len(),
            numbers
                .windows(2)
                .filter(|pair| pair[1] > pair[0] + 1)
                .count(),
        );
        assert!((2700..3300).contains(&lost), "{lost} lost");
        assert!(
            (3.5..4.5).contains(&(lost as f64 / bursts as f64)),
            "{bursts} bursts"
        );
        assert!(
            (700..1000).contains(&(arrived - numbers.len())),
            "{arrived} arrived"
        );
    }

    #[test]
    fn an_outage_loses_datagrams_unless_the_pipe_is_ordered() {
        for (profile, arriving) in [(Profile::LAN, 19_900), (Profile::MOBILE_TCP, 20_000)] {
            let mut pipe = Pipe::new(profile, 1);
            pipe.cut(Duration::from_secs(1)..Duration::from_secs(2));
            let numbers = carried(pipe);
            assert!(numbers.is_sorted());
            assert_eq!(numbers.len(), arriving);
        }
    }
}
