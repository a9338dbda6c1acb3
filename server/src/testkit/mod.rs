//! The real server and clients on a virtual network, under a virtual clock. One seed fixes a run.
//!
//! A [`Lab`] is for tests of your own, and a [`Soak`] plays whole matches on one, with or without
//! faults.

mod bots;
mod cluster;
mod faults;
mod host;
mod lab;
mod participant;
mod soak;
mod suspect;

pub use self::{
    bots::{Bots, Controls},
    cluster::Store,
    faults::{Fault, Injected},
    host::Host,
    lab::{Handle, Lab, ServerState},
    soak::{Played, Soak},
    suspect::Lie,
};
