//! A seeded opponent.

mod aim;
mod dodge;
#[cfg(feature = "alloc")]
mod pathfinder;
mod route;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::math::{Wide, bits};
use crate::{Arena, Circle, Contact, Fx, Input, Rules, Seat, Storage, Vec2, World};

const COMPASS: [(i64, i64); 8] = [
    (1, 0),
    (1, 1),
    (0, 1),
    (-1, 1),
    (-1, 0),
    (-1, -1),
    (0, -1),
    (1, -1),
];

/// How well a [`Bot`] plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Level {
    /// Reacts slowly, aims loosely, seldom dodges, and fires little at a rival who fires little.
    Easy,
    /// A fair match.
    #[default]
    Normal,
    /// Reacts at once, banks its shots and dodges what it can.
    Hard,
}

#[derive(Clone, Copy, Debug)]
struct Skill {
    /// Ticks for which it holds one input.
    reaction: u32,
    /// The greatest sideways error of a shot, in hundredths of the range.
    scatter: i64,
    /// The chance in a hundred that it takes a shot that it sees, and that it looks out for danger.
    alertness: i64,
    /// Bank shots that it considers when the rival is hidden.
    bank_shots: u32,
    /// Whether it holds its fire while it has over half as many bullets in the air as its rival,
    /// and one more. That gives a newcomer, who seldom shoots, time to learn.
    holds_back: bool,
}

/// Plays one seat. The same seed and the same worlds give the same inputs on every machine.
///
/// Among tiles, shaped walls or more than 64 boxes, it searches for a way to a hidden rival. That
/// needs the feature `alloc`; without it, it only heads for the walls' corners.
///
/// ```
/// use carom_sim::{Bot, Level, Seat, World};
///
/// let mut world = World::classic();
/// let mut bots = [Bot::new(1, Level::Hard), Bot::new(2, Level::Easy)];
/// while world.outcome().is_none() {
///     let inputs = Seat::BOTH.map(|seat| bots[seat].input(&world, seat));
///     world.step(inputs, |_| {});
/// }
/// assert_eq!(world.outcome().unwrap().winner, Some(Seat::Zero));
/// ```
#[derive(Clone, Debug)]
pub struct Bot {
    skill: Skill,
    dice: Dice,
    route: route::Route,
    #[cfg(feature = "alloc")]
    pathfinder: pathfinder::Pathfinder,
    /// Whether the pathfinder has the stick.
    #[cfg(feature = "alloc")]
    is_guided: bool,
    held: Input,
    /// Calls left before it thinks again.
    wait: u32,
    /// Where the rival was when it last thought.
    rival_was: Option<Vec2>,
}

impl Bot {
    /// A bot whose choices all follow from `seed`.
    pub fn new(seed: u64, level: Level) -> Self {
        let skill = match level {
            Level::Easy => Skill {
                reaction: 15,
                scatter: 30,
                alertness: 35,
                bank_shots: 1,
                holds_back: true,
            },
            Level::Normal => Skill {
                reaction: 8,
                scatter: 14,
                alertness: 75,
                bank_shots: 3,
                holds_back: false,
            },
            Level::Hard => Skill {
                reaction: 4,
                scatter: 5,
                alertness: 100,
                bank_shots: 5,
                holds_back: false,
            },
        };
        let (dice, route) = (Dice(seed), route::Route::default());
        Self {
            skill,
            dice,
            route,
            #[cfg(feature = "alloc")]
            pathfinder: Default::default(),
            #[cfg(feature = "alloc")]
            is_guided: false,
            held: Input::default(),
            wait: 0,
            rival_was: None,
        }
    }

    /// What `seat` does next. Call it once a tick.
    pub fn input<S: Storage>(&mut self, world: &World<S>, seat: Seat) -> Input {
        if self.wait == 0 {
            self.wait = self.skill.reaction;
            self.held = self.think(world, seat);
        }
        // A corridor leaves no room to hold a stick for long.
        #[cfg(feature = "alloc")]
        if self.is_guided {
            let me = world.ship(seat);
            self.held.stick = tilt(self.pathfinder.course(
                world.rules(),
                me.at.wide(),
                bits(me.speed),
            ));
        }
        self.wait -= 1;
        let [own, rivals] = [seat, seat.other()].map(|seat| world.bullets_of(seat).len());
        let holds_fire = self.skill.holds_back && own > 1 + rivals / 2;
        Input {
            fire: self.held.fire && !holds_fire,
            ..self.held
        }
    }

    fn think<S: Storage>(&mut self, world: &World<S>, seat: Seat) -> Input {
        let (me, rival) = (world.ship(seat), world.ship(seat.other()).at);
        // Two bots with one seed would otherwise mirror each other into a draw.
        self.dice.0 ^= seat.index() as u64;
        let moved = rival - self.rival_was.replace(rival).unwrap_or(rival);
        // An edit may have put the rival anywhere, and that is no velocity.
        let top = bits(world.ship(seat.other()).speed);
        let view = View {
            rules: world.rules(),
            me: me.at.wide(),
            speed: bits(me.speed),
            rival: rival.wide(),
            rival_velocity: moved
                .wide()
                .scaled(1, self.skill.reaction.into())
                .map(|part| part.clamp(-top, top)),
        };
        let planned = self
            .route
            .course(&view, self.skill.reaction, &mut self.dice);
        #[cfg(feature = "alloc")]
        let guidance = self.pathfinder.think(&view, &mut self.dice);
        #[cfg(feature = "alloc")]
        let planned = guidance.unwrap_or(planned);
        let mut course = planned;
        if self.dice.below(100) < self.skill.alertness {
            course = dodge::safest(
                &view,
                course,
                world.sample_bullets(seat.other(), dodge::WATCHED),
            );
        }
        #[cfg(feature = "alloc")]
        {
            self.is_guided = guidance == Some(course);
        }
        let shoots = self.dice.below(100) < self.skill.alertness;
        let aim = shoots
            .then(|| aim::choose(&view, self.skill, &mut self.dice))
            .flatten();
        Input {
            stick: tilt(course),
            fire: aim.is_some(),
            aim: aim.map_or([0, 0], tilt),
        }
    }
}

/// What the bot knows when it thinks, in raw bits.
struct View<'a> {
    rules: &'a Rules,
    me: Wide,
    speed: i64,
    rival: Wide,
    rival_velocity: Wide,
}

impl View<'_> {
    fn arena(&self) -> &Arena {
        self.rules.arena()
    }

    /// The first wall on the way from `from` by `motion`, as far as one sweep can see.
    fn obstacle(&self, from: Wide, motion: Wide, radius: Fx) -> Option<Contact> {
        const SIGHT: i64 = 200 << Fx::FRAC_NBITS;
        let seen = motion.scaled(SIGHT, motion.extent().max(SIGHT));
        self.arena().sweep(
            Circle {
                at: from.narrow(),
                radius,
            },
            seen.narrow(),
        )
    }

    fn has_clear_shot(&self, from: Wide) -> bool {
        self.obstacle(from, self.rival - from, self.rules.bullet_radius())
            .is_none()
    }
}

/// A full stick along `direction`.
fn tilt(direction: Wide) -> [i8; 2] {
    let Wide { x, y } = direction.with_length(Input::FULL.into());
    [x as i8, y as i8]
}

fn length(vector: Wide) -> i64 {
    bits(vector.narrow().length())
}

/// Seeded random numbers.
#[derive(Clone, Debug)]
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: i64) -> i64 {
        self.0 = xxh3_64_with_seed(&self.0.to_le_bytes(), 0);
        (self.0 % bound.max(1) as u64) as i64
    }

    /// A number from `-size` to `size`.
    fn within(&mut self, size: i64) -> i64 {
        self.below(2 * size + 1) - size
    }

    fn point(&mut self, size: Wide) -> Wide {
        Wide::new(self.within(size.x), self.within(size.y))
    }
}
