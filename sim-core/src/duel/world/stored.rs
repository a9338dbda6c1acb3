//! A world in serde: the state without its caches, validated on load.

use core::fmt;
use core::marker::PhantomData;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::edit::{check_amount, check_speed};
use super::{Bullet, Bullets, Cache, Chunk, EditError, Ship, State, World};
use crate::collision::Forecast;
use crate::engine::{Grain, is_same_speed};
use crate::rules::MAX_LIVE;
use crate::storage::reserve;
use crate::stored::Listed;
use crate::{Fx, Outcome, Rules, Seat, Storage};

#[derive(Serialize, Deserialize)]
#[serde(rename = "World", deny_unknown_fields)]
struct Stored<R, B> {
    rules: R,
    tick: u32,
    ships: [Ship; 2],
    bullets: B,
    launched: [u16; 2],
    outcome: Option<Outcome>,
}

impl<S: Storage> Serialize for World<S> {
    fn serialize<T: Serializer>(&self, to: T) -> Result<T::Ok, T::Error> {
        let State {
            tick,
            ships,
            launched,
            outcome,
        } = self.state;
        Stored {
            rules: &self.rules,
            tick,
            ships,
            bullets: Listed(self.live_bullets(), self.bullets()),
            launched,
            outcome,
        }
        .serialize(to)
    }
}

impl<'de, S: Storage> Deserialize<'de> for World<S> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Stored {
            rules,
            tick,
            ships,
            mut bullets,
            launched,
            outcome,
        } = Stored::<Rules, Bullets<S>>::deserialize(from)?;
        reserve(&mut bullets.chunks, Chunk::needed(rules.max_live())).map_err(D::Error::custom)?;
        let state = State {
            tick,
            ships,
            launched,
            outcome,
        };
        let mut world = Self {
            state,
            cache: Cache::new(&rules),
            bullets,
            rules,
        };
        for seat in Seat::BOTH {
            let refuse = |what, flaw| D::Error::custom(format_args!("seat {seat}, {what}: {flaw}"));
            world
                .check_ship(seat)
                .map_err(|flaw| refuse("ship", flaw))?;
            world
                .load_bullets(seat)
                .map_err(|flaw| refuse("bullets", flaw))?;
        }
        Ok(world)
    }
}

#[derive(Debug, thiserror::Error)]
enum Flaw {
    #[error(transparent)]
    Limit(#[from] EditError),
    #[error("{0}")]
    Mismatch(&'static str),
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Flaw> {
    holds.then_some(()).ok_or(Flaw::Mismatch(otherwise))
}

impl<S: Storage> World<S> {
    fn check_ship(&self, seat: Seat) -> Result<(), Flaw> {
        let ship = self.ship(seat);
        self.check_place(ship.at, self.rules.ship_radius())?;
        check_speed(ship.speed)?;
        check_amount(ship.health)?;
        require(
            ship.facing.length().abs_diff(Fx::ONE) <= Fx::DELTA,
            "facing must have length 1",
        )
    }

    /// Validates a seat's bullets, and rebuilds their caches.
    fn load_bullets(&mut self, seat: Seat) -> Result<(), Flaw> {
        self.cache
            .broad_phase
            .allow(Fx::ZERO, self.state.ships[seat].speed);
        let len = self.bullets.len[seat];
        require(
            len <= self.rules.max_live(),
            "more are live than the rules allow",
        )?;
        require(
            usize::from(self.state.launched[seat]) <= len,
            "more were launched than are live",
        )?;
        for place in 0..len {
            let bullet = self.bullets.get(seat, place).bullet(seat, 0);
            self.check_place(bullet.at, self.rules.bullet_radius())?;
            check_speed(bullet.speed)?;
            check_amount(bullet.damage)?;
            require(
                is_same_speed(bullet.velocity.length(), bullet.speed),
                "a velocity must be as long as its speed",
            )?;
            require(
                bullet.bounces.checked_add(bullet.bounces_left).is_some(),
                "more than 255 bounces",
            )?;
            let (tick, Bullet { at, velocity, .. }) = (self.state.tick, bullet);
            let mut slot = self.bullets.slot(seat, place, self.cache.broad_phase.grain);
            slot.set_course(tick, at, velocity, Forecast::NONE);
            self.cache.broad_phase.allow(bullet.speed, Fx::ZERO);
        }
        Ok(())
    }
}

impl<'de, S: Storage> Deserialize<'de> for Bullets<S> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_seq(List(PhantomData))
    }
}

struct List<S>(PhantomData<S>);

impl<'de, S: Storage> Visitor<'de> for List<S> {
    type Value = Bullets<S>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of bullets")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut bullets = Bullets::<S>::empty();
        while let Some(bullet) = list.next_element::<Bullet>()? {
            let len = bullets.len[bullet.id.seat] + 1;
            if len > MAX_LIVE as usize {
                return Err(A::Error::custom(
                    "more bullets are live than any rules allow",
                ));
            }
            reserve(&mut bullets.chunks, Chunk::needed(len)).map_err(A::Error::custom)?;
            // Its course is set once the rules are known.
            bullets.push(bullet, Grain::default());
        }
        Ok(bullets)
    }
}
