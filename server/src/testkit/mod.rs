//! The real server and clients on a virtual network, under a virtual clock. One seed fixes a run.
//!
//! ```
//! use carom_net::{Netcode, netem::Profile};
//! use carom_server::testkit::Soak;
//!
//! let soak = Soak { link: Profile::MOBILE, netcode: Netcode::ROLLBACK, rules: Default::default() };
//! assert!(!soak.play(7).failed());
//! ```

mod lab;
mod soak;

pub use lab::{Handle, Host, Lab};
pub use soak::{Played, Soak};
