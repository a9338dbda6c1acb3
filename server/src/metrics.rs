//! What the core counts.

/// Gauges, as of the call, and counters, since the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Metrics {
    /// Gauge: open connections.
    pub connections: u64,
    /// Gauge: matches being played.
    pub matches_running: u64,
    /// Gauge: matches in memory, with those that have just ended.
    pub matches_held: u64,
    /// Gauge: spectators.
    pub spectators: u64,
    /// Gauge: the servers in the cluster, this one included; 0 while the store is out of reach.
    pub cluster_servers: u64,
    /// Datagrams handed to the core.
    pub packets_received: u64,
    /// Datagrams that it gave out.
    pub packets_sent: u64,
    /// Datagrams that were malformed, forged or repeated.
    pub packets_invalid: u64,
    /// Packets and handshakes dropped for coming too fast.
    pub rate_limited: u64,
    /// Key exchanges run.
    pub handshakes: u64,
    /// Handshakes and requests turned away.
    pub refusals: u64,
    /// Matches begun.
    pub matches_started: u64,
    /// Matches that their game decided.
    pub matches_decided: u64,
    /// Matches lost by leaving or pausing.
    pub timeouts: u64,
    /// Matches lost by a foul.
    pub fouls: u64,
    /// Matches with no referee whose players' games differed.
    pub desyncs: u64,
    /// Matches in which any player's game differed, however they ended.
    pub differed: u64,
    /// Matches whose game panicked in the referee. They also count as abandoned.
    pub panics: u64,
    /// Other matches with no result.
    pub abandoned: u64,
    /// Matches taken up again, after a restart or from another server.
    pub resumed: u64,
    /// Matches given to another server.
    pub handed_over: u64,
    /// Matches that could not be taken up again, and those dropped because they may have moved.
    pub lost: u64,
    /// Callers sent to another server.
    pub redirects: u64,
    /// Requests to the store.
    pub store_requests: u64,
    /// Seats taken back with a ticket.
    pub rejoins: u64,
    /// Free seats taken in running matches.
    pub late_joins: u64,
}
