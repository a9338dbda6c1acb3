//! Tests of the real `carom-server` on loopback. The core's behaviour is tested in virtual time.

mod files;
mod harness;
mod http;
mod json;
mod restart;
#[cfg(unix)]
mod signals;
mod store;
mod udp;
mod webrtc;
