//! One JSON client: what it is told, and what is checked before its messages are passed on.

use std::time::Duration;

use carom_net::{
    Name,
    json::message::{Colour, Frame, InputObject, Malformed, Message, Quoted, QuotedBuf, User},
};
use rand_core::RngCore;

use super::outbox::Outbox;
use crate::{Address, limits::Bucket};

/// Datagrams that a `match` earns. Its address may be forged, so more wait for the id to come back.
const UNPROVEN_DATAGRAMS: u8 = 6;

pub(super) struct Player {
    pub address: Address,
    /// Known only to whoever receives at the address.
    id: String,
    /// The id that the rival sees.
    alias: String,
    pub name: Name,
    pub rival: Option<usize>,
    pub heard: Duration,
    pub inputs: Bucket,
    pub hits: Bucket,
    /// Datagrams left until the id comes back.
    unproven: u8,
    /// The last `own` that held the id. Empty until one has.
    proof: String,
    /// The last inputs that were well-formed, one a line. Most come again in the next datagram.
    checked: String,
}

impl Player {
    pub fn new(address: Address, random: &mut impl RngCore) -> Self {
        let [id, alias] = [(); 2].map(|()| format!("{:016x}", random.next_u64()));
        let (rival, heard, inputs, hits, unproven, proof, checked) = Default::default();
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
            proof,
            checked,
        }
    }

    pub fn send(&mut self, message: &Message<'_>, outbox: &mut Outbox) {
        if self.unproven > 0 || !self.proof.is_empty() {
            self.unproven = self.unproven.saturating_sub(1);
            outbox.push(self.address, message);
        }
    }

    /// Answers `match`.
    pub fn greet(&mut self, now: Duration, name: Name, outbox: &mut Outbox) {
        (self.name, self.heard, self.unproven) = (name, now, UNPROVEN_DATAGRAMS - 1);
        outbox.push(
            self.address,
            &Message::PlayerInfo {
                id: self.id.as_str().into(),
                name: self.name.as_str().into(),
            },
        );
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
        let own = QuotedBuf::user(&self.with_placeholders(&self.id));
        let rival = QuotedBuf::user(&User {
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

    /// Whether `own` holds the id.
    pub fn prove(&mut self, now: Duration, own: Quoted<'_>, scratch: &mut String) -> bool {
        if own.as_str() != self.proof {
            if !own
                .open::<User>(scratch)
                .is_ok_and(|user| user.id == self.id)
            {
                return false;
            }
            own.as_str().clone_into(&mut self.proof);
        }
        self.heard = now;
        true
    }

    /// One input that the rival's Unity client cannot parse would end its receiving thread.
    pub fn check_inputs(
        &mut self,
        inputs: &[Quoted<'_>],
        scratch: &mut String,
    ) -> Result<(), Malformed> {
        let mut known = self.checked.lines();
        for input in inputs {
            // Both lists are in order, so each search goes on from the last.
            if !known.any(|known| known == input.as_str()) {
                input.open::<InputObject>(scratch)?;
            }
        }
        self.checked.clear();
        self.checked
            .extend(inputs.iter().flat_map(|input| [input.as_str(), "\n"]));
        Ok(())
    }
}
