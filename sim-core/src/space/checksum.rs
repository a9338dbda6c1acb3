//! A portable hash of a space.

use super::{Body, Space};
use crate::Layers;
use crate::math::hash::{halves, mix, pair, raw, vector};

impl Space {
    /// A hash of the arena and all of the state, the same on every target.
    ///
    /// It catches accidents. It is not cryptographic, and does not stop a forger.
    pub fn checksum(&self) -> u64 {
        let masks = |a: Layers, b: Layers| pair(a.0, b.0);
        let capacity = halves(self.capacity.bodies, self.capacity.bullets);
        let counts = halves(self.body_count() as u16, self.bullet_count() as u16);
        let (clock, sizes) = (pair(self.tick, self.serial), pair(capacity, counts));
        let mut sum = mix(
            0,
            [self.arena.digest(), self.random.to_bits(), clock, sizes],
        );
        for (index, &word) in (0..).zip(self.off.words()).filter(|(_, word)| **word != 0) {
            sum = mix(sum, [index, word]);
        }
        self.bodies().for_each(|(id, body)| {
            let Body {
                at,
                radius,
                motion,
                layers,
                walls,
                blocked_by,
                senses,
                bumps,
                tag,
            } = body;
            let (id, own) = (id.to_bits() << 1 | u64::from(bumps), pair(raw(radius), tag));
            let meets = [masks(layers, walls), masks(blocked_by, senses)];
            sum = mix(
                sum,
                [id, own, vector(at), vector(motion), meets[0], meets[1]],
            );
        });
        self.bullets.iter().for_each(|record| {
            // With the tick and the velocity, the origin fixes the place.
            let bullet = record.on(0);
            let bounces = u16::from_le_bytes([bullet.bounces, bullet.bounces_left]);
            let owner = bullet.owner.map_or(0, |owner| owner.to_bits() << 1 | 1);
            let fields = [
                record.data.id.to_bits() << 16 | u64::from(bounces),
                owner << 1 | u64::from(bullet.hits_owner),
                vector(bullet.at),
                vector(bullet.velocity),
                pair(raw(bullet.radius), raw(record.speed)),
                masks(bullet.layers, bullet.walls),
                masks(bullet.hits, bullet.senses),
                bullet.tag.into(),
            ];
            sum = mix(sum, fields);
        });
        sum
    }
}
