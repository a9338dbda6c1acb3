//! The Carom game, for the desktop and the browser.

fn main() {}
