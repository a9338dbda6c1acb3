//! Turning a fuzzer's bytes into rules, inputs and what a peer might send.

mod caller;
mod race;

use std::time::Duration;

use carom_net::{Duel, DuelInput};
use carom_netcode::{
    Checkpoint, Claims, Game, Label, MAX_SEATS, Packed, Ranks, Reason, Report, SeatSet, Verdict,
};
use carom_sim::{BulletId, Claim, Input, Micro, Rules, Seat, Vec2, WallSpec};

pub use self::{caller::Caller, race::Race};

/// Rules with tiles, every shape of wall, and every key that is there for another game.
pub const LEVEL: &str = include_str!("level.toml");

/// The fuzzer's bytes, read from the front. Past the end there are only zeros.
pub struct Tape<'a>(pub &'a [u8]);

impl<'a> Tape<'a> {
    /// The byte that chooses the next move, until the tape ends.
    pub fn choice(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub fn byte(&mut self) -> u8 {
        self.choice().unwrap_or(0)
    }

    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        std::array::from_fn(|_| self.byte())
    }

    /// Up to 255 bytes.
    pub fn bytes(&mut self) -> &'a [u8] {
        let length = usize::from(self.byte()).min(self.0.len());
        self.0.split_off(..length).unwrap_or_default()
    }

    /// Any number, with each order of magnitude as likely as the next.
    pub fn number(&mut self) -> u32 {
        u32::from_be_bytes(self.array()) >> (self.byte() % 32)
    }

    pub fn seat(&mut self) -> Seat {
        Seat::BOTH[usize::from(self.byte() % 2)]
    }

    /// A size of match that the game has.
    pub fn seats<G: Game>(&mut self) -> u8 {
        G::SEATS.start() + self.byte() % G::SEATS.len() as u8
    }

    pub fn seat_set(&mut self) -> SeatSet {
        let bits = self.byte();
        (0..MAX_SEATS)
            .filter(|seat| bits >> seat & 1 == 1)
            .collect()
    }

    /// Any bytes as a game's input.
    pub fn packed<G: Game>(&mut self) -> u64 {
        (0..G::Input::BYTES).fold(0, |bits, place| {
            bits | u64::from(self.byte()) << (8 * place)
        })
    }

    pub fn input(&mut self) -> Input {
        DuelInput::unpack(self.packed::<Duel>()).0
    }

    pub fn vector(&mut self) -> Vec2 {
        let [x, y] = [(); 2].map(|()| i32::from_be_bytes(self.array()) >> (self.byte() % 32));
        Vec2::from_bits(x, y)
    }

    /// From a millisecond to a minute.
    pub fn pause(&mut self) -> Duration {
        Duration::from_millis(u64::from(self.byte()).pow(2) + 1)
    }

    pub fn claim(&mut self) -> Claim {
        let bullet = BulletId {
            seat: self.seat(),
            fired: self.number(),
            index: (self.byte() % 2).into(),
        };
        Claim {
            bullet,
            tick: bullet.fired.wrapping_add(self.number()),
            damage: self.number() as u16,
        }
    }

    pub fn report(&mut self) -> Report {
        let tick = self.number();
        match self.byte() % 3 {
            0 => Report::Claim(carom_netcode::Claim {
                tick,
                value: self.number().into(),
            }),
            1 => Report::Checkpoint(Checkpoint {
                tick,
                checksum: self.number().into(),
            }),
            _ => Report::Outcome(Box::new(self.verdict())),
        }
    }

    pub fn verdict(&mut self) -> Verdict {
        let reasons = [
            Reason::Decided(Label::new("decided")),
            Reason::Timeout,
            Reason::Desync,
            Reason::Abandoned,
        ];
        let seats = usize::from(self.byte()) % (MAX_SEATS + 1);
        Verdict {
            ranks: (seats > 0).then(|| Ranks::by_score((0..seats).map(|_| self.byte()))),
            reason: reasons[usize::from(self.byte()) % reasons.len()],
            ticks: self.number(),
            checksum: self.number().checked_sub(1).map(u64::from),
            scores: (0..seats).map(|_| 0).collect(),
            removed: self.seat_set(),
            claims: Claims {
                agreed: self.number(),
                disputed: 0,
            },
        }
    }

    /// The classic rules after a list of changes, without those that would be refused.
    pub fn rules(&mut self) -> Rules {
        let mut rules = Rules::classic();
        for _ in 0..self.byte() % 80 {
            let mut spec = rules.spec().clone();
            match self.byte() % 16 {
                0 => spec.ship.radius = self.length(),
                1 => spec.ship.speed = self.length(),
                2 => spec.ship.health = self.number(),
                3 => spec.ship.spawn = self.point(),
                4 => spec.bullet.radius = self.length(),
                5 => spec.bullet.speed = self.length(),
                6 => spec.bullet.bounces = self.byte().into(),
                7 => spec.bullet.damage = self.number(),
                8 => spec.bullet.cooldown = self.number(),
                9 => spec.bullet.max_live = self.number(),
                10 => spec.r#match.time_limit = self.length(),
                11 => spec.arena.size = [self.length(), self.length()],
                12 => spec.arena.walls.clear(),
                _ => spec.arena.walls.push(self.wall()),
            }
            rules = Rules::new(spec).unwrap_or(rules);
        }
        rules
    }

    fn wall(&mut self) -> WallSpec {
        let mut wall = WallSpec::default();
        let kind = self.byte() % 8;
        match kind {
            0..=4 => wall = WallSpec::rect(self.point(), [self.length(), self.length()]),
            5 => wall.at = Some(self.point()),
            _ => wall.points = Some((0..2 + self.byte() % 4).map(|_| self.point()).collect()),
        }
        match kind {
            4 => wall.angle = Some(self.length()),
            5 | 6 => wall.radius = Some(self.length()),
            _ => {}
        }
        wall
    }

    /// Mostly round numbers, so that walls often touch exactly.
    fn length(&mut self) -> Micro {
        match self.byte() % 6 {
            5 => Micro(self.number().into()),
            scale => Micro(i64::from(self.byte()) * 1000 * 10i64.pow(scale.into())),
        }
    }

    fn point(&mut self) -> [Micro; 2] {
        [(); 2].map(|()| Micro(self.length().0 * [1, -1][self.seat()]))
    }

    /// Changes a byte of something that a server sealed, or cuts it short.
    pub fn damage(&mut self, bytes: &mut Vec<u8>) {
        let place = usize::from(self.byte());
        match (self.byte(), bytes.get_mut(place)) {
            (bits @ 1.., Some(byte)) => *byte ^= bits,
            _ => bytes.truncate(place),
        }
    }

    /// Bytes to put at some place in a packet before it is sealed, so that they pass for authentic.
    pub fn tampering(&mut self) -> impl FnOnce(&mut Vec<u8>) + use<'a> {
        let (keep, bytes) = (usize::from(self.byte()), self.bytes());
        move |packet| {
            packet.truncate(keep);
            packet.extend(bytes);
        }
    }
}
