//! A space in serde: what is alive or switched, with no walls and no caches.

use alloc::vec::Vec;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Body, BodyId, Bullet, BulletId, Capacity, EditError, Space};
use crate::engine::is_same_speed;
use crate::stored::Listed;
use crate::{Arena, Fx, Random, WallId};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Space", deny_unknown_fields)]
struct Stored<W, B, S> {
    capacity: Capacity,
    tick: u32,
    serial: u32,
    random: Random,
    off: W,
    bodies: B,
    bullets: S,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredBody {
    id: BodyId,
    body: Body,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredBullet {
    id: BulletId,
    bullet: Bullet,
    #[serde(with = "crate::stored::fx")]
    speed: Fx,
}

/// The walls are left out, so reading it back takes the arena: see [`Space::load`].
impl Serialize for Space {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let bodies = self.bodies().map(|(id, body)| StoredBody { id, body });
        let bullets = self.bullets.iter().map(|record| StoredBullet {
            id: record.data.id,
            bullet: record.on(self.tick),
            speed: record.speed,
        });
        Stored {
            capacity: self.capacity,
            tick: self.tick,
            serial: self.serial,
            random: self.random.clone(),
            off: Listed(
                self.off.len(),
                self.off.iter().map(|wall| WallId(wall as u16)),
            ),
            bodies: Listed(self.body_count(), bodies),
            bullets: Listed(self.bullet_count(), bullets),
        }
        .serialize(to)
    }
}

impl Space {
    /// Reads back a space that was serialised in this `arena`, and validates it.
    pub fn load<'de, D: Deserializer<'de>>(arena: Arena, from: D) -> Result<Self, D::Error> {
        let stored = Stored::<Vec<WallId>, Vec<StoredBody>, Vec<StoredBullet>>::deserialize(from)?;
        let mut space = Self::new(arena, stored.capacity);
        (space.tick, space.serial, space.random) = (stored.tick, stored.serial, stored.random);
        let refuse =
            |list, index, flaw: Flaw| D::Error::custom(format_args!("{list}[{index}]: {flaw}"));
        for (index, wall) in stored.off.into_iter().enumerate() {
            space
                .switch_off(wall)
                .map_err(|error| refuse("off", index, error.into()))?;
        }
        for (index, body) in stored.bodies.into_iter().enumerate() {
            space
                .load_body(body)
                .map_err(|flaw| refuse("bodies", index, flaw))?;
        }
        for (index, bullet) in stored.bullets.into_iter().enumerate() {
            space
                .load_bullet(bullet)
                .map_err(|flaw| refuse("bullets", index, flaw))?;
        }
        Ok(space)
    }

    fn load_body(&mut self, StoredBody { id, body }: StoredBody) -> Result<(), Flaw> {
        check_id(
            id.to_bits(),
            self.capacity.bodies,
            self.bodies.live.contains(id.index()),
        )?;
        body.check(self.walls())?;
        self.bodies.put(id, body);
        Ok(())
    }

    fn load_bullet(
        &mut self,
        StoredBullet { id, bullet, speed }: StoredBullet,
    ) -> Result<(), Flaw> {
        check_id(
            id.to_bits(),
            self.capacity.bullets,
            self.bullets.live.contains(id.index()),
        )?;
        bullet.check(self.walls())?;
        let is_legal = (Fx::ZERO..=Self::MAX_SPEED).contains(&speed);
        if !is_legal || !is_same_speed(bullet.speed(), speed) {
            return Err(Flaw::Speed);
        }
        self.put_bullet(id, &bullet, speed);
        Ok(())
    }
}

#[derive(Debug, thiserror::Error)]
enum Flaw {
    #[error(transparent)]
    Limit(#[from] EditError),
    #[error("its id is not one of this capacity, or shares an index with another")]
    Id,
    #[error("a velocity must be as long as its speed")]
    Speed,
}

fn check_id(bits: u64, capacity: u16, is_taken: bool) -> Result<(), Flaw> {
    let fits = bits < 1 << 48 && (bits as u16) < capacity;
    (fits && !is_taken).then_some(()).ok_or(Flaw::Id)
}
