//! Datagrams waiting to be sent, end to end in one buffer that is used again for each batch.

use std::{collections::VecDeque, ops::Range};

use crate::Address;

/// Far more than a batch. Past it the caller is not sending, and datagrams are dropped.
const MAX_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Outbox {
    bytes: Vec<u8>,
    datagrams: VecDeque<(Address, Range<usize>)>,
}

impl Outbox {
    pub fn is_empty(&self) -> bool {
        self.datagrams.is_empty()
    }

    pub fn push(&mut self, to: Address, write: impl FnOnce(&mut Vec<u8>)) {
        if self.is_empty() {
            self.bytes.clear();
        }
        let start = self.bytes.len();
        if start < MAX_BYTES {
            write(&mut self.bytes);
            self.datagrams.push_back((to, start..self.bytes.len()));
        }
    }

    pub fn pop(&mut self) -> Option<(Address, &[u8])> {
        self.datagrams
            .pop_front()
            .map(|(to, range)| (to, &self.bytes[range]))
    }
}
