//! Two GGRS sessions that talk directly to each other.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use carom_net::netem::Pipe;
use carom_net::{CHECK_INTERVAL, Netcode};
use carom_sim::{HeapWorld, Input, Seat};
use ggrs::{
    DesyncDetection, GgrsEvent, GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType,
    SessionBuilder, SessionState,
};

use super::Match;
use super::meter::Meter;
use super::setup::{self, INPUT_DELAY, Setup};

#[derive(Clone, Copy, PartialEq)]
pub enum Settings {
    Default,
    /// With Carom's prediction window and checksum interval.
    Matched,
}

struct Game;

impl ggrs::Config for Game {
    type Input = Input;
    type InputPredictor = ggrs::PredictRepeatLast;
    /// The worlds stay in `Player::saved`, where saving allocates nothing.
    type State = ();
    type Address = Seat;
}

#[derive(Default)]
struct Mail {
    arrived: Vec<Vec<u8>>,
    sent: Vec<Vec<u8>>,
}

/// What GGRS's own UDP socket does, less the system calls.
struct Socket {
    rival: Seat,
    mail: Rc<RefCell<Mail>>,
}

impl NonBlockingSocket<Seat> for Socket {
    fn send_to(&mut self, message: &Message, _: &Seat) {
        let datagram = bincode::serialize(message).expect("a message can be encoded");
        self.mail.borrow_mut().sent.push(datagram);
    }

    fn receive_all_messages(&mut self) -> Vec<(Seat, Message)> {
        let decode = |datagram: &Vec<u8>| Some((self.rival, bincode::deserialize(datagram).ok()?));
        self.mail
            .borrow()
            .arrived
            .iter()
            .filter_map(decode)
            .collect()
    }
}

struct Player {
    seat: Seat,
    session: P2PSession<Game>,
    mail: Rc<RefCell<Mail>>,
    inputs: Vec<Input>,
    world: HeapWorld,
    saved: Vec<HeapWorld>,
    /// Ticks that GGRS has asked us to sit out, so that the rival can catch up.
    skips: u32,
    disconnected: bool,
}

impl Player {
    fn new(setup: &Setup, settings: Settings, seat: Seat) -> Result<Self> {
        let rival = seat.other();
        let mut builder = SessionBuilder::new()
            .with_input_delay(INPUT_DELAY as usize)
            .add_player(PlayerType::Local, seat.index())?
            .add_player(PlayerType::Remote(rival), rival.index())?;
        if settings == Settings::Matched {
            builder = builder
                .with_max_prediction_window(Netcode::ROLLBACK.window as usize)
                .with_desync_detection_mode(DesyncDetection::On {
                    interval: CHECK_INTERVAL,
                });
        }
        let mail = Rc::<RefCell<Mail>>::default();
        let session = builder.start_p2p_session(Socket {
            rival,
            mail: mail.clone(),
        })?;
        let world = HeapWorld::sized_for(&setup::game());
        let saved = vec![world.clone(); session.max_prediction() + 2];
        Ok(Self {
            seat,
            session,
            mail,
            inputs: setup.inputs(seat),
            world,
            saved,
            skips: 0,
            disconnected: false,
        })
    }

    fn tick(&mut self, meter: &mut Meter) -> Result<()> {
        let frame = self.session.current_frame();
        let requests = meter.library(|| {
            self.session
                .add_local_input(self.seat.index(), self.inputs[frame as usize])?;
            self.session.advance_frame()
        })?;
        meter.stalled_ticks += u64::from(self.session.current_frame() == frame);

        let start = Instant::now();
        requests.into_iter().for_each(|request| self.obey(request));
        meter.game += start.elapsed();
        Ok(())
    }

    fn obey(&mut self, request: GgrsRequest<Game>) {
        let slots = self.saved.len();
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                self.saved[frame as usize % slots].clone_from(&self.world);
                let checked = matches!(self.session.desync_detection(), DesyncDetection::On { interval } if (frame as u32).is_multiple_of(interval));
                cell.save(
                    frame,
                    Some(()),
                    checked.then(|| self.world.checksum().into()),
                );
            }
            GgrsRequest::LoadGameState { frame, .. } => {
                self.world.restore(&self.saved[frame as usize % slots])
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                self.world.step([inputs[0].0, inputs[1].0], |_| {})
            }
        }
    }

    fn read_events(&mut self) -> Result<()> {
        for event in self.session.events() {
            match event {
                GgrsEvent::WaitRecommendation { skip_frames } => self.skips = skip_frames,
                GgrsEvent::Disconnected { .. } => self.disconnected = true,
                GgrsEvent::DesyncDetected { frame, .. } => {
                    bail!("GGRS found a desync at frame {frame}")
                }
                _ => {}
            }
        }
        Ok(())
    }
}

pub struct GgrsMatch {
    players: [Player; 2],
    /// From each seat to the other.
    pipes: [Pipe; 2],
}

impl GgrsMatch {
    pub fn new(setup: &Setup, settings: Settings) -> Result<Self> {
        let [zero, one] = Seat::BOTH.map(|seat| Player::new(setup, settings, seat));
        Ok(Self {
            players: [zero?, one?],
            pipes: [0, 1].map(|seed| setup.pipe(1, seed)),
        })
    }
}

impl Match for GgrsMatch {
    fn tick(&mut self, now: Duration, meter: &mut Meter) -> Result<()> {
        // Both start on the same tick, which spares GGRS from having to even them out.
        let playing = self.is_playing();
        for player in &mut self.players {
            let from_rival = &mut self.pipes[player.seat.other()];
            player.mail.borrow_mut().arrived =
                std::iter::from_fn(|| from_rival.receive(now)).collect();
            if playing && player.skips == 0 {
                player.tick(meter)?;
            } else {
                player.skips = player.skips.saturating_sub(1);
                meter.library(|| player.session.poll_remote_clients());
            }
            player.read_events()?;
        }
        for player in &self.players {
            for datagram in player.mail.borrow_mut().sent.drain(..) {
                meter.sent(&datagram);
                self.pipes[player.seat].send(now, &datagram);
            }
        }
        Ok(())
    }

    fn is_playing(&self) -> bool {
        self.players.iter().all(|player| {
            player.session.current_state() == SessionState::Running && !player.disconnected
        })
    }
}
