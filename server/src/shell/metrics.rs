//! The server's figures, in Prometheus's text format.

use std::fmt;

use crate::Metrics;
use prometheus_client::{
    encoding::text,
    metrics::{counter::ConstCounter, gauge::ConstGauge},
    registry::Registry,
};

use super::{records::Counts, udp::Losses, webrtc};

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Every figure at one moment. The event loop only copies it; another thread writes it out.
pub struct Snapshot {
    pub core: Metrics,
    pub udp: Losses,
    pub websockets: usize,
    pub websocket_unsent: u64,
    pub webrtc: webrtc::Counts,
    pub replays: Counts,
    pub results: Counts,
    pub draining: bool,
}

impl Snapshot {
    pub fn encode(&self) -> Result<String, fmt::Error> {
        let Self {
            core,
            udp,
            webrtc,
            replays,
            results,
            ..
        } = self;
        #[rustfmt::skip]
        let gauges = [
            ("connections", core.connections, "Open connections"),
            ("websockets", self.websockets as u64, "Open WebSockets"),
            ("webrtc_channels", webrtc.open, "Open WebRTC channels"),
            ("matches_running", core.matches_running, "Matches being played"),
            ("matches_held", core.matches_held, "Matches in memory, with those just ended"),
            ("spectators", core.spectators, "Spectators"),
            ("cluster_servers", core.cluster_servers, "Servers in the cluster; 0 while its store is out of reach"),
            ("draining", self.draining.into(), "1 once a signal has asked the server to stop"),
        ];
        #[rustfmt::skip]
        let counters = [
            ("packets_received", core.packets_received, "Datagrams received"),
            ("packets_sent", core.packets_sent, "Datagrams sent"),
            ("packets_invalid", core.packets_invalid, "Malformed, forged or repeated datagrams"),
            ("rate_limited", core.rate_limited, "Packets and handshakes that came too fast"),
            ("handshakes", core.handshakes, "Key exchanges"),
            ("refusals", core.refusals, "Handshakes and requests turned away"),
            ("rejoins", core.rejoins, "Seats taken back with a ticket"),
            ("late_joins", core.late_joins, "Free seats taken in running matches"),
            ("matches_started", core.matches_started, "Matches begun"),
            ("matches_decided", core.matches_decided, "Matches that their game decided"),
            ("matches_timed_out", core.timeouts, "Matches lost by leaving or pausing"),
            ("matches_fouled", core.fouls, "Matches lost by a foul"),
            ("matches_differed", core.differed, "Matches in which any player's game differed"),
            ("matches_desynced", core.desyncs, "Matches with no referee whose players' games differed"),
            ("matches_panicked", core.panics, "Matches whose game panicked in the referee"),
            ("matches_abandoned", core.abandoned, "Other matches with no result"),
            ("matches_resumed", core.resumed, "Matches taken up again, after a restart or from another server"),
            ("matches_handed_over", core.handed_over, "Matches given to another server"),
            ("matches_lost", core.lost, "Matches that could not be taken up again, or were dropped as they may have moved"),
            ("redirects", core.redirects, "Callers sent to another server"),
            ("store_requests", core.store_requests, "Requests to the cluster's store, besides heartbeats"),
            ("udp_oversized", udp.oversized, "Datagrams too long to read"),
            ("udp_receive_errors", udp.receive_errors, "Errors from reading the socket"),
            ("udp_unsent", udp.unsent, "Datagrams that the system would not send"),
            ("websocket_unsent", self.websocket_unsent, "Datagrams dropped for a slow reader"),
            ("webrtc_refused", webrtc.refused, "Offers of a channel that were past a limit"),
            ("webrtc_dropped", webrtc.dropped, "STUN and DTLS datagrams that were for no channel, or came too fast"),
            ("webrtc_unsent", webrtc.unsent, "Datagrams dropped for a congested channel"),
            ("replays_written", replays.done, "Replays kept"),
            ("replays_failed", replays.failed, "Replays that the disk refused, or had too little room for"),
            ("replays_dropped", replays.dropped, "Replays dropped for a slow disk"),
            ("results_failed", results.failed, "Results at which the result hook panicked"),
            ("results_dropped", results.dropped, "Results dropped for a slow result hook"),
        ];
        let mut registry = Registry::with_prefix("carom");
        for (name, value, help) in gauges {
            registry.register(name, help, ConstGauge::new(value));
        }
        for (name, value, help) in counters {
            registry.register(name, help, ConstCounter::new(value));
        }
        let mut out = String::new();
        text::encode(&mut out, &registry).map(|()| out)
    }
}
