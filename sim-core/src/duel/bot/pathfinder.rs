//! Finds the way to a hidden rival through a maze or round shaped walls.
//!
//! It is A* over the places that a ship reaches by short pushes. Those slide as a ship does, so the
//! search finds its way into any gap that the ship fits.

use alloc::collections::{BTreeSet, BinaryHeap};
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::{COMPASS, Dice, View, length};
use crate::math::{Wide, bits};
use crate::{Rules, Shape};

/// Places that it explores in one thought, and in one search.
const EFFORT: usize = 1000;
const MOST_PLACES: usize = 200_000;

/// The most waypoints that it looks past in one tick, to cut a corner.
const SHORTCUT: usize = 4;

/// Ticks with no waypoint passed, after which it takes itself to be lost.
const PATIENCE: u32 = 60;

#[derive(Clone, Debug, Default)]
pub(super) enum Pathfinder {
    #[default]
    Idle,
    Searching(Search),
    /// The waypoints that are left, last first, and the ticks since it passed one.
    Following(Vec<Wide>, u32),
}

impl Pathfinder {
    /// Goes on with the search while the rival is hidden, and then gives the way to head.
    pub fn think(&mut self, view: &View, dice: &mut Dice) -> Option<Wide> {
        if is_open(view.rules) || view.has_clear_shot(view.me) {
            *self = Self::Idle;
            return None;
        }
        if let Self::Idle = self {
            // Two that always set out at once can chase each other round a wall for ever.
            if dice.below(3) != 0 {
                return None;
            }
            *self = Self::Searching(Search::new(view));
        }
        if let Self::Searching(search) = self
            && let Some(end) = search.advance(view)
        {
            *self = Self::Following(search.way_to(end), 0);
        }
        Some(match self {
            Self::Following(waypoints, _) => {
                waypoints.last().map_or(Wide::ZERO, |&next| next - view.me)
            }
            _ => Wide::ZERO,
        })
    }

    /// The way to head in this tick. It waits while it has no path.
    pub fn course(&mut self, rules: &Rules, me: Wide, speed: i64) -> Wide {
        let Self::Following(waypoints, waited) = self else {
            return Wide::ZERO;
        };
        // A slimmer ship, because the real one slides past what it only brushes.
        let slim = rules.arena().probe(rules.ship_radius() * 3 / 4);
        *waited += 1;
        for _ in 0..SHORTCUT {
            let is_passed = match waypoints[..] {
                [.., next, last] => {
                    (last - me).extent() <= speed || slim.sweep(me, next - me).is_none()
                }
                [last] => (last - me).extent() <= speed + slim.radius,
                [] => false,
            };
            if is_passed {
                waypoints.pop();
                *waited = 0;
            }
        }
        let course = waypoints.last().map(|&next| next - me);
        let trip = course.map_or(0, |course| length(course) / speed.max(1));
        if course.is_none() || i64::from(*waited) > i64::from(PATIENCE) + trip {
            *self = Self::Idle;
        }
        course.unwrap_or_default()
    }
}

/// Whether the walls are a few boxes, round which heading for corners is enough.
fn is_open(rules: &Rules) -> bool {
    let mut walls = rules.arena().walls();
    rules.spec().arena.tiles.is_none()
        && walls.len() <= 64
        && walls.all(|wall| matches!(wall.shape, Shape::Box(_)))
}

#[derive(Clone, Debug)]
pub(super) struct Search {
    places: Vec<Place>,
    /// The places yet to be explored, by the likely length of a way through each.
    frontier: BinaryHeap<Reverse<(i64, usize)>>,
    /// The cells that hold a place. No wall can lie between two clear places in one cell.
    cells: BTreeSet<(i32, i32)>,
    goal: Wide,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    at: Wide,
    travelled: i64,
    from: usize,
}

impl Search {
    fn new(view: &View) -> Self {
        Self {
            places: Vec::from([Place {
                at: view.me,
                travelled: 0,
                from: 0,
            }]),
            frontier: BinaryHeap::from([Reverse((0, 0))]),
            cells: BTreeSet::new(),
            goal: view.rival,
        }
    }

    /// Explores for a while. At the end it gives a place that has a shot at the rival or is where
    /// the rival was, or else the nearest to that.
    fn advance(&mut self, view: &View) -> Option<usize> {
        let (ship, radius) = (view.rules.ship_probe(), bits(view.rules.ship_radius()));
        for _ in 0..EFFORT {
            let next = self
                .frontier
                .pop()
                .filter(|_| self.places.len() < MOST_PLACES);
            let Some(Reverse((_, from))) = next else {
                return (0..self.places.len())
                    .min_by_key(|&place| length(self.places[place].at - self.goal));
            };
            let Place { at, travelled, .. } = self.places[from];
            if (at - self.goal).extent() < 2 * radius || view.has_clear_shot(at) {
                return Some(from);
            }
            for (x, y) in COMPASS {
                let to = ship.slide(at, Wide::new(x, y).map(|part| part * 3 * radius / 2));
                let cell = to.map(|part| part.div_euclid(radius * 7 / 5));
                if self.cells.insert((cell.x as i32, cell.y as i32)) {
                    let travelled = travelled + length(to - at);
                    // Leaning towards the goal gives a slightly longer way, far sooner.
                    let estimate = travelled + 2 * length(self.goal - to);
                    self.frontier.push(Reverse((estimate, self.places.len())));
                    self.places.push(Place {
                        at: to,
                        travelled,
                        from,
                    });
                }
            }
        }
        None
    }

    fn way_to(&self, end: usize) -> Vec<Wide> {
        let back = |&place: &usize| (place > 0).then(|| self.places[place].from);
        core::iter::successors(Some(end), back)
            .map(|place| self.places[place].at)
            .collect()
    }
}
