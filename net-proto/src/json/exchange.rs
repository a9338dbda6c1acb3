//! Inputs on the wire: each is repeated until the rival's `requireNextFrame` passes it.

use std::{collections::VecDeque, time::Duration};

use carom_sim::{Input, Seat, Ship};

use super::message::{Colour, Finite, Frame, InputObject, Message, Quoted, QuotedBuf, User};
use crate::Name;

/// Unacknowledged inputs. Honest play holds six at most, and this many fit a datagram.
const MAX_HELD: usize = 10;
/// How far the rival's inputs are taken ahead of ours. Honest play leads by three at most.
const MAX_LEAD: u32 = 64;

pub(super) struct Exchange {
    own: QuotedBuf,
    rival: QuotedBuf,
    /// Our latest inputs, each with the time at which it was read.
    held: VecDeque<(QuotedBuf, Duration)>,
    /// Hits to report, once each: the Unity client counts a repeat as another hit.
    hits: VecDeque<(Seat, u32)>,
    pub next_frame: u32,
    next_rival_frame: u32,
    pub round_trip: Duration,
    scratch: String,
}

impl Exchange {
    pub fn new(id: &str, name: &Name, rival: &User<'_>) -> Self {
        Self {
            own: QuotedBuf::new(&User {
                id: id.into(),
                name: name.as_str().into(),
                ..User::default()
            }),
            rival: QuotedBuf::new(rival),
            held: VecDeque::new(),
            hits: VecDeque::new(),
            next_frame: 0,
            next_rival_frame: 0,
            round_trip: Duration::ZERO,
            scratch: String::new(),
        }
    }

    pub fn has_room(&self) -> bool {
        self.held.len() < MAX_HELD
    }

    pub fn is_acknowledged(&self) -> bool {
        self.held.is_empty()
    }

    /// Adds our next input. Unity caps no stick, so it goes out capped.
    pub fn push(&mut self, now: Duration, input: Input, ship: Ship, note: &str) {
        let short = |number: f32| Finite((number * 1e4).round() / 1e4 + 0.0);
        let scaled = |pair: [i8; 2], least_length: f32| {
            let [x, y] = pair.map(f32::from);
            [x, y].map(|part| short(part / x.hypot(y).max(least_length)))
        };
        let [axis_x, axis_y] = scaled(input.stick, Input::FULL.into());
        let [fire_dir_x, fire_dir_y] = scaled(input.aim, 1.0);
        let [pos_x, pos_y] = ship.at.to_f32().map(short);
        let [right, up] = ship.facing.to_f32();
        let object = InputObject {
            frame: Frame(self.next_frame),
            axis_x,
            axis_y,
            is_fire: input.fire,
            fire_dir_x,
            fire_dir_y,
            pos_x,
            pos_y,
            rot_z: short((-right).atan2(up).to_degrees().rem_euclid(360.0)),
            carom: note.into(),
        };
        self.held.push_back((QuotedBuf::new(&object), now));
        self.next_frame += 1;
    }

    /// Reports a hit by the bullet that `owner` fired in `frame`.
    pub fn report(&mut self, owner: Seat, frame: u32) {
        self.hits.push_back((owner, frame));
    }

    /// Reads a `rival-input`, and offers `take` each input that is next in order.
    pub fn receive(
        &mut self,
        now: Duration,
        required: Frame,
        objects: &[Quoted<'_>],
        mut take: impl FnMut(&InputObject<'_>) -> bool,
    ) {
        // Only a datagram from some other match can ask for more than we have sent.
        let Some(wanted) = self.next_frame.checked_sub(required.0) else {
            return;
        };
        let arrived = self.held.len().saturating_sub(wanted as usize);
        if let Some((_, read_at)) = self.held.drain(..arrived).next_back() {
            self.round_trip = (self.round_trip * 7 + (now - read_at)) / 8;
        }
        for quoted in objects {
            if let Ok(object) = quoted.open::<InputObject>(&mut self.scratch)
                && object.frame.0 == self.next_rival_frame
                && object.frame.0 < self.next_frame + MAX_LEAD
                && take(&object)
            {
                self.next_rival_frame += 1;
            }
        }
    }

    pub fn inputs(&self) -> Message<'_> {
        Message::Input {
            own: self.own.get(),
            rival: self.rival.get(),
            require_next_frame: Frame(self.next_rival_frame),
            input_objects: self.held.iter().map(|(object, _)| object.get()).collect(),
        }
    }

    pub fn next_hit(&mut self) -> Option<Message<'_>> {
        let (owner, frame) = self.hits.pop_front()?;
        // Our bullets are the blue ones to the rival.
        let bullet_type = [Colour::Blue, Colour::Red][owner];
        Some(Message::HitBullet {
            bullet_type,
            fire_frame: Frame(frame),
            own: self.own.get(),
            rival: self.rival.get(),
        })
    }
}
