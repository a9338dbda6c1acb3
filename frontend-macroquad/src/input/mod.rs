//! What the player did since the last frame, on any device.

mod controls;

use std::collections::{HashSet, VecDeque};

use macroquad::input::KeyCode;
use macroquad::math::{Vec2, vec2};
use macroquad::miniquad::{EventHandler, KeyMods, MouseButton, TouchPhase};

use crate::paint::Viewport;
pub use controls::{Controls, Share};

const MOUSE: u64 = u64::MAX;

/// A finger or the mouse, in points.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub id: u64,
    pub phase: TouchPhase,
    pub at: Vec2,
}

/// A gamepad's state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pad {
    /// The left stick or the direction pad, with y up.
    pub stick: Vec2,
    pub fire: bool,
    pub back: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    Keyboard,
    Touch,
    Gamepad,
}

enum Stroke {
    Typed(char),
    Menu(KeyCode),
}

pub struct Inputs {
    pub viewport: Viewport,
    /// The one used last, whose controls the screen shows.
    pub device: Device,
    pub pointers: Vec<Pointer>,
    pub mouse: Option<Vec2>,
    /// An arrow, Tab, Enter or Escape. A frame has one of them or some typing, and the rest wait
    /// their turn, so that text lands in the field that it was meant for however slow the frames.
    pub menu_key: Option<KeyCode>,
    /// Characters typed, with backspace as U+0008.
    pub typed: String,
    pub paste: bool,
    /// The window lost the focus, so whatever was held may never be seen to rise.
    pub interrupted: bool,
    pub pads: [Pad; 2],
    pub pads_before: [Pad; 2],
    waiting: VecDeque<Stroke>,
    held: HashSet<KeyCode>,
    pressed: Vec<KeyCode>,
}

impl Inputs {
    pub fn new(viewport: Viewport, device: Device) -> Self {
        Self {
            viewport,
            device,
            pointers: Vec::new(),
            mouse: None,
            menu_key: None,
            waiting: VecDeque::new(),
            typed: String::new(),
            paste: false,
            interrupted: false,
            pads: Default::default(),
            pads_before: Default::default(),
            held: HashSet::new(),
            pressed: Vec::new(),
        }
    }

    /// Forgets the last frame's events. The window's new ones follow, through [`EventHandler`].
    pub fn begin(&mut self, viewport: Viewport, mut pads: [Pad; 2]) {
        const DEAD_ZONE: f32 = 0.2;
        self.viewport = viewport;
        self.pointers.clear();
        self.menu_key = None;
        self.pressed.clear();
        self.typed.clear();
        for stroke in std::mem::take(&mut self.waiting) {
            self.stroke(stroke);
        }
        (self.paste, self.interrupted) = (false, false);
        for pad in pads.iter_mut().filter(|pad| pad.stick.length() < DEAD_ZONE) {
            pad.stick = Vec2::ZERO;
        }
        if pads != self.pads {
            self.device = Device::Gamepad;
        }
        self.pads_before = std::mem::replace(&mut self.pads, pads);
    }

    pub fn held(&self, key: KeyCode) -> bool {
        self.held.contains(&key)
    }

    /// How often the key went down, repeats aside.
    pub fn presses(&self, key: KeyCode) -> usize {
        self.pressed
            .iter()
            .filter(|&&pressed| pressed == key)
            .count()
    }

    pub fn pressed(&self, key: KeyCode) -> bool {
        self.presses(key) > 0
    }

    /// Whether something has just become true of either gamepad.
    pub fn pad_pressed(&self, test: impl Fn(&Pad) -> bool) -> bool {
        self.pads
            .iter()
            .zip(&self.pads_before)
            .any(|(now, before)| test(now) && !test(before))
    }

    /// An arrow key, or a push on a gamepad, as a step across the screen.
    pub fn direction(&self) -> Option<Vec2> {
        let arrows = [
            (KeyCode::Up, -Vec2::Y),
            (KeyCode::Down, Vec2::Y),
            (KeyCode::Left, -Vec2::X),
            (KeyCode::Right, Vec2::X),
        ];
        let pushed =
            |step: Vec2| self.pad_pressed(|pad| pad.stick.dot(vec2(step.x, -step.y)) > 0.7);
        arrows
            .into_iter()
            .find(|(key, step)| self.menu_key == Some(*key) || pushed(*step))
            .map(|(_, step)| step)
    }

    pub fn back(&self) -> bool {
        self.menu_key == Some(KeyCode::Escape) || self.pad_pressed(|pad| pad.back)
    }

    fn stroke(&mut self, stroke: Stroke) {
        const MAX_WAITING: usize = 1024;
        let is_next = self.waiting.is_empty() && self.menu_key.is_none();
        match stroke {
            Stroke::Typed(character) if is_next => self.typed.push(character),
            Stroke::Menu(key) if is_next && self.typed.is_empty() => self.menu_key = Some(key),
            _ if self.waiting.len() < MAX_WAITING => self.waiting.push_back(stroke),
            _ => {}
        }
    }

    fn point(&mut self, id: u64, phase: TouchPhase, x: f32, y: f32) {
        let at = vec2(x, y) / self.viewport.pixels_per_point;
        self.mouse = (id == MOUSE).then_some(at);
        self.pointers.push(Pointer { id, phase, at });
    }
}

impl EventHandler for Inputs {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.point(MOUSE, TouchPhase::Moved, x, y);
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        if button == MouseButton::Left {
            self.device = Device::Keyboard;
            self.point(MOUSE, TouchPhase::Started, x, y);
        }
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        if button == MouseButton::Left {
            self.point(MOUSE, TouchPhase::Ended, x, y);
        }
    }

    fn touch_event(&mut self, phase: TouchPhase, id: u64, x: f32, y: f32) {
        self.device = Device::Touch;
        self.point(id, phase, x, y);
    }

    fn char_event(&mut self, character: char, mods: KeyMods, _repeat: bool) {
        // Ctrl with Alt is AltGr on Windows; macOS reports its arrow keys as private characters.
        let shortcut = mods.logo || mods.ctrl && !mods.alt;
        if !shortcut && !character.is_control() && !('\u{f700}'..='\u{f8ff}').contains(&character) {
            self.stroke(Stroke::Typed(character));
        }
    }

    // The window's own repeat flag is wrong after a key rose while another window had the focus.
    fn key_down_event(&mut self, key: KeyCode, mods: KeyMods, _repeat: bool) {
        self.device = Device::Keyboard;
        self.paste |= key == KeyCode::V && (mods.ctrl || mods.logo);
        let is_fresh = self.held.insert(key);
        self.pressed.extend(is_fresh.then_some(key));
        match key {
            KeyCode::Backspace => self.stroke(Stroke::Typed('\u{8}')),
            KeyCode::Enter | KeyCode::KpEnter if is_fresh => {
                self.stroke(Stroke::Menu(KeyCode::Enter))
            }
            KeyCode::Escape if is_fresh => self.stroke(Stroke::Menu(key)),
            KeyCode::Tab | KeyCode::Up | KeyCode::Down | KeyCode::Left | KeyCode::Right
                if is_fresh || self.waiting.is_empty() =>
            {
                self.stroke(Stroke::Menu(key))
            }
            _ => {}
        }
    }

    fn key_up_event(&mut self, key: KeyCode, _mods: KeyMods) {
        self.held.remove(&key);
    }

    /// Also sent when the focus moves to another window.
    fn window_minimized_event(&mut self) {
        self.held.clear();
        self.interrupted = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typing_and_menu_keys_from_one_slow_frame_keep_their_order() {
        let mut inputs = Inputs::new(Viewport::new(vec2(360.0, 660.0), 1.0), Device::Keyboard);
        let plain = KeyMods::default();
        inputs.char_event('a', plain, false);
        inputs.key_down_event(KeyCode::Down, plain, false);
        inputs.char_event('b', plain, false);
        inputs.key_down_event(KeyCode::Backspace, plain, false);
        inputs.key_down_event(KeyCode::Enter, plain, false);
        assert!(inputs.held(KeyCode::Down), "steering does not wait");
        for frame in [
            ("a", None),
            ("", Some(KeyCode::Down)),
            ("b\u{8}", None),
            ("", Some(KeyCode::Enter)),
            ("", None),
        ] {
            assert_eq!((inputs.typed.as_str(), inputs.menu_key), frame);
            inputs.begin(inputs.viewport, Default::default());
        }
    }
}
