//! Sparks and shock waves.

use std::f32::consts::TAU;

use macroquad::math::Vec2;
use macroquad::rand::gen_range;

use super::Camera;
use crate::paint::{Painter, Shape, ink, ink::Ink};

/// A storm of bullets gets no more than this.
const MAX_SPARKS: usize = 600;

struct Spark {
    origin: Vec2,
    /// How far it flies; a wave's final radius is its length.
    flight: Vec2,
    is_wave: bool,
    ink: Ink,
    age: f32,
    life: f32,
}

#[derive(Default)]
pub struct Sparks(Vec<Spark>);

impl Sparks {
    /// Sparks and one wave that reach this far, in arena units.
    pub fn burst(&mut self, origin: Vec2, ink: Ink, count: usize, reach: f32, life: f32) {
        for index in 0..(count + 1).min(MAX_SPARKS - self.0.len()) {
            let is_wave = index == 0;
            let share = if is_wave { 0.7 } else { gen_range(0.4, 1.0) };
            let flight = Vec2::from_angle(gen_range(0.0, TAU)) * reach * share;
            self.0.push(Spark {
                origin,
                flight,
                is_wave,
                ink,
                age: 0.0,
                life: life * share,
            });
        }
    }

    pub fn draw(&mut self, paint: &mut Painter, camera: &Camera, seconds: f32) {
        self.0.retain_mut(|spark| {
            let progress = spark.age / spark.life;
            let travelled = |progress: f32| 1.0 - (1.0 - progress.max(0.0)).powi(3);
            let ink = ink::WHITE
                .mix(spark.ink, 0.3 + progress * 2.0)
                .light(1.0 - progress);
            if spark.is_wave {
                let radius = spark.flight.length() * travelled(progress) * camera.scale;
                paint.fill(
                    Shape::disc(camera.point(spark.origin), radius).outline(1.5),
                    ink.fade(0.6),
                );
            } else {
                let [tail, head] = [progress - 0.12, progress]
                    .map(|at| camera.point(spark.origin + spark.flight * travelled(at)));
                paint.fill(Shape::line(tail, head, 1.6), ink);
            }
            spark.age += seconds;
            spark.age < spark.life
        });
    }
}
