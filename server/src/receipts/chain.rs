//! A keyed running hash of a log's confirmed ticks. Its low bytes go out with each block, so a player
//! can later prove that its log is the one that a server wrote.

use std::hash::Hasher;

use carom_netcode::{Log, internal::frame::Mac};
use siphasher::sip::SipHasher13;

use super::Keys;

/// One hash in this many is kept, for the blocks of a player who is catching up.
const STRIDE: u32 = 128;

pub(crate) struct Chain {
    ticks: u32,
    head: u64,
    key: [u8; 16],
    kept: Vec<u64>,
}

impl Chain {
    pub fn new(keys: &Keys, seed: u64) -> Self {
        Self {
            ticks: 0,
            head: seed,
            key: keys.chain,
            kept: vec![seed],
        }
    }

    #[inline]
    pub fn ticks(&self) -> u32 {
        self.ticks
    }

    /// The code for a log's first ticks, which are confirmed.
    #[inline]
    pub fn mac(&mut self, log: &Log, ticks: u32) -> Mac {
        while self.ticks < ticks {
            self.head = self.fold(self.head, log, self.ticks);
            self.ticks += 1;
            if self.ticks.is_multiple_of(STRIDE) {
                self.kept.push(self.head);
            }
        }
        let hash = if ticks == self.ticks {
            self.head
        } else {
            let kept = self.kept[(ticks / STRIDE) as usize];
            (ticks - ticks % STRIDE..ticks).fold(kept, |hash, tick| self.fold(hash, log, tick))
        };
        std::array::from_fn(|i| hash.to_le_bytes()[i])
    }

    /// Whether a server gave this code for this log. The empty log needs none.
    pub fn proves(&mut self, log: &Log, (ticks, mac): (u32, Mac)) -> bool {
        ticks == 0 || ticks <= log.ticks() && self.mac(log, ticks) == mac
    }

    #[inline]
    fn fold(&self, hash: u64, log: &Log, tick: u32) -> u64 {
        let mut hasher = SipHasher13::new_with_key(&self.key);
        hasher.write(&hash.to_le_bytes());
        hasher.write(log.row(tick));
        hasher.finish()
    }
}
