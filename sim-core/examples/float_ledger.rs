//! The ledger alone, between two floating-point simulations that drift apart.
//!
//! Each side runs its own physics, here at its own rate, so a ricochet that hits on one side may
//! miss on the other. They disagree about health, but their ledgers never do.

use std::error::Error;

use carom_sim::{BulletId, Claim, Ledger, Rules, Seat, TICKS_PER_SECOND};

const DAMAGE: u16 = 5;

struct Bullet {
    id: BulletId,
    at: [f32; 2],
    velocity: [f32; 2],
}

/// Stands for any engine's physics: two ships that sweep from side to side in a box, firing.
struct Simulation {
    substeps: u16,
    bullets: Vec<Bullet>,
    /// Hits taken, by this side's own count.
    hits: [u16; 2],
}

fn ship(seat: Seat, tick: u32) -> [f32; 2] {
    [
        1.5 * (tick as f32 / [41.0, 67.0][seat]).sin(),
        [-4.0, 4.0][seat],
    ]
}

impl Simulation {
    /// Runs a tick, and gives the hits that this side saw in it.
    fn step(&mut self, tick: u32) -> Vec<Claim> {
        if tick.is_multiple_of(15) {
            self.bullets.extend(Seat::BOTH.map(|seat| Bullet {
                // Both sides must give a bullet the same name.
                id: BulletId {
                    seat,
                    fired: tick,
                    index: 0,
                },
                at: ship(seat, tick),
                velocity: [4.0 * (tick as f32).sin(), [3.0, -3.0][seat]],
            }));
        }
        let seconds = 1.0 / TICKS_PER_SECOND as f32 / f32::from(self.substeps);
        let mut claims = Vec::new();
        for _ in 0..self.substeps {
            self.bullets.retain_mut(|Bullet { id, at, velocity }| {
                *at = [0, 1].map(|axis| at[axis] + velocity[axis] * seconds);
                if at[0].abs() > 2.0 {
                    velocity[0] = velocity[0].copysign(-at[0]);
                }
                let [x, y] = ship(id.seat.other(), tick);
                let hit = (at[0] - x).hypot(at[1] - y) < 0.25;
                if hit {
                    self.hits[id.seat.other()] += 1;
                    claims.push(Claim {
                        bullet: *id,
                        tick,
                        damage: DAMAGE,
                    });
                }
                !hit && at[1].abs() < 5.0
            });
        }
        claims
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    // A ledger takes starting health, the time limit and its size from the rules.
    let rules = Rules::classic();
    let mut ledgers = [Ledger::new(&rules)?, Ledger::new(&rules)?];
    let mut sides = [1, 4].map(|substeps| Simulation {
        substeps,
        bullets: Vec::new(),
        hits: [0; 2],
    });
    // Messages on their way, in order: when each arrives, for whom, from whom, and what it says.
    let mut network = Vec::new();

    let mut now = 0;
    while ledgers.iter().any(|ledger| ledger.outcome().is_none()) {
        now += 1;
        for from in Seat::BOTH {
            let claims = sides[from].step(now);
            network.push((now, from, from, now, claims.clone()));
            network.push((now + [4, 11][from], from.other(), from, now, claims));
        }
        for (_, to, from, tick, claims) in network.extract_if(.., |message| message.0 <= now) {
            for claim in claims {
                ledgers[to].claim(from, claim)?;
            }
            ledgers[to].complete(from, tick);
        }
    }

    for seat in Seat::BOTH {
        let (seen, ledger) = (sides[seat].hits, &ledgers[seat]);
        let (agreed, health) = (ledger.agreed(), ledger.health());
        println!(
            "side {seat} saw {seen:?} hits; its ledger counts {agreed}, for health {health:?}"
        );
    }
    println!(
        "{} claims were disputed, and did no damage",
        ledgers[0].disputed()
    );
    assert!(
        ledgers[0].disputed() > 0,
        "the simulations should have drifted"
    );
    assert_eq!(ledgers[0].health(), ledgers[1].health());
    assert_eq!(ledgers[0].outcome(), ledgers[1].outcome());
    Ok(())
}
