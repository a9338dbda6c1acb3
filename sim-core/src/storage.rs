//! Where a world keeps its bullets, and a ledger its claims.

use crate::Chunk;

/// Room for a [`World`](crate::World)'s bullets or a [`Ledger`](crate::Ledger)'s claims: an array,
/// or with the feature `alloc` a `Vec`. The choice never affects a world's results.
pub trait Storage<T = Chunk>: AsRef<[T]> + AsMut<[T]> {
    /// The storage before any room has been asked for.
    fn empty() -> Self;

    /// Grows to at least `len` items, if this kind of storage can.
    fn grow(&mut self, len: usize);
}

impl<T: Copy + Default, const N: usize> Storage<T> for [T; N] {
    fn empty() -> Self {
        [T::default(); N]
    }

    fn grow(&mut self, _: usize) {}
}

#[cfg(feature = "alloc")]
impl<T: Copy + Default> Storage<T> for alloc::vec::Vec<T> {
    fn empty() -> Self {
        Self::new()
    }

    fn grow(&mut self, len: usize) {
        self.resize(len.max(self.len()), T::default());
    }
}

/// The storage cannot hold what the rules allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("these rules need storage for {needed} items, and there is room for {available}")]
pub struct TooSmall {
    /// The length that the array must have.
    pub needed: usize,
    /// The length that it has.
    pub available: usize,
}

pub(crate) fn reserve<T>(storage: &mut impl Storage<T>, needed: usize) -> Result<(), TooSmall> {
    storage.grow(needed);
    let available = storage.as_ref().len();
    if available < needed {
        return Err(TooSmall { needed, available });
    }
    Ok(())
}
