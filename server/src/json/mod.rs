//! The relay for the article's JSON dialect. `docs/json-protocol.md` gives its rules and limits.
//!
//! It pairs clients and passes their messages on; it runs no game. A datagram is a player's if it
//! comes from their address and holds their secret id.

mod outbox;
mod player;

use std::{collections::HashMap, time::Duration};

use carom_net::{
    Name, Refusal,
    json::message::{Malformed, Message, Quoted},
};
use rand_chacha::ChaCha20Rng;
use rand_core::SeedableRng;
use slab::Slab;

use self::{outbox::Outbox, player::Player};
use crate::{
    Address, Config, Limits, Metrics,
    address::Origin,
    limits::{Bucket, HANDSHAKES_PER_ADDRESS, ORIGINS, Rate, SILENCE},
};

/// For a rival, as in the original. The Unity client gives up a second later.
const RIVAL_WAIT: Duration = Duration::from_secs(5);
/// The Unity client sends one for every frame that it draws, and may draw without a cap.
const INPUTS: Rate = Rate {
    per_second: 2000,
    burst: 2000,
};
/// Each side can fire once a frame. Hits have their own rate, since a dropped one is never resent.
const HITS: Rate = Rate {
    per_second: 250,
    burst: 500,
};
const ERRORS_PER_ADDRESS: Rate = Rate {
    per_second: 2,
    burst: 10,
};
const ERRORS: Rate = Rate {
    per_second: 100,
    burst: 100,
};
/// A parser's complaint may quote the datagram.
const ERROR_CHARS: usize = 100;

#[derive(Clone, Copy, Default)]
struct Allowance {
    players: usize,
    matches: Bucket,
    errors: Bucket,
}

pub(crate) struct Relay {
    allowed: bool,
    /// Whether the log has said how to allow it.
    hinted: bool,
    limits: Limits,
    random: ChaCha20Rng,
    players: Slab<Player>,
    addresses: HashMap<Address, usize>,
    /// The one player who has no rival.
    waiting: Option<usize>,
    origins: HashMap<Origin, Allowance>,
    errors: Bucket,
    draining: bool,
    outbox: Outbox,
    scratch: String,
}

impl Relay {
    pub fn new(config: &Config, secret_seed: [u8; 32]) -> Self {
        let (players, addresses, waiting, origins, errors, outbox, scratch) = Default::default();
        Self {
            allowed: config.allow_json,
            hinted: false,
            limits: config.limits,
            random: ChaCha20Rng::from_seed(secret_seed),
            players,
            addresses,
            waiting,
            origins,
            errors,
            draining: false,
            outbox,
            scratch,
        }
    }

    pub fn players(&self) -> usize {
        self.players.len()
    }

    pub fn pairs(&self) -> usize {
        self.players.len() / 2
    }

    pub fn is_idle(&self) -> bool {
        self.pairs() == 0 && !self.has_datagram()
    }

    pub fn has_datagram(&self) -> bool {
        !self.outbox.is_empty()
    }

    pub fn poll_transmit(&mut self) -> Option<(Address, &[u8])> {
        self.outbox.pop()
    }

    pub fn handle_datagram(
        &mut self,
        now: Duration,
        from: Address,
        datagram: &[u8],
        metrics: &mut Metrics,
    ) {
        if !self.allowed {
            metrics.packets_invalid += 1;
            if !self.hinted && matches!(Message::parse(datagram), Ok(Message::Match { .. })) {
                self.hinted = true;
                tracing::warn!(
                    "ignoring a client of the JSON dialect; start with --allow-json to relay it, unencrypted"
                );
            }
        } else if let Err(malformed) = self.handle(now, from, datagram, metrics) {
            metrics.packets_invalid += 1;
            self.complain(now, from, &malformed, metrics);
        }
    }

    fn handle(
        &mut self,
        now: Duration,
        from: Address,
        datagram: &[u8],
        metrics: &mut Metrics,
    ) -> Result<(), Malformed> {
        match Message::parse(datagram)? {
            Message::Match { name } => self.join(now, from, Name::lossy(&name), metrics),
            Message::Input {
                own,
                require_next_frame,
                input_objects,
                ..
            } => {
                let Some((sender, rival)) = self.route(now, from, own, metrics) else {
                    return Ok(());
                };
                let sender = &mut self.players[sender];
                if !sender.inputs.take(now, INPUTS) {
                    metrics.rate_limited += 1;
                    return Ok(());
                }
                sender.check_inputs(&input_objects, &mut self.scratch)?;
                self.players[rival].send(
                    &Message::RivalInput {
                        require_next_frame,
                        input_objects,
                    },
                    &mut self.outbox,
                );
            }
            Message::HitBullet {
                own,
                bullet_type,
                fire_frame,
                ..
            } => {
                let Some((sender, rival)) = self.route(now, from, own, metrics) else {
                    return Ok(());
                };
                if !self.players[sender].hits.take(now, HITS) {
                    metrics.rate_limited += 1;
                    return Ok(());
                }
                let (sender, rival) = self
                    .players
                    .get2_mut(sender, rival)
                    .expect("both of a pair are present");
                rival.send_hit(sender, bullet_type, fire_frame, &mut self.outbox);
            }
            // Two relays could otherwise be set to answer each other for ever.
            Message::Error { .. } => metrics.packets_invalid += 1,
            _ => return Err(Malformed::UnknownType),
        }
        Ok(())
    }

    /// The sender and their rival. Others get no answer: the Unity client shows any `error` in its
    /// menu, and it is still sending for a moment after a match.
    fn route(
        &mut self,
        now: Duration,
        from: Address,
        own: Quoted<'_>,
        metrics: &mut Metrics,
    ) -> Option<(usize, usize)> {
        let pair = self.addresses.get(&from).and_then(|&sender| {
            let player = &mut self.players[sender];
            let rival = player.rival?;
            player
                .prove(now, own, &mut self.scratch)
                .then_some((sender, rival))
        });
        metrics.packets_invalid += u64::from(pair.is_none());
        pair
    }

    fn join(&mut self, now: Duration, from: Address, name: Name, metrics: &mut Metrics) {
        let Some(allowance) = self.allowance(from) else {
            return metrics.rate_limited += 1;
        };
        if !allowance.matches.take(now, HANDSHAKES_PER_ADDRESS) {
            return metrics.rate_limited += 1;
        }
        match self.addresses.get(&from) {
            Some(&same) if self.waiting == Some(same) => {
                return self.players[same].greet(now, name, &mut self.outbox);
            }
            Some(&paired) => self.remove(paired),
            None => {}
        }
        let crowded =
            self.players() >= self.limits.connections || self.pairs() >= self.limits.matches;
        let allowance = self.origins.entry(from.ip().into()).or_default();
        if self.draining || crowded || allowance.players >= self.limits.connections_per_address {
            metrics.refusals += 1;
            return self.complain(
                now,
                from,
                if self.draining {
                    &Refusal::ShuttingDown
                } else {
                    &Refusal::Full
                },
                metrics,
            );
        }
        allowance.players += 1;
        let new = self.players.insert(Player::new(from, &mut self.random));
        self.addresses.insert(from, new);
        self.players[new].greet(now, name, &mut self.outbox);
        let Some(first) = self.waiting.take() else {
            return self.waiting = Some(new);
        };
        let (one, two) = self
            .players
            .get2_mut(first, new)
            .expect("the waiting player is present");
        one.introduce(now, new, two, &mut self.outbox);
        two.introduce(now, first, one, &mut self.outbox);
        metrics.matches_started += 1;
        tracing::info!(players = ?[one.name.as_str(), two.name.as_str()], "paired two JSON clients");
    }

    /// Forgets a player, and their rival with them.
    fn remove(&mut self, player: usize) {
        self.waiting.take_if(|waiting| *waiting == player);
        for index in [Some(player), self.players[player].rival]
            .into_iter()
            .flatten()
        {
            let address = self.players.remove(index).address;
            self.addresses.remove(&address);
            self.origins
                .entry(address.ip().into())
                .and_modify(|allowance| allowance.players -= 1);
        }
    }

    fn allowance(&mut self, of: Address) -> Option<&mut Allowance> {
        let origin = Origin::from(of.ip());
        (self.origins.len() < ORIGINS || self.origins.contains_key(&origin))
            .then(|| self.origins.entry(origin).or_default())
    }

    /// Neither bucket pays unless both can, so that one noisy address silences no other.
    fn complain(
        &mut self,
        now: Duration,
        to: Address,
        why: &dyn std::error::Error,
        metrics: &mut Metrics,
    ) {
        let mut own = self
            .origins
            .get(&to.ip().into())
            .map_or_else(Bucket::default, |allowance| allowance.errors);
        if own.take(now, ERRORS_PER_ADDRESS)
            && self.errors.take(now, ERRORS)
            && let Some(allowance) = self.allowance(to)
        {
            allowance.errors = own;
            let msg: String = why.to_string().chars().take(ERROR_CHARS).collect();
            self.outbox.push(to, &Message::Error { msg: msg.into() });
        } else {
            metrics.rate_limited += 1;
        }
    }

    /// Sends away a player who has waited in vain.
    pub fn sweep(&mut self, now: Duration) {
        if let Some(waiting) = self
            .waiting
            .filter(|&waiting| now >= self.players[waiting].heard + RIVAL_WAIT)
        {
            self.dismiss(
                waiting,
                &Message::NotMatch {
                    msg: "sorry not matching".into(),
                },
            );
        }
    }

    /// Ends the pairs that have gone quiet, since the dialect has no goodbye.
    pub fn tidy(&mut self, now: Duration) {
        for index in 0..self.players.capacity() {
            if self
                .players
                .get(index)
                .is_some_and(|player| now >= player.heard + SILENCE)
            {
                self.remove(index);
            }
        }
        self.origins.retain(|_, kept| {
            kept.players > 0 || !kept.matches.is_full(now) || !kept.errors.is_full(now)
        });
    }

    pub fn drain(&mut self) {
        self.draining = true;
        if let Some(waiting) = self.waiting {
            self.dismiss(
                waiting,
                &Message::Error {
                    msg: Refusal::ShuttingDown.to_string().into(),
                },
            );
        }
    }

    /// Ends every pair, after [`drain`](Self::drain). The dialect has no way to tell them.
    pub fn stop(&mut self) {
        self.players.clear();
        self.addresses.clear();
        self.origins
            .values_mut()
            .for_each(|allowance| allowance.players = 0);
    }

    fn dismiss(&mut self, player: usize, message: &Message<'_>) {
        self.players[player].send(message, &mut self.outbox);
        self.remove(player);
    }
}
