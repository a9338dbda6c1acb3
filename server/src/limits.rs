//! Every size, rate and wait that the core enforces. `docs/hosting.md` lists them.

use std::time::Duration;

/// The limits that a host may want to change. An address is an IPv4 address or an IPv6 /64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Connections in all.
    pub connections: usize,
    /// Connections from one address. Each wider prefix is allowed a multiple of it.
    pub connections_per_address: usize,
    /// Running matches. As many results are kept besides, for players who have not heard them.
    pub matches: usize,
    /// Spectators in all.
    pub spectators: usize,
    /// Bytes in all the matches' logs. Past it, the match with the longest is given up.
    pub log_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            connections: 16_384,
            connections_per_address: 512,
            matches: 4096,
            spectators: 4096,
            log_bytes: 4 << 30,
        }
    }
}

/// A limit on connections, plus the places that are kept for rejoining. A player's dead connection
/// still holds its own place, so without them a full server would cost that player the match.
pub(crate) fn with_spare(limit: usize) -> usize {
    limit.saturating_add(limit / 4 + 2)
}

/// Key exchanges for the whole server: about a quarter of a core.
pub(crate) const HANDSHAKES: Rate = Rate {
    per_second: 2500,
    burst: 100,
};
/// Key exchanges for one address. Each connection makes one request, so this also bounds guesses
/// at room codes and tickets.
pub(crate) const HANDSHAKES_PER_ADDRESS: Rate = Rate {
    per_second: 20,
    burst: 512,
};
/// Packets on one connection. Play takes 60 a second, and a stalled TCP link delivers in bursts.
pub(crate) const PACKETS: Rate = Rate {
    per_second: 400,
    burst: 2000,
};
/// Rejoins for one seat, since each can cost a copy of the log.
pub(crate) const REJOINS: Rate = Rate {
    per_second: 1,
    burst: 8,
};
/// Addresses and wider prefixes remembered at once.
pub(crate) const PREFIXES: usize = 1 << 18;
/// Replies to strangers that may wait to be sent.
pub(crate) const QUEUED_REPLIES: usize = 4096;
/// The longest message from a client, and the most bytes buffered for one: a greeting, whose receipt
/// holds eight tokens and a setup.
pub(crate) const MESSAGE_BYTES: usize = 56 << 10;
/// A client with this much unacknowledged is sent no more of a log, which bounds what a silent one
/// costs.
pub(crate) const MAX_BACKLOG: usize = 80 << 10;
/// A client with this much, besides a setup, reads nothing and is cut off.
pub(crate) const DEAF_BACKLOG: usize = 2 * MAX_BACKLOG;

/// How often repeats are sent, and spectators fed.
pub(crate) const SWEEP: Duration = Duration::from_millis(20);
/// Each match, and each session that waits for something, is looked at in one sweep of this many. So
/// the waits below may run over by a fifth of a second.
pub(crate) const TURNS: usize = 10;
/// For a new connection to make its request, and for a refused one to hear why.
pub(crate) const REQUEST_WAIT: Duration = Duration::from_secs(5);
/// Silence that ends a refused connection sooner. A replaced one has usually been dead that long.
pub(crate) const REFUSED_SILENCE: Duration = Duration::from_secs(1);
/// For the host's word on a token.
pub(crate) const ADMISSION_WAIT: Duration = Duration::from_secs(10);
/// For every player of a new match to show that they are still there.
pub(crate) const READY_WAIT: Duration = Duration::from_secs(3);
/// For a rival, a match to watch or a rematch.
pub(crate) const LOBBY_WAIT: Duration = Duration::from_secs(600);
/// Silence that ends a connection, unless it holds a seat in a running match.
pub(crate) const SILENCE: Duration = Duration::from_secs(15);
/// Silence that ends one that does. By then the client has given up or is dialing another.
pub(crate) const SEAT_SILENCE: Duration = Duration::from_secs(60);
/// A gap between sweeps that shows that the server was not running.
pub(crate) const SUSPENDED: Duration = Duration::from_secs(1);
/// How often those who wait are told how many are online.
pub(crate) const ONLINE_INTERVAL: Duration = Duration::from_secs(2);
/// From pairing to the first tick.
pub(crate) const COUNTDOWN: Duration = Duration::from_secs(3);
/// For the last reports, once the game has decided a match.
pub(crate) const LAST_REPORTS_WAIT: Duration = Duration::from_secs(5);
/// How long a result is kept for players who are not connected.
pub(crate) const RESULT_KEPT: Duration = Duration::from_secs(120);
/// How often a player is given a new snapshot, if nothing changes.
pub(crate) const RECEIPT_INTERVAL: Duration = Duration::from_secs(5);
/// How long a receipt is good: that interval, and the time for which a client dials.
pub(crate) const RECEIPT_LIFE: Duration = Duration::from_secs(45);
/// For the store to answer.
pub(crate) const STORE_WAIT: Duration = Duration::from_secs(1);
/// For a match that may be about to turn up: for a spectator, and a player who cannot bring it back.
pub(crate) const MATCH_WAIT: Duration = Duration::from_secs(30);
pub(crate) const TICKET_WAIT: Duration = Duration::from_secs(5);
/// Requests that may wait for the store.
pub(crate) const STORE_REQUESTS: usize = 1 << 16;

/// A steady rate, and how much may be saved up.
#[derive(Clone, Copy)]
pub(crate) struct Rate {
    pub per_second: u32,
    pub burst: u32,
}

/// A token bucket, kept as the time in microseconds at which it will be full again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bucket(u64);

impl Bucket {
    /// Takes a token if there is one.
    #[inline]
    pub fn take(&mut self, now: Duration, rate: Rate) -> bool {
        let (now, cost) = (
            now.as_micros() as u64,
            1_000_000 / u64::from(rate.per_second),
        );
        let full_at = self.0.max(now) + cost;
        let allowed = full_at - now <= cost * u64::from(rate.burst);
        if allowed {
            self.0 = full_at;
        }
        allowed
    }

    /// Whether it is as good as new, and so may be forgotten.
    pub fn is_full(self, now: Duration) -> bool {
        self.0 <= now.as_micros() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bucket_gives_its_burst_and_then_its_rate() {
        let (mut bucket, rate) = (
            Bucket::default(),
            Rate {
                per_second: 10,
                burst: 25,
            },
        );
        let mut taken = |seconds| {
            (0..100)
                .filter(|_| bucket.take(Duration::from_secs(seconds), rate))
                .count()
        };
        assert_eq!([taken(0), taken(1), taken(60)], [25, 10, 25]);
    }
}
