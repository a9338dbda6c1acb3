//! Two peers with no server: desync detection and events, on games other than plain Carom.

use std::time::Duration;

use carom_net::{
    Certainty, Direct, DirectStatus, Endpoint, Game, Netcode, Packed, Peer,
    netem::{Pipe, Profile},
};
use carom_sim::{Event, HeapWorld, Input, Rules, Seat};
use serde_json::Value;

const TICK: Duration = Duration::from_micros(16_667);

/// Plays for this many ticks' time, or until both sides have stopped.
fn play<G: Game>(
    sides: &mut [Direct<G>; 2],
    pipes: &mut [Pipe; 2],
    ticks: std::ops::Range<u32>,
    input: G::Input,
) {
    for now in ticks.map(|tick| TICK * tick) {
        for (way, side) in sides.iter_mut().enumerate() {
            while let Some(datagram) = pipes[1 - way].receive(now) {
                side.handle_datagram(now, &datagram);
            }
            side.advance(now, |_| input);
            while let Some(datagram) = side.poll_transmit(now) {
                pipes[way].send(now, datagram);
            }
        }
    }
}

fn connect<G: Game>(games: [G; 2], link: Profile) -> ([Direct<G>; 2], [Pipe; 2]) {
    let sides = Seat::BOTH.map(|seat| {
        Direct::new(
            games[seat].clone(),
            seat,
            Netcode::default(),
            [seat.index() as u8; 32],
        )
    });
    (sides, [0, 1].map(|seed| Pipe::new(link, seed)))
}

/// Carom, with a world put in place of its own after one tick.
#[derive(Clone)]
struct Faulty(HeapWorld, Option<HeapWorld>);

impl Game for Faulty {
    type Input = Input;
    type Event = Event;
    type EventId = <HeapWorld as Game>::EventId;

    fn step(&mut self, _: [Input; 2], events: impl FnMut(Event)) {
        self.0.step(
            [Input {
                stick: [40, 9],
                fire: true,
                aim: [0; 2],
            }; 2],
            events,
        );
        if let Some(altered) = self.1.take_if(|_| self.0.tick() == 100) {
            self.0 = altered;
        }
    }

    fn checksum(&self) -> u64 {
        self.0.checksum()
    }

    fn identify(event: &Event) -> Self::EventId {
        HeapWorld::identify(event)
    }
}

/// The JSON pointer of every number under a value.
fn numbers(value: &Value, path: String) -> Vec<String> {
    match value {
        Value::Number(_) => vec![path],
        Value::Array(items) => (0..)
            .zip(items)
            .flat_map(|(index, item): (u32, _)| numbers(item, format!("{path}/{index}")))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, field)| numbers(field, format!("{path}/{key}")))
            .collect(),
        _ => vec![],
    }
}

#[test]
fn any_altered_field_is_reported_within_a_second_with_its_tick() {
    let start = Faulty(HeapWorld::sized_for(&Rules::classic()), None);
    let mut at_100 = start.clone();
    (0..100).for_each(|_| at_100.step(Default::default(), |_| {}));
    let state = serde_json::to_value(&at_100.0).unwrap();
    let mut tried = std::collections::BTreeSet::new();
    for path in numbers(&state, String::new())
        .into_iter()
        .filter(|path| !path.starts_with("/rules"))
    {
        // One bullet and one ship stand for the rest. Some changes are refused on loading.
        let field: String = path.chars().filter(|c| !c.is_ascii_digit()).collect();
        let altered = [1, -1].into_iter().find_map(|sign| {
            let mut state = state.clone();
            let number = state.pointer_mut(&path).unwrap();
            *number = number.as_i64().map_or_else(
                || (number.as_f64().unwrap() + sign as f64 * 1e-6).into(),
                |n| Value::from(n + sign),
            );
            serde_json::from_value::<HeapWorld>(state).ok()
        });
        let Some(altered) = altered.filter(|_| tried.insert(field)) else {
            continue;
        };
        let (mut sides, mut pipes) = connect(
            [start.clone(), Faulty(start.0.clone(), Some(altered))],
            Profile::WIFI,
        );
        play(&mut sides, &mut pipes, 0..100, Input::default());
        assert_eq!(
            sides.each_ref().map(Direct::status),
            [DirectStatus::Playing; 2]
        );
        play(&mut sides, &mut pipes, 100..160, Input::default());
        assert_eq!(
            sides.each_ref().map(Direct::status),
            [DirectStatus::Desync(120); 2],
            "{path}"
        );
    }
    assert!(tried.len() >= 14, "{tried:?}");
}

#[test]
fn two_sides_play_through_an_outage_and_notice_a_departure() {
    let world = HeapWorld::sized_for(&Rules::classic());
    let (mut sides, mut pipes) = connect([world.clone(), world], Profile::AWFUL);
    let input = Input {
        stick: [30, 100],
        fire: true,
        aim: [0; 2],
    };
    pipes
        .iter_mut()
        .for_each(|pipe| pipe.cut(TICK * 300..TICK * 480));
    play(&mut sides, &mut pipes, 0..470, input);
    assert_eq!(
        sides.each_ref().map(Direct::status),
        [DirectStatus::Paused; 2]
    );
    play(&mut sides, &mut pipes, 470..1200, input);
    assert!(
        sides
            .iter()
            .all(|side| side.status() == DirectStatus::Playing
                && side.peer().confirmed().tick() > 850)
    );
    sides[0].leave();
    pipes[0].profile = Profile::LAN;
    play(&mut sides, &mut pipes, 1200..1210, input);
    assert_eq!(sides[1].status(), DirectStatus::Closed);
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Stride(u8);

impl Packed for Stride {
    const BYTES: u32 = 1;

    fn pack(self) -> u64 {
        self.0.into()
    }

    fn unpack(bits: u64) -> Self {
        Self(bits as u8)
    }
}

/// Seat 0 shoots on tick 2. Seat 1 walks, and is hit when it gets to 100, if that is by tick 8.
#[derive(Clone, Default)]
struct Gallery {
    tick: u32,
    walked: u32,
}

impl Game for Gallery {
    type Input = Stride;
    type Event = (&'static str, u32);
    type EventId = &'static str;

    fn step(&mut self, [_, stride]: [Stride; 2], mut events: impl FnMut(Self::Event)) {
        let before = self.walked;
        (self.tick, self.walked) = (self.tick + 1, before + u32::from(stride.0));
        if self.tick == 2 {
            events(("shot", self.tick));
        }
        if before < 100 && self.walked >= 100 && self.tick <= 8 {
            events(("hit", self.tick));
        }
    }

    fn checksum(&self) -> u64 {
        self.walked.into()
    }

    fn identify(event: &Self::Event) -> &'static str {
        event.0
    }
}

/// What seat 0 is told, and its rollbacks, when it has run ten ticks before the strides come in.
fn notices(strides: [u8; 3]) -> (Vec<(&'static str, u32, Certainty, bool)>, u64) {
    let netcode = Netcode {
        delay: Some(0),
        ..Netcode::ROLLBACK
    };
    let [mut shooter, mut walker] =
        Seat::BOTH.map(|seat| Peer::new(Gallery::default(), seat, netcode, Duration::ZERO, 0));
    shooter.advance(TICK * 10, |_| Stride(0), |_, _| {});
    for tick in 0..16 {
        walker.advance(
            TICK * tick,
            |game| Stride(strides[game.tick.min(2) as usize]),
            |_, _| {},
        );
        let (mut frame, now) = (Vec::new(), TICK * tick.max(10));
        walker.write_frame(&mut frame);
        shooter.read_frame(now, &frame);
        shooter.advance(now, |_| Stride(0), |_, _| {});
    }
    let told = std::iter::from_fn(|| shooter.poll_event()).map(|notice| {
        (
            notice.event.0,
            notice.event.1,
            notice.certainty,
            notice.first,
        )
    });
    (told.collect(), shooter.stats().rollbacks)
}

#[test]
fn three_rollbacks_sound_a_shot_once_and_a_hit_that_they_remove_is_cancelled() {
    use Certainty::*;
    let expected = vec![
        ("shot", 2, Predicted, true),
        ("hit", 5, Predicted, true),
        ("shot", 2, Confirmed, false),
        ("hit", 6, Cancelled, false),
    ];
    assert_eq!(notices([20, 17, 0]), (expected, 3));
}

#[test]
fn a_hit_that_a_rollback_moves_is_still_the_same_hit() {
    use Certainty::*;
    let expected = vec![
        ("shot", 2, Predicted, true),
        ("hit", 5, Predicted, true),
        ("shot", 2, Confirmed, false),
        ("hit", 6, Confirmed, false),
    ];
    assert_eq!(notices([20, 17, 17]), (expected, 2));
}
