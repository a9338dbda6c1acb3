//! Inputs over a lossy link. Every frame repeats all that the other end has not acknowledged.
//!
//! A player sends [`Inputs`]. A server sends blocks of its log, each with a part for every seat.

use std::ops::Range;

use crate::{
    game::{Log, runs},
    transport::{
        MAX_FRAME,
        codec::{narrow, take, widen},
    },
};

/// The most ticks in a block.
pub const MAX_BLOCK_TICKS: u32 = 127;
/// Frames give only a tick's low 16 bits, so neither end may run further ahead of the other.
pub const MAX_UNACKNOWLEDGED: u32 = 1 << 14;
/// In the head of a seat's part: a bit for each tick follows, set where it was absent.
const HAS_ABSENCES: u8 = 0x80;

/// After a block, from a server with a lasting key: its code for the log up to the block's end.
///
/// It can be this short because only a server can check a guess, and it allows one.
pub type Mac = [u8; 3];

/// A player's frame.
pub struct Inputs<'a> {
    /// How many ticks the sender holds of every other seat.
    pub acknowledged: u32,
    first: u32,
    runs: &'a [u8],
}

impl<'a> Inputs<'a> {
    /// Writes as many of the inputs from tick `first` on as fit.
    #[inline]
    pub fn write(
        acknowledged: u32,
        first: u32,
        inputs: impl Iterator<Item = u64>,
        width: u32,
        out: &mut Vec<u8>,
    ) {
        let max_len = out.len() + MAX_FRAME;
        out.extend(narrow(acknowledged));
        out.extend(narrow(first));
        runs::write(inputs, width, out, max_len);
    }

    /// Reads a frame, given the last acknowledgement and how many of the sender's ticks are logged.
    #[inline]
    pub fn read(mut frame: &'a [u8], acknowledged: u32, logged: u32) -> Option<Self> {
        Some(Self {
            acknowledged: read_tick(&mut frame, acknowledged)?,
            first: read_tick(&mut frame, logged)?,
            runs: frame,
        })
    }

    /// Logs what is new, up to `limit` ticks, and gives the tick after the frame's last input.
    #[inline]
    pub fn log(mut self, log: &mut Log, seat: usize, limit: u32) -> Option<u32> {
        let (mut logged, mut end) = (log.lengths()[seat], self.first);
        if self.first > logged {
            return None;
        }
        for (input, length) in runs::read(&mut self.runs, log.input_bytes()) {
            end += length;
            while logged < end.min(limit) {
                log.push(seat, Some(input));
                logged += 1;
            }
        }
        (end > self.first).then_some(end)
    }
}

/// Takes the tick nearest to `near` that has the next two bytes as its low bits.
#[inline]
pub fn read_tick(bytes: &mut &[u8], near: u32) -> Option<u32> {
    widen(take(bytes)?, near.into())?
        .try_into()
        .ok()
        .filter(|&tick| tick < u32::MAX / 2)
}

/// Writes the low bits of a tick.
#[inline]
pub fn write_tick(tick: u32, out: &mut Vec<u8>) {
    out.extend(narrow(tick));
}

/// Writes what each seat has of some ticks, while `out` stays within `max_len`. The seat `sender`
/// knows its own inputs, so its part says only which were logged.
///
/// It gives the tick up to which the block has every seat.
#[inline]
pub fn write_block(
    log: &Log,
    ticks: Range<u32>,
    sender: Option<usize>,
    out: &mut Vec<u8>,
    max_len: usize,
) -> u32 {
    let (first, end) = (ticks.start, ticks.end.min(ticks.start + MAX_BLOCK_TICKS));
    let longest = log
        .lengths()
        .iter()
        .fold(first, |longest, &length| longest.max(length))
        .min(end);
    let absent = (first..longest).fold(0, |absent, tick| absent | log.absent(tick).0);
    let mut complete = end;
    for (seat, &length) in log.lengths().iter().enumerate() {
        let (head, mut count) = (out.len(), length.min(end).saturating_sub(first));
        let has_absences = absent >> seat & 1 == 1;
        out.push(0);
        if sender != Some(seat) {
            let share = max_len.saturating_sub(head) / (log.seats() - seat);
            let bitmap = if has_absences {
                count.div_ceil(8) as usize
            } else {
                0
            };
            let inputs = (first..first + count).map(|tick| log.bits(tick, seat));
            count = runs::write(
                inputs,
                log.input_bytes(),
                out,
                head + share.saturating_sub(bitmap),
            );
        }
        out[head] = count as u8;
        if has_absences {
            let bits = (0..count).fold(0, |bits, n| {
                bits | u128::from(log.absent(first + n).contains(seat)) << n
            });
            out[head] |= HAS_ABSENCES;
            out.splice(
                head + 1..head + 1,
                bits.to_le_bytes()
                    .into_iter()
                    .take(count.div_ceil(8) as usize),
            );
        }
        complete = complete.min(first + count);
    }
    complete
}

/// Logs what is new in a block that starts at tick `first`. `own` is the seat that was the writer's
/// `sender`, and gives the input that it sent for a tick.
///
/// It gives the tick up to which the block has every seat, and the server's code for that, if one
/// follows. It gives `None`, with the parts before the fault logged, if the block is malformed or
/// leaves a gap.
#[inline]
pub fn read_block(
    mut block: &[u8],
    first: u32,
    log: &mut Log,
    own: Option<(usize, impl Fn(u32) -> Option<u64>)>,
) -> Option<(u32, Option<Mac>)> {
    let mut complete = MAX_BLOCK_TICKS;
    for seat in 0..log.seats() {
        let [head] = take(&mut block)?;
        let count = u32::from(head & !HAS_ABSENCES);
        complete = complete.min(count);
        let absent = match head & HAS_ABSENCES {
            0 => &[],
            _ => block.split_off(..count.div_ceil(8) as usize)?,
        };
        let is_present = |n: u32| {
            absent
                .get(n as usize / 8)
                .is_none_or(|bits| bits >> (n % 8) & 1 == 0)
        };
        let held = log.lengths()[seat].checked_sub(first)?;
        if let Some((_, sent)) = own.as_ref().filter(|own| own.0 == seat) {
            for n in held..count {
                log.push(
                    seat,
                    if is_present(n) {
                        Some(sent(first + n)?)
                    } else {
                        None
                    },
                );
            }
            continue;
        }
        let (mut runs, mut end) = (runs::read(&mut block, log.input_bytes()), 0);
        while end < count {
            let (input, length) = runs.next().filter(|run| end + run.1 <= count)?;
            for n in end.max(held)..end + length {
                log.push(seat, is_present(n).then_some(input));
            }
            end += length;
        }
    }
    Some((first + complete, take(&mut block)))
}

/// For [`read_block`], when the block has every seat's inputs.
pub const NO_SENDER: Option<(usize, Sent)> = None;

type Sent = fn(u32) -> Option<u64>;

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn frames_of_any_log_fit_a_datagram_and_rebuild_it(
            columns in prop::collection::vec(prop::collection::vec(prop::option::weighted(0.9, any::<u64>()), 1..300), 2..=8),
            width in 1..=8u32,
            sender in prop::option::of(0..2usize),
        ) {
            let (mut sent, mut received) = (Log::new(columns.len(), width), Log::new(columns.len(), width));
            for (seat, column) in columns.iter().enumerate() {
                column.iter().for_each(|&input| sent.push(seat, input));
            }
            while received.ticks() < sent.ticks() {
                // From a little before what it holds, as when acknowledgements lag.
                let (first, mut block) = (received.ticks().saturating_sub(2), Vec::new());
                let complete = write_block(&sent, first..u32::MAX, sender, &mut block, MAX_FRAME - 2);
                prop_assert!(block.len() <= MAX_FRAME - 2 && complete > received.ticks());
                let own = sender.map(|seat| (seat, |tick| sent.get(tick, sender?)));
                prop_assert_eq!(read_block(&block, first, &mut received, own), Some((complete, None)));
                prop_assert_eq!(received.ticks(), complete);
            }
            prop_assert_eq!(received.prefix(u32::MAX), sent.prefix(u32::MAX));
        }
    }

    #[test]
    fn a_logged_input_is_never_rewritten_and_the_limit_holds() {
        let (mut log, mut frame) = (Log::new(2, 1), Vec::new());
        (0..3).for_each(|_| log.push(0, Some(77)));
        Inputs::write(0, 0, 0..10, 1, &mut frame);
        assert_eq!(
            Inputs::read(&frame, 0, 3).unwrap().log(&mut log, 0, 5),
            Some(10)
        );
        let inputs: Vec<_> = (0..6).map(|tick| log.get(tick, 0)).collect();
        assert_eq!(
            inputs,
            [Some(77), Some(77), Some(77), Some(3), Some(4), None]
        );
    }
}
