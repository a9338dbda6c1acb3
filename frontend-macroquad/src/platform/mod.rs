//! Everything that differs between a desktop and a browser, under the same names.

#[cfg(not(target_arch = "wasm32"))]
mod desktop;
#[cfg(not(target_arch = "wasm32"))]
pub use desktop::*;

#[cfg(target_arch = "wasm32")]
mod web;
#[cfg(target_arch = "wasm32")]
pub use web::*;

/// A browser's server is the one that served the page, and its files come from a picker.
pub const IN_BROWSER: bool = cfg!(target_arch = "wasm32");

pub fn random() -> u64 {
    let seed = secret_seed();
    u64::from_le_bytes(std::array::from_fn(|index| seed[index]))
}
