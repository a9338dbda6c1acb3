//! How walls look. All get their glow, then their rim, and then their core, which covers every rim
//! that lies within a wall. So walls that touch are drawn as one shape.

use std::f32::consts::PI;

use carom_sim::space::{Capacity, Filter, Space, Thing};
use carom_sim::{Arena, Circle, Fx, Wall};
use macroquad::math::{Rect, Vec2, vec2};

use crate::paint::{Layer, Painter, Shape, Viewport, ink, ink::Ink, inset};
use crate::stage::{Camera, float};

/// How far the rim reaches beyond a wall, in points.
const RIM: f32 = 1.5;

/// How far the core does, which hides the smoothed edges where two walls join.
const OVERLAP: f32 = 0.4;

/// With more pieces than this in sight, their glows would only add up to a costly haze.
const MAX_GLOWING: usize = 8192;

/// What can be seen of a wall, in points on the screen.
#[derive(Debug)]
enum Piece {
    Box(Rect),
    /// A disc, a stretch of a line or a polygon's side, and its width.
    Stroke([Vec2; 2], f32),
    /// A convex part of a polygon's inside.
    Fill(Vec<Vec2>),
}

/// The walls as they were last drawn, which serve again until the camera moves.
#[derive(Default)]
pub struct Walls(Option<((Arena, Camera, Viewport), Layer)>);

impl Walls {
    /// Draws as much of the walls as lies in `seen`.
    pub(super) fn draw(&mut self, paint: &mut Painter, camera: &Camera, arena: &Arena, seen: Rect) {
        let key = (arena.clone(), *camera, paint.viewport);
        match &self.0 {
            Some((drawn, layer)) if *drawn == key => paint.repeat(layer),
            _ => self.0 = Some((key, paint.record(|paint| draw(paint, camera, arena, seen)))),
        }
    }
}

fn draw(paint: &mut Painter, camera: &Camera, arena: &Arena, seen: Rect) {
    let pieces = pieces(camera, arena, seen);
    let mut layer = |growth: f32, glow: f32, ink: Ink| {
        for shape in pieces.iter().filter_map(|piece| piece.shape(growth)) {
            paint.fill(shape.glow(glow), ink);
        }
    };
    let core = ink::RAISED.mix(ink::EDGE, 0.4);
    if pieces.len() <= MAX_GLOWING {
        layer(0.0, 12.0, ink::WALL.light(0.14));
    }
    layer(RIM, 0.0, ink::WALL);
    layer(OVERLAP, 0.0, core);
    for piece in &pieces {
        if let Piece::Fill(corners) = piece {
            paint.fan(corners[0], &corners[1..], core);
        }
    }
}

impl Piece {
    fn shape(&self, growth: f32) -> Option<Shape> {
        match *self {
            Self::Box(rect) => Some(Shape::rect(inset(rect, -growth), growth)),
            Self::Stroke([from, to], width) => Some(Shape::line(from, to, width + 2.0 * growth)),
            Self::Fill(_) => None,
        }
    }
}

/// The walls that may lie in `seen`. In a large arena, most do not.
fn near<'a>(camera: &Camera, arena: &'a Arena, seen: Rect) -> Vec<Wall<'a>> {
    /// The largest circle that a space can look for.
    const MAX_RADIUS: f32 = 256.0;
    let radius = seen.size().length() / 2.0 / camera.scale;
    let centre = carom_sim::Vec2::from_floats(camera.place(seen.center()).to_array());
    let Some(at) = centre.filter(|_| radius <= MAX_RADIUS) else {
        return arena.walls().collect();
    };
    let (bodies, bullets, radius) = (0, 0, Fx::from_num(radius));
    let space = Space::new(arena.clone(), Capacity { bodies, bullets });
    let things = space.overlaps(Circle { at, radius }, Filter::WALLS);
    let wall = |thing| match thing {
        Thing::Wall(id) => arena.wall(id),
        _ => None,
    };
    things.into_iter().filter_map(wall).collect()
}

fn pieces(camera: &Camera, arena: &Arena, seen: Rect) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for wall in near(camera, arena, seen) {
        let bounds = wall.shape.bounds();
        let Some(visible) = camera
            .rect(float(bounds.min), float(bounds.max))
            .intersect(seen)
        else {
            continue;
        };
        let place = |&at: &carom_sim::Vec2| camera.point(float(at));
        let size = |radius: carom_sim::Fx| radius.to_num::<f32>() * camera.scale;
        match wall.shape {
            carom_sim::Shape::Box(_) => pieces.push(Piece::Box(visible)),
            carom_sim::Shape::Disc(disc) => {
                add_stroke(&mut pieces, [place(&disc.at); 2], size(disc.radius), seen)
            }
            carom_sim::Shape::Line { points, radius } => {
                for ends in points.windows(2) {
                    add_stroke(
                        &mut pieces,
                        [&ends[0], &ends[1]].map(place),
                        size(radius),
                        seen,
                    );
                }
            }
            carom_sim::Shape::Polygon(corners) => {
                add_polygon(
                    &mut pieces,
                    &Vec::from_iter(corners.iter().map(place)),
                    seen,
                );
            }
        }
    }
    pieces
}

fn add_stroke(pieces: &mut Vec<Piece>, [from, to]: [Vec2; 2], radius: f32, seen: Rect) {
    let (low, high) = (from.min(to) - radius, from.max(to) + radius);
    if low.cmpge(seen.point()).all() && high.cmple(seen.point() + seen.size()).all() {
        return pieces.push(Piece::Stroke([from, to], 2.0 * radius));
    }
    // To be cut off it must be a polygon, with enough sides to stay within a third of a point.
    let (sides, across) = (
        (2.0 * radius.sqrt()).clamp(4.0, 400.0) as u16,
        (to - from).normalize_or(Vec2::X).perp(),
    );
    let arc = |centre: Vec2, start: Vec2| {
        let turn = move |side| Vec2::from_angle(PI * f32::from(side) / f32::from(sides));
        (0..=sides).map(move |side| centre + turn(side).rotate(start) * radius)
    };
    add_polygon(
        pieces,
        &Vec::from_iter(arc(from, across).chain(arc(to, -across))),
        seen,
    );
}

fn add_polygon(pieces: &mut Vec<Piece>, corners: &[Vec2], seen: Rect) {
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let side = clip(vec![from, to], seen);
        let end = |sign: f32| {
            side.iter()
                .copied()
                .max_by(|a, b| (sign * (*a - *b).dot(to - from)).total_cmp(&0.0))
        };
        if let Some((from, to)) = end(-1.0).zip(end(1.0)) {
            pieces.push(Piece::Stroke([from, to], 0.0));
        }
    }
    let mut triangles = Vec::<u16>::new();
    earcut::Earcut::new().earcut(corners.iter().map(Vec2::to_array), &[], &mut triangles);
    let corners_of = |triangle: &[u16]| {
        triangle
            .iter()
            .map(|&corner| corners[usize::from(corner)])
            .collect()
    };
    let fills = triangles
        .chunks(3)
        .map(|triangle| clip(corners_of(triangle), seen));
    pieces.extend(fills.filter(|corners| corners.len() > 2).map(Piece::Fill));
}

/// The part of a convex polygon that lies in `rect`.
fn clip(mut corners: Vec<Vec2>, rect: Rect) -> Vec<Vec2> {
    for inward in [Vec2::X, Vec2::Y, vec2(-1.0, 0.0), vec2(0.0, -1.0)] {
        let depth =
            |at: Vec2| (at - rect.center()).dot(inward) + rect.size().dot(inward).abs() / 2.0;
        if corners.iter().any(|&at| depth(at) < 0.0) {
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            let kept = sides.flat_map(|(&from, &to)| {
                let (a, b) = (depth(from), depth(to));
                [
                    (a >= 0.0).then_some(from),
                    (a * b < 0.0).then(|| from.lerp(to, a / (a - b))),
                ]
            });
            corners = kept.flatten().collect();
        }
    }
    corners
}

#[cfg(test)]
mod tests {
    use carom_sim::{Rules, Seat};

    use super::*;

    #[test]
    fn flush_walls_have_a_rim_round_them_and_none_between() {
        let rules = Rules::from_toml(
            "ship.spawn = [0, -3]
             arena = { size = [10, 10], walls = [
                 { at = [-1, 0], size = [2, 2] }, { at = [1, 0], size = [2, 2] }] }",
        )
        .unwrap();
        let (mut paint, viewport) = (Painter::new(), Viewport::new(vec2(720.0, 720.0), 1.0));
        paint.begin(viewport);
        let seen = viewport.rect();
        let camera = Camera::new(seen, vec2(10.0, 10.0), 1.0, Vec2::ZERO, Seat::Zero);
        draw(&mut paint, &camera, rules.arena(), seen);
        let colour = |at, aside| paint.top_colour(camera.point(at) + vec2(aside, 0.0));
        let (core, rim) = (colour(Vec2::X, 0.0), Some(ink::WALL.bytes()));
        assert_ne!(core, rim);
        for aside in [-2.0, -1.0, 0.0, 1.0, 2.0] {
            assert_eq!(colour(Vec2::ZERO, aside), core, "{aside} from the join");
        }
        assert_eq!(colour(2.0 * Vec2::X, 2.0), rim);
    }

    #[test]
    fn a_moving_camera_draws_the_walls_in_sight_and_looks_at_no_others() {
        let rules = Rules::from_toml(
            "arena = { size = [400, 400], walls = [
                 { at = [100, 50], radius = 1 },
                 { points = [[-150, -100], [-50, -100], [-100, -10]] }] }",
        )
        .unwrap();
        let (mut paint, viewport) = (Painter::new(), Viewport::new(vec2(720.0, 720.0), 1.0));
        let (mut walls, seen) = (Walls::default(), viewport.rect());
        let (disc, within_polygon) = (vec2(100.0, 50.0), vec2(-100.0, -70.0));
        for (ship, count) in [(disc, 1), (disc, 1), (-disc.perp(), 0), (within_polygon, 1)] {
            let camera = Camera::new(seen, Vec2::splat(400.0), 0.2, ship, Seat::One);
            assert_eq!(near(&camera, rules.arena(), seen).len(), count);
            paint.begin(viewport);
            walls.draw(&mut paint, &camera, rules.arena(), seen);
            assert_eq!(paint.top_colour(seen.center()).is_some(), count == 1);
        }
    }

    #[test]
    fn walls_that_cross_the_edge_are_cut_off_there() {
        let rules = Rules::from_toml(
            "ship.spawn = [0, -1]
             arena = { size = [10, 10], walls = [
                 { at = [5, 5], radius = 2 },
                 { points = [[-9, -5], [-3, -5], [-3, 0], [-4, 0], [-4, -4], [-9, -4]] }] }",
        )
        .unwrap();
        let seen = Rect::new(0.0, 0.0, 500.0, 500.0);
        let camera = Camera::new(seen, vec2(10.0, 10.0), 1.0, Vec2::ZERO, Seat::Zero);
        let mut area = 0.0;
        for piece in pieces(&camera, rules.arena(), seen) {
            let points = match piece {
                Piece::Stroke(ends, 0.0) => ends.to_vec(),
                Piece::Fill(corners) => corners,
                piece => panic!("{piece:?}"),
            };
            assert!(points.iter().all(|&at| inset(seen, -0.01).contains(at)));
            let slice =
                |pair: &[Vec2]| (pair[0] - points[0]).perp_dot(pair[1] - points[0]).abs() / 2.0;
            area += points.windows(2).map(slice).sum::<f32>();
        }
        let (quarter_disc, ell) = (PI, 6.0);
        assert!(
            (area / camera.scale.powi(2) - quarter_disc - ell).abs() < 0.05,
            "{area}"
        );
    }
}
