//! One player's side of a match.

mod traffic;

use std::{collections::VecDeque, time::Duration};

use super::{Clock, Confirmed, Netcode, Notice, frame::Mac, pace::Exchange};
use crate::{
    game::{Game, GameInfo, Log, MAX_SEATS, Packed, Report},
    transport::Urgency,
};

/// A stall of this long is a pause, not jitter.
const PAUSE: Duration = Duration::from_millis(334);
/// The match that is logged with no allocation. A longer one grows its log now and then.
const RESERVED: Duration = Duration::from_secs(600);
/// How many ticks early a player who was absent aims, so as to be sure of getting back in.
const RETURN_MARGIN: u32 = 2;

/// A [`Peer`]'s figures: two live ones, and totals for the match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PeerStats {
    /// Ticks between reading an input and running it.
    pub delay: u32,
    /// Ticks that the latest rollback ran again.
    pub rollback_depth: u32,
    /// Corrections of a wrong prediction.
    pub rollbacks: u64,
    /// Ticks' worth of time spent waiting for others' inputs.
    pub stalled_ticks: u64,
    /// Ticks for which this player was logged as absent.
    pub absent_ticks: u64,
}

/// One player's side of a game. [`Client`](crate::Client) and [`Direct`](crate::Direct) are built
/// on it, and two can play over any transport of yours that carries their frames and paces.
///
/// It keeps two copies of the game. The confirmed one runs only logged ticks. The predicted one
/// runs ahead of it on guesses, and a rollback copies the first over the second and runs it again.
pub struct Peer<G: Game> {
    seat: usize,
    info: GameInfo,
    netcode: Netcode,
    pub(crate) log: Log,
    /// The most ticks for which a server has vouched, and its code for those.
    pub(crate) proof: (u32, Mac),
    /// Our inputs that the other end has not logged yet, from tick `first_unlogged` on.
    unlogged: VecDeque<u64>,
    first_unlogged: u32,
    /// With no server: how many of our inputs the other peer is known to hold.
    acknowledged: Option<u32>,
    urgency: Urgency,
    /// Whether ticks from before the seat was taken back have yet to be run.
    resuming: bool,

    pub(crate) confirmed: Confirmed<G>,
    predicted: G,
    predicted_tick: u32,
    /// For each seat, the tick from which its input was guessed, and the guess.
    guesses: [(u32, Option<u64>); MAX_SEATS],
    mispredicted: bool,

    pub(crate) clock: Clock,
    exchange: Exchange,
    /// The ticks that an input takes from one player to another, once that is known.
    latency: Option<f64>,
    window: u32,
    /// Ticks lost to the current stall, if there is one.
    stall: Option<u32>,
    stats: PeerStats,
}

impl<G: Game> Peer<G> {
    /// One side of a game for two, whose first tick is due at `start`. Any seat but 0 is seat 1.
    pub fn new(game: G, seat: usize, netcode: Netcode, start: Duration) -> Self {
        let info = GameInfo {
            absence: crate::Absence::PAUSE,
            ..GameInfo::of::<G>()
        };
        let mut peer = Self::seated(game, info, 2, seat.min(1), netcode);
        peer.acknowledged = Some(0);
        peer.start_at(start);
        peer
    }

    /// A peer whose clock has not started.
    pub(crate) fn seated(
        game: G,
        info: GameInfo,
        seats: usize,
        seat: usize,
        netcode: Netcode,
    ) -> Self {
        let mut log = Log::new(seats, info.input_bytes);
        log.reserve(info.ticks_in(RESERVED));
        Self {
            seat,
            netcode,
            log,
            proof: Default::default(),
            unlogged: VecDeque::with_capacity(256),
            first_unlogged: 0,
            acknowledged: None,
            resuming: false,
            urgency: Urgency::Idle,
            confirmed: Confirmed::new(game.clone()),
            predicted: game,
            predicted_tick: 0,
            guesses: [(0, Some(G::Input::default().pack())); MAX_SEATS],
            mispredicted: false,
            clock: Clock::new(Duration::MAX, info.tick_rate),
            exchange: Exchange::default(),
            latency: None,
            window: netcode.window_for(&info),
            stall: None,
            stats: PeerStats {
                delay: netcode.delay_for(&info, None, 1),
                ..PeerStats::default()
            },
            info,
        }
    }

    /// Makes the next tick due at this time.
    pub(crate) fn start_at(&mut self, start: Duration) {
        self.clock.restart(start);
        // Nobody can have meant anything for the ticks inside the delay, so these can go at once.
        self.fill_to(self.stats.delay);
    }

    /// Goes on from where a server's log stands: it has this many of our ticks, which it will send.
    pub(crate) fn resume(&mut self, logged: u32) {
        let count = logged.saturating_sub(self.first_unlogged);
        self.unlogged
            .drain(..self.unlogged.len().min(count as usize));
        self.first_unlogged += count;
        self.resuming |= count > 0;
        self.mispredicted |= count > 0 && self.predicted_tick > self.log.lengths()[self.seat];
        self.urgency = Urgency::Now;
    }

    /// Takes back what was logged but not confirmed, for a server that has only the confirmed ticks.
    pub(crate) fn unlog(&mut self) {
        let confirmed = self.log.ticks();
        for tick in (confirmed..self.first_unlogged).rev() {
            let logged = self.log.get(tick, self.seat);
            self.unlogged
                .push_front(logged.unwrap_or(G::Input::default().pack()));
        }
        self.log.drop_unconfirmed();
        for (from, _) in &mut self.guesses {
            *from = confirmed.min(*from);
        }
        self.first_unlogged = confirmed;
        self.mispredicted |= self.predicted_tick > confirmed;
    }

    /// Whether the log has yet to reach what a server already held of our seat.
    pub(crate) fn is_loading(&self) -> bool {
        self.log.lengths()[self.seat] < self.first_unlogged
    }

    /// Whether we are logged as absent, as far as we have heard.
    pub(crate) fn is_absent(&self) -> bool {
        self.log.is_absent(self.seat)
    }

    /// Confirms up to `tick` at once, as far as the log goes, and cancels every prediction.
    pub(crate) fn finish(&mut self, tick: u32) {
        self.confirmed.run_to(&self.log, tick);
        self.predicted.clone_from(&self.confirmed.run.game);
        self.confirmed.notices.cancel_before(u32::MAX);
    }

    /// Runs the ticks that are due. `controls` is asked once for each new input, given the game as
    /// it is shown.
    pub fn advance(&mut self, now: Duration, mut controls: impl FnMut(&G) -> G::Input) {
        if self.resuming {
            if self.log.ticks() > self.predicted_tick {
                self.run_to(self.log.ticks());
            }
            self.resuming = self.is_loading();
            if self.resuming {
                return;
            }
        }
        if self.is_absent() {
            self.overtake(now);
        }
        if self.mispredicted
            || self.confirmed.run.tick() < self.predicted_tick.min(self.log.ticks())
        {
            self.run_to(self.predicted_tick);
        }
        if self.stall.is_some() {
            self.wait(now);
        }
        self.clock.forgive(now);
        while self.predicted_tick < self.info.max_ticks() && self.clock.is_due(now) {
            while self.given() <= self.predicted_tick + self.stats.delay {
                self.unlogged.push_back(controls(&self.predicted).pack());
                self.urgency = Urgency::Now;
            }
            if self.has_reached_horizon() {
                return self.wait(now);
            }
            self.stall = None;
            self.clock.pass(1);
            self.run_to(self.predicted_tick + 1);
        }
    }

    /// How many ticks we have an input for.
    #[inline]
    fn given(&self) -> u32 {
        self.first_unlogged + self.unlogged.len() as u32
    }

    fn fill_to(&mut self, ticks: u32) {
        while self.given() < ticks {
            self.unlogged.push_back(G::Input::default().pack());
            self.urgency = Urgency::Now;
        }
    }

    #[inline]
    fn has_reached_horizon(&self) -> bool {
        let is_clear = self.stall.is_none() && self.predicted_tick < self.log.ticks() + self.window;
        !is_clear && self.predicted_tick >= self.horizon()
    }

    /// The tick at which prediction must stop. After a pause, a side that is ahead waits on until
    /// all are level, since a frozen picture hides that correction for free.
    fn horizon(&self) -> u32 {
        let others = self
            .log
            .lengths()
            .iter()
            .enumerate()
            .filter(|other| other.0 != self.seat);
        let known = others.map(|other| *other.1).min().unwrap_or(0);
        let level =
            || (self.latency.unwrap_or(0.0) - f64::from(self.stats.delay)).ceil() as u32 + 1;
        known
            + if self.is_paused() {
                self.window.min(level())
            } else {
                self.window
            }
    }

    /// Lets whole ticks go by while another's input is missing. The next one stays due.
    fn wait(&mut self, now: Duration) {
        let lost = self.clock.overdue(now) as u32;
        self.clock.pass(lost);
        self.stats.stalled_ticks += u64::from(lost);
        self.stall = Some(self.stall.unwrap_or(0).saturating_add(lost));
        if self.is_paused() {
            self.exchange = Exchange::default();
        }
    }

    /// Jumps to where our next input will reach the server before its tick is logged without it.
    fn overtake(&mut self, now: Duration) {
        let in_time =
            self.first_unlogged + self.latency.unwrap_or(0.0).ceil() as u32 + RETURN_MARGIN;
        let tick = in_time
            .saturating_sub(self.stats.delay)
            .min(self.log.ticks() + self.window);
        if tick > self.predicted_tick + 1 {
            self.fill_to(tick + self.stats.delay);
            self.run_to(tick);
            self.clock.restart(now);
            self.stall = None;
        }
    }

    /// Brings the confirmed game as near to `tick` as the log allows, and the predicted one to it.
    fn run_to(&mut self, tick: u32) {
        let (before, was_decided) = (self.confirmed.run.tick(), self.confirmed.run.is_decided());
        if before < self.log.ticks() {
            self.confirmed.run_to(&self.log, tick);
        }
        let confirmed = self.confirmed.run.tick();
        let roll_back = std::mem::take(&mut self.mispredicted) && !was_decided;
        if roll_back {
            self.stats.rollbacks += 1;
            self.stats.rollback_depth = self.predicted_tick - before;
        }
        if roll_back || self.predicted_tick < confirmed {
            self.predicted.clone_from(&self.confirmed.run.game);
            self.predicted_tick = confirmed;
        }
        // Past an outcome the game stands still, and inputs go on in case it proves wrong.
        while self.predicted_tick < tick && self.predicted.outcome().is_none() {
            self.predict();
        }
        self.predicted_tick = tick;
        if confirmed > before {
            self.confirmed.notices.cancel_before(confirmed);
        }
    }

    #[inline]
    fn predict(&mut self) {
        let (tick, mut inputs) = (self.predicted_tick, [None; MAX_SEATS]);
        for (seat, &logged) in self.log.lengths().iter().enumerate() {
            let bits = if tick < logged {
                self.log.get(tick, seat)
            } else if seat == self.seat {
                self.unlogged.get((tick - logged) as usize).copied()
            } else {
                self.guesses[seat].1
            };
            inputs[seat] = bits.map(G::Input::unpack);
        }
        self.predicted_tick += 1;
        self.predicted.step(&inputs[..self.log.seats()], |event| {
            self.confirmed.notices.predict(tick + 1, event)
        });
    }

    /// Holds what has just been logged against what the predicted game ran on.
    #[inline]
    fn check_guesses(&mut self) {
        let (log, predicted) = (&self.log, self.predicted_tick);
        for (seat, &logged) in log.lengths().iter().enumerate() {
            let (from, guess) = self.guesses[seat];
            if seat == self.seat {
                for tick in self.first_unlogged..logged {
                    let (sent, kept) = (self.unlogged.pop_front(), log.get(tick, seat));
                    self.mispredicted |= tick < predicted && sent != kept;
                    self.stats.absent_ticks += u64::from(kept.is_none());
                    self.first_unlogged += 1;
                }
            } else if logged > from {
                let next = log
                    .get(logged - 1, seat)
                    .map(|last| G::predict(G::Input::unpack(last)).pack());
                self.mispredicted |= logged < predicted && next != guess
                    || (from..logged.min(predicted)).any(|tick| log.get(tick, seat) != guess);
                self.guesses[seat] = (logged, next);
            }
        }
    }

    /// Takes a measurement of the seconds that an input needs from one player to another.
    pub(crate) fn set_latency(&mut self, seconds: f64) {
        let ticks = seconds / self.clock.tick;
        // The first measurement sets the delay, and later ones move it by a tick at most.
        let steps = if self.latency.is_none() && self.predicted_tick == 0 {
            Netcode::MAX_DELAY
        } else {
            1
        };
        self.latency = Some(self.latency.map_or(ticks, |old| old + (ticks - old) / 4.0));
        for _ in 0..steps {
            self.stats.delay = self
                .netcode
                .delay_for(&self.info, self.latency, self.stats.delay);
        }
    }

    /// Fixes the input delay from now on, or lets it follow the link.
    pub fn set_delay(&mut self, delay: Option<u32>) {
        self.netcode.delay = delay;
        self.stats.delay = self.netcode.delay_for(&self.info, None, self.stats.delay);
    }

    /// When [`advance`](Self::advance) next has work, if no frame arrives first.
    #[inline]
    pub fn poll_timeout(&self) -> Duration {
        if self.is_paused() || self.is_loading() || self.is_at_limit() {
            Duration::MAX
        } else {
            self.clock.deadline(self.stall.is_some().into())
        }
    }

    /// Whether the match has lasted as long as one can.
    pub(crate) fn is_at_limit(&self) -> bool {
        self.predicted_tick >= self.info.max_ticks()
    }

    /// The next notice of an event.
    #[inline]
    pub fn poll_event(&mut self) -> Option<Notice<G::Event>> {
        self.confirmed.notices.queue.pop_front()
    }

    /// The game to show.
    pub fn predicted(&self) -> &G {
        &self.predicted
    }

    /// The game as of the last confirmed tick.
    pub fn confirmed(&self) -> &G {
        &self.confirmed.run.game
    }

    /// Every claim and checkpoint of the confirmed game. Two peers' lists differ only after a desync.
    pub fn reports(&self) -> &[Report] {
        &self.confirmed.reports
    }

    /// The inputs that both ends hold.
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// Whether the game has stood still for long enough to tell the player.
    #[inline]
    pub fn is_paused(&self) -> bool {
        self.stall
            .is_some_and(|lost| lost >= self.info.ticks_in(PAUSE))
    }

    /// How far the clock is towards the next tick, from 0 to 1.
    pub fn phase(&self, now: Duration) -> f32 {
        self.clock.phase(now)
    }

    /// The delay, rollbacks and stalls.
    pub fn stats(&self) -> PeerStats {
        self.stats
    }

    /// Whether nothing has grown past its bound, and the ticks are in order.
    pub(crate) fn is_sound(&self) -> bool {
        let most_unlogged = 4 * (self.info.tick_rate + Netcode::MAX_DELAY);
        self.unlogged.len() as u32 <= most_unlogged
            && self.confirmed.run.tick() <= self.log.ticks()
            && self.log.lengths()[self.seat] <= self.first_unlogged
            && self.predicted_tick <= self.given()
    }
}
