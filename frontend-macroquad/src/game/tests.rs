//! Controls and sessions driven as the screens drive them, with no window.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use carom_net::{Endpoint, Name, Status};
use carom_server::{Address, Config, Server};
use carom_sim::{EventKind, HeapWorld, Input, Rules, Seat};
use macroquad::input::KeyCode;
use macroquad::math::{Vec2, vec2};
use macroquad::miniquad::{EventHandler, KeyMods, TouchPhase};

use super::{Goal, Local, Online, Transport};
use crate::app::Options;
use crate::input::{Controls, Device, Inputs, Pad, Share};
use crate::paint::Viewport;

const FRAME: Duration = Duration::from_micros(16_667);

/// A window, and one player's controls in it.
struct Hands {
    inputs: Inputs,
    controls: Controls,
    world: HeapWorld,
    now: Duration,
}

impl Hands {
    fn new(share: Share, display_scale: f32) -> Self {
        let viewport = Viewport::new(vec2(390.0, 844.0) * display_scale, display_scale);
        let world = HeapWorld::sized_for(&Rules::classic());
        Self {
            inputs: Inputs::new(viewport, Device::Touch),
            controls: Controls::new(share),
            world,
            now: Duration::ZERO,
        }
    }

    fn read(&mut self, elapsed: Duration, events: impl FnOnce(&mut Inputs)) {
        self.now += elapsed;
        self.inputs.begin(self.inputs.viewport, self.inputs.pads);
        events(&mut self.inputs);
        self.controls.read(self.now, &self.inputs);
    }

    /// One frame's events, then one tick's input.
    fn frame(&mut self, events: impl FnOnce(&mut Inputs)) -> Input {
        self.read(FRAME, events);
        self.controls.input(&self.world, Seat::Zero, Seat::Zero)
    }

    fn touch(&mut self, phase: TouchPhase, id: u64, at: Vec2) -> Input {
        self.frame(|inputs| inputs.touch_event(phase, id, at.x, at.y))
    }
}

fn press(inputs: &mut Inputs, key: KeyCode) {
    inputs.key_down_event(key, KeyMods::default(), false);
}

#[test]
fn ten_seconds_are_600_ticks_and_every_tap_is_one_shot_at_any_frame_rate() {
    for rate in [30, 60, 144, 1000] {
        let mut hands = Hands::new(Share::All, 1.0);
        let mut game = Local::new(
            &Rules::classic(),
            ["a", "b"].map(Name::lossy),
            [None, None],
            Duration::ZERO,
        );
        // Pairs of taps, the second well inside the first one's cooldown.
        let mut taps = (0..18)
            .flat_map(|pair| [0, 40].map(|ms| Duration::from_millis(pair * 503 + ms)))
            .peekable();
        let mut shots = 0;
        for frame in 1..=10 * rate {
            let now = Duration::from_secs(frame) / rate as u32;
            let elapsed = now - hands.now;
            hands.read(elapsed, |inputs| {
                while taps.next_if(|&at| at <= now).is_some() {
                    inputs.touch_event(TouchPhase::Started, 1, 99.0, 99.0);
                    inputs.touch_event(TouchPhase::Ended, 1, 99.0, 99.0);
                }
            });
            let mut read = |world: &HeapWorld, seat| match seat {
                Seat::Zero => hands.controls.input(world, seat, seat),
                Seat::One => Input::default(),
            };
            game.advance(elapsed, &mut read, |event| {
                shots += u32::from(event.kind == EventKind::Fire)
            });
        }
        assert_eq!(
            (game.view().world.tick(), shots),
            (600, 36),
            "at {rate} frames a second"
        );
        game.replay().verify().unwrap();
    }
}

#[test]
fn a_key_released_while_the_window_is_unfocused_does_not_stay_held() {
    let mut hands = Hands::new(Share::All, 1.0);
    let held = hands.frame(|inputs| {
        [KeyCode::D, KeyCode::Space]
            .into_iter()
            .for_each(|key| press(inputs, key))
    });
    assert_eq!((held.stick, held.fire), ([120, 0], true));
    assert_eq!(
        hands.frame(Inputs::window_minimized_event),
        Input::default()
    );
    assert_eq!(hands.frame(Inputs::window_restored_event), Input::default());
}

#[test]
fn the_same_drag_gives_the_same_input_at_every_display_scale() {
    let sticks = [1.0, 1.5, 3.0].map(|scale| {
        let mut hands = Hands::new(Share::All, scale);
        hands.touch(TouchPhase::Started, 1, vec2(200.0, 600.0) * scale);
        hands
            .touch(TouchPhase::Moved, 1, vec2(212.0, 580.0) * scale)
            .stick
    });
    assert_eq!(sticks, [[36, 60]; 3]);
}

#[test]
fn one_thumb_steers_while_the_other_fires_and_a_long_touch_is_no_shot() {
    let mut hands = Hands::new(Share::All, 1.0);
    hands.touch(TouchPhase::Started, 1, vec2(100.0, 600.0));
    hands.touch(TouchPhase::Moved, 1, vec2(0.0, 600.0));
    hands.touch(TouchPhase::Started, 2, vec2(300.0, 600.0));
    let both = hands.touch(TouchPhase::Ended, 2, vec2(300.0, 600.0));
    assert_eq!((both.stick, both.fire), ([-120, 0], true));
    assert!((0..12).all(|_| !hands.frame(|_| {}).fire));
    assert_eq!(
        hands.touch(TouchPhase::Ended, 1, vec2(0.0, 600.0)),
        Input::default()
    );
}

#[test]
fn two_players_each_get_their_own_keys_gamepad_and_half_of_the_screen() {
    let sticks = |events: fn(&mut Inputs)| {
        [Share::Bottom, Share::Top].map(|share| Hands::new(share, 1.0).frame(events).stick)
    };
    assert_eq!(
        sticks(|inputs| press(inputs, KeyCode::W)),
        [[0, 120], [0, 0]]
    );
    assert_eq!(
        sticks(|inputs| press(inputs, KeyCode::Left)),
        [[0, 0], [-120, 0]]
    );
    let pads = |inputs: &mut Inputs| {
        inputs.begin(
            inputs.viewport,
            [0.1, 0.5].map(|x| Pad {
                stick: vec2(x, 0.0),
                ..Pad::default()
            }),
        );
    };
    assert_eq!(
        sticks(pads),
        [[0, 0], [60, 0]],
        "the first is within its dead zone"
    );
    let drag_from_the_top = |inputs: &mut Inputs| {
        inputs.touch_event(TouchPhase::Started, 1, 50.0, 400.0);
        inputs.touch_event(TouchPhase::Moved, 1, 50.0, 500.0);
    };
    assert_eq!(sticks(drag_from_the_top), [[0, 0], [0, -120]]);
}

#[test]
fn up_is_towards_the_rival_from_either_seat() {
    let mut hands = Hands::new(Share::All, 1.0);
    hands.read(FRAME, |inputs| press(inputs, KeyCode::Up));
    assert_eq!(
        Seat::BOTH.map(|seat| hands.controls.input(&hands.world, seat, seat).stick),
        [[0, 120], [0, -120]]
    );
}

/// A WebSocket as the page keeps it: messages wait until a frame reads them.
#[derive(Default)]
struct Socket {
    id: u64,
    inbox: VecDeque<Vec<u8>>,
    outbox: Vec<Vec<u8>>,
}

impl Transport for Rc<RefCell<Socket>> {
    fn receive(&mut self, now: Duration, endpoint: &mut dyn Endpoint) {
        self.borrow_mut()
            .inbox
            .drain(..)
            .for_each(|datagram| endpoint.handle_datagram(now, &datagram));
    }

    fn send(&mut self, now: Duration, endpoint: &mut dyn Endpoint) {
        while let Some(datagram) = endpoint.poll_transmit(now) {
            self.borrow_mut().outbox.push(datagram.to_vec());
        }
    }
}

/// Two tabs that open one room's link, and a real server, under a virtual clock.
struct Tabs {
    now: Duration,
    server: Server,
    tabs: [(Online, Rc<RefCell<Socket>>); 2],
}

impl Tabs {
    fn new() -> Self {
        let rules = Rules::from_toml("[match]\ntime_limit = 8").unwrap();
        let tabs = [1, 2].map(|id| {
            let socket = Rc::new(RefCell::new(Socket {
                id: id.into(),
                ..Socket::default()
            }));
            let (goal, name) = (
                Goal::Play("friday".parse().ok()),
                Name::lossy(&format!("tab {id}")),
            );
            (
                Online::new(
                    goal,
                    name,
                    &Options::default(),
                    [id; 32],
                    Box::new(socket.clone()),
                ),
                socket,
            )
        });
        Self {
            now: Duration::ZERO,
            server: Server::new(
                Config {
                    rules,
                    ..Config::default()
                },
                [9; 32],
            ),
            tabs,
        }
    }

    /// Only the tabs that are shown get frames.
    fn run(&mut self, seconds: u32, shown: [bool; 2]) -> [Status; 2] {
        let address = |socket: &Socket| Address::WebSocket {
            ip: [127, 0, 0, 1].into(),
            id: socket.id,
        };
        for _ in 0..60 * seconds {
            self.now += FRAME;
            for ((game, socket), _) in self.tabs.iter_mut().zip(shown).filter(|(_, shown)| *shown) {
                game.advance(self.now, &mut |world, _| Input {
                    stick: [(world.tick() / 9) as i8 % 120, 70],
                    fire: true,
                    aim: [0; 2],
                });
                let from = address(&socket.borrow());
                socket
                    .borrow_mut()
                    .outbox
                    .drain(..)
                    .for_each(|datagram| self.server.handle_datagram(self.now, from, &datagram));
            }
            self.server.handle_timeout(self.now);
            while let Some((to, datagram)) = self.server.poll_transmit(self.now) {
                if let Some((_, socket)) = self
                    .tabs
                    .iter()
                    .find(|(_, socket)| address(&socket.borrow()) == to)
                {
                    socket.borrow_mut().inbox.push_back(datagram.to_vec());
                }
            }
        }
        self.tabs
            .each_mut()
            .map(|(game, _)| game.session().status())
    }

    fn play_to_the_time_limit(&mut self) {
        let [first, second] = self.run(12, [true; 2]);
        assert!(
            matches!(first, Status::Ended(verdict) if verdict.ticks == 480),
            "{first:?}"
        );
        assert_eq!(first, second);
    }
}

#[test]
fn a_tab_hidden_for_20_seconds_plays_on_and_both_sides_agree() {
    let mut tabs = Tabs::new();
    assert_eq!(tabs.run(5, [true; 2]), [Status::Playing; 2]);
    assert_eq!(tabs.run(20, [false, true])[1], Status::Paused);
    assert_eq!(tabs.run(1, [true; 2]), [Status::Playing; 2]);
    tabs.play_to_the_time_limit();
}

#[test]
fn a_tab_hidden_for_too_long_learns_the_same_result_as_its_rival() {
    let mut tabs = Tabs::new();
    tabs.run(5, [true; 2]);
    let result = tabs.run(45, [false, true])[1];
    assert!(
        matches!(result, Status::Ended(verdict) if verdict.reason == carom_net::Reason::Timeout)
    );
    assert_eq!(tabs.run(2, [true; 2]), [result; 2]);
}

#[test]
fn a_friend_waits_while_the_rooms_maker_is_away_sending_the_link() {
    let mut tabs = Tabs::new();
    assert_eq!(tabs.run(2, [true, false])[0], Status::Waiting);
    *tabs.tabs[0].1.borrow_mut() = Socket {
        id: 3,
        ..Socket::default()
    };
    tabs.run(2, [false; 2]);
    assert_eq!(tabs.run(300, [false, true])[1], Status::Waiting);
    assert!(
        tabs.run(2, [true; 2])
            .iter()
            .all(|status| matches!(status, Status::Countdown(_)))
    );
    tabs.play_to_the_time_limit();
}
