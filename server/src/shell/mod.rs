//! Everything that touches the operating system.
//!
//! One thread runs [`event_loop`], which owns the core and the players' sockets, and waits for
//! nothing but input. Whatever can block or take long has threads of its own behind a bounded queue:
//! HTTP and signals, DTLS handshakes, the hooks, the replay writer, the cluster's store, and the log.

mod admission;
mod args;
mod bind;
mod clock;
mod destination;
mod disk;
mod event_loop;
mod files;
mod gate;
mod http;
mod invite;
mod metrics;
mod open_files;
mod program;
mod proxy;
mod records;
mod signals;
mod start;
mod store;
mod udp;
mod webrtc;
mod websocket;

use anyhow::{Context, Result};

#[cfg(unix)]
pub use self::signals::hangup_is_ignored;
pub use self::{
    args::{Args, parse_args},
    program::{Program, Running},
    webrtc::Caller,
};

fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).context("the system gave no random bytes")?;
    Ok(bytes)
}
