//! Glyphs, each rasterised at its exact size when it is first drawn.

use std::collections::HashMap;

use ab_glyph::{Font, FontRef, Glyph as Placed};
use macroquad::math::{Rect, Vec2, vec2};
use macroquad::texture::{Image, Texture2D};

use crate::platform;

pub const ATLAS_SIDE: u16 = 2048;
const MAX_PIXELS: u16 = 400;

/// Measured in pixels.
#[derive(Clone, Copy, Default)]
pub struct Glyph {
    pub advance: f32,
    /// From the pen, on the baseline, to the image's top left corner.
    pub offset: Vec2,
    pub in_atlas: Rect,
}

/// Latin, Greek and Cyrillic, then Japanese, which a browser fetches when it is first needed.
struct Fonts {
    main: FontRef<'static>,
    japanese: Option<FontRef<'static>>,
    wants_japanese: bool,
}

impl Fonts {
    fn new() -> Self {
        let main = FontRef::try_from_slice(include_bytes!("../../fonts/manrope-bold.ttf"));
        Self {
            main: main.expect("the built-in font is valid"),
            japanese: None,
            wants_japanese: false,
        }
    }

    /// True if the Japanese font has just arrived.
    fn load_wanted(&mut self) -> bool {
        let missing = self.wants_japanese && self.japanese.is_none();
        if missing {
            self.japanese =
                platform::japanese_font().and_then(|bytes| FontRef::try_from_slice(bytes).ok());
        }
        missing && self.japanese.is_some()
    }

    /// The character's glyph, or else a question mark.
    fn find(&mut self, character: char, pixels: f32) -> (&FontRef<'static>, Placed) {
        // Japanese keyboards type Latin letters in full width, which neither font has.
        let character = match character {
            '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8),
            other => other,
        };
        let has = |font: &&FontRef| font.glyph_id(character).0 != 0;
        self.wants_japanese |= !has(&&self.main);
        let (font, character) = match [&self.main].into_iter().chain(&self.japanese).find(has) {
            Some(font) => (font, character),
            None => (&self.main, '?'),
        };
        let scale = pixels * font.height_unscaled() / font.units_per_em().unwrap_or(1000.0);
        (font, font.glyph_id(character).with_scale(scale))
    }
}

pub struct Glyphs {
    pub atlas: Texture2D,
    fonts: Fonts,
    cache: HashMap<(char, u16), Glyph>,
    /// Where the next image goes, and the bottom of its row.
    cursor: Vec2,
    row_end: f32,
}

impl Glyphs {
    pub fn new() -> Self {
        let blank = vec![0; 4 * usize::from(ATLAS_SIDE).pow(2)];
        let atlas = Texture2D::from_rgba8(ATLAS_SIDE, ATLAS_SIDE, &blank);
        Self {
            atlas,
            fonts: Fonts::new(),
            cache: HashMap::new(),
            cursor: Vec2::ZERO,
            row_end: 0.0,
        }
    }

    /// Starts afresh when a font arrives or the atlas is nearly full. Call it between frames.
    pub fn begin(&mut self) {
        if self.fonts.load_wanted() || self.row_end > f32::from(ATLAS_SIDE - MAX_PIXELS) {
            self.cache.clear();
            (self.cursor, self.row_end) = (Vec2::ZERO, 0.0);
        }
    }

    pub fn get(&mut self, character: char, pixels: u16) -> Glyph {
        if let Some(&glyph) = self.cache.get(&(character, pixels)) {
            return glyph;
        }
        let glyph = self.rasterise(character, pixels.min(MAX_PIXELS).into());
        self.cache.insert((character, pixels), glyph);
        glyph
    }

    fn rasterise(&mut self, character: char, pixels: f32) -> Glyph {
        let (font, placed) = self.fonts.find(character, pixels);
        let advance = font.h_advance_unscaled(placed.id) * placed.scale.x / font.height_unscaled();
        let blank = Glyph {
            advance,
            ..Glyph::default()
        };
        let Some(outline) = font.outline_glyph(placed) else {
            return blank;
        };

        // A clear border keeps the neighbours from bleeding in.
        let bounds = outline.px_bounds();
        let size = vec2(bounds.width(), bounds.height()) + 2.0;
        if self.cursor.x + size.x > f32::from(ATLAS_SIDE) {
            self.cursor = vec2(0.0, self.row_end);
        }
        let corner = self.cursor;
        self.cursor.x += size.x;
        self.row_end = self.row_end.max(corner.y + size.y);
        if self.row_end > f32::from(ATLAS_SIDE) {
            return blank;
        }

        let (width, height) = (size.x as u16, size.y as u16);
        let mut image = Image {
            bytes: vec![0; 4 * (size.x * size.y) as usize],
            width,
            height,
        };
        outline.draw(|x, y, coverage| {
            image.bytes[4 * ((y + 1) * u32::from(width) + x + 1) as usize + 3] =
                (coverage * 255.0) as u8;
        });
        self.atlas.update_part(
            &image,
            corner.x as i32,
            corner.y as i32,
            width.into(),
            height.into(),
        );
        let in_atlas = Rect::new(corner.x, corner.y, size.x, size.y);
        Glyph {
            advance,
            offset: vec2(bounds.min.x, bounds.min.y) - 1.0,
            in_atlas,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn japanese_and_cyrillic_have_glyphs_and_other_scripts_a_visible_placeholder() {
        let mut fonts = Fonts::new();
        fonts.find('あ', 20.0);
        assert!(fonts.load_wanted());
        let mut drawn = |character| {
            let (font, glyph) = fonts.find(character, 20.0);
            font.outline_glyph(glyph)
                .expect("something to see")
                .px_bounds()
        };
        let placeholder = drawn('?');
        for character in "さくらカロム大川恭平凛澤ＡЖанёїΩéő".chars() {
            assert_ne!(drawn(character), placeholder, "{character}");
        }
        for character in "한ع🚀\u{fffd}".chars() {
            assert_eq!(drawn(character), placeholder, "{character}");
        }
    }
}
