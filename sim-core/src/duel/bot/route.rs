//! Where the bot goes: round the walls' corners until it sees the rival, then about at close range.

use super::{Dice, View, length};
use crate::math::{Wide, bits};
use crate::{Circle, WallId};

/// Places that it weighs for its next stop.
const CANDIDATES: usize = 12;

/// The range at which it likes to fight, in ticks of a bullet's flight.
const RANGE: i64 = 24;

/// The longest that it keeps to one stop, in ticks.
const PERSISTENCE: i64 = 90;

#[derive(Clone, Debug, Default)]
pub(super) struct Route {
    stop: Wide,
    ticks_left: i64,
    /// Recent stops. Avoiding them is what leads it out of dead ends.
    visited: [Wide; 4],
}

impl Route {
    /// The way to head for the next `ticks`.
    pub fn course(&mut self, view: &View, ticks: u32, dice: &mut Dice) -> Wide {
        self.ticks_left -= i64::from(ticks);
        if self.ticks_left <= 0 {
            self.visited.rotate_right(1);
            self.visited[0] = view.me;
            self.stop = self.next_stop(view, dice);
            self.ticks_left = (length(self.stop - view.me) / view.speed.max(1)).min(PERSISTENCE);
        }
        self.stop - view.me
    }

    fn next_stop(&self, view: &View, dice: &mut Dice) -> Wide {
        let radius = view.rules.ship_radius();
        let range = RANGE * bits(view.rules.bullet_speed()) + 2 * bits(radius);
        let stride = 20 * view.speed + 2 * bits(radius);
        let cost = |place: Wide| {
            let hidden = if view.has_clear_shot(place) {
                0
            } else {
                2 * range
            };
            let stale = self
                .visited
                .iter()
                .filter(|&&old| (place - old).extent() < stride / 3)
                .count();
            (length(view.rival - place) - range).abs() + hidden + stale as i64 * 2 * stride
        };
        let wander = view.me + dice.point(Wide::new(stride, stride));
        (0..CANDIDATES)
            .map(|_| candidate(view, stride, dice))
            .filter(|&place| {
                view.arena().is_clear(Circle { at: place.narrow(), radius })
                    // A slimmer ship, because the real one slides past what it only brushes.
                    && view.obstacle(view.me, place - view.me, radius / 2).is_none()
            })
            .min_by_key(|&place| cost(place))
            .unwrap_or(wander)
    }
}

/// A point off the corner of some wall, or one nearby in the open.
fn candidate(view: &View, stride: i64, dice: &mut Dice) -> Wide {
    let pick = dice.below(2 * view.arena().walls().len() as i64);
    let wall = u16::try_from(pick)
        .ok()
        .and_then(|id| view.arena().wall(WallId(id)));
    let Some(wall) = wall.map(|wall| wall.shape.bounds()) else {
        return view.me + dice.point(Wide::new(stride, stride));
    };
    let berth = bits(view.rules.ship_radius()) * 3 / 2;
    let mut beside = |min, max| {
        if dice.below(2) == 0 {
            bits(min) - berth
        } else {
            bits(max) + berth
        }
    };
    Wide::new(
        beside(wall.min.x, wall.max.x),
        beside(wall.min.y, wall.max.y),
    )
}
