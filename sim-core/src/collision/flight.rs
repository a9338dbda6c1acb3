//! How a bouncing circle spends one tick.

use super::slide::leaving;
use super::surroundings::FEW_BOUNCES;
use super::{Arena, Circle, Contact, LIMIT, Obstacles, Path, Surface, Surroundings, Touch};
use crate::math::{Wide, bits};
use crate::{Fraction, Fx, Vec2};

/// One tick in the life of a circle that bounces off walls, taken one straight leg at a time.
///
/// A bounce off a face that follows an axis is an exact mirror image. A bounce off a slope or a
/// curve is rounded, and set back to the circle's speed so that errors never add up. A tick's motion
/// may be at most 256 units on each axis, and a longer one is shortened along its line.
///
/// ```
/// use carom_sim::{Arena, Circle, Flight, Fx, Vec2};
///
/// let point = |x: i32, y: i32| Vec2::new(Fx::from_num(x), Fx::from_num(y));
/// let arena = Arena::new(point(3, 3), &[]).unwrap();
/// let ball = Circle { at: point(1, 0), radius: Fx::ONE };
///
/// let mut flight = Flight::new(&arena, ball, point(3, 0), Fx::from_num(3));
/// // Always limit the bounces: a ball as wide as its corridor has no end of them.
/// for _ in 0..8 {
///     if flight.bounce().is_none() {
///         break;
///     }
/// }
/// assert_eq!((flight.end(), flight.velocity()), (point(0, 0), point(-3, 0)));
/// ```
#[derive(Clone)]
pub struct Flight<'a>(Legs<Surroundings<'a>>);

impl<'a> Flight<'a> {
    /// Starts a tick for a clear `circle`. `speed` is the length that `velocity` was first given.
    pub fn new(arena: &'a Arena, circle: Circle, velocity: Vec2, speed: Fx) -> Self {
        let (velocity, speed) = (limited(velocity), bits(speed).clamp(0, LIMIT));
        let (at, distance) = (circle.at.wide(), speed.max(velocity.taxicab()));
        let walls = arena.probe(circle.radius).around(at, distance);
        Self(Legs::new(walls, at, velocity, speed))
    }

    /// Where the present leg meets `target`, which moves by `motion` over the whole tick.
    /// A wall wins a tie.
    #[inline]
    pub fn hits(&self, target: Circle, motion: Vec2) -> Option<Contact> {
        self.0.leg.hits(target, limited(motion))
    }

    /// Flies to the wall that ends the present leg, and starts the next leg from there.
    /// Gives `None` when the rest of the tick is free flight.
    pub fn bounce(&mut self) -> Option<Contact> {
        self.0.bounce()
    }

    /// The velocity on the present leg.
    #[inline]
    pub fn velocity(&self) -> Vec2 {
        self.0.leg.velocity()
    }

    /// Where the present leg ends: at its wall, or else with the tick.
    pub fn end(&self) -> Vec2 {
        self.0.end()
    }
}

/// One straight part of a flight.
#[derive(Clone, Copy)]
pub(crate) struct Leg {
    /// Its clock starts again at each slope or curve, and stops when the tick does.
    path: Path,
    /// When a wall ends it.
    until: Option<Fraction>,
    radius: i64,
}

impl Leg {
    /// A whole tick that is known to meet no wall.
    #[inline(always)]
    pub fn unhindered(radius: i64, at: Wide, velocity: Wide) -> Self {
        Self {
            path: Path::new(at, velocity),
            until: None,
            radius,
        }
    }

    /// Where it meets `target`, which moves by `motion` over the whole tick. A wall wins a tie.
    #[inline(always)]
    pub fn hits(&self, target: Circle, motion: Wide) -> Option<Contact> {
        let centre = target.at.wide() + motion.over(self.elapsed());
        let relative = Path {
            origin: self.path.origin - centre,
            velocity: self.path.velocity - motion,
            ..self.path
        };
        let time = relative.enters_disc(self.radius + target.size())?;
        if self.until.is_some_and(|until| until <= time) {
            return None;
        }
        Some(Contact {
            time: self.elapsed() + time,
            at: self.path.at(time).narrow(),
            wall: None,
            outward: relative.at(time),
        })
    }

    #[inline(always)]
    pub fn velocity(&self) -> Vec2 {
        self.path.velocity.narrow()
    }

    /// How much of the tick had passed when it began.
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn start(&self) -> Fraction {
        self.elapsed() + self.path.from
    }

    /// How much of the tick had passed when its clock started.
    #[inline(always)]
    fn elapsed(&self) -> Fraction {
        Fraction::ONE - self.path.to
    }
}

/// The rule for a [`Flight`], among any obstacles.
#[derive(Clone)]
pub(crate) struct Legs<O> {
    obstacles: O,
    /// The present leg, and the wall that ends it.
    pub leg: Leg,
    wall: Option<Touch>,
    speed: i64,
    /// The last point that is known to be clear.
    last_clear: Wide,
    /// Its bounces off slopes and curves so far.
    deflections: u32,
}

impl<O: Obstacles> Legs<O> {
    #[inline(always)]
    pub fn new(obstacles: O, at: Wide, velocity: Wide, speed: i64) -> Self {
        let mut legs = Self {
            obstacles,
            leg: Leg::unhindered(obstacles.radius(), at, velocity),
            wall: None,
            speed,
            last_clear: at,
            deflections: 0,
        };
        legs.find_wall();
        legs
    }

    #[inline(always)]
    pub fn bounce(&mut self) -> Option<Contact> {
        let touch = self.wall?;
        let mut contact = Contact::new(&self.leg.path, touch);
        contact.time += self.leg.elapsed();
        let Path {
            origin,
            velocity,
            from,
            ..
        } = &mut self.leg.path;
        match touch.surface {
            Surface::Upright(x) => {
                (origin.x, velocity.x, *from) = (2 * x - origin.x, -velocity.x, touch.time)
            }
            Surface::Level(y) => {
                (origin.y, velocity.y, *from) = (2 * y - origin.y, -velocity.y, touch.time)
            }
            Surface::Slope(_) | Surface::Corner(_) => self.deflect(touch),
        }
        self.find_wall();
        Some(contact)
    }

    #[inline(always)]
    pub fn end(&self) -> Vec2 {
        self.place(self.leg.until.unwrap_or(self.leg.path.to))
            .narrow()
    }

    #[inline(always)]
    fn find_wall(&mut self) {
        self.wall = self.obstacles.first_touch(&self.leg.path, self.leg.radius);
        self.leg.until = self.wall.map(|wall| wall.time);
    }

    #[inline(always)]
    fn place(&self, time: Fraction) -> Wide {
        self.obstacles
            .stop(&self.leg.path, time)
            .unwrap_or(self.last_clear)
    }

    /// Starts a leg from a clear place at a slope or a curve.
    #[inline(always)]
    fn deflect(&mut self, touch: Touch) {
        self.deflections = self.deflections.saturating_add(1);
        if self.deflections == FEW_BOUNCES {
            self.obstacles.widen();
        }
        self.last_clear = self.place(touch.time);
        let outward = match touch.surface {
            Surface::Corner(corner) => self.last_clear - corner,
            Surface::Slope(outward) => outward,
            _ => Wide::ZERO,
        };
        let Path {
            mut velocity, to, ..
        } = self.leg.path;
        if outward.extent() < 1 << 31 && velocity.dot(outward) < 0 {
            velocity = leaving(velocity.reflected(outward).with_length(self.speed), outward);
        }
        self.leg.path = Path {
            to: to - touch.time,
            ..Path::new(self.last_clear, velocity)
        };
    }
}

impl core::fmt::Debug for Flight<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
        f.debug_struct("Flight")
            .field("end", &self.end())
            .field("velocity", &self.velocity())
            .finish_non_exhaustive()
    }
}

#[inline]
fn limited(motion: Vec2) -> Wide {
    match motion.wide() {
        motion if motion.extent() <= LIMIT => motion,
        motion => motion.scaled(LIMIT, motion.extent()),
    }
}
