//! The lobby, relay and referee for Carom.
