//! Inputs over a lossy link: every packet repeats them from the tick that the other end asked for.

use crate::{
    Packed,
    codec::{narrow, take, widen},
    connection::Urgency,
    link::MAX_PAYLOAD,
    runs,
};

/// One end's place in an exchange of two input logs, which the caller keeps.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    /// The first of our ticks that the other end lacks.
    wanted: usize,
    /// The length of our log when it was last sent.
    sent: usize,
    ack_due: bool,
}

impl Stream {
    /// A stream whose other end already holds this many of our inputs.
    pub fn new(held: usize) -> Self {
        Self {
            wanted: held,
            sent: held,
            ack_due: false,
        }
    }

    /// How many of our inputs the other end is known to hold.
    pub fn acknowledged(&self) -> usize {
        self.wanted
    }

    /// How soon a frame should go, given the length of our log.
    #[inline]
    pub fn urgency(&self, outgoing: usize) -> Urgency {
        if outgoing > self.sent {
            Urgency::Now
        } else if outgoing > self.wanted || self.ack_due {
            Urgency::Soon
        } else {
            Urgency::Idle
        }
    }

    /// Appends a frame: the tick that we want next, then as many unacknowledged inputs as fit.
    #[inline]
    pub fn write<I: Packed>(&mut self, outgoing: &[I], incoming: usize, out: &mut Vec<u8>) {
        out.extend(narrow(incoming as u64));
        out.extend(narrow(self.wanted as u64));
        runs::write(outgoing.iter().skip(self.wanted).copied(), out, MAX_PAYLOAD);
        (self.sent, self.ack_due) = (outgoing.len(), false);
    }

    /// Reads a frame, and lets `incoming` grow to `limit` at most. A logged input never changes.
    #[inline]
    pub fn read<I: Packed>(&mut self, mut frame: &[u8], incoming: &mut Vec<I>, limit: usize) {
        let mut tick_near = |near: usize| Some(widen(take(&mut frame)?, near as u64)? as usize);
        let (Some(wanted), Some(mut tick)) = (tick_near(self.wanted), tick_near(incoming.len()))
        else {
            return;
        };
        if wanted <= self.sent {
            self.wanted = self.wanted.max(wanted);
        }
        if tick > incoming.len() {
            return;
        }
        for (input, length) in runs::read(frame) {
            self.ack_due = true;
            tick = limit.min(tick + length as usize);
            if tick > incoming.len() {
                incoming.resize(tick, input);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use carom_sim::Input;

    use super::*;

    fn busy(ticks: u64) -> Vec<Input> {
        (1..=ticks)
            .map(|tick| Input::unpack(tick.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24))
            .collect()
    }

    fn frame(stream: &mut Stream, outgoing: &[Input], incoming: usize) -> Vec<u8> {
        let mut frame = Vec::new();
        stream.write(outgoing, incoming, &mut frame);
        frame
    }

    #[test]
    fn the_highest_acknowledgement_stands_and_one_for_the_future_is_ignored() {
        let mut stream = Stream::new(0);
        frame(&mut stream, &busy(40), 0);
        for ack in [30, 10, 20, 41] {
            stream.read::<Input>(&frame(&mut Stream::new(0), &[], ack), &mut Vec::new(), 0);
        }
        assert_eq!(stream.acknowledged(), 30);
    }

    #[test]
    fn a_five_second_backlog_fits_the_datagram_and_drains() {
        let (log, mut received) = (busy(300), Vec::<Input>::new());
        let (mut sender, mut receiver) = (Stream::new(0), Stream::new(0));
        for _ in 0..2 {
            assert_ne!(received, log);
            let inputs = frame(&mut sender, &log, 0);
            assert!(inputs.len() <= MAX_PAYLOAD);
            receiver.read(&inputs, &mut received, usize::MAX);
            sender.read::<Input>(
                &frame(&mut receiver, &[], received.len()),
                &mut Vec::new(),
                0,
            );
        }
        assert_eq!(received, log);
        assert_eq!(sender.urgency(log.len()), Urgency::Idle);
    }

    #[test]
    fn a_logged_input_is_never_rewritten_and_the_limit_holds() {
        let mut received = vec![Input::default(); 3];
        Stream::new(0).read(&frame(&mut Stream::new(0), &busy(10), 0), &mut received, 5);
        assert_eq!(received[..3], [Input::default(); 3]);
        assert_eq!(received[3..], busy(5)[3..]);
    }
}
