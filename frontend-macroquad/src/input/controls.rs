//! One player's keys, thumbs and gamepad, turned into one input a tick.

use std::time::Duration;

use carom_sim::{HeapWorld, Input, Seat};
use macroquad::input::KeyCode::{self, *};
use macroquad::math::{Vec2, vec2};
use macroquad::miniquad::TouchPhase;

use super::{Inputs, Pointer};

/// A touch shorter than this fires.
const TAP: Duration = Duration::from_millis(200);
/// How far a touch may wander, in points, before it becomes the stick.
const SLOP: f32 = 6.0;
/// Taps that may wait for the gun to cool down.
const MAX_WAITING_TAPS: usize = 3;

/// Which of the keys, the screen and the gamepads are this player's.
#[derive(Clone, Copy, PartialEq)]
pub enum Share {
    All,
    Bottom,
    Top,
}

/// Up, left, down, right, and the keys that fire; for the bottom player, then the top one.
const KEYS: [([KeyCode; 4], &[KeyCode]); 2] = [
    ([W, A, S, D], &[Space]),
    ([Up, Left, Down, Right], &[Enter, KpEnter]),
];

struct Thumb {
    id: u64,
    since: Duration,
    origin: Vec2,
    at: Vec2,
    dragged: bool,
}

pub struct Controls {
    share: Share,
    thumbs: Vec<Thumb>,
    /// As seen on the screen, with y up.
    stick: Vec2,
    trigger: bool,
    taps: usize,
    /// Inputs to give before the next shot can leave. The world cannot tell, because inputs
    /// already given may not have run yet.
    cooling: u16,
}

impl Controls {
    /// A drag of this many points is full speed.
    pub const STICK_RADIUS: f32 = 38.0;

    pub fn new(share: Share) -> Self {
        Self {
            share,
            thumbs: Vec::new(),
            stick: Vec2::ZERO,
            trigger: false,
            taps: 0,
            cooling: 0,
        }
    }

    /// Takes a frame's events.
    pub fn read(&mut self, now: Duration, inputs: &Inputs) {
        for &pointer in &inputs.pointers {
            self.point(now, pointer, inputs.viewport.size.y);
        }
        if inputs.interrupted {
            self.thumbs.clear();
        }
        let drag = self
            .thumb_stick()
            .map_or(Vec2::ZERO, |(origin, at)| at - origin);
        (self.stick, self.trigger) = (drag * vec2(1.0, -1.0) / Self::STICK_RADIUS, false);

        let players = match self.share {
            Share::All => 0..2,
            Share::Bottom => 0..1,
            Share::Top => 1..2,
        };
        for player in players {
            let ((moves, fires), pad) = (KEYS[player], inputs.pads[player]);
            let [up, left, down, right] = moves.map(|key| f32::from(inputs.held(key)));
            self.stick += vec2(right - left, up - down) + pad.stick;
            self.trigger |= pad.fire || fires.iter().any(|&key| inputs.held(key));
            self.taps += usize::from(pad.fire && !inputs.pads_before[player].fire);
            self.taps += fires.iter().map(|&key| inputs.presses(key)).sum::<usize>();
        }
        self.taps = self.taps.min(MAX_WAITING_TAPS);
    }

    fn point(&mut self, now: Duration, Pointer { id, phase, at }: Pointer, height: f32) {
        let Some(index) = self.thumbs.iter().position(|thumb| thumb.id == id) else {
            let half = if at.y < height / 2.0 {
                Share::Top
            } else {
                Share::Bottom
            };
            if phase == TouchPhase::Started && [Share::All, half].contains(&self.share) {
                self.thumbs.push(Thumb {
                    id,
                    since: now,
                    origin: at,
                    at,
                    dragged: false,
                });
            }
            return;
        };
        let thumb = &mut self.thumbs[index];
        if phase == TouchPhase::Moved {
            // The stick trails a long drag, so that turning back is as quick as setting off.
            thumb.origin = at + (thumb.origin - at).clamp_length_max(Self::STICK_RADIUS);
            thumb.dragged |= at.distance(thumb.origin) > SLOP;
            thumb.at = at;
        } else {
            self.taps += usize::from(phase == TouchPhase::Ended && now - thumb.since < TAP);
            self.thumbs.remove(index);
        }
    }

    /// The centre of the visible stick, and its knob.
    pub fn thumb_stick(&self) -> Option<(Vec2, Vec2)> {
        self.thumbs
            .iter()
            .find(|thumb| thumb.dragged)
            .map(|thumb| (thumb.origin, thumb.at))
    }

    /// Drops what was asked for while the ship could not obey.
    pub fn ignore(&mut self) {
        (self.stick, self.trigger, self.taps) = (Vec2::ZERO, false, 0);
    }

    /// The next tick's input, for an arena shown with `bottom` at the bottom.
    pub fn input(&mut self, world: &HeapWorld, seat: Seat, bottom: Seat) -> Input {
        let has_room = world.bullets_of(seat).len() < world.rules().max_live();
        self.cooling = self.cooling.saturating_sub(1);
        let shoots = self.cooling == 0 && (self.trigger || self.taps > 0) && has_room;
        if shoots {
            (self.cooling, self.taps) = (world.ship(seat).cooldown, self.taps.saturating_sub(1));
        }
        let stick = Input::quantize(self.stick.clamp_length_max(1.0).into());
        let input = Input {
            stick,
            fire: shoots || self.trigger,
            aim: [0; 2],
        };
        if bottom == Seat::Zero { input } else { -input }
    }
}
