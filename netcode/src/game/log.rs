//! The one record of a match: for each tick and seat, an input or "absent".

use std::fmt;

use xxhash_rust::xxh3::xxh3_64;

use super::{Game, MAX_SEATS, Packed, SeatSet, input::mask};

/// Spare bytes after the last row, so that any input can be read as a whole `u64`.
const PADDING: usize = size_of::<u64>();
/// The rows that are added at a time. Doubling would waste up to half of a server's memory.
const GROWTH: usize = 1024;
/// The ticks that a digest covers.
const DIGEST_TICKS: u32 = 1024;

/// Every seat's inputs, packed. Seats are logged apart, so some may be ahead of others. A logged
/// entry never changes.
#[derive(Clone)]
pub struct Log {
    /// A row for each tick: the [`SeatSet`] of those absent, then each seat's bytes.
    rows: Vec<u8>,
    lengths: [u32; MAX_SEATS],
    /// The least of the lengths, which is asked for far more often than it changes.
    ticks: u32,
    seats: u8,
    width: u8,
    /// The bytes in a row.
    stride: u8,
}

impl Log {
    /// An empty log for up to [`MAX_SEATS`] seats, whose inputs have up to eight bytes.
    pub fn new(seats: usize, input_bytes: u32) -> Self {
        let seats = seats.clamp(1, MAX_SEATS) as u8;
        let width = input_bytes.clamp(1, 8) as u8;
        Self {
            rows: Vec::new(),
            lengths: [0; MAX_SEATS],
            ticks: 0,
            seats,
            width,
            stride: 1 + seats * width,
        }
    }

    /// Sets memory aside, so that logging this many ticks allocates nothing.
    pub(crate) fn reserve(&mut self, ticks: u32) {
        self.rows.reserve((ticks as usize + GROWTH) * self.stride());
    }

    /// How many seats it has.
    #[inline]
    pub fn seats(&self) -> usize {
        self.seats.into()
    }

    /// The bytes in one input.
    #[inline]
    pub fn input_bytes(&self) -> u32 {
        self.width.into()
    }

    /// How many ticks each seat has.
    #[inline]
    pub fn lengths(&self) -> &[u32] {
        &self.lengths[..self.seats()]
    }

    /// How many ticks every seat has. Those ticks are confirmed.
    #[inline]
    pub fn ticks(&self) -> u32 {
        self.ticks
    }

    /// A seat's input for a tick; none if it was absent, or is not logged yet.
    #[inline]
    pub fn get(&self, tick: u32, seat: usize) -> Option<u64> {
        let logged = tick < *self.lengths().get(seat)?;
        (logged && !self.absent(tick).contains(seat)).then(|| self.bits(tick, seat))
    }

    /// The seats that are logged as absent at a tick.
    #[inline]
    pub fn absent(&self, tick: u32) -> SeatSet {
        SeatSet(
            (tick as usize)
                .checked_mul(self.stride())
                .and_then(|at| self.rows.get(at).copied())
                .unwrap_or(0),
        )
    }

    /// Whether a seat's latest entry is an absence.
    #[inline]
    pub(crate) fn is_absent(&self, seat: usize) -> bool {
        self.lengths[seat]
            .checked_sub(1)
            .is_some_and(|last| self.absent(last).contains(seat))
    }

    /// The bytes of a logged entry, which are zeros for an absence.
    #[inline]
    pub(crate) fn bits(&self, tick: u32, seat: usize) -> u64 {
        let bytes = self.rows[self.offset(tick, seat)..]
            .first_chunk()
            .expect("rows are padded");
        u64::from_le_bytes(*bytes) & mask(self.input_bytes())
    }

    /// Logs a seat's next input, or its absence. A seat that the log does not have is ignored.
    #[inline]
    pub fn push(&mut self, seat: usize, input: Option<u64>) {
        let Some(&tick) = self.lengths().get(seat) else {
            return;
        };
        let row = tick as usize * self.stride();
        if self.rows.len() < row + self.stride() + PADDING {
            self.grow();
        }
        match input {
            Some(bits) => {
                let (at, bits) = (self.offset(tick, seat), bits & mask(self.input_bytes()));
                let bytes = self.rows[at..].first_chunk_mut().expect("rows are padded");
                *bytes = (u64::from_le_bytes(*bytes) | bits).to_le_bytes();
            }
            None => self.rows[row] |= 1 << seat,
        }
        self.lengths[seat] += 1;
        if tick == self.ticks && self.lengths().iter().all(|&length| length > tick) {
            self.ticks += 1;
        }
    }

    #[cold]
    fn grow(&mut self) {
        let more = GROWTH * self.stride() + PADDING;
        if self.rows.capacity() < self.rows.len() + more {
            self.rows.reserve_exact(more.max(self.rows.len() / 16));
        }
        self.rows.resize(self.rows.len() + more, 0);
    }

    /// A copy of the first `ticks` confirmed ticks.
    pub fn prefix(&self, ticks: u32) -> Self {
        let ticks = ticks.min(self.ticks());
        let mut lengths = [0; MAX_SEATS];
        lengths[..self.seats()].fill(ticks);
        Self {
            rows: [self.first_rows(ticks), &[0; PADDING]].concat(),
            lengths,
            ticks,
            ..*self
        }
    }

    /// Forgets the entries of ticks that are not confirmed.
    pub(crate) fn drop_unconfirmed(&mut self) {
        let confirmed = self.first_rows(self.ticks).len();
        self.rows[confirmed..].fill(0);
        self.lengths[..self.seats.into()].fill(self.ticks);
    }

    /// The bytes of a confirmed tick; none for any other.
    #[doc(hidden)]
    #[inline]
    pub fn row(&self, tick: u32) -> &[u8] {
        let rows = self.first_rows(self.ticks.min(tick.saturating_add(1)));
        rows.get(tick as usize * self.stride()..).unwrap_or(&[])
    }

    /// A hash of the last of the first `ticks` confirmed ticks, which is where two servers' logs of
    /// one match could differ.
    #[doc(hidden)]
    pub fn digest(&self, ticks: u32) -> u64 {
        let rows = self.first_rows(ticks.min(self.ticks));
        xxh3_64(
            &rows[rows
                .len()
                .saturating_sub(DIGEST_TICKS as usize * self.stride())..],
        )
    }

    /// Runs one confirmed tick of a game.
    #[inline]
    pub(crate) fn step<G: Game>(&self, game: &mut G, tick: u32, events: impl FnMut(G::Event)) {
        let (mut inputs, absent) = ([None; MAX_SEATS], self.absent(tick));
        let inputs = &mut inputs[..self.seats()];
        for (seat, input) in inputs.iter_mut().enumerate() {
            *input = (!absent.contains(seat)).then(|| G::Input::unpack(self.bits(tick, seat)));
        }
        game.step(inputs, events);
    }

    fn first_rows(&self, ticks: u32) -> &[u8] {
        &self.rows[..ticks as usize * self.stride()]
    }

    #[inline]
    fn stride(&self) -> usize {
        self.stride.into()
    }

    #[inline]
    fn offset(&self, tick: u32, seat: usize) -> usize {
        tick as usize * self.stride() + 1 + seat * usize::from(self.width)
    }
}

impl PartialEq for Log {
    fn eq(&self, other: &Self) -> bool {
        let longest = self.lengths.into_iter().max().unwrap_or(0);
        (self.lengths(), self.width) == (other.lengths(), other.width)
            && self.first_rows(longest) == other.first_rows(longest)
    }
}

impl Eq for Log {}

impl fmt::Debug for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Log")
            .field("lengths", &self.lengths())
            .finish_non_exhaustive()
    }
}
