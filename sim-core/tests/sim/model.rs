//! Geometry in floating point that shares no code or method with the simulation: it measures
//! distances, where the simulation solves for times.

use carom_sim::{Arena, Rect};

pub type Point = [f64; 2];

pub fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

pub fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

pub fn distance(a: Point, b: Point) -> f64 {
    dot(minus(a, b), minus(a, b)).sqrt()
}

/// `from` plus `times` of `by`.
pub fn along(from: Point, by: Point, times: f64) -> Point {
    [from[0] + by[0] * times, from[1] + by[1] * times]
}

/// How near the segment from `a` to `b` comes to `point`.
pub fn segment_gap(a: Point, b: Point, point: Point) -> f64 {
    let line = minus(b, a);
    let share = dot(minus(point, a), line) / dot(line, line).max(f64::MIN_POSITIVE);
    distance(along(a, line, share.clamp(0.0, 1.0)), point)
}

fn nearest(wall: &Rect, at: Point) -> Point {
    let (min, max) = (wall.min.to_f64(), wall.max.to_f64());
    [at[0].clamp(min[0], max[0]), at[1].clamp(min[1], max[1])]
}

/// The point of each wall and edge that is nearest to `at`.
pub fn surfaces(arena: &Arena, at: Point) -> impl Iterator<Item = Point> {
    let [x, y] = arena.half_size().to_f64();
    let edges = [
        [x.max(at[0]), at[1]],
        [(-x).min(at[0]), at[1]],
        [at[0], y.max(at[1])],
        [at[0], (-y).min(at[1])],
    ];
    arena
        .walls()
        .iter()
        .map(move |wall| nearest(wall, at))
        .chain(edges)
}

/// How far `at` is from every wall and edge.
pub fn clearance(arena: &Arena, at: Point) -> f64 {
    surfaces(arena, at)
        .map(|surface| distance(surface, at))
        .fold(f64::MAX, f64::min)
}

/// How near the segment from `a` to `b` comes to any wall or edge.
pub fn segment_clearance(arena: &Arena, a: Point, b: Point) -> f64 {
    let wall_gap = |wall: &Rect| {
        let (min, max) = (wall.min.to_f64(), wall.max.to_f64());
        let corners = [min, max, [min[0], max[1]], [max[0], min[1]]];
        let sides = corners.map(|corner| dot(minus(corner, a), [a[1] - b[1], b[0] - a[0]]));
        let straddles =
            sides.iter().any(|&side| side > 0.0) && sides.iter().any(|&side| side < 0.0);
        let spans =
            |axis: usize| a[axis].min(b[axis]) < max[axis] && min[axis] < a[axis].max(b[axis]);
        if straddles && spans(0) && spans(1) {
            return 0.0;
        }
        corners
            .into_iter()
            .map(|corner| segment_gap(a, b, corner))
            .fold(f64::MAX, f64::min)
    };
    arena
        .walls()
        .iter()
        .map(wall_gap)
        .fold(clearance(arena, a).min(clearance(arena, b)), f64::min)
}
