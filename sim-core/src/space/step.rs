//! One tick of a space.

use wide::u8x16;

use super::bodies::Entry;
use super::bullets::{Data, Row};
use super::grid::FEW;
use super::targets::{Masked, Neighbours};
use super::windows::Windows;
use super::{Event, Space, Thing, Walls};
use crate::Layers;
use crate::collision::{Bits, Probe, slide};
use crate::engine::{self, Fate, LANES, Slot};
use crate::math::bits;

impl Space {
    /// Runs one tick: slides the bodies, finds which of them touch, and flies the bullets.
    ///
    /// `sink` gets each body's `Bump`, then each body's `Touch` events, and then each bullet's
    /// events a leg at a time. Bodies and bullets take their turns in the order of their indices.
    pub fn step(&mut self, mut sink: impl FnMut(Event)) {
        let is_crowded = self.bodies.live.len() > FEW;
        let mut windows = Windows::default();
        if is_crowded {
            self.grid.fill(&self.bodies, &self.bullets);
        } else {
            windows.fill(&self.bodies, &self.bullets);
        }
        self.move_bodies::<true>(is_crowded, &mut sink);
        if is_crowded {
            self.move_bullets::<true>(&windows, &mut sink);
        } else {
            self.move_bullets::<false>(&windows, &mut sink);
        }
        self.tick = self.tick.wrapping_add(1);
    }

    /// [`step`](Self::step) without its shortcuts: everything is tested against everything. It
    /// gives the same bits, far more slowly, and is here so that tests and benchmarks can show both.
    pub fn step_plain(&mut self, mut sink: impl FnMut(Event)) {
        self.move_bodies::<false>(false, &mut sink);
        for slot in 0..self.bullets.live.end() {
            if self.bullets.live.contains(slot) {
                self.fly::<false>(slot, false, true, &mut sink);
            }
        }
        self.tick = self.tick.wrapping_add(1);
    }

    #[inline(always)]
    fn move_bodies<const FAST: bool>(&mut self, is_crowded: bool, sink: &mut impl FnMut(Event)) {
        let mut senses = Layers::NONE;
        for word in 0..self.bodies.live.words().len() {
            for slot in Bits(self.bodies.live.words()[word]).map(|bit| word * 64 + bit) {
                let entry = &mut self.bodies.entries[slot];
                (entry.start, senses) = (entry.body.at, senses | entry.body.senses);
                if FAST && entry.body.blocked_by == Layers::NONE && !entry.body.bumps {
                    entry.advance(Walls::new(&self.arena, &self.off));
                } else {
                    self.move_among_bodies::<FAST>(slot, is_crowded, sink);
                }
            }
        }
        if senses != Layers::NONE {
            self.report_touches(is_crowded, sink);
        }
    }

    /// Moves a body past the others as they stand: those before it have already moved.
    #[inline(never)]
    fn move_among_bodies<const FAST: bool>(
        &mut self,
        slot: usize,
        is_crowded: bool,
        sink: &mut impl FnMut(Event),
    ) {
        let (before, walls) = (
            self.bodies.entries[slot],
            Walls::new(&self.arena, &self.off),
        );
        let (body, mut entry) = (before.body, before);
        let (at, push) = (body.at.wide(), body.motion.wide());
        let neighbours = Neighbours::new(&self.bodies, &self.grid, is_crowded);
        let each_blocker = |visit: &mut dyn FnMut(&Entry)| {
            neighbours.each_of(&before, body.blocked_by, |other| {
                let is_near = (other.body.at.wide() - at).extent()
                    <= before.reach() + bits(other.body.radius);
                if (is_near || !FAST) && !other.body.circle().overlaps_circle(body.circle()) {
                    visit(other);
                }
            });
        };
        self.blockers.clear();
        if body.blocked_by != Layers::NONE {
            each_blocker(&mut |other| self.blockers.push(other.body.circle()));
        }
        if FAST && self.blockers.is_empty() {
            entry.advance(walls);
        } else {
            let probe = body.probe(walls);
            let mut nearby = if FAST {
                probe.around(at, push.taxicab())
            } else {
                probe.everything()
            };
            nearby.bodies = &self.blockers;
            entry.body.at = slide(&nearby, at, push).in_range();
            entry.forget();
        }
        if body.bumps && entry.moved() != push {
            let wall = body.probe(walls).sweep(at, push);
            let mut first = wall.map(|contact| (Thing::wall_of(&contact), contact));
            each_blocker(&mut |other| {
                let contact = body.circle().contact_with(body.motion, other.body.circle());
                if let Some(contact) =
                    contact.filter(|it| first.is_none_or(|(_, first)| it.time < first.time))
                {
                    first = Some((Thing::Body(other.id), contact));
                }
            });
            if let Some((against, contact)) = first {
                sink(Event::Bump {
                    body: entry.id,
                    against,
                    contact,
                });
            }
        }
        self.bodies.entries[slot] = entry;
    }

    fn report_touches(&self, is_crowded: bool, sink: &mut impl FnMut(Event)) {
        let neighbours = Neighbours::new(&self.bodies, &self.grid, is_crowded);
        for entry in self
            .bodies
            .iter()
            .filter(|entry| entry.body.senses != Layers::NONE)
        {
            neighbours.each_of(entry, entry.body.senses, |other| {
                let [ours, theirs] = [entry, other].map(|entry| entry.moved().in_range());
                // Circles that only arrive at touching meet at the very end, and do not overlap.
                let time = entry.outline().sweep_circle(ours, other.outline(), theirs);
                if time.is_some_and(|time| {
                    time < 1 || entry.body.circle().overlaps_circle(other.body.circle())
                }) {
                    sink(Event::Touch {
                        body: entry.id,
                        other: other.id,
                    });
                }
            });
        }
    }

    /// A bit for each bullet of a row that no body which it meets is near.
    #[inline(always)]
    fn scan<const CROWDED: bool>(&self, row: &Row, windows: &Windows) -> u32 {
        let proxies = row.batch.proxies.at(self.tick);
        let near = if CROWDED {
            self.grid.layers_near(proxies)
        } else {
            windows.layers_near(proxies)
        };
        (near & row.masks).simd_eq(u8x16::ZERO).to_bitmask()
    }

    /// Visits the bullets that are due at a wall or near a body, 64 slots at a time.
    #[inline(always)]
    fn move_bullets<const CROWDED: bool>(
        &mut self,
        windows: &Windows,
        sink: &mut impl FnMut(Event),
    ) {
        const ROWS: usize = 64 / LANES;
        let rows = self.bullets.live.end().div_ceil(LANES);
        for word in 0..self.bullets.live.words().len() {
            let (live, mut due, mut far) = (self.bullets.live.words()[word], 0, 0);
            if live == 0 {
                continue;
            }
            for row in self.bullets.rows[word * ROWS..rows.min((word + 1) * ROWS)]
                .iter()
                .rev()
            {
                due = due << LANES | u64::from(row.batch.proxies.due(self.tick).to_bitmask());
                far = far << LANES | u64::from(self.scan::<CROWDED>(row, windows));
            }
            for bit in Bits((due | !far) & live) {
                let (slot, is_near, before) = (word * 64 + bit, far >> bit & 1 == 0, self.tick);
                let (bullet, probe, mut targets) =
                    self.bullet_context(slot, CROWDED, is_near, sink);
                match engine::shortcut(bullet, before, probe, &mut targets) {
                    Some(Fate::Flying) => {}
                    Some(Fate::Ended) => self.bullets.live.remove(slot),
                    None => self.fly::<true>(slot, CROWDED, is_near, sink),
                }
            }
        }
    }

    #[inline(never)]
    fn fly<const FAST: bool>(
        &mut self,
        slot: usize,
        is_crowded: bool,
        is_near: bool,
        sink: &mut impl FnMut(Event),
    ) {
        let before = self.tick;
        let (bullet, probe, mut targets) = self.bullet_context(slot, is_crowded, is_near, sink);
        if engine::fly::<_, FAST>(bullet, before, probe, &mut targets) == Fate::Ended {
            self.bullets.live.remove(slot);
        }
    }

    /// What the engine needs to fly the bullet in `slot`.
    #[inline(always)]
    fn bullet_context<'a, F>(
        &'a mut self,
        slot: usize,
        is_crowded: bool,
        is_near: bool,
        sink: &'a mut F,
    ) -> (Slot<'a, Data>, Probe<'a>, Masked<'a, F>) {
        let bullet = self.bullets.slot(slot);
        let Data { radius, walls, .. } = bullet.record.data;
        let targets = Masked {
            neighbours: Neighbours::new(&self.bodies, &self.grid, is_crowded),
            is_near,
            before: self.tick,
            sink,
        };
        (
            bullet,
            Walls::new(&self.arena, &self.off).probe(radius, walls),
            targets,
        )
    }
}
