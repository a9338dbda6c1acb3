//! The C interface to the Carom simulation.
