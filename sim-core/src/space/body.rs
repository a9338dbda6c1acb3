//! A body, and what a game may do to one between steps.

use super::error::{check_place, check_radius, check_speed};
use super::slots::id;
use super::{EditError, Space, Walls};
use crate::collision::Probe;
use crate::{Circle, Fx, Layers, Vec2};

id! {
    /// Names a body.
    BodyId
}

/// Something round that slides along walls: a ship, a shield, a pickup or a mine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Body {
    /// The centre.
    pub at: Vec2,
    /// From 0.01 to 100.
    #[cfg_attr(feature = "serde", serde(with = "crate::stored::fx"))]
    pub radius: Fx,
    /// How far every step pushes it: at most 2 units. Walls do not change it.
    pub motion: Vec2,
    /// The layers that it is on.
    pub layers: Layers,
    /// The layers of the walls that stop it.
    pub walls: Layers,
    /// The layers of the bodies that stop it. It slides round them and never pushes them, and it
    /// passes through one that it already overlaps.
    pub blocked_by: Layers,
    /// The layers of the bodies whose touch is reported, as [`Event::Touch`](super::Event::Touch).
    pub senses: Layers,
    /// Whether what stops it is reported, as [`Event::Bump`](super::Event::Bump).
    pub bumps: bool,
    /// Any number that the game wants kept with it.
    pub tag: u32,
}

impl Body {
    /// A body at rest on the default layer, which every wall stops and which passes through other
    /// bodies without a report.
    #[inline]
    pub const fn new(at: Vec2, radius: Fx) -> Self {
        Self {
            at,
            radius,
            motion: Vec2::ZERO,
            layers: Layers::DEFAULT,
            walls: Layers::ALL,
            blocked_by: Layers::NONE,
            senses: Layers::NONE,
            bumps: false,
            tag: 0,
        }
    }

    /// Its outline.
    #[inline]
    pub const fn circle(&self) -> Circle {
        Circle {
            at: self.at,
            radius: self.radius,
        }
    }

    /// The walls as it sees them. One that nothing stops may hang over the edge, as a shield or a
    /// sensor must, and is kept in as if it had the least radius.
    #[inline]
    pub(super) fn probe<'a>(&self, walls: Walls<'a>) -> Probe<'a> {
        let is_solid = self.walls | self.blocked_by != Layers::NONE;
        walls.probe(
            if is_solid {
                self.radius
            } else {
                Space::MIN_RADIUS
            },
            self.walls,
        )
    }

    pub(super) fn check(&self, walls: Walls) -> Result<(), EditError> {
        check_radius(self.radius)?;
        check_speed(self.motion)?;
        check_place(self.probe(walls), self.at)
    }
}

/// Bodies. Each edit is state like any other, so in a networked game every machine must make it.
impl Space {
    /// Adds a body that is clear of the walls that stop it. It may overlap other bodies.
    pub fn add_body(&mut self, body: Body) -> Result<BodyId, EditError> {
        body.check(self.walls())?;
        if self.bodies.live.len() == usize::from(self.capacity.bodies) {
            return Err(EditError::Full);
        }
        let id = BodyId::new(self.bodies.live.first_gap(), self.next_serial());
        self.bodies.put(id, body);
        Ok(id)
    }

    /// Removes a body, and gives what it was.
    pub fn remove_body(&mut self, id: BodyId) -> Option<Body> {
        let body = self.body(id)?;
        self.bodies.live.remove(id.index());
        Some(body)
    }

    /// The body that has this id, unless it is gone.
    #[inline]
    pub fn body(&self, id: BodyId) -> Option<Body> {
        Some(self.bodies.get(id)?.body)
    }

    /// Every body, in the order of their [indices](BodyId::index).
    #[inline]
    pub fn bodies(&self) -> impl Iterator<Item = (BodyId, Body)> + Clone {
        self.bodies.iter().map(|entry| (entry.id, entry.body))
    }

    /// How many bodies there are.
    #[inline]
    pub fn body_count(&self) -> usize {
        self.bodies.live.len()
    }

    /// Sets how far each step pushes a body, until it is set again.
    #[inline]
    pub fn set_motion(&mut self, id: BodyId, motion: Vec2) -> Result<(), EditError> {
        check_speed(motion)?;
        self.bodies.get(id).ok_or(EditError::Missing)?;
        self.bodies.entries[id.index()].steer(motion);
        Ok(())
    }

    /// Puts a body at `at`, unless it would overlap a wall that stops it.
    pub fn place_body(&mut self, id: BodyId, at: Vec2) -> Result<(), EditError> {
        self.edit_body(id, |body| body.at = at)
    }

    /// Puts a body at `at`, or else just outside whatever wall is in the way, and says where. If
    /// there is no room straight out from any wall, the body stays where it is.
    pub fn place_body_near(&mut self, id: BodyId, at: Vec2) -> Result<Vec2, EditError> {
        let body = self.body(id).ok_or(EditError::Missing)?;
        let at = body
            .probe(self.walls())
            .clear_place_near(at.wide(), body.at.wide())
            .narrow();
        self.bodies.put(id, Body { at, ..body });
        Ok(at)
    }

    /// Changes anything about a body, which keeps its id.
    pub fn edit_body(&mut self, id: BodyId, edit: impl FnOnce(&mut Body)) -> Result<(), EditError> {
        let mut body = self.body(id).ok_or(EditError::Missing)?;
        edit(&mut body);
        body.check(self.walls())?;
        self.bodies.put(id, body);
        Ok(())
    }
}
