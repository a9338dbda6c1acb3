//! Smooth shapes, glows and text, gathered as quads for one shader.

mod glyphs;
mod gpu;
pub mod ink;
mod text;

use macroquad::math::{Rect, Vec2, Vec4, vec2, vec4};

use glyphs::Glyphs;
pub use gpu::Gpu;
use gpu::Vertex;
use ink::Ink;
pub use text::Text;

/// The window measured in *points*, in which everything is laid out and pointers are read.
/// It is at least 360 × 660 of them, or 820 × 430 when wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub size: Vec2,
    pub pixels_per_point: f32,
}

impl Viewport {
    pub fn new(pixels: Vec2, display_scale: f32) -> Self {
        let logical = pixels.max(Vec2::ONE) / display_scale;
        let least = if is_wide(logical) {
            vec2(820.0, 430.0)
        } else {
            vec2(360.0, 660.0)
        };
        let fit = (logical / least).min_element();
        // A larger window gets both larger text and more room.
        let zoom = fit.min(fit.powf(0.6));
        Self {
            size: logical / zoom,
            pixels_per_point: zoom * display_scale,
        }
    }

    /// Whether there is room for panels on both sides of the arena.
    pub fn is_wide(&self) -> bool {
        is_wide(self.size)
    }

    pub fn rect(&self) -> Rect {
        Rect::new(0.0, 0.0, self.size.x, self.size.y)
    }
}

fn is_wide(size: Vec2) -> bool {
    size.x > size.y * 1.2
}

pub fn centred(centre: Vec2, size: Vec2) -> Rect {
    Rect::new(
        centre.x - size.x / 2.0,
        centre.y - size.y / 2.0,
        size.x,
        size.y,
    )
}

pub fn inset(rect: Rect, by: f32) -> Rect {
    centred(rect.center(), rect.size() - 2.0 * by)
}

/// A box with round corners. Discs, rings and lines are special cases of it.
#[derive(Clone, Copy)]
pub struct Shape {
    centre: Vec2,
    axis: Vec2,
    half: Vec2,
    radius: f32,
    stroke: f32,
    glow: f32,
}

impl Shape {
    pub fn rect(rect: Rect, radius: f32) -> Self {
        let half = rect.size() / 2.0;
        let radius = radius.min(half.min_element());
        Self {
            centre: rect.center(),
            axis: Vec2::X,
            half,
            radius,
            stroke: 0.0,
            glow: 0.0,
        }
    }

    pub fn disc(centre: Vec2, radius: f32) -> Self {
        Self::rect(centred(centre, Vec2::splat(2.0 * radius)), radius)
    }

    pub fn line(from: Vec2, to: Vec2, width: f32) -> Self {
        let rect = centred((from + to) / 2.0, vec2(from.distance(to) + width, width));
        Self {
            axis: (to - from).try_normalize().unwrap_or(Vec2::X),
            ..Self::rect(rect, width)
        }
    }

    /// The same shape, shaded from top to bottom.
    pub fn upright(self) -> Self {
        Self {
            axis: self.axis.perp(),
            half: vec2(self.half.y, self.half.x),
            ..self
        }
    }

    /// Only the edge.
    pub fn outline(self, width: f32) -> Self {
        Self {
            stroke: width,
            ..self
        }
    }

    /// With a halo that fades out over this distance.
    pub fn glow(self, reach: f32) -> Self {
        Self {
            glow: reach,
            ..self
        }
    }
}

/// Shapes that have been painted, to paint again in the same viewport.
pub struct Layer(Vec<[Vertex; 4]>);

/// A frame's picture. It needs no window: a [`Gpu`] shows it.
pub struct Painter {
    pub viewport: Viewport,
    pub glyphs: Glyphs,
    quads: Vec<[Vertex; 4]>,
}

impl Painter {
    pub fn new() -> Self {
        Self {
            viewport: Viewport::new(Vec2::ONE, 1.0),
            glyphs: Glyphs::new(),
            quads: Vec::new(),
        }
    }

    pub fn begin(&mut self, viewport: Viewport) {
        self.viewport = viewport;
        self.glyphs.begin();
        self.quads.clear();
    }

    /// Gives what `draw` has just painted.
    pub fn record(&mut self, draw: impl FnOnce(&mut Self)) -> Layer {
        let start = self.quads.len();
        draw(self);
        Layer(self.quads[start..].to_vec())
    }

    pub fn repeat(&mut self, layer: &Layer) {
        self.quads.extend_from_slice(&layer.0);
    }

    pub fn fill(&mut self, shape: Shape, ink: Ink) {
        self.gradient(shape, ink, ink);
    }

    /// Shades from left to right, or along a line from its start to its end.
    pub fn gradient(&mut self, shape: Shape, from: Ink, to: Ink) {
        let pixel = self.viewport.pixels_per_point.recip();
        let softness = if shape.glow > 0.0 { -shape.glow } else { pixel };
        let reach = shape.half + shape.stroke / 2.0 + softness.abs();
        let form = vec4(shape.half.x, shape.half.y, shape.radius, softness);
        self.quad(CORNERS.map(|corner| {
            let local = (corner * 2.0 - 1.0) * reach;
            let ink = if corner.x == 0.0 { from } else { to };
            self.vertex(
                shape.centre + shape.axis.rotate(local),
                local,
                shape.stroke,
                form,
                ink,
            )
        }));
    }

    /// Fills a polygon whose every corner can be seen from `centre`. Its edge is not smoothed.
    pub fn fan(&mut self, centre: Vec2, corners: &[Vec2], ink: Ink) {
        for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let solid = vec4(1.0, 1.0, 0.0, 1.0);
            self.quad([centre, a, b, b].map(|at| self.vertex(at, Vec2::ZERO, 0.0, solid, ink)));
        }
    }

    pub fn path(&mut self, points: &[Vec2], width: f32, ink: Ink) {
        for pair in points.windows(2) {
            self.fill(Shape::line(pair[0], pair[1], width), ink);
        }
    }

    /// A smooth, filled polygon; see [`fan`](Self::fan).
    pub fn polygon(&mut self, centre: Vec2, corners: &[Vec2], width: f32, inside: Ink, edge: Ink) {
        self.fan(centre, corners, inside);
        self.path(corners, width, edge);
        self.path(&[corners[corners.len() - 1], corners[0]], width, edge);
    }

    /// The colour of the topmost upright quad at a place.
    #[cfg(test)]
    pub fn top_colour(&self, at: Vec2) -> Option<[u8; 4]> {
        let place = |vertex: &Vertex| Vec2::from_slice(&vertex.position);
        let at = place(&self.vertex(at, Vec2::ZERO, 0.0, Vec4::ZERO, ink::WHITE));
        let covers = |quad: &&[Vertex; 4]| (place(&quad[0]) - at) * (place(&quad[2]) - at);
        let top = self
            .quads
            .iter()
            .rfind(|quad| covers(quad).max_element() <= 0.0)?;
        Some(top[0].color)
    }

    fn vertex(&self, at: Vec2, uv: Vec2, stroke: f32, form: Vec4, ink: Ink) -> Vertex {
        let clip = (at / self.viewport.size * 2.0 - 1.0) * vec2(1.0, -1.0);
        Vertex {
            position: [clip.x, clip.y, stroke],
            uv: uv.into(),
            color: ink.bytes(),
            form: form.into(),
        }
    }

    fn quad(&mut self, corners: [Vertex; 4]) {
        self.quads.push(corners);
    }
}

const CORNERS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
