//! Prints what `expected.txt` must say or, given a match's name, its every tick.

fn main() -> Result<(), &'static str> {
    let text = match std::env::args().nth(1) {
        None => carom_golden::report(),
        Some(name) => carom_golden::ticks(&name).ok_or("no golden match has that name")?,
    };
    #[cfg(not(target_arch = "wasm32"))]
    print!("{text}");
    #[cfg(target_arch = "wasm32")]
    text.bytes().for_each(|byte| put_byte(byte));
    Ok(())
}

// The browser's target has no standard output, so `.ci/targets` lends it one.
#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code)]
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn put_byte(byte: u8);
}
