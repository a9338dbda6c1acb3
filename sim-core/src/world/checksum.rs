//! A portable hash of a world.

use xxhash_rust::xxh3::xxh3_64;

use super::{Ship, State, World};
use crate::{Decision, Fx, Seat, Storage, Vec2};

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
                    let life = pair(halves(bullet.index, bullet.damage), bounces.into());
                    let launch = pair(bullet.fired, raw(bullet.speed));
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

/// Records are hashed apart and then chained, so that the processor can work on several at once.
#[inline(always)]
fn mix(sum: u64, record: [u64; 4]) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    sum.wrapping_mul(ODD)
        .wrapping_add(xxh3_64(record.map(u64::to_le_bytes).as_flattened()))
}

#[inline]
fn raw(value: Fx) -> u32 {
    value.to_bits() as u32
}

#[inline]
fn vector(vector: Vec2) -> u64 {
    pair(raw(vector.x), raw(vector.y))
}

#[inline]
fn pair(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

#[inline]
fn halves(low: u16, high: u16) -> u32 {
    u32::from(low) | u32::from(high) << 16
}
