//! Draws a match, whatever drives it. Nothing here affects the game.

mod aim;
mod camera;
mod hud;
mod motion;
mod scenery;
mod sparks;

use std::collections::HashMap;

use carom_net::View;
use carom_sim::{BulletId, Event, EventKind, HeapWorld, Rules, Seat};
use macroquad::math::{Rect, Vec2, vec2};

use crate::paint::{Painter, Shape, ink, ink::Ink, inset};
use crate::sound::{Cues, Sound};
use camera::Camera;
pub use hud::{Hud, clock};
use motion::{Legs, ShipMotion, Trail};
use scenery::Hull;
pub use scenery::Walls;
use sparks::Sparks;

/// Red is at the bottom: oneself, or else seat 0.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Red,
    Blue,
}

impl Side {
    pub fn of(seat: Seat, view: &View) -> Self {
        if seat == bottom(view) {
            Self::Red
        } else {
            Self::Blue
        }
    }

    pub fn ink(self) -> Ink {
        match self {
            Self::Red => ink::RED,
            Self::Blue => ink::BLUE,
        }
    }
}

fn bottom(view: &View) -> Seat {
    view.seat.unwrap_or(Seat::Zero)
}

fn float(vector: carom_sim::Vec2) -> Vec2 {
    Vec2::from(vector.to_f32())
}

/// A small picture of a whole arena, with the ships where they start.
pub fn picture(paint: &mut Painter, rules: &Rules, area: Rect, walls: &mut Walls) {
    let camera = Camera::whole(area, float(rules.arena().half_size()) * 2.0);
    scenery::arena(paint, &camera, rules, walls);
    for (seat, side) in Seat::BOTH.into_iter().zip([Side::Red, Side::Blue]) {
        paint.fill(
            Shape::disc(camera.point(float(rules.spawn(seat))), 2.5),
            side.ink(),
        );
    }
}

#[derive(Default)]
pub struct Stage {
    /// By seat, where a player at this screen aims, if one plays it. Zero is straight ahead.
    pub aims: [Option<[i8; 2]>; 2],
    /// Two who share a screen must both see their ships, however small that makes them.
    pub is_shared: bool,
    /// By seat, where the ships were last drawn.
    pub on_screen: [Vec2; 2],
    /// Events since the last frame.
    events: Vec<Event>,
    tick: u32,
    ships: Option<[ShipMotion; 2]>,
    legs: HashMap<BulletId, Legs>,
    /// Room to read the bullets' places into.
    positions: Vec<[f32; 2]>,
    walls: Walls,
    sparks: Sparks,
    /// By seat, fading from 1 after a hit.
    flash: [f32; 2],
    wrecked: [bool; 2],
    /// By seat, health that drains towards the agreed figure.
    draining: [f32; 2],
}

impl Stage {
    /// Takes an event the first time that it is heard of.
    pub fn notice(&mut self, event: Event) {
        self.trace(event);
        self.events.push(event);
    }

    /// Notes where a bullet's trail starts or bends, with no spark or sound.
    pub fn trace(&mut self, event: Event) {
        let corner = float(event.at);
        let known = self
            .legs
            .get(&event.bullet)
            .filter(|_| event.kind != EventKind::Fire);
        self.legs.insert(
            event.bullet,
            Legs {
                corner,
                previous: known.map_or(corner, |legs| legs.corner),
            },
        );
    }

    /// Moves the picture on by `seconds`, and adds the sounds that go with it.
    pub fn update(&mut self, view: &View, seconds: f32, cues: &mut Cues) {
        const LONGEST_SHOWN_LEAP: u32 = 60;
        let (world, tick) = (view.world, view.world.tick());
        if tick.abs_diff(self.tick) > LONGEST_SHOWN_LEAP {
            self.events.clear();
            self.ships = None;
        }
        self.tick = tick;

        let pose = |seat| (float(world.ship(seat).at), float(world.ship(seat).facing));
        let ships = self.ships.get_or_insert_with(|| {
            Seat::BOTH
                .map(pose)
                .map(|(at, facing)| ShipMotion::new(tick, at, facing))
        });
        let size = world.rules().ship_radius().to_num::<f32>();
        for seat in Seat::BOTH {
            let (at, facing) = pose(seat);
            ships[seat].observe(tick, at, world.rules().ship_speed().to_num());
            ships[seat].settle(seconds, facing);
            self.flash[seat] = (self.flash[seat] - seconds * 5.0).max(0.0);
            let health = f32::from(view.health[seat]);
            self.draining[seat] =
                health + (self.draining[seat] - health).max(0.0) * (-seconds * 4.0).exp();
            if !std::mem::replace(&mut self.wrecked[seat], view.health[seat] == 0)
                && self.wrecked[seat]
            {
                self.sparks
                    .burst(at, Side::of(seat, view).ink(), 70, size * 12.0, 1.4);
            }
        }
        for event in std::mem::take(&mut self.events) {
            cues.add(self.show(event, view, size));
        }
        self.forget_dead_bullets(world);
    }

    fn show(&mut self, event: Event, view: &View, size: f32) -> Sound {
        let (at, side) = (float(event.at), Side::of(event.bullet.seat, view));
        match event.kind {
            EventKind::Fire if side == Side::Red => Sound::Fire,
            EventKind::Fire => Sound::RivalFire,
            EventKind::Bounce { .. } => {
                self.sparks.burst(at, side.ink(), 5, size * 1.5, 0.35);
                Sound::Bounce
            }
            EventKind::Expire => {
                self.sparks.burst(at, side.ink(), 0, size * 1.2, 0.4);
                Sound::Bounce
            }
            EventKind::Hit { .. } => {
                let victim = event.bullet.seat.other();
                self.flash[victim] = 1.0;
                self.sparks
                    .burst(at, Side::of(victim, view).ink(), 14, size * 4.5, 0.55);
                if side == Side::Red {
                    Sound::Hit
                } else {
                    Sound::Hurt
                }
            }
        }
    }

    /// Sweeps seldom. A bullet that a rollback takes away has no last event to go by.
    fn forget_dead_bullets(&mut self, world: &HeapWorld) {
        if self.legs.len() > 2 * world.live_bullets() + 64 {
            self.legs = world
                .bullets()
                .filter_map(|bullet| Some((bullet.id, *self.legs.get(&bullet.id)?)))
                .collect();
        }
    }

    /// Draws the arena in `area`, and gives the part of it that the arena covers.
    pub fn draw(&mut self, paint: &mut Painter, view: &View, area: Rect, seconds: f32) -> Rect {
        let Some(ships) = self.ships else { return area };
        let (rules, own) = (view.world.rules(), bottom(view));
        let (half, ship_radius) = (
            float(rules.arena().half_size()),
            rules.ship_radius().to_num(),
        );
        let camera = match self.is_shared {
            true => Camera::whole(area, half * 2.0),
            false => Camera::new(
                area,
                half * 2.0,
                ship_radius,
                ships[own].at(view.phase),
                own,
            ),
        };
        let floor = camera.rect(-half, half).intersect(area).unwrap_or(area);
        if paint.viewport.is_wide() {
            let screen = paint.viewport.size;
            for (corner, ink) in [(vec2(0.82, 0.0), ink::BLUE), (vec2(0.18, 1.0), ink::RED)] {
                paint.fill(
                    Shape::disc(screen * corner, 1.0).glow(screen.y * 1.1),
                    ink.light(0.13),
                );
            }
        }
        scenery::arena(paint, &camera, rules, &mut self.walls);
        if view.seat.is_some() && self.flash[own] > 0.0 {
            paint.fill(
                Shape::rect(floor, 3.0).outline(1.0).glow(48.0),
                ink::RED.light(0.25 * self.flash[own]),
            );
        }

        // In a large arena most bullets are out of sight, and their places alone show which.
        let seen = inset(
            paint.viewport.rect(),
            -80.0 - rules.bullet_speed().to_num::<f32>() * camera.scale,
        );
        self.positions.resize(view.world.live_bullets(), [0.0; 2]);
        let positions = view.world.bullet_positions(&mut self.positions);
        for (&at, bullet) in positions.iter().zip(view.world.bullets()) {
            if !seen.contains(camera.point(at.into())) {
                continue;
            }
            let velocity = float(bullet.velocity);
            let trail = Trail::new(at.into(), velocity, self.legs.get(&bullet.id).copied());
            let (lag, ink) = (
                velocity.length() * (1.0 - view.phase),
                Side::of(bullet.id.seat, view).ink(),
            );
            scenery::bullet(
                paint,
                &camera,
                &trail,
                lag,
                rules.bullet_radius().to_num(),
                ink,
                bullet.bounces_left == 0,
            );
        }
        for seat in [own.other(), own]
            .into_iter()
            .filter(|&seat| !self.wrecked[seat])
        {
            let (motion, side) = (ships[seat], Side::of(seat, view));
            let at = camera.point(motion.at(view.phase));
            self.on_screen[seat] = at;
            if let Some(aim) = self.aims[seat] {
                let path = aim::path(view.world, seat, aim);
                aim::draw(paint, &camera, &path, at, ship_radius, side.ink());
            }
            let (facing, thrust) = (
                camera.direction(motion.facing),
                motion.pace() / rules.ship_speed().to_num::<f32>(),
            );
            scenery::ship(
                paint,
                Hull {
                    side,
                    at,
                    facing,
                    radius: ship_radius * camera.scale,
                    thrust,
                    flash: self.flash[seat],
                },
            );
            scenery::pointer(paint, &camera, at, side.ink());
        }
        self.sparks.draw(paint, &camera, seconds);
        floor
    }
}
