//! What can go wrong in a match, and a seeded schedule of it.

use std::{fmt, ops::Range, time::Duration};

use carom_netcode::netem::Bottleneck;
use rand_chacha::ChaCha8Rng;
use rand_core::RngCore;

use super::Lie;

/// A queue that holds this much is a deep one.
const DEEP_QUEUE: usize = 32 << 10;

/// Something that befalls a player, a spectator or the server.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Nothing gets through, in one direction or both.
    Outage {
        /// To the server.
        up: bool,
        /// From it.
        down: bool,
    },
    /// The link is narrow, with a short queue or a deep one.
    Narrow(Bottleneck),
    /// Longer datagrams are dropped from now on.
    SmallMtu(usize),
    /// The client's address changes.
    NewAddress,
    /// Its program does not run.
    Freeze,
    /// Its clock runs at this rate.
    Clock(f64),
    /// Its program is killed, and later started with its ticket.
    Restart,
    /// It leaves.
    Leave,
    /// It lies from now on.
    Lie(Lie),
    /// A spectator comes, and later goes.
    Spectator,
    /// The server does not run.
    ServerSuspended,
    /// The server's own link is down.
    ServerCutOff,
    /// The server is told to drain, and exits once it is idle. In a cluster, it is started again.
    ServerDrained,
    /// The server is told to stop.
    ServerStopped,
    /// The server is killed, and another is started in its place.
    ServerKilled,
    /// The server is told that it is to be restarted, and exits at once.
    ServerRestarted,
    /// A server of a cluster is cut off, and runs on.
    Partition {
        /// From the store.
        store: bool,
        /// From these clients, with a bit for each.
        clients: u16,
    },
    /// No server reaches the store.
    StoreDown,
    /// The same, and it comes back empty.
    StoreWiped,
}

impl Fault {
    /// The name under which it is counted.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Outage {
                up: true,
                down: true,
            } => "outage",
            Self::Outage { up: true, .. } => "outage_up",
            Self::Outage { .. } => "outage_down",
            Self::Narrow(link) if link.queue_bytes >= DEEP_QUEUE => "deep_queue",
            Self::Narrow(_) => "narrow_link",
            Self::SmallMtu(_) => "small_mtu",
            Self::NewAddress => "new_address",
            Self::Freeze => "freeze",
            Self::Clock(..1.0) => "slow_clock",
            Self::Clock(_) => "fast_clock",
            Self::Restart => "restart",
            Self::Leave => "leave",
            Self::Lie(_) => "lie",
            Self::Spectator => "spectator",
            Self::ServerSuspended => "server_suspended",
            Self::ServerCutOff => "server_cut_off",
            Self::ServerDrained => "server_drained",
            Self::ServerStopped => "server_stopped",
            Self::ServerKilled => "server_killed",
            Self::ServerRestarted => "server_restarted",
            Self::Partition { .. } => "partition",
            Self::StoreDown => "store_down",
            Self::StoreWiped => "store_wiped",
        }
    }

    pub(super) fn is_the_servers(self) -> bool {
        matches!(
            self,
            Self::ServerSuspended
                | Self::ServerCutOff
                | Self::ServerDrained
                | Self::ServerStopped
                | Self::ServerKilled
                | Self::ServerRestarted
                | Self::Partition { .. }
                | Self::StoreDown
                | Self::StoreWiped
        )
    }
}

/// A fault that a match was given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Injected {
    /// When it began, from the first hello.
    pub at: Duration,
    /// How long it lasted; zero for one that is not undone.
    pub lasts: Duration,
    /// Whom it befell: players by order of arrival, then spectators. None for the server.
    pub client: Option<usize>,
    /// Which server it befell, in a cluster.
    pub server: Option<usize>,
    /// What it was.
    pub fault: Fault,
}

impl fmt::Display for Injected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:7.3} s  ", self.at.as_secs_f64())?;
        if let Some(client) = self.client {
            write!(f, "client {client}: ")?;
        }
        if let Some(server) = self.server {
            write!(f, "server {server}: ")?;
        }
        f.write_str(&self.fault.kind().replace('_', " "))?;
        match self.fault {
            Fault::Narrow(link) => write!(
                f,
                " of {} kbit/s and {} bytes",
                link.bits_per_second / 1000,
                link.queue_bytes
            ),
            Fault::SmallMtu(bytes) => write!(f, " of {bytes} bytes"),
            Fault::Clock(rate) => write!(f, " at {rate:.2} times real time"),
            Fault::Lie(lie) => write!(f, " ({lie:?})"),
            Fault::Partition { store, clients } => {
                let cut =
                    Vec::from_iter((0..u16::BITS).filter(|client| clients >> client & 1 == 1));
                let store = if store { "the store and " } else { "" };
                write!(f, " from {store}clients {cut:?}")
            }
            _ => Ok(()),
        }?;
        if self.lasts.is_zero() {
            Ok(())
        } else {
            write!(f, " for {:.3} s", self.lasts.as_secs_f64())
        }
    }
}

/// When a fault begins.
#[derive(Clone, Copy)]
pub(super) enum Cue {
    At(Duration),
    /// This long after a player first sees the game's outcome, which it may only have predicted.
    AfterOutcome(Duration),
}

pub(super) struct Planned {
    pub cue: Cue,
    pub lasts: Duration,
    /// Which of the clients there are by then, or which server.
    pub target: usize,
    pub fault: Fault,
}

pub(super) struct Dice(pub ChaCha8Rng);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn between(&mut self, range: Range<f64>) -> f64 {
        range.start + (range.end - range.start) * f64::from(self.0.next_u32()) / f64::from(u32::MAX)
    }

    /// With short times as likely as long ones, and many about the limits that the protocol has.
    fn length(&mut self) -> Duration {
        let ranges = [
            0.02..0.3,
            0.3..2.0,
            0.3..2.0,
            2.0..8.0,
            4.0..16.0,
            16.0..28.0,
            28.0..45.0,
        ];
        let range = ranges[self.below(ranges.len())].clone();
        Duration::from_secs_f64(self.between(range))
    }

    fn fault(&mut self, is_cluster: bool) -> (Fault, Duration) {
        let (lasting, instant) = (self.length(), Duration::ZERO);
        match self.below(if is_cluster { 180 } else { 120 }) {
            0..14 => (
                Fault::Outage {
                    up: true,
                    down: true,
                },
                lasting,
            ),
            14..22 => (
                Fault::Outage {
                    up: true,
                    down: false,
                },
                lasting,
            ),
            22..30 => (
                Fault::Outage {
                    up: false,
                    down: true,
                },
                lasting,
            ),
            30..38 => {
                let bits_per_second = 16_000 << self.below(5);
                (
                    Fault::Narrow(Bottleneck {
                        bits_per_second,
                        queue_bytes: 2000 << self.below(8),
                    }),
                    lasting,
                )
            }
            38..41 => (Fault::SmallMtu(548 + 150 * self.below(4)), instant),
            41..47 => (Fault::NewAddress, instant),
            47..54 => (Fault::Freeze, lasting),
            54..59 => (Fault::Clock(self.between(0.1..0.98)), 2 * lasting),
            59..62 => (Fault::Clock(self.between(1.02..2.0)), lasting),
            62..72 => (Fault::Restart, lasting),
            72..74 => (Fault::Leave, instant),
            74..78 => (
                Fault::Lie([Lie::Checksum, Lie::Claims, Lie::Outcome, Lie::Frozen][self.below(4)]),
                instant,
            ),
            78..86 => (Fault::Spectator, 3 * lasting),
            86..92 => (Fault::ServerSuspended, lasting),
            92..95 => (Fault::ServerCutOff, lasting),
            95..98 => (Fault::ServerDrained, instant),
            98 => (Fault::ServerStopped, instant),
            99..116 => (Fault::ServerKilled, lasting),
            116..120 if !is_cluster => (Fault::ServerRestarted, lasting),
            116..140 => (Fault::ServerDrained, instant),
            140..164 => {
                let store = !self.one_in(4);
                let clients = self.0.next_u32() as u16 | [0, u16::MAX][self.below(2)];
                (Fault::Partition { store, clients }, lasting)
            }
            164..172 => (Fault::StoreDown, lasting),
            _ => (Fault::StoreWiped, lasting),
        }
    }

    /// One to six faults: in the lobby, in play, at the ending, or on top of one another.
    pub fn schedule(&mut self, is_cluster: bool) -> Vec<Planned> {
        let (mut cue, mut schedule) = (Cue::At(Duration::from_secs(4)), Vec::new());
        for _ in 0..=self.below(6) {
            let [lobby, play, blink, soon] = [0.0..3.2, 3.0..12.0, 0.0..0.15, 0.0..6.0]
                .map(|range| Duration::from_secs_f64(self.between(range)));
            cue = match (self.below(10), cue) {
                (0, _) => Cue::At(lobby / (1 + 4 * self.below(2) as u32)),
                (1, _) => Cue::AfterOutcome(blink * self.below(2) as u32),
                (2..5, Cue::At(at)) => Cue::At(at + soon),
                (2..5, Cue::AfterOutcome(at)) => Cue::AfterOutcome(at + blink),
                _ => Cue::At(play),
            };
            let (fault, lasts) = self.fault(is_cluster);
            schedule.push(Planned {
                cue,
                lasts,
                target: self.0.next_u32() as usize,
                fault,
            });
        }
        schedule
    }
}
