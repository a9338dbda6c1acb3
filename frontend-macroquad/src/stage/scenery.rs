//! How the arena, the ships and the bullets look.

mod walls;

use carom_sim::Rules;
use macroquad::math::{Vec2, vec2};

use super::motion::Trail;
use super::{Camera, Side, float};
use crate::paint::{Painter, Shape, ink, ink::Ink, inset};
pub use walls::Walls;

pub fn arena(paint: &mut Painter, camera: &Camera, rules: &Rules, walls: &mut Walls) {
    let half = float(rules.arena().half_size());
    let (floor, screen) = (camera.rect(-half, half), paint.viewport.rect());
    // Clipped, because the corners of a vast shape would be too far away for the shader.
    let Some(seen) = floor.intersect(inset(screen, -60.0)) else {
        return;
    };
    let ends = |y: f32| ink::BLUE.mix(ink::RED, (y - floor.y) / floor.h);
    let upright = Shape::rect(seen, 3.0).upright();
    paint.gradient(
        upright.outline(1.0).glow(26.0),
        ends(seen.y).light(0.3),
        ends(seen.bottom()).light(0.3),
    );
    let tint = |y| ink::FLOOR.mix(ends(y), 0.055);
    paint.gradient(upright, tint(seen.y), tint(seen.bottom()));

    // The grid gives a sense of speed when the camera moves.
    let pitch = camera.scale * (24.0 / camera.scale).log2().ceil().exp2();
    let lines = |centre: f32, from: f32, to: f32| {
        (((from - centre) / pitch).ceil() as i32..=((to - centre) / pitch).floor() as i32)
            .map(move |n| centre + n as f32 * pitch)
    };
    let grid = ink::WALL.light(0.04);
    for x in lines(floor.center().x, seen.x, seen.right()) {
        paint.fill(
            Shape::line(vec2(x, seen.y), vec2(x, seen.bottom()), 1.0),
            grid,
        );
    }
    for y in lines(floor.center().y, seen.y, seen.bottom()) {
        paint.fill(
            Shape::line(vec2(seen.x, y), vec2(seen.right(), y), 1.0),
            grid,
        );
    }
    let rim = |y| ends(y).mix(ink::WHITE, 0.15);
    paint.gradient(
        Shape::rect(inset(seen, -1.0), 4.0).upright().outline(2.0),
        rim(seen.y),
        rim(seen.bottom()),
    );

    walls.draw(paint, camera, rules.arena(), seen);
}

/// A ship as it stands on the screen.
pub struct Hull {
    pub side: Side,
    pub at: Vec2,
    pub facing: Vec2,
    pub radius: f32,
    /// From 0 to 1.
    pub thrust: f32,
    pub flash: f32,
}

/// Nose along x. Red is a dart, and blue a claw.
const DART: &[Vec2] = &[
    vec2(1.15, 0.0),
    vec2(-0.75, 0.85),
    vec2(-0.35, 0.0),
    vec2(-0.75, -0.85),
];
const CLAW: &[Vec2] = &[
    vec2(0.2, 0.0),
    vec2(1.05, 0.42),
    vec2(0.05, 0.92),
    vec2(-0.85, 0.42),
    vec2(-0.85, -0.42),
    vec2(0.05, -0.92),
    vec2(1.05, -0.42),
];

pub fn ship(
    paint: &mut Painter,
    Hull {
        side,
        at,
        facing,
        radius,
        thrust,
        flash,
    }: Hull,
) {
    let ink = side.ink().mix(ink::WHITE, flash);
    paint.fill(
        Shape::disc(at, radius * 0.3).glow(radius * (3.0 + flash * 3.0)),
        ink.light(0.55),
    );
    if thrust > 0.1 {
        let flame = Shape::line(
            at - facing * radius * 0.6,
            at - facing * radius * (1.0 + 1.3 * thrust),
            radius * 0.5,
        );
        paint.gradient(flame, ink.mix(ink::WHITE, 0.5).light(0.9), ink::CLEAR);
    }
    let outline = if side == Side::Red { DART } else { CLAW };
    let corners: Vec<_> = outline
        .iter()
        .map(|&corner| at + facing.rotate(corner) * radius * 0.92)
        .collect();
    paint.polygon(
        at,
        &corners,
        (radius * 0.16).max(1.2),
        ink.mix(ink::GROUND, 0.2),
        ink.mix(ink::WHITE, 0.55),
    );
    let cockpit = if side == Side::Red { 0.12 } else { -0.25 };
    paint.fill(
        Shape::disc(at + facing * radius * cockpit, radius * 0.17),
        ink::WHITE,
    );
}

/// A bullet on its last leg is hollow, with a short trail.
pub fn bullet(
    paint: &mut Painter,
    camera: &Camera,
    trail: &Trail,
    lag: f32,
    radius: f32,
    ink: Ink,
    last_leg: bool,
) {
    let head = camera.point(trail.behind(lag));
    let radius = (radius * camera.scale).max(2.4);
    let length = if last_leg { 8.0 } else { 17.0 } * radius.min(5.0) / camera.scale;
    let bend = trail.leg.clamp(lag, lag + length);
    let light = |back: f32| ink.light(0.75 * (1.0 - (back - lag) / length));
    for (near, far) in [(lag, bend), (bend, lag + length)] {
        let [from, to] = [near, far].map(|back| camera.point(trail.behind(back)));
        if from != to {
            paint.gradient(Shape::line(from, to, radius * 1.1), light(near), light(far));
        }
    }
    paint.fill(
        Shape::disc(head, radius).glow(radius.min(5.0) * 4.0),
        ink.light(if last_leg { 0.35 } else { 0.7 }),
    );
    paint.fill(Shape::disc(head, radius * 1.15), ink.mix(ink::WHITE, 0.25));
    paint.fill(
        Shape::disc(head, radius * 0.62),
        if last_leg { ink::GROUND } else { ink::WHITE },
    );
}

/// Points from the edge of the view at a ship that is outside it.
pub fn pointer(paint: &mut Painter, camera: &Camera, ship: Vec2, ink: Ink) {
    if !inset(camera.area, -4.0).contains(ship) {
        let (centre, offset) = (camera.area.center(), ship - camera.area.center());
        let tip = centre + offset * ((camera.area.size() / 2.0 - 8.0) / offset.abs()).min_element();
        let chevron = [vec2(-9.0, 8.0), Vec2::ZERO, vec2(-9.0, -8.0)];
        paint.path(
            &chevron.map(|corner| tip + offset.normalize().rotate(corner)),
            3.0,
            ink,
        );
    }
}
