//! The worker for the CPU alone. Without the GPU's compiler it is less than half the download.

fn main() {
    frontend::worker::start();
}
