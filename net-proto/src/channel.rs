//! Reliable, ordered messages of any size: one byte stream, cut into numbered fragments, with a
//! window of them in flight.

use std::{collections::VecDeque, time::Duration};

use serde::{Serialize, de::DeserializeOwned};

use crate::codec::{self, narrow, take, widen};

/// Fragments in flight. A full window fits a socket's default receive buffer.
const WINDOW: usize = 64;
const MAX_FRAGMENT: usize = 1024;
const MAX_MESSAGE: usize = u16::MAX as usize;
/// Room for the messages of steady play, so that it allocates nothing.
const STEADY_BYTES: usize = 1024;
const MAX_RESEND_WAIT: Duration = Duration::from_secs(1);

/// The other end sent bytes that are no message, or one that is too long.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("malformed message")]
pub struct Malformed;

struct InFlight {
    len: usize,
    sends: u32,
    /// None once it is acknowledged.
    resend_at: Option<Duration>,
}

pub(crate) struct Outbox {
    /// Bytes already acknowledged, the fragments in flight, then what has not been cut yet.
    bytes: Vec<u8>,
    done: usize,
    cut: usize,
    in_flight: VecDeque<InFlight>,
    /// The number of the first fragment in flight.
    first: u64,
}

impl Outbox {
    pub fn new() -> Self {
        Self {
            bytes: Vec::with_capacity(STEADY_BYTES),
            done: 0,
            cut: 0,
            in_flight: VecDeque::with_capacity(16),
            first: 0,
        }
    }

    pub fn push(&mut self, message: &impl Serialize) {
        let start = self.bytes.len();
        self.bytes.extend([0; 2]);
        codec::encode(message, &mut self.bytes);
        let len =
            u16::try_from(self.bytes.len() - start - 2).expect("our messages are under 64 KiB");
        self.bytes[start..start + 2].copy_from_slice(&len.to_le_bytes());
    }

    pub fn backlog(&self) -> usize {
        self.bytes.len() - self.done
    }

    fn can_cut(&self) -> bool {
        self.cut < self.bytes.len() && self.in_flight.len() < WINDOW
    }

    /// When a fragment is next ready to go.
    #[inline]
    pub fn deadline(&self) -> Option<Duration> {
        if self.can_cut() {
            return Some(Duration::ZERO);
        }
        self.in_flight
            .iter()
            .filter_map(|fragment| fragment.resend_at)
            .min()
    }

    /// Whether this is a transfer, which does not wait to share a packet with inputs.
    pub fn is_bulky(&self) -> bool {
        self.backlog() > MAX_FRAGMENT
    }

    /// Appends the oldest fragment that is due, if any is.
    pub fn write(&mut self, now: Duration, resend_wait: Duration, out: &mut Vec<u8>) -> bool {
        let due = self
            .in_flight
            .iter()
            .position(|fragment| fragment.resend_at.is_some_and(|at| at <= now));
        let index = match due {
            Some(index) => index,
            None if self.can_cut() => {
                let len = MAX_FRAGMENT.min(self.bytes.len() - self.cut);
                self.cut += len;
                self.in_flight.push_back(InFlight {
                    len,
                    sends: 0,
                    resend_at: None,
                });
                self.in_flight.len() - 1
            }
            None => return false,
        };
        let before = self.in_flight.range(..index).map(|fragment| fragment.len);
        let start = self.done + before.sum::<usize>();
        let fragment = &mut self.in_flight[index];
        // Backing off only after a few tries keeps bad luck cheap and a deaf receiver cheaper.
        let backoff = 1 << fragment.sends.saturating_sub(3).min(4);
        fragment.resend_at = Some(now + (resend_wait * backoff).min(MAX_RESEND_WAIT));
        fragment.sends += 1;
        out.extend(narrow(self.first + index as u64));
        out.extend((fragment.len as u16).to_le_bytes());
        out.extend(&self.bytes[start..start + fragment.len]);
        true
    }

    pub fn read_ack(&mut self, bytes: &mut &[u8]) -> Option<()> {
        let wanted = widen(take(bytes)?, self.first)?;
        let [mask_len] = take(bytes)?;
        let mask = bytes.split_off(..usize::from(mask_len))?;
        for (number, fragment) in (self.first..).zip(&mut self.in_flight) {
            let held = |ahead: u64| {
                mask.get(ahead as usize / 8)
                    .is_some_and(|byte| byte >> (ahead % 8) & 1 == 1)
            };
            if number.checked_sub(wanted).is_none_or(held) {
                fragment.resend_at = None;
            }
        }

        while let Some(fragment) = self
            .in_flight
            .pop_front_if(|fragment| fragment.resend_at.is_none())
        {
            self.done += fragment.len;
            self.first += 1;
        }
        // Moving the rest down only when it is the smaller part keeps a long transfer linear.
        if self.done >= self.backlog() {
            self.bytes.drain(..self.done);
            self.cut -= std::mem::take(&mut self.done);
        }
        if self.bytes.is_empty() && self.bytes.capacity() > WINDOW * MAX_FRAGMENT {
            self.bytes.shrink_to(STEADY_BYTES);
        }
        Some(())
    }
}

pub(crate) struct Inbox {
    /// Bytes already read, bytes ready to read, then the fragments that came early, in order.
    bytes: Vec<u8>,
    read: usize,
    ready: usize,
    /// The first fragment that is missing.
    wanted: u64,
    /// Lengths of the fragments from `wanted` on; 0 for those missing.
    early: VecDeque<u16>,
    /// The longest message, and the most bytes kept out of order.
    limit: usize,
}

impl Inbox {
    pub fn new(limit: usize) -> Self {
        let (bytes, early) = (
            Vec::with_capacity(STEADY_BYTES),
            VecDeque::with_capacity(WINDOW),
        );
        Self {
            bytes,
            read: 0,
            ready: 0,
            wanted: 0,
            early,
            limit,
        }
    }

    /// Takes a fragment, and says whether it was a full one.
    pub fn read_fragment(&mut self, bytes: &mut &[u8]) -> Option<bool> {
        let number = widen(take(bytes)?, self.wanted)?;
        let len = u16::from_le_bytes(take(bytes)?);
        let fragment = bytes.split_off(..usize::from(len))?;
        self.bytes.drain(..self.read);
        self.ready -= std::mem::take(&mut self.read);

        let index = number
            .checked_sub(self.wanted)
            .map_or(WINDOW, |ahead| ahead as usize);
        let kept = if index == 0 {
            self.ready.saturating_sub(MAX_FRAGMENT)
        } else {
            self.bytes.len()
        };
        if index < WINDOW && kept <= self.limit && self.early.get(index).is_none_or(|&len| len == 0)
        {
            self.early.resize(self.early.len().max(index + 1), 0);
            self.early[index] = len;
            let at = self.ready
                + self
                    .early
                    .range(..index)
                    .map(|&len| usize::from(len))
                    .sum::<usize>();
            self.bytes.splice(at..at, fragment.iter().copied());
            while let Some(len) = self.early.pop_front_if(|len| *len > 0) {
                self.ready += usize::from(len);
                self.wanted += 1;
            }
        }
        Some(fragment.len() == MAX_FRAGMENT)
    }

    pub fn write_ack(&self, out: &mut Vec<u8>) {
        let mask = self
            .early
            .iter()
            .rev()
            .fold(0, |mask: u64, &len| mask << 1 | u64::from(len > 0));
        let mask_len = self.early.len().div_ceil(8);
        out.extend(narrow(self.wanted));
        out.push(mask_len as u8);
        out.extend(&mask.to_le_bytes()[..mask_len]);
    }

    #[inline]
    pub fn pop<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Malformed> {
        let mut ready = &self.bytes[self.read..self.ready];
        let Some(len) = take(&mut ready).map(|len| usize::from(u16::from_le_bytes(len))) else {
            return Ok(None);
        };
        if len > self.limit {
            return Err(Malformed);
        }
        let Some(message) = ready.get(..len) else {
            return Ok(None);
        };
        self.read += 2 + len;
        decode_message(message).map(Some)
    }
}

/// Decodes one whole message. No length inside it can cause a large allocation.
pub fn decode_message<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Malformed> {
    codec::decode::<T, MAX_MESSAGE>(bytes).map_err(|_| Malformed)
}
