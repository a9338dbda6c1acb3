//! Inputs as runs, for packets and replays alike.
//!
//! A run is a head, then the bytes in which its input differs from the one before (zeros, at the
//! start). The head is one LEB128 number of one or two bytes: a bit for each byte that follows,
//! and above those the run's length less one.

use carom_sim::Input;

use crate::codec::take;

/// An input that fits in a few bytes. Bytes that seldom change cost nothing on the wire.
pub trait Packed: Copy + Default + PartialEq {
    /// How many low bytes of the packed form are used, from 1 to 8.
    const BYTES: u32;
    /// The input as a number.
    fn pack(self) -> u64;
    /// The reverse of [`pack`](Self::pack). It must give some input for any number.
    fn unpack(bits: u64) -> Self;
}

impl Packed for Input {
    const BYTES: u32 = 5;

    #[inline]
    fn pack(self) -> u64 {
        let ([x, y], [aim_x, aim_y]) = (self.stick.map(|v| v as u8), self.aim.map(|v| v as u8));
        u64::from_le_bytes([x, y, self.fire.into(), aim_x, aim_y, 0, 0, 0])
    }

    #[inline]
    fn unpack(bits: u64) -> Self {
        let [x, y, fire, aim_x, aim_y, ..] = bits.to_le_bytes().map(|byte| byte as i8);
        Self {
            stick: [x, y],
            fire: fire != 0,
            aim: [aim_x, aim_y],
        }
    }
}

const HEAD_BITS: u32 = 15;

/// Appends as many of the inputs as fit while `out` stays within `max_len`, and says how many.
pub(crate) fn write<I: Packed>(
    inputs: impl IntoIterator<Item = I>,
    out: &mut Vec<u8>,
    max_len: usize,
) -> u32 {
    const { assert!(I::BYTES >= 1 && I::BYTES <= 8) };
    let mut inputs = inputs.into_iter().map(I::pack).peekable();
    let (mut previous, mut written) = (0, 0);
    while out.len() + 2 + I::BYTES as usize <= max_len
        && let Some(bits) = inputs.next()
    {
        let mut length = 1;
        while length < 1 << (HEAD_BITS - I::BYTES) && inputs.next_if_eq(&bits).is_some() {
            length += 1;
        }
        let changed = |byte: &u32| ((bits ^ previous) >> (8 * byte)) as u8 != 0;
        let head = (0..I::BYTES)
            .filter(changed)
            .fold((length - 1) << I::BYTES, |head, byte| head | 1 << byte);
        if head < 0x80 {
            out.push(head as u8);
        } else {
            out.extend([head as u8 | 0x80, (head >> 7) as u8]);
        }
        (0..I::BYTES)
            .filter(changed)
            .for_each(|byte| out.push((bits >> (8 * byte)) as u8));
        previous = bits;
        written += length;
    }
    written
}

/// The runs in `bytes`, each as an input and its length. It stops early at a run that is cut off.
pub(crate) fn read<I: Packed>(mut bytes: &[u8]) -> impl Iterator<Item = (I, u32)> {
    let mut bits = 0u64;
    std::iter::from_fn(move || {
        let mut head = u32::from(take::<1>(&mut bytes)?[0]);
        if head >= 0x80 {
            head = head & 0x7f | u32::from(take::<1>(&mut bytes)?[0]) << 7;
        }
        for shift in (0..I::BYTES)
            .filter(|byte| head >> byte & 1 == 1)
            .map(|byte| 8 * byte)
        {
            bits = bits & !(0xff << shift) | u64::from(take::<1>(&mut bytes)?[0]) << shift;
        }
        Some((I::unpack(bits), (head >> I::BYTES) + 1))
    })
}

/// The inputs in `bytes`, one a tick. Two bytes can hold a thousand, so bound what you take.
pub(crate) fn inputs<I: Packed>(bytes: &[u8]) -> impl Iterator<Item = I> {
    read(bytes).flat_map(|(input, length)| std::iter::repeat_n(input, length as usize))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_fits_is_read_back(runs: Vec<(u64, u16)>, max_len in 0..400usize) {
            let all: Vec<Input> = runs
                .iter()
                .flat_map(|&(bits, length)| vec![Input::unpack(bits & bits << 7); usize::from(length >> (5 + bits % 11))])
                .collect();
            let mut bytes = Vec::new();
            let written = write(all.iter().copied(), &mut bytes, max_len) as usize;
            prop_assert!(bytes.len() <= max_len);
            prop_assert!(written == all.len() || bytes.len() + 7 > max_len);
            prop_assert_eq!(inputs::<Input>(&bytes).collect::<Vec<_>>(), &all[..written]);
        }
    }
}
