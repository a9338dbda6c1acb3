//! Switching walls off and on, for crates and doors.

use super::{Bullet, BulletId, EditError, Space};
use crate::collision::{Area, Forecast, Probe};
use crate::engine::LANES;
use crate::{Vec2, WallId};

/// Walls. A switch is state like any other, so in a networked game every machine must make it.
impl Space {
    /// Whether a wall exists and is switched on, as every wall is at first.
    #[inline]
    pub fn is_on(&self, wall: WallId) -> bool {
        wall.index() < self.arena.walls().len() && !self.off.contains(wall.index())
    }

    /// Switches a wall off, so that nothing meets it.
    pub fn switch_off(&mut self, wall: WallId) -> Result<(), EditError> {
        self.arena.wall(wall).ok_or(EditError::Missing)?;
        self.off.insert(wall.index());
        Ok(())
    }

    /// Switches a wall on, unless a body that it stops is in the way. Each bullet that it would have
    /// stopped and that is inside it ends, and is given to `caught`.
    pub fn switch_on(
        &mut self,
        wall: WallId,
        mut caught: impl FnMut(BulletId, Bullet),
    ) -> Result<(), EditError> {
        let bounds = self
            .arena
            .wall(wall)
            .ok_or(EditError::Missing)?
            .shape
            .bounds();
        if !self.off.contains(wall.index()) {
            return Ok(());
        }
        let is_near = |Area { low, high }| {
            let apart = (low - bounds.max.wide()).max(bounds.min.wide() - high);
            apart.x.max(apart.y) <= 0
        };
        // Whatever is clear now can only come to overlap this wall.
        let overlaps = |probe: Probe, at: Vec2| {
            is_near(Area::spanning(at.wide(), at.wide(), probe.radius))
                && probe.check(at.wide()).is_err()
        };
        self.off.remove(wall.index());
        let walls = self.walls();
        let blocker = self
            .bodies()
            .find(|(_, body)| overlaps(body.probe(walls), body.at));
        if let Some((body, _)) = blocker {
            self.off.insert(wall.index());
            return Err(EditError::Occupied(body));
        }
        self.bodies
            .entries
            .iter_mut()
            .for_each(|entry| entry.forget());
        for slot in 0..self.bullets.live.end() {
            let (batch, tick) = (&self.bullets.rows[slot / LANES].batch, self.tick);
            let record = &batch.records[slot % LANES];
            // Its forecast reaches through the tick after the free ones, and that tick's bounce.
            let ticks = i64::from(batch.proxies.free_ticks(slot % LANES, tick));
            let (at, velocity) = (record.at(tick), record.velocity);
            let end = at.wide() + velocity.wide().map(|part| part * ticks);
            if !is_near(Area::spanning(at.wide(), end, record.reach()))
                || !self.bullets.live.contains(slot)
            {
                continue;
            }
            if overlaps(
                self.walls().probe(record.data.radius, record.data.walls),
                at,
            ) {
                caught(record.data.id, record.on(tick));
                self.bullets.live.remove(slot);
            } else {
                self.bullets
                    .slot(slot)
                    .set_course(tick, at, velocity, Forecast::NONE);
            }
        }
        Ok(())
    }
}
