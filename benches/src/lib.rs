//! Benchmarks of Carom beside its peers.
