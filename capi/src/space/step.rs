//! Making, stepping and saving a space, and switching its walls.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use carom_sim::space::{Capacity, Event, Space, Thing};
use carom_sim::{Contact, Random, Vec2, WallId};

use crate::boundary::{
    bad_text, copy, create, fill_from, fill_text, give, guard, refused, require, to_json,
};
use crate::{
    CaromBodyId, CaromBool, CaromMap, CaromSpaceBullet, CaromStatus, CaromThing, CaromVec2,
};

/// Walls, round bodies and bouncing bullets with no rules, and the events of its latest step.
pub struct CaromSpace {
    pub(crate) sim: Space,
    events: Vec<CaromSpaceEvent>,
}

impl From<Space> for CaromSpace {
    fn from(sim: Space) -> Self {
        let events = Vec::new();
        Self { sim, events }
    }
}

/// What met what.
#[repr(u8)]
#[derive(Clone, Copy)]
pub enum CaromSpaceEventKind {
    /// The bullet rebounded from a wall or the edge.
    Bounce,
    /// The bullet met a wall or the edge with no bounce left, and ended.
    Expire,
    /// The bullet struck a body, and ended.
    Hit,
    /// The bullet entered a body that it senses, and flies on.
    Pass,
    /// The body could not move in full.
    Bump,
    /// The body overlapped one that it senses. It is reported in every such step.
    Touch,
}

/// Something that happened in a step. Fields that do not belong to its kind are 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CaromSpaceEvent {
    /// The bullet, as it was at the contact.
    pub bullet: CaromSpaceBullet,
    /// For a bump or a touch, the body that reports it.
    pub body: CaromBodyId,
    /// What that bullet or body met.
    pub met: CaromThing,
    /// Where its centre was, except for a touch.
    pub at: CaromVec2,
    /// The unit vector that points out of what was met, except for a touch.
    pub normal: CaromVec2,
    /// What happened.
    pub kind: CaromSpaceEventKind,
}

impl From<Event> for CaromSpaceEvent {
    fn from(event: Event) -> Self {
        use CaromSpaceEventKind as Kind;
        let wall = |contact: Contact| contact.wall.map_or(Thing::Edge, Thing::Wall);
        let of = |kind, met: Thing, contact: Option<Contact>| Self {
            bullet: CaromSpaceBullet::default(),
            body: 0,
            met: Some(met).into(),
            at: contact.map_or(Vec2::ZERO, |contact| contact.at).into(),
            normal: contact
                .map_or(Vec2::ZERO, |contact| contact.normal())
                .into(),
            kind,
        };
        let of_bullet = |kind, bullet, met, contact| Self {
            bullet: CaromSpaceBullet::from(bullet),
            ..of(kind, met, Some(contact))
        };
        match event {
            Event::Bounce {
                id,
                bullet,
                contact,
            } => of_bullet(Kind::Bounce, (id, bullet), wall(contact), contact),
            Event::Expire {
                id,
                bullet,
                contact,
            } => of_bullet(Kind::Expire, (id, bullet), wall(contact), contact),
            Event::Hit {
                id,
                bullet,
                body,
                contact,
            } => of_bullet(Kind::Hit, (id, bullet), Thing::Body(body), contact),
            Event::Pass {
                id,
                bullet,
                body,
                contact,
            } => of_bullet(Kind::Pass, (id, bullet), Thing::Body(body), contact),
            Event::Bump {
                body,
                against,
                contact,
            } => Self {
                body: body.to_bits(),
                ..of(Kind::Bump, against, Some(contact))
            },
            Event::Touch { body, other } => Self {
                body: body.to_bits(),
                ..of(Kind::Touch, Thing::Body(other), None)
            },
        }
    }
}

/// Makes an empty space with room for so many bodies and bullets. The seed is for
/// `carom_space_random_clear_place`.
#[unsafe(no_mangle)]
pub extern "C" fn carom_space_new(
    map: Option<&CaromMap>,
    bodies: u16,
    bullets: u16,
    seed: u64,
    out: Option<&mut MaybeUninit<*mut CaromSpace>>,
) -> CaromStatus {
    create(out, || {
        require!(map);
        let mut space = Space::new(map.arena.clone(), Capacity { bodies, bullets });
        *space.random() = Random::new(seed);
        Ok(space.into())
    })
}

/// Saves: makes a new space that is equal to this one, with no events. They share their walls.
#[unsafe(no_mangle)]
pub extern "C" fn carom_space_clone(
    space: Option<&CaromSpace>,
    out: Option<&mut MaybeUninit<*mut CaromSpace>>,
) -> CaromStatus {
    create(out, || {
        require!(space);
        Ok(space.sim.clone().into())
    })
}

/// Saves or restores: makes `to` equal to `from`, with no events. Between spaces of one capacity
/// it allocates nothing, and costs only what is alive or switched.
///
/// # Safety
/// Both are live spaces. They may be the same one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_space_copy(
    to: *mut CaromSpace,
    from: *const CaromSpace,
) -> CaromStatus {
    let restore = |to: &mut CaromSpace, from: &CaromSpace| to.sim.clone_from(&from.sim);
    unsafe { copy(to, from, restore, |to| to.events.clear()) }
}

/// Frees a space.
#[unsafe(no_mangle)]
pub extern "C" fn carom_space_free(space: Option<Box<CaromSpace>>) {
    drop(space);
}

/// Slides the bodies and flies the bullets, for one tick.
#[unsafe(no_mangle)]
pub extern "C" fn carom_space_step(space: Option<&mut CaromSpace>) -> CaromStatus {
    guard(|| {
        require!(space);
        let CaromSpace { sim, events } = space;
        events.clear();
        sim.step(|event| events.push(event.into()));
        Ok(())
    })
}

/// Lists the events of the latest step: bumps, then touches, then each bullet's.
///
/// # Safety
/// `buffer` has room for `capacity` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_space_events(
    space: Option<&CaromSpace>,
    buffer: *mut CaromSpaceEvent,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(space);
        unsafe { fill_from(buffer, capacity, count, &space.events) }
    })
}

/// Gives how many steps have run.
#[unsafe(no_mangle)]
pub extern "C" fn carom_space_tick(
    space: Option<&CaromSpace>,
    out: Option<&mut MaybeUninit<u32>>,
) -> CaromStatus {
    give(out, || {
        require!(space);
        Ok(space.sim.tick())
    })
}

/// Gives a hash of the walls and the state that is the same on every machine.
#[unsafe(no_mangle)]
pub extern "C" fn carom_space_checksum(
    space: Option<&CaromSpace>,
    out: Option<&mut MaybeUninit<u64>>,
) -> CaromStatus {
    give(out, || {
        require!(space);
        Ok(space.sim.checksum())
    })
}

/// Switches a wall on or off. Switching on is refused while a body is in the wall's way, and ends
/// the bullets that are inside it.
#[unsafe(no_mangle)]
pub extern "C" fn carom_space_switch_wall(
    space: Option<&mut CaromSpace>,
    wall: u16,
    on: CaromBool,
) -> CaromStatus {
    guard(|| {
        require!(space);
        let switched = match on {
            0 => space.sim.switch_off(WallId(wall)),
            _ => space.sim.switch_on(WallId(wall), |_, _| {}),
        };
        switched.map_err(refused)
    })
}

/// Gives whether a wall exists and is switched on, as every wall is at first.
#[unsafe(no_mangle)]
pub extern "C" fn carom_space_wall_is_on(
    space: Option<&CaromSpace>,
    wall: u16,
    out: Option<&mut MaybeUninit<CaromBool>>,
) -> CaromStatus {
    give(out, || {
        require!(space);
        Ok(space.sim.is_on(WallId(wall)).into())
    })
}

/// Writes what is alive or switched as JSON, without the walls.
///
/// # Safety
/// `buffer` has room for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_space_to_json(
    space: Option<&CaromSpace>,
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CaromStatus {
    guard(|| {
        require!(space);
        let json = serde_json::to_string(&space.sim).expect("a space can be written as JSON");
        unsafe { fill_text(buffer, capacity, count, &json) }
    })
}

/// Validates and loads what `carom_space_to_json` wrote on this map, up to 64 MiB of it.
///
/// # Safety
/// `text` ends in a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn carom_space_from_json(
    map: Option<&CaromMap>,
    text: *const c_char,
    out: Option<&mut MaybeUninit<*mut CaromSpace>>,
) -> CaromStatus {
    create(out, || {
        require!(map);
        let mut json = serde_json::Deserializer::from_str(unsafe { to_json(text) }?);
        let space = Space::load(map.arena.clone(), &mut json).map_err(bad_text)?;
        json.end().map_err(bad_text)?;
        Ok(space.into())
    })
}

#[cfg(test)]
mod tests {
    use std::ffi::CString;

    use carom_sim::space::{Body, Bullet};
    use carom_sim::{Fx, Map};

    use super::*;

    #[test]
    fn the_fullest_space_can_be_stored_and_loaded() {
        let map = CaromMap::from(Map::from_toml("arena.size = [1000, 1000]").unwrap());
        let (bodies, bullets) = (u16::MAX, u16::MAX);
        let mut space = Space::new(map.arena.clone(), Capacity { bodies, bullets });
        let (at, way) = (
            Vec2::from_bits(-400_000_001, -400_000_001),
            Vec2::from_bits(-1, -1),
        );
        for _ in 0..u16::MAX {
            space.add_body(Body::new(at, Fx::ONE / 3)).unwrap();
            space.launch(Bullet::new(at, way, Fx::ONE / 3)).unwrap();
        }
        let json = CString::new(serde_json::to_string(&space).unwrap()).unwrap();
        let mut loaded = MaybeUninit::uninit();
        let status = unsafe { carom_space_from_json(Some(&map), json.as_ptr(), Some(&mut loaded)) };
        assert_eq!(status, CaromStatus::Ok);
        assert!(unsafe { Box::from_raw(loaded.assume_init()) }.sim == space);
    }
}
