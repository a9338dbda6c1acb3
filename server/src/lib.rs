//! The lobby, relay and referee for any [`Game`](carom_netcode::Game).
//!
//! | to | use |
//! |---|---|
//! | run a server for your game, with every flag of `carom-server` | [`Program`] |
//! | run one inside another program | [`Program::spawn`] |
//! | drive one from sockets of your own | [`Server`], the sans-IO core |
//! | test a game on a virtual network, with faults | [`testkit`] |
//!
//! The server alone writes a match's log. Refereeing, rejoining, spectating and replays all read it.
//! Every player holds it too, which is how a match outlives its server.
//!
//! | feature | adds |
//! |---|---|
//! | `shell` | [`Program`]: sockets, HTTP, files and signals |
//! | `duel` | Carom's own game, its JSON dialect, and with `shell` the binary |

mod address;
mod cluster;
mod config;
#[cfg(feature = "duel")]
mod json;
mod limits;
mod lobby;
mod matches;
mod metrics;
mod quotas;
mod receipts;
mod room;
mod server;
mod sessions;
#[cfg(feature = "shell")]
mod shell;
pub mod testkit;

#[cfg(feature = "shell")]
pub use self::shell::{Args, Program, Running};
pub use self::{
    address::Address,
    config::{Config, Hosted},
    limits::Limits,
    lobby::{Admission, AdmissionId},
    matches::{Evidence, Record},
    metrics::Metrics,
    server::Server,
};

/// What the `carom` command, the tests and the benchmarks share with the server. It is no part of the public interface.
#[doc(hidden)]
#[cfg(feature = "shell")]
pub mod internal {
    #[cfg(unix)]
    pub use crate::shell::hangup_is_ignored;
    pub use crate::shell::{Caller, parse_args};
}
