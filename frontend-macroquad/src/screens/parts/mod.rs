//! Pieces that several screens share.

pub mod invitation;
pub mod live;
pub mod menus;
pub mod result;
pub mod stats;
