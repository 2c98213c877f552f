//! The `routeloom` program.

mod bench;
mod chart;
mod check;
mod device;
mod elites;
mod files;
mod generate;
mod instance_args;
mod journal;
mod labels;
mod lkh;
mod models;
mod progress;
mod shipped;
mod solve;
mod source;
mod train;

use std::process::ExitCode;
use std::{env, io};

use clap::Parser;
use neural::weights::WeightsError;
use shared::refusal::Refusal;

/// Tensors come and go by the thousand, and the system allocator spends a quarter of training on them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Plans vehicle routes (CVRP) and tours (TSP).
///
/// Exits with 0 for a checked plan, 2 for input that is refused, and 1 for anything else.
#[derive(Parser)]
#[command(name = "routeloom", version)]
enum Command {
    Solve(solve::Solve),
    Check(check::Check),
    Generate(generate::Generate),
    Bench(bench::Bench),
    Elites(elites::Elites),
    Train(train::Train),
    Models(shipped::Models),
}

#[allow(unsafe_code, reason = "the libraries offer no other way")]
fn prepare_the_environment() {
    // Burn loads an optimiser's state onto its default device, which is a GPU even where there is none.
    // Remove this once loading takes a device.
    let default_device = Some(("BURN_DEVICE", "flex"));
    // Without a desktop, the graphics drivers would print errors while we look for a GPU.
    let desktop = Some(("XDG_RUNTIME_DIR", "/nonexistent")).filter(|(name, _)| env::var_os(name).is_none());
    for (name, value) in [default_device, desktop].into_iter().flatten() {
        // SAFETY: no other thread has started.
        unsafe { env::set_var(name, value) };
    }
}

fn main() -> ExitCode {
    prepare_the_environment();
    let outcome = match Command::parse() {
        Command::Solve(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Generate(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Elites(command) => command.run(),
        Command::Train(command) => command.run(),
        Command::Models(command) => command.run(),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    ExitCode::from(if error.is::<Refusal>() || error.is::<WeightsError>() { 2 } else { 1 })
}
