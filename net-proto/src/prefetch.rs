//! A hint for the processor's cache.

const CACHE_LINE: usize = 64;

/// Which way a packet is about to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// It will be received.
    In,
    /// It will be sent.
    Out,
}

/// Starts fetching a value into the cache, without waiting for it. It changes no result.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    let hint = |offset| branches::prefetch_read_data::<u8, 0>(start.wrapping_add(offset));
    (0..size_of::<T>()).step_by(CACHE_LINE).for_each(hint);
    // One that does not start with a line may end in one more.
    if size_of::<T>() > align_of::<T>() {
        hint(size_of::<T>() - 1);
    }
}
