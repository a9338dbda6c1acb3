//! The relay for the article's JSON dialect. `docs/json-protocol.md` gives its rules and limits.
//!
//! It pairs clients and passes their messages on; it runs no game. A datagram is a player's if it
//! comes from their address and holds their secret id.

mod outbox;
mod player;
mod shortcut;

use std::{collections::HashMap, time::Duration};

use carom_net::{
    Name, Refusal,
    json::message::{InputObject, Malformed, Message, Quoted},
};
use rand_chacha::ChaCha20Rng;
use rand_core::SeedableRng;
use slab::Slab;

use self::{outbox::Outbox, player::Player};
use crate::{
    Address, Config, Limits, Metrics,
    limits::{Bucket, HANDSHAKES_PER_ADDRESS, Rate, SILENCE},
    quotas::Quotas,
};

/// For a rival, as in the original. The Unity client gives up a second later.
const RIVAL_WAIT: Duration = Duration::from_secs(5);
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
    /// Players, and the rate of `match`.
    quotas: Quotas,
    /// The rate of errors.
    error_quotas: Quotas,
    errors: Bucket,
    draining: bool,
    outbox: Outbox,
    scratch: String,
}

impl Relay {
    pub fn new(config: &Config, secret_seed: [u8; 32]) -> Self {
        let (players, addresses, waiting, errors, outbox, scratch) = Default::default();
        let limits = config.limits;
        let quotas = || Quotas::new(limits.connections, limits.connections_per_address);
        Self {
            allowed: config.allow_json,
            hinted: false,
            limits,
            random: ChaCha20Rng::from_seed(secret_seed),
            players,
            addresses,
            waiting,
            quotas: quotas(),
            error_quotas: quotas(),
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
            self.send_error(now, from, &malformed, metrics);
        }
    }

    fn handle(
        &mut self,
        now: Duration,
        from: Address,
        datagram: &[u8],
        metrics: &mut Metrics,
    ) -> Result<(), Malformed> {
        let mut pair = self.addresses.get(&from).and_then(|&sender| {
            let rival = self.players[sender].rival?;
            self.players.get2_mut(sender, rival)
        });
        let (outbox, scratch) = (&mut self.outbox, &mut self.scratch);
        if let Some((sender, rival)) = &mut pair
            && let Some(pieces) = sender.shortcut.read(datagram, scratch)
        {
            if sender.spend_input(now, metrics) && rival.spend_datagram() {
                outbox.push(rival.address, |out| {
                    pieces.iter().for_each(|piece| out.extend_from_slice(piece))
                });
            }
            return Ok(());
        }
        match Message::parse(datagram)? {
            Message::Match { name } => self.join(now, from, Name::lossy(&name), metrics),
            Message::Input {
                own,
                rival: named,
                require_next_frame,
                input_objects,
            } => {
                let Some((sender, rival)) = proven(pair, own, scratch, metrics)? else {
                    return Ok(());
                };
                // One input that the Unity client cannot parse would end its receiving thread.
                for input in &input_objects {
                    input.open::<InputObject>(scratch)?;
                }
                sender.shortcut.trust(own, named);
                if sender.spend_input(now, metrics) {
                    rival.send(
                        &Message::RivalInput {
                            require_next_frame,
                            input_objects,
                        },
                        outbox,
                    );
                }
            }
            Message::HitBullet {
                own,
                bullet_type,
                fire_frame,
                ..
            } => {
                let Some((sender, rival)) = proven(pair, own, scratch, metrics)? else {
                    return Ok(());
                };
                if sender.spend_hit(now, metrics) {
                    rival.send_hit(sender, bullet_type, fire_frame, outbox);
                }
            }
            // Two relays could otherwise be set to answer each other for ever.
            Message::Error { .. } => metrics.packets_invalid += 1,
            _ => return Err(Malformed::UnknownType),
        }
        Ok(())
    }

    fn join(&mut self, now: Duration, from: Address, name: Name, metrics: &mut Metrics) {
        if !self
            .quotas
            .take(now, from.ip(), HANDSHAKES_PER_ADDRESS, || true)
        {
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
        if self.draining || crowded || !self.quotas.has_room(from.ip()) {
            metrics.refusals += 1;
            return self.send_error(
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
        self.quotas.open(from.ip());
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
            self.quotas.close(address.ip());
        }
    }

    fn send_error(
        &mut self,
        now: Duration,
        to: Address,
        why: &dyn std::error::Error,
        metrics: &mut Metrics,
    ) {
        let overall = || self.errors.take(now, ERRORS);
        if self
            .error_quotas
            .take(now, to.ip(), ERRORS_PER_ADDRESS, overall)
        {
            let msg: String = why.to_string().chars().take(ERROR_CHARS).collect();
            self.outbox
                .push(to, |out| Message::Error { msg: msg.into() }.write(out));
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
        self.quotas.tidy(now);
        self.error_quotas.tidy(now);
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
        self.addresses.clear();
        for player in self.players.drain() {
            self.quotas.close(player.address.ip());
        }
    }

    fn dismiss(&mut self, player: usize, message: &Message<'_>) {
        self.players[player].send(message, &mut self.outbox);
        self.remove(player);
    }
}

/// The sender and their rival, if `own` holds the sender's id. Another id gets no answer: the Unity
/// client shows any `error` in its menu, and it is still sending for a moment after a match.
fn proven<'a>(
    pair: Option<(&'a mut Player, &'a mut Player)>,
    own: Quoted<'_>,
    scratch: &mut String,
    metrics: &mut Metrics,
) -> Result<Option<(&'a mut Player, &'a mut Player)>, Malformed> {
    if let Some((sender, rival)) = pair
        && sender.prove(own, scratch)?
    {
        return Ok(Some((sender, rival)));
    }
    metrics.packets_invalid += 1;
    Ok(None)
}
