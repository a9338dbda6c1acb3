//! A bullet, and what a game may do to one between steps.

use super::error::{check_place, check_radius, check_speed};
use super::slots::id;
use super::{BodyId, EditError, Space, Walls};
use crate::{Fx, Layers, Vec2};

id! {
    /// Names a bullet.
    BulletId
}

/// Something round that flies straight and bounces off walls. Bullets pass through each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Bullet {
    /// The centre.
    pub at: Vec2,
    /// Units a tick, at most 2 long. Bounces keep its length, and zero leaves it standing.
    pub velocity: Vec2,
    /// From 0.01 to 100.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored::fx"))]
    pub radius: Fx,
    /// Contacts with a wall or the edge that it will still survive.
    pub bounces_left: u8,
    /// Bounces so far. The count stops at 255.
    pub bounces: u8,
    /// The layers that it is on, for queries.
    pub layers: Layers,
    /// The layers of the walls that it meets.
    pub walls: Layers,
    /// The layers of the bodies that it hits, which ends it.
    pub hits: Layers,
    /// The layers of the bodies that it reports as it passes into them.
    pub senses: Layers,
    /// The body that fired it, which it does not meet. So it can start at that body's centre.
    pub owner: Option<BodyId>,
    /// Whether its owner is a body like any other once it has bounced.
    pub hits_owner: bool,
    /// Any number that the game wants kept with it, such as its damage.
    pub tag: u32,
}

impl Bullet {
    /// A bullet on the default layer, which hits every body and ends at the first wall.
    #[inline]
    pub const fn new(at: Vec2, velocity: Vec2, radius: Fx) -> Self {
        Self {
            at,
            velocity,
            radius,
            bounces_left: 0,
            bounces: 0,
            layers: Layers::DEFAULT,
            walls: Layers::ALL,
            hits: Layers::ALL,
            senses: Layers::NONE,
            owner: None,
            hits_owner: false,
            tag: 0,
        }
    }

    #[inline]
    pub(super) fn check(&self, walls: Walls) -> Result<(), EditError> {
        check_radius(self.radius)?;
        check_speed(self.velocity)?;
        check_place(walls.probe(self.radius, self.walls), self.at)
    }

    /// The speed that its bounces will keep.
    #[inline]
    pub(super) fn speed(&self) -> Fx {
        self.velocity.length().min(Space::MAX_SPEED)
    }
}

/// Bullets. Each edit is state like any other, so in a networked game every machine must make it.
impl Space {
    /// Adds a bullet that is clear of the walls that it meets. The next step flies it.
    #[inline]
    pub fn launch(&mut self, bullet: Bullet) -> Result<BulletId, EditError> {
        bullet.check(self.walls())?;
        if self.bullets.live.len() == usize::from(self.capacity.bullets) {
            return Err(EditError::Full);
        }
        let id = BulletId::new(self.bullets.live.first_gap(), self.next_serial());
        self.put_bullet(id, &bullet, bullet.speed());
        Ok(id)
    }

    /// Removes a bullet, and gives what it was.
    pub fn remove_bullet(&mut self, id: BulletId) -> Option<Bullet> {
        let bullet = self.bullet(id)?;
        self.bullets.live.remove(id.index());
        Some(bullet)
    }

    /// Removes each bullet for which `keep` is false.
    pub fn retain_bullets(&mut self, mut keep: impl FnMut(BulletId, &Bullet) -> bool) {
        for slot in 0..self.bullets.live.end() {
            let record = self.bullets.record(slot);
            if self.bullets.live.contains(slot) && !keep(record.data.id, &record.on(self.tick)) {
                self.bullets.live.remove(slot);
            }
        }
    }

    /// The bullet that has this id, unless it has ended.
    #[inline]
    pub fn bullet(&self, id: BulletId) -> Option<Bullet> {
        Some(self.bullets.get(id)?.on(self.tick))
    }

    /// Every bullet, in the order of their [indices](BulletId::index).
    #[inline]
    pub fn bullets(&self) -> impl Iterator<Item = (BulletId, Bullet)> + Clone {
        self.bullets
            .iter()
            .map(|record| (record.data.id, record.on(self.tick)))
    }

    /// Writes the centres of the [`bullets`](Self::bullets), in their order, to the start of `out`,
    /// and gives that part of it. For drawing many, it is faster than they are.
    ///
    /// It stops when `out` is full; [`bullet_count`](Self::bullet_count) is enough room.
    #[cfg(feature = "f32")]
    pub fn bullet_positions<'a>(&self, out: &'a mut [[f32; 2]]) -> &'a [[f32; 2]] {
        let len = self.bullet_count().min(out.len());
        self.bullets.positions(self.tick, &mut out[..len]);
        &out[..len]
    }

    /// How many bullets there are.
    #[inline]
    pub fn bullet_count(&self) -> usize {
        self.bullets.live.len()
    }

    /// Gives a bullet a new velocity.
    pub fn redirect(&mut self, id: BulletId, velocity: Vec2) -> Result<(), EditError> {
        self.edit_bullet(id, |bullet| bullet.velocity = velocity)
    }

    /// Changes anything about a bullet, which keeps its id.
    pub fn edit_bullet(
        &mut self,
        id: BulletId,
        edit: impl FnOnce(&mut Bullet),
    ) -> Result<(), EditError> {
        let record = *self.bullets.get(id).ok_or(EditError::Missing)?;
        let mut bullet = record.on(self.tick);
        edit(&mut bullet);
        bullet.check(self.walls())?;
        let speed = if bullet.velocity == record.velocity {
            record.speed
        } else {
            bullet.speed()
        };
        self.put_bullet(id, &bullet, speed);
        Ok(())
    }

    pub(super) fn put_bullet(&mut self, id: BulletId, bullet: &Bullet, speed: Fx) {
        let probe = self.walls().probe(bullet.radius, bullet.walls);
        let ahead = probe.forecast(bullet.at.wide(), bullet.velocity.wide());
        let mut slot = self.bullets.put(id, bullet, speed);
        slot.set_course(self.tick, bullet.at, bullet.velocity, ahead);
    }
}
