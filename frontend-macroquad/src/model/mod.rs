//! Plain data that the other layers pass between them.

mod arenas;
mod link;
mod outline;
mod route;
mod settings;

pub use arenas::Arena;
pub use link::{Address, Goal, Link, Visit};
pub use outline::{Outline, Role, Widget};
pub use route::{Launch, Options, Problem, Route, SeatedReplay};
pub use settings::{NAME_CHARS, Settings};
