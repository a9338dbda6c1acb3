//! The results, and their tables.

use std::{fmt, time::Duration};

use serde::Serialize;

use super::lobby::Meeting;

#[derive(Default, Serialize)]
pub struct Report {
    pub outages: Vec<Outage>,
    pub lobby: Vec<Pairing>,
}

#[derive(Serialize)]
pub struct Outage {
    pub event: &'static str,
    /// Those that the server had.
    pub matches: usize,
    /// For the worse off of a match's players: the time with no new confirmed tick.
    pub pause: Spread,
    /// From the signal until that ended, and until the server exited.
    pub playing_again: Spread,
    pub exit_seconds: Option<f64>,
    /// Each match's longest other wait for a tick, which is never less than a frame.
    pub other_stalls: Spread,
    /// All that its players sent while they had no seat, without IP and UDP headers.
    pub uploaded_bytes_per_match: usize,
    /// Those for which the remaining servers' sockets had no room.
    pub dropped_datagrams: u64,
    /// The remaining servers' share of their core, and the largest one's memory.
    pub cpu_share: f64,
    pub peak_rss_mib: f64,
    /// How often the clients who were playing were run. Their one core may not manage 60.
    pub frames_per_second: f64,
}

#[derive(Serialize)]
pub struct Pairing {
    pub servers: usize,
    pub meeting: Meeting,
    pub offered_per_second: Option<u32>,
    pub paired_per_second: f64,
    /// From making the client until it is told of its match.
    pub wait: Spread,
    pub matches_by_server: Vec<u64>,
    pub store_requests_per_match: f64,
    pub redirects_per_match: f64,
    pub server_cpu_us_per_match: f64,
    pub store_cpu_us_per_match: f64,
}

#[derive(Serialize)]
pub struct Spread {
    median_seconds: f64,
    p99_seconds: f64,
    worst_seconds: f64,
}

impl Spread {
    pub fn new(times: impl IntoIterator<Item = Duration>) -> Self {
        let mut times = Vec::from_iter(times);
        times.sort_unstable();
        let at = |percent: usize| {
            let place = (times.len() * percent / 100).min(times.len().saturating_sub(1));
            times.get(place).map_or(f64::NAN, Duration::as_secs_f64)
        };
        Self {
            median_seconds: at(50),
            p99_seconds: at(99),
            worst_seconds: at(100),
        }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (median, p99, worst) = (self.median_seconds, self.p99_seconds, self.worst_seconds);
        write!(f, "{median:5.2} {p99:5.2} {worst:5.2}")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "Times are in seconds: the median, the p99 and the worst."
        )?;
        if !self.outages.is_empty() {
            writeln!(
                f,
                "\nevent     matches              pause      playing again   exit       other stalls  KB a match  dropped   CPU   MiB  frames/s"
            )?;
        }
        for row in &self.outages {
            writeln!(
                f,
                "{:8} {:8}  {}  {}  {:>5}  {}  {:10.1} {:8} {:4.0}% {:5.0} {:9.0}",
                row.event,
                row.matches,
                row.pause,
                row.playing_again,
                (row.exit_seconds).map_or_else(String::new, |seconds| format!("{seconds:.2}")),
                row.other_stalls,
                row.uploaded_bytes_per_match as f64 / 1e3,
                row.dropped_datagrams,
                100.0 * row.cpu_share,
                row.peak_rss_mib,
                row.frames_per_second,
            )?;
        }
        if !self.lobby.is_empty() {
            writeln!(
                f,
                "\nThe store's requests, redirects and CPU time are for one match.\n\
                 servers  meeting  offered/s  paired/s               wait  requests  redirects  servers  store  matches by server"
            )?;
        }
        for row in &self.lobby {
            writeln!(
                f,
                "{:7}  {:7} {:>10} {:9.0}  {} {:9.1} {:10.1} {:5.0} µs {:3.0} µs  {:?}",
                row.servers,
                format!("{:?}", row.meeting).to_lowercase(),
                (row.offered_per_second).map_or("all".into(), |rate| rate.to_string()),
                row.paired_per_second,
                row.wait,
                row.store_requests_per_match,
                row.redirects_per_match,
                row.server_cpu_us_per_match,
                row.store_cpu_us_per_match,
                row.matches_by_server,
            )?;
        }
        Ok(())
    }
}
