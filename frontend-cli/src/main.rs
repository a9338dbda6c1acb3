//! Headless play and tools for Carom.

fn main() {}
