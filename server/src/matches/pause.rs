//! The pause clock: who is keeping a match waiting, or is missing from it, and for how long.

use std::time::Duration;

use carom_netcode::{Absence, GameInfo, SeatSet, internal::Pause};

/// How long all may be away, and how long one may be absent before the rest stop counting on them.
pub(super) const AWAY: Duration = Duration::from_secs(30);
/// The most waiting that a seat can have saved up. Also the silence after which it is not heard.
pub(super) const GRACE: Duration = Duration::from_secs(1);
/// A client gives up after 40 s of silence, 10 s more than it may be away. One that has been kept
/// from the server for about that long may have given up through no fault of its own.
const EXCUSE: Duration = Duration::from_secs(7);
/// What was queued during an outage says nothing of who is still there. Being heard this long does.
pub(super) const BACK: Duration = Duration::from_secs(2);

/// A seat, as the pause clock sees it.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub logged: u32,
    pub absent: bool,
    pub silence: Duration,
    /// The confirmed ticks that it holds, and the bytes of messages that it has yet to acknowledge.
    pub acknowledged: u32,
    pub backlog: usize,
}

#[derive(Clone, Default)]
struct Account {
    /// Waiting that is free. Each tick earns twice its length, which sets the least pace.
    grace: Duration,
    /// The pause that it has used; in a game that plays on, how long it has been absent.
    used: Duration,
    /// Its last reading's acknowledgement and backlog, and when it last showed that it receives.
    received: (u32, usize, Duration),
    /// Since it was last back: the time for which the server was suspended, or heard nobody.
    unreachable: Duration,
    /// When it was last not heard.
    missed_at: Duration,
}

pub(super) struct PauseClock {
    start: Duration,
    /// How long the match had run by then, at other servers.
    age: Duration,
    checked: Duration,
    tick: Duration,
    absence: Absence,
    ticks: u32,
    accounts: Vec<Account>,
    progress_at: Duration,
    /// Time since the last progress for which nobody could be blamed.
    deserted: Duration,
    announce_at: Duration,
}

impl PauseClock {
    pub fn new(start: Duration, info: &GameInfo, seats: usize) -> Self {
        Self {
            start,
            age: Duration::ZERO,
            checked: start,
            tick: info.time_of(1),
            absence: info.absence,
            ticks: 0,
            accounts: vec![Account::default(); seats],
            progress_at: start,
            deserted: Duration::ZERO,
            announce_at: Duration::ZERO,
        }
    }

    /// Leaves the time since the last check out of every account, as the server was not running.
    pub fn wake(&mut self, now: Duration, slept: Duration) {
        self.checked = self.checked.max(now);
        for account in &mut self.accounts {
            account.unreachable += slept;
            account.missed_at = now;
        }
    }

    /// Goes on from a log of this length, with the pause that each seat had used.
    pub fn resume(&mut self, ticks: u32, age: Duration, used: impl Iterator<Item = Duration>) {
        (self.ticks, self.age) = (ticks, age);
        for (account, used) in self.accounts.iter_mut().zip(used) {
            (account.used, account.grace) = (used, GRACE);
        }
    }

    /// The seats that have been in touch for long enough that it was not just queued packets.
    pub fn steady(&self, now: Duration) -> SeatSet {
        let now = now.min(self.checked);
        (0..self.accounts.len())
            .filter(|&seat| now >= self.accounts[seat].missed_at + BACK)
            .collect()
    }

    pub fn used(&self, seat: usize) -> Duration {
        self.accounts[seat].used
    }

    /// Whether a seat may be away only because the server was.
    pub fn is_excused(&self, seat: usize) -> bool {
        self.accounts[seat].unreachable >= EXCUSE
    }

    /// Starts a newcomer's account.
    pub fn reset(&mut self, seat: usize) {
        self.accounts[seat] = Account::default();
    }

    fn allowance(&self) -> Duration {
        match self.absence {
            Absence::Pause(pause) => pause,
            Absence::PlayOn { .. } => AWAY,
        }
    }

    /// Whether a seat has used up its pause, or in a game that plays on has long been absent.
    pub fn has_expired(&self, seat: usize) -> bool {
        self.accounts[seat].used >= self.allowance()
    }

    /// Whether nobody has played for too long.
    pub fn is_deserted(&self) -> bool {
        self.deserted >= AWAY
    }

    /// Accounts for the time since the last check. Once a second in a pause, it says so.
    pub fn check(&mut self, now: Duration, seats: &[Reading]) -> Option<Pause> {
        let elapsed = now.saturating_sub(self.checked);
        self.checked = self.checked.max(now);
        let ticks = seats.iter().map(|seat| seat.logged).min().unwrap_or(0);
        let played = self.tick * (ticks - std::mem::replace(&mut self.ticks, ticks));
        if !played.is_zero() {
            (self.deserted, self.progress_at) = (Duration::ZERO, now.max(self.start));
        }
        let heard = self.listen(now, elapsed, seats);
        let behind = match self.absence {
            Absence::Pause(_) => self.charge(now, elapsed, played, seats, heard),
            Absence::PlayOn { .. } => {
                for (account, seat) in self.accounts.iter_mut().zip(seats) {
                    account.used = if seat.absent {
                        account.used + played
                    } else {
                        Duration::ZERO
                    };
                }
                SeatSet::default()
            }
        };
        if behind.is_empty() && now >= self.progress_at + GRACE {
            self.deserted += elapsed;
        }
        (now >= self.announce_at && now >= self.progress_at + GRACE / 2).then(|| {
            self.announce_at = now + Duration::from_secs(1);
            let left = |seat: usize| {
                (self.allowance() + self.accounts[seat].grace)
                    .saturating_sub(self.accounts[seat].used)
            };
            let left = behind
                .iter()
                .map(left)
                .min()
                .unwrap_or(AWAY.saturating_sub(self.deserted));
            Pause {
                seats: behind,
                left: left.as_millis() as u32,
            }
        })
    }

    /// The seats that are in touch. One that talks but does not hear is as absent as a silent one.
    fn listen(&mut self, now: Duration, elapsed: Duration, seats: &[Reading]) -> SeatSet {
        let mut heard = SeatSet::default();
        for (index, (account, seat)) in self.accounts.iter_mut().zip(seats).enumerate() {
            let (acknowledged, backlog, _) = account.received;
            let receives = seat.acknowledged != acknowledged
                || seat.backlog < backlog
                || seat.acknowledged == self.ticks && seat.backlog == 0;
            account.received = (
                seat.acknowledged,
                seat.backlog,
                if receives { now } else { account.received.2 },
            );
            heard.set(
                index,
                seat.silence < GRACE && now < account.received.2 + GRACE,
            );
        }
        for (index, account) in self.accounts.iter_mut().enumerate() {
            if !heard.contains(index) {
                account.missed_at = now;
            }
            if heard.is_empty() {
                account.unreachable += elapsed;
            } else if now >= account.missed_at + BACK {
                account.unreachable = Duration::ZERO;
            }
        }
        heard
    }

    /// Charges the seats that the match is waiting for, if anyone is there to wait, and gives them.
    fn charge(
        &mut self,
        now: Duration,
        elapsed: Duration,
        played: Duration,
        seats: &[Reading],
        heard: SeatSet,
    ) -> SeatSet {
        let all: SeatSet = (0..seats.len()).collect();
        // Between equal logs, one that is not heard is the one being waited for.
        let standing = |seat: usize| (seats[seat].logged, heard.contains(seat));
        let worst = all.iter().map(standing).min();
        let behind = all.filter(|seat| Some(standing(seat)) == worst && !heard.is_empty());
        // Being sent the match is free, for as long as that leaves it within twice its length.
        let has_time = self.age + now.saturating_sub(self.start) < 2 * self.tick * self.ticks;
        for (seat, account) in self.accounts.iter_mut().enumerate() {
            account.grace += 2 * played;
            let is_loading =
                heard.contains(seat) && self.tick * (self.ticks - seats[seat].acknowledged) > GRACE;
            if behind.contains(seat) && !(is_loading && has_time) {
                // Seats that are all there, and level, are waiting for each other.
                let share = if behind == all {
                    elapsed / all.len() as u32
                } else {
                    elapsed
                };
                account.used += share.saturating_sub(account.grace);
                account.grace = account.grace.saturating_sub(share);
            }
            account.grace = account.grace.min(GRACE);
        }
        behind
    }
}
