//! A match, from a seat.

use std::time::Duration;

use super::Status;
use crate::{
    game::{Game, GameInfo},
    protocol::{Seating, ToServer},
    rollback::{Netcode, Peer, frame},
    transport::Connection,
};

pub(super) struct Player<G: Game> {
    seat: usize,
    pub peer: Peer<G>,
    max_ticks: u32,
    /// When the first tick is due; none until the seat is first taken.
    start: Option<Duration>,
    /// Where the match stood when the seat was last taken.
    seating: Seating,
    /// How many of our reports the server has been sent, or does not need.
    reported: usize,
    /// The ticks that an earlier program in this seat may have had.
    inherited: u32,
}

impl<G: Game> Player<G> {
    pub fn new(game: G, info: &GameInfo, seats: usize, seat: usize, netcode: Netcode) -> Self {
        Self {
            seat,
            peer: Peer::seated(game, info.clone(), seats, seat, netcode),
            max_ticks: info.max_ticks(),
            start: None,
            seating: Seating::default(),
            reported: 0,
            inherited: 0,
        }
    }

    /// Takes the seat, or takes it back on a new connection.
    pub fn sit(&mut self, now: Duration, seating: Seating, round_trip: Duration) {
        if seating.term != self.seating.term {
            self.peer.unlog();
        }
        (self.seating, self.reported) = (seating, seating.reports as usize);
        self.peer.resume(seating.logged);
        if self.start.is_none() {
            self.inherited = seating.confirmed;
            self.peer.confirmed.quiet_until = seating.confirmed;
            self.peer.set_latency(round_trip.as_secs_f64());
            // So that each input reaches the server as its tick falls due there.
            let delay = Duration::from_secs_f64(self.peer.clock.tick) * self.peer.stats().delay;
            let countdown = Duration::from_millis(seating.countdown.into());
            let start = now + (countdown + delay.min(countdown)).saturating_sub(round_trip);
            self.peer.start_at(start);
            self.start = Some(start);
        }
    }

    /// Whether it holds every tick that was ever confirmed to this seat.
    pub fn is_whole(&self) -> bool {
        self.start.is_some() && self.peer.log.ticks() >= self.inherited
    }

    /// Takes a frame of the log, and says whether it confirmed anything.
    #[inline]
    pub fn read_frame(&mut self, mut frame: &[u8]) -> bool {
        let before = self.peer.log.ticks();
        if let Some(first) = frame::read_tick(&mut frame, before)
            .filter(|&first| first <= before.min(self.max_ticks))
        {
            // One that is malformed is as good as lost.
            _ = self
                .peer
                .read_block(first, frame, first < self.seating.logged);
        }
        self.peer.log.ticks() > before
    }

    pub fn handle_lead(&mut self, lead: i16, round_trip: Duration) {
        self.peer.handle_lead(lead);
        self.peer.set_latency(round_trip.as_secs_f64());
    }

    #[inline]
    pub fn advance(
        &mut self,
        now: Duration,
        mut controls: impl FnMut(&G, usize) -> G::Input,
        connection: Option<&mut Connection>,
    ) {
        let Some(connection) = connection else { return };
        if self.peer.is_absent() {
            self.peer.set_latency(connection.round_trip().as_secs_f64());
        }
        self.peer.advance(now, |game| controls(game, self.seat));
        while let Some(report) = self.peer.reports().get(self.reported) {
            connection.send(&ToServer::Report(report.clone()));
            self.reported += 1;
        }
    }

    pub fn status(&self, now: Duration) -> Status {
        match self.start {
            _ if self.peer.is_loading() || self.peer.log.ticks() < self.seating.confirmed => {
                Status::Reconnecting
            }
            // The input delay puts the start a little later, which must not show as another second.
            Some(start) if now < start => Status::Countdown(
                (start - now).min(Duration::from_millis(self.seating.countdown.into())),
            ),
            _ if self.peer.is_absent() => Status::Absent,
            _ if self.peer.is_paused() => Status::Paused,
            _ => Status::Playing,
        }
    }
}
