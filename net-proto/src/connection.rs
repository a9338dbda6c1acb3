//! What travels inside a link's datagrams: messages, the clock, and a frame of inputs.

use std::time::Duration;

use serde::{Serialize, de::DeserializeOwned};

use crate::{
    MAX_DATAGRAM,
    channel::{Inbox, Malformed, Outbox},
    codec::take,
    link::{Link, Reply},
    meter::Meter,
    prefetch::{Way, prefetch},
};

// A payload is these flags, a section for each in this order, then the frame of inputs, if any.
const STAMP: u8 = 1;
const ECHO: u8 = 2;
const ACK: u8 = 4;
const FRAGMENT: u8 = 8;
const CHALLENGE: u8 = 16;
const RESPONSE: u8 = 32;
const CLOSE: u8 = 64;

/// How long small things wait for a packet that is going anyway. In play one always is.
const PATIENCE: Duration = Duration::from_millis(34);
const KEEPALIVE: Duration = Duration::from_millis(250);
/// After this much silence the other end is only probed, once every [`PROBE_INTERVAL`].
const SILENCE: Duration = Duration::from_secs(1);
const PROBE_INTERVAL: Duration = Duration::from_millis(100);
/// Copies of the last packet, which nobody acknowledges.
const FAREWELLS: u8 = 3;

/// How soon something needs a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// Nothing is waiting.
    Idle,
    /// A repeat or an acknowledgement.
    Soon,
    /// Something new.
    Now,
}

/// Working space for packets, which any number of connections can share.
pub struct Scratch {
    payload: Vec<u8>,
    datagram: Box<[u8; MAX_DATAGRAM]>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            payload: Vec::with_capacity(MAX_DATAGRAM),
            datagram: Box::new([0; MAX_DATAGRAM]),
        }
    }
}

/// The parts of an authentic packet that are for the layer above.
pub struct Packet<'a> {
    /// Whether no later packet has arrived before it.
    pub newest: bool,
    /// The frame of inputs. A late packet's is left out: it holds nothing new, and may be from an
    /// earlier match.
    pub frame: &'a [u8],
    /// The answer to a [`Connection::challenge`].
    pub response: Option<u32>,
    /// The other end has closed the connection.
    pub closed: bool,
}

/// A link with reliable messages, keep-alives and measurements.
pub struct Connection {
    link: Link,
    outbox: Outbox,
    inbox: Inbox,
    meter: Meter,
    ack: Urgency,
    response: Option<[u8; 4]>,
    farewells: Option<u8>,
    last_heard: Duration,
    last_sent: Option<Duration>,
}

impl Connection {
    /// The size of a [`challenge`](Self::challenge).
    pub const CHALLENGE_LEN: usize = 26;

    /// A connection that takes messages of up to `message_limit` bytes, and buffers about as many.
    pub fn new(now: Duration, link: Link, message_limit: usize) -> Self {
        Self {
            link,
            outbox: Outbox::new(),
            inbox: Inbox::new(message_limit),
            meter: Meter::new(now),
            ack: Urgency::Idle,
            response: None,
            farewells: None,
            last_heard: now,
            last_sent: None,
        }
    }

    /// Queues a message.
    ///
    /// # Panics
    ///
    /// If it encodes to 64 KiB or more, which no message of this protocol can.
    pub fn send(&mut self, message: &impl Serialize) {
        self.outbox.push(message);
    }

    /// The next whole message.
    #[inline]
    pub fn poll_message<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Malformed> {
        self.inbox.pop()
    }

    /// Bytes of messages not yet acknowledged.
    pub fn backlog(&self) -> usize {
        self.outbox.backlog()
    }

    /// Time since the last authentic packet.
    #[inline]
    pub fn silence(&self, now: Duration) -> Duration {
        now.saturating_sub(self.last_heard)
    }

    /// The smoothed round trip.
    pub fn round_trip(&self) -> Duration {
        self.meter.round_trip
    }

    /// The share of the other end's recent packets that were lost.
    pub fn loss(&self) -> f32 {
        self.meter.loss
    }

    /// Makes the next few packets say goodbye, and the last.
    pub fn close(&mut self) {
        self.farewells.get_or_insert(FAREWELLS);
    }

    /// Starts fetching what the next packet needs into the cache, for a caller with many connections.
    #[inline]
    pub fn prefetch(&self, way: Way) {
        self.link.prefetch(way);
        prefetch(&self.outbox);
        prefetch(&self.inbox);
        prefetch(&self.meter);
        prefetch(&self.last_sent);
        prefetch(&self.ack);
    }

    /// Opens a datagram and takes what is for this layer.
    pub fn receive<'a>(
        &mut self,
        now: Duration,
        datagram: &[u8],
        scratch: &'a mut Scratch,
    ) -> Option<Packet<'a>> {
        let opened = self.link.open(datagram, &mut scratch.datagram)?;
        let (mut bytes, newest) = (opened.payload, opened.advance > 0);
        self.last_heard = now;
        self.meter.count(now, opened.advance);

        let [flags] = take(&mut bytes)?;
        if flags & STAMP != 0 {
            self.meter.read_stamp(now, take(&mut bytes)?);
        }
        if flags & ECHO != 0 {
            self.meter.read_echo(now, take(&mut bytes)?);
        }
        if flags & ACK != 0 {
            self.outbox.read_ack(&mut bytes)?;
        }
        if flags & FRAGMENT != 0 {
            let bulky = self.inbox.read_fragment(&mut bytes)?;
            self.ack = self
                .ack
                .max(if bulky { Urgency::Now } else { Urgency::Soon });
        }
        if flags & CHALLENGE != 0 {
            self.response = Some(take(&mut bytes)?);
        }
        let response = if flags & RESPONSE != 0 {
            Some(u32::from_le_bytes(take(&mut bytes)?))
        } else {
            None
        };
        Some(Packet {
            newest,
            frame: if newest { bytes } else { &[] },
            response,
            closed: flags & CLOSE != 0,
        })
    }

    /// When the next packet is due, given how soon the frame of inputs needs one.
    #[inline]
    pub fn deadline(&self, frame: Urgency) -> Duration {
        let last_sent = match (self.farewells, self.last_sent) {
            (Some(0), _) => return Duration::MAX,
            (None, Some(last_sent)) => last_sent,
            _ => return Duration::ZERO,
        };
        let response = if self.response.is_some() {
            Urgency::Soon
        } else {
            Urgency::Idle
        };
        let mut deadline = match frame.max(self.ack).max(response) {
            Urgency::Now => last_sent,
            Urgency::Soon => last_sent + PATIENCE,
            Urgency::Idle => last_sent + KEEPALIVE,
        };
        if let Some(due) = self.outbox.deadline() {
            deadline = deadline.min(if self.outbox.is_bulky() {
                due
            } else {
                due.max(last_sent + PATIENCE)
            });
        }
        if self.silence(last_sent) > SILENCE {
            deadline.max(last_sent + PROBE_INTERVAL)
        } else {
            deadline
        }
    }

    /// Builds a packet. `frame` appends the inputs, with [`Stream::write`](crate::wire::Stream::write).
    pub fn transmit<'a>(
        &mut self,
        now: Duration,
        scratch: &'a mut Scratch,
        frame: impl FnOnce(&mut Vec<u8>),
    ) -> &'a [u8] {
        let out = &mut scratch.payload;
        out.clear();
        out.push(0);
        if let Some((stamp, echo)) = self.meter.poll_stamp(now) {
            out[0] |= STAMP;
            out.extend(stamp);
            if let Some(echo) = echo {
                out[0] |= ECHO;
                out.extend(echo);
            }
        }
        if std::mem::replace(&mut self.ack, Urgency::Idle) != Urgency::Idle {
            out[0] |= ACK;
            self.inbox.write_ack(out);
        }
        if self.outbox.backlog() > 0 && self.outbox.write(now, self.meter.resend_wait(), out) {
            out[0] |= FRAGMENT;
        }
        if let Some(response) = self.response.take() {
            out[0] |= RESPONSE;
            out.extend(response);
        }
        if let Some(farewells) = &mut self.farewells {
            out[0] |= CLOSE;
            *farewells = farewells.saturating_sub(1);
        }
        frame(out);
        self.last_sent = Some(now);
        self.link.seal(out, &mut scratch.datagram)
    }

    /// A packet for a new address, which the other end answers only if it really receives there.
    pub fn challenge(&mut self, token: u32, scratch: &mut Scratch) -> Reply {
        let [a, b, c, d] = token.to_le_bytes();
        Reply::of(&[self
            .link
            .seal(&[CHALLENGE, a, b, c, d], &mut scratch.datagram)])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        link::tests::pair,
        netem::{Pipe, Profile},
    };

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(24) })]

        #[test]
        fn messages_of_any_size_arrive_once_and_in_order(sizes in prop::collection::vec(0..20_000usize, 1..20), seed: u64) {
            let sent: Vec<Vec<u8>> = sizes.iter().map(|&size| (0..size).map(|i| (i ^ size) as u8).collect()).collect();
            let mut ends = pair().map(|link| Connection::new(Duration::ZERO, link, 1 << 16));
            let mut pipes = [0, 1].map(|way| Pipe::new(Profile::AWFUL, seed ^ way));
            let (mut scratch, mut received) = (Scratch::default(), Vec::<Vec<u8>>::new());
            sent.iter().for_each(|message| ends[0].send(message));
            for now in (0..30_000).step_by(10).map(Duration::from_millis) {
                for (way, end) in ends.iter_mut().enumerate() {
                    while let Some(datagram) = pipes[1 - way].receive(now) {
                        end.receive(now, &datagram, &mut scratch);
                    }
                    while let Some(message) = end.poll_message().unwrap() {
                        received.push(message);
                    }
                    while end.deadline(Urgency::Idle) <= now {
                        pipes[way].send(now, end.transmit(now, &mut scratch, |_| {}));
                    }
                }
            }
            prop_assert_eq!(received, sent);
            prop_assert_eq!(ends[0].backlog(), 0);
        }
    }

    #[test]
    fn a_message_over_the_limit_is_refused_at_its_first_fragment() {
        let [mut a, mut b] = pair().map(|link| Connection::new(Duration::ZERO, link, 2000));
        a.send(&vec![0u8; 2001]);
        let datagram = a
            .transmit(Duration::ZERO, &mut Scratch::default(), |_| {})
            .to_vec();
        b.receive(Duration::ZERO, &datagram, &mut Scratch::default());
        assert_eq!(b.poll_message::<Vec<u8>>(), Err(Malformed));
    }

    #[test]
    fn a_challenge_has_its_stated_size() {
        let [mut a, _] = pair().map(|link| Connection::new(Duration::ZERO, link, 0));
        assert_eq!(
            a.challenge(7, &mut Scratch::default()).as_bytes().len(),
            Connection::CHALLENGE_LEN
        );
    }
}
