//! The worker that can also run its networks on WebGPU.

/// Burn's GPU backend has thousands of static constructors. Unless the program calls them itself, the
/// linker makes every call from JavaScript run them all again.
#[cfg(target_family = "wasm")]
#[allow(unsafe_code, reason = "only the linker defines the function")]
fn run_constructors() {
    unsafe extern "C" {
        safe fn __wasm_call_ctors();
    }
    __wasm_call_ctors();
}

fn main() {
    #[cfg(target_family = "wasm")]
    run_constructors();
    frontend::worker::start();
}
