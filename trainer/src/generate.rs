//! `routeloom generate`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use shared::formats::write_instance;
use shared::generate::{Distribution, Sample};
use shared::instance::{Load, Problem};

use crate::files;
use crate::instance_args::by_name;

/// Write a random instance in the library format
#[derive(clap::Args)]
pub struct Generate {
    /// cvrp or tsp
    #[arg(long, default_value = "cvrp", value_parser = by_name::<Problem>)]
    problem: Problem,
    /// uniform (the EPR paper's), clustered (the L2Seg paper's), x (the style of set X), long (x with
    /// long routes), gaussian or mixture (Omni-VRP's), or lattice (like drill holes)
    #[arg(long, default_value = "x", value_parser = by_name::<Distribution>)]
    distribution: Distribution,
    /// The customers of a CVRP, or the nodes of a TSP
    #[arg(long, value_name = "N", default_value_t = 100)]
    stops: usize,
    /// How much one vehicle carries [default: the distribution's]
    #[arg(long, value_name = "Q")]
    capacity: Option<Load>,
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// [default: standard output]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Generate {
    pub fn run(self) -> Result<()> {
        let Self { problem, distribution, stops, capacity, seed, output } = self;
        let text = write_instance(&Sample { problem, distribution, stops, capacity, seed }.generate()?);
        match output {
            Some(path) => {
                files::check_writable(&path, []).and_then(|()| files::write(&path, text.as_bytes()))
            }
            None => Ok(io::stdout().write_all(text.as_bytes())?),
        }
    }
}
