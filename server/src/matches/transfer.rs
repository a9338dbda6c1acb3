//! A match's log, as it comes back from its players. The referee runs behind it, so that work is
//! spread over the transfer.

use std::time::Duration;

use carom_netcode::{
    Log, SeatSet,
    internal::frame::{self, Mac},
};

use super::judge::Judge;
use crate::{
    config::MatchSpec,
    receipts::{Chain, Keys, Manifest},
};

/// With no source, all of the log has been proved.
pub(super) struct Transfer {
    pub log: Log,
    pub chain: Chain,
    pub judge: Judge,
    /// The seats that it came from.
    pub sources: SeatSet,
    pub source: Option<Source>,
}

/// The seat that is sending more.
pub(super) struct Source {
    pub seat: usize,
    /// Up to where, and the code that the log must then have.
    pub proof: (u32, Mac),
    pub heard_at: Duration,
}

impl Transfer {
    /// None if the game will not start.
    pub fn new(now: Duration, manifest: &Manifest, spec: &MatchSpec, keys: &Keys) -> Option<Self> {
        let (seats, seed) = (manifest.players.len(), manifest.seed);
        let referee = spec.new_referee.as_ref().map(|new| new(seats as u8, seed));
        Some(Self {
            log: Log::new(seats, spec.info.input_bytes),
            chain: Chain::new(keys, seed),
            judge: Judge::new(now, referee.transpose().ok()?, seats),
            sources: SeatSet::default(),
            source: None,
        })
    }

    pub fn is_from(&self, seat: usize) -> bool {
        self.source.as_ref().is_some_and(|own| own.seat == seat)
    }

    /// Takes the source's next block, and says whether it was a true one, as far as can be told yet.
    pub fn read_block(&mut self, now: Duration, first: u32, block: &[u8]) -> bool {
        let (Some(source), log) = (&mut self.source, &mut self.log) else {
            return false;
        };
        let is_true = first == log.ticks()
            && frame::read_block(block, first, log, frame::NO_SENDER).is_some()
            && (first + 1..=source.proof.0).contains(&log.ticks())
            && log.lengths().iter().all(|&length| length == log.ticks())
            && (log.ticks() < source.proof.0 || self.chain.proves(log, source.proof));
        if is_true {
            source.heard_at = now;
            self.judge.catch_up(now, log);
            self.source.take_if(|source| log.ticks() == source.proof.0);
        }
        is_true
    }
}
