//! Smooth motion between ticks, and across corrections.

use macroquad::math::Vec2;

/// Seconds in which a correction shrinks to a third.
const SETTLING_TIME: f32 = 0.07;
const TURNING_TIME: f32 = 0.03;

/// Where a ship is drawn.
#[derive(Clone, Copy)]
pub struct ShipMotion {
    tick: u32,
    before: Vec2,
    latest: Vec2,
    /// The part of past corrections that has not been shown yet.
    error: Vec2,
    pub facing: Vec2,
}

impl ShipMotion {
    pub fn new(tick: u32, at: Vec2, facing: Vec2) -> Self {
        Self {
            tick,
            before: at,
            latest: at,
            error: Vec2::ZERO,
            facing,
        }
    }

    /// Whatever part of the move is more than the ship could have flown is a correction.
    pub fn observe(&mut self, tick: u32, at: Vec2, speed: f32) {
        let ticks = tick.saturating_sub(self.tick) as f32;
        let moved = at - self.latest;
        let flown = moved.clamp_length_max(speed * ticks);
        self.error -= moved - flown;
        self.before = if ticks > 0.0 {
            at - flown / ticks
        } else {
            self.before + moved
        };
        (self.tick, self.latest) = (tick, at);
    }

    pub fn settle(&mut self, seconds: f32, facing: Vec2) {
        self.error *= (-seconds / SETTLING_TIME).exp();
        let turn = self.facing.perp_dot(facing).atan2(self.facing.dot(facing))
            * (1.0 - (-seconds / TURNING_TIME).exp());
        self.facing = Vec2::from_angle(turn)
            .rotate(self.facing)
            .normalize_or_zero();
    }

    pub fn at(&self, phase: f32) -> Vec2 {
        self.before.lerp(self.latest, phase) + self.error
    }

    /// The distance flown in the last tick.
    pub fn pace(&self) -> f32 {
        self.before.distance(self.latest)
    }
}

/// The start of a bullet's current leg, and of the one before.
#[derive(Clone, Copy)]
pub struct Legs {
    pub corner: Vec2,
    pub previous: Vec2,
}

/// The path behind a bullet, which bends at its last bounce.
pub struct Trail {
    at: Vec2,
    heading: Vec2,
    /// The distance back to the bend.
    pub leg: f32,
    /// From the bend back to where the leg before began.
    earlier: Vec2,
}

impl Trail {
    /// With no `legs`, as after a seek, the path is taken to be straight.
    pub fn new(at: Vec2, velocity: Vec2, legs: Option<Legs>) -> Self {
        let (leg, earlier) = legs.map_or((f32::MAX, Vec2::ZERO), |legs| {
            (at.distance(legs.corner), legs.previous - legs.corner)
        });
        Self {
            at,
            heading: velocity.normalize_or_zero(),
            leg,
            earlier,
        }
    }

    /// Where the bullet was, this far back along its path.
    pub fn behind(&self, distance: f32) -> Vec2 {
        let straight = distance.min(self.leg);
        self.at - self.heading * straight + self.earlier.clamp_length_max(distance - straight)
    }
}

#[cfg(test)]
mod tests {
    use macroquad::math::vec2;

    use super::*;

    #[test]
    fn steady_flight_is_drawn_steadily_at_any_frame_rate() {
        for rate in [30.0, 60.0, 144.0] {
            let mut motion = ShipMotion::new(0, Vec2::ZERO, Vec2::Y);
            for frame in 10..100 {
                let time = frame as f32 * 60.0 / rate;
                motion.observe(time as u32, vec2(time.floor() * 0.05, 0.0), 0.0667);
                assert!((motion.at(time.fract()).x - (time - 1.0) * 0.05).abs() < 1e-4);
            }
        }
    }

    #[test]
    fn a_correction_does_not_jump_and_soon_settles() {
        let mut motion = ShipMotion::new(7, Vec2::ZERO, Vec2::Y);
        motion.observe(7, Vec2::X, 0.0667);
        assert_eq!(motion.at(0.5), Vec2::ZERO);
        motion.settle(0.016, Vec2::Y);
        assert!((0.1..0.3).contains(&motion.at(0.5).x));
        motion.settle(0.4, Vec2::Y);
        assert!(motion.at(0.5).distance(Vec2::X) < 0.01);
    }

    #[test]
    fn a_trail_bends_at_the_bounce_and_stops_at_the_muzzle() {
        let legs = Legs {
            corner: Vec2::ZERO,
            previous: vec2(0.0, -2.0),
        };
        let trail = Trail::new(Vec2::X, vec2(0.05, 0.0), Some(legs));
        assert_eq!(
            [0.5, 2.0, 9.0].map(|back| trail.behind(back)),
            [vec2(0.5, 0.0), -Vec2::Y, legs.previous]
        );
    }
}
