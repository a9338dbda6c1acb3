//! One JSON client: what it is told, and what is checked before its messages are passed on.

use std::{borrow::Cow, time::Duration};

use carom_net::{
    Name,
    json::message::{Colour, Frame, Malformed, Message, Quoted, QuotedBuf, User},
};
use rand_core::RngCore;
use serde::Deserialize;

use super::{outbox::Outbox, shortcut::Shortcut};
use crate::{
    Address, Metrics,
    limits::{Bucket, Rate},
};

/// Datagrams that a `match` earns. Its address may be forged, so more wait for the id to come back.
const UNPROVEN_DATAGRAMS: u8 = 6;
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

pub(super) struct Player {
    pub address: Address,
    /// Known only to whoever receives at the address.
    id: String,
    /// The id that the rival sees.
    alias: String,
    pub name: Name,
    pub rival: Option<usize>,
    pub heard: Duration,
    inputs: Bucket,
    hits: Bucket,
    /// Datagrams left until the id comes back.
    unproven: Option<u8>,
    pub shortcut: Shortcut,
}

impl Player {
    pub fn new(address: Address, random: &mut impl RngCore) -> Self {
        let [id, alias] = [(); 2].map(|()| format!("{:016x}", random.next_u64()));
        let (rival, heard, inputs, hits, unproven, shortcut) = Default::default();
        Self {
            address,
            id,
            alias,
            name: Name::lossy(""),
            rival,
            heard,
            inputs,
            hits,
            unproven,
            shortcut,
        }
    }

    /// Counts an `input` from this player, and says whether it is within their rate.
    pub fn spend_input(&mut self, now: Duration, metrics: &mut Metrics) -> bool {
        self.heard = now;
        spend(&mut self.inputs, now, INPUTS, metrics)
    }

    pub fn spend_hit(&mut self, now: Duration, metrics: &mut Metrics) -> bool {
        spend(&mut self.hits, now, HITS, metrics)
    }

    /// Counts one datagram to this player, if it may be sent.
    pub fn spend_datagram(&mut self) -> bool {
        let spend_datagram = self.unproven != Some(0);
        self.unproven = self.unproven.map(|left| left.saturating_sub(1));
        spend_datagram
    }

    pub fn send(&mut self, message: &Message<'_>, outbox: &mut Outbox) {
        if self.spend_datagram() {
            outbox.push(self.address, |out| message.write(out));
        }
    }

    /// Answers `match`.
    pub fn greet(&mut self, now: Duration, name: Name, outbox: &mut Outbox) {
        (self.name, self.heard, self.unproven) = (name, now, Some(UNPROVEN_DATAGRAMS - 1));
        let (id, name) = (self.id.as_str().into(), self.name.as_str().into());
        outbox.push(self.address, |out| {
            Message::PlayerInfo { id, name }.write(out)
        });
    }

    pub fn introduce(&mut self, now: Duration, index: usize, rival: &Self, outbox: &mut Outbox) {
        (self.rival, self.heard) = (Some(index), now);
        self.send(
            &Message::SuccessMatch {
                rival: rival.with_placeholders(&rival.alias),
            },
            outbox,
        );
    }

    /// The original swaps the sender's `own` and `rival`. Those hold its secret and whatever else
    /// it likes, so both are written afresh.
    pub fn send_hit(
        &mut self,
        sender: &Self,
        bullet_type: Colour,
        fire_frame: Frame,
        outbox: &mut Outbox,
    ) {
        let own = QuotedBuf::new(&self.with_placeholders(&self.id));
        let rival = QuotedBuf::new(&User {
            id: sender.alias.as_str().into(),
            name: sender.name.as_str().into(),
            ..User::default()
        });
        self.send(
            &Message::HitBullet {
                bullet_type,
                fire_frame,
                own: own.get(),
                rival: rival.get(),
            },
            outbox,
        );
    }

    fn with_placeholders<'a>(&'a self, id: &'a str) -> User<'a> {
        User {
            id: id.into(),
            name: self.name.as_str().into(),
            port: "0".into(),
            address: "0.0.0.0".into(),
        }
    }

    /// Whether `own` holds the id. The rest of it is never used, and so may be anything.
    pub fn prove(&mut self, own: Quoted<'_>, scratch: &mut String) -> Result<bool, Malformed> {
        #[derive(Deserialize)]
        struct Own<'a> {
            #[serde(borrow)]
            id: Cow<'a, str>,
        }
        let holds = own.open::<Own>(scratch)?.id == self.id;
        if holds {
            self.unproven = None;
        }
        Ok(holds)
    }
}

fn spend(bucket: &mut Bucket, now: Duration, rate: Rate, metrics: &mut Metrics) -> bool {
    let allowed = bucket.take(now, rate);
    metrics.rate_limited += u64::from(!allowed);
    allowed
}
