//! Lines and paragraphs of text.

use macroquad::math::{Vec2, Vec4, vec2};

use super::glyphs::ATLAS_SIDE;
use super::{CORNERS, Painter, ink::Ink};

const CAP_HEIGHT: f32 = 0.72;

/// How a line of text is set. Its anchor is halfway up a capital letter.
#[derive(Clone, Copy)]
pub struct Text {
    size: f32,
    ink: Ink,
    /// The share of the line that lies left of the anchor.
    align: f32,
    max_width: f32,
}

impl Text {
    /// Centred on its anchor.
    pub fn new(size: f32, ink: Ink) -> Self {
        Self {
            size,
            ink,
            align: 0.5,
            max_width: f32::INFINITY,
        }
    }

    pub fn left(self) -> Self {
        Self { align: 0.0, ..self }
    }

    pub fn right(self) -> Self {
        Self { align: 1.0, ..self }
    }

    /// Shrunk if need be.
    pub fn within(self, max_width: f32) -> Self {
        Self { max_width, ..self }
    }
}

impl Painter {
    pub fn measure(&mut self, text: &str, size: f32) -> f32 {
        let pixels = self.pixels(size);
        let width: f32 = text
            .chars()
            .map(|c| self.glyphs.get(c, pixels).advance)
            .sum();
        width / self.viewport.pixels_per_point
    }

    /// Draws one line, and gives its width.
    pub fn text(&mut self, text: &str, anchor: Vec2, style: Text) -> f32 {
        let scale = self.viewport.pixels_per_point;
        let (mut size, mut width) = (style.size, self.measure(text, style.size));
        if width > style.max_width {
            size = (f32::from(self.pixels(size)) * style.max_width / width).floor() / scale;
            width = self.measure(text, size);
        }
        let pixels = self.pixels(size);
        let mut pen = (anchor + vec2(-width * style.align, size * CAP_HEIGHT / 2.0)) * scale;
        for character in text.chars() {
            let glyph = self.glyphs.get(character, pixels);
            // Whole pixels keep stems sharp, but make small text unevenly spaced.
            let corner = vec2(pen.x, pen.y.round()) + glyph.offset;
            self.quad(CORNERS.map(|share| {
                let within = share * glyph.in_atlas.size();
                let uv = (glyph.in_atlas.point() + within) / f32::from(ATLAS_SIDE);
                self.vertex((corner + within) / scale, uv, 0.0, Vec4::ZERO, style.ink)
            }));
            pen.x += glyph.advance;
        }
        width
    }

    /// Breaks a paragraph into lines at its spaces.
    pub fn wrap<'a>(&mut self, text: &'a str, size: f32, width: f32) -> Vec<&'a str> {
        let (mut lines, mut start, mut end) = (Vec::new(), 0, 0);
        for word in text.split_inclusive(' ') {
            if end > start && self.measure(text[start..end + word.len()].trim_end(), size) > width {
                lines.push(text[start..end].trim_end());
                start = end;
            }
            end += word.len();
        }
        lines.extend((end > start).then(|| &text[start..]));
        lines
    }

    fn pixels(&self, size: f32) -> u16 {
        (size * self.viewport.pixels_per_point).round().max(1.0) as u16
    }
}
