//! A portable hash of a world.

use super::{Ship, State, World};
use crate::math::hash::{halves, mix, pair, raw, vector};
use crate::{Decision, Seat, Storage};

impl<S: Storage> World<S> {
    /// A hash of the rules and all of the state, the same on every target.
    ///
    /// It catches accidents. It is not cryptographic, and does not stop a forger.
    pub fn checksum(&self) -> u64 {
        let State {
            tick,
            ships,
            launched,
            outcome,
        } = &self.state;
        let verdict = outcome.map_or(0, |outcome| {
            let winner = outcome.winner.map_or(3, |seat| 1 + seat.index() as u32);
            pair(
                outcome.tick,
                winner | u32::from(outcome.reason == Decision::Time) << 2,
            )
        });
        let counts = pair(self.bullets.len[0] as u32, self.bullets.len[1] as u32);
        let clock = pair(*tick, halves(launched[0], launched[1]));
        let mut sum = mix(0, [self.rules.digest, clock, verdict, counts]);
        for seat in Seat::BOTH {
            let Ship {
                at,
                facing,
                health,
                speed,
                cooldown,
                reload,
            } = ships[seat];
            let gun = pair(raw(speed), halves(cooldown, reload));
            sum = mix(sum, [vector(at), vector(facing), gun, health.into()]);
            for row in self.bullets.rows(seat) {
                for bullet in row {
                    let bounces = u16::from_le_bytes([bullet.bounces, bullet.bounces_left]);
                    let life = pair(
                        halves(bullet.data.index, bullet.data.damage),
                        bounces.into(),
                    );
                    let launch = pair(bullet.data.fired, raw(bullet.speed));
                    // With the tick and the velocity, the origin fixes the place.
                    sum = mix(
                        sum,
                        [vector(bullet.origin), vector(bullet.velocity), launch, life],
                    );
                }
            }
        }
        sum
    }
}
