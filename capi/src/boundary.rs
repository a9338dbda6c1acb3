//! What every call shares: checked arguments, error codes, and a stop for panics.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::fmt::Display;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::str::FromStr;
use std::{ptr, slice};

use carom_sim::Seat;

/// The result of a call. A call that fails changes no object.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaromStatus {
    /// It worked.
    Ok = 0,
    /// A pointer was null.
    NullPointer = 1,
    /// An argument was out of range, or the object is not of the kind that the call is for.
    BadArgument = 2,
    /// The buffer cannot hold all the items.
    ShortBuffer = 3,
    /// Some text is not valid, such as rules, a name or a stored world.
    BadText = 4,
    /// An edit or a claim would break a rule or a limit, or what was asked for is not there.
    Refused = 5,
    /// A bug in Carom. Free the objects that the call was given.
    Panic = 6,
    /// A replay is damaged, is of another game, or does not give its own result.
    BadReplay = 7,
    /// A callback of your game failed. Free the client or the replay.
    GameFailed = 8,
    /// The system gave no random numbers, or no thread.
    System = 9,
}

/// 0 is false, and anything else is true.
pub type CaromBool = u8;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Why this thread's latest failed call failed, as one line of UTF-8. The text belongs to the
/// library, and lasts until the next failure on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn carom_last_error() -> *const c_char {
    LAST_ERROR
        .try_with(|message| message.borrow().as_ptr())
        .unwrap_or(c"".as_ptr())
}

pub(crate) type Result<T = ()> = std::result::Result<T, CaromStatus>;

impl CaromStatus {
    /// Keeps the message for `carom_last_error`.
    #[cold]
    pub(crate) fn because(self, reason: impl Display) -> Self {
        let message = CString::new(reason.to_string().replace('\0', "\\0")).unwrap_or_default();
        // A thread that is ending has nowhere to keep it.
        _ = LAST_ERROR.try_with(|last| last.replace(message));
        self
    }
}

/// Leaves the netcode, which has no way to hear that a game failed, for the nearest [`guard`].
/// Only Rust's frames lie between, and nothing is printed.
#[cold]
pub(crate) fn abandon_call(status: CaromStatus) -> ! {
    resume_unwind(Box::new(status))
}

/// Runs the body of an exported function.
pub(crate) fn guard(body: impl FnOnce() -> Result) -> CaromStatus {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(result) => result.err().unwrap_or(CaromStatus::Ok),
        Err(panic) => {
            if let Some(&status) = panic.downcast_ref() {
                return status;
            }
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let message = formatted
                .or(panic.downcast_ref::<&str>().copied())
                .unwrap_or_default();
            CaromStatus::Panic.because(format_args!("a bug in Carom: {message}"))
        }
    }
}

/// Refuses the call if any of these arguments is null, and otherwise unwraps them in place.
macro_rules! require {
    ($($pointer:ident),+) => {$(
        let $pointer = $pointer.ok_or_else(|| $crate::boundary::null(stringify!($pointer)))?;
    )+};
}
pub(crate) use require;

pub(crate) fn null(name: &str) -> CaromStatus {
    CaromStatus::NullPointer.because(format_args!("`{name}` is null"))
}

pub(crate) fn refused(reason: impl Display) -> CaromStatus {
    CaromStatus::Refused.because(reason)
}

pub(crate) fn bad_argument(reason: impl Display) -> CaromStatus {
    CaromStatus::BadArgument.because(reason)
}

pub(crate) fn bad_text(reason: impl Display) -> CaromStatus {
    CaromStatus::BadText.because(reason)
}

pub(crate) fn to_seat(number: u8) -> Result<Seat> {
    Seat::try_from(number).map_err(bad_argument)
}

/// Answers a call that gives a value.
pub(crate) fn give<T>(
    out: Option<&mut MaybeUninit<T>>,
    value: impl FnOnce() -> Result<T>,
) -> CaromStatus {
    guard(|| {
        require!(out);
        out.write(value()?);
        Ok(())
    })
}

/// Answers a call that makes an object. The pointer is null if it fails.
pub(crate) fn create<T>(
    out: Option<&mut MaybeUninit<*mut T>>,
    object: impl FnOnce() -> Result<T>,
) -> CaromStatus {
    guard(|| {
        require!(out);
        let out = out.write(ptr::null_mut());
        *out = Box::into_raw(Box::new(object()?));
        Ok(())
    })
}

/// Answers a call that makes `to` equal to `from`. It leaves `to` with no events.
///
/// # Safety
/// Each pointer is null or live.
pub(crate) unsafe fn copy<T>(
    to: *mut T,
    from: *const T,
    restore: impl FnOnce(&mut T, &T),
    clear_events: impl FnOnce(&mut T),
) -> CaromStatus {
    guard(|| {
        let (is_other, to) = (!ptr::eq(to, from), unsafe { to.as_mut() });
        require!(to);
        if is_other {
            restore(to, unsafe { from.as_ref() }.ok_or_else(|| null("from"))?);
        }
        clear_events(to);
        Ok(())
    })
}

/// Sets `count`, and refuses a buffer that cannot hold that many.
pub(crate) fn check_room<T>(
    buffer: *mut T,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    len: usize,
) -> Result {
    require!(count);
    count.write(len);
    if buffer.is_null() && capacity > 0 {
        return Err(null("buffer"));
    }
    if len > capacity {
        return Err(CaromStatus::ShortBuffer.because(format_args!(
            "there are {len} items, and the buffer holds {capacity}"
        )));
    }
    Ok(())
}

/// Copies `len` items to the caller's buffer, or none.
///
/// # Safety
/// `buffer` is null or has room for `capacity` items.
pub(crate) unsafe fn fill<T>(
    buffer: *mut T,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    len: usize,
    items: impl Iterator<Item = T>,
) -> Result {
    check_room(buffer, capacity, count, len)?;
    // SAFETY: each index is below `len`, which is within the capacity.
    items
        .take(len)
        .enumerate()
        .for_each(|(index, item)| unsafe { buffer.add(index).write(item) });
    Ok(())
}

/// [`fill`], for items that are in a list already.
///
/// # Safety
/// As for [`fill`].
pub(crate) unsafe fn fill_from<T: Copy>(
    buffer: *mut T,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    items: &[T],
) -> Result {
    unsafe { fill(buffer, capacity, count, items.len(), items.iter().copied()) }
}

/// [`fill`], for text and the NUL that ends it.
///
/// # Safety
/// As for [`fill`].
pub(crate) unsafe fn fill_text(
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    text: &str,
) -> Result {
    let bytes = text.bytes().chain([0]);
    unsafe { fill(buffer.cast(), capacity, count, text.len() + 1, bytes) }
}

/// # Safety
/// `items` is null or points to `len` of them.
pub(crate) unsafe fn to_slice<'a, T>(name: &str, items: *const T, len: usize) -> Result<&'a [T]> {
    if len == 0 {
        Ok(&[])
    } else if items.is_null() {
        Err(null(name))
    } else if len > isize::MAX as usize / size_of::<T>() {
        Err(bad_argument(format_args!("`{name}` cannot be that long")))
    } else {
        // SAFETY: the caller's promise.
        Ok(unsafe { slice::from_raw_parts(items, len) })
    }
}

/// A stored world or space, without a byte order mark.
///
/// # Safety
/// `text` is null or ends in a NUL.
pub(crate) unsafe fn to_json<'a>(text: *const c_char) -> Result<&'a str> {
    let text = unsafe { to_str(text) }?;
    if text.len() > 64 << 20 {
        return Err(bad_text("a stored world or space may be at most 64 MiB"));
    }
    Ok(text.trim_start_matches('\u{feff}'))
}

/// Text that may be left out, by a null pointer or by being empty.
///
/// # Safety
/// `text` is null or ends in a NUL.
pub(crate) unsafe fn parse<T: FromStr<Err: Display>>(
    name: &str,
    text: *const c_char,
) -> Result<Option<T>> {
    if text.is_null() {
        return Ok(None);
    }
    let refuse = |cause: &dyn Display| bad_text(format_args!("`{name}`: {cause}"));
    match unsafe { CStr::from_ptr(text) }.to_str() {
        Ok("") => Ok(None),
        Ok(text) => text.parse().map(Some).map_err(|cause| refuse(&cause)),
        Err(_) => Err(refuse(&"it is not UTF-8")),
    }
}

/// # Safety
/// `text` is null or ends in a NUL.
pub(crate) unsafe fn to_str<'a>(text: *const c_char) -> Result<&'a str> {
    if text.is_null() {
        return Err(null("text"));
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }
        .to_str()
        .map_err(|_| bad_text("the text is not UTF-8"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_code_and_a_message() {
        let tick = 7;
        assert_eq!(guard(|| panic!("at tick {tick}")), CaromStatus::Panic);
        assert_eq!(
            unsafe { to_str(carom_last_error()) },
            Ok("a bug in Carom: at tick 7")
        );
    }
}
