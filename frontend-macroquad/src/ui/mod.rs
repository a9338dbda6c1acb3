//! An immediate-mode interface that pointers, keys and gamepads can all work.

mod hints;
mod widgets;

use std::time::Duration;

use macroquad::input::KeyCode;
use macroquad::math::{Rect, Vec2, vec2};
use macroquad::miniquad::TouchPhase;

use crate::input::{Device, Inputs, Pointer};
use crate::paint::{Painter, Shape, Text, centred, ink};
use crate::sound::{Cues, Sound};
pub use hints::Hints;
pub use widgets::{Column, Field, Icon, Look, split};

/// A longer frame counts as this long, so that offline play does not leap after a stall.
const LONGEST_FRAME: Duration = Duration::from_millis(250);
const TOAST_TIME: Duration = Duration::from_secs(6);

pub struct Ui {
    pub paint: Painter,
    pub input: Inputs,
    pub cues: Cues,
    pub now: Duration,
    pub elapsed: Duration,
    /// Typing replaces the text of a field that has just been given the focus.
    pub all_selected: bool,
    /// Names the set of widgets on show. When it changes, the first of them gets the focus.
    page: &'static str,
    focus: usize,
    typing: bool,
    /// This frame's widgets that can take the focus.
    widgets: Vec<Rect>,
    /// Pointers that are down, with where each went down.
    presses: Vec<(Pointer, Vec2)>,
    /// Where pointers went down, and where they rose in this frame.
    clicks: Vec<[Vec2; 2]>,
    toast: Option<(String, Duration)>,
}

impl Ui {
    pub fn new(paint: Painter, input: Inputs) -> Self {
        Self {
            paint,
            input,
            cues: Cues::default(),
            now: crate::platform::now(),
            elapsed: Duration::ZERO,
            all_selected: true,
            page: "",
            focus: 0,
            typing: false,
            widgets: Vec::new(),
            presses: Vec::new(),
            clicks: Vec::new(),
            toast: None,
        }
    }

    pub fn begin(&mut self, now: Duration) {
        (self.elapsed, self.now) = ((now - self.now).min(LONGEST_FRAME), now);
        self.paint.begin(self.input.viewport);
        self.move_focus();
        self.track_pointers();
        self.widgets.clear();
        self.typing = false;
    }

    pub fn end(&mut self) -> Cues {
        self.draw_toast();
        self.paint.flush();
        std::mem::take(&mut self.cues)
    }

    /// Call it before a page's widgets. A press that began on another page does nothing here.
    pub fn page(&mut self, page: &'static str) {
        if std::mem::replace(&mut self.page, page) != page {
            (self.focus, self.all_selected) = (0, true);
            self.presses.clear();
            self.clicks.clear();
        }
    }

    /// A key that is not being typed into a field.
    pub fn shortcut(&self, key: KeyCode) -> bool {
        !self.typing && self.input.pressed(key)
    }

    /// Where a pointer that went down in this area is now.
    pub fn dragged(&self, rect: Rect) -> Option<Vec2> {
        let held = self
            .presses
            .iter()
            .map(|&(pointer, origin)| [origin, pointer.at]);
        held.chain(self.clicks.iter().copied())
            .find(|[origin, _]| rect.contains(*origin))
            .map(|[_, at]| at)
    }

    /// Shows a message for a few seconds.
    pub fn toast(&mut self, message: impl AsRef<str>) {
        self.toast = Some((sentence(message.as_ref()), self.now + TOAST_TIME));
    }

    fn clicked(&mut self, rect: Rect) -> bool {
        let clicked = self
            .clicks
            .iter()
            .any(|click| click.iter().all(|&at| rect.contains(at)));
        if clicked {
            self.cues.add(Sound::Click);
        }
        clicked
    }

    /// Adds a widget, and says whether it has the focus and whether Enter was pressed on it.
    fn focusable(&mut self, rect: Rect) -> (bool, bool) {
        let focused = self.focus == self.widgets.len();
        self.widgets.push(rect);
        let input = &self.input;
        let enter = input.menu_key == Some(KeyCode::Enter) || input.pad_pressed(|pad| pad.fire);
        if focused && enter {
            self.cues.add(Sound::Click);
        }
        (focused, focused && enter)
    }

    fn shows_focus(&self) -> bool {
        self.input.device != Device::Touch
    }

    fn track_pointers(&mut self) {
        self.clicks.clear();
        for &pointer in &self.input.pointers {
            let index = self
                .presses
                .iter()
                .position(|(pressed, _)| pressed.id == pointer.id);
            let origin = index.map(|index| self.presses.swap_remove(index).1);
            match (pointer.phase, origin) {
                (TouchPhase::Started, _) => self.presses.push((pointer, pointer.at)),
                (TouchPhase::Moved, Some(origin)) => self.presses.push((pointer, origin)),
                (TouchPhase::Ended, Some(origin)) => self.clicks.push([origin, pointer.at]),
                _ => {}
            }
        }
        let mut clicks = self.clicks.iter();
        if let Some(index) =
            clicks.find_map(|&[at, _]| self.widgets.iter().position(|rect| rect.contains(at)))
        {
            (self.focus, self.all_selected) = (index, index != self.focus);
        }
        if self.input.interrupted {
            self.presses.clear();
        }
    }

    fn move_focus(&mut self) {
        if self.widgets.is_empty() {
            return;
        }
        let before = self.focus;
        self.focus = self.focus.min(self.widgets.len() - 1);
        if self.input.menu_key == Some(KeyCode::Tab) {
            self.focus = (self.focus + 1) % self.widgets.len();
        }
        if let Some(direction) = self.input.direction() {
            let from = self.widgets[self.focus];
            // The nearest widget wholly on that side, preferring one straight ahead.
            let cost = |to: &Rect| {
                let offset = to.center() - from.center();
                let gap =
                    offset.dot(direction) - ((to.size() + from.size()) / 2.0).dot(direction.abs());
                (gap >= 0.0).then(|| 4.0 * gap + offset.perp_dot(direction).abs())
            };
            let costs = self
                .widgets
                .iter()
                .enumerate()
                .filter_map(|(index, to)| Some((index, cost(to)?)));
            self.focus = costs
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .map_or(self.focus, |(index, _)| index);
        }
        self.all_selected |= self.focus != before;
    }

    fn draw_toast(&mut self) {
        let Some((message, until)) = self.toast.as_ref().filter(|(_, until)| *until > self.now)
        else {
            return;
        };
        let opacity = (*until - self.now).as_secs_f32() * 3.0;
        let size = self.paint.viewport.size;
        let room = (size.x - 52.0).min(620.0);
        let lines = self.paint.wrap(message, 13.0, room);
        let width = lines
            .iter()
            .map(|line| self.paint.measure(line, 13.0))
            .fold(0.0, f32::max)
            .min(room);
        let height = 18.0 * lines.len() as f32 + 18.0;
        let rect = centred(
            vec2(size.x / 2.0, 12.0 + height / 2.0),
            vec2(width + 28.0, height),
        );
        self.paint
            .fill(Shape::rect(rect, 12.0), ink::WHITE.fade(opacity));
        for (index, line) in lines.into_iter().enumerate() {
            let at = vec2(size.x / 2.0, rect.y + 18.0 + 18.0 * index as f32);
            self.paint.text(
                line,
                at,
                Text::new(13.0, ink::GROUND.fade(opacity)).within(room),
            );
        }
    }
}

/// Gives an error's text a capital and a full stop, unless it ends in a path or an address.
pub fn sentence(text: &str) -> String {
    let mut rest = text.chars();
    let first: String = rest
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .collect();
    let is_plain = !text
        .rsplit(' ')
        .next()
        .unwrap_or_default()
        .contains(['.', '/', '\\', '…']);
    format!(
        "{first}{}{}",
        rest.as_str(),
        if is_plain { "." } else { "" }
    )
}
