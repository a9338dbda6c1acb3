//! The quick ways in which the duel moves its ships and visits its bullets. None changes a result.

use super::World;
use crate::engine::{self, Fate, LANES};
use crate::rules::MAX_LIVE;
use crate::{Event, Seat, Storage};

/// Bullets in one word, at a bit each, and the rows of chunks that hold them.
const WORD: usize = u64::BITS as usize;
const ROWS: usize = WORD / LANES;

/// The most words that both seats need.
const WORDS: usize = 2 * MAX_LIVE as usize / WORD;

/// With no more bullets than this in either seat, one word holds the bits of both.
const FEW: usize = WORD / 2;

/// With more words to visit than this, their bullets are worth fetching ahead.
const MANY_WORDS: usize = 8;

impl<S: Storage> World<S> {
    #[inline(always)]
    pub(super) fn move_ship(&mut self, seat: Seat) {
        let ship = &mut self.state.ships[seat];
        let start = ship.at;
        self.cache.starts[seat] = start;
        match &self.rules.ship_reach {
            Some(reach) if ship.speed <= self.rules.ship_speed() => {
                ship.at = reach.confine(start, self.cache.steering[seat].push);
                if let boxes @ 1.. = reach.boxes(start) {
                    self.slide_past(seat, boxes);
                }
            }
            _ => self.slide(seat),
        }
    }

    #[inline(never)]
    fn slide_past(&mut self, seat: Seat, boxes: u16) {
        let (at, push) = (self.cache.starts[seat], self.cache.steering[seat].push);
        let (end, probe) = (&mut self.state.ships[seat].at, self.rules.ship_probe());
        *end = probe
            .slide_past(boxes, at.wide(), push.wide(), end.wide())
            .in_range();
    }

    #[inline(never)]
    fn slide(&mut self, seat: Seat) {
        let (at, push) = (self.cache.starts[seat], self.cache.steering[seat].push);
        let end = self.rules.ship_probe().slide(at.wide(), push.wide());
        self.state.ships[seat].at = end.in_range();
    }

    /// The bullets to visit, as long as they are few; seat 0 has the high bits. It is asked before
    /// the ships move, so that the processor has the answer by the time that it must branch on it.
    #[inline(always)]
    pub(super) fn scan_few(&self) -> Option<u64> {
        let [zero, one] = self.bullets.len;
        match zero.max(one) {
            most if most <= LANES => Some(self.scan_both::<1>()),
            most if most <= FEW => Some(self.scan_both::<{ FEW / LANES }>()),
            _ => None,
        }
    }

    #[inline(always)]
    fn scan_both<const N: usize>(&self) -> u64 {
        let (rows, mut found) = (&self.bullets.pairs()[..N], 0);
        for seat in Seat::BOTH {
            let window = self
                .cache
                .broad_phase
                .window(self.state.ships[seat.other()].at);
            let live = (1 << self.bullets.len[seat]) - 1;
            found = found << FEW | window.scan(rows, seat, self.state.tick) & live;
        }
        found
    }

    #[inline(never)]
    pub(super) fn move_few(&mut self, mut found: u64, sink: &mut impl FnMut(Event)) {
        while let Some(bit) = found.checked_ilog2() {
            found ^= 1 << bit;
            self.visit(seat_one_if(bit < FEW as u32), bit as usize % FEW, sink);
        }
    }

    /// Scans all of the bullets before it visits any. That leaves one loop whose length the
    /// processor cannot guess, and not one for each word.
    #[inline(never)]
    pub(super) fn move_many(&mut self, sink: &mut impl FnMut(Event)) {
        // A stack of the words that are not zero. A word's label is twice its number, plus its seat.
        let (mut words, mut labels, mut len) = ([0; WORDS], [0_u8; WORDS], 0);
        let before = self.state.tick.wrapping_sub(1);
        for seat in [Seat::One, Seat::Zero] {
            let (rival, live) = (seat.other(), self.bullets.len[seat]);
            let (start, end) = (self.cache.starts[rival], self.state.ships[rival].at);
            let window = self.cache.broad_phase.window_along(start, end);
            let mut push = |number: usize, found: u64| {
                words[len % WORDS] = found;
                labels[len % WORDS] = (2 * number + seat.index()) as u8;
                len += usize::from(found != 0);
            };
            let rows = &self.bullets.pairs()[..live.div_ceil(LANES)];
            let (whole, rest) = rows.split_at(live / WORD * ROWS);
            for (number, rows) in whole.as_chunks::<ROWS>().0.iter().enumerate() {
                push(number, window.scan(rows, seat, before));
            }
            if !rest.is_empty() {
                let in_use = (1 << (live % WORD)) - 1;
                push(live / WORD, window.scan(rest, seat, before) & in_use);
            }
        }
        if len > MANY_WORDS {
            self.prefetch(&words[..len], &labels);
        }
        while len > 0 {
            let top = (len - 1) % WORDS;
            let (bit, label) = ((words[top] | 1).ilog2() as usize, usize::from(labels[top]));
            words[top] &= !(1 << bit);
            len -= usize::from(words[top] == 0);
            self.visit(seat_one_if(label % 2 == 1), label / 2 * WORD + bit, sink);
        }
    }

    /// Reads the first and the last bullet of each word. If they have left the cache since the last
    /// step, the processor then fetches many at once, which it cannot do between visits.
    #[inline(never)]
    fn prefetch(&self, words: &[u64], labels: &[u8]) {
        let mut sum = 0;
        for (word, &label) in words.iter().zip(labels) {
            let (seat, first) = (seat_one_if(label % 2 == 1), usize::from(label) / 2 * WORD);
            for bit in [word.trailing_zeros(), (word | 1).ilog2()] {
                sum ^= self.bullets.get(seat, first + bit as usize).bounces;
            }
        }
        core::hint::black_box(sum);
    }

    /// Settles a bullet that the broad phase picked out, without a full sweep if it can.
    #[inline(always)]
    fn visit(&mut self, seat: Seat, place: usize, sink: &mut impl FnMut(Event)) {
        let before = self.state.tick.wrapping_sub(1);
        let (slot, probe, mut targets) = self.bullet_context(seat, place, sink);
        match engine::shortcut(slot, before, probe, &mut targets) {
            Some(Fate::Flying) => {}
            Some(Fate::Ended) => self.bullets.remove(seat, place),
            None => self.fly::<true>(seat, place, sink),
        }
    }
}

#[inline(always)]
fn seat_one_if(is_one: bool) -> Seat {
    if is_one { Seat::One } else { Seat::Zero }
}
