//! Sends the log out. A player who is up to date gets it in frames. Whatever does not fit in one,
//! and all that a spectator gets, goes as reliable messages, at the rate that the path carries.

use std::{ops::Range, time::Duration};

use carom_netcode::{
    GameInfo, Log, Report, Urgency,
    internal::{
        MAX_FRAME, ToClient,
        frame::{self, MAX_BLOCK_TICKS, MAX_UNACKNOWLEDGED, Mac},
    },
};

use super::{Clock, Match, Phase};
use crate::{
    limits::MAX_BACKLOG,
    receipts::Chain,
    sessions::{SessionId, Sessions, State},
};

/// Ticks of catching up that all spectators together may be sent in one sweep, and that a player
/// may for one packet, so that a crowd arriving at once holds up no match.
pub(crate) const SPECTATOR_BUDGET: u32 = 20_000;
const PLAYER_BUDGET: u32 = 2048;
/// How often a spectator who is up to date is sent more.
const SPECTATOR_INTERVAL: Duration = Duration::from_millis(100);
/// Ticks that a seat's inputs may run past its last checkpoint. Saying nothing is then stalling.
pub(super) const MAX_UNREPORTED_TICKS: u32 = 600;
/// One input's lead counts for this many microseconds at most, either way.
const MAX_LEAD_SAMPLE: i64 = 250_000;

/// Where one connection of a player stands in the log.
#[derive(Default)]
pub(super) struct Feed {
    /// The confirmed ticks that the player is known to hold.
    pub acknowledged: u32,
    /// Those, and the ticks that have been queued as messages. Frames start here.
    sent: u32,
    /// Before this tick, the player may not know its own inputs.
    own_from: u32,
    /// As of the last frame: the shortest of the other seats, their sum, and the clock.
    framed: [u32; 3],
    /// The length that the seat's log may reach before it must report again.
    pub report_limit: u32,
    /// The end of its newest inputs, the sum and count of their leads, and when those are next told.
    newest: u32,
    leads: (i32, i32),
    next_pace: u32,
    ack_due: bool,
    /// Whether the last frame could not hold every confirmed tick.
    overflowed: bool,
    /// Whether the result has been queued.
    pub told: bool,
}

impl Feed {
    /// Starts again for a new connection, which excuses none of the reports that are owed.
    pub fn restart(&mut self, held: u32, logged: u32, settled_tick: u32) {
        *self = Self {
            acknowledged: held,
            sent: held,
            own_from: logged,
            // An outcome lifts the limit, but only the new connection's counts.
            report_limit: (self.report_limit.min(logged + MAX_UNREPORTED_TICKS))
                .max(settled_tick + MAX_UNREPORTED_TICKS),
            ..Self::default()
        };
    }

    /// Takes an acknowledgement, and says whether the player is near enough for its ticks to be read.
    #[inline]
    pub fn acknowledge(&mut self, ticks: u32, log: &Log) -> bool {
        let confirmed = log.ticks();
        if ticks <= confirmed {
            self.acknowledged = self.acknowledged.max(ticks);
            self.sent = self.sent.max(ticks);
        }
        confirmed - self.acknowledged < MAX_UNACKNOWLEDGED
    }

    /// Notes inputs that reach up to `end`. Twice a second it gives their mean lead.
    #[inline]
    pub fn note_inputs(&mut self, now: Duration, end: u32, clock: &Clock) -> Option<i16> {
        self.ack_due = true;
        if end <= self.newest || end > clock.input_limit() || clock.due == 0 {
            return None;
        }
        self.newest = end;
        let lead = clock
            .lead_of(end - 1, now)
            .clamp(-MAX_LEAD_SAMPLE, MAX_LEAD_SAMPLE);
        self.leads = (self.leads.0 + lead as i32, self.leads.1 + 1);
        (end >= self.next_pace).then(|| {
            self.next_pace = end + clock.rate / 2;
            let (sum, count) = std::mem::take(&mut self.leads);
            (sum / count / 100) as i16
        })
    }

    pub fn note_report(&mut self, report: &Report, log: &Log, info: &GameInfo) {
        self.report_limit = match report {
            Report::Claim(_) => self.report_limit,
            Report::Checkpoint(checkpoint) => self
                .report_limit
                .max(checkpoint.tick.min(log.ticks()) + MAX_UNREPORTED_TICKS),
            Report::Outcome(_) => info.max_ticks(),
        };
    }

    pub fn is_sound(&self, log: &Log) -> bool {
        self.acknowledged <= self.sent
            && self.sent <= log.ticks()
            && self.sent <= self.acknowledged + MAX_UNACKNOWLEDGED
    }
}

impl Match {
    /// The shortest of the other seats' logs, and the sum of their lengths.
    #[inline]
    fn others(&self, seat: usize) -> (u32, u32) {
        let others = self
            .log
            .lengths()
            .iter()
            .enumerate()
            .filter(|other| other.0 != seat);
        others.fold((u32::MAX, 0), |(shortest, sum), (_, &length)| {
            (shortest.min(length), sum + length)
        })
    }

    /// A frame goes when every other seat has a new tick, which makes one a tick. If one of them
    /// is late, the rest are still sent on every second tick.
    #[inline]
    pub fn urgency(&self, seat: usize) -> Urgency {
        let (feed, (shortest, sum)) = (&self.seats[seat].feed, self.others(seat));
        if feed.told {
            Urgency::Idle
        } else if shortest > feed.framed[0]
            || sum > feed.framed[1] && self.clock.due >= feed.framed[2] + 2
        {
            Urgency::Now
        } else if feed.ack_due
            || sum > feed.framed[1]
            || feed.acknowledged < shortest.min(self.log.lengths()[seat])
        {
            Urgency::Soon
        } else {
            Urgency::Idle
        }
    }

    #[inline]
    pub fn write_frame(&mut self, seat: usize, out: &mut Vec<u8>) {
        let is_withheld = self.seats[seat].is_withheld;
        let ((shortest, sum), feed, confirmed) = (
            self.others(seat),
            &mut self.seats[seat].feed,
            self.log.ticks(),
        );
        (feed.framed, feed.ack_due) = ([shortest, sum, self.clock.due], false);
        feed.overflowed = confirmed - feed.sent > MAX_BLOCK_TICKS;
        if !feed.overflowed && !feed.told && !is_withheld {
            frame::write_tick(feed.sent, out);
            let sender = (feed.sent >= feed.own_from).then_some(seat);
            let room = MAX_FRAME - size_of::<Mac>();
            let complete = frame::write_block(&self.log, feed.sent..u32::MAX, sender, out, room);
            feed.overflowed = complete < confirmed;
            if let Some(chain) = self.chain.as_mut().filter(|_| complete > feed.sent) {
                out.extend(chain.mac(&self.log, complete));
            }
        }
    }

    /// Queues what a player's frames cannot bring it.
    #[inline]
    pub(super) fn feed_player(&mut self, seat: usize, sessions: &mut Sessions) {
        let (is_over, Some(id)) = (self.is_over(), self.session(seat)) else {
            return;
        };
        if self.seats[seat].is_withheld && !is_over {
            return;
        }
        let (feed, confirmed) = (&mut self.seats[seat].feed, self.log.ticks());
        if (feed.overflowed || is_over || confirmed - feed.sent > MAX_BLOCK_TICKS) && !feed.told {
            let end = confirmed
                .min(feed.acknowledged + MAX_UNACKNOWLEDGED)
                .min(feed.sent + PLAYER_BUDGET);
            feed.sent = send_blocks(&self.log, &mut self.chain, feed.sent..end, id, sessions);
            feed.overflowed = false;
        }
    }

    /// The same, for a player who will be sent no more frames.
    pub(super) fn flush_player(&mut self, seat: usize, sessions: &mut Sessions) {
        self.seats[seat].feed.overflowed = true;
        self.feed_player(seat, sessions);
    }

    /// Sends a player the result, once the whole log is queued ahead of it. Says whether it just has.
    pub(super) fn tell_result(&mut self, seat: usize, sessions: &mut Sessions) -> bool {
        self.feed_player(seat, sessions);
        let (Phase::Ended { ending, .. }, Some(id)) = (&self.phase, self.session(seat)) else {
            return false;
        };
        let feed = &mut self.seats[seat].feed;
        let tells = !feed.told && feed.sent >= ending.verdict.ticks;
        if tells {
            feed.told = true;
            sessions.send(id, &ToClient::End(ending.clone()));
        }
        tells
    }

    /// Sends a spectator more of the log, and the result after the last of it. Then it waits for
    /// the room's next match.
    pub fn feed_spectator(
        &mut self,
        now: Duration,
        id: SessionId,
        budget: &mut u32,
        sessions: &mut Sessions,
    ) {
        let State::Watching { game, mut sent } = sessions[id].state else {
            return;
        };
        let (batch, lasting) = (
            self.spec.info.ticks_in(SPECTATOR_INTERVAL),
            self.lasting_ticks(now),
        );
        let confirmed = lasting.unwrap_or(self.log.ticks()).max(sent);
        if confirmed - sent >= batch || lasting.is_none() {
            let (before, end) = (sent, confirmed.min(sent + 2 * batch + *budget));
            sent = send_blocks(&self.log, &mut None, sent..end, id, sessions);
            *budget -= (sent - before).saturating_sub(2 * batch);
        }
        sessions[id].state = State::Watching { game, sent };
        if let Phase::Ended { ending, .. } = &self.phase
            && lasting.is_none()
            && sent == confirmed
        {
            sessions.send(id, &ToClient::End(ending.clone()));
            sessions[id].enter(now, State::AwaitingMatch);
            self.remove_spectator(id);
        }
    }
}

/// Queues confirmed ticks while the connection has room, and gives the first that it did not.
fn send_blocks(
    log: &Log,
    chain: &mut Option<Chain>,
    mut ticks: Range<u32>,
    id: SessionId,
    sessions: &mut Sessions,
) -> u32 {
    while !ticks.is_empty() && sessions[id].connection.backlog() < MAX_BACKLOG {
        let mut block = Vec::new();
        let end = frame::write_block(log, ticks.clone(), None, &mut block, usize::MAX);
        block.extend(chain.iter_mut().flat_map(|chain| chain.mac(log, end)));
        sessions.send(id, &ToClient::Log(ticks.start, block));
        ticks.start = end;
    }
    ticks.start
}
