//! What a client and a replay share: each holds one of two kinds of game, which may fail.

use std::cell::{Cell, RefCell, RefMut};

use crate::CaromStatus;
use crate::boundary::{Result, bad_argument, refused};

/// Something that exists for the duel or for a game of the caller's.
pub(super) enum Either<D, O> {
    Duel(D),
    Own(O),
}

/// Runs the same code on either kind.
macro_rules! either {
    ($value:expr, $name:ident => $body:expr) => {
        match $value {
            $crate::online::holder::Either::Duel($name) => $body,
            $crate::online::holder::Either::Own($name) => $body,
        }
    };
}
pub(super) use either;

impl<D, O> Either<D, O> {
    pub fn duel(&mut self) -> Result<&mut D> {
        match self {
            Self::Duel(duel) => Ok(duel),
            Self::Own(_) => Err(bad_argument("that call is for the duel")),
        }
    }

    pub fn own(&mut self) -> Result<&mut O> {
        match self {
            Self::Own(own) => Ok(own),
            Self::Duel(_) => Err(bad_argument("that call is for a game of your own")),
        }
    }
}

/// Holds what runs a game. It refuses a call from inside that game's callbacks, and refuses to run
/// the game again once a call has been abandoned halfway.
///
/// Since a callback may hold a pointer to the owner, calls take that as a shared reference.
pub(super) struct Guarded<T> {
    inner: RefCell<T>,
    poisoned: Cell<bool>,
}

impl<T> Guarded<T> {
    pub fn new(inner: T) -> Self {
        Self {
            inner: RefCell::new(inner),
            poisoned: Cell::new(false),
        }
    }

    /// For a call that runs no callback.
    pub fn get(&self) -> Result<RefMut<'_, T>> {
        let busy = |_| refused("a game's callback cannot use the client or replay that called it");
        self.inner.try_borrow_mut().map_err(busy)
    }

    pub fn run<R>(&self, call: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let mut inner = self.get()?;
        if self.poisoned.replace(true) {
            return Err(CaromStatus::GameFailed.because("the game failed in an earlier call"));
        }
        let result = call(&mut inner);
        self.poisoned.set(false);
        result
    }
}

/// Frees the owner of a [`Guarded`], unless that is in the middle of a call.
///
/// # Safety
/// `owner` is null, or came from `create` and is live.
pub(super) unsafe fn free<O, T>(owner: *mut O, guarded: impl FnOnce(&O) -> &Guarded<T>) {
    if unsafe { owner.as_ref() }.is_some_and(|owner| guarded(owner).get().is_ok()) {
        drop(unsafe { Box::from_raw(owner) });
    }
}
