//! Measures a connection's round trip and loss.

use std::time::Duration;

use crate::codec::narrow;

const STAMP_INTERVAL: Duration = Duration::from_millis(200);
/// Longer samples come from a suspended program, not from the link.
const MAX_ROUND_TRIP: Duration = Duration::from_secs(2);
/// What an acknowledgement may spend waiting for a packet to ride on.
const ACK_ALLOWANCE: Duration = Duration::from_millis(70);
const LOSS_SAMPLE_PACKETS: u64 = 120;

pub(crate) struct Meter {
    pub round_trip: Duration,
    pub loss: f32,
    /// When the connection opened, until the first packet gives a first round trip.
    opened: Option<Duration>,
    stamp_at: Duration,
    /// The other end's clock less ours, in milliseconds, as of its last stamp.
    offset: Option<u16>,
    expected: u64,
    arrived: u64,
}

fn milliseconds(now: Duration) -> u16 {
    now.as_millis() as u16
}

impl Meter {
    pub fn new(now: Duration) -> Self {
        let round_trip = Duration::from_millis(100);
        Self {
            round_trip,
            loss: 0.0,
            opened: Some(now),
            stamp_at: now,
            offset: None,
            expected: 0,
            arrived: 0,
        }
    }

    /// Counts a packet that moved the highest counter by `advance`.
    #[inline]
    pub fn count(&mut self, now: Duration, advance: u64) {
        if let Some(opened) = self.opened.take() {
            self.round_trip = now.saturating_sub(opened).min(MAX_ROUND_TRIP);
        }
        self.expected += advance;
        self.arrived += 1;
        if self.expected >= LOSS_SAMPLE_PACKETS {
            let sample = self.expected.saturating_sub(self.arrived) as f32 / self.expected as f32;
            self.loss += (sample - self.loss) / 2.0;
            (self.expected, self.arrived) = (0, 0);
        }
    }

    /// Our clock, and the other end's last stamp plus the time that we held it, when they are due.
    #[inline]
    pub fn poll_stamp(&mut self, now: Duration) -> Option<([u8; 2], Option<[u8; 2]>)> {
        (now >= self.stamp_at).then(|| {
            self.stamp_at = now + STAMP_INTERVAL;
            let stamp = milliseconds(now);
            (
                narrow(stamp),
                self.offset
                    .take()
                    .map(|offset| narrow(stamp.wrapping_add(offset))),
            )
        })
    }

    pub fn read_stamp(&mut self, now: Duration, stamp: [u8; 2]) {
        self.offset = Some(u16::from_le_bytes(stamp).wrapping_sub(milliseconds(now)));
    }

    pub fn read_echo(&mut self, now: Duration, echo: [u8; 2]) {
        // Rounding to milliseconds can make a sample on a fast link negative.
        let elapsed = milliseconds(now).wrapping_sub(u16::from_le_bytes(echo)) as i16;
        let sample = Duration::from_millis(elapsed.max(0) as u64);
        if sample <= MAX_ROUND_TRIP {
            self.round_trip = (self.round_trip * 3 + sample) / 4;
        }
    }

    /// How long to wait for an acknowledgement before sending again.
    pub fn resend_wait(&self) -> Duration {
        self.round_trip + self.round_trip / 8 + ACK_ALLOWANCE
    }
}
