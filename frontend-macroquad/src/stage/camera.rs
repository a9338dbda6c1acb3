//! From the arena to the screen.

use carom_sim::Seat;
use macroquad::math::{Rect, Vec2, vec2};

/// An arena that would leave a ship's radius under this many points is not shown whole.
const SMALLEST_SHIP: f32 = 4.5;
/// The ship's radius when the camera follows it.
const FOLLOWED_SHIP: f32 = 9.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Camera {
    /// Points for each arena unit.
    pub scale: f32,
    /// The part of the screen that the arena is shown in.
    pub area: Rect,
    origin: Vec2,
    axes: Vec2,
}

impl Camera {
    /// Shows the arena in `area`, with `bottom`'s end at the bottom, and keeps `ship` in view.
    pub fn new(area: Rect, arena: Vec2, ship_radius: f32, ship: Vec2, bottom: Seat) -> Self {
        let whole = (area.size() / arena).min_element();
        let scale = if whole * ship_radius < SMALLEST_SHIP {
            FOLLOWED_SHIP / ship_radius
        } else {
            whole
        };
        let slack = ((arena - area.size() / scale) / 2.0).max(Vec2::ZERO);
        let axes = if bottom == Seat::Zero {
            vec2(1.0, -1.0)
        } else {
            vec2(-1.0, 1.0)
        };
        Self {
            scale,
            area,
            axes,
            origin: area.center() - ship.clamp(-slack, slack) * axes * scale,
        }
    }

    /// Shows all of the arena in `area`, however small that makes it.
    pub fn whole(area: Rect, arena: Vec2) -> Self {
        Self::new(area, arena, f32::INFINITY, Vec2::ZERO, Seat::Zero)
    }

    pub fn point(&self, at: Vec2) -> Vec2 {
        self.origin + self.direction(at) * self.scale
    }

    /// The place in the arena that is shown at a point.
    pub fn place(&self, point: Vec2) -> Vec2 {
        self.direction(point - self.origin) / self.scale
    }

    pub fn direction(&self, direction: Vec2) -> Vec2 {
        direction * self.axes
    }

    pub fn rect(&self, a: Vec2, b: Vec2) -> Rect {
        let (a, b) = (self.point(a), self.point(b));
        crate::paint::centred((a + b) / 2.0, (a - b).abs())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ones_own_ship_starts_in_view_at_the_bottom_of_any_arena_in_any_window() {
        for area in [
            Rect::new(8.0, 60.0, 344.0, 520.0),
            Rect::new(230.0, 16.0, 900.0, 400.0),
        ] {
            for arena in [vec2(4.5, 11.0), vec2(1000.0, 1000.0), vec2(3.0, 200.0)] {
                for (seat, end) in [(Seat::Zero, -1.0), (Seat::One, 1.0)] {
                    let ship = vec2(0.0, end * (arena.y / 2.0 - 0.5));
                    let camera = Camera::new(area, arena, 0.2, ship, seat);
                    let shown = camera.point(ship);
                    assert!(
                        area.contains(shown) && shown.y > area.center().y,
                        "{arena} in {area:?}"
                    );
                    assert!(camera.scale * 0.2 >= SMALLEST_SHIP);
                }
            }
        }
    }
}
